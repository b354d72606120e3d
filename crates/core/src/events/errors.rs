//! What each error means, and what the files say about it.

use serde_json::Value;

use super::{Failure, server_named};
use crate::connect::{Connection, Network, Verdict};
use crate::export::snippets::validate_credential;
use crate::text::{distinct, listed, printable, shown};
use crate::usage::servers;
use crate::{Subject, placeholders, secrets};

/// Creating a session fails with a plain 400, which only its wording tells from any other.
pub(super) const BLOCKED: &str = "blocked by environment network policy";
const REFUSED: &str = "mcp_authentication_failed_error";
const UNREACHED: &str = "mcp_connection_failed_error";
const CREDENTIAL_BLOCKED: &str = "credential_host_unreachable_error";

pub(super) fn collect<'a>(value: &'a Value, found: &mut Vec<&'a Value>) {
    let kind = value["type"].as_str().unwrap_or_default();
    match value {
        // What a user, a model or a tool wrote is no word of the platform's.
        _ if kind.starts_with("agent.") || kind.starts_with("user.") => {}
        _ if kind.ends_with("_error") => found.push(value),
        Value::Object(map) => map.values().for_each(|inner| collect(inner, found)),
        Value::Array(items) => items.iter().for_each(|inner| collect(inner, found)),
        _ => {}
    }
}

fn kind_of(error: &Value) -> &str {
    error["type"].as_str().unwrap_or("invalid_request_error")
}

pub(super) fn is_blocked(error: &Value) -> bool {
    kind_of(error) == "mcp_egress_blocked_error" || error["message"].as_str().is_some_and(|said| said.contains(BLOCKED))
}

/// It is the same for errors that repeat each other.
pub(super) fn title(error: &Value) -> String {
    let who = error["mcp_server_name"].as_str().map_or("A server".into(), shown);
    let credential = error["credential_id"].as_str().map(shown);
    match kind_of(error) {
        REFUSED => {
            format!("{who} refused to authenticate{}", credential.map_or(String::new(), |id| format!(" with {id}")))
        }
        UNREACHED => format!("{who} could not be reached"),
        _ if is_blocked(error) => "The environment blocks a server".into(),
        CREDENTIAL_BLOCKED => {
            format!("The environment blocks a host of {}", credential.as_deref().unwrap_or("a credential"))
        }
        kind => format!("{} is not a failure to connect", shown(kind)),
    }
}

pub(super) fn explain(error: &Value, count: usize, team: &[Subject]) -> Failure {
    let (kind, name) = (kind_of(error), error["mcp_server_name"].as_str());
    let server = name.and_then(|name| server_named(team, name));
    let connection = server.and_then(|(subject, index)| subject.connections().get(index));
    let not_here = || match name {
        Some(name) => format!(
            "No agent here has a server named {}. The event may come from another agent, or an earlier version.",
            shown(name)
        ),
        None => "The event does not say which server it is.".into(),
    };
    let mut explanation = match kind {
        REFUSED => vec![
            "The server refused the token, or needs one and got none, or an OAuth refresh failed.".into(),
            connection.map_or_else(not_here, against_credential),
        ],
        UNREACHED => vec![
            "The network failed, the server timed out, or it answered with an error that is not about authentication.".into(),
            connection.map_or_else(not_here, against_address),
        ],
        _ if is_blocked(error) => against_network(team),
        CREDENTIAL_BLOCKED => vec![
            "This environment variable credential names a host outside the environment's `allowed_hosts`. It is not about an MCP server.".into(),
        ],
        _ => Vec::new(),
    };
    let retry = error["retry_status"]["type"].as_str();
    explanation.extend(retry.map(|retry| match retry {
        "retrying" => "`retrying`: the platform is still trying, so wait.".into(),
        "exhausted" => "`exhausted`: this turn is over and the session is idle, but it can still be used.".into(),
        "terminal" => "`terminal`: the session has ended. Start a new one once this is mended.".into(),
        other => format!("Its retry status is {}.", shown(other)),
    }));
    if name.is_some() && retry != Some("terminal") {
        explanation.push("The connection is tried again the next time the session goes from idle to running.".into());
    }
    let command = (kind == REFUSED).then(|| validation(error, server.map(|(subject, _)| subject), connection));
    explanation.extend(command.as_ref().map(|_| {
        "If the session used an OAuth credential, the command below has the platform try it and name the step that fails.".into()
    }));
    Failure {
        server: server.map(|(subject, index)| (subject.reading.id(), index)),
        title: title(error),
        kind: one_line(kind),
        reported: one_line(error["message"].as_str().unwrap_or_default()),
        count,
        explanation,
        command,
        lines: Vec::new(),
    }
}

