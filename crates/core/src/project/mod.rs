//! A repository as a whole: its files, the definitions in them, and the references between those, both ways.

mod consulted;
mod discovery;
mod loading;
mod lock;
mod pins;
mod reading;
mod references;
mod run;
mod selection;

use std::sync::Arc;

use crate::files::{FileId, FileMap};
use crate::kind::FileKind;
use crate::model::Definition;
pub(crate) use consulted::Consulted;
pub(crate) use discovery::{Evidence, is_ours};
pub use loading::Search;
pub use pins::Pins;
pub use reading::Reading;
pub use references::Reference;
pub(crate) use references::rosters;
pub(crate) use run::StageFacts;
pub use run::{Conditions, Run};
pub use selection::Configuration;

/// A definition: its file, and its position among that file's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DefinitionId {
    pub file: FileId,
    pub index: usize,
}

impl DefinitionId {
    pub fn first_in(file: FileId) -> Self {
        Self { file, index: 0 }
    }
}

pub struct Member {
    pub reading: Arc<Reading>,
    /// The definitions that include this file, in order.
    pub includers: Vec<DefinitionId>,
}

impl Member {
    pub fn is_included(&self) -> bool {
        !self.includers.is_empty()
    }

    pub fn kind(&self) -> FileKind {
        if self.is_included() { FileKind::Fragment } else { self.reading.kind }
    }
}

#[derive(Default)]
pub struct Project {
    /// The definitions, and all that they include or refer to, sorted by path.
    pub files: FileMap<Member>,
    /// They look like definitions, with nothing around them to show that they are.
    pub passed_over: Vec<FileId>,
    /// Definitions, or named files, that are no text or are too large.
    pub unreadable: Vec<(FileId, crate::ReadError)>,
    /// From `mcpform.toml`, if there is one.
    pub configuration: Option<Configuration>,
    /// From `mcpform.lock`, if there is one.
    pub pins: Option<Arc<Pins>>,
    locks: lock::Locks,
}

impl Project {
    pub fn definition(&self, id: &DefinitionId) -> Option<&Definition> {
        self.files.get(&id.file)?.reading.definitions.get(id.index)
    }

    pub(crate) fn lock_files(&self) -> impl Iterator<Item = &Arc<mcpform_yaml::Document>> {
        self.locks.all().map(|lock| &lock.document)
    }

    /// Every definition, but for those of included files, which are parts of others.
    pub fn definitions(&self) -> impl Iterator<Item = (DefinitionId, &Definition)> {
        self.files.iter().filter(|(_, member)| !member.is_included()).flat_map(|(file, member)| {
            let id = |index| DefinitionId { file: file.clone(), index };
            member.reading.definitions.iter().enumerate().map(move |(index, definition)| (id(index), definition))
        })
    }
}
