//! Tool access. Each command writes the least that gives the level that was asked for.

use mcpform_yaml::{Document, Format, Node, Op, Path};
use serde_json::{Value, json};

use super::Change;
use crate::model::{Access, Agent, Place, Setting, Settings, Toolset};
use crate::shape::agent::BUILT_IN_TOOLSET;

/// Sets a policy. Where one is written, only its word changes.
fn policy_op(holder: &Path, current: Setting<Access>, level: Access) -> Option<Op> {
    let (path, mut policy) = (holder.key("permission_policy"), level.policy()?);
    match current {
        Setting::Is(old) if old == level => None,
        Setting::Is(_) => Some(Op::Set(path.key("type"), policy["type"].take())),
        _ => Some(Op::Set(path, policy)),
    }
}

pub(crate) fn config_value(tool: &str, is_enabled: bool, policy: Option<Value>) -> Value {
    let mut entry = json!({ "name": tool, "enabled": is_enabled });
    if let Some(policy) = policy {
        entry["permission_policy"] = policy;
    }
    entry
}

/// Writes `enabled`, and a policy if one is given, in the tool's entry or a new one.
pub(super) fn tool_ops(toolset: &Toolset, tool: &str, is_enabled: bool, policy: Option<Access>) -> Vec<Op> {
    let Some((path, config)) = toolset.config_path(tool).zip(toolset.configs.get(tool)) else {
        return vec![Op::Append(
            toolset.place.path.key("configs"),
            config_value(tool, is_enabled, policy.and_then(Access::policy)),
        )];
    };
    let enabled =
        (config.settings.enabled != Setting::Is(is_enabled)).then(|| Op::Set(path.key("enabled"), is_enabled.into()));
    enabled.into_iter().chain(policy.and_then(|level| policy_op(&path, config.settings.policy, level))).collect()
}

/// Pins a tool to a level.
pub fn set_tool(toolset: &Toolset, tool: &str, level: Access) -> Result<Change, String> {
    toolset.place.editable()?;
    Ok(Change::Ops(tool_ops(toolset, tool, level != Access::Off, Some(level))))
}

/// Writes only the exception to the default, for each of the names between commas or spaces.
pub fn add_tools(toolset: &Toolset, names: &str) -> Result<Change, String> {
    toolset.place.editable()?;
    let mut seen = std::collections::HashSet::new();
    let names = names.split([',', ' ']).filter(|name| !name.is_empty() && seen.insert(*name));
    Ok(Change::Ops(
        names.flat_map(|name| tool_ops(toolset, name, toolset.default_access() == Access::Off, None)).collect(),
    ))
}

/// Removes a tool's own settings, but never its domain lists.
pub fn reset_tool(document: &Document, toolset: &Toolset, tool: &str) -> Result<Change, String> {
    toolset.place.editable()?;
    let Some((path, entry)) =
        toolset.config_path(tool).and_then(|path| Some((path.clone(), document.root()?.at(&path)?)))
    else {
        return Ok(Change::NONE);
    };
    let settings = ["enabled", "permission_policy"];
    if entry.entries().all(|(key, _)| settings.contains(&key.name()) || ["name", "type"].contains(&key.name())) {
        return Ok(remove_config(toolset, path, entry));
    }
    Ok(Change::Ops(
        settings.into_iter().filter(|key| entry.get(key).is_some()).map(|key| Op::Remove(path.key(key))).collect(),
    ))
}

/// An empty `configs` goes with its last entry.
pub(super) fn remove_config(toolset: &Toolset, path: Path, entry: Node<'_>) -> Change {
    let is_last = entry.parent().is_some_and(|list| list.items().len() == 1);
    Change::remove(if is_last { toolset.place.path.key("configs") } else { path })
}

pub(super) fn default_ops(toolset: &Toolset, level: Access) -> Vec<Op> {
    let path = toolset.place.path.key("default_config");
    let enabled = match (level, toolset.default.enabled) {
        (Access::Off, Setting::Is(false)) => None,
        (Access::Off, _) => Some(false),
        (_, Setting::Unset | Setting::Is(true)) => None,
        _ => Some(true),
    };
    let enabled = enabled.map(|is_enabled| Op::Set(path.key("enabled"), is_enabled.into()));
    enabled.into_iter().chain(policy_op(&path, toolset.default.policy, level)).collect()
}

pub fn set_default(toolset: &Toolset, level: Access) -> Result<Change, String> {
    toolset.place.editable()?;
    Ok(Change::Ops(default_ops(toolset, level)))
}

