//! What a form can ask for, as changes to one file. An `Err` says why not, in a sentence for the user.

pub mod agent;
pub mod bulk;
pub mod servers;
pub mod tools;
pub mod web_tools;

use mcpform_yaml::{Document, Edited, Format, Op, Path, Splice};
use serde_json::Value;

use crate::Problem;
use crate::ignore::DIRECTIVE;
use crate::shape::agent::KEY_ORDER;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Ops(Vec<Op>),
    /// A new Markdown body.
    Body(String),
    /// Edits that leave the data as it is: comments, quotes and line ends.
    Text(Vec<Splice>),
}

impl Change {
    pub const NONE: Self = Self::Ops(Vec::new());

    pub fn set(path: Path, value: impl Into<Value>) -> Self {
        Self::Ops(vec![Op::Set(path, value.into())])
    }

    pub fn remove(path: Path) -> Self {
        Self::Ops(vec![Op::Remove(path)])
    }

    pub fn apply(&self, document: &Document) -> Result<Edited, String> {
        let edited = match self {
            Self::Ops(ops) => document.edit(ops, KEY_ORDER),
            Self::Body(body) => document.edit_body(body),
            Self::Text(splices) => {
                let edited = document.splice(splices.clone());
                let is_same = document.root().zip(edited.document.root()).is_some_and(|(old, new)| old.same_data(new));
                if is_same { Ok(edited) } else { Err(mcpform_yaml::Refusal::Unwritable) }
            }
        };
        edited.map_err(|refusal| refusal.to_string())
    }
}

fn remove_if_there(document: &Document, path: Path) -> Change {
    if document.root().and_then(|root| root.at(&path)).is_some() { Change::remove(path) } else { Change::NONE }
}

fn ignore_at(document: &Document, offset: usize, rule: &str) -> Result<Change, String> {
    if document.format() == Format::Json || offset >= document.data_span().end {
        return Err("There is no place for a comment here.".into());
    }
    Ok(Change::Text(vec![document.comment_above(offset, &format!("{DIRECTIVE} {rule}"))]))
}

/// Silences one problem with a comment.
pub fn ignore(document: &Document, problem: &Problem) -> Result<Change, String> {
    ignore_at(document, problem.span.start, problem.rule.id)
}
