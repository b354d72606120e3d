//! What a command comes to: edits to one or more files, and the agents that they reach.

use std::sync::Arc;

use mcpform_yaml::{Document, Edited};

use crate::edit::{Change, Refusal};
use crate::files::Files;
use crate::{Analysis, FileId, Fix, usage};

/// A change to one version of one file.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub file: FileId,
    version: u64,
    pub change: Change,
}

impl Edit {
    pub fn new(document: &Document, change: Change) -> Self {
        Self { file: FileId::of(document), version: document.digest(), change }
    }

    pub fn apply(&self, document: &Document) -> Result<Edited, Refusal> {
        match document.error() {
            _ if document.digest() == self.version => self.change.apply(document),
            Some(_) => Err(mcpform_yaml::Refusal::Syntax.into()),
            None => Err(mcpform_yaml::Refusal::Stale.into()),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// One for each file.
    pub edits: Vec<Edit>,
    /// The agents whose own files it edits, and those that include or run in a file that it edits.
    pub agents: Vec<FileId>,
    /// A sentence on how it widens access, where the command itself does not show that.
    pub gain: Option<String>,
    /// A sentence on each thing that may belong with the change, and stays as it is.
    pub left: Vec<String>,
}

impl Plan {
    /// Operations on the same file are made together.
    pub(super) fn of(analysis: &Analysis, edits: Vec<Edit>) -> Self {
        let (mut plan, mut agents) = (Self::default(), Vec::new());
        for edit in edits.into_iter().filter(|edit| edit.change != Change::NONE) {
            let earlier = plan.edits.iter_mut().find(|earlier| earlier.file == edit.file);
            if let (Some(Change::Ops(ops)), Change::Ops(more)) = (earlier.map(|edit| &mut edit.change), &edit.change) {
                for op in more {
                    ops.extend((!ops.contains(op)).then(|| op.clone()));
                }
                continue;
            }
            agents.extend(usage::agents_reached(analysis, &edit.file));
            plan.edits.push(edit);
        }
        Self { agents: usage::distinct_files(&agents), ..plan }
    }

    /// `file` is the one that the fix's problem is in.
    pub fn of_fix(analysis: &Analysis, file: &str, fix: &Fix) -> Result<Self, Refusal> {
        let member = analysis.project.files.get(file).ok_or(Refusal::Gone)?;
        Ok(Self::of(analysis, vec![Edit::new(&member.reading.document, fix.change.clone())]))
    }

    pub fn stays_in(&self, file: &str) -> bool {
        self.edits.iter().all(|edit| *edit.file == *file)
    }

    /// Whether typing may make it at once, with nothing for the user to read first.
    pub fn is_typable_in(&self, file: &str) -> bool {
        self.stays_in(file) && self.left.is_empty()
    }

    /// Each file that changes, before and after. If one edit is refused, all are.
    pub fn apply(&self, files: &dyn Files) -> Result<Vec<Rewrite>, Refusal> {
        let mut rewrites = Vec::new();
        for edit in &self.edits {
            let before = files.open(&edit.file).into_document().map_err(|_| Refusal::Gone)?;
            let is_alone = self.edits.len() == 1;
            let named =
                |refusal| if is_alone { refusal } else { Refusal::In(edit.file.to_string(), Box::new(refusal)) };
            let edited = edit.apply(&before).map_err(named)?;
            rewrites.extend((edited.document.text() != before.text()).then_some(Rewrite { before, edited }));
        }
        Ok(rewrites)
    }
}

pub struct Rewrite {
    pub before: Arc<Document>,
    pub edited: Edited,
}
