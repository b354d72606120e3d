//! The strict check of a JSON file. The YAML parser takes trailing commas, and reads a `//` comment as part of a value.

use crate::{SyntaxError, cause};

/// `start` is past any BOM.
pub(crate) fn check(text: &str, start: usize) -> Result<(), SyntaxError> {
    let json = &text[start..];
    let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(json) else { return Ok(()) };
    let lines_before = json.split_inclusive('\n').take(error.line().saturating_sub(1));
    let at = json.floor_char_boundary(lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1));
    let invalid =
        |reason: &str, at: usize| SyntaxError::at(format!("This is not valid JSON: {reason}"), text, start + at);
    let before = json[..at].trim_end();
    Err(match json.as_bytes().get(at) {
        Some(b'/' | b'#') if !error.is_eof() => invalid("JSON has no comments", at),
        Some(b'\'') if !error.is_eof() => invalid("text needs double quotes", at),
        Some(b']' | b'}') if !error.is_eof() && before.ends_with(',') => {
            invalid("a comma comes before the closing bracket", before.len() - 1)
        }
        _ => cause::in_json(text, start).unwrap_or_else(|| invalid(reason(&error), at)),
    })
}

/// `serde_json` tells its errors apart only by their text.
fn reason(error: &serde_json::Error) -> &'static str {
    let reasons = [
        ("EOF", "the file ends before its data does"),
        ("key must", "a key needs double quotes"),
        ("expected `:`", "a key needs a `:` after it"),
        ("expected `,`", "a comma or a closing bracket is missing before this"),
        ("trailing characters", "this comes after the end of the data. Check the brackets above it"),
        ("invalid escape", "a `\\` starts an escape such as `\\n`. Write `\\\\` for a backslash"),
        ("control character", "text cannot hold a raw tab or line break. Write `\\t` or `\\n`"),
    ];
    let said = error.to_string();
    let known = reasons.into_iter().find(|(start, _)| said.starts_with(start));
    known.map_or("a value belongs here, and text needs double quotes", |(_, reason)| reason)
}
