//! The forms' commands, as a script asks for them. A form only offers what makes sense, and a script can ask for anything.

use super::rename::refuse_broken_user;
use super::tools::DefaultChange;
use super::{Command, Plan, ServerChange, ToolsetChange, ToolsetName};
use crate::edit::Refusal;
use crate::files::file_stem;
use crate::kind::FileKind;
use crate::model::{Access, Agent, Toolset, built_in_tools};
use crate::project::DefinitionId;
use crate::settings::policy::{BUILT_IN, OTHER_TOOLS};
use crate::text::{counted, distinct, listed, shown};
use crate::tool_list::is_plausible_tool_name;
use crate::{Analysis, FileId, usage};

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Add {
        name: String,
        url: String,
    },
    Remove {
        name: String,
    },
    Rename {
        old: String,
        new: String,
    },
    /// `server` may be `BUILT_IN`, and `tool` may be `OTHER_TOOLS`.
    Set {
        server: String,
        tool: String,
        level: Access,
    },
}

/// Why a request is not carried out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Denial {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("This is a file of kind `{}`, which has no servers or tools.", .0.name())]
    WrongKind(FileKind),
    #[error(
        "This file holds several agents, or one under a key, and only an agent at the top of its file can be edited."
    )]
    Collection,
    #[error("This file has no server named {}. It has {}.", shown(.0), if .1.is_empty() { "none".into() } else { all(.1) })]
    NoSuchServer(String, Vec<String>),
    #[error("Several servers are named {}. Mend that first.", shown(.0))]
    Namesakes(String),
    #[error("{} has no toolset in this file or its includes.", shown(.0))]
    NoToolset(String),
    #[error("This agent has no built-in toolset. Add one first, by setting the tool `*` of `built-in`.")]
    NoBuiltIn,
    #[error("{} is no built-in tool. Those are {}.", shown(.0), listed(built_in_tools(), "and"))]
    NoSuchBuiltIn(String),
    #[error("{} is not a tool's name. Name one tool, or write `*` for the default.", shown(.0))]
    NoToolName(String),
    #[error("This would also change {}, through {}.", counted(.agents.len(), "other agent"), all(.files))]
    Shared { files: Vec<String>, agents: Vec<FileId> },
}

fn all(names: &[String]) -> String {
    listed(names.iter().map(String::as_str), "and")
}

impl Request {
    pub fn plan(&self, analysis: &Analysis, file: &FileId) -> Result<Plan, Denial> {
        let subject = analysis.subject(&DefinitionId::first_in(file.clone()), None).ok_or(Refusal::Gone)?;
        let definition = subject.definition();
        match subject.reading.kind {
            _ if definition.document.error().is_some() => {
                return Err(Refusal::from(mcpform_yaml::Refusal::Syntax).into());
            }
            FileKind::Collection => return Err(Denial::Collection),
            kind if !kind.has_tools() => return Err(Denial::WrongKind(kind)),
            _ => {}
        }
        let Some(command) = self.command(&definition.agent)? else { return Ok(Plan::default()) };
        command.check_final(definition)?;
        Ok(command.plan(definition, subject.tool_lists(), analysis)?)
    }

    /// `None` if there is nothing to do.
    fn command(&self, agent: &Agent) -> Result<Option<Command>, Denial> {
        let on_server =
            |name: &str, change| match agent.servers.iter().filter(|server| server.name.get() == Some(name)).count() {
                0 => Err(no_such_server(agent, name)),
                1 => Ok(Some(Command::Server(name.into(), change))),
                _ => Err(Denial::Namesakes(name.to_owned())),
            };
        match self {
            Self::Add { name, url } => {
                Ok(Some(Command::AddServer { name: name.clone(), url: url.clone(), takes_waiting_toolset: false }))
            }
            Self::Remove { name } => on_server(name, ServerChange::Remove),
            Self::Rename { new, .. } if new.trim().is_empty() => Err(Refusal::NoName.into()),
            Self::Rename { old, new } => on_server(old, ServerChange::Rename(new.clone())),
            Self::Set { server, tool, level } => set(agent, server, tool, *level),
        }
    }
}

fn no_such_server(agent: &Agent, name: &str) -> Denial {
    let names = distinct(agent.servers.iter().filter_map(|server| server.name.get()));
    Denial::NoSuchServer(name.to_owned(), names.into_iter().map(str::to_owned).collect())
}

fn set(agent: &Agent, server: &str, tool: &str, level: Access) -> Result<Option<Command>, Denial> {
    let (is_built_in, is_default) = (server == BUILT_IN, tool == OTHER_TOOLS);
    let is_meant =
        |toolset: &&Toolset| if is_built_in { toolset.server.is_none() } else { toolset.server_name() == Some(server) };
    let toolset = agent.toolsets.iter().find(is_meant);
    let is_known = is_default || toolset.is_some_and(|toolset| toolset.configs.contains_key(tool));
    match toolset {
        _ if !is_known && is_built_in && !built_in_tools().contains(&tool) => Err(Denial::NoSuchBuiltIn(tool.into())),
        _ if !is_known && (tool.is_empty() || !is_plausible_tool_name(tool)) => Err(Denial::NoToolName(tool.into())),
        // The level that was asked for could not be promised.
        Some(toolset) if toolset.is_unreadable => Err(Refusal::UnreadableToolset.into()),
        Some(_) => {
            let name = if is_built_in { ToolsetName::BuiltIn } else { ToolsetName::Server(server.into()) };
            let change = if is_default {
                ToolsetChange::Default(DefaultChange::Level(level))
            } else {
                ToolsetChange::SetTool(tool.to_owned(), level)
            };
            Ok(Some(Command::Toolset(name, change)))
        }
        None if agent.has_unread_tools => Err(Refusal::ToolsetMayBeIncluded.into()),
        None if is_built_in && is_default => Ok(Some(Command::AddBuiltIn(level))),
        None if is_built_in && level == Access::Off => Ok(None),
        None if is_built_in => Err(Denial::NoBuiltIn),
        None if agent.server_named(server).is_some() => Err(Denial::NoToolset(server.to_owned())),
        None => Err(no_such_server(agent, server)),
    }
}

/// For an edit of `file` that is meant for that agent alone. `changed` is every file that it rewrites.
pub fn refuse_sharing(analysis: &Analysis, file: &FileId, changed: &[FileId]) -> Result<(), Denial> {
    let (mut files, mut agents) = (Vec::new(), Vec::new());
    for path in changed {
        let others: Vec<FileId> = usage::agents_reached(analysis, path).filter(|agent| agent != file).collect();
        files.extend((!others.is_empty()).then(|| path.to_string()));
        agents.extend(others);
    }
    if !agents.is_empty() {
        return Err(Denial::Shared { files, agents: usage::distinct_files(&agents) });
    }
    // An agent that does not parse is not among a file's includers.
    let is_fragment =
        |path: &&FileId| analysis.project.files.get(*path).is_some_and(|one| one.kind() == FileKind::Fragment);
    let stems: Vec<&str> = changed.iter().filter(is_fragment).map(|path| file_stem(path)).collect();
    Ok(refuse_broken_user(&analysis.project, &stems)?)
}
