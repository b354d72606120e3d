//! What an editor shows and offers at a place in the text. The page's source pane uses only `complete` and `explain`.

mod complete;
mod hover;
mod keys;
mod levels;
mod navigate;
mod paths;

use std::sync::Arc;

use mcpform_yaml::{Document, Kind, Node, Span};

use crate::project::DefinitionId;
use crate::{Analysis, FileId, Subject};
pub use complete::{Suggestion, SuggestionKind, complete};
pub use keys::explain;
pub use levels::{LevelHint, level_hints};

/// A place in one of a project's files.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    analysis: &'a Analysis,
    document: &'a Arc<Document>,
    offset: usize,
}

impl<'a> Spot<'a> {
    /// `None` in a file that is no part of the project.
    pub fn at(analysis: &'a Analysis, file: &str, offset: usize) -> Option<Self> {
        Some(Self { analysis, document: &analysis.project.files.get(file)?.reading.document, offset })
    }

    /// The key or the plain value here.
    fn word(self) -> Option<Node<'a>> {
        let is_word = |node: &Node<'_>| !matches!(node.kind(), Kind::List | Kind::Map);
        self.document.nodes().filter(|node| node.span().contains(Span::at(self.offset))).find(is_word)
    }

    /// The innermost of the file's definitions that holds this place, or else its first.
    fn own(self) -> DefinitionId {
        let file = FileId::of(self.document);
        let mut definitions = self.analysis.project.files[&file].reading.definitions.iter();
        let index = definitions.rposition(|one| one.root().is_some_and(|root| root.span().start <= self.offset));
        DefinitionId { file, index: index.unwrap_or(0) }
    }

    /// The definitions that this text is a part of: the agents that include the file, or else its own.
    fn owners(self) -> Vec<DefinitionId> {
        let own = self.own();
        let includers = &self.analysis.project.files[&own.file].includers;
        if includers.is_empty() { vec![own] } else { includers.clone() }
    }

    fn subjects(self) -> Vec<Subject> {
        self.owners().iter().filter_map(|owner| self.analysis.subject(owner, None)).collect()
    }
}
