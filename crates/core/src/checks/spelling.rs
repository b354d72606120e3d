//! Whether a key that is not known stands for one that is, and what correcting it would grant.

use mcpform_yaml::{Node, yaml_1_1_bool};

use crate::shape::agent::BUILT_IN_TOOLSET;
use crate::text::{folded, is_typo_of};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    /// The same word, misspelt or in another case.
    Slip,
    /// It may be meant, or may be a word of its own.
    Possible,
}

/// `None` for a key that was parked, such as `x-tools` or `tools2`, or negated, such as `unallowed_domains`.
pub(super) fn likeness(written: &str, key: &str) -> Option<Likeness> {
    let elsewhere = match key {
        "mcp_server_name" => ["server_name", "mcp_server", "server"].as_slice(),
        "url" => &["server_url", "serverUrl", "httpUrl"],
        "permission_policy" => &["policy", "permission", "permissions"],
        "input_schema" => &["parameters"],
        "system" => &["system_prompt", "systemPrompt", "prompt", "instructions"],
        "model" => &["mode", "modal", "models"],
        _ => &[],
    };
    if elsewhere.contains(&written) {
        return Some(Likeness::Possible);
    } else if !is_typo_of(written, key) {
        return None;
    }
    let (word, known) = (folded(written), folded(key));
    let has_prefix = word.strip_suffix(&known).is_some_and(|prefix| !known.starts_with(prefix));
    let has_suffix = word.strip_prefix(&known).is_some_and(|suffix| suffix != "s" && !known.ends_with(suffix));
    let words = |name: &str| name.split(|next: char| !next.is_alphabetic()).count();
    let is_marked = words(written) > words(key)
        || !written.starts_with(char::is_alphabetic)
        || !written.ends_with(char::is_alphabetic);
    let starts_alike = word.get(..1) == known.get(..1) || known.ends_with(&word) || word.get(..1) == known.get(1..2);
    if has_prefix || has_suffix || is_marked {
        None
    } else {
        Some(if starts_alike { Likeness::Slip } else { Likeness::Possible })
    }
}

fn holds(node: Node<'_>, test: fn(Node<'_>) -> bool) -> bool {
    test(node) || node.items().chain(node.entries().map(|(_, value)| value)).any(|inner| holds(inner, test))
}

/// What `key` would grant once it takes effect with this value. Worded to follow ", which ".
pub(super) fn gain(key: &str, value: Node<'_>) -> Option<&'static str> {
    // These say what their whole entry is.
    let is_entry = matches!(key, "type" | "name" | "mcp_server_name");
    let granted = value.parent().filter(|entry| is_entry && entry.parent().is_some()).unwrap_or(value);
    let runs = |node: Node<'_>| matches!(node.text(), "always_allow" | "auto" | "custom" | BUILT_IN_TOOLSET);
    let opens =
        |node: Node<'_>| node.as_bool().or(yaml_1_1_bool(node.text())) == Some(true) || node.text() == "unrestricted";
    let lists = [
        "tools", "mcp_servers", "skills", "multiagent", "execution_identity", "agents", "predefined_agents",
        "allowed_hosts", "vault_ids",
    ];
    if holds(granted, runs) {
        Some("can let tools run unasked")
    } else {
        (holds(granted, opens) || lists.contains(&key) || key == "mcp_server_name")
            .then_some("grants what is written there")
    }
}
