use leptos::prelude::*;
use mcpform_core::commands::Command;
use mcpform_core::import::{self, Candidate, Status};
use mcpform_core::text::counted;

use crate::state::editing::perform;
use crate::state::route::Route;
use crate::state::{app, notices, watch};
use crate::widgets::intake::intake;
use crate::widgets::text_box::Look;
use crate::widgets::{
    Tone, banner, button, card, checkbox, intro, live, nothing, prose, row, section, tag, text, words,
};

pub fn screen() -> Vec<AnyView> {
    let config = app().to_import;
    // The text may hold secrets, so it goes when the screen does.
    on_cleanup(move || config.set(None));
    if !app().latest().kind().lists_parts() {
        return vec![intro(
            "Import servers",
            "Servers are imported into a whole agent. Open one, or start one with New.",
        )];
    }
    let candidates = watch(move |snapshot| {
        config.read().as_ref().map_or(Ok(Vec::new()), |text| import::candidates(text, snapshot.agent()))
    });
    let take = move |_: &str, text: &str| {
        import::candidates(text, app().latest().agent())?;
        config.set(Some(text.to_owned()));
        Ok(())
    };
    let lede = "From Claude Code, Claude Desktop, Cursor, VS Code, Gemini, Windsurf, opencode, Codex, Zed, Cline, Hermes, a registry `server.json` or a Messages API request. No secret and no auto-approval comes along.";
    vec![
        intro("Import servers", lede),
        intake(Look::code("The other program's config"), "Preview", take),
        live(move || {
            let unread = |reason| {
                banner(Tone::Warning, &format!("That config cannot be read: {reason}. Nothing of it was kept."), [])
            };
            candidates.get().map_or_else(unread, preview)
        }),
    ]
}

fn preview(candidates: Vec<Candidate>) -> AnyView {
    if candidates.is_empty() {
        return nothing();
    }
    let (possible, impossible): (Vec<_>, Vec<_>) = candidates.into_iter().partition(Candidate::is_importable);
    let ticked = RwSignal::new(possible.iter().map(|candidate| candidate.status == Status::Ready).collect::<Vec<_>>());
    let choice = |(index, candidate): (usize, &Candidate)| {
        checkbox(
            "candidate",
            describe(candidate),
            move || ticked.read()[index],
            move |is_on| ticked.write()[index] = is_on,
        )
    };
    let choices = card(possible.iter().enumerate().map(choice));
    let (is_empty, possible) = (possible.is_empty(), StoredValue::new(possible));
    let chosen =
        move || (0..).zip(ticked.get()).filter_map(|(index, is_on)| is_on.then_some(index)).collect::<Vec<usize>>();
    let add = move || {
        let chosen = untrack(chosen);
        if chosen.is_empty() {
            notices::tell("Tick a server first.");
        } else if perform(|_| {
            Some(Command::Import(chosen.iter().map(|index| possible.read_value()[*index].clone()).collect()))
        }) {
            notices::tell(format!(
                "Added {}. Every tool that is on asks before it runs.",
                counted(chosen.len(), "server")
            ));
            Route::Overview.go();
        }
    };
    let action = live(move || row([button("primary", &format!("Add {}", counted(chosen().len(), "server")), add)]));
    vec![
        if is_empty { nothing() } else { section("Choose the servers to add", [choices, action]) },
        if impossible.is_empty() {
            nothing()
        } else {
            section(
                "These cannot come",
                [card(impossible.iter().map(|candidate| tag("div", "candidate", [describe(candidate)])))],
            )
        },
    ]
    .into_any()
}

fn describe(candidate: &Candidate) -> AnyView {
    let name = if candidate.is_importable() { &candidate.name } else { &candidate.source_name };
    let tools = match &candidate.allowed {
        Some(allowed) => Some(format!("Its allowlist of {} carries over.", counted(allowed.len(), "tool"))),
        None if candidate.denied.is_empty() => None,
        None => Some(format!("Its denylist of {} carries over.", counted(candidate.denied.len(), "tool"))),
    };
    let status = match &candidate.status {
        Status::Ready => nothing(),
        Status::Unticked(reason) => prose("small", "remark warning", &format!("Not ticked, because {reason}.")),
        Status::Impossible(reason) => prose("small", "", &format!("Left out, because {reason}.")),
    };
    let notes =
        tools.iter().chain(&candidate.notes).filter(|_| candidate.is_importable()).map(|note| prose("small", "", note));
    tag(
        "span",
        "grow",
        [words("b", "", name.as_str()), text(" "), words("code", "muted", candidate.url.as_str()), status]
            .into_iter()
            .chain(notes),
    )
}
