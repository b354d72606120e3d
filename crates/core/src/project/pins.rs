//! The project's `mcpform.lock`, read once for each version of it.

use std::sync::Arc;

use mcpform_yaml::Document;

use super::Search;
use crate::ReadError;
use crate::files::{self, Files, Lookup, TOOL_LOCK_FILE};
use crate::tool_list::ToolList;
use crate::tool_lock::ToolLock;

pub struct Pins {
    pub document: Arc<Document>,
    pub lock: Result<ToolLock, ReadError>,
    pub(crate) lists: Vec<(String, Arc<ToolList>)>,
}

impl Search {
    /// Where `mcpform.lock` is, or would be written.
    pub fn tool_lock_path(&self) -> String {
        files::join(self.settings.as_deref().map_or(&self.working_folder, files::folder_of), TOOL_LOCK_FILE)
    }
}

impl Pins {
    pub(super) fn read(files: &dyn Files, search: &Search, earlier: Option<&Arc<Self>>) -> Option<Arc<Self>> {
        let (document, error) = match files.open(&search.tool_lock_path()) {
            Lookup::File(document) => (document, None),
            Lookup::Unreadable(error, legible) => (legible, Some(error)),
            _ => return None,
        };
        if let Some(same) = earlier.filter(|earlier| Arc::ptr_eq(&earlier.document, &document)) {
            return Some(same.clone());
        }
        let lock = error.map_or_else(|| ToolLock::read(&document), Err);
        let servers = lock.iter().flat_map(|lock| &lock.servers);
        let lists = servers.map(|(key, tools)| (key.clone(), Arc::new(tools.to_list()))).collect();
        Some(Arc::new(Self { document, lock, lists }))
    }
}
