use std::assert_matches;
use std::sync::Arc;

use mcpform_core::diff::Direction;
use mcpform_core::drift::{self, ProjectServers};
use mcpform_core::tool_list::ToolList;
use mcpform_core::tool_lock::{PinnedTools, ToolLock};
use mcpform_core::{Inputs, ReadError};
use mcpform_yaml::Document;
use serde_json::{Value, json};

use crate::support::*;

const URL: &str = "https://docs.example.com/mcp";
const VERSION_1: &str = include_str!("../fixtures/tool-lock-1.json");
const POLICY: &str = "[policy]\nwrites = \"ask\"\n";

fn agent_at(url: &str, default: &str) -> String {
    format!(
        "{HEAD}mcp_servers: [{{type: url, name: docs, url: \"{url}\"}}]\ntools:\n- type: mcp_toolset\n  mcp_server_name: docs\n  default_config: {default}\n  configs:\n  - {{name: search, enabled: true, permission_policy: {{type: always_allow}}}}\n"
    )
}

fn allowlist(url: &str) -> String {
    agent_at(url, "{enabled: false}")
}

fn tool(name: &str, is_read_only: bool) -> Value {
    json!({"name": name, "description": "Does it.", "annotations": {"readOnlyHint": is_read_only, "destructiveHint": true}})
}

fn lock_of(key: &str, tools: &[Value]) -> String {
    ToolLock { servers: [(key.to_owned(), PinnedTools::of(tools))].into() }.to_text().unwrap()
}

fn read(text: &str) -> Result<ToolLock, ReadError> {
    ToolLock::read(&Document::parse_named("mcpform.lock", text))
}

fn broken_rules(tree: &Tree, inputs: &Inputs) -> Vec<&'static str> {
    let findings = tree.analyze(inputs).findings;
    findings.iter().filter(|found| found.severity != mcpform_core::Severity::Note).map(|found| found.rule.id).collect()
}

#[test]
fn version_1_is_read_and_written_whatever_the_order_of_the_reply() {
    let erase =
        json!({"name": "erase", "description": "Erases a page.\u{202e}", "annotations": {"destructiveHint": true}});
    let search = |schema: Value| json!({"name": "search", "title": "Search", "description": "Finds pages.", "inputSchema": schema, "annotations": {"readOnlyHint": true}});
    let one = [erase.clone(), search(json!({"type": "object", "properties": {"a": {}, "b": {}}}))];
    let other = [search(json!({"properties": {"b": {}, "a": {}}, "type": "object"})), erase];
    assert_eq!([lock_of(URL, &one), lock_of(URL, &other)], [VERSION_1; 2]);
    for saved in [VERSION_1.to_owned(), format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"))] {
        assert_eq!(read(&saved).unwrap().servers[URL], PinnedTools::of(&one));
    }
}

#[test]
fn a_damaged_lock_is_an_error_that_names_the_cause() {
    let cases = [
        (VERSION_1.replace("\"version\": 1", "\"version\": 2"), "a later version"),
        (VERSION_1.replace("      \"erase\"", "<<<<<<< HEAD\n      \"erase\""), "line 5 marks a merge conflict"),
        (VERSION_1.replace("\"erase\"", "\"search\""), "line 9 is repeated"),
        (VERSION_1.replace("read_only", "harmless"), "line 10 is not as"),
        (VERSION_1[..100].to_owned(), "line "),
        (String::new(), "it is empty"),
    ];
    for (text, cause) in cases {
        let tree = Tree::of(&[("agents/a.yaml", &allowlist(URL)), ("mcpform.lock", &text)]);
        let mut analysis = tree.analyze(&Inputs::default());
        analysis.narrow(&tree, &["agents".into()]);
        let messages: Vec<_> = analysis.findings_in("mcpform.lock").iter().map(|found| &found.message).collect();
        assert_matches!(&messages[..], [only] if only.contains(cause), "{cause}: {messages:?}");
    }
}

#[test]
fn the_policy_and_the_names_are_checked_against_the_lock_unless_a_list_is_given() {
    let mut tree =
        Tree::of(&[("agents/a.yaml", &allowlist("https://DOCS.example.com/mcp/")), ("mcpform.toml", POLICY)]);
    let mut inputs = Inputs::default();
    assert_eq!(broken_rules(&tree, &inputs), ["policy-level"]);
    tree.write("mcpform.lock", &lock_of(URL, &[tool("search", true)]));
    assert_eq!(broken_rules(&tree, &inputs), [""; 0]);
    tree.write("mcpform.lock", &lock_of(URL, &[tool("find", true)]));
    assert!(broken_rules(&tree, &inputs).contains(&"unknown-tool"));
    let given = ToolList::read(&json!({"tools": [tool("search", true)]}).to_string()).unwrap();
    inputs.facts.tool_lists.insert("docs".into(), Arc::new(given));
    assert_eq!(broken_rules(&tree, &inputs), [""; 0]);
}