/// A server's own words may be in it.
fn one_line(said: &str) -> String {
    const MAX_CHARS: usize = 2_000;
    let masked = secrets::mask(said);
    let end = masked.char_indices().nth(MAX_CHARS).map_or(masked.len(), |(at, _)| at);
    printable(&masked[..end]) + if end < masked.len() { "…" } else { "" }
}

/// For the credential that the event names, or else the one that the files predict.
fn validation(error: &Value, subject: Option<&Subject>, connection: Option<&Connection>) -> String {
    let (vault, credential) = match (error["credential_id"].as_str(), connection.map(|one| &one.credential)) {
        (Some(id), _) => {
            let mut vaults = subject.into_iter().flat_map(|subject| &subject.conditions().vaults);
            let holder = vaults.find(|vault| vault.credentials.iter().any(|row| row.id.as_deref() == Some(id)));
            (holder.and_then(|vault| vault.id.as_deref()), Some(id))
        }
        (None, Some(Verdict::Match { used, .. })) => (used.vault_id.as_deref(), used.credential.id.as_deref()),
        _ => (None, None),
    };
    // Quotes do not stop a terminal from obeying an escape, nor `ant` from reading `@name` as a file.
    let is_harmless = |id: &&str| !id.starts_with(['@', '-']) && one_line(id) == *id;
    validate_credential(error["vault_id"].as_str().or(vault).filter(is_harmless), credential.filter(is_harmless))
}

fn against_credential(connection: &Connection) -> String {
    match &connection.credential {
        Verdict::NotChecked => "Give the session's vaults to see whether a credential matches its URL.".into(),
        Verdict::Match { used, .. } if connection.is_expired => {
            format!("That fits: {} has expired, and nothing renews it.", used.describe())
        }
        Verdict::Match { used, .. } => {
            format!(
                "{} matches, so check that the session was started with that vault, and that the token is still good.",
                used.describe()
            )
        }
        _ if connection.public.is_some() => {
            "It is taken to be public, but this error says that it needs a credential.".into()
        }
        Verdict::Unknown { .. } => connection.credential_summary(),
        Verdict::NoMatch { .. } => format!("That fits. {}", connection.credential_summary()),
    }
}

fn against_address(connection: &Connection) -> String {
    let url = connection.address.written();
    if let Some(fault) = connection.fault {
        return format!("That fits. {fault}. {}", fault.help());
    } else if placeholders::is_templated(url) {
        return format!(
            "That may fit: its URL is {}, and `ant` sends a placeholder as it stands. Check that your deploy step fills it in.",
            shown(url)
        );
    }
    match crate::catalogue::retired(connection.address.normalized()).map(|retired| (retired.vendor, retired.successor))
    {
        Some((vendor, Some(successor))) => {
            format!("That may fit: {vendor} has moved this endpoint to {}.", shown(successor.url))
        }
        Some((vendor, None)) => format!("That fits: {vendor} has removed this endpoint."),
        None => format!("Check that {} answers from the internet. Credentials are not the cause.", shown(url)),
    }
}

fn against_network(team: &[Subject]) -> Vec<String> {
    let all = || team.iter().flat_map(servers);
    let blocked = all().filter(|(_, connection)| connection.network == Network::Blocked);
    let blocked = distinct(blocked.map(|(server, _)| server.name.or_empty()));
    let finding = if !blocked.is_empty() {
        format!("That fits: the environment does not admit {}.", listed(blocked, "and"))
    } else if all().all(|(_, connection)| connection.network == Network::NotChecked) {
        "Give the deployment's environment to see which server it is.".into()
    } else {
        "The given environment blocks no server of the agents here. Check that it is the deployment's.".into()
    };
    let cure = "Set `allow_mcp_servers: true` in the environment, or add the host to `allowed_hosts`.";
    vec!["The session was refused, because the environment has limited networking.".into(), finding, cure.into()]
}
