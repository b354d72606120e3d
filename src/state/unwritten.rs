//! Text in a field that the file could not take. It stays, in the draft too, until it is valid or is discarded.

use leptos::prelude::*;
use mcpform_core::commands::agent::metadata_keys;
use mcpform_core::draft::Unwritten;
use mcpform_core::model::Text;

use super::route::Route;
use super::{Snapshot, app};

/// The kind of entry that a field belongs to. Drafts store these names.
pub mod group {
    pub const AGENT: &str = "agent";
    pub const METADATA: &str = "metadata";
    pub const SERVER: &str = "server";
    pub const NEW_SERVER: &str = "new server";
    pub const TOOLSET: &str = "toolset";
    pub const CUSTOM_TOOL: &str = "custom tool";
    /// An environment or a deployment.
    pub const RESOURCE: &str = "resource";
}

/// Tells one field from every other of its file. A built-in tool's group is its name.
#[derive(Clone, Copy)]
pub struct FieldId {
    pub group: &'static str,
    pub index: usize,
    pub label: &'static str,
}

impl FieldId {
    fn is(self, unwritten: &Unwritten) -> bool {
        unwritten.index == Some(self.index) && unwritten.group == self.group && unwritten.label == self.label
    }

    pub fn unwritten(self, snapshot: &Snapshot) -> Option<&Unwritten> {
        snapshot.file.unwritten.iter().find(|unwritten| self.is(unwritten))
    }

    pub fn keep(self, text: String, reason: String) {
        let owner = names(&app().latest(), self.group).into_iter().nth(self.index).unwrap_or_default();
        let (group, label) = (self.group.to_owned(), self.label.to_owned());
        change(|all| {
            all.retain(|unwritten| !self.is(unwritten));
            all.push(Unwritten { group, index: Some(self.index), owner, label, text, reason });
        });
    }

    pub fn discard(self) {
        let kept = app().current_file().unwritten.into_iter().find(|unwritten| self.is(unwritten));
        kept.iter().for_each(discard);
    }
}

/// Undo brings it back.
pub fn discard_by_hand(path: &str, unwritten: &Unwritten) {
    change_in(path, |all| all.retain(|other| other != unwritten));
    let (path, unwritten) = (path.to_owned(), unwritten.clone());
    let restore = move || change_in(&path, |all| all.push(unwritten.clone()));
    super::notices::offer_undo("Discarded what you typed.".into(), restore);
}

fn discard(unwritten: &Unwritten) {
    change(|all| all.retain(|other| other != unwritten));
}

fn change(change: impl FnOnce(&mut Vec<Unwritten>)) {
    change_in(&app().current_file().path, change);
}

fn change_in(path: &str, change: impl FnOnce(&mut Vec<Unwritten>)) {
    if let Some(file) = app().workspace.write().files.iter_mut().find(|file| file.path == path) {
        change(&mut file.unwritten);
    }
}

fn names(snapshot: &Snapshot, group: &str) -> Vec<String> {
    let (agent, name) = (snapshot.agent(), |text: &Text| text.or_empty().to_owned());
    match group {
        group::METADATA => metadata_keys(snapshot.document()).unwrap_or_default(),
        group::SERVER => agent.servers.iter().map(|server| name(&server.name)).collect(),
        group::TOOLSET => agent.toolsets.iter().map(|toolset| toolset.server.as_ref().map_or_default(name)).collect(),
        group::CUSTOM_TOOL => agent.custom_tools.iter().map(|tool| name(&tool.name)).collect(),
        _ => vec![String::new()],
    }
}

/// The screen of its field, while its entry is in the file.
pub fn route(unwritten: &Unwritten) -> Option<Route> {
    let index = unwritten.index?;
    Some(match unwritten.group.as_str() {
        group::AGENT | group::METADATA => Route::Agent,
        group::SERVER => Route::Server(index),
        group::NEW_SERVER => Route::AddServer,
        group::TOOLSET => Route::Toolset(index),
        group::CUSTOM_TOOL => Route::Custom,
        group::RESOURCE => Route::Overview,
        _ => Route::BuiltIn,
    })
}

/// Keeps each text with its entry through an edit that moved, renamed or removed it.
pub(super) fn follow_entries(before: &Snapshot) {
    let snapshot = app().latest();
    let followed = |unwritten: &Unwritten| {
        let [old, new] = [before, &snapshot].map(|snapshot| names(snapshot, &unwritten.group));
        let in_place = unwritten.index.filter(|index| new.get(*index) == Some(&unwritten.owner));
        let renamed = unwritten.index.filter(|index| old.len() == new.len() && new.get(*index).is_some());
        let index = in_place.or_else(|| new.iter().position(|name| *name == unwritten.owner)).or(renamed);
        Unwritten { index, owner: index.map_or(&unwritten.owner, |index| &new[index]).clone(), ..unwritten.clone() }
    };
    let all: Vec<Unwritten> = snapshot.file.unwritten.iter().map(followed).collect();
    if all != snapshot.file.unwritten {
        change(|kept| *kept = all);
    }
}
