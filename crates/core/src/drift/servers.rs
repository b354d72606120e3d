//! A project's servers in every stage, as the lock file knows them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::model::{Access, Toolset};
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
    holders: Vec<Holder<'a>>,
}

#[derive(Default)]
pub struct ProjectServers<'a> {
    /// By their keys in the lock file.
    pub by_key: BTreeMap<String, ListedServer<'a>>,
    /// The name and the written URL of each server whose URL is broken, or has a placeholder with no value.
    pub unknown: BTreeSet<(&'a str, &'a str)>,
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
                let is_known = key.is_some() && !connection.address.is_templated();
                servers.unknown.extend((!is_known).then_some((name, written)));
                let Some(key) = key else { continue };
                let listed = servers.by_key.entry(key.clone()).or_default();
                listed.names.insert(name);
                listed.urls.extend(is_known.then_some(url));
                let toolsets = agent.toolsets.iter().filter(|toolset| toolset.server_name() == Some(name));
                listed.holders.extend(toolsets.map(|toolset| Holder { agent: &id.file, toolset }));
            }
        }
        servers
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
