//! What the catalogue knows of a server: its tools, and its read-only URL.

use std::sync::Arc;

use leptos::prelude::*;
use mcpform_core::catalogue;
use mcpform_core::known_tools::KnownTools;
use mcpform_core::text::{counted, shown};

use crate::browser;
use crate::state::known_tools::{self, Fetch};
use crate::widgets::{Tone, banner, button, nothing, prose, row, tag, words};

/// Says how far the list can be trusted, and fetches it if nothing has yet.
pub fn status(progress: &Fetch<Arc<KnownTools>>) -> AnyView {
    match progress {
        Fetch::Done(known) => {
            let optional = match known.optional.len() {
                0 => String::new(),
                count => format!(" and {count} optional"),
            };
            let age = format!(
                "The catalogue's list has {}{optional}, and is {}. No check relies on it.",
                counted(known.list.tools.len() - known.optional.len(), "tool"),
                known.age(browser::now_millis() / 1000),
            );
            let caveat = format!("{} Source: {}", known.caveat, known.source);
            tag("div", "origin", [words("p", "", age), prose("small", "", &caveat)])
        }
        Fetch::Failed(reason) => {
            let retry = || {
                known_tools::fetch();
                browser::focus_if_lost();
            };
            let sentence = format!("The catalogue's tool lists could not be loaded: {reason}.");
            banner(Tone::Warning, &sentence, [button("small", "Try again", retry)])
        }
        Fetch::Unasked | Fetch::Waiting => {
            if *progress == Fetch::Unasked {
                browser::after(0, known_tools::fetch).forget();
            }
            words("small", "", "Loading the catalogue's tool lists…")
        }
    }
}

pub fn read_only_offer(url: &str, take: impl Fn(String) + 'static) -> AnyView {
    let Some(other) = catalogue::read_only_url(url) else { return nothing() };
    let sentence = format!(
        "At {}, this server offers only its tools that read. A credential is matched by URL, so that URL needs its own.",
        shown(&other)
    );
    let action = move || {
        take(other.clone());
        browser::focus_if_lost();
    };
    row([prose("small", "grow reason", &sentence), button("small", "Use the read-only URL", action)])
}
