use mcpform_yaml::Span;

use super::Check;
use crate::Rule;
use crate::secrets::{self, MARKER};

pub(super) const RULES: &[&Rule] = &[&SECRET_IN_FILE, &REMOVED_SECRET];

static SECRET_IN_FILE: Rule = Rule {
    id: "secret-in-file",
    explanation: "The file holds a credential's token, a header value, a login in a URL, a query value under a key-like name, or a string with a well-known token prefix. A placeholder is no secret, though its default may be. Reports mask the value.",
    source: "Vault docs",
    bad: "mcp_servers:\n  - { type: url, name: docs, url: \"https://mcp.example.com?api_key=abc123\" }\ntools:\n  - { type: mcp_toolset, mcp_server_name: docs }\n",
    good: "mcp_servers:\n  - { type: url, name: docs, url: https://mcp.example.com }\ntools:\n  - { type: mcp_toolset, mcp_server_name: docs }\n",
    ..Rule::ERROR
}.declared();

static REMOVED_SECRET: Rule = Rule {
    id: "removed-secret",
    explanation: "Drafts and links never hold secrets, and this marker stands where one was. The editor does not save a file that has it.",
    source: "mcpform",
    bad: "description: SECRET_REMOVED\n",
    good: "description: Sorts issues.\n",
    ..Rule::ERROR
}.declared();

const HELP: &str = "Anyone who can read the file can use it. Remove it, replace it at its source, and keep the new one in a vault credential.";

pub(super) fn check(check: &mut Check<'_>) {
    let document = check.source.document;
    if document.error().is_some_and(|error| error.over_limit) {
        return;
    }
    let mut found: Vec<(&'static Rule, Span, String)> = Vec::new();
    let secrets = secrets::in_document(document);
    // A token that is only known by its key would get past the masking of quoted values.
    for problem in &mut check.problems {
        let next = secrets.get(secrets.partition_point(|secret| secret.span.end <= problem.span.start));
        if let Some(secret) = next.filter(|secret| secret.span.start < problem.span.end) {
            problem.message =
                problem.message.replace(&crate::text::shown(&document.text()[secret.span.range()]), "`***`");
        }
    }
    found.extend(
        secrets.into_iter().map(|secret| (&SECRET_IN_FILE, secret.span, format!("The file holds {}", secret.what))),
    );
    if document.text().contains(MARKER) {
        let marker =
            |(at, _)| (&REMOVED_SECRET, Span::new(at, at + MARKER.len()), "A secret was left out here".to_owned());
        found.extend(document.text().match_indices(MARKER).map(marker));
    }
    // The path lets a form show the problem at its field.
    let values: Vec<_> =
        if found.is_empty() { Vec::new() } else { document.nodes().filter(|node| node.as_str().is_some()).collect() };
    for (rule, span, message) in found {
        let holder = values
            .get(values.partition_point(|node| node.span().end < span.end))
            .filter(|node| node.span().contains(span));
        let help = if *rule == SECRET_IN_FILE {
            HELP
        } else {
            "Drafts and links keep no secrets. Remove the marker, or open the original file."
        };
        check.add_at(rule, span, message).help(help).path = holder.map(|node| node.path()).unwrap_or_default();
    }
    for include in check.includes {
        for file in include.files.iter().flatten() {
            let lines = file.document.lines();
            for secret in secrets::in_document(&file.document) {
                let problem = check
                    .add(&SECRET_IN_FILE, include.item, format!("An included file holds {}", secret.what))
                    .help(HELP);
                problem.included = Some((file.path.clone(), lines.line(secret.span.start)));
            }
        }
    }
}
