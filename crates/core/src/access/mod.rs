//! Who can do what, across a project.

mod cell;
mod roster;
mod table;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use crate::connect::{Address, Environment};
use crate::files::FileId;
use crate::grants::{Endpoint, Grants, Group, GroupKind};
use crate::kind::FileKind;
use crate::model::Access;
use crate::project::{DefinitionId, Run};
use crate::read::check_syntax;
use crate::settings::policy::{BUILT_IN, OTHER_TOOLS};
use crate::text::{nearest, shown};
use crate::tool_list::Hint;
use crate::{Analysis, Location, Subject};
pub use cell::{Cell, Standing};
pub use roster::{GROUPS, group_of, roster, short_names};
pub use table::{Column, Row, Table};

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// A URL, a host, or a name that some agent gives the server.
    pub server: Option<String>,
    /// At `auto`, at `allow`, or at a level that cannot be read.
    pub is_unasked: bool,
    /// Not known to be read-only.
    pub writes: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tool {
    /// `OTHER_TOOLS` for all that are not named.
    pub name: String,
    pub level: Access,
    pub hint: Hint,
}

/// What one agent may do with one server, or with its built-in or custom tools.
#[derive(Clone, Debug, PartialEq)]
pub struct Holding {
    pub agent: DefinitionId,
    /// As this agent calls it.
    pub server: String,
    /// Normalized. `None` for the agent's own tools, and for a server that it does not declare.
    pub url: Option<String>,
    pub host: Option<String>,
    /// Among its agent's servers.
    pub position: Option<usize>,
    /// The whole of its toolset, and of its server's entry.
    pub places: Vec<Location>,
    /// Those that are off are left out.
    pub tools: Vec<Tool>,
    /// Where `tools` has `OTHER_TOOLS`: the tools that it leaves out, and that have less.
    pub exceptions: Vec<String>,
    pub has_list: bool,
    pub stages: Vec<Arc<str>>,
}

#[derive(Debug, Default)]
pub struct Agent {
    pub coordinators: BTreeSet<FileId>,
    pub deployments: BTreeSet<FileId>,
}

/// Where a kind of tool may go.
#[derive(Debug, Default)]
pub struct Reach {
    pub hosts: BTreeSet<String>,
    /// The agents for which nothing here confines it.
    pub anywhere: BTreeSet<FileId>,
}

#[derive(Debug, Default)]
pub struct Survey {
    pub agents: BTreeMap<DefinitionId, Agent>,
    pub holdings: Vec<Holding>,
    pub web: Reach,
    pub bash: Reach,
    /// What may grant more than is listed, each with its reason.
    pub unread: BTreeSet<(FileId, String)>,
}

#[derive(Debug, thiserror::Error)]
#[error("no agent has a server {}{}", shown(.wanted), .closest.as_deref().map_or(String::new(), |name| format!("; the closest is {}", shown(name))))]
pub struct NoSuchServer {
    wanted: String,
    closest: Option<String>,
}

impl Survey {
    pub fn of(analysis: &Analysis, filter: &Filter) -> Result<Self, NoSuchServer> {
        let mut survey = Self::default();
        let mut subjects = Vec::new();
        for (id, definition) in analysis.project.definitions().filter(|(id, _)| analysis.covers(&id.file)) {
            let runs = analysis.runs_of(&id).filter(|run| !run.conditions.is_out_of_stage);
            let runs = runs.filter(|_| definition.kind.lists_parts());
            subjects.extend(runs.filter_map(|run| Some((id.clone(), run, analysis.subject(&id, Some(run))?))));
            let broken = check_syntax(&definition.document).err().map(|error| error.to_string());
            let unknown = analysis.project.files[&id.file].reading.references[id.index].iter();
            let unknown = unknown.filter(|one| one.wanted == FileKind::Agent && one.target.is_none());
            let reasons =
                unknown.map(|one| format!("the agent {} has no file here", shown(one.written(&definition.document))));
            survey.unread.extend(reasons.chain(broken).map(|reason| (id.file.clone(), reason)));
        }
        let unreadable = analysis.project.unreadable.iter();
        survey.unread.extend(unreadable.map(|(file, error)| (file.clone(), error.to_string())));
        let grants: Vec<Grants<'_>> = subjects.iter().map(|(.., subject)| subject.grants()).collect();
        let urls = filter.server.as_deref().map(|wanted| urls_of(wanted, &grants)).transpose()?;
        for ((id, run, subject), grants) in subjects.iter().zip(&grants) {
            survey.add_agent(id, run, subject, grants);
            let own = grants.groups.iter().filter(|group| group.kind != GroupKind::Server).map(|group| (None, group));
            for (server, group) in grants.toolsets().into_iter().chain(own) {
                let key = server.map_or(label(group), |server| server.url);
                if urls.as_ref().is_none_or(|urls| urls.contains(key)) {
                    let is_it = |known: &Endpoint<'_>| server.is_some_and(|server| std::ptr::eq(server, known));
                    survey.add_tools(id, run, grants.servers.iter().position(is_it).zip(server), group, filter);
                }
            }
        }
        for ((id, run, _), grants) in subjects.iter().zip(&grants) {
            survey.add_reach(id, run, grants);
        }
        Ok(survey)
    }

