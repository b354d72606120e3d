//! Who uses an included file, a server, an environment or a credential.

use std::sync::Arc;

use mcpform_yaml::Document;

use crate::connect::{Address, Comparison, Connection, Credential, Network, Vault, Verdict, bare_host};
use crate::kind::FileKind;
use crate::model::Server;
use crate::project::Run;
use crate::text::distinct;
use crate::{Analysis, FileId, Subject};

/// Sorted, with each once.
pub(crate) fn distinct_files<'a>(files: impl IntoIterator<Item = &'a FileId>) -> Vec<FileId> {
    distinct(files).into_iter().cloned().collect()
}

/// The agent of a run, then its delegates.
pub fn team(analysis: &Analysis, run: &Run) -> Vec<Subject> {
    run.agents.iter().filter_map(|agent| analysis.subject(agent, Some(run))).collect()
}

pub(crate) fn servers(subject: &Subject) -> impl Iterator<Item = (&Server, &Connection)> {
    subject.agent().servers.iter().zip(subject.connections())
}

/// Whether a server is at an address, as its URL is written or as it comes out.
pub(crate) fn is_at(address: &Address, server: &Server, connection: &Connection) -> bool {
    let url = server.url.or_empty();
    !url.is_empty() && (connection.address.normalized() == address.normalized() || url == address.written())
}

/// The environment file of a run: its deployment's own, or else its stage's unless a given one takes its place.
pub fn environment_file<'a>(analysis: &'a Analysis, run: &Run) -> Option<&'a Arc<Document>> {
    let deployment = run.deployment.as_ref().and_then(|file| analysis.project.files.get(file));
    let own = deployment.and_then(|member| member.reading.targets(0, FileKind::Environment).next());
    own.or_else(|| {
        analysis.stage_environment(run.stage.as_deref()).filter(|_| analysis.inputs.facts.environment.is_none())
    })
}

pub fn runs_in<'a>(analysis: &'a Analysis, environment: &'a str) -> impl Iterator<Item = &'a Run> {
    let is_in_it = move |run: &&Run| environment_file(analysis, run).is_some_and(|file| **file.name() == *environment);
    analysis.runs().iter().filter(is_in_it)
}

/// The agents that include a file, or run in it.
pub fn agents_using(analysis: &Analysis, file: &str) -> Vec<FileId> {
    let member = analysis.project.files.get(file);
    let may_be_environment = member.is_none_or(|member| member.kind() == FileKind::Environment);
    let runs: Vec<&Run> = if may_be_environment { runs_in(analysis, file).collect() } else { Vec::new() };
    let run = runs.into_iter().flat_map(|run| &run.agents);
    distinct_files(member.into_iter().flat_map(|member| &member.includers).chain(run).map(|agent| &agent.file))
}

/// The agents that an edit of a file changes: those that use it, and the one that it defines.
pub(crate) fn agents_reached(analysis: &Analysis, file: &FileId) -> impl Iterator<Item = FileId> {
    let is_agent = analysis.project.files.get(file).is_some_and(|member| member.kind().lists_parts());
    agents_using(analysis, file).into_iter().chain(is_agent.then(|| file.clone()))
}

/// The deployments that run an agent, or run in an environment.
pub fn deployments_using(analysis: &Analysis, file: &str) -> Vec<FileId> {
    let of_agent = analysis.runs().iter().filter(|run| run.agents.iter().any(|agent| *agent.file == *file));
    distinct_files(of_agent.chain(runs_in(analysis, file)).filter_map(|run| run.deployment.as_ref()))
}

/// The agents that have a server at this URL, whatever they call it.
pub fn agents_at(analysis: &Analysis, url: &str) -> Vec<FileId> {
    let address = Address::from(url);
    let with_it = analysis.verdicts().filter(|(agent, _, verdict)| {
        let servers = analysis.project.definition(agent).into_iter().flat_map(|definition| &definition.agent.servers);
        servers.zip(&verdict.connections).any(|(server, connection)| is_at(&address, server, connection))
    });
    distinct_files(with_it.map(|(agent, ..)| &agent.file))
}

