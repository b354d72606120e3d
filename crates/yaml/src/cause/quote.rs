//! A quoted scalar. One that lacks its closing quote runs on to the next quote in the file.

use super::skip_spaces;
use crate::outline::closing_quote;
use crate::{SyntaxError, lines};

pub(super) fn unclosed(text: &str, opening: usize) -> SyntaxError {
    let quote = &text[opening..=opening];
    SyntaxError::at(format!("This quote is not closed. Add a `{quote}` where the text ends"), text, opening)
}

/// The offset after the closing quote. A line that is indented no deeper than `parent_indent` is likely the next entry.
pub(super) fn skip(text: &str, opening: usize, parent_indent: Option<usize>) -> Result<usize, SyntaxError> {
    let closing = closing_quote(text.as_bytes(), opening).ok_or_else(|| unclosed(text, opening))?;
    let next = skip_spaces(text, closing + 1);
    let is_comment = next > closing + 1 && text[next..].starts_with('#');
    if next == text.len() || is_comment || text[next..].starts_with(['\n', '\r', ',', ':', ']', '}']) {
        return Ok(closing + 1);
    }
    let mut later_lines = text[opening..=closing].split(['\n', '\r']).skip(1).filter(|line| !line.trim().is_empty());
    if later_lines.any(|line| Some(lines::indentation(line, 0).len()) <= parent_indent) {
        return Err(unclosed(text, opening));
    }
    let message = match text.as_bytes()[opening] {
        b'"' => {
            "More follows this closing quote. Look for a missing quote or comma, or write a quote inside text as `\\\"`"
        }
        _ => "More follows this closing quote. Look for a missing quote or comma, or write an apostrophe as `''`",
    };
    Err(SyntaxError::at(message, text, closing))
}
