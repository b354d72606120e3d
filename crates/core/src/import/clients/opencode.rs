//! opencode's switches, permissions and policies. It calls a tool `server_tool`, and the last rule that matches wins.

use serde_json::Value;

use crate::import::filter::{Rule, after_prefix, matches};
use crate::import::server::{Server, members};
use crate::records::items;

pub(super) fn read(server: &mut Server, settings: &Value) {
    let shared = rules(server, settings);
    server.tools.narrow(shared.clone());
    for key in ["agent", "agents", "mode"] {
        for (name, agent) in members(&settings[key]) {
            server.try_variant(&format!("{key}.{name}"), |server| {
                let own = rules(server, agent);
                if own.iter().any(|(_, is_on)| !is_on) {
                    server.tools.narrow([&shared[..], &own].concat());
                }
            });
        }
    }
    read_policies(server, "policies", &settings["policies"]);
    read_policies(server, "experimental.policies", &settings["experimental"]["policies"]);
}

/// The three spellings, oldest first.
fn rules(server: &mut Server, settings: &Value) -> Vec<Rule> {
    let mut rules = Vec::new();
    for key in ["tools", "permission"] {
        for (action, effects) in members(&settings[key]) {
            let path = &format!("{key}.{action}");
            let by_resource = if effects.is_object() { members(effects) } else { vec![("*", effects)] };
            for (resource, effect) in by_resource {
                rules.extend(rule(server, path, action, resource, effect));
            }
        }
    }
    for key in ["tools", "permission", "permissions"] {
        match &settings[key] {
            Value::Null | Value::Object(_) => {}
            Value::Array(_) if key != "permission" => {}
            effect => rules.extend(rule(server, key, "*", "*", effect)),
        }
    }
    for item in items(&settings["permissions"]) {
        match statement(item) {
            Some((action, resource)) => rules.extend(rule(server, "permissions", action, resource, &item["effect"])),
            None => server.doubt("permissions"),
        }
    }
    rules
}

/// Its action and resource, unless it has more to it than those and an effect.
fn statement(item: &Value) -> Option<(&str, &str)> {
    let is_plain = members(item).iter().all(|(key, _)| matches!(*key, "action" | "resource" | "effect"));
    is_plain.then_some((item["action"].as_str()?, item.get("resource").map_or(Some("*"), Value::as_str)?))
}

/// What one of opencode's rules says about this server's tools.
fn rule(server: &mut Server, path: &str, action: &str, resource: &str, effect: &Value) -> Vec<Rule> {
    let tools = after_prefix(action, &format!("{}_", server.name_in_tools()));
    if tools.is_empty() {
        return Vec::new();
    }
    let is_on = *effect == true || effect == "allow" || effect == "ask";
    // An MCP tool's resource is always `*`, so a rule about another was meant to look at the arguments.
    let applies = matches(resource, "*");
    if !is_on && !(applies && (*effect == false || effect == "deny")) {
        server.doubt(path);
        return Vec::new();
    }
    server.has_auto_approval |= applies && effect == "allow" && !path.ends_with("policies");
    tools.into_iter().filter(|_| applies).map(|tool| (tool.to_owned(), is_on)).collect()
}

/// Policies only take away from what the permissions give.
fn read_policies(server: &mut Server, path: &str, policies: &Value) {
    let (mut rules, mut is_denied) = (Vec::new(), false);
    for policy in server.list(path, policies).unwrap_or_default() {
        let Some((action, resource)) = statement(policy) else {
            server.doubt(path);
            continue;
        };
        let servers = if matches(action, "mcp.use") { Some(resource) } else { resource.strip_prefix("mcp:") };
        if servers.is_some_and(|pattern| matches(pattern, server.name)) {
            is_denied = policy["effect"] != "allow";
        }
        if matches(action, "tool.use") {
            let (tool, resource) = resource.split_once(':').unwrap_or((resource, "*"));
            rules.extend(rule(server, path, tool, resource, &policy["effect"]));
        }
    }
    server.is_disabled |= is_denied;
    server.tools.narrow(rules);
}
