//! The tools of a toolset, with search. Rows are added as they scroll into reach, so a list of thousands stays light.

use std::collections::{HashMap, HashSet};

use leptos::prelude::*;
use mcpform_core::commands::{ToolsetChange, tools};
use mcpform_core::model::{Access, Setting, built_in_tools};
use mcpform_core::text::listed;
use mcpform_core::tool_list::{Hint, Tool};
use mcpform_yaml::Path;

use super::{Which, built_in};
use crate::browser;
use crate::state::{Snapshot, app, watch};
use crate::widgets::levels::{levels, reset_button};
use crate::widgets::remarks::{self, Remark};
use crate::widgets::{Tone, button, each, live, more_button, nothing, pill, tag, when, words};

const PAGE: usize = 30;

type Test = fn(Access, bool, Option<Hint>) -> bool;

/// Each tests a tool's access, whether it has an entry, and its hint.
const FILTERS: [(&str, Test); 7] = [
    ("All tools", |_, _, _| true),
    ("On", |access, _, _| access != Access::Off),
    ("Off", |access, _, _| access == Access::Off),
    ("Runs unasked", |access, _, _| matches!(access, Access::Auto | Access::Allow)),
    ("Set here", |_, has_entry, _| has_entry),
    ("Read-only", |_, _, hint| hint == Some(Hint::ReadOnly)),
    ("May be destructive", |_, _, hint| hint.is_some_and(Hint::may_destroy)),
];

#[derive(Clone, PartialEq)]
struct Row {
    access: Access,
    is_pinned: bool,
    has_entry: bool,
    /// What it would get without its entry.
    default: Access,
    listed: Option<Tool>,
    is_missing: bool,
    is_optional: bool,
    remarks: Vec<Remark>,
}

#[derive(Default, PartialEq)]
struct Page {
    order: Vec<String>,
    rows: HashMap<String, Row>,
    has_more: bool,
    /// Whether the search is the whole name of a known tool.
    has_exact: bool,
}

/// `first` are the tools that had entries when the table opened. Ordering by that keeps a row still when it is clicked.
fn page(
    snapshot: &Snapshot,
    which: Which,
    first: &HashSet<String>,
    search: &str,
    test: Test,
    most: usize,
) -> Option<Page> {
    let (toolset, list) = (which.toolset(snapshot)?, which.list(snapshot));
    let (own_list, catalogue) = (which.own_list(snapshot), which.known(snapshot));
    let listed = || list.iter().flat_map(|list| &list.tools);
    let known: HashSet<&str> = if which == Which::BuiltIn {
        built_in_tools().into_iter().collect()
    } else {
        listed().map(|tool| tool.name.as_str()).filter(|name| toolset.configs.contains_key(*name)).collect()
    };
    let unlisted = toolset.configured().into_iter().filter(|name| !known.contains(name));
    let built_in = built_in_tools().into_iter().filter(|_| which == Which::BuiltIn);
    let in_turn = |is_first: bool| {
        listed().filter(move |tool| first.contains(&tool.name) == is_first).map(|tool| (tool.name.as_str(), Some(tool)))
    };
    let all = unlisted.chain(built_in).map(|name| (name, None)).chain(in_turn(true)).chain(in_turn(false));
    let needle = search.to_lowercase();
    let is_found = |text: &str| needle.is_empty() || text.to_lowercase().contains(&needle);
    let mut matching = all.filter(|(name, tool)| {
        (is_found(name) || tool.is_some_and(|tool| is_found(&tool.description)))
            && test(toolset.access(name), toolset.configs.contains_key(*name), tool.map(|tool| tool.hint))
    });
    let mut page = Page {
        has_exact: toolset.configs.contains_key(search) || listed().any(|tool| tool.name == search),
        ..Page::default()
    };
    let remarks_of = |name: &str, path: &Path| {
        let mut found = remarks::at(snapshot, path);
        found.retain(|remark| which != Which::BuiltIn || !built_in::has_field(name, &remark.path.0[path.0.len()..]));
        found
    };
    for (name, tool) in matching.by_ref().take(most) {
        let config = toolset.configs.get(name);
        let row = Row {
            access: toolset.access(name),
            is_pinned: config.is_some_and(|config| {
                config.settings.is_pinned()
                    || (matches!(config.settings.policy, Setting::Is(_)) && toolset.access(name) != Access::Off)
            }),
            has_entry: config.is_some_and(|config| config.settings != Default::default())
                || (config.is_some() && which != Which::BuiltIn),
            default: toolset.default_access(),
            listed: tool.cloned(),
            is_missing: tool.is_none() && own_list.is_some_and(|list| !list.is_partial),
            is_optional: catalogue.as_ref().is_some_and(|known| known.is_optional(name)),
            remarks: which.tool_path(snapshot, name).map_or_default(|path| remarks_of(name, &path)),
        };
        page.order.push(name.to_owned());
        page.rows.insert(name.to_owned(), row);
    }
    page.has_more = matching.next().is_some();
    Some(page)
}

