//! Brings servers over from the MCP configs of other programs. It carries no secret and no auto-approval.

mod clients;
mod config;
mod entry;
mod filter;
mod foreign;
mod login;
mod proxy;
mod registry;
mod server;
mod syntax;
mod unknown;
mod url;

use std::collections::HashSet;

use mcpform_yaml::{Op, Path};
use serde_json::{Value, json};

use crate::ReadError;
use crate::connect::Address;
use crate::edit::{Change, Refusal, entries};
use crate::model::{Access, Agent};
use crate::shape::agent::{MAX_SERVER_NAME, MAX_SERVERS};
use crate::text::{shown, unique_name};

pub use foreign::is_foreign_config;

/// The start of an agent that has nothing else yet.
pub const BLANK_AGENT: &str = "name: New agent\nmodel: claude-opus-5\n";

/// Each reason is worded to follow "left out: ".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Ready,
    /// It comes only if the user asks for it. Several reasons are joined by semicolons.
    Unticked(String),
    Impossible(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Candidate {
    /// Its name in the source.
    pub source_name: String,
    pub name: String,
    pub url: String,
    pub status: Status,
    /// What did not come with it.
    pub notes: Vec<String>,
    /// The only tools that are on, if the source has such a list.
    pub allowed: Option<Vec<String>>,
    pub denied: Vec<String>,
}

impl Candidate {
    pub fn is_importable(&self) -> bool {
        !matches!(self.status, Status::Impossible(_))
    }

    fn untick(&mut self, reason: String) {
        match &mut self.status {
            Status::Ready => self.status = Status::Unticked(reason),
            Status::Unticked(reasons) if !reasons.contains(&reason) => *reasons += &format!("; {reason}"),
            _ => {}
        }
    }

    fn toolset(&self) -> Value {
        let mut toolset =
            entries::toolset_value(&self.name, if self.allowed.is_some() { Access::Off } else { Access::Ask });
        let mut seen: HashSet<&String> =
            if self.allowed.is_some() { self.denied.iter().collect() } else { HashSet::new() };
        let exceptions = self.allowed.as_ref().unwrap_or(&self.denied).iter().filter(|name| seen.insert(name));
        let configs: Vec<Value> =
            exceptions.map(|name| entries::config_value(name, self.allowed.is_some(), None)).collect();
        if !configs.is_empty() {
            toolset["configs"] = json!(configs);
        }
        toolset
    }
}

/// Every server in a config, judged against the agent that it would join.
pub fn candidates(text: &str, agent: &Agent) -> Result<Vec<Candidate>, ReadError> {
    let mut candidates = config::candidates(&syntax::parse(text)?)?;
    // A toolset that waits for a server must not get one by accident: it may allow more than asking.
    let toolsets = agent.toolsets.iter().filter_map(|toolset| toolset.server_name());
    let mut names: HashSet<String> =
        agent.servers.iter().filter_map(|server| server.name.get()).chain(toolsets).map(str::to_lowercase).collect();
    let known = |name: &str, url: &str, place| {
        (Address::from(url).normalized().to_owned(), format!("it is {place} as {}", shown(name)))
    };
    let mut urls: Vec<_> = agent
        .servers
        .iter()
        .map(|server| known(server.name.or_empty(), server.url.or_empty(), "already there"))
        .collect();
    let mut room = MAX_SERVERS.saturating_sub(agent.servers.len());
    for candidate in candidates.iter_mut().filter(|candidate| candidate.is_importable()) {
        let address = Address::from(candidate.url.as_str());
        if let Some((_, reason)) = urls.iter().find(|(url, _)| url == address.normalized()) {
            candidate.status = Status::Impossible(reason.clone());
            continue;
        }
        let is_kept = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '-');
        let plain: String = candidate
            .source_name
            .chars()
            .map(|character| if is_kept(character) { character } else { '-' })
            .take(MAX_SERVER_NAME - 5)
            .collect();
        let plain = Some(plain.trim_matches('-')).filter(|plain| !plain.is_empty()).unwrap_or("server");
        candidate.name = unique_name(plain, |name| names.contains(&name.to_lowercase()));
        names.insert(candidate.name.to_lowercase());
        if candidate.status == Status::Ready {
            urls.push(known(&candidate.source_name, &candidate.url, "listed above"));
            match room.checked_sub(1) {
                Some(left) => room = left,
                None => candidate.untick(format!("an agent has {MAX_SERVERS} servers at most")),
            }
        }
    }
    Ok(candidates)
}

/// Adds the chosen servers, each with its toolset, and touches nothing else.
pub(crate) fn add<'a>(agent: &Agent, chosen: impl IntoIterator<Item = &'a Candidate>) -> Result<Change, Refusal> {
    let chosen: Vec<_> = chosen.into_iter().filter(|candidate| candidate.is_importable()).collect();
    if !chosen.is_empty() && agent.servers.len() + chosen.len() > MAX_SERVERS {
        return Err(Refusal::NoRoom { left: MAX_SERVERS.saturating_sub(agent.servers.len()) });
    }
    let added = chosen
        .iter()
        .map(|candidate| Op::Append(Path::of("mcp_servers"), entries::server_value(&candidate.name, &candidate.url)));
    Ok(Change::Ops(
        added.chain(chosen.iter().map(|candidate| Op::Append(Path::of("tools"), candidate.toolset()))).collect(),
    ))
}
