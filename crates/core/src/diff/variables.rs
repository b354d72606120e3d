//! The stages' variables: the values to compare two definitions under, and the values that have changed.

use std::collections::{BTreeMap, BTreeSet};

use mcpform_yaml::Node;

use super::changes::{Changes, Direction};
use super::pair::Half;
use super::side::{NEW, OLD, Side};
use crate::connect::Address;
use crate::kind::FileKind;
use crate::placeholders::{self, Variables};
use crate::text::shown;
use crate::{FileId, Location};

/// One set for each stage that runs the definition. A variable that only one version sets has that value in both.
pub(super) fn of_stages(old: &Half<'_>, new: &Half<'_>) -> Vec<Variables> {
    let documents =
        [old, new].into_iter().filter_map(Half::definition).flat_map(|own| own.included().chain([&own.document]));
    let is_templated =
        documents.into_iter().any(|document| document.text().contains('$') || document.has_text_with(b'@'));
    let [before, after] = [old, new].map(|half| half.side.analysis.stage_variables());
    let (half, stages) = if after.iter().any(|(name, _)| name.is_some()) { (new, &after) } else { (old, &before) };
    let (analysis, file) = (&half.side.analysis, half.file());
    let is_run_in = |stage: Option<&str>| match half.kind() {
        FileKind::Deployment | FileKind::Session => {
            analysis.runs().iter().any(|run| run.deployment.as_ref() == Some(&file) && run.stage.as_deref() == stage)
        }
        _ => half.unit.is_some_and(|unit| analysis.runs_of(&unit.id).any(|run| run.stage.as_deref() == stage)),
    };
    let own: Vec<_> = stages.iter().filter(|(name, _)| is_templated && is_run_in(*name)).collect();
    let chosen = if !is_templated {
        stages.iter().take(1).collect()
    } else if own.is_empty() {
        stages.iter().collect()
    } else {
        own
    };
    let merged = |(name, _): &(Option<&str>, &Variables)| {
        let of_side = |all: &[(Option<&str>, &Variables)]| {
            all.iter().find(|(own, _)| own == name).or(all.first()).map_or_default(|(_, values)| (*values).clone())
        };
        of_side(&before).into_iter().chain(of_side(&after)).collect()
    };
    let mut sets: Vec<Variables> = chosen.into_iter().map(merged).collect();
    sets.dedup();
    if sets.is_empty() { vec![Variables::new()] } else { sets }
}

fn is_prose(node: Node<'_>) -> bool {
    let top = node.path().0.into_iter().next();
    matches!(top, Some(mcpform_yaml::Step::Key(key)) if ["name", "description", "system", "metadata", "initial_events"].contains(&key.as_str()))
}

/// For each variable, the texts that use it: whether each is prose, and its file with that file's side.
type Uses<'a> = BTreeMap<&'a str, BTreeSet<(bool, &'a str, usize, &'a FileId)>>;

fn uses<'a>(sides: &'a [Side<'_>; 2]) -> Uses<'a> {
    let mut uses = Uses::new();
    for side in sides {
        for (file, member) in side.analysis.project.files.iter().filter(|(_, one)| one.kind() != FileKind::Settings) {
            let document = &member.reading.document;
            let nodes = document.has_text_with(b'$').then(|| document.nodes()).into_iter().flatten();
            for (node, text) in nodes.filter_map(|node| Some((node, node.as_str()?))) {
                for found in placeholders::find(text) {
                    uses.entry(found.name).or_default().insert((is_prose(node), text, side.index, file));
                }
            }
        }
    }
    uses
}

/// A stage that is new is held against every stage that there was.
pub(super) fn compare(changes: &mut Changes<'_>, sides: &[Side<'_>; 2]) {
    let [before, after] = sides.each_ref().map(|side| side.analysis.stage_variables());
    let configurations = sides.each_ref().map(|side| side.analysis.project.configuration.as_ref());
    if before == after || (sides[NEW].lead().is_some() && configurations.iter().any(Option::is_none)) {
        return;
    }
    for ((stage, values), (name, texts)) in
        uses(sides).iter().flat_map(|used| after.iter().map(move |stage| (stage, used)))
    {
        let namesake = before.iter().filter(|(own, _)| own == stage);
        let formers: Vec<_> = if namesake.clone().count() > 0 { namesake.collect() } else { before.iter().collect() };
        let entry = configurations[NEW]
            .iter()
            .flat_map(|found| &found.file.stages)
            .find(|entry| Some(entry.name.text.as_str()) == *stage);
        let written =
            entry.map(|entry| entry.variable_names.iter().find(|own| own.text == *name).unwrap_or(&entry.name));
        let Some((side, configuration)) = [NEW, OLD].into_iter().find_map(|side| Some((side, configurations[side]?)))
        else {
            continue;
        };
        let place = (
            side,
            Location { file: FileId::of(&configuration.document), span: written.map_or_default(|own| own.span) },
        );
        for (is_prose, text, side, file) in texts {
            let own = placeholders::find(text).into_iter().filter(|found| found.name == *name);
            for placeholder in own.map(|found| &text[found.span.range()]) {
                let filled = |values: &Variables| {
                    Some(placeholders::expand(placeholder, values)).filter(|text| text != placeholder)
                };
                let plain = |text: &String| Address::from(text.as_str()).normalized().to_owned();
                let was: Vec<String> = formers.iter().filter_map(|(_, values)| filled(values)).collect();
                let Some(is) =
                    filled(values).filter(|is| !was.is_empty() && was.iter().all(|was| plain(was) != plain(is)))
                else {
                    continue;
                };
                let stage = stage.map_or(String::new(), |stage| format!(" in stage {}", shown(stage)));
                let direction = if *is_prose { Direction::Other } else { Direction::Widens };
                let text = format!("{}{stage}: {} → {}", shown(name), shown(&was[0]), shown(&is));
                // A use that both versions have is reported for the new one.
                let is_gone = *side != NEW && texts.iter().all(|other| other.2 != NEW);
                if *side == NEW || is_gone {
                    changes.reach(*side, (*file).clone());
                    changes.add(direction, "Variables", text, place.clone());
                }
            }
        }
    }
}