pub fn rows(which: Which) -> Vec<AnyView> {
    let (search, filter, shown) = (RwSignal::new(String::new()), RwSignal::new(0), RwSignal::new(PAGE));
    let first: HashSet<String> =
        which.toolset(&app().latest()).iter().flat_map(|toolset| toolset.configs.keys().cloned()).collect();
    let page = watch(move |snapshot| {
        page(snapshot, which, &first, search.read().trim(), FILTERS[filter.get()].1, shown.get()).unwrap_or_default()
    });
    let nothing_found = move || {
        let is_searching = !search.read().is_empty() || filter.get() > 0;
        words(
            "p",
            "row muted",
            if is_searching {
                "No tool matches."
            } else {
                "No tool has settings of its own. Type a name above, or attach the server's list below."
            },
        )
    };
    vec![
        if which == Which::BuiltIn { nothing() } else { finder(which, search, filter, shown, page) },
        each(move || page.read().order.clone(), move |name| row(which, name.to_owned(), page)),
        when(move || page.read().order.is_empty(), move || live(nothing_found)),
        when(move || page.read().has_more, move || tag("div", "row", [more_button(shown, PAGE * 2)])),
    ]
}

fn finder(
    which: Which,
    search: RwSignal<String>,
    filter: RwSignal<usize>,
    shown_rows: RwSignal<usize>,
    page: Memo<Page>,
) -> AnyView {
    let select = move |snapshot: &Snapshot| {
        let (toolset, typed) = (which.toolset(snapshot)?, search.read());
        let names = Some(tools::typed_names(&typed)).filter(|names| !names.is_empty() && !page.read().has_exact)?;
        let (level, names) = (tools::level_when_added(toolset, &names), listed(names, "and"));
        Some(match level {
            Access::Off => format!("Turn off {names}"),
            Access::Ask => format!("Turn on {names}"),
            level => format!("Turn on {names}, to {}", level.effect()),
        })
    };
    let label = watch(select);
    let add = move || {
        if which.perform(ToolsetChange::AddTools(search.get_untracked())) {
            search.set(String::new());
            filter.set(0);
            browser::focus(".finder input");
        }
    };
    let add_button = live(move || label.get().map_or_else(nothing, |label| button("small", &label, add)));
    // A word that finds some of the server's tools is a search.
    let is_name =
        move || label.read_untracked().is_some() && page.read_untracked().rows.values().all(|row| row.listed.is_none());
    let has_list = watch(move |snapshot| which.list(snapshot).is_some());
    let options = FILTERS.iter().enumerate().map(|(index, (label, _))| {
        view! {
            <option prop:selected=move || filter.get() == index hidden=move || { index > 4 && !has_list.get() }>
                {*label}
            </option>
        }
    });
    view! {
        <div class="row finder">
            <input
                class="mono"
                aria-label="Find or add a tool"
                placeholder="Find or add a tool"
                autocomplete="off"
                spellcheck="false"
                data-document=move || search.read().is_empty()
                prop:value=search
                on:input=move |event| {
                    search.set(event_target_value(&event));
                    shown_rows.set(PAGE);
                }
                on:keydown=move |event| {
                    if event.key() == "Enter" && !event.is_composing() && is_name() {
                        add()
                    }
                }
            />
            {add_button}
            <select
                aria-label="Show"
                on:change=move |event| {
                    filter.set(event_target::<web_sys::HtmlSelectElement>(&event).selected_index().max(0) as usize)
                }
            >
                {options.collect::<Vec<_>>()}
            </select>
        </div>
    }
    .into_any()
}

fn hint(hint: Hint) -> AnyView {
    match hint {
        Hint::ReadOnly => words("span", "pill ok", hint.label()),
        Hint::Destructive => pill(Tone::Warning, hint.label()),
        Hint::Additive | Hint::Unstated => pill(Tone::Note, hint.label()),
    }
}

fn row(which: Which, name: String, page: Memo<Page>) -> AnyView {
    let name = StoredValue::new(name);
    let row = Memo::new(move |_| page.read().rows.get(&*name.read_value()).cloned());
    let about = live(move || {
        let Some(row) = row.get() else { return nothing() };
        let tags = [
            row.is_missing.then(|| pill(Tone::Warning, "not on this server")),
            (row.access == Access::Unknown).then(|| pill(Tone::Note, "cannot tell")),
            row.listed.as_ref().map(|tool| hint(tool.hint)),
            row.is_optional.then(|| pill(Tone::Note, "optional")),
            row.listed.filter(|tool| !tool.description.is_empty()).map(|tool| {
                view! { <small title=tool.description.clone()>{tool.description.clone()}</small> }.into_any()
            }),
        ];
        tag("div", "about", [words("code", "", name.get_value())].into_iter().chain(tags.into_iter().flatten()))
    });
    let state = move || row.read().as_ref().map_or((Access::Unknown, false), |row| (row.access, row.is_pinned));
    let control = levels(name.get_value(), &Access::LEVELS, state, move |level| {
        which.perform(ToolsetChange::SetTool(name.get_value(), level))
    });
    let reset = live(move || match row.read().as_ref().filter(|row| row.has_entry) {
        Some(row) => reset_button(&name.read_value(), [row.access, row.default], move || {
            which.perform(ToolsetChange::ResetTool(name.get_value()));
        }),
        None => nothing(),
    });
    let remarks = live(move || row.read().as_ref().map_or_else(nothing, |row| remarks::draw(&row.remarks)));
    tag("div", "tool", [about, control, tag("div", "reset", [reset]), remarks])
}
