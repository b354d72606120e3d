use leptos::prelude::*;
use mcpform_core::events::{Events, Failure, explain_events};
use mcpform_core::files::file_name;
use mcpform_core::text::shown;

use crate::state::route::Route;
use crate::state::{Snapshot, app, opening};
use crate::widgets::intake::intake;
use crate::widgets::text_box::Look;
use crate::widgets::{button, card, intro, keyed, link, prose, row, section, showing, snippet, stack, text, words};

pub fn screen() -> Vec<AnyView> {
    let events = app().events;
    let take = move |_: &str, text: &str| {
        // An earlier answer would pass for the answer to this.
        let read = explain_events(text, &[]).map(drop);
        events.set(if read.is_ok() { text.to_owned() } else { String::new() });
        read
    };
    let explained = move |snapshot: &Snapshot| {
        Events::read(&events.read()).map_or_default(|read| (read.explain(&snapshot.team()), read.notes))
    };
    vec![
        intro(
            "Session errors",
            "Paste a `session.error` event, a whole stream of events, or a failed deployment run. It is set against the servers, vaults and environment of this agent and its delegates.",
        ),
        intake(Look::code("Events"), "Explain", take),
        showing(explained, |(failures, notes)| {
            let notes = notes.iter().map(|note| prose("p", "muted", note));
            failures.iter().map(failure).chain(notes).collect::<Vec<_>>().into_any()
        }),
    ]
}

fn failure(failure: &Failure) -> AnyView {
    let times = if failure.count > 1 { format!("{} times", failure.count) } else { String::new() };
    let mut rows = vec![keyed("Type", [words("code", "grow", failure.kind.as_str()), words("small", "", times)])];
    rows.extend(
        (!failure.reported.is_empty()).then(|| keyed("It said", [words("span", "grow", failure.reported.as_str())])),
    );
    rows.extend(
        (!failure.explanation.is_empty())
            .then(|| stack(failure.explanation.iter().map(|sentence| prose("p", "", sentence)))),
    );
    rows.extend(failure.command.clone().map(|command| snippet("the command that tries the credential", command)));
    rows.extend(failure.server.clone().map(|(file, index)| {
        if *file == *app().current_file().path {
            return row([link("", Route::Server(index), [text("Go to this server")])]);
        }
        let label = format!("Go to this server, in {}", shown(file_name(&file)));
        row([button("small", &label, move || {
            opening::show_path(&file);
            Route::Server(index).go();
        })])
    }));
    section(&failure.title, [card(rows)])
}
