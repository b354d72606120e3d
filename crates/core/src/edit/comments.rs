//! The comments that silence a rule, or mark a server as public.

use mcpform_yaml::{Document, Format, Lead, Node};

use super::{Change, Refusal};
use crate::ignore::{DIRECTIVE, ENDING, Ignore, Ignores};
use crate::secrets;

/// Ignoring this rule marks a server as public.
pub(crate) const PUBLIC_RULE: &str = "no-credential";

/// Whether there is a place for a comment about the text at `offset`.
pub fn can_ignore(document: &Document, offset: usize) -> bool {
    document.format() != Format::Json && (offset < document.data_span().end || document.has_front_matter())
}

/// Silences a rule at one place with a comment. Inside a long text, the comment goes above its key and covers it all.
pub(crate) fn ignore(document: &Document, offset: usize, rule: &str) -> Result<Change, Refusal> {
    if !can_ignore(document, offset) {
        return Err(Refusal::NoPlaceForComment);
    }
    let entries = document.outline().entries;
    let last_begun = entries[..entries.partition_point(|entry| entry.span.start <= offset)].last();
    let above = match last_begun.filter(|entry| entry.lead == Lead::Continuation && offset < entry.span.end) {
        _ if offset >= document.data_span().end => document.data_span().end,
        Some(line) => line.parent.map_or(offset, |parent| entries[parent].span.start),
        None => offset,
    };
    let mut comment = format!("{DIRECTIVE} {rule}");
    // Saying that one value is no secret must not release its neighbours, or a key that is pasted beside it later.
    let found = if rule == secrets::RULE_ID { secrets::in_document(document) } else { Vec::new() };
    if let Some(secret) = found.iter().find(|secret| secret.span.start == offset) {
        let (lines, value) = (document.lines(), &document.text()[secret.span.range()]);
        let line = lines.span(lines.line(offset));
        let opens_entry = document.text()[line.range()].trim_start().starts_with('-');
        if above != offset || opens_entry || found.iter().any(|other| other != secret && line.contains(other.span)) {
            let ending = value.char_indices().nth_back(5).map_or(value, |(at, _)| &value[at..]);
            comment += &format!(" {ENDING}{ending}");
        }
    }
    Ok(Change::text(document, vec![document.comment_above(above, &comment)]))
}

/// Writes the comment that CI honours too.
pub(crate) fn mark_public(entry: Node<'_>) -> Result<Change, Refusal> {
    let document = entry.document();
    let shares_line = |other: Node<'_>| {
        let between = other.span().end.min(entry.span().end)..other.span().start.max(entry.span().start);
        other != entry && document.text().get(between).is_some_and(|between| !between.contains('\n'))
    };
    let start = entry.get("url").and_then(Node::key).unwrap_or(entry).span().start;
    if !can_ignore(document, start) || entry.parent().is_some_and(|list| list.items().any(shares_line)) {
        return Err(Refusal::NoPlaceForComment);
    }
    Ok(Change::text(document, vec![document.comment_above(start, &format!("{DIRECTIVE} {PUBLIC_RULE}"))]))
}

/// The comment that marks a server as public. It may be on any of the server's lines.
pub(crate) fn public_mark<'a, 'b>(ignores: &'b Ignores<'a>, entry: Node<'_>) -> Option<&'b Ignore<'a>> {
    ignores.find(PUBLIC_RULE, entry.span(), "")
}

pub(crate) fn unmark_public(entry: Node<'_>) -> Result<Change, Refusal> {
    let document = entry.document();
    match public_mark(&Ignores::of(document), entry) {
        Some(mark) if mark.rules.len() > 1 => Err(Refusal::CommentSaysMore),
        Some(mark) => Ok(Change::text(document, vec![document.without_comment(mark.comment)])),
        None => Ok(Change::NONE),
    }
}
