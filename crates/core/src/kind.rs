//! What a file is: to `ant apply`, which goes by its name, and to us, who can also read it.

use mcpform_yaml::{Format, Kind, Node};

use crate::files::{SETTINGS_FILE, Source, TOOL_LOCK_FILE, file_name, file_stem};
use crate::shape::agent::{AGENT, BUILT_IN_TOOLSET, GATEWAY, MCP_TOOLSET, MEMORY_TOOLSET, SERVER, TOOL};
use crate::shape::bedrock::{self, is_bedrock_entry};
use crate::shape::runs::{DEPLOYMENT, SESSION, WITH_OVERRIDES};
use crate::shape::{Shape, resources};
use crate::text::is_typo_of;

pub const LOCK_FILE: &str = "claude-lock.json";

/// The lists of an agent that can include files.
pub(crate) const LISTS: [&str; 2] = ["mcp_servers", "tools"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FileKind {
    #[default]
    Agent,
    /// Some of an agent's keys, without its name and model, as in an update.
    Part,
    /// A bare server or toolset, or a list of them.
    Fragment,
    /// Agents under `agent` or `agents`, or in a list.
    Collection,
    Environment,
    Deployment,
    /// The body of a request that starts a session.
    Session,
    Vault,
    MemoryStore,
    /// The body of a request that creates a credential.
    Credential,
    Lock,
    Settings,
    /// A listing that is given as a fact, such as a vault's credentials.
    Given,
}

/// Each with the prefix of its ids.
const ANT_KINDS: [(&str, FileKind, &str); 5] = [
    ("agent", FileKind::Agent, "agent_"),
    ("environment", FileKind::Environment, "env_"),
    ("deployment", FileKind::Deployment, "depl_"),
    ("memory_store", FileKind::MemoryStore, "memstore_"),
    ("vault", FileKind::Vault, "vlt_"),
];

impl FileKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Part => "agent",
            Self::Fragment => "fragment",
            Self::Collection => "collection",
            Self::Session => "session",
            Self::Credential => "credential",
            Self::Lock => "lock",
            Self::Settings => "settings",
            Self::Given => "context",
            _ => ANT_KINDS.iter().find(|(_, kind, _)| *kind == self).map_or("", |(name, ..)| name),
        }
    }

    pub(crate) fn from_type(name: &str) -> Option<Self> {
        ANT_KINDS.iter().find(|(known, ..)| *known == name).map(|(_, kind, _)| *kind)
    }

    /// `ant` also wants 24 letters or digits at the end. Examples and tests seldom have them, so the prefix is enough here.
    pub(crate) fn of_id(text: &str) -> Option<Self> {
        ANT_KINDS
            .iter()
            .find(|(.., prefix)| text.starts_with(prefix) && !text.contains(['.', '/']))
            .map(|(_, kind, _)| *kind)
    }

    /// The kinds that are no definitions.
    pub(crate) fn by_name_alone(path: &str) -> Option<Self> {
        match file_name(path) {
            SETTINGS_FILE => Some(Self::Settings),
            LOCK_FILE => Some(Self::Lock),
            TOOL_LOCK_FILE => Some(Self::Given),
            name => name.ends_with(".jsonl").then_some(Self::Given),
        }
    }

    /// What a file is checked as.
    pub fn of(source: Source<'_>) -> Self {
        let root = source.document.root();
        if let Some(kind) = Self::by_name_alone(source.path()) {
            return kind;
        }
        let for_ant = ant_kind(source);
        let is_markdown = source.document.format() == Format::Markdown;
        match root.and_then(by_content) {
            Some(Self::Session) if for_ant == Some(Self::Deployment) || is_markdown => Self::Deployment,
            Some(kind) => kind,
            None if root.is_some_and(has_model) => Self::Agent,
            None if for_ant.is_none() && !is_markdown && root.is_some_and(is_part) => Self::Part,
            None => for_ant.unwrap_or_default(),
        }
    }

    /// Whether it has `mcp_servers` and `tools` of its own.
    pub fn lists_parts(self) -> bool {
        matches!(self, Self::Agent | Self::Part)
    }

    /// Whether it runs an agent that it refers to.
    pub fn starts_runs(self) -> bool {
        matches!(self, Self::Deployment | Self::Session)
    }

    pub fn has_tools(self) -> bool {
        self.lists_parts() || self == Self::Fragment
    }

    /// The shape of a definition's root.
    pub(crate) fn shape(self, is_bedrock: bool) -> &'static Shape {
        match self {
            Self::Agent | Self::Part if is_bedrock => &bedrock::AGENT,
            Self::Agent | Self::Part => &AGENT,
            Self::Session if is_bedrock => &bedrock::SESSION,
            Self::Session => &SESSION,
            Self::Environment => &resources::ENVIRONMENT,
            Self::Deployment => &DEPLOYMENT,
            Self::Vault => &resources::VAULT,
            Self::Credential => &resources::CREDENTIAL,
            Self::MemoryStore => &resources::MEMORY_STORE,
            _ => &Shape::Any,
        }
    }
}

/// The shape of an entry of one of `LISTS`.
pub(crate) fn entry_shape(is_server: bool, is_bedrock: bool) -> &'static Shape {
    match (is_server, is_bedrock) {
        (true, true) => &bedrock::SERVER,
        (true, false) => &SERVER,
        (false, true) => &bedrock::TOOL,
        (false, false) => &TOOL,
    }
}

pub(crate) fn is_skill_id(text: &str) -> bool {
    text.starts_with("skill_") && !text.contains(['.', '/'])
}

pub(crate) fn of_folder(name: &str) -> Option<FileKind> {
    FileKind::from_type(name.to_ascii_lowercase().strip_suffix('s')?)
}

