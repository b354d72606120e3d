use serde_json::{Value, json};

use super::{Editor, TOOLSET, bytes, offset, team, texts};
use crate::{Folder, HEAD, agent};

/// Types the text, and gives it as each suggestion at its `‸` would leave that line.
fn completed(editor: &mut Editor, name: &str, marked: &str) -> Vec<String> {
    let text = marked.replace('‸', "");
    editor.type_text(name, &text);
    let line = |item: &Value| {
        let (mut text, span) = (text.clone(), bytes(&text, &item["textEdit"]["range"]));
        text.replace_range(span.clone(), item["textEdit"]["newText"].as_str().unwrap());
        text.lines().nth(text[..span.start].matches('\n').count()).unwrap().trim().to_owned()
    };
    editor.ask("completion", name, marked, json!({})).as_array().into_iter().flatten().map(line).collect()
}

fn hover(editor: &mut Editor, name: &str, place: &str) -> String {
    editor.ask("hover", name, place, json!({}))["contents"]["value"].as_str().unwrap_or_default().to_owned()
}

/// Each as `name:line`.
fn places(editor: &mut Editor, method: &str, name: &str, place: &str) -> Vec<String> {
    let found = editor.ask(method, name, place, json!({ "context": { "includeDeclaration": true } }));
    let place =
        |one: &Value| format!("{}:{}", editor.name(&one["uri"]), one["range"]["start"]["line"].as_u64().unwrap() + 1);
    found.as_array().unwrap().iter().map(place).collect()
}

#[test]
fn keys_values_and_server_names_are_completed_in_half_typed_text() {
    let mut editor = Editor::on(team());
    let mut toolset = |marked: &str| completed(&mut editor, "shared/toolset.yaml", marked);
    assert_eq!(toolset("type: mcp_toolset\nmcp_server_name: ‸\n"), ["mcp_server_name: docs"]);
    assert_eq!(toolset("type: mcp_toolset\nmcp_server_name: docs\ndef‸\n"), ["default_config:", "configs:"]);
    assert_eq!(toolset(&format!("{TOOLSET}  - name: a\n    enabled: ‸\n")), ["enabled: true", "enabled: false"]);
    let helper = editor.text("agents/helper.md");
    assert!(
        completed(&mut editor, "agents/helper.md", &helper.replace("tools:", "desc‸\ntools:"))
            .contains(&"description:".into())
    );
    assert!(completed(&mut editor, "agents/helper.md", &helper.replace("Help.", "desc‸")).is_empty());
}

fn lock(tools: Value) -> String {
    json!({ "version": 1, "servers": { "https://docs.example.com/mcp": tools } }).to_string()
}

#[test]
fn tool_names_come_from_the_lock_file_and_follow_it() {
    let mut editor = Editor::on(team());
    let entry = format!("{TOOLSET}  - name: ‸\n");
    assert!(completed(&mut editor, "shared/toolset.yaml", &entry).is_empty());
    let names = ["search", "publish", "null", "x\n    enabled: true"];
    editor
        .folder
        .write("mcpform.lock", lock(names.into_iter().map(|name| (name, json!({ "hint": "writes" }))).collect()));
    editor.report_change("mcpform.lock", 1);
    assert_eq!(completed(&mut editor, "shared/toolset.yaml", &entry), ["- name: \"null\"", "- name: publish"]);
    editor.type_text("shared/toolset.yaml", TOOLSET);
    editor.folder.write("mcpform.lock", lock(json!({ "find": { "hint": "read_only" } })));
    editor.report_change("mcpform.lock", 2);
    assert_eq!(editor.serious(), ["shared/toolset.yaml unknown-tool"]);
    editor.folder.write("mcpform.lock", "{\n<<<<<<< ours\n");
    editor.report_change("mcpform.lock", 2);
    assert_eq!(editor.serious(), ["mcpform.lock tool-lock"]);
}

