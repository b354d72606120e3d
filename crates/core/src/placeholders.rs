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

/// Each `${NAME}` and `${NAME:-default}`, and a `$NAME` that opens the text. Elsewhere `$name` is a valid URL part.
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
    while let Some(start) = text[at..].find("${").map(|offset| at + offset) {
        let Some(end) = text[start..].find('}').map(|offset| start + offset) else { break };
        let inner = &text[start + 2..end];
        let (name, default) = inner.split_once(":-").map_or((inner, None), |(name, default)| (name, Some(default)));
        at = end + 1;
        if !name.is_empty() {
            found.push(Placeholder { span: Span::new(start, at), name, default });
        }
    }
    found
}

/// Whether a deploy step will rewrite this text: a placeholder, or a `{{ }}` or `<% %>` template.
pub fn is_templated(text: &str) -> bool {
    (text.contains('$') && !find(text).is_empty()) || text.contains("{{") || text.contains("<%")
}

/// Fills in the placeholders that have a value or a default. As in a shell, an empty value takes the default.
pub fn expand(text: &str, variables: &Variables) -> String {
    let mut expanded = String::new();
    let mut done = 0;
    for placeholder in find(text) {
        let given = variables.get(placeholder.name).map(String::as_str);
        if let Some(value) = given.filter(|value| !value.is_empty()).or(placeholder.default).or(given) {
            expanded.extend([&text[done..placeholder.span.start], value]);
            done = placeholder.span.end;
        }
    }
    expanded + &text[done..]
}
