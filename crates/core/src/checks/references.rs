//! Servers and toolsets name each other, once each.

use std::collections::HashSet;

use mcpform_yaml::{Node, Op};
use serde_json::json;

use super::{Check, repeats};
use crate::edit::{Change, entries};
use crate::model::Access;
use crate::model::parts::Entry;
use crate::shape::agent::{MAX_SERVERS, MAX_TOOLS};
use crate::text::{is_made_of, is_typo_of, shown};
use crate::{Location, Rule, Severity};

pub(super) const RULES: &[&Rule] = &[
    &TOO_MANY_SERVERS, &TOO_MANY_TOOLS, &DUPLICATE_SERVER_NAME, &ODD_SERVER_NAME, &UNREFERENCED_SERVER,
    &DANGLING_TOOLSET, &DUPLICATE_TOOLSET,
];

pub(super) const ONE_SERVER: &str = "mcp_servers:\n  - { type: url, name: docs, url: https://mcp.example.com }\ntools:\n  - { type: mcp_toolset, mcp_server_name: docs }\n";

static TOO_MANY_SERVERS: Rule = Rule {
    id: "too-many-servers",
    explanation: "An agent has 20 servers at most, included ones counted. Give the others to a delegate.",
    source: "MCP connector docs",
    bad: "mcp_servers:\n{21 times}  - { type: url, name: s{n}, url: https://s{n}.example.com }\ntools:\n{21 times}  - { type: mcp_toolset, mcp_server_name: s{n} }\n",
    good: "mcp_servers:\n{20 times}  - { type: url, name: s{n}, url: https://s{n}.example.com }\ntools:\n{20 times}  - { type: mcp_toolset, mcp_server_name: s{n} }\n",
    ..Rule::ERROR
}.declared();

static TOO_MANY_TOOLS: Rule = Rule {
    id: "too-many-tools",
    explanation: "`tools` has 256 entries at most. Whether the tools inside a toolset count is not stated, so more than 256 configured tools is a note.",
    source: "Custom tools docs; Python SDK",
    bad: "tools:\n{257 times}  - { type: custom, name: t{n}, description: A tool., input_schema: { type: object } }\n",
    good: "tools:\n{256 times}  - { type: custom, name: t{n}, description: A tool., input_schema: { type: object } }\n",
    ..Rule::ERROR
}.declared();

static DUPLICATE_SERVER_NAME: Rule = Rule {
    id: "duplicate-server-name",
    explanation: "Toolsets find their server by name, so names are unique. Names that differ only in case or outer spaces are a note: the platform does not say whether those count.",
    source: "MCP connector docs",
    bad: "mcp_servers:\n  - { type: url, name: docs, url: https://a.example.com }\n  - { type: url, name: docs, url: https://b.example.com }\ntools:\n  - { type: mcp_toolset, mcp_server_name: docs }\n",
    good: ONE_SERVER,
    ..Rule::ERROR
}.declared();

static ODD_SERVER_NAME: Rule = Rule {
    id: "odd-server-name",
    explanation: "The platform does not say which characters a server's name may hold. Letters, digits, `_` and `-` are what its examples use.",
    source: "Not stated",
    bad: "mcp_servers:\n  - { type: url, name: my docs, url: https://mcp.example.com }\ntools:\n  - { type: mcp_toolset, mcp_server_name: my docs }\n",
    good: ONE_SERVER,
    ..Rule::WARNING
}.declared();

static UNREFERENCED_SERVER: Rule = Rule {
    id: "unreferenced-server",
    explanation: "Every server needs an `mcp_toolset`. If only a delegate should use the server, remove it here or add a toolset that is off.",
    source: "MCP connector docs",
    api_wording: &["mcp_servers [x] declared but no mcp_toolset in tools references them"],
    bad: "mcp_servers:\n  - { type: url, name: docs, url: https://mcp.example.com }\n",
    good: ONE_SERVER,
    ..Rule::ERROR
}.declared();

static DANGLING_TOOLSET: Rule = Rule {
    id: "dangling-toolset",
    explanation: "An `mcp_toolset` names a server that `mcp_servers` does not declare.",
    source: "MCP connector docs",
    api_wording: &["references server \"x\" which is not defined in mcp_servers"],
    bad: "mcp_servers:\n  - { type: url, name: docs, url: https://mcp.example.com }\ntools:\n  - { type: mcp_toolset, mcp_server_name: doc }\n",
    good: ONE_SERVER,
    ..Rule::ERROR
}.declared();

