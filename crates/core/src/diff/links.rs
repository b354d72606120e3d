//! What a definition names: delegates, skills, vaults, its agent and its environment.

use std::sync::Arc;

use mcpform_yaml::{Document, Kind, Node};

use super::changes::{Changes, Direction};
use super::pair::{Half, Pair};
use super::values::changed_lines;
use crate::files::{self, BadPath, OutOfSight};
use crate::kind::FileKind;
use crate::secrets::mask;
use crate::text::shown;

#[derive(Clone)]
pub(super) struct Link<'a> {
    /// With `label` and `doubt`, it makes a line of the report.
    pub way: &'static str,
    pub label: String,
    pub doubt: String,
    pub node: Node<'a>,
    /// The definition that it leads to, and that file's key.
    pub target: Option<(&'a Document, String)>,
    /// The key of the path that is written.
    pub path: Option<String>,
    pub id: Option<String>,
    /// A skill's `SKILL.md`.
    pub text: Option<Arc<Document>>,
    pub pin: Option<String>,
    /// The version that the lock file has.
    pub applied: Option<String>,
    /// It is pinned to another version than that one.
    pub is_behind: bool,
}

impl<'a> Link<'a> {
    pub fn plain(way: &'static str, label: String, node: Node<'a>) -> Self {
        Self {
            way,
            id: Some(label.clone()),
            label,
            doubt: String::new(),
            node,
            target: None,
            path: None,
            text: None,
            pin: None,
            applied: None,
            is_behind: false,
        }
    }

    /// For a label that is cut short or masked.
    pub fn known_as(self, id: String) -> Self {
        Self { id: Some(id), ..self }
    }

    /// Where both lead to a file, only that counts: the lock file can give an id to any file.
    pub fn is_same(&self, other: &Link<'_>) -> bool {
        let texts = self.text.as_ref().zip(other.text.as_ref());
        let is_alike = match self.target.as_ref().zip(other.target.as_ref()) {
            Some((own, others)) => own.1 == others.1,
            None => (self.id.is_some() && self.id == other.id) || (self.path.is_some() && self.path == other.path),
        };
        (self.way, &self.doubt) == (other.way, &other.doubt)
            && (is_alike || texts.is_some_and(|(own, others)| super::values::same_text(own, others)))
    }

    pub fn describe(&self) -> String {
        format!("{} {}{}", self.way, self.label, self.doubt)
    }
}

/// Something else in the place of a list, such as a placeholder, is its only item.
pub(super) fn items(list: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    list.into_iter().flat_map(|list| list.items().chain((list.kind() != Kind::List).then_some(list)))
}

pub(super) fn pin(entry: Node<'_>) -> Option<String> {
    entry
        .given("version")
        .map(|version| version.as_str().unwrap_or(version.source()).to_owned())
        .filter(|pin| pin != "latest")
}

/// `describe` is for the entries that are neither an id nor a path.
pub(super) fn of_references<'a>(
    pair: &Pair<'_>,
    half: &'a Half<'_>,
    way: &'static str,
    wanted: FileKind,
    entries: impl Iterator<Item = Node<'a>>,
    describe: &dyn Fn(Node<'_>) -> String,
) -> Vec<Link<'a>> {
    let (mut links, lock) = (Vec::new(), half.subject.as_ref().and_then(|subject| subject.reading.lock.as_ref()));
    for entry in entries {
        let count = links.len();
        for reference in half.references().iter().filter(|one| one.entry == entry.id() && one.wanted == wanted) {
            let written = pair.expand(reference.written(entry.document()).trim());
            let is_path = files::path_reference(entry).is_some() && !written.starts_with("arn:");
            let path = half.with_source(|source| half.key(&source.resolve(&written))).filter(|_| is_path);
            let target = reference.target.as_ref().map(|file| (&**file, half.key(file.name())));
            let id = reference.id.as_deref().map(|id| pair.expand(id));
            let applied = lock.zip(id.as_ref()).and_then(|(lock, id)| Some(lock.by_id.get(id)?.version.clone()));
            let label = shown(target.as_ref().map_or(&written, |(_, key)| key));
            let is_behind = reference.fault == Some(BadPath::Unknown(OutOfSight::OtherVersion));
            links.push(Link {
                target,
                path,
                id,
                pin: pin(entry),
                applied,
                is_behind,
                ..Link::plain(way, label, entry)
            });
        }
        if links.len() == count {
            let link = Link::plain(way, describe(entry), entry);
            links.push(if link.label.starts_with('`') { link.known_as(pair.spelling(Some(entry))) } else { link });
        }
    }
    links
}

pub(super) fn compare(changes: &mut Changes<'_>, pair: &Pair<'_>, subject: &str, [old, new]: [Vec<Link<'_>>; 2]) {
    for link in &new {
        let mut formers = old.iter().filter(|former| former.is_same(link));
        match formers.clone().find(|former| former.pin == link.pin).or(formers.next()) {
            Some(former) => compare_one(changes, pair, subject, former, link),
            None => changes.add(Direction::Widens, subject, link.describe(), pair.new.at(link.node)),
        }
    }
    for link in old.iter().filter(|link| !new.iter().any(|later| later.is_same(link))) {
        changes.add(Direction::Narrows, subject, link.describe(), pair.old.at(link.node));
    }
}

/// Another version may do anything, so any but the one that was running is a gain.
fn compare_one(changes: &mut Changes<'_>, pair: &Pair<'_>, subject: &str, old: &Link<'_>, new: &Link<'_>) {
    // The API answers with a version where the file has none.
    let resolved = |own: &Link<'_>, other: &Link<'_>, other_half: &Half<'_>| match &own.pin {
        None if other_half.is_retrieved() => own.applied.clone().filter(|_| own.path.is_some()).or(other.pin.clone()),
        pin => pin.clone(),
    };
    let (was, is) = (resolved(old, new, pair.new), resolved(new, old, pair.old));
    if was != is {
        let direction = if was.is_none() && !new.is_behind { Direction::Other } else { Direction::Widens };
        let [was, is] = [was, is].map(|pin| pin.map_or("latest".into(), |pin| shown(&pin)));
        changes.add(direction, subject, format!("{}: version {was} → {is}", new.describe()), pair.new.at(new.node));
    }
    if let Some((was, is)) =
        old.text.as_ref().zip(new.text.as_ref()).filter(|(was, is)| !super::values::same_text(was, is))
    {
        let lines = changed_lines(&mask(was.text()), &mask(is.text()));
        let place = pair.new.side.top_of(&crate::FileId::of(is));
        changes.add_lines(Direction::Other, subject, "The skill's instructions changed".into(), place, lines);
    }
}
