//! Problems of the vaults themselves. They belong to a run, not to one agent.

use std::collections::HashMap;
use std::sync::Arc;

use mcpform_yaml::Span;

use super::references::ONE_SERVER;
use crate::connect::{Address, Comparison, Credential, Network, Vault};
use crate::project::Conditions;
use crate::shape::resources::MAX_CREDENTIALS;
use crate::text::{listed, shown};
use crate::{Location, Problem, Rule, Severity};

pub(super) const RULES: &[&Rule] =
    &[&DUPLICATE_CREDENTIAL, &TOO_MANY_CREDENTIALS, &UNUSED_CREDENTIAL, &BLOCKED_CREDENTIAL_HOST];

static DUPLICATE_CREDENTIAL: Rule = Rule {
    id: "duplicate-credential",
    explanation: "A vault has one active credential for a URL, bearer and OAuth together, and one for a variable's name. URLs that are equal only once normalized are a warning: the platform does not say which of them wins.",
    source: "Vault docs",
    api_wording: &["409: A credential already exists for this MCP server URL"],
    file: "credentials.yaml",
    bad: "- auth: { type: static_bearer, mcp_server_url: https://mcp.example.com }\n- auth: { type: mcp_oauth, mcp_server_url: https://mcp.example.com }\n",
    good: "- auth: { type: mcp_oauth, mcp_server_url: https://mcp.example.com }\n",
    ..Rule::ERROR
}.declared();

static TOO_MANY_CREDENTIALS: Rule = Rule {
    id: "too-many-credentials",
    explanation: "A vault holds 20 credentials at most. Whether archived ones count is not stated, so they are not counted here.",
    source: "Vault docs",
    file: "credentials.yaml",
    bad: "{21 times}https://s{n}.example.com\n",
    good: "{20 times}https://s{n}.example.com\n",
    ..Rule::ERROR
}.declared();

static UNUSED_CREDENTIAL: Rule = Rule {
    id: "unused-credential",
    explanation: "A credential does not add its server to an agent. This is one note for a stage, over all of its agents.",
    source: "MCP connector docs",
    bad: "description: Has no servers.\n",
    good: ONE_SERVER,
    with: &[("credentials.yaml", "https://mcp.example.com\n")],
    ..Rule::NOTE
}.declared();

static BLOCKED_CREDENTIAL_HOST: Rule = Rule {
    id: "blocked-credential-host",
    explanation: "An `environment_variable` credential is for a host that the environment's `allowed_hosts` lacks. Its own list does not open the network, so the secret can never be used there.",
    source: "Vault docs",
    api_wording: &["credential_host_unreachable_error"],
    file: "credentials.yaml",
    bad: "- auth: { type: environment_variable, secret_name: CRM_KEY, networking: { type: limited, allowed_hosts: [example.org] } }\n",
    good: "- auth: { type: environment_variable, secret_name: CRM_KEY, networking: { type: limited, allowed_hosts: [example.com] } }\n",
    with: &[super::connections::LIMITED_ENVIRONMENT],
    ..Rule::WARNING
}.declared();

fn problem(rule: &'static Rule, vault: &Vault, credential: &Credential, message: String, help: &str) -> Problem {
    let location = Location { file: credential.file.clone(), span: Span::default() };
    let (line, vault) = (Some(credential.line), Some(vault.name.clone()));
    Problem { help: help.to_owned(), line, vault, ..Problem::new(rule, location, message) }
}

fn active(vault: &Vault) -> impl Iterator<Item = &Credential> {
    vault.credentials.iter().filter(|credential| !credential.is_archived)
}

pub(crate) fn unused_credentials<'a>(
    vaults: &'a [Arc<Vault>],
    servers: &[&Address],
) -> Vec<(&'a Vault, &'a Credential)> {
    let is_unused = |credential: &Credential| {
        credential.is_for_server()
            && servers.iter().all(|server| matches!(server.compare(&credential.key), Comparison::Differs(_)))
    };
    let all = vaults.iter().flat_map(|vault| active(vault).map(move |credential| (&**vault, credential)));
    all.filter(|(_, credential)| is_unused(credential)).collect()
}

/// `servers` are those of every agent that these vaults serve, each once.
pub(crate) fn vault_problems(vaults: &[Arc<Vault>], servers: &[&Address]) -> Vec<Problem> {
    let mut problems = Vec::new();
    for vault in vaults {
        if let Some(extra) = active(vault).nth(MAX_CREDENTIALS) {
            let (name, count) = (shown(&vault.name), active(vault).count());
            let message = format!("Vault {name} has {count} credentials, and the limit is {MAX_CREDENTIALS}");
            problems.push(problem(&TOO_MANY_CREDENTIALS, vault, extra, message, "Move some to a second vault."));
        }
        problems.extend(duplicates(vault));
    }
    let unused = unused_credentials(vaults, servers);
    if let Some((vault, first)) = unused.first() {
        let urls = listed(unused.iter().map(|(_, credential)| credential.key.written()), "or");
        let help = "A credential does not add its server to an agent. Declare the server if you meant to use it.";
        problems.push(problem(
            &UNUSED_CREDENTIAL,
            vault,
            first,
            format!("No server uses the credential for {urls}"),
            help,
        ));
    }
    problems
}

fn duplicates(vault: &Vault) -> impl Iterator<Item = Problem> {
    let mut firsts = HashMap::new();
    active(vault).filter_map(move |credential| {
        let first = firsts.insert((credential.is_for_server(), credential.key.normalized()), credential)?;
        let (severity, help) = if first.key.written() == credential.key.written() {
            (Severity::Error, "Creating the second fails with a 409. Archive the first, or use another vault.")
        } else {
            (Severity::Warning, "They differ only in spelling, and the platform does not say which wins. Archive one.")
        };
        let message =
            format!("Vault {} has two credentials for {}", shown(&vault.name), shown(credential.key.written()));
        (first.key.compare(&credential.key) == Comparison::Match)
            .then(|| Problem { severity, ..problem(&DUPLICATE_CREDENTIAL, vault, credential, message, help) })
    })
}

pub(crate) fn blocked_credential_hosts(conditions: &Conditions) -> Vec<Problem> {
    let Some(environment) = &conditions.environment else { return Vec::new() };
    let all = conditions.vaults.iter().flat_map(|vault| active(vault).map(move |credential| (vault, credential)));
    let blocked = all.filter_map(|(vault, credential)| {
        let hosts = credential.hosts.iter().filter(|host| environment.admits_domain(host) == Network::Blocked);
        let hosts = Some(listed(hosts.map(String::as_str), "or")).filter(|hosts| !hosts.is_empty())?;
        let message =
            format!("The environment does not admit {hosts}, where {} is used", shown(credential.key.written()));
        let help =
            "Requests to it fail, so the secret is of no use there. Add the host to the environment's `allowed_hosts`.";
        Some(problem(&BLOCKED_CREDENTIAL_HOST, vault, credential, message, help))
    });
    blocked.collect()
}
