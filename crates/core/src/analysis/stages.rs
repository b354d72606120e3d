//! Each stage's facts, read from the files that `mcpform.toml` names, and the problems of those files and of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use mcpform_yaml::Document;
use rustc_hash::FxHashSet;

use super::{Analysis, Inputs, given};
use crate::connect::{Address, Credential, Listing, Vault, add_rows};
use crate::facts::Facts;
use crate::files::{self, FileId};
use crate::placeholders::Variables;
use crate::project::{Configuration, DefinitionId, Project, Run, StageFacts};
use crate::settings::{Mistake, MistakeKind};
use crate::{Problem, checks};

#[derive(Default)]
pub(super) struct Stages {
    /// One for each stage, or the given facts alone where there are no stages.
    pub facts: Vec<Facts>,
    /// What all this was read from.
    pub documents: Vec<Arc<Document>>,
    mistakes: Vec<Mistake>,
    /// With the index of their stage.
    faults: Vec<(usize, Problem)>,
}

fn documents(configuration: &Configuration) -> impl Iterator<Item = &Arc<Document>> {
    let named = configuration.stages.iter().flat_map(|stage| stage.credentials.iter().chain(&stage.environment));
    named.map(|(_, document)| document).chain([&configuration.document])
}

impl Stages {
    pub fn of(project: &Project, inputs: &Inputs, earlier: Option<&Arc<Self>>) -> Arc<Self> {
        let documents: Vec<Arc<Document>> = project.configuration.iter().flat_map(documents).cloned().collect();
        let is_same = |earlier: &&Arc<Self>| {
            !earlier.facts.is_empty() && earlier.documents.iter().map(Arc::as_ptr).eq(documents.iter().map(Arc::as_ptr))
        };
        if let Some(earlier) = earlier.filter(is_same) {
            return earlier.clone();
        }
        let mut stages = Self { documents, ..Self::default() };
        if let Some(configuration) = &project.configuration {
            for index in 0..configuration.stages.len() {
                stages.read(configuration, index, &inputs.facts);
            }
        }
        if stages.facts.is_empty() {
            stages.facts.push(inputs.facts.clone());
        }
        Arc::new(stages)
    }

    /// Given vaults come after the stage's own. A given environment or variable takes the place of the stage's.
    fn read(&mut self, configuration: &Configuration, index: usize, given: &Facts) {
        let (files, entry) = (&configuration.stages[index], &configuration.file.stages[index]);
        let mut facts = Facts { vaults: Vec::new(), variables: entry.variables.clone(), ..given.clone() };
        for (written, document) in &files.credentials {
            let file = FileId::of(document);
            match given::credentials(document.text(), &file, files::file_name(&file), given.now) {
                Ok((listing, faults)) => {
                    add_rows(&mut facts.vaults, &listing, None);
                    let secrets = listing.dropped_secrets.then(|| checks::listing_with_secrets(&file));
                    self.faults.extend(faults.into_iter().chain(secrets).map(|fault| (index, fault)));
                }
                Err(error) => self.mistakes.push(Mistake::at(written, MistakeKind::Unreadable(error))),
            }
        }
        let vaults = given.vaults.iter().map(|vault| (**vault).clone()).collect();
        add_rows(&mut facts.vaults, &Listing { vaults, ..Listing::default() }, None);
        if let Some((written, document)) = &files.environment {
            match given::environment(document.name(), document.text()) {
                Ok((environment, faults)) => {
                    facts.environment.get_or_insert(environment);
                    self.faults.extend(faults.into_iter().map(|fault| (index, fault)));
                }
                Err(error) => self.mistakes.push(Mistake::at(written, MistakeKind::Unreadable(error))),
            }
        }
        facts.variables.extend(given.variables.clone());
        facts.secret_variables.extend(facts.new_secret_variables(&[]));
        self.facts.push(facts);
    }

    pub fn with_deployments<'a>(&'a self, project: &'a Project, inputs: &Inputs) -> Vec<StageFacts<'a>> {
        let stage = |(index, facts): (usize, &'a Facts)| {
            let configuration = project.configuration.as_ref();
            let name =
                configuration.and_then(|found| found.file.stages.get(index)).map(|stage| stage.name.text.as_str());
            StageFacts {
                name: name.map(Arc::from),
                deployments: configuration.and_then(|found| found.stages.get(index)?.deployments.as_ref()),
                is_chosen: inputs.settings.stage.as_deref().is_none_or(|chosen| name == Some(chosen)),
                facts,
            }
        };
        self.facts.iter().enumerate().map(stage).collect()
    }
}

/// A problem, the stage that it was found in, and the run if it is about one.
type OfGiven<'a> = (Arc<Problem>, Option<Arc<str>>, Option<&'a Run>);

impl Analysis {
    /// With any of these, the settings are not all in force, and no verdict can be trusted.
    pub fn settings_problems(&self) -> Vec<Problem> {
        let Some(configuration) = &self.project.configuration else { return Vec::new() };
        let is_run = |path: &String| {
            let member = self.project.files.get(path.as_str());
            member.is_some_and(|member| member.kind().starts_runs())
        };
        let selections = configuration.stages.iter().flat_map(|stage| &stage.selections);
        let idle = selections.filter(|(_, paths)| !paths.is_empty() && !paths.iter().any(is_run));
        let idle = idle.map(|(written, _)| Mistake::at(written, MistakeKind::NoDeployment));
        let mistakes = configuration.mistakes.iter().chain(&self.stages.mistakes).cloned().chain(idle);
        checks::settings_problems(configuration, mistakes)
    }

