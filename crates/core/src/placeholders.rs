//! `${VAR}` and its relatives, which a deploy step fills in and `ant` does not.

use std::collections::BTreeMap;

use mcpform_yaml::Span;

pub type Variables = BTreeMap<String, String>;

pub struct Placeholder<'a> {
    pub span: Span,
    pub name: &'a str,
    pub default: Option<&'a str>,
}

fn is_name_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The name after a `{{`, if the template holds nothing else, and the length up to its end.
fn template_name(text: &str) -> Option<(&str, usize)> {
    let start = text.trim_start_matches(' ');
    let (name, rest) = start.split_at(start.find(|next| !is_name_char(next) && next != '.')?);
    let after = rest.trim_start_matches(' ').strip_prefix("}}").filter(|_| !name.is_empty())?;
    Some((name, text.len() - after.len()))
}

/// Each `${NAME}`, `${NAME:-default}` and `{{ NAME }}`, and a `$NAME` that opens the text. Elsewhere `$name` is a valid URL part.
pub fn find(text: &str) -> Vec<Placeholder<'_>> {
    let mut found = Vec::new();
    let mut at = 0;
    if let Some(rest) = text.strip_prefix('$') {
        let name = &rest[..rest.find(|character| !is_name_char(character)).unwrap_or(rest.len())];
        if name.starts_with(|first: char| !first.is_ascii_digit()) {
            at = 1 + name.len();
            found.push(Placeholder { span: Span::new(0, at), name, default: None });
        }
    }
    while let Some(brace) = text[at..].find('{').map(|offset| at + offset) {
        let start = brace - usize::from(text[at..brace].ends_with('$'));
        let rest = &text[brace + 1..];
        at = brace + 1;
        if let Some((name, length)) = rest.strip_prefix('{').and_then(template_name) {
            at += 1 + length;
            found.push(Placeholder { span: Span::new(start, at), name, default: None });
        } else if start < brace {
            let Some((inner, _)) = rest.split_once('}') else { break };
            let (name, default) = inner.split_once(":-").map_or((inner, None), |(name, default)| (name, Some(default)));
            at += inner.len() + 1;
            found.extend((!name.is_empty()).then(|| Placeholder { span: Span::new(start, at), name, default }));
        }
    }
    found
}

/// Whether a deploy step will rewrite this text: a placeholder, or a `{{ }}` or `<% %>` template.
pub fn is_templated(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'$' | b'{' | b'<'))
        && ((text.contains('$') && !find(text).is_empty()) || text.contains("{{") || text.contains("<%"))
}

/// Fills in the placeholders that have a value or a default. As in a shell, an empty value takes the default.
pub fn expand(text: &str, variables: &Variables) -> String {
    replaced(text, variables, find(text))
}

/// Fills in only the placeholders that are given a value.
pub(crate) fn fill(text: &str, variables: &Variables) -> String {
    let mut given = find(text);
    given.retain(|placeholder| variables.contains_key(placeholder.name));
    replaced(text, variables, given)
}

fn replaced(text: &str, variables: &Variables, placeholders: Vec<Placeholder<'_>>) -> String {
    let mut expanded = String::new();
    let mut done = 0;
    for placeholder in placeholders {
        let given = variables.get(placeholder.name).map(String::as_str);
        if let Some(value) = given.filter(|value| !value.is_empty()).or(placeholder.default).or(given) {
            expanded.extend([&text[done..placeholder.span.start], value]);
            done = placeholder.span.end;
        }
    }
    expanded + &text[done..]
}
