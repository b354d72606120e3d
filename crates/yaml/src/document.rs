use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, OnceLock};

use crate::front_matter::{self, FrontMatter};
use crate::tree::Tree;
use crate::{LineIndex, Node, NodeId, Span, Style, build, cause, json, lines};

pub const MAX_BYTES: usize = 8 << 20;
pub const MAX_DEPTH: usize = 64;
/// Keys and values together.
pub const MAX_NODES: usize = 500_000;
/// How much data all the aliases of a document may stand for.
pub const MAX_ALIAS_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Yaml,
    Json,
    Markdown,
}

impl Format {
    pub fn from_file_name(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "yaml" | "yml" => Some(Self::Yaml),
            "json" => Some(Self::Json),
            "md" | "markdown" => Some(Self::Markdown),
            _ => None,
        }
    }

    /// For text that has no name: a paste, or standard input.
    pub fn from_content(text: &str) -> Self {
        let start = text[lines::bom_len(text)..].trim_start();
        let inner = start.trim_start_matches(['[', '{', ' ', '\t', '\r', '\n']);
        if start.starts_with(['{', '[']) && inner.starts_with(['"', '}', ']']) {
            Self::Json
        } else if front_matter::is_markdown(text) {
            Self::Markdown
        } else {
            Self::Yaml
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Yaml => "yaml",
            Self::Json => "json",
            Self::Markdown => "md",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: String,
    pub span: Span,
    /// The text may be sound, but is past one of this crate's limits.
    pub over_limit: bool,
}

impl SyntaxError {
    pub(crate) fn new(message: impl Into<String>, span: Span) -> Self {
        Self { message: message.into(), span, over_limit: false }
    }

    /// On the character at an offset.
    pub(crate) fn at(message: impl Into<String>, text: &str, at: usize) -> Self {
        Self::new(message, char_at(text, at))
    }

    pub(crate) fn limit(message: String, span: Span) -> Self {
        Self { message, span, over_limit: true }
    }
}

/// Something that parses, but that readers refuse or disagree on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quirk {
    DuplicateKey {
        first: Span,
        again: Span,
    },
    SecondDocument(Span),
    /// A `<<` replaces a value written before it, which standard YAML would keep.
    MergeOverrides {
        merge: Span,
        key: Span,
    },
}

/// A file's exact text, and what could be understood of it.
#[derive(Debug)]
pub struct Document {
    name: Arc<str>,
    text: String,
    format: Format,
    /// The part of the text that is YAML or JSON.
    pub(crate) data: Span,
    body: Option<Span>,
    pub(crate) tree: Tree,
    error: Option<SyntaxError>,
    digest: OnceLock<u64>,
}

impl Document {
    pub fn parse(text: impl Into<String>, format: Format) -> Self {
        Self::new("".into(), text.into(), format)
    }

    /// Takes the format from the name's extension, else from the text.
    pub fn parse_named(name: &str, text: impl Into<String>) -> Self {
        let text = text.into();
        let format = Format::from_file_name(name).unwrap_or_else(|| Format::from_content(&text));
        Self::new(name.into(), text, format)
    }

    /// Another version of this file.
    pub fn with_text(&self, text: impl Into<String>) -> Self {
        Self::new(self.name.clone(), text.into(), self.format)
    }

    /// The same text, in the same format, under another name.
    pub fn renamed(&self, name: &str) -> Self {
        Self::new(name.into(), self.text.clone(), self.format)
    }

    fn new(name: Arc<str>, text: String, format: Format) -> Self {
        let (data, (body, tree, error, digest)) = (Span::new(lines::bom_len(&text), text.len()), Default::default());
        let mut document = Self { name, text, format, data, body, tree, error, digest };
        document.error = document.read().err().map(|error| cause::from_pasting(&document.text, error));
        document
    }

    fn read(&mut self) -> Result<(), SyntaxError> {
        if self.text.len() > MAX_BYTES {
            let message = format!("The file is larger than the limit of {} MiB", MAX_BYTES >> 20);
            return Err(SyntaxError::limit(message, Span::at(self.data.start)));
        }
        match self.format {
            // These are kept as text, for readers of their own.
            _ if self.name.ends_with(".toml") || self.name.ends_with(".jsonl") => return Ok(()),
            Format::Yaml => {}
            Format::Json => json::check(&self.text, self.data.start)?,
            Format::Markdown => match front_matter::find(&self.text) {
                FrontMatter::Closed { yaml, body } => (self.data, self.body) = (yaml, Some(body)),
                FrontMatter::Absent => (self.data, self.body) = (Span::at(self.data.start), Some(self.data)),
                FrontMatter::Unclosed(opening) => {
                    return Err(SyntaxError::new("The front matter has no closing `---` line", opening));
                }
            },
        }
        self.tree = build::tree(&self.text, self.data, self.format == Format::Json).map_err(|error| {
            let yaml = &self.text[..self.data.end];
            let cause = (!error.over_limit).then(|| cause::in_yaml(yaml, self.data.start, error.span.start));
            cause.flatten().unwrap_or(error)
        })?;
        if let Some(space) = self.false_indentation() {
            self.tree = Tree::default();
            return Err(SyntaxError::new(cause::FALSE_SPACE, space));
        }
        Ok(())
    }

