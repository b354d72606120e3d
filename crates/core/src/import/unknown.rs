//! Whether a key that no reader knows may restrict a server, going by its name and the shape of its value.

use serde_json::Value;

use super::entry::is_server;
use super::server::members;
use crate::records::items;
use crate::text::slug;

const PERMITTING: &[&str] = &["allow", "enable", "include", "whitelist", "only"];
const FORBIDDING: &[&str] = &[
    "deny", "denied", "disable", "disallow", "exclude", "block", "blacklist", "forbid", "ignore", "omit", "hide",
    "hidden", "restrict", "filter", "readonly",
];
const GOVERNING: &[&str] = &["permission", "polic", "access", "scope"];

/// Outside an entry: what a file in `clients` reads, and what is known to leave a server's tools alone.
const KNOWN_SETTINGS: &[&str] = &[
    "mcpServers",
    "servers",
    "mcp_servers",
    "context_servers",
    "mcp.servers",
    "mcp.inputs",
    "projects",
    "profiles",
    "allowedMcpServers",
    "deniedMcpServers",
    "disabledMcpServers",
    "enabledMcpServers",
    "disabledMcpjsonServers",
    "enabledMcpjsonServers",
    "enableAllProjectMcpServers",
    "allowManagedMcpServersOnly",
    "allowedTools",
    "disallowedTools",
    "permissions.allow",
    "permissions.ask",
    "permissions.deny",
    "permissions.defaultMode",
    "permissions.additionalDirectories",
    "permissions.disableBypassPermissionsMode",
    "permissions.disableAutoMode",
    "mcp.allowed",
    "mcp.excluded",
    "allowMCPServers",
    "excludeMCPServers",
    "excludeTools",
    "tools.exclude",
    "tools.allowed",
    "tools.shell",
    "tools.confirmationRequired",
    "tools.sandbox",
    "tools.sandboxAllowedPaths",
    "tools.web_search",
    "permission",
    "policies",
    "experimental.policies",
    "agent.tool_permissions",
    "agent.always_allow_tool_actions",
    "assistant.always_allow_tool_actions",
    "chat.mcp.discovery.enabled",
    "chat.mcp.gallery.enabled",
    "chat.mcp.apps.enabled",
];

const SECTIONS: &[&str] = &[
    "mcp", "tools", "permissions", "admin", "admin.mcp", "agent", "assistant", "experimental", "security", "settings",
];

fn has_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.contains(word))
}

fn has_limiting_word(text: &str) -> bool {
    [PERMITTING, FORBIDDING, GOVERNING].iter().any(|words| has_any(text, words))
}

pub(super) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(map) => map.is_empty(),
        _ => value.is_null() || value == "",
    }
}

/// Such as `readOnly: false`, `blocked: []` or `enableTools: true`. An empty allowlist is not: it allows nothing.
fn is_idle(name: &str, value: &Value) -> bool {
    if has_any(name, FORBIDDING) {
        is_empty(value) || *value == false
    } else {
        value.is_null()
            || value == "all"
            || (*value == true && has_any(name, &["allow", "enable"]) && !name.contains("only"))
    }
}

/// For a key among a server's own. Any list or map may be a filter, and any `false` a switch.
pub(super) fn may_restrict(path: &str, value: &Value) -> bool {
    let name = slug(path.rsplit('.').next().unwrap_or(path), "");
    let is_telling = match value {
        Value::String(text) => ["ro", "read", "readonly", "deny", "off", "none", "disabled", "restricted"]
            .contains(&slug(text, "").as_str()),
        Value::Bool(is_on) => !is_on,
        _ => !value.is_number() && !is_empty(value),
    };
    !is_idle(&name, value)
        && (is_telling || has_limiting_word(&name) || has_any(&name, &["tool", "header", "mode", "role", "limit"]))
}

/// The settings outside the entries that may restrict any server. Most of a client's settings are about other things,
/// so here a key must show that it is about tools. `servers` are the names that the config declares.
pub(super) fn doubtful_settings(settings: &Value, servers: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    search("", settings, servers, &mut found);
    found
}

fn search(section: &str, settings: &Value, servers: &[&str], found: &mut Vec<String>) {
    for (key, value) in members(settings) {
        let (path, name) = (format!("{section}{key}"), slug(key, ""));
        if KNOWN_SETTINGS.contains(&path.as_str())
            || has_any(&name, &["timeout", "approval", "autoapprove", "language"])
        {
            continue;
        }
        if is_server(value) || is_idle(&name, value) {
            continue;
        }
        if value.is_object() && SECTIONS.contains(&path.as_str()) {
            search(&format!("{path}."), value, servers, found);
            continue;
        }
        // Such as `denylist` or `readOnly`, with no other subject.
        let is_bare = |word: &&str| {
            name.strip_prefix(word).is_some_and(|end| end.is_empty() || ["d", "ed", "s", "list", "y"].contains(&end))
        };
        let is_bare_limit = [PERMITTING, FORBIDDING, GOVERNING].iter().any(|words| words.iter().any(is_bare));
        // VS Code's dotted keys speak of many other tools and servers.
        let is_about_tools = has_any(&name, if key.contains('.') { &["mcp"] } else { &["mcp", "tool", "server"] });
        let is_doubtful = match section {
            // opencode's switches, which `clients` reads.
            "tools." if value.is_boolean() => is_bare_limit,
            "tools." if value.is_string() => has_limiting_word(&name),
            // Codex's sandbox profiles, and opencode's switch for a server of another file.
            "permissions." if value.get("filesystem").or(value.get("network")).is_some() => false,
            "mcp." if value.get("enabled").is_some() => servers.contains(&key),
            "tools." | "permissions." | "mcp." | "admin.mcp." => may_restrict(key, value),
            _ if value.is_number() => false,
            "" if value.is_array() && SECTIONS.contains(&key) => false,
            "" if is_bare_limit || ["mcp", "coreTools", "policyPaths", "adminPolicyPaths"].contains(&key) => true,
            _ => is_about_tools && (has_limiting_word(&name) || mentions(value, servers)),
        };
        if is_doubtful {
            found.push(path);
        }
    }
}

/// As Hermes's `platform_toolsets` may, where `no_mcp` stands for none of them.
fn mentions(value: &Value, servers: &[&str]) -> bool {
    value.as_str().is_some_and(|text| text == "no_mcp" || servers.contains(&text))
        || items(value).iter().any(|item| mentions(item, servers))
        || members(value).iter().any(|(_, member)| mentions(member, servers))
}
