//! The names in a toolset's `configs`. The platform is not known to check an MCP tool's name at all.

use std::collections::HashSet;

use mcpform_yaml::{Node, Op};
use serde_json::json;

use super::access::toolset_with;
use super::{Check, repeats, shapes};
use crate::connect::Connection;
use crate::grants::ToolLists;
use crate::model::{Access, Toolset};
use crate::placeholders::is_templated;
use crate::shape::agent::MAX_TOOLS;
use crate::text::{is_invisible, is_reading_name, listed, shown};
use crate::tool_list::{Hint, ToolList, is_plausible_tool_name};
use crate::{Location, Problem, Rule, Severity};

pub(super) const RULES: &[&Rule] =
    &[&DUPLICATE_TOOL, &PREFIXED_TOOL_NAME, &WILDCARD_TOOL_NAME, &ODD_TOOL_NAME, &UNKNOWN_TOOL];

const DENYLIST: &str = toolset_with!("    configs:\n      - { name: delete_page, enabled: false }\n");

pub(super) static DUPLICATE_TOOL: Rule = Rule {
    id: "duplicate-tool",
    explanation: "A tool has two entries. That is refused for a built-in tool, a custom tool or a skill. For an MCP tool the platform does not say which entry wins, so it is a warning.",
    source: "Reported as a 400; Python SDK",
    bad: "tools:\n  - type: agent_toolset_20260401\n    configs:\n      - { name: bash, enabled: false }\n      - { name: bash, enabled: true }\n",
    good: "tools:\n  - type: agent_toolset_20260401\n    configs:\n      - { name: bash, enabled: false }\n",
    ..Rule::ERROR
}.declared();

static PREFIXED_TOOL_NAME: Rule = Rule {
    id: "prefixed-tool-name",
    explanation: "An entry takes the name that the server lists. Claude Code's `mcp__server__tool` matches nothing here.",
    source: "MCP connector docs",
    bad: toolset_with!("    configs:\n      - { name: mcp__docs__delete_page, enabled: false }\n"),
    good: DENYLIST,
    ..Rule::WARNING
}.declared();

static WILDCARD_TOOL_NAME: Rule = Rule {
    id: "wildcard-tool-name",
    explanation: "No wildcard syntax is documented, so a `*` is likely to match nothing. Name each tool, or use `default_config`.",
    source: "MCP connector docs",
    bad: toolset_with!("    configs:\n      - { name: delete_*, enabled: false }\n"),
    good: DENYLIST,
    ..Rule::WARNING
}.declared();

static ODD_TOOL_NAME: Rule = Rule {
    id: "odd-tool-name",
    explanation: "A name with a space, an invisible character, a comma, a quote or a letter that only looks Latin is unlikely to be the server's own. Such an entry does nothing, so one that says `enabled: false` leaves the real tool on.",
    source: "MCP specification",
    bad: toolset_with!("    configs:\n      - { name: \"delete_page \", enabled: false }\n"),
    good: DENYLIST,
    ..Rule::WARNING
}.declared();

static UNKNOWN_TOOL: Rule = Rule {
    id: "unknown-tool",
    explanation: "The server's tool list has no such name. A misspelt entry does nothing, so one that says `enabled: false` leaves the real tool on. With only a part of the list, it is a note.",
    source: "The server's `tools/list` reply",
    bad: toolset_with!("    configs:\n      - { name: delete_pages, enabled: false }\n"),
    good: DENYLIST,
    with: &[("tools.txt", "search\ndelete_page\n")],
    ..Rule::WARNING
}.declared();

pub(super) fn check(check: &mut Check<'_>) {
    for toolset in check.agent.toolsets.iter().chain(&check.agent.memory) {
        let entries = check.toolset_node(toolset).items_of("configs");
        let names = entries.clone().filter_map(|entry| entry.get("name")).filter(|name| !name.text().is_empty());
        if toolset.configs.len() < entries.clone().count() {
            for (again, first) in repeats(names.clone().map(|name| (name.text(), name))) {
                let first = Location::of(first);
                let problem = check
                    .add(&DUPLICATE_TOOL, again, format!("{} has a second entry", shown(again.text())))
                    .related(first, "the first");
                match toolset.server {
                    Some(_) => problem
                        .severity(Severity::Warning)
                        .help("The platform does not say which one counts. Keep one."),
                    None => problem.help("The API refuses it. Keep one."),
                };
            }
        }
        if toolset.server.is_none() {
            for entry in entries {
                type_agrees(check, entry);
            }
        }
    }
}

pub(super) fn lists(check: &Check<'_>, connections: &[Connection]) -> ToolLists {
    let (agent, mut lists) = (check.agent, ToolLists::new());
    let without_toolset = agent.servers.iter().filter(|server| server.toolset.is_none());
    let names = agent.toolsets.iter().map(Toolset::server_name).chain(without_toolset.map(|server| server.name.get()));
    for name in names.take(if check.facts.tool_lists.is_empty() { 0 } else { MAX_TOOLS }).flatten() {
        let url =
            agent.server_named(name).map(|index| (agent.servers[index].url.or_empty(), &connections[index].address));
        let list = check.facts.tool_list(name, url, &check.conditions.variables);
        lists.extend(list.map(|list| (name.to_owned(), list.clone())));
    }
    lists
}

