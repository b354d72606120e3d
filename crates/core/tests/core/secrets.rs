use mcpform_core::commands::Command;
use mcpform_core::draft::Redacted;
use mcpform_core::link;
use mcpform_core::secrets::{self, Grade, MARKER, mask_in_place};
use mcpform_yaml::{Document, Format, to_yaml};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

fn draft(document: &Document) -> String {
    Redacted::of(document).text().to_owned()
}

fn shared(document: &Document) -> String {
    link::decode(&link::encode("a", document, &[]).unwrap()).unwrap().1
}

/// The messages, and the source lines as a report prints them.
fn reported(document: &Document) -> String {
    let problems = check_document(&document.renamed("").into(), &Default::default()).problems;
    let said = problems
        .iter()
        .flat_map(|problem| problem.fixes.iter().map(|fix| fix.title.clone()).chain([problem.full_message()]));
    said.chain([mask_in_place(document)]).collect()
}

fn found(document: &Document) -> Vec<(&str, Grade)> {
    secrets::in_document(document).iter().map(|secret| (&document.text()[secret.span.range()], secret.grade)).collect()
}

fn on_server(lines: &str) -> String {
    let lines = lines.replace('\n', "\n    ");
    format!("{HEAD}mcp_servers:\n  - type: url\n    name: docs\n    {lines}\ndescription: Sorts.\n")
}

fn in_prompt(lines: &str) -> String {
    format!("{HEAD}system: |\n  {}\ndescription: Sorts.\n", lines.replace('\n', "\n  "))
}

/// As typed, with a half-typed line at either end, and as Windows saves it.
fn states(text: &str) -> [Document; 5] {
    let texts = [
        text.into(),
        format!("{text}descr"),
        format!("{text}a: [\n"),
        format!("descr\n{text}"),
        text.replace('\n', "\r\n"),
    ];
    texts.map(|text: String| Document::parse(text, Format::Yaml))
}

#[test]
fn a_secret_is_an_error_and_reaches_no_report_draft_or_link() {
    let by_place = [
        "authorization_token: hunter2",
        "apiKey: hunter2",
        "auth_token: 'hunter2'",
        "authorizationToken: hunter2",
        "accessToken: hunter2",
        "bearerToken: hunter2",
        "password: correct hunter2 battery",
        "auth: hunter2",
        "oauth: { clientId: app, clientSecret: hunter2 }",
        "oauth:\n  clientSecret: >-\n    hunter2\n    hunter2",
        "token:\n  hunter2",
        "token: ${TOKEN:-hunter2}",
        "Headers:\n  Authorization: Bearer hunter2",
        "headers: [{ name: X-Api-Key, value: hunter2 }]",
        "headers: [\"Authorization: Basic hunter2\"]",
        "env: {GITHUB_PAT: hunter2}",
        "env: [API_KEY=hunter2]",
        "args: [\"--api-key\", \"hunter2\", --token=hunter2, --header, \"X-Api-Key: hunter2\"]",
        "url: https://user:hunter2@a.com/x",
        "url: https://hunter2@a.com/x",
        "url: https://user:hunter2/hunter2#x@a.com/x",
        "url: \"https://a.com/x?team=1&exaApiKey=hunter2\"",
        "url: https://a.com/x?key=${KEY:-hunter2}",
        "url: ${URL:-https://a.com?token=hunter2}",
        "url: ${BASE_URL}/mcp?api_key=hunter2",
        "url: a.com/mcp?api_key=hunter2",
        "# password: hunter2",
        "# headers:\n#   Authorization: \"Bearer hunter2\"",
        "# url: https://a.com?token=hunter2",
        "url: \"https:\\/\\/a.com\\/x?a=1\\u0026api_key=hunter2\"",
    ];
    let by_look = [
        "X-API-Key: RANDOM",
        "Authorization: Basic RANDOM",
        "DATADOG_API_KEY=RANDOM",
        "Authorization: Bearer a1+RANDOM/b==",
        "Your API key is `RANDOM`.",
        "**Token:** RANDOM",
        "curl --token RANDOM",
        "curl -u admin:RANDOM https://a.com",
        "<api_key>RANDOM</api_key>",
        "https://hooks.slack.com/services/T01ABCDEF12/B02ABCDEF34/RANDOM",
        "See https://a.com/x?sig=RANDOM&b=1",
        "postgres://app:RANDOM@db.internal/x",
        "https://mcp.zapier.com/api/mcp/s/RANDOM/mcp",
        "Use ghp_RANDOM.",
        "-----BEGIN RSA PRIVATE KEY-----\nRANDOM\nRANDOM\n-----END RSA PRIVATE KEY-----",
    ];
    let elsewhere = [
        format!("{HEAD}metadata: {{ slack_token: RANDOM }}\n"),
        format!("{HEAD}# token: RANDOM\n"),
        format!("{HEAD}---\ntoken: RANDOM\n"),
        format!("{HEAD}system: \"Send\\nX-Api-Key: RANDOM\\nand wait\"\n"),
        format!("x-token: &t hunter2\n{}", on_server("token: *t")),
        format!("x-shared: &h {{ Authorization: hunter2 }}\n{}", on_server("headers: *h")),
        "auth:\n  type: static_bearer\n  token: hunter2\n  mcp_server_url: https://a.com\n".into(),
        "- { name: docs, token: hunter2, url: https://a.com }\n".into(),
    ];
    for text in by_place.map(on_server).into_iter().chain(by_look.map(in_prompt)).chain(elsewhere) {
        let text = text.replace("RANDOM", KEY);
        for document in states(&text) {
            let rules = |text: &str| -> Vec<_> {
                analysis(text)
                    .problems
                    .iter()
                    .map(|problem| problem.rule.id)
                    .filter(|id| id.contains("secret"))
                    .collect()
            };
            assert!(rules(document.text()).contains(&"secret-in-file"), "{}", document.text());
            for left in [reported(&document), draft(&document), shared(&document)] {
                assert!(!left.contains("hunter2") && !left.contains(&KEY[8..20]), "{}\n{left}", document.text());
            }
            assert_eq!(mask_in_place(&document).len(), document.text().len());
            let draft = draft(&document);
            assert_eq!(Document::parse(&*draft, Format::Yaml).error().is_some(), document.error().is_some(), "{draft}");
            assert!(rules(&draft).iter().all(|id| *id == "removed-secret") && draft.contains(MARKER), "{draft}");
        }
    }
}

