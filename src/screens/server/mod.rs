pub mod connection;
pub mod new_credential;

use leptos::prelude::*;
use mcpform_core::commands::{ServerChange, ToolsetChange};
use mcpform_core::export::server_with_toolset;
use mcpform_core::model::{Place, Text};
use mcpform_core::placeholders::is_templated;
use mcpform_core::text::{counted, shown};
use mcpform_core::{FileId, usage};
use mcpform_yaml::Format;

use super::move_url;
use super::tools::{Which, known, list, table};
use crate::later;
use crate::state::editing::perform;
use crate::state::route::Route;
use crate::state::unwritten::group;
use crate::state::workspace::short_path;
use crate::state::{Snapshot, app, form_path, notices, opening, watch};
use crate::widgets::field::Field;
use crate::widgets::text_box::Look;
use crate::widgets::{
    Tone, banner, button, heading, intro, nothing, prose, remarks, row, showing, stack, tag, text, users, when, words,
};

fn gone() -> AnyView {
    intro(
        "Not in this file",
        "It has been removed, or belongs to another file. Choose a screen from the list, or undo.",
    )
}

/// Says whom an edit reaches, where an entry is in an included file.
pub fn included_banner(place: impl Fn(&Snapshot) -> Option<&Place> + Send + Sync + 'static) -> AnyView {
    let select = move |snapshot: &Snapshot| {
        let file = FileId::of(snapshot.holder(place(snapshot)?));
        let agents = usage::agents_using(snapshot.analysis(), &file).len();
        (agents > 0).then_some((*file == *snapshot.file.path, file, agents))
    };
    showing(select, |found| {
        let Some((is_current, file, agents)) = found.clone() else { return nothing() };
        let reach = format!("A change here reaches {}.", counted(agents, "agent"));
        if is_current {
            return banner(Tone::Note, &reach, []);
        }
        let sentence = format!("This is in {}. {reach}", shown(short_path(&file)));
        banner(Tone::Note, &sentence, [button("small", "Go to that file", move || opening::show_path(&file))])
    })
}

/// The agents that have this server, and the way to move them all.
fn users(index: usize) -> AnyView {
    let select = move |snapshot: &Snapshot| {
        let (server, connection) = snapshot.server(index)?;
        let mut agents = usage::agents_at(snapshot.analysis(), connection.address.written());
        if snapshot.project().is_none() && agents.iter().all(|agent| **agent == *snapshot.file.path) {
            agents.clear();
        }
        let can_move = connection.address.host().is_some() && !is_templated(server.url.or_empty());
        let is_of_stage = snapshot.stage().is_some() && is_templated(server.url.or_empty());
        Some((agents, can_move.then(|| connection.address.normalized().to_owned()), is_of_stage))
    };
    showing(select, |found| {
        let Some((agents, url, is_of_stage)) = found else { return nothing() };
        let instead = || {
            if *is_of_stage {
                prose("small", "", "To move it, change its variable in `mcpform.toml`.")
            } else {
                nothing()
            }
        };
        row([tag("div", "grow", [users::links("Used by", agents)]), url.clone().map_or_else(instead, move_url::button)])
    })
}

fn title(
    name: impl Fn(&Snapshot) -> Option<&str> + Send + Sync + 'static,
    remove_label: &str,
    remove: impl Fn() -> bool + 'static,
) -> AnyView {
    let name = showing(
        move |snapshot| name(snapshot).filter(|name| !name.is_empty()).unwrap_or("(no name)").to_owned(),
        |name| text(name.as_str()),
    );
    row([
        tag("div", "grow", [heading(name)]),
        button("", remove_label, move || {
            if remove() {
                Route::Overview.go()
            }
        }),
    ])
}

pub fn copy(index: usize, format: Format) {
    notices::copy(
        server_with_toolset(app().latest().definition(), index, format),
        "Copied the server and its toolset.",
    );
}

