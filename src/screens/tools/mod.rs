pub mod built_in;
pub mod bulk;
pub mod custom;
mod defaults;
pub mod known;
pub mod list;
mod rows;
pub mod table;

use std::sync::Arc;

use mcpform_core::commands::{Command, ToolsetChange, ToolsetName};
use mcpform_core::connect::Connection;
use mcpform_core::known_tools::KnownTools;
use mcpform_core::model::{Access, Server, Toolset, built_in_tools};
use mcpform_core::tool_list::ToolList;
use mcpform_yaml::Path;

use crate::state::{Snapshot, editing, form_path, known_tools};

/// Finds one toolset again after each edit.
#[derive(Clone, Copy, PartialEq)]
pub enum Which {
    OfServer(usize),
    At(usize),
    BuiltIn,
}

impl Which {
    pub fn toolset(self, snapshot: &Snapshot) -> Option<&Toolset> {
        let agent = snapshot.agent();
        match self {
            Self::OfServer(index) => agent.toolset_of(agent.servers.get(index)?),
            Self::At(index) => agent.toolsets.get(index),
            Self::BuiltIn => agent.built_in(),
        }
    }

    /// Where its problems are.
    pub fn path(self, snapshot: &Snapshot) -> Option<Path> {
        self.toolset(snapshot).map(|toolset| form_path(&toolset.place, &toolset.place.home))
    }

    /// Where the problems of a tool's entry are.
    fn tool_path(self, snapshot: &Snapshot, tool: &str) -> Option<Path> {
        let toolset = self.toolset(snapshot)?;
        Some(form_path(&toolset.place, &toolset.config_path(tool)?))
    }

    fn server(self, snapshot: &Snapshot) -> Option<(&Server, &Connection)> {
        if let Self::OfServer(index) = self { snapshot.server(index) } else { None }
    }

    fn server_name(self, snapshot: &Snapshot) -> Option<&str> {
        match self.server(snapshot) {
            Some((server, _)) => Some(server.name.or_empty()),
            None => self.toolset(snapshot)?.server_name(),
        }
    }

    /// The list that came from the server itself.
    fn own_list(self, snapshot: &Snapshot) -> Option<&Arc<ToolList>> {
        snapshot.subject.tool_lists().get(self.server_name(snapshot)?)
    }

    /// The URL to look up in the catalogue, whose list gives way to the server's own.
    fn catalogue_url(self, snapshot: &Snapshot) -> Option<&str> {
        Some(self.server(snapshot).filter(|_| self.own_list(snapshot).is_none())?.1.address.normalized())
    }

    fn known(self, snapshot: &Snapshot) -> Option<Arc<KnownTools>> {
        known_tools::at(self.catalogue_url(snapshot)?)
    }

    /// The server's own list, or else the catalogue's.
    fn list(self, snapshot: &Snapshot) -> Option<Arc<ToolList>> {
        self.own_list(snapshot).cloned().or_else(|| Some(self.known(snapshot)?.list.clone()))
    }

    pub fn command(self, snapshot: &Snapshot, change: ToolsetChange) -> Option<Command> {
        let name = match self {
            Self::OfServer(index) => ToolsetName::of(snapshot.agent(), snapshot.server(index)?.0.toolset?)?,
            Self::At(index) => ToolsetName::of(snapshot.agent(), index)?,
            Self::BuiltIn => ToolsetName::BuiltIn,
        };
        Some(Command::Toolset(name, change))
    }

    pub fn perform(self, change: ToolsetChange) -> bool {
        editing::perform(|snapshot| self.command(snapshot, change))
    }

    /// How many tools are at each level, and what the rest get.
    pub fn summary(self, snapshot: &Snapshot, with_off: bool) -> Option<(String, String)> {
        let toolset = self.toolset(snapshot)?;
        let listed: Vec<&str> = if self == Self::BuiltIn {
            built_in_tools()
        } else {
            self.own_list(snapshot).iter().flat_map(|list| list.names()).collect()
        };
        // With the server's whole list at hand, a name that it lacks is no tool.
        let is_whole = self == Self::BuiltIn || self.own_list(snapshot).is_some_and(|list| !list.is_partial);
        let unset = listed.into_iter().filter(|name| is_whole || !toolset.configs.contains_key(*name));
        let mut counts = [0; 5];
        toolset
            .configs
            .keys()
            .map(String::as_str)
            .filter(|_| !is_whole)
            .chain(unset)
            .for_each(|name| counts[toolset.access(name) as usize] += 1);
        let part = |level: Access, one: &str, many: &str| {
            Some(counts[level as usize])
                .filter(|count| *count > 0)
                .map(|count| format!("{count} {}", if count == 1 { one } else { many }))
        };
        let parts = [
            part(Access::Allow, "allowed", "allowed"),
            part(Access::Auto, "auto", "auto"),
            part(Access::Ask, "asks", "ask"),
            part(Access::Off, "off", "off").filter(|_| with_off || toolset.default_access() != Access::Off),
            part(Access::Unknown, "unreadable", "unreadable"),
        ];
        let parts = parts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        let default = toolset.default_access() as usize;
        Some(match parts.is_empty() {
            true => (
                [
                    "Every tool is off", "Every tool asks", "Every tool is on auto", "Every tool is allowed",
                    "Cannot tell",
                ][default]
                    .into(),
                ["new tools too", "see its problems"][default / 4].into(),
            ),
            false => (
                parts,
                ["all others off", "all others ask", "all others on auto", "all others allowed", "others unreadable"]
                    [default]
                    .into(),
            ),
        })
    }
}
