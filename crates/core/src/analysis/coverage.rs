//! What a clean report does not vouch for.

use std::collections::BTreeSet;

use super::Analysis;
use crate::connect::{Network, Verdict};
use crate::files::FileId;
use crate::kind::FileKind;
use crate::placeholders;
use crate::project::DefinitionId;

#[derive(Debug, Default, PartialEq)]
pub struct Unchecked<'a> {
    /// The agents that have a server for which, in some run, no vault is given.
    pub credentials: BTreeSet<&'a FileId>,
    /// The vaults that a deployment uses and no listing has.
    pub vaults: BTreeSet<&'a str>,
    /// The variables that a server's URL lacks a value for, each with its stage.
    pub variables: BTreeSet<(&'a str, Option<&'a str>)>,
    /// The agents that have a server and, in some run, no environment.
    pub networking: BTreeSet<&'a FileId>,
    /// The project's environments, which those agents could be checked against.
    pub environments: Vec<&'a FileId>,
    /// The deployments and coordinators that name an agent whose file is not known.
    pub agents_of: Vec<&'a FileId>,
}

impl Analysis {
    pub fn unchecked(&self) -> Unchecked<'_> {
        let mut unchecked = Unchecked::default();
        for (DefinitionId { file, .. }, run, verdict) in
            self.verdicts().filter(|(agent, run, _)| !run.conditions.is_out_of_stage && self.covers(&agent.file))
        {
            let unlisted =
                run.conditions.vaults.iter().filter(|vault| vault.is_partial && vault.credentials.is_empty());
            let has_context = !run.conditions.vaults.is_empty() || run.conditions.environment.is_some();
            for connection in verdict.connections.iter().filter(|connection| !connection.is_gateway()) {
                let unset = placeholders::find(connection.address.written()).into_iter().filter(|_| has_context);
                unchecked.variables.extend(unset.map(|placeholder| (placeholder.name, run.stage.as_deref())));
                match connection.credential {
                    _ if connection.public.is_some() => {}
                    Verdict::NotChecked => {
                        unchecked.credentials.insert(file);
                    }
                    Verdict::Unknown { .. } => {
                        unchecked.vaults.extend(unlisted.clone().map(|vault| vault.name.as_str()))
                    }
                    _ => {}
                }
                unchecked.networking.extend((connection.network == Network::NotChecked).then_some(file));
            }
        }
        for (file, member) in &self.project.files {
            let mut references = member.reading.references.iter().flatten();
            let names_unknown =
                references.any(|reference| reference.wanted == FileKind::Agent && reference.is_out_of_sight());
            unchecked.agents_of.extend((names_unknown && self.covers(file)).then_some(file));
            unchecked.environments.extend((member.kind() == FileKind::Environment).then_some(file));
        }
        unchecked
    }

    /// Whether every run that the report is about has an environment of its own, so that a given one does nothing.
    pub fn has_only_own_environments(&self) -> bool {
        let has_own =
            |file: &FileId| self.project.files[file].reading.targets(0, FileKind::Environment).next().is_some();
        let mut runs = self.verdicts().filter(|(agent, ..)| self.covers(&agent.file)).peekable();
        runs.peek().is_some() && runs.all(|(_, run, _)| run.deployment.as_ref().is_some_and(has_own))
    }

    /// The names that a tool list or a public mark was given for, and that no server or toolset has.
    pub fn unknown_server_names(&self) -> Vec<&str> {
        let lists = self.inputs.facts.tool_lists.keys().filter(|key| !key.contains(['/', '$', '{']));
        let is_known = |name: &str| {
            self.project.definitions().any(|(_, definition)| {
                let agent = &definition.agent;
                agent.server_named(name).is_some()
                    || agent.toolsets.iter().any(|toolset| toolset.server_name() == Some(name))
            })
        };
        lists.chain(&self.inputs.settings.public).map(String::as_str).filter(|name| !is_known(name)).collect()
    }
}
