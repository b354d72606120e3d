//! The form of an environment or a deployment. Its fields come from the shape data.

use leptos::prelude::*;
use mcpform_core::commands::Command;
use mcpform_core::commands::fields::{self, Control};
use mcpform_core::kind::FileKind;
use mcpform_core::usage;

use super::context::admissions;
use crate::state::unwritten::group;
use crate::state::{Snapshot, app, environment, watch};
use crate::widgets::field::Field;
use crate::widgets::text_box::Look;
use crate::widgets::{checkbox, each, fold, nothing, prose, showing, tag, users, when};

pub fn has_form(kind: FileKind) -> bool {
    matches!(kind, FileKind::Environment | FileKind::Deployment)
}

pub fn screen() -> AnyView {
    let more = || tag("div", "stack", [form(false), prose("small", "", "Anything else is edited in the source.")]);
    let is_environment = watch(|snapshot| snapshot.kind() == FileKind::Environment);
    super::form(vec![
        when(move || is_environment.get(), users_of_environment),
        when(move || !is_environment.get(), team),
        admissions::blocked(),
        form(true),
        fold("More fields", more),
    ])
}

fn users_of_environment() -> AnyView {
    let select = |snapshot: &Snapshot| {
        let (analysis, path) = (snapshot.analysis(), &snapshot.file.path);
        [usage::deployments_using(analysis, path), usage::agents_using(analysis, path)]
    };
    let is_chosen = || app().environment_file.read().as_deref() == Some(&app().current_file().path);
    // It can stand in only for an environment that is not named.
    let can_stand_in = watch(move |snapshot| {
        is_chosen()
            || snapshot.analysis().runs().iter().any(|run| usage::environment_file(snapshot.analysis(), run).is_none())
    });
    let choice = move || {
        let choose = |is_on: bool| environment::check_against(is_on.then(|| app().current_file().path.as_str().into()));
        checkbox(
            "check",
            prose("span", "", "Check agents against it, where no deployment names another"),
            is_chosen,
            choose,
        )
    };
    let links = showing(select, |[deployments, agents]| {
        vec![users::links("Used by deployments", deployments), users::links("Used by agents", agents)].into_any()
    });
    tag("section", "", [links, when(move || can_stand_in.get(), choice)])
}

fn team() -> AnyView {
    let select = |snapshot: &Snapshot| {
        let agents: Vec<_> = snapshot.team().iter().map(|subject| subject.reading.id()).collect();
        (agents, Vec::from_iter(environment::file_of(snapshot)))
    };
    showing(select, |(agents, environment)| {
        tag("section", "", [users::links("Runs", agents), users::links("Runs in", environment)])
    })
}

fn form(is_main: bool) -> AnyView {
    let paths = watch(move |snapshot| {
        let chosen = fields::of(snapshot.definition()).into_iter().filter(|field| field.is_main() == is_main);
        chosen.map(|field| field.path.to_string()).collect::<Vec<_>>()
    });
    let draw = |path: &String| {
        let found = fields::of(app().latest().definition()).into_iter().find(|field| field.path.to_string() == *path);
        found.map_or_else(nothing, control)
    };
    tag("div", "fields resource", [each(move || paths.get(), draw)])
}

fn control(field: fields::Field) -> AnyView {
    let snapshot = app().latest();
    let (key, path, to_write, to_read) = (field.about.key, field.path.clone(), field.path.clone(), field.clone());
    let look = match field.control {
        Control::Lines => Look::code(key).rows(3),
        Control::Body => Look::plain(key).rows(3),
        Control::Text if key == "description" => Look::plain(key).rows(2),
        Control::Text if key == "name" => Look::plain(key),
        _ => Look::code(key),
    };
    let view =
        Field::at(look, move |_| Some(path.clone()), move |_, text| Some(Command::SetField(to_write.clone(), text)))
            .of(group::RESOURCE, 0)
            .reads(move |snapshot| to_read.read(snapshot.document()))
            .described(field.label(), field.help());
    match field.control {
        Control::Flag => view.check(),
        Control::Choice(words) => view.select("Not set", &words),
        Control::Reference(kind) => match fields::candidates(&snapshot.analysis().project, &snapshot.file.path, kind) {
            none if none.is_empty() => view.view(),
            paths => view.select("Not set", &paths.iter().map(String::as_str).collect::<Vec<_>>()),
        },
        _ => view.view(),
    }
}
