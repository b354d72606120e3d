//! What a new server's tools may do, where they are known before it is added.

use leptos::prelude::*;
use mcpform_core::commands::bulk::{Bulk, Choice};
use mcpform_core::connect::Address;
use mcpform_core::edit::Refusal;

use super::{URL, set};
use crate::screens::tools::{bulk, known};
use crate::state::{Snapshot, known_tools, watch};
use crate::widgets::{Tone, banner, following, nothing, showing, when};

/// `None` until a preset is picked, and where no list is at hand for the URL.
pub fn choice(snapshot: &Snapshot, url: &str, preset: Option<Bulk>) -> Option<Choice> {
    let known = known_tools::at(Address::from(url.trim()).normalized());
    let has_list = known.is_some() || snapshot.analysis().tool_list_at(url.trim()).is_some();
    Some(Choice { bulk: preset.filter(|_| has_list)?, known })
}

pub fn picker(name: Memo<String>, url: Memo<String>, preset: RwSignal<Option<Bulk>>) -> AnyView {
    let normalized = move || Address::from(url.read().trim()).normalized().to_owned();
    let has_list = watch(move |snapshot| choice(snapshot, &url.read(), Some(Bulk::ReadOnly)).is_some());
    let in_force = Signal::derive(move || preset.read().is_none().then_some(Bulk::EverythingAsks));
    let effect = move |snapshot: &Snapshot| -> Option<Result<_, Refusal>> {
        let choice = choice(snapshot, &url.read(), preset.get())?;
        let waiting = snapshot.agent().toolset_named(name.read().trim());
        let outcome = choice.outcome(waiting, snapshot.analysis().tool_list_at(url.read().trim()));
        Some(outcome.map(|outcome| bulk::summary(&outcome)))
    };
    let preview = showing(effect, |effect| match effect {
        Some(Ok(summary)) => bulk::preview(summary, None),
        Some(Err(reason)) => banner(Tone::Note, &reason.to_string(), []),
        None => nothing(),
    });
    let progress = move |snapshot: &Snapshot| {
        known_tools::progress(&normalized()).filter(|_| snapshot.analysis().tool_list_at(url.read().trim()).is_none())
    };
    vec![
        following(normalized, |url| known::read_only_offer(url, |other| set(URL, other))),
        when(move || has_list.get(), move || bulk::presets(preset, in_force)),
        view! { <div role="status">{preview}</div> }.into_any(),
        showing(progress, |progress| progress.as_ref().map_or_else(nothing, known::status)),
    ]
    .into_any()
}
