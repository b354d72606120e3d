//! Which definition of one version is which of the other, wherever it has moved.

use std::collections::{BTreeSet, HashMap, VecDeque};

use serde_json::Value;

use super::side::Side;
use super::{mending, values};
use crate::ReadError;
use crate::files::{self, FileId};
use crate::kind::FileKind;
use crate::model::Definition;
use crate::project::DefinitionId;

/// The new key of each file that has moved, by its old one.
pub(super) type Moves = HashMap<String, String>;

#[derive(Clone)]
pub(super) struct Unit<'a> {
    pub id: DefinitionId,
    pub definition: &'a Definition,
    pub key: String,
    /// From the lock file.
    pub applied_id: Option<&'a str>,
    pub fault: Option<ReadError>,
}

type Pairs<'a> = Vec<[Option<Unit<'a>>; 2]>;

fn units<'a>(side: &'a Side<'_>) -> Vec<Unit<'a>> {
    let unit = |(id, definition): (DefinitionId, &'a Definition)| {
        let (document, lock) = (&definition.document, side.analysis.project.files[&id.file].reading.lock.as_ref());
        let fault = mending::fault(document);
        let is_empty =
            definition.root().is_none_or(|root| root.is_null()) && document.body().unwrap_or_default().is_empty();
        let grants_nothing = FileKind::by_name_alone(&id.file).is_some() || definition.kind == FileKind::Credential;
        let applied_id = lock.and_then(|lock| lock.ids.get(&*id.file)).map(String::as_str);
        let key = side.key(&id.file);
        ((fault.is_some() || !is_empty) && !grants_nothing).then_some(Unit { id, definition, key, applied_id, fault })
    };
    side.analysis.project.definitions().filter_map(unit).collect()
}

impl Unit<'_> {
    /// Only definitions of one class can be the same.
    fn class(&self) -> &'static str {
        match self.definition.kind {
            kind if kind.has_tools() => "tools",
            FileKind::Session => FileKind::Deployment.name(),
            kind => kind.name(),
        }
    }

    fn name(&self) -> Option<String> {
        let root = self.definition.root()?;
        root.text_of("name").or(root.text_of("display_name")).map(str::to_owned)
    }

    /// All that it says but its name. Paths count by their file's name, since a move rewrites them.
    fn content(&self) -> Option<String> {
        if self.fault.is_some() {
            return Some(mcpform_yaml::with_lf(self.definition.document.text()).into_owned());
        }
        let mut body = self.definition.request_body().0;
        for key in ["name", "display_name", "description"] {
            body.as_object_mut().and_then(|map| map.remove(key));
        }
        let is_path = |text: &str| !text.contains([':', ' ']);
        let body: Value = values::plain(body, &|text| if is_path(text) { files::file_name(text) } else { text }.into());
        Some(body.to_string())
    }
}

/// What two definitions may have in common that makes them the same, the surest first.
type Likeness = fn(&Unit<'_>) -> Option<String>;

const IN_PLACE: [Likeness; 2] = [
    |unit| Some(format!("{} {:?}", unit.key, unit.name().filter(|_| !unit.definition.path.0.is_empty()))),
    |unit| Some(format!("{} {}", unit.key, unit.id.index)),
];
const MOVED: [Likeness; 5] = [
    |unit| unit.applied_id.map(str::to_owned),
    |unit| Some(unit.name().unwrap_or_default() + &unit.content()?),
    |unit| unit.name(),
    |unit| unit.content(),
    |unit| Some(files::file_stem(&unit.key).to_owned()).filter(|stem| *stem != unit.definition.kind.name()),
];

/// Moves the pairs out of `old` and `new`. A broken file's kind is only a guess.
fn take_pairs<'a>([old, new]: &mut [Vec<Unit<'a>>; 2], likeness: Likeness, pairs: &mut Pairs<'a>) {
    if old.is_empty() || new.is_empty() {
        return;
    }
    let mut waiting: HashMap<Option<String>, VecDeque<Unit<'a>>> = HashMap::new();
    for unit in old.drain(..) {
        waiting.entry(likeness(&unit)).or_default().push_back(unit);
    }
    new.retain(|unit| {
        let fits = |other: &Unit<'_>| other.class() == unit.class() || other.fault.is_some() || unit.fault.is_some();
        let alike = likeness(unit).and_then(|common| waiting.get_mut(&Some(common)));
        let former = alike.and_then(|alike| alike.remove(alike.iter().position(fits)?));
        former.map(|former| pairs.push([Some(former), Some(unit.clone())])).is_none()
    });
    old.extend(waiting.into_values().flatten());
    old.sort_by(|a, b| a.id.cmp(&b.id));
}

fn unpaired<'a>([old, new]: [Vec<Unit<'a>>; 2]) -> impl Iterator<Item = [Option<Unit<'a>>; 2]> {
    old.into_iter().map(|unit| [Some(unit), None]).chain(new.into_iter().map(|unit| [None, Some(unit)]))
}

pub(super) fn of_projects<'a>(sides: &'a [Side<'_>; 2]) -> (Pairs<'a>, Moves) {
    let (mut left, mut pairs) = (sides.each_ref().map(units), Pairs::new());
    for likeness in IN_PLACE {
        take_pairs(&mut left, likeness, &mut pairs);
    }
    // An included file is compared through its agents, so one that is included on either side is no pair of its own.
    let included: BTreeSet<String> = (sides.iter())
        .flat_map(|side| {
            side.analysis.project.files.iter().filter(|(_, one)| one.is_included()).map(|(file, _)| side.key(file))
        })
        .collect();
    for units in &mut left {
        units.retain(|unit| !included.contains(&unit.key));
    }
    for likeness in MOVED {
        take_pairs(&mut left, likeness, &mut pairs);
    }
    let moves = pairs.iter().filter_map(|[old, new]| Some((old.as_ref()?.key.clone(), new.as_ref()?.key.clone())));
    let moves = moves.filter(|(old, new)| old != new).collect();
    pairs.extend(unpaired(left));
    (pairs, moves)
}

/// A file that only one lead refers to is reported at that reference.
pub(super) fn of_leads<'a>(sides: &'a [Side<'_>; 2]) -> Pairs<'a> {
    let reached = |side: &'a Side<'_>| {
        let (mut seen, mut pending) = (BTreeSet::new(), Vec::from_iter(side.lead().map(|lead| lead.id())));
        while let Some(file) = pending.pop() {
            let member = side.analysis.project.files.get(&file).filter(|_| seen.insert(file.clone()));
            pending.extend(member.into_iter().flat_map(|found| found.reading.leads_to()).map(|next| FileId::of(next)));
        }
        units(side).into_iter().filter(|unit| seen.contains(&unit.id.file)).collect()
    };
    let (mut left, mut pairs) = (sides.each_ref().map(reached), Pairs::new());
    for likeness in IN_PLACE {
        take_pairs(&mut left, likeness, &mut pairs);
    }
    for (units, side) in left.iter_mut().zip(sides) {
        units.retain(|unit| side.lead().is_some_and(|lead| lead.id() == unit.id.file));
    }
    pairs.extend(unpaired(left));
    pairs
}
