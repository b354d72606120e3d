//! All that an agent may do, with the place that says so. Reports, views, checks and the diff all read this.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use mcpform_yaml::{Node, Step};

use crate::Location;
use crate::connect::Connection;
use crate::model::parts::Parts;
use crate::model::{Access, Definition, Server, Text, Toolset, built_in_tools};
use crate::shape::agent::MAX_SERVERS;
use crate::shape::bedrock::MEMORY_CONFIG;
use crate::tool_list::{Hint, ToolList};

/// The tool lists of one agent's toolsets, by server name.
pub type ToolLists = BTreeMap<String, Arc<ToolList>>;

/// One tool, and what it may do.
#[derive(Clone, Copy)]
pub struct Grant<'a> {
    pub name: &'a str,
    pub level: Access,
    /// What its server says of it, where there is a list.
    pub hint: Option<Hint>,
    /// Its own entry, or the toolset whose default it takes.
    pub(crate) node: Node<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupKind {
    Server,
    BuiltIn,
    Memory,
    Custom,
}

/// The tools of one toolset, or one custom tool.
pub struct Group<'a> {
    pub kind: GroupKind,
    /// The server's or the custom tool's, or else a label.
    pub name: &'a str,
    pub toolset: Option<&'a Toolset>,
    /// What a server's tools get that are not named, later ones too.
    pub others: Option<Access>,
    list: Option<&'a ToolList>,
    level: Access,
    is_bedrock: bool,
    pub(crate) node: Node<'a>,
}

/// Where a web tool that is on may go. With no domains at all, that is anywhere.
pub struct WebGrant<'a> {
    pub tool: &'static str,
    pub allowed: Vec<Named<'a>>,
    pub blocked: Vec<Named<'a>>,
}

/// A domain, a skill or a role.
#[derive(Clone, Copy)]
pub struct Named<'a> {
    pub name: &'a str,
    pub(crate) node: Node<'a>,
}

/// A server, as one run reaches it.
pub struct Endpoint<'a> {
    pub name: &'a str,
    /// Normalized, with the run's variables filled in. A gateway has its ARN.
    pub url: &'a str,
    /// `None` where it cannot be told. A gateway has its ARN.
    pub host: Option<&'a str>,
    pub(crate) written: &'a str,
    pub(crate) node: Node<'a>,
}

#[derive(Default)]
pub struct Grants<'a> {
    /// In the order of the file.
    pub servers: Vec<Endpoint<'a>>,
    /// Toolsets in the order of the file, then custom tools.
    pub groups: Vec<Group<'a>>,
    pub web: Vec<WebGrant<'a>>,
    pub skills: Vec<Named<'a>>,
    /// The role that its sandbox assumes.
    pub identity: Option<Named<'a>>,
    /// There may be more, in entries or files that could not be read.
    pub is_partial: bool,
    /// Those entries and includes.
    pub(crate) unread_servers: Vec<Node<'a>>,
    pub(crate) unread_tools: Vec<Node<'a>>,
}

impl<'a> Endpoint<'a> {
    fn of(server: &'a Server, connection: &'a Connection, entry: Node<'a>) -> Self {
        let (address, gateway) = (&connection.address, server.gateway.as_deref());
        let node = entry.get("url").or(entry.get("gateway_arn")).unwrap_or(entry);
        // Parsers disagree on where a backslash ends the host, and on which of two keys counts.
        let host = address.host().filter(|_| !address.written().contains('\\') && !node.is_duplicated());
        let (written, url) = match &server.url {
            Text::Other(value) => (value.as_str(), value.as_str()),
            url => (url.or_empty(), address.normalized()),
        };
        Self {
            name: server.name.or_empty(),
            url: gateway.unwrap_or(url),
            host: gateway.or(host),
            written: gateway.unwrap_or(written),
            node,
        }
    }
}

impl Grant<'_> {
    pub fn location(&self) -> Location {
        Location::of(self.node)
    }
}

impl<'a> Named<'a> {
    fn of(node: Node<'a>) -> Option<Self> {
        Some(Self { name: node.as_str()?, node })
    }

