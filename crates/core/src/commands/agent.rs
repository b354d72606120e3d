//! The agent's own fields.

use mcpform_yaml::{Document, Format, Kind, Node, Op, Path, Style};
use serde_json::json;

use super::remove_if_there;
use crate::edit::{Change, Refusal};
use crate::model::Text;

#[derive(Clone, Debug, PartialEq)]
pub enum AgentChange {
    SetName(String),
    SetModel(String),
    /// `effort` or `speed`. Empty text leaves it to the model's default.
    SetModelOption(&'static str, String),
    /// `description` or `system`.
    SetProse(&'static str, String),
    AddMetadata,
    RenameMetadata {
        key: String,
        to: String,
    },
    SetMetadata {
        key: String,
        value: String,
    },
    RemoveMetadata(String),
}

impl AgentChange {
    pub(super) fn plan(&self, document: &Document) -> Result<Change, Refusal> {
        Ok(match self {
            Self::SetName(name) => Change::set(Path::of("name"), name.as_str()),
            Self::SetModel(id) => Change::set(model_id_path(document), id.as_str()),
            Self::SetModelOption(key, word) => {
                set_model_option(document, key, Some(word.as_str()).filter(|word| !word.is_empty()))
            }
            Self::SetProse(key, text) => set_prose(document, Path::of(key), text),
            Self::AddMetadata => add_metadata(document),
            Self::RenameMetadata { key, to } => rename_metadata(document, key, to)?,
            Self::SetMetadata { key, value } => Change::set(Path::of("metadata").key(key), value.as_str()),
            Self::RemoveMetadata(key) => remove_metadata(document, key),
        })
    }
}

fn body_is_prompt(document: &Document) -> bool {
    document.format() == Format::Markdown && document.root().is_none_or(|root| root.get("system").is_none())
}

/// Long text as a form shows it: without the line break that ends a block scalar.
pub fn prose(document: &Document, path: &Path) -> Text {
    match Text::at(document, path) {
        _ if *path == Path::of("system") && body_is_prompt(document) => {
            Text::Is(document.body().unwrap_or_default().into())
        }
        Text::Is(text) => Text::Is(text.trim_end_matches('\n').to_owned()),
        other => other,
    }
}

/// The text keeps the ending that it had, so that a block scalar keeps its header.
pub(super) fn set_prose(document: &Document, path: Path, text: &str) -> Change {
    if path == Path::of("system") && body_is_prompt(document) {
        return Change::Body(text.to_owned());
    }
    let text = text.trim_end_matches('\n');
    let old = document.root().and_then(|root| root.at(&path));
    let ending = old.map_or("", |old| &old.text()[old.text().trim_end_matches('\n').len()..]);
    match text {
        "" if path.0.len() == 1 => remove_if_there(document, path),
        "" => Change::set(path, ""),
        _ => Change::set(path, format!("{text}{ending}")),
    }
}

pub fn model_id_path(document: &Document) -> Path {
    let is_object = document.root().and_then(|root| root.get("model")).is_some_and(|model| model.kind() == Kind::Map);
    if is_object { Path::of("model").key("id") } else { Path::of("model") }
}

/// The path of `effort` or `speed`, inside the `{type: …}` of a retrieved agent if it has one.
pub fn model_option_path(document: &Document, key: &str) -> Path {
    let path = Path::of("model").key(key);
    if document.root().and_then(|root| root.at(&path)).is_some_and(|option| option.kind() == Kind::Map) {
        path.key("type")
    } else {
        path
    }
}

fn set_model_option(document: &Document, key: &str, value: Option<&str>) -> Change {
    let model = document.root().and_then(|root| root.get("model"));
    match (
        value,
        model.filter(|model| model.kind() == Kind::Text || model.style() == Style::Plain && model.kind() != Kind::Null),
    ) {
        (Some(value), Some(id)) => Change::set(Path::of("model"), json!({ "id": id.to_value(), key: value })),
        (Some(value), None) => Change::set(model_option_path(document, key), value),
        (None, _) => match model.and_then(|model| id_alone(model, key)) {
            Some(id) => Change::set(Path::of("model"), id),
            None => remove_if_there(document, Path::of("model").key(key)),
        },
    }
}

/// The model's id, if without `key` its object holds nothing else, not even a comment.
fn id_alone<'a>(model: Node<'a>, key: &str) -> Option<&'a str> {
    let is_bare = model.entries().len() == 2 && model.get(key).is_some() && !model.source().contains('#');
    model.text_of("id").filter(|_| is_bare)
}

/// The keys of `metadata`, or `None` if it is not an object.
pub fn metadata_keys(document: &Document) -> Option<Vec<String>> {
    match document.root().and_then(|root| root.given("metadata")) {
        Some(metadata) if metadata.kind() != Kind::Map => None,
        metadata => {
            Some(metadata.into_iter().flat_map(|map| map.entries()).map(|(key, _)| key.text().to_owned()).collect())
        }
    }
}

fn add_metadata(document: &Document) -> Change {
    let keys = metadata_keys(document).unwrap_or_default();
    Change::set(
        Path::of("metadata").key(&crate::text::unique_name("key", |key| keys.iter().any(|taken| taken == key))),
        "",
    )
}

fn rename_metadata(document: &Document, key: &str, new: &str) -> Result<Change, Refusal> {
    let keys = metadata_keys(document).unwrap_or_default();
    match keys.iter().find(|found| *found == key) {
        Some(old) if old != new && keys.iter().any(|key| key == new) => Err(Refusal::KeyTaken),
        Some(old) if old != new => Ok(Change::Ops(vec![Op::RenameKey(Path::of("metadata").key(old), new.to_owned())])),
        _ => Ok(Change::NONE),
    }
}

fn remove_metadata(document: &Document, key: &str) -> Change {
    let is_last = metadata_keys(document).is_some_and(|keys| keys.len() == 1);
    Change::remove(if is_last { Path::of("metadata") } else { Path::of("metadata").key(key) })
}
