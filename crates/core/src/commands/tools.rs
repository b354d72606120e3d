//! Tool access. Each command writes the least that gives the level that was asked for.

use mcpform_yaml::{Document, Node, Op, Path};
use serde_json::json;

use super::{Edit, Scope, web_tools};
use crate::edit::entries::{default_ops, policy_op, tool_ops};
use crate::edit::{Change, Refusal};
use crate::model::{Access, Setting, Settings, Toolset};
use crate::shape::agent::BUILT_IN_TOOLSET;
use crate::tool_list::is_plausible_tool_name;

#[derive(Clone, Debug, PartialEq)]
pub enum ToolsetChange {
    /// Pins a tool to a level.
    SetTool(String, Access),
    /// Makes each of the `typed_names` an exception to the default.
    AddTools(String),
    ResetTool(String),
    Default(DefaultChange),
    /// `keys` lead from the web tool's entry to the setting. Empty text removes it.
    SetWebSetting {
        tool: &'static str,
        keys: Vec<&'static str>,
        text: String,
    },
    /// Gives it to another server.
    SetServer(String),
    Remove,
}

impl ToolsetChange {
    pub(super) fn plan(&self, scope: Scope<'_>, toolset: &Toolset) -> Result<Vec<Edit>, Refusal> {
        let (document, path) = (scope.definition.holder(&toolset.place), &toolset.place.home);
        let change = match self {
            Self::SetTool(tool, level) => Ok(Change::Ops(tool_ops(toolset, tool, *level != Access::Off, Some(*level)))),
            Self::AddTools(typed) => add_tools(toolset, typed),
            Self::ResetTool(tool) => Ok(reset_tool(document, toolset, tool)),
            Self::Default(change) => Ok(change.plan(document, toolset)),
            Self::SetWebSetting { tool, keys, text } => web_tools::set_setting(document, toolset, tool, keys, text),
            Self::SetServer(name) => Ok(Change::set(path.key("mcp_server_name"), name.as_str())),
            Self::Remove => return scope.remove(&[&toolset.place]),
        };
        Ok(vec![Edit::new(document, change?)])
    }
}

/// The names in what was typed: one, or several between commas, with or without the brackets and quotes of a list.
/// Words with only spaces between them are a search, and give none.
pub fn typed_names(typed: &str) -> Vec<&str> {
    let list = typed.trim().trim_start_matches('[').trim_end_matches(']');
    let names = list
        .split(',')
        .map(|name| name.trim().trim_matches(['"', '\'', '`', '“', '”']))
        .filter(|name| !name.is_empty());
    let mut seen = std::collections::HashSet::new();
    let names: Vec<&str> = names.filter(|name| seen.insert(*name)).collect();
    if names.iter().all(|name| is_plausible_tool_name(name)) { names } else { Vec::new() }
}

/// The most that `add_tools` would let any of these do.
pub fn level_when_added(toolset: &Toolset, names: &[&str]) -> Access {
    let levels = names.iter().map(|name| toolset.access_when_on(name));
    levels.max().filter(|_| toolset.default_access() == Access::Off).unwrap_or(Access::Off)
}

fn add_tools(toolset: &Toolset, typed: &str) -> Result<Change, Refusal> {
    let (names, is_enabled) = (typed_names(typed), toolset.default_access() == Access::Off);
    if names.is_empty() {
        return Err(Refusal::NoToolName);
    }
    Ok(Change::Ops(names.into_iter().flat_map(|name| tool_ops(toolset, name, is_enabled, None)).collect()))
}

const SETTINGS: [&str; 2] = ["enabled", "permission_policy"];

pub(super) fn has_only_settings(entry: Node<'_>) -> bool {
    entry.entries().all(|(key, _)| SETTINGS.contains(&key.text()) || ["name", "type"].contains(&key.text()))
}

/// Removes a tool's own settings, but never its domain lists.
fn reset_tool(document: &Document, toolset: &Toolset, tool: &str) -> Change {
    let Some((path, entry)) =
        toolset.config_path(tool).and_then(|path| Some((path.clone(), document.root()?.at(&path)?)))
    else {
        return Change::NONE;
    };
    if has_only_settings(entry) {
        return remove_config(toolset, path, entry);
    }
    Change::Ops(
        SETTINGS.into_iter().filter(|key| entry.get(key).is_some()).map(|key| Op::Remove(path.key(key))).collect(),
    )
}

/// An empty `configs` goes with its last entry.
pub(super) fn remove_config(toolset: &Toolset, path: Path, entry: Node<'_>) -> Change {
    let is_last = entry.parent().is_some_and(|list| list.items().len() == 1);
    Change::remove(if is_last { toolset.place.home.key("configs") } else { path })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefaultChange {
    Level(Access),
    /// The policy of the tools that are turned on under a default that is off.
    Policy(Access),
    Reset,
}

impl DefaultChange {
    fn plan(self, document: &Document, toolset: &Toolset) -> Change {
        let path = toolset.place.home.key("default_config");
        match self {
            Self::Level(level) => Change::Ops(default_ops(toolset, level)),
            Self::Policy(level) => Change::Ops(policy_op(&path, toolset.default.policy, level).into_iter().collect()),
            Self::Reset => super::remove_if_there(document, path),
        }
    }

    fn settings(self, toolset: &Toolset) -> Settings {
        let own = match self {
            Self::Level(Access::Off) => Settings { enabled: Setting::Is(false), ..toolset.default },
            Self::Level(level) => Settings::fallback(level),
            Self::Policy(level) => Settings { policy: Setting::Is(level), ..toolset.default },
            Self::Reset => Settings::default(),
        };
        own.or(toolset.platform_default())
    }

    /// What a tool with no entry would get.
    pub fn level(self, toolset: &Toolset) -> Access {
        self.settings(toolset).access()
    }

    /// The listed tools whose access would differ, and their new levels.
    pub fn carried_along(self, toolset: &Toolset) -> Vec<(&str, Access)> {
        let after = |name| (name, toolset.configs[name].settings.or(self.settings(toolset)).access());
        toolset.configured().into_iter().map(after).filter(|(name, level)| toolset.access(name) != *level).collect()
    }
}

/// Adds the built-in toolset with every tool at `level`.
pub(super) fn add_built_in(level: Access) -> Change {
    let mut toolset = json!({ "type": BUILT_IN_TOOLSET });
    match level {
        Access::Allow => {}
        Access::Off => toolset["default_config"] = json!({ "enabled": false }),
        _ => toolset["default_config"] = json!({ "permission_policy": level.policy() }),
    }
    Change::Ops(vec![Op::Append(Path::of("tools"), toolset)])
}
