//! An agent with its delegates, as one deployment or stage runs it.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{DefinitionId, Project, Reading};
use crate::connect::{Environment, Vault};
use crate::facts::Facts;
use crate::files::FileId;
use crate::kind::FileKind;
use crate::placeholders::{self, Variables};

/// All that the agents of one run share.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conditions {
    /// In the order in which they are searched. None at all means that credentials are not checked.
    pub vaults: Vec<Arc<Vault>>,
    pub environment: Option<Environment>,
    pub variables: Arc<Variables>,
    pub is_unattended: bool,
    /// Only another stage than the chosen one runs this agent, so nothing is known of its vaults, network or variables.
    pub is_out_of_stage: bool,
    /// For a run that no deployment describes: the sets of vault ids that the deployments use together.
    vault_sets: Arc<BTreeSet<Vec<String>>>,
}

impl Conditions {
    pub(crate) fn of(facts: &Facts, is_unattended: bool) -> Self {
        let variables = Arc::new(facts.variables.clone());
        let environment = facts.environment.as_ref().map(|environment| environment.filled(&variables));
        Self { vaults: facts.vaults.clone(), environment, variables, is_unattended, ..Self::default() }
    }

    /// Whether deployments use both of these vaults, and never together, as with staging and production.
    pub(crate) fn keeps_apart(&self, first: Option<&String>, second: Option<&String>) -> bool {
        let Some((first, second)) = first.zip(second) else { return false };
        let is_used = |ids: &[&String]| self.vault_sets.iter().any(|set| ids.iter().all(|id| set.contains(id)));
        is_used(&[first]) && is_used(&[second]) && !is_used(&[first, second])
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub stage: Option<Arc<str>>,
    /// The deployment, or the session body.
    pub deployment: Option<FileId>,
    /// The agent first, then its delegates. Empty where a deployment names an agent that has no file.
    pub agents: Vec<DefinitionId>,
    pub conditions: Arc<Conditions>,
}

/// A stage with its files read. A project with no stages has one, with no name.
pub(crate) struct StageFacts<'a> {
    pub name: Option<Arc<str>>,
    /// `None` for all of them.
    pub deployments: Option<&'a HashSet<String>>,
    pub is_chosen: bool,
    pub facts: &'a Facts,
}

impl Project {
    pub(crate) fn with_delegates(&self, agent: DefinitionId) -> Vec<DefinitionId> {
        let delegates = self
            .files
            .get(&agent.file)
            .into_iter()
            .flat_map(|member| member.reading.targets(agent.index, FileKind::Agent));
        let mut agents = vec![agent.clone()];
        for delegate in delegates.map(|document| DefinitionId::first_in(FileId::of(document))) {
            agents.extend(Some(delegate).filter(|delegate| !agents.contains(delegate)));
        }
        agents
    }

    fn agents_of(&self, deployment: &Reading) -> Vec<DefinitionId> {
        let named = deployment.targets(0, FileKind::Agent).map(|agent| DefinitionId::first_in(FileId::of(agent)));
        let mut agents: Vec<_> = named.flat_map(|agent| self.with_delegates(agent)).collect();
        // A session's overrides come first, and servers of its own take the place of its agent's.
        if let Some(overrides) = deployment.definitions.get(1) {
            let is_replaced =
                !agents.is_empty() && overrides.root().is_some_and(|root| root.get("mcp_servers").is_some());
            agents.splice(..usize::from(is_replaced), [DefinitionId { file: deployment.id(), index: 1 }]);
        }
        agents
    }

