use leptos::prelude::*;
use mcpform_core::commands::web_tools::{DOMAIN_KEYS, setting};
use mcpform_core::commands::{Command, ToolsetChange};
use mcpform_core::model::Access;
use mcpform_core::shape;
use mcpform_core::shape::agent::{ALL_OR_NONE, LOCATION, URL_SOURCES};
use mcpform_yaml::Step;

use super::{Which, table};
use crate::browser;
use crate::state::editing::perform;
use crate::state::watch;
use crate::widgets::field::Field;
use crate::widgets::text_box::Look;
use crate::widgets::{button, intro, prose, row, section, stack, tag, when, words};

const WHICH: Which = Which::BuiltIn;

pub fn screen() -> Vec<AnyView> {
    let has_toolset = watch(|snapshot| snapshot.agent().built_in().is_some());
    let is_agent = watch(|snapshot| snapshot.kind().lists_parts());
    let add = |label: &str, level: Access| {
        button("", label, move || {
            perform(|_| Some(Command::AddBuiltIn(level)));
            browser::focus_if_lost();
        })
    };
    let empty = move || {
        let actions = when(
            move || is_agent.get(),
            move || {
                row([
                    add("Add them, all off", Access::Off),
                    add("Add them, all asking", Access::Ask),
                    add("Add them, all allowed", Access::Allow),
                ])
            },
        );
        stack([words("p", "", "This file has no built-in toolset."), actions])
    };
    let remove = || {
        button("small", "Remove the built-in toolset", || {
            WHICH.perform(ToolsetChange::Remove);
            browser::focus_if_lost();
        })
    };
    vec![
        intro(
            "Built-in tools",
            "The sandbox's shell, files and web access. Unlike MCP tools, they run without asking unless you say otherwise.",
        ),
        when(
            move || has_toolset.get(),
            move || vec![table::section(WHICH), web_fetch(), web_search(), row([remove()])].into_any(),
        ),
        when(move || !has_toolset.get(), empty),
    ]
}

/// `keys` lead from the tool's entry to the setting.
fn field(look: Look, tool: &'static str, keys: Vec<&'static str>) -> Field {
    let (to_read, to_find) = (keys.clone(), keys.clone());
    Field::at(
        look,
        move |snapshot| Some(to_find.iter().fold(WHICH.tool_path(snapshot, tool)?, |path, key| path.key(key))),
        move |snapshot, text| WHICH.command(snapshot, ToolsetChange::SetWebSetting { tool, keys: keys.clone(), text }),
    )
    .of(tool, 0)
    .reads(move |snapshot| {
        WHICH
            .toolset(snapshot)
            .map_or_default(|toolset| setting(snapshot.holder(&toolset.place), toolset, tool, &to_read))
    })
}

/// Whether a path beneath a built-in tool's entry has a field here, which shows its problems.
pub(super) fn has_field(tool: &str, steps: &[Step]) -> bool {
    let key = |index: usize| if let Some(Step::Key(key)) = steps.get(index) { key.as_str() } else { "" };
    let is_among = |fields: &[shape::Field]| fields.iter().any(|field| field.key == key(1));
    match (tool, key(0)) {
        ("web_fetch" | "web_search", key) if DOMAIN_KEYS.contains(&key) => true,
        ("web_fetch", "max_content_tokens") => true,
        ("web_fetch", "url_sources") => is_among(URL_SOURCES),
        ("web_search", "user_location") => is_among(LOCATION),
        _ => false,
    }
}

fn domains(tool: &'static str) -> AnyView {
    let list = |label, key| field(Look::code(label).rows(3).hint("example.com"), tool, vec![key]).view();
    stack([
        tag("div", "fields", [list("Only these domains", DOMAIN_KEYS[0]), list("Or all but these", DOMAIN_KEYS[1])]),
        prose(
            "small",
            "",
            "One on each line. A domain covers its subdomains. With both boxes empty, every site is allowed.",
        ),
    ])
}

fn web_fetch() -> AnyView {
    let sources = URL_SOURCES.iter().map(|source| {
        field(Look::plain(source.help), "web_fetch", vec!["url_sources", source.key])
            .select("Default (all)", ALL_OR_NONE)
    });
    let tokens = field(Look::code("Most tokens from a page"), "web_fetch", vec!["max_content_tokens"]).view();
    section("Where `web_fetch` may go", [domains("web_fetch"), tag("div", "fields pairs", sources.chain([tokens]))])
}

fn web_search() -> AnyView {
    let location =
        LOCATION.iter().map(|part| field(Look::plain(part.help), "web_search", vec!["user_location", part.key]).view());
    section("Where `web_search` may look", [domains("web_search"), tag("div", "fields", location)])
}
