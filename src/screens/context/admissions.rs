//! Whether the environment admits each host that a run needs, and the way to admit one that it blocks.

use leptos::prelude::*;
use mcpform_core::commands::Command;
use mcpform_core::connect::{Environment, Network};
use mcpform_core::kind::FileKind;
use mcpform_core::text::shown;
use mcpform_core::usage::{self, Admission};
use mcpform_core::{FileId, files};

use crate::screens::server::connection::network_status;
use crate::state::{Snapshot, app, editing, environment};
use crate::widgets::{button, card, keyed, nothing, pill, prose, section, showing};

const MAX_ROWS: usize = 200;

/// Changes the environment's file, or else the hosts that are described in the page.
pub fn admit_button(host: &str, file: Option<&FileId>) -> AnyView {
    let (own_host, own_file) = (host.to_owned(), file.cloned());
    let admit = move || {
        match (&own_file, app().inputs.get_untracked().facts.environment) {
            (Some(file), _) => _ = editing::perform_in(file, Command::AdmitHost(own_host.clone())),
            (None, Some(Environment::Limited { mut allowed_hosts, allow_mcp_servers })) => {
                allowed_hosts.push(own_host.clone());
                app().inputs.write().facts.environment =
                    Some(Environment::Limited { allowed_hosts, allow_mcp_servers });
            }
            _ => {}
        }
        crate::browser::focus_if_lost();
    };
    let place = file.map_or("the block to copy".into(), |file| format!("{}…", shown(files::file_name(file))));
    button("small", &format!("Admit {} in {place}", shown(host)), admit)
}

fn draw(title: &str, admissions: &[Admission], file: Option<&FileId>) -> AnyView {
    let row = |Admission { name, host, network }: &Admission| {
        let (tone, verdict) = network_status(*network);
        let detail = match network {
            Network::Blocked => admit_button(host, file),
            _ => prose("span", "grow", &format!("{}: {}", shown(host), network.reason())),
        };
        keyed(name.as_str(), [pill(tone, verdict), detail])
    };
    if admissions.is_empty() { nothing() } else { section(title, [card(admissions.iter().take(MAX_ROWS).map(row))]) }
}

/// For the agent on show and its delegates.
pub fn all() -> AnyView {
    showing(
        |snapshot| (usage::admissions(&snapshot.team()), environment::file_of(snapshot)),
        |(admissions, file)| draw("What it admits", admissions, file.as_ref()),
    )
}

/// For a deployment's agents, or all that run in an environment.
pub fn blocked() -> AnyView {
    let select = |snapshot: &Snapshot| {
        let (analysis, path) = (snapshot.analysis(), snapshot.file.path.as_str());
        let (team, file) = if snapshot.kind() == FileKind::Environment {
            let is_chosen = app().environment_file.read().as_deref() == Some(path);
            let runs = analysis
                .runs()
                .iter()
                .filter(|run| usage::environment_file(analysis, run).map_or(is_chosen, |file| **file.name() == *path));
            (runs.flat_map(|run| usage::team(analysis, run)).collect(), Some(path.into()))
        } else {
            (snapshot.team(), environment::file_of(snapshot))
        };
        let mut admissions = usage::admissions(&team);
        admissions.retain(|admission| admission.network == Network::Blocked);
        (admissions, file)
    };
    showing(select, |(admissions, file)| draw("Needed, and not admitted", admissions, file.as_ref()))
}