/// The policy of the tools that are turned on under a default that is off.
pub fn set_default_policy(toolset: &Toolset, level: Access) -> Result<Change, String> {
    Ok(Change::Ops(
        policy_op(&toolset.place.editable()?.key("default_config"), toolset.default.policy, level)
            .into_iter()
            .collect(),
    ))
}

pub fn reset_default(document: &Document, toolset: &Toolset) -> Result<Change, String> {
    Ok(super::remove_if_there(document, toolset.place.editable()?.key("default_config")))
}

/// The listed tools whose access differs after a change to the default.
pub fn carried_along(before: &Toolset, after: &Toolset) -> Vec<(String, Access)> {
    let names = before.configured().into_iter().filter(|name| before.access(name) != after.access(name));
    names.map(|name| (name.to_owned(), after.access(name))).collect()
}

/// Adds the built-in toolset with every tool at `level`.
pub fn add_built_in(level: Access) -> Change {
    let mut toolset = json!({ "type": BUILT_IN_TOOLSET });
    match level {
        Access::Allow => {}
        Access::Off => toolset["default_config"] = json!({ "enabled": false }),
        _ => toolset["default_config"] = json!({ "permission_policy": level.policy() }),
    }
    Change::Ops(vec![Op::Append(Path::of("tools"), toolset)])
}

/// Turns on `read` and nothing else.
pub(crate) fn enable_read(agent: &Agent) -> Result<Change, String> {
    let Some(toolset) = agent.built_in() else {
        let toolset = json!({
            "type": BUILT_IN_TOOLSET,
            "default_config": { "enabled": false },
            "configs": [config_value("read", true, None)],
        });
        return Ok(Change::Ops(vec![Op::Append(Path::of("tools"), toolset)]));
    };
    toolset.place.editable()?;
    Ok(Change::Ops(tool_ops(toolset, "read", true, None)))
}

/// Removes a toolset or a custom tool.
pub fn remove_entry(place: &Place) -> Result<Change, String> {
    Ok(Change::Ops(vec![super::servers::remove_entry(place.editable()?)?]))
}

pub fn add_custom_tool(agent: &Agent) -> Change {
    let name = crate::text::unique_name("new_tool", |name| {
        agent.custom_tools.iter().any(|tool| tool.name.get() == Some(name))
    });
    let tool = json!({ "type": "custom", "name": name, "description": "", "input_schema": { "type": "object" } });
    Change::Ops(vec![Op::Append(Path::of("tools"), tool)])
}

pub fn set_custom_policy(place: &Place, current: Settings, level: Access) -> Result<Change, String> {
    Ok(Change::Ops(policy_op(place.editable()?, current.policy, level).into_iter().collect()))
}

/// A custom tool's schema as JSON, for a form.
pub fn input_schema(document: &Document, place: &Place) -> String {
    let schema = document.root().and_then(|root| root.at(&place.path.key("input_schema")));
    schema.map(|schema| format!("{:#}", schema.to_value())).unwrap_or_default()
}

/// Changes only the parts of the schema that differ, so the rest keeps its style and comments.
pub fn set_input_schema(document: &Document, place: &Place, json: &str) -> Result<Change, String> {
    let typed = Document::parse(json, Format::Json);
    crate::text::check_syntax(&typed).map_err(|fault| format!("This is not written to the file yet. See {fault}."))?;
    if !typed.quirks().is_empty() {
        return Err("A key is written twice. Keep one.".into());
    }
    let new = typed.root().map(Node::to_value).unwrap_or_default();
    let path = place.editable()?.key("input_schema");
    let mut ops = Vec::new();
    differences(document.root().and_then(|root| root.at(&path)), &new, path, &mut ops);
    Ok(Change::Ops(ops))
}

fn differences(old: Option<Node<'_>>, new: &Value, path: Path, ops: &mut Vec<Op>) {
    match (old, new) {
        (Some(old), Value::Object(map)) if old.entries().len() > 0 => {
            ops.extend(
                old.entries()
                    .filter(|(key, _)| !map.contains_key(key.name()))
                    .map(|(key, _)| Op::Remove(path.key(key.name()))),
            );
            map.iter().for_each(|(key, value)| differences(old.get(key), value, path.key(key), ops));
        }
        (Some(old), _) if old.to_value() == *new => {}
        _ => ops.push(Op::Set(path, new.clone())),
    }
}
