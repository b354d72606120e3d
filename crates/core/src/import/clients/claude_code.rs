//! Claude Code's lists of servers, its permission rules and its hooks.

use serde_json::Value;

use crate::import::filter::{after_prefix, matches};
use crate::import::server::Server;
use crate::records::{items, strings};

pub(super) fn read(server: &mut Server, settings: &Value, is_root: bool) {
    for key in ["disabledMcpServers", "disabledMcpjsonServers"] {
        server.is_disabled |= server.is_listed(key, &settings[key]) == Some(true);
    }
    // A project's list approves the servers of its `.mcp.json`, which is another file.
    let approved = &settings["enabledMcpjsonServers"];
    if is_root
        && server.is_listed("enabledMcpjsonServers", approved) == Some(false)
        && !items(approved).is_empty()
        && settings["enableAllProjectMcpServers"] != true
    {
        server.candidate.untick("`enabledMcpjsonServers` does not approve it".into());
    }
    read_server_policy(server, settings);
    read_permissions(server, settings);
    read_hooks(server, &settings["hooks"]);
}

fn read_server_policy(server: &mut Server, settings: &Value) {
    for rule in server.list("deniedMcpServers", &settings["deniedMcpServers"]).unwrap_or_default() {
        match identifies(rule, server) {
            Some(true) => server.candidate.untick("`deniedMcpServers` blocks it".into()),
            Some(false) => {}
            None => server.doubt("deniedMcpServers"),
        }
    }
    if let Some(rules) = server.list("allowedMcpServers", &settings["allowedMcpServers"]) {
        // A name counts only while no rule goes by the stronger kind of identity.
        let stronger = if server.command.is_empty() { "serverUrl" } else { "serverCommand" };
        let key = if rules.iter().any(|rule| rule.get(stronger).is_some()) { stronger } else { "serverName" };
        if !rules.iter().any(|rule| rule.get(key).is_some() && identifies(rule, server) == Some(true)) {
            server.candidate.untick("`allowedMcpServers` does not list it".into());
        }
    }
}

/// `None` if that cannot be told.
fn identifies(rule: &Value, server: &Server) -> Option<bool> {
    let (key, value) = rule.as_object().filter(|rule| rule.len() == 1)?.iter().next()?;
    match key.as_str() {
        "serverName" => Some(value.as_str()? == server.name),
        "serverCommand" => value.is_array().then(|| strings(value) == server.command),
        "serverUrl" => {
            let (pattern, url) = (value.as_str()?, &server.candidate.url);
            let ((wanted_origin, wanted_path), (origin, path)) = (origin_and_path(pattern), origin_and_path(url));
            let is_match = matches(&wanted_origin, &origin)
                && (wanted_path.is_empty() || matches(wanted_path, if path.is_empty() { "/" } else { path }));
            (is_match || !(pattern.contains('$') || url.contains('$'))).then_some(is_match)
        }
        _ => None,
    }
}

/// Apart, so that a `*` in a host does not match a path.
fn origin_and_path(url: &str) -> (String, &str) {
    let host = url.find("://").map_or(0, |at| at + 3);
    let (origin, path) = url.split_at(url[host..].find(['/', '?']).map_or(url.len(), |at| host + at));
    (origin.trim_end_matches('.').to_ascii_lowercase(), path)
}

fn read_permissions(server: &mut Server, settings: &Value) {
    let permissions = &settings["permissions"];
    for (path, rules) in [("permissions.deny", &permissions["deny"]), ("disallowedTools", &settings["disallowedTools"])]
    {
        let denied = tools_in(server, path, rules, false);
        server.tools.deny(denied);
    }
    let mut approved = tools_in(server, "permissions.allow", &permissions["allow"], true);
    approved.extend(tools_in(server, "allowedTools", &settings["allowedTools"], true));
    server.has_auto_approval |= !approved.is_empty();
    match &permissions["defaultMode"] {
        // Whatever would ask is refused.
        mode if mode == "dontAsk" => {
            let asking = tools_in(server, "permissions.ask", &permissions["ask"], false);
            server.tools.allow_only(approved);
            server.tools.deny(asking);
        }
        Value::String(mode)
            if ["default", "manual", "acceptEdits", "auto", "bypassPermissions"].contains(&mode.as_str()) => {}
        Value::Null => {}
        _ => server.doubt("permissions.defaultMode"),
    }
}

/// This server's tools among rules like `mcp__server__tool`. A rule that allows must spell the server out.
fn tools_in(server: &mut Server, path: &str, rules: &Value, is_allowing: bool) -> Vec<String> {
    let whole = format!("mcp__{}", server.name_in_tools());
    let prefix = format!("{whole}__");
    let mut tools = Vec::new();
    for rule in server.names(path, rules).unwrap_or_default() {
        if rule == whole {
            tools.push("*".to_owned());
        } else if is_allowing {
            tools.extend(rule.strip_prefix(&prefix).map(str::to_owned));
        } else if rule.starts_with("Mcp(") || rule.strip_prefix(&whole).is_some_and(|rest| rest.starts_with('(')) {
            server.doubt(path);
        } else {
            tools.extend(after_prefix(&rule, &prefix).into_iter().map(str::to_owned));
        }
    }
    tools
}

/// A hook that runs before a tool can refuse it. `BeforeTool` is Gemini CLI's name for the same.
fn read_hooks(server: &mut Server, hooks: &Value) {
    let name = server.name_in_tools();
    // One alternative of a regular expression: plain text up to here, and anything after.
    let may_match = |choice: &str| {
        let plain = choice.trim_start_matches(['^', '(']);
        let end = plain.find(['.', '*', '[', '(', '\\']);
        choice.is_empty()
            || choice.contains(&name)
            || end.is_some_and(|end| format!("mcp__{name}").starts_with(&plain[..end]))
    };
    for event in ["PreToolUse", "BeforeTool"] {
        if items(&hooks[event])
            .iter()
            .any(|hook| hook["matcher"].as_str().unwrap_or_default().split('|').any(may_match))
        {
            server.doubt(&format!("hooks.{event}"));
        }
    }
}
