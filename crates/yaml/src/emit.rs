//! Writes new values, imitating a neighbour where there is one. All output has LF line ends.

use serde_json::{Map, Value};

use crate::{Kind, Node, Style, lines, scalar};

/// A whole document in block style that YAML 1.1, YAML 1.2 and `ant` all read alike.
pub fn to_yaml(value: &Value) -> String {
    Emitter::default().block(value, None, 0) + "\n"
}

pub(crate) fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// A string literal that is valid in YAML, JSON, Python and JavaScript.
pub fn double_quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2) + "\"";
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\t' => quoted.push_str("\\t"),
            _ if needs_escape(character) => quoted.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

/// An allow-list: readers disagree on too many other plain scalars.
fn can_be_plain(text: &str, forbidden: &[char]) -> bool {
    let starts_well = text.starts_with(|first: char| first.is_alphabetic() || first == '$' || first == '/')
        || text.starts_with("./")
        || text.starts_with("../");
    let looks_typed = scalar::yaml_1_1_bool(text).is_some()
        || text.eq_ignore_ascii_case("null")
        || (text.starts_with(['e', 'E']) && scalar::is_dotless_exponent(&format!("1{text}")));
    starts_well
        && !looks_typed
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.ends_with(|last: char| last == ':' || last.is_whitespace())
        && !text.ends_with("<<")
        && !text.contains(|character| needs_escape(character) || forbidden.contains(&character))
}

/// Whether a block scalar can hold this text at all.
pub(crate) fn fits_block_scalar(text: &str) -> bool {
    !text.trim().is_empty() && !text.contains(|character| needs_escape(character) && !matches!(character, '\n' | '\t'))
}

/// Whether `ant` reads this text back unchanged from a `|` block.
pub(crate) fn suits_literal(text: &str) -> bool {
    text.contains('\n')
        && fits_block_scalar(text)
        && !text.contains('\t')
        && !text.starts_with(char::is_whitespace)
        && !text.ends_with("\n\n")
        && !text.split('\n').any(|line| line.ends_with(' '))
}

pub(crate) fn is_collection(value: &Value) -> bool {
    value.as_array().is_some_and(|items| !items.is_empty()) || value.as_object().is_some_and(|map| !map.is_empty())
}

/// The house style of a document, for whatever has no neighbour to imitate.
#[derive(Clone, Copy)]
pub(crate) struct Emitter<'a> {
    pub is_json: bool,
    pub allows_literals: bool,
    /// Columns from a key to the keys beneath it, and to the dashes beneath it.
    pub map_indent: usize,
    pub list_indent: usize,
    /// One level of indentation in flow style.
    pub flow_indent: &'a str,
    /// The spaces inside braces, and after commas and colons.
    pub brace_padding: &'a str,
    pub gap: &'a str,
}

impl Default for Emitter<'_> {
    fn default() -> Self {
        Self {
            is_json: false,
            allows_literals: true,
            map_indent: 2,
            list_indent: 2,
            flow_indent: "  ",
            brace_padding: " ",
            gap: " ",
        }
    }
}

fn is_multi_line(node: Node<'_>) -> bool {
    node.source().contains(['\n', '\r'])
}

/// A neighbour is only a guide for a value of its own kind.
fn guide<'a>(like: Option<Node<'a>>, value: &Value) -> Option<Node<'a>> {
    like.filter(|like| match value {
        Value::Array(_) => like.items().len() > 0,
        Value::Object(_) => like.entries().len() > 0,
        _ => like.kind() == Kind::Text,
    })
}

/// The entries in the neighbour's order, then the rest.
fn ordered<'v>(map: &'v Map<String, Value>, like: Option<Node<'_>>) -> Vec<(&'v String, &'v Value)> {
    let mut entries: Vec<_> = map.iter().collect();
    if let Some(like) = like.filter(|like| map.keys().all(|key| like.get(key).is_some())) {
        entries.sort_by_cached_key(|(name, _)| like.entries().take_while(|(key, _)| key.text() != *name).count());
    }
    entries
}

/// Quotes that a value needed, as `""` and `"1"` do, are no style to keep, unless a neighbour has them without need.
fn is_quoted_by_choice(node: Node<'_>) -> bool {
    let siblings = node.parent().into_iter().flat_map(|parent| {
        parent.items().chain(parent.entries().map(|(key, value)| if node.is_key() { key } else { value })).take(64)
    });
    let list = node.parent().and_then(Node::parent).into_iter().flat_map(|list| list.items().take(64));
    let in_same_column = list.filter_map(|item| item.get(node.key()?.text()));
    let mut all = [node].into_iter().chain(siblings).chain(in_same_column);
    all.any(|other| other.style() == Style::DoubleQuoted && can_be_plain(other.text(), &[]))
}

