//! Two versions of an agent.

use std::collections::HashSet;
use std::sync::Arc;

use mcpform_yaml::{Document, Node, with_lf};

use super::changes::{Changes, Direction};
use super::links::{self, Link};
use super::pair::{Half, Pair};
use super::side::NEW;
use super::{fields, mending, servers, tools, values, web_tools};
use crate::files::{self, FileId, Lookup};
use crate::kind::{self, FileKind};
use crate::text::shown;

pub(super) fn compare(changes: &mut Changes<'_>, pair: &Pair<'_>) {
    let readings = pair.halves().map(|half| half.subject.as_ref().map(|subject| Arc::as_ptr(&subject.reading)));
    let indices = pair.halves().map(|half| half.unit.map(|unit| unit.id.index));
    // One reading serves both versions where neither the file nor its includes differ.
    if (readings[0] != readings[1] || indices[0] != indices[1]) && !has_newly_broken_include(changes, pair) {
        let grants = pair.halves().map(Half::grants);
        unread(changes, pair, grants.each_ref().map(|own| [&own.unread_servers[..], &own.unread_tools].concat()));
        servers::compare(changes, pair, &grants);
        tools::compare_own(changes, pair, &grants);
        web_tools::compare(changes, pair, &grants);
    }
    if pair.new.kind() != FileKind::Fragment {
        links::compare(changes, pair, "Delegates", pair.halves().map(|half| delegates(pair, half)));
        links::compare(changes, pair, "Skills", pair.halves().map(|half| skills(pair, half)));
        identity(changes, pair, "execution_identity");
        fields::compare(changes, pair, &["mcp_servers", "tools", "multiagent", "skills", "execution_identity"]);
    }
}

/// Its tools would only seem to be gone.
fn has_newly_broken_include(changes: &mut Changes<'_>, pair: &Pair<'_>) -> bool {
    let [old, new] =
        pair.halves().map(|half| half.definition().into_iter().flat_map(|own| own.included()).collect::<Vec<_>>());
    let is_changed = |file: &&Arc<Document>| !old.iter().any(|was| values::same_text(was, file));
    let broken = new.into_iter().filter_map(|file| Some((file, mending::fault(file)?)));
    let broken: Vec<_> = broken.filter(|(file, _)| is_changed(file)).collect();
    for (file, fault) in &broken {
        let place = pair.new.side.top_of(&FileId::of(file));
        changes.add(Direction::Widens, "File", format!("Cannot tell what it grants: {fault}"), place);
    }
    !broken.is_empty()
}

/// What is known of an entry that cannot be read. Two are the same if they have any of these in common.
fn marks(pair: &Pair<'_>, half: &Half<'_>, node: Node<'_>) -> Vec<String> {
    let of_include = half.with_source(|source| {
        let written = node.as_str()?;
        let texts =
            source.matches(written).unwrap_or_default().into_iter().map(|path| match source.files.open(&path) {
                Lookup::File(file) => {
                    file.root().map_or_else(|| with_lf(file.text()).into(), |root| pair.spelling(Some(root)))
                }
                Lookup::Unreadable(_, legible) if values::is_whole(&legible) => legible.text().to_owned(),
                Lookup::Unreadable(..) => half.side.index.to_string(),
                _ => String::new(),
            });
        let content: String = texts.collect();
        Some(if content.is_empty() {
            vec![written.to_owned(), half.side.key(&source.resolve(written))]
        } else {
            vec![content]
        })
    });
    of_include.flatten().unwrap_or_else(|| vec![pair.spelling(Some(node))])
}

