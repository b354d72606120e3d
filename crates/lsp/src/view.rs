//! One project in the protocol's terms: its places as URIs and ranges, and its edits.

use std::sync::Arc;

use lsp_types::{
    DocumentChange, OptionalVersionedTextDocumentIdentifier, TextDocumentEdit, TextDocumentIdentifier, TextEdit, Uri,
    WorkspaceEdit,
};
use mcpform_core::files::{Files, Lookup};
use mcpform_core::{Location, secrets};
use mcpform_yaml::{Document, Splice};

use crate::client::Abilities;
use crate::positions::Positions;
use crate::project::Project;
use crate::uri;
use crate::workspace::Workspace;

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub workspace: &'a Workspace,
    pub project: &'a Project,
}

impl<'a> View<'a> {
    /// With the file as it was analyzed. `None` for a file that is no part of any project.
    pub fn of(workspace: &'a Workspace, uri: &Uri) -> Option<(Self, &'a Document)> {
        let (project, name) = workspace.project_of(&uri::path_of(uri)?)?;
        Some((Self { workspace, project }, &project.analysis.project.files.get(name.as_str())?.reading.document))
    }

    pub fn document(self, name: &str) -> Arc<Document> {
        match self.project.files.open(name) {
            Lookup::File(document) => document,
            _ => Document::parse_named(name, "").into(),
        }
    }

    pub fn positions(self, document: &Document) -> Positions<'_> {
        Positions::of(document, self.project.files.buffer(document.name()).is_some())
    }

    pub fn location(self, location: &Location) -> Option<lsp_types::Location> {
        let uri = self.workspace.uri_of(&self.project.path(&location.file))?;
        Some(lsp_types::Location { uri, range: self.positions(&self.document(&location.file)).range(location.span) })
    }

    pub fn masked(self, text: String) -> String {
        secrets::mask_values(text, self.project.analysis.secret_values())
    }

    /// An open file's edits carry its version, so that the editor refuses them once it has changed.
    pub fn edit<'b>(
        self,
        changes: impl IntoIterator<Item = (&'b Document, &'b [Splice])>,
        abilities: &Abilities,
    ) -> WorkspaceEdit {
        let changes = changes.into_iter().filter_map(|(document, splices)| {
            let (path, positions) = (self.project.path(document.name()), self.positions(document));
            let edit =
                |splice: &Splice| TextEdit { range: positions.range(splice.span), new_text: splice.text.clone() };
            let version = self.workspace.buffers.get(&path).map(|buffer| buffer.version);
            Some((self.workspace.uri_of(&path)?, version, splices.iter().map(edit).collect::<Vec<_>>()))
        });
        if !abilities.takes_versions {
            let changes = Some(changes.map(|(uri, _, edits)| (uri, edits)).collect());
            return WorkspaceEdit { changes, ..WorkspaceEdit::default() };
        }
        let versioned = |(uri, version, edits): (Uri, Option<i32>, Vec<TextEdit>)| {
            let text_document_identifier = TextDocumentIdentifier { uri };
            DocumentChange::TextDocumentEdit(TextDocumentEdit {
                text_document: OptionalVersionedTextDocumentIdentifier { version, text_document_identifier },
                edits: edits.into_iter().map(Into::into).collect(),
            })
        };
        WorkspaceEdit { document_changes: Some(changes.map(versioned).collect()), ..WorkspaceEdit::default() }
    }
}
