//! Lists that are typed into a box, one entry on each line.

use mcpform_yaml::{Node, Op, Path};
use serde_json::Value;

use crate::edit::Change;
use crate::placeholders::is_templated;

fn unquoted(entry: &str) -> &str {
    let entry = entry.trim().trim_end_matches(',');
    ['"', '\''].into_iter().find_map(|quote| entry.strip_circumfix(quote, quote)).unwrap_or(entry)
}

/// Without the dashes, quotes and comments of a list that was pasted from YAML.
pub(super) fn typed_lines(text: &str) -> Vec<String> {
    let entries = text.lines().map(str::trim).filter(|line| !line.starts_with('#') && *line != "-").map(|line| {
        let line = line.trim_prefix("- ");
        unquoted(line.split(" #").next().unwrap_or(line))
    });
    entries.filter(|entry| !entry.is_empty()).map(str::to_owned).collect()
}

/// Hosts may also share a line, or come with their key and brackets.
pub fn typed_hosts(text: &str) -> Vec<String> {
    let mut hosts = Vec::new();
    for line in typed_lines(text) {
        let words = line.split([',', ' ', '\t']).filter(|word| !word.ends_with(':'));
        let bare = words.map(|word| word.trim_matches(['[', ']', '"', '\''])).filter(|word| !word.is_empty());
        if is_templated(&line) && !line.contains([',', '[']) {
            hosts.push(line)
        } else {
            hosts.extend(bare.map(str::to_owned))
        }
    }
    hosts
}

/// For each new entry, the old one that it is: the same value, or a like one in the same place, which is being edited.
fn origins(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let mut is_taken = vec![false; old.len()];
    let same = |value: &Value| {
        let index = (0..old.len()).find(|index| !is_taken[*index] && old[*index] == *value)?;
        is_taken[index] = true;
        Some(index)
    };
    let mut origins: Vec<Option<usize>> = new.iter().map(same).collect();
    let mut next = 0;
    for (origin, value) in origins.iter_mut().zip(new) {
        let is_like = |old: &Value| {
            let [old, new] = [old, value].map(|domain| domain.as_str().unwrap_or_default());
            let name = |domain: &'_ str| domain.rsplit_once('.').map_or(domain, |(name, _)| name).to_owned();
            old.contains(new) || new.contains(old) || strsim::normalized_levenshtein(&name(old), &name(new)) >= 0.6
        };
        if origin.is_none() && is_taken.get(next) == Some(&false) && is_like(&old[next]) {
            (*origin, is_taken[next]) = (Some(next), true);
        }
        next = origin.map_or(next, |index| index + 1);
    }
    origins
}

/// Each entry that stays keeps its comments, wherever it goes.
pub(super) fn list_change(old: Option<Node<'_>>, path: Path, new: Vec<Value>) -> Change {
    let old: Vec<Value> = old.into_iter().flat_map(Node::items).map(Node::to_value).collect();
    let (mut ops, mut stays) = (Vec::new(), vec![false; old.len()]);
    // From the end, so that the entry to put each one before is known.
    let mut following: Option<usize> = None;
    for (origin, value) in origins(&old, &new).into_iter().zip(new).rev() {
        match (origin, following) {
            (Some(index), _) if following.is_none_or(|following| index < following) => {
                ops.extend((old[index] != value).then(|| Op::Set(path.index(index), value)));
                (following, stays[index]) = (Some(index), true);
            }
            (Some(index), Some(following)) if old[index] == value => {
                ops.push(Op::MoveBefore(path.index(following), index));
                stays[index] = true;
            }
            (_, Some(following)) => ops.push(Op::Insert(path.index(following), value)),
            (_, None) => ops.push(Op::Append(path.clone(), value)),
        }
    }
    ops.reverse();
    ops.extend((0..old.len()).filter(|index| !stays[*index]).map(|index| Op::Remove(path.index(index))));
    Change::Ops(ops)
}
