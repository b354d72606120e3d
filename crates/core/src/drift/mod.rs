//! How a server's tools differ from the pinned ones, and which agents that reaches.

mod servers;

use crate::text::{distinct, listed, shown};
use crate::tool_list::Hint;
use crate::tool_lock::{PinnedTool, PinnedTools};
pub use servers::{ListedServer, ProjectServers, in_ascii, is_same_url, partly_read, secrets_in};

/// A tool that was added, removed or changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Drift<'a> {
    pub tool: &'a str,
    pub old: Option<&'a PinnedTool>,
    pub new: Option<&'a PinnedTool>,
}

/// By name.
pub fn between<'a>(old: &'a PinnedTools, new: &'a PinnedTools) -> Vec<Drift<'a>> {
    let names = distinct(old.0.keys().chain(new.0.keys()).map(String::as_str));
    let all = names.into_iter().map(|tool| Drift { tool, old: old.0.get(tool), new: new.0.get(tool) });
    all.filter(|drift| drift.old != drift.new).collect()
}

impl Drift<'_> {
    /// Whether a policy or a preset would now let it do more.
    pub fn claims_less_harm(&self) -> bool {
        let harm = |tool: &PinnedTool| tool.hint.min(Hint::Destructive);
        self.old.zip(self.new).is_some_and(|(old, new)| harm(new) < harm(old))
    }

    /// Such as "`merge` (destructive) is new". It is safe to print.
    pub fn describe(&self) -> String {
        let name = shown(self.tool);
        let (old, new) = match (self.old, self.new) {
            (Some(old), Some(new)) => (old, new),
            (_, Some(new)) => return format!("{name} ({}) is new", new.hint.label()),
            _ => return format!("{name} is gone"),
        };
        let parts = [
            ("description", old.description != new.description),
            ("schema", old.schema != new.schema),
            ("annotations", old.annotations != new.annotations),
        ];
        let changed = listed(parts.into_iter().filter(|(_, differs)| *differs).map(|(part, _)| part), "and");
        let clauses = [
            (old.hint != new.hint).then(|| format!("changed its hint, {} → {}", old.hint.label(), new.hint.label())),
            (!changed.is_empty()).then(|| format!("changed its {changed}")),
        ];
        format!("{name} {}", clauses.into_iter().flatten().collect::<Vec<_>>().join(", and "))
    }
}