static DUPLICATE_TOOLSET: Rule = Rule {
    id: "duplicate-toolset",
    explanation: "A server has one toolset, and so do the built-in tools.",
    source: "Reported as a 400",
    api_wording: &["each MCP server may have at most one mcp_toolset"],
    bad: "mcp_servers:\n  - { type: url, name: docs, url: https://mcp.example.com }\ntools:\n  - { type: mcp_toolset, mcp_server_name: docs }\n  - { type: mcp_toolset, mcp_server_name: docs }\n",
    good: ONE_SERVER,
    ..Rule::ERROR
}.declared();

pub(super) fn check(check: &mut Check<'_>) {
    counts(check);
    server_names(check);
    let agent = check.agent;
    let toolsets = agent.toolsets.iter().filter(|toolset| toolset.server.is_none() || toolset.server_name().is_some());
    for (again, first) in
        repeats(toolsets.map(|toolset| (toolset.server_name(), name_node(check.toolset_node(toolset)))))
    {
        let message = match again.key().map(Node::text) {
            Some("mcp_server_name") => format!("{} has a second toolset", shown(again.text())),
            _ => "There is a second built-in toolset".to_owned(),
        };
        let first = Location::of(first);
        check
            .add(&DUPLICATE_TOOLSET, again, message)
            .help("The API takes one. Move this one's settings to the first.")
            .related(first, "the first");
    }
    if check.kind.lists_parts() {
        let misspelt = dangling_toolsets(check);
        unreferenced_servers(check, &misspelt);
    }
}

/// What names an entry.
pub(super) fn name_node(entry: Node<'_>) -> Node<'_> {
    ["mcp_server_name", "name", "type"].iter().find_map(|key| entry.get(key)).unwrap_or(entry)
}

/// For what is wrong with the agent as a whole, and not with a file that it includes.
fn own_node<'a>(entry: &Entry<'a>) -> Node<'a> {
    entry.include.unwrap_or(name_node(entry.node))
}

fn counts(check: &mut Check<'_>) {
    let (servers, tools) = (&check.parts.servers.entries, &check.parts.tools.entries);
    if let Some(extra) = servers.get(MAX_SERVERS) {
        let message = format!("There are {} servers, and the limit is {MAX_SERVERS}", servers.len());
        check
            .add(&TOO_MANY_SERVERS, own_node(extra), message)
            .help("The API refuses the agent. Remove some, or give them to a delegate.");
    }
    let enabled = |toolset: &crate::model::Toolset| {
        toolset
            .configs
            .values()
            .filter(|config| config.settings.or(toolset.inherited()).access() != Access::Off)
            .count()
    };
    let configured = check.agent.custom_tools.len() + check.agent.toolsets.iter().map(enabled).sum::<usize>();
    if let Some(extra) = tools.get(MAX_TOOLS) {
        let message = format!("`tools` has {} entries, and the limit is {MAX_TOOLS}", tools.len());
        check.add(&TOO_MANY_TOOLS, own_node(extra), message).help("The API refuses the agent.");
    } else if let Some(key) =
        check.definition.root().and_then(|root| root.get("tools")?.key()).filter(|_| configured > MAX_TOOLS)
    {
        let help = format!("Cannot tell whether they count towards the limit of {MAX_TOOLS}.");
        check
            .add(&TOO_MANY_TOOLS, key, format!("{configured} tools are turned on by name"))
            .severity(Severity::Note)
            .help(help);
    }
}

