//! Each problem once, with the stages, deployments and agents that it holds for.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Analysis;
use crate::Problem;
use crate::files::{FileId, Files, Places};
use crate::project::{DefinitionId, Run};
use crate::text::{distinct, listed, shown};

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub problem: Arc<Problem>,
    /// Empty where it holds for every stage.
    pub stages: Vec<Arc<str>>,
    /// This and `agents` are empty where it holds however its file is used.
    pub deployments: Vec<FileId>,
    pub agents: Vec<FileId>,
}

impl Deref for Finding {
    type Target = Problem;

    fn deref(&self) -> &Problem {
        &self.problem
    }
}

impl From<Arc<Problem>> for Finding {
    fn from(problem: Arc<Problem>) -> Self {
        Self { problem, stages: Vec::new(), deployments: Vec::new(), agents: Vec::new() }
    }
}

impl Finding {
    /// A sentence, or nothing where it always holds.
    pub fn scope(&self) -> String {
        fn part<T: Deref<Target = str>>(names: &[T], words: [&str; 3]) -> Option<String> {
            let [before, one, many] = words;
            let after = if names.len() == 1 { one } else { many };
            (!names.is_empty()).then(|| format!(" {before}{}{after}", listed(names.iter().map(|name| &**name), "and")))
        }
        let is_own = self.agents == [self.location.file.clone()];
        let parts = [
            part(&self.agents, ["for ", "", ""]).filter(|_| !is_own),
            part(&self.stages, [if self.stages.len() == 1 { "in stage " } else { "in stages " }, "", ""]),
            part(&self.deployments, ["as run by ", "", ""]),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        if parts.is_empty() { String::new() } else { format!("This holds{}.", parts.join(",")) }
    }

    /// Everything in one paragraph, for formats that have one field.
    pub fn full_message(&self) -> String {
        format!("{} {}", self.problem.full_message(), self.scope()).trim_end().to_owned()
    }
}

/// One time that a check came upon a problem.
#[derive(Clone)]
pub(super) struct Sighting<'a> {
    pub problem: &'a Arc<Problem>,
    /// The definition that was being checked. `None` for a problem of what is given.
    pub owner: Option<DefinitionId>,
    pub stage: Option<&'a Arc<str>>,
    pub run: Option<&'a Run>,
}

impl Sighting<'_> {
    fn label(&self) -> String {
        match (self.stage, self.run.and_then(|run| run.deployment.as_ref()), &self.owner) {
            (Some(stage), ..) => format!("In {}", shown(stage)),
            (_, Some(file), _) | (.., Some(DefinitionId { file, .. })) => format!("For {}", shown(file)),
            _ => "Also".into(),
        }
    }
}

/// The files that were named, and what those lead to.
pub(super) struct Focus<'a> {
    is_named: &'a dyn Fn(&FileId) -> bool,
    reached: BTreeSet<FileId>,
    /// Reached other than through a deployment, so that all of their runs count.
    whole: BTreeSet<FileId>,
}

impl Focus<'_> {
    fn takes(&self, sighting: &Sighting<'_>) -> bool {
        let deployment = sighting.run.and_then(|run| run.deployment.as_ref());
        let owner = sighting.owner.as_ref().map(|owner| &owner.file);
        (self.is_named)(&sighting.problem.location.file)
            || deployment.is_some_and(self.is_named)
            || owner.is_some_and(|file| {
                self.whole.contains(file) || (sighting.run.is_none() && self.reached.contains(file))
            })
    }
}

impl Analysis {
    /// Keeps what bears on these files and folders: their own problems, and those of all that they include or run.
    pub fn narrow(&mut self, files: &dyn Files, paths: &[String]) {
        let places = Places::of(files, paths);
        let is_named = |file: &FileId| places.hold(file);
        let closure = |through_deployments: bool| {
            let (mut reached, mut pending) =
                (BTreeSet::new(), Vec::from_iter(self.project.files.keys().filter(|file| is_named(file)).cloned()));
            while let Some(file) = pending.pop() {
                let member = self.project.files.get(&file).filter(|_| reached.insert(file.clone()));
                let followed = member.filter(|member| through_deployments || !member.kind().starts_runs());
                pending.extend(
                    followed.into_iter().flat_map(|member| member.reading.leads_to()).map(|next| FileId::of(next)),
                );
            }
            reached
        };
        // Every verdict rests on the pinned tools.
        let is_pins = |file: &FileId| self.project.pins.iter().any(|pins| **pins.document.name() == **file);
        let is_reported = |file: &FileId| is_named(file) || is_pins(file);
        let focus = Focus { is_named: &is_reported, reached: closure(true), whole: closure(false) };
        self.findings = self.gather(Some(&focus));
        self.narrowed = Some(focus.reached);
    }

