//! Whether a server will connect, and if not, why.

use leptos::prelude::*;
use mcpform_core::FileId;
use mcpform_core::commands::ServerChange;
use mcpform_core::connect::{Address, Connection, Mark, Network, Public, Verdict, normalization};
use mcpform_core::edit::Refusal;
use mcpform_core::secrets::mask;
use mcpform_core::text::{capitalized, shown};

use crate::screens::Section;
use crate::screens::context::admissions::admit_button;
use crate::state::route::Route;
use crate::state::{Snapshot, app, editing, environment, watch};
use crate::widgets::{Tone, button, card, keyed, link, nothing, pill, prose, showing, tag, text, when, words};
use crate::{browser, later};

/// A verdict in two or three words, and a few more that explain it.
pub type Status = (Tone, String, String);

pub fn credential_status(connection: &Connection) -> Status {
    let status = |tone, title: &str, detail: &str| (tone, title.to_owned(), detail.to_owned());
    match (&connection.credential, connection.public) {
        _ if connection.fault.is_some() => status(Tone::Note, "Not checked", "mend the URL first"),
        (Verdict::Match { .. }, _) if connection.is_expired => status(Tone::Warning, "Expired", "nothing renews it"),
        _ if connection.expires_on.is_some() => status(Tone::Warning, "Expires soon", "nothing renews it"),
        (Verdict::Match { doubt: Some(_), .. }, _) => status(Tone::Ok, "Matches", "which one cannot be told"),
        (Verdict::Match { used, .. }, _) => (
            Tone::Ok,
            used.credential.name.clone().unwrap_or("Matches".into()),
            format!("{} · {}", used.credential.kind.label(), used.vault),
        ),
        (_, Some(Public::Known)) => status(Tone::Plain, "None needed", "known to be public"),
        (_, Some(Public::Marked)) => status(Tone::Plain, "None needed", "marked as public"),
        (_, Some(Public::Gateway)) => status(Tone::Plain, "None needed", "a gateway"),
        (Verdict::NotChecked, _) => status(Tone::Note, "Not checked", "add a vault"),
        (Verdict::Unknown { .. }, _) if connection.address.is_templated() => {
            status(Tone::Note, "Cannot tell", "needs a value")
        }
        (Verdict::Unknown { .. }, _) => status(Tone::Note, "Cannot tell", "see why"),
        (Verdict::NoMatch { archived: Some(_), .. }, _) => {
            status(Tone::Warning, "No match", "its credential is archived")
        }
        (Verdict::NoMatch { nearest, .. }, _) => (
            Tone::Warning,
            "No match".into(),
            nearest.as_ref().map_or("none is near".into(), |(_, part)| format!("nearest differs in {}", part.name())),
        ),
    }
}

pub fn network_status(network: Network) -> (Tone, &'static str) {
    match network {
        Network::Allowed(_) => (Tone::Ok, "Allowed"),
        Network::Blocked => (Tone::Error, "Blocked"),
        Network::Unknown(_) => (Tone::Note, "Cannot tell"),
        Network::NotChecked => (Tone::Note, "Not checked"),
    }
}

/// A URL, with what the platform changes or drops before it compares it.
pub fn normalized(address: &Address) -> AnyView {
    let piece = |(piece, mark): (std::borrow::Cow<'_, str>, Mark)| match mark {
        Mark::Same => text(piece),
        Mark::Changed => words("mark", "", piece),
        Mark::Dropped => words("del", "", piece),
    };
    tag("code", "grow", normalization(&mask(address.written())).into_iter().map(piece))
}

fn compared(label: &str, address: &Address) -> AnyView {
    keyed(label, [normalized(address), words("small", "", address.changes().join(", "))])
}

fn credential_row(index: usize, connection: &Connection, is_creating: RwSignal<bool>) -> AnyView {
    let (tone, title, _) = credential_status(connection);
    let title = if tone == Tone::Ok { "Matches" } else { &title };
    let detail = match connection.credential {
        _ if connection.fault.is_some() => words("span", "grow", "Mend the URL first."),
        Verdict::NotChecked if connection.public.is_none() => tag(
            "span",
            "grow",
            [link("", Route::Vaults, [text("Add a vault")]), text(" to see whether a credential matches.")],
        ),
        _ => prose("span", "grow", &connection.credential_summary()),
    };
    let unmark = move || {
        let snapshot = app().latest();
        let name = snapshot.server(index).map_or_default(|(server, _)| server.name.or_empty().to_owned());
        app().inputs.write().settings.public.retain(|public| *public != name);
        change(index, ServerChange::UnmarkPublic);
    };
    let action = if connection.public == Some(Public::Marked) {
        button("small quiet", "It needs a credential", unmark)
    } else if connection.credential == Verdict::NotChecked && connection.public.is_none() && connection.fault.is_none()
    {
        button("small", "New credential…", move || is_creating.set(!is_creating.get_untracked()))
    } else {
        nothing()
    };
    keyed("Credential", [pill(if tone == Tone::Plain { Tone::Note } else { tone }, title), detail, action])
}

fn change(index: usize, change: ServerChange) {
    editing::perform(|snapshot| snapshot.server_command(index, change));
    browser::focus_if_lost();
}

