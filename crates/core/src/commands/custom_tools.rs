//! Tools that the user's own program carries out.

use mcpform_yaml::{Document, Format, Node, Op, Path};
use serde_json::{Value, json};

use super::agent::set_prose;
use super::{Edit, Scope};
use crate::edit::entries::policy_op;
use crate::edit::{Change, Refusal};
use crate::model::{Access, Agent, CustomTool, Place};

#[derive(Clone, Debug, PartialEq)]
pub enum CustomToolChange {
    Rename(String),
    Describe(String),
    /// As JSON.
    SetSchema(String),
    SetPolicy(Access),
    Remove,
}

impl CustomToolChange {
    pub(super) fn plan(&self, scope: Scope<'_>, tool: &CustomTool) -> Result<Vec<Edit>, Refusal> {
        let (document, path) = (scope.definition.holder(&tool.place), &tool.place.home);
        let change = match self {
            Self::Rename(name) => Ok(Change::set(path.key("name"), name.as_str())),
            Self::Describe(text) => Ok(set_prose(document, path.key("description"), text)),
            Self::SetSchema(json) => set_input_schema(document, &tool.place, json),
            Self::SetPolicy(level) => {
                Ok(Change::Ops(policy_op(path, tool.settings.policy, *level).into_iter().collect()))
            }
            Self::Remove => return scope.remove(&[&tool.place]),
        };
        Ok(vec![Edit::new(document, change?)])
    }
}

pub(super) fn add(agent: &Agent) -> Change {
    let name = crate::text::unique_name("new_tool", |name| {
        agent.custom_tools.iter().any(|tool| tool.name.get() == Some(name))
    });
    let tool = json!({ "type": "custom", "name": name, "description": "", "input_schema": { "type": "object" } });
    Change::Ops(vec![Op::Append(Path::of("tools"), tool)])
}

/// A custom tool's schema as JSON, for a form.
pub fn input_schema(document: &Document, place: &Place) -> String {
    let schema = document.root().and_then(|root| root.at(&place.home.key("input_schema")));
    schema.map_or_default(|schema| format!("{:#}", schema.to_value()))
}

/// Changes only the parts of the schema that differ, so the rest keeps its style and comments.
fn set_input_schema(document: &Document, place: &Place, json: &str) -> Result<Change, Refusal> {
    let typed = Document::parse(json, Format::Json);
    crate::read::check_syntax(&typed).map_err(Refusal::NoJson)?;
    if !typed.quirks().is_empty() {
        return Err(Refusal::RepeatedKey);
    }
    let new = typed.root().map_or_default(Node::to_value);
    let path = place.home.key("input_schema");
    let mut ops = Vec::new();
    differences(document.root().and_then(|root| root.at(&path)), &new, path, &mut ops);
    Ok(Change::Ops(ops))
}

fn differences(old: Option<Node<'_>>, new: &Value, path: Path, ops: &mut Vec<Op>) {
    match (old, new) {
        (Some(old), Value::Object(map)) if old.entries().len() > 0 => {
            ops.extend(
                old.entries()
                    .filter(|(key, _)| !map.contains_key(key.text()))
                    .map(|(key, _)| Op::Remove(path.key(key.text()))),
            );
            for (key, value) in map {
                differences(old.get(key), value, path.key(key), ops);
            }
        }
        (Some(old), _) if old.to_value() == *new => {}
        _ => ops.push(Op::Set(path, new.clone())),
    }
}
