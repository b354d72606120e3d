//! A vault's credentials, each with what it does for the run on show and the agents that get it.

use std::sync::Arc;

use leptos::prelude::*;
use mcpform_core::FileId;
use mcpform_core::connect::{Credential, Vault};
use mcpform_core::secrets::mask;
use mcpform_core::text::listed;
use mcpform_core::usage::{self, Use};

use crate::browser;
use crate::screens::server::connection::normalized;
use crate::state::{Snapshot, notices};
use crate::widgets::{Tone, named_button, nothing, pill, row, showing, tag, text, users, words};

const MAX_ROWS: usize = 100;

/// `index` is its place among the vaults that were entered in the page, if it is one of those.
pub fn rows(vault: impl Fn() -> Arc<Vault> + Send + Sync + 'static, index: Option<usize>) -> AnyView {
    let select = move |snapshot: &Snapshot| {
        let (vault, team, analysis) = (vault(), snapshot.team(), snapshot.analysis());
        let describe = |(credential, mut agents): (&Credential, Vec<FileId>)| {
            // A lone agent needs no link to itself.
            if snapshot.project().is_none() && agents.iter().all(|agent| **agent == *snapshot.file.path) {
                agents.clear();
            }
            (credential.clone(), usage::use_of(&team, &vault, credential, analysis.inputs.facts.now), agents)
        };
        vault.credentials.iter().zip(usage::agents_served(analysis, &vault, MAX_ROWS)).map(describe).collect::<Vec<_>>()
    };
    showing(select, move |rows| {
        rows.iter()
            .enumerate()
            .map(|(position, row)| draw(row, index.map(|index| (index, position))))
            .collect::<Vec<_>>()
            .into_any()
    })
}

fn draw((credential, used, agents): &(Credential, Use, Vec<FileId>), place: Option<(usize, usize)>) -> AnyView {
    let (tone, verdict) = match used {
        Use::Archived => (Tone::Note, "archived".into()),
        Use::Variable => (Tone::Note, "never matched to a server".into()),
        Use::Expired => (Tone::Warning, "expired".into()),
        Use::NotSearched if !agents.is_empty() => (Tone::Note, "for other runs".into()),
        Use::NotSearched => (Tone::Note, "this run does not use the vault".into()),
        Use::Unmatched if agents.is_empty() => (Tone::Note, "no server here matches".into()),
        Use::Unmatched => (Tone::Note, "for other agents".into()),
        Use::Shadowed => (Tone::Warning, "shadowed by an earlier vault".into()),
        Use::For(servers) => (Tone::Ok, listed(servers.iter().map(String::as_str), "and").replace('`', "")),
    };
    let key = mask(credential.key.written()).into_owned();
    let about =
        [credential.name.as_deref(), (credential.kind != Default::default()).then_some(credential.kind.label())];
    let compared = match credential.key.changes().is_empty() {
        true => nothing(),
        false => tag("div", "muted small", [text("Compared as "), normalized(&credential.key)]),
    };
    let actions = place.into_iter().flat_map(|(index, position)| {
        let change = move |done: &str, change: fn(&mut Vec<Credential>, usize)| {
            notices::remove_from_facts(done.into(), |facts| {
                change(&mut Arc::make_mut(&mut facts.vaults[index]).credentials, position)
            });
            browser::focus_if_lost();
        };
        let archive = move || change("Marked the credential as archived.", |rows, at| rows[at].is_archived = true);
        let remove = move || {
            change("Removed the credential.", |rows, at| {
                rows.remove(at);
            })
        };
        let archive = (!credential.is_archived)
            .then(|| named_button("small quiet", "Mark archived", format!("Mark archived: {key}"), archive));
        archive.into_iter().chain([named_button("quiet", "✕", format!("Remove {key}"), remove)])
    });
    let about = words("div", "muted small", about.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    let title = tag(
        "div",
        "grow credential",
        [words("code", "", key.as_str()), compared, about, users::links("Used by", agents)],
    );
    row([title, pill(tone, &verdict)].into_iter().chain(actions))
}
