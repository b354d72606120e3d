//! What a file says about servers and tools, as plain data for forms and reports.

mod access;
mod definition;
pub(crate) mod includes;
pub(crate) mod parts;
mod request;

use std::collections::{BTreeMap, HashMap};

use mcpform_yaml::{Document, Kind, Node, Path};

use crate::files::FileId;
use crate::shape::agent::{BUILT_IN_CONFIG, BUILT_IN_TOOLSET, MCP_TOOLSET, MEMORY_TOOLSET};
pub use access::{Access, Setting, Settings};
pub use definition::Definition;
use parts::{Entry, Parts};

/// What a text field of a form can make of a value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Text {
    #[default]
    Absent,
    Is(String),
    /// Not text. It is shown as written, and left alone.
    Other(String),
}

impl Text {
    /// A number or a boolean is taken as it is spelt, so that one missing pair of quotes is one problem.
    pub fn of(node: Option<Node<'_>>) -> Self {
        match node.map(|node| (node, node.kind())) {
            None | Some((_, Kind::Null)) => Self::Absent,
            Some((node, Kind::Text)) => Self::Is(node.text().to_owned()),
            Some((node, Kind::Number | Kind::Bool)) => Self::Is(node.original().source().to_owned()),
            Some((node, _)) => Self::Other(node.to_value().to_string()),
        }
    }

    pub fn at(document: &Document, path: &Path) -> Self {
        Self::of(document.root().and_then(|root| root.at(path)))
    }

    pub fn get(&self) -> Option<&str> {
        if let Self::Is(text) = self { Some(text) } else { None }
    }

