//! A toolset's default, and the tools that a change to it carries along.

use leptos::prelude::*;
use mcpform_core::commands::tools::{DefaultChange, ToolsetChange};
use mcpform_core::model::{Access, Setting, Settings, Toolset};
use mcpform_core::text::listed;

use super::Which;
use crate::browser::{self, editor};
use crate::state::{app, notices, watch};
use crate::widgets::levels::{levels, reset_button};
use crate::widgets::{Tone, banner, button, following, nothing, pill, showing, tag, text, when, words};

fn at_level(tools: &[(&str, Access)], level: Access) -> Option<String> {
    let names: Vec<&str> = tools.iter().filter(|(_, access)| *access == level).map(|(name, _)| *name).collect();
    (!names.is_empty()).then(|| listed(names, "and"))
}

/// The tools that would end up doing more than the level that was picked.
fn warning(toolset: &Toolset, change: DefaultChange) -> Option<String> {
    // A policy is picked for the tools that are on.
    let picked = if let DefaultChange::Policy(level) = change { level } else { change.level(toolset) };
    let mut beyond = change.carried_along(toolset);
    beyond.retain(|(name, level)| *level > picked && *level > toolset.access(name));
    let sentence = |level: Access| Some(format!("{} would {}.", at_level(&beyond, level)?, level.effect()));
    let sentences: Vec<String> = [Access::Allow, Access::Auto].into_iter().filter_map(sentence).collect();
    (!sentences.is_empty()).then(|| format!("Some tools have a policy of their own. {}", sentences.join(" ")))
}

fn apply(which: Which, change: DefaultChange) -> bool {
    let before = app().latest();
    let Some(toolset) = which.toolset(&before) else { return false };
    let (moved, level) = (change.carried_along(toolset), change.level(toolset));
    let others = (toolset.default_access() == Access::Off && level != Access::Off)
        .then(|| format!("Every tool that is not set here was off, and is now at {}.", level.name()));
    let to_level = |level: Access| Some(format!("{} to {}", at_level(&moved, level)?, level.name()));
    let named = Access::LEVELS.into_iter().filter_map(to_level).collect::<Vec<_>>().join(", and ");
    let effects: Vec<String> =
        others.into_iter().chain((!named.is_empty()).then(|| format!("That also changed {named}."))).collect();
    let is_done = which.perform(ToolsetChange::Default(change));
    if is_done && !effects.is_empty() {
        notices::offer_undo(effects.join(" "), editor::undo);
    }
    is_done
}

fn question(which: Which, asked: RwSignal<Option<DefaultChange>>) -> AnyView {
    let answer = move |is_yes: bool| {
        if let Some(change) = asked.try_update(Option::take).flatten()
            && is_yes
        {
            apply(which, change);
        }
        browser::focus_if_lost();
    };
    let draw = move |warning: &Option<String>| {
        let actions = || {
            [
                button("small", "Change it anyway", move || answer(true)),
                button("small", "Cancel", move || answer(false)),
            ]
        };
        warning.as_ref().map_or_else(nothing, |warning| banner(Tone::Warning, warning, actions()))
    };
    view! { <div role="status">{showing(move |snapshot| warning(which.toolset(snapshot)?, asked.get()?), draw)}</div> }
        .into_any()
}

pub fn rows(which: Which) -> [AnyView; 3] {
    let state = watch(move |snapshot| {
        let toolset = which.toolset(snapshot)?;
        Some((toolset.default, toolset.inherited(), [toolset.default_access(), DefaultChange::Reset.level(toolset)]))
    });
    let own = move || state.get().map_or_default(|(own, ..)| own);
    let level = move || state.get().map_or(Access::Unknown, |(.., [level, _])| level);
    let is_set = move || own() != Settings::default();
    let asked = RwSignal::new(None);
    let choose = move |change: DefaultChange| {
        let must_ask = which.toolset(&app().latest()).is_some_and(|toolset| warning(toolset, change).is_some());
        asked.set(must_ask.then_some(change));
        !must_ask && apply(which, change)
    };
    let about = if which == Which::BuiltIn {
        "Every built-in tool not set below"
    } else {
        "Every tool not set below, and any that the server adds later"
    };
    let control = levels(
        "Default".into(),
        &Access::LEVELS,
        move || (level(), is_set()),
        move |level| choose(DefaultChange::Level(level)),
    );
    let reset = following(
        move || state.get().filter(|_| is_set()).map(|(.., levels)| levels),
        move |levels| {
            levels.map_or_else(nothing, |levels| {
                reset_button("the default", levels, move || _ = choose(DefaultChange::Reset))
            })
        },
    );
    let policy = move || match state.get().map(|(_, inherited, _)| inherited.policy) {
        Some(Setting::Is(policy)) => (policy, own().policy != Setting::Unset),
        _ => (Access::Unknown, true),
    };
    let second = move || {
        let set = move |level| choose(DefaultChange::Policy(level));
        let control = levels("Tools that you turn on".into(), &Access::LEVELS[1..], policy, set);
        tag(
            "div",
            "tool shade",
            [words("div", "about", "Tools that you turn on, unless set below"), control, tag("div", "reset", [])],
        )
    };
    let unreadable = when(move || level() == Access::Unknown, || pill(Tone::Note, "cannot tell"));
    let title =
        tag("div", "about", [words("b", "", "Default"), text(" "), unreadable, words("div", "muted small", about)]);
    [
        tag("div", "tool shade", [title, control, tag("div", "reset", [reset])]),
        question(which, asked),
        when(move || level() == Access::Off, second),
    ]
}
