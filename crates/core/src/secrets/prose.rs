//! Secrets that show in any text, by their look: well-known tokens, and random values after a key-like name.

use mcpform_yaml::Span;

use super::look::{self, KEY_LENGTH};
use super::names::{Name, is_among};
use super::{Secret, url};

/// The rest of such a URL's path is its key.
const WEBHOOKS: [&[u8]; 2] = [b"hooks.slack.com/services/", b"discord.com/api/webhooks/"];

pub(super) fn find(text: &str, found: &mut Vec<Secret>) {
    let (mut start, mut in_private_key) = (0, false);
    for run in text.as_bytes().split(|byte| *byte <= b' ' || matches!(byte, b'"' | b'\'' | b'`' | 0x80..)) {
        let span = Span::new(start, start + run.len());
        start = span.end + 1;
        if run.starts_with(b"KEY--") {
            let line = text[..span.start].rsplit("-----").next().unwrap_or_default();
            in_private_key = line.starts_with("BEGIN") && line.ends_with("PRIVATE ");
        } else if run.len() >= KEY_LENGTH && in_private_key && look::is_random(&text[span.range()], KEY_LENGTH) {
            found.push(Secret::certain(span, "a private key"));
        } else if run.len() >= KEY_LENGTH && !is_plain_words(run) {
            in_run(text, span, found);
        }
    }
}

/// Such as `permission_policy:`, which is what most long runs are.
fn is_plain_words(run: &[u8]) -> bool {
    let mut letters = 0;
    run.iter().all(|byte| {
        letters = if byte.is_ascii_lowercase() { letters + 1 } else { 0 };
        letters < KEY_LENGTH && !byte.is_ascii_digit() && !byte.is_ascii_uppercase()
    })
}

/// A run is ASCII, with no space or quote in it.
fn in_run(text: &str, run: Span, found: &mut Vec<Secret>) {
    let bytes = text.as_bytes();
    let mut at = run.start;
    while at + KEY_LENGTH <= run.end {
        let before = if at == run.start { b' ' } else { bytes[at - 1] };
        let secret = match before {
            _ if before.is_ascii_alphanumeric() => None,
            b'/' if bytes[..at].ends_with(b"//") && bytes[at] != b'/' => {
                url::random_login(text, Span::new(at, run.end))
            }
            b'/' if bytes[..at].ends_with(b"zapier.com/api/mcp/s/") => random_value(text, at, run.end, "/?"),
            b'/' if WEBHOOKS.iter().any(|lead| bytes[..at].ends_with(lead)) => random_value(text, at, run.end, "?"),
            _ => look::token_length(&text[at..run.end])
                .map(|length| Secret::certain(Span::new(at, at + length), "a token"))
                .or_else(|| b" =:,>".contains(&before).then(|| named_value(text, at, run.end))?),
        };
        at = secret.map_or(at, |secret| secret.span.end) + 1;
        found.extend(secret);
    }
}

/// The word before `end`, and where it starts.
fn word_before(text: &str, end: usize) -> (&str, usize) {
    const FURTHEST: usize = 64;
    let back = |end: usize, test: fn(&char) -> bool| {
        end - text[..end].chars().rev().take(FURTHEST).take_while(test).map(char::len_utf8).sum::<usize>()
    };
    let end = back(end, |next| next.is_whitespace() || "\"'`:=,*|>“”‘’：".contains(*next));
    let start = back(end, |next| next.is_ascii_alphanumeric() || "_-".contains(*next));
    (&text[start..end], start)
}

fn named_value(text: &str, at: usize, end: usize) -> Option<Secret> {
    let (mut name, mut start) = word_before(text, at);
    if is_among(name, &["is", "basic", "bot"]) {
        (name, start) = word_before(text, start);
    }
    // An AWS resource name says where a secret is kept.
    let recent = &text.as_bytes()[at.saturating_sub(64)..(at + 4).min(end)];
    if recent.rsplit(|byte| b" \"'=,".contains(byte)).next().is_some_and(|word| word.starts_with(b"arn:")) {
        return None;
    }
    let in_query = text[..start].ends_with(['?', '&', '#']);
    let secret = random_value(text, at, end, if in_query { "&#" } else { "" })?;
    // "Public key" is one name, as `public_key` is.
    let whole_name = if is_among(name.trim_end_matches('-'), &["key", "token"]) {
        &text[word_before(text, start).1..at]
    } else {
        name
    };
    let is_login = text[..at].ends_with(':') && matches!(word_before(text, start).0, "-u" | "--user");
    (is_login || Name::of(whole_name) != Name::Other).then_some(secret)
}

fn random_value(text: &str, at: usize, end: usize, stops: &str) -> Option<Secret> {
    let rest = text[at..end].trim_start_matches(['-', '=', '*', '<', '(', '[']);
    let value = |rest: &'_ str| {
        let length = rest.find(|next| stops.contains(next) || ",;()[]{}<>|\\".contains(next)).unwrap_or(rest.len());
        rest[..length].trim_end_matches(['.', '*', ':']).len()
    };
    // Its start is enough to judge it by, which keeps a long run of near misses linear.
    let head = &rest[..value(&rest[..rest.len().min(128)])];
    let start = end - rest.len();
    let is_path = head.contains("://")
        || (head.contains('/') && head.rsplit_once('.').is_some_and(|(_, ending)| ending.len() <= 4));
    (!is_path && look::is_random(head, KEY_LENGTH))
        .then(|| Secret::certain(Span::new(start, start + value(rest)), "a key"))
}
