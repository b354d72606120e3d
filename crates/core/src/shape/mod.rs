//! The keys, types and limits of the platform's request bodies, as data. Checks, forms and completion all read it.

pub mod agent;
pub mod bedrock;
pub mod resources;
pub mod runs;

use mcpform_yaml::{Kind, Node, Step};

pub const UNLIMITED: usize = usize::MAX;

/// What a retrieved object has, and no request takes.
pub(crate) const RESPONSE_KEYS: [&str; 4] = ["id", "created_at", "updated_at", "archived_at"];

pub enum Shape {
    Any,
    Bool,
    /// The least and the most characters.
    Text(usize, usize),
    Integer(i64, i64),
    Word(&'static [&'static str]),
    /// The least and the most items.
    List(&'static Shape, usize, usize),
    /// Free keys: the most pairs, the longest key, and the shape of the values.
    Pairs(usize, usize, &'static Shape),
    Object(&'static [Field]),
    /// An object that may have other keys too.
    Open(&'static [Field]),
    /// An object whose other keys depend on the value of the named one.
    Tagged(&'static str, &'static [Variant]),
    /// A string of the first shape, or an object of the second.
    Either(&'static Shape, &'static Shape),
    /// Also takes a path, which `ant apply` replaces.
    OrPath(&'static Shape),
}

pub type Variant = (&'static str, &'static [Field]);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Required,
    Optional,
    Nullable,
}

pub struct Field {
    pub key: &'static str,
    pub need: Need,
    pub shape: Shape,
    pub help: &'static str,
}

const fn required(key: &'static str, shape: Shape, help: &'static str) -> Field {
    Field { key, need: Need::Required, shape, help }
}

const fn optional(key: &'static str, shape: Shape, help: &'static str) -> Field {
    Field { key, need: Need::Optional, shape, help }
}

const fn nullable(key: &'static str, shape: Shape, help: &'static str) -> Field {
    Field { key, need: Need::Nullable, shape, help }
}

impl Shape {
    /// The alternative that a node is written in.
    pub fn narrowed(&self, node: Node<'_>) -> &Self {
        match self {
            Self::Either(_, object) if node.kind() == Kind::Map => object.narrowed(node),
            Self::Either(inner, _) | Self::OrPath(inner) => inner.narrowed(node),
            _ => self,
        }
    }

    /// The alternative that has keys.
    pub fn as_object(&self) -> &Self {
        match self {
            Self::Either(_, inner) | Self::OrPath(inner) => inner.as_object(),
            _ => self,
        }
    }

    /// The fields of an object, besides its tag. Empty while the tag is missing or unknown.
    pub fn fields(&self, node: Node<'_>) -> &'static [Field] {
        match *self.as_object() {
            Self::Object(fields) | Self::Open(fields) | Self::Tagged(_, &[(_, fields)]) => fields,
            Self::Tagged(tag, variants) => {
                variants.iter().find(|(name, _)| node.text_of(tag) == Some(name)).map_or(&[], |(_, fields)| fields)
            }
            _ => &[],
        }
    }

    /// The fields of an object that has no tag.
    pub fn plain_fields(&self) -> &'static [Field] {
        if let Self::Object(fields) = *self { fields } else { &[] }
    }

    /// The shape of a child of `node`.
    pub fn child(&self, node: Node<'_>, step: &Step) -> Option<&'static Self> {
        match (self, step) {
            (Self::List(item, ..), Step::Index(_)) | (Self::Pairs(_, _, item), Step::Key(_)) => Some(item),
            (_, Step::Key(key)) => self.fields(node).iter().find(|field| field.key == key).map(|field| &field.shape),
            _ => None,
        }
    }

    /// The words that a string or a tag of this shape can be.
    pub fn words(&self) -> Vec<&'static str> {
        match self {
            Self::Bool => vec!["true", "false"],
            Self::Word(words) => words.to_vec(),
            Self::Tagged(_, variants) => variants.iter().map(|(name, _)| *name).collect(),
            Self::Either(inner, _) | Self::OrPath(inner) => inner.words(),
            _ => Vec::new(),
        }
    }

    /// Worded to follow "must be ".
    pub fn describe(&self) -> String {
        match self {
            Self::Any => "anything".into(),
            Self::Bool => "`true` or `false`".into(),
            Self::Text(..) => "text".into(),
            Self::Integer(..) => "a whole number".into(),
            Self::Word(words) => crate::text::listed(words.iter().copied(), "or"),
            Self::List(..) => "a list".into(),
            Self::Pairs(..) | Self::Object(_) | Self::Open(_) | Self::Tagged(..) => "an object".into(),
            Self::Either(text, _) => format!("{}, or an object", text.describe()),
            Self::OrPath(inner) => inner.describe(),
        }
    }
}
