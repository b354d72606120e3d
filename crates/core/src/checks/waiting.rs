//! Calls that stop until somebody approves them.

use super::Check;
use super::access::{ALLOWLIST, toolset_with};
use super::references::name_node;
use crate::grants::{Grants, Group, GroupKind};
use crate::model::{Access, Setting};
use crate::text::listed;
use crate::{Rule, Severity};

pub(super) const RULES: &[&Rule] = &[&WAITS_FOR_APPROVAL];

static WAITS_FOR_APPROVAL: Rule = Rule {
    id: "waits-for-approval",
    explanation: "An MCP tool with no policy asks before each call, and the session waits for the answer with no time limit. Under `--unattended`, or in a deployment, any tool that asks is a warning, a delegate's too. There `auto` is a note: it asks only when the platform is unsure of a call.",
    source: "Permission policies docs",
    bad: toolset_with!(""),
    good: ALLOWLIST,
    ..Rule::NOTE
}.declared();

/// Whether some tool asks only because nothing says otherwise.
fn asks_by_default(group: &Group<'_>) -> bool {
    let Some(toolset) = group.toolset.filter(|_| group.kind == GroupKind::Server) else { return false };
    let is_unset = |name: &&String| toolset.configs[*name].settings.policy == Setting::Unset;
    toolset.default.policy == Setting::Unset
        && (group.others == Some(Access::Ask)
            || toolset.configs.keys().filter(is_unset).any(|name| toolset.access(name) == Access::Ask))
}

fn tools_at<'a>(group: &Group<'a>, level: Access) -> Vec<&'a str> {
    group.tools().into_iter().filter(|tool| tool.level == level).map(|tool| tool.name).collect()
}

fn has_level(group: &Group<'_>, level: Access) -> bool {
    group.others == Some(level) || !tools_at(group, level).is_empty()
}

/// The groups that pass `test`, gathered by the file that they are written in.
fn by_file<'g, 'a>(grants: &'g Grants<'a>, test: impl Fn(&Group<'_>) -> bool) -> Vec<Vec<&'g Group<'a>>> {
    let mut groups: Vec<&Group<'a>> = grants.groups.iter().filter(|group| test(group)).collect();
    let mut files = Vec::new();
    while let Some(file) = groups.first().map(|first| first.node.document().name()) {
        files.push(groups.extract_if(.., |group| group.node.document().name() == file).collect());
    }
    files
}

fn names(groups: &[&Group<'_>]) -> String {
    listed(groups.iter().map(|group| if group.kind == GroupKind::BuiltIn { "built-in" } else { group.name }), "and")
}

pub(super) fn check<'a>(check: &mut Check<'a>, grants: &Grants<'a>) {
    if !check.kind.lists_parts() {
        return;
    } else if !check.conditions.is_unattended {
        for groups in by_file(grants, asks_by_default) {
            check
                .add(
                    &WAITS_FOR_APPROVAL,
                    name_node(groups[0].node),
                    format!("Calls to {} wait for approval", names(&groups)),
                )
                .help("MCP tools ask unless a policy says otherwise. A run that nobody watches would wait for ever.");
        }
        return;
    }
    for groups in by_file(grants, |group| has_level(group, Access::Ask)) {
        let asking = if groups.iter().any(|group| group.others == Some(Access::Ask)) {
            "a tool that asks".to_owned()
        } else {
            listed(groups.iter().flat_map(|group| tools_at(group, Access::Ask)), "or")
        };
        check
            .add(&WAITS_FOR_APPROVAL, name_node(groups[0].node), format!("Calls to {} can wait for approval", names(&groups)))
            .severity(Severity::Warning)
            .about_run()
            .help(format!("Nobody is there to answer, so a call to {asking} would wait for ever. Turn off what the run does not need, and allow only what it may do unwatched."));
    }
    for groups in by_file(grants, |group| has_level(group, Access::Auto) && !has_level(group, Access::Ask)) {
        check
            .add(&WAITS_FOR_APPROVAL, name_node(groups[0].node), format!("Calls to {} may stop for approval", names(&groups)))
            .about_run()
            .help("Under `auto` the platform runs, denies or asks about each call. When it asks, the run stays paused until somebody answers, so watch for `requires_action`.");
    }
}
