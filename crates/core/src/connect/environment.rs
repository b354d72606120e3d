//! Whether an environment's networking admits a host.

use mcpform_yaml::{Document, Node};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Address;
use crate::files::{file_name, folder_of};
use crate::kind::{self, FileKind};
use crate::read::check_syntax;
use crate::{ReadError, Source};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Environment {
    Unrestricted,
    Limited {
        allowed_hosts: Vec<String>,
        allow_mcp_servers: bool,
    },
    SelfHosted,
    /// Its networking could not be read.
    Unreadable,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Network {
    #[default]
    NotChecked,
    Allowed(&'static str),
    Blocked,
    Unknown(&'static str),
}

impl Network {
    pub fn name(self) -> &'static str {
        match self {
            Self::NotChecked => "not_checked",
            Self::Allowed(_) => "allowed",
            Self::Blocked => "blocked",
            Self::Unknown(_) => "unknown",
        }
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::NotChecked => "no environment is given",
            Self::Blocked => "its host is not in allowed_hosts",
            Self::Allowed(reason) | Self::Unknown(reason) => reason,
        }
    }
}

/// `*.example.com` is every subdomain, and not `example.com` itself.
pub(crate) fn covers_host(entry: &str, host: &str) -> bool {
    entry.strip_prefix('*').map_or(entry == host, |suffix| suffix.starts_with('.') && host.ends_with(suffix))
}

impl Environment {
    /// From an environment file, a retrieved environment, or only its `networking`.
    pub fn read(name: &str, text: &str) -> Result<Self, ReadError> {
        let document =
            std::sync::Arc::new(Document::parse_named(name.trim_end_matches(".jsonl"), crate::records::cleaned(text)));
        check_syntax(&document)?;
        let kind = FileKind::of(Source::lone(&document));
        let root = document.root().ok_or(ReadError::NoEnvironment)?;
        let is_of =
            |keys: &[&str]| root.entries().len() > 0 && root.entries().all(|(key, _)| keys.contains(&key.text()));
        // A name alone could be the start of anything, and must not pass for unrestricted networking.
        let is_placed = kind::of_folder(file_name(folder_of(name))) == Some(FileKind::Environment);
        let is_bare = is_of(&["name", "description", "metadata", "scope", "config"])
            && (is_placed || root.get("config").is_some());
        let is_foreign = ["model", "system", "tools", "mcp_servers"].iter().any(|key| root.get(key).is_some());
        if (kind == FileKind::Environment && !is_foreign && root.given("networking").is_none()) || is_bare {
            Ok(Self::of(root))
        } else if let Some(networking) = root.given("networking") {
            Ok(Self::of_networking(networking))
        } else if matches!(root.text_of("type"), Some("limited" | "unrestricted")) {
            Ok(Self::of_networking(root))
        } else {
            Err(ReadError::NoEnvironment)
        }
    }

    pub(crate) fn of(root: Node<'_>) -> Self {
        let Some(config) = root.given("config") else { return Self::Unrestricted };
        match config.text_of("type") {
            Some("self_hosted") => Self::SelfHosted,
            Some("cloud") => config.given("networking").map_or(Self::Unrestricted, Self::of_networking),
            _ => Self::Unreadable,
        }
    }

    fn of_networking(networking: Node<'_>) -> Self {
        match networking.text_of("type") {
            Some("unrestricted") => Self::Unrestricted,
            Some("limited") => {
                let Some(allow_mcp_servers) = networking.given("allow_mcp_servers").map_or(Some(false), Node::as_bool)
                else {
                    return Self::Unreadable;
                };
                // A placeholder may stand for the whole list.
                let whole = networking.text_of("allowed_hosts").filter(|text| crate::placeholders::is_templated(text));
                let hosts = networking.items_of("allowed_hosts").map(Node::text);
                let allowed_hosts = hosts.chain(whole).map(str::to_owned).collect();
                Self::Limited { allowed_hosts, allow_mcp_servers }
            }
            _ => Self::Unreadable,
        }
    }

    pub(crate) fn filled(&self, variables: &crate::placeholders::Variables) -> Self {
        let mut filled = self.clone();
        if let Self::Limited { allowed_hosts, .. } = &mut filled {
            for host in allowed_hosts.iter_mut() {
                *host = crate::placeholders::expand(host, variables);
            }
        }
        filled
    }

    fn networking(&self) -> Option<Value> {
        match self {
            Self::SelfHosted => None,
            Self::Limited { allowed_hosts, allow_mcp_servers } => Some(
                json!({ "type": "limited", "allowed_hosts": allowed_hosts, "allow_mcp_servers": allow_mcp_servers }),
            ),
            _ => Some(json!({ "type": self.label() })),
        }
    }

    /// The `networking:` block, for an environment's `config`.
    pub fn networking_block(&self) -> Option<String> {
        let networking = self.networking().filter(|_| *self != Self::Unreadable)?;
        Some(mcpform_yaml::to_yaml(&json!({ "networking": networking })))
    }

    /// An environment file with this networking.
    pub fn to_yaml(&self) -> String {
        let cloud = |networking| json!({ "type": "cloud", "networking": networking });
        let config = self.networking().map_or_else(|| json!({ "type": "self_hosted" }), cloud);
        mcpform_yaml::to_yaml(&json!({ "name": "Preview", "config": config }))
    }

    pub(crate) fn may_admit_more_than(&self, other: &Self) -> bool {
        match (self, other) {
            (_, Self::Unrestricted) => false,
            (Self::Limited { allowed_hosts, allow_mcp_servers }, Self::Limited { allow_mcp_servers: others, .. }) => {
                (*allow_mcp_servers && !others)
                    || allowed_hosts.iter().any(|host| other.admits_host(Some(host)) == Network::Blocked)
            }
            (Self::Limited { .. }, _) => false,
            _ => self != other,
        }
    }

    pub fn label(&self) -> &'static str {
        match self {
            Self::Unrestricted => "unrestricted",
            Self::Limited { .. } => "limited",
            Self::SelfHosted => "self-hosted",
            Self::Unreadable => "unreadable",
        }
    }

    /// For a web tool's domain, which `allow_mcp_servers` does not help.
    pub fn admits_host(&self, host: Option<&str>) -> Network {
        match (self, host) {
            (Self::Unrestricted, _) => Network::Allowed("networking is unrestricted"),
            (Self::SelfHosted, _) => Network::Unknown("a self-hosted environment's network is its own"),
            (Self::Unreadable, _) => Network::Unknown("the environment's networking cannot be read"),
            (Self::Limited { .. }, None) => Network::Unknown("the URL has no host yet"),
            (Self::Limited { allowed_hosts, .. }, Some(host)) => {
                if allowed_hosts.iter().any(|entry| covers_host(entry, host)) {
                    Network::Allowed("its host is in allowed_hosts")
                } else if allowed_hosts.iter().any(|entry| covers_host(&entry.to_lowercase(), host)) {
                    Network::Unknown("the platform does not say whether capitals in allowed_hosts match")
                } else if allowed_hosts.iter().any(|entry| crate::placeholders::is_templated(entry)) {
                    Network::Unknown("there is a placeholder in allowed_hosts")
                } else {
                    Network::Blocked
                }
            }
        }
    }

    pub fn admits_server(&self, server: &Address) -> Network {
        match (self, self.admits_host(server.host())) {
            (Self::Limited { allow_mcp_servers: true, .. }, _) => {
                Network::Allowed("the environment allows MCP servers")
            }
            (Self::Limited { .. }, Network::Allowed(_)) if server.has_other_port() => {
                Network::Unknown("the platform does not say how a server's own port counts")
            }
            (_, network) => network,
        }
    }

    /// For an entry of a web tool's `allowed_domains`.
    pub fn admits_domain(&self, domain: &str) -> Network {
        let host = domain.split('/').next().unwrap_or_default().to_ascii_lowercase();
        self.admits_host(Some(host.as_str()).filter(|host| !crate::placeholders::is_templated(host)))
    }
}

/// An entry of `allowed_hosts` without the scheme, port or path that it must not have.
pub fn bare_host(entry: &str) -> &str {
    let host = entry.trim().split_once("://").map_or(entry.trim(), |(_, rest)| rest);
    let host = host.split('/').next().unwrap_or_default();
    host.rsplit_once(':').filter(|(name, _)| !name.contains(':')).map_or(host, |(name, _)| name)
}
