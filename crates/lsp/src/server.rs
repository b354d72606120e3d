//! The main loop: all that has arrived is taken in, and then the projects are analyzed once.

use std::collections::BTreeMap;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Instant;

use lsp_server::{Message, Notification, Request, RequestId, Response};
use lsp_types::{
    DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, FileChangeType, LogMessageNotification, LogMessageParams,
    MessageType, TextDocumentContentChangeEvent,
};
use mcpform_core::assist::level_hints;
use serde_json::{Value, json};

use crate::NoShutdown;
use crate::client::{Abilities, Client};
use crate::diagnostics::Published;
use crate::requests::{self, Failure, read};
use crate::schedule::Schedule;
use crate::transport::{self, Incoming, Malformed};
use crate::workspace::Workspace;

pub type Answer = fn(&Workspace, &mut Client<'_>, &str, Value) -> Result<Value, Failure>;

#[derive(PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

struct Server<'a> {
    client: Client<'a>,
    answer: Answer,
    phase: Phase,
    workspace: Workspace,
    schedule: Schedule,
    published: Published,
    /// There has been an analysis since the editor was last told of its problems.
    has_news: bool,
    /// The failures to search a folder that the editor has been told of.
    walk_errors: Vec<String>,
    /// By path, each buffer's version and the labels of its hints.
    hints: BTreeMap<String, (i32, Vec<String>)>,
}

pub fn run(incoming: &Receiver<Incoming>, output: &mut dyn Write, answer: Answer) -> Result<(), NoShutdown> {
    let (client, phase) = (Client::new(output), Phase::Starting);
    let mut server = Server {
        client,
        answer,
        phase,
        workspace: Workspace::default(),
        schedule: Schedule::default(),
        published: Published::default(),
        has_news: false,
        walk_errors: Vec::new(),
        hints: BTreeMap::default(),
    };
    'serving: loop {
        let is_watched = server.client.abilities.watches_files && server.workspace.is_within_folders();
        let mut batch = match incoming.recv_timeout(server.schedule.wait(is_watched)) {
            Ok(first) => vec![first],
            Err(RecvTimeoutError::Timeout) => Vec::new(),
            Err(RecvTimeoutError::Disconnected) => break,
        };
        batch.extend(incoming.try_iter());
        let cancelled: Vec<RequestId> = batch.iter().filter_map(cancelled_request).collect();
        for message in batch {
            match message {
                Ok(Message::Notification(notification)) if notification.method == "exit" => break 'serving,
                Ok(Message::Notification(notification)) => server.take_note(notification),
                Ok(Message::Request(request)) => server.respond(cancelled.contains(&request.id), request),
                Ok(Message::Response(_)) => {}
                Err(Malformed) => _ = transport::refuse_malformed(server.client.output),
            }
        }
        if let Err(failure) = server.guarded(|server| server.catch_up(is_watched)) {
            server.log(failure.to_string());
        }
    }
    if server.phase == Phase::ShutDown { Ok(()) } else { Err(NoShutdown) }
}

fn cancelled_request(message: &Incoming) -> Option<RequestId> {
    let Ok(Message::Notification(Notification { method, params })) = message else { return None };
    (method == "$/cancelRequest").then(|| read(params["id"].clone()).ok())?
}