    pub fn or_empty(&self) -> &str {
        self.get().unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// Of the entry, or of the include that brings it.
    pub path: Path,
    /// The included file that holds it.
    pub file: Option<FileId>,
    /// Of the entry, in the file that holds it.
    pub home: Path,
}

impl Place {
    fn of(entry: &Entry<'_>) -> Self {
        Self {
            path: entry.include.unwrap_or(entry.node).path(),
            file: entry.include.map(|_| FileId::of(entry.node.document())),
            home: entry.node.path(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Server {
    pub place: Place,
    pub name: Text,
    pub url: Text,
    /// On Bedrock, the ARN that it has instead of a URL.
    pub gateway: Option<String>,
    /// An index into `Agent::toolsets`.
    pub toolset: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ToolConfig {
    /// Its position in `configs`.
    pub index: usize,
    pub settings: Settings,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Toolset {
    pub place: Place,
    /// `None` for the built-in toolset.
    pub server: Option<Text>,
    pub default: Settings,
    /// By tool name.
    pub configs: BTreeMap<String, ToolConfig>,
    /// Some of it cannot be read, or a second toolset competes with it.
    pub is_unreadable: bool,
    /// Its position among the entries of `tools`, with includes spliced in.
    pub(crate) entry: usize,
}

impl Toolset {
    fn read(entry: &Entry<'_>, index: usize, server: Option<Text>) -> Self {
        let mut configs = BTreeMap::new();
        let list = entry.node.given("configs");
        let mut is_unreadable = list.is_some_and(|list| list.kind() != Kind::List || list.is_duplicated());
        for (index, config) in entry.node.items_of("configs").enumerate() {
            let Text::Is(name) = Text::of(config.get("name")) else {
                is_unreadable = true;
                continue;
            };
            let twice = |first: &mut ToolConfig| first.settings = Settings::UNREADABLE;
            configs.entry(name).and_modify(twice).or_insert(ToolConfig { index, settings: Settings::read(config) });
        }
        let default = entry.node.given("default_config").map_or_default(Settings::read);
        Self { place: Place::of(entry), server, default, configs, is_unreadable, entry: index }
    }

    pub fn server_name(&self) -> Option<&str> {
        self.server.as_ref()?.get()
    }

    pub fn has_tools(&self) -> bool {
        self.highest() != Access::Off
    }

    /// The defaults, with the platform's own filled in.
    pub fn inherited(&self) -> Settings {
        self.default.or(self.platform_default())
    }

    pub(crate) fn platform_default(&self) -> Settings {
        Settings::fallback(if self.server.is_some() { Access::Ask } else { Access::Allow })
    }

    /// What a tool gets that has no entry, such as one that the server adds later.
    pub fn default_access(&self) -> Access {
        if self.is_unreadable { Access::Unknown } else { self.inherited().access() }
    }

    /// What a tool's own entry sets: nothing, if it has none.
    pub(crate) fn own_settings(&self, tool: &str) -> Settings {
        self.configs.get(tool).map_or_default(|config| config.settings)
    }

    pub fn access(&self, tool: &str) -> Access {
        match self.configs.get(tool) {
            Some(config) if !self.is_unreadable => config.settings.or(self.inherited()).access(),
            _ => self.default_access(),
        }
    }

    /// What a tool would get from `enabled: true` alone.
    pub fn access_when_on(&self, tool: &str) -> Access {
        Settings { enabled: Setting::Is(true), ..self.own_settings(tool) }.or(self.inherited()).access()
    }

    /// The most that any of its tools may do.
    pub fn highest(&self) -> Access {
        self.configs.keys().map(|name| self.access(name)).fold(self.default_access(), Access::max)
    }

    /// The names of the configured tools, in the order of the file.
    pub fn configured(&self) -> Vec<&str> {
        let mut configs: Vec<_> = self.configs.iter().collect();
        configs.sort_by_key(|(_, config)| config.index);
        configs.into_iter().map(|(name, _)| name.as_str()).collect()
    }

    /// The path of a tool's entry, in the file that holds the toolset.
    pub fn config_path(&self, tool: &str) -> Option<Path> {
        Some(self.place.home.key("configs").index(self.configs.get(tool)?.index))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CustomTool {
    pub place: Place,
    pub name: Text,
    pub settings: Settings,
    pub(crate) entry: usize,
}

impl CustomTool {
    pub fn access(&self) -> Access {
        self.settings.or(Settings::fallback(Access::Allow)).access()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Agent {
    pub servers: Vec<Server>,
    /// Of MCP servers and the built-in one, in the order of the file.
    pub toolsets: Vec<Toolset>,
    /// On Bedrock, the tools for memory stores.
    pub memory: Option<Toolset>,
    pub custom_tools: Vec<CustomTool>,
    /// Entries that could not be read may hold more servers, or more tools.
    pub has_unread_servers: bool,
    pub has_unread_tools: bool,
}

pub fn built_in_tools() -> Vec<&'static str> {
    BUILT_IN_CONFIG.words()
}

impl Agent {
    pub(crate) fn read(parts: &Parts<'_>) -> Self {
        let mut agent = Self { has_unread_tools: parts.tools.is_partial, ..Self::default() };
        for (index, entry) in parts.tools.entries.iter().enumerate() {
            let server = Text::of(entry.node.get("mcp_server_name"));
            match entry.node.text_of("type") {
                Some(BUILT_IN_TOOLSET) => agent.toolsets.push(Toolset::read(entry, index, None)),
                Some(MEMORY_TOOLSET) => {
                    let is_second = agent.memory.is_some();
                    agent.memory.get_or_insert_with(|| Toolset::read(entry, index, None)).is_unreadable |= is_second;
                }
                Some("custom") => agent.custom_tools.push(CustomTool {
                    place: Place::of(entry),
                    name: Text::of(entry.node.get("name")),
                    settings: Settings { enabled: Setting::Unset, ..Settings::read(entry.node) },
                    entry: index,
                }),
                kind => {
                    agent.has_unread_tools |= server.get().is_none();
                    if kind == Some(MCP_TOOLSET) || server.get().is_some() {
                        agent.toolsets.push(Toolset::read(entry, index, Some(server)));
                    }
                }
            }
        }
        let mut toolsets_of: HashMap<Option<String>, Vec<usize>> = HashMap::new();
        for (index, toolset) in agent.toolsets.iter().enumerate() {
            toolsets_of.entry(toolset.server.as_ref().map(|name| name.or_empty().to_owned())).or_default().push(index);
        }
        for rivals in toolsets_of.values().filter(|toolsets| toolsets.len() > 1) {
            agent.toolsets[rivals[0]].is_unreadable = true;
        }
        for entry in &parts.servers.entries {
            let name = Text::of(entry.node.get("name"));
            // Namesakes, as a copied pair leaves them, take their toolsets in order. The last is shared by any left over.
            let toolsets = name.get().and_then(|name| toolsets_of.get_mut(&Some(name.to_owned())));
            let toolset = toolsets.map(|toolsets| if toolsets.len() > 1 { toolsets.remove(0) } else { toolsets[0] });
            let gateway = entry.node.text_of("gateway_arn").map(str::to_owned);
            agent.servers.push(Server {
                place: Place::of(entry),
                name,
                url: Text::of(entry.node.get("url")),
                gateway,
                toolset,
            });
        }
        agent.has_unread_servers =
            parts.servers.is_partial || agent.servers.iter().any(|server| server.name.get().is_none());
        agent
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.servers.is_empty() && self.toolsets.is_empty() && self.custom_tools.is_empty()
    }

    pub fn server_named(&self, name: &str) -> Option<usize> {
        self.servers.iter().position(|server| server.name.get() == Some(name))
    }

    pub fn toolset_of(&self, server: &Server) -> Option<&Toolset> {
        self.toolsets.get(server.toolset?)
    }

    /// The first, where several name the same server.
    pub fn toolset_named(&self, server: &str) -> Option<&Toolset> {
        self.toolsets.iter().find(|toolset| toolset.server_name() == Some(server))
    }

    pub fn built_in(&self) -> Option<&Toolset> {
        self.toolsets.iter().find(|toolset| toolset.server.is_none())
    }

    /// The indices of the MCP toolsets whose server is not here.
    pub fn toolsets_without_server(&self) -> Vec<usize> {
        let names: std::collections::HashSet<_> = self.servers.iter().filter_map(|server| server.name.get()).collect();
        let is_alone = |toolset: &Toolset| {
            toolset.server.is_some() && toolset.server_name().is_none_or(|name| !names.contains(name))
        };
        (0..self.toolsets.len()).filter(|index| is_alone(&self.toolsets[*index])).collect()
    }
}
