use std::assert_matches;

use mcpform_core::ReadError;
use mcpform_core::export::snippets::{repeat_check, sync_tools};
use mcpform_core::tool_list::{Hint, ToolList};
use mcpform_core::tool_lock::given_lists;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

pub fn tools() -> Value {
    json!([
        { "name": "read", "annotations": { "readOnlyHint": true, "destructiveHint": true } },
        { "name": "add", "annotations": { "destructiveHint": false } },
        { "name": "drop", "annotations": { "destructiveHint": true } },
        { "name": "other", "annotations": { "readOnlyHint": false } },
    ])
}

#[test]
fn every_form_of_a_reply_is_read() {
    let reply = json!({ "jsonrpc": "2.0", "id": 1, "result": { "tools": tools() } });
    for text in [
        reply.to_string(),
        format!("{:#}", reply["result"]),
        tools().to_string(),
        format!("event: message\r\ndata: {reply}\r\n\r\n"),
    ] {
        let list = ToolList::read(&text).unwrap();
        assert_eq!(
            list.tools.iter().map(|tool| tool.hint).collect::<Vec<_>>(),
            [Hint::ReadOnly, Hint::Additive, Hint::Destructive, Hint::Unstated]
        );
        assert!(!list.is_partial);
    }
    assert_eq!(ToolList::read("\u{feff}a\r\n\r\n b \r\na\r\n").unwrap().names().collect::<Vec<_>>(), ["a", "b"]);
    let page = json!({ "tools": [{ "name": "a" }], "nextCursor": "2" });
    assert!(
        ToolList::read(&page.to_string()).unwrap().is_partial
            && !ToolList::read(&format!("{page}\n{reply}")).unwrap().is_partial
    );
    assert!(
        ToolList::read(r#"{"error": {"message": "Unauthorized"}}"#).unwrap_err().to_string().contains("Unauthorized")
    );
    assert!(["", HEAD, "some words here"].iter().all(|text| ToolList::read(text).is_err()));
}

#[test]
fn what_a_terminal_adds_to_a_reply_is_left_out() {
    let reply = json!({ "tools": tools() });
    for noise in [
        "npm warn deprecated glob@7.2.3: Glob versions prior to v9 are no longer supported\n",
        "npm WARN EBADENGINE Unsupported engine {\nnpm WARN EBADENGINE }\n",
        "$ npx lister\r\n(node:12) [DEP0040] DeprecationWarning: it is old\r\n[dotenv] loaded 2\r\n",
        "HTTP/1.1 200 OK\ncontent-type: application/json\n\n",
    ] {
        for text in [format!("{noise}{reply:#}\n{noise}"), format!("{noise}{}\n", tools())] {
            assert_eq!(ToolList::read(&text), ToolList::read(&reply.to_string()), "{text}");
        }
    }
    assert_eq!(ToolList::read("npm warn old\nsearch\n").unwrap().names().collect::<Vec<_>>(), ["search"]);
}

#[test]
fn a_failure_is_no_list() {
    for text in [
        "Unauthorized",
        "npm warn old\n\"Forbidden\"\n",
        "401",
        "invalid_token",
        r#"{"error": "invalid_token", "error_description": "It has expired"}"#,
        r#"{"name": "HttpError", "message": "Bad credentials"}"#,
    ] {
        assert_matches!(ToolList::read(text), Err(ReadError::ServerError(_)), "{text}");
    }
    for text in ["https://mcp.example.com/mcp", "<html>\n</html>", "401 Unauthorized", "npm error code E404"] {
        assert_eq!(ToolList::read(text), Err(ReadError::NoTools), "{text}");
    }
    assert!(["search", "error_report", "ok\nerror", "検索"].iter().all(|text| ToolList::read(text).is_ok()));
}

#[test]
fn a_repeated_check_gets_the_hints_too() {
    let inputs = with_tool_list(&tools().to_string());
    let checked = check(&agent("https://a.example.com", ""), &inputs);
    let files = repeat_check("a.yaml", &inputs, checked.subject.tool_lists(), None).files;
    assert_eq!(ToolList::read(&files[0].1).unwrap(), *inputs.facts.tool_lists["docs"]);
}

#[test]
fn the_sync_command_signs_in_as_the_server_needs() {
    let command = |url: &str| {
        let connection = &analysis(&agent(url, "")).connections[0];
        sync_tools("my docs", Some(connection), &Default::default()).0.replace("\\\n  ", "")
    };
    assert_eq!(command("https://mcp.deepwiki.com/mcp"), "mcpform tools sync 'my docs'");
    assert_eq!(
        command("https://mcp.notion.com/mcp"),
        "mcpform tools sync 'my docs' --login https://mcp.notion.com/mcp"
    );
    assert_eq!(
        command("https://a.example.com/?a=b"),
        "mcpform tools sync 'my docs' --token-env 'https://a.example.com/?a=b'=MY_DOCS_TOKEN"
    );
    assert_eq!(sync_tools("--check", None, &Default::default()).0, "mcpform tools sync");
}

#[test]
fn a_pasted_lock_is_told_from_another_programs_config() {
    let lock = r#"{"version": 1, "servers": {"https://a.example.com": {"read": {"hint": "read_only"}}}}"#;
    let lists = given_lists(&parse(lock)).unwrap().unwrap();
    assert_eq!((lists[0].0.as_str(), lists[0].1.hint("read")), ("https://a.example.com", Hint::ReadOnly));
    assert_eq!(given_lists(&parse(&lock.replace(": 1", ": 9"))), Some(Err(ReadError::LaterVersion)));
    assert_eq!(given_lists(&parse(r#"{"version": 1, "servers": {"a": {"url": "https://a.example.com"}}}"#)), None);
}

pub fn settings() -> impl Strategy<Value = Value> {
    (
        prop::option::of(any::<bool>()),
        prop::option::of(prop::sample::select(vec!["always_ask", "auto", "always_allow"])),
    )
        .prop_map(|(enabled, policy)| {
            [
                enabled.map(|enabled| ("enabled", json!(enabled))),
                policy.map(|policy| ("permission_policy", json!({ "type": policy }))),
            ]
            .into_iter()
            .flatten()
            .collect()
        })
}