/// Which list a server has depends on its URL, and so on the run's variables.
pub(super) fn in_run(check: &mut Check<'_>, lists: &ToolLists) {
    for toolset in check.agent.toolsets.iter().filter(|toolset| toolset.server.is_some()) {
        let list = toolset.server_name().and_then(|name| lists.get(name));
        let listed: HashSet<&str> = list.iter().flat_map(|list| list.names()).collect();
        let names = check.toolset_node(toolset).items_of("configs").filter_map(|entry| entry.get("name"));
        for name in names.filter(|name| !name.text().is_empty() && !listed.contains(name.text())) {
            mcp_name(check, toolset, name, list.map(|list| &**list));
        }
    }
}

fn type_agrees<'a>(check: &mut Check<'a>, entry: Node<'a>) {
    if let (Some(name), Some(kind)) = (entry.text_of("name"), entry.get("type").filter(|kind| kind.as_str().is_some()))
        && kind.text() != name
    {
        let problem = check.add(&shapes::WRONG_VALUE, kind, format!("`type` must be {}, like the name", shown(name)));
        problem
            .help("The API refuses a mismatch. The key can be left out.")
            .choice("Remove `type`", Op::Remove(kind.path()));
    }
}

fn mcp_name<'a>(check: &mut Check<'a>, toolset: &Toolset, node: Node<'a>, list: Option<&ToolList>) {
    let name = node.text();
    let bare = name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")).map(|(_, bare)| bare);
    let is_wildcard = name.contains('*');
    let is_odd = !is_plausible_tool_name(name) && !is_templated(name);
    if bare.is_none() && !is_wildcard && !is_odd && list.is_none() {
        return;
    }
    let offer_rename = |problem: &mut Problem, known: &str| {
        if !toolset.configs.contains_key(known) {
            let change = Op::Set(node.path(), json!(known));
            problem.choice(format!("Change to {}", shown(known)), change).gaining(gain(toolset, list, name, known));
        }
    };
    let is_left_on = toolset.access(name) == Access::Off && toolset.default_access() != Access::Off;
    let effect = if is_left_on {
        "This entry turns nothing off, so the real tool STAYS ON."
    } else {
        "This entry does nothing."
    };
    if is_wildcard {
        check
            .add(&WILDCARD_TOOL_NAME, node, format!("{} is no wildcard here", shown(name)))
            .help(format!("{effect} Name each tool, or use `default_config`."));
    } else if let Some(bare) = bare {
        let problem = check.add(
            &PREFIXED_TOOL_NAME,
            node,
            format!("{} has a prefix that the server's own name lacks", shown(name)),
        );
        offer_rename(problem.help(effect), bare);
    } else if is_odd {
        let message = format!("{} has a character that tools' names do not have", shown(name));
        let problem = check.add(&ODD_TOOL_NAME, node, message).help(effect);
        let plain: String = name.trim().chars().filter(|character| !is_invisible(*character)).collect();
        if is_plausible_tool_name(&plain) && !plain.is_empty() {
            offer_rename(problem, &plain);
        }
    } else if let Some(list) = list {
        let server = shown(toolset.server_name().unwrap_or_default());
        if list.is_partial {
            let message = format!("Cannot tell whether {server} has a tool named {}", shown(name));
            check.add(&UNKNOWN_TOOL, node, message).severity(Severity::Note).help("Its tool list has further pages.");
            return;
        }
        let free = list.names().filter(|known| !toolset.configs.contains_key(*known));
        let mut closest: Vec<&str> = check
            .closest(name, free, 5)
            .into_iter()
            .filter(|(_, likeness)| *likeness > 0.5)
            .map(|(name, _)| name)
            .collect();
        // A name that reads is more likely to have become another that does.
        if is_reading_name(name) {
            closest.sort_by_key(|known| list.hint(known) != Hint::ReadOnly);
        }
        closest.truncate(3);
        let hint = if closest.is_empty() {
            String::new()
        } else {
            format!(" Closest: {}.", listed(closest.iter().copied(), "and"))
        };
        let problem = check
            .add(&UNKNOWN_TOOL, node, format!("{server} has no tool named {}", shown(name)))
            .help(format!("{effect}{hint}"));
        if let Some(known) = closest.first() {
            offer_rename(problem, known);
        }
        if let Some(entry) = node.parent() {
            problem.choice("Remove the entry", Op::Remove(entry.path()));
        }
    }
}

/// What the tool `known` would gain from the entry that is now named `stale`.
fn gain(toolset: &Toolset, list: Option<&ToolList>, stale: &str, known: &str) -> Option<String> {
    let level = Some(toolset.access(stale)).filter(|level| *level > toolset.access(known))?;
    let nature = match list.map(|list| list.hint(known)) {
        Some(Hint::ReadOnly) => "only reads, and ",
        Some(Hint::Additive) => "writes, and ",
        Some(Hint::Destructive) => "writes, can destroy data, and ",
        Some(Hint::Unstated) => "may write or destroy data, and ",
        None => "",
    };
    Some(format!("{nature}would {}", level.effect()))
}