fn server_names(check: &mut Check<'_>) {
    let names = check
        .agent
        .servers
        .iter()
        .enumerate()
        .filter_map(|(index, server)| Some((server.name.get()?, name_node(check.server_node(index)))));
    let names: Vec<_> = names.filter(|(name, _)| !name.is_empty()).collect();
    let exact = repeats(names.iter().copied());
    let is_exact: HashSet<usize> = exact.iter().map(|(again, _)| again.span().start).collect();
    for (again, first) in exact {
        let first = Location::of(first);
        let problem =
            check.add(&DUPLICATE_SERVER_NAME, again, format!("Two servers are named {}", shown(again.text())));
        problem.help("The API refuses the agent. Give each its own name and toolset.").related(first, "the first");
    }
    for (again, first) in repeats(names.iter().map(|(name, node)| (name.trim().to_lowercase(), *node))) {
        if !is_exact.contains(&again.span().start) {
            let (message, first) = (
                format!("{} and {} differ only in case or spaces", shown(again.text()), shown(first.text())),
                Location::of(first),
            );
            check
                .add(&DUPLICATE_SERVER_NAME, again, message)
                .severity(Severity::Note)
                .help("Cannot tell whether the API takes them as one name.")
                .related(first, "the other");
        }
    }
    let is_odd = |name: &str| !is_made_of(name, b"_-");
    for (name, node) in names
        .into_iter()
        .filter(|(name, _)| is_odd(name) && !name.trim().is_empty() && !crate::placeholders::is_templated(name))
    {
        let help = "The platform does not say that it takes them. Letters, digits, `_` and `-` are safe.";
        check.add(&ODD_SERVER_NAME, node, format!("The name {} has unusual characters", shown(name))).help(help);
    }
}

/// Returns the servers that a dangling toolset plainly means, so that one typo is one problem.
fn dangling_toolsets(check: &mut Check<'_>) -> HashSet<usize> {
    let agent = check.agent;
    let mut misspelt = HashSet::new();
    if agent.has_unread_servers || check.settings.skips("mcp_servers") {
        return misspelt;
    }
    for toolset in agent.toolsets_without_server().into_iter().map(|index| &agent.toolsets[index]) {
        let Some(name) = toolset.server_name().filter(|name| !name.is_empty()) else { continue };
        let (entry, node) = (check.toolset_node(toolset), name_node(check.toolset_node(toolset)));
        // A server that has a toolset could not take a second, so the free ones come first.
        let names = |is_free: bool| {
            agent
                .servers
                .iter()
                .filter(move |server| server.toolset.is_none() == is_free)
                .filter_map(|server| server.name.get())
        };
        let closest = check
            .closest(name, names(true), 1)
            .pop()
            .or_else(|| check.closest(name, names(false), 1).pop())
            .map(|(name, _)| name);
        let meant = closest.filter(|closest| is_typo_of(name, closest)).and_then(|closest| agent.server_named(closest));
        let meant_span = meant
            .filter(|index| agent.servers[*index].toolset.is_none())
            .map(|index| Location::of(name_node(check.server_node(index))));
        misspelt.extend(meant);
        let problem = check.add(&DANGLING_TOOLSET, node, format!("No server is named {}", shown(name)));
        match closest {
            Some(closest) => problem
                .help(format!("The API refuses a toolset without its server. The closest name is {}.", shown(closest))),
            None => {
                problem.help("The API refuses a toolset without its server. Add the server, or remove the toolset.")
            }
        };
        if let Some(free) = closest.filter(|closest| names(true).any(|free| free == *closest)) {
            let gain = toolset.has_tools().then(|| format!("lets its tools {}", toolset.highest().effect()));
            problem.choice(format!("Change to {}", shown(free)), Op::Set(node.path(), json!(free))).gaining(gain);
        }
        match meant_span {
            Some(span) => problem.related(span, "probably this server"),
            None => problem.choice("Remove the toolset", Op::Remove(entry.path())),
        };
    }
    misspelt
}

fn unreferenced_servers(check: &mut Check<'_>, misspelt: &HashSet<usize>) {
    let agent = check.agent;
    if agent.has_unread_tools || check.settings.skips("tools") {
        return;
    }
    for (index, server) in
        agent.servers.iter().enumerate().filter(|(index, server)| server.toolset.is_none() && !misspelt.contains(index))
    {
        let Some(name) = server.name.get().filter(|name| !name.is_empty()) else { continue };
        let (entry, tools) = (&check.parts.servers.entries[index], check.definition.path.key("tools"));
        let add = |default| Change::Ops(vec![Op::Append(tools.clone(), entries::toolset_value(name, default))]);
        let problem = check.add(&UNREFERENCED_SERVER, own_node(entry), format!("{} has no toolset", shown(name)));
        problem.help("The API refuses a server that no `mcp_toolset` names. A toolset that is off grants nothing.");
        problem.offer("Add a toolset that is off", false, add(Access::Off));
        if entry.include.is_none() {
            problem.choice("Remove the server", Op::Remove(entry.node.path()));
        }
        problem.offer("Add a toolset that asks", false, add(Access::Ask));
    }
}
