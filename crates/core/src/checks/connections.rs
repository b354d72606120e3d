//! What stands between a server and a working session: its credential, and the network.

use mcpform_yaml::{Node, Op};
use serde_json::json;

use super::Check;
use super::references::ONE_SERVER;
use crate::connect::{Address, Connection, Network, Public, Verdict};
use crate::edit::comments;
use crate::ignore::Ignores;
use crate::model::Server;

use crate::shape::agent::MAX_SERVERS;
use crate::text::shown;
use crate::{Rule, Severity, catalogue};

pub(super) const RULES: &[&Rule] = &[
    &NO_CREDENTIAL, &EXPIRED_CREDENTIAL, &EXPIRING_CREDENTIAL, &UNSURE_CREDENTIAL, &SHADOWED_CREDENTIAL,
    &BLOCKED_SERVER,
];

pub(super) const LIMITED_ENVIRONMENT: (&str, &str) = (
    "environment.yaml",
    "name: Locked down\nconfig:\n  type: cloud\n  networking: { type: limited, allowed_hosts: [example.com, \"*.example.com\"] }\n",
);

const OTHER_SERVER: &str = "mcp_servers:\n  - { type: url, name: docs, url: https://mcp.example.org/v2 }\ntools:\n  - { type: mcp_toolset, mcp_server_name: docs }\n";

static NO_CREDENTIAL: Rule = Rule {
    id: comments::PUBLIC_RULE,
    explanation: "No active credential in the given vaults has this server's URL. The platform refuses nothing: it connects without authentication, and the failure comes later as an event. Ignoring this rule marks a server as public.",
    source: "MCP connector docs",
    api_wording: &["no credential is stored for this server URL"],
    bad: OTHER_SERVER,
    good: ONE_SERVER,
    with: &[("credentials.yaml", "https://mcp.example.com\nhttps://mcp.example.org/v1\n")],
    ..Rule::WARNING
}.declared();

pub(super) static EXPIRED_CREDENTIAL: Rule = Rule {
    id: "expired-credential",
    explanation: "The matching OAuth credential has expired and has no `refresh`, so nothing renews it. Creating one that has already expired is an error.",
    source: "Vault docs",
    bad: ONE_SERVER,
    good: OTHER_SERVER,
    with: &[(
        "credentials.yaml",
        "- auth: { type: mcp_oauth, mcp_server_url: https://mcp.example.com, expires_at: 2026-01-01T00:00:00Z }\n- auth: { type: static_bearer, mcp_server_url: https://mcp.example.org/v2 }\n",
    )],
    ..Rule::WARNING
}.declared();

static EXPIRING_CREDENTIAL: Rule = Rule {
    id: "expiring-credential",
    explanation: "The matching OAuth credential expires within seven days and has no `refresh`, so nothing renews it. The example is checked on 2027-01-01.",
    source: "Vault docs",
    bad: ONE_SERVER,
    good: OTHER_SERVER,
    with: &[(
        "credentials.yaml",
        "- auth: { type: mcp_oauth, mcp_server_url: https://mcp.example.com, expires_at: 2027-01-04T00:00:00Z }\n- auth: { type: static_bearer, mcp_server_url: https://mcp.example.org/v2 }\n",
    )],
    ..Rule::WARNING
}.declared();

static UNSURE_CREDENTIAL: Rule = Rule {
    id: "unsure-credential",
    explanation: "It cannot be told whether a credential matches: the URLs differ in a way on which the platform is silent, a placeholder has no value, or a vault is not listed in full.",
    source: "Not stated",
    bad: OTHER_SERVER,
    good: ONE_SERVER,
    with: &[("credentials.yaml", "https://mcp.example.com\nhttps://mcp.example.org/v2?team=a\n")],
    ..Rule::NOTE
}.declared();

static SHADOWED_CREDENTIAL: Rule = Rule {
    id: "shadowed-credential",
    explanation: "Several vaults match a server, and only the first is used. Vaults that deployments use only apart, as for staging and production, do not count.",
    source: "Vault docs",
    bad: ONE_SERVER,
    good: OTHER_SERVER,
    with: &[(
        "credentials.yaml",
        "- { vault_id: vlt_team, auth: { mcp_server_url: https://mcp.example.com } }\n- { vault_id: vlt_own, auth: { mcp_server_url: https://mcp.example.com } }\n- { vault_id: vlt_own, auth: { mcp_server_url: https://mcp.example.org/v2 } }\n",
    )],
    ..Rule::WARNING
}.declared();

static BLOCKED_SERVER: Rule = Rule {
    id: "blocked-server",
    explanation: "Limited networking refuses a session whose agent, or a delegate of it, has a server outside `allowed_hosts`. Add the host, or set `allow_mcp_servers: true`. Where the platform is silent, as on ports, it is a note.",
    source: "Environments docs",
    api_wording: &["MCP server host(s) blocked by environment network policy", "mcp_egress_blocked_error"],
    bad: OTHER_SERVER,
    good: ONE_SERVER,
    with: &[LIMITED_ENVIRONMENT],
    ..Rule::ERROR
}.declared();

