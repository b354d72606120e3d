//! The lock file's text: JSON, sorted, with one fact on each line.

use std::collections::BTreeMap;

use mcpform_yaml::{Document, Kind, Node};
use serde_json::{Map, Value, json};

use super::{PinnedTool, PinnedTools, ToolLock};
use crate::files::TOOL_LOCK_FILE;
use crate::read::{self, ReadError};
use crate::text::{uncapitalized, visible_json};
use crate::tool_list::Hint;

const VERSION: u64 = 1;

fn not_ours(node: Node<'_>) -> ReadError {
    ReadError::NoToolLock(node.document().lines().line(node.span().start))
}

/// A repeated key is refused, since a reviewer may read the copy that does not count.
fn table<'a, T>(
    node: Node<'a>,
    read: impl Fn(Node<'a>) -> Result<T, ReadError>,
) -> Result<BTreeMap<String, T>, ReadError> {
    if node.kind() != Kind::Map {
        return Err(not_ours(node));
    }
    let mut table = BTreeMap::new();
    for (key, value) in node.entries() {
        if table.insert(key.text().to_owned(), read(value)?).is_some() {
            return Err(ReadError::RepeatedKey(node.document().lines().line(key.span().start)));
        }
    }
    Ok(table)
}

fn tool(node: Node<'_>) -> Result<PinnedTool, ReadError> {
    let mut fields = table(node, |value| value.as_str().map(str::to_owned).ok_or_else(|| not_ours(value)))?;
    let mut take = |key| fields.remove(key).unwrap_or_default();
    let name = take("hint");
    let hint = Hint::ALL.into_iter().find(|hint| hint.name() == name);
    let hint = hint.ok_or_else(|| not_ours(node.get("hint").unwrap_or(node)))?;
    Ok(PinnedTool { hint, description: take("description"), schema: take("schema"), annotations: take("annotations") })
}

impl ToolLock {
    pub fn read(document: &Document) -> Result<Self, ReadError> {
        if let Some(index) = document.text().lines().position(|line| line.starts_with("<<<<<<< ")) {
            return Err(ReadError::MergeConflict(index + 1));
        }
        read::check_syntax(document)?;
        let root = document.root().ok_or(ReadError::Empty)?;
        let top = table(root, Ok)?;
        match top.get("version").and_then(|version| version.as_number()?.as_u64()) {
            Some(VERSION) => {}
            Some(later) if later > VERSION => return Err(ReadError::LaterVersion),
            _ => return Err(not_ours(root)),
        }
        let servers = *top.get("servers").ok_or_else(|| not_ours(root))?;
        Ok(Self { servers: table(servers, |tools| table(tools, tool).map(PinnedTools))? })
    }

    /// Fails for a lock that is too large to be read again.
    pub fn to_text(&self) -> Result<String, ReadError> {
        let tool = |(name, tool): (&String, &PinnedTool)| {
            let PinnedTool { hint, description, schema, annotations } = tool;
            let fields =
                [("hint", hint.name()), ("description", description), ("schema", schema), ("annotations", annotations)];
            (name.clone(), Value::from_iter(fields.into_iter().filter(|(_, text)| !text.is_empty())))
        };
        let servers = self.servers.iter().map(|(key, tools)| (key.clone(), tools.0.iter().map(tool).collect()));
        let lock = json!({ "version": VERSION, "servers": servers.collect::<Map<_, _>>() });
        let document = Document::parse_named(TOOL_LOCK_FILE, visible_json(format!("{lock:#}\n")));
        match document.error() {
            Some(error) => Err(ReadError::PastLimit(uncapitalized(&error.message))),
            None => Ok(document.text().to_owned()),
        }
    }
}

/// The key of a server in a lock file, or of one of its tools.
pub(crate) fn place_of<'a>(document: &'a Document, server: &str, tool: Option<&str>) -> Option<Node<'a>> {
    let tools = document.root()?.get("servers")?.get(server)?;
    tool.map_or(Some(tools), |tool| tools.get(tool))?.key()
}
