//! Which of a folder's files are definitions. The page and the CLI both go by this.

use std::collections::HashSet;

use mcpform_yaml::{Document, Format, Kind, Lead, Node};

use crate::files::{self, Source};
use crate::kind::{self, FileKind};
use crate::model::{Definition, includes};
use crate::placeholders::is_templated;
use crate::shape::agent::{BUILT_IN_TOOLSET, GATEWAY, MCP_TOOLSET, MEMORY_TOOLSET};
use crate::text::{folded, is_typo_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Evidence {
    None,
    /// It is named like a definition, and is plainly another program's.
    Foreign,
    /// Only its name says so, or it is a bare server or toolset. It counts where the files around it are an `ant` project.
    Name,
    Content,
}

/// A Messages API request, a Kubernetes manifest, a workflow, a package's config, or a Claude Code sub-agent.
const FOREIGN_KEYS: &[&str] = &[
    "messages", "apiVersion", "jobs", "dependencies", "devDependencies", "compilerOptions", "permissionMode",
    "disallowedTools", "maxTurns", "allowed-tools",
];
/// What other frameworks call the parts of an agent.
const RIVAL_KEYS: &[&str] = &["instructions", "instruction", "llm", "provider", "role", "goal", "backstory", "color"];
/// Too common to say whose a file is.
const PLAIN_KEYS: &[&str] = &["name", "description", "metadata", "type", "version", "id"];

/// A quick test that spares most other files their parsing. `path` is the full one.
pub(super) fn is_worth_parsing(path: &str, text: &str) -> bool {
    let name = path.rsplitn(3, '/').take(2).collect::<String>().to_ascii_lowercase();
    let data = if Format::from_file_name(path) == Some(Format::Markdown) && !text.contains("---") { "" } else { text };
    ["agent", "environment", "deployment", "vault", "memory_store"].iter().any(|kind| name.contains(kind))
        || [
            "claude-", "mcp_", "_toolset_", "environment_id", "cloud", "self_hosted", "model", ": url", ": \"url\"",
            ":\"url\"",
        ]
        .iter()
        .any(|mark| data.contains(mark))
}

/// A file's top-level keys with their plain values, whether or not it parses.
struct Top<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Top<'a> {
    fn of_node(node: Node<'a>) -> Self {
        let value = |value: Node<'a>| value.as_str().or(value.text_of("id")).unwrap_or_default();
        Self(node.entries().take(256).map(|(key, inner)| (key.text(), value(inner))).collect())
    }

    fn of(document: &'a Document) -> Self {
        let outlined = || {
            let (text, entries) = (document.text(), document.outline().entries);
            let pairs = entries.into_iter().filter(|entry| entry.parent.is_none()).filter_map(|entry| {
                let Lead::Key(key) = entry.lead else { return None };
                Some((&text[key.range()], entry.value.map_or("", |value| &text[value.range()])))
            });
            Self(pairs.take(256).collect())
        };
        document.root().map_or_else(outlined, Self::of_node)
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(found, _)| *found == key).map(|(_, value)| *value)
    }

    fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.get(key).is_some())
    }

    fn has_claude(&self) -> bool {
        self.get("model").is_some_and(|model| model.starts_with("claude-") || model.contains("anthropic.claude-"))
    }

    /// How many keys are the platform's for this kind, not counting the plain ones, and how many are nobody's.
    fn own_and_other_keys(&self, kind: FileKind) -> (usize, usize) {
        let fields = kind.shape(false).plain_fields();
        let telling = self.0.iter().filter(|(key, _)| !PLAIN_KEYS.contains(key));
        let own = telling.clone().filter(|(key, _)| fields.iter().any(|field| is_typo_of(key, field.key))).count();
        (own, telling.count() - own)
    }

    fn is_foreign(&self, kind: FileKind, format: Format) -> bool {
        let is_rival = |model: &str| {
            let first_word = model.split(['-', ' ']).next().unwrap_or_default();
            // In Markdown, a family's name alone is how Claude Code chooses a model.
            let is_shortened = format != Format::Markdown && ["opus", "sonnet", "haiku"].contains(&first_word);
            !model.is_empty()
                && !is_shortened
                && !is_templated(model)
                && !folded(model).contains("claude")
                && !is_typo_of(first_word, "claude")
        };
        let (own, other) = self.own_and_other_keys(kind);
        self.has_any(FOREIGN_KEYS)
            || self.get("model").is_some_and(is_rival)
            || (self.has_any(RIVAL_KEYS) && !self.has_claude())
            || (own == 0 && other > 0)
    }
}

fn is_platform_entry(entry: Node<'_>) -> bool {
    matches!(entry.text_of("type"), Some(MCP_TOOLSET | BUILT_IN_TOOLSET | MEMORY_TOOLSET | GATEWAY))
        || entry.get("mcp_server_name").is_some()
}

fn is_own_entry(entry: Node<'_>) -> bool {
    is_platform_entry(entry)
        || (entry.text_of("type") == Some("url") && entry.get("name").is_some() && entry.get("url").is_some())
}

/// Sub-agents of Claude Code and its kin are Markdown, and name their tools `Read, Grep` or `mcp__docs`.
fn has_sub_agent_tools(root: Node<'_>) -> bool {
    let is_theirs = |tool: Node<'_>| {
        let name = tool.text();
        !name.contains(['.', '/'])
            && (name.starts_with(char::is_uppercase) || name.starts_with("mcp__") || name.contains(','))
    };
    let tools = root.get("tools").filter(|_| root.document().format() == Format::Markdown);
    tools.is_some_and(|tools| is_theirs(tools) || tools.items().any(is_theirs))
}

