//! An agent's servers. One is known by its URL, whatever it is called.

use std::collections::{BTreeMap, HashMap};

use mcpform_yaml::Node;

use super::changes::{Changes, Direction};
use super::pair::Pair;
use super::tools;
use crate::connect::{Address, Verdict};
use crate::grants::{Grants, Group, GroupKind};
use crate::text::shown;

/// All the entries that have one URL, or the toolsets of a server that is not declared.
struct Server<'a, 'g> {
    name: &'a str,
    /// Its URL, the node of that, and its index among the agent's servers.
    declared: Option<(String, Node<'a>, usize)>,
    groups: Vec<&'g Group<'a>>,
}

fn servers<'a, 'g>(pair: &Pair<'_>, grants: &'g Grants<'a>) -> BTreeMap<(bool, String), Server<'a, 'g>> {
    let mut toolsets: HashMap<&str, Vec<&Group<'a>>> = HashMap::new();
    for group in grants.of_kind(GroupKind::Server) {
        toolsets.entry(group.name).or_default().push(group);
    }
    let mut found = BTreeMap::new();
    for (index, server) in grants.servers.iter().enumerate() {
        let url = Address::from(pair.expand(server.written)).normalized().to_owned();
        let new =
            || Server { name: server.name, declared: Some((url.clone(), server.node, index)), groups: Vec::new() };
        let groups = &mut found.entry((true, url.clone())).or_insert_with(new).groups;
        if !groups.iter().any(|group| group.name == server.name) {
            groups.extend(toolsets.get(server.name).into_iter().flatten());
        }
    }
    for server in &grants.servers {
        toolsets.remove(server.name);
    }
    found.extend(
        toolsets.into_iter().map(|(name, groups)| ((false, name.to_owned()), Server { name, declared: None, groups })),
    );
    found
}

pub(super) fn compare(changes: &mut Changes<'_>, pair: &Pair<'_>, grants: &[Grants<'_>; 2]) {
    let [mut old, new] = grants.each_ref().map(|grants| servers(pair, grants));
    let by_url: Vec<_> = new.iter().map(|(key, server)| (old.remove(key), server)).collect();
    let mut left: BTreeMap<&str, Vec<Server<'_, '_>>> = BTreeMap::new();
    for server in old.into_values() {
        left.entry(server.name).or_default().push(server);
    }
    for (former, server) in by_url {
        let mut former = former.or_else(|| left.get_mut(server.name)?.pop());
        // A server that had no name is the one that its toolset meant.
        if let Some(nameless) = former.as_mut().filter(|former| former.name.is_empty()) {
            let lone = left.get_mut(server.name).and_then(|named| named.pop_if(|one| one.declared.is_none()));
            nameless.groups.extend(lone.into_iter().flat_map(|lone| lone.groups));
        }
        // In a part of an agent, a server's toolset may be in another part.
        let has_tools = server.groups.iter().any(|group| tools::has_tools(group))
            || (server.groups.is_empty() && grants[1].is_partial);
        address(changes, pair, former.as_ref(), server, has_tools);
        let groups = [former.as_ref().map_or(&[][..], |former| &former.groups), &server.groups];
        tools::compare(changes, pair, &shown(server.name), groups);
    }
    for server in left.values().flatten() {
        let subject = shown(server.name);
        let Some((url, node, _)) = &server.declared else {
            tools::compare(changes, pair, &subject, [&server.groups, &[]]);
            continue;
        };
        let has_tools = server.groups.iter().any(|group| tools::has_tools(group));
        let direction = if has_tools { Direction::Narrows } else { Direction::Other };
        changes.add(
            direction,
            &subject,
            format!("Removed, with its tools ({})", shown(url)),
            pair.old.cause(*node, pair.new),
        );
    }
}

fn address(
    changes: &mut Changes<'_>,
    pair: &Pair<'_>,
    old: Option<&Server<'_, '_>>,
    new: &Server<'_, '_>,
    has_tools: bool,
) {
    let (subject, former) = (shown(new.name), old.and_then(|old| old.declared.as_ref()));
    let Some((url, node, index)) = &new.declared else {
        if let Some((url, node, _)) = &former {
            changes.add(
                Direction::Other,
                &subject,
                format!("No longer declared, at {}", shown(url)),
                pair.old.at(*node),
            );
        }
        return;
    };
    let (direction, off) =
        if has_tools { (Direction::Widens, "") } else { (Direction::Other, ", with every tool off") };
    let mut add = |direction, text| changes.add(direction, &subject, text, pair.new.cause(*node, pair.old));
    let Some((was, _, former_index)) = former else {
        return add(direction, format!("New server at {}{off}", shown(url)));
    };
    if let Some(old) = old.filter(|old| old.name != new.name) {
        add(Direction::Other, format!("Renamed from {}", shown(old.name)));
    }
    if was == url {
        return;
    }
    let hidden = if shown(was) == shown(url) { ", which differ in a part that is not shown" } else { "" };
    add(direction, format!("URL {} → {}{hidden}{off}", shown(was), shown(url)));
    let verdicts = [(pair.old, former_index), (pair.new, index)]
        .map(|(half, index)| half.subject.as_ref().map(|subject| &subject.connections()[*index].credential));
    if let [Some(Verdict::Match { used, .. }), Some(Verdict::NoMatch { .. } | Verdict::Unknown { .. })] = verdicts {
        add(Direction::Narrows, format!("The credential {} no longer matches", used.describe()));
    }
}
