//! Ctrl+K: finds an agent, a server, a tool or an action.

use std::sync::Arc;

use leptos::prelude::*;
use mcpform_core::access::{GROUPS, group_of};
use mcpform_core::files::file_stem;
use mcpform_core::grants::GroupKind;
use mcpform_core::project::DefinitionId;
use mcpform_core::secrets::mask;

use crate::browser;
use crate::state::route::Route;
use crate::state::workspace::short_path;
use crate::state::{Shared, app, copies, opening, picking, project, saving};
use crate::widgets::dialog::dialog;
use crate::widgets::{live, text, when, words};

const MAX_SHOWN: usize = 30;

#[derive(Clone)]
enum Action {
    Show(Arc<str>, Route),
    Go(Route),
    Run(fn()),
}

struct Item {
    name: String,
    about: String,
    action: Action,
}

const SCREENS: [(&str, Route); 9] = [
    ("Access", Route::Access),
    ("Problems", Route::Problems),
    ("Changes", Route::Changes),
    ("Vaults", Route::Vaults),
    ("Environment", Route::Environment),
    ("Session errors", Route::Failures),
    ("Add a server", Route::AddServer),
    ("Import servers", Route::Import),
    ("Export", Route::Export),
];
const COMMANDS: [(&str, fn()); 6] = [
    ("New agent", opening::open_blank),
    ("Open a file", || picking::choose(false)),
    ("Open a folder", || picking::choose(true)),
    ("Save", saving::save),
    ("Copy source", copies::copy_source),
    ("Help", || _ = window().open_with_url(super::GUIDE)),
];

/// Files, then servers, then actions, then tools.
fn items() -> Vec<Item> {
    let (snapshot, workspace) = (app().latest(), app().workspace.read_untracked());
    let (analysis, mut items, mut servers, mut tools) = (snapshot.analysis(), Vec::new(), Vec::new(), Vec::new());
    let (near, far): (Vec<_>, Vec<_>) = workspace.files.iter().partition(|file| file.root() == snapshot.file.root());
    for file in near.into_iter().chain(far) {
        let path = file.document().name();
        // Another folder may have files of the same names.
        let (stem, place) =
            if file.root() == snapshot.file.root() { (file_stem(path), short_path(path)) } else { (&**path, &**path) };
        let item = |name: &str, about: String, route| Item {
            name: mask(name).to_string(),
            about,
            action: Action::Show(path.clone(), route),
        };
        let group = analysis.project.files.get(&**path).map_or(GROUPS.len() - 1, |member| group_of(member.kind()));
        let name = file
            .document()
            .root()
            .and_then(|root| root.text_of("name"))
            .filter(|_| group != 1)
            .unwrap_or(file_stem(path));
        items.push(item(name, format!("{} · {}", GROUPS[group].trim_end_matches('s'), place), Route::Overview));
        let Some(subject) = analysis.subject(&DefinitionId::first_in(file.path.as_str().into()), None) else {
            continue;
        };
        let grants = subject.grants();
        for (index, server) in grants.servers.iter().enumerate() {
            servers.push(item(server.name, format!("Server of {stem} · {}", mask(server.url)), Route::Server(index)));
        }
        for group in &grants.groups {
            let route = match group.kind {
                GroupKind::Server => {
                    grants.servers.iter().position(|one| one.name == group.name).map_or(Route::Overview, Route::Server)
                }
                GroupKind::Custom => Route::Custom,
                GroupKind::BuiltIn | GroupKind::Memory => Route::BuiltIn,
            };
            let about = |level: &str| format!("Tool of {stem} · {} · {level}", mask(group.name));
            tools.extend(group.tools().iter().map(|tool| item(tool.name, about(tool.level.name()), route)));
        }
    }
    let is_there = |route: Route| snapshot.project().is_some() || ![Route::Access, Route::Problems].contains(&route);
    let screens =
        SCREENS.into_iter().filter(|(_, route)| is_there(*route)).map(|(name, route)| (name, Action::Go(route)));
    let actions = screens.chain(COMMANDS.map(|(name, run)| (name, Action::Run(run))));
    items.extend(servers);
    items.extend(actions.map(|(name, action)| Item { name: name.to_owned(), about: "Action".into(), action }));
    items.extend(tools);
    items
}

