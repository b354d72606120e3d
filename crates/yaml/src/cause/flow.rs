//! Mistakes inside `{…}` and `[…]`, in YAML and in JSON.

use super::{is_blank_at, quote};
use crate::{MAX_DEPTH, SyntaxError, lines};

const MISSING_COMMA: &str = "A comma is missing after this";
const BRACKET_IN_TEXT: &str =
    "Inside brackets, text that holds `{` or `[` needs quotes, and so does a placeholder. Quote the whole value";

#[derive(Clone, Copy)]
struct Bracket {
    at: usize,
    closer: u8,
    /// Of its line.
    indent: usize,
}

/// The last token, if it completed a key or a value.
#[derive(Clone, Copy)]
struct Value {
    start: usize,
    end: usize,
    is_plain: bool,
}

struct Scan<'a> {
    text: &'a str,
    is_json: bool,
    /// The column of the block key or dash that the collection belongs to.
    parent_indent: Option<usize>,
    line_indent: usize,
    open: Vec<Bracket>,
    previous: Option<Value>,
    /// The bracket that the indentation shows to be unclosed, in case one is.
    outdented: Option<Bracket>,
    /// The first mistake of another kind, which counts if the brackets do balance.
    mistake: Option<SyntaxError>,
}

/// The offset after the collection that opens at `opening`.
pub(super) fn skip(text: &str, opening: usize, parent_indent: Option<usize>) -> Result<usize, SyntaxError> {
    Scan::new(text, opening, false, parent_indent).run(opening)
}

/// The mistake in brackets, quotes or commas of the JSON that starts at `start`.
pub(crate) fn in_json(text: &str, start: usize) -> Option<SyntaxError> {
    let opening = text.len() - text[start..].trim_start().len();
    text[opening..].starts_with(['{', '[']).then(|| Scan::new(text, opening, true, None).run(opening).err())?
}

/// Where unquoted text ends, or its first line does.
fn plain_end(text: &str, start: usize) -> usize {
    let ends_at = |at: &usize| match text.as_bytes()[*at] {
        b',' | b'[' | b']' | b'{' | b'}' | b'\n' | b'\r' => true,
        b':' => is_blank_at(text, at + 1),
        b'#' => is_blank_at(text, at - 1),
        _ => false,
    };
    let end = (start + 1..text.len()).find(ends_at).unwrap_or(text.len());
    text[..end].trim_end_matches([' ', '\t']).len()
}

impl<'a> Scan<'a> {
    fn new(text: &'a str, opening: usize, is_json: bool, parent_indent: Option<usize>) -> Self {
        let line_indent = lines::indentation(text, opening).len();
        Self {
            text,
            is_json,
            parent_indent,
            line_indent,
            open: Vec::new(),
            previous: None,
            outdented: None,
            mistake: None,
        }
    }

    fn run(mut self, mut at: usize) -> Result<usize, SyntaxError> {
        loop {
            let end = self.token(at)?;
            let Some(&innermost) = self.open.last() else { return self.mistake.map_or(Ok(end), Err) };
            // Nesting this deep is refused for its depth.
            if self.open.len() > MAX_DEPTH {
                return Ok(self.text.len());
            }
            at = lines::skip_trivia(self.text, end);
            if at == self.text.len() {
                return Err(self.unclosed(innermost));
            }
            if self.text[end..at].contains(['\n', '\r']) {
                self.line_indent = lines::indentation(self.text, at).len();
                let is_outdented = match self.text.as_bytes()[at] {
                    b']' | b'}' => self.line_indent < innermost.indent,
                    _ => Some(self.line_indent) <= self.parent_indent,
                };
                self.outdented = self.outdented.or(is_outdented.then_some(innermost));
            }
        }
    }

    /// Takes the token at `at`, and returns its end.
    fn token(&mut self, at: usize) -> Result<usize, SyntaxError> {
        let (text, previous) = (self.text, self.previous.take());
        let (end, is_plain) = match text.as_bytes()[at] {
            b',' | b':' => return Ok(at + 1),
            opener @ (b'{' | b'[') => {
                match previous {
                    Some(value) if value.is_plain && !self.is_json && !lines::is_first_on_line(text, at) => {
                        self.note(BRACKET_IN_TEXT, value.start)
                    }
                    Some(value) if !self.is_json || value.end < at => self.note_missing_comma(value),
                    _ => {}
                }
                let closer = if opener == b'{' { b'}' } else { b']' };
                self.open.push(Bracket { at, closer, indent: self.line_indent });
                return Ok(at + 1);
            }
            closer @ (b'}' | b']') => {
                self.close(at, closer)?;
                self.previous = Some(Value { start: at, end: at + 1, is_plain: false });
                return Ok(at + 1);
            }
            b'&' | b'!' if !self.is_json && previous.is_none() => {
                let is_end = |character: char| character.is_ascii_whitespace() || ",[]{}".contains(character);
                return Ok(text[at..].find(is_end).map_or(text.len(), |length| at + length));
            }
            b'"' | b'\'' => (self.quoted(at)?, false),
            _ => (plain_end(text, at), true),
        };
        // Unquoted text may go on in the next line, but not as a key.
        let continues = |value: &Value| value.is_plain && is_plain && !text[end..].starts_with(':');
        if let Some(value) = previous.filter(|value| !continues(value) && lines::is_first_on_line(text, at)) {
            self.note_missing_comma(value);
        }
        self.previous = Some(Value { start: at, end, is_plain });
        Ok(end)
    }

    fn quoted(&self, opening: usize) -> Result<usize, SyntaxError> {
        // Inside brackets, the next entry can be at any depth.
        let end = match quote::skip(self.text, opening, Some(usize::MAX)) {
            Ok(end) if self.is_json && self.text[opening..end].contains(['\n', '\r']) => {
                Err(quote::unclosed(self.text, opening))
            }
            end => end,
        };
        // Past an unclosed bracket, this may be an apostrophe in a prompt.
        end.map_err(|error| self.outdented.map_or(error, |bracket| self.unclosed(bracket)))
    }

    fn close(&mut self, at: usize, closer: u8) -> Result<(), SyntaxError> {
        let Some(innermost) = self.open.pop().filter(|innermost| innermost.closer != closer) else { return Ok(()) };
        let closes_outer = self.open.iter().any(|open| open.closer == closer)
            && !(lines::is_first_on_line(self.text, at) && self.line_indent > innermost.indent);
        if closes_outer || self.outdented.is_some() {
            return Err(self.unclosed(innermost));
        }
        let (found, wanted) = (char::from(closer), char::from(innermost.closer));
        let message = format!("This `{found}` does not match the open bracket, which needs a `{wanted}`");
        Err(SyntaxError::at(message, self.text, at))
    }

    fn unclosed(&self, innermost: Bracket) -> SyntaxError {
        let Bracket { at, closer, .. } = self.outdented.unwrap_or(innermost);
        let (opener, closer) = (&self.text[at..=at], char::from(closer));
        SyntaxError::at(format!("This `{opener}` is not closed. Add a `{closer}` after its last entry"), self.text, at)
    }

    fn note(&mut self, message: &str, at: usize) {
        self.mistake.get_or_insert_with(|| SyntaxError::at(message, self.text, at));
    }

    fn note_missing_comma(&mut self, after: Value) {
        let last = self.text[..after.end].chars().next_back().map_or(0, char::len_utf8);
        self.note(MISSING_COMMA, after.end - last);
    }
}
