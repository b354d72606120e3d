use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::connect::{Address, Environment, Vault};
use crate::model::Agent;
use crate::placeholders::Variables;
use crate::secrets;
use crate::shape::agent::MAX_TOOLS;
use crate::tool_list::ToolList;

/// What an agent is checked against. Drafts store it, so a renamed field needs a migration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Context {
    /// In the order of `vault_ids`. None at all means that credentials are not checked.
    pub vaults: Vec<Arc<Vault>>,
    pub environment: Option<Environment>,
    /// By server name. The page keeps them by `list_key`, and `for_agent` gives them their names.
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

/// A tool list belongs to a URL, so that it outlives a rename and never passes to another server of the same name.
pub fn list_key(url: &str) -> String {
    secrets::mask(Address::from(url).normalized()).into_owned()
}

impl Context {
    /// With only the tool lists of this agent's toolsets, by name.
    pub fn for_agent(&self, agent: &Agent) -> Self {
        let list = |name: &str| {
            let by_url = agent
                .server_named(name)
                .and_then(|index| self.tool_lists.get(&list_key(agent.servers[index].url.get()?)));
            Some((name.to_owned(), by_url.or(self.tool_lists.get(name))?.clone()))
        };
        let names = agent.toolsets.iter().take(MAX_TOOLS).filter_map(|toolset| toolset.server_name());
        let mut context = Self { tool_lists: BTreeMap::new(), ..self.clone() };
        context.tool_lists.extend(names.filter_map(list));
        context
    }

    pub fn skips(&self, key: &str) -> bool {
        self.skipped.iter().any(|skipped| skipped == key)
    }
}