#[test]
fn a_servers_description_stays_text_in_a_hover() {
    let (folder, description) = (team(), "Finds.\n```\n![x](https://a.example.com/x.png) <b>\u{202e}");
    folder.write("mcpform.lock", lock(json!({ "search": { "hint": "read_only", "description": description } })));
    let text = hover(&mut Editor::on(folder), "shared/toolset.yaml", "sea‸rch");
    let block = "```text\n(read-only) Finds. ''' ![x](https://a.example.com/x.png) <b>\\u{202e}\n```";
    assert!(text.ends_with(block), "{text}");
}

#[test]
fn what_is_completed_in_json_is_json() {
    let mut editor = Editor::on(team());
    let mut config = |marked: &str| {
        let toolset = format!("{{\"type\": \"agent_toolset_20260401\", \"default_config\": {{\n{marked}\n}}}}");
        completed(&mut editor, "agents/a.json", &format!("{{\"model\": \"claude-opus-5\", \"tools\": [{toolset}]}}"))
    };
    assert_eq!(config("\"permission_policy\": ‸")[0], r#""permission_policy": { "type": "always_ask" }"#);
    assert_eq!(config("\"enabled\": ‸"), [r#""enabled": true"#, r#""enabled": false"#]);
    assert_eq!(config("en‸")[0], r#""enabled":"#);
    assert_eq!(config("\"‸\"\n\"enabled\": true"), [r#""permission_policy""#]);
}

#[test]
fn paths_are_completed_folder_by_folder_and_never_outside_the_project() {
    let folder = team();
    folder.write("../outside.yaml", "");
    let mut editor = Editor::on(folder);
    let mut lead = |marked: &str| completed(&mut editor, "agents/lead.yaml", &format!("{HEAD}{marked}\n"));
    assert_eq!(lead("tools:\n  - ../shared/s‸"), ["- ../shared/server.yaml", "- ../shared/toolset.yaml"]);
    assert_eq!(lead("tools:\n  - ../‸"), ["- ../agents/", "- ../shared/"]);
    assert_eq!(lead("tools:\n  - ‸"), ["- type:", "- ../"]);
    assert_eq!(lead("multiagent:\n  type: coordinator\n  agents:\n    - ./‸"), ["- ./../", "- ./helper.md"]);
    assert!(lead("tools:\n  - ../../‸").is_empty() && lead("description: ../‸").is_empty());
}

#[test]
fn a_hover_gives_a_tools_level_and_where_that_comes_from() {
    let mut editor = Editor::on(team());
    assert_eq!(
        hover(&mut editor, "shared/toolset.yaml", "sea‸rch"),
        "**ask**: `search` would run after asking.\n\nIt is turned on by its own entry, and its policy comes from the platform's default."
    );
    assert!(hover(&mut editor, "shared/toolset.yaml", "do‸cs").ends_with("later, is turned off by `default_config`."));
    assert!(hover(&mut editor, "shared/server.yaml", "ur‸l: h").contains("up to 2048 characters"));
    editor.replace("shared/toolset.yaml", "enabled: true", "enabled: maybe");
    assert!(hover(&mut editor, "shared/toolset.yaml", "sea‸rch").starts_with("**unknown**"));
}

#[test]
fn a_hover_gives_a_urls_normal_form_and_its_verdict_in_each_stage() {
    let folder = team();
    folder.write("mcpform.toml", "[stages.a]\ncredentials = [\"a.txt\"]\n[stages.b]\ncredentials = [\"b.txt\"]\n");
    folder.write("a.txt", "https://docs.example.com/mcp\n");
    folder.write("b.txt", "https://docs.example.com/sse\n");
    let text = hover(&mut Editor::on(folder), "shared/server.yaml", "ht‸tps");
    let (a, b) = text.split_once("---").unwrap();
    assert!(a.starts_with("In `a`, for 2 agents") && a.contains("as `https://docs.example.com/mcp`"), "{text}");
    assert!(a.contains("**match**") && b.contains("**no match**") && b.contains("differs in its path"), "{text}");
}

#[test]
fn no_message_repeats_a_secret() {
    let key = ["sk-ant-api03-", "Zq8vR2mK7xW4nB9cT5yH3jL6pD1fG0sA"].concat();
    let url = format!("https://a.example.com/mcp?api_key={key}");
    let folder = Folder::with(&[
        ("a.yaml", &agent(&url, "")),
        ("b.yaml", &agent("https://${API_TOKEN}.example.com/mcp", "")),
        ("credentials.txt", "https://b.example.com/mcp\n"),
        ("mcpform.toml", "[stages.a]\ncredentials = [\"credentials.txt\"]\nvars = { API_TOKEN = \"HunterTwoTwo\" }\n"),
    ]);
    let mut editor = Editor::on(folder);
    for name in ["a.yaml", "b.yaml"] {
        editor.open(name);
        assert!(hover(&mut editor, name, "ht‸tps").contains("Credential"));
    }
    assert!(editor.serious().contains(&"a.yaml secret-in-file".into()));
    let heard = json!(editor.heard).to_string().to_lowercase();
    assert!(!heard.contains(&key[20..].to_lowercase()) && !heard.contains("huntertwotwo"), "{heard}");
}

#[test]
fn levels_are_hinted_and_follow_an_included_file() {
    let mut editor = Editor::on(team());
    let hinted = |editor: &mut Editor, name: &str| {
        let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 999, "character": 0 } });
        let (hints, text) = (editor.ask("inlayHint", name, "‸", json!({ "range": range })), editor.text(name));
        let words =
            hints.as_array().unwrap().iter().map(|hint| text[..offset(&text, &hint["position"])].rsplit(' ').next());
        words.zip(texts(&hints, "label")).map(|(word, label)| format!("{} {label}", word.unwrap())).collect::<Vec<_>>()
    };
    assert_eq!(hinted(&mut editor, "shared/toolset.yaml"), ["docs others: off", "search ask"]);
    assert_eq!(hinted(&mut editor, "agents/helper.md"), ["docs all tools: ask"]);
    editor.open("agents/lead.yaml");
    assert_eq!(hinted(&mut editor, "agents/lead.yaml"), ["../shared/toolset.yaml 1 ask, others: off"]);
    assert!(editor.told("workspace/inlayHint/refresh").is_empty());
    editor.replace("shared/toolset.yaml", "enabled: false", "permission_policy: { type: always_allow }");
    assert_eq!(editor.told("workspace/inlayHint/refresh").len(), 1);
    assert_eq!(hinted(&mut editor, "agents/lead.yaml"), ["../shared/toolset.yaml 1 allow, others: allow"]);
}

#[test]
fn an_include_a_delegate_and_a_server_can_be_gone_to() {
    let mut editor = Editor::on(team());
    let mut target = |name, place| places(&mut editor, "definition", name, place);
    assert_eq!(target("agents/lead.yaml", "tool‸set.yaml"), ["shared/toolset.yaml:1"]);
    assert_eq!(target("agents/lead.yaml", "hel‸per"), ["agents/helper.md:1"]);
    assert_eq!(target("agents/helper.md", "docs‸"), ["shared/server.yaml:2"]);
    assert_eq!(target("shared/toolset.yaml", "‸docs"), ["shared/server.yaml:2"]);
    assert!(target("agents/lead.yaml", "Tri‸age").is_empty());
}

#[test]
fn the_uses_of_a_server_a_url_and_a_file_are_found() {
    let folder = team();
    folder.write("agents/apart.yaml", agent("https://docs.example.com/mcp", ""));
    let mut editor = Editor::on(folder);
    let mut uses = |name, place| places(&mut editor, "references", name, place);
    assert_eq!(
        uses("agents/helper.md", "do‸cs"),
        ["agents/helper.md:8", "shared/server.yaml:2", "shared/toolset.yaml:2"]
    );
    assert_eq!(uses("agents/apart.yaml", "ht‸tps"), ["agents/apart.yaml:6", "shared/server.yaml:3"]);
    assert_eq!(uses("agents/lead.yaml", "ser‸ver.yaml"), ["agents/helper.md:5", "agents/lead.yaml:4"]);
    assert_eq!(uses("agents/helper.md", "Help‸."), ["agents/lead.yaml:9"]);
}
