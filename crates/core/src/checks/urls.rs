//! A server's URL, by itself.

use mcpform_yaml::Op;
use serde_json::json;
use url::Host;

use super::references::ONE_SERVER;
use super::{Check, repeats};
use crate::connect::{Connection, UrlFault};
use crate::shape::resources::MAX_CREDENTIAL_URL;
use crate::text::shown;
use crate::{Location, Rule, Severity, catalogue};

pub(super) const RULES: &[&Rule] = &[&MALFORMED_URL, &LOOPBACK_URL, &UNSAFE_URL, &DUPLICATE_URL, &RETIRED_URL];

macro_rules! server_at {
    ($url:literal) => {
        concat!(
            "mcp_servers:\n  - { type: url, name: docs, url: ",
            $url,
            " }\ntools:\n  - { type: mcp_toolset, mcp_server_name: docs }\n"
        )
    };
}

static MALFORMED_URL: Rule = Rule {
    id: "malformed-url",
    explanation: "A server's URL is empty, does not parse, or is not HTTP. A placeholder is not malformed. It is a warning when the URL has spaces, or is one character too long for a credential (2,047).",
    source: "Managed Agents reference",
    bad: server_at!("mcp.example.com"),
    good: ONE_SERVER,
    ..Rule::ERROR
}.declared();

static LOOPBACK_URL: Rule = Rule {
    id: "loopback-url",
    explanation: "The platform connects from its own machines, and refuses `localhost`. Host the server, or put it behind an MCP tunnel.",
    source: "Reported as a 400",
    bad: server_at!("http://localhost:3000/mcp"),
    good: ONE_SERVER,
    ..Rule::ERROR
}.declared();

static UNSAFE_URL: Rule = Rule {
    id: "unsafe-url",
    explanation: "Over `http://` a token travels in the clear, and a private address cannot be reached from the platform.",
    source: "Managed Agents reference",
    bad: server_at!("http://mcp.example.com"),
    good: ONE_SERVER,
    ..Rule::WARNING
}.declared();

static DUPLICATE_URL: Rule = Rule {
    id: "duplicate-url",
    explanation: "Two servers have one URL, so they get the same credential, and a tool that is off in one may be on in the other.",
    source: "Not stated",
    bad: "mcp_servers:\n  - { type: url, name: a, url: https://mcp.example.com }\n  - { type: url, name: b, url: https://mcp.example.com/ }\ntools:\n  - { type: mcp_toolset, mcp_server_name: a }\n  - { type: mcp_toolset, mcp_server_name: b }\n",
    good: ONE_SERVER,
    ..Rule::WARNING
}.declared();

static RETIRED_URL: Rule = Rule {
    id: "retired-url",
    explanation: "The vendor has removed this endpoint. Its successor has another path, and so needs a new credential. Where no successor is known to work from an agent, as for `gmail.mcp.claude.com` and `gcal.mcp.claude.com`, no fix is offered. A legacy endpoint that may still answer is a note.",
    source: "Vendors' own repositories, and users' reports",
    bad: server_at!("https://mcp.linear.app/sse"),
    good: server_at!("https://mcp.linear.app/mcp"),
    ..Rule::WARNING
}.declared();

fn is_private(host: &str) -> bool {
    match Host::parse(host) {
        Ok(Host::Ipv4(address)) => address.is_private() || address.is_link_local() || address.is_unspecified(),
        Ok(Host::Ipv6(address)) => {
            address.is_unique_local() || address.is_unicast_link_local() || address.is_unspecified()
        }
        _ => {
            !host.contains('.')
                || [".local", ".internal", ".lan", ".localdomain"].iter().any(|ending| host.ends_with(ending))
        }
    }
}

pub(super) fn check(check: &mut Check<'_>, connections: &[Connection]) {
    let mut sound = Vec::new();
    for (index, connection) in connections.iter().enumerate() {
        let Some(node) = check.server_node(index).get("url").filter(|node| node.as_str().is_some()) else { continue };
        let (address, url) = (&connection.address, connection.address.written());
        let set = |url: &str| Op::Set(node.path(), json!(url));
        let is_own_text = url == node.text();
        if let Some(fault) = connection.fault {
            let rule = if fault == UrlFault::Loopback { &LOOPBACK_URL } else { &MALFORMED_URL };
            let problem = check.add(rule, node, fault.to_string()).help(fault.help());
            let completed = format!("https://{}", url.trim());
            if is_own_text && url.contains('.') && !url.contains(":/") && UrlFault::of(&completed).is_none() {
                problem.choice("Add `https://`", set(&completed));
            }
            continue;
        }
        sound.push((address.normalized(), node));
        if url.contains(char::is_whitespace) && !address.is_templated() {
            let problem = check
                .add(&MALFORMED_URL, node, "The URL holds white space")
                .severity(Severity::Warning)
                .help("Cannot tell what the platform does with it.");
            if is_own_text && url.trim() != url {
                problem.choice("Trim it", set(url.trim()));
            }
        } else if url.chars().count() == MAX_CREDENTIAL_URL + 1 {
            let help = format!("A credential's URL has {MAX_CREDENTIAL_URL} characters at most, so none can copy it.");
            check
                .add(&MALFORMED_URL, node, "The URL is too long for a credential")
                .severity(Severity::Warning)
                .help(help);
        } else if address.host().is_some_and(is_private) {
            check
                .add(&UNSAFE_URL, node, "This is a private address")
                .help("The platform connects from its own network. Use a public host, or an MCP tunnel.");
        } else if address.normalized().starts_with("http:") {
            let problem = check
                .add(&UNSAFE_URL, node, "This URL is not encrypted")
                .help("Its token and data would travel in the clear.");
            if is_own_text {
                problem.choice("Use `https://`", set(&format!("https{}", &url[4..])));
            }
        } else if let Some(retired) = catalogue::retired(address.normalized()) {
            let (message, severity) = if retired.is_removed {
                (format!("{} has removed this endpoint", retired.vendor), Severity::Warning)
            } else {
                (format!("This is a legacy endpoint of {}", retired.vendor), Severity::Note)
            };
            let problem = check.add(&RETIRED_URL, node, message).severity(severity);
            if let Some(successor) = retired.successor {
                let credential = if successor.is_public() { "" } else { " A new path needs a new credential." };
                problem.help(format!("Its successor is `{}`.{credential}", successor.url));
                if is_own_text {
                    problem.choice("Use the successor", set(successor.url));
                }
            } else {
                problem.help(format!("No successor is known to work from an agent. {}", retired.remark));
            }
        }
    }
    for (again, first) in repeats(sound.into_iter()) {
        let (other, span) =
            (first.parent().and_then(|server| server.text_of("name")).unwrap_or_default(), Location::of(first));
        let help = "Both get the same credential, and a tool that is off in one may be on in the other.";
        check.add(&DUPLICATE_URL, again, format!("{} has the same URL", shown(other))).help(help).related(span, "here");
    }
}
