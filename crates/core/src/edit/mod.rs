//! Changes to one file's text, as both fixes and commands make them.

pub mod comments;
pub(crate) mod entries;
mod refusal;

use mcpform_yaml::{Document, Edited, Op, Path, Splice};
use serde_json::Value;

use crate::shape::agent::KEY_ORDER;
pub use refusal::Refusal;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Ops(Vec<Op>),
    /// A new Markdown body.
    Body(String),
    /// Edits that leave the data as it is: comments, quotes and line ends. They fit only the text with this digest.
    Text(u64, Vec<Splice>),
    /// Edits of `mcpform.toml`, which has no tree.
    Settings(Vec<Splice>),
}

impl Change {
    pub const NONE: Self = Self::Ops(Vec::new());

    pub fn set(path: Path, value: impl Into<Value>) -> Self {
        Self::Ops(vec![Op::Set(path, value.into())])
    }

    pub fn remove(path: Path) -> Self {
        Self::Ops(vec![Op::Remove(path)])
    }

    pub(crate) fn text(document: &Document, splices: Vec<Splice>) -> Self {
        Self::Text(document.digest(), splices)
    }

    pub fn apply(&self, document: &Document) -> Result<Edited, Refusal> {
        let edited = match self {
            Self::Ops(ops) => document.edit(ops, KEY_ORDER),
            Self::Body(body) => document.edit_body(body),
            Self::Settings(splices) => Ok(document.splice(splices.clone())),
            Self::Text(digest, _) if *digest != document.digest() => Err(mcpform_yaml::Refusal::Stale),
            Self::Text(_, splices) => {
                let edited = document.splice(splices.clone());
                let is_same = document.root().zip(edited.document.root()).is_some_and(|(old, new)| old.same_data(new));
                if is_same { Ok(edited) } else { Err(mcpform_yaml::Refusal::Unwritable) }
            }
        };
        Ok(edited?)
    }
}
