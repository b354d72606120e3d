//! The stored form of a workspace. Every released version must open in every later one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mcpform_yaml::Document;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::connect::{Environment, Vault};
use crate::digest;
use crate::placeholders::{self, Variables};
use crate::secrets::{self, Grade, MARKER, NEW_MARKER, Sealer};
use crate::settings::Settings;
use crate::tool_list::ToolList;
use crate::{Facts, Inputs, ReadError};

/// The earlier versions lack only fields that have a default.
pub const VERSION: u32 = 3;

/// A file's text with its secrets left out. There is no other way to make one from a document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Redacted(String);

impl Redacted {
    pub fn of(document: &Document) -> Self {
        Self(secrets::redact(document.text(), secrets::certain(secrets::in_document(document))))
    }

    /// For an edited file, in which a secret may have been typed over one that `opened` has.
    pub fn edited(document: &Document, opened: &Document) -> Self {
        let had_secrets = Self::of(opened).0.contains(MARKER);
        let spans = secrets::certain(secrets::in_document(document)).map(|secret| secret.span);
        let marker =
            |value: &str| if had_secrets && !opened.text().contains(value) { NEW_MARKER } else { MARKER }.into();
        Self(secrets::replaced(document.text(), spans, marker))
    }

    pub fn text(&self) -> &str {
        &self.0
    }
}

/// Text in a form's field that the file could not take yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unwritten {
    /// The kind of entry that the field belongs to, the entry's position while it is there, and its name.
    pub group: String,
    pub index: Option<usize>,
    pub owner: String,
    pub label: String,
    pub text: String,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DraftFile {
    pub path: String,
    pub text: Redacted,
    /// The text as it was opened or last saved, if it has changed since.
    pub opened: Option<Redacted>,
    /// Whether it has never been on disk.
    #[serde(default)]
    pub is_new: bool,
    #[serde(default)]
    pub unwritten: Vec<Unwritten>,
}

impl DraftFile {
    pub fn is_unsaved(&self) -> bool {
        self.is_new || self.opened.is_some()
    }

    /// Stands for this text at this path.
    pub fn fingerprint(&self) -> String {
        digest::short(&format!("{}\n{}", self.path, self.text.text()), 16)
    }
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
    /// The fingerprints of other drafts' unsaved files that the user need not be told of again.
    #[serde(default)]
    pub seen: BTreeSet<String>,
    #[serde(rename = "context")]
    pub inputs: StoredInputs,
}

/// The page's settings and facts, as every version stores them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredInputs {
    vaults: Vec<Arc<Vault>>,
    environment: Option<Environment>,
    tool_lists: BTreeMap<String, Arc<ToolList>>,
    variables: Variables,
    #[serde(default)]
    secret_variables: BTreeSet<String>,
    #[serde(default)]
    sealed_urls: BTreeMap<String, String>,
    public: Vec<String>,
    skipped: Vec<String>,
    unattended: bool,
}

impl From<Inputs> for StoredInputs {
    fn from(Inputs { settings, facts }: Inputs) -> Self {
        let Facts { vaults, environment, tool_lists, variables, secret_variables, sealed_urls, now: _ } = facts;
        let (public, skipped, unattended) = (settings.public, settings.skipped, settings.is_unattended);
        Self { vaults, environment, tool_lists, variables, secret_variables, sealed_urls, public, skipped, unattended }
    }
}

impl From<StoredInputs> for Inputs {
    fn from(stored: StoredInputs) -> Self {
        let StoredInputs {
            vaults,
            environment,
            tool_lists,
            variables,
            secret_variables,
            sealed_urls,
            public,
            skipped,
            unattended,
        } = stored;
        Self {
            settings: Settings { public, skipped, is_unattended: unattended, ..Settings::default() },
            facts: Facts { vaults, environment, tool_lists, variables, secret_variables, sealed_urls, now: 0 },
        }
    }
}

impl Draft {
    /// `server_urls` are as the files have them, keys included. Their fingerprints let credentials match after a reload.
    pub fn to_json(&self, server_urls: &[&str]) -> String {
        let Inputs { settings, mut facts } = self.inputs.clone().into();
        let texts: Vec<&str> = self.files.iter().map(|file| file.text.text()).collect();
        facts.secret_variables.extend(facts.new_secret_variables(&texts));
        let facts = without_secrets(&facts, server_urls, Sealer::numbering(self.saved_at));
        let mut stored = serde_json::to_value(Self { inputs: Inputs { settings, facts }.into(), ..self.clone() })
            .unwrap_or_default();
        redact_strings(&mut stored["context"]);
        for file in stored["files"].as_array_mut().into_iter().flatten() {
            redact_strings(&mut file["unwritten"]);
        }
        stored.to_string()
    }

    pub fn from_json(json: &str) -> Result<Self, ReadError> {
        let stored: Value = serde_json::from_str(json).map_err(|_| ReadError::Damaged)?;
        if stored["version"].as_u64().is_some_and(|version| version > VERSION.into()) {
            return Err(ReadError::LaterVersion);
        }
        serde_json::from_value(stored).ok().filter(|draft: &Self| !draft.files.is_empty()).ok_or(ReadError::Damaged)
    }
}

fn without_secrets(facts: &Facts, server_urls: &[&str], mut sealer: Sealer) -> Facts {
    let values = facts.secret_values();
    let mut kept = Facts { sealed_urls: BTreeMap::new(), ..facts.clone() };
    kept.variables.retain(|name, _| !facts.secret_variables.contains(name));
    for credential in kept.vaults.iter_mut().flat_map(|vault| &mut Arc::make_mut(vault).credentials) {
        credential.key = sealer.seal(credential.key.written(), &values, Grade::Secret).into();
    }
    for url in server_urls {
        let left = placeholders::expand(&redacted(url), &kept.variables);
        let sealed = sealer.seal(&facts.filled_url(url, &facts.variables), &values, Grade::Secret);
        // Two URLs that differ only in their keys cannot be told apart afterwards.
        kept.sealed_urls
            .entry(left.clone())
            .and_modify(|other| {
                if *other != sealed {
                    *other = left
                }
            })
            .or_insert(sealed);
    }
    kept.sealed_urls.retain(|left, sealed| left != sealed);
    kept
}

fn redacted(text: &str) -> String {
    secrets::redact(text, secrets::certain(secrets::in_value(text)))
}

fn redact_strings(value: &mut Value) {
    match value {
        Value::String(text) => *text = redacted(text),
        Value::Array(items) => items.iter_mut().for_each(redact_strings),
        Value::Object(map) => map.values_mut().for_each(redact_strings),
        _ => {}
    }
}

/// Every `url` in a file, keys included.
pub fn server_urls(document: &Document) -> Vec<String> {
    let urls = document.nodes().filter(|node| node.text() == "url" && node.is_key());
    urls.filter_map(|key| Some(key.value()?.as_str()?.to_owned())).collect()
}
