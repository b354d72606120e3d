//! The levels of one server's tools, of the built-in ones, and of the custom ones.

use std::collections::{BTreeMap, HashMap};

use mcpform_yaml::Node;

use super::changes::{Changes, Direction, Place};
use super::fields;
use super::pair::Pair;
use crate::grants::{Grants, Group, GroupKind};
use crate::model::{Access, Setting};
use crate::text::{listed, shown};
use crate::tool_list::Hint;

/// A tool's name, or `None` for all that have no entry.
type Tool<'a> = Option<&'a str>;

pub(super) fn has_tools(group: &Group<'_>) -> bool {
    group.others.is_some_and(|level| level != Access::Off) || group.tools().iter().any(|tool| tool.level != Access::Off)
}

/// The most that any of these toolsets gives a tool, and the one that gives it.
fn highest<'a, 'g>(groups: &[&'g Group<'a>], tool: Tool<'_>) -> (Access, Option<&'g Group<'a>>) {
    let level = |group: &Group<'_>| tool.map_or(group.others.unwrap_or(Access::Off), |tool| group.level_of(tool));
    let best = groups.iter().rev().max_by_key(|group| level(group));
    (best.map_or(Access::Off, |group| level(group)), best.copied())
}

/// All that is written about a tool whose level cannot be read.
fn unread_text(pair: &Pair<'_>, groups: &[&Group<'_>], tool: Tool<'_>) -> Vec<String> {
    let of_group = |group: &&Group<'_>| match group.toolset {
        Some(toolset) if !toolset.is_unreadable => {
            let entries =
                group.node.items_of("configs").filter(|entry| tool.is_some() && entry.text_of("name") == tool);
            let holders: Vec<Node<'_>> = entries.chain(group.node.given("default_config")).collect();
            let setting = |key| {
                holders
                    .iter()
                    .filter_map(|holder| holder.given(key))
                    .map(|node| pair.spelling(Some(node)))
                    .collect::<Vec<_>>()
            };
            let unshaped =
                holders.iter().filter(|holder| holder.entries().len() == 0).map(|node| pair.spelling(Some(*node)));
            format!("{:?}", (setting("enabled"), setting("permission_policy"), unshaped.collect::<Vec<_>>()))
        }
        Some(_) => ["default_config", "configs"].map(|key| pair.spelling(group.node.get(key))).concat(),
        None => pair.spelling(group.node.get("permission_policy")),
    };
    groups.iter().map(of_group).collect()
}

/// The least that a level which cannot be read may have been: a tool that is on asks, at least.
fn least(group: Option<&Group<'_>>, tool: Tool<'_>) -> Access {
    let Some(toolset) = group.and_then(|group| group.toolset) else { return Access::Ask };
    let own = tool.map_or_default(|tool| toolset.own_settings(tool));
    let is_on = own.or(toolset.inherited()).enabled == Setting::Is(true) && !toolset.is_unreadable;
    if is_on { Access::Ask } else { Access::Off }
}

/// The text whose change gave a tool its new level.
fn cause(pair: &Pair<'_>, [old, new]: [Option<&Group<'_>>; 2], tool: Tool<'_>) -> Place {
    let own = |group: &Group<'_>| Some(group.toolset?.configs.get(tool?)?.settings);
    match (old, new) {
        (Some(old), None) => pair.old.cause(old.node, pair.new),
        (Some(old), Some(new)) if new.toolset.is_some() => match tool.and_then(|tool| new.entry(tool)) {
            Some(entry) if own(old) != own(new) => pair.new.cause(entry, pair.old),
            None if own(old).is_some() && old.toolset.map(|one| one.default) == new.toolset.map(|one| one.default) => {
                pair.old.cause(tool.and_then(|tool| old.entry(tool)).unwrap_or(old.node), pair.new)
            }
            _ => pair.new.cause(new.default_node(), pair.old),
        },
        (_, new) => new.map_or_else(|| pair.new.top(), |new| pair.new.cause(new.node, pair.old)),
    }
}

