//! What to run next.

use leptos::prelude::*;
use mcpform_core::export::snippets::{CheckCommand, repeat_check, start_session};
use mcpform_core::text::listed;

use crate::browser::disk;
use crate::later;
use crate::screens::Section;
use crate::state::{Snapshot, app};
use crate::widgets::levels::tabs;
use crate::widgets::{button, fold, nothing, prose, row, showing, snippet, stack, tag, words};

pub fn section() -> AnyView {
    tag(
        "section",
        "",
        [
            fold("Start a session with these vaults", || later::section(Section::SessionCommand)),
            fold("Repeat this check in a terminal or CI", || later::section(Section::CheckCommand)),
        ],
    )
}

pub fn session() -> AnyView {
    let language = RwSignal::new(0);
    stack([
        tabs("Language", vec!["ant", "Python", "TypeScript"], move || language.get(), move |index| language.set(index)),
        showing(
            move |snapshot| start_session(&snapshot.conditions().vaults)[language.get()].clone(),
            |code| snippet("the session call", code.clone()),
        ),
        words("small", "", "The order of the vaults counts, and cannot be changed once the session has started."),
    ])
}

pub fn check() -> AnyView {
    let select = |snapshot: &Snapshot| {
        // Other open agents have their own servers, and the command is for this one.
        let mut inputs = app().inputs.get();
        inputs.settings.public.retain(|name| snapshot.agent().server_named(name).is_some());
        repeat_check(
            snapshot.deployment().map_or(&snapshot.file.path, |path| path),
            &inputs,
            &snapshot.analysis().lists_to_give(&snapshot.subject),
            app().environment_file.read().as_deref(),
        )
    };
    showing(select, |CheckCommand { command, files, variables }| {
        let download = |(name, text): &(String, String)| {
            let (own_name, text) = (name.clone(), text.clone());
            button("small", &format!("`{name}`"), move || disk::download(&own_name, &text))
        };
        let downloads = if files.is_empty() {
            nothing()
        } else {
            row([words("small", "", "Download the files that it reads:")].into_iter().chain(files.iter().map(download)))
        };
        let names = listed(variables.iter().map(String::as_str), "and");
        let to_set = format!("Set {names} in the shell first. The command never holds a value that may be secret.");
        let to_set = if variables.is_empty() { nothing() } else { prose("small", "", &to_set) };
        stack([snippet("the check command", command.clone()), to_set, downloads])
    })
}
