use serde_json::json;

use crate::{Folder, HEAD, Run, agent};

const URL: &str = "https://mcp.example.com/mcp";
const LIST: &str = r#"{"tools": [{"name": "search", "annotations": {"readOnlyHint": true}},
    {"name": "post", "annotations": {"destructiveHint": false}}, {"name": "wipe", "annotations": {"destructiveHint": true}}]}"#;

fn team() -> Folder {
    let allows = "    default_config: { permission_policy: { type: always_allow } }\n    configs: [{ name: wipe, enabled: false }]\n";
    Folder::with(&[
        ("agents/asks.yaml", &agent("${DOCS}", "")),
        ("agents/runs.yaml", &agent("https://MCP.example.com:443/mcp/", allows).replace("docs", "kb")),
        ("agents/lead.yaml", &format!("{HEAD}multiagent: {{ type: coordinator, agents: [./runs.yaml, agent_9] }}\n")),
        ("agents/shell.yaml", &format!("{HEAD}tools: [{{ type: agent_toolset_20260401 }}]\n")),
        (
            "mcpform.toml",
            &format!(
                "[stages.a]\nvars.DOCS = '{URL}'\ncredentials = ['c.txt']\n[stages.b]\nvars.DOCS = 'https://b.example.com'\n"
            ),
        ),
        ("c.txt", &format!("{URL}\nhttps://idle.example.org\n")),
        ("list.txt", LIST),
    ])
}

fn grants(run: &Run) -> Vec<String> {
    let words = |grant: &serde_json::Value| {
        ["agent", "tool", "level", "hint"].map(|key| grant[key].as_str().unwrap()).join(" ")
    };
    run.json()["grants"].as_array().unwrap().iter().map(|grant| words(grant).replace("agents/", "")).collect()
}

#[test]
fn filters_go_by_url_level_and_hint() {
    let folder = team();
    let run = |flags: &str| folder.run(&format!("access --format json --tools kb=list.txt {flags}"));
    let unasked = ["runs.yaml post allow writes", "runs.yaml * allow unknown"];
    for server in ["docs", "kb", "https://mcp.example.com/mcp/", "mcp.example.com"] {
        assert_eq!(grants(&run(&format!("--server {server} --unasked --writes"))), unasked);
    }
    assert_eq!(
        grants(&run("--server kb --writes --stage a")),
        [&["asks.yaml post ask writes", "asks.yaml wipe ask destructive", "asks.yaml * ask unknown"][..], &unasked]
            .concat()
    );
    assert_eq!(grants(&run("--server kb --writes --stage b")), unasked);
    assert_eq!(grants(&run("--server built-in --writes")).len(), 3);
    let wrong = run("--server dosc");
    assert!(wrong.status == 2 && wrong.stderr.contains("the closest is `docs`"), "{}", wrong.stderr);
}

#[test]
fn a_coordinator_comes_with_its_delegates_and_with_what_is_unknown() {
    let found = team().run("access agents/lead.yaml --format json").json();
    assert_eq!(
        found["grants"],
        json!([{ "agent": "agents/runs.yaml", "server": "kb", "url": URL, "tool": "*", "level": "allow", "hint": "unknown",
                 "name": "Triage", "stages": ["a", "b"], "coordinators": ["agents/lead.yaml"], "deployments": [] }])
    );
    assert_eq!(
        found["unread"],
        json!([{ "path": "agents/lead.yaml", "reason": "the agent `agent_9` has no file here" }])
    );
    assert_eq!(found["unused_credentials"][0]["url"], "https://idle.example.org");
}

#[test]
fn people_get_a_table() {
    let folder = team();
    insta::assert_snapshot!(
        folder.run("access").stdout + &folder.run("access --format markdown --tools kb=list.txt").stdout
    );
}

#[test]
fn an_agent_that_cannot_be_read_fails_the_answer() {
    let folder = team();
    folder.write("agents/runs.yaml", format!("{HEAD}tools: ["));
    for format in ["text", "csv", "json", "markdown"] {
        let run = folder.run(&format!("access --server docs --format {format}"));
        assert!(run.status == 1 && (run.stdout + &run.stderr).contains("agents/runs.yaml"), "{format}");
    }
}

#[test]
fn a_name_stays_text_in_every_format() {
    let names = ["=1+1", "+a", "-a", "@a", " =a", "\t=a", "a;=b", "a\n=b", "a,\"=b", "::error::a", "a|b\\|`c"];
    let configs: Vec<_> = names.iter().map(|name| json!({ "name": name })).collect();
    let text =
        agent("https://a.example.com/?key=q7Zk2VwX9bTn4RfJ8mLc3HdY6sGp", &format!("    configs: {}\n", json!(configs)));
    let folder = Folder::with(&[("agents/=a.yaml", &text.replace("docs", "'::stop'"))]);
    let printed = |format: &str| folder.run(&format!("access --format {format}")).stdout;
    let rows: Vec<_> = csv::Reader::from_reader(printed("csv").as_bytes()).records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), names.len() + 1);
    for cell in rows.iter().flatten().flat_map(|cell| cell.split(';')) {
        assert!(!cell.trim_start().starts_with(['=', '+', '-', '@']) && !cell.contains(['\t', '\n']), "{cell}");
    }
    assert!(printed("markdown").contains(r"`a\|b\\\|'c`"));
    for all in ["text", "csv", "json", "markdown"].map(printed) {
        assert!(!all.contains("q7Zk2") && all.lines().all(|line| !line.trim_start().starts_with("::")), "{all}");
    }
}

#[test]
fn many_breaks_of_the_policy_take_a_line_each() {
    let folder = Folder::acme();
    let policy = "[policy]\nhosts = ['*.com', '*.app', '*.dev']\nnew-tools = 'ask'\nbuilt-in = { bash = 'ask' }\n";
    folder.write("mcpform.toml", folder.read("mcpform.toml") + policy);
    let printed = folder.run("check").stdout;
    insta::assert_snapshot!(printed[printed.find("error[policy").unwrap()..]);
}
