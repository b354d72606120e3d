//! `[policy]` of `mcpform.toml`. What cannot be read breaks it, and only its own exceptions lift it.

use std::collections::HashSet;

use mcpform_yaml::{Node, Op, Span};

use super::access::{ALLOWLIST, toolset_with};
use super::references::name_node;
use super::{Check, policy_levels};
use crate::edit::Change;
use crate::files::FileId;
use crate::grants::{Endpoint, Grants, GroupKind};
use crate::kind::FileKind;
use crate::project::Configuration;
use crate::settings::policy::Breach;
use crate::text::shown;
use crate::{Location, Problem, Rule, placeholders};

pub const ONLY_AN_EXCEPTION: &str = "Only an exception in `mcpform.toml` lifts the limit.";

pub(super) const RULES: &[&Rule] = &[&POLICY_HOST, &POLICY_LEVEL, &UNUSED_EXCEPTION];

static POLICY_HOST: Rule = Rule {
    id: "policy-host",
    explanation: "An MCP server's host is not among the `hosts` of the policy, or cannot be read. No comment, `skip` or `[rules]` entry silences this; an exception does.",
    source: "mcpform",
    bad: "mcp_servers:\n  - { type: url, name: docs, url: https://mcp.example.org }\ntools:\n  - { type: mcp_toolset, mcp_server_name: docs }\n",
    good: toolset_with!(""),
    with: &[("mcpform.toml", "[policy]\nhosts = [\"*.example.com\"]\n")],
    ..Rule::ERROR
}.declared();

pub(super) static POLICY_LEVEL: Rule = Rule {
    id: "policy-level",
    explanation: "A tool, or a toolset's default, has a higher level than the policy allows, or one that cannot be read. A tool with no known hint counts as destructive. No comment, `skip` or `[rules]` entry silences this; an exception does.",
    source: "mcpform",
    bad: toolset_with!("    default_config: { permission_policy: { type: auto } }\n"),
    good: ALLOWLIST,
    with: &[("mcpform.toml", "[policy]\nnew-tools = \"ask\"\n")],
    ..Rule::ERROR
}.declared();

static UNUSED_EXCEPTION: Rule = Rule {
    id: "unused-exception",
    explanation: "An exception to the policy excuses nothing, and would let through whatever comes to match it. Or `[rules]` turns a policy rule down, which has no effect.",
    source: "mcpform",
    file: "mcpform.toml",
    bad: "[[policy.exceptions]]\nserver = \"github\"\nreason = \"Merges releases\"\n",
    good: "[policy]\nwrites = \"ask\"\n",
    ..Rule::WARNING
}.declared();

pub fn is_policy_break(rule: &Rule) -> bool {
    [&POLICY_HOST, &POLICY_LEVEL].contains(&rule)
}

pub(super) fn is_policy_rule(id: &str) -> bool {
    id == POLICY_HOST.id || id == POLICY_LEVEL.id
}

impl Check<'_> {
    pub(super) fn is_excused(&mut self, breach: &Breach<'_>) -> bool {
        let (exceptions, agent) = (self.settings.policy.exceptions.iter().enumerate(), self.reading.id());
        let matching: Vec<usize> =
            exceptions.filter(|(_, exception)| exception.excuses(&agent, breach)).map(|(index, _)| index).collect();
        self.used_exceptions.extend(&matching);
        !matching.is_empty()
    }
}

/// Delegates and deployed agents that have no file here.
pub(super) fn unknown_agents(check: &mut Check<'_>) {
    let (policy, document) = (&check.settings.policy, &**check.source.document);
    if check.kind == FileKind::Session || (policy.hosts.is_none() && !policy.limits_levels()) {
        return;
    }
    let rule = if policy.limits_levels() { &POLICY_LEVEL } else { &POLICY_HOST };
    for agent in check.references.iter().filter(|one| one.wanted == FileKind::Agent && one.is_out_of_sight()) {
        unread(check, rule, document.node(agent.written), "Name the agent by its file's path");
    }
}

fn unread<'a>(check: &mut Check<'a>, rule: &'static Rule, node: Node<'a>, cure: &str) {
    if node.as_str().is_some_and(|written| check.is_excused(&Breach::Unread(written))) {
        return;
    }
    let (name, exception) = match node.as_str() {
        Some(text) => (shown(text), ", or add an exception that has it as `unread`"),
        None => ("This entry".into(), ""),
    };
    let message = format!("{name} cannot be read, so it cannot be held to the policy");
    check.add(rule, node, message).help(format!("{cure}{exception}."));
}

