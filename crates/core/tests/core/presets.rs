use std::sync::Arc;

use mcpform_core::commands::Command;
use mcpform_core::commands::bulk::{Bulk, Choice};
use mcpform_core::connect::Address;
use mcpform_core::edit::Refusal;
use mcpform_core::known_tools::KnownTools;
use mcpform_core::model::Access;
use mcpform_core::tool_list::Hint;
use mcpform_core::{Inputs, ReadError, catalogue};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;
use crate::tool_lists::{settings, tools};

const URL: &str = "https://a.example.com";
const GITHUB: &str = "https://api.githubcopilot.com/mcp/";
const TOOLS: &str = include_str!("../../data/known-tools.tsv");
const SOURCES: &str = include_str!("../../data/known-tools-sources.tsv");

fn known(url: &str) -> Option<Arc<KnownTools>> {
    KnownTools::at(&KnownTools::read(TOOLS, SOURCES).unwrap(), Address::from(url).normalized()).cloned()
}

fn carried_out(text: &str, inputs: &Inputs, command: Command) -> Result<String, Refusal> {
    Ok(check(text, inputs).plan(command)?.apply(&parse(text))?.document.text().to_owned())
}

fn set(text: &str, bulk: Bulk) -> Result<String, Refusal> {
    let command = Command::Bulk("docs".into(), Choice { bulk, known: None });
    carried_out(text, &with_tool_list(&tools().to_string()), command)
}

fn levels(text: &str) -> [Access; 5] {
    let agent = analysis(text).agent;
    ["read", "add", "drop", "other", "later"].map(|tool| agent.toolset_named("docs").unwrap().access(tool))
}

fn promised(preset: Bulk) -> [Access; 5] {
    use Access::{Allow, Ask, Off};
    match preset {
        Bulk::ReadOnly => [Allow, Off, Off, Off, Off],
        Bulk::ReadsRun => [Allow, Ask, Ask, Ask, Off],
        _ => [Ask; 5],
    }
}

fn toolset(default: Value, configs: Vec<(&str, Value)>) -> String {
    let named = |(name, mut config): (&str, Value)| {
        config["name"] = json!(name);
        config
    };
    agent(
        URL,
        &format!("    default_config: {default}\n    configs: {}\n", Value::from_iter(configs.into_iter().map(named))),
    )
}

fn names() -> impl Strategy<Value = &'static str> {
    prop::sample::select(vec!["read", "add", "drop", "other", "stale"])
}

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn a_preset_gives_the_same_levels_from_any_start_and_says_what_it_gains(
        default in settings(),
        configs in prop::collection::vec((names(), settings()), 0..6),
        bulk in prop::sample::select(Bulk::PRESETS.to_vec()),
    ) {
        let text = toolset(default, configs);
        let edited = set(&text, bulk).unwrap();
        prop_assert_eq!(levels(&edited), promised(bulk));
        prop_assert_eq!(&set(&edited, bulk).unwrap(), &edited);
        let (before, after) = (check(&text, &with_tool_list(&tools().to_string())), analysis(&edited));
        prop_assert_eq!(serious(&after.problems), [""; 0], "{}", edited);
        let (choice, old, new) = (Choice { bulk, known: None }, &before.agent.toolsets[0], &after.agent.toolsets[0]);
        let outcome = choice.outcome(Some(old), before.subject.tool_lists().get("docs")).unwrap();
        prop_assert!(outcome.tools.iter().all(|step| new.access(step.name) == step.after));
        prop_assert!(new.access("stale") <= Access::Ask && new.access_when_on("later") == Access::Ask);
        let gains = ["read", "add", "drop", "other", "stale", "later"].iter().any(|tool| new.access(tool) > old.access(tool));
        prop_assert!(!gains || outcome.gain().is_some());
    }

    #[test]
    fn a_tightening_only_turns_off_what_it_says(
        default in settings(),
        configs in prop::collection::btree_map(names(), settings(), 0..5),
        bulk in prop::sample::select(Bulk::TIGHTENINGS.to_vec()),
    ) {
        let text = toolset(default, configs.into_iter().collect());
        let edited = set(&text, bulk).unwrap();
        let kept = if bulk == Bulk::Freeze { [true, true, true, true, false] } else { [true, true, false, false, true] };
        let expected: Vec<_> = levels(&text).into_iter().zip(kept).map(|(old, is_kept)| if is_kept { old } else { Access::Off }).collect();
        prop_assert_eq!(&levels(&edited)[..], expected);
        let (before, after) = (analysis(&text), analysis(&edited));
        prop_assert!(after.agent.toolsets[0].access("stale") <= before.agent.toolsets[0].access("stale"));
        prop_assert!(serious(&before.problems).contains(&"tool-stays-off") || !serious(&after.problems).contains(&"tool-stays-off"));
    }
}

