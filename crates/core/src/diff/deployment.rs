//! Two versions of a deployment or a session body: which agent runs, where, and with what.

use mcpform_yaml::Node;

use super::changes::{Changes, Direction};
use super::links::{self, Link};
use super::pair::{Half, Pair};
use super::{agent, environment, fields};
use crate::connect::Comparison;
use crate::kind::FileKind;
use crate::text::shown;

pub(super) fn compare(changes: &mut Changes<'_>, pair: &Pair<'_>) {
    let (subject, describe) = (pair.new.subject_name(), |entry: Node<'_>| shown(&pair.spelling(Some(entry))));
    let named = |way, wanted, key| {
        pair.halves().map(|half| links::of_references(pair, half, way, wanted, links::items(half.get(key)), &describe))
    };
    links::compare(changes, pair, subject, named("Running", FileKind::Agent, "agent"));
    environment_of(changes, pair, named("The environment", FileKind::Environment, "environment_id"));
    let vaults = named("The vault", FileKind::Vault, "vault_ids");
    vault_order(changes, pair, &vaults);
    links::compare(changes, pair, subject, vaults);
    resources(changes, pair);
    for key in ["mcp_servers", "tools", "skills"] {
        if let [Some(was), None] = pair.halves().map(|half| half.get("agent")?.get(key)) {
            let text = format!("No longer overrides `{key}`, so its agent's own apply");
            changes.add(Direction::Widens, subject, text, pair.old.at(was));
        }
    }
    for key in ["execution_identity", "role_arn"] {
        agent::identity(changes, pair, key);
    }
    fields::compare(
        changes,
        pair,
        &["agent", "environment_id", "vault_ids", "resources", "execution_identity", "role_arn"],
    );
}

/// Another environment is a gain unless both are known, and the new one admits no more.
fn environment_of(changes: &mut Changes<'_>, pair: &Pair<'_>, [old, new]: [Vec<Link<'_>>; 2]) {
    let ([was], [is]) = (&old[..], &new[..]) else {
        return links::compare(changes, pair, pair.new.subject_name(), [old, new]);
    };
    if was.is_same(is) {
        return;
    }
    let roots = [was, is].map(|link| link.target.as_ref().and_then(|(file, _)| file.root()));
    let steps = roots.iter().all(Option::is_some).then(|| environment::networking(pair, roots));
    let direction = steps.as_ref().map_or(Some(Direction::Widens), |steps| steps.iter().map(|step| step.0).min());
    let direction = direction.unwrap_or(Direction::Other);
    let reasons: String =
        steps.iter().flatten().filter(|step| step.0 == direction).map(|step| format!(". {}", step.1)).collect();
    let text = format!("The environment {} → {}{reasons}", was.label, is.label);
    changes.add(direction, pair.new.subject_name(), text, pair.new.at(is.node));
}

/// The first vault with a match serves a server, so the order decides whose credential an agent gets.
fn vault_order(changes: &mut Changes<'_>, pair: &Pair<'_>, [old, new]: &[Vec<Link<'_>>; 2]) {
    let kept: Vec<(usize, &Link<'_>)> =
        new.iter().filter_map(|link| Some((old.iter().position(|was| was.is_same(link))?, link))).collect();
    let runs = pair.new.side.analysis.runs().iter().filter(|run| run.deployment == Some(pair.new.file()));
    let credentials = |link: &Link<'_>| {
        let vaults = runs.clone().flat_map(|run| &run.conditions.vaults).filter(|vault| vault.id == link.id);
        vaults.flat_map(|vault| &vault.credentials).filter(|row| !row.is_archived).collect::<Vec<_>>()
    };
    let overtakes = kept.iter().enumerate().flat_map(|(index, first)| {
        kept[index + 1..].iter().filter(move |second| second.0 < first.0).map(move |second| (first.1, second.1))
    });
    let shared = |(first, second): (&Link<'_>, &Link<'_>)| {
        let (own, others) = (credentials(first), credentials(second));
        let row =
            own.into_iter().find(|row| others.iter().any(|other| other.key.compare(&row.key) == Comparison::Match))?;
        let text =
            format!("{} now comes before {}, and serves {}", first.describe(), second.label, shown(row.key.written()));
        Some((Direction::Widens, text))
    };
    let Some((moved, _)) = overtakes.clone().next() else { return };
    let (direction, text) =
        overtakes.into_iter().find_map(shared).unwrap_or((Direction::Other, "The order of its vaults changed".into()));
    changes.add(direction, pair.new.subject_name(), text, pair.new.at(moved.node));
}

fn mounted<'a>(pair: &Pair<'_>, half: &'a Half<'_>) -> Vec<Link<'a>> {
    let of_entry = |entry: Node<'a>| {
        let source = ["url", "s3_uri", "file_id", "path"].iter().find_map(|key| entry.get(key)).unwrap_or(entry);
        let is_store = entry.text_of("type").is_none_or(|kind| kind == "memory_store");
        let (name, entries) = (pair.spelling(Some(source)), [entry].into_iter());
        if is_store {
            links::of_references(pair, half, "The memory store", FileKind::MemoryStore, entries, &|_| shown(&name))
        } else {
            vec![Link::plain("The resource", shown(&name), entry).known_as(name)]
        }
    };
    links::items(half.get("resources")).flat_map(of_entry).collect()
}

fn resources(changes: &mut Changes<'_>, pair: &Pair<'_>) {
    let (subject, [old, new]) = (pair.new.subject_name(), pair.halves().map(|half| mounted(pair, half)));
    for (was, is) in new.iter().filter_map(|link| Some((old.iter().find(|was| was.is_same(link))?, link))) {
        let modes = [was, is].map(|link| link.node.given("access").or(link.node.given("mount_as")));
        let [before, after] = modes.map(|mode| mode.map_or("read_write".into(), |mode| pair.spelling(Some(mode))));
        if before != after {
            let direction = if after == "read_only" { Direction::Narrows } else { Direction::Widens };
            let text = format!("{}: {} → {}", is.describe(), shown(&before), shown(&after));
            changes.add(direction, subject, text, pair.new.at(modes[1].unwrap_or(is.node)));
        }
        for key in ["checkout", "mount_path", "instructions", "authorization_token"] {
            let (nodes, title) = ([was, is].map(|link| link.node.given(key)), format!("`{key}` of {}", is.label));
            let values = nodes.map(|node| pair.value(node));
            if key != "authorization_token" {
                fields::report(changes, subject, (key, &title), values, pair.at(nodes), Direction::Other);
            } else if values[0] != values[1] && nodes[1].is_some() && !pair.old.is_retrieved() {
                changes.add(Direction::Widens, subject, format!("Another {title}"), pair.at(nodes));
            }
        }
    }
    links::compare(changes, pair, subject, [old, new]);
}
