//! What a form, a flag or an editor can ask for. A command is plain data that names things by name.

pub mod agent;
pub mod bulk;
mod bulk_edits;
mod custom_tools;
mod effect;
pub mod fields;
mod lists;
mod move_url;
mod name;
mod plan;
mod rename;
mod rename_in_settings;
mod request;
mod servers;
pub mod tools;
pub mod web_tools;

use mcpform_yaml::{Document, Path};

use crate::Analysis;
use crate::edit::{Change, Refusal, comments};
use crate::grants::ToolLists;
use crate::import::{self, Candidate};
use crate::model::{Access, Definition, Place};
use crate::text::shown;
pub use agent::AgentChange;
pub use custom_tools::{CustomToolChange, input_schema};
pub use effect::Effect;
pub use lists::typed_hosts;
pub use move_url::{Move, MoveUrl, Replacement};
pub use name::{Name, ToolsetName};
pub use plan::{Edit, Plan, Rewrite};
pub use request::{Denial, Request, refuse_sharing};
pub use servers::{ServerChange, takes_servers, takes_toolsets, waiting_grant};
pub use tools::ToolsetChange;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Agent(AgentChange),
    /// With a toolset in which every tool asks. One that is waiting for this name and grants more is taken only if asked.
    AddServer {
        name: String,
        url: String,
        takes_waiting_toolset: bool,
    },
    /// With its tools set as chosen, in a new toolset or one that is waiting for this name.
    AddServerAs {
        name: String,
        url: String,
        choice: bulk::Choice,
    },
    Import(Vec<Candidate>),
    Server(Name, ServerChange),
    /// With every tool at this level.
    AddBuiltIn(Access),
    Toolset(ToolsetName, ToolsetChange),
    /// Sets all the tools of the server with this name. One that has no toolset gets one.
    Bulk(String, bulk::Choice),
    AddCustomTool,
    CustomTool(Name, CustomToolChange),
    /// One of `fields::of`, to what was typed or chosen.
    SetField(Path, String),
    /// Adds to an environment's `allowed_hosts`.
    AdmitHost(String),
    /// Silences a rule at one place of the text.
    Ignore {
        offset: usize,
        rule: String,
    },
}

/// The definition that a command is about, and the project around it.
#[derive(Clone, Copy)]
struct Scope<'a> {
    definition: &'a Definition,
    analysis: &'a Analysis,
}

impl Scope<'_> {
    /// Takes entries from this agent alone. An included one leaves with its include, and the shared file stays.
    fn remove(self, places: &[&Place]) -> Result<Vec<Edit>, Refusal> {
        let (definition, parts) = (self.definition, self.definition.parts());
        let removal = |place: &&Place| {
            let includes = parts.servers.entries.iter().chain(&parts.tools.entries).filter_map(|entry| entry.include);
            let brought = includes.filter(|include| include.path() == place.path).count();
            let is_shared =
                |file| self.analysis.project.files.get(file).is_some_and(|member| member.includers.len() > 1);
            let (document, path) = match &place.file {
                Some(file) if brought > places.iter().filter(|other| other.path == place.path).count() => {
                    if is_shared(file) || place.home == Path::ROOT {
                        return Err(Refusal::SharedWithOthers(file.to_string()));
                    }
                    (definition.holder(place), &place.home)
                }
                _ if place.path == Path::ROOT => return Err(Refusal::OnlyEntry),
                _ => (&definition.document, &place.path),
            };
            Ok(Edit::new(document, Change::remove(path.clone())))
        };
        places.iter().map(removal).collect()
    }
}

impl Command {
    /// `analysis` says who else uses the files. It may be empty for a file that stands alone.
    pub fn plan(&self, definition: &Definition, lists: &ToolLists, analysis: &Analysis) -> Result<Plan, Refusal> {
        let (document, agent) = (&*definition.document, &definition.agent);
        let (scope, mut gain) = (Scope { definition, analysis }, None);
        let own = |change| vec![Edit::new(document, change)];
        let edits = match self {
            _ if document.error().is_some() => return Err(mcpform_yaml::Refusal::Syntax.into()),
            Self::Ignore { offset, rule } => own(comments::ignore(document, *offset, rule)?),
            _ if definition.path != Path::ROOT => return Err(Refusal::Nested),
            Self::Agent(change) => own(change.plan(document)?),
            Self::AddServer { name, url, takes_waiting_toolset } => {
                own(servers::add(definition, name.trim(), url.trim(), *takes_waiting_toolset)?)
            }
            Self::AddServerAs { name, url, choice } => {
                let (name, url) = (name.trim(), url.trim());
                let mut edits = own(Change::Ops(vec![servers::declare(definition, name, url)?]));
                edits.extend(bulk_edits::plan(scope, name, choice, analysis.tool_list_at(url))?);
                edits
            }
            Self::Import(_) | Self::AddBuiltIn(_) | Self::AddCustomTool if !definition.kind.lists_parts() => {
                return Err(Refusal::NoAgent);
            }
            Self::Import(candidates) => own(import::add(agent, candidates)?),
            Self::Server(name, change) => return change.plan(scope, name.server_in(agent)?),
            Self::AddBuiltIn(level) => own(tools::add_built_in(*level)),
            Self::Toolset(name, change) => change.plan(scope, name.toolset_in(agent)?)?,
            Self::Bulk(server, choice) => bulk_edits::plan(scope, server, choice, lists.get(server))?,
            Self::AddCustomTool => own(custom_tools::add(agent)),
            Self::CustomTool(name, change) => change.plan(scope, name.custom_tool_in(agent)?)?,
            Self::SetField(path, text) => {
                let change;
                (change, gain) = fields::set(&analysis.project, definition, path, text)?;
                own(change)
            }
            Self::AdmitHost(host) => {
                gain = Some(format!("This lets every session in this environment reach {}.", shown(host)));
                own(fields::admit_host(definition, host)?)
            }
        };
        Ok(Plan { gain, ..Plan::of(analysis, edits) })
    }

    /// For a command that is planned anew at each keystroke. A duplicate name is allowed while typing and refused at the
    /// end, since afterwards nothing would say whose toolset is whose.
    pub fn check_final(&self, definition: &Definition) -> Result<(), Refusal> {
        let Self::Server(name, ServerChange::Rename(new)) = self else { return Ok(()) };
        let own = name.server_in(&definition.agent)?;
        let mut others = definition.agent.servers.iter().enumerate().filter(|(index, _)| *index != own);
        if others.any(|(_, other)| other.name.get() == Some(new)) {
            Err(Refusal::NameTaken(new.clone()))
        } else {
            Ok(())
        }
    }
}

fn remove_if_there(document: &Document, path: Path) -> Change {
    if document.root().and_then(|root| root.at(&path)).is_some() { Change::remove(path) } else { Change::NONE }
}