#[test]
fn a_preset_mends_a_toolset_that_is_missing_repeated_or_unreadable() {
    let whole = agent(URL, "");
    let broken = [
        "    default_config: allow\n",
        "    default_config: { enabled: 1, permission_policy: always_allow }\n",
        "    configs: all\n",
        "    configs:\n      - read\n      - { enabled: true }\n      - { name: read, permission_policy: yes }\n",
        "  - { type: mcp_toolset, mcp_server_name: docs, default_config: { permission_policy: { type: auto } } }\n",
    ];
    let missing = whole[..whole.find("tools:").unwrap()].to_owned();
    for text in broken.map(|toolset| agent(URL, toolset)).into_iter().chain([missing]) {
        for bulk in Bulk::PRESETS {
            let edited = set(&text, bulk).unwrap_or_else(|refusal| panic!("{refusal} {text}"));
            assert_eq!(levels(&edited), promised(bulk), "{edited}");
            assert_eq!(serious(&analysis(&edited).problems), [""; 0], "{edited}");
        }
    }
    assert_eq!(set(&agent(URL, broken[0]), Bulk::Freeze), Err(Refusal::UnreadableToolset));
}

#[test]
fn a_preset_edits_an_included_toolset_where_it_stands() {
    let whole = agent(GITHUB, "");
    let own = format!("{}tools:\n  - ./docs.yaml\n", &whole[..whole.find("tools:").unwrap()]);
    let mut tree = Tree::of(&[("a.yaml", &own), ("docs.yaml", "# Shared\ntype: mcp_toolset\nmcp_server_name: docs\n")]);
    let choice = Choice { bulk: Bulk::ReadOnly, known: known(GITHUB) };
    tree.carry_out(&tree.plan("a.yaml", Command::Bulk("docs".into(), choice)).unwrap());
    assert_eq!(tree.text("a.yaml"), own);
    assert!(tree.text("docs.yaml").starts_with("# Shared\n") && tree.text("docs.yaml").contains("name: issue_read"));
}

#[test]
fn the_catalogue_writes_an_allowlist_of_the_usual_tools_and_gives_way_to_the_servers_own_list() {
    let choice = Choice { bulk: Bulk::ReadOnly, known: known(GITHUB) };
    let add = Command::AddServerAs { name: "docs".into(), url: GITHUB.into(), choice: choice.clone() };
    let text = carried_out(HEAD, &Inputs::default(), add).unwrap();
    let toolset = &analysis(&text).agent.toolsets[0];
    assert_eq!(toolset.configs.len(), 26);
    assert_eq!(
        ["issue_read", "issue_write", "actions_get"].map(|tool| toolset.access(tool)),
        [Access::Allow, Access::Off, Access::Off]
    );
    let own = carried_out(&text, &with_tool_list(&tools().to_string()), Command::Bulk("docs".into(), choice)).unwrap();
    assert_eq!(levels(&own), promised(Bulk::ReadOnly));
    assert_eq!(analysis(&own).agent.toolsets[0].access("issue_read"), Access::Off);
}

#[test]
fn an_allowlist_needs_a_list_and_read_only_needs_a_hint() {
    let run = |bulk, known| {
        carried_out(&agent(URL, ""), &Inputs::default(), Command::Bulk("docs".into(), Choice { bulk, known }))
    };
    assert_eq!(run(Bulk::DestructiveOff, known(GITHUB)), Err(Refusal::NoToolList));
    assert_eq!(run(Bulk::ReadsRun, None), Err(Refusal::NoToolList));
    assert_eq!(run(Bulk::ReadOnly, known("https://mcp.deepwiki.com/mcp")), Err(Refusal::NoReadOnlyTool));
    assert_eq!(run(Bulk::EverythingAsks, None), Ok(agent(URL, "")));
}

#[test]
fn every_known_tool_belongs_to_a_server_of_the_catalogue() {
    let lists: Vec<_> = catalogue::SERVERS.iter().filter_map(|server| known(server.url)).collect();
    let rows = TOOLS.lines().filter(|line| !line.starts_with('#')).count();
    assert_eq!(lists.iter().map(|known| known.list.tools.len()).sum::<usize>(), rows);
    assert_eq!(known("https://api.githubcopilot.com/mcp/x/issues"), None);
    assert_eq!(KnownTools::read("<!doctype html>", "<!doctype html>"), Err(ReadError::Damaged));
}

#[test]
fn a_list_says_how_old_it_is() {
    let (github, listed_at) = (known(GITHUB).unwrap(), 1_787_184_000);
    assert_eq!(github.age(listed_at + 86_400), "1 day old (2026-08-20)");
    assert_eq!(github.age(listed_at + 135 * 86_400), "4 months old (2026-08-20)");
    assert_eq!(known("https://mcp.neon.tech/mcp").unwrap().age(NOW), "of unknown age");
}

#[test]
fn a_read_only_url_keeps_the_query_and_has_only_tools_that_read() {
    let offered = |url: &str| catalogue::read_only_url(Address::from(url).normalized());
    for (url, read_only) in [
        (GITHUB, "https://api.githubcopilot.com/mcp/readonly"),
        ("https://mcp.neon.tech/mcp", "https://mcp.neon.tech/mcp?readonly=true"),
        (
            "https://mcp.supabase.com/mcp?read_only=false&project_ref=a",
            "https://mcp.supabase.com/mcp?read_only=true&project_ref=a",
        ),
    ] {
        assert_eq!(offered(url).as_deref(), Some(read_only));
        assert_eq!(offered(read_only), None);
        assert!(known(read_only).unwrap().list.tools.iter().all(|tool| tool.hint == Hint::ReadOnly));
    }
    assert_eq!(offered("https://mcp.linear.app/mcp"), None);
}
