//! Random commands on one agent in many styles, against a model of what each should do.

use mcpform_core::commands::{ServerChange, ToolsetChange};
use mcpform_core::model::Access;
use mcpform_yaml::Splice;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const BLOCK: &str = "# head\nname: 助手 🙂 # one\nmodel: claude-opus-5\nmcp_servers:\n  - type: url\n    name: a\n    url: https://a.example.com # two\n  - name: 'b'\n    type: url\n    url: \"${B}\"\n# between\ntools:\n  - type: mcp_toolset\n    mcp_server_name: b\n    configs:\n      - name: t0\n        enabled: false\n  - type: mcp_toolset\n    mcp_server_name: a\nsystem: |\n  é text\n# tail\n";
const FLOW: &str = "name: A\nmodel: claude-opus-5\ntools:\n  - { type: mcp_toolset, mcp_server_name: a,    default_config: { enabled: true } }\n  - { type: mcp_toolset, mcp_server_name: long, default_config: { enabled: true } }  # c\nmcp_servers: [{type: url, name: a, url: \"${A}\"}, {type: url, name: long, url: https://b.example.com}]\n";

const NAMES: [&str; 2] = ["name", "mcp_server_name"];

fn documents() -> Vec<String> {
    let json = read_independently(BLOCK);
    let indentless = BLOCK
        .replace("\n  - ", "\n- ")
        .replace("\n    ", "\n  ")
        .replace("\n    - ", "\n  - ")
        .replace("\n      enabled", "\n    enabled");
    let mixed = BLOCK
        .split_inclusive('\n')
        .enumerate()
        .map(|(n, line)| if n % 3 == 0 { line.replace('\n', "\r\n") } else { line.into() })
        .collect();
    let markdown = format!("---\n{FLOW}---\n\nPrompt\n");
    vec![
        BLOCK.into(),
        indentless,
        FLOW.into(),
        format!("{json:#}\n"),
        json.to_string(),
        format!("\u{feff}{}", BLOCK.replace('\n', "\r\n")),
        mixed,
        markdown,
    ]
}

/// Whether `part` is `whole` with some characters left out.
fn is_within(part: &str, whole: &str) -> bool {
    let mut rest = whole.chars();
    part.chars().all(|character| rest.any(|other| other == character))
}

fn toolset<'a>(agent: &'a mut Value, name: &Value) -> &'a mut Value {
    agent["tools"].as_array_mut().unwrap().iter_mut().find(|toolset| toolset["mcp_server_name"] == *name).unwrap()
}

/// The text without the values at these keys, however they are quoted.
fn without_values(text: &str, keys: &[&str]) -> String {
    let document = parse(text);
    let values =
        document.nodes().filter(|node| !node.is_key() && node.key().is_some_and(|key| keys.contains(&key.text())));
    Splice::apply_all(text, &values.map(|value| Splice::new(value.span(), "")).collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(seeded(1_500))]

    #[test]
    fn the_data_is_as_expected_and_other_bytes_stay(
        mut text in prop::sample::select(documents()),
        steps in prop::collection::vec((0..4, 0..2usize, "[a-w]{0,2}( |: |#|é|'|\"|,|🙂|no|1)?", 0..4usize), 1..5),
    ) {
        let mut expected = read_independently(&text);
        for (n, (command, index, word, level)) in steps.into_iter().enumerate() {
            let (before, word, old_name) = (text.clone(), format!("{word}{}", "x".repeat(n + 2)), expected["mcp_servers"][index]["name"].clone());
            let name = old_name.as_str().unwrap();
            match command {
                0 => {
                    text = apply(&text, on_server(name, ServerChange::Rename(word.clone())));
                    toolset(&mut expected, &old_name)["mcp_server_name"] = json!(word);
                    expected["mcp_servers"][index]["name"] = json!(word);
                    prop_assert_eq!(without_values(&text, &NAMES), without_values(&before, &NAMES));
                }
                1 => {
                    text = apply(&text, on_server(name, ServerChange::SetUrl(word.clone())));
                    expected["mcp_servers"][index]["url"] = json!(word);
                    prop_assert_eq!(without_values(&text, &["url"]), without_values(&before, &["url"]));
                }
                2 => {
                    text = apply(&text, add_server(&word, "https://new.example.com"));
                    let servers = expected["mcp_servers"].as_array_mut().unwrap();
                    servers.push(json!({ "type": "url", "name": word.trim(), "url": "https://new.example.com" }));
                    expected["tools"].as_array_mut().unwrap().push(json!({ "type": "mcp_toolset", "mcp_server_name": word.trim() }));
                    prop_assert_eq!(&apply(&text, on_server(word.trim(), ServerChange::Remove)), &before);
                }
                _ => {
                    let level = Access::LEVELS[level];
                    text = apply(&text, on_toolset(name, ToolsetChange::SetTool(word.clone(), level)));
                    let mut entry = json!({ "name": word, "enabled": level != Access::Off });
                    if let Some(policy) = [None, Some("always_ask"), Some("auto"), Some("always_allow")][level as usize] {
                        entry["permission_policy"] = json!({ "type": policy });
                    }
                    let configs = &mut toolset(&mut expected, &old_name)["configs"];
                    *configs = configs.as_array().into_iter().flatten().cloned().chain([entry]).collect();
                    let agent = analysis(&text).agent;
                    prop_assert_eq!(agent.toolset_of(&agent.servers[index]).unwrap().access(&word), level);
                    prop_assert!(is_within(&before, &text));
                    prop_assert_eq!(&apply(&text, on_toolset(name, ToolsetChange::ResetTool(word))), &before);
                }
            }
            prop_assert_eq!(&read_independently(&text), &expected, "{}", text);
        }
    }
}
