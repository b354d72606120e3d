//! The presets, and the other choices that set a whole toolset. Each says what it would do before it does it.

use leptos::prelude::*;
use mcpform_core::commands::Command;
use mcpform_core::commands::bulk::{Bulk, Choice, Outcome};
use mcpform_core::edit::Refusal;
use mcpform_core::model::Access;
use mcpform_core::text::{counted, listed};

use super::Which;
use crate::browser;
use crate::state::{Snapshot, editing, watch};
use crate::widgets::{Tone, banner, button, card, keyed, nothing, prose, row, showing, stack, tag, when, words};

const ABOUT: [&str; 3] = [
    "Tools that read run unasked. The rest are off.",
    "Tools that write wait for approval. Later ones are off.",
    "Every tool waits for approval, later ones too.",
];

/// `in_force` is the preset that the toolset already amounts to.
pub fn presets(chosen: RwSignal<Option<Bulk>>, in_force: Signal<Option<Bulk>>) -> AnyView {
    let tile = |(bulk, about): (Bulk, &'static str)| {
        view! {
            <button
                type="button"
                aria-pressed=move || (chosen.get() == Some(bulk)).to_string()
                aria-current=move || (in_force.get() == Some(bulk)).then_some("true")
                on:click=move |_| chosen.set(Some(bulk))
            >
                {vec![words("b", "", bulk.title()), words("small", "", about)]}
            </button>
        }
        .into_any()
    };
    tag("div", "presets", Bulk::PRESETS.into_iter().zip(ABOUT).map(tile))
}

/// A label and a sentence for each level that some tool ends at.
pub type Summary = Vec<[String; 2]>;

pub fn summary(outcome: &Outcome<'_>) -> Summary {
    let of_level = |(level, label): (Access, &str)| {
        let (names, has_others) = (outcome.at(level), outcome.others.after == level);
        let sentence = match (&names[..], has_others) {
            ([], false) => return None,
            ([], true) if outcome.tools.is_empty() => "Every tool, and any that the server adds later.".to_owned(),
            ([], true) => "Every other tool, and any that the server adds later.".to_owned(),
            _ => format!(
                "{}: {}.{}",
                counted(names.len(), "tool"),
                listed(names, "and"),
                if has_others { " Also every other tool, and any that the server adds later." } else { "" }
            ),
        };
        Some([label.to_owned(), sentence])
    };
    let levels = [(Access::Allow, "Run unasked"), (Access::Auto, "Auto"), (Access::Ask, "Ask"), (Access::Off, "Off")];
    levels.into_iter().filter_map(of_level).collect()
}

pub fn preview(summary: &Summary, footer: Option<AnyView>) -> AnyView {
    card(summary.iter().map(|[label, sentence]| keyed(label, [prose("span", "grow reason", sentence)])).chain(footer))
}

fn choice(snapshot: &Snapshot, which: Which, bulk: Bulk) -> Choice {
    Choice { bulk, known: which.known(snapshot) }
}

fn command(snapshot: &Snapshot, which: Which, bulk: Bulk) -> Option<Command> {
    Some(Command::Bulk(which.server_name(snapshot)?.to_owned(), choice(snapshot, which, bulk)))
}

/// With the sentence for beside the button, and whether that tells of a gain.
fn effect(snapshot: &Snapshot, which: Which, bulk: Bulk) -> Result<(Summary, String, bool), Refusal> {
    if editing::plan(snapshot, command(snapshot, which, bulk))?.edits.is_empty() {
        return Err(Refusal::NothingToDo);
    }
    let choice = choice(snapshot, which, bulk);
    let outcome = choice.outcome(which.toolset(snapshot), which.own_list(snapshot))?;
    let gain = outcome.gain();
    let is_gain = gain.is_some();
    Ok((summary(&outcome), gain.unwrap_or_else(|| "No tool gets more than it has.".to_owned()), is_gain))
}

pub fn actions(which: Which) -> AnyView {
    let chosen = RwSignal::new(None::<Bulk>);
    let close = move || {
        chosen.set(None);
        browser::focus_if_lost();
    };
    let apply = move || {
        editing::perform(|snapshot| command(snapshot, which, chosen.get_untracked()?));
        close();
    };
    let in_force = watch(move |snapshot| {
        Bulk::PRESETS.into_iter().find(|bulk| {
            let choice = choice(snapshot, which, *bulk);
            choice
                .outcome(which.toolset(snapshot), which.own_list(snapshot))
                .is_ok_and(|outcome| outcome.changes_nothing())
        })
    });
    let effect = showing(
        move |snapshot| chosen.get().map(|bulk| effect(snapshot, which, bulk)),
        move |effect| match effect {
            Some(Ok((summary, sentence, is_gain))) => {
                let actions = [button("small primary", "Apply", apply), button("small", "Cancel", close)];
                preview(summary, Some(banner(if *is_gain { Tone::Warning } else { Tone::Note }, sentence, actions)))
            }
            Some(Err(reason)) => banner(Tone::Note, &reason.to_string(), [button("small", "Close", close)]),
            None => nothing(),
        },
    );
    let can_tighten = watch(move |snapshot| which.toolset(snapshot).and(which.own_list(snapshot)).is_some());
    let tightening = move |bulk: Bulk| button("small quiet", bulk.title(), move || chosen.set(Some(bulk)));
    stack([
        presets(chosen, in_force.into()),
        when(move || can_tighten.get(), move || row(Bulk::TIGHTENINGS.map(tightening))),
        view! { <div role="status">{effect}</div> }.into_any(),
    ])
}
