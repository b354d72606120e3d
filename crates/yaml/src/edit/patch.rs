//! A batch of operations as one tree, and the data that it should produce.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Op, Refusal};
use crate::{Kind, Node, Step};

/// An item that comes to stand before another.
#[derive(Clone, Copy)]
pub(super) enum Arrival<'a> {
    New(&'a Value),
    From(usize),
}

impl Arrival<'_> {
    pub fn value(self, list: Option<Node<'_>>) -> Value {
        match self {
            Self::New(value) => value.clone(),
            Self::From(index) => list.and_then(|list| list.child(&Step::Index(index))).map_or_default(Node::to_value),
        }
    }
}

#[derive(Default)]
pub(super) struct Patch<'a> {
    pub value: Option<&'a Value>,
    pub is_removed: bool,
    pub new_key: Option<&'a str>,
    pub appended: Vec<&'a Value>,
    pub arrivals: Vec<Arrival<'a>>,
    /// The items of this list that move elsewhere in it.
    pub departed: Vec<usize>,
    pub children: BTreeMap<&'a Step, Patch<'a>>,
    /// When the batch first mentions this place, which orders new keys.
    order: usize,
}

impl<'a> Patch<'a> {
    pub fn of(ops: &'a [Op]) -> Self {
        let mut root = Self::default();
        for (order, op) in ops.iter().enumerate() {
            let (Op::Set(path, _)
            | Op::Append(path, _)
            | Op::Insert(path, _)
            | Op::MoveBefore(path, _)
            | Op::Remove(path)
            | Op::RenameKey(path, _)) = op;
            if let (Op::MoveBefore(_, from), Some((_, list))) = (op, path.0.split_last()) {
                root.place(list, order).departed.push(*from);
            }
            let place = root.place(&path.0, order);
            match op {
                Op::Set(_, value) => place.value = Some(value),
                Op::Append(_, value) => place.appended.push(value),
                Op::Insert(_, value) => place.arrivals.push(Arrival::New(value)),
                Op::MoveBefore(_, from) => place.arrivals.push(Arrival::From(*from)),
                Op::Remove(_) => place.is_removed = true,
                Op::RenameKey(_, key) => place.new_key = Some(key),
            }
        }
        root
    }

    fn place(&mut self, steps: &'a [Step], order: usize) -> &mut Self {
        steps
            .iter()
            .fold(self, |patch, step| patch.children.entry(step).or_insert_with(|| Self { order, ..Self::default() }))
    }

    pub fn changes_inside(&self) -> bool {
        !self.children.is_empty() || !self.appended.is_empty()
    }

    pub fn writes(&self) -> bool {
        !self.is_removed
            && (self.value.is_some()
                || !self.appended.is_empty()
                || self.children.values().any(|child| child.writes() || !child.arrivals.is_empty()))
    }

    pub fn for_key(&self, key: Node<'_>) -> Option<&Self> {
        self.children.get(&Step::Key(key.text().to_owned()))
    }

    pub fn for_index(&self, index: usize) -> Option<&Self> {
        self.children.get(&Step::Index(index))
    }

