//! Moving a server to a new URL, in every file of a project.

use std::sync::Arc;

use mcpform_yaml::{Document, Op};

use super::fields::hosts_path;
use super::rename::refuse_broken_user;
use super::{Edit, Plan};
use crate::connect::{Address, Comparison, Credential, Environment, Network, UrlFault, Vault};
use crate::edit::{Change, Refusal};
use crate::kind::FileKind;
use crate::project::Run;
use crate::text::shown;
use crate::usage::{self, is_at, servers, team};
use crate::{Analysis, FileId, placeholders};

#[derive(Clone, Debug, PartialEq)]
pub struct MoveUrl {
    /// In any spelling.
    pub old: String,
    pub new: String,
    pub updates_hosts: bool,
}

/// A credential's URL cannot be changed, so each vault that has one for the old URL needs another.
#[derive(Clone, Debug, PartialEq)]
pub struct Replacement {
    pub vault: Arc<Vault>,
    pub old: Credential,
    pub has_new: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub plan: Plan,
    /// What the first agent calls the server.
    pub name: String,
    /// The new URL's, where it can be told.
    pub host: Option<String>,
    /// The environment files that do not admit the new host as they stand.
    pub blocking: Vec<FileId>,
    pub replacements: Vec<Replacement>,
    /// Some run has no vaults listed in full, so more credentials may need replacing.
    pub is_credential_unknown: bool,
}

impl MoveUrl {
    pub fn plan(&self, analysis: &Analysis) -> Result<Move, Refusal> {
        let (old, new) = (Address::from(self.old.trim()), Address::from(self.new.trim()));
        UrlFault::of(new.written()).map_or(Ok(()), |fault| Err(Refusal::BadUrl(fault)))?;
        refuse_broken_user(&analysis.project, &[old.host().unwrap_or(old.written())])?;
        let (mut edits, mut name, mut left, mut runs) = (Vec::new(), None, Vec::new(), Vec::<&Run>::new());
        let mut variable = None;
        for run in analysis.runs() {
            for subject in team(analysis, run) {
                for (server, connection) in servers(&subject) {
                    let (url, holder) = (server.url.or_empty(), subject.definition().holder(&server.place));
                    let reason = if !is_at(&old, server, connection) {
                        let is_unsure = matches!(connection.address.compare(&old), Comparison::Unknown(_));
                        (is_unsure && old.host().is_some() && connection.address.host() == old.host())
                            .then_some("it may be another server")
                    } else if placeholders::is_templated(url) && Address::from(url).normalized() != old.normalized() {
                        variable = Some(url.to_owned());
                        Some("it gets this URL from a variable")
                    } else {
                        let change = Change::set(server.place.home.key("url"), new.written());
                        edits.extend((url != new.written()).then(|| Edit::new(holder, change)));
                        name.get_or_insert_with(|| server.name.or_empty().to_owned());
                        runs.push(run);
                        None
                    };
                    let sentence =
                        reason.map(|why| format!("{} in {} stays, since {why}.", shown(url), shown(holder.name())));
                    left.extend(sentence.filter(|sentence| !left.contains(sentence)));
                }
            }
        }
        let name = name.ok_or_else(|| variable.map_or(Refusal::NoSuchServer, Refusal::UrlFromVariable))?;
        if edits.is_empty() {
            return Err(Refusal::NothingToDo);
        }
        let mut plan = Plan::of(analysis, edits);
        let (mut blocking, moves) = (Vec::new(), old.normalized() != new.normalized());
        for document in environments(analysis, &runs, &old) {
            let Some(environment) = document.root().map(Environment::of) else { continue };
            if let (Network::Blocked, Some(host)) = (environment.admits_server(&new), new.host()) {
                blocking.push(FileId::of(document));
                let change = || Edit::new(document, admit(analysis, document, &old, host, left.is_empty()));
                plan.edits.extend(self.updates_hosts.then(change));
            }
        }
        let mut replacements: Vec<Replacement> = Vec::new();
        let vaults = runs.iter().flat_map(|run| &run.conditions.vaults).chain(&analysis.inputs.facts.vaults);
        for vault in vaults.filter(|_| moves) {
            let is_known =
                |known: &Replacement| known.vault == *vault || (vault.id.is_some() && known.vault.id == vault.id);
            if let Some(credential) = vault.credential_for(&old).filter(|_| !replacements.iter().any(is_known)) {
                let has_new = vault.credential_for(&new).is_some();
                replacements.push(Replacement { vault: vault.clone(), old: credential.clone(), has_new });
            }
        }
        let is_unlisted =
            |run: &&Run| run.conditions.vaults.is_empty() || run.conditions.vaults.iter().any(|vault| vault.is_partial);
        let is_credential_unknown = moves && runs.iter().any(is_unlisted);
        if analysis.tool_list_at(old.written()).is_some() && analysis.tool_list_at(new.written()).is_none() {
            left.push("The tool list stays with the old URL. List the new one with `mcpform tools sync`.".to_owned());
        }
        let host = new.host().map(str::to_owned);
        Ok(Move { plan: Plan { left, ..plan }, name, host, blocking, replacements, is_credential_unknown })
    }
}

/// Those that these runs are in, and those that no run is in and that list the old host.
fn environments<'a>(analysis: &'a Analysis, runs: &[&Run], old: &Address) -> Vec<&'a Arc<Document>> {
    let used: Vec<_> = runs.iter().filter_map(|run| usage::environment_file(analysis, run)).collect();
    let files = analysis.project.files.iter().filter(|(_, member)| member.kind() == FileKind::Environment);
    let is_concerned = |file: &FileId, document: &Arc<Document>| {
        used.iter().any(|other| other.name() == document.name())
            || (host_index(document, old).is_some() && usage::runs_in(analysis, file).next().is_none())
    };
    files
        .map(|(file, member)| (file, &member.reading.document))
        .filter(|(file, document)| is_concerned(file, document))
        .map(|(_, document)| document)
        .collect()
}

fn host_index(environment: &Document, address: &Address) -> Option<usize> {
    environment.root()?.at(&hosts_path())?.items().position(|host| Some(host.text()) == address.host())
}

/// The new host takes the old one's place only if nothing else that runs there is known to need the old one.
fn admit(analysis: &Analysis, environment: &Document, old: &Address, host: &str, is_all_moved: bool) -> Change {
    let is_old =
        |name: &str| name.split('/').next().zip(old.host()).is_some_and(|(name, old)| name.eq_ignore_ascii_case(old));
    let needs_old = |run: &Run| {
        let of_credentials =
            run.conditions.vaults.iter().flat_map(|vault| &vault.credentials).flat_map(|row| &row.hosts);
        of_credentials.map(String::as_str).any(is_old)
            || team(analysis, run).iter().any(|subject| {
                let mut others = servers(subject).filter(|(server, connection)| !is_at(old, server, connection));
                others.any(|(_, connection)| connection.address.host().is_some_and(is_old))
                    || subject.grants().web.iter().flat_map(|web| &web.allowed).any(|domain| is_old(domain.name))
            })
    };
    let mut runs = usage::runs_in(analysis, environment.name()).peekable();
    let is_spare = is_all_moved && runs.peek().is_some() && !runs.any(needs_old);
    match host_index(environment, old).filter(|_| is_spare) {
        Some(index) => Change::set(hosts_path().index(index), host),
        None => Change::Ops(vec![Op::Append(hosts_path(), host.into())]),
    }
}