fn unread(changes: &mut Changes<'_>, pair: &Pair<'_>, [old, new]: [Vec<Node<'_>>; 2]) {
    let marks_of =
        |half, nodes: &[Node<'_>]| nodes.iter().flat_map(|node| marks(pair, half, *node)).collect::<HashSet<_>>();
    let (mut before, after) = (marks_of(pair.old, &old), marks_of(pair.new, &new));
    // An include whose file has been deleted adds nothing.
    let is_missing = |node: Node<'_>| {
        let mut includes = pair.new.definition().into_iter().flat_map(|own| &own.includes);
        includes.any(|include| include.item == node.id() && include.fault == Some(files::BadPath::Missing))
    };
    let deleted = pair.old.definition().into_iter().flat_map(|own| own.include_paths());
    before.extend(
        deleted.filter(|path| new.iter().any(|node| node.text() == *path && is_missing(*node))).map(str::to_owned),
    );
    for (half, nodes, others) in [(pair.new, &new, &before), (pair.old, &old, &after)] {
        for node in nodes.iter().filter(|node| !marks(pair, half, **node).iter().any(|mark| others.contains(mark))) {
            let name = node.as_str().or(node.text_of("type")).map_or("this entry".into(), shown);
            let (direction, text) = match half.side.index {
                NEW => (Direction::Widens, format!("Cannot tell what {name} adds")),
                _ => (Direction::Other, format!("No longer has {name}, which could not be read")),
            };
            changes.add(direction, "Agent", text, half.at(*node));
        }
    }
}

fn delegates<'a>(pair: &Pair<'_>, half: &'a Half<'_>) -> Vec<Link<'a>> {
    let Some(multiagent) = half.get("multiagent") else { return Vec::new() };
    let roster = |way: &'static str, list: Option<Node<'a>>| {
        let describe = |entry: Node<'_>| match (entry.text_of("type"), entry.text_of("model")) {
            (Some("self"), _) => "copies of itself".to_owned(),
            (Some("advisor"), Some(model)) => format!("the advisor {}", shown(model)),
            _ => shown(&pair.spelling(Some(entry))),
        };
        links::of_references(pair, half, way, FileKind::Agent, links::items(list), &describe)
    };
    // A type that cannot be read may be either, so it is named: changing it to `enabled` is then a gain too.
    let state = |node: Option<Node<'_>>| match node.map(|node| node.text_of("type").map(|word| pair.expand(word))) {
        None => Some(String::new()),
        Some(Some(word)) if word == "disabled" => None,
        Some(Some(word)) if word == "enabled" => Some(String::new()),
        Some(word) => Some(format!(", if {} allows it", shown(&word.unwrap_or_else(|| pair.spelling(node))))),
    };
    let mut found = roster("Delegating to", multiagent.given("agents"));
    match multiagent.text_of("type") {
        Some("coordinator") => return found,
        Some("multiagent_20261001") => {}
        _ => {
            return vec![
                Link::plain("Delegating", format!("by {}", shown(&pair.spelling(Some(multiagent)))), multiagent)
                    .known_as(pair.spelling(Some(multiagent))),
            ];
        }
    }
    for (key, way) in [("subagents", "Delegating to"), ("workflows", "Workflows with")] {
        let group = multiagent.given(key);
        let Some(doubt) = state(group) else { continue };
        let inline = group.and_then(|group| group.given("inline_agents"));
        let named = roster(way, group.and_then(|group| group.given("predefined_agents")));
        found.extend(named.into_iter().map(|link| Link { doubt: doubt.clone(), ..link }));
        let node = inline.or(group).unwrap_or(multiagent);
        found.extend(
            state(inline).map(|own| Link { doubt: doubt + &own, ..Link::plain(way, "inline agents".into(), node) }),
        );
    }
    if let Some((advisor, doubt)) =
        multiagent.given("advisor").and_then(|advisor| Some((advisor, state(Some(advisor))?)))
    {
        let label = format!(
            "the advisor{}",
            advisor.text_of("model").map_or(String::new(), |model| format!(" {}", shown(model)))
        );
        found.push(Link { doubt, ..Link::plain("Delegating to", label, advisor) });
    }
    found
}

fn skills<'a>(pair: &Pair<'_>, half: &'a Half<'_>) -> Vec<Link<'a>> {
    const WAY: &str = "The skill";
    let is_for_ant = half.definition().is_some_and(|own| !own.is_bedrock);
    let lock = half.subject.as_ref().and_then(|subject| subject.reading.lock.as_ref());
    let of_entry = |entry: Node<'a>| {
        let written = entry.get("skill_id").or(entry.get("path").filter(|_| is_for_ant)).unwrap_or(entry);
        let name = pair.spelling(Some(written));
        let link = Link { pin: links::pin(entry), ..Link::plain(WAY, shown(&name), entry).known_as(name.clone()) };
        if written.as_str().is_none()
            || entry.get("skill_id").is_some()
            || kind::is_skill_id(&name)
            || files::is_url(&name)
        {
            return vec![link];
        }
        let folders = half.with_source(|source| {
            let of_path = |path: &String| {
                let folder = path.trim_suffix("/SKILL.md");
                let text = source.files.open(&files::join(folder, "SKILL.md")).into_document().ok();
                let (key, id) = (half.side.key(folder), lock.and_then(|lock| lock.ids.get(folder)).cloned());
                let is_one = text.is_some() || !files::is_glob(&name);
                is_one.then(|| Link { label: shown(&key), path: Some(key), id, text, ..link.clone() })
            };
            Some(source.matches(&name).ok()?.iter().filter_map(of_path).collect())
        });
        folders.flatten().unwrap_or(vec![link])
    };
    links::items(half.get("skills")).flat_map(of_entry).collect()
}

/// `key` holds a role, or an object with one.
pub(super) fn identity(changes: &mut Changes<'_>, pair: &Pair<'_>, key: &str) {
    let nodes = pair.halves().map(|half| half.get(key));
    let [old, new] = nodes.map(|node| {
        let role = node.filter(|node| node.text_of("type") != Some("service_account"))?;
        Some(pair.spelling(role.get("role_arn").or(Some(role))))
    });
    let [was, is] = [&old, &new].map(|role| role.as_deref().map_or("the service account".into(), shown));
    let (direction, text) = match (&new, nodes[1]) {
        _ if old == new => return,
        (Some(_), _) => (Direction::Widens, format!("{was} → {is}")),
        (None, None)
            if pair.new.is_applied_by_ant() && pair.new.kind() == FileKind::Agent && !pair.old.is_retrieved() =>
        {
            (
                Direction::Other,
                format!("{was} is no longer named. `ant apply` keeps it until `type: service_account` is written"),
            )
        }
        (None, _) => (Direction::Narrows, format!("{was} → {is}")),
    };
    changes.add(
        direction,
        "Identity",
        text,
        pair.at(nodes.map(|node| node.map(|node| node.get("role_arn").unwrap_or(node)))),
    );
}