    fn sightings(&self) -> Vec<Sighting<'_>> {
        let mut sightings = Vec::new();
        for (file, checked) in self.checked.iter().filter(|(_, checked)| checked.problems().next().is_some()) {
            for (index, (of_text, verdicts)) in checked.text.verdict.problems.iter().zip(&checked.runs).enumerate() {
                let owner = DefinitionId { file: file.clone(), index };
                let of_runs = self.runs_of(&owner).zip(verdicts);
                let of_runs =
                    of_runs.flat_map(|(run, verdict)| verdict.problems.iter().map(move |problem| (problem, Some(run))));
                sightings.extend(of_text.iter().map(|problem| (problem, None)).chain(of_runs).map(|(problem, run)| {
                    Sighting {
                        problem,
                        owner: Some(owner.clone()),
                        stage: run.and_then(|run: &Run| run.stage.as_ref()),
                        run,
                    }
                }));
            }
        }
        sightings
    }

    pub(super) fn gather(&self, focus: Option<&Focus<'_>>) -> Vec<Finding> {
        let of_given = self.problems_of_given();
        let of_given = of_given.iter().map(|(problem, stage, run)| Sighting {
            problem,
            owner: None,
            stage: stage.as_ref(),
            run: *run,
        });
        let mut groups: IndexMap<_, Vec<Sighting<'_>>, FxBuildHasher> = IndexMap::default();
        for sighting in self.sightings().into_iter().chain(of_given) {
            groups.entry(sighting.problem.identity()).or_default().push(sighting);
        }
        groups.retain(|_, group| focus.is_none_or(|focus| group.iter().any(|sighting| focus.takes(sighting))));
        let mut findings: Vec<Finding> = groups.values().map(|group| self.merge(group)).collect();
        findings.sort_by(|a, b| a.identity().cmp(&b.identity()));
        findings
    }

    fn merge(&self, group: &[Sighting<'_>]) -> Finding {
        let first = &group[0];
        let includers =
            self.project.files.get(&first.problem.location.file).map_or(&[][..], |member| &member.includers);
        let owners: FxHashSet<&DefinitionId> = group.iter().filter_map(|sighting| sighting.owner.as_ref()).collect();
        let is_own = owners.iter().any(|owner| owner.file == first.problem.location.file);
        let is_in_all_includers = is_own || owners.len() >= includers.len();
        let run_count: usize = owners.iter().map(|owner| self.run_indices(owner).len()).sum();
        let is_in_all_runs = first.run.is_none() || (group.len() >= run_count && !first.problem.is_about_run);
        let mut finding = Finding::from(merged_problem(group, is_in_all_includers));
        if is_in_all_includers && is_in_all_runs && first.owner.is_some() {
            return finding;
        }
        finding.agents = distinct(owners.into_iter().map(|owner| owner.file.clone()));
        if !is_in_all_runs || first.owner.is_none() {
            finding.stages = distinct(group.iter().filter_map(|sighting| sighting.stage.cloned()));
            finding.deployments = distinct(group.iter().filter_map(|sighting| sighting.run?.deployment.clone()));
        }
        if finding.stages.len() == self.stages.facts.len() {
            finding.stages.clear();
        }
        finding
    }
}

/// A fix is kept only if it suits every use of the file. Where the advice differs, each version is given.
fn merged_problem(group: &[Sighting<'_>], is_in_all_includers: bool) -> Arc<Problem> {
    const MAX_HELPS: usize = 3;
    let first = group[0].problem;
    let is_alike = |other: &Sighting<'_>| other.problem.help == first.help && other.problem.fixes == first.fixes;
    if (is_in_all_includers || first.fixes.is_empty()) && group[1..].iter().all(is_alike) {
        return first.clone();
    }
    let mut problem = (**first).clone();
    problem.fixes.retain(|fix| is_in_all_includers && group.iter().all(|other| other.problem.fixes.contains(fix)));
    let mut seen = FxHashSet::default();
    let versions: Vec<_> =
        group.iter().filter(|sighting| seen.insert(&sighting.problem.help)).take(MAX_HELPS).collect();
    if versions.len() > 1 {
        let helps: Vec<String> = versions.iter().map(|one| format!("{}: {}", one.label(), one.problem.help)).collect();
        problem.help = helps.join(" ");
    }
    Arc::new(problem)
}
