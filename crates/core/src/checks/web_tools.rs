//! The settings of `web_fetch` and `web_search`.

use std::collections::HashSet;

use mcpform_yaml::{Node, Op};
use serde_json::json;

use super::{Check, repeats};
use crate::connect::Network;
use crate::grants::Grants;
use crate::kind::FileKind;
use crate::placeholders::is_templated;
use crate::shape::agent::{MAX_DOMAINS, URL_SOURCES};
use crate::text::{is_made_of, shown};
use crate::{Location, Rule};

pub(super) const RULES: &[&Rule] = &[&DOMAIN_LIST, &WEB_SETTING, &BLOCKED_DOMAIN];

macro_rules! web_fetch_with {
    ($settings:literal) => {
        concat!(
            "tools:\n  - type: agent_toolset_20260401\n    configs:\n      - name: web_fetch\n        ",
            $settings,
            "\n"
        )
    };
}

static DOMAIN_LIST: Rule = Rule {
    id: "domain-list",
    explanation: "A web tool has an allowed list or a blocked one, of distinct public host names in ASCII, with no scheme, port, wildcard or IP address. Only `web_search` takes a path. Of the bare public suffixes, those like `co.uk` are caught.",
    source: "Web restrictions docs",
    bad: web_fetch_with!("allowed_domains: [\"https://example.com\"]"),
    good: web_fetch_with!("allowed_domains: [example.com]"),
    ..Rule::ERROR
}.declared();

static WEB_SETTING: Rule = Rule {
    id: "web-setting",
    explanation: "`url_sources` leaves at least one source, and names only this agent's custom tools or the two web tools, once each. A `country` is two capital letters. Bedrock has neither web tool.",
    source: "Python SDK",
    bad: web_fetch_with!("url_sources: { user_input: none, client_tool_results: none, server_tool_results: none }"),
    good: web_fetch_with!("url_sources: { client_tool_results: none, server_tool_results: none }"),
    ..Rule::ERROR
}.declared();

static BLOCKED_DOMAIN: Rule = Rule {
    id: "blocked-domain",
    explanation: "Under limited networking, every allowed domain of a web tool that is on must be in the environment's `allowed_hosts`. Otherwise the session is refused.",
    source: "Web restrictions docs",
    bad: web_fetch_with!("allowed_domains: [example.org]"),
    good: web_fetch_with!("allowed_domains: [example.com]"),
    with: &[super::connections::LIMITED_ENVIRONMENT],
    ..Rule::ERROR
}.declared();

pub(super) fn check(check: &mut Check<'_>) {
    let Some(toolset) = check.agent.built_in() else { return };
    for entry in check.toolset_node(toolset).items_of("configs") {
        let Some(tool @ ("web_fetch" | "web_search")) = entry.text_of("name") else { continue };
        if let Some(name) = entry.get("name").filter(|_| check.definition.is_bedrock) {
            check
                .add(&WEB_SETTING, name, format!("Bedrock has no `{tool}`"))
                .help("It refuses an entry that names it, even one that turns it off.");
            continue;
        }
        if let Some((allowed, blocked)) =
            entry.given("allowed_domains").and_then(Node::key).zip(entry.given("blocked_domains").and_then(Node::key))
        {
            let allowed = Location::of(allowed);
            check
                .add(&DOMAIN_LIST, blocked, format!("`{tool}` has both an allowed and a blocked list"))
                .help("The API takes one of the two.")
                .related(allowed, "the other");
        }
        for key in ["allowed_domains", "blocked_domains"] {
            domains(check, entry.items_of(key).filter(|domain| !domain.text().is_empty()).collect(), tool);
        }
        if let Some(sources) = entry.get("url_sources") {
            url_sources(check, sources);
        }
        let country = entry.get("user_location").and_then(|location| location.get("country"));
        let is_wrong = |code: &str| {
            (code.len() != 2 || !code.bytes().all(|byte| byte.is_ascii_uppercase())) && !is_templated(code)
        };
        if let Some(country) = country.filter(|country| country.as_str().is_some_and(is_wrong)) {
            check
                .add(&WEB_SETTING, country, format!("{} is not a country code", shown(country.text())))
                .help("The API takes two capital letters, such as `GB`.");
        }
    }
}

pub(super) fn in_run<'a>(check: &mut Check<'a>, grants: &Grants<'a>) {
    let Some(environment) = &check.conditions.environment else { return };
    // A longer list is refused as a whole.
    let allowed =
        grants.web.iter().flat_map(|web| web.allowed.iter().take(MAX_DOMAINS).map(|domain| (web.tool, domain)));
    for (tool, domain) in allowed {
        let is_sound = domain_fault(domain.name, tool == "web_search").is_none();
        if is_sound && environment.admits_domain(domain.name) == Network::Blocked {
            check
                .add(&BLOCKED_DOMAIN, domain.node, format!("The environment does not admit {}", shown(domain.name)))
                .about_run()
                .help("The session is refused. Add the host to the environment's `allowed_hosts`, or take it off this list.");
        }
    }
}

