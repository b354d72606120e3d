//! The tools of one toolset against the policy's highest levels.

use mcpform_yaml::Node;

use super::policy::POLICY_LEVEL;
use super::references::name_node;
use super::{Check, ONLY_AN_EXCEPTION};
use crate::edit::Change;
use crate::edit::entries::{default_ops, tool_ops};
use crate::grants::{Endpoint, Grant, Group, GroupKind};
use crate::model::Access;
use crate::settings::policy::{Breach, Limit, OTHER_TOOLS};
use crate::text::{listed, shown};
use crate::tool_list::Hint;

/// One limit, and what is above it.
struct Excess<'a, 'g> {
    limit: &'a Limit,
    level: Access,
    node: Node<'a>,
    /// Empty for the default.
    tools: Vec<&'g Grant<'a>>,
}

pub(super) fn check<'a>(check: &mut Check<'a>, server: Option<&Endpoint<'a>>, group: &Group<'a>) {
    let (policy, is_server, tools) = (&check.settings.policy, group.kind == GroupKind::Server, group.tools());
    let mut broken = |limit: Option<&'a Limit>, level: Access, tool: &str| {
        let (url, host) = (server.map(|server| server.url), server.and_then(|server| server.host));
        let breach = Breach::Level { server: is_server.then_some(group.name), url, host, tool };
        limit.filter(|limit| level > limit.highest && limit.highest < Access::Allow && !check.is_excused(&breach))
    };
    let on_default = policy.limit_on_default(group.has_whole_list());
    let of_default = group.others.and_then(|level| Some((broken(on_default, level, OTHER_TOOLS)?, level)));
    let node = group.default_node();
    let mut found = Vec::from_iter(of_default.map(|(limit, level)| Excess { limit, level, node, tools: Vec::new() }));
    let mut following: Vec<Excess<'a, '_>> = Vec::new();
    for tool in &tools {
        let limit = if is_server { policy.limit_on(group.hint_of(tool)) } else { policy.limit_on_built_in(tool.name) };
        let Some(limit) = broken(limit, tool.level, tool.name) else { continue };
        let excess = |node| Excess { limit, level: tool.level, node, tools: vec![tool] };
        match (group.entry(tool.name), following.iter_mut().find(|known| known.limit == limit)) {
            (Some(entry), _) => found.push(excess(name_node(entry))),
            // Mending the default mends it too.
            _ if of_default.is_some_and(|(own, _)| own.highest <= limit.highest) => {}
            (_, Some(known)) => known.tools.push(tool),
            _ => following.push(excess(node)),
        }
    }
    for excess in found.iter().chain(&following) {
        report(check, group, excess);
    }
}

fn report<'a>(check: &mut Check<'a>, group: &Group<'a>, excess: &Excess<'a, '_>) {
    let Excess { limit, level, node, tools } = excess;
    let (server, key, highest) = (shown(group.name), shown(&limit.key.text), limit.highest.name());
    let names = listed(tools.iter().map(|tool| tool.name), "and");
    let subject = match group.kind {
        GroupKind::Server if tools.is_empty() => format!("The default of {server}"),
        GroupKind::Server => format!("{names} of {server}"),
        _ => format!("The built-in {names}"),
    };
    let state = match level {
        Access::Unknown => "has a level that cannot be read".to_owned(),
        _ => format!("{} at {}", if tools.len() > 1 { "are" } else { "is" }, level.name()),
    };
    let is_for_default = tools.is_empty() && (limit.key.text == "new-tools" || group.has_whole_list());
    let lacks_hint = tools.iter().any(|tool| tool.hint.is_none()) || tools.is_empty();
    let reason = match group.kind {
        _ if *level == Access::Unknown => "Write `enabled` and `permission_policy` out.".to_owned(),
        GroupKind::Server if is_for_default => {
            format!("Any tool that the server adds gets it, and {key} limits those.")
        }
        GroupKind::Server if lacks_hint && !group.has_whole_list() => format!(
            "A tool with no known hint counts as destructive, and {key} limits those. Pin the server's list with `mcpform tools sync`."
        ),
        GroupKind::Server if lacks_hint => {
            format!("The server does not list it, so it counts as destructive, and {key} limits those.")
        }
        GroupKind::Server if tools.iter().all(|tool| tool.hint == Some(Hint::Additive)) => {
            format!("{key} limits the tools that the server does not call read-only.")
        }
        GroupKind::Server => format!("{key} limits the tools that the server does not call harmless."),
        _ => "The policy's `built-in` limits it.".to_owned(),
    };
    let problem = check.add(&POLICY_LEVEL, *node, format!("{subject} {state}, and the policy's limit is {highest}"));
    problem.help(format!("{reason} {ONLY_AN_EXCEPTION}"));
    let Some(toolset) = group.toolset.filter(|_| *level != Access::Unknown) else { return };
    let is_on = limit.highest != Access::Off;
    let lowered = |tool: &&Grant<'_>| tool_ops(toolset, tool.name, is_on, is_on.then_some(limit.highest));
    let ops =
        if tools.is_empty() { default_ops(toolset, limit.highest) } else { tools.iter().flat_map(lowered).collect() };
    problem.offer(format!("Set to {highest}"), false, Change::Ops(ops));
}
