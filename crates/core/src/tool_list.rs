//! A server's own list of tools, as its `tools/list` reply gives it.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::ReadError;
use crate::records;
use crate::text::is_invisible;

/// What the server claims about a tool. Nothing enforces it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hint {
    ReadOnly,
    Additive,
    Destructive,
    /// The MCP specification takes silence as "may be destructive".
    Unstated,
}

impl Hint {
    pub const ALL: [Self; 4] = [Self::ReadOnly, Self::Additive, Self::Destructive, Self::Unstated];

    pub fn may_destroy(self) -> bool {
        matches!(self, Self::Destructive | Self::Unstated)
    }

    /// For programs.
    pub fn name(self) -> &'static str {
        ["read_only", "writes", "destructive", "unknown"][self as usize]
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::ReadOnly => "read-only",
            Self::Additive => "not destructive",
            Self::Destructive => "destructive",
            Self::Unstated => "may be destructive",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub hint: Hint,
}

/// Where a list came from. Of two lists for one server, the one whose origin comes first here counts.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// Pasted, or named by a flag.
    #[default]
    Given,
    /// The project's `mcpform.lock`.
    Lock,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolList {
    pub tools: Vec<Tool>,
    /// The reply has a `nextCursor`, so the server has more.
    pub is_partial: bool,
    #[serde(default)]
    pub origin: Origin,
}

/// The tools of a reply, each as the server wrote it.
#[derive(Default)]
pub struct Reply {
    pub tools: Vec<Value>,
    pub is_partial: bool,
}

/// The specification advises ASCII letters, digits, `_`, `-` and `.`. Some servers also use `/`, `:` or a script of their
/// own, but none mixes in a Greek or Cyrillic letter that looks Latin.
pub(crate) fn is_plausible_tool_name(name: &str) -> bool {
    let has_latin = name.contains(|character: char| character.is_ascii_alphabetic());
    let is_lookalike = |character| has_latin && matches!(character, '\u{370}'..='\u{52f}' | '\u{ff00}'..='\u{ffef}');
    let is_letter =
        |character: char| character.is_alphanumeric() && !is_lookalike(character) && !is_invisible(character);
    name.chars().all(|character| is_letter(character) || "_-./:".contains(character))
}

impl Tool {
    pub(crate) fn read(value: &Value) -> Option<Self> {
        let hints = &value["annotations"];
        let hint = match (hints["readOnlyHint"].as_bool(), hints["destructiveHint"].as_bool()) {
            (Some(true), _) => Hint::ReadOnly,
            (_, Some(false)) => Hint::Additive,
            (_, Some(true)) => Hint::Destructive,
            _ => Hint::Unstated,
        };
        let description = [&value["description"], &value["title"], &hints["title"]].into_iter().find_map(Value::as_str);
        let name = value.as_str().or(value["name"].as_str())?;
        Some(Self::new(name, description.unwrap_or_default(), hint))
    }

    /// Keeps as much of the description as a form shows.
    pub(crate) fn new(name: &str, description: &str, hint: Hint) -> Self {
        Self { name: name.to_owned(), description: description.trim().chars().take(400).collect(), hint }
    }
}

impl Reply {
    /// Several pages may follow each other.
    pub fn read(text: &str) -> Result<Self, ReadError> {
        let text = records::cleaned(text);
        let names = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let is_name = |line: &str| !line.contains([' ', '\t', '{', '[', '"', ',']) && !line.ends_with(':');
        let values: Vec<Value> = if names.clone().all(is_name) {
            names.map(Value::from).collect()
        } else {
            records::read(&text)?.into_iter().map(|record| record.value).collect()
        };
        let mut reply = Self::default();
        let mut has_result = false;
        for value in &values {
            if let Some(message) = value["error"]["message"].as_str() {
                return Err(ReadError::ServerError(message.to_owned()));
            }
            let result = value.get("result").unwrap_or(value);
            if let Some(tools) = result["tools"].as_array().filter(|_| result.get("model").is_none()) {
                has_result = true;
                reply.tools.extend_from_slice(tools);
                reply.is_partial = result["nextCursor"].is_string();
            } else if result.get("model").is_none()
                && Tool::read(value).is_some_and(|tool| !tool.name.contains(char::is_whitespace))
            {
                reply.tools.push(value.clone());
            }
        }
        if reply.tools.is_empty() && !has_result { Err(ReadError::NoTools) } else { Ok(reply) }
    }
}

impl ToolList {
    pub fn read(text: &str) -> Result<Self, ReadError> {
        let Reply { tools, is_partial } = Reply::read(text)?;
        let mut seen = HashSet::new();
        let tools = tools.iter().filter_map(Tool::read).filter(|tool| seen.insert(tool.name.clone()));
        Ok(Self { tools: tools.collect(), is_partial, origin: Origin::Given })
    }

    /// Whether text is a reply, rather than an agent or a part of one, whose tools would have a `type`.
    pub fn is_reply(text: &str) -> bool {
        let is_listed = |tool: &Value| tool.get("name").is_some() && tool.get("type").is_none();
        let lists_tools = |value: &Value| {
            value.get("name").is_none()
                && records::items(&value.get("result").unwrap_or(value)["tools"]).first().is_some_and(is_listed)
        };
        records::read(&records::cleaned(text))
            .is_ok_and(|records| records.iter().any(|record| lists_tools(&record.value)))
    }

    /// As a `tools/list` result, with the names that a check needs.
    pub(crate) fn to_reply(&self) -> String {
        let tools: Vec<Value> = self.names().map(|name| json!({ "name": name })).collect();
        format!("{:#}\n", json!({ "tools": tools, "nextCursor": self.is_partial.then_some("more") }))
    }

    pub fn hint(&self, name: &str) -> Hint {
        self.tools.iter().find(|tool| tool.name == name).map_or(Hint::Unstated, |tool| tool.hint)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tools.iter().map(|tool| tool.name.as_str())
    }
}
