//! Between byte offsets and the protocol's lines and UTF-16 columns.

use lsp_types::{Position, Range};
use mcpform_yaml::offsets::Cursor;
use mcpform_yaml::{Document, LineIndex, Span};

pub struct Positions<'a> {
    text: &'a str,
    lines: LineIndex<'a>,
    /// How many columns a BOM takes. An editor counts one only if it has sent it as text.
    bom: usize,
}

impl<'a> Positions<'a> {
    pub fn of(document: &'a Document, is_buffer: bool) -> Self {
        let text = document.text();
        Self { text, lines: document.lines(), bom: usize::from(is_buffer && text.starts_with('\u{feff}')) }
    }

    /// With its span, and the columns before that. A line past the end is the last.
    fn line(&self, index: usize) -> (Span, usize) {
        (self.lines.span((index + 1).min(self.lines.count())), if index == 0 { self.bom } else { 0 })
    }

    pub fn position(&self, offset: usize) -> Position {
        let index = self.lines.line(offset) - 1;
        let (line, lead) = self.line(index);
        let before = &self.text[line.start..offset.clamp(line.start, line.end)];
        let column = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        Position { line: index as u32, character: (lead + column) as u32 }
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    /// `number` counts from 1.
    pub fn whole_line(&self, number: usize) -> Range {
        self.range(self.line(number.saturating_sub(1)).0)
    }

    /// A column past the end of its line is that end.
    pub fn offset(&self, position: Position) -> usize {
        if position.line as usize >= self.lines.count() {
            return self.text.len();
        }
        let (line, lead) = self.line(position.line as usize);
        line.start + Cursor::new(&self.text[line.range()]).byte_at((position.character as usize).saturating_sub(lead))
    }
}
