//! The stored form of a workspace. Every released version must open in every later one.

use std::collections::BTreeSet;

use mcpform_yaml::Document;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Context, secrets};

pub const VERSION: u32 = 1;

/// A file's text with its secrets left out. There is no other way to make one from a document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Redacted(String);

impl Redacted {
    pub fn of(document: &Document) -> Self {
        Self(secrets::redact(document))
    }

    pub fn text(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DraftFile {
    pub path: String,
    pub text: Redacted,
    /// The text as it was opened, if it has changed since.
    pub opened: Option<Redacted>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub version: u32,
    /// Milliseconds since 1970.
    pub saved_at: i64,
    pub files: Vec<DraftFile>,
    /// An index into `files`.
    pub current: usize,
    /// The YAML, JSON and Markdown files of the folders that were opened whole, whether or not they are in `files`.
    pub folder_listing: BTreeSet<String>,
    pub context: Context,
}

impl Draft {
    pub fn to_json(&self) -> String {
        let mut context = self.context.clone();
        let texts = || self.files.iter().map(|file| file.text.text());
        context.variables.retain(|name, value| !secrets::is_secret_variable(name, value, texts()));
        let mut stored = serde_json::to_value(Self { context, ..self.clone() }).unwrap_or_default();
        redact_strings(&mut stored["context"]);
        stored.to_string()
    }

    pub fn from_json(json: &str) -> Result<Self, String> {
        let stored: Value = serde_json::from_str(json).map_err(|_| "it is damaged")?;
        if stored["version"].as_u64().is_some_and(|version| version > VERSION.into()) {
            return Err("a later version of mcpform wrote it".into());
        }
        serde_json::from_value(stored)
            .ok()
            .filter(|draft: &Self| !draft.files.is_empty())
            .ok_or_else(|| "it is damaged".into())
    }
}

fn redact_strings(value: &mut Value) {
    match value {
        Value::String(text) => *text = secrets::redact_text(text),
        Value::Array(items) => items.iter_mut().for_each(redact_strings),
        Value::Object(map) => map.values_mut().for_each(redact_strings),
        _ => {}
    }
}
