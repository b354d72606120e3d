//! A server and its toolset come and go together.

use mcpform_yaml::{Kind, Op, Path};
use serde_json::Value;

use super::{Edit, Plan, Scope, rename};
use crate::connect::UrlFault;
use crate::edit::entries::{server_value, toolset_value};
use crate::edit::{Change, Refusal, comments};
use crate::model::{Access, Agent, Definition, Server, Toolset};
use crate::shape::agent::MAX_SERVERS;

#[derive(Clone, Debug, PartialEq)]
pub enum ServerChange {
    Rename(String),
    SetUrl(String),
    Remove,
    MarkPublic,
    UnmarkPublic,
}

impl ServerChange {
    pub(super) fn plan(&self, scope: Scope<'_>, index: usize) -> Result<Plan, Refusal> {
        let (definition, agent) = (scope.definition, &scope.definition.agent);
        let (server, entry) = (&agent.servers[index], definition.parts().servers.entries[index]);
        let in_holder = |change| Ok(vec![Edit::new(definition.holder(&server.place), change)]);
        let edits = match self {
            Self::Rename(name) => return rename::plan(scope.analysis, definition, index, name),
            Self::Remove => {
                refuse_unseen_toolset(definition, server)?;
                let toolsets = own_toolsets(agent, index).map(|toolset| &toolset.place);
                scope.remove(&[&server.place].into_iter().chain(toolsets).collect::<Vec<_>>())
            }
            Self::SetUrl(url) => in_holder(Change::set(server.place.home.key("url"), url.as_str())),
            Self::MarkPublic => in_holder(comments::mark_public(entry.node)?),
            Self::UnmarkPublic => {
                let marked = entry.include.into_iter().chain([entry.node]);
                marked.map(|node| Ok(Edit::new(node.document(), comments::unmark_public(node)?))).collect()
            }
        };
        Ok(Plan::of(scope.analysis, edits?))
    }
}

pub(super) fn refuse_unseen_toolset(definition: &Definition, server: &Server) -> Result<(), Refusal> {
    let may_have_one = server.toolset.is_none() && definition.agent.has_unread_tools && !definition.includes.is_empty();
    if may_have_one { Err(Refusal::ToolsetMayBeIncluded) } else { Ok(()) }
}

/// Whether this file has a list that a server with a URL can join.
pub fn takes_servers(definition: &Definition) -> bool {
    let (agent, is_list) = (&definition.agent, definition.root().is_some_and(|root| root.kind() == Kind::List));
    let has_list =
        definition.kind.lists_parts() || (is_list && (!agent.servers.is_empty() || agent.toolsets.is_empty()));
    has_list && !definition.is_bedrock
}

/// The most that a toolset with no server would grant to a server of this name, if that is more than asking.
pub fn waiting_grant(agent: &Agent, name: &str) -> Option<Access> {
    let waiting = agent.toolsets.iter().filter(|toolset| toolset.server_name() == Some(name));
    waiting.map(Toolset::highest).max().filter(|level| *level > Access::Ask && agent.server_named(name).is_none())
}

pub(super) fn refuse_waiting_grant(agent: &Agent, name: &str) -> Result<(), Refusal> {
    waiting_grant(agent, name).map_or(Ok(()), |level| Err(Refusal::WaitingToolset(name.to_owned(), level)))
}

fn list_path(definition: &Definition, key: &str) -> Path {
    if definition.kind.lists_parts() { Path::of(key) } else { Path::ROOT }
}

/// Adds the server alone.
pub(super) fn declare(definition: &Definition, name: &str, url: &str) -> Result<Op, Refusal> {
    let agent = &definition.agent;
    if !takes_servers(definition) {
        return Err(Refusal::NoServerList);
    } else if name.is_empty() {
        return Err(Refusal::NoName);
    } else if agent.server_named(name).is_some() {
        return Err(Refusal::NameTaken(name.to_owned()));
    } else if agent.servers.len() >= MAX_SERVERS {
        return Err(Refusal::NoRoom { left: 0 });
    } else if let Some(fault) = UrlFault::of(url) {
        return Err(Refusal::BadUrl(fault));
    }
    Ok(Op::Append(list_path(definition, "mcp_servers"), server_value(name, url)))
}

/// Whether a toolset can join this file. A list of servers stays one.
pub fn takes_toolsets(definition: &Definition) -> bool {
    definition.kind.lists_parts() || (takes_servers(definition) && !definition.agent.toolsets.is_empty())
}

pub(super) fn append_toolset(definition: &Definition, toolset: Value) -> Option<Op> {
    takes_toolsets(definition).then(|| Op::Append(list_path(definition, "tools"), toolset))
}

pub(super) fn add(
    definition: &Definition,
    name: &str,
    url: &str,
    takes_waiting_toolset: bool,
) -> Result<Change, Refusal> {
    let agent = &definition.agent;
    if !takes_waiting_toolset {
        refuse_waiting_grant(agent, name)?;
    }
    let mut ops = vec![declare(definition, name, url)?];
    // A toolset that was waiting for this server becomes its own.
    if agent.toolset_named(name).is_none() {
        ops.extend(append_toolset(definition, toolset_value(name, Access::Ask)));
    }
    Ok(Change::Ops(ops))
}

/// The toolsets that are this server's alone. One that a namesake shares stays where it is.
pub(super) fn own_toolsets(agent: &Agent, index: usize) -> impl Iterator<Item = &Toolset> {
    let server = &agent.servers[index];
    let namesakes: Vec<&Server> = agent.servers.iter().filter(|other| other.name == server.name).collect();
    let is_own = move |(position, toolset): &(usize, &Toolset)| match namesakes[..] {
        [_] => toolset.server_name().is_some() && toolset.server_name() == server.name.get(),
        _ => {
            server.toolset == Some(*position)
                && namesakes.iter().filter(|other| other.toolset == server.toolset).count() == 1
        }
    };
    agent.toolsets.iter().enumerate().filter(is_own).map(|(_, toolset)| toolset)
}
