use leptos::prelude::*;
use mcpform_core::commands::typed_hosts;
use mcpform_core::connect::Environment;
use mcpform_core::text::shown;
use mcpform_core::{FileId, given};

use crate::state::workspace::short_path;
use crate::state::{app, environment, notices, opening, watch};
use crate::widgets::intake::intake;
use crate::widgets::levels::tabs;
use crate::widgets::text_box::{Look, input};
use crate::widgets::{
    Tone, banner, button, checkbox, fold, following, intro, nothing, prose, section, showing, snippet, stack, text,
    when,
};

pub fn screen() -> Vec<AnyView> {
    let inputs = app().inputs;
    let environment = Memo::new(move |_| inputs.read().facts.environment.clone());
    let kind = move || {
        environment.read().as_ref().map_or(0, |environment| {
            ["unrestricted", "limited", "self-hosted"]
                .iter()
                .position(|label| *label == environment.label())
                .map_or(4, |index| index + 1)
        })
    };
    let choose = move |index: usize| {
        let limited = Environment::Limited { allowed_hosts: Vec::new(), allow_mcp_servers: false };
        if untrack(kind) != index {
            let chosen = [None, Some(Environment::Unrestricted), Some(limited), Some(Environment::SelfHosted)]
                .into_iter()
                .nth(index)
                .flatten();
            match untrack(kind) {
                2 => notices::remove_from_facts("The list of hosts was dropped.".into(), |facts| {
                    facts.environment = chosen
                }),
                _ => inputs.write().facts.environment = chosen,
            }
        }
    };
    let take = move |_: &str, text: &str| {
        let (environment, faults) = given::environment("", text)?;
        inputs.write().facts.environment = Some(environment);
        if let Some(fault) = faults.first() {
            let line = fault.line.unwrap_or(1);
            notices::fail(format!("The API would refuse this environment. Line {line}: {}.", fault.message));
        }
        Ok(())
    };
    let file = watch(environment::file_of);
    let unattended = move || {
        let set = move |is_on| inputs.write().settings.is_unattended = is_on;
        checkbox(
            "check",
            text("Nobody is there to approve tool calls"),
            move || inputs.read().settings.is_unattended,
            set,
        )
    };
    let form = move || {
        stack([
            super::stage_banner("environment. One that you describe here takes its place"),
            tabs("Networking", vec!["Not checked", "Unrestricted", "Limited", "Self-hosted"], kind, choose),
            when(move || kind() == 2, move || limited_form(environment)),
            fold("Read it from a file, or from what ant retrieves", move || {
                intake(Look::code("Environment"), "Use this environment", take)
            }),
        ])
    };
    let is_deployed = watch(|snapshot| snapshot.deployment().is_some());
    vec![
        intro("Environment", "Limited networking refuses a session whose servers it does not admit."),
        showing(
            move |snapshot| file.get().map(|file| (file, snapshot.deployment().cloned())),
            |found| found.as_ref().map_or_else(nothing, |(file, deployment)| from_file(file, deployment.as_ref())),
        ),
        when(move || file.read().is_none(), form),
        when(move || !is_deployed.get(), unattended),
        super::admissions::all(),
        following(
            move || {
                environment
                    .get()
                    .filter(|_| file.read().is_none())
                    .and_then(|environment| environment.networking_block())
            },
            |block| block.as_ref().map_or_else(nothing, |block| to_copy(block)),
        ),
    ]
}

fn from_file(file: &FileId, deployment: Option<&FileId>) -> AnyView {
    let run = deployment.map(|path| format!(" {} runs this agent there, unattended.", shown(short_path(path))));
    let sentence = format!("The environment is {}.{}", shown(short_path(file)), run.unwrap_or_default());
    let (own, is_chosen) = (file.clone(), app().environment_file.read_untracked().as_ref() == Some(file));
    let stop = is_chosen.then(|| button("small", "Stop checking against it", || environment::check_against(None)));
    banner(
        Tone::Note,
        &sentence,
        [button("small", "Edit that file", move || opening::show_path(&own))].into_iter().chain(stop),
    )
}

fn to_copy(block: &str) -> AnyView {
    let advice = "No file has this yet, so it holds only here. Set these keys under your environment's `config`, and keep any others that it has, such as `allow_package_managers`.";
    section("For your environment", [prose("p", "muted", advice), snippet("the networking block", block.to_owned())])
}

fn limited_form(environment: Memo<Option<Environment>>) -> AnyView {
    let current = move || match environment.get() {
        Some(Environment::Limited { allowed_hosts, allow_mcp_servers }) => (allowed_hosts, allow_mcp_servers),
        _ => Default::default(),
    };
    let set = |allowed_hosts, allow_mcp_servers| {
        app().inputs.write().facts.environment = Some(Environment::Limited { allowed_hosts, allow_mcp_servers })
    };
    let set_hosts = move |hosts: String| set(typed_hosts(&hosts), untrack(current).1);
    let faults = crate::widgets::live(move || {
        let read = environment.get().and_then(|environment| given::environment("", &environment.to_yaml()).ok());
        let fault = read.and_then(|(_, faults)| faults.into_iter().next());
        fault.map_or_else(nothing, |fault| prose("p", "remark error", &Tone::Error.signed(&fault.full_message())))
    });
    stack([
        checkbox(
            "check",
            prose("span", "", "Allow MCP servers (`allow_mcp_servers`)"),
            move || current().1,
            move |is_on| set(untrack(current).0, is_on),
        ),
        input(
            Look::code("Allowed hosts").rows(4).hint("mcp.example.com\n*.example.org"),
            move || current().0.join("\n"),
            set_hosts,
        ),
        faults,
    ])
}
