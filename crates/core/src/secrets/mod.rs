//! Finds secrets, so that they can be reported, masked, and left out of whatever is stored.
//!
//! Prose is judged by a value's look, and a credential's field by its place. Neither needs the text to parse, so a syntax
//! error changes no verdict on another line.

mod fields;
mod look;
mod names;
mod prose;
mod restore;
mod seal;
mod url;
pub(crate) mod variables;

use std::borrow::Cow;

use mcpform_yaml::{Document, Span, Splice};

use crate::ignore::Ignores;
pub use restore::restore;
pub(crate) use seal::{Sealer, hidden_parts, is_comparable};

/// Stands in a draft or a link where a secret was.
pub const MARKER: &str = "SECRET_REMOVED";
/// In a draft, the marker of a secret that is not the one in the opened file, which therefore cannot put it back.
pub const NEW_MARKER: &str = "SECRET_REMOVED_NEW";
/// The rule whose ignore comment says that a value is no secret.
pub const RULE_ID: &str = "secret-in-file";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    /// Masked in reports, and left out of a link unless the user says otherwise. A draft keeps it.
    Possible,
    Secret,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Secret {
    pub span: Span,
    pub grade: Grade,
    /// Such as "a token".
    pub what: &'static str,
}

impl Secret {
    fn certain(span: Span, what: &'static str) -> Self {
        Self { span, grade: Grade::Secret, what }
    }

    fn possible(span: Span, what: &'static str) -> Self {
        Self { span, grade: Grade::Possible, what }
    }
}

/// Both grades, in order, without those that a comment says are none.
pub fn in_document(document: &Document) -> Vec<Secret> {
    if document.text().len() > mcpform_yaml::MAX_BYTES {
        return in_value(document.text());
    }
    let (plain, mut found) = (unescaped(document.text()), Vec::new());
    prose::find(&plain, &mut found);
    fields::find(document, &plain, &mut found);
    for comment in comments_with_urls(document.text()) {
        let mut inner = Vec::new();
        in_urls(&plain, comment, &mut inner);
        found.extend(inner.into_iter().filter(|secret| secret.grade == Grade::Possible));
    }
    found = apart(found);
    let ignores = if found.is_empty() { Ignores::default() } else { Ignores::of(document) };
    found.retain(|secret| {
        ignores.find(RULE_ID, Span::at(secret.span.start), &document.text()[secret.span.range()]).is_none()
    });
    found
}

/// For text whose place is not known. Any URL in it is taken for a server's.
pub fn in_value(text: &str) -> Vec<Secret> {
    let (plain, mut found) = (unescaped(text), Vec::new());
    prose::find(&plain, &mut found);
    in_urls(&plain, Span::new(0, text.len()), &mut found);
    apart(found)
}

/// A URL in a comment is often a server's former one.
fn comments_with_urls(text: &str) -> impl Iterator<Item = Span> {
    let mut done = 0;
    text.match_indices('#').filter_map(move |(at, _)| {
        let rest = text.get(at..).filter(|rest| at >= done && rest.starts_with("# "))?;
        done = at + rest.find(['\n', '\r']).unwrap_or(rest.len());
        Some(Span::new(at, done)).filter(|comment| text[comment.range()].contains("://"))
    })
}

fn in_urls(text: &str, span: Span, found: &mut Vec<Secret>) {
    let mut start = span.start;
    for word in text[span.range()].split([' ', '\t', '\n', '\r', '"', '\'', '`']) {
        if url::is_url_like(word) {
            url::find(text, Span::new(start, start + word.len()), found);
        }
        start += word.len() + 1;
    }
}

/// Each JSON escape becomes what it stands for, repeated to its own length so that every offset stays.
fn unescaped(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once('\\') {
        let code = || u8::from_str_radix(after.get(..5)?.strip_prefix("u00")?, 16).ok().filter(u8::is_ascii);
        let (character, length) = match after.bytes().next() {
            Some(b'n' | b'r' | b't') => (b' ', 2),
            Some(itself @ (b'"' | b'/' | b'\\')) => (itself, 2),
            _ => code().map_or((b'\\', 1), |code| (code, 6)),
        };
        plain.push_str(before);
        plain.extend(std::iter::repeat_n(char::from(character), length));
        rest = &after[length - 1..];
    }
    (plain + rest).into()
}

/// Sorted, with those that overlap made one, of the higher grade.
fn apart(mut found: Vec<Secret>) -> Vec<Secret> {
    found.sort_by_key(|secret| secret.span.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            let span = Span::new(kept.span.start, kept.span.end.max(next.span.end));
            *kept = Secret { span, ..if next.grade > kept.grade { *next } else { *kept } };
        }
        overlaps
    });
    found
}

pub(crate) fn replaced(
    text: &str,
    spans: impl IntoIterator<Item = Span>,
    mut with: impl FnMut(&str) -> String,
) -> String {
    let splices: Vec<_> = spans.into_iter().map(|span| Splice::new(span, with(&text[span.range()]))).collect();
    Splice::apply_all(text, &splices)
}

/// For a value in a message or on a report.
pub fn mask(text: &str) -> Cow<'_, str> {
    // Most values are names: too short for a key or a marker, and no URL.
    if text.len() < MARKER.len() && !text.contains(['/', '?', '\\']) {
        return text.into();
    }
    let spans = hidden_parts(text, &[], Grade::Possible);
    if spans.is_empty() { text.into() } else { replaced(text, spans, |_| "***".into()).into() }
}

/// For output that may quote the secret values of variables.
pub fn mask_values<'a>(text: String, values: impl IntoIterator<Item = &'a str>) -> String {
    // A shorter value would be found inside ordinary words.
    values.into_iter().filter(|value| value.len() >= 6).fold(text, |text, value| text.replace(value, "***"))
}

/// For printing source lines: every byte and line stays where it is.
pub fn mask_in_place(document: &Document) -> String {
    let spans = in_document(document).into_iter().map(|secret| secret.span);
    replaced(document.text(), spans, |secret| "*".repeat(secret.len()))
}

/// The text with a marker in place of each of these.
pub fn redact(text: &str, secrets: impl IntoIterator<Item = Secret>) -> String {
    replaced(text, secrets.into_iter().map(|secret| secret.span), |_| MARKER.into())
}

/// Whether a key exists to hold a credential.
pub(crate) fn names_a_credential(key: &str) -> bool {
    names::Name::of(key) == names::Name::Credential
}

pub(crate) fn looks_random(value: &str) -> bool {
    look::is_random(value, look::KEY_LENGTH)
}

/// Those of the higher grade.
pub fn certain(found: Vec<Secret>) -> impl Iterator<Item = Secret> {
    found.into_iter().filter(|secret| secret.grade == Grade::Secret)
}
