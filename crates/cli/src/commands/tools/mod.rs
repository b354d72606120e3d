//! `tools sync`: asks the project's servers for their tools, and pins them or compares them with the pinned ones.

mod args;
mod asking;
mod lock_file;
mod report;
mod sources;

use std::collections::BTreeMap;
use std::fmt::Write;

use mcpform_core::drift::{self, ProjectServers};
use mcpform_core::text::{counted, listed, shown};
use mcpform_core::tool_lock::{PinnedTools, ToolLock};
use mcpform_sync::Server;

use crate::args::ContextArgs;
use crate::project::Loaded;
use crate::{Outcome, Status};
use args::Sync;
pub use args::Tools;
use sources::Sources;

/// By key: a server's tools, or the cause and the cure of its failure.
type Answers<'a> = BTreeMap<&'a str, Result<PinnedTools, [String; 2]>>;

pub fn run(Tools::Sync(args): &Tools, outcome: &mut Outcome) -> Result<(), String> {
    let context = ContextArgs { variables: args.variables.clone(), ..ContextArgs::default() };
    let loaded = Loaded::of(&[".".to_owned()], None, &context, outcome)?;
    if loaded.analysis.project.definitions().next().is_none() {
        return Err("no agents were found here; run this in the project's folder".into());
    }
    let old = lock_file::read(&loaded)?;
    let servers = ProjectServers::of(&loaded.analysis);
    let mut answers = gather(args, &loaded, &servers)?;
    let mut kept = old.clone();
    if report_what_is_unknown(args, &loaded, &servers, outcome) && args.servers.is_empty() {
        kept.servers.retain(|key, _| servers.by_key.contains_key(key));
    }
    let new = merged(kept, &mut answers);
    report_changes(args, &servers, [&old, &new], &mut outcome.stdout);
    for (key, answer) in &answers {
        if let Err(failure) = answer {
            fail(&report::label(key, servers.by_key.get(*key)), failure, outcome);
            if old.servers.contains_key(*key) {
                outcome.say("  Its pinned list is kept.");
            }
        }
    }
    let (path, synced) = (loaded.search.tool_lock_path(), answers.values().flatten().count());
    let verdict = if new == old && outcome.status == Status::Passed && synced > 0 {
        format!("{path} is up to date")
    } else if new == old {
        "Nothing was changed".to_owned()
    } else if args.check {
        outcome.status = outcome.status.max(Status::Failed);
        format!("{path} is out of date: review the changes, and run `mcpform tools sync` to accept them")
    } else {
        lock_file::write(&loaded, &new.to_text().map_err(|error| format!("cannot write {path}: {error}"))?)?;
        format!("Wrote {path}")
    };
    let share = if synced == answers.len() { String::new() } else { format!("{synced} of ") };
    outcome.say(&format!("Listed {share}{}. {verdict}.", counted(answers.len(), "server")));
    Ok(())
}

fn fail(label: &str, [cause, cure]: &[String; 2], outcome: &mut Outcome) {
    outcome.fail(Status::CannotRun, &format!("{label} was not listed: {cause}."));
    outcome.say(&format!("  {cure}"));
}

fn gather<'a>(args: &'a Sync, loaded: &Loaded, servers: &'a ProjectServers<'_>) -> Result<Answers<'a>, String> {
    let mut sources = Sources::of(args, servers)?;
    let mut answers: Answers<'a> =
        std::mem::take(&mut sources.saved).into_iter().map(|(key, tools)| (key, Ok(tools))).collect();
    let (mut keys, mut requests) = (Vec::new(), Vec::<Server>::new());
    for &key in &sources.wanted {
        let server = &servers.by_key[key];
        if server.urls.is_empty() {
            answers.entry(key).or_insert_with(|| Err(report::lacks_url(server.templates.iter().copied())));
        }
        for url in server.urls.iter().filter(|_| !answers.contains_key(key)) {
            let (url, credential) = sources.request_for(url);
            let (secrets, url) = (drift::secrets_in(url, &loaded.analysis), drift::in_ascii(url));
            let mut asked = keys.iter().zip(&requests);
            if !asked.any(|(other, request)| *other == key && drift::is_same_url(&request.url, &url)) {
                requests.push(Server { url, secrets, credential });
                keys.push(key);
            }
        }
    }
    let labels: Vec<String> = keys.iter().map(|key| report::label(key, servers.by_key.get(*key))).collect();
    let listings: Vec<_> = keys.into_iter().zip(requests.iter().zip(asking::ask(&requests, &labels, args)?)).collect();
    // URLs that differ only in a secret share a key, which gets all of their tools.
    for of_key in listings.chunk_by(|one, other| one.0 == other.0) {
        let lists = of_key.iter().map(|(_, (request, listing))| {
            listing.as_ref().map_err(|failure| report::cause_and_cure(request, failure))
        });
        let lists: Result<Vec<_>, _> = lists.collect();
        answers.insert(of_key[0].0, lists.map(|lists| PinnedTools::of(lists.into_iter().flatten())));
    }
    Ok(answers)
}

/// Gives whether all of the project's servers are known, so that any other entry of the lock is a leftover.
fn report_what_is_unknown(args: &Sync, loaded: &Loaded, servers: &ProjectServers<'_>, outcome: &mut Outcome) -> bool {
    for (name, url) in &servers.unknown {
        if args.servers.is_empty() || args.servers.iter().any(|wanted| wanted == name) {
            fail(&shown(name), &report::lacks_url([*url]), outcome);
        }
    }
    let unread = drift::partly_read(&loaded.analysis);
    if !unread.is_empty() && args.servers.is_empty() {
        let files = listed(unread.iter().map(|file| &***file), "and");
        outcome
            .fail(Status::CannotRun, &format!("the servers of {files} cannot all be read; `mcpform check` says why"));
    }
    servers.unknown.is_empty() && unread.is_empty()
}

/// A list that would leave the file unreadable becomes its server's failure, so that the others are still written.
fn merged(mut lock: ToolLock, answers: &mut Answers<'_>) -> ToolLock {
    let mut all = lock.clone();
    all.servers.extend(answers.iter().filter_map(|(key, answer)| Some(((*key).to_owned(), answer.clone().ok()?))));
    if all == lock || all.to_text().is_ok() {
        return all;
    }
    for (key, answer) in answers {
        let Ok(tools) = answer else { continue };
        let mut trial = lock.clone();
        trial.servers.insert((*key).to_owned(), tools.clone());
        match trial.to_text() {
            Ok(_) => lock = trial,
            Err(error) => {
                let cure = "Give a shorter list with --from SERVER=FILE.";
                *answer = Err([format!("its list does not fit in the lock file ({error})"), cure.into()]);
            }
        }
    }
    lock
}

fn report_changes(args: &Sync, servers: &ProjectServers<'_>, [old, new]: [&ToolLock; 2], text: &mut String) {
    for (key, tools) in new.servers.iter().filter(|(key, tools)| old.servers.get(*key) != Some(tools)) {
        let server = &servers.by_key[key];
        let label = report::label(key, Some(server));
        let _ = match old.servers.get(key) {
            Some(pinned) => write!(text, "{label}\n{}", report::changes(server, pinned, tools)),
            None if args.check => {
                write!(text, "{label} is not pinned\n{}", report::changes(server, &PinnedTools::default(), tools))
            }
            None => writeln!(text, "{label} has {}", report::first_list(tools)),
        };
    }
    for key in old.servers.keys().filter(|key| !new.servers.contains_key(*key)) {
        let _ = writeln!(text, "{} is no longer a server of any agent", report::label(key, None));
    }
}
