//! Values and texts, compared without regard to how they are written.

use std::collections::BTreeMap;

use mcpform_yaml::{Document, Node, with_lf};
use serde_json::Value;

use crate::placeholders::{self, Variables};
use crate::read::MAX_LEGIBLE_BYTES;
use crate::text::{printable, shown};

/// With sorted keys, no nulls, and each text trimmed and then passed through `text`.
pub(super) fn plain(value: Value, text: &dyn Fn(&str) -> String) -> Value {
    match value {
        Value::Object(map) => {
            let sorted: BTreeMap<_, _> = map.into_iter().filter(|(_, inner)| !inner.is_null()).collect();
            sorted.into_iter().map(|(key, inner)| (key, plain(inner, text))).collect()
        }
        Value::Array(items) => items.into_iter().map(|item| plain(item, text)).collect(),
        Value::String(own) => with_lf(&text(own.trim())).trim().into(),
        other => other,
    }
}

pub(super) fn value_of(node: Option<Node<'_>>, variables: &Variables) -> Value {
    plain(node.map_or(Value::Null, Node::to_value), &|text| placeholders::expand(text, variables))
}

/// The same for every way to write one value.
pub(super) fn spelling(node: Option<Node<'_>>, variables: &Variables) -> String {
    match value_of(node, variables) {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// A word that may be written bare or as `{type: word}`.
pub(super) fn word(node: Node<'_>) -> Option<&str> {
    node.as_str().or(node.text_of("type"))
}

pub(super) fn same_text(old: &Document, new: &Document) -> bool {
    with_lf(old.text()) == with_lf(new.text())
}

/// Whether what is legible of a file that is no text is all of it.
pub(super) fn is_whole(legible: &Document) -> bool {
    legible.text().len() < MAX_LEGIBLE_BYTES
}

/// Every one of them, since a review hides nothing.
pub(super) fn all<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(shown).collect::<Vec<_>>().join(", ")
}

/// Both texts must have their secrets masked already.
pub fn changed_lines(old: &str, new: &str) -> Vec<String> {
    let [before, after] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let mut lines = Vec::new();
    for (removed, added) in crate::patch::changes(&before, &after) {
        for (sign, changed) in [("- ", &before[removed]), ("+ ", &after[added])] {
            lines.extend(changed.iter().map(|line| format!("{sign}{}", printable(&line.replace('\t', "    ")))));
        }
    }
    lines
}
