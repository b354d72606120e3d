//! One difference for each cause, with its place and whom it reaches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::side::Side;
use crate::kind::FileKind;
use crate::text::{counted, shown};
use crate::{Analysis, FileId, Location};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Widens,
    Narrows,
    /// Not about access.
    Other,
}

impl Direction {
    pub fn name(self) -> &'static str {
        ["widening", "narrowing", "other"][self as usize]
    }

    pub fn heading(self) -> &'static str {
        ["Gains", "Loses", "Other changes"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub direction: Direction,
    /// A server's name in backticks, or a word such as "Built-in".
    pub subject: String,
    pub text: String,
    /// Of a changed prompt or value: its lines that differ, each after `- ` or `+ `.
    pub lines: Vec<String>,
    /// In the new version, or in the old for what is gone.
    pub path: String,
    pub line: usize,
    pub agents: Vec<String>,
    pub deployments: Vec<String>,
    /// How many of `agents` it reaches in a run on a schedule.
    pub scheduled: usize,
}

impl Difference {
    /// Whom it reaches, unless that is only the file that it is in.
    pub fn reach(&self) -> Option<String> {
        let agents = match &self.agents[..] {
            [] => None,
            [only] if *only == self.path => None,
            [only] => Some(shown(only)),
            several => Some(counted(several.len(), "agent")),
        };
        let runs = match self.scheduled {
            0 if self.agents.is_empty() && !self.deployments.iter().all(|file| *file == self.path) => {
                Some(counted(self.deployments.len(), "deployment"))
            }
            0 => None,
            _ if self.agents.len() == 1 => Some("scheduled".to_owned()),
            count => Some(format!("{count} scheduled")),
        };
        Some(agents.into_iter().chain(runs).collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    }
}

/// A location, with the index of its side.
pub(super) type Place = (usize, Location);

struct Note {
    direction: Direction,
    subject: String,
    text: String,
    lines: Vec<String>,
    place: Place,
    /// The file whose comparison found it, with its side.
    owner: Option<(usize, FileId)>,
}

pub(super) struct Changes<'a> {
    sides: &'a [Side<'a>; 2],
    owner: Option<(usize, FileId)>,
    notes: Vec<Note>,
}

/// An agent, and the deployment that runs it. Either may be unknown.
type Reached<'a> = (Option<&'a FileId>, Option<&'a FileId>);

/// For each agent, include, deployment and environment.
fn reach_of(analysis: &Analysis) -> HashMap<&str, Vec<Reached<'_>>> {
    let mut reach: HashMap<&str, Vec<Reached<'_>>> = HashMap::new();
    for run in analysis.runs() {
        let deployment = run.deployment.as_ref();
        let own = deployment.map(|file| &analysis.project.files[file].reading);
        let environments = own.into_iter().flat_map(|own| own.targets(0, FileKind::Environment));
        let of_stage = analysis.stage_environment(run.stage.as_deref()).filter(|_| deployment.is_none());
        let shared = environments.chain(of_stage).map(|file| &**file.name()).chain(deployment.map(|file| &**file));
        for file in shared {
            let agents = run.agents.iter().map(|agent| Some(&agent.file)).chain([None]);
            reach.entry(file).or_default().extend(agents.map(|agent| (agent, deployment)));
        }
        for agent in &run.agents {
            let included = analysis.project.definition(agent).into_iter().flat_map(|found| found.included());
            for file in included.map(|file| &**file.name()).chain([&*agent.file]) {
                reach.entry(file).or_default().push((Some(&agent.file), deployment));
            }
        }
    }
    reach
}

fn is_scheduled(analysis: &Analysis, deployment: &FileId) -> bool {
    analysis.project.files[deployment].reading.document.root().is_some_and(|root| root.given("schedule").is_some())
}

impl<'a> Changes<'a> {
    pub fn new(sides: &'a [Side<'a>; 2]) -> Self {
        Self { sides, owner: None, notes: Vec::new() }
    }

    /// What is added from now on reaches the runs that this file is a part of.
    pub fn reach(&mut self, side: usize, file: FileId) {
        self.owner = Some((side, file));
    }

    pub fn reach_nobody(&mut self) {
        self.owner = None;
    }

    pub fn add(&mut self, direction: Direction, subject: &str, text: String, place: Place) {
        self.add_lines(direction, subject, text, place, Vec::new());
    }

    pub fn add_lines(&mut self, direction: Direction, subject: &str, text: String, place: Place, lines: Vec<String>) {
        self.notes.push(Note { direction, subject: subject.to_owned(), text, lines, place, owner: self.owner.clone() });
    }

    /// An empty one, which may be absorbed or dropped.
    pub fn part(&self) -> Self {
        Self { notes: Vec::new(), owner: self.owner.clone(), ..*self }
    }

    pub fn absorb(&mut self, part: Self) {
        self.notes.extend(part.notes);
    }

    pub fn key(&self, side: usize, path: &str) -> String {
        self.sides[side].key(path)
    }

    pub fn len(&self) -> usize {
        self.notes.len()
    }

    pub fn finish(self) -> Vec<Difference> {
        if self.notes.is_empty() {
            return Vec::new();
        }
        let (mut causes, mut documents) = (BTreeMap::<_, Vec<&Note>>::new(), HashMap::new());
        for note in &self.notes {
            let (side, Location { file, span }) = &note.place;
            let entry = documents.entry((*side, file.clone()));
            let (path, _) = entry.or_insert_with(|| (self.sides[*side].key(file), self.sides[*side].document(file)));
            causes.entry((note.direction, path.clone(), span.start, &note.subject, &note.text)).or_default().push(note);
        }
        let mut indexes = HashMap::new();
        let reach = self.sides.each_ref().map(|side| reach_of(&side.analysis));
        let difference = |((direction, path, offset, ..), notes): ((_, _, usize, _, _), Vec<&Note>)| {
            let Note { subject, text, lines, place: (side, location), .. } = notes[0];
            let index = || documents[&(*side, location.file.clone())].1.as_ref().map(|document| document.lines());
            let line = indexes.entry((*side, location.file.clone())).or_insert_with(index).as_ref();
            let [mut agents, mut deployments, mut scheduled] = [const { BTreeSet::new() }; 3];
            let owners: BTreeSet<_> = notes.iter().filter_map(|note| note.owner.as_ref()).collect();
            for (index, file) in owners {
                let side = &self.sides[*index];
                for (agent, deployment) in reach[*index].get(&**file).into_iter().flatten() {
                    let is_scheduled = deployment.is_some_and(|file| is_scheduled(&side.analysis, file));
                    agents.extend(agent.map(|file| side.key(file)));
                    scheduled.extend(agent.filter(|_| is_scheduled).map(|file| side.key(file)));
                    deployments.extend(deployment.map(|file| side.key(file)));
                }
            }
            Difference {
                direction,
                subject: subject.clone(),
                text: text.clone(),
                lines: lines.clone(),
                path,
                line: line.map_or(1, |index| index.line(offset)),
                agents: agents.into_iter().collect(),
                deployments: deployments.into_iter().collect(),
                scheduled: scheduled.len(),
            }
        };
        causes.into_iter().map(difference).collect()
    }
}
