//! Completion, from the same shapes that the checks read.

use mcpform_yaml::{Document, Format, Node, Span, Splice, double_quoted};

use super::keys::shape_at;
use crate::Subject;
use crate::model::Definition;
use crate::shape::Shape;
use crate::shape::agent::MODELS;
use crate::text::{distinct, printable};
use crate::tool_list::{Tool, is_plausible_tool_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SuggestionKind {
    Key,
    Value,
    File,
    Folder,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Suggestion {
    pub kind: SuggestionKind,
    pub label: String,
    pub insert: String,
    /// Plain text. For a tool, it is the server's own.
    pub help: String,
}

/// Typed in place of the word at the caret, so that half-written text parses and the place can be found again.
pub(super) const CARET: &str = "mcpform_caret";

/// The text with `CARET` typed into it.
pub(super) struct Probe {
    pub document: Document,
    /// What was typed of the word.
    pub typed: Span,
    is_json: bool,
    is_in_quotes: bool,
    has_colon: bool,
}

impl Probe {
    pub fn at(document: &Document, offset: usize) -> Option<Self> {
        let text = document.text();
        let is_word = |character: char| character.is_alphanumeric() || matches!(character, '_' | '-' | '.');
        let start = offset - text[text[..offset].trim_end_matches(is_word).len()..offset].trim_start_matches('-').len();
        let end = text.len() - text[offset..].trim_start_matches(is_word).len();
        let (is_json, is_in_quotes) = (document.format() == Format::Json, text[end..].starts_with(['"', '\'']));
        let quote = &text[end..end + usize::from(is_in_quotes)];
        // The YAML reader forgives the half-written JSON that the strict one would not.
        let format = if is_json { Format::Yaml } else { document.format() };
        let document = ["", ": ", ","].iter().find_map(|lacking| {
            let typed = Splice::new(Span::new(start, end + quote.len()), [CARET, quote, lacking].concat());
            let probe = Document::parse(Splice::apply_all(text, &[typed]), format);
            let is_found = probe.nodes().any(|node| node.text().ends_with(CARET));
            is_found.then_some(probe)
        })?;
        let has_colon = text[end..].starts_with(':');
        Some(Self { document, typed: Span::new(start, offset), is_json, is_in_quotes, has_colon })
    }

    /// With quotes, where it would otherwise be read as something else.
    pub fn spelt(&self, text: &str) -> String {
        let is_plain = || Document::parse(format!("[{text}]"), Format::Yaml).nodes().any(|node| node.text() == text);
        if self.is_in_quotes || (!self.is_json && is_plain()) { text.to_owned() } else { double_quoted(text) }
    }

    fn value(&self, word: &str) -> Suggestion {
        Suggestion { kind: SuggestionKind::Value, label: word.into(), insert: self.spelt(word), help: String::new() }
    }

    fn keys(&self, definition: &Definition, object: Node<'_>) -> Option<Vec<Suggestion>> {
        let shape = shape_at(definition, object)?.as_object();
        let tag = if let Shape::Tagged(tag, _) = shape { Some((*tag, "Which kind of entry this is.")) } else { None };
        let known = tag.into_iter().chain(shape.fields(object).iter().map(|field| (field.key, field.help)));
        let suggestion = |(key, help): (&str, &str)| Suggestion {
            kind: SuggestionKind::Key,
            label: key.into(),
            insert: self.spelt(key) + if self.has_colon || self.is_in_quotes { "" } else { ": " },
            help: help.into(),
        };
        Some(known.filter(|(key, _)| object.get(key).is_none()).map(suggestion).collect())
    }

    /// The server's tools that have no entry yet.
    fn tools(&self, toolset: Node<'_>, agents: &[Subject]) -> Option<Vec<Suggestion>> {
        let server = toolset.text_of("mcp_server_name")?;
        let list = agents.iter().find_map(|agent| agent.tool_lists().get(server))?;
        let is_free = |tool: &&Tool| {
            is_plausible_tool_name(&tool.name)
                && toolset.items_of("configs").all(|entry| entry.text_of("name") != Some(&tool.name))
        };
        let suggestion = |tool: &Tool| Suggestion { help: about_tool(tool), ..self.value(&tool.name) };
        Some(list.tools.iter().filter(is_free).map(suggestion).collect())
    }

    /// `agents` are those that the text is a part of.
    pub fn suggest(&self, definition: &Definition, agents: &[Subject]) -> Option<Vec<Suggestion>> {
        let caret = self.document.nodes().find(|node| node.text() == CARET)?;
        let values = |words: Vec<&str>| Some(words.into_iter().map(|word| self.value(word)).collect());
        let parent = caret.parent();
        if caret.is_key() {
            return self.keys(definition, parent?);
        }
        let key = caret.key().filter(|key| !self.document.text()[key.span().end..caret.span().start].contains('\n'));
        let Some((key, parent)) = key.zip(parent) else { return self.keys(definition, caret) };
        let toolset = parent.parent().and_then(Node::parent).filter(|one| one.get("mcp_server_name").is_some());
        match (key.text(), shape_at(definition, parent)?.as_object()) {
            (name, tagged @ Shape::Tagged(tag, _)) if name == *tag => values(tagged.words()),
            ("mcp_server_name", _) => {
                let servers = agents.iter().flat_map(|agent| &agent.agent().servers);
                values(distinct(servers.filter_map(|server| server.name.get())))
            }
            ("name", _) if toolset.is_some() => self.tools(toolset?, agents),
            ("model", _) => values(MODELS.to_vec()),
            ("id", _) if parent.key().is_some_and(|key| key.text() == "model") => values(MODELS.to_vec()),
            _ => {
                let shape = shape_at(definition, caret)?;
                let suggestion = |word: &str| match shape {
                    Shape::Bool => Suggestion { insert: word.into(), ..self.value(word) },
                    Shape::Tagged(tag, _) => {
                        let insert = format!("{{ {}: {} }}", self.spelt(tag), self.spelt(word));
                        Suggestion { insert, ..self.value(word) }
                    }
                    _ => self.value(word),
                };
                // Between quotes, these would be text.
                let fits = !self.is_in_quotes || !matches!(shape, Shape::Bool | Shape::Tagged(..));
                fits.then(|| shape.words().into_iter().map(suggestion).collect())
            }
        }
    }
}

/// What a server says of one of its tools, on one line.
pub(super) fn about_tool(tool: &Tool) -> String {
    let description = tool.description.split_whitespace().collect::<Vec<_>>().join(" ");
    format!("({}) {}", tool.hint.label(), printable(&crate::secrets::mask(&description))).trim_end().to_owned()
}

/// What could stand at `offset`, and the span that it would replace.
pub fn complete(document: &Document, subject: &Subject, offset: usize) -> (Span, Vec<Suggestion>) {
    let Some(probe) = Probe::at(document, offset) else { return (Span::at(offset), Vec::new()) };
    (probe.typed, probe.suggest(subject.definition(), std::slice::from_ref(subject)).unwrap_or_default())
}
