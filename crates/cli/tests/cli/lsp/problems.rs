use serde_json::json;

use super::{Editor, SERVER, TOOLSET, bytes, team};
use crate::{Folder, HEAD, agent};

const NONE: [&str; 0] = [];

fn broken() -> String {
    agent("https://a.example.com/mcp", "    default_config: { enabled: 3 }\n")
}

#[test]
fn the_sample_project_has_the_problems_of_check_in_the_same_words() {
    let folder = Folder::acme();
    let report = folder.run("check --format json");
    let mut editor = Editor::on(folder);
    assert_eq!(editor.serious(), report.serious());
    let message = editor.shown()["teams/support/agents/coordinator.md"][0]["message"].to_string();
    assert!(message.contains("as run by `deployments/support-sweep-prod.md`"), "{message}");
}

#[test]
fn an_unsaved_change_shows_in_every_file_that_it_reaches_until_it_is_dropped() {
    let mut editor = Editor::on(team());
    assert_eq!(editor.serious(), NONE);
    editor.open("shared/server.yaml");
    editor.replace("shared/server.yaml", "name: docs", "name: wiki");
    let found = editor.serious();
    for name in ["agents/helper.md", "shared/toolset.yaml"] {
        assert!(found.contains(&format!("{name} dangling-toolset")), "{found:?}");
    }
    editor.type_text("shared/server.yaml", SERVER);
    assert_eq!(editor.serious(), NONE);
    editor.replace("shared/server.yaml", "name: docs", "name: wiki");
    assert_eq!(editor.serious(), found);
    editor.close("shared/server.yaml");
    assert_eq!(editor.serious(), NONE);
}

