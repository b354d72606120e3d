//! The landing screen: whether each server will connect, and what runs without asking.

pub mod commands;
mod delegates;
mod wires;

use leptos::prelude::*;
use mcpform_core::connect::{Network, Verdict};
use mcpform_core::files::file_name;
use mcpform_core::grants::Unasked;
use mcpform_core::kind::FileKind;
use mcpform_core::model::{Access, Text};
use mcpform_core::text::{counted, distinct, listed, shown};
use mcpform_core::{FileId, files, placeholders, tally, usage};
use mcpform_yaml::Path;

use super::server::connection;
use super::{Section, resource};
use crate::later;
use crate::state::workspace::short_path;
use crate::state::{Snapshot, app, opening, picking, watch};
use crate::widgets::text_box::{Look, labelled_input};
use crate::widgets::{
    Tone, banner, button, card, each, each_index, following, heading, keyed, named_button, nothing, prose, row,
    section, showing, tag, text, users, when, words,
};

pub fn screen() -> Vec<AnyView> {
    let has_tools = watch(|snapshot| snapshot.kind().has_tools());
    let has_form = watch(|snapshot| resource::has_form(snapshot.kind()));
    let is_read = watch(|snapshot| snapshot.document().error().is_none());
    let title = showing(title, |title| text(title.as_str()));
    let body = || {
        let servers = watch(|snapshot| snapshot.agent().servers.len().min(wires::MAX_ROWS));
        vec![
            used_by(),
            wires::wires(),
            variables(),
            each_index(move || servers.get(), connection::diagnosis),
            showing(
                |snapshot| (snapshot.subject.grants().unasked(), snapshot.agent().has_unread_tools),
                |(groups, is_partial)| unasked(groups, *is_partial),
            ),
            delegates::section(),
            includes(),
            skipped(),
            commands::section(),
        ]
        .into_any()
    };
    vec![
        tag("div", "", [heading(title), showing(lede, |lede| prose("p", "lede", lede))]),
        when(move || is_read.get() && has_tools.get(), body),
        when(move || is_read.get() && has_form.get(), || later::section(Section::Resource)),
        when(move || is_read.get() && !has_tools.get() && !has_form.get(), other_kind),
    ]
}

fn title(snapshot: &Snapshot) -> String {
    match Text::at(snapshot.document(), &Path::of("name")) {
        _ if matches!(snapshot.kind(), FileKind::Fragment | FileKind::Part) => "Part of an agent".into(),
        Text::Is(name) if !name.trim().is_empty() => name,
        _ => mcpform_core::files::file_name(&snapshot.file.path).to_owned(),
    }
}

/// The one thing to know about this file.
fn lede(snapshot: &Snapshot) -> String {
    let servers = || snapshot.servers();
    let names = |test: fn(&mcpform_core::connect::Connection) -> bool| {
        listed(servers().filter(|(_, connection)| test(connection)).map(|(server, _)| server.name.or_empty()), "and")
    };
    let (blocked, lacking, expired) = (
        names(|connection| connection.network == Network::Blocked),
        names(|connection| connection.lacks_credential()),
        names(|connection| connection.is_expired),
    );
    let deployed = match (snapshot.deployment(), snapshot.stage()) {
        (Some(path), Some(stage)) => {
            format!(" Shown as {} runs it, in stage {}.", shown(file_name(path)), shown(&stage))
        }
        (Some(path), None) => format!(" Checked as {} runs it.", shown(file_name(path))),
        (None, Some(stage)) => format!(" Shown in stage {}.", shown(&stage)),
        (None, None) => String::new(),
    };
    let is_network_known = servers().all(|(_, one)| one.is_gateway() || matches!(one.network, Network::Allowed(_)));
    let is_signed_in =
        servers().all(|(_, one)| one.public.is_some() || matches!(one.credential, Verdict::Match { .. }));
    let credentials = match () {
        _ if is_signed_in => "Each server that needs a credential has one.",
        _ if snapshot.conditions().vaults.is_empty() => {
            "Add your vaults to see whether each server gets its credential."
        }
        _ => "For some servers it cannot be told whether a credential matches.",
    };
    let network = match () {
        _ if is_network_known => "",
        _ if snapshot.conditions().environment.is_none() => {
            " Networking is not checked, since no environment is given."
        }
        _ => " It cannot be told whether the environment admits them all.",
    };
    let finding = match tally(snapshot.all_problems()) {
        _ if !blocked.is_empty() => format!("A session would be refused: the environment does not admit {blocked}."),
        [errors @ (1..), ..] => format!("{} to mend before this is deployed. See Problems.", counted(errors, "error")),
        _ if !lacking.is_empty() => format!("No errors, but {lacking} will connect without authentication."),
        _ if !expired.is_empty() => format!("No errors, but the credential for {expired} has expired."),
        [_, warnings @ (1..), _] => {
            format!("No errors, and {} worth a look. See Problems.", counted(warnings, "warning"))
        }
        _ if snapshot.agent().servers.is_empty() => "No errors in this file.".into(),
        _ => format!("No errors. {credentials}{network}"),
    };
    if snapshot.kind().has_tools() { finding + &deployed } else { finding }
}

/// The agents that include this file, or the deployments that run it.
fn used_by() -> AnyView {
    let select = |snapshot: &Snapshot| {
        let (analysis, path) = (snapshot.analysis(), &snapshot.file.path);
        [usage::agents_using(analysis, path), usage::deployments_using(analysis, path)].concat()
    };
    showing(select, |files| users::links("Used by", files))
}