    /// Each deployment in each of its stages, and then, in each stage, each agent that no deployment runs.
    pub(crate) fn runs(&self, stages: &[StageFacts<'_>], given: &Facts, is_unattended: bool) -> Vec<Run> {
        let plain: Vec<Conditions> = stages.iter().map(|stage| Conditions::of(stage.facts, is_unattended)).collect();
        let unstaged = Conditions::of(given, is_unattended);
        let (mut runs, mut is_deployed, mut vault_sets) = (Vec::new(), FxHashMap::default(), BTreeSet::new());
        let deployments = self.files.iter().filter(|(_, member)| member.kind().starts_runs());
        for (file, member) in deployments {
            let has_it = |stage: &StageFacts<'_>| stage.deployments.is_none_or(|paths| paths.contains(&**file));
            let own = stages.iter().zip(&plain).filter(|(stage, _)| has_it(stage));
            let chosen = own.filter(|(stage, _)| stage.is_chosen).map(|(stage, base)| (stage.name.clone(), base));
            let agents = self.agents_of(&member.reading);
            let count = runs.len();
            for (stage, base) in chosen.chain((!stages.iter().any(has_it)).then_some((None, &unstaged))) {
                let ids = vault_ids(&member.reading, &base.variables);
                let conditions = Arc::new(deployed(&member.reading, base, &ids));
                vault_sets.insert(ids);
                let (deployment, agents) = (Some(file.clone()), agents.clone());
                runs.push(Run { stage, deployment, agents, conditions });
            }
            for agent in agents {
                *is_deployed.entry(agent).or_default() |= runs.len() > count;
            }
        }
        let vault_sets = Arc::new(vault_sets);
        let out_of_stage = Arc::new(Conditions { is_out_of_stage: true, ..Conditions::default() });
        let undeployed = |base: &Conditions| {
            let vault_sets = if base.vaults.len() > 1 { vault_sets.clone() } else { Arc::default() };
            Arc::new(Conditions { vault_sets, ..base.clone() })
        };
        let chosen = stages.iter().zip(&plain).filter(|(stage, _)| stage.is_chosen);
        let chosen: Vec<_> = chosen.map(|(stage, base)| (stage.name.clone(), undeployed(base))).collect();
        for (agent, _) in self.definitions().filter(|(_, definition)| definition.kind.has_tools()) {
            let run = |(stage, conditions): (Option<Arc<str>>, Arc<Conditions>), agents| Run {
                stage,
                deployment: None,
                agents,
                conditions,
            };
            match is_deployed.get(&agent) {
                Some(true) => {}
                Some(false) => runs.push(run((None, out_of_stage.clone()), vec![agent])),
                None => runs.extend(chosen.iter().map(|stage| run(stage.clone(), self.with_delegates(agent.clone())))),
            }
        }
        runs
    }
}

/// A vault whose id is not known goes by its path.
fn vault_ids(deployment: &Reading, variables: &Variables) -> Vec<String> {
    let vaults = deployment.references[0].iter().filter(|reference| reference.wanted == FileKind::Vault);
    let written = vaults.map(|vault| vault.id.as_deref().unwrap_or(vault.written(&deployment.document)));
    written.map(|id| placeholders::expand(id, variables)).collect()
}

/// Nobody watches a deployment's runs, and only its own vaults serve them.
fn deployed(deployment: &Reading, base: &Conditions, vault_ids: &[String]) -> Conditions {
    let vault = |id: &String| {
        let unlisted =
            || Arc::new(Vault { id: Some(id.clone()), name: id.clone(), is_partial: true, ..Vault::default() });
        base.vaults.iter().find(|vault| vault.id.as_ref() == Some(id)).cloned().unwrap_or_else(unlisted)
    };
    let vaults = match (base.vaults.is_empty(), vault_ids.is_empty()) {
        (true, _) => Vec::new(),
        (false, true) => vec![Arc::default()],
        (false, false) => vault_ids.iter().map(vault).collect(),
    };
    let own = deployment.targets(0, FileKind::Environment).next();
    let own = own.map(|file| file.root().map_or(Environment::Unreadable, Environment::of).filled(&base.variables));
    Conditions {
        vaults,
        environment: own.or_else(|| base.environment.clone()),
        variables: base.variables.clone(),
        is_unattended: base.is_unattended || deployment.kind == FileKind::Deployment,
        ..Conditions::default()
    }
}
