//! Line arithmetic. A line ends in LF, CRLF or a lone CR, and a BOM is no part of the first one.

use std::borrow::Cow;
use std::cell::Cell;

pub fn with_lf(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

pub(crate) fn bom_len(text: &str) -> usize {
    if text.starts_with('\u{feff}') { 3 } else { 0 }
}

pub(crate) fn start(text: &str, at: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..at]).map_or(bom_len(text).min(at), |found| found + 1)
}

/// Where the line's content ends, before its line break.
pub(crate) fn end(text: &str, at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[at..]).map_or(text.len(), |found| at + found)
}

/// The start of the next line, or the end of the text.
pub(crate) fn next(text: &str, at: usize) -> usize {
    let end = end(text, at);
    (end + if text[end..].starts_with("\r\n") { 2 } else { 1 }).min(text.len())
}

/// The end of the previous line's content, if there is one.
pub(crate) fn previous_end(text: &str, at: usize) -> Option<usize> {
    let before = &text[..start(text, at)];
    before.strip_suffix("\r\n").or_else(|| before.strip_suffix(['\n', '\r'])).map(str::len)
}

pub(crate) fn content(text: &str, at: usize) -> &str {
    &text[start(text, at)..end(text, at)]
}

pub(crate) fn column(text: &str, at: usize) -> usize {
    text[start(text, at)..at].chars().count()
}

pub(crate) fn indentation(text: &str, at: usize) -> &str {
    let line = &text[start(text, at)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub(crate) fn is_first_on_line(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t']);
    before.len() <= bom_len(text) || before.ends_with(['\n', '\r'])
}

pub(crate) fn is_last_on_line(text: &str, at: usize) -> bool {
    text[at..].trim_start_matches([' ', '\t']).chars().next().is_none_or(|next| matches!(next, '\n' | '\r' | '#'))
}

/// The line break of this line, else of the one before it.
pub(crate) fn break_near(text: &str, at: usize) -> &str {
    match &text[end(text, at)..next(text, at)] {
        "" => previous_end(text, at).map_or("\n", |end| &text[end..start(text, at)]),
        found => found,
    }
}

/// The first byte from `at` that is neither white space nor part of a comment.
pub(crate) fn skip_trivia(text: &str, mut at: usize) -> usize {
    loop {
        match text.as_bytes().get(at) {
            Some(b' ' | b'\t' | b'\n' | b'\r') => at += 1,
            Some(b'#') => at = end(text, at),
            _ => return at,
        }
    }
}

/// Turns byte offsets into lines and columns.
pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
    /// The last offset asked for and its column, so that many problems on one long line cost one pass.
    last: Cell<(usize, usize)>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).filter(|at| !text[*at..].starts_with("\r\n"));
        let starts = [bom_len(text)].into_iter().chain(ends.map(|at| at + 1)).collect();
        Self { text, starts, last: Cell::new((bom_len(text), 1)) }
    }

    /// Counted from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset).max(1)
    }

    /// Counted from 1, in characters.
    pub fn column(&self, offset: usize) -> usize {
        let start = self.starts[self.line(offset) - 1];
        let offset = offset.max(start);
        let (from, column) =
            Some(self.last.get()).filter(|(at, _)| (start..=offset).contains(at)).unwrap_or((start, 1));
        let column = column + self.text[from..offset].chars().count();
        self.last.set((offset, column));
        column
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// A line's content, without its line break.
    pub fn span(&self, line: usize) -> crate::Span {
        let start = self.starts[line - 1];
        let end = self.starts.get(line).and_then(|next| previous_end(self.text, *next));
        crate::Span::new(start, end.unwrap_or(self.text.len()))
    }
}
