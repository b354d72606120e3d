//! Tells another program's config from an agent, even if it does not parse: opened as an agent, its secrets would be
//! kept in a draft.

use super::entry::URL_KEYS;
use super::{config, syntax};

/// Whether text is another program's config, rather than a part of an agent.
pub fn is_foreign_config(text: &str) -> bool {
    let Ok(config) = syntax::parse(text) else { return is_broken_config(text.trim_start_matches('\u{feff}')) };
    let is_agent = looks_like_agent(&|key| config.get(key).map(|value| value.is_array()));
    !is_agent && !config.is_array() && config::has_servers(&config)
}

/// `holds_list` answers for a key at the top, if it is there.
fn looks_like_agent(holds_list: &dyn Fn(&str) -> Option<bool>) -> bool {
    let has = |key| holds_list(key).is_some();
    let lists_servers = ["mcp_servers", "mcpServers"].into_iter().any(|key| holds_list(key) == Some(true));
    (has("name") && has("model")) || ((lists_servers || has("system")) && !has("messages"))
}

fn is_broken_config(text: &str) -> bool {
    let keys = keys(text);
    let telling = telling_key(text, &keys);
    // A missing brace pushes the keys after it deeper, an agent's too.
    let depth = telling.or(keys.first()).map_or(0, |key| key.depth);
    let holds_list = |name: &str| Some(keys.iter().find(|key| key.name == name && key.depth <= depth)?.holds_list);
    let is_codex_table = |line: &str| {
        line.trim_start_matches(['[', ' ']).strip_prefix("mcp_servers").is_some_and(|rest| rest.starts_with(['.', ']']))
    };
    // The prose after front matter may quote any config, but a YAML config may start with `---` too.
    let may_be_prose = |key: &Key| text.trim_start().starts_with("---") && (key.name, key.depth) != ("mcp_servers", 0);
    !looks_like_agent(&holds_list)
        && (telling.is_some_and(|key| !may_be_prose(key))
            || (syntax::is_toml(text) && text.lines().any(is_codex_table)))
}

/// The first key that only a client's config has.
fn telling_key<'a>(text: &str, keys: &'a [Key<'a>]) -> Option<&'a Key<'a>> {
    let has_endpoint = keys.iter().any(|key| key.name == "command" || URL_KEYS.contains(&key.name));
    let has_messages = keys.iter().any(|key| key.name == "messages" && key.holds_list);
    let is_map = text.trim_start().starts_with('{');
    let is_telling = |(at, key): &(usize, &Key)| match key.name {
        "mcpServers" | "context_servers" => !key.holds_list,
        "mcp_servers" if key.holds_list => has_messages,
        // Followed by a server's name, rather than by the keys of a list's item that lost its dash.
        "mcp_servers" | "servers" | "mcp" => {
            let is_name = |next: &Key| next.depth > key.depth && !["type", "name", "url"].contains(&next.name);
            has_endpoint && !key.holds_list && keys.get(at + 1).is_some_and(is_name)
        }
        "remotes" => key.holds_list,
        "registryType" => true,
        // In a plugin's file, which has no key around its servers.
        "command" | "headers" => is_map && has_endpoint && key.depth == 2,
        _ => false,
    };
    keys.iter().enumerate().find(is_telling).map(|(_, key)| key)
}

struct Key<'a> {
    name: &'a str,
    /// Open brackets in JSON, and the column in YAML.
    depth: usize,
    holds_list: bool,
}

/// Every word that a colon follows. Quotes are not paired, since the mistake may be a missing one.
fn keys(text: &str) -> Vec<Key<'_>> {
    let is_json = text.trim_start().starts_with(['{', '[', '/', '"']);
    let is_gap = |character: char| !character.is_alphanumeric() && !matches!(character, '_' | '-');
    let (mut keys, mut brackets, mut column, mut end) = (Vec::new(), 0_usize, 0, 0);
    for piece in text.split_inclusive(is_gap) {
        let name = piece.trim_end_matches(is_gap);
        let rest = &text[end + name.len()..];
        if !name.is_empty() {
            let after = rest.trim_start_matches(['"', '\'', ' ']);
            // A quoted key is one without its colon too, if a map or a list follows.
            let value =
                after.strip_prefix(':').or(Some(after).filter(|after| is_json && after.starts_with(['{', '['])));
            if let Some(value) = value.filter(|value| !value.starts_with("//")) {
                let depth = if is_json { brackets } else { column };
                keys.push(Key { name, depth, holds_list: starts_list(value) });
            }
        }
        end += piece.len();
        column = if piece.ends_with('\n') { 0 } else { column + piece.len() };
        brackets =
            (brackets + usize::from(piece.ends_with(['{', '[']))).saturating_sub(piece.ends_with(['}', ']']).into());
    }
    keys
}

/// Looks only a little way ahead, since it is asked for every key.
fn starts_list(value: &str) -> bool {
    let mut is_comment = false;
    let is_content = |byte: &u8| {
        is_comment = *byte == b'#' || (is_comment && *byte != b'\n');
        !is_comment && !byte.is_ascii_whitespace()
    };
    matches!(value.bytes().take(1_000).find(is_content), Some(b'[' | b'-'))
}