#[test]
fn a_possible_secret_is_masked_and_stays_in_a_draft_and_only_if_ticked_in_a_link() {
    let uuid = "3f2a9c1b-8e7d-4f5a-b3c2-1d0e9f8a7b6c";
    for (lines, value) in [
        (format!("url: https://mcp.pipedream.net/{uuid}/gmail"), uuid),
        (format!("url: https://mcp.composio.dev/v3/mcp/{uuid}/mcp?user=me"), uuid),
        (format!("url: https://eu1.make.com/mcp/api/v1/u/{uuid}/sse"), uuid),
        (format!("url: https://actions.zapier.com/mcp/{KEY}/sse"), KEY),
        (format!("url: https://f.azurewebsites.net/mcp?code={KEY}"), KEY),
        (format!("url: https://{KEY}.example.com/mcp"), KEY),
        (format!("url: https://a.com # was https://mcp.pipedream.net/{uuid}/gmail"), uuid),
        ("headers: {X-Region: eu-west}".into(), "eu-west"),
        ("env:\n  PROJECT_KEY: ENG".into(), "ENG"),
    ] {
        for document in states(&on_server(&lines)) {
            assert_eq!(found(&document), [(value, Grade::Possible)]);
            assert!(analysis(document.text()).problems.iter().all(|problem| !problem.rule.id.contains("secret")));
            assert!(!reported(&document).contains(value) && !shared(&document).contains(value), "{lines}");
            let ticked = link::encode("a", &document, &[document.text().find(value).unwrap()]).unwrap();
            assert_eq!([draft(&document), link::decode(&ticked).unwrap().1], [document.text(); 2]);
        }
    }
    let document = parse(&on_server("token: hunter2"));
    let ticked = link::encode("a", &document, &[document.text().find("hunter2").unwrap()]).unwrap();
    assert!(!link::decode(&ticked).unwrap().1.contains("hunter2"));
}

