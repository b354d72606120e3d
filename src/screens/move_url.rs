//! Moving a server to a new URL: the files that change, and then what to do in each vault.

use leptos::prelude::*;
use mcpform_core::commands::{Move, MoveUrl, Replacement};
use mcpform_core::connect::CredentialKind;
use mcpform_core::export::snippets::{archive_credential, create_credential};
use mcpform_core::secrets::mask;
use mcpform_core::text::{listed, shown};

use super::preview;
use crate::browser;
use crate::state::proposals::{self, reach};
use crate::state::workspace::short_path;
use crate::state::{Snapshot, app, notices, watch};
use crate::widgets::dialog::modal;
use crate::widgets::text_box::{Look, signal_input};
use crate::widgets::{
    self, Tone, banner, checkbox, following, nothing, prose, row, showing, snippet, stack, tag, text, when, words,
};

/// For the server at this URL, in any spelling.
pub fn button(url: String) -> AnyView {
    widgets::button("small", "Move to a new URL…", move || {
        app().proposals.moving.set(Some(url.clone()));
    })
}

pub fn dialog() -> AnyView {
    let moving = app().proposals.moving;
    let content = move || {
        let done = RwSignal::new(None::<(Move, String)>);
        let old = moving.get_untracked().unwrap_or_default();
        vec![following(
            move || done.get(),
            move |moved| moved.as_ref().map_or_else(|| form(old.clone(), done), |(moved, url)| afterwards(moved, url)),
        )]
    };
    modal("Move to a new URL", "Close", Signal::derive(move || moving.read().is_some()), close, content)
}

fn close() {
    app().proposals.moving.set(None);
}

fn form(old: String, done: RwSignal<Option<(Move, String)>>) -> AnyView {
    let (new, updates_hosts) = (RwSignal::new(String::new()), RwSignal::new(false));
    let lede = format!(
        "Every agent that has {}, however it is spelt, gets the new URL. Tools keep their levels.",
        shown(&old)
    );
    let planned = watch(move |snapshot| {
        let command = MoveUrl { old: old.clone(), new: new.get(), updates_hosts: updates_hosts.get() };
        (!command.new.trim().is_empty()).then(|| command.plan(snapshot.analyzed.of_all_stages()))
    });
    let blocking = move || planned.read().iter().flatten().flat_map(|one| one.blocking.clone()).collect::<Vec<_>>();
    let hosts = move || {
        let names = following(blocking, |files| {
            prose(
                "span",
                "",
                &format!(
                    "Also update the hosts of {}, so that sessions can reach it",
                    listed(files.iter().map(|file| short_path(file)), "and")
                ),
            )
        });
        let refused =
            || prose("p", "remark warning", &Tone::Warning.signed("Without that, sessions there are refused."));
        tag(
            "div",
            "",
            [
                checkbox("check", names, move || updates_hosts.get(), move |is_on| updates_hosts.set(is_on)),
                when(move || !updates_hosts.get(), refused),
            ],
        )
    };
    let apply = move || {
        let Some(Ok(moved)) = planned.get_untracked() else { return };
        match moved.plan.apply(&app().latest().analyzed.files) {
            Ok(rewrites) => {
                proposals::commit(&moved.plan, rewrites);
                done.set(Some((moved, new.get_untracked().trim().to_owned())));
                browser::focus("dialog[open] button");
            }
            Err(refusal) => notices::fail(refusal),
        }
    };
    let select = move |snapshot: &Snapshot| {
        planned.get().map(|planned| planned.and_then(|moved| Ok((preview::changed(snapshot, &moved.plan)?, moved))))
    };
    let outcome = showing(select, move |outcome| match outcome {
        Some(Ok((changed, moved))) => {
            let actions = row([widgets::button("primary", "Move it", apply), widgets::button("", "Cancel", close)]);
            stack([preview::draw(&moved.plan, changed), prose("p", "", &vaults_line(moved)), actions])
        }
        Some(Err(refusal)) => prose("p", "remark error", &refusal.to_string()),
        None => nothing(),
    });
    stack([
        prose("p", "muted", &lede),
        tag("div", "starts-here", [signal_input(Look::code("New URL").hint("https://mcp.example.com/mcp"), new)]),
        when(move || !blocking().is_empty(), hosts),
        outcome,
    ])
}

fn vaults_line(moved: &Move) -> String {
    let lacking = moved.replacements.iter().filter(|one| !one.has_new).map(|one| one.vault.name.as_str());
    match listed(lacking, "and") {
        none if none.is_empty() => none,
        vaults => format!("You will need a new credential in {vaults}. The commands come next."),
    }
}

fn afterwards(moved: &Move, url: &str) -> AnyView {
    let snapshot = app().latest();
    let create =
        |kind, vault: Option<&str>| create_credential(&moved.name, url, kind, vault, &snapshot.analysis().inputs.facts);
    let steps = |Replacement { vault, old, has_new }: &Replacement| {
        let (id, name) = (vault.id.as_deref(), &vault.name);
        let first = match has_new {
            true => [words("p", "", "It has a credential for the new URL already."), nothing()],
            false => [
                words("p", "", "Before you deploy, create the new credential:"),
                snippet(&format!("the command that creates it in {name}"), create(old.kind, id)),
            ],
        };
        let when =
            if moved.plan.left.is_empty() { "Once every agent is deployed" } else { "Once no agent has the old URL" };
        let second = [
            prose("p", "", &format!("{when}, archive {}:", shown(&old.label()))),
            snippet(&format!("the command that archives it in {name}"), archive_credential(id, old.id.as_deref())),
        ];
        stack([tag("h3", "", [text(format!("Vault {}", mask(name)))])].into_iter().chain(first).chain(second))
    };
    let unknown = moved.is_credential_unknown.then(|| {
        let advice = "A credential's URL cannot be changed. In any vault that is not listed here and has one for the old URL, create a new one, and archive the old one once every agent is deployed.";
        stack([words("p", "", advice), snippet("the credential command", create(CredentialKind::StaticBearer, None))])
    });
    let done = banner(Tone::Ok, &format!("Changed {}. Undo takes it all back.", reach(&moved.plan)), []);
    stack(
        [done]
            .into_iter()
            .chain(moved.replacements.iter().map(steps))
            .chain(unknown)
            .chain([row([widgets::button("", "Done", close)])]),
    )
}
