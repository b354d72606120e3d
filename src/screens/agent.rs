use leptos::prelude::*;
use mcpform_core::commands::{AgentChange, Command, agent};
use mcpform_core::model::Text;
use mcpform_core::shape::agent::{EFFORTS, MODELS, SPEEDS};
use mcpform_yaml::Path;

use crate::browser;
use crate::state::editing::perform;
use crate::state::unwritten::group;
use crate::state::{Snapshot, app, watch};
use crate::widgets::field::Field;
use crate::widgets::text_box::Look;
use crate::widgets::{button, each_index, intro, named_button, prose, row, section, stack, tag, when};

pub fn screen() -> Vec<AnyView> {
    if !app().latest().kind().lists_parts() {
        return vec![intro("Agent", "This file is not a whole agent. Open one, or start one with New.")];
    }
    let model = Field::at(
        Look { suggestions: MODELS, ..Look::code("Model").wide() },
        |snapshot| Some(agent::model_id_path(snapshot.document())),
        |_, id| change(AgentChange::SetModel(id)),
    );
    let long = |look, key| {
        long_text(look, move |_| Some(Path::of(key)), move |_, text| change(AgentChange::SetProse(key, text)))
    };
    vec![
        intro("Agent", "What it is called, which model it runs on, and what it is told."),
        stack([
            Field::at(Look::plain("Name"), |_| Some(Path::of("name")), |_, name| change(AgentChange::SetName(name)))
                .view(),
            tag(
                "div",
                "fields",
                [model.view(), model_option("Effort", "effort", EFFORTS), model_option("Speed", "speed", SPEEDS)],
            ),
            long(Look::plain("Description").rows(2), "description").view(),
            long(Look::plain("System prompt").rows(12), "system").view(),
        ]),
        metadata(),
    ]
}

fn change(change: AgentChange) -> Option<Command> {
    Some(Command::Agent(change))
}

fn long_text(
    look: Look,
    path: impl Fn(&Snapshot) -> Option<Path> + Copy + Send + Sync + 'static,
    write: impl Fn(&Snapshot, String) -> Option<Command> + Send + Sync + 'static,
) -> Field {
    Field::at(look, path, write)
        .reads(move |snapshot| path(snapshot).map_or_default(|path| agent::prose(snapshot.document(), &path)))
}

fn model_option(label: &'static str, key: &'static str, choices: &'static [&'static str]) -> AnyView {
    let path = move |snapshot: &Snapshot| Some(agent::model_option_path(snapshot.document(), key));
    Field::at(Look::plain(label), path, move |_, word| change(AgentChange::SetModelOption(key, word)))
        .select("Default", choices)
}

fn metadata() -> AnyView {
    // The API takes 16 pairs. A form for thousands would only be slow.
    const MAX_ROWS: usize = 64;
    let count = watch(|snapshot| agent::metadata_keys(snapshot.document()).map(|keys| keys.len().min(MAX_ROWS)));
    let add = button("", "Add an entry", || {
        perform(|_| change(AgentChange::AddMetadata));
        browser::focus(".metadata:last-of-type input");
    });
    section(
        "Metadata",
        [
            when(
                move || count.get().is_none(),
                || prose("p", "banner note", "`metadata` is not an object here. Change it in the source."),
            ),
            tag("div", "stack", [each_index(move || count.get().unwrap_or(0), metadata_row)]),
            row([add]),
        ],
    )
}

fn metadata_row(index: usize) -> AnyView {
    let key = move |snapshot: &Snapshot| agent::metadata_keys(snapshot.document())?.into_iter().nth(index);
    let name = Field::at(
        Look::code("Key"),
        |_| None,
        move |snapshot, to| change(AgentChange::RenameMetadata { key: key(snapshot)?, to }),
    )
    .reads(move |snapshot| key(snapshot).map_or_default(Text::Is));
    let remove = move || {
        perform(|snapshot| change(AgentChange::RemoveMetadata(key(snapshot)?)));
        browser::focus_if_lost();
    };
    tag(
        "div",
        "fields metadata",
        [
            name.of(group::METADATA, index).view(),
            Field::at(
                Look::plain("Value").wide(),
                move |snapshot| Some(Path::of("metadata").key(&key(snapshot)?)),
                move |snapshot, value| change(AgentChange::SetMetadata { key: key(snapshot)?, value }),
            )
            .of(group::METADATA, index)
            .view(),
            named_button("quiet", "Remove", format!("Remove entry {}", index + 1), remove),
        ],
    )
}
