//! What the flags say of each server: whether it is wanted, its credential, or a saved reply. No message here repeats
//! a variable's name, since a token is easily typed in its place.

use std::collections::{BTreeMap, BTreeSet};
use std::env;

use mcpform_core::drift::{ProjectServers, is_same_url};
use mcpform_core::text::{listed, nearest, shown};
use mcpform_core::tool_list::Reply;
use mcpform_core::tool_lock::PinnedTools;
use mcpform_sync::{Credential, OAuthClient};

use super::args::Sync;
use crate::disk;

pub struct Sources<'a> {
    /// The keys of the servers to sync.
    pub wanted: BTreeSet<&'a str>,
    /// By key.
    pub saved: BTreeMap<&'a str, PinnedTools>,
    /// Each with its URL as the user typed it.
    credentials: Vec<(&'a str, Credential)>,
}

impl<'a> Sources<'a> {
    pub fn of(args: &'a Sync, servers: &'a ProjectServers<'_>) -> Result<Self, String> {
        let mut wanted = BTreeSet::new();
        wanted.extend(servers.by_key.keys().map(String::as_str).filter(|_| args.servers.is_empty()));
        for server in &args.servers {
            let has_no_key = servers.unknown.iter().any(|(name, _)| name == server);
            wanted.extend(if has_no_key { servers.keys_of(server) } else { find(servers, server)? });
        }
        let mut saved = BTreeMap::new();
        for argument in &args.from {
            let (key, tools) = saved_reply(argument, servers)?;
            if saved.insert(key, tools).is_some() {
                return Err(format!("--from is given twice for {}", shown(key)));
            }
            wanted.insert(key);
        }
        Ok(Self { wanted, saved, credentials: credentials(args, servers)? })
    }

    /// Where to ask a server that has this URL. A credential goes to the flag's own spelling, and not to a file's.
    pub fn request_for(&self, url: &'a str) -> (&'a str, Credential) {
        let given = self.credentials.iter().find(|(typed, _)| is_same_url(typed, url));
        given.cloned().unwrap_or((url, Credential::None))
    }
}

fn find<'a>(servers: &'a ProjectServers<'_>, wanted: &str) -> Result<Vec<&'a str>, String> {
    let keys = servers.keys_of(wanted);
    if !keys.is_empty() {
        return Ok(keys);
    }
    if servers.unknown.iter().any(|(name, _)| *name == wanted) {
        return Err(format!("the URL of {} cannot be told; mend it, or give its variable with --var", shown(wanted)));
    }
    let known = servers.by_key.iter().flat_map(|(key, server)| server.names.iter().copied().chain([key.as_str()]));
    let closest = nearest(wanted, known).map(|closest| format!("; the closest is {}", shown(closest)));
    Err(format!("no agent has a server {}{}", shown(wanted), closest.unwrap_or_default()))
}

fn saved_reply<'a>(argument: &str, servers: &'a ProjectServers<'_>) -> Result<(&'a str, PinnedTools), String> {
    // A URL's query has equals signs of its own.
    let pair = if argument.contains("://") { argument.rsplit_once('=') } else { argument.split_once('=') };
    let (server, path) = pair.ok_or("write --from SERVER=FILE")?;
    let keys = find(servers, server)?;
    let [key] = keys[..] else {
        return Err(format!("{} stands for {}; give --from one URL", shown(server), listed(keys, "and")));
    };
    let reply = Reply::read(&disk::read_named(path)?.text).map_err(|reason| disk::cannot_read(path, reason))?;
    if reply.is_partial {
        let name = disk::display_name(path);
        return Err(format!(
            "{name} is only a part of the list, since it ends with a `nextCursor`; add the other pages"
        ));
    }
    Ok((key, PinnedTools::of(&reply.tools)))
}

fn secret_in(variable: &str, flag: &str) -> Result<String, String> {
    let value = env::var(variable).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
    value.ok_or_else(|| format!("the variable of {flag} is empty or not exported; give its name, and not its value"))
}

fn credentials<'a>(args: &'a Sync, servers: &ProjectServers<'_>) -> Result<Vec<(&'a str, Credential)>, String> {
    let mut credentials: Vec<(&str, Credential)> = Vec::new();
    let mut add = |url: &'a str, credential| {
        // By a name, a file in the repository would choose where the credential goes.
        if !url.contains("://") {
            return Err("--token-env and --login take a server's whole URL, and not its name".to_owned());
        }
        let mut urls = find(servers, url)?.into_iter().flat_map(|key| &servers.by_key[key].urls);
        if !urls.any(|known| is_same_url(known, url)) {
            return Err(format!("{} is not a server's URL with its variables filled in", shown(url)));
        }
        if credentials.iter().any(|(other, _)| is_same_url(other, url)) {
            return Err(format!("{} is given two credentials", shown(url)));
        }
        credentials.push((url, credential));
        Ok(())
    };
    for argument in &args.token_env {
        let (url, variable) = argument.rsplit_once('=').ok_or("write --token-env URL=VARIABLE")?;
        let flag = if url.contains("://") { format!("--token-env for {}", shown(url)) } else { "--token-env".into() };
        add(url, Credential::Token(secret_in(variable, &flag)?))?;
    }
    if args.client_id.is_some() && args.login.len() > 1 {
        return Err("--client-id is for a single --login".into());
    }
    let secret = args.client_secret_env.as_ref().map(|name| secret_in(name, "--client-secret-env")).transpose()?;
    let client = args.client_id.clone().map(|id| OAuthClient { id, secret });
    args.login.iter().try_for_each(|url| add(url, Credential::SignIn(client.clone())))?;
    Ok(credentials)
}