pub(super) fn compare(changes: &mut Changes<'_>, pair: &Pair<'_>, subject: &str, groups: [&[&Group<'_>]; 2]) {
    let mut hints: BTreeMap<Tool<'_>, Option<Hint>> = BTreeMap::from([(None, None)]);
    for tool in groups.iter().copied().flatten().flat_map(|group| group.tools()) {
        let hint = hints.entry(Some(tool.name)).or_default();
        *hint = tool.hint.or(*hint);
    }
    let mut causes: BTreeMap<_, Vec<Tool<'_>>> = BTreeMap::new();
    for tool in hints.keys().copied() {
        let [(old, former), (new, group)] = groups.map(|groups| highest(groups, tool));
        let direction = match (old, new) {
            (Access::Unknown, Access::Unknown)
                if unread_text(pair, groups[0], tool) == unread_text(pair, groups[1], tool) =>
            {
                continue;
            }
            (_, Access::Unknown) => Direction::Widens,
            (Access::Unknown, _) if new > least(former, tool) => Direction::Widens,
            _ if old == new => continue,
            _ if new > old => Direction::Widens,
            _ => Direction::Narrows,
        };
        causes.entry((direction, cause(pair, [former, group], tool), old, new)).or_default().push(tool);
    }
    let has_entry = |tool: &str| groups.iter().copied().flatten().any(|group| group.entry(tool).is_some());
    for ((direction, place, old, new), tools) in causes {
        let (has_default, names) = (tools[0].is_none(), tools.iter().flatten().copied());
        let (named, following): (Vec<&str>, Vec<&str>) = names.partition(|tool| !has_default || has_entry(tool));
        let hinted = |tool: &&str| match hints[&Some(*tool)] {
            Some(hint) => format!("{} ({})", shown(tool), hint.label()),
            None => shown(tool),
        };
        let mut words: Vec<String> = named.iter().map(hinted).collect();
        words.extend(has_default.then(|| "every other tool (later ones too)".to_owned()));
        let worst = listed(following.into_iter().filter(|tool| hints[&Some(*tool)] == Some(Hint::Destructive)), "and");
        let worst = if worst.is_empty() { worst } else { format!(". That takes in the destructive {worst}") };
        let step = match [old, new].map(|level| if level == Access::Unknown { "unreadable" } else { level.name() }) {
            _ if old == new => "changed, to a level that cannot be read".to_owned(),
            [old, new] => format!("{old} → {new}"),
        };
        changes.add(direction, subject, format!("{} {step}{worst}", words.join(", ")), place);
    }
}

/// The built-in, memory and custom tools.
pub(super) fn compare_own(changes: &mut Changes<'_>, pair: &Pair<'_>, grants: &[Grants<'_>; 2]) {
    for (subject, kind) in [("Built-in", GroupKind::BuiltIn), ("Memory", GroupKind::Memory)] {
        let [old, new] = grants.each_ref().map(|grants| grants.of_kind(kind).collect::<Vec<_>>());
        compare(changes, pair, subject, [&old, &new]);
    }
    let mut custom: HashMap<&str, [Vec<&Group<'_>>; 2]> = HashMap::new();
    for (side, grants) in grants.iter().enumerate() {
        for tool in grants.of_kind(GroupKind::Custom) {
            custom.entry(tool.name).or_default()[side].push(tool);
        }
    }
    for (name, [old, new]) in &custom {
        compare(changes, pair, "Custom", [old, new]);
        for (key, (old, new)) in
            ["description", "input_schema"].into_iter().filter_map(|key| Some((key, old.first().zip(new.first())?)))
        {
            let nodes = [old, new].map(|tool| tool.node.given(key));
            let title = format!("{} of {}", shown(key), shown(name));
            fields::report(
                changes,
                "Custom",
                (key, &title),
                nodes.map(|node| pair.value(node)),
                pair.at(nodes),
                Direction::Other,
            );
        }
    }
}
