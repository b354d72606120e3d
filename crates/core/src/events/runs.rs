//! Events do not say which file their agent came from. In a project, each failure is set against every run that fits it.

use super::{Events, Failure, errors, waiting};
use crate::connect::Network;
use crate::project::Run;
use crate::text::distinct;
use crate::usage::{self, distinct_files};
use crate::{Analysis, FileId, Subject};

/// One explanation of a failure, and whom it holds for. Both lists are empty if the project has nothing to add.
pub struct Explained {
    pub failure: Failure,
    pub agents: Vec<FileId>,
    pub stages: Vec<String>,
}

impl Events {
    pub fn explain_in<'a>(&self, analysis: &Analysis, runs: impl Iterator<Item = &'a Run>) -> Vec<Explained> {
        let subjects: Vec<Subject> = runs.flat_map(|run| usage::team(analysis, run)).collect();
        let those = |test: &dyn Fn(&Subject) -> bool| subjects.iter().filter(|subject| test(subject)).collect();
        let mut all = Vec::new();
        for (error, count) in &self.errors {
            let concerned = match error["mcp_server_name"].as_str() {
                Some(name) => those(&|subject| subject.agent().server_named(name).is_some()),
                None if errors::is_blocked(error) => {
                    those(&|subject| subject.connections().iter().any(|one| one.network == Network::Blocked))
                }
                None => Vec::new(),
            };
            all.extend(merged(concerned, &subjects, |team| errors::explain(error, *count, team)));
        }
        if let Some(calls) = &self.parked {
            let waits = |subject: &Subject| calls.iter().any(|call| call.cause_in(subject).is_some_and(|one| one.fits));
            all.extend(merged(those(&waits), &subjects, |team| waiting::explain(calls, team)));
        }
        all
    }
}

/// Each distinct explanation once. With nobody `concerned`, there is one for `everybody` together.
fn merged(concerned: Vec<&Subject>, everybody: &[Subject], explain: impl Fn(&[Subject]) -> Failure) -> Vec<Explained> {
    let mut groups: Vec<(Failure, Vec<&Subject>)> = Vec::new();
    for subject in concerned {
        let failure = Failure { server: None, ..explain(std::slice::from_ref(subject)) };
        match groups.iter_mut().find(|(known, _)| *known == failure) {
            Some((_, subjects)) => subjects.push(subject),
            None => groups.push((failure, vec![subject])),
        }
    }
    groups.extend(groups.is_empty().then(|| (explain(everybody), Vec::new())));
    let explained = |(failure, subjects): (Failure, Vec<&Subject>)| {
        let stages = distinct(subjects.iter().filter_map(|subject| subject.run.as_ref()?.stage.as_deref()));
        let agents = distinct_files(&subjects.iter().map(|subject| subject.reading.id()).collect::<Vec<_>>());
        Explained { failure, agents, stages: stages.into_iter().map(str::to_owned).collect() }
    };
    groups.into_iter().map(explained).collect()
}
