use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::connect::{Environment, Vault};
use crate::placeholders::Variables;
use crate::tool_list::ToolList;

/// What an agent is checked against. Drafts store it, so a renamed field needs a migration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Context {
    /// In the order of `vault_ids`. None at all means that credentials are not checked.
    pub vaults: Vec<Arc<Vault>>,
    pub environment: Option<Environment>,
    /// By server name.
    pub tool_lists: BTreeMap<String, Arc<ToolList>>,
    pub variables: Variables,
    /// The names of servers that need no credential.
    pub public: Vec<String>,
    /// Top-level keys that a deploy step rewrites.
    pub skipped: Vec<String>,
    pub unattended: bool,
    /// Seconds since 1970.
    #[serde(skip)]
    pub now: i64,
}

impl Context {
    pub fn skips(&self, key: &str) -> bool {
        self.skipped.iter().any(|skipped| skipped == key)
    }
}
