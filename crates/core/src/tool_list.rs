//! A server's own list of tools, as its `tools/list` reply gives it.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::text::{folded, is_invisible};
use crate::{ReadError, records};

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

    /// From `readOnlyHint` and `destructiveHint`.
    pub(crate) fn of(is_read_only: Option<bool>, is_destructive: Option<bool>) -> Self {
        match (is_read_only, is_destructive) {
            (Some(true), _) => Self::ReadOnly,
            (_, Some(false)) => Self::Additive,
            (_, Some(true)) => Self::Destructive,
            _ => Self::Unstated,
        }
    }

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
        let hint = Hint::of(hints["readOnlyHint"].as_bool(), hints["destructiveHint"].as_bool());
        let description = [&value["description"], &value["title"], &hints["title"]].into_iter().find_map(Value::as_str);
        let name = value.as_str().or(value["name"].as_str())?;
        Some(Self::new(name, description.unwrap_or_default(), hint))
    }

    /// Keeps as much of the description as a form shows.
    pub(crate) fn new(name: &str, description: &str, hint: Hint) -> Self {
        Self { name: name.to_owned(), description: description.trim().chars().take(400).collect(), hint }
    }
}

/// What a terminal shows, without what npm, Node, a prompt or a dump of headers adds to it.
fn without_noise(text: &str) -> String {
    let opens_json = |line: &str| {
        let in_list = line.strip_prefix('[').map(str::trim_start);
        line.starts_with('{') || in_list.is_some_and(|rest| rest.is_empty() || rest.starts_with(['{', '"', ']']))
    };
    let has_json = text.lines().any(opens_json);
    let is_kept = |line: &str| {
        if has_json {
            opens_json(line) || line.starts_with([' ', '\t', '}', ']', '"', ','])
        } else {
            !line.starts_with("npm ")
        }
    };
    // The lines keep their numbers.
    text.lines().map(|line| if is_kept(line) { line } else { "" }).collect::<Vec<_>>().join("\n")
}

/// Whether a word that stands alone is what a server or a program prints when it fails.
fn is_failure(word: &str) -> bool {
    const STARTS: &[&str] = &[
        "unauth", "notauth", "forbidden", "denied", "accessdenied", "permissiondenied", "notfound", "invalidtoken",
        "invalidrequest", "insufficientscope", "econn", "enotfound", "etimedout",
    ];
    let word = folded(word);
    STARTS.iter().any(|start| word.starts_with(start))
        || ["ok", "error", "failed", "null", "undefined", "timeout"].contains(&word.as_str())
        || word.parse::<u16>().is_ok()
}

fn error_in(value: &Value) -> Option<&str> {
    let is_tool = value.get("description").or(value.get("inputSchema")).is_some();
    let own = value.get("message").filter(|_| !is_tool);
    [&value["error"]["message"], &value["error_description"], &value["error"]]
        .into_iter()
        .chain(own)
        .find_map(Value::as_str)
}

fn values_in(text: &str) -> Result<Vec<Value>, ReadError> {
    let text = without_noise(&records::cleaned(text));
    let names = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let is_name = |line: &str| !line.contains([' ', '\t', '{', '[', '"', ',']) && !line.ends_with(':');
    let values: Vec<Value> = if names.clone().all(is_name) {
        names.map(Value::from).collect()
    } else {
        records::read(&text)?.into_iter().map(|record| record.value).collect()
    };
    let mut words = values.iter().filter_map(Value::as_str);
    match &values[..] {
        _ if words.any(|word| word.contains("://") || word.starts_with('<')) => Err(ReadError::NoTools),
        [Value::String(word)] if is_failure(word) => Err(ReadError::ServerError(word.clone())),
        _ => Ok(values),
    }
}

impl Reply {
    /// Several pages may follow each other.
    pub fn read(text: &str) -> Result<Self, ReadError> {
        let values = values_in(text)?;
        let mut reply = Self::default();
        let mut has_result = false;
        for value in &values {
            if let Some(message) = error_in(value) {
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
        values_in(text).is_ok_and(|values| values.iter().any(lists_tools))
    }

    /// As a `tools/list` result, with the names and hints that a check needs.
    pub(crate) fn to_reply(&self) -> String {
        let described = |Tool { name, hint, .. }: &Tool| {
            let is_destructive = (*hint != Hint::Unstated).then_some(*hint == Hint::Destructive);
            let hints = json!({ "readOnlyHint": *hint == Hint::ReadOnly, "destructiveHint": is_destructive });
            json!({ "name": name, "annotations": hints })
        };
        let tools: Vec<Value> = self.tools.iter().map(described).collect();
        format!("{:#}\n", json!({ "tools": tools, "nextCursor": self.is_partial.then_some("more") }))
    }

    pub fn hint(&self, name: &str) -> Hint {
        self.tools.iter().find(|tool| tool.name == name).map_or(Hint::Unstated, |tool| tool.hint)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tools.iter().map(|tool| tool.name.as_str())
    }
}