    pub fn location(&self) -> Location {
        Location::of(self.node)
    }
}

impl<'a> Group<'a> {
    /// The configured tools in the order of the file, then the others of a given list. Those that are off come too.
    pub fn tools(&self) -> Vec<Grant<'a>> {
        let Some(toolset) = self.toolset else {
            return vec![Grant { name: self.name, level: self.level, hint: None, node: self.node }];
        };
        let listed = || self.list.into_iter().flat_map(|list| &list.tools);
        let names = match self.kind {
            GroupKind::BuiltIn if self.is_bedrock => {
                built_in_tools().into_iter().filter(|name| !WEB_TOOLS.contains(name)).collect()
            }
            GroupKind::BuiltIn => built_in_tools(),
            GroupKind::Memory => MEMORY_CONFIG.words(),
            _ => {
                let unset = listed().map(|tool| tool.name.as_str()).filter(|name| !toolset.configs.contains_key(*name));
                toolset.configured().into_iter().chain(unset).collect()
            }
        };
        let hints: HashMap<&str, Hint> = listed().map(|tool| (tool.name.as_str(), tool.hint)).collect();
        let grant = |name| {
            let node = self.entry(name).unwrap_or(self.node);
            Grant { name, level: toolset.access(name), hint: hints.get(name).copied(), node }
        };
        names.into_iter().map(grant).collect()
    }

    pub(crate) fn entry(&self, tool: &str) -> Option<Node<'a>> {
        self.node.get("configs")?.child(&Step::Index(self.toolset?.configs.get(tool)?.index))
    }

    /// What a tool is known to do. A server's says so only through its list.
    pub fn hint_of(&self, tool: &Grant<'_>) -> Hint {
        match self.kind {
            GroupKind::BuiltIn | GroupKind::Memory if READING_TOOLS.contains(&tool.name) => Hint::ReadOnly,
            GroupKind::BuiltIn | GroupKind::Memory => Hint::Destructive,
            _ => tool.hint.unwrap_or(Hint::Unstated),
        }
    }

    /// Whether every tool that the server has today is known.
    pub fn has_whole_list(&self) -> bool {
        self.list.is_some_and(|list| !list.is_partial)
    }

    /// Where the tools that are not named get their level.
    pub(crate) fn default_node(&self) -> Node<'a> {
        self.node.given("default_config").or(self.node.get("mcp_server_name")).unwrap_or(self.node)
    }

    /// Of any tool, named or not.
    pub fn level_of(&self, tool: &str) -> Access {
        self.toolset.map_or(self.level, |toolset| toolset.access(tool))
    }

    pub fn location(&self) -> Location {
        Location::of(self.node)
    }
}

pub(crate) const WEB_TOOLS: [&str; 2] = ["web_fetch", "web_search"];
const READING_TOOLS: [&str; 8] =
    ["read", "glob", "grep", "web_fetch", "web_search", "memory_list", "memory_read", "memory_search"];

