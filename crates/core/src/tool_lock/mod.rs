//! `mcpform.lock`: each server's tools, as `mcpform tools sync` last saw them. The module `drift` compares two of them.

mod file;
mod given;
mod key;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::digest;
use crate::secrets;
use crate::tool_list::{Hint, Origin, Tool, ToolList};
pub(crate) use file::place_of;
pub use given::{GivenLists, given_lists};
pub(crate) use key::lock_key;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolLock {
    /// By `lock_key`.
    pub servers: BTreeMap<String, PinnedTools>,
}

/// One server's tools, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PinnedTools(pub BTreeMap<String, PinnedTool>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PinnedTool {
    pub hint: Hint,
    /// Whole, so that a reviewer reads what the model will read. Only secrets are masked.
    pub description: String,
    /// A digest of the input and output schemas. Empty if it has neither.
    pub schema: String,
    /// A digest of the title and of the annotations that `hint` does not stand for. Empty if it has none.
    pub annotations: String,
}

/// The order of an object's keys makes no difference.
fn digest(mut parts: Value) -> String {
    let is_empty = |part: &Value| part.is_null() || part.as_object().is_some_and(|object| object.is_empty());
    if crate::records::items(&parts).iter().all(is_empty) {
        return String::new();
    }
    parts.sort_all_objects();
    format!("sha256:{}", digest::full(&parts.to_string()))
}

impl PinnedTool {
    fn of(tool: &Value, hint: Hint) -> Self {
        let mut annotations = tool["annotations"].as_object().cloned().unwrap_or_default();
        annotations.retain(|key, value| !value.is_null() && key != "readOnlyHint" && key != "destructiveHint");
        Self {
            hint,
            description: secrets::mask(tool["description"].as_str().unwrap_or_default()).into_owned(),
            schema: digest(json!([tool["inputSchema"], tool["outputSchema"]])),
            annotations: digest(json!([tool["title"], annotations])),
        }
    }
}

impl PinnedTools {
    /// From the `tools` of any number of replies. Of two tools with one name, the less harmless counts.
    pub fn of<'a>(tools: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut pinned: BTreeMap<String, PinnedTool> = BTreeMap::new();
        for (value, Tool { name, hint, .. }) in tools.into_iter().filter_map(|value| Some((value, Tool::read(value)?)))
        {
            if pinned.get(&name).is_none_or(|known| known.hint < hint) {
                pinned.insert(name, PinnedTool::of(value, hint));
            }
        }
        Self(pinned)
    }

    pub fn to_list(&self) -> ToolList {
        let tools = self.0.iter().map(|(name, tool)| Tool::new(name, &tool.description, tool.hint));
        ToolList { tools: tools.collect(), is_partial: false, origin: Origin::Lock }
    }
}
