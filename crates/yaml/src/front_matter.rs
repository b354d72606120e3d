//! Finds the front matter and the body of a Markdown file, as `ant apply` does.

use crate::{Span, lines};

pub(crate) enum FrontMatter {
    Absent,
    Unclosed(Span),
    Closed { yaml: Span, body: Span },
}

fn is_fence(text: &str, line_start: usize) -> bool {
    text[line_start..].starts_with("---") && lines::content(text, line_start).trim_end() == "---"
}

pub(crate) fn find(text: &str) -> FrontMatter {
    let bom = lines::bom_len(text);
    let opening = lines::start(text, text.len() - text[bom..].trim_start().len());
    if !is_fence(text, opening) {
        return FrontMatter::Absent;
    }
    let start = lines::next(text, opening);
    let mut at = start;
    while at < text.len() {
        if is_fence(text, at) {
            let body = Span::new(lines::next(text, at), text.len());
            return FrontMatter::Closed { yaml: Span::new(start, at), body };
        }
        at = lines::next(text, at);
    }
    FrontMatter::Unclosed(Span::new(opening, opening + 3))
}

/// Whether unnamed text is Markdown, rather than YAML documents with a `---` before each.
pub(crate) fn is_markdown(text: &str) -> bool {
    let FrontMatter::Closed { body, .. } = find(text) else { return false };
    let first_line = &text[lines::skip_trivia(text, body.start)..];
    let is_key = |key: &str| key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    !first_line.split_once(':').is_some_and(|(key, rest)| is_key(key) && rest.starts_with([' ', '\n', '\r']))
}
