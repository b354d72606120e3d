//! What a value looks like: random, a well-known token, or a stand-in for one.

use mcpform_yaml::Span;

use super::MARKER;
use super::names::is_among;
use crate::placeholders;

/// The fewest characters in a value that is taken for a key by its look alone.
pub(super) const KEY_LENGTH: usize = 16;

/// For each letter, those that commonly follow it in English words and in the names that programs use.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy", "aeilorsuy", "acehiklorstu", "adeilorsu", "acdefgilmnopqrstvwxy", "aefilortu", "aehilnorsu",
    "aeiortu", "abcdefglmnoprstvxz", "es", "eis", "acdeilopstuy", "abeimopsuy", "acdefgiklnopstuv",
    "abcdfgiklmnoprstuvw", "aehiloprstu", "u", "acdefgiklmnoprstuvy", "acehiklmopstuwy", "acehilmoprstuy",
    "abcefilmnprst", "aei", "aehinors", "aceipt", "nopst", "ae",
];

/// Whether a value has `least` letters and digits, of which many stand side by side as they would in no word.
pub(super) fn is_random(value: &str, least: usize) -> bool {
    let bytes = &value.as_bytes()[..value.len().min(128)];
    let length = bytes.iter().filter(|byte| byte.is_ascii_alphanumeric()).count();
    if length < least || length * 4 < bytes.len() * 3 || value.starts_with(MARKER) || is_a_name(value) {
        return false;
    }
    let (mut pairs, mut odd) = (0, 0);
    for (at, &[first, second]) in bytes.array_windows().enumerate() {
        let starts_word = || bytes.get(at + 2..at + 4).is_some_and(|rest| rest.iter().all(u8::is_ascii_lowercase));
        let is_odd = match (first, second) {
            (a, b) if !a.is_ascii_alphanumeric() || !b.is_ascii_alphanumeric() => continue,
            (b'0'..=b'9', b'0'..=b'9') => continue,
            (b'0'..=b'9', _) | (_, b'0'..=b'9') => true,
            (b'a'..=b'z', b'A'..=b'Z') if starts_word() => continue,
            (b'a'..=b'z', b'A'..=b'Z') => true,
            (a, b) => {
                let [a, b] = [a, b].map(|letter| letter.to_ascii_lowercase());
                a != b && !FOLLOWERS[usize::from(a - b'a')].as_bytes().contains(&b)
            }
        };
        (pairs, odd) = (pairs + 1, odd + usize::from(is_odd));
    }
    let is_hex = length >= 24 && odd > 0 && bytes.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-');
    (is_hex || (odd >= 4 && odd * 10 >= pairs * 3)) && !is_example(value)
}

/// One of the platform's ids, or a constant such as `TLS_AES_128_GCM_SHA256`.
fn is_a_name(value: &str) -> bool {
    let is_id = value.split_once('_').is_some_and(|(kind, _)| {
        is_among(kind, &["agent", "env", "file", "memstore", "sesn", "skill", "vcrd", "vlt", "wrkspc"])
    });
    is_id
        || (value.contains('_') && value.split('_').all(|word| word.len() <= 12 && !word.contains(char::is_lowercase)))
}

/// How people write about a key without giving one.
fn is_example(value: &str) -> bool {
    let has_word = |word: &str| value.contains(word) || value.contains(&word.to_ascii_uppercase());
    ["your", "example", "redacted", "placeholder", "xxxxx"].into_iter().any(has_word)
}

/// Each prefix, with the fewest characters that follow it in a real token.
const TOKENS: &[(&[&str], usize)] = &[
    (&["sk-ant-", "sk-proj-", "sk_live_", "sk_test_", "rk_live_", "glpat-", "xoxb-", "xoxp-", "xoxa-", "xoxe-"], 16),
    (&["xapp-", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "lin_api_", "lin_oauth_", "AKIA"], 16),
    (&["sntrys_", "sntryu_", "ntn_", "sbp_", "figd_", "ya29."], 24),
    (&["hf_", "npm_", "AIza", "sk-", "fc-"], 30),
    (&["eyJ"], 40),
];

/// The length of the well-known token that starts `text`, if one does.
pub(super) fn token_length(text: &str) -> Option<usize> {
    let first = text.bytes().next();
    let opens = |prefix: &&&str| prefix.bytes().next() == first && text.starts_with(**prefix);
    let (prefix, least) = TOKENS.iter().find_map(|(prefixes, least)| Some((*prefixes.iter().find(opens)?, *least)))?;
    let rest = &text[prefix.len()..];
    let is_token_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let body = rest[..rest.bytes().take_while(is_token_byte).count()].trim_end_matches('.');
    let is_one_piece = body.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !is_example(body);
    // Any JSON object starts with `eyJ` in base64. A JSON Web Token has three parts.
    let has_its_parts = prefix != "eyJ" || body.matches('.').count() >= 2;
    (body.len() >= least && has_its_parts && (is_one_piece || is_random(body, least / 2)))
        .then(|| prefix.len() + body.len())
}

const SCHEMES: &[&str] = &["bearer", "basic", "token", "bot", "apikey"];
const SETTINGS: &[&str] = &[
    "none", "null", "~", "true", "false", "yes", "no", "oauth", "oauth2", "sso", "required", "optional", "password",
    "pass", "secret", "key",
];

/// The part of a value that could be a secret: all of it but a scheme word, or a placeholder's default, or nothing.
pub(super) fn literal_part(text: &str, span: Span) -> Option<Span> {
    let end = span.start + text[span.range()].trim_end().len();
    let value = text[span.start..end].trim_start();
    let value =
        value.split_once(' ').filter(|(word, _)| is_among(word, SCHEMES)).map_or(value, |(_, rest)| rest.trim_start());
    let start = end - value.len();
    if let Some((end, default)) =
        placeholders::find(value).iter().find_map(|found| Some((found.span.end, found.default?)))
    {
        return literal_part(text, Span::new(start + end - 1 - default.len(), start + end - 1));
    }
    let is_enclosed =
        ["{}", "<>", "%%"].iter().any(|ends| value.starts_with(&ends[..1]) && value.ends_with(&ends[1..]));
    let is_stand_in = placeholders::is_templated(value)
        || is_enclosed
        || value.starts_with("$(")
        || value.starts_with(MARKER)
        || value.chars().all(|character| matches!(character, '*' | '.' | '…' | 'x' | 'X'))
        || is_among(value, SCHEMES)
        || is_among(value, SETTINGS)
        || is_example(value);
    (!is_stand_in).then(|| Span::new(start, end))
}
