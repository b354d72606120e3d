//! Explains the errors of a session or a deployment run, against what the files predict.

mod errors;
mod log;
mod runs;
mod waiting;

use serde_json::{Value, json};

use crate::text::counted;
use crate::{FileId, ReadError, Subject};
pub use runs::Explained;
use waiting::Call;

const MAX_FAILURES: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Failure {
    /// The agent or delegate that has the server, and an index into its servers.
    pub server: Option<(FileId, usize)>,
    pub title: String,
    pub kind: String,
    pub reported: String,
    pub count: usize,
    /// What the error means, what the files say about it, and what happens next.
    pub explanation: Vec<String>,
    /// The files and lines that make a tool ask.
    pub lines: Vec<(FileId, usize)>,
    /// A shell command that tells more. The explanation's last sentence is about it.
    pub command: Option<String>,
}

/// What went wrong in a log, a listing or a stream of events.
pub struct Events {
    /// The latest error of each kind, and how often that kind came.
    errors: Vec<(Value, usize)>,
    /// The calls that the session is parked on, if it is.
    parked: Option<Vec<Call>>,
    /// A sentence on each part of the text that is not explained.
    pub notes: Vec<String>,
}

impl Events {
    pub fn read(text: &str) -> Result<Self, ReadError> {
        let is_refusal = text.contains(errors::BLOCKED);
        let log = match log::read(text) {
            Err(reason) if !is_refusal || reason == ReadError::TooLarge => return Err(reason),
            read => read.unwrap_or_default(),
        };
        let (mut found, bare) = (Vec::new(), json!({ "message": errors::BLOCKED }));
        for event in &log.events {
            errors::collect(event, &mut found);
        }
        found.extend((found.is_empty() && is_refusal).then_some(&bare));
        let (mut titles, mut errors, mut left_out) = (Vec::new(), Vec::<(Value, usize)>::new(), 0);
        for error in found {
            let title = errors::title(error);
            match titles.iter().position(|known| *known == title) {
                // The latest of a kind says how it ended.
                Some(index) => errors[index] = (error.clone(), errors[index].1 + 1),
                None if titles.len() == MAX_FAILURES => left_out += 1,
                None => {
                    titles.push(title);
                    errors.push((error.clone(), 1));
                }
            }
        }
        let notes = [
            (log.damaged > 0).then(|| format!("Passed over {} of broken JSON.", counted(log.damaged, "piece"))),
            (left_out > 0).then(|| {
                format!(
                    "Only {MAX_FAILURES} kinds of failure are explained, which leaves out {}.",
                    counted(left_out, "error")
                )
            }),
        ];
        Ok(Self { errors, parked: waiting::parked(&log.events), notes: notes.into_iter().flatten().collect() })
    }

    /// `team` is the agent and its delegates.
    pub fn explain(&self, team: &[Subject]) -> Vec<Failure> {
        let errors = self.errors.iter().map(|(error, count)| errors::explain(error, *count, team));
        errors.chain(self.parked.iter().map(|calls| waiting::explain(calls, team))).collect()
    }
}

/// Refuses a text that has nothing to explain.
pub fn explain_events(text: &str, team: &[Subject]) -> Result<Vec<Failure>, ReadError> {
    Some(Events::read(text)?.explain(team)).filter(|failures| !failures.is_empty()).ok_or(ReadError::NoFailures)
}

fn server_named<'a>(team: &'a [Subject], name: &str) -> Option<(&'a Subject, usize)> {
    team.iter().find_map(|subject| Some((subject, subject.agent().server_named(name)?)))
}