    /// A line that is indented with no-break spaces parses, as a key that starts with them.
    fn false_indentation(&self) -> Option<Span> {
        let is_false = |node: &Node<'_>| {
            node.style() == Style::Plain && node.source().starts_with(char::is_whitespace) && node.is_key()
        };
        let key = (!self.tree.strings.is_ascii()).then(|| self.nodes().find(is_false))??;
        Some(char_at(&self.text, key.span().start))
    }

    /// Its file's path. Empty for a paste.
    pub fn name(&self) -> &Arc<str> {
        &self.name
    }

    /// `id` must be from this document.
    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node::new(self, id.0)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Tells this text from another version of it.
    pub fn digest(&self) -> u64 {
        *self.digest.get_or_init(|| BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.text))
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn error(&self) -> Option<&SyntaxError> {
        self.error.as_ref()
    }

    pub fn quirks(&self) -> &[Quirk] {
        &self.tree.quirks
    }

    pub fn lines(&self) -> LineIndex<'_> {
        LineIndex::new(&self.text)
    }

    /// `None` for an empty document, and for one with a syntax error.
    pub fn root(&self) -> Option<Node<'_>> {
        self.nodes().next().filter(|root| !(root.is_null() && root.span().is_empty()))
    }

    /// Every written node, keys included, in the order of the text.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.tree.slots.len() as u32).map(|id| Node::new(self, id))
    }

    /// Whether any key or string has this ASCII character, with escapes undone. Far quicker than visiting each.
    pub fn has_text_with(&self, character: u8) -> bool {
        memchr::memchr(character, self.tree.strings.as_bytes()).is_some()
    }

    /// The YAML or JSON of the first document: no BOM, fences or body.
    pub fn data_span(&self) -> Span {
        let second = self.quirks().iter().find_map(|quirk| match quirk {
            Quirk::SecondDocument(marker) => Some(marker.start),
            _ => None,
        });
        Span::new(self.data.start, second.unwrap_or(self.data.end))
    }

    pub fn has_front_matter(&self) -> bool {
        self.body.is_some_and(|body| body.start > self.data.end)
    }

    /// The Markdown body, trimmed at both ends.
    pub fn body_span(&self) -> Option<Span> {
        let body = self.body?;
        let text = &self.text[body.range()];
        let start = body.end - text.trim_start().len();
        Some(Span::new(start, start + text.trim().len()))
    }

    /// The Markdown body, trimmed, with LF line ends.
    pub fn body(&self) -> Option<Cow<'_, str>> {
        Some(lines::with_lf(&self.text[self.body_span()?.range()]))
    }

    /// Each comment, from its `#` to the end of its line.
    pub fn comments(&self) -> Vec<Span> {
        let text = &self.text[..self.data.end];
        if !text.contains('#') {
            return Vec::new();
        }
        let hidden = |node: Node<'_>| match node.style() {
            Style::Plain | Style::SingleQuoted | Style::DoubleQuoted => Some(node.span()),
            Style::Literal | Style::Folded => Some(Span::new(lines::end(text, node.span().start), node.span().end)),
            _ => None,
        };
        let mut comments = Vec::new();
        let mut at = self.data.start;
        for scalar in self.nodes().filter_map(hidden).chain([Span::at(text.len())]) {
            while let Some(found) = text.get(at..scalar.start).and_then(|gap| gap.find('#')) {
                let start = at + found;
                at = lines::end(text, start);
                comments.push(Span::new(start, at));
            }
            at = at.max(scalar.end);
        }
        comments
    }

    /// The comments that `edited` no longer has.
    pub fn comments_lost_in(&self, edited: &Self) -> Vec<&str> {
        let mut kept: HashMap<&str, usize> = HashMap::new();
        for span in edited.comments() {
            *kept.entry(&edited.text[span.range()]).or_default() += 1;
        }
        let comments = self.comments().into_iter().map(|span| &self.text[span.range()]);
        comments
            .filter(|comment| kept.get_mut(comment).filter(|count| **count > 0).map(|count| *count -= 1).is_none())
            .collect()
    }
}

/// The character at an offset, or an empty span at the end of a line.
pub(crate) fn char_at(text: &str, at: usize) -> Span {
    let character = text[at..].chars().next().filter(|character| !matches!(character, '\n' | '\r'));
    Span::new(at, at + character.map_or(0, char::len_utf8))
}
