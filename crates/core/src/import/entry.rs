//! One server's entry, in any program's spelling.

use serde_json::Value;

use super::server::Server;
use super::unknown::is_empty;
use super::url::take_url;
use super::{Status, login, proxy};
use crate::secrets;
use crate::text::slug;

pub(super) const URL_KEYS: [&str; 5] = ["httpUrl", "url", "serverUrl", "server_url", "uri"];

/// Labels, transports, and how a client starts or waits for a server. In lowercase, without separators.
const HARMLESS_KEYS: &[&str] = &[
    "name", "serverlabel", "title", "description", "comment", "note", "notes", "tags", "icon", "version", "gallery",
    "source", "schema", "type", "transport", "transporttype", "protocol", "command", "args", "env", "envfile",
    "envvars", "environment", "environmentid", "cwd", "dev", "watchpaths", "variables", "required", "startupreadiness",
    "alwaysload", "deferloading", "cachecontrol", "codemode", "pool", "sslverify", "skippreflight",
    "keepaliveinterval", "supportsparalleltoolcalls", "toolinputschemamaxbytes", "outputtokenlimit", "sampling",
    "elicitation", "lifecycle", "maxlifetimeseconds",
];

pub(super) fn is_server(entry: &Value) -> bool {
    URL_KEYS.iter().chain(&["command"]).any(|key| entry.get(key).is_some())
}

pub(super) fn read<'a>(name: &'a str, entry: &Value) -> Server<'a> {
    let mut server = Server { name, ..Server::default() };
    server.candidate.source_name = secrets::mask(name).into_owned();
    let proxied = proxy::read(&mut server, entry);
    if let Some(url) = URL_KEYS.iter().find_map(|key| entry[key].as_str()).or(proxied.as_deref()) {
        take_url(&mut server.candidate, url);
        read_keys(&mut server, "", entry);
    } else {
        let reason = match entry.get("command") {
            Some(_) => "it is a local command, and an agent can only reach remote servers",
            None => "it has no URL",
        };
        server.candidate.status = Status::Impossible(reason.into());
    }
    server
}

/// `section` is the path of `keys`, with its dot.
pub(super) fn read_keys(server: &mut Server, section: &str, keys: &Value) {
    for (key, value) in server.map(section.trim_end_matches('.'), keys) {
        let path = &format!("{section}{key}");
        match slug(key, "").as_str() {
            "disabled" => server.is_disabled |= server.switch(path, value) == Some(true),
            "enabled" => server.is_disabled |= server.switch(path, value) == Some(false),
            "tools" if value.is_object() => read_tools(server, path, value),
            "tools" | "includetools" | "enabledtools" | "allowedtools" => read_list(server, path, value, true),
            "excludetools" | "disabledtools" => read_list(server, path, value, false),
            "toolconfiguration" | "requestinit" => read_keys(server, &format!("{path}."), value),
            "headers" | "httpheaders" | "envhttpheaders" => login::read_headers(server, path, value),
            "autoapprove" | "alwaysallow" => server.has_auto_approval |= !is_empty(value) && *value != false,
            "trust" | "defaulttoolsapprovalmode" => read_approval(server, path, value),
            name if login::is_login_key(name) => login::read(server, path, value),
            _ if URL_KEYS.contains(&key) => {}
            _ => read_other(server, path, key, value),
        }
    }
}

pub(super) fn read_other(server: &mut Server, path: &str, key: &str, value: &Value) {
    let name = slug(key, "");
    // `//` is the usual key for a comment.
    if !(key.starts_with("//") || name.contains("timeout") || HARMLESS_KEYS.contains(&name.as_str())) {
        server.unknown(path, value);
    }
}

fn read_list(server: &mut Server, path: &str, value: &Value, is_allowlist: bool) {
    match server.names(path, value) {
        Some(names) if is_allowlist => server.tools.allow_only(names),
        Some(names) => server.tools.deny(names),
        None => {}
    }
}

/// Hermes's filter, or Codex's table for each tool.
fn read_tools(server: &mut Server, section: &str, tools: &Value) {
    for (tool, value) in server.map(section, tools) {
        let path = &format!("{section}.{tool}");
        match (tool, value) {
            (_, Value::Object(_)) => {
                if read_tool_settings(server, path, value) == Some(false) {
                    server.tools.deny(vec![tool.to_owned()]);
                }
            }
            ("include" | "exclude", Value::String(name)) => {
                read_list(server, path, &vec![name.as_str()].into(), tool == "include")
            }
            ("include" | "exclude", _) => read_list(server, path, value, tool == "include"),
            // An agent is given neither.
            ("resources" | "prompts", _) => {}
            _ => server.doubt(path),
        }
    }
}

/// Returns whether they turn the tool on, if they say.
pub(super) fn read_tool_settings(server: &mut Server, section: &str, settings: &Value) -> Option<bool> {
    for (key, value) in server.map(section, settings) {
        let path = &format!("{section}.{key}");
        match key {
            "enabled" => {}
            "approval_mode" => read_approval(server, path, value),
            "permission_policy" => read_approval(server, path, value.get("type").unwrap_or(value)),
            _ => read_other(server, path, key, value),
        }
    }
    server.switch(&format!("{section}.enabled"), &settings["enabled"])
}

/// Every imported tool asks, so any mode that lets a tool run at all is kept or tightened.
fn read_approval(server: &mut Server, path: &str, mode: &Value) {
    let is = |modes: &[&str]| mode.as_str().is_some_and(|mode| modes.contains(&mode));
    if *mode == true || is(&["approve", "auto", "writes", "full", "always_allow"]) {
        server.has_auto_approval = true;
    } else if !(*mode == false || mode.is_null() || is(&["prompt", "untrusted", "always_ask"])) {
        server.doubt(path);
    }
}