/// A host that a server or a web tool needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Admission {
    pub name: String,
    pub host: String,
    pub network: Network,
}

/// Each once, for the agents that have an environment.
pub fn admissions(subjects: &[Subject]) -> Vec<Admission> {
    let mut all = Vec::new();
    let mut add = |name: &str, host: &str, network| {
        let admission = Admission { name: name.to_owned(), host: host.to_owned(), network };
        all.extend((!all.contains(&admission)).then_some(admission));
    };
    for subject in subjects {
        let Some(environment) = &subject.conditions().environment else { continue };
        for (server, Connection { address, network, .. }) in
            servers(subject).filter(|(_, one)| one.fault.is_none() && !one.is_gateway())
        {
            add(server.name.or_empty(), address.host().unwrap_or(address.written()), *network);
        }
        for web in subject.grants().web {
            for domain in &web.allowed {
                add(web.tool, &bare_host(domain.name).to_ascii_lowercase(), environment.admits_domain(domain.name));
            }
        }
    }
    all
}

/// What a credential does for one run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Use {
    Archived,
    /// An environment variable, which no server is matched to.
    Variable,
    Expired,
    /// The run does not search its vault.
    NotSearched,
    Unmatched,
    Shadowed,
    /// The names of the servers.
    For(Vec<String>),
}

/// Names are only labels, and two vaults may share one.
pub fn position_of(vault: &Arc<Vault>, vaults: &[Arc<Vault>]) -> Option<usize> {
    let is_copy = |other: &Arc<Vault>| if vault.id.is_some() { other.id == vault.id } else { other == vault };
    vaults.iter().position(|other| Arc::ptr_eq(other, vault)).or_else(|| vaults.iter().position(is_copy))
}

/// `team` is the agents of one run.
pub fn use_of(team: &[Subject], vault: &Arc<Vault>, credential: &Credential, now: i64) -> Use {
    if credential.is_archived {
        return Use::Archived;
    } else if !credential.is_for_server() {
        return Use::Variable;
    } else if credential.is_expired(now) {
        return Use::Expired;
    }
    let vaults = team.first().map_or(&[][..], |subject| &subject.conditions().vaults);
    let Some(position) = position_of(vault, vaults) else { return Use::NotSearched };
    let matches = |address: &Address| address.compare(&credential.key) == Comparison::Match;
    let has_earlier = vaults[..position].iter().any(|earlier| earlier.credential_for(&credential.key).is_some());
    let (mut names, mut is_shadowed) = (Vec::new(), false);
    for (server, connection) in team.iter().flat_map(servers).filter(|(_, connection)| matches(&connection.address)) {
        names.push(server.name.or_empty());
        is_shadowed |=
            has_earlier && matches!(&connection.credential, Verdict::Match { shadowed, .. } if !shadowed.is_empty());
    }
    match distinct(names) {
        _ if is_shadowed => Use::Shadowed,
        names if names.is_empty() => Use::Unmatched,
        names => Use::For(names.into_iter().map(str::to_owned).collect()),
    }
}

/// For each of a vault's first `most` credentials, the agents that get it in some run.
pub fn agents_served(analysis: &Analysis, vault: &Arc<Vault>, most: usize) -> Vec<Vec<FileId>> {
    let runs = analysis.runs().iter().filter(|run| position_of(vault, &run.conditions.vaults).is_some());
    let subjects: Vec<Subject> = runs.flat_map(|run| team(analysis, run)).collect();
    let served = |credential: &Credential| {
        // One that has expired is still the one that they get.
        let gets_it = |subject: &&Subject| {
            matches!(use_of(std::slice::from_ref(subject), vault, credential, i64::MIN), Use::For(_))
        };
        distinct_files(&subjects.iter().filter(gets_it).map(|subject| subject.reading.id()).collect::<Vec<_>>())
    };
    vault.credentials.iter().take(most).map(served).collect()
}