#[test]
fn a_file_that_was_never_saved_is_checked_and_found_by_a_glob() {
    let folder = team();
    folder.replace("agents/lead.yaml", "../shared/toolset.yaml", "../shared/toolset.yaml\n  - ../shared/more-*.yaml");
    let mut editor = Editor::on(folder);
    assert_eq!(editor.serious(), ["agents/lead.yaml bad-path"]);
    editor.type_text("shared/more-tools.yaml", "type: agent_toolset_20260401\n");
    editor.type_text("new.json", r#"{"name": "a", "model": "claude-opus-5", "tools": 3}"#);
    assert_eq!(editor.serious(), ["new.json wrong-type"]);
    editor.close("new.json");
    editor.close("shared/more-tools.yaml");
    assert_eq!(editor.serious(), ["agents/lead.yaml bad-path"]);
}

#[test]
fn other_programs_files_are_never_mentioned() {
    let mut editor = Editor::on(team());
    editor.type_text("compose.yaml", "services:\n  web: [\n");
    editor.type_text("README.md", "# Agents\n");
    editor.type_text(".claude/agents/review.md", "---\nname: review\ndescription: Reviews\n---\nReview.\n");
    editor.type_text("node_modules/x/agent.yaml", &broken());
    assert_eq!(editor.told("textDocument/publishDiagnostics").len(), 0);
    assert!(editor.ask("hover", "compose.yaml", "serv‸ices", json!({})).is_null());
}

#[test]
fn a_syntax_error_does_not_turn_a_definition_into_another_programs_file() {
    let mut editor = Editor::on(team());
    editor.type_text("spare.yaml", TOOLSET);
    editor.sync();
    editor.replace("spare.yaml", "false }", "false");
    assert_eq!(editor.serious(), ["spare.yaml syntax"]);
}

#[test]
fn an_agent_that_only_its_include_shows_to_be_one_is_found_once_that_is_mended() {
    let agent = "name: a\nmodel: ${MODEL}\ntools: [./tools.yaml]\nsystem: 3\n";
    let mut editor = Editor::on(Folder::with(&[("bot.yaml", agent), ("tools.yaml", "type: [")]));
    assert_eq!(editor.serious(), NONE);
    editor.type_text("tools.yaml", "type: agent_toolset_20260401\n");
    assert!(editor.serious()[0].starts_with("bot.yaml "));
}

#[test]
fn positions_count_utf16_units_whatever_the_line_ends_and_the_path() {
    let name = "my agents @ 日本/a#1 100%.yaml";
    let line = "mcp_servers: [{ name: \"😀日本\", type: uri, url: https://a.example.com }]\n";
    for (bom, line_end) in [("", "\n"), ("", "\r\n"), ("\u{feff}", "\r\n")] {
        for text in [format!("{line}{HEAD}"), format!("{HEAD}{line}")].map(|text| text.replace('\n', line_end)) {
            let mut editor = Editor::on(Folder::with(&[(name, &format!("{bom}{text}"))]));
            let underlined = |editor: &mut Editor, text: &str| {
                editor.sync();
                editor.shown()[name].iter().any(|problem| &text[bytes(text, &problem["range"])] == "uri")
            };
            // An editor shows a file without its BOM, unless it sends that as text.
            assert!(underlined(&mut editor, &text));
            editor.open(name);
            assert!(underlined(&mut editor, &format!("{bom}{text}")));
            let hover = editor.ask("hover", name, "‸type", json!({}));
            assert_eq!(&editor.text(name)[bytes(&editor.text(name), &hover["range"])], "type");
            editor.replace(name, "type: uri", "type: url");
            assert!(!underlined(&mut editor, &format!("{bom}{text}")));
        }
    }
}

#[test]
fn what_the_editor_reports_of_the_disk_is_followed_and_a_keystroke_reads_nothing() {
    let folder = team();
    folder.write("later.yaml", "services: {}\n");
    folder.write("near.yaml", "model: gpt\n");
    let mut editor = Editor::on(folder);
    assert_eq!(editor.told("client/registerCapability").len(), 1);
    editor.open("agents/lead.yaml");
    editor.sync();
    for name in &["later.yaml", "near.yaml", "more/new.yaml"] {
        editor.folder.write(name, broken());
    }
    editor.folder.replace("shared/toolset.yaml", "false", "nope");
    editor.replace("agents/lead.yaml", "Triage", "Lead");
    assert_eq!(editor.serious(), NONE);

    editor.report_change("shared/toolset.yaml", 2);
    assert_eq!(editor.serious(), ["shared/toolset.yaml wrong-type"]);
    editor.report_change("more", 1);
    let others = ["later.yaml wrong-type", "more/new.yaml wrong-type", "near.yaml wrong-type"];
    editor.wait_for(&[&others[..], &["shared/toolset.yaml wrong-type"]].concat());
    editor.folder.shell("rm -r more later.yaml near.yaml shared/toolset.yaml");
    editor.report_change("more", 3);
    editor.wait_for(&["agents/lead.yaml bad-path"]);
}

#[test]
fn the_disk_is_followed_for_an_editor_that_watches_nothing() {
    let folder = team();
    folder.replace("agents/lead.yaml", "./helper.md", "agent_01");
    let mut editor = Editor::with(folder, &[""], json!({}));
    assert_eq!(editor.told("client/registerCapability").len(), 0);
    editor.folder.write("new.yaml", broken());
    editor.wait_for(&["new.yaml wrong-type"]);
    editor.folder.write("mcpform.toml", "exclude = [\"new.yaml\"]\n");
    editor.wait_for(&[]);
    let lock = json!({ "resources": { "agents/lead.yaml": { "kind": "agent", "id": "agent_01", "version": 1 } } });
    editor.folder.write("claude-lock.json", lock.to_string());
    editor.wait_for(&["agents/lead.yaml bad-path"]);
}

#[test]
fn broken_settings_hold_back_every_verdict_and_say_so() {
    let mut editor = Editor::on(Folder::with(&[("agent.yaml", &broken()), ("mcpform.toml", "")]));
    editor.open("agent.yaml");
    assert_eq!(editor.serious(), ["agent.yaml wrong-type"]);
    editor.type_text("mcpform.toml", "\nexclude = [\n");
    assert_eq!(editor.serious(), ["agent.yaml -", "mcpform.toml settings"]);
    assert_eq!(editor.shown()["agent.yaml"][0]["message"], "Nothing is checked until `mcpform.toml` is mended.");
    let refusal = editor.ask("rename", "agent.yaml", "name: d‸ocs", json!({ "newName": "wiki" }));
    assert!(refusal.as_str().unwrap().contains("Mend `mcpform.toml` first"));
    editor.type_text("mcpform.toml", "");
    assert_eq!(editor.serious(), ["agent.yaml wrong-type"]);
}

#[test]
fn each_folder_and_each_nested_project_goes_by_its_own_settings() {
    let text = broken();
    let folder = Folder::with(&[
        ("one/agent.yaml", &text),
        ("two/a/agent.yaml", &text),
        ("two/a/mcpform.toml", "exclude = [\"agent.yaml\"]\n"),
        ("two/b/agent.yaml", &text),
        ("two/b/mcpform.toml", ""),
        ("three/agent.yaml", &text),
    ]);
    let mut editor = Editor::with(folder, &["one", "two"], json!({}));
    assert_eq!(editor.serious(), ["one/agent.yaml wrong-type", "two/b/agent.yaml wrong-type"]);
    let [added, removed] = ["three", "two"].map(|name| json!([{ "uri": editor.uri(name), "name": name }]));
    editor.notify("workspace/didChangeWorkspaceFolders", json!({ "event": { "added": added, "removed": removed } }));
    assert_eq!(editor.serious(), ["one/agent.yaml wrong-type", "three/agent.yaml wrong-type"]);
}

#[test]
fn a_lone_file_is_checked_while_it_is_open_and_a_repository_as_a_whole() {
    let text = broken();
    let files = ["a.yaml", "b.yaml", "repo/x/a.yaml", "repo/y/b.yaml", "repo/.git/HEAD"].map(|name| (name, &*text));
    let mut editor = Editor::with(Folder::with(&files), &[], json!({}));
    editor.open("a.yaml");
    assert_eq!(editor.serious(), ["a.yaml wrong-type"]);
    editor.close("a.yaml");
    editor.open("repo/x/a.yaml");
    assert_eq!(editor.serious(), ["repo/x/a.yaml wrong-type", "repo/y/b.yaml wrong-type"]);
    editor.close("repo/x/a.yaml");
    assert_eq!(editor.serious(), NONE);
}

#[test]
fn standard_input_is_checked_in_the_place_of_a_file() {
    let folder = team();
    folder.write("mcpform.toml", "");
    let mistyped = SERVER.replace("type: url", "type: uri");
    let run = folder.pipe(&mistyped, "check --stdin-filename ./shared/server.yaml --format json");
    assert!(run.serious().iter().any(|problem| problem.starts_with("./shared/server.yaml ")), "{}", run.stdout);
    let helper = folder.read("agents/helper.md").replace("name: docs", "name: docs\n    configs: 3");
    let run = folder.pipe(&helper, "check - --stdin-filename agents/new.md --format json");
    assert_eq!((run.status, run.serious()), (1, vec!["agents/new.md wrong-type".to_owned()]));
    assert_eq!(folder.pipe("name: [\n", "check --stdin-filename agents/lead.yaml").status, 1);
    for wrong in ["a.yaml --fix", "a.yaml agents", "agents"] {
        assert_eq!(folder.pipe(&helper, &format!("check --stdin-filename {wrong}")).status, 2);
    }
    assert_eq!(folder.run("check").status, 0);
}
