//! Settings that the API takes, but that do not grant what their author expects.

use mcpform_yaml::{Node, Op, Step};
use serde_json::json;

use super::Check;
use super::references::name_node;
use crate::model::{Access, Setting, Toolset};
use crate::text::shown;
use crate::{Rule, Severity};

pub(super) const RULES: &[&Rule] = &[&TOOL_STAYS_OFF, &NO_TOOLS, &ALLOWS_FUTURE_TOOLS];

macro_rules! toolset_with {
    ($settings:literal) => {
        concat!("mcp_servers:\n  - { type: url, name: docs, url: https://mcp.example.com }\ntools:\n  - type: mcp_toolset\n    mcp_server_name: docs\n", $settings)
    };
}
pub(super) use toolset_with;

pub(super) const ALLOWLIST: &str = toolset_with!(
    "    default_config: { enabled: false }\n    configs:\n      - { name: search, enabled: true, permission_policy: { type: always_allow } }\n"
);

static TOOL_STAYS_OFF: Rule = Rule {
    id: "tool-stays-off",
    explanation: "`enabled` and `permission_policy` inherit separately. Under a default that is off, an entry with only a name or a policy stays off. A policy beside `enabled: false` does nothing, which is a note.",
    source: "MCP connector docs",
    bad: toolset_with!(
        "    default_config: { enabled: false }\n    configs:\n      - { name: search, permission_policy: { type: always_allow } }\n"
    ),
    good: ALLOWLIST,
    ..Rule::WARNING
}.declared();

static NO_TOOLS: Rule = Rule {
    id: "no-tools",
    explanation: "A toolset's default is off and no entry turns a tool on, so the agent gets nothing from it. One that is simply switched off, with no entries, is a note.",
    source: "MCP connector docs",
    bad: toolset_with!(
        "    default_config: { enabled: false }\n    configs:\n      - { name: delete_page, enabled: false }\n"
    ),
    good: ALLOWLIST,
    ..Rule::WARNING
}.declared();

static ALLOWS_FUTURE_TOOLS: Rule = Rule {
    id: "allows-future-tools",
    explanation: "A default of `always_allow` also runs every tool that the server adds later, with no review.",
    source: "Permission policies docs",
    bad: toolset_with!("    default_config: { permission_policy: { type: always_allow } }\n"),
    good: ALLOWLIST,
    ..Rule::NOTE
}
.declared();

pub(super) fn check(check: &mut Check<'_>) {
    for toolset in check.agent.toolsets.iter().filter(|toolset| !toolset.is_unreadable) {
        let node = check.toolset_node(toolset);
        let has_forgotten_entry = entries_that_stay_off(check, toolset, node);
        let subject = || toolset.server_name().map_or("The built-in toolset".into(), shown);
        if !has_forgotten_entry && !toolset.has_tools() {
            // With no entries it is plainly switched off. With some, its author expected a tool or two.
            let severity = if toolset.configs.is_empty() { Severity::Note } else { Severity::Warning };
            let problem = check.add(&NO_TOOLS, name_node(node), format!("{} gives the agent no tools", subject()));
            problem.severity(severity).help("Its default is off, and no tool is turned on.");
        } else if toolset.default_access() == Access::Allow && toolset.server.is_some() {
            let policy = node
                .get("default_config")
                .and_then(|default| default.get("permission_policy")?.get("type"))
                .unwrap_or(node);
            let help =
                "That includes tools that the server adds later. An allowlist keeps to the ones that you have seen.";
            check.add(&ALLOWS_FUTURE_TOOLS, policy, format!("Tools of {} run without asking", subject())).help(help);
        }
    }
}

/// Returns whether an entry lacks its `enabled: true`.
fn entries_that_stay_off<'a>(check: &mut Check<'a>, toolset: &Toolset, node: Node<'a>) -> bool {
    let mut is_forgotten = false;
    let inherited = toolset.inherited();
    let list = node.get("configs");
    for (name, config) in &toolset.configs {
        let entry = || list.and_then(|list| list.child(&Step::Index(config.index))).unwrap_or(node);
        match (config.settings.enabled, config.settings.policy) {
            // A misspelt `enabled` has been reported already.
            (Setting::Unset, _) if inherited.enabled == Setting::Is(false) => {
                is_forgotten = true;
                if !entry()
                    .entries()
                    .any(|(key, _)| key.text() != "enabled" && crate::text::is_typo_of(key.text(), "enabled"))
                {
                    let problem = check.add(
                        &TOOL_STAYS_OFF,
                        name_node(entry()),
                        format!("{} is listed, but stays off", shown(name)),
                    );
                    problem
                        .help("The default is off, and only `enabled: true` turns a tool on.")
                        .choice("Turn it on", Op::Set(entry().path().key("enabled"), json!(true)))
                        .gaining(Some(format!("lets it {}", toolset.access_when_on(name).effect())));
                }
            }
            (Setting::Is(false), policy @ Setting::Is(_)) if policy != inherited.policy => {
                let policy = entry().get("permission_policy").and_then(Node::key).unwrap_or(node);
                let problem =
                    check.add(&TOOL_STAYS_OFF, policy, format!("{} is off, so its policy does nothing", shown(name)));
                problem
                    .severity(Severity::Note)
                    .help("It applies again if the tool is turned on.")
                    .choice("Remove the policy", Op::Remove(policy.path()));
            }
            _ => {}
        }
    }
    is_forgotten
}
