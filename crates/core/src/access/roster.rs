//! A project's agents in the order in which people think of them: each coordinator, then its delegates.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::files::{self, FileId};
use crate::kind::FileKind;
use crate::project::{DefinitionId, Project};

/// Each file's stem, with as many of its folders as tell it from the others.
pub fn short_names<'a>(files: impl Iterator<Item = &'a FileId> + Clone) -> FxHashMap<&'a FileId, &'a str> {
    let stem = |file: &'a FileId| Some(files::file_stem(file)).filter(|stem| !["agent", ""].contains(stem));
    let in_folder = |file: &'a FileId| file.rmatch_indices('/').nth(1).map(|(at, _)| &file[at + 1..]);
    // `None` for a name that several files have.
    let mut owners: FxHashMap<&str, Option<&FileId>> = FxHashMap::default();
    for file in files.clone() {
        for name in stem(file).into_iter().chain(in_folder(file)) {
            owners.entry(name).or_insert(Some(file)).take_if(|owner| *owner != file);
        }
    }
    let name = |file| stem(file).into_iter().chain(in_folder(file)).find(|name| owners[name].is_some());
    files.map(|file| (file, name(file).unwrap_or(file))).collect()
}

/// Each agent that `is_wanted`, and whether it stands beneath a coordinator. A shared delegate stands beneath each.
pub fn roster(project: &Project, is_wanted: impl Fn(&FileId) -> bool) -> Vec<(DefinitionId, bool)> {
    let agents = project.definitions().filter(|(id, definition)| definition.kind.lists_parts() && is_wanted(&id.file));
    let teams: Vec<Vec<DefinitionId>> = agents.map(|(id, _)| project.with_delegates(id)).collect();
    let delegates: FxHashSet<&DefinitionId> = teams.iter().flat_map(|team| &team[1..]).collect();
    let leading = teams.iter().filter(|team| team.len() > 1 || !delegates.contains(&team[0]));
    leading.flat_map(|team| team.iter().enumerate().map(|(index, id)| (id.clone(), index > 0))).collect()
}

/// What a navigation calls the files of a kind, in the order in which it lists them.
pub const GROUPS: [&str; 5] = ["Agents", "Included files", "Environments", "Deployments", "Other files"];

/// An index into `GROUPS`.
pub fn group_of(kind: FileKind) -> usize {
    match kind {
        FileKind::Agent | FileKind::Part | FileKind::Collection => 0,
        FileKind::Fragment => 1,
        FileKind::Environment => 2,
        FileKind::Deployment | FileKind::Session => 3,
        _ => 4,
    }
}
