//! A project's servers in every stage, as the lock file knows them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::connect::{Address, parse_url};
use crate::model::{Access, Definition, Toolset};
use crate::read::check_syntax;
use crate::secrets::{self, Grade};
use crate::tool_lock::lock_key;
use crate::{Analysis, FileId};

/// An agent that has a toolset for a server.
struct Holder<'a> {
    agent: &'a FileId,
    toolset: &'a Toolset,
}

#[derive(Default)]
pub struct ListedServer<'a> {
    /// What the agents call it.
    pub names: BTreeSet<&'a str>,
    /// With the variables filled in, so they may hold secrets. There are several where they differ only in a secret or in
    /// their spelling, and none where a placeholder has no value.
    pub urls: BTreeSet<&'a str>,
    /// The URLs that are left out of `urls` for that reason.
    pub templates: BTreeSet<&'a str>,
    holders: Vec<Holder<'a>>,
}

#[derive(Default)]
pub struct ProjectServers<'a> {
    /// By their keys in the lock file.
    pub by_key: BTreeMap<String, ListedServer<'a>>,
    /// The name and the URL of each server that has no key: its URL is broken, or its host is not known.
    pub unknown: BTreeSet<(&'a str, &'a str)>,
}

/// As the platform matches a server with its credential.
pub fn is_same_url(one: &str, other: &str) -> bool {
    Address::from(one).normalized() == Address::from(other).normalized()
}

/// With its host in punycode, since the URL parser is built without Unicode tables.
pub fn in_ascii(url: &str) -> String {
    parse_url(url).map_or_else(|_| url.to_owned(), String::from)
}

/// The parts of a server's URL that are secret, or may be.
pub fn secrets_in(url: &str, analysis: &Analysis) -> Vec<String> {
    let parts = secrets::hidden_parts(url, &[], Grade::Possible).into_iter().map(|span| &url[span.range()]);
    parts.chain(analysis.secret_values().filter(|value| url.contains(value))).map(str::to_owned).collect()
}

/// The files that may declare more servers than could be read.
pub fn partly_read(analysis: &Analysis) -> BTreeSet<&FileId> {
    let hides_servers = |definition: &Definition| {
        let declares_some = definition.root().is_some_and(|root| root.given("mcp_servers").is_some());
        check_syntax(&definition.document).is_err() || (declares_some && definition.agent.has_unread_servers)
    };
    let members = analysis.project.files.iter();
    let broken = members.filter(|(_, member)| member.reading.definitions.iter().any(hides_servers));
    broken.map(|(file, _)| file).chain(analysis.project.unreadable.iter().map(|(file, _)| file)).collect()
}

impl<'a> ProjectServers<'a> {
    pub fn of(analysis: &'a Analysis) -> Self {
        let (mut servers, mut keys) = (Self::default(), HashMap::new());
        for (id, run, verdict) in analysis.verdicts().filter(|(_, run, _)| !run.conditions.is_out_of_stage) {
            let Some(agent) = analysis.project.definition(id).map(|definition| &definition.agent) else { continue };
            let declared = agent.servers.iter().zip(&verdict.connections);
            for (server, connection) in declared.filter(|(_, connection)| !connection.is_gateway()) {
                let (name, written, url) =
                    (server.name.or_empty(), server.url.or_empty(), connection.address.written());
                let key = keys.entry((written, url)).or_insert_with(|| {
                    lock_key(written, &run.conditions.variables, &analysis.inputs.facts.secret_variables)
                });
                let Some(key) = key else {
                    servers.unknown.insert((name, url));
                    continue;
                };
                let listed = servers.by_key.entry(key.clone()).or_default();
                listed.names.insert(name);
                if connection.address.is_templated() { &mut listed.templates } else { &mut listed.urls }.insert(url);
                let toolsets = agent.toolsets.iter().filter(|toolset| toolset.server_name() == Some(name));
                listed.holders.extend(toolsets.map(|toolset| Holder { agent: &id.file, toolset }));
            }
        }
        servers
    }

    /// The keys of the servers that have this name, URL or key.
    pub fn keys_of(&self, wanted: &str) -> Vec<&str> {
        let is_wanted = |key: &str, server: &ListedServer<'_>| {
            server.names.contains(wanted) || server.urls.iter().chain([&key]).any(|url| is_same_url(url, wanted))
        };
        self.by_key.iter().filter(|(key, server)| is_wanted(key, server)).map(|(key, _)| key.as_str()).collect()
    }
}

impl<'a> ListedServer<'a> {
    /// The agents that get a tool, by level. Those that have it off are left out.
    pub fn agents_with(&self, tool: &str) -> BTreeMap<Access, BTreeSet<&'a FileId>> {
        let mut agents: BTreeMap<Access, BTreeSet<_>> = BTreeMap::new();
        for Holder { agent, toolset } in &self.holders {
            agents.entry(toolset.access(tool)).or_default().insert(*agent);
        }
        agents.remove(&Access::Off);
        agents
    }
}
