//! Two versions of `mcpform.toml`. Whatever makes a check see or say less is a gain.

use std::collections::BTreeMap;
use std::sync::Arc;

use mcpform_yaml::{Document, Span};

use super::changes::{Changes, Direction, Place};
use super::pairing::Moves;
use super::side::{NEW, OLD, Side};
use super::values::{all, same_text};
use crate::files::{self, SETTINGS_FILE};
use crate::settings::{SettingsFile, StageEntry, Written};
use crate::text::{distinct, shown};
use crate::{FileId, Location, Severity, checks};

/// The one that is in force, and every other beneath it, which is in force for a check of its own folder.
pub(super) fn compare_all(changes: &mut Changes<'_>, sides: &[Side<'_>; 2], moves: &Moves) {
    let mut pairs: BTreeMap<Option<String>, [Option<Arc<Document>>; 2]> = BTreeMap::new();
    for side in sides {
        let search = side.search();
        let others = search.found.iter().filter(|path| files::file_name(path) == SETTINGS_FILE);
        for path in others.chain(&search.settings) {
            let key = (Some(path) != search.settings.as_ref()).then(|| side.key(path));
            pairs.entry(key).or_default()[side.index] = side.document(path);
        }
    }
    for documents in pairs.into_values() {
        compare(changes, documents, moves);
    }
}

/// Where each version's text is.
pub(super) struct Places(pub [Option<FileId>; 2]);

impl Places {
    /// At the new text, or else where the old one was.
    pub fn at(&self, [old, new]: [Option<Span>; 2]) -> Place {
        let side = if new.is_some() || (old.is_none() && self.0[NEW].is_some()) { NEW } else { OLD };
        (side, Location { file: self.0[side].clone().unwrap_or_default(), span: new.or(old).unwrap_or_default() })
    }
}

pub(super) fn compare(changes: &mut Changes<'_>, documents: [Option<Arc<Document>>; 2], moves: &Moves) {
    if documents[OLD].as_ref().zip(documents[NEW].as_ref()).is_some_and(|(old, new)| same_text(old, new)) {
        return;
    }
    let places = Places(documents.each_ref().map(|document| document.as_deref().map(FileId::of)));
    let [(old, _), (new, mistakes)] =
        documents.map(|document| SettingsFile::parse(document.as_ref().map_or("", |own| own.text())));
    if let Some(mistake) = mistakes.first() {
        let text = "Cannot tell what it allows, since it has a mistake".to_owned();
        return changes.add(Direction::Widens, "Settings", text, places.at([None, Some(mistake.at.span)]));
    }
    let lists = [
        ("exclude", [&old.exclude, &new.exclude], [Direction::Widens, Direction::Narrows]),
        ("skip", [&old.skip, &new.skip], [Direction::Widens, Direction::Narrows]),
        ("include", [&old.include, &new.include], [Direction::Other; 2]),
        ("public", [&old.public, &new.public], [Direction::Other; 2]),
    ];
    for (key, [old, new], [when_added, when_removed]) in lists {
        let is_in = |entry: &Written, list: &[Written]| {
            list.iter().any(|other| files::join("", &other.text) == files::join("", &entry.text))
        };
        for entry in new.iter().filter(|entry| !is_in(entry, old)) {
            changes.add(
                when_added,
                "Settings",
                format!("`{key}` now has {}", shown(&entry.text)),
                places.at([None, Some(entry.span)]),
            );
        }
        for entry in old.iter().filter(|entry| !is_in(entry, new)) {
            let text = format!("`{key}` no longer has {}", shown(&entry.text));
            changes.add(when_removed, "Settings", text, places.at([Some(entry.span), None]));
        }
    }
    rules(changes, [&old, &new], &places);
    stages(changes, [&old.stages, &new.stages], &places);
    let folder = places.0[NEW].as_ref().map_or_default(|file| changes.key(NEW, file));
    super::policy::compare(changes, [&old.policy, &new.policy], &places, &|path| {
        let moved = moves.get(&files::join(files::folder_of(&folder), path));
        moved.map_or_else(|| files::join("", path), |key| files::relative(files::folder_of(&folder), key))
    });
}

fn rules(changes: &mut Changes<'_>, files: [&SettingsFile; 2], places: &Places) {
    for rule in checks::rules() {
        let entries = files.map(|file| file.rules.iter().find(|(id, _)| id.text == rule.id));
        let [old, new] = entries.map(|entry| entry.map_or(Some(rule.severity), |(_, level)| *level));
        let mildness = |level: Option<Severity>| level.map_or(Severity::ALL.len(), |level| level as usize);
        if old != new {
            let direction = if mildness(new) > mildness(old) { Direction::Widens } else { Direction::Narrows };
            let [old, new] = [old, new].map(|level| level.map_or("off", Severity::name));
            let place = places.at(entries.map(|entry| entry.map(|(id, _)| id.span)));
            changes.add(direction, "Settings", format!("The rule `{}` {old} → {new}", rule.id), place);
        }
    }
}

/// Their variables are compared with the files that use them.
fn stages(changes: &mut Changes<'_>, stages: [&[StageEntry]; 2], places: &Places) {
    for name in distinct(stages.into_iter().flatten().map(|stage| stage.name.text.as_str())) {
        let entries = stages.map(|stages| stages.iter().find(|stage| stage.name.text == name));
        let mut add = |text: String| {
            let place = places.at(entries.map(|entry| entry.map(|entry| entry.name.span)));
            changes.add(Direction::Other, "Settings", format!("Stage {}: {text}", shown(name)), place);
        };
        let [Some(old), Some(new)] = entries else {
            add(if entries[NEW].is_some() { "new" } else { "removed" }.into());
            continue;
        };
        let describe = |paths: &[Written]| {
            if paths.is_empty() { "none".into() } else { all(paths.iter().map(|path| path.text.as_str())) }
        };
        let [was, is] = [old, new].map(|stage| {
            [
                stage.deployments.as_deref().map_or("all".into(), describe),
                describe(&stage.credentials),
                describe(stage.environment.as_slice()),
            ]
        });
        for (key, (was, is)) in ["deployments", "credentials", "environment"].into_iter().zip(was.iter().zip(&is)) {
            if was != is {
                add(format!("`{key}` {was} → {is}"));
            }
        }
    }
}
