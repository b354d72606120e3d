//! What an unquoted scalar means to `ant`, whose reader is goccy/go-yaml.

use serde_json::Number;

/// A scalar that is not text.
pub(crate) enum Typed {
    Null,
    Bool(bool),
    Number(Number),
    NotFinite,
}

/// `None` for a string.
pub(crate) fn resolve_plain(text: &str) -> Option<Typed> {
    match text.as_bytes().first() {
        None => Some(Typed::Null),
        Some(b'0'..=b'9' | b'+' | b'-' | b'.') => number(text),
        Some(_) => match text {
            "true" | "True" | "TRUE" => Some(Typed::Bool(true)),
            "false" | "False" | "FALSE" => Some(Typed::Bool(false)),
            "null" | "Null" | "NULL" | "~" => Some(Typed::Null),
            _ => None,
        },
    }
}

fn number(text: &str) -> Option<Typed> {
    if matches!(text, ".inf" | ".Inf" | ".INF" | "-.inf" | "-.Inf" | "-.INF" | ".nan" | ".NaN" | ".NAN") {
        return Some(Typed::NotFinite);
    }
    let negative = text.starts_with('-');
    let digits = text.trim_prefix(['+', '-']).replace('_', "");
    if !digits.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    if digits.contains('.') {
        let value: f64 = digits.parse().ok()?;
        return Number::from_f64(if negative { -value } else { value }).map(Typed::Number);
    }
    let prefixes = [("0x", 16), ("0o", 8), ("0b", 2)];
    let prefixed = prefixes.iter().find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, *radix)));
    let (digits, radix) = prefixed.unwrap_or((&digits, if digits.starts_with('0') { 8 } else { 10 }));
    let size = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    Some(Typed::Number(if negative { i64::try_from(-i128::from(size)).ok()?.into() } else { size.into() }))
}

/// For the numbers that only JSON has: those with an exponent and no dot, and integers past 64 bits.
pub(crate) fn json_number(text: &str) -> Typed {
    text.parse().ok().and_then(Number::from_f64).map_or(Typed::NotFinite, Typed::Number)
}

/// `1e3`: a number to JSON and YAML 1.2, but a string to `ant`.
pub fn is_dotless_exponent(text: &str) -> bool {
    let is_integer = |part: &str| {
        let digits = part.trim_prefix(['+', '-']);
        !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    text.starts_with(|first: char| !first.is_alphabetic())
        && text.split_once(['e', 'E']).is_some_and(|(mantissa, exponent)| is_integer(mantissa) && is_integer(exponent))
}

/// What a word means as a YAML 1.1 boolean, in any case.
pub fn yaml_1_1_bool(text: &str) -> Option<bool> {
    let is_one_of = |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_one_of(["y", "yes", "on", "true"]) {
        Some(true)
    } else {
        is_one_of(["n", "no", "off", "false"]).then_some(false)
    }
}
