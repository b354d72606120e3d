//! What depends on messages having arrived together, and what no message can bring about.

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::server::{self, Answer};
use crate::{requests, uri};

fn request(id: i32, method: &str) -> Message {
    Request::new(id.into(), method.into(), ()).into()
}

fn notification(method: &str, params: Value) -> Message {
    Notification::new(method.into(), params).into()
}

/// All that the server sends after its answer to `initialize`.
fn replies(messages: Vec<Message>, answer: Answer) -> Vec<Value> {
    let ((sender, incoming), mut output) = (std::sync::mpsc::channel(), Vec::new());
    [request(0, "initialize")].into_iter().chain(messages).for_each(|message| sender.send(Ok(message)).unwrap());
    drop(sender);
    server::run(&incoming, &mut output, answer).unwrap_err();
    let mut output = &output[..];
    std::iter::from_fn(|| Message::read(&mut output).unwrap()).skip(1).map(|reply| json!(reply)).collect()
}

#[test]
fn a_panic_fails_its_own_request_and_no_other() {
    let answer: Answer = |_, _, method, _| if method == "panic" { panic!() } else { Ok(7.into()) };
    let replies = replies(vec![request(1, "panic"), request(2, "other")], answer);
    assert_eq!((&replies[0]["error"]["code"], &replies[1]["result"]), (&json!(-32603), &json!(7)));
}

#[test]
fn a_request_that_was_cancelled_while_it_waited_is_not_worked_on() {
    let replies =
        replies(vec![request(1, "slow"), notification("$/cancelRequest", json!({ "id": 1 }))], |_, _, _, _| panic!());
    assert_eq!(replies[0]["error"]["code"], -32800);
}

#[test]
fn a_burst_of_changes_is_analyzed_once() {
    let uri = uri::of_path(&std::env::temp_dir().join("no such folder/agent.yaml").to_string_lossy());
    let opened = json!({ "uri": uri, "version": 0, "languageId": "yaml", "text": "" });
    let changes = (1..=50).map(|version| {
        let changes = json!([{ "text": format!("model: claude-opus-5\nsystem: Help.\nkey{version}: 1\n") }]);
        let params = json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": changes });
        notification("textDocument/didChange", params)
    });
    let messages = [notification("textDocument/didOpen", json!({ "textDocument": opened }))].into_iter().chain(changes);
    let [published] = &replies(messages.collect(), requests::answer)[..] else { panic!("not one message") };
    assert_eq!(published["params"]["version"], 50);
    assert!(published.to_string().contains("key50"), "{published}");
}
