//! What `access` prints for programs: one row for each tool of each agent.

use mcpform_core::FileId;
use mcpform_core::access::{Holding, Reach, Survey, Tool};
use mcpform_core::connect::{Credential, Vault};
use mcpform_core::secrets::mask;
use mcpform_core::text::{printable, visible_json};
use serde_json::{Value, json};

use crate::project::Loaded;

fn rows(survey: &Survey) -> impl Iterator<Item = (&Holding, &Tool)> {
    survey.holdings.iter().flat_map(|holding| holding.tools.iter().map(move |tool| (holding, tool)))
}

fn paths<'a>(loaded: &'a Loaded, files: impl IntoIterator<Item = &'a FileId>) -> Vec<&'a str> {
    files.into_iter().map(|file| loaded.path_of(file)).collect()
}

fn agent_name<'a>(loaded: &'a Loaded, holding: &Holding) -> Option<&'a str> {
    loaded.analysis.project.definition(&holding.agent)?.root()?.text_of("name")
}

pub fn json(loaded: &Loaded, survey: &Survey) -> String {
    // A large project has a million rows, which as one value would take gigabytes.
    let mut grants = Vec::new();
    for holding in &survey.holdings {
        let agent = &survey.agents[&holding.agent];
        let mut row = json!({
            "agent": loaded.path_of(&holding.agent.file),
            "server": mask(&holding.server),
            "url": holding.url.as_deref().map(mask),
            "tool": "",
            "level": "",
            "hint": "",
            "name": agent_name(loaded, holding).map(mask),
            "stages": holding.stages,
            "coordinators": paths(loaded, &agent.coordinators),
            "deployments": paths(loaded, &agent.deployments),
        });
        for tool in &holding.tools {
            (row["tool"], row["level"]) = (mask(&tool.name).into(), tool.level.name().into());
            row["hint"] = tool.hint.name().into();
            grants.push(row.to_string());
        }
    }
    let reach = |reach: &Reach| {
        let hosts: Value = reach.hosts.iter().map(|host| mask(host)).collect();
        json!({ "hosts": hosts, "anywhere": paths(loaded, &reach.anywhere) })
    };
    let unused = loaded.analysis.unused_credentials().map(|unused| {
        let row = |(vault, credential): (&Vault, &Credential)| {
            json!({ "vault": vault.name, "id": credential.id, "url": mask(credential.key.written()) })
        };
        unused.into_iter().map(row).collect::<Value>()
    });
    let unread = survey.unread.iter().map(|(file, reason)| json!({ "path": loaded.path_of(file), "reason": reason }));
    let rest = json!({
        "hosts": survey.server_hosts().into_iter().map(mask).collect::<Value>(),
        "web": reach(&survey.web),
        "bash": reach(&survey.bash),
        "unused_credentials": unused,
        "unread": unread.collect::<Value>(),
    });
    visible_json(format!("{{\"grants\":[{}],{}\n", grants.join(","), &rest.to_string()[1..]))
}

/// A spreadsheet runs a cell that starts with one of these, and some split cells at `;` too.
fn inert(cell: &str) -> String {
    let guard = |part: &str| {
        let is_formula = part
            .trim_start_matches(|next: char| next.is_whitespace() || next == '"')
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{part}", if is_formula || part.starts_with("::") { "'" } else { "" })
    };
    printable(&mask(cell)).split(';').map(guard).collect::<Vec<_>>().join(";")
}

pub fn csv(loaded: &Loaded, survey: &Survey) -> Result<String, Box<dyn std::error::Error>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["agent", "server", "url", "tool", "level", "hint", "stages", "coordinators"])?;
    for (holding, tool) in rows(survey) {
        let (stages, coordinators) =
            (holding.stages.join(" "), paths(loaded, &survey.agents[&holding.agent].coordinators).join(" "));
        let (agent, url) = (loaded.path_of(&holding.agent.file), holding.url.as_deref().unwrap_or_default());
        let cells =
            [agent, &holding.server, url, &tool.name, tool.level.name(), tool.hint.name(), &stages, &coordinators];
        writer.write_record(cells.map(inert))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