fn domains<'a>(check: &mut Check<'a>, entries: Vec<Node<'a>>, tool: &str) {
    for node in entries.iter().copied().filter(|node| !is_templated(node.text())) {
        let domain = node.text();
        if let Some(fault) = domain_fault(domain, tool == "web_search") {
            let problem = check
                .add(&DOMAIN_LIST, node, format!("{} {fault}", shown(domain)))
                .help("The API takes a plain host name, such as `example.com`, which covers its subdomains.");
            let plain = crate::connect::bare_host(domain).trim_start_matches("*.");
            if domain_fault(plain, false).is_none() {
                let is_allowed = node.parent().and_then(Node::key).is_some_and(|key| key.text() == "allowed_domains");
                problem
                    .choice(format!("Change to {}", shown(plain)), Op::Set(node.path(), json!(plain)))
                    .gaining(is_allowed.then_some("allows that whole site"));
            }
        }
    }
    for (again, first) in
        repeats(entries.into_iter().map(|node| (node.text().trim_end_matches('/').to_lowercase(), node)))
    {
        let first = Location::of(first);
        let problem = check
            .add(&DOMAIN_LIST, again, format!("{} is listed twice", shown(again.text())))
            .help("The API refuses it.");
        problem.related(first, "first here").choice("Remove this one", Op::Remove(again.path()));
    }
}

/// What is wrong with the entry, worded to follow its name.
fn domain_fault(entry: &str, takes_path: bool) -> Option<&'static str> {
    let entry = entry.trim_suffix('/').to_ascii_lowercase();
    let (host, path) = entry.split_once('/').map_or((entry.as_str(), None), |(host, path)| (host, Some(path)));
    let name = host.trim_suffix('.');
    let labels: Vec<&str> = name.split('.').collect();
    let last = labels[labels.len() - 1];
    let is_label = |label: &&str| {
        !label.is_empty() && !label.starts_with('-') && !label.ends_with('-') && is_made_of(label, b"-_")
    };
    let faults = [
        (entry.contains("://"), "has a scheme"),
        (entry.contains(char::is_whitespace), "has white space"),
        (host.contains('*'), "has a wildcard"),
        (host.contains('@'), "has a login"),
        (
            matches!(url::Host::parse(host), Ok(url::Host::Ipv4(_) | url::Host::Ipv6(_)))
                || host.matches(':').count() > 1,
            "is an IP address",
        ),
        (host.contains(':'), "has a port"),
        (!host.is_ascii(), "is not in ASCII; write its punycode form"),
        (!labels.iter().all(is_label), "is not a valid host name"),
        (["localhost", "local", "internal", "localdomain", "invalid"].contains(&last), "is not a public name"),
        (crate::suffix::is_registry_suffix(name), "is too broad to be a site's name"),
        (path.is_some() && !takes_path, "has a path, which only `web_search` takes"),
        (
            path.is_some_and(|path| path.contains(['?', '#', '$', ',', '|', '^', '!'])),
            "has a character that a path here cannot have",
        ),
    ];
    faults.into_iter().find(|(applies, _)| *applies).map(|(_, fault)| fault)
}

fn url_sources<'a>(check: &mut Check<'a>, sources: Node<'a>) {
    let is_none =
        |key: &str| sources.get(key).is_some_and(|source| source.as_str().or(source.text_of("type")) == Some("none"));
    if URL_SOURCES.iter().all(|field| is_none(field.key)) {
        check
            .add(&WEB_SETTING, sources, "Every source of URLs is `none`")
            .help("The API refuses that. To stop all fetching, turn the tool off.");
    }
    let agent = check.agent;
    let custom: HashSet<&str> = agent.custom_tools.iter().map(|tool| tool.name.or_empty()).collect();
    let knows_custom = check.kind == FileKind::Agent && !agent.has_unread_tools;
    for key in ["client_tool_results", "server_tool_results"] {
        let tools = sources.get(key).into_iter().flat_map(|source| source.items_of("tools"));
        let names: Vec<Node<'a>> =
            tools.filter_map(|tool| tool.get("name")).filter(|name| !name.text().is_empty()).collect();
        for name in &names {
            let fault = match key {
                "client_tool_results" if knows_custom && !custom.contains(name.text()) => {
                    "is not a custom tool of this agent"
                }
                "server_tool_results" if !matches!(name.text(), "web_search" | "web_fetch") => {
                    "is neither `web_search` nor `web_fetch`"
                }
                _ => continue,
            };
            check
                .add(&WEB_SETTING, *name, format!("{} {fault}", shown(name.text())))
                .help("The API refuses it. Case counts.");
        }
        for (again, _) in repeats(names.into_iter().map(|name| (name.text(), name))) {
            check
                .add(&WEB_SETTING, again, format!("{} is listed twice", shown(again.text())))
                .help("The API refuses it.");
        }
    }
}
