use leptos::prelude::*;
use mcpform_core::commands::{Command, CustomToolChange, Name, agent, input_schema};
use mcpform_core::model::{Access, Setting, Text};

use crate::browser;
use crate::screens::server::included_banner;
use crate::state::editing::perform;
use crate::state::unwritten::group;
use crate::state::{Snapshot, form_path, watch};
use crate::widgets::field::Field;
use crate::widgets::levels::levels;
use crate::widgets::text_box::Look;
use crate::widgets::{
    button, card, each_index, intro, more_button, named_button, remarks, row, stack, tag, when, words,
};

const PAGE: usize = 8;

pub fn screen() -> Vec<AnyView> {
    let (count, shown) = (watch(|snapshot| snapshot.agent().custom_tools.len()), RwSignal::new(PAGE));
    let is_agent = watch(|snapshot| snapshot.kind().lists_parts());
    let add = move || {
        button("", "Add a custom tool", move || {
            perform(|_| Some(Command::AddCustomTool));
            shown.set(count.get_untracked().max(PAGE));
            browser::focus(".custom:last-of-type input");
        })
    };
    vec![
        intro(
            "Custom tools",
            "Tools that your own program carries out when the agent calls them. They run without asking unless you say otherwise.",
        ),
        when(move || count.get() == 0, || words("p", "", "There are none in this file.")),
        stack([each_index(move || count.get().min(shown.get()), tool)]),
        when(move || count.get() > shown.get(), move || more_button(shown, PAGE)),
        when(move || is_agent.get(), move || row([add()])),
    ]
}

fn command(snapshot: &Snapshot, index: usize, change: CustomToolChange) -> Option<Command> {
    Some(Command::CustomTool(Name::of_custom_tool(snapshot.agent(), index)?, change))
}

fn tool(index: usize) -> AnyView {
    let path = move |snapshot: &Snapshot| {
        snapshot.agent().custom_tools.get(index).map(|tool| form_path(&tool.place, &tool.place.home))
    };
    let description = move |snapshot: &Snapshot| {
        let place = snapshot.agent().custom_tools.get(index).map(|tool| &tool.place);
        place.map_or_default(|place| agent::prose(snapshot.holder(place), &place.home.key("description")))
    };
    let state = watch(move |snapshot| {
        snapshot
            .agent()
            .custom_tools
            .get(index)
            .map_or((Access::Unknown, false), |tool| (tool.access(), tool.settings.policy != Setting::Unset))
    });
    let set_policy = move |level| perform(|snapshot| command(snapshot, index, CustomToolChange::SetPolicy(level)));
    let remove = move || {
        perform(|snapshot| command(snapshot, index, CustomToolChange::Remove));
        browser::focus_if_lost();
    };
    let writes = move |change: fn(String) -> CustomToolChange| {
        move |snapshot: &Snapshot, text| command(snapshot, index, change(text))
    };
    let name = Field::at(
        Look::code("Tool name"),
        move |snapshot| Some(path(snapshot)?.key("name")),
        writes(CustomToolChange::Rename),
    )
    .reads(move |snapshot| snapshot.agent().custom_tools.get(index).map_or_default(|tool| tool.name.clone()));
    let details = move || {
        let schema = Field::at(
            Look::code("Input schema, as JSON").rows(6),
            move |snapshot| Some(path(snapshot)?.key("input_schema")),
            writes(CustomToolChange::SetSchema),
        )
        .reads(move |snapshot| {
            snapshot
                .agent()
                .custom_tools
                .get(index)
                .map_or(Text::Absent, |tool| Text::Is(input_schema(snapshot.holder(&tool.place), &tool.place)))
        });
        stack([
            Field::at(
                Look::plain("Description").rows(2),
                move |snapshot| Some(path(snapshot)?.key("description")),
                writes(CustomToolChange::Describe),
            )
            .reads(description)
            .of(group::CUSTOM_TOOL, index)
            .view(),
            schema.of(group::CUSTOM_TOOL, index).view(),
        ])
    };
    let policy =
        levels(format!("Policy of custom tool {}", index + 1), &Access::LEVELS[1..], move || state.get(), set_policy);
    tag(
        "div",
        "custom",
        [card([
            stack([
                included_banner(move |snapshot| Some(&snapshot.agent().custom_tools.get(index)?.place)),
                name.of(group::CUSTOM_TOOL, index).view(),
                details(),
                remarks::beneath(path, &["name", "description", "input_schema"]),
            ]),
            tag(
                "div",
                "row shade",
                [policy, named_button("quiet end", "Remove", format!("Remove custom tool {}", index + 1), remove)],
            ),
        ])],
    )
}
