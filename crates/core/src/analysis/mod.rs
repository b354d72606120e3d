//! A project with its runs and its problems. This is the one entry point of the page and the CLI.

mod checked;
mod coverage;
mod findings;
pub mod given;
mod stages;
mod subject;

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use mcpform_yaml::Document;
use rustc_hash::FxBuildHasher;

use crate::checks::Cache;
use crate::facts::{Facts, list_key};
use crate::files::{FileId, FileMap, Files, Lookup, Overlay};
use crate::parallel;
use crate::project::{DefinitionId, Project, Run, Search};
use crate::settings::Settings;
use checked::Checked;
pub use coverage::Unchecked;
pub use findings::Finding;
use stages::Stages;
pub use subject::Subject;

/// All that a verdict depends on besides the files.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    pub settings: Settings,
    pub facts: Facts,
}

/// For each definition, indices into the runs.
type RunIndex = IndexMap<DefinitionId, Vec<usize>, FxBuildHasher>;

#[derive(Default)]
pub struct Analysis {
    pub project: Project,
    /// With what `mcpform.toml` adds.
    pub inputs: Inputs,
    runs: Arc<Vec<Run>>,
    /// By file, and in the order of its text.
    pub findings: Vec<Finding>,
    /// The files that `findings` are about, if that is not all of them.
    narrowed: Option<BTreeSet<FileId>>,
    runs_of: Arc<RunIndex>,
    checked: FileMap<Arc<Checked>>,
    cache: Cache,
    stages: Arc<Stages>,
}

impl Analysis {
    /// Whatever `earlier` worked out is kept, unless something that it was worked out from has changed.
    pub fn of(files: &(dyn Files + Sync), search: &Search, given: &Inputs, earlier: &Self) -> Self {
        let project = Project::load(files, search, &earlier.project);
        let inputs = completed(given, &project);
        let is_comparable = inputs == earlier.inputs;
        let stages = Stages::of(&project, &inputs, is_comparable.then_some(&earlier.stages));
        let runs =
            project.runs(&stages.with_deployments(&project, &inputs), &inputs.facts, inputs.settings.is_unattended);
        // Most edits change no run, and then the earlier index still holds.
        let (runs, runs_of) = if *earlier.runs == runs {
            (earlier.runs.clone(), earlier.runs_of.clone())
        } else {
            let runs_of = Arc::new(index_runs(&runs));
            (Arc::new(runs), runs_of)
        };
        let mut analysis = Self { project, inputs, runs, runs_of, stages, ..Self::default() };
        let members: Vec<_> = analysis.project.files.iter().collect();
        let checked = parallel::map(&members, |(file, member)| {
            let earlier = earlier.checked.get(*file).filter(|_| is_comparable);
            ((*file).clone(), analysis.check(files, &member.reading, earlier))
        });
        analysis.checked.extend(checked);
        analysis.findings = analysis.gather(None);
        analysis
    }

    /// Of one file and all that it refers to.
    pub fn of_file(document: &Arc<Document>, files: &(dyn Files + Sync), inputs: &Inputs) -> Self {
        let search = Search { named: vec![document.name().to_string()], ..Search::default() };
        Self::of(&Overlay { documents: std::slice::from_ref(document), files }, &search, inputs, &Self::default())
    }

    /// Whether the report is about this file.
    pub fn covers(&self, file: &FileId) -> bool {
        self.narrowed.as_ref().is_none_or(|files| files.contains(file))
    }

    pub fn findings_in(&self, file: &str) -> &[Finding] {
        let start = self.findings.partition_point(|finding| *finding.location.file < *file);
        let length = self.findings[start..].partition_point(|finding| *finding.location.file == *file);
        &self.findings[start..start + length]
    }

    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    pub fn runs_of<'a>(&'a self, agent: &DefinitionId) -> impl Iterator<Item = &'a Run> + use<'a> {
        self.run_indices(agent).iter().map(|index| &self.runs[*index])
    }

    fn run_indices(&self, agent: &DefinitionId) -> &[usize] {
        self.runs_of.get(agent).map_or(&[], Vec::as_slice)
    }

    pub fn stage_names(&self) -> Vec<&str> {
        let stages = self.project.configuration.iter().flat_map(|configuration| &configuration.file.stages);
        stages.map(|stage| stage.name.text.as_str()).collect()
    }

    /// The values of variables that are secret, in any stage.
    pub fn secret_values(&self) -> impl Iterator<Item = &str> {
        self.stages.facts.iter().flat_map(Facts::secret_values)
    }

    /// Every file that went into it: definitions, prompts, lock files and settings.
    pub fn files_used(&self) -> BTreeSet<FileId> {
        let consulted = self.checked.values().flat_map(|checked| checked.text.consulted.opened());
        let opened =
            consulted.filter_map(|lookup| if let Lookup::File(document) = lookup { Some(document) } else { None });
        let pins = self.project.pins.iter().map(|pins| &pins.document);
        let documents = opened.chain(&self.stages.documents).chain(self.project.lock_files()).chain(pins);
        documents.map(|document| FileId::of(document)).chain(self.project.files.keys().cloned()).collect()
    }
}

fn index_runs(runs: &[Run]) -> RunIndex {
    let mut runs_of = RunIndex::default();
    for (index, run) in runs.iter().enumerate() {
        for agent in &run.agents {
            runs_of.entry(agent.clone()).or_default().push(index);
        }
    }
    runs_of.sort_keys();
    runs_of
}

/// Adds the project's settings and pinned tools.
fn completed(given: &Inputs, project: &Project) -> Inputs {
    let mut inputs = given.clone();
    if let Some(configuration) = &project.configuration {
        inputs.settings = given.settings.added_to(&configuration.file);
    }
    // A tool list that was given for a name also serves that server's URL, whatever another agent calls it.
    let servers = project.definitions().flat_map(|(_, definition)| &definition.agent.servers);
    for server in servers.take_while(|_| !given.facts.tool_lists.is_empty()) {
        if let Some((list, url)) = given.facts.tool_lists.get(server.name.or_empty()).zip(server.url.get()) {
            inputs.facts.tool_lists.entry(list_key(url)).or_insert_with(|| list.clone());
        }
    }
    for (key, list) in project.pins.iter().flat_map(|pins| &pins.lists) {
        if inputs.facts.tool_lists.get(key).is_none_or(|known| known.origin > list.origin) {
            inputs.facts.tool_lists.insert(key.clone(), list.clone());
        }
    }
    inputs
}
