//! What is behind one cell of the table.

use leptos::prelude::*;
use mcpform_core::access::{Cell, Column, Holding, Row, Standing, Table, Tool};
use mcpform_core::connect::{Connection, Network};
use mcpform_core::model::Access;
use mcpform_core::secrets::mask;
use mcpform_core::settings::policy::{BUILT_IN, OTHER_TOOLS};
use mcpform_core::text::listed;
use mcpform_core::tool_list::Hint;

use super::Chosen;
use super::grid::{key_of, tone_of};
use crate::browser;
use crate::screens::{move_url, problems};
use crate::state::route::Route;
use crate::state::workspace::short_path;
use crate::state::{Shared, app, project};
use crate::widgets::{
    Tone, banner, button, card, keyed, live, named_button, nothing, pill, prose, row, tag, users, words,
};

const MAX_NAMES: usize = 40;

pub fn panel(table: Memo<Shared<Table>>, chosen: RwSignal<Chosen>) -> AnyView {
    live(move || {
        let (table, wanted) = (table.get(), chosen.get());
        let found = wanted.and_then(|(agent, key)| {
            let index = table.columns.iter().position(|column| key_of(column) == key)?;
            let row = table.rows.iter().find(|row| row.agent == agent)?;
            Some((row, &table.columns[index], row.cells.get(&index)?))
        });
        let Some((row, column, cell)) = found else { return nothing() };
        let content = untrack(|| parts(row, column, cell, chosen));
        view! { <section class="detail stack" aria-label="The chosen cell" tabindex="0">{content}</section> }.into_any()
    })
}

fn parts(own: &Row, column: &Column, cell: &Cell, chosen: RwSignal<Chosen>) -> Vec<AnyView> {
    let (holding, file) = (&cell.holding, own.agent.file.clone());
    let route = match holding.position {
        Some(index) => Route::Server(index),
        None if holding.server == BUILT_IN => Route::BuiltIn,
        None if holding.server == "custom" => Route::Custom,
        None => Route::Overview,
    };
    let schedules = listed(own.schedules.iter().map(String::as_str), "and");
    let schedules = if schedules.is_empty() { schedules } else { format!(", on the schedule {schedules}") };
    let place = format!("{}{schedules}", short_path(&file));
    let wait = "A tool asks, and nobody watches this agent's runs. One that calls it waits for ever.";
    let snapshot = app().latest();
    let findings = &snapshot.analysis().findings;
    let has_wait_problem = cell.findings.iter().any(|index| findings[*index].rule.id == "waits-for-approval");
    let title =
        tag("div", "grow", [words("h2", "", format!("{} on {}", own.name, column.name)), prose("small", "", &place)]);
    let close = move || {
        chosen.set(None);
        browser::focus(".grid");
    };
    let mut parts = vec![
        row([title, named_button("quiet", "✕", "Close this panel".into(), close)]),
        if cell.would_wait && !has_wait_problem { banner(Tone::Warning, wait, []) } else { nothing() },
        problems::of_cell(cell.findings.clone()),
        card(tools(holding)),
        row([button("primary", "Edit these tools", move || project::show_at(&file, route))]),
    ];
    parts.extend(column.url.iter().flat_map(|url| [words("h2", "", "The server"), server(column, url, holding)]));
    parts
}

fn tools(holding: &Holding) -> Vec<AnyView> {
    let is_own = holding.url.is_none();
    let chip = |tool: &&Tool| match tool.hint {
        _ if tool.name == OTHER_TOOLS => words("span", "", "any other tool, later ones too"),
        Hint::Destructive if !is_own => words("code", "sign error", format!("{} (destructive)", mask(&tool.name))),
        _ => words("code", "", mask(&tool.name)),
    };
    let of_level = |(level, label): (Access, &str)| {
        let mut tools: Vec<&Tool> = holding.tools.iter().filter(|tool| tool.level == level).collect();
        tools.sort_by_key(|tool| (tool.name != OTHER_TOOLS, tool.hint != Hint::Destructive));
        let rest =
            (tools.len() > MAX_NAMES).then(|| words("span", "", format!("and {} more", tools.len() - MAX_NAMES)));
        let names = tools.iter().take(MAX_NAMES).map(chip).chain(rest);
        (!tools.is_empty()).then(|| keyed(label, [tag("div", "names grow", names)]))
    };
    let levels =
        [(Access::Unknown, "Cannot tell"), (Access::Allow, "Allow"), (Access::Auto, "Auto"), (Access::Ask, "Ask")];
    let off = holding.exceptions.iter().filter(|name| !holding.tools.iter().any(|tool| tool.name == **name));
    let off: Vec<AnyView> = off.take(MAX_NAMES).map(|name| words("code", "", mask(name))).collect();
    let off = (!off.is_empty()).then(|| keyed("Off", [tag("div", "names grow", off)]));
    levels.into_iter().filter_map(of_level).chain(off).collect()
}

fn server(column: &Column, url: &str, holding: &Holding) -> AnyView {
    let snapshot = app().latest();
    let describe = |connection: &Connection| {
        let told = match connection.network {
            Network::Blocked => connection.network_cure(),
            _ => connection.credential_summary(),
        };
        (mask(connection.address.normalized()).to_string(), Standing::of(connection), told)
    };
    let mut runs: Vec<_> =
        holding.connections(snapshot.analysis(), describe).map(|(run, all)| (run.stage.clone(), all)).collect();
    runs.dedup();
    let run = |(stage, (own_url, standing, told)): &(Option<std::sync::Arc<str>>, (String, Standing, String))| {
        let other_url = if *own_url == mask(url) { nothing() } else { words("code", "", own_url.as_str()) };
        let verdict = [pill(tone_of(*standing), standing.label()), other_url, prose("small", "", told)];
        keyed(stage.as_deref().unwrap_or("Verdict"), [tag("div", "verdict grow", verdict)])
    };
    let agents: Vec<_> = column.agents.iter().map(|id| id.file.clone()).collect();
    let url_row = keyed("URL", [words("code", "grow", mask(url))]);
    card(
        [url_row]
            .into_iter()
            .chain(runs.iter().take(8).map(run))
            .chain([users::links("Used by", &agents), tag("div", "row shade", [move_url::button(url.to_owned())])]),
    )
}