pub fn screen(index: usize) -> Vec<AnyView> {
    let exists = watch(move |snapshot| index < snapshot.agent().servers.len());
    vec![when(move || exists.get(), move || server(index).into_any()), when(move || !exists.get(), gone)]
}

fn server(index: usize) -> Vec<AnyView> {
    let own_path = move |snapshot: &Snapshot| {
        snapshot.server(index).map(|(server, _)| form_path(&server.place, &server.place.home))
    };
    let field = |look: Look, key: &'static str, change: fn(String) -> ServerChange| {
        let read = move |snapshot: &Snapshot| {
            snapshot.server(index).map_or(Text::Absent, |(server, _)| match key {
                "url" => server.gateway.clone().map_or(server.url.clone(), Text::Other),
                _ => server.name.clone(),
            })
        };
        Field::at(
            look,
            move |snapshot| Some(own_path(snapshot)?.key(key)),
            move |snapshot, text| snapshot.server_command(index, change(text)),
        )
        .of(group::SERVER, index)
        .reads(read)
    };
    let name = field(Look::code("Server name"), "name", ServerChange::Rename);
    let url = field(Look::code("Server URL").wide(), "url", ServerChange::SetUrl);
    let copy = move |label: &'static str, format: Format| {
        button("small", label, move || later::run(move |later| (later.copy_server)(index, format)))
    };
    let is_included = app().latest().server(index).is_some_and(|(server, _)| server.place.file.is_some());
    let has_toolset = watch(move |snapshot| Which::OfServer(index).toolset(snapshot).is_some());
    let plain_url = move |snapshot: &Snapshot| {
        let (_, connection) = snapshot.server(index).filter(|(server, _)| !is_templated(server.url.or_empty()))?;
        Some(connection.address.normalized().to_owned())
    };
    let set_url = move |url| _ = perform(|snapshot| snapshot.server_command(index, ServerChange::SetUrl(url)));
    let read_only = move |url: &Option<String>| known::read_only_offer(url.as_deref().unwrap_or_default(), set_url);
    vec![
        stack([
            title(
                move |snapshot| snapshot.server(index)?.0.name.get(),
                if is_included { "Remove from this agent" } else { "Remove" },
                move || perform(|snapshot| snapshot.server_command(index, ServerChange::Remove)),
            ),
            included_banner(move |snapshot| Some(&snapshot.server(index)?.0.place)),
            tag("div", "fields", [name.view(), url.view()]),
            remarks::beneath(own_path, &["name", "url"]),
            list::left_behind(Which::OfServer(index)),
            connection::summary(index),
            showing(plain_url, read_only),
            users(index),
        ]),
        connection::diagnosis(index),
        when(move || has_toolset.get(), move || table::section(Which::OfServer(index))),
        when(move || !has_toolset.get(), move || table::missing(Which::OfServer(index))),
        row([
            words("small", "", "For another agent:"),
            copy("Copy as YAML", Format::Yaml),
            copy("Copy as JSON", Format::Json),
        ]),
    ]
}

/// A toolset whose server is missing, or is in another file.
pub fn lone_toolset(index: usize) -> Vec<AnyView> {
    let which = Which::At(index);
    let exists = watch(move |snapshot| which.toolset(snapshot).is_some_and(|toolset| toolset.server.is_some()));
    let screen = move || {
        let name = Field::at(
            Look::code("For the server named"),
            move |snapshot| Some(which.path(snapshot)?.key("mcp_server_name")),
            move |snapshot, name| which.command(snapshot, ToolsetChange::SetServer(name)),
        )
        .of(group::TOOLSET, index)
        .reads(move |snapshot| which.toolset(snapshot).and_then(|toolset| toolset.server.clone()).unwrap_or_default());
        let remove = move || which.perform(ToolsetChange::Remove);
        vec![
            stack([title(move |snapshot| which.toolset(snapshot)?.server_name(), "Remove", remove), name.view()]),
            table::section(which),
        ]
        .into_any()
    };
    vec![when(move || exists.get(), screen), when(move || !exists.get(), gone)]
}
