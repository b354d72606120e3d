//! Configs, events, tool lists and credentials are not documents, and each has a screen of its own.

use leptos::prelude::*;
use mcpform_core::events::explain_events;
use mcpform_core::import;
use mcpform_core::tool_list::ToolList;
use mcpform_core::tool_lock::given_lists;
use mcpform_yaml::Document;

use super::route::Route;
use super::{app, credentials, notices, tool_lists};
use crate::browser;

/// A config or a log of events. Their screens show one at a time.
#[derive(Clone, PartialEq)]
pub struct Waiting {
    /// Fit to start a sentence.
    pub name: String,
    pub is_config: bool,
    text: String,
}

/// Returns whether this was one of them. Credentials go into a vault at once, and the rest wait to be shown.
pub(super) fn take(name: &str, vault_name: &str, document: &Document) -> bool {
    let text = document.text();
    let root = document.root();
    let has = |key: &str| root.is_some_and(|root| root.get(key).is_some());
    if has("name") && has("model") {
        return false;
    }
    if let Some(lists) = given_lists(document) {
        lists.map_or_else(|reason| notices::fail(format!("{name} cannot be read: {reason}.")), tool_lists::attach_lock);
        return true;
    }
    let is_config = import::is_foreign_config(text);
    // A prompt may quote an event.
    let is_definition = ["tools", "model", "environment_id"].into_iter().any(has);
    if is_config || (!is_definition && explain_events(text, &[]).is_ok()) {
        let waiting = Waiting { name: name.to_owned(), is_config, text: text.to_owned() };
        dismiss(&waiting);
        app().waiting.write().push(waiting);
        return true;
    }
    if ToolList::is_reply(text) {
        if !ToolList::read(text).is_ok_and(|list| tool_lists::attach(list.into())) {
            notices::fail(format!("{name} is a server's tool list. Attach it on that server's screen."));
        }
        return true;
    }
    let has_credentials = !has("credentials") && text.contains("mcp_server_url");
    let is_listing = has_credentials && credentials::add(text, vault_name, None).is_ok();
    if is_listing {
        Route::Vaults.go();
    }
    is_listing
}

/// Shows the first of those that came after the `earlier` ones, which the user has seen waiting already.
pub(super) fn show_first_after(earlier: &[Waiting]) {
    let first = app().waiting.read_untracked().iter().find(|waiting| !earlier.contains(waiting)).cloned();
    if let Some(first) = first {
        show(first);
    }
}

pub fn show(waiting: Waiting) {
    if waiting.is_config && !app().latest().kind().lists_parts() {
        return notices::tell("Servers are imported into a whole agent. Open one first, or start one with New.");
    }
    // The import screen drops its config when it goes, so a change of file must be over first.
    browser::after(0, move || {
        dismiss(&waiting);
        if waiting.is_config {
            app().to_import.set(Some(waiting.text));
            Route::Import.go();
        } else {
            app().events.set(waiting.text);
            Route::Failures.go();
        }
    })
    .forget();
}

pub fn dismiss(waiting: &Waiting) {
    app().waiting.write().retain(|other| other != waiting);
}