const PROSE: &[&str] = &[
    "Authorization: only managers may approve refunds.",
    "Authorization:\n- managers approve refunds\n- agents escalate",
    "headers:\n  - one for each section\n  title: short",
    "token: see the vault",
    "password: never ask for it",
    "https://contoso@dev.azure.com/x",
    "https://a.com/x?api_key=YOUR_API_KEY",
    "https://a.com/browse?key=ENG-123 and https://a.com/?auth=sso",
    "postgres://user:password@localhost/db",
    "https://a.com/fc-barcelona-vs-real-madrid-2026-match-report",
    "pass --token to the CLI",
    "max_token: 4096",
    "api_key = process.env.ANTHROPIC_API_KEY_PRODUCTION",
    "Authorization: Bearer <your-personal-access-token>",
    "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx or sk-ant-your-key-goes-here or AKIAIOSFODNN7EXAMPLE",
    "commit 3f2a9c1b8e7d4f5ab3c21d0e9f8a7b6c5d4e3f2a, public key 8e7d4f5ab3c21d0e9f8a7b6c5d4e3f2a",
    "secret: arn:aws:secretsmanager:us-west-2:123456789012:secret:MyTestSecret-a1b2c3",
    "S3Key: vms/my-server-vm.vmdk, --starting-token eyJOZXh0VG9rZW4iOiBudWxsLCAiYm90",
    "Use credential: vcrd_011CZkZEMt8gZan2iYOQfSkw, cipher key: TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
    "token: getAccessTokenFromEnvironment()",
    "密钥: 请不要告诉任何人, token: 很长很长很长很长",
];

#[test]
fn words_examples_placeholders_and_schemas_are_no_secrets() {
    let stand_ins = [
        "${TOKEN}", "$TOKEN", "Bearer ${TOKEN}", "${input:pat}", "${TOKEN:-}", "\"{{ token }}\"", "<your token>",
        "\"\"", "none", "YOUR_KEY",
    ];
    let fields = stand_ins.map(|value| {
        on_server(&format!(
            "url: https://a.com?page_token=2&auth=sso&key=${{KEY}}\nheaders:\n  Authorization: {value}\ntoken: {value}"
        ))
    });
    let schema = format!(
        "{HEAD}tools:\n  - type: custom\n    input_schema:\n      properties:\n        url: {{ type: string }}\n        token: {{ type: string, default: abc }}\n        headers:\n          type: object\nmetadata: {{ url: https://a.com, token: quarterly }}\n"
    );
    let prose = PROSE.iter().flat_map(|lines| [in_prompt(lines), format!("# {}\n{HEAD}", lines.replace('\n', "\n# "))]);
    for text in prose.chain(fields).chain([schema]) {
        for document in &states(&text) {
            assert_eq!(found(document), [], "{}", document.text());
        }
    }
}

#[test]
fn what_is_said_to_be_no_secret_is_whole_everywhere() {
    for (name, text) in [
        ("a.yaml", on_server("token: KEY")),
        ("a.yaml", in_prompt("First line.\nThe token is KEY.")),
        ("a.yaml", format!("{HEAD}system: \"First line.\n  The token is KEY.\"\n")),
        ("a.md", format!("---\n{HEAD}---\nFirst line.\nThe token is KEY.\n")),
    ] {
        let document = Document::parse_named(name, text.replace("KEY", KEY));
        let token = format!("ghp_{KEY}a1B2");
        let offset = secrets::in_document(&document)[0].span.start;
        let marked = analysis(document.text())
            .plan(Command::Ignore { offset, rule: secrets::RULE_ID.into() })
            .unwrap()
            .apply(&document)
            .unwrap()
            .document;
        let half_typed = {
            let end = marked.comments()[0].end;
            format!("{}\ndescr{}", &marked.text()[..end], &marked.text()[end..])
        };
        for document in [Document::parse_named(name, half_typed), marked] {
            assert_eq!([draft(&document), shared(&document), mask_in_place(&document)], [document.text(); 3]);
            let other = Document::parse_named(name, document.text().replace("Triage", &token).replace("First", &token));
            assert_eq!(found(&other).len(), other.text().matches(&token).count(), "{}", other.text());
        }
    }
}

