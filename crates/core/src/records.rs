//! Reads what command-line tools print: JSON objects back to back, event streams, and YAML with or without `---`.

use crate::ReadError;
use mcpform_yaml::{Document, Format, Kind};
use serde_json::{Map, Value};

pub(crate) struct Record {
    pub value: Value,
    /// Where it starts, counted from 1.
    pub line: usize,
}

/// With LF line ends, and without a BOM or the colour codes that `FORCE_COLOR` adds.
pub(crate) fn cleaned(text: &str) -> String {
    let text = mcpform_yaml::with_lf(text.trim_start_matches('\u{feff}'));
    let mut pieces = text.split("\u{1b}[");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| text + piece.split_once('m').map_or(piece, |(_, rest)| rest))
}

/// Takes `cleaned` text. A top-level list gives a record for each item.
pub(crate) fn read(text: &str) -> Result<Vec<Record>, ReadError> {
    crate::read::check_size(text.len())?;
    let is_frame = |line: &str| line.strip_prefix("data:").is_some_and(|data| data.trim_start().starts_with('{'));
    let records = if text.lines().any(is_frame) {
        json(&text.lines().map(|line| line.strip_prefix("data:").unwrap_or_default()).collect::<Vec<_>>().join("\n"))?
    } else if Format::from_content(text) == Format::Json {
        json(text)?
    } else {
        yaml(text)?
    };
    Ok(records
        .into_iter()
        .flat_map(|Record { value, line }| each_item(value).map(move |value| Record { value, line }))
        .collect())
}

fn each_item(value: Value) -> std::vec::IntoIter<Value> {
    if let Value::Array(items) = value { items.into_iter() } else { vec![value].into_iter() }
}

fn json(text: &str) -> Result<Vec<Record>, ReadError> {
    let lines = mcpform_yaml::LineIndex::new(text);
    let mut stream = serde_json::Deserializer::from_str(text).into_iter();
    let mut records = Vec::new();
    loop {
        let line = lines.line(text.len() - text[stream.byte_offset()..].trim_start().len());
        match stream.next() {
            Some(value) => {
                records.push(Record { value: value.map_err(|error| ReadError::Json(error.to_string()))?, line })
            }
            None => return Ok(records),
        }
    }
}

fn yaml(text: &str) -> Result<Vec<Record>, ReadError> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let mut records = Vec::new();
    let mut lines_before = 0;
    for part in lines.split(|line| line.trim_end() == "---") {
        let document = Document::parse(part.concat(), Format::Yaml);
        let index = document.lines();
        let line_of = |offset| lines_before + index.line(offset);
        if let Some(error) = document.error() {
            return Err(ReadError::Syntax { line: line_of(error.span.start), message: error.message.clone() });
        }
        match document.root() {
            // With no `---` between them, the next object starts where a key comes again.
            Some(root) if root.kind() == Kind::Map => {
                let mut objects: Vec<(Map<String, Value>, usize)> = Vec::new();
                for (key, value) in root.entries() {
                    let (name, value) = (key.text().to_owned(), value.to_value());
                    match objects.last_mut() {
                        Some((object, _)) if !object.contains_key(&name) => {
                            object.insert(name, value);
                        }
                        _ => objects.push((Map::from_iter([(name, value)]), line_of(key.span().start))),
                    }
                }
                records.extend(objects.into_iter().map(|(object, line)| Record { value: object.into(), line }));
            }
            Some(root) => records.push(Record { value: root.to_value(), line: line_of(root.span().start) }),
            None => {}
        }
        lines_before += part.len() + 1;
    }
    Ok(records)
}

pub(crate) fn text_of(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// The items of a list, and none for anything else.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn strings(value: &Value) -> Vec<String> {
    items(value).iter().filter_map(text_of).collect()
}
