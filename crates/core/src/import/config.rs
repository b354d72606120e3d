//! Where each program keeps its servers, and what it says about them outside their own entries.

use serde_json::{Map, Value};

use super::{Candidate, Status, entry};
use crate::connect::Address;
use crate::records::items;

pub(super) fn candidates(config: &Value) -> Vec<Candidate> {
    let registry = config.get("server").unwrap_or(config);
    if registry.get("remotes").is_some() || registry["packages"].is_array() {
        return from_registry(registry);
    }
    // Claude Code keeps a set for each project beside the user's own.
    let projects = config["projects"].as_object().into_iter().flat_map(Map::values);
    let mut found = Vec::new();
    for scope in [config].into_iter().chain(projects) {
        for (name, server) in servers_in(scope) {
            let mut candidate = entry::read(name, server);
            apply_outer_settings(&mut candidate, name, scope);
            found.push(candidate);
        }
    }
    found
}

fn servers_in(scope: &Value) -> Vec<(&str, &Value)> {
    let wrappers = [
        &scope["mcpServers"],
        &scope["servers"],
        &scope["mcp"]["servers"],
        &scope["mcp_servers"],
        &scope["context_servers"],
        &scope["mcp"],
        scope,
    ];
    for wrapper in wrappers {
        let by_key = wrapper.as_object().into_iter().flatten().map(|(name, server)| (name.as_str(), server));
        let by_name = items(wrapper).iter().map(|server| (server["name"].as_str().unwrap_or_default(), server));
        let servers: Vec<_> = by_key.chain(by_name).filter(|(_, server)| entry::is_server(server)).collect();
        if !servers.is_empty() {
            return servers;
        }
    }
    Vec::new()
}

fn from_registry(server: &Value) -> Vec<Candidate> {
    let full_name = server["name"].as_str().unwrap_or_default();
    let (owner, name) = full_name.rsplit_once('/').unwrap_or(("", full_name));
    let is_telling = |word: &&str| !["mcp", "server", "io", "com", "api", "www"].contains(word);
    let short = name.split('-').filter(is_telling).collect::<Vec<_>>().join("-");
    let base = if short.is_empty() { owner.rsplit('.').find(is_telling).unwrap_or("server") } else { &short };
    let remotes = items(&server["remotes"]);
    let remote = |remote: &Value| {
        let address = Address::from(remote["url"].as_str().unwrap_or_default());
        let label = address
            .host()
            .and_then(|host| host.split('.').find(is_telling))
            .filter(|label| remotes.len() > 1 && *label != base);
        let mut candidate =
            entry::read(&label.map_or_else(|| base.to_owned(), |label| format!("{base}-{label}")), remote);
        if remote["type"] == "sse" && remotes.iter().any(|other| other["type"] == "streamable-http") {
            candidate.untick("it is the older SSE transport of a server that has a newer one".into());
        }
        candidate
    };
    let package = |package: &Value| Candidate {
        source_name: crate::secrets::mask(package["identifier"].as_str().unwrap_or(base)).into_owned(),
        status: Status::Impossible(
            "it is a package that runs locally, and an agent can only reach remote servers".into(),
        ),
        ..Candidate::default()
    };
    remotes.iter().map(remote).chain(items(&server["packages"]).iter().map(package)).collect()
}

fn apply_outer_settings(candidate: &mut Candidate, name: &str, scope: &Value) {
    let lists = |list: &Value| items(list).iter().any(|item| item == name);
    let is_not_allowed = scope["mcp"]["allowed"].is_array() && !lists(&scope["mcp"]["allowed"]);
    if is_not_allowed
        || [&scope["mcp"]["excluded"], &scope["disabledMcpServers"], &scope["disabledMcpjsonServers"]]
            .into_iter()
            .any(lists)
    {
        candidate.untick("it is disabled in the source".into());
    }
    if let Some(toolset) = items(&scope["tools"]).iter().find(|toolset| toolset["mcp_server_name"] == name) {
        from_toolset(candidate, toolset);
    }
    // opencode names a tool `server_tool`, and turns it off under `tools` or `permission`.
    let switches = ["tools", "permission"].into_iter().filter_map(|key| scope[key].as_object()).flatten();
    let (mut on, mut is_closed) = (Vec::new(), false);
    for (pattern, switch) in switches {
        let is_off = *switch == false || *switch == "deny";
        match pattern.strip_prefix(name).and_then(|rest| rest.strip_prefix('_')) {
            Some(tool) if tool != "*" && is_off => candidate.denied.push(tool.to_owned()),
            Some(tool) if tool != "*" => on.push(tool.to_owned()),
            _ => {
                is_closed |=
                    is_off && pattern.strip_suffix('*').is_some_and(|start| format!("{name}_").starts_with(start))
            }
        }
    }
    if is_closed {
        candidate.allowed = Some(on);
    }
    entry::check_tool_lists(candidate);
}

/// The Messages API keys `configs` by name, and an agent lists them.
fn from_toolset(candidate: &mut Candidate, toolset: &Value) {
    let by_key = toolset["configs"].as_object().into_iter().flatten().map(|(name, config)| (name.clone(), config));
    let by_name =
        items(&toolset["configs"]).iter().filter_map(|config| Some((config["name"].as_str()?.to_owned(), config)));
    let configs: Vec<_> = by_key.chain(by_name).collect();
    let with = |is_enabled: bool| {
        configs.iter().filter(move |(_, config)| config["enabled"] == is_enabled).map(|(name, _)| name.clone())
    };
    if toolset["default_config"]["enabled"] == false {
        candidate.allowed = Some(with(true).collect());
    }
    candidate.denied.extend(with(false));
}