impl Server<'_> {
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Result<T, Failure> {
        catch_unwind(AssertUnwindSafe(|| work(self))).map_err(|_| Failure::Panicked)
    }

    fn log(&mut self, message: String) {
        self.client.notify::<LogMessageNotification>(LogMessageParams { kind: MessageType::Error, message });
    }

    fn respond(&mut self, is_cancelled: bool, Request { id, method, params }: Request) {
        let result = self.guarded(|server| match (&server.phase, method.as_str()) {
            (Phase::Starting, "initialize") => Ok(server.initialize(&params)),
            (Phase::Starting, _) => Err(Failure::NotInitialized),
            (Phase::ShutDown, _) | (_, "initialize") => Err(Failure::OutOfTurn),
            (_, "shutdown") => {
                server.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            _ if is_cancelled => Err(Failure::Cancelled),
            (_, method) => {
                // It edits files that are not open, so it must have them as they are now.
                if method == requests::RENAME {
                    server.workspace.refresh();
                }
                server.settle();
                (server.answer)(&server.workspace, &mut server.client, method, params)
            }
        });
        self.client.send(match result.and_then(|result| result) {
            Ok(value) => Response::new_ok(id, value),
            Err(failure) => Response::new_err(id, failure.code() as i32, failure.to_string()),
        });
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let root = params["workspaceFolders"][0].is_null().then_some(&params["rootUri"]);
        for uri in folders.chain(root).filter_map(Value::as_str) {
            self.workspace.set_folder(&uri.into(), true);
        }
        (self.client.abilities, self.phase) = (Abilities::of(&params["capabilities"]), Phase::Running);
        let about = json!({ "name": "mcpform", "version": env!("CARGO_PKG_VERSION") });
        json!({ "capabilities": requests::capabilities(), "serverInfo": about })
    }

    fn take_note(&mut self, Notification { method, params }: Notification) {
        if self.phase == Phase::Running
            && let Err(failure) = self.guarded(|server| server.note(&method, params)).and_then(|result| result)
        {
            self.log(format!("{method}: {failure}"));
        }
    }

    fn note(&mut self, method: &str, params: Value) -> Result<(), Failure> {
        match method {
            "initialized" if self.client.abilities.watches_files => {
                // Any file may be a prompt, and a folder that is moved or deleted comes as one event.
                let options = json!({ "watchers": [{ "globPattern": "**/*" }] });
                let watching =
                    json!({ "id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": options });
                self.client.request("client/registerCapability", json!({ "registrations": [watching] }));
            }
            "textDocument/didOpen" => {
                let opened = read::<DidOpenTextDocumentParams>(params)?.text_document;
                self.workspace.open(opened.uri, opened.version, opened.text);
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document: changed, mut content_changes } = read(params)?;
                let Some(TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole)) =
                    content_changes.pop()
                else {
                    return Err(Failure::BadParams);
                };
                self.workspace.change(&changed.text_document_identifier.uri, changed.version, whole.text);
                self.schedule.typed();
            }
            "textDocument/didClose" => {
                self.workspace.close(&read::<DidCloseTextDocumentParams>(params)?.text_document.uri);
            }
            "workspace/didChangeWatchedFiles" => {
                for event in read::<DidChangeWatchedFilesParams>(params)?.changes {
                    self.schedule.is_asked |=
                        self.workspace.file_changed(&event.uri, event.kind == FileChangeType::Changed);
                }
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event = read::<DidChangeWorkspaceFoldersParams>(params)?.event;
                for folder in &event.removed {
                    self.workspace.set_folder(&folder.uri, false);
                }
                for folder in &event.added {
                    self.workspace.set_folder(&folder.uri, true);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn settle(&mut self) {
        if !self.workspace.is_settled() {
            self.has_news = true;
            self.workspace.settle();
        }
    }

    fn catch_up(&mut self, is_watched: bool) {
        let start = Instant::now();
        let is_due = self.schedule.take_turn(is_watched);
        if self.phase != Phase::Running {
            return;
        } else if is_due {
            self.workspace.refresh();
        }
        self.settle();
        if std::mem::take(&mut self.has_news) {
            self.published.update(&self.workspace, &mut self.client);
            self.mention_walk_errors();
            self.refresh_hints();
        }
        if is_due {
            self.schedule.took(start.elapsed());
        }
    }

    fn mention_walk_errors(&mut self) {
        let errors = self.workspace.projects.iter().filter_map(|project| {
            let (root, error) = (&project.home.root, project.walk_error.as_ref()?);
            Some(format!("mcpform checks only the open files of {root}: {error}."))
        });
        let told = std::mem::replace(&mut self.walk_errors, errors.collect());
        for error in self.walk_errors.iter().filter(|error| !told.contains(error)) {
            self.client.warn(error.clone());
        }
    }

    /// An editor asks again by itself for a file that it changes, but not for those that include that one.
    fn refresh_hints(&mut self) {
        if !self.client.abilities.refreshes_hints {
            return;
        }
        let hints = self.workspace.buffers.iter().map(|(path, buffer)| {
            let hints = self.workspace.project_of(path).map(|(project, name)| level_hints(&project.analysis, &name));
            (path.clone(), (buffer.version, hints.into_iter().flatten().map(|hint| hint.label).collect()))
        });
        let earlier = std::mem::replace(&mut self.hints, hints.collect());
        let is_outdated = |(path, (version, labels)): (&String, &(i32, Vec<String>))| {
            self.hints.get(path).is_some_and(|now| now.0 == *version && now.1 != *labels)
        };
        if earlier.iter().any(is_outdated) {
            self.client.request("workspace/inlayHint/refresh", Value::Null);
        }
    }
}
