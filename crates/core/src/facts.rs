//! What is so outside the files: vaults, the environment, variables, and servers' tool lists.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::connect::{Address, Environment, Vault};
use crate::placeholders::{self, Variables};
use crate::secrets::{self, Grade};
use crate::tool_list::ToolList;
use crate::tool_lock::lock_key;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    /// In the order of `vault_ids`.
    pub vaults: Vec<Arc<Vault>>,
    pub environment: Option<Environment>,
    pub variables: Variables,
    /// By `list_key` or `lock_key`. One that was given for a server's name is under that name, and passes to that server's URL.
    pub tool_lists: BTreeMap<String, Arc<ToolList>>,
    /// The names of the preview values that are or once were secret. A draft keeps the name, and not the value.
    pub secret_variables: BTreeSet<String>,
    /// For each server URL that a draft lacks a key of: the URL as it is left, and with the key's fingerprint.
    pub sealed_urls: BTreeMap<String, String>,
    /// Seconds since 1970.
    pub now: i64,
}

/// A tool list belongs to a URL, so that it outlives a rename and serves every agent that has that server.
pub fn list_key(url: &str) -> String {
    let address = Address::from(url);
    let keys = secrets::hidden_parts(address.normalized(), &[], Grade::Secret);
    secrets::replaced(address.normalized(), keys, |_| "***".into())
}

impl Facts {
    /// A server's URL with its variables filled in, and with a fingerprint for each key that a draft left out.
    pub(crate) fn filled_url(&self, url: &str, variables: &Variables) -> String {
        let filled = placeholders::expand(url, variables);
        if self.sealed_urls.is_empty() {
            return filled;
        }
        self.sealed_urls.get(&filled.replace(secrets::NEW_MARKER, secrets::MARKER)).cloned().unwrap_or(filled)
    }

    /// The list of a server with this name, and with this URL as it is written and as `variables` make it.
    pub(crate) fn tool_list(
        &self,
        name: &str,
        url: Option<(&str, &Address)>,
        variables: &Variables,
    ) -> Option<&Arc<ToolList>> {
        let mut keys = Vec::new();
        if let Some((written, address)) = url {
            // Most URLs have nothing to hide, and are their own key.
            if self.tool_lists.contains_key(address.normalized()) {
                keys.push(address.normalized().to_owned());
            } else {
                keys.push(list_key(address.written()));
                keys.extend(lock_key(written, variables, &self.secret_variables));
            }
            keys.extend((written != address.written()).then(|| list_key(written)));
        }
        let keys = keys.iter().map(String::as_str).chain([name]);
        keys.filter_map(|key| self.tool_lists.get(key)).min_by_key(|list| &list.origin)
    }

    /// An empty value takes the variable away, with all that is known of it.
    pub fn set_variable(&mut self, name: &str, value: String) {
        self.sealed_urls.retain(|url, _| placeholders::find(url).iter().all(|found| found.name != name));
        if value.is_empty() {
            self.variables.remove(name);
            self.secret_variables.remove(name);
        } else {
            self.variables.insert(name.to_owned(), value);
        }
    }

    /// The preview values that are secret in these files, and not yet known to be.
    pub fn new_secret_variables(&self, texts: &[&str]) -> Vec<String> {
        let unknown = self.variables.iter().filter(|(name, _)| !self.secret_variables.contains(*name));
        let secret = unknown.filter(|(name, value)| secrets::variables::is_secret(name, value, texts));
        secret.map(|(name, _)| name.clone()).collect()
    }

    /// A variable's value, if it is fit for a command or a file: no secret, and nothing that may be one.
    pub(crate) fn plain_value(&self, name: &str) -> Option<&String> {
        let value = self.variables.get(name).filter(|value| !secrets::variables::may_be_secret(value));
        value.filter(|_| !self.secret_variables.contains(name))
    }

    pub fn secret_values(&self) -> Vec<&str> {
        self.secret_variables.iter().filter_map(|name| self.variables.get(name)).map(String::as_str).collect()
    }
}
