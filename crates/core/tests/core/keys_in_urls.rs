//! A key in a URL or a preview value is never stored or printed, and its credential still matches.

use mcpform_core::Inputs;
use mcpform_core::connect::{CredentialKind, Verdict};
use mcpform_core::draft::{self, Draft, DraftFile, Redacted, Unwritten};
use mcpform_core::export::snippets::{create_credential, repeat_check, sync_tools};

use crate::support::*;

const OTHER_KEY: &str = "Xw4Tq8NbK2zV7mRc9JdF3hLp";

fn verdict(text: &str, inputs: &Inputs) -> Verdict {
    check(text, inputs).connections.remove(0).credential
}

/// What is stored, and the text and inputs that a reload makes of it.
fn reloaded(text: &str, inputs: &Inputs, saved_at: i64) -> (String, String, Inputs) {
    let document = parse(text);
    let unwritten = vec![Unwritten { text: format!("{{\"api_key\": \"{KEY}\","), ..Unwritten::default() }];
    let file =
        DraftFile { path: "a.yaml".into(), text: Redacted::of(&document), opened: None, is_new: false, unwritten };
    let urls = draft::server_urls(&document);
    let draft = Draft { files: vec![file], inputs: inputs.clone().into(), saved_at, ..Draft::default() };
    let stored = draft.to_json(&urls.iter().map(String::as_str).collect::<Vec<_>>());
    let draft = Draft::from_json(&stored).unwrap();
    (stored, draft.files[0].text.text().to_owned(), draft.inputs.into())
}

fn with_variable(mut inputs: Inputs, name: &str, value: &str, text: &str) -> Inputs {
    inputs.facts.set_variable(name, value.into());
    inputs.facts.secret_variables.extend(inputs.facts.new_secret_variables(&[text]));
    inputs
}

#[test]
fn a_credential_still_matches_after_each_reload_with_no_key_stored() {
    for key in [KEY, "hunter2"] {
        for (written, filled) in [
            ("https://a.com/mcp?exaApiKey=KEY", "https://a.com/mcp?exaApiKey=KEY"),
            ("https://me:KEY@a.com/mcp/", "https://me:KEY@A.com/mcp"),
            ("https://a.com/mcp?api_key=${API_TOKEN}", "https://a.com/mcp?api_key=KEY"),
            ("https://a.com/s/${API_TOKEN}/mcp", "https://a.com/s/KEY/mcp"),
        ] {
            let mut text = agent(&written.replace("KEY", key), "");
            let mut inputs = with_variable(with_vaults(&[&filled.replace("KEY", key)]), "API_TOKEN", key, &text);
            for saved_at in 1..4 {
                assert_eq!(verdict(&text, &inputs).name(), "match", "{text} {inputs:?}");
                let stored;
                (stored, text, inputs) = reloaded(&text, &inputs, saved_at);
                assert!(!stored.contains(key) && !stored.contains(KEY), "{stored}");
            }
        }
    }
}

#[test]
fn a_key_that_differs_or_is_unknown_is_never_a_match() {
    let url = |key: &str| format!("https://a.com/mcp?api_key={key}");
    for (server, credential) in [(KEY, OTHER_KEY), ("hunter1", "hunter2"), ("SECRET_REMOVED", "SECRET_REMOVED")] {
        let (_, text, inputs) = reloaded(&agent(&url(server), ""), &with_vaults(&[&url(credential)]), 1);
        assert_eq!(verdict(&text, &inputs).name(), "unknown", "{server}");
    }
    let (_, _, inputs) = reloaded(&agent(&url("hunter2"), ""), &with_vaults(&[&url("hunter2")]), 1);
    let Verdict::Unknown { reason, .. } = verdict(&agent(&url("hunter2"), ""), &inputs) else { panic!() };
    assert!(reason.starts_with("a key was left out"), "{reason}");
}

#[test]
fn the_check_command_matches_with_no_key_in_it_or_in_its_files() {
    for url in ["https://a.com/mcp?exaApiKey=KEY", "https://a.com/KEY/mcp"] {
        let [url, other] = [KEY, OTHER_KEY].map(|key| url.replace("KEY", key));
        let before = with_vaults(&[&url]);
        for inputs in [reloaded(&agent(&url, ""), &before, 1).2, before] {
            let check = repeat_check("a.yaml", &inputs, &Default::default(), None);
            assert!(!format!("{check:?}").contains(KEY));
            let in_ci = with_vaults(&[&check.files[0].1]);
            assert_eq!(verdict(&agent(&url, ""), &in_ci).name(), "match");
            assert_ne!(verdict(&agent(&other, ""), &in_ci).name(), "match");
        }
    }
}

#[test]
fn a_preview_value_is_kept_unless_it_is_or_was_secret() {
    let text = agent("https://${HOST}/${TENANT}?project=${PROJECT_KEY}&api_key=${FOO}", "");
    let values = [
        ("HOST", "a.com"),
        ("PROJECT_KEY", "ENG"),
        ("TENANT", OTHER_KEY),
        ("FOO", "hunter2"),
        ("API_TOKEN", "hunter2"),
        ("DOCS_KEY", KEY),
    ];
    let inputs =
        values.iter().fold(Inputs::default(), |inputs, (name, value)| with_variable(inputs, name, value, &text));
    let (stored, _, after) = reloaded(&agent("https://elsewhere.example.com/${FOO}", ""), &inputs, 1);
    assert!(!stored.contains("hunter2") && !stored.contains(KEY), "{stored}");
    assert_eq!(after.facts.variables.keys().collect::<Vec<_>>(), ["HOST", "PROJECT_KEY", "TENANT"]);
    for inputs in [inputs, after] {
        let check = repeat_check("a.yaml", &inputs, &Default::default(), None);
        assert_eq!(check.variables, ["API_TOKEN", "DOCS_KEY", "FOO", "TENANT"]);
        assert!(check.command.contains("--var FOO=\"${FOO:?}\"") && check.command.contains("--var PROJECT_KEY=ENG"));
    }
}

#[test]
fn a_command_takes_the_key_of_a_url_from_a_shell_variable() {
    let inputs = with_variable(Inputs::default(), "API_TOKEN", "hunter2", "");
    for (url, key) in [
        ("https://a.com/mcp?exaApiKey=KEY&b=$c", KEY),
        ("https://a.com/KEY/mcp", KEY),
        ("https://a.com/KEY/mcp", "hunter2"),
        ("https://a.com/mcp?key=KEY", "SECRET_REMOVED_h0123456789abcdef"),
    ] {
        let written = url.replace("KEY", key);
        let create = create_credential("exa", &written, CredentialKind::StaticBearer, Some("vlt_1"), &inputs.facts);
        let connection = mcpform_core::connect::Connection { address: written.as_str().into(), ..Default::default() };
        for command in [create, sync_tools("exa", Some(&connection), &inputs.facts).0] {
            assert!(!command.contains(key), "{command}");
            let script =
                format!("ant() {{ cat; }}; mcpform() {{ echo \"$@\"; }}; EXA_URL_KEY=real EXA_TOKEN=t\n{command}");
            let run = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
            assert!(String::from_utf8_lossy(&run.stdout).contains(&url.replace("KEY", "real")), "{command}");
        }
    }
}