fn shows_agent(definition: &Definition, is_named: bool) -> bool {
    let Some(root) = definition.root().filter(|root| root.get("messages").is_none()) else { return false };
    let parts = definition.parts();
    let is_server = |server: Node<'_>| server.text_of("type") == Some("url") || is_platform_entry(server);
    if parts.tools.entries.iter().any(|tool| is_platform_entry(tool.node)) {
        return true;
    }
    let top = Top::of_node(root);
    if top.has_any(FOREIGN_KEYS) || has_sub_agent_tools(root) {
        return false;
    }
    let is_markdown = definition.document.format() == Format::Markdown;
    let has_words = root.items_of("tools").any(|tool| tool.as_str().is_some_and(|name| !name.contains(['.', '/'])));
    let is_complete = !is_markdown
        && !has_words
        && top.get("name").is_some()
        && top.has_any(&["system", "tools", "mcp_servers", "multiagent"]);
    let (own, other) = top.own_and_other_keys(FileKind::Agent);
    parts.servers.entries.iter().any(|server| is_server(server.node))
        || (top.has_claude() && (is_named || is_complete) && !top.has_any(RIVAL_KEYS) && own >= other)
}

/// For a file that does not parse.
fn mentions_platform(document: &Document, top: &Top<'_>) -> bool {
    let data = &document.text()[document.data_span().range()];
    let has_key = |key: &str| data.lines().any(|line| line.trim_start_matches([' ', '\t', '"']).starts_with(key));
    let has_toolset = data.contains(MCP_TOOLSET) || data.contains(BUILT_IN_TOOLSET);
    let has_claude = data.contains(": claude-") || data.contains(": \"claude-");
    !top.has_any(FOREIGN_KEYS)
        && ((has_key("model") && (has_toolset || has_key("mcp_servers") || has_claude))
            || (has_key("environment_id") && has_key("agent")))
}

pub(super) fn evidence(source: Source<'_>, kind: FileKind, definitions: &[Definition]) -> Evidence {
    let document = source.document;
    let has_suffix = files::file_stem(source.path()).to_ascii_lowercase().ends_with(".agent");
    let named_as = kind::ant_kind(source).or(has_suffix.then_some(FileKind::Agent));
    let is_prose = document.format() == Format::Markdown && !document.has_front_matter() && document.error().is_none();
    let by_content = document.root().and_then(kind::by_content);
    let is_shown = match kind {
        FileKind::Lock | FileKind::Settings | FileKind::Given => return Evidence::None,
        _ if is_prose => return Evidence::None,
        _ if document.error().is_some() => mentions_platform(document, &Top::of(document)),
        FileKind::Agent | FileKind::Part | FileKind::Collection => {
            definitions.iter().any(|definition| shows_agent(definition, named_as == Some(FileKind::Agent)))
        }
        FileKind::Environment | FileKind::Deployment | FileKind::Session => by_content.is_some(),
        FileKind::Vault => by_content.is_some() && named_as == Some(kind),
        FileKind::Fragment | FileKind::Credential | FileKind::MemoryStore => false,
    };
    match named_as {
        _ if is_shown => Evidence::Content,
        // One that nothing includes yet. The Messages API has such entries too, so it takes a project around it.
        _ if kind == FileKind::Fragment && includes::entries(document).any(is_own_entry) => Evidence::Name,
        Some(kind)
            if Top::of(document).is_foreign(kind, document.format())
                || document.root().is_some_and(has_sub_agent_tools) =>
        {
            Evidence::Foreign
        }
        Some(_) => Evidence::Name,
        None => Evidence::None,
    }
}

/// Whether a file is a definition, a part of one, or a request to the platform. No other is ever rewritten.
pub(crate) fn is_ours(source: Source<'_>) -> bool {
    let (Some(root), kind) = (source.document.root(), FileKind::of(source)) else { return false };
    let is_entry =
        |entry: Node<'_>| is_platform_entry(entry) || matches!(entry.text_of("type"), Some("url" | "custom"));
    let top = Top::of_node(root);
    matches!(evidence(source, kind, &Definition::all_in(source, kind)), Evidence::Content | Evidence::Name)
        || (top.has_claude()
            && top.get("name").is_some()
            && !top.is_foreign(kind, source.document.format())
            && !has_sub_agent_tools(root))
        || (root.kind() == Kind::Map && is_entry(root))
        || root.items().any(is_entry)
        || kind == FileKind::Credential
}

/// The parts of the tree that are known to be an `ant` project. All paths here are full ones.
#[derive(Default)]
pub(super) struct Territory {
    homes: HashSet<String>,
    above_homes: HashSet<String>,
}

/// The folder that a file's project starts in: above `agents/` and its like, else the file's own.
fn home(path: &str) -> &str {
    let folder = files::folder_of(path);
    if kind::of_folder(files::file_name(folder)).is_some() { files::folder_of(folder) } else { folder }
}

impl Territory {
    pub fn claim(&mut self, path: &str) {
        if !self.homes.contains(home(path)) {
            self.homes.insert(home(path).to_owned());
            self.above_homes.extend(files::ancestors(home(path)).map(str::to_owned));
        }
    }

    /// At, above or beneath a known home, and not merely beside one.
    pub fn holds(&self, path: &str) -> bool {
        self.above_homes.contains(home(path)) || files::ancestors(home(path)).any(|folder| self.homes.contains(folder))
    }
}
