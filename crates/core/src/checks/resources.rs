//! Environments, and the requests that create credentials.

use mcpform_yaml::{Node, Op};
use serde_json::json;

use super::{Check, connections, shapes};
use crate::connect::{bare_host, timestamp};
use crate::kind::FileKind;
use crate::placeholders::is_templated;
use crate::text::shown;
use crate::{Rule, Severity};

pub(super) const RULES: &[&Rule] = &[&ALLOWED_HOST, &PACKAGES_BLOCKED];

static ALLOWED_HOST: Rule = Rule {
    id: "allowed-host",
    explanation: "An entry of `allowed_hosts` is a host, or `*.` and a domain. It has no scheme, port or path.",
    source: "Environments docs; reported as a 400",
    file: "environment.yaml",
    bad: "name: Build\nconfig:\n  type: cloud\n  networking: { type: limited, allowed_hosts: [\"https://example.com\"] }\n",
    good: "name: Build\nconfig:\n  type: cloud\n  networking: { type: limited, allowed_hosts: [example.com] }\n",
    ..Rule::ERROR
}.declared();

static PACKAGES_BLOCKED: Rule = Rule {
    id: "packages-blocked",
    explanation: "Under limited networking, `packages` needs `allow_package_managers: true`.",
    source: "Environments docs",
    file: "environment.yaml",
    bad: "name: Build\nconfig:\n  type: cloud\n  packages: { pip: [httpx] }\n  networking: { type: limited }\n",
    good: "name: Build\nconfig:\n  type: cloud\n  packages: { pip: [httpx] }\n  networking: { type: limited, allow_package_managers: true }\n",
    ..Rule::ERROR
}.declared();

pub(super) fn check(check: &mut Check<'_>) {
    if let Some(config) = check.root_of(FileKind::Environment).and_then(|root| root.get("config")) {
        allowed_hosts(check, config);
        packages(check, config);
    }
    if let Some(auth) = check.root_of(FileKind::Credential).and_then(|root| root.get("auth")) {
        allowed_hosts(check, auth);
        credential(check, auth);
    }
}

fn allowed_hosts<'a>(check: &mut Check<'a>, holder: Node<'a>) {
    let hosts = holder.get("networking").into_iter().flat_map(|networking| networking.items_of("allowed_hosts"));
    for host in hosts.filter(|host| bare_host(host.text()) != host.text() && !is_templated(host.text())) {
        let bare = bare_host(host.text());
        let problem = check.add(&ALLOWED_HOST, host, format!("{} is more than a host", shown(host.text())));
        problem
            .help("The API takes no scheme, port or path here.")
            .choice(format!("Change to {}", shown(bare)), Op::Set(host.path(), json!(bare)))
            .gaining(Some("admits that whole host"));
    }
}

fn packages<'a>(check: &mut Check<'a>, config: Node<'a>) {
    let Some(networking) = config.get("networking").filter(|networking| networking.text_of("type") == Some("limited"))
    else {
        return;
    };
    let is_blocked = networking.given("allow_package_managers").is_none_or(|allowed| allowed.as_bool() == Some(false));
    if let Some(packages) = config
        .get("packages")
        .filter(|packages| is_blocked && packages.entries().any(|(_, list)| list.items().len() > 0))
    {
        let problem = check
            .add(&PACKAGES_BLOCKED, packages, "Limited networking blocks these packages")
            .help("The API refuses the environment.");
        problem.choice("Allow package managers", Op::Set(networking.path().key("allow_package_managers"), json!(true)));
    }
}

fn credential<'a>(check: &mut Check<'a>, auth: Node<'a>) {
    if let Some(expiry) =
        auth.get("expires_at").filter(|expiry| expiry.as_str().is_some_and(|text| !is_templated(text)))
    {
        match timestamp(expiry.text()) {
            None => {
                check
                    .add(&shapes::WRONG_VALUE, expiry, "`expires_at` is not an RFC 3339 time")
                    .help("The API takes a time like `2027-06-01T00:00:00Z`.");
            }
            Some(time) if time <= check.facts.now => {
                let problem = check.add(&connections::EXPIRED_CREDENTIAL, expiry, "`expires_at` is in the past");
                problem.severity(Severity::Error).help("The API refuses to create the credential.");
            }
            Some(_) => {}
        }
    }
    if let Some(location) = auth
        .given("injection_location")
        .filter(|location| location.entries().all(|(_, is_on)| is_on.as_bool() == Some(false)))
    {
        check
            .add(&shapes::WRONG_VALUE, location, "The secret would be put nowhere")
            .help("The API needs `header` or `body` to be true.");
    }
}