impl Emitter<'_> {
    pub fn string(&self, text: &str, like: Option<Node<'_>>, in_flow: bool) -> String {
        let style = like.filter(|like| like.kind() == Kind::Text).map(Node::style);
        let forbidden: &[char] = match like {
            _ if !in_flow => &[],
            Some(like) if style == Some(Style::Plain) && like.text().contains(':') => &[',', '[', ']', '{', '}', '?'],
            _ => &[',', '[', ']', '{', '}', '?', ':'],
        };
        match style {
            _ if self.is_json => double_quoted(text),
            Some(Style::SingleQuoted) if !text.contains(needs_escape) => format!("'{}'", text.replace('\'', "''")),
            Some(Style::DoubleQuoted) if like.is_some_and(is_quoted_by_choice) => double_quoted(text),
            _ if can_be_plain(text, forbidden) => text.to_owned(),
            _ => double_quoted(text),
        }
    }

    /// A value in flow style. With `indent`, it is spread over lines unless the neighbour keeps to one.
    pub fn flow(&self, value: &Value, like: Option<Node<'_>>, indent: Option<&str>) -> String {
        let like = guide(like, value);
        let indent = indent.filter(|_| like.map_or(self.is_json, is_multi_line));
        let inner = indent.map(|indent| format!("{indent}{}", self.flow_indent));
        let inner = inner.as_deref();
        let (brackets, parts): ([char; 2], Vec<String>) = match value {
            Value::Array(items) => {
                let like = like.and_then(|like| like.items().next_back());
                (['[', ']'], items.iter().map(|item| self.flow(item, like, inner)).collect())
            }
            Value::Object(map) => {
                let entry = |(key, value): (&String, &Value)| self.flow_entry(key, value, like, inner);
                (['{', '}'], ordered(map, like).into_iter().map(entry).collect())
            }
            Value::String(text) => return self.string(text, like, true),
            Value::Number(number) => return spell_number(number),
            other => return other.to_string(),
        };
        let [open, close] = brackets;
        if parts.is_empty() {
            return format!("{open}{close}");
        }
        if let (Some(indent), Some(inner)) = (indent, inner) {
            return format!("{open}\n{inner}{}\n{indent}{close}", parts.join(&format!(",\n{inner}")));
        }
        let padding = match like.filter(|like| like.style() == Style::Flow) {
            Some(like) if like.source()[1..].starts_with(' ') => " ",
            None if open == '{' => self.brace_padding,
            _ => "",
        };
        let columns = like.map_or_default(padded_columns);
        let mut line = format!("{open}{padding}");
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                line = format!("{line},{}", self.gap);
                let missing = columns.get(index).map_or(0, |column| column.saturating_sub(line.chars().count()));
                line.push_str(&" ".repeat(missing));
            }
            line.push_str(part);
        }
        format!("{line}{padding}{close}")
    }

    pub fn flow_entry(&self, key: &str, value: &Value, like: Option<Node<'_>>, indent: Option<&str>) -> String {
        let like_key = like.and_then(|like| like.entries().next()).map(|(key, _)| key);
        let value = self.flow(value, like.and_then(|like| like.get(key)), indent);
        format!("{}:{}{value}", self.string(key, like_key, true), self.gap)
    }

    /// Whether a value takes lines of its own.
    pub fn is_block(&self, value: &Value, like: Option<Node<'_>>) -> bool {
        is_collection(value) && guide(like, value).is_none_or(|like| like.style() != Style::Flow)
    }

    /// A value in block context. The first line has no indentation; the others are at `column`.
    pub fn block(&self, value: &Value, like: Option<Node<'_>>, column: usize) -> String {
        let like = guide(like, value);
        let margin = " ".repeat(column);
        let parts: Vec<String> = match value {
            Value::String(text) if self.allows_literals && suits_literal(text) => {
                let line = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("\n{margin}{line}") };
                let header = if text.ends_with('\n') { "|" } else { "|-" };
                return header.to_owned() + &text.lines().map(line).collect::<String>();
            }
            Value::String(text) => return self.string(text, like, false),
            Value::Array(items) if self.is_block(value, like) => {
                let like = like.and_then(|like| like.items().next_back());
                items.iter().map(|item| self.item(item, like, column)).collect()
            }
            Value::Object(map) if self.is_block(value, like) => {
                ordered(map, like).into_iter().map(|(key, value)| self.entry(key, value, like, column)).collect()
            }
            _ => return self.flow(value, like, Some(&margin)),
        };
        parts.join(&format!("\n{margin}"))
    }

    /// `- value`, for a dash at `column`.
    pub fn item(&self, value: &Value, like: Option<Node<'_>>, column: usize) -> String {
        let between = like.and_then(|like| like.document().text().get(like.lead() + 1..like.outer_start()));
        let gap = between.filter(|gap| !gap.is_empty() && gap.bytes().all(|byte| byte == b' ')).unwrap_or(" ");
        format!("-{gap}{}", self.block(value, like, column + 1 + gap.len()))
    }

    /// `key: value`, for a key at `column`, in a mapping like `like`.
    pub fn entry(&self, key: &str, value: &Value, like: Option<Node<'_>>, column: usize) -> String {
        let after_colon = self.after_colon(value, like.and_then(|like| like.get(key)), column);
        format!("{}:{after_colon}", self.string(key, None, false))
    }

    pub fn after_colon(&self, value: &Value, like: Option<Node<'_>>, column: usize) -> String {
        if self.is_block(value, like) {
            let column = column + if value.is_array() { self.list_indent } else { self.map_indent };
            format!("\n{}{}", " ".repeat(column), self.block(value, like, column))
        } else {
            let column = if value.is_string() { column + self.map_indent } else { column };
            format!(" {}", self.block(value, like, column))
        }
    }
}

/// Where a one-line mapping's keys start, if its list is padded into columns.
fn padded_columns(like: Node<'_>) -> Vec<usize> {
    let siblings = like.parent().into_iter().flat_map(|list| list.items().rev().take(32));
    if is_multi_line(like) || !siblings.map(Node::source).any(|source| source.contains(",  ")) {
        return Vec::new();
    }
    let text = like.document().text();
    let start = lines::column(text, like.span().start);
    like.written_entries().map(|(key, _)| lines::column(text, key.span().start).saturating_sub(start)).collect()
}

/// With a dot in every float, and a sign on every exponent, which `ant` and YAML 1.1 need.
pub(crate) fn spell_number(number: &serde_json::Number) -> String {
    let text = number.to_string();
    let Some((mantissa, exponent)) = text.split_once('e') else { return text };
    let dot = if mantissa.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with(['+', '-']) { "" } else { "+" };
    format!("{mantissa}{dot}e{sign}{exponent}")
}
