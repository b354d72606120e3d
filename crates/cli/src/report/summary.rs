//! The lines after the counts: what a clean report does not vouch for, and how to supply it.

use mcpform_core::FileId;
use mcpform_core::text::{counted, listed, shown};

use crate::project::Loaded;

fn some<'a>(files: impl ExactSizeIterator<Item = &'a FileId>, noun: &str) -> String {
    const MAX_NAMED: usize = 2;
    if files.len() <= MAX_NAMED { listed(files.map(|file| &**file), "and") } else { counted(files.len(), noun) }
}

pub fn coverage(loaded: &Loaded) -> Vec<String> {
    let (unchecked, stages) = (loaded.analysis.unchecked(), loaded.analysis.stage_names());
    let or_set = |key: &str| match loaded.search.settings {
        Some(_) => format!("or give a stage its `{key}`"),
        None => "or set up stages with `mcpform init`".to_owned(),
    };
    let environment = match unchecked.environments[..] {
        [only] => format!("pass --environment {}", shown(only)),
        _ => "pass --environment FILE".to_owned(),
    };
    let chosen = loaded.analysis.inputs.settings.stage.as_deref();
    let stages: Vec<&str> = stages.into_iter().filter(|stage| chosen.is_none_or(|chosen| chosen == *stage)).collect();
    let (credentials, networking, agents_of) = (&unchecked.credentials, &unchecked.networking, &unchecked.agents_of);
    let lines = [
        (stages.len(), format!("{}: {}.", if stages.len() == 1 { "Stage" } else { "Stages" }, listed(stages, "and"))),
        (
            credentials.len(),
            format!(
                "Credentials were not checked for {}: pass --credentials FILE, {}.",
                some(credentials.iter().copied(), "agent"),
                or_set("credentials")
            ),
        ),
        (
            networking.len(),
            format!(
                "Networking was not checked for {}: {environment}, {}.",
                some(networking.iter().copied(), "agent"),
                or_set("environment")
            ),
        ),
        (
            agents_of.len(),
            format!(
                "An agent that is run by {} was not checked, since its file is not known: name it by path, or commit claude-lock.json.",
                some(agents_of.iter().copied(), "file")
            ),
        ),
    ];
    let vaults = (!unchecked.vaults.is_empty()).then(|| {
        let ids = listed(unchecked.vaults.iter().copied(), "or");
        format!("Credentials were not checked where a deployment uses {ids}: no listing has rows with that `vault_id`.")
    });
    let variables = Vec::from_iter(&unchecked.variables);
    let variables = variables.chunk_by(|a, b| a.0 == b.0).map(|unset| {
        let stages: Vec<&str> = unset.iter().filter_map(|(_, stage)| *stage).collect();
        let cure = if stages.is_empty() {
            "pass it with --var".to_owned()
        } else {
            format!("set it in the `vars` of {}", listed(stages, "and"))
        };
        format!("A server was not checked, since {} has no value: {cure}.", shown(unset[0].0))
    });
    lines.into_iter().filter(|(count, _)| *count > 0).map(|(_, line)| line).chain(vaults).chain(variables).collect()
}

pub fn passed_over(loaded: &Loaded, names_them: bool) -> Vec<String> {
    let files: Vec<&FileId> = loaded.passed_over().collect();
    let (count, like) = (
        counted(files.len(), "file"),
        if files.len() == 1 { "looks like a definition" } else { "look like definitions" },
    );
    let line = |hint| {
        format!("Passed over {count} that only {like}{hint}. To check one, name it, or `include` it in mcpform.toml.")
    };
    match (files.is_empty(), names_them) {
        (true, _) => Vec::new(),
        (_, false) => vec![line(" (see --notes)")],
        (_, true) => [line("")].into_iter().chain(files.iter().map(|file| format!("  {}", shown(file)))).collect(),
    }
}
