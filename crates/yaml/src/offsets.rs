//! Between a file's exact text and an editor's view of it, which has no BOM, has LF line ends, and counts UTF-16 units.

use crate::{Span, Splice, with_lf};

fn without_bom(text: &str) -> &str {
    text.trim_prefix('\u{feff}')
}

pub fn view_text(text: &str) -> String {
    with_lf(without_bom(text)).into()
}

pub fn view_length(text: &str) -> usize {
    Cursor::new(text).unit_at(text.len())
}

/// A position in both measures. Moving forward is cheap, so sorted offsets cost one pass.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a str,
    byte: usize,
    unit: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, byte: text.len() - without_bom(text).len(), unit: 0 }
    }

    pub fn unit_at(&mut self, byte: usize) -> usize {
        if byte < self.byte {
            *self = Self::new(self.text);
        }
        let passed = self.text.get(self.byte..byte).unwrap_or_default();
        let characters = if passed.is_ascii() { passed.len() } else { passed.encode_utf16().count() };
        // The CR of a CRLF has no width.
        let returns =
            passed.match_indices('\r').filter(|(at, _)| self.text[self.byte + at..].starts_with("\r\n")).count();
        (self.byte, self.unit) = (self.byte + passed.len(), self.unit + characters - returns);
        self.unit
    }

    pub fn units(&mut self, span: Span) -> [usize; 2] {
        [self.unit_at(span.start), { *self }.unit_at(span.end)]
    }

    pub fn byte_at(&mut self, unit: usize) -> usize {
        let ahead = self.text.get(self.byte..self.byte + unit.saturating_sub(self.unit));
        if let Some(plain) = ahead.filter(|ahead| ahead.is_ascii() && !ahead.contains('\r')) {
            (self.byte, self.unit) = (self.byte + plain.len(), self.unit + plain.len());
        }
        while let Some(next) = self.text[self.byte..].chars().next().filter(|_| self.unit < unit) {
            self.byte += if self.text[self.byte..].starts_with("\r\n") { 2 } else { next.len_utf8() };
            self.unit += next.len_utf16();
        }
        self.byte
    }
}

/// From, to and the new text, in the view's terms.
pub type ViewEdit = (usize, usize, String);

pub fn to_view(text: &str, splices: &[Splice]) -> Vec<ViewEdit> {
    let mut cursor = Cursor::new(text);
    let edit = |splice: &Splice| {
        let inner = Splice::between(&text[splice.span.range()], &splice.text);
        let (start, end) = (splice.span.start + inner.span.start, splice.span.start + inner.span.end);
        let inserted = if start == 0 { view_text(&inner.text) } else { with_lf(&inner.text).into() };
        (cursor.unit_at(start), cursor.unit_at(end), inserted)
    };
    splices.iter().map(edit).collect()
}

/// Applies the view's edits. A new line ends as the line that it was typed on does.
pub fn apply(text: &str, edits: &[ViewEdit]) -> String {
    let mut cursor = Cursor::new(text);
    let (mut result, mut done) = (String::with_capacity(text.len() + 64), 0);
    let mut push = |piece: &str| {
        // A lone CR and an LF are two line breaks, and must not turn into one.
        if result.ends_with('\r') && piece.starts_with('\n') {
            result.push('\n');
        }
        result.push_str(piece);
    };
    for (from, to, inserted) in edits {
        let start = cursor.byte_at(*from);
        push(&text[done..start]);
        let near = || line_breaks(&text[start..]).next().or_else(|| line_breaks(text).last()).unwrap_or("\n");
        push(&if inserted.contains('\n') { inserted.replace('\n', near()) } else { inserted.clone() });
        done = cursor.byte_at(*to);
    }
    push(&text[done..]);
    result
}

fn line_breaks(text: &str) -> impl Iterator<Item = &str> {
    let starts = text.match_indices(['\r', '\n']).filter(|(at, found)| *found == "\r" || !text[..*at].ends_with('\r'));
    starts.map(|(at, found)| if text[at..].starts_with("\r\n") { "\r\n" } else { found })
}

const BREAKS: [(&str, char); 3] = [("\n", 'n'), ("\r\n", 'c'), ("\r", 'r')];

/// What the view lacks: a `B` for a BOM, then runs of line ends, such as `c12 n3 `. Empty for plain LF text.
pub fn layout(text: &str) -> String {
    let mut layout = if text.starts_with('\u{feff}') { "B" } else { "" }.to_owned();
    if text.contains('\r') {
        for run in line_breaks(text).collect::<Vec<_>>().chunk_by(|a, b| a == b) {
            layout.extend(
                BREAKS
                    .iter()
                    .find(|(ending, _)| *ending == run[0])
                    .map(|(_, letter)| format!("{letter}{} ", run.len())),
            );
        }
    }
    layout
}

pub fn with_layout(text: &str, layout: &str) -> String {
    let run = |run: &str| {
        let (ending, _) = BREAKS.iter().find(|(_, letter)| run.starts_with(*letter))?;
        Some(std::iter::repeat_n(*ending, run[1..].parse().ok()?))
    };
    let mut endings = layout.trim_start_matches('B').split(' ').filter_map(run).flatten();
    let mut result = if layout.starts_with('B') { "\u{feff}" } else { "" }.to_owned();
    for (index, line) in view_text(text).split('\n').enumerate() {
        result.extend([if index == 0 { "" } else { endings.next().unwrap_or("\n") }, line]);
    }
    result
}