    pub(super) fn problems_of_given(&self) -> Vec<OfGiven<'_>> {
        let of_pins = self.project.pins.as_deref().and_then(checks::unreadable_pins);
        let mut found: Vec<OfGiven<'_>> =
            self.settings_problems().into_iter().chain(of_pins).map(|problem| (problem.into(), None, None)).collect();
        let mut add = |problem: Problem, stage: &Option<Arc<str>>, run| {
            found.extend(
                checks::at_level(problem, &self.inputs.settings).map(|problem| (problem.into(), stage.clone(), run)),
            );
        };
        if let Some(configuration) = &self.project.configuration {
            let of_texts = self.checked.values().flat_map(|checked| &checked.text.verdict.used_exceptions);
            let verdicts = self.checked.values().flat_map(|checked| checked.runs.iter().flatten());
            let used = of_texts.chain(verdicts.flat_map(|verdict| &verdict.used_exceptions));
            let used = self.inputs.settings.stage.is_none().then(|| used.copied().collect());
            for one in checks::unused_exceptions(configuration, used.as_ref()) {
                add(one, &None, None);
            }
        }
        let stages = self.stages.with_deployments(&self.project, &self.inputs);
        for (index, stage) in stages.iter().enumerate().filter(|(_, stage)| stage.is_chosen) {
            // An environment that is also a definition has been checked as one.
            let faults = self
                .stages
                .faults
                .iter()
                .filter(|(own, fault)| *own == index && !self.checked.contains_key(&fault.location.file));
            for (_, fault) in faults {
                add(fault.clone(), &stage.name, None);
            }
            if !stage.facts.vaults.is_empty() {
                let problems = checks::vault_problems(&stage.facts.vaults, &self.addresses_in(&stage.name));
                for problem in problems {
                    add(problem, &stage.name, None);
                }
            }
        }
        let mut seen = FxHashSet::default();
        for run in self.runs.iter().filter(|run| seen.insert(Arc::as_ptr(&run.conditions))) {
            for problem in checks::blocked_credential_hosts(&run.conditions) {
                add(problem, &run.stage, Some(run));
            }
        }
        found
    }

    /// Of each stage that is checked. A project with no stages has one, with no name.
    pub(crate) fn stage_variables(&self) -> Vec<(Option<&str>, &Variables)> {
        let names = self.stage_names().into_iter().map(Some).chain([None]);
        let is_chosen = |name: &Option<&str>| {
            name.zip(self.inputs.settings.stage.as_deref()).is_none_or(|(own, chosen)| own == chosen)
        };
        names
            .zip(&self.stages.facts)
            .filter(|(name, _)| is_chosen(name))
            .map(|(name, facts)| (name, &facts.variables))
            .collect()
    }

    pub(crate) fn stage_environment(&self, stage: Option<&str>) -> Option<&Arc<Document>> {
        let index = self.stage_names().into_iter().position(|name| Some(name) == stage)?;
        Some(&self.project.configuration.as_ref()?.stages[index].environment.as_ref()?.1)
    }

    /// The credentials that match no server, each once with its vault. `None` where no vaults are given.
    pub fn unused_credentials(&self) -> Option<Vec<(&Vault, &Credential)>> {
        let stages = self.stages.with_deployments(&self.project, &self.inputs);
        let given: Vec<_> = stages.iter().filter(|stage| stage.is_chosen && !stage.facts.vaults.is_empty()).collect();
        let mut unused_in: BTreeMap<_, (Vec<_>, usize)> = BTreeMap::new();
        for stage in &given {
            for found in checks::unused_credentials(&stage.facts.vaults, &self.addresses_in(&stage.name)) {
                unused_in.entry((&found.1.file, found.1.line, found.1.key.written())).or_default().0.push(found);
            }
            for row in stage.facts.vaults.iter().flat_map(|vault| &vault.credentials) {
                unused_in.entry((&row.file, row.line, row.key.written())).or_default().1 += 1;
            }
        }
        // A vault may serve several stages.
        let unused =
            unused_in.into_values().filter(|(found, stages)| found.len() == *stages).map(|(found, _)| found[0]);
        (!given.is_empty()).then(|| unused.collect())
    }

    /// Of every server that a run of this stage has, each once.
    fn addresses_in(&self, stage: &Option<Arc<str>>) -> Vec<&Address> {
        let mut seen = FxHashSet::default();
        let verdicts = self
            .verdicts()
            .filter(|(_, run, _)| run.stage == *stage || (run.stage.is_none() && !run.conditions.is_out_of_stage));
        let addresses = verdicts.flat_map(|(.., verdict)| &verdict.connections).map(|connection| &connection.address);
        addresses.filter(|address| seen.insert(address.normalized())).collect()
    }

    /// For each agent and each of its runs.
    pub(crate) fn verdicts(&self) -> impl Iterator<Item = (&DefinitionId, &Run, &checks::RunVerdict)> {
        self.runs_of.iter().flat_map(move |(agent, runs)| {
            let verdicts = self.checked.get(&agent.file).and_then(|checked| checked.runs.get(agent.index));
            let pairs = runs.iter().zip(verdicts.into_iter().flatten());
            pairs.map(move |(run, verdict)| (agent, &self.runs[*run], &**verdict))
        })
    }
}
