use serde_json::{Value, json};

use super::{Editor, framed, team};

#[test]
fn a_bad_message_is_refused_and_the_next_is_answered() {
    let mut editor = Editor::on(team());
    let bad: [&[u8]; 7] = [
        b"Content-Length: 9\r\n\r\n{not json",
        b"Content-Length: 2\r\n\r\n[]",
        b"Content-Length: 2\r\n\r\n\xff\xfe",
        b"Content-Length: 999999999999999\r\n\r\n{}",
        b"Content-Length: many\r\n\r\n{\"id\": 1}",
        b"Content-Length: 2\r\n\r\n{\"id\": 1, \"method\": \"cut short\"}",
        b"Content-Length: 2\n\n{}",
    ];
    for message in bad {
        editor.sync();
        editor.write(message);
        assert_eq!(editor.hear()["error"]["code"], -32700);
    }
    editor.write("a stray line\r\n");
    editor.write(framed(r#"{"jsonrpc": "2.0", "id": 99, "result": null}"#));
    editor.notify("textDocument/didOpen", json!({ "textDocument": 3 }));
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": "untitled:1" } }));
    assert_eq!(editor.request("textDocument/hover", json!([]))["error"]["code"], -32602);
    assert_eq!(editor.request("textDocument/unheardOf", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.ask("prepareRename", "shared/server.yaml", "do‸cs", json!({}))["placeholder"], "docs");
}

#[test]
fn every_request_is_answered_at_every_position() {
    let mut editor = Editor::on(team());
    let text = "type: mcp_toolset # 😀\r\nmcp_server_name: &a \"docs\"\rconfigs: [{name: *a}, 日]\n";
    for text in [text, &text[..text.len() - 2], "", "\u{feff}"] {
        editor.type_text("shared/toolset.yaml", text);
        for (line, character) in (0..5).flat_map(|line| (0..28).chain([u32::MAX]).map(move |column| (line, column))) {
            let position = json!({ "line": line, "character": character });
            let params = json!({
                "textDocument": { "uri": editor.uri("shared/toolset.yaml") },
                "position": position,
                "range": { "start": position, "end": position },
                "context": { "diagnostics": [], "includeDeclaration": false },
            });
            for method in
                ["codeAction", "completion", "definition", "hover", "inlayHint", "prepareRename", "references"]
            {
                let response = editor.request(&format!("textDocument/{method}"), params.clone());
                assert!(response.get("result").is_some(), "{method} at {position} of {text:?}: {response}");
            }
        }
    }
}

#[test]
fn the_exit_status_says_whether_the_server_was_shut_down() {
    let mut editor = Editor::start(team());
    assert_eq!(editor.request("shutdown", Value::Null)["error"]["code"], -32002);
    let root = json!({ "capabilities": {}, "rootUri": editor.uri("") });
    assert_eq!(editor.request("initialize", root)["result"]["serverInfo"]["name"], "mcpform");
    assert!(editor.ask("hover", "agents/lead.yaml", "mo‸del", json!({}))["contents"]["kind"] == "plaintext");
    assert!(editor.request("shutdown", Value::Null)["result"].is_null());
    assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
    assert_eq!(Editor::on(team()).server.wait().unwrap().code(), Some(1));
}
