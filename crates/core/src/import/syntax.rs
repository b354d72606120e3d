//! JSON with comments, TOML and YAML, all as one kind of value. Errors give a line but never quote it.

use crate::text::check_syntax;
use mcpform_yaml::{Document, Format, LineIndex};
use serde_json::Value;
use toml::de::{DeTable, DeValue};

pub(super) fn parse(text: &str) -> Result<Value, String> {
    crate::text::check_size(text.len())?;
    let text = text.trim_start_matches('\u{feff}');
    if text.trim_start().starts_with(['{', '/']) {
        let parsed = jsonc_parser::parse_to_serde_value::<Value>(text, &Default::default());
        return parsed.map_err(|error| format!("line {} is not valid JSON", error.line_display()));
    }
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    if first.starts_with('[') || first.split(':').next().is_some_and(|start| start.contains('=')) {
        return match DeTable::parse(text) {
            Ok(table) => Ok(from_toml(&DeValue::Table(table.into_inner()))),
            Err(error) => Err(format!(
                "line {} is not valid TOML",
                LineIndex::new(text).line(error.span().unwrap_or_default().start)
            )),
        };
    }
    let document = Document::parse(text, Format::from_content(text));
    check_syntax(&document)?;
    Ok(document.root().map_or(Value::Null, |root| root.to_value()))
}

/// Numbers and dates say nothing about a server.
fn from_toml(value: &DeValue<'_>) -> Value {
    match value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Boolean(value) => (*value).into(),
        DeValue::Array(items) => items.iter().map(|item| from_toml(item.get_ref())).collect(),
        DeValue::Table(table) => {
            table.iter().map(|(key, value)| (key.get_ref().as_ref(), from_toml(value.get_ref()))).collect()
        }
        _ => Value::Null,
    }
}
