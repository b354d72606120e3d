//! The settings of `web_fetch` and `web_search`.

use mcpform_yaml::{Document, Node, Op, Path};
use serde_json::{Value, json};

use super::lists::{list_change, typed_hosts};
use super::{remove_if_there, tools};
use crate::edit::{Change, Refusal};
use crate::model::{Text, Toolset};

pub const DOMAIN_KEYS: [&str; 2] = ["allowed_domains", "blocked_domains"];

fn entry<'a>(document: &'a Document, toolset: &Toolset, tool: &str) -> Option<(Path, Node<'a>)> {
    let path = toolset.config_path(tool)?;
    Some((path.clone(), document.root()?.at(&path)?))
}

/// A setting as a form shows it: a list with one entry on each line, and `{type: all}` as `all`.
pub fn setting(document: &Document, toolset: &Toolset, tool: &str, keys: &[&str]) -> Text {
    let node =
        entry(document, toolset, tool).and_then(|(_, entry)| keys.iter().try_fold(entry, |node, key| node.get(key)));
    match node {
        Some(list)
            if DOMAIN_KEYS.contains(&keys[0])
                && list.kind() == mcpform_yaml::Kind::List
                && list.items().all(|item| item.as_str().is_some()) =>
        {
            Text::Is(list.items().map(Node::text).collect::<Vec<_>>().join("\n"))
        }
        Some(tagged) if tagged.entries().len() == 1 && tagged.get("type").is_some() => Text::of(tagged.get("type")),
        _ => Text::of(node),
    }
}

pub(super) fn set_setting(
    document: &Document,
    toolset: &Toolset,
    tool: &str,
    keys: &[&str],
    text: &str,
) -> Result<Change, Refusal> {
    let value = match (keys[0], text.trim()) {
        (_, "") => None,
        (key, _) if DOMAIN_KEYS.contains(&key) => {
            Some(typed_hosts(text)).filter(|hosts| !hosts.is_empty()).map(Value::from)
        }
        ("max_content_tokens", number) => Some(number.parse::<i64>().map_err(|_| Refusal::NoNumber)?.into()),
        (_, text) => Some(Value::from(text)),
    };
    let is_location = keys[0] == "user_location";
    let Some((entry_path, entry)) = entry(document, toolset, tool) else {
        let Some(value) = value else { return Ok(Change::NONE) };
        let mut new = json!({ "name": tool });
        if is_location {
            new[keys[0]] = json!({ "type": "approximate" });
        }
        *keys.iter().fold(&mut new, |place, key| &mut place[key]) = value;
        return Ok(Change::Ops(vec![Op::Append(toolset.place.home.key("configs"), new)]));
    };
    let path = keys.iter().fold(entry_path.clone(), |path, key| path.key(key));
    let group = entry.get(keys[0]);
    match value {
        Some(Value::Array(domains)) if group.is_some_and(|list| list.items().len() > 0) => {
            Ok(list_change(group, path, domains))
        }
        Some(value) if is_location && group.is_none_or(Node::is_null) => Ok(Change::Ops(vec![
            Op::Set(entry_path.key(keys[0]).key("type"), json!("approximate")),
            Op::Set(path, value),
        ])),
        Some(value) => Ok(Change::set(path, value)),
        None => {
            let is_last_in_group = keys.len() == 1
                || group.is_some_and(|group| group.entries().all(|(key, _)| ["type", keys[1]].contains(&key.text())));
            Ok(match group {
                Some(_) if is_last_in_group && entry.entries().len() == 2 => {
                    tools::remove_config(toolset, entry_path, entry)
                }
                Some(_) if is_last_in_group => Change::remove(entry_path.key(keys[0])),
                _ => remove_if_there(document, path),
            })
        }
    }
}
