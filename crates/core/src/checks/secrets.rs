use mcpform_yaml::Span;

use super::Check;
use crate::secrets::{self, MARKER, Secret};
use crate::{FileId, Location, Problem, Rule};

pub(super) const RULES: &[&Rule] = &[&SECRET_IN_FILE, &REMOVED_SECRET];

static SECRET_IN_FILE: Rule = Rule {
    id: secrets::RULE_ID,
    explanation: "The file holds a well-known token, a value in a credential's field of a server or a credential, or a random-looking value after a key-like name. Words, examples and placeholders are none, though a placeholder's default may be. Ignoring this rule says that the value is no secret, and drafts and links then keep it.",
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

/// A value that is only known by its place would get past the masking of quoted values.
pub(super) fn mask_quoted(problem: &mut Problem, text: &str, secrets: &[Secret]) {
    let span = problem.location.span;
    let first = secrets.partition_point(|secret| secret.span.end <= span.start);
    for secret in secrets[first..].iter().take_while(|secret| secret.span.start < span.end).take(8) {
        let mask = |sentence: &mut String| {
            let piece = |(index, piece): (usize, &str)| {
                if index % 2 == 1 { piece.replace(&text[secret.span.range()], "***") } else { piece.into() }
            };
            *sentence = sentence.split('`').enumerate().map(piece).collect::<Vec<String>>().join("`");
        };
        let titles = problem.fixes.iter_mut().map(|fix| &mut fix.title);
        [&mut problem.message, &mut problem.help].into_iter().chain(titles).for_each(mask);
    }
}

pub(crate) fn listing_with_secrets(file: &FileId) -> Problem {
    let location = Location { file: file.clone(), span: Span::default() };
    let help = "Only URLs are needed here. Replace it by what `ant beta:vaults:credentials list` prints, which has no secrets.".into();
    Problem {
        help,
        line: Some(1),
        ..Problem::new(&SECRET_IN_FILE, location, "This list of credentials holds their secrets".into())
    }
}

pub(super) fn check(check: &mut Check<'_>, secrets: &[Secret]) {
    let document = &**check.source.document;
    let holds = |secret: Secret| (&SECRET_IN_FILE, secret.span, format!("The file holds {}", secret.what));
    let mut found: Vec<(&'static Rule, Span, String)> = secrets::certain(secrets.to_vec()).map(holds).collect();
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
            "Drafts and links keep no secrets. Open the original file again to put it back, or remove the marker."
        };
        check.add_at(rule, span, message).help(help).path = holder.map_or_default(|node| node.path());
    }
}
