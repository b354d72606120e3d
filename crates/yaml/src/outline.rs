//! Keys, values and comments by indentation and brackets alone, for questions whose answer must not depend on whether
//! the text parses. A line that opens nothing, such as a half-typed one, has no effect on any other.

use crate::{Document, Format, Span, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lead {
    /// Without its quotes.
    Key(Span),
    /// A dash, or a place between brackets.
    Item,
    /// A line of text that belongs to the entry above it.
    Continuation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Content {
    Block,
    Flow,
    Text,
}

#[derive(Clone, Debug)]
pub struct OutlineEntry {
    /// An index into the entries, which is lower than this one's.
    pub parent: Option<usize>,
    pub lead: Lead,
    /// A scalar on the entry's own line, without its quotes.
    pub value: Option<Span>,
    /// The name after its `&`.
    pub anchor: Option<Span>,
    /// With everything beneath it.
    pub span: Span,
    content: Content,
    indent: usize,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// In the order of the text.
    pub entries: Vec<OutlineEntry>,
    pub comments: Vec<Span>,
}

impl Document {
    pub fn outline(&self) -> Outline {
        let end = if self.has_front_matter() { self.data.end } else { self.text().len() };
        self.outline_of(Span::new(self.data.start, end))
    }

    /// Of one top-level entry, or several.
    pub fn outline_of(&self, Span { mut start, end }: Span) -> Outline {
        let (text, is_markdown) = (&self.text()[..end], self.format() == Format::Markdown);
        let mut reader = Reader { text, outline: Outline::default(), open: None };
        // Where front matter has lost a fence, a code sample is the first sure sign of the body.
        while start < end && !(is_markdown && text[start..].starts_with("```")) {
            let line_end = lines::end(text, start);
            reader.line(start, line_end);
            start = line_end + 1;
        }
        let entries = &mut reader.outline.entries;
        for index in (0..entries.len()).rev() {
            if let Some(parent) = entries[index].parent {
                entries[parent].span.end = entries[parent].span.end.max(entries[index].span.end);
            }
        }
        reader.outline
    }
}

struct Reader<'a> {
    text: &'a str,
    outline: Outline,
    /// The deepest entry that a further line could belong to.
    open: Option<usize>,
}

impl Reader<'_> {
    fn content(&self, entry: Option<usize>) -> Content {
        entry.map_or(Content::Block, |entry| self.outline.entries[entry].content)
    }

    fn parent(&self, entry: Option<usize>) -> Option<usize> {
        self.outline.entries[entry?].parent
    }

    fn push(&mut self, parent: Option<usize>, lead: Lead, span: Span, indent: usize) -> usize {
        let entry = OutlineEntry { parent, lead, value: None, anchor: None, span, content: Content::Block, indent };
        self.outline.entries.push(entry);
        self.outline.entries.len() - 1
    }

    fn owner_of(&self, line: &str, indent: usize) -> Option<usize> {
        let owns = |index: &usize| {
            let entry = &self.outline.entries[*index];
            let owns_its_own_column = match entry.content {
                Content::Block => entry.lead != Lead::Item && is_dash(line.as_bytes()),
                // JSON may have no indentation at all.
                Content::Flow => line.starts_with(['}', ']']) || (indent == 0 && line.starts_with(['"', '{', '['])),
                Content::Text => false,
            };
            entry.indent < indent || (entry.indent == indent && owns_its_own_column)
        };
        std::iter::successors(self.open, |index| self.parent(Some(*index))).take(crate::MAX_DEPTH * 2).find(owns)
    }

    fn line(&mut self, start: usize, end: usize) {
        let line = self.text[start..end].trim_start();
        if line.is_empty() {
            return;
        }
        let first = end - line.len();
        let owner = self.owner_of(line, first - start);
        if self.content(owner) == Content::Text {
            let index = self.push(owner, Lead::Continuation, Span::new(first, end), first - start);
            self.outline.entries[index].value = Some(Span::new(first, end));
            return;
        }
        let known = self.outline.entries.len();
        let last = self.tokens(owner, start, Span::new(first, end));
        let has_opened = last.is_some_and(|last| last >= known);
        // A bracket alone on its line says no more than the indentation does, and may be a stray one.
        let has_closed =
            last != owner && (self.outline.entries.len() > known || (first == start && owner == self.open));
        if has_opened || has_closed {
            self.open = last;
        }
    }

    /// Returns the entry that is open at the end of the line.
    fn tokens(&mut self, mut current: Option<usize>, line_start: usize, line: Span) -> Option<usize> {
        let bytes = &self.text.as_bytes()[..line.end];
        // The entry of this line that has no value yet.
        let mut waiting: Option<usize> = None;
        let (mut at, mut indent) = (line.start, line.start - line_start);
        while let Some(&byte) = bytes.get(at) {
            let in_flow = self.content(waiting.map_or(current, |_| self.parent(current))) == Content::Flow;
            let takes_key = waiting.is_none_or(|entry| self.outline.entries[entry].lead == Lead::Item);
            let word_end = || at + bytes[at..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
            let mut next = at + 1;
            match (byte, waiting) {
                (b' ' | b'\t', _) => {}
                (b'#', _) => {
                    self.outline.comments.push(Span::new(at, line.end));
                    break;
                }
                (b'-', _) if takes_key && is_dash(&bytes[at..]) => {
                    indent = at - line_start;
                    waiting = Some(self.push(current, Lead::Item, Span::new(at, next), indent));
                    current = waiting;
                }
                (b'{' | b'[', _) if !bytes[at..].starts_with(b"{{") => {
                    let entry =
                        waiting.take().unwrap_or_else(|| self.push(current, Lead::Item, Span::new(at, next), indent));
                    self.outline.entries[entry].content = Content::Flow;
                    current = Some(entry);
                }
                (b'}' | b']' | b',', _) => {
                    current = if waiting.take().is_some() { self.parent(current) } else { current };
                    if let Some(entry) = current.filter(|_| byte != b',' && self.content(current) == Content::Flow) {
                        self.outline.entries[entry].span.end = next;
                        current = self.parent(current);
                    }
                }
                (b'&' | b'!', Some(entry)) => {
                    next = word_end();
                    if byte == b'&' {
                        self.outline.entries[entry].anchor = Some(Span::new(at + 1, next));
                    }
                }
                (b'|' | b'>', Some(entry))
                    if bytes[next..word_end()].iter().all(|byte| b"+-123456789".contains(byte)) =>
                {
                    self.outline.entries[entry].content = Content::Text;
                    next = word_end();
                }
                _ => {
                    let scalar = self.scalar(Span::new(at, line.end), in_flow, takes_key);
                    let written = Span::new(at, scalar.next);
                    next = scalar.next;
                    if scalar.is_key {
                        indent = if in_flow { indent } else { at - line_start };
                        waiting = Some(self.push(current, Lead::Key(scalar.span), written, indent));
                        current = waiting;
                    } else {
                        let lead = if in_flow { Lead::Item } else { Lead::Continuation };
                        let index = waiting.take().unwrap_or_else(|| self.push(current, lead, written, indent));
                        let entry = &mut self.outline.entries[index];
                        (entry.value, entry.span.end) = (Some(scalar.span), next);
                        entry.content = if scalar.runs_on { Content::Text } else { entry.content };
                        current = if scalar.runs_on { Some(index) } else { entry.parent };
                    }
                }
            }
            at = next;
        }
        current
    }

    /// The scalar that starts `rest`, which runs to the end of its line.
    fn scalar(&self, rest: Span, in_flow: bool, takes_key: bool) -> Scalar {
        let (text, bytes) = (self.text, &self.text.as_bytes()[..rest.end]);
        if matches!(bytes[rest.start], b'"' | b'\'') {
            let close = closing_quote(text.as_bytes(), rest.start);
            let Some(close) = close.filter(|close| *close < rest.end) else {
                let runs_on = close.is_some_and(|close| {
                    lines::is_last_on_line(text, close + 1)
                        || text[close + 1..].trim_start().starts_with([',', '}', ']'])
                });
                return Scalar { span: Span::new(rest.start + 1, rest.end), next: rest.end, is_key: false, runs_on };
            };
            let after = text[close + 1..rest.end].trim_start();
            let is_key = after.starts_with(':');
            let next = if is_key { rest.end - after.len() + 1 } else { close + 1 };
            return Scalar { span: Span::new(rest.start + 1, close), next, is_key, runs_on: false };
        }
        // Braces that open inside a value, as those of `${NAME}` do, are a part of it.
        let (mut at, mut braces, mut is_key) = (rest.start, 0, false);
        while let Some(byte) = bytes.get(at) {
            match byte {
                b':' if takes_key && bytes.get(at + 1).is_none_or(|next| b" \t\"[{\xc2".contains(next)) => {
                    is_key = true
                }
                b'#' if bytes[at - 1].is_ascii_whitespace() => break,
                b'{' => braces += 1,
                b'}' if braces > 0 => braces -= 1,
                b',' | b']' | b'}' if in_flow && braces == 0 => break,
                _ => {}
            }
            if is_key {
                break;
            }
            at += 1;
        }
        let end = rest.start + text[rest.start..at].trim_end().len();
        let start = end - text[rest.start..end].trim_start().len();
        Scalar { span: Span::new(start, end), next: at + usize::from(is_key), is_key, runs_on: false }
    }
}

struct Scalar {
    span: Span,
    /// Where reading goes on.
    next: usize,
    is_key: bool,
    /// Its quotes close on a later line.
    runs_on: bool,
}

fn is_dash(bytes: &[u8]) -> bool {
    bytes.first() == Some(&b'-') && bytes.get(1).is_none_or(u8::is_ascii_whitespace)
}

pub(crate) fn closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let (quote, mut at) = (bytes[opening], opening + 1);
    loop {
        at += memchr::memchr2(quote, b'\\', bytes.get(at..)?)?;
        match (bytes[at], quote) {
            (b'\\', b'"') => at += 2,
            (b'\\', _) => at += 1,
            (_, b'\'') if bytes.get(at + 1) == Some(&quote) => at += 2,
            _ => return Some(at),
        }
    }
}
