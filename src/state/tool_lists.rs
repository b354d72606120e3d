//! Tool lists that are pasted or dropped.

use std::sync::Arc;

use leptos::prelude::*;
use mcpform_core::text::counted;
use mcpform_core::tool_list::ToolList;
use mcpform_core::tool_lock::GivenLists;
use mcpform_core::{Facts, list_key};

use super::route::Route;
use super::{Snapshot, app, notices};

/// The name of the server on show, and what its list is kept under: its URL, or that name where the file has only the
/// toolset.
fn on_show(snapshot: &Snapshot) -> Option<(&str, String)> {
    let (name, url) = match app().route.get_untracked() {
        Route::Server(index) => snapshot.server(index).map(|(server, _)| (server.name.or_empty(), server.url.get()))?,
        Route::Toolset(index) => (snapshot.agent().toolsets.get(index)?.server_name()?, None),
        _ => return None,
    };
    Some((name, url.map_or_else(|| name.to_owned(), list_key)))
}

fn remove(facts: &mut Facts, list: Option<&Arc<ToolList>>) {
    facts.tool_lists.retain(|_, other| !list.is_some_and(|list| Arc::ptr_eq(list, other)));
}

/// Gives a list to the server on show, in the place of the one that it had. Returns whether there is such a server.
pub fn attach(list: Arc<ToolList>) -> bool {
    let snapshot = app().latest();
    let Some((name, key)) = on_show(&snapshot) else { return false };
    notices::change_facts(|facts| {
        let done = format!("Attached a list of {}.", counted(list.tools.len(), "tool"));
        remove(facts, snapshot.subject.tool_lists().get(name));
        facts.tool_lists.insert(key, list);
        done
    });
    true
}

pub fn detach(list: Option<&Arc<ToolList>>) {
    notices::remove_from_facts("Detached the tool list.".into(), |facts| remove(facts, list));
}

/// Each list serves its own URL, wherever that is used.
pub fn attach_lock(lists: GivenLists) {
    let before = app().inputs.get_untracked();
    app().inputs.write().facts.tool_lists.extend(lists.iter().cloned());
    let snapshot = app().latest();
    let is_from_it = |own: &Arc<ToolList>| lists.iter().any(|(_, list)| list == own);
    let is_left_out =
        on_show(&snapshot).is_some_and(|(name, _)| !snapshot.subject.tool_lists().get(name).is_some_and(is_from_it));
    let remark = if is_left_out { " This server's URL is not among them." } else { "" };
    let done = format!("Attached the tool lists of {}.{remark}", counted(lists.len(), "server"));
    notices::offer_undo(done, move || app().inputs.set(before.clone()));
}