#[test]
fn reopening_the_file_puts_each_secret_back_where_it_was() {
    let server = |name: &str, token: &str| {
        format!("  - name: {name}\n    url: https://{name}.example.com\n    token: {token}\n")
    };
    let file = |servers: &[(&str, &str)]| {
        format!("{HEAD}mcp_servers:\n{}", servers.iter().map(|(name, token)| server(name, token)).collect::<String>())
    };
    let original = file(&[("a", "hunter1"), ("b", "hunter2")]);
    let restored =
        |edited: &str, on_disk: &str| secrets::restore(&draft(&parse(edited)), &draft(&parse(&original)), on_disk);
    for edited in [
        original.clone(),
        original.replace("Triage", "Renamed") + "descr",
        original.replace("name: b", "name: c"),
        file(&[("b", "hunter2")]),
        file(&[("b", "hunter2"), ("a", "hunter1")]),
    ] {
        assert_eq!(restored(&edited, &original), Some(edited));
    }
    let with_new = file(&[("a", "hunter1"), ("b", "hunter2"), ("c", "typed")]);
    assert_eq!(restored(&with_new, &original), Some(with_new.replace("typed", MARKER)));
    let rotated = original.replace("hunter1", "rotated");
    let stored = Redacted::edited(&parse(&rotated), &parse(&original));
    let reopened = |on_disk: &str| secrets::restore(stored.text(), &draft(&parse(&original)), on_disk);
    assert_eq!(reopened(&original), Some(rotated.replace("rotated", secrets::NEW_MARKER)));
    assert_eq!(restored(&file(&[("b", "hunter2")]), &original.replace("Triage", "Other")), None);
}

/// One agent in each way that people and programs write it.
fn formats(agent: &Value) -> Vec<Document> {
    let mut front = agent.clone();
    let body = front.as_object_mut().unwrap().shift_remove("system").unwrap();
    let pretty = format!("{agent:#}\n");
    [
        (to_yaml(agent), Format::Yaml),
        (serde_yaml::to_string(agent).unwrap().replace('\n', "\r\n"), Format::Yaml),
        (agent.as_object().unwrap().iter().map(|(key, value)| format!("{key}: {value}\n")).collect(), Format::Yaml),
        (format!("---\n{}---\n{}\n", to_yaml(&front), body.as_str().unwrap()), Format::Markdown),
        (agent.to_string().replace('&', "\\u0026").replace('/', "\\/"), Format::Json),
        (pretty.lines().map(|line| format!("{}\n", line.trim_start())).collect(), Format::Json),
        (pretty, Format::Json),
    ]
    .into_iter()
    .map(|(text, format)| Document::parse(text, format))
    .collect()
}

fn agent_with(prompt: &str) -> Value {
    let schema =
        json!({ "type": "object", "properties": { "token": { "type": "string" }, "headers": { "type": "object" } } });
    json!({
        "name": "Triage",
        "model": "claude-opus-5",
        "system": format!("Be brief.\n{prompt}\nThanks."),
        "mcp_servers": [
            { "type": "url", "name": "a", "url": "https://a.example.com/mcp" },
            { "type": "url", "name": "b", "url": "${B}/mcp?key=${KEY}" },
        ],
        "tools": [{ "type": "custom", "name": "look_up", "description": prompt, "input_schema": schema }],
        "metadata": { "team": "support" },
    })
}

/// A line put in at the start of the line that `position` picks.
fn with_line(document: &Document, position: prop::sample::Index, line: &str) -> Document {
    let mut lines: Vec<&str> = document.text().split_inclusive('\n').collect();
    let line = format!("{line}\n");
    lines.insert(position.index(lines.len()), &line);
    Document::parse(lines.concat(), document.format())
}

const HALF_TYPED: &str = " {0,6}(descr|descr: x|descr: \"x|descr: 'x|\"descr|}|]|\\*|@|a: b: c|# |)";

