use serde_json::{Number, Value};

use crate::tree::{Data, Run, Slot};
use crate::{Document, Path, Span, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Number,
    Text,
    List,
    Map,
}

/// How a node is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
    Folded,
    Block,
    Flow,
    /// The braceless mapping in `[key: value]`.
    Pair,
    Alias,
}

/// A value in a document. Reading goes through aliases and merges; spans are of what is written here.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    document: &'a Document,
    id: u32,
}

/// Finds a node of one document again, without borrowing the document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(pub(crate) u32);

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.document, other.document)
    }
}

impl<'a> Node<'a> {
    pub(crate) fn new(document: &'a Document, id: u32) -> Self {
        Self { document, id }
    }

    fn slot(self) -> &'a Slot {
        &self.document.tree.slots[self.id as usize]
    }

    fn data(self) -> &'a Data {
        self.document.tree.data(self.id)
    }

    fn children(self, run: Run) -> &'a [u32] {
        &self.document.tree.children[run.range()]
    }

    fn pairs(self, run: Run) -> impl DoubleEndedIterator<Item = (Self, Self)> + ExactSizeIterator + Clone {
        let node = move |id| Self::new(self.document, id);
        self.document.tree.pairs(run).iter().map(move |&[key, value]| (node(key), node(value)))
    }

    pub fn id(self) -> NodeId {
        NodeId(self.id)
    }

    pub fn document(self) -> &'a Document {
        self.document
    }

    /// The anchored node, if this is an alias.
    pub fn original(self) -> Self {
        if let Data::Alias(target) = self.slot().data { Self::new(self.document, target) } else { self }
    }

    pub fn kind(self) -> Kind {
        match self.data() {
            Data::Null | Data::Alias(_) => Kind::Null,
            Data::Bool(_) => Kind::Bool,
            Data::Number(_) | Data::NotFinite => Kind::Number,
            Data::Text(_) => Kind::Text,
            Data::List(_) => Kind::List,
            Data::Map(_) => Kind::Map,
        }
    }

    pub fn style(self) -> Style {
        self.slot().style
    }

    pub fn span(self) -> Span {
        Span::new(self.slot().span.0 as usize, self.slot().span.1 as usize)
    }

    /// The text as written.
    pub fn source(self) -> &'a str {
        &self.document.text()[self.span().range()]
    }

    pub(crate) fn outer_start(self) -> usize {
        self.slot().outer_start as usize
    }

    pub(crate) fn lead(self) -> usize {
        self.slot().lead as usize
    }

    pub fn is_null(self) -> bool {
        self.kind() == Kind::Null
    }

    /// Whether this is the value of a key that its mapping has more than once.
    pub fn is_duplicated(self) -> bool {
        self.slot().duplicated
    }

    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        match self.data() {
            Data::Text(run) => Some(&self.document.tree.strings[run.range()]),
            _ => None,
        }
    }

    pub fn as_bool(self) -> Option<bool> {
        match self.data() {
            Data::Bool(value) => Some(*value),
            _ => None,
        }
    }

    /// `None` for `.inf` and `.nan` too.
    pub fn as_number(self) -> Option<&'a Number> {
        match self.data() {
            Data::Number(index) => self.document.tree.numbers.get(*index as usize),
            _ => None,
        }
    }

    /// Empty for anything but a list.
    pub fn items(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        let run = if let Data::List(run) = self.data() { *run } else { Run::default() };
        self.children(run).iter().map(move |id| Self::new(self.document, *id))
    }

    /// Keys and values, empty for anything but a mapping. Every key is text.
    pub fn entries(self) -> impl DoubleEndedIterator<Item = (Self, Self)> + ExactSizeIterator + Clone {
        self.pairs(if let Data::Map(merged) = self.data() { *merged } else { Run::default() })
    }

    pub(crate) fn written_entries(self) -> impl DoubleEndedIterator<Item = (Self, Self)> + ExactSizeIterator + Clone {
        self.pairs(self.written().unwrap_or_default())
    }

    fn written(self) -> Option<Run> {
        let Data::Map(merged) = self.data() else { return None };
        Some(*self.document.tree.unmerged.get(&self.original().id).unwrap_or(merged))
    }

    pub(crate) fn has_merge(self) -> bool {
        self.document.tree.unmerged.contains_key(&self.original().id)
    }

    /// The text of a key, or of any string. Empty for other values.
    pub fn text(self) -> &'a str {
        self.as_str().unwrap_or_default()
    }

    /// Inlined, so that a literal key is compared without a call.
    #[inline]
    pub fn get(self, key: &str) -> Option<Self> {
        let Data::Map(merged) = self.data() else { return None };
        let tree = &self.document.tree;
        let &[_, value] = tree.pairs(*merged).iter().find(|&&[name, _]| tree.name(name) == key.as_bytes())?;
        Some(Self::new(self.document, value))
    }

    /// The value of a key, unless it is null.
    pub fn given(self, key: &str) -> Option<Self> {
        self.get(key).filter(|value| !value.is_null())
    }

    pub fn text_of(self, key: &str) -> Option<&'a str> {
        self.get(key)?.as_str()
    }

    /// The items of the list under a key, if there is one.
    pub fn items_of(self, key: &str) -> impl Iterator<Item = Self> + Clone + use<'a> {
        self.get(key).into_iter().flat_map(Self::items)
    }

    pub fn at(self, path: &Path) -> Option<Self> {
        path.0.iter().try_fold(self, |node, step| node.child(step))
    }

    pub fn child(self, step: &Step) -> Option<Self> {
        match (step, self.data()) {
            (Step::Key(key), _) => self.get(key),
            (Step::Index(index), Data::List(run)) => Some(Self::new(self.document, *self.children(*run).get(*index)?)),
            (Step::Index(_), _) => None,
        }
    }

    pub fn parent(self) -> Option<Self> {
        (self.id != 0).then(|| Self::new(self.document, self.slot().parent))
    }

    pub fn is_key(self) -> bool {
        self.parent().is_some_and(|parent| parent.kind() == Kind::Map) && self.slot().position.is_multiple_of(2)
    }

    /// The key of the entry that this key or value is written in.
    pub fn key(self) -> Option<Self> {
        self.in_entry(self.slot().position & !1)
    }

    /// The value of the entry that this key or value is written in.
    pub fn value(self) -> Option<Self> {
        self.in_entry(self.slot().position | 1)
    }

    fn in_entry(self, position: u32) -> Option<Self> {
        Some(Self::new(self.document, self.children(self.parent()?.written()?)[position as usize]))
    }

    /// The route to where this node is written. A key has the path of its value.
    pub fn path(self) -> Path {
        let written_in = std::iter::successors(Some(self), |node| node.parent()).filter(|node| node.id != 0);
        let step = |node: Self| match node.key() {
            Some(key) => Step::Key(key.text().to_owned()),
            None => Step::Index(node.slot().position as usize),
        };
        let mut steps: Vec<Step> = written_in.map(step).collect();
        steps.reverse();
        Path(steps)
    }

    /// The data, with aliases expanded. Of a duplicated key, the first value counts.
    pub fn to_value(self) -> Value {
        match self.data() {
            Data::Null | Data::NotFinite | Data::Alias(_) => Value::Null,
            Data::Bool(value) => Value::Bool(*value),
            Data::Number(_) => self.as_number().cloned().into(),
            Data::Text(_) => self.text().into(),
            Data::List(_) => self.items().map(Self::to_value).collect(),
            Data::Map(_) => {
                let mut map = serde_json::Map::with_capacity(self.entries().len());
                for (key, value) in self.entries() {
                    map.entry(key.text()).or_insert_with(|| value.to_value());
                }
                Value::Object(map)
            }
        }
    }

    /// Whether two nodes hold the same data, with their keys in the same order.
    pub fn same_data(self, other: Node<'_>) -> bool {
        match (self.data(), other.data()) {
            (Data::List(_), Data::List(_)) => {
                self.items().len() == other.items().len()
                    && self.items().zip(other.items()).all(|(a, b)| a.same_data(b))
            }
            (Data::Map(_), Data::Map(_)) => {
                let same =
                    |(a, b): ((Self, Self), (Node<'_>, Node<'_>))| a.0.text() == b.0.text() && a.1.same_data(b.1);
                self.entries().len() == other.entries().len() && self.entries().zip(other.entries()).all(same)
            }
            (Data::Text(_), Data::Text(_)) => self.text() == other.text(),
            _ => self.kind() == other.kind() && self.to_value() == other.to_value(),
        }
    }
}
