//! The ids and paths by which one definition names another.

use std::sync::Arc;

use mcpform_yaml::{Document, Format, Node, NodeId};

use super::lock::Lock;
use crate::files::{self, BadPath, Lookup, OutOfSight, Source};
use crate::kind::{self, FileKind};
use crate::model::Definition;
use crate::placeholders::is_templated;

#[derive(Clone, Debug)]
pub struct Reference {
    /// What it should name. From an agent, an agent is a delegate.
    pub wanted: FileKind,
    pub(crate) entry: NodeId,
    /// The id or the path, inside the entry or all of it.
    pub(crate) written: NodeId,
    pub target: Option<Arc<Document>>,
    /// As written, or from the lock file.
    pub id: Option<String>,
    pub(crate) fault: Option<BadPath>,
}

impl Reference {
    /// Whether it may be sound, and its file is not known.
    pub fn is_out_of_sight(&self) -> bool {
        matches!(self.fault, Some(BadPath::Unknown(_) | BadPath::Templated))
    }

    pub fn written<'a>(&self, document: &'a Document) -> &'a str {
        document.node(self.written).text()
    }
}

/// The lists of delegates in an agent, of either kind of `multiagent`.
pub(crate) fn rosters(agent: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let multiagent = agent.get("multiagent");
    let group = move |key| multiagent?.get(key)?.get("predefined_agents");
    [multiagent.and_then(|multiagent| multiagent.get("agents")), group("subagents"), group("workflows")]
        .into_iter()
        .flatten()
}

fn entries<'a>(root: Node<'a>, kind: FileKind) -> Vec<(FileKind, Node<'a>)> {
    if kind.lists_parts() {
        return rosters(root).flat_map(Node::items).map(|entry| (FileKind::Agent, entry)).collect();
    } else if !kind.starts_runs() {
        return Vec::new();
    }
    let single = [(FileKind::Agent, "agent"), (FileKind::Environment, "environment_id")];
    let is_store = |store: &Node<'_>| store.get("type").is_none_or(|kind| kind.text() == "memory_store");
    (single.into_iter().filter_map(|(wanted, key)| Some((wanted, root.get(key)?))))
        .chain(root.items_of("vault_ids").map(|vault| (FileKind::Vault, vault)))
        .chain(root.items_of("resources").filter(is_store).map(|store| (FileKind::MemoryStore, store)))
        .collect()
}

pub(super) fn resolve(source: Source<'_>, definition: &Definition, lock: Option<&Lock>) -> Vec<Reference> {
    /// Far more than the platform takes in any of these lists.
    const MAX_REFERENCES: usize = 1_024;
    let entries = definition.root().map_or_default(|root| entries(root, definition.kind));
    // `ant apply` takes no sessions and nothing for Bedrock, so there every text is an id.
    let takes_paths = definition.kind != FileKind::Session && !definition.is_bedrock;
    let references = |(wanted, entry): (FileKind, Node<'_>)| {
        let inner = ["path", "id", "memory_store_id"].iter().find_map(|key| entry.get(key));
        let written = inner.or(Some(entry)).filter(|node| !node.text().is_empty())?;
        let text = written.text().trim();
        let (target, id, fault) = (None, Some(text.to_owned()), None);
        let by_id = Reference { wanted, entry: entry.id(), written: written.id(), target, id, fault };
        let is_path = files::path_reference(entry).is_some() && !text.starts_with("arn:");
        Some(vec![match FileKind::of_id(text) {
            _ if is_templated(text) => Reference { fault: Some(BadPath::Templated), ..by_id },
            _ if is_path && definition.kind != FileKind::Session => return Some(by_path(source, lock, text, by_id)),
            Some(found) if found != wanted => Reference { fault: Some(BadPath::OtherId(found.name())), ..by_id },
            None if takes_paths && inner.is_none() => Reference { fault: Some(BadPath::Word), ..by_id },
            _ => through_lock(source, lock, entry, by_id),
        }])
    };
    entries.into_iter().filter_map(references).flatten().take(MAX_REFERENCES).collect()
}

