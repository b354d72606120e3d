//! What a sync has to say of each server.

use std::fmt::Write;

use mcpform_core::diff::changed_lines;
use mcpform_core::drift::{self, ListedServer};
use mcpform_core::export::snippets::shell_word;
use mcpform_core::placeholders;
use mcpform_core::text::{counted, distinct, listed, printable, shown};
use mcpform_core::tool_list::Hint;
use mcpform_core::tool_lock::PinnedTools;
use mcpform_sync::{Failure, Server};

/// A key has no secret in it.
pub fn label(key: &str, server: Option<&ListedServer<'_>>) -> String {
    match server {
        Some(server) => format!("{} ({})", listed(server.names.iter().copied(), "or"), printable(key)),
        None => shown(key),
    }
}

/// A flag in the cure has the URL as it was asked. The key may lack a last slash, and so lead to a redirect.
pub fn cause_and_cure(server: &Server, failure: &Failure) -> [String; 2] {
    let url = if server.secrets.is_empty() { shell_word(&server.url) } else { "URL".to_owned() };
    [failure.to_string(), failure.cure(&url)]
}

/// Why there is no URL to ask, and the cure.
pub fn lacks_url<'a>(urls: impl IntoIterator<Item = &'a str>) -> [String; 2] {
    let unset = distinct(urls.into_iter().flat_map(placeholders::find).map(|placeholder| placeholder.name));
    if unset.is_empty() {
        let cause = "its URL is not valid, or its host is a secret and so cannot be written down";
        return [cause.into(), "`mcpform check` shows what is wrong with a URL.".into()];
    }
    let cure = "Pass --var NAME=VALUE, or set it in the `vars` of each stage.";
    [format!("its URL needs a value for {}", listed(unset, "and")), cure.into()]
}

/// Each tool that differs, with the agents that have it on.
pub fn changes(server: &ListedServer<'_>, old: &PinnedTools, new: &PinnedTools) -> String {
    let mut text = String::new();
    for drift in drift::between(old, new) {
        let _ = writeln!(text, "  {}", drift.describe());
        if let Some((old, new)) = drift.old.zip(drift.new) {
            text.extend(changed_lines(&old.description, &new.description).iter().map(|line| format!("    {line}\n")));
        }
        let levels = server.agents_with(drift.tool);
        if levels.is_empty() {
            text += "    no agent has it on\n";
        }
        for (level, agents) in levels.iter().rev() {
            let agents: Vec<String> = agents.iter().map(|agent| printable(agent)).collect();
            let _ = writeln!(text, "    at {}: {}", level.name(), agents.join(", "));
        }
    }
    text
}

pub fn first_list(tools: &PinnedTools) -> String {
    let read_only = tools.0.values().filter(|tool| tool.hint == Hint::ReadOnly).count();
    format!("{}, {read_only} of them read-only", counted(tools.0.len(), "tool"))
}
