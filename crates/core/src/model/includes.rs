//! A string in `mcp_servers` or `tools`, and the files that `ant apply` puts in its place.

use std::sync::Arc;

use mcpform_yaml::{Document, Format, Kind, MAX_BYTES, Node, NodeId};

use crate::files::{self, BadPath, Lookup, Source};
use crate::kind::LISTS;

/// Each glob reads a whole folder. An agent with this many is past the platform's limits on tools and servers.
const MAX_GLOBS: usize = 512;

#[derive(Clone, Debug)]
pub struct Include {
    /// One of `LISTS`.
    pub(crate) list: &'static str,
    pub(crate) item: NodeId,
    /// Empty if it has a fault. What is wrong inside one of these is that file's own problem.
    pub(crate) files: Vec<Arc<Document>>,
    pub(crate) fault: Option<BadPath>,
}

impl Include {
    /// Whether all that it stands for is known.
    pub(crate) fn is_whole(&self) -> bool {
        let is_sound =
            |file: &Arc<Document>| file.error().is_none() && entries(file).all(|entry| entry.kind() == Kind::Map);
        self.fault.is_none() && self.files.iter().all(is_sound)
    }
}

/// The entries of a fragment or an included file.
pub(crate) fn entries(document: &Document) -> impl Iterator<Item = Node<'_>> {
    let root = document.root();
    root.into_iter().flat_map(Node::items).chain(root.filter(|root| root.kind() != Kind::List))
}

pub(super) fn load(source: Source<'_>, root: Node<'_>) -> Vec<Include> {
    let mut budget = MAX_BYTES;
    let items = LISTS.into_iter().flat_map(|list| root.items_of(list).map(move |item| (list, item)));
    let include = |(list, item): (&'static str, Node<'_>)| {
        let found = matching_files(source, item.text(), &mut budget);
        Include { list, item: item.id(), fault: found.clone().err(), files: found.unwrap_or_default() }
    };
    items.filter(|(_, item)| item.kind() == Kind::Text).map(include).collect()
}

fn is_data_file(path: &str) -> bool {
    matches!(Format::from_file_name(path), Some(Format::Yaml | Format::Json))
}

fn matching_files(source: Source<'_>, reference: &str, budget: &mut usize) -> Result<Vec<Arc<Document>>, BadPath> {
    let is_glob = files::is_glob(reference);
    if files::is_url(reference.trim()) {
        return Err(BadPath::Url);
    }
    if is_glob {
        *budget = budget.checked_sub(MAX_BYTES / MAX_GLOBS).ok_or(BadPath::PastLimit)?;
    }
    let mut found = Vec::new();
    for path in source.matches(reference).map_err(BadPath::Unknown)? {
        if is_glob && !is_data_file(&path) {
            continue;
        } else if *budget == 0 {
            return Err(BadPath::PastLimit);
        }
        let document = match source.files.open(&path) {
            Lookup::Folder | Lookup::Missing if is_glob => continue,
            Lookup::File(_) | Lookup::Unreadable(..) | Lookup::Unknown(_) if !is_data_file(&path) => {
                return Err(BadPath::NotData);
            }
            other => other.into_document()?,
        };
        *budget = budget.saturating_sub(document.text().len().max(1024));
        if document.name() == source.document.name() {
            return Err(BadPath::Itself);
        } else if document
            .root()
            .is_some_and(|root| ["model", "config", "agent"].iter().any(|key| root.get(key).is_some()))
        {
            return Err(BadPath::WholeDefinition);
        }
        found.push(document);
    }
    if found.is_empty() { Err(BadPath::Missing) } else { Ok(found) }
}
