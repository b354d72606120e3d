//! The entries for a whole folder.

use leptos::prelude::*;
use mcpform_core::access::{GROUPS, group_of, roster, short_names};
use mcpform_core::files::FileMap;
use mcpform_core::{FileId, Severity};

use super::{Entry, Target, agent, entry};
use crate::state::route::Route;
use crate::state::workspace::short_path;
use crate::state::{Snapshot, app};

/// How many files of each group are listed.
pub type Limits = [usize; GROUPS.len()];
pub const FIRST_LIMITS: Limits = [25, 10, 10, 10, 10];

/// Each group's files, and whether each stands beneath a coordinator.
fn groups<'a>(snapshot: &Snapshot, open: impl Iterator<Item = &'a FileId>) -> [Vec<(FileId, bool)>; GROUPS.len()] {
    let project = &snapshot.analysis().project;
    let mut groups: [Vec<(FileId, bool)>; GROUPS.len()] = Default::default();
    let agents = roster(project, |file| snapshot.is_in_folder(file)).into_iter();
    let is_agent = |file: &FileId| project.files.get(file).is_some_and(|member| group_of(member.kind()) == 0);
    groups[0].extend(agents.filter(|(id, _)| is_agent(&id.file)).map(|(id, is_delegate)| (id.file, is_delegate)));
    groups[0].dedup();
    let listed: FileMap<bool> = groups[0].iter().cloned().collect();
    for file in open.filter(|file| !listed.contains_key(*file)) {
        groups[project.files.get(file).map_or(GROUPS.len() - 1, |member| group_of(member.kind()))]
            .push((file.clone(), false));
    }
    groups
}

pub fn entries(snapshot: &Snapshot, limits: Limits) -> Vec<Entry> {
    let workspace = app().workspace.read_untracked();
    let own = workspace.files.iter().filter(|file| snapshot.is_in_folder(&file.path));
    let is_unsaved: FileMap<bool> = own.map(|file| (FileId::of(file.document()), file.is_unsaved())).collect();
    let count = |count: usize| if count == 0 { String::new() } else { count.to_string() };
    let problems = snapshot.all_findings().into_iter().filter(|finding| finding.severity != Severity::Note);
    let mut entries = vec![
        entry(Route::Access, "Access", "", None),
        entry(Route::Problems, "Problems", count(problems.count()), None),
        entry(Route::Changes, "Changes", count(is_unsaved.values().filter(|is| **is).count()), None),
        agent::vaults(snapshot),
    ];
    let is_at_file = !app().route.get().is_of_project();
    for (group, files) in groups(snapshot, is_unsaved.keys()).iter().enumerate().filter(|(_, files)| !files.is_empty())
    {
        let names = short_names(files.iter().map(|(file, _)| file));
        entries.push(entry(None, GROUPS[group], names.len().to_string(), None));
        let current = files.iter().position(|(file, _)| **file == *snapshot.file.path).filter(|_| is_at_file);
        // An open file that is not listed yet comes first. At the end, each "Show more" would push it out of sight.
        let ahead = current.filter(|at| *at >= limits[group]);
        let listed: Vec<usize> = ahead.into_iter().chain(0..files.len().min(limits[group])).collect();
        for &index in &listed {
            let (file, is_delegate) = &files[index];
            let worst = snapshot.analysis().findings_in(file).iter().map(|finding| finding.severity).min();
            let label = if group == GROUPS.len() - 1 { short_path(file) } else { names[file] };
            let label = if label == &**file { short_path(file) } else { label };
            let mark = if is_unsaved.get(&**file) == Some(&true) { "unsaved" } else { "" };
            let plain = entry(None, label, mark, worst.filter(|worst| *worst != Severity::Note));
            let (depth, is_current) = (u8::from(*is_delegate && Some(index) != ahead), Some(index) == current);
            entries.push(Entry { target: Target::File(file.clone(), is_current), depth, ..plain });
            if is_current && snapshot.kind().has_tools() {
                entries.extend(agent::unfolded(snapshot).into_iter().map(|screen| Entry { depth: 2, ..screen }));
            }
        }
        if files.len() > listed.len() {
            let rest = (files.len() - listed.len()).to_string();
            entries.push(Entry { target: Target::More(group), ..entry(None, "Show more", rest, None) });
        }
    }
    entries
}
