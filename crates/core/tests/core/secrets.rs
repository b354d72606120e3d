use mcpform_core::secrets::{mask_in_place, redact};

use crate::support::{HEAD, analysis, parse};

fn token() -> String {
    format!("ghp_{}", "hunter2".repeat(5))
}

#[test]
fn a_secret_is_found_masked_and_left_out_whether_or_not_the_file_parses() {
    for lines in [
        "authorization_token: hunter2",
        "a: { token: 'hunter2', b: 1 }",
        "a: {token: hunter2}",
        "client_secret: >-\n  hunter2\n  hunter2",
        "headers:\n  X-Team: hunter2\n  Authorization: Bearer hunter2",
        "headers: {\"X-Team\": \"hunter2\"}",
        "env:\n  GITHUB_TOKEN: hunter2",
        "url: https://user:hunter2@a.com/x",
        "url: https://hunter2@a.com/x",
        "url: https://user:hunter2/hunter2#x@a.com/x",
        "args: [\"--api-key\", \"hunter2\", --token=hunter2]",
        "url: https://mcp.zapier.com/api/mcp/s/hunter2hunter2hunter2/mcp",
        "url: \"https://a.com/x?team=1&apiKey=hunter2\"",
        "url: https://a.com/x?key=${KEY:-hunter2}",
        "token: ${TOKEN:-hunter2}",
        "url: ${URL:-https://a.com?token=hunter2}",
        "# authorization_token: hunter2",
        "# headers:\n#   X-Team: hunter2",
        "---\ntoken: hunter2",
        &format!("system: |\n  Use {}.", token()),
        &format!("{}: 1", token()),
        &format!("system: \"Send\\nAuthorization: Bearer {}\"", "hunter2".repeat(4)),
    ] {
        for text in [
            format!("{HEAD}{lines}\n"),
            format!("{HEAD}{lines}\nbroken: [\n"),
            format!("{HEAD}{lines}\n").replace('\n', "\r\n"),
        ] {
            let (document, problems) = (parse(&text), analysis(&text).problems);
            assert!(problems.iter().any(|problem| problem.rule.id == "secret-in-file"), "{text}");
            let said: String = problems
                .iter()
                .flat_map(|problem| problem.fixes.iter().map(|fix| fix.title.clone()).chain([problem.full_message()]))
                .collect();
            let (masked, redacted) = (mask_in_place(&document), redact(&document));
            assert!(
                ![&said, &masked, &redacted].iter().any(|shown| shown.contains("hunter2")),
                "{text}\n{said}\n{masked}\n{redacted}"
            );
            assert_eq!(
                (masked.len(), parse(&redacted).error().is_some()),
                (text.len(), document.error().is_some()),
                "{redacted}"
            );
            let left: Vec<_> = analysis(&redacted)
                .problems
                .iter()
                .map(|problem| problem.rule.id)
                .filter(|id| id.contains("secret"))
                .collect();
            assert!(!left.is_empty() && left.iter().all(|id| *id == "removed-secret"), "{redacted}");
        }
    }
}

#[test]
fn a_placeholder_is_no_secret() {
    for value in [
        "${TOKEN}",
        "$TOKEN",
        "Bearer ${TOKEN}",
        "${input:pat}",
        "${TOKEN:-}",
        "\"{{ token }}\"",
        "<your token>",
        "\"\"",
        "none",
    ] {
        let text = format!(
            "{HEAD}headers:\n  Authorization: {value}\ntoken: {value}\nurl: https://a.com?page_token=2&key=${{KEY}}\n# token: see the vault\n"
        );
        assert_eq!(redact(&parse(&text)), text);
    }
}
