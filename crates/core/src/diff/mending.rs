//! A version that does not parse says nothing of its access. With the other version's repair it does.

use mcpform_yaml::{Document, Kind, Quirk, with_lf};

use crate::ReadError;
use crate::kind::FileKind;
use crate::read::check_syntax;

/// Why a file's meaning cannot be told.
pub(super) fn fault(document: &Document) -> Option<ReadError> {
    let repeated = document.quirks().iter().find_map(|quirk| match quirk {
        Quirk::DuplicateKey { again, .. } => Some(ReadError::RepeatedKey(document.lines().line(again.start))),
        _ => None,
    });
    let is_scalar = document.root().is_some_and(|root| !matches!(root.kind(), Kind::Map | Kind::List | Kind::Null));
    let fault = check_syntax(document).err().or(repeated).or(is_scalar.then_some(ReadError::UnknownShape));
    fault.filter(|_| FileKind::by_name_alone(document.name()).is_none())
}

/// Without what only gives YAML or JSON its structure.
fn words<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let words =
        lines.iter().flat_map(|line| line.split(|next: char| next.is_whitespace() || "[]{},:\"'".contains(next)));
    words.filter(|word| !word.trim_matches('-').is_empty()).collect()
}

/// Whether an edit is sure to grant nothing: it changes only punctuation or prose, or drops words that limit nothing.
fn is_harmless(old: &[&str], new: &[&str]) -> bool {
    const LIMITING: &[&str] = &[
        "enabled", "disabled", "false", "default_config", "configs", "permission_policy", "always_ask", "auto",
        "config", "networking", "limited", "allowed_hosts", "allowed_domains", "blocked_domains", "url_sources",
        "version", "access", "read_only", "#",
    ];
    let is_prose = |line: &&str| {
        let is_of = |key: &str| line.strip_prefix(key).is_some_and(|rest| rest.starts_with([':', ' ']));
        ["name", "description", "system", "model"].into_iter().any(is_of)
    };
    let mut kept = words(new).into_iter().peekable();
    let mut dropped = words(old).into_iter().filter(|word| kept.next_if_eq(word).is_none());
    let limits = |word: &str| word.contains(['.', '#']) || LIMITING.contains(&word);
    old.iter().chain(new).all(is_prose) || (!dropped.any(limits) && kept.next().is_none())
}

/// `old` with as few of `new`'s harmless edits as make it readable, if any do.
pub(super) fn mended(old: &Document, new: &Document) -> Option<Document> {
    /// Each try parses the file.
    const MAX_TRIES: usize = 16;
    let texts = [old, new].map(|document| with_lf(document.text()));
    let [before, after] = texts.each_ref().map(|text| text.lines().collect::<Vec<_>>());
    let mut edits = crate::patch::changes(&before, &after);
    edits.retain(|(removed, added)| is_harmless(&before[removed.clone()], &after[added.clone()]));
    let mut tries = edits.chunks(1).take(MAX_TRIES).chain([&edits[..]]).map(|chosen| {
        let mut lines = before.clone();
        for (removed, added) in chosen.iter().rev() {
            lines.splice(removed.clone(), after[added.clone()].iter().copied());
        }
        old.with_text(lines.join("\n") + "\n")
    });
    tries.find(|tried| fault(tried).is_none()).filter(|_| fault(new).is_none())
}
