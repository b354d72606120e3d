//! What an edit would change, before it is made.

use leptos::prelude::*;
use mcpform_core::commands::Plan;
use mcpform_core::edit::Refusal;

use crate::browser;
use crate::state::proposals::{self, reach};
use crate::state::workspace::short_path;
use crate::state::{Snapshot, app};
use crate::widgets::dialog::modal;
use crate::widgets::hunks::text_diff;
use crate::widgets::{Tone, banner, button, nothing, prose, row, showing, stack, users, words};

const MAX_FILES: usize = 50;

/// Each file's path, its text, and the text that it would have.
pub type Changed = Vec<[String; 3]>;

pub fn changed(snapshot: &Snapshot, plan: &Plan) -> Result<Changed, Refusal> {
    let rewrites = plan.apply(&snapshot.analyzed.files)?;
    Ok(rewrites
        .iter()
        .map(|one| [&**one.before.name(), one.before.text(), one.edited.document.text()].map(str::to_owned))
        .collect())
}

pub fn draw(plan: &Plan, changed: &Changed) -> AnyView {
    let more =
        (changed.len() > MAX_FILES).then(|| words("small", "", format!("and {} more", changed.len() - MAX_FILES)));
    let file = |[path, old, new]: &[String; 3]| {
        [
            words("b", "mono", short_path(path)),
            text_diff(format!("The changed lines of {}", short_path(path)), old, new),
        ]
    };
    stack([
        plan.gain.as_ref().map_or_else(nothing, |gain| banner(Tone::Warning, gain, [])),
        prose("p", "", &format!("This changes {}.", reach(plan))),
        users::names(&plan.agents),
        stack(changed.iter().take(MAX_FILES).flat_map(file).chain(more)),
        plan.left
            .iter()
            .take(MAX_FILES)
            .map(|sentence| banner(Tone::Warning, sentence, []))
            .collect::<Vec<_>>()
            .into_any(),
    ])
}

pub fn dialog() -> AnyView {
    let open = app().proposals.open;
    let close = move || open.set(None);
    let apply = || {
        proposals::agree();
        browser::focus_if_lost();
    };
    let select = move |snapshot: &Snapshot| open.get().map(|open| (changed(snapshot, &open.plan), open.plan));
    let content = move || {
        showing(select, move |found| match found {
            Some((Ok(changed), plan)) => {
                stack([draw(plan, changed), row([button("primary", "Apply", apply), button("", "Cancel", close)])])
            }
            Some((Err(refusal), _)) => banner(Tone::Error, &refusal.to_string(), []),
            None => nothing(),
        })
    };
    modal("Review this change", "Close", Signal::derive(move || open.read().is_some()), close, move || vec![content()])
}
