//! What a change grants and takes away. Order, format, place and spelt-out defaults make no difference.
//!
//! What cannot be read counts as a gain if it has changed, and as nothing if it has not.

mod agent;
mod changes;
mod deployment;
mod environment;
mod fields;
mod links;
mod mending;
mod pair;
mod pairing;
mod pins;
mod policy;
pub mod report;
mod servers;
mod settings;
mod side;
mod tools;
mod values;
mod variables;
mod web_tools;

use std::sync::Arc;

use mcpform_yaml::Document;

use crate::kind::FileKind;
use crate::text::shown;
use crate::{Analysis, Inputs, ReadError};
use changes::Changes;
pub use changes::{Difference, Direction};
use pair::{Half, Pair};
use pairing::{Moves, Unit};
use side::Side;
pub use side::Version;
pub use values::changed_lines;

pub struct Review {
    /// Gains first, each kind in the order of its files.
    pub differences: Vec<Difference>,
    /// Of both sides' variables, for a report to mask.
    pub secret_values: Vec<String>,
    pub stages: Vec<String>,
    /// Of two files, the one that cannot be read and differs from the other, and why.
    pub unreadable: Option<(usize, ReadError)>,
}

impl Review {
    /// `earlier` is any analysis of the new side, and only spares work.
    pub fn of_projects(versions: [Version<'_>; 2], inputs: &Inputs, earlier: &Analysis) -> Self {
        let sides = Side::of_projects(versions, inputs, earlier);
        let (pairs, moves) = pairing::of_projects(&sides);
        let mut changes = Changes::new(&sides);
        settings::compare_all(&mut changes, &sides, &moves);
        pins::compare(&mut changes, &sides);
        side::compare_sight(&mut changes, &sides);
        Self::of(changes, &sides, &pairs, &moves)
    }

    /// Two files, with the includes, delegates and environment that both lead to. An empty one is nothing yet.
    pub fn of_files(versions: [Version<'_>; 2], leads: [Arc<Document>; 2], inputs: &Inputs) -> Self {
        let sides = Side::of_files(versions, leads, inputs);
        let (pairs, moves) = (pairing::of_leads(&sides), Moves::new());
        let mut changes = Changes::new(&sides);
        if sides.iter().all(|side| side.lead().is_some_and(|lead| lead.kind == FileKind::Settings)) {
            let [old, new] = sides.each_ref().map(|side| side.lead().map(|lead| lead.document.clone()));
            settings::compare(&mut changes, [old, new], &moves);
        }
        let documents = sides.each_ref().map(|side| side.lead().map(|lead| &*lead.document));
        let differ = documents[0].zip(documents[1]).is_some_and(|(old, new)| !values::same_text(old, new));
        let fault = |side: usize| Some((side, mending::fault(documents[side]?)?));
        let unreadable = if differ { fault(1).or_else(|| fault(0)) } else { None };
        Self { unreadable, ..Self::of(changes, &sides, &pairs, &moves) }
    }

    fn of(mut changes: Changes<'_>, sides: &[Side<'_>; 2], pairs: &[[Option<Unit<'_>>; 2]], moves: &Moves) -> Self {
        for units in pairs {
            compare(&mut changes, sides, units, moves);
        }
        variables::compare(&mut changes, sides);
        side::mention_mended(&mut changes, sides);
        let analyses = || sides.iter().map(|side| &side.analysis);
        Self {
            differences: changes.finish(),
            secret_values: analyses().flat_map(Analysis::secret_values).map(str::to_owned).collect(),
            stages: analyses().flat_map(Analysis::stage_names).map(str::to_owned).collect(),
            unreadable: None,
        }
    }

    pub fn widens(&self) -> bool {
        self.differences.iter().any(|difference| difference.direction == Direction::Widens)
    }
}

fn compare(changes: &mut Changes<'_>, sides: &[Side<'_>; 2], units: &[Option<Unit<'_>>; 2], moves: &Moves) {
    let [old, new] = [0, 1].map(|side| Half::of(&sides[side], units[side].as_ref(), moves));
    let Some(present) = units[1].as_ref().map(|_| &new).or(units[0].as_ref().map(|_| &old)) else { return };
    let (kind, subject) = (present.kind(), present.subject_name());
    changes.reach(present.side.index, present.file());
    match units {
        [Some(_), None] => {
            let has_access = old.grants().groups.iter().any(tools::has_tools) || !kind.has_tools();
            let direction =
                if has_access && kind != FileKind::Fragment { Direction::Narrows } else { Direction::Other };
            return changes.add(direction, subject, "Removed".into(), old.top());
        }
        [Some(was), Some(is)] if was.key != is.key && sides[1].lead().is_none() => {
            let keeps_id = old.applied_id().is_some() && old.applied_id() == new.applied_id();
            let cost = format!(". `ant apply` goes by the path, so it would create a new {}", kind.name());
            let cost = if keeps_id || !new.is_applied_by_ant() { "" } else { &cost };
            changes.add(Direction::Other, subject, format!("Moved from {}{cost}", shown(&was.key)), new.top());
        }
        _ => {}
    }
    if let Some(fault) = units[1].as_ref().and_then(|unit| unit.fault.as_ref()) {
        let documents = units.each_ref().map(|unit| unit.as_ref().map(|unit| &*unit.definition.document));
        if documents[0].zip(documents[1]).is_none_or(|(old, new)| !values::same_text(old, new)) {
            changes.add(Direction::Widens, subject, format!("Cannot tell what it grants: {fault}"), new.top());
        }
        return;
    } else if units[0].as_ref().is_some_and(|unit| unit.fault.is_some()) {
        let text = "The earlier version cannot be read, so all that this one grants counts as gained";
        changes.add(Direction::Other, subject, text.into(), new.top());
    } else if units[0].is_none() {
        changes.add(Direction::Other, subject, "New".into(), new.top());
    }
    if kind == FileKind::Fragment && sides[1].lead().is_none() {
        let body = |half: &Half<'_>| half.definition().map(|definition| definition.request_body().0);
        if body(&old).is_some_and(|was| Some(was) != body(&new)) {
            changes.add(Direction::Other, subject, "Changed, but no agent includes it".into(), new.top());
        }
        return;
    }
    let of_stage = |variables| {
        let (pair, mut found) = (Pair { old: &old, new: &new, variables: &variables }, changes.part());
        match kind {
            _ if kind.has_tools() => agent::compare(&mut found, &pair),
            FileKind::Deployment | FileKind::Session => deployment::compare(&mut found, &pair),
            FileKind::Environment => environment::compare(&mut found, &pair),
            _ => fields::compare(&mut found, &pair, &[]),
        }
        found
    };
    let mut stages: Vec<Changes<'_>> = variables::of_stages(&old, &new).into_iter().map(of_stage).collect();
    if old.is_retrieved() != new.is_retrieved() {
        // What is deployed belongs to one stage, and that is the one that it is nearest to.
        stages = stages.into_iter().min_by_key(Changes::len).into_iter().collect();
    }
    for found in stages {
        changes.absorb(found);
    }
}
