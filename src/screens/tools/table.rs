//! A toolset: its default, then each tool.

use leptos::prelude::*;
use mcpform_core::commands::takes_toolsets;

use super::{Which, bulk, defaults, list, rows};
use crate::screens::server::included_banner;
use crate::state::watch;
use crate::widgets::{card, nothing, remarks, row, showing, tag, when, words};

/// For a server that has no toolset. A preset writes one.
pub fn missing(which: Which) -> AnyView {
    let offer = move || vec![bulk::actions(which), list::origin(which), list::invitation(which)].into_any();
    let can_add = watch(|snapshot| takes_toolsets(snapshot.definition()));
    let sentence = "This server has no toolset in this file.";
    tag("section", "", [words("h2", "", "Tools"), words("p", "muted", sentence), when(move || can_add.get(), offer)])
}

pub fn section(which: Which) -> AnyView {
    let is_mcp = which != Which::BuiltIn;
    let summary = showing(
        move |snapshot| which.summary(snapshot, true),
        |summary| summary.as_ref().map_or_else(nothing, |(counts, _)| words("small", "", counts.as_str())),
    );
    let elsewhere: &[&str] = if matches!(which, Which::At(_)) { &["configs", "mcp_server_name"] } else { &["configs"] };
    tag(
        "section",
        "",
        [
            row([words("h2", "", "Tools"), summary]),
            included_banner(move |snapshot| Some(&which.toolset(snapshot)?.place)),
            remarks::beneath(move |snapshot| which.path(snapshot), elsewhere),
            if is_mcp { vec![bulk::actions(which), list::origin(which)].into_any() } else { nothing() },
            card(defaults::rows(which).into_iter().chain(rows::rows(which))),
            words(
                "small",
                "",
                "Filled: set here. Dashed: follows a default. Ask waits for approval; Auto lets the platform decide for each call.",
            ),
            if is_mcp { list::invitation(which) } else { nothing() },
            words(
                "small",
                "",
                "In a cloud sandbox, output over 100,000 characters goes to a file, and the model sees a preview and the path.",
            ),
        ],
    )
}