fn network_row(connection: &Connection, file: Option<&FileId>) -> AnyView {
    let (tone, title) = network_status(connection.network);
    let detail = match connection.network {
        Network::NotChecked => tag(
            "span",
            "grow",
            [link("", Route::Environment, [text("Add an environment")]), text(" to see whether it admits this host.")],
        ),
        Network::Blocked => prose("span", "grow", &connection.network_cure()),
        network => words("span", "grow", format!("{}.", capitalized(network.reason()))),
    };
    let cure = match (connection.address.host().filter(|_| connection.network == Network::Blocked), file) {
        (Some(host), Some(_)) => admit_button(host, file),
        (Some(_), None) => link("", Route::Environment, [text("Get the block to copy")]),
        (None, _) => nothing(),
    };
    keyed("Network", [pill(tone, title), detail, cure])
}

pub fn summary(index: usize) -> AnyView {
    let is_creating = RwSignal::new(false);
    let rows = showing(
        move |snapshot| Some((snapshot.server(index)?.1.clone(), environment::file_of(snapshot))),
        move |found| {
            let Some((connection, file)) = found.as_ref().filter(|(connection, _)| !connection.is_gateway()) else {
                return nothing();
            };
            let matched = match &connection.credential {
                Verdict::Match { used, .. }
                    if used.credential.key.written() != connection.address.written()
                        && !used.credential.key.changes().is_empty() =>
                {
                    compared("Its URL", &used.credential.key)
                }
                _ => nothing(),
            };
            card([
                compared("Compared as", &connection.address),
                credential_row(index, connection, is_creating),
                matched,
                network_row(connection, file.as_ref()),
            ])
        },
    );
    vec![rows, when(move || is_creating.get(), move || later::section(Section::NewCredential(index)))].into_any()
}

/// Why a server has no credential, and the ways out.
pub fn diagnosis(index: usize) -> AnyView {
    let is_needed = watch(move |snapshot| {
        snapshot.server(index).is_some_and(|(_, connection)| {
            let is_unsure = connection.public.is_none()
                && !connection.address.is_templated()
                && matches!(connection.credential, Verdict::Unknown { .. });
            connection.fault.is_none() && (connection.lacks_credential() || connection.is_expired || is_unsure)
        })
    });
    when(
        move || is_needed.get(),
        move || {
            let is_creating = RwSignal::new(false);
            let select = move |snapshot: &Snapshot| {
                snapshot.server(index).map(|(server, connection)| {
                    (
                        server.name.or_empty().to_owned(),
                        connection.adoptable_url(server).map(str::to_owned),
                        connection.clone(),
                    )
                })
            };
            let findings = showing(select, move |found| {
                found.as_ref().map_or_else(nothing, |(name, adoptable, connection)| {
                    findings(index, name, adoptable.clone(), connection, is_creating)
                })
            });
            tag(
                "section",
                "",
                [findings, when(move || is_creating.get(), move || later::section(Section::NewCredential(index)))],
            )
        },
    )
}

fn findings(
    index: usize,
    name: &str,
    adoptable: Option<String>,
    connection: &Connection,
    is_creating: RwSignal<bool>,
) -> AnyView {
    let marked = |[before, differing, after]: [String; 3]| {
        tag("code", "grow", [text(before), words("mark", "", differing), text(after)])
    };
    let mut rows = Vec::new();
    if let Some(near) = connection.credential.near_miss() {
        let (server, credential) = (&connection.address, &near.credential.key);
        let whose = near
            .credential
            .name
            .as_ref()
            .map_or_else(|| format!("in vault {}", near.vault), |name| format!("{name}, in vault {}", near.vault));
        rows.extend([
            keyed("Server", [marked(server.contrast(credential))]),
            keyed("Nearest", [marked(credential.contrast(server)), words("small", "", whose)]),
        ]);
    }
    let (title, reason) = match &connection.credential {
        Verdict::NoMatch { nearest: Some((_, part)), archived: None } => (
            "has no credential",
            format!("The {}s must be equal, and a credential's URL cannot be changed.", part.name()),
        ),
        Verdict::NoMatch { .. } => ("has no credential", connection.credential_summary()),
        Verdict::Match { .. } => (
            "has no working credential",
            format!("{} Archive it before you create another.", connection.credential_summary()),
        ),
        _ => ("may have no credential", connection.credential_summary()),
    };
    let adopt = adoptable
        .map(|url| button("", "Use the credential's URL", move || change(index, ServerChange::SetUrl(url.clone()))));
    let mark_public = move || {
        let snapshot = app().latest();
        match snapshot.server(index).filter(|_| {
            editing::plan(&snapshot, snapshot.server_command(index, ServerChange::MarkPublic))
                == Err(Refusal::NoPlaceForComment)
        }) {
            // JSON has no comments, so the mark is kept with the settings and repeated as `--public`.
            Some((server, _)) => app().inputs.write().settings.public.push(server.name.or_empty().to_owned()),
            None => change(index, ServerChange::MarkPublic),
        }
        browser::focus_if_lost();
    };
    let public = connection.may_be_public().then(|| button("quiet", "Mark as public", mark_public));
    let create = button("", "New credential…", move || is_creating.set(!is_creating.get_untracked()));
    rows.push(tag(
        "div",
        "row shade",
        [prose("span", "grow reason", &reason)].into_iter().chain(public).chain(adopt).chain([create]),
    ));
    vec![prose("h2", "", &format!("Why {} {title}", shown(name))), card(rows)].into_any()
}