    /// The keys that this patch writes, in the order of the batch.
    pub fn written_keys(&self) -> Vec<(&'a str, &Self)> {
        let key =
            |(step, patch): (&&'a Step, _)| if let Step::Key(key) = step { Some((key.as_str(), patch)) } else { None };
        let mut keys: Vec<(&str, &Self)> = self.children.iter().filter_map(key).collect();
        keys.retain(|(_, patch)| patch.writes());
        keys.sort_by_key(|(_, patch)| patch.order);
        keys
    }

    /// Refuses a patch that would overwrite a value on its way.
    pub fn check(&self, node: Option<Node<'_>>) -> Result<(), Refusal> {
        if self.value.is_some() || self.is_removed {
            return Ok(());
        }
        let node = node.filter(|node| !node.is_null());
        let is_or_can_be = |kind: Kind| node.is_none_or(|node| node.kind() == kind);
        if !self.appended.is_empty() && !is_or_can_be(Kind::List) {
            return Err(Refusal::Blocked);
        }
        self.children.iter().try_for_each(|(step, patch)| {
            let child = node.and_then(|node| node.child(step));
            let is_reachable = child.is_some() || (matches!(step, Step::Key(_)) && is_or_can_be(Kind::Map));
            let collides = patch.new_key.is_some_and(|key| node.is_some_and(|node| node.get(key).is_some()));
            let is_ambiguous = child.is_some_and(Node::is_duplicated);
            if is_reachable && !collides && !is_ambiguous { patch.check(child) } else { Err(Refusal::Blocked) }
        })
    }

    /// The data of `node` after this patch.
    pub fn result(&self, node: Option<Node<'_>>) -> Value {
        if let Some(value) = self.value {
            return value.clone();
        }
        let kind = node.map(Node::kind);
        let patched = |child: Node<'_>, patch: Option<&Self>| match patch {
            Some(patch) => (!patch.is_removed).then(|| patch.result(Some(child))),
            None => Some(child.to_value()),
        };
        if kind == Some(Kind::List) || !self.appended.is_empty() {
            let items = node.into_iter().flat_map(Node::items).enumerate();
            let kept = items.flat_map(|(index, item)| {
                let patch = self.for_index(index);
                let arrivals =
                    patch.into_iter().flat_map(|patch| &patch.arrivals).map(move |arrival| arrival.value(node));
                arrivals.chain(patched(item, patch).filter(|_| !self.departed.contains(&index)))
            });
            kept.chain(self.appended.iter().copied().cloned()).collect()
        } else if kind == Some(Kind::Map) || self.writes() {
            let kept = node.into_iter().flat_map(Node::entries).filter_map(|(key, value)| {
                let patch = self.for_key(key);
                Some((patch.and_then(|patch| patch.new_key).unwrap_or(key.text()), patched(value, patch)?))
            });
            let is_new = |(key, _): &(&str, &Self)| node.and_then(|node| node.get(key)).is_none();
            let new = self.written_keys().into_iter().filter(is_new).map(|(key, patch)| (key, patch.result(None)));
            kept.chain(new).collect()
        } else {
            node.map_or(Value::Null, Node::to_value)
        }
    }

    /// Whether `new` is `old` after this patch. Untouched parts are compared in place, which is much cheaper.
    pub fn holds(&self, old: Option<Node<'_>>, new: Option<Node<'_>>) -> bool {
        let same = |old: Node<'_>, new: Node<'_>, patch: Option<&Self>| match patch {
            Some(patch) => patch.holds(Some(old), Some(new)),
            None => old.same_data(new),
        };
        let keeps_outline = self.value.is_none()
            && self.appended.is_empty()
            && self.children.iter().all(|(step, patch)| {
                !patch.is_removed
                    && patch.new_key.is_none()
                    && patch.arrivals.is_empty()
                    && old.is_some_and(|old| old.child(step).is_some())
            });
        match (old, new) {
            (Some(old), Some(new)) if keeps_outline && old.kind() == Kind::List && new.kind() == Kind::List => {
                let mut items = old.items().zip(new.items()).enumerate();
                old.items().len() == new.items().len() && items.all(|(index, (a, b))| same(a, b, self.for_index(index)))
            }
            (Some(old), Some(new)) if keeps_outline && old.kind() == Kind::Map && !old.has_merge() => {
                let mut entries = old.entries().zip(new.entries());
                old.entries().len() == new.entries().len()
                    && new.kind() == Kind::Map
                    && entries.all(|(a, b)| a.0.text() == b.0.text() && same(a.1, b.1, self.for_key(a.0)))
            }
            _ => self.result(old) == new.map_or(Value::Null, Node::to_value),
        }
    }
}