/// One for each file. As in `ant`, a glob passes over the files of other kinds.
fn by_path(source: Source<'_>, lock: Option<&Lock>, written: &str, reference: Reference) -> Vec<Reference> {
    let failed = |fault| vec![Reference { id: None, fault: Some(fault), ..reference.clone() }];
    let follow = |path: &String| {
        let (target, fault) = follow(source, path, reference.wanted);
        Reference { target, fault, id: lock.and_then(|lock| lock.ids.get(path)).cloned(), ..reference.clone() }
    };
    let is_wanted = |path: &&String| {
        let is_of_kind = |document| kind::ant_kind(Source { document: &document, ..source }) == Some(reference.wanted);
        let has_data = |document: &Arc<Document>| document.root().is_some() || document.error().is_some();
        let opened = || source.files.open(path).into_document().ok().filter(has_data);
        !files::is_glob(written) || (Format::from_file_name(path).is_some() && opened().is_some_and(is_of_kind))
    };
    match source.matches(written).map(|paths| paths.iter().filter(is_wanted).map(follow).collect::<Vec<_>>()) {
        Ok(found) if found.is_empty() => failed(BadPath::Missing),
        Ok(found) => found,
        Err(reason) => failed(BadPath::Unknown(reason)),
    }
}

fn through_lock(source: Source<'_>, lock: Option<&Lock>, entry: Node<'_>, reference: Reference) -> Reference {
    let applied = lock.zip(reference.id.as_ref()).and_then(|(lock, id)| lock.by_id.get(id));
    let pinned = entry.get("version").and_then(Node::as_number).map(ToString::to_string);
    let found = match applied {
        None => Err(OutOfSight::NotInLock),
        Some(applied) if pinned.is_some_and(|pinned| pinned != applied.version) => Err(OutOfSight::OtherVersion),
        Some(applied) => match source.files.open(&applied.path) {
            Lookup::File(document) => Ok(document),
            Lookup::Unknown(reason) => Err(reason),
            _ => Err(OutOfSight::GoneSinceApplied),
        },
    };
    match found {
        Ok(document) if document.name() == source.document.name() => {
            Reference { fault: Some(BadPath::Itself), ..reference }
        }
        Ok(document) => Reference { target: Some(document), ..reference },
        // Only an unknown agent leaves something unchecked that nothing else can supply.
        Err(reason) if reference.wanted == FileKind::Agent => {
            Reference { fault: Some(BadPath::Unknown(reason)), ..reference }
        }
        Err(_) => reference,
    }
}

/// A file of no kind is still followed if it holds what is wanted, so that its own problems are found too.
fn follow(source: Source<'_>, path: &str, wanted: FileKind) -> (Option<Arc<Document>>, Option<BadPath>) {
    let document = match source.files.open(path).into_document() {
        Ok(document) if document.name() == source.document.name() => return (None, Some(BadPath::Itself)),
        Ok(document) => document,
        Err(fault) => return (None, Some(fault)),
    };
    let target = Source { document: &document, ..source };
    let is_markdown_agent = document.format() == Format::Markdown && wanted == FileKind::Agent;
    let (for_ant, by_content) = (kind::ant_kind(target).or(is_markdown_agent.then_some(wanted)), FileKind::of(target));
    let holds_it = by_content == wanted && (wanted != FileKind::Agent || document.root().is_some_and(kind::has_model));
    match for_ant {
        Some(found) if found != wanted => (None, Some(BadPath::OtherKind(found.name(), wanted.name()))),
        None if document.error().is_none() && target.folder_name().is_some() => {
            (holds_it.then(|| document.clone()), Some(BadPath::NoKind(wanted.name())))
        }
        _ => (Some(document.clone()), None),
    }
}
