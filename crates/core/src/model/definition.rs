//! One thing that a file defines. Most files hold one, at their root.

use std::sync::Arc;

use mcpform_yaml::{Document, Node, NodeId, Path};

use super::includes::{self, Include};
use super::parts::Parts;
use super::{Agent, Place};
use crate::files::{FileId, Source};
use crate::kind::{self, FileKind};
use crate::shape::bedrock::is_bedrock_entry;
use crate::shape::runs::WITH_OVERRIDES;

#[derive(Clone, Debug)]
pub struct Definition {
    pub document: Arc<Document>,
    /// Where it sits in the file.
    pub path: Path,
    root: Option<NodeId>,
    pub kind: FileKind,
    pub is_bedrock: bool,
    /// Empty for a kind that has no servers or tools.
    pub agent: Agent,
    pub includes: Vec<Include>,
}

impl Definition {
    /// Never empty. A session that overrides its agent's servers or tools has those as a second.
    pub(crate) fn all_in(source: Source<'_>, kind: FileKind) -> Vec<Self> {
        let root = source.document.root();
        let overrides = root.and_then(|root| root.get("agent")).filter(|agent| {
            kind == FileKind::Session && agent.text_of("type") == Some(WITH_OVERRIDES) && kind::lists_parts(*agent)
        });
        let nested = root.filter(|_| kind == FileKind::Collection).map_or_default(kind::nested_agents);
        if nested.is_empty() {
            let overrides = overrides.map(|agent| Self::read(source, Some(agent), FileKind::Part));
            return [Self::read(source, root, kind)].into_iter().chain(overrides).collect();
        }
        let kind_of = |agent| if kind::is_part(agent) { FileKind::Part } else { FileKind::Agent };
        nested.into_iter().map(|agent| Self::read(source, Some(agent), kind_of(agent))).collect()
    }

    /// The first in a file, which is the one that forms edit.
    pub fn of(source: Source<'_>) -> Self {
        Self::all_in(source, FileKind::of(source)).swap_remove(0)
    }

    fn read(source: Source<'_>, root: Option<Node<'_>>, kind: FileKind) -> Self {
        let includes = root.filter(|_| kind.lists_parts()).map_or_default(|root| includes::load(source, root));
        let parts = Parts::of(root, kind, &includes);
        let mut entries = parts.servers.entries.iter().chain(&parts.tools.entries);
        let is_bedrock = entries.any(|entry| is_bedrock_entry(entry.node)) || root.is_some_and(kind::is_for_bedrock);
        let agent = Agent::read(&parts);
        let (path, root) = (root.map_or_default(Node::path), root.map(Node::id));
        Self { document: source.document.clone(), path, root, kind, is_bedrock, agent, includes }
    }

    pub fn file(&self) -> FileId {
        FileId::of(&self.document)
    }

    pub fn root(&self) -> Option<Node<'_>> {
        Some(self.document.node(self.root?))
    }

    pub(crate) fn parts(&self) -> Parts<'_> {
        Parts::of(self.root(), self.kind, &self.includes)
    }

    pub fn included(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.includes.iter().flat_map(|include| &include.files)
    }

    /// The list item that brings a file in, and that file.
    pub fn include_of(&self, file: &FileId) -> Option<(Node<'_>, &Arc<Document>)> {
        self.includes.iter().find_map(|include| {
            Some((self.document.node(include.item), include.files.iter().find(|found| **found.name() == **file)?))
        })
    }

    /// The file that an entry is written in: its own, or an included one.
    pub fn holder(&self, place: &Place) -> &Arc<Document> {
        place.file.as_ref().and_then(|file| self.include_of(file)).map_or(&self.document, |(_, document)| document)
    }

    /// The include paths, as written.
    pub fn include_paths(&self) -> impl Iterator<Item = &str> {
        self.includes.iter().map(|include| self.document.node(include.item).text())
    }

    /// The includes that lead to no file, as written.
    pub fn unread_includes(&self) -> impl Iterator<Item = &str> {
        let unread = self.includes.iter().filter(|include| include.files.is_empty());
        unread.map(|include| self.document.node(include.item).text())
    }
}