    fn add_agent(&mut self, id: &DefinitionId, run: &Run, subject: &Subject, grants: &Grants<'_>) {
        let agent = self.agents.entry(id.clone()).or_default();
        agent.coordinators.extend(run.agents.first().filter(|lead| *lead != id).map(|lead| lead.file.clone()));
        agent.deployments.extend(run.deployment.clone());
        let reason = |node: &mcpform_yaml::Node<'_>| match node.as_str() {
            Some(text) => format!("{} cannot be read", shown(text)),
            None => "some of its servers or tools are of no known shape".to_owned(),
        };
        let unread = grants.unread_servers.iter().chain(&grants.unread_tools).map(reason);
        self.unread.extend(unread.map(|reason| (subject.definition().file(), reason)));
    }

    fn add_tools(
        &mut self,
        id: &DefinitionId,
        run: &Run,
        server: Option<(usize, &Endpoint<'_>)>,
        group: &Group<'_>,
        filter: &Filter,
    ) {
        let (position, server) = server.unzip();
        let named = group.tools().into_iter().map(|tool| (tool.name, tool.level, group.hint_of(&tool)));
        let all = named.chain(group.others.map(|level| (OTHER_TOOLS, level, Hint::Unstated)));
        let lowest = if filter.is_unasked { Access::Auto } else { Access::Ask };
        let (tools, left_out): (Vec<Tool>, _) = all
            .map(|(name, level, hint)| Tool { name: name.to_owned(), level, hint })
            .partition(|tool| tool.level >= lowest && !(filter.writes && tool.hint == Hint::ReadOnly));
        let exceptions = left_out
            .into_iter()
            .filter(|tool| group.others.is_some_and(|others| others >= lowest && tool.level < others));
        let (name, url) = (label(group), server.map(|server| server.url));
        let mut own = self.holdings.iter_mut().rev().take_while(|known| known.agent == *id);
        match own.find(|known| known.server == name && known.url.as_deref() == url && known.tools == tools) {
            Some(known) => known.stages.extend(run.stage.clone().filter(|stage| !known.stages.contains(stage))),
            None if tools.is_empty() => {}
            None => self.holdings.push(Holding {
                agent: id.clone(),
                server: name.to_owned(),
                url: url.map(str::to_owned),
                host: server.and_then(|server| server.host).map(str::to_owned),
                position,
                places: [Some(group.node), server.and_then(|server| server.node.parent())]
                    .into_iter()
                    .flatten()
                    .map(|node| Location { file: FileId::of(node.document()), span: node.span() })
                    .collect(),
                tools,
                exceptions: exceptions.map(|tool| tool.name).collect(),
                has_list: group.has_whole_list(),
                stages: run.stage.iter().cloned().collect(),
            }),
        }
    }

    /// Only for the tools that have passed the filter.
    fn add_reach(&mut self, id: &DefinitionId, run: &Run, grants: &Grants<'_>) {
        let start = self.holdings.partition_point(|holding| holding.agent < *id);
        let own = self.holdings[start..].iter().take_while(|holding| holding.agent == *id);
        let built_in = own.filter(|holding| holding.server == BUILT_IN && holding.url.is_none());
        let has = |name: &str| built_in.clone().any(|holding| holding.tools.iter().any(|tool| tool.name == name));
        for web in grants.web.iter().filter(|web| has(web.tool)) {
            self.web.hosts.extend(web.allowed.iter().map(|domain| domain.name.to_owned()));
            self.web.anywhere.extend(web.allowed.is_empty().then(|| id.file.clone()));
        }
        match &run.conditions.environment {
            _ if !has("bash") => {}
            Some(Environment::Limited { allowed_hosts, allow_mcp_servers }) => {
                let servers = grants.servers.iter().filter_map(|server| server.host).filter(|_| *allow_mcp_servers);
                self.bash.hosts.extend(allowed_hosts.iter().cloned().chain(servers.map(str::to_owned)));
            }
            _ => {
                self.bash.anywhere.insert(id.file.clone());
            }
        }
    }

    /// A sentence for each part of `unread` whose file is wanted.
    pub fn caveats(&self, is_wanted: impl Fn(&FileId) -> bool) -> impl Iterator<Item = String> {
        let wanted = self.unread.iter().filter(move |(file, _)| is_wanted(file));
        wanted.map(|(file, reason)| format!("There may be more in {}: {reason}.", shown(file)))
    }

    pub fn server_hosts(&self) -> BTreeSet<&str> {
        self.holdings.iter().filter_map(|holding| holding.host.as_deref().or(holding.url.as_deref())).collect()
    }
}

fn label<'a>(group: &Group<'a>) -> &'a str {
    match group.kind {
        GroupKind::Server => group.name,
        GroupKind::BuiltIn | GroupKind::Memory => BUILT_IN,
        GroupKind::Custom => "custom",
    }
}

/// A name stands for each URL that any agent gives that name, and for the toolsets that have no URL.
fn urls_of<'a>(wanted: &'a str, grants: &'a [Grants<'a>]) -> Result<HashSet<&'a str>, NoSuchServer> {
    let (address, servers) = (Address::from(wanted), || grants.iter().flat_map(|grants| &grants.servers));
    let is_meant = |server: &&Endpoint<'_>| {
        [Some(server.name), Some(server.written), server.host].contains(&Some(wanted))
            || server.url == address.normalized()
    };
    let mut urls: HashSet<&str> = servers().filter(is_meant).map(|server| server.url).collect();
    let labels = || grants.iter().flat_map(|grants| &grants.groups).map(label).chain([BUILT_IN]);
    urls.extend(labels().find(|name| *name == wanted));
    let closest = || nearest(wanted, labels().chain(servers().map(|server| server.url))).map(str::to_owned);
    if urls.is_empty() { Err(NoSuchServer { wanted: wanted.to_owned(), closest: closest() }) } else { Ok(urls) }
}