fn cased(name: &str, mask: u32, joint: &str) -> String {
    let letter = |(at, letter): (usize, char)| if mask >> at & 1 == 1 { letter.to_ascii_uppercase() } else { letter };
    name.chars().enumerate().map(letter).collect::<String>().replace('_', joint)
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_draft_of_text_without_a_secret_comes_back_byte_for_byte(
        prose in prop::collection::vec(prop::sample::select(PROSE), 1..4),
        line in prop_oneof![HALF_TYPED, " {0,6}(descr:|- |a: \\[|a: \\{|a: \\||---)", "[ -~é🙂]{0,12}"],
        position: prop::sample::Index,
        cut: prop::sample::Index,
    ) {
        for document in formats(&agent_with(&prose.join("\n"))) {
            let lines: Vec<&str> = document.text().split_inclusive(['\n', ',']).collect();
            let cut_off = Document::parse(lines[..cut.index(lines.len())].concat(), document.format());
            for document in [with_line(&document, position, &line), cut_off, document] {
                prop_assert_eq!(draft(&document), document.text());
            }
        }
    }

    #[test]
    fn a_planted_key_reaches_no_report_link_or_draft(
        key in "[a-zA-Z0-9]{24,48}|[a-z0-9]{24,40}|[A-Z0-9]{24,40}|[a-f0-9]{32,40}",
        name in prop::sample::select(&["api_key", "auth_token", "access_token", "client_secret", "password", "slack_token", "github_pat", "x_api_key", "deploy_key"][..]),
        (mask, joint) in (any::<u32>(), "[-_]?"),
        place in 0..8,
        (line, position) in (HALF_TYPED, any::<prop::sample::Index>()),
    ) {
        let name = cased(name, mask, &joint);
        let mut agent = agent_with(&match place {
            0 => format!("{name}: {key}"),
            1 => format!("Run it with {name}={key} set."),
            _ => "Sorts.".into(),
        });
        let server = &mut agent["mcp_servers"][0];
        match place {
            2 => server[&name] = json!(key),
            3 => server["headers"] = json!({ name: key }),
            4 => server["env"] = json!([format!("{name}={key}")]),
            5 => server["url"] = json!(format!("${{BASE}}/mcp?a=1&{name}={key}")),
            6 => server["oauth"] = json!({ name: key }),
            7 => agent["metadata"][&name] = json!(key),
            _ => {}
        }
        for document in formats(&agent) {
            for document in [with_line(&document, position, &line), document] {
                for left in [reported(&document), draft(&document), shared(&document)] {
                    prop_assert!(!left.contains(&key[..12]) && !left.contains(&key[key.len() - 12..]), "{}", left);
                }
            }
        }
    }

    #[test]
    fn any_text_can_be_searched(
        text in "(key|url: |token|env|://|\\\\u00|\\\\|\\$\\{|q7Zk2VwX9bTn4RfJ8|- |[-:=@?&#/\"'{}\\[\\],|*! \r\nÜ\u{a0}🙂]){0,40}",
        format in prop::sample::select(&[Format::Yaml, Format::Json, Format::Markdown][..]),
    ) {
        let document = Document::parse(format!("mcp_servers:\n  - {text}"), format);
        prop_assert_eq!(mask_in_place(&document).len(), document.text().len());
        let with_key = format!("token={KEY} {text}");
        prop_assert!(!secrets::mask(&with_key).contains(KEY));
    }

    #[test]
    fn a_half_typed_line_changes_no_verdict_on_another(
        prose in prop::sample::select(PROSE),
        line in HALF_TYPED,
        position: prop::sample::Index,
    ) {
        let mut agent = agent_with(&format!("{prose}\nurl: https://a.com\ntoken: abc"));
        agent["mcp_servers"][0]["headers"] = json!({ "X-Region": "eu", "Authorization": "hunter1" });
        agent["mcp_servers"][0]["password"] = json!("hunter2");
        let expected = [("eu", Grade::Possible), ("hunter1", Grade::Secret), ("hunter2", Grade::Secret)];
        for document in formats(&agent) {
            prop_assert_eq!(found(&document), expected, "{}", document.text());
            // With no indentation, a stray bracket is all there is to say where an object ends.
            let is_flat = document.text().starts_with("{\n\"") && line.contains([']', '}']);
            let broken = with_line(&document, position, &line);
            let others: Vec<_> = found(&broken).into_iter().filter(|(value, _)| !line.contains(value)).collect();
            prop_assert!(broken.error().is_none() || is_flat || others == expected, "{:?}\n{}", others, broken.text());
        }
    }
}

#[test]
fn an_edit_right_beside_a_marker_survives_the_secrets_return() {
    let (short, long) = ("url: /?key=SECRET_REMOVED\n", "url: /?key=SECRET_REMOVED&write=1\n");
    let restored = |draft, opened| secrets::restore(draft, opened, "url: /?key=abc&write=1\n");
    assert_eq!(restored(short, long).as_deref(), Some("url: /?key=abc\n"));
    assert_eq!(restored(long, short).as_deref(), Some("url: /?key=abc&write=1\n"));
}
