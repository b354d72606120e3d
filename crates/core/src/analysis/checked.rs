//! One file's results, kept from one analysis to the next.

use std::sync::Arc;

use super::Analysis;
use crate::Problem;
use crate::checks::{self, RunVerdict, Scope, TextVerdict};
use crate::files::Files;
use crate::project::{Conditions, Consulted, DefinitionId, Reading};

pub(super) struct Text {
    is_included: bool,
    pub verdict: TextVerdict,
    pub consulted: Consulted,
}

pub(super) struct Checked {
    pub reading: Arc<Reading>,
    pub text: Arc<Text>,
    /// For each definition, one for each of its runs. Runs with the same conditions share theirs.
    pub runs: Vec<Vec<Arc<RunVerdict>>>,
}

impl Checked {
    pub fn problems(&self) -> impl Iterator<Item = &Arc<Problem>> {
        let of_runs = self.runs.iter().flatten().flat_map(|verdict| &verdict.problems);
        self.text.verdict.problems.iter().flatten().chain(of_runs)
    }
}

impl Analysis {
    pub(super) fn scope<'a>(&'a self, reading: &'a Reading) -> Scope<'a> {
        Scope { reading, settings: &self.inputs.settings, facts: &self.inputs.facts, cache: &self.cache }
    }

    /// `reading` may be of another version than the project's, and is then checked in that one's place.
    pub(super) fn check(
        &self,
        files: &dyn Files,
        reading: &Arc<Reading>,
        earlier: Option<&Arc<Checked>>,
    ) -> Arc<Checked> {
        let (file, scope) = (reading.id(), self.scope(reading));
        let runs_of = |index| self.runs_of(&DefinitionId { file: file.clone(), index });
        let is_included = self.project.files.get(&file).is_some_and(|member| member.is_included());
        let same_text = earlier.filter(|earlier| Arc::ptr_eq(&earlier.reading.document, &reading.document));
        let same_reading = same_text.filter(|earlier| Arc::ptr_eq(&earlier.reading, reading));
        let kept = same_reading
            .filter(|earlier| earlier.text.is_included == is_included && earlier.text.consulted.still_holds(files));
        let has_same_runs = |(index, verdicts): (usize, &Vec<Arc<RunVerdict>>)| {
            verdicts.iter().map(|verdict| &verdict.conditions).eq(runs_of(index).map(|run| &run.conditions))
        };
        let text = match kept {
            Some(kept) if kept.runs.iter().enumerate().all(has_same_runs) => return kept.clone(),
            Some(kept) => kept.text.clone(),
            None => {
                let secrets = same_text.map(|earlier| earlier.text.verdict.secrets.clone());
                let (verdict, consulted) =
                    Consulted::during(files, |files| checks::of_text(scope, files, is_included, secrets));
                Arc::new(Text { is_included, verdict, consulted })
            }
        };
        let of_definition = |index: usize| {
            let kept = same_reading.map_or(&[][..], |earlier| &earlier.runs[index]);
            let (mut verdicts, mut distinct) = (Vec::new(), Vec::new());
            for run in runs_of(index) {
                let fits = |verdict: &&Arc<RunVerdict>| verdict.conditions == run.conditions;
                let verdict = distinct.iter().find(fits).cloned().unwrap_or_else(|| {
                    let fresh = || Arc::new(checks::in_run(scope, index, &run.conditions, &text.verdict));
                    let verdict = kept.iter().find(fits).cloned().unwrap_or_else(fresh);
                    distinct.push(verdict.clone());
                    verdict
                });
                verdicts.push(verdict);
            }
            verdicts
        };
        let runs = (0..reading.definitions.len()).map(of_definition).collect();
        Arc::new(Checked { reading: reading.clone(), text, runs })
    }

    pub(super) fn verdict_under(
        &self,
        checked: &Checked,
        index: usize,
        conditions: &Arc<Conditions>,
    ) -> Arc<RunVerdict> {
        let known = checked.runs[index].iter().find(|verdict| verdict.conditions == *conditions).cloned();
        known.unwrap_or_else(|| {
            Arc::new(checks::in_run(self.scope(&checked.reading), index, conditions, &checked.text.verdict))
        })
    }
}
