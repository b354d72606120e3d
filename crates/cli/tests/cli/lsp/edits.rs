use serde_json::{Value, json};

use super::{Editor, team, texts};
use crate::{Folder, agent};

const SLIPS: &str = "    default_config: { enabled: no }\n    configs:\n      - { name: 😀, enabled: yes }\n      - { name: b, permision_policy: { type: always_ask } }\n";

fn actions(editor: &mut Editor, name: &str, place: &str, only: &str) -> Value {
    editor.ask("codeAction", name, place, json!({ "context": { "diagnostics": [], "only": [only] } }))
}

fn with_slips() -> Editor {
    let mut editor = Editor::on(Folder::with(&[]));
    editor.type_text("agent.yaml", &agent("https://a.example.com/mcp", SLIPS).replace('\n', "\r\n"));
    editor
}

#[test]
fn a_fix_that_widens_access_says_so_and_is_not_preferred() {
    let mut editor = with_slips();
    let before = editor.text("agent.yaml");
    for (place, title, is_preferred) in
        [("enabled: n‸o", "Write `false`", true), ("enabled: y‸es", "Write `true`, which turns it on", false)]
    {
        let action = &actions(&mut editor, "agent.yaml", place, "quickfix")[0];
        assert_eq!((&action["title"], &action["isPreferred"]), (&json!(title), &json!(is_preferred)));
        editor.apply(&action["edit"]);
    }
    assert_eq!(editor.text("agent.yaml"), before.replace(": no ", ": false ").replace(": yes ", ": true "));
    assert_eq!(actions(&mut editor, "agent.yaml", "‸name: Triage", "quickfix"), json!([]));
}

#[test]
fn fixing_all_leaves_out_what_widens_access() {
    let mut editor = with_slips();
    let before = editor.text("agent.yaml");
    let all = actions(&mut editor, "agent.yaml", "‸name: Triage", "source.fixAll");
    assert_eq!(texts(&all, "kind"), ["source.fixAll.mcpform"]);
    editor.apply(&all[0]["edit"]);
    assert_eq!(editor.text("agent.yaml"), before.replace(": no ", ": false ").replace("permision", "permission"));
    assert_eq!(actions(&mut editor, "agent.yaml", "‸name: Triage", "source"), json!([]));
}

#[test]
fn a_fix_in_a_shared_file_says_how_many_agents_it_reaches() {
    let mut editor = Editor::on(team());
    editor.replace("shared/server.yaml", "type: url", "type: uri");
    let found = actions(&mut editor, "shared/server.yaml", "u‸ri", "quickfix");
    assert_eq!(texts(&found, "title"), ["Change to `url` (for 2 agents)"]);
}

#[test]
fn a_server_is_renamed_in_every_file_from_any_of_its_names() {
    let files = ["agents/helper.md", "shared/server.yaml", "shared/toolset.yaml"];
    for start in files {
        let mut editor = Editor::on(team());
        editor.type_text(start, &(editor.text(start) + "\n"));
        assert_eq!(editor.ask("prepareRename", start, "name: do‸cs", json!({}))["placeholder"], "docs");
        // The editor has not reported this change yet.
        editor.folder.replace("shared/toolset.yaml", "type:", "# 😀\ntype:");
        let expected = files.map(|name| editor.text(name).replace("name: docs", "name: wiki"));
        let edit = editor.ask("rename", start, "name: do‸cs", json!({ "newName": "wiki" }));
        editor.apply(&edit);
        assert_eq!((files.map(|name| editor.text(name)), editor.serious()), (expected, vec![]));
    }
}

#[test]
fn a_rename_that_cannot_be_made_says_why() {
    let mut editor = Editor::on(team());
    let rename =
        |editor: &mut Editor, place, new| editor.ask("rename", "shared/server.yaml", place, json!({ "newName": new }));
    assert_eq!(rename(&mut editor, "d‸ocs", " "), "Give the server a name.");
    assert_eq!(rename(&mut editor, "ht‸tps", "wiki"), "This is not the name of a server.");
    assert!(editor.ask("prepareRename", "agents/lead.yaml", "Tri‸age", json!({})).is_null());
    editor.replace("agents/lead.yaml", "tools:", "  - { type: url, name: wiki, url: https://b.example.com }\ntools:");
    assert_eq!(rename(&mut editor, "d‸ocs", "wiki"), "In `agents/lead.yaml`: Another server is named `wiki`.");
    editor.replace("agents/lead.yaml", "tools:", "tools: [");
    assert!(rename(&mut editor, "d‸ocs", "notes").as_str().unwrap().contains("has a syntax error"));
}

#[test]
fn a_rename_does_not_leave_another_project_behind() {
    let folder = team();
    folder.shell("mkdir .git other && cp agents/helper.md other/agent.md && touch other/mcpform.toml");
    let refusal = Editor::on(folder).ask("rename", "agents/helper.md", "d‸ocs", json!({ "newName": "wiki" }));
    assert!(refusal.as_str().unwrap().starts_with("`shared/server.yaml` is also a part of the project in"));
}

#[test]
fn the_settings_follow_a_rename_or_are_mentioned_even_with_an_editor_that_takes_no_versions() {
    let folder = team();
    folder.write("mcpform.toml", "public = [\"docs\"]\n");
    let mut editor = Editor::with(folder, &[""], json!({}));
    let files_changed = |editor: &mut Editor| {
        let edit = editor.ask("rename", "shared/server.yaml", "d‸ocs", json!({ "newName": "wiki" }));
        (edit["changes"].as_object().unwrap().len(), editor.told("window/showMessage"))
    };
    assert_eq!(files_changed(&mut editor), (4, vec![]));
    editor.folder.write("namesake.yaml", agent("https://b.example.com/mcp", ""));
    let (count, messages) = files_changed(&mut editor);
    assert!(count == 3 && messages[0].to_string().contains("mcpform.toml"), "{count} {messages:?}");
}
