//! What a sandbox can reach.

use std::collections::HashSet;

use mcpform_yaml::Node;

use super::changes::{Changes, Direction};
use super::pair::Pair;
use super::{fields, links};
use crate::connect::Environment;
use crate::placeholders::is_templated;
use crate::text::shown;

/// A difference, at its old node and its new one.
type Step<'a> = (Direction, String, [Option<Node<'a>>; 2]);

/// `roots` are two environments. One that is absent reaches nothing.
pub(super) fn networking<'a>(pair: &Pair<'_>, roots: [Option<Node<'a>>; 2]) -> Vec<Step<'a>> {
    use Environment::{Limited, Unreadable, Unrestricted};
    let configs = roots.map(|root| root?.given("config"));
    let nodes = configs.map(|config| config?.given("networking"));
    let [old, new] = roots.map(|root| root.map(Environment::of));
    let at_type =
        [0, 1].map(|side| nodes[side].or(configs[side]).map(|node| node.get("type").unwrap_or(node)).or(roots[side]));
    let [was, is] = [&old, &new].map(|kind| kind.as_ref().map_or("none", Environment::label));
    let step = |direction| vec![(direction, format!("Networking {was} → {is}"), at_type)];
    let spelt = |side: usize| {
        (pair.spelling(nodes[side]), pair.spelling(configs[side].map(|config| config.get("type").unwrap_or(config))))
    };
    let mut steps = match (&old, &new) {
        (Some(Unreadable), Some(Unreadable)) if spelt(0) != spelt(1) => {
            return vec![(Direction::Widens, "Cannot tell what its changed networking admits".into(), at_type)];
        }
        (Some(Limited { .. }) | None, Some(Limited { .. })) => Vec::new(),
        _ if was == is => return Vec::new(),
        (Some(Unrestricted), Some(Limited { .. })) => return step(Direction::Narrows),
        (_, Some(Limited { .. })) => step(Direction::Other),
        _ => return step(Direction::Widens),
    };
    let nodes = [nodes[0].filter(|_| matches!(old, Some(Limited { .. }))), nodes[1]];
    let hosts = nodes.map(|node| {
        let name = |host| {
            Some(pair.spelling(Some(host))).map(|name| if is_templated(&name) { name } else { name.to_lowercase() })
        };
        links::items(node.and_then(|node| node.given("allowed_hosts")))
            .filter_map(|host| Some((name(host)?, host)))
            .collect::<Vec<_>>()
    });
    for (side, direction, verb) in [(1, Direction::Widens, "Admits"), (0, Direction::Narrows, "No longer admits")] {
        let others: HashSet<&str> = hosts[1 - side].iter().map(|(entry, _)| entry.as_str()).collect();
        let is_covered = |host: &str| {
            let mut wildcards = host.match_indices('.').map(|(dot, _)| format!("*{}", &host[dot..]));
            others.contains(host) || (!is_templated(host) && wildcards.any(|entry| others.contains(&*entry)))
        };
        for (host, node) in hosts[side].iter().filter(|(host, _)| !is_covered(host)) {
            steps.push((
                direction,
                format!("{verb} {}", shown(host)),
                [0, 1].map(|own| (own == side).then_some(*node)),
            ));
        }
    }
    for key in ["allow_mcp_servers", "allow_package_managers"] {
        let flags = nodes.map(|node| node?.given(key));
        let [was, is] = flags.map(|flag| flag.map_or("false".into(), |flag| pair.spelling(Some(flag))));
        let direction = if is == "false" || was == "true" { Direction::Narrows } else { Direction::Widens };
        steps.extend((was != is).then(|| (direction, format!("`{key}` {} → {}", shown(&was), shown(&is)), flags)));
    }
    steps
}

pub(super) fn compare(changes: &mut Changes<'_>, pair: &Pair<'_>) {
    for (direction, text, nodes) in networking(pair, pair.halves().map(|half| half.root())) {
        changes.add(direction, "Environment", text, pair.at(nodes));
    }
    fields::compare(changes, pair, &["config"]);
    if pair.old.root().is_some() {
        let nodes = pair.halves().map(|half| half.get("config")?.given("packages"));
        let values = nodes.map(|node| {
            let mut packages = pair.value(node).as_object().cloned().unwrap_or_default();
            packages.retain(|key, list| key != "type" && list.as_array().is_none_or(|list| !list.is_empty()));
            Some(packages).filter(|packages| !packages.is_empty()).into()
        });
        fields::report(changes, "Environment", ("packages", "`packages`"), values, pair.at(nodes), Direction::Other);
    }
}