/// Those that have every word. One whose own name has the first word comes first.
fn matches(keys: &[(String, usize)], sought: &str) -> Vec<usize> {
    let sought = sought.to_lowercase();
    let first = sought.split_whitespace().next().unwrap_or_default();
    let found = |is_named: bool| {
        let fits = move |(key, name_end): &(String, usize), sought: &str| {
            key[..*name_end].contains(first) == is_named && sought.split_whitespace().all(|word| key.contains(word))
        };
        let sought = &sought;
        (0..keys.len()).filter(move |index| fits(&keys[*index], sought))
    };
    found(true).chain(found(false)).take(MAX_SHOWN).collect()
}

fn content(is_open: RwSignal<bool>) -> Vec<AnyView> {
    let items = StoredValue::new(Shared::new(items()));
    let key = |item: &Item| {
        (format!("{} {}", item.name.to_lowercase(), item.about.to_lowercase()), item.name.to_lowercase().len())
    };
    let keys: Vec<_> = items.get_value().iter().map(key).collect();
    let (sought, active) = (RwSignal::new(String::new()), RwSignal::new(0_usize));
    let found = Memo::new(move |_| matches(&keys, &sought.read()));
    let take = move |at: usize| {
        let Some(action) = found.get_untracked().get(at).map(|index| items.get_value()[*index].action.clone()) else {
            return;
        };
        is_open.set(false);
        match action {
            Action::Show(path, route) => project::show_at(&path, route),
            Action::Go(route) => route.go(),
            Action::Run(run) => run(),
        }
        browser::focus("h1");
    };
    let on_key = move |event: leptos::ev::KeyboardEvent| {
        let count = found.read_untracked().len().max(1);
        match event.key().as_str() {
            _ if event.is_composing() => return,
            "ArrowDown" => active.update(|at| *at = (*at + 1) % count),
            "ArrowUp" => active.update(|at| *at = (*at + count - 1) % count),
            "Enter" => take(active.get_untracked()),
            _ => return,
        }
        browser::reveal("[role=option][aria-selected=true]");
        event.prevent_default();
    };
    let option = move |(at, index): (usize, &usize)| {
        let item = &items.get_value()[*index];
        let parts = [words("span", "", item.name.as_str()), text(" "), words("small", "", item.about.as_str())];
        let is_active = move || (active.get() == at).to_string();
        view! { <li role="option" id=format!("found-{at}") aria-selected=is_active on:click=move |_| take(at)>{parts}</li> }
    };
    let on_input = move |event| {
        sought.set(event_target_value(&event));
        active.set(0);
    };
    let current = move || (!found.read().is_empty()).then(|| format!("found-{}", active.get()));
    let options = live(move || found.read().iter().enumerate().map(option).collect::<Vec<_>>().into_any());
    let finder = view! {
        <input
            role="combobox"
            aria-label="An agent, a server, a tool or an action"
            placeholder="An agent, a server, a tool or an action"
            aria-expanded="true"
            aria-controls="found"
            aria-activedescendant=current
            autocomplete="off"
            autofocus
            on:input=on_input
            on:keydown=on_key
        />
        <ul id="found" role="listbox" aria-label="Matches">{options}</ul>
    };
    vec![finder.into_any(), when(move || found.read().is_empty(), || words("p", "muted", "Nothing matches."))]
}

pub fn opener(is_open: RwSignal<bool>) -> AnyView {
    view! {
        <button type="button" class="go-to" aria-keyshortcuts="Control+K" on:click=move |_| is_open.set(true)>
            "Go to…"
            <kbd aria-hidden="true">"Ctrl K"</kbd>
        </button>
    }
    .into_any()
}

pub fn palette(is_open: RwSignal<bool>) -> AnyView {
    dialog("Go to", is_open, move || content(is_open))
}