pub(super) fn of_servers(check: &Check<'_>) -> Vec<Connection> {
    let (conditions, servers, now) = (check.conditions, &check.agent.servers, check.facts.now);
    let parse =
        |server: &Server| check.cache.parse_url(check.facts.filled_url(server.url.or_empty(), &conditions.variables));
    let (addresses, faults): (Vec<Address>, Vec<_>) = servers.iter().map(parse).unzip();
    let own_marks = if servers.is_empty() { Ignores::default() } else { Ignores::of(check.source.document) };
    let connection = |(index, server): (usize, &Server)| {
        let (entry, address) = (check.parts.servers.entries[index], &addresses[index]);
        if server.gateway.is_some() {
            return Connection { public: Some(Public::Gateway), ..Connection::default() };
        }
        let mut credential = Verdict::of(address, &conditions.vaults, &addresses[..addresses.len().min(MAX_SERVERS)]);
        let mut used = None;
        if let Verdict::Match { used: first, shadowed, .. } = &mut credential {
            shadowed.retain(|later| !conditions.keeps_apart(first.vault_id.as_ref(), later.vault_id.as_ref()));
            used = Some(&first.credential);
        }
        let is_marked = comments::public_mark(&own_marks, entry.include.unwrap_or(entry.node)).is_some()
            || (entry.include.is_some()
                && comments::public_mark(&Ignores::of(entry.node.document()), entry.node).is_some())
            || check.settings.public.iter().any(|name| server.name.get() == Some(name));
        let known = catalogue::current(address.normalized()).or_else(|| catalogue::moved_from(address.normalized()));
        Connection {
            address: address.clone(),
            fault: faults[index],
            network: conditions.environment.as_ref().map_or_default(|environment| environment.admits_server(address)),
            public: is_marked
                .then_some(Public::Marked)
                .or(known.filter(|known| known.is_public()).map(|_| Public::Known)),
            is_expired: used.is_some_and(|used| used.is_expired(now)),
            expires_on: used.and_then(|used| used.expires_soon(now)),
            credential,
        }
    };
    servers.iter().enumerate().map(connection).collect()
}

pub(super) fn check(check: &mut Check<'_>, connections: &[Connection]) {
    if check.conditions.vaults.is_empty() && check.conditions.environment.is_none() {
        return;
    }
    let first = check.problems.len();
    for (index, (server, connection)) in check.agent.servers.iter().zip(connections).enumerate() {
        if let Some(url) = check.server_node(index).get("url").filter(|_| connection.fault.is_none()) {
            credential(check, url, server, connection);
            network(check, url, &shown(server.name.or_empty()), connection);
        }
    }
    for problem in check.problems.iter_mut().skip(first) {
        problem.about_run();
    }
}

fn network<'a>(check: &mut Check<'a>, node: Node<'a>, subject: &str, connection: &Connection) {
    match connection.network {
        Network::Blocked => {
            let help = format!("The session is refused. {}", connection.network_cure());
            check.add(&BLOCKED_SERVER, node, format!("The environment does not admit {subject}")).help(help);
        }
        Network::Unknown(reason) => {
            check
                .add(&BLOCKED_SERVER, node, format!("Cannot tell whether the environment admits {subject}: {reason}"))
                .severity(Severity::Note);
        }
        Network::Allowed(_) | Network::NotChecked => {}
    }
}

fn credential<'a>(check: &mut Check<'a>, url: Node<'a>, server: &Server, connection: &Connection) {
    let name = shown(server.name.or_empty());
    let (rule, message) = match &connection.credential {
        Verdict::Match { .. } if connection.is_expired => {
            (&EXPIRED_CREDENTIAL, format!("The credential for {name} has expired"))
        }
        Verdict::Match { .. } if connection.expires_on.is_some() => {
            (&EXPIRING_CREDENTIAL, format!("The credential for {name} expires within a week"))
        }
        Verdict::Match { doubt: Some(_), .. } => {
            (&UNSURE_CREDENTIAL, format!("Cannot tell which credential {name} gets"))
        }
        Verdict::Match { shadowed, .. } if !shadowed.is_empty() => {
            (&SHADOWED_CREDENTIAL, format!("Several vaults have a credential for {name}"))
        }
        _ if connection.public.is_some() => return,
        Verdict::NoMatch { .. } => (&NO_CREDENTIAL, format!("No credential matches {name}")),
        Verdict::Unknown { .. } => (&UNSURE_CREDENTIAL, format!("Cannot tell whether a credential matches {name}")),
        Verdict::Match { .. } | Verdict::NotChecked => return,
    };
    let problem = check.add(rule, url, message).help(connection.credential_summary());
    if let Some(adoptable) = connection.adoptable_url(server) {
        problem.choice("Use the credential's URL", Op::Set(url.path(), json!(adoptable)));
    }
    if connection.lacks_credential() && connection.may_be_public() {
        problem.command(
            "Mark as public, with `# mcpform: ignore no-credential`",
            comments::mark_public(url.parent().unwrap_or(url)),
        );
    }
}
