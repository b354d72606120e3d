//! `mcpform lsp`, with this test as the editor.

mod assists;
mod edits;
mod neovim;
mod problems;
mod protocol;

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::{Folder, HEAD};

const SERVER: &str = "type: url\nname: docs\nurl: https://Docs.example.com:443/mcp/\n";
const TOOLSET: &str = "type: mcp_toolset\nmcp_server_name: docs\ndefault_config: { enabled: false }\nconfigs:\n  - { name: search, enabled: true }\n";

/// Two agents that share a server. The first includes its toolset too, and delegates to the second.
fn team() -> Folder {
    let shares = format!("{HEAD}mcp_servers:\n  - ../shared/server.yaml\ntools:\n");
    let lead =
        format!("{shares}  - ../shared/toolset.yaml\nmultiagent:\n  type: coordinator\n  agents: [./helper.md]\n");
    let helper = format!("---\n{shares}  - type: mcp_toolset\n    mcp_server_name: docs\n---\nHelp.\n");
    Folder::with(&[
        ("agents/lead.yaml", &lead),
        ("agents/helper.md", &helper.replace("Triage", "Helper")),
        ("shared/server.yaml", SERVER),
        ("shared/toolset.yaml", TOOLSET),
    ])
}

fn framed(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

fn read_message(output: &mut impl std::io::BufRead) -> Option<Value> {
    let mut header = String::new();
    (0..2).try_for_each(|_| output.read_line(&mut header).map(drop)).ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length: ")?.trim().parse().unwrap()];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}

struct Editor {
    folder: Folder,
    server: Child,
    incoming: Receiver<Value>,
    /// All that the server has sent.
    heard: Vec<Value>,
    /// By name, each open file's version and text.
    buffers: BTreeMap<String, (i64, String)>,
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

impl Editor {
    /// Not yet initialized.
    fn start(folder: Folder) -> Self {
        let mut server = folder.mcpform("lsp").current_dir("/").spawn().unwrap();
        let ((sender, incoming), mut output) = (channel(), BufReader::new(server.stdout.take().unwrap()));
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|one| sender.send(one))
        });
        Self { folder, server, incoming, heard: Vec::new(), buffers: BTreeMap::new() }
    }

    fn with(folder: Folder, roots: &[&str], capabilities: Value) -> Self {
        let mut editor = Self::start(folder);
        let folders: Value = roots.iter().map(|root| json!({ "uri": editor.uri(root), "name": root })).collect();
        editor.request("initialize", json!({ "capabilities": capabilities, "workspaceFolders": folders }));
        editor.notify("initialized", json!({}));
        editor
    }

    /// One that can do all that the server makes use of.
    fn on(folder: Folder) -> Self {
        let workspace = json!({
            "didChangeWatchedFiles": { "dynamicRegistration": true },
            "workspaceEdit": { "documentChanges": true },
            "inlayHint": { "refreshSupport": true },
        });
        let hover = json!({ "hover": { "contentFormat": ["markdown"] } });
        Self::with(folder, &[""], json!({ "workspace": workspace, "textDocument": hover }))
    }

    /// Spelt as VS Code does it, with more escaped than must be.
    fn uri(&self, name: &str) -> String {
        const ESCAPED: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.');
        format!("file://{}", percent_encoding::utf8_percent_encode(self.folder.path(name).to_str().unwrap(), ESCAPED))
    }

    fn name(&self, uri: &Value) -> String {
        let path = percent_encoding::percent_decode_str(uri.as_str().unwrap()).decode_utf8().unwrap();
        path.strip_prefix(&format!("file://{}", self.folder.path("").display())).unwrap().to_owned()
    }

    fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.server.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.write(framed(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string()));
    }

    fn hear(&mut self) -> Value {
        self.heard.push(self.incoming.recv_timeout(Duration::from_secs(120)).expect("the server is silent"));
        self.heard.last().unwrap().clone()
    }

    /// The whole response.
    fn request(&mut self, method: &str, params: Value) -> Value {
        self.write(framed(&json!({ "jsonrpc": "2.0", "id": "asked", "method": method, "params": params }).to_string()));
        std::iter::repeat_with(|| self.hear()).find(|message| message["id"] == "asked").unwrap()
    }

    /// The server speaks up after it has answered what was waiting, and so before it answers a second request.
    fn sync(&mut self) {
        (0..2).for_each(|_| _ = self.request("test/sync", Value::Null));
    }

    fn told(&mut self, method: &str) -> Vec<Value> {
        self.sync();
        self.heard.iter().filter(|message| message["method"] == method).map(|one| one["params"].clone()).collect()
    }

    fn text(&self, name: &str) -> String {
        self.buffers.get(name).map_or_else(|| self.folder.read(name), |(_, text)| text.clone())
    }

    fn open(&mut self, name: &str) {
        self.type_text(name, &self.folder.read(name));
    }

    /// Opens the file if it is not open. Nothing is saved.
    fn type_text(&mut self, name: &str, text: &str) {
        let (uri, version) = (self.uri(name), self.buffers.get(name).map_or(1, |(version, _)| version + 1));
        if self.buffers.insert(name.into(), (version, text.into())).is_none() {
            let opened = json!({ "uri": uri, "version": version, "languageId": "yaml", "text": text });
            self.notify("textDocument/didOpen", json!({ "textDocument": opened }));
        } else {
            let changed = json!({ "uri": uri, "version": version });
            self.notify(
                "textDocument/didChange",
                json!({ "textDocument": changed, "contentChanges": [{ "text": text }] }),
            );
        }
    }

    fn replace(&mut self, name: &str, old: &str, new: &str) {
        assert!(self.text(name).contains(old), "{name} has no {old}");
        self.type_text(name, &self.text(name).replacen(old, new, 1));
    }

    fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// 1 is for a new file, 2 for a changed one, and 3 for one that is gone.
    fn report_change(&mut self, name: &str, kind: u8) {
        self.notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": self.uri(name), "type": kind }] }));
    }

    /// By name, what the editor would be showing.
    fn shown(&self) -> BTreeMap<String, Vec<Value>> {
        let published = self.heard.iter().filter(|message| message["method"] == "textDocument/publishDiagnostics");
        let lists = published.map(|message| &message["params"]);
        lists.map(|list| (self.name(&list["uri"]), list["diagnostics"].as_array().unwrap().clone())).collect()
    }

    /// Each error and warning, as `name rule`.
    fn serious(&mut self) -> Vec<String> {
        self.sync();
        let of_file = |(name, list): (String, Vec<Value>)| {
            let serious = list.into_iter().filter(|problem| problem["severity"].as_u64() < Some(3));
            serious.map(move |problem| format!("{name} {}", problem["code"].as_str().unwrap_or("-")))
        };
        self.shown().into_iter().flat_map(of_file).collect()
    }

    /// For what the server finds on the disk in its own time.
    fn wait_for(&mut self, expected: &[&str]) {
        while self.serious() != expected {
            eprintln!("waiting for {expected:?}, with {:?}", self.shown());
            self.hear();
        }
    }

    /// `place` is a piece of the file's text, with a `‸` in it.
    fn ask(&mut self, method: &str, name: &str, place: &str, mut params: Value) -> Value {
        let text = self.text(name);
        let before = &text[..text.find(&place.replace('‸', "")).expect(place) + place.find('‸').unwrap()];
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": column });
        params["textDocument"] = json!({ "uri": self.uri(name) });
        params["range"] = params.get("range").cloned().unwrap_or(json!({ "start": position, "end": position }));
        params["position"] = position;
        let response = self.request(&format!("textDocument/{method}"), params);
        response.get("result").unwrap_or(&response["error"]["message"]).clone()
    }

    /// Makes a workspace edit in the buffers, opening the files that it needs.
    fn apply(&mut self, edit: &Value) {
        for change in edit["documentChanges"].as_array().unwrap_or_else(|| panic!("{edit}")) {
            let name = self.name(&change["textDocument"]["uri"]);
            assert_eq!(
                change["textDocument"]["version"].as_i64(),
                self.buffers.get(&name).map(|(version, _)| *version)
            );
            let mut text = self.text(&name);
            for edit in change["edits"].as_array().unwrap().iter().rev() {
                text.replace_range(bytes(&text, &edit["range"]), edit["newText"].as_str().unwrap());
            }
            self.type_text(&name, &text);
        }
    }
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    start + String::from_utf16(&text[start..].encode_utf16().take(column).collect::<Vec<_>>()).unwrap().len()
}

fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    offset(text, &range["start"])..offset(text, &range["end"])
}

fn texts(list: &Value, key: &str) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}