pub(super) fn in_run<'a>(check: &mut Check<'a>, grants: &Grants<'a>) {
    const CURE: &str = "Write it out, or include a file of this repository";
    let policy = &check.settings.policy;
    if policy.hosts.is_some() {
        for node in &grants.unread_servers {
            unread(check, &POLICY_HOST, *node, CURE);
        }
        for (index, server) in grants.servers.iter().enumerate() {
            host(check, index, server);
        }
    }
    if policy.limits_levels() {
        for node in &grants.unread_tools {
            unread(check, &POLICY_LEVEL, *node, CURE);
        }
    } else if policy.hosts.is_none() {
        return;
    }
    let needs_servers = policy.hosts.is_some() && check.kind == FileKind::Agent && grants.unread_servers.is_empty();
    for (server, group) in grants.toolsets() {
        if server.is_none() && needs_servers {
            unread(check, &POLICY_HOST, name_node(group.node), "Declare this server in `mcp_servers`");
        }
        if !server.is_some_and(|server| is_for_another_stage(check, server)) {
            policy_levels::check(check, server, group);
        }
    }
    for group in grants.of_kind(GroupKind::BuiltIn).chain(grants.of_kind(GroupKind::Memory)) {
        policy_levels::check(check, None, group);
    }
}

/// Its URL takes a value that only a stage has which is not being checked.
fn is_for_another_stage(check: &Check<'_>, server: &Endpoint<'_>) -> bool {
    check.conditions.is_out_of_stage && placeholders::is_templated(server.written)
}

fn host<'a>(check: &mut Check<'a>, index: usize, server: &Endpoint<'a>) {
    let (policy, name) = (&check.settings.policy, shown(server.name));
    let breach = server.host.map_or(Breach::Unread(server.written), Breach::Host);
    if server.host.is_some_and(|host| policy.admits(host))
        || is_for_another_stage(check, server)
        || check.is_excused(&breach)
    {
        return;
    }
    let (message, help) = match (server.host, placeholders::find(server.url).first()) {
        (Some(host), _) => (
            format!("{name} is at {}, a host that the policy does not admit", shown(host)),
            "Add it to the policy's `hosts`, or add an exception that has it as `host`.".to_owned(),
        ),
        (None, variable) => (
            format!("The host of {name} cannot be read, so it cannot be held to the policy"),
            variable.map_or("Write its whole URL.".into(), |variable| {
                format!("Give {} a value, in a stage's `vars` or with `--var`.", shown(variable.name))
            }),
        ),
    };
    let declared = &check.agent.servers[index];
    let toolset = check.agent.toolset_of(declared).map(|toolset| &toolset.place);
    let removal = [&declared.place].into_iter().chain(toolset).map(|place| place.editable().cloned().map(Op::Remove));
    let (removal, is_offered) = (removal.collect::<Result<_, _>>(), check.kind.lists_parts() && server.host.is_some());
    let problem = check.add(&POLICY_HOST, server.node, message).help(help);
    if is_offered {
        problem.command("Remove the server", removal.map(Change::Ops));
    }
}

/// `used` is `None` where only some of the project's runs were checked.
pub(crate) fn unused_exceptions(configuration: &Configuration, used: Option<&HashSet<usize>>) -> Vec<Problem> {
    let problem = |span: Span, message: String, help: &str| {
        let location = Location { file: FileId::of(&configuration.document), span };
        Problem { help: help.to_owned(), ..Problem::new(&UNUSED_EXCEPTION, location, message) }
    };
    let exceptions = configuration.file.policy.exceptions.iter().enumerate();
    let unused =
        exceptions.filter(|(index, _)| used.is_some_and(|used| !used.contains(index))).map(|(_, exception)| {
            let help = if exception.agents.is_some() && exception.files.is_empty() {
                "Its `agents` match no file that is checked. Paths are relative to this file."
            } else {
                "Nothing that it names breaks the policy. Remove it, or it will let through whatever comes to match it."
            };
            problem(exception.span, "This exception excuses nothing".into(), help)
        });
    let rules = configuration.file.rules.iter();
    let turned_down = rules.filter(|(id, level)| is_policy_rule(&id.text) && *level != Some(crate::Severity::Error));
    let turned_down = turned_down.map(|(id, _)| {
        let message = format!("{} cannot be turned down", shown(&id.text));
        problem(id.span, message, "It is still an error. Add an exception to the policy, with its reason.")
    });
    unused.chain(turned_down).collect()
}