fn by_folder(source: Source<'_>) -> Option<FileKind> {
    of_folder(&source.folder_name()?)
}

/// The kind, and what follows it in the stem.
fn by_stem(path: &str) -> Option<(FileKind, &str)> {
    let stem = file_stem(path);
    ANT_KINDS.iter().filter(|(_, kind, _)| *kind != FileKind::Vault).find_map(|(name, kind, _)| {
        let rest =
            stem.get(..name.len()).filter(|start| start.eq_ignore_ascii_case(name)).map(|_| &stem[name.len()..])?;
        Some((*kind, if rest.is_empty() { rest } else { rest.strip_prefix(['_', '-', '.'])? }))
    })
}

/// The kind that `ant apply` infers. A file that holds a list never has one.
pub(crate) fn ant_kind(source: Source<'_>) -> Option<FileKind> {
    let root = source.document.root();
    if root.is_some_and(|root| root.kind() != Kind::Map) {
        return None;
    }
    match root.and_then(|root| root.text_of("type")).and_then(FileKind::from_type) {
        Some(kind) => Some(kind),
        None => by_folder(source).or(by_stem(source.path()).map(|(kind, _)| kind)),
    }
}

/// The name that `ant apply` gives an agent whose file has none.
pub(crate) fn default_name(source: Source<'_>) -> Option<String> {
    let has_type = source.document.root().is_some_and(|root| root.get("type").is_some());
    match by_stem(source.path()).filter(|_| !has_type && by_folder(source).is_none()) {
        Some((_, "")) => source.folder_name(),
        Some((_, rest)) => Some(rest.to_owned()),
        None => Some(file_stem(source.path()).to_owned()).filter(|stem| !stem.is_empty()),
    }
}

pub(crate) fn is_server(entry: Node<'_>) -> bool {
    matches!(entry.text_of("type"), Some("url" | GATEWAY)) || entry.get("url").is_some()
}

pub(crate) fn is_tool(entry: Node<'_>) -> bool {
    matches!(entry.text_of("type"), Some(MCP_TOOLSET | BUILT_IN_TOOLSET | MEMORY_TOOLSET | "custom"))
        || entry.get("mcp_server_name").is_some()
}

pub(crate) fn has_model(node: Node<'_>) -> bool {
    node.get("model").is_some()
}

pub(crate) fn lists_parts(node: Node<'_>) -> bool {
    LISTS.iter().any(|list| node.get(list).is_some())
}

/// Whether an object has some of an agent's keys, and neither its name nor its model.
pub(crate) fn is_part(node: Node<'_>) -> bool {
    let has = |key: &str| node.entries().take(64).any(|(found, _)| is_typo_of(found.text(), key));
    !has("name") && !has("model") && ["tools", "mcp_servers", "system", "skills", "multiagent"].into_iter().any(has)
}

pub(crate) fn is_for_bedrock(root: Node<'_>) -> bool {
    let agent = root.get("agent").unwrap_or(root);
    let model = agent.get("model").and_then(|model| model.as_str().or(model.text_of("id")));
    let lists = ["mcp_servers", "tools", "skills"].map(|list| agent.items_of(list));
    let is_session = root.get("environment_id").is_some();
    model.is_some_and(|model| model.contains("anthropic.claude-"))
        || lists.into_iter().flatten().chain(root.items_of("resources")).any(is_bedrock_entry)
        || root.text_of("environment_id").is_some_and(|id| id.starts_with("arn:"))
        || (is_session
            && ["role_arn", "execution_identity", "working_directory"].iter().any(|key| root.get(key).is_some()))
}

/// The agents that are written out beneath a file's root.
pub(crate) fn nested_agents(root: Node<'_>) -> Vec<Node<'_>> {
    let is_agent =
        |node: &Node<'_>| (has_model(*node) || lists_parts(*node)) && node.text_of("type") != Some(WITH_OVERRIDES);
    let all = root.get("agents").into_iter().flat_map(|all| all.items().chain(all.entries().map(|(_, agent)| agent)));
    let all: Vec<Node<'_>> = root.get("agent").into_iter().chain(all).chain(root.items()).collect();
    // Beside one that is plainly an agent, one with a misspelt `model` is one too.
    let has_agent = all.iter().any(is_agent);
    all.into_iter()
        .filter(|node| has_agent && (is_agent(node) || (node.get("name").is_some() && node.entries().len() > 1)))
        .collect()
}

pub(crate) fn by_content(root: Node<'_>) -> Option<FileKind> {
    let has = |key: &str| root.get(key).is_some();
    let inner_type = |key: &str| root.get(key).and_then(|inner| inner.text_of("type"));
    if let Some(kind) = root.text_of("type").and_then(FileKind::from_type) {
        Some(kind)
    } else if has_model(root) || lists_parts(root) {
        None
    } else if is_server(root) || is_tool(root) || root.items().any(|item| is_server(item) || is_tool(item)) {
        Some(FileKind::Fragment)
    } else if !nested_agents(root).is_empty() {
        Some(FileKind::Collection)
    } else if root.kind() == Kind::List {
        Some(FileKind::Fragment)
    } else if matches!(inner_type("config"), Some("cloud" | "self_hosted")) {
        Some(FileKind::Environment)
    } else if has("agent") && has("environment_id") {
        Some(if has("name") || has("schedule") { FileKind::Deployment } else { FileKind::Session })
    } else if matches!(inner_type("auth"), Some("static_bearer" | "mcp_oauth" | "environment_variable")) {
        Some(FileKind::Credential)
    } else {
        (has("display_name") && !has("name")).then_some(FileKind::Vault)
    }
}
