//! The rules, each declared beside the code that finds it.
//!
//! A file is checked in two passes. `of_text` finds what holds however it is run, and `in_run` what depends on a run's
//! vaults, environment and variables.

mod access;
mod cache;
mod check;
mod connections;
mod custom_tools;
mod delegates;
mod dialect;
mod finishing;
mod keys;
mod paths;
mod policy;
mod policy_levels;
mod references;
mod resources;
mod route;
mod schedule;
mod secrets;
mod settings;
mod shapes;
mod spelling;
mod tool_names;
mod urls;
mod vaults;
mod waiting;
mod web_tools;

use std::sync::Arc;

use crate::connect::Connection;
use crate::facts::Facts;
use crate::files::{Files, NoFiles};
use crate::grants::ToolLists;
use crate::kind::FileKind;
use crate::project::{Conditions, Reading};
use crate::secrets::Secret;
use crate::settings::Settings;
use crate::{Problem, Rule};
pub(crate) use cache::Cache;
use check::{Check, repeats};
pub(crate) use finishing::at_level;
pub(crate) use policy::unused_exceptions;
pub use policy::{ONLY_AN_EXCEPTION, is_policy_break};
pub(crate) use secrets::listing_with_secrets;
pub(crate) use settings::{settings_problems, unreadable_pins};
pub(crate) use vaults::{blocked_credential_hosts, unused_credentials, vault_problems};

/// Every rule, under the heading that it has in the manual.
pub static RULES: &[(&str, &[&[&Rule]])] = &[
    ("Keys and values", &[keys::RULES, shapes::RULES]),
    ("Servers and toolsets", &[references::RULES, urls::RULES]),
    (
        "Tools",
        &[waiting::RULES, access::RULES, tool_names::RULES, custom_tools::RULES, web_tools::RULES, delegates::RULES],
    ),
    ("Connections", &[connections::RULES, vaults::RULES, resources::RULES, schedule::RULES]),
    ("Policy", &[policy::RULES]),
    ("Files", &[secrets::RULES, dialect::RULES, paths::RULES, route::RULES, settings::RULES]),
];

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().flat_map(|(_, groups)| groups.iter().copied().flatten().copied())
}

/// What both passes read.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub reading: &'a Reading,
    pub settings: &'a Settings,
    pub facts: &'a Facts,
    pub cache: &'a Cache,
}

pub(crate) struct TextVerdict {
    /// A list for each definition. The first also has those of the file as a whole.
    pub problems: Vec<Vec<Arc<Problem>>>,
    pub used_exceptions: Vec<usize>,
    pub secrets: Arc<[Secret]>,
}

pub(crate) struct RunVerdict {
    pub conditions: Arc<Conditions>,
    /// One for each server.
    pub connections: Vec<Connection>,
    pub tool_lists: ToolLists,
    pub problems: Vec<Arc<Problem>>,
    pub used_exceptions: Vec<usize>,
}

/// The entries of an included file are checked with each agent that includes it, which knows what they should be.
/// `secrets` are the file's own, if they are known already.
pub(crate) fn of_text(
    scope: Scope<'_>,
    files: &dyn Files,
    is_included: bool,
    secrets: Option<Arc<[Secret]>>,
) -> TextVerdict {
    let (reading, document) = (scope.reading, &scope.reading.document);
    let is_too_large = document.error().is_some_and(|error| error.over_limit);
    let secrets = secrets
        .unwrap_or_else(|| if is_too_large { Arc::default() } else { crate::secrets::in_document(document).into() });
    let is_for_ant = !matches!(reading.kind, FileKind::Settings | FileKind::Given);
    let is_sound = is_for_ant && reading.kind != FileKind::Lock && document.error().is_none();
    let mut used_exceptions = Vec::new();
    let of_definition = |index: usize| {
        let (parts, conditions) = (reading.definitions[index].parts(), Conditions::default());
        let mut check = Check::new(scope, files, index, &parts, &conditions);
        if index == 0 && is_for_ant {
            dialect::check(&mut check);
            settings::ignored_rules(&mut check);
        }
        if is_sound && is_included && index == 0 {
            check.kind = FileKind::Fragment;
            paths::included_file(&mut check);
            route::values(&mut check);
        } else if is_sound && !is_included {
            shapes::check(&mut check);
            route::check(&mut check);
            paths::check(&mut check);
            references::check(&mut check);
            access::check(&mut check);
            tool_names::check(&mut check);
            custom_tools::check(&mut check);
            web_tools::check(&mut check);
            delegates::check(&mut check);
            resources::check(&mut check);
            schedule::check(&mut check);
            policy::unknown_agents(&mut check);
        }
        used_exceptions.extend(&check.used_exceptions);
        check.finish(&secrets, index == 0)
    };
    let problems = (0..reading.definitions.len()).map(of_definition).collect();
    TextVerdict { problems, used_exceptions, secrets }
}

pub(crate) fn in_run(scope: Scope<'_>, index: usize, conditions: &Arc<Conditions>, text: &TextVerdict) -> RunVerdict {
    let parts = scope.reading.definitions[index].parts();
    let mut check = Check::new(scope, &NoFiles, index, &parts, conditions);
    let connections = connections::of_servers(&check);
    let tool_lists = tool_names::lists(&check, &connections);
    let grants = crate::grants::Grants::of(check.definition, &parts, &connections, &tool_lists);
    urls::check(&mut check, &connections);
    connections::check(&mut check, &connections);
    tool_names::in_run(&mut check, &tool_lists);
    custom_tools::in_run(&mut check, &tool_lists);
    web_tools::in_run(&mut check, &grants);
    waiting::check(&mut check, &grants);
    policy::in_run(&mut check, &grants);
    let used_exceptions = check.used_exceptions.drain().collect();
    let problems = check.finish(&text.secrets, false);
    RunVerdict { conditions: conditions.clone(), connections, tool_lists, problems, used_exceptions }
}
