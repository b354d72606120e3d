use std::collections::HashMap;

use serde_json::Value;

use super::settings::{same, word};
use super::{Differences, Direction};
use crate::records::items;
use crate::text::{distinct, shown};

/// Each way to delegate that is open, with the version that it is pinned to.
fn open(multiagent: &Value) -> HashMap<String, &Value> {
    let describe = |entry: &Value| match (
        word(entry),
        [entry, &entry["id"], &entry["path"]].into_iter().find_map(Value::as_str),
    ) {
        (_, Some(agent)) => shown(agent.trim_start_matches("./")),
        (Some("advisor"), _) => format!("the advisor {}", shown(entry["model"].as_str().unwrap_or_default())),
        _ => "copies of itself".to_owned(),
    };
    let mut open: HashMap<String, &Value> = items(&multiagent["agents"])
        .iter()
        .map(|entry| (format!("Delegating to {}", describe(entry)), &entry["version"]))
        .collect();
    if multiagent["type"] == "multiagent_20261001" {
        for (key, start) in [("subagents", "Delegating to"), ("workflows", "Workflows with")] {
            let group = &multiagent[key];
            if group["type"] != "disabled" {
                open.extend(
                    items(&group["predefined_agents"])
                        .iter()
                        .map(|entry| (format!("{start} {}", describe(entry)), &entry["version"])),
                );
                open.extend(
                    (group["inline_agents"]["type"] != "disabled")
                        .then(|| (format!("{start} inline agents"), &Value::Null)),
                );
            }
        }
        if multiagent["advisor"]["type"] == "enabled" {
            open.insert(
                format!(
                    "Delegating to the advisor {}",
                    shown(multiagent["advisor"]["model"].as_str().unwrap_or_default())
                ),
                &Value::Null,
            );
        }
    }
    open
}

pub(super) fn compare(found: &mut Differences, old: &Value, new: &Value) {
    let (before, after) = (open(old), open(new));
    for way in distinct(before.keys().chain(after.keys()).map(String::as_str)) {
        match (before.get(way), after.get(way)) {
            (None, _) => found.add(Direction::Widens, "Delegates", way.to_owned()),
            (_, None) => found.add(Direction::Narrows, "Delegates", way.to_owned()),
            (Some(was), Some(is)) if !same(was, is) => {
                found.add(Direction::Other, "Delegates", format!("{way}: `version` changed"))
            }
            _ => {}
        }
    }
    if !new.is_null() && !matches!(new["type"].as_str(), Some("coordinator" | "multiagent_20261001")) && !same(old, new)
    {
        found.add(Direction::Widens, "Delegates", "`multiagent` changed to a shape that cannot be read".into());
    }
}
