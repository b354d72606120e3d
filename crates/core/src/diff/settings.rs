//! The top-level keys that are not about access.

use serde_json::{Value, json};

use super::{Differences, Direction};
use crate::records::items;
use crate::text::shown;

/// Equal but for nulls, key order and the white space around text.
pub(super) fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(left), Value::Object(right)) => {
            left.keys().chain(right.keys()).all(|key| same(&a[key], &b[key]))
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| same(a, b))
        }
        (Value::String(a), Value::String(b)) => a.trim() == b.trim(),
        _ => a == b,
    }
}

/// A word that may be written bare or as `{type: word}`.
pub(super) fn word(value: &Value) -> Option<&str> {
    value.as_str().or(value["type"].as_str())
}

/// With the defaults taken out.
fn essence(key: &str, value: &Value) -> Value {
    let is_empty = *value == "" || *value == json!([]) || *value == json!({});
    match key {
        _ if is_empty || value.is_null() => Value::Null,
        "model" => json!([
            value.get("id").unwrap_or(value),
            word(&value["effort"]),
            value["speed"].as_str().unwrap_or("standard"),
            value["inference_geo"]
        ]),
        "execution_identity" if value["type"] == "service_account" => Value::Null,
        "skills" if value.is_array() => {
            let mut skills = items(value).to_vec();
            skills.iter_mut().filter_map(Value::as_object_mut).for_each(|skill| {
                skill.retain(|key, value| key != "version" || !(value.is_null() || *value == "latest"));
                skill.sort_keys();
            });
            skills.iter().map(Value::to_string).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
        }
        _ => value.clone(),
    }
}

pub(super) fn compare(found: &mut Differences, old: &Value, new: &Value) {
    let elsewhere = ["mcp_servers", "tools", "multiagent", "id", "version", "created_at", "updated_at", "archived_at"];
    let keys = [old, new].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys().map(String::as_str));
    for key in keys.filter(|key| !elsewhere.contains(key)).collect::<std::collections::BTreeSet<_>>() {
        let (before, after) = (essence(key, &old[key]), essence(key, &new[key]));
        if !same(&before, &after) {
            let verb = if before.is_null() {
                "added"
            } else if after.is_null() {
                "removed"
            } else {
                "changed"
            };
            found.add(Direction::Other, "Agent", format!("{} {verb}", shown(key)));
        }
    }
}
