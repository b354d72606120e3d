//! The editor at the other end: what it can do, and how it is told things.

use std::io::Write;

use lsp_server::{Message, Notification, Request};
use lsp_types::{MessageType, ShowMessageNotification, ShowMessageParams};
use serde_json::Value;

#[derive(Default)]
pub struct Abilities {
    pub watches_files: bool,
    pub takes_versions: bool,
    pub shows_markdown: bool,
    pub refreshes_hints: bool,
}

impl Abilities {
    /// Only these few are read, so that an oddity elsewhere in the list does no harm.
    pub fn of(capabilities: &Value) -> Self {
        let has = |pointer: &str| capabilities.pointer(pointer) == Some(&Value::Bool(true));
        let formats = capabilities["textDocument"]["hover"]["contentFormat"].as_array();
        Self {
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            takes_versions: has("/workspace/workspaceEdit/documentChanges"),
            shows_markdown: formats.is_some_and(|formats| formats.contains(&"markdown".into())),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
        }
    }
}

pub struct Client<'a> {
    pub output: &'a mut dyn Write,
    pub abilities: Abilities,
    requests: i32,
}

impl<'a> Client<'a> {
    pub fn new(output: &'a mut dyn Write) -> Self {
        Self { output, abilities: Abilities::default(), requests: 0 }
    }

    pub fn send(&mut self, message: impl Into<Message>) {
        // An editor that has gone has closed the input too, and that ends the server.
        let _ = message.into().write(&mut self.output);
    }

    pub fn notify<N: lsp_types::Notification>(&mut self, params: N::Params) {
        self.send(Notification::new(N::METHOD.to_string(), params));
    }

    /// Its answer is not waited for.
    pub fn request(&mut self, method: &str, params: Value) {
        self.requests += 1;
        self.send(Request::new(self.requests.into(), method.to_owned(), params));
    }

    pub fn warn(&mut self, message: String) {
        self.notify::<ShowMessageNotification>(ShowMessageParams { kind: MessageType::Warning, message });
    }
}