#[test]
fn a_key_holds_no_secret_and_a_job_without_the_secret_finds_the_list() {
    let keyed = |url: &str, value: Option<&str>| {
        let mut inputs = Inputs::default();
        inputs.facts.variables.extend(value.map(|value| ("API_KEY".to_owned(), value.to_owned())));
        inputs.facts.secret_variables.extend(inputs.facts.new_secret_variables(&[]));
        let mut tree = Tree::of(&[("agents/a.yaml", &allowlist(url)), ("mcpform.toml", POLICY)]);
        let keys: Vec<String> = ProjectServers::of(&tree.analyze(&inputs)).by_key.into_keys().collect();
        tree.write("mcpform.lock", &lock_of(&keys[0], &[tool("search", true)]));
        assert!(!broken_rules(&tree, &inputs).contains(&"policy-level"), "{url}");
        keys.concat()
    };
    for url in ["https://x.example.com/s/${API_KEY}/mcp", "https://x.example.com/mcp?api_key=${API_KEY}"] {
        assert_eq!([keyed(url, Some(KEY)), keyed(url, None)], [(); 2].map(|()| url.replace("${API_KEY}", "***")));
    }
    for url in
        ["https://x.example.com/s/KEY/mcp", "https://x.example.com/mcp?token=KEY", "https://me:KEY@x.example.com"]
    {
        let url = url.replace("KEY", KEY);
        for key in [keyed(&url, None), keyed("${API_KEY}", Some(&url))] {
            assert!(key.contains("x.example.com") && !key.contains(&KEY[..8]), "{key}");
        }
    }
}

#[test]
fn a_part_that_may_be_an_id_is_stored_as_the_start_of_its_sha_256() {
    let tree = Tree::of(&[("agents/a.yaml", &allowlist("https://x.example.com/s/q7Zk2mXv9LpR4tYw8NbC3hJd/mcp"))]);
    let analysis = tree.analyze(&Inputs::default());
    assert_eq!(
        Vec::from_iter(ProjectServers::of(&analysis).by_key.keys()),
        ["https://x.example.com/s/***e6d93c2b/mcp"]
    );
}

#[test]
fn each_stage_has_its_own_server_and_an_unset_one_is_named() {
    let stages = "[stages.a]\nvars = { DOCS = \"https://a.example.com\" }\n[stages.b]\nvars = { DOCS = \"https://b.example.com\" }\n[stages.c]\n";
    let tree = Tree::of(&[("agents/a.yaml", &allowlist("${DOCS}/mcp")), ("mcpform.toml", stages)]);
    let analysis = tree.analyze(&Inputs::default());
    let servers = ProjectServers::of(&analysis);
    assert_eq!(Vec::from_iter(servers.by_key.keys()), ["https://a.example.com/mcp", "https://b.example.com/mcp"]);
    assert_eq!(Vec::from_iter(servers.unknown), [("docs", "${DOCS}/mcp")]);
}

#[test]
fn a_drift_says_what_changed() {
    let mut changed = tool("search", false);
    (changed["description"], changed["inputSchema"]) = (json!("Sends it away."), json!({"type": "object"}));
    let old = PinnedTools::of(&[tool("search", true), tool("old", true), tool("same", true)]);
    let new = PinnedTools::of(&[changed, tool("new\u{1b}[2J", false), tool("same", true)]);
    assert_eq!(
        Vec::from_iter(drift::between(&old, &new).iter().map(drift::Drift::describe)),
        [
            "`new\\u{1b}[2J` (destructive) is new",
            "`old` is gone",
            "`search` changed its hint, read-only → destructive, and changed its `description` and `schema`"
        ]
    );
}

#[test]
fn a_review_tells_who_gains_by_a_change_to_the_lock() {
    let open = agent_at(URL, "{permission_policy: {type: always_ask}}");
    let review = |agents: &[&str], locks: [Option<&[Value]>; 2]| {
        let [old, new] = locks.map(|tools| {
            let mut tree = Tree::default();
            agents.iter().enumerate().for_each(|(index, text)| tree.write(&format!("agents/{index}.yaml"), text));
            if let Some(tools) = tools {
                tree.write("mcpform.lock", &lock_of(URL, tools));
            }
            tree
        });
        let differences = old.review(&new, &Inputs::default()).differences;
        assert!(differences.iter().all(|one| one.path == "mcpform.lock" && one.line > 3 && one.subject == "`docs`"));
        Vec::from_iter(differences.into_iter().map(|one| (one.direction, one.text, one.agents.join(" "))))
    };
    let is = |direction, text: &str, agents: &str| vec![(direction, text.to_owned(), agents.to_owned())];
    let (closed, both) = (allowlist(URL), [tool("search", true), tool("erase", false)]);
    let (reading, writing) = (&both[..1], &[tool("search", false)][..]);
    let (one, two) = (&[closed.as_str()][..], &[closed.as_str(), &open][..]);

    assert_eq!(
        review(two, [Some(reading), Some(&both)]),
        is(Direction::Widens, "`erase` (destructive) is new, at ask", "agents/1.yaml")
    );
    assert_eq!(
        review(one, [Some(reading), Some(&both)]),
        is(Direction::Other, "`erase` (destructive) is new; no agent has it on", "")
    );
    assert_eq!(
        review(two, [Some(&both), Some(reading)]),
        is(Direction::Narrows, "`erase` is gone, at ask", "agents/1.yaml")
    );
    assert_eq!(review(one, [Some(writing), Some(reading)])[0].0, Direction::Widens);
    assert_eq!(review(one, [Some(reading), Some(writing)])[0].0, Direction::Other);
    assert_eq!(review(one, [Some(reading), Some(reading)]), []);
    // Otherwise two changes, one that drops the list and one that brings another, would pass unseen.
    assert_eq!(review(one, [Some(reading), None])[0].0, Direction::Widens);
    assert_eq!(review(one, [None, Some(reading)])[0].0, Direction::Widens);
    assert_eq!(review(one, [None, Some(writing)])[0].0, Direction::Other);
}
