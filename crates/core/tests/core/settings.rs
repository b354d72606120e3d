//! `mcpform.toml`.

use mcpform_core::{Inputs, Severity};

use crate::support::*;

const STAGES: &str = r#"
[stages.prod]
deployments = ["deployments/*-prod.md"]
credentials = ["prod.jsonl"]
environment = "environments/prod.yaml"
vars = { URL = "https://prod.example.com" }

[stages.staging]
deployments = ["deployments/*-staging.md"]
credentials = ["staging.jsonl"]
vars = { URL = "https://staging.example.com" }
"#;

fn project(settings: &str, more: &[(&str, &str)], inputs: &Inputs) -> Vec<String> {
    let (text, run) = (agent("${URL}", ALLOWS_SEARCH), |vault| {
        deployment("../agents/a.yaml", "env_1", &format!("vault_ids: [{vault}]\n"))
    });
    let files = [
        ("mcpform.toml", settings),
        ("agents/a.yaml", &text),
        ("agents/undeployed.yaml", &text),
        ("deployments/a-prod.md", &run("vlt_prod")),
        ("deployments/a-staging.md", &run("vlt_staging")),
        ("environments/prod.yaml", &limited("prod.example.com")),
        ("prod.jsonl", &credential("vlt_prod", "https://prod.example.com")),
        ("staging.jsonl", &credential("vlt_staging", "https://staging.example.com")),
    ];
    found_in(&[&files[..], more].concat(), inputs)
}

#[test]
fn each_stage_has_its_own_vaults_variables_and_environment() {
    let none = Inputs::default();
    assert_eq!(project(STAGES, &[], &none), [""; 0]);
    assert_eq!(project(&format!("\u{feff}{}", STAGES.replace('\n', "\r\n")), &[], &none), [""; 0]);
    let moved = STAGES.replace("https://prod.", "https://new.");
    let expected = [
        "agents/a.yaml blocked-server @prod @deployments/a-prod.md",
        "agents/a.yaml no-credential @prod @deployments/a-prod.md",
        "agents/undeployed.yaml blocked-server @prod",
        "agents/undeployed.yaml no-credential @prod",
    ];
    assert_eq!(project(&moved, &[], &none), expected);
    let mut flags = Inputs::default();
    flags.settings.stage = Some("staging".into());
    assert_eq!(project(&moved, &[], &flags), [""; 0]);
    flags.settings.stage = Some("prod".into());
    flags.facts.variables.insert("URL".into(), "https://prod.example.com".into());
    assert_eq!(project(&moved, &[], &flags), [""; 0]);
}

#[test]
fn a_deployment_in_no_stage_is_still_checked() {
    let more = [
        ("deployments/other.md", &*deployment("../agents/b.yaml", "env_1", "")),
        ("agents/b.yaml", &agent("https://a.example.com", "")),
    ];
    assert_eq!(project(STAGES, &more, &Inputs::default()), ["agents/b.yaml waits-for-approval @deployments/other.md"]);
}

#[test]
fn files_keys_servers_and_rules_are_chosen() {
    let parked = format!("{}notes: x\n", agent("http://a.example.com", ""));
    let files = |settings| {
        [("mcpform.toml", settings), ("tests/deep/agent.yaml", &*parked), (".config/bot.json", "{\"name\": \"B\"}")]
    };
    let all = [
        "tests/deep/agent.yaml no-credential", "tests/deep/agent.yaml unsafe-url", "tests/deep/agent.yaml unknown-key",
    ];
    for (settings, expected) in [
        ("", &all[..]),
        ("exclude = [\"tests/**\"]", &[]),
        ("exclude = [\"tests\"]", &[]),
        ("exclude = [\"*.yaml\"]", &all),
        ("exclude = [\"**/*.yaml\"]\ninclude = [\".config/*.json\"]", &[".config/bot.json missing-key"]),
        ("skip = [\"notes\"]\npublic = [\"docs\"]", &all[1..2]),
        ("[rules]\nunsafe-url = \"note\"\nunknown-key = \"off\"", &all[..1]),
    ] {
        assert_eq!(found_in(&files(settings), &with_vaults(&[""])), expected, "{settings}");
    }
    let raised = Tree::of(&files("[rules]\nwaits-for-approval = \"error\"")).analyze(&Inputs::default()).findings;
    assert!(
        raised.iter().any(|finding| finding.rule.id == "waits-for-approval" && finding.severity == Severity::Error)
    );
}

#[test]
fn a_mistake_has_its_line_and_the_nearest_name() {
    let mut read = String::new();
    for settings in [
        "exlude = []",
        "skip = \"system\"",
        "[rules]\napply-onyl = \"off\"",
        "[rules]\napply-only = \"warn\"",
        "[rules]\nsyntax = \"off\"",
        "[stages.prod]\ncredential = []",
        "[stages.prod]\ncredentials = [\"stages/prd.jsonl\"]",
        "[stages.prod]\ncredentials = [\"agents/a.yaml\"]",
        "[stages.prod]\ncredentials = [\"../private.jsonl\"]",
        "[stages.prod]\nenvironment = \"/etc/passwd\"",
        "[stages.prod]\nenvironment = \"agents\"",
        "[stages.prod]\ndeployments = [\"agent/*.yaml\"]",
        "[stages.prod]\ndeployments = [\"agents/*.yaml\"]",
        "[stages.prod]\nvars = { PORT = 8080 }",
        "[stages]\nprod = true",
        "include = [\"../*.yaml\"]",
        "exclude = [\"a**\"]",
        "\nskip = [\"a\"",
    ] {
        let analysis = Tree::of(&[("mcpform.toml", settings), ("agents/a.yaml", HEAD), ("stages/prod.jsonl", "")])
            .analyze(&Inputs::default());
        let problems = analysis.settings_problems();
        assert_eq!((problems.len(), analysis.findings.len()), (1, 1), "{settings}");
        read += &told(settings, &problems[0]);
    }
    insta::assert_snapshot!(read);
}

#[test]
fn a_secret_in_the_settings_or_in_a_stages_listing_is_an_error() {
    let listing =
        credential("vlt_prod", "https://prod.example.com").replace("\"type\"", "\"token\":\"hunter2\",\"type\"");
    let settings = STAGES.replacen("vars = {", &format!("vars = {{ API_TOKEN = \"{KEY}\","), 1);
    assert_eq!(
        project(&settings, &[("prod.jsonl", &listing)], &Inputs::default()),
        ["mcpform.toml secret-in-file", "prod.jsonl secret-in-file @prod"]
    );
}
