//! `[policy]`: the hosts and the highest levels that every agent is held to.

use std::collections::BTreeSet;

use mcpform_yaml::Span;

use super::Written;
use crate::connect::{Address, covers_host};
use crate::files::FileId;
use crate::model::Access;
use crate::tool_list::Hint;

/// What stands for the built-in toolsets where a server is asked for.
pub const BUILT_IN: &str = "built-in";
/// What stands for a toolset's default where a tool is asked for.
pub const OTHER_TOOLS: &str = "*";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    /// `None` admits all.
    pub hosts: Option<Vec<Written>>,
    pub new_tools: Option<Limit>,
    pub writes: Option<Limit>,
    pub destructive: Option<Limit>,
    pub built_in: Vec<Limit>,
    pub exceptions: Vec<Exception>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Limit {
    pub key: Written,
    pub highest: Access,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exception {
    pub span: Span,
    /// Paths and globs. `None` for every agent.
    pub agents: Option<Vec<Written>>,
    /// The project's files that `agents` selects.
    pub files: BTreeSet<FileId>,
    pub target: Target,
    pub target_span: Span,
    /// `None` for all of a server's, and for none of a host's.
    pub tools: Option<Vec<Written>>,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A name, a URL or `BUILT_IN`. It lifts levels, and never admits a host.
    Server(String),
    Host(String),
    /// A delegate's id or an include that cannot be followed, as it is written.
    Unread(String),
}

/// Something that would break the policy.
pub enum Breach<'a> {
    Host(&'a str),
    /// `server` is `None` for a built-in tool.
    Level {
        server: Option<&'a str>,
        url: Option<&'a str>,
        host: Option<&'a str>,
        tool: &'a str,
    },
    Unread(&'a str),
}

fn stricter<'a>(one: Option<&'a Limit>, other: Option<&'a Limit>) -> Option<&'a Limit> {
    one.into_iter().chain(other).min_by_key(|limit| limit.highest)
}

impl Policy {
    pub fn limits_levels(&self) -> bool {
        self.limit_on_default(false).is_some() || !self.built_in.is_empty()
    }

    pub fn admits(&self, host: &str) -> bool {
        self.hosts.as_ref().is_none_or(|hosts| hosts.iter().any(|entry| covers_host(&entry.text, host)))
    }

    pub fn limit_on(&self, hint: Hint) -> Option<&Limit> {
        match hint {
            Hint::ReadOnly => None,
            Hint::Additive => self.writes.as_ref(),
            Hint::Destructive | Hint::Unstated => stricter(self.destructive.as_ref(), self.writes.as_ref()),
        }
    }

    /// Without the server's whole list, a default also gives its level to tools of today, with no known hint.
    pub fn limit_on_default(&self, has_whole_list: bool) -> Option<&Limit> {
        let unknown = self.limit_on(Hint::Unstated);
        if has_whole_list { self.new_tools.as_ref().or(unknown) } else { stricter(self.new_tools.as_ref(), unknown) }
    }

    pub fn limit_on_built_in(&self, tool: &str) -> Option<&Limit> {
        self.built_in.iter().find(|limit| limit.key.text == tool)
    }
}

impl Exception {
    pub fn excuses(&self, agent: &FileId, breach: &Breach<'_>) -> bool {
        if self.agents.is_some() && !self.files.contains(agent) {
            return false;
        }
        let names = |tool: &str| self.tools.as_ref().map(|tools| tools.iter().any(|named| named.text == tool));
        match (&self.target, breach) {
            (Target::Host(own), Breach::Host(host)) => covers_host(own, host),
            (Target::Host(own), Breach::Level { host: Some(host), tool, .. }) => {
                covers_host(own, host) && names(tool) == Some(true)
            }
            (Target::Server(own), Breach::Level { server, url, tool, .. }) => {
                let is_meant = match server {
                    _ if own == BUILT_IN => server.is_none(),
                    _ if own.contains("://") => *url == Some(Address::from(own.as_str()).normalized()),
                    name => *name == Some(own),
                };
                is_meant && names(tool) != Some(false)
            }
            (Target::Unread(own), Breach::Unread(written)) => own == written,
            _ => false,
        }
    }
}