impl<'a> Grants<'a> {
    pub(crate) fn of(
        definition: &'a Definition,
        parts: &Parts<'a>,
        connections: &'a [Connection],
        lists: &'a ToolLists,
    ) -> Self {
        let (agent, root, is_bedrock) = (&definition.agent, definition.root(), definition.is_bedrock);
        let group = |kind, name, toolset: Option<&'a Toolset>, entry: usize, level| Group {
            kind,
            name,
            toolset,
            others: (kind == GroupKind::Server).then_some(level),
            list: lists.get(name).filter(|_| kind == GroupKind::Server).map(|list| &**list),
            level,
            is_bedrock,
            node: parts.tools.entries[entry].node,
        };
        let of_toolset = |kind, name, toolset: &'a Toolset| {
            group(kind, name, Some(toolset), toolset.entry, toolset.default_access())
        };
        let toolsets = agent.toolsets.iter().map(|toolset| match &toolset.server {
            Some(server) => of_toolset(GroupKind::Server, server.or_empty(), toolset),
            None => of_toolset(GroupKind::BuiltIn, "Built-in", toolset),
        });
        let memory = agent.memory.iter().map(|toolset| of_toolset(GroupKind::Memory, "Memory", toolset));
        let custom = agent
            .custom_tools
            .iter()
            .map(|tool| group(GroupKind::Custom, tool.name.or_empty(), None, tool.entry, tool.access()));
        let groups: Vec<Group<'a>> = toolsets.chain(memory).chain(custom).collect();
        let built_in = groups.iter().find(|group| group.kind == GroupKind::BuiltIn && !is_bedrock);
        let web = WEB_TOOLS.into_iter().filter_map(|tool| {
            let entry = built_in.filter(|group| group.level_of(tool) != Access::Off)?.entry(tool);
            let domains = |key| {
                // A placeholder may stand for the whole list.
                let list = entry.and_then(|entry| entry.given(key));
                list.into_iter().flat_map(|list| list.items().chain([list])).filter_map(Named::of).collect()
            };
            Some(WebGrant { tool, allowed: domains("allowed_domains"), blocked: domains("blocked_domains") })
        });
        let skill = |skill: Node<'a>| {
            Named::of(["skill_id", "path", "s3_uri"].iter().find_map(|key| skill.get(key)).unwrap_or(skill))
        };
        let servers = agent.servers.iter().zip(connections).zip(&parts.servers.entries);
        let of_no_type = parts.tools.entries.iter().map(|entry| entry.node).filter(|node| !crate::kind::is_tool(*node));
        Self {
            servers: servers
                .map(|((server, connection), entry)| Endpoint::of(server, connection, entry.node))
                .collect(),
            unread_servers: parts.servers.unread.clone(),
            unread_tools: parts.tools.unread.iter().copied().chain(of_no_type).collect(),
            web: web.collect(),
            skills: root.into_iter().flat_map(|root| root.items_of("skills")).filter_map(skill).collect(),
            identity: root.and_then(|root| Named::of(root.get("execution_identity")?.get("role_arn")?)),
            is_partial: agent.has_unread_tools,
            groups,
        }
    }

    pub fn of_kind(&self, kind: GroupKind) -> impl Iterator<Item = &Group<'a>> {
        self.groups.iter().filter(move |group| group.kind == kind)
    }

    /// Each server's toolsets, with that server where it is declared. A toolset that namesakes share comes with each.
    pub fn toolsets(&self) -> Vec<(Option<&Endpoint<'a>>, &Group<'a>)> {
        let mut named: HashMap<&str, Vec<_>> = HashMap::new();
        for server in &self.servers {
            named.entry(server.name).or_default().push(Some(server));
        }
        let with_servers = |group| {
            let group: &Group<'a> = group;
            named
                .get(group.name)
                .map_or(&[None][..], Vec::as_slice)
                .iter()
                .take(MAX_SERVERS)
                .map(move |server| (*server, group))
        };
        self.of_kind(GroupKind::Server).flat_map(with_servers).collect()
    }

    /// The tools of one of the agent's `toolsets`.
    pub fn of_toolset(&self, index: Option<usize>) -> Option<&Group<'a>> {
        self.groups.get(index?)
    }

    /// What runs with no approval, or may.
    pub fn unasked(&self) -> Vec<Unasked> {
        let runs = |level: Access| level >= Access::Auto;
        let tools = |group: &Group<'a>| {
            group
                .tools()
                .into_iter()
                .filter(move |tool| runs(tool.level))
                .map(|tool| (tool.name.to_owned(), tool.level))
        };
        let toolsets =
            [GroupKind::Server, GroupKind::BuiltIn, GroupKind::Memory].into_iter().flat_map(|kind| self.of_kind(kind));
        let toolsets = toolsets.map(|group| Unasked {
            group: group.name.to_owned(),
            tools: tools(group).collect(),
            others: group.others.filter(|level| runs(*level)),
        });
        let custom = self.of_kind(GroupKind::Custom).flat_map(tools).collect();
        let all = toolsets.chain([Unasked { group: "Custom".into(), tools: custom, others: None }]);
        all.filter(|group| !group.tools.is_empty() || group.others.is_some()).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unasked {
    pub group: String,
    pub tools: Vec<(String, Access)>,
    pub others: Option<Access>,
}
