//! Finds secrets, so that they can be reported, masked in reports, and left out of whatever is stored.

mod keyed;
mod patterns;

use std::borrow::Cow;

use mcpform_yaml::{Document, Span, Splice};

use crate::placeholders;

pub(crate) use patterns::is_key_like;

/// Stands in a draft or a link where a secret was. It is valid wherever YAML, JSON or a URL has a value.
pub const MARKER: &str = "SECRET_REMOVED";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Secret {
    pub span: Span,
    /// Completes "The file holds ".
    pub what: &'static str,
}

/// The secrets in a file, in order, whether or not it parses.
pub fn in_document(document: &Document) -> Vec<Secret> {
    let mut found = patterns::find(document.text());
    keyed::find(document, &mut found);
    merged(found)
}

/// The secrets that can be told by their own look: known tokens, and credentials in URLs.
pub fn in_text(text: &str) -> Vec<Secret> {
    merged(patterns::find(text))
}

/// For a variable. In a query or a flag, a name such as `sort_key` is too often harmless to count.
fn names_a_secret(name: &str) -> bool {
    is_key_like(name) || name.rsplit_once(['_', '-']).is_some_and(|(_, last)| last.eq_ignore_ascii_case("key"))
}

/// A preview value is as secret as its name says, or as a place that it fills in `texts`.
pub(crate) fn is_secret_variable<'a>(name: &str, value: &str, texts: impl IntoIterator<Item = &'a str>) -> bool {
    let mut variable = placeholders::Variables::new();
    variable.insert(name.to_owned(), value.to_owned());
    let lines = texts.into_iter().flat_map(str::lines).filter(|line| line.contains(name));
    let mut words = lines.flat_map(|line| line.split([' ', '"', '\'']));
    names_a_secret(name) || words.any(|word| !in_text(&placeholders::expand(word, &variable)).is_empty())
}

fn merged(mut found: Vec<Secret>) -> Vec<Secret> {
    found.sort_by_cached_key(|secret| secret.span.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
        }
        overlaps
    });
    found
}

fn replaced(text: &str, secrets: &[Secret], with: impl Fn(&str) -> String) -> String {
    let splice = |secret: &Secret| Splice::new(secret.span, with(&text[secret.span.range()]));
    Splice::apply_all(text, &secrets.iter().map(splice).collect::<Vec<_>>())
}

/// For a value in a message or on a report.
pub fn mask(text: &str) -> Cow<'_, str> {
    let secrets = in_text(text);
    if secrets.is_empty() { text.into() } else { replaced(text, &secrets, |_| "***".into()).into() }
}

/// For printing source lines: every byte and line stays where it is.
pub fn mask_in_place(document: &Document) -> String {
    let stars =
        |secret: &str| secret.bytes().map(|byte| if byte.is_ascii_whitespace() { byte as char } else { '*' }).collect();
    replaced(document.text(), &in_document(document), stars)
}

/// For a draft or a link.
pub fn redact(document: &Document) -> String {
    replaced(document.text(), &in_document(document), |_| MARKER.into())
}

pub fn redact_text(text: &str) -> String {
    replaced(text, &in_text(text), |_| MARKER.into())
}

/// The part of a value that is secret: all of it but a scheme word, or a placeholder's default, or nothing.
fn secret_part(text: &str, span: Span) -> Option<Span> {
    let value = text[span.range()].trim();
    let start = span.end - text[span.range()].trim_start().len();
    let is_scheme = |word: &str| ["bearer", "basic", "token"].iter().any(|scheme| word.eq_ignore_ascii_case(scheme));
    let rest = value.split_once(' ').filter(|(word, _)| is_scheme(word)).map_or(value, |(_, rest)| rest.trim_start());
    let start = start + value.len() - rest.len();
    let placeholders = crate::placeholders::find(rest);
    if let Some((placeholder, default)) = placeholders.iter().find_map(|found| Some((found, found.default?))) {
        let end = start + placeholder.span.end - 1;
        return secret_part(text, Span::new(end - default.len(), end));
    }
    let is_stand_in = !placeholders.is_empty()
        || rest.starts_with(['{', '<', '$'])
        || rest.chars().all(|character| matches!(character, '*' | '.' | '…'))
        || is_scheme(rest)
        || ["none", "null", "true", "false", "oauth", "oauth2", "required", "optional", "name", "value"]
            .contains(&rest)
        || rest == MARKER;
    (!is_stand_in).then(|| Span::new(start, start + rest.len()))
}