fn variables() -> AnyView {
    let names = watch(|snapshot| {
        let found = snapshot.agent().servers.iter().flat_map(|server| placeholders::find(server.url.or_empty()));
        distinct(found.map(|placeholder| placeholder.name)).into_iter().take(40).map(str::to_owned).collect::<Vec<_>>()
    });
    let field = |name: &String| {
        let (inputs, name) = (app().inputs, StoredValue::new(name.to_owned()));
        let value = move || inputs.read().facts.variables.get(&*name.read_value()).cloned();
        let secrecy = following(
            move || inputs.read().facts.secret_variables.contains(&*name.read_value()).then(|| value().is_some()),
            |has_value| match has_value {
                Some(true) => words("small", "", "This is a secret, so the draft does not keep it."),
                Some(false) => words(
                    "small",
                    "",
                    "This was a secret, so the draft did not keep it. Credentials still match by its fingerprint.",
                ),
                None => nothing(),
            },
        );
        labelled_input(
            Look::code("").wide(),
            name.get_value(),
            Box::new(move || value().unwrap_or_default()),
            Box::new(move |value| app().set_variable(&name.read_value(), value)),
            secrecy,
        )
    };
    when(
        move || !names.read().is_empty(),
        move || {
            let about = prose(
                "p",
                "muted",
                "These are only for the preview. The file keeps its placeholders, and `ant` does not expand them.",
            );
            let about =
                tag("div", "stack", [about, super::context::stage_banner("variables. A value here takes their place")]);
            section("Placeholder values", [about, tag("div", "fields", [each(move || names.get(), field)])])
        },
    )
}

fn unasked(groups: &[Unasked], is_partial: bool) -> AnyView {
    const MAX_NAMES: usize = 24;
    let group = |group: &Unasked| {
        let auto = |access: Access| match access {
            Access::Auto => " (auto)",
            Access::Unknown => " (cannot tell)",
            _ => "",
        };
        let names = group
            .tools
            .iter()
            .take(MAX_NAMES)
            .map(|(name, access)| words("code", "", format!("{name}{}", auto(*access))));
        let more = group
            .tools
            .len()
            .checked_sub(MAX_NAMES)
            .filter(|more| *more > 0)
            .map(|more| words("span", "muted", format!("and {more} more")));
        let others = group
            .others
            .map(|access| words("span", "", format!("Every tool not set otherwise{}, new ones too", auto(access))));
        keyed(group.group.as_str(), [tag("div", "names grow", names.chain(more).chain(others))])
    };
    let rest = match (is_partial, groups.is_empty()) {
        (true, _) => {
            words("p", "muted", "Cannot tell in full: there may be tools that are not written out in this file.")
        }
        (false, true) => words("p", "muted", "None of its own tools. Each is off, or asks first."),
        (false, false) => nothing(),
    };
    section("Runs without asking", [card(groups.iter().take(wires::MAX_ROWS).map(group)), rest])
}

fn includes() -> AnyView {
    const MAX_FILES: usize = 50;
    let select = |snapshot: &Snapshot| {
        let (definition, analysis) = (snapshot.definition(), snapshot.analysis());
        let count = |file: &str| (FileId::from(file), usage::agents_using(analysis, file).len());
        let read: Vec<_> = definition.included().take(MAX_FILES).map(|file| count(file.name())).collect();
        (read, definition.unread_includes().take(MAX_FILES).map(str::to_owned).collect::<Vec<_>>())
    };
    showing(select, |(read, unread)| {
        let file = |(file, agents): &(FileId, usize)| {
            let link = tag("span", "grow", [users::file_link(file, short_path(file))]);
            row([link, words("small", "", format!("used by {}", counted(*agents, "agent")))])
        };
        let path = |path: &String| row([words("code", "grow", path.as_str()), words("small", "", "not read")]);
        let rows: Vec<_> = read.iter().map(file).chain(unread.iter().map(path)).collect();
        if rows.is_empty() { nothing() } else { section("Included files", [card(rows)]) }
    })
}

/// What the checks pass over, so that it is never forgotten.
fn skipped() -> AnyView {
    let skip = |key: &String| {
        let own = key.clone();
        let check = move || {
            app().inputs.write().settings.skipped.retain(|key| *key != own);
            crate::browser::focus_if_lost();
        };
        row([
            words("code", "grow", key.as_str()),
            named_button("small quiet", "Check it again", format!("Check it again: {key}"), check),
        ])
    };
    following(
        || app().inputs.read().settings.skipped.clone(),
        move |keys| if keys.is_empty() { nothing() } else { section("Not checked", [card(keys.iter().map(skip))]) },
    )
}

fn other_kind() -> AnyView {
    showing(
        |snapshot| {
            let mut references =
                snapshot.subject.references().iter().filter(|reference| reference.wanted == FileKind::Agent);
            (snapshot.kind(), references.find_map(|reference| Some(reference.target.as_ref()?.name().clone())))
        },
        |(kind, agent)| {
            let sentence = if files::file_name(&app().current_file().path) == files::TOOL_LOCK_FILE {
                "`mcpform tools sync` pins each server's tools here. A server's screen shows them.".to_owned()
            } else {
                format!("This file is of kind `{}`. It is checked, and edited in the source.", kind.name())
            };
            let agent = agent.as_ref().and_then(|path| app().workspace.read_untracked().id_of(path));
            let action = match agent {
                Some(id) => button("", "Go to its agent", move || opening::show(id)),
                _ => button("", "Open an agent…", || picking::choose(false)),
            };
            tag("section", "", [banner(Tone::Note, &sentence, []), row([action])])
        },
    )
}
