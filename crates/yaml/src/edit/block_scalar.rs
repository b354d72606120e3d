//! Changes the text of a `|` or `>` scalar, keeping its style and the lines that did not change.

use serde_json::Value;

use super::splicer::{Spelling, Splicer};
use crate::emit::fits_block_scalar;
use crate::{Node, Span, Splice, Style, lines};

/// A line with content: where it is in the source, without indentation, and where in the value.
struct Line {
    source: Span,
    value: Span,
}

/// `None` where the layout is unusual, such as an explicit indentation.
fn locate_lines(node: Node<'_>) -> Option<(Vec<Line>, usize)> {
    let (text, value) = (node.document().text(), node.text());
    let (mut found, mut indent, mut cursor) = (Vec::new(), None, 0);
    let mut start = lines::next(text, node.span().start);
    while start < node.span().end {
        let end = lines::end(text, start);
        let line = &text[start..end];
        if indent.is_none() && !line.trim().is_empty() {
            indent = Some(line.len() - line.trim_start_matches(' ').len());
        }
        if let Some(content) = indent.and_then(|indent| line.get(indent..)).filter(|content| !content.is_empty()) {
            let breaks = value[cursor..].len() - value[cursor..].trim_start_matches('\n').len();
            cursor += if breaks == 0 && !found.is_empty() { 1 } else { breaks };
            value.get(cursor..)?.strip_prefix(content)?;
            found.push(Line {
                source: Span::new(end - content.len(), end),
                value: Span::new(cursor, cursor + content.len()),
            });
            cursor += content.len();
        }
        start = lines::next(text, end);
    }
    Some((found, indent?))
}

/// Lines for `value`, the first without its margin. In a folded scalar, a break between two plain lines is doubled.
fn spell(value: &str, margin: &str, is_folded: bool) -> String {
    let folds = |line: &str| is_folded && !line.starts_with([' ', '\t']);
    let mut spelled = String::new();
    let mut previous: Option<&str> = None;
    for (index, line) in value.split('\n').enumerate() {
        if index > 0 {
            spelled.push('\n');
        }
        if !line.is_empty() {
            if previous.is_some_and(folds) && folds(line) {
                spelled.push('\n');
            }
            spelled.extend([if index > 0 { margin } else { "" }, line]);
            previous = Some(line);
        }
    }
    spelled
}

impl<'a> Splicer<'a> {
    /// False if `node` is no block scalar, or cannot stay one.
    pub fn edit_block_scalar(&mut self, node: Node<'a>, value: &Value) -> bool {
        let is_block = matches!(node.style(), Style::Literal | Style::Folded) && self.spelling != Spelling::Quoted;
        let Some(value) = value.as_str().filter(|value| is_block && fits_block_scalar(value)) else { return false };
        let Some((found, indent)) = locate_lines(node) else { return false };
        let (old, new) = (node.text().trim_end_matches('\n'), value.trim_end_matches('\n'));
        let changed = Splice::between(old, new).span;
        let (first, last) = match self.spelling {
            Spelling::Closest => (
                found.iter().rfind(|line| line.value.start <= changed.start),
                found.iter().find(|line| line.value.end >= changed.end),
            ),
            _ => (found.first().filter(|line| line.value.start == 0), found.last()),
        };
        let (Some(first), Some(last)) = (first, last) else { return false };
        let kept_after = old.len().saturating_sub(last.value.end);
        let Some(middle) = new.get(first.value.start..new.len().saturating_sub(kept_after)) else { return false };
        let spelled = spell(middle, &" ".repeat(indent), node.style() == Style::Folded);
        // A line that becomes empty keeps no indentation.
        let start = first.source.start - if middle.is_empty() || middle.starts_with('\n') { indent } else { 0 };
        self.write(Span::new(start, last.source.end), &spelled);
        match value.len() - new.len() {
            breaks if breaks == node.text().len() - old.len() => {}
            0 => self.set_chomping(node, "-"),
            _ => self.set_chomping(node, ""),
        }
        true
    }

    pub fn set_chomping(&mut self, node: Node<'a>, indicator: &str) {
        let header = node.source().split(char::is_whitespace).next().unwrap_or_default();
        if indicator.is_empty() || !header.contains(indicator) {
            let span = Span::new(node.span().start, node.span().start + header.len());
            self.splices.push(Splice::new(span, header.replace(['+', '-'], "") + indicator));
        }
    }
}
