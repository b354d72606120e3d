//! A lock file that is pasted or dropped, apart from its project.

use std::sync::Arc;

use mcpform_yaml::Document;

use super::ToolLock;
use crate::ReadError;
use crate::files::{TOOL_LOCK_FILE, file_name};
use crate::tool_list::{Origin, ToolList};

pub type GivenLists = Vec<(String, Arc<ToolList>)>;

/// Its lists, by their keys among the facts. `None` if this is no lock file: other programs key `servers` by name.
pub fn given_lists(document: &Document) -> Option<Result<GivenLists, ReadError>> {
    let servers = document.root().filter(|root| root.get("version").is_some()).and_then(|root| root.get("servers"));
    let is_lock = servers.is_some_and(|servers| servers.entries().all(|(key, _)| key.text().contains("://")));
    (is_lock || file_name(document.name()) == TOOL_LOCK_FILE).then(|| {
        let servers = ToolLock::read(document)?.servers.into_iter();
        Ok(servers.map(|(key, tools)| (key, Arc::new(ToolList { origin: Origin::Given, ..tools.to_list() }))).collect())
    })
}
