//! A toolset: its default, then each tool.

use leptos::prelude::*;
use mcpform_core::commands::tools;
use mcpform_core::model::{Access, Setting, Settings};
use mcpform_core::text::listed;

use super::{Which, bulk, list, rows};
use crate::browser::{self, editor};
use crate::screens::server::included_banner;
use crate::state::{app, notices, watch};
use crate::widgets::levels::levels;
use crate::widgets::{card, named_button, nothing, remarks, row, showing, tag, text, when, words};

pub fn section(which: Which) -> AnyView {
    let is_mcp = which != Which::BuiltIn;
    let summary = showing(
        move |now| which.summary(now, true),
        |summary| summary.as_ref().map_or_else(nothing, |(counts, _)| words("small", "", counts.as_str())),
    );
    let elsewhere: &[&str] = if matches!(which, Which::At(_)) { &["configs", "mcp_server_name"] } else { &["configs"] };
    tag(
        "section",
        "",
        [
            row([words("h2", "", "Tools"), summary]),
            included_banner(move |now| Some(&which.toolset(now)?.place)),
            remarks::beneath(move |now| Some(which.toolset(now)?.place.path.clone()), elsewhere),
            if is_mcp { bulk::actions(which) } else { nothing() },
            card(defaults(which).into_iter().chain(rows::rows(which))),
            words(
                "small",
                "",
                "Filled: set here. Dashed: follows a default. Ask waits for approval; Auto lets the platform decide for each call.",
            ),
            if is_mcp { list::attach(which) } else { nothing() },
            words(
                "small",
                "",
                "In a cloud sandbox, output over 100,000 characters goes to a file, and the model sees a preview and the path.",
            ),
        ],
    )
}

/// A change to a default also moves the listed tools that follow it, so they are named.
fn change_default(
    which: Which,
    command: impl FnOnce(
        &crate::state::Snapshot,
        &mcpform_core::model::Toolset,
    ) -> Result<mcpform_core::commands::Change, String>,
) -> bool {
    let before = app().now();
    let is_done = which.perform(command);
    let after = app().now();
    let moved = which
        .toolset(&before)
        .zip(which.toolset(&after))
        .map(|(before, after)| tools::carried_along(before, after))
        .unwrap_or_default();
    let to_level = |level: Access| {
        let names: Vec<&str> =
            moved.iter().filter(|(_, access)| *access == level).map(|(name, _)| name.as_str()).collect();
        (!names.is_empty()).then(|| format!("{} to {}", listed(names, "and"), level.name()))
    };
    let [was, is] =
        [&before, &after].map(|now| which.toolset(now).map_or(Access::Unknown, |toolset| toolset.default_access()));
    let others = (was == Access::Off && is != Access::Off)
        .then(|| format!("Every tool that is not set here was off, and is now at {}.", is.name()));
    let named = Access::LEVELS.into_iter().filter_map(to_level).collect::<Vec<_>>().join(", and ");
    let effects: Vec<String> =
        others.into_iter().chain((!named.is_empty()).then(|| format!("That also changed {named}."))).collect();
    if !effects.is_empty() {
        notices::offer_undo(effects.join(" "), editor::undo);
    }
    is_done
}

fn defaults(which: Which) -> [AnyView; 2] {
    let state = watch(move |now| {
        which.toolset(now).map(|toolset| (toolset.default, toolset.inherited(), toolset.default_access())).unwrap_or((
            Settings::default(),
            Settings::default(),
            Access::Unknown,
        ))
    });
    let is_set = move || state.get().0 != Settings::default();
    let about = if which == Which::BuiltIn {
        "Every built-in tool not set below"
    } else {
        "Every tool not set below, and any that the server adds later"
    };
    let control = levels(
        "Default".into(),
        &Access::LEVELS,
        move || (state.get().2, is_set()),
        move |level| change_default(which, |_, toolset| tools::set_default(toolset, level)),
    );
    let reset = when(is_set, move || {
        named_button("quiet", "Reset", "Reset the default".into(), move || {
            change_default(which, |now, toolset| tools::reset_default(now.document(), toolset));
            browser::focus_if_lost();
        })
    });
    let policy = move || {
        let (own, inherited, _) = state.get();
        (
            if let Setting::Is(policy) = inherited.policy { policy } else { Access::Unknown },
            own.policy != Setting::Unset,
        )
    };
    let second = move || {
        let set = move |level| change_default(which, |_, toolset| tools::set_default_policy(toolset, level));
        let control = levels("Tools that you turn on".into(), &Access::LEVELS[1..], policy, set);
        tag(
            "div",
            "tool shade",
            [words("div", "about", "Tools that you turn on, unless set below"), control, tag("div", "reset", [])],
        )
    };
    let unreadable = when(
        move || state.get().2 == Access::Unknown,
        || crate::widgets::pill(crate::widgets::Tone::Note, "cannot tell"),
    );
    [
        tag(
            "div",
            "tool shade",
            [
                tag(
                    "div",
                    "about",
                    [words("b", "", "Default"), text(" "), unreadable, words("div", "muted small", about)],
                ),
                control,
                tag("div", "reset", [reset]),
            ],
        ),
        when(move || state.get().2 == Access::Off, second),
    ]
}
