use std::assert_matches;

use mcpform_core::Inputs;
use mcpform_core::connect::{Connection, CredentialKind, Environment, Listing, Verdict};
use mcpform_core::events::explain_events;
use serde_json::{Value, json};

use crate::support::*;

const URL: &str = "https://mcp.example.com/mcp";

fn row(id: &str, vault: &str, url: &str) -> Value {
    json!({ "id": id, "vault_id": vault, "archived_at": null, "auth": { "type": "static_bearer", "mcp_server_url": url } })
}

fn checked(url: &str, inputs: &Inputs) -> Checked {
    check(&agent(url, ""), inputs)
}

fn connection(url: &str, listings: &[&str]) -> Connection {
    checked(url, &with_vaults(listings)).connections.remove(0)
}

#[test]
fn every_list_format_gives_the_same_vault() {
    let rows = [row("vcrd_1", "vlt_a", URL), row("vcrd_2", "vlt_a", "https://b.example.com")];
    let yaml = rows.each_ref().map(mcpform_yaml::to_yaml);
    let jsonl = format!("{}\n{}\n", rows[0], rows[1]);
    for text in [
        format!("{:#}\n{:#}\n", rows[0], rows[1]),
        yaml.concat(),
        yaml.join("---\n"),
        format!("---\n{}", yaml.join("---\n")).replace('\n', "\r\n"),
        json!({ "data": rows, "next_page": null }).to_string(),
        json!(rows).to_string(),
        format!("\u{feff}{}", jsonl.replace("\"id\"", "\u{1b}[1;34m\"id\"\u{1b}[0m")),
        jsonl,
    ] {
        let vaults = Listing::read(&text, "", |_, _| {}).unwrap().vaults;
        let found: Vec<_> = vaults[0]
            .credentials
            .iter()
            .map(|credential| (credential.id.as_deref().unwrap(), credential.key.written()))
            .collect();
        assert_eq!(found, [("vcrd_1", URL), ("vcrd_2", "https://b.example.com")], "{text}");
        assert_eq!((vaults.len(), vaults[0].id.as_deref(), vaults[0].is_partial), (1, Some("vlt_a"), false));
    }
}

#[test]
fn what_is_no_list_is_explained() {
    assert!(
        Listing::read("╭──────╮\n│ id: vcrd_… │\n", "", |_, _| {}).unwrap_err().to_string().contains("--format jsonl")
    );
    assert!(Listing::read("https://a.com\nb.com\n", "", |_, _| {}).is_err());
    assert!(Listing::read(HEAD, "", |_, _| {}).unwrap_err().to_string().contains("line 1 is no credential"));
    assert_eq!(connection(URL, &[""]).credential.name(), "no_match");
}

#[test]
fn a_create_payload_loses_its_secrets_and_is_checked() {
    let payload = "auth:\n  type: mcp_oauth\n  mcp_server_url: https://a.com\n  access_token: hunter2\n  expires_at: 2020-01-01T00:00:00Z\n  refresh: { refresh_token: 4242424242, token_endpoint: x, client_id: c, token_endpoint_auth: { type: none } }\n";
    let (listing, faults) = mcpform_core::given::credentials(payload, "", "", NOW).unwrap();
    assert!(
        listing.dropped_secrets
            && !format!("{listing:?}{faults:?}").contains("hunter2")
            && !format!("{listing:?}{faults:?}").contains("4242424242")
    );
    assert_eq!(faults.iter().map(|fault| fault.rule.id).collect::<Vec<_>>(), ["expired-credential", "retyped-scalar"]);
}

#[test]
fn the_first_vault_with_a_match_wins() {
    let (a, b) = (row("vcrd_a", "vlt_a", URL).to_string(), row("vcrd_b", "vlt_b", &format!("{URL}/")).to_string());
    let Verdict::Match { used, shadowed, doubt: None } =
        connection(URL, &["https://other.example.com", &b, &a]).credential
    else {
        panic!()
    };
    assert_eq!((used.credential.id.as_deref(), shadowed[0].credential.id.as_deref()), (Some("vcrd_b"), Some("vcrd_a")));
    let unsure = format!("{URL}?a=1");
    assert!(connection(URL, &[&unsure, &a]).credential_summary().contains("which credential is used cannot be told"));
    assert_matches!(connection(URL, &[&a, &unsure]).credential, Verdict::Match { doubt: None, .. });
}

#[test]
fn archived_partial_and_variable_credentials() {
    let mut archived = row("vcrd_1", "vlt_a", URL);
    archived["archived_at"] = json!("2026-01-01T00:00:00Z");
    assert!(
        connection(URL, &[&archived.to_string()])
            .credential_summary()
            .contains("without authentication. Its credential, `vcrd_1` in vault `vlt_a`, is archived")
    );
    let page = json!({ "data": [row("vcrd_1", "vlt_a", "https://b.example.com")], "next_page": "x" }).to_string();
    assert_eq!(connection(URL, &[&page]).credential.name(), "unknown");
    let variable = json!({ "auth": { "type": "environment_variable", "secret_name": URL } }).to_string();
    assert_eq!(with_vaults(&[&variable]).facts.vaults[0].credentials[0].kind, CredentialKind::EnvironmentVariable);
    assert_eq!(connection(URL, &[&variable]).credential, Verdict::NoMatch { nearest: None, archived: None });
    let renewed = json!({ "auth": { "type": "mcp_oauth", "mcp_server_url": URL, "expires_at": "2020-01-01T00:00:00+01:00", "refresh": {} } });
    assert!(!connection(URL, &[&renewed.to_string()]).is_expired);
}

#[test]
fn no_vaults_and_public_servers_give_no_warning() {
    assert_eq!(checked(URL, &Inputs::default()).connections[0].credential, Verdict::NotChecked);
    let mut inputs = with_vaults(&[""]);
    assert_eq!(serious(&checked(URL, &inputs).problems), ["no-credential"]);
    assert_eq!(serious(&checked("https://learn.microsoft.com/api/mcp", &inputs).problems), [""; 0]);
    assert_eq!(serious(&checked(&format!("{URL} # mcpform: ignore no-credential"), &inputs).problems), [""; 0]);
    inputs.settings.public.push("docs".into());
    assert_eq!(serious(&checked(URL, &inputs).problems), [""; 0]);
}

#[test]
fn a_url_is_adopted_only_from_the_same_host() {
    let adoptable = |url: &str, credential: &str| {
        let analysis = checked(url, &with_vaults(&[credential]));
        analysis.connections[0].adoptable_url(&analysis.agent.servers[0]).is_some()
    };
    assert!(adoptable(URL, "https://mcp.example.com/v2"));
    assert!(!adoptable(URL, "https://eu.example.com/mcp"));
    assert!(!adoptable(URL, "http://mcp.example.com/mcp"));
    assert!(!adoptable(&format!("${{URL:-{URL}}}"), "https://mcp.example.com/v2"));
    assert!(!adoptable("https://mcp.linear.app/mcp", "https://mcp.linear.app/sse"));
}

#[test]
fn placeholders_take_preview_values() {
    let mut inputs = with_vaults(&[URL]);
    let verdict = |url: &str, inputs: &Inputs| checked(url, inputs).connections[0].credential.name();
    assert_eq!([verdict("${URL}", &inputs), verdict(&format!("${{URL:-{URL}}}"), &inputs)], ["unknown", "match"]);
    inputs.facts.variables.insert("URL".into(), "https://mcp.example.com/v2".into());
    assert_eq!([verdict("${URL}", &inputs), verdict(&format!("${{URL:-{URL}}}"), &inputs)], ["no_match"; 2]);
}

#[test]
fn limited_networking_admits_by_host() {
    let admits = |networking: &str, url: &str| {
        let text =
            format!("id: env_1\ntype: environment\nname: E\nconfig: {{ type: cloud, networking: {networking} }}\n");
        Environment::read("", &text).unwrap().admits_server(&url.into()).name()
    };
    let hosts = "{ type: limited, allowed_hosts: [a.com, \"*.b.com\", C.com] }";
    for (url, verdict) in [
        ("https://A.com/x", "allowed"),
        ("https://x.a.com", "blocked"),
        ("https://x.y.b.com", "allowed"),
        ("https://b.com", "blocked"),
        ("https://xb.com", "blocked"),
        ("https://a.com:8443", "unknown"),
        ("https://c.com", "unknown"),
        ("${URL}", "unknown"),
    ] {
        assert_eq!(admits(hosts, url), verdict, "{url}");
    }
    assert_eq!(
        [
            admits("null", URL),
            admits("{ type: limited, allow_mcp_servers: true }", "${URL}"),
            admits("{ type: limited }", URL)
        ],
        ["allowed", "allowed", "blocked"]
    );
    assert!(Environment::read("", HEAD).is_err());
}

#[test]
fn session_errors_are_set_against_the_verdicts() {
    let event = |kind: &str, retry: &str| json!({ "type": "session.error", "error": { "type": kind, "mcp_server_name": "docs", "message": "m", "retry_status": { "type": retry } } });
    let stream = format!(
        "event: x\ndata: {{\"type\": \"agent.message\"}}\n\ndata: {}\n\ndata: {}\n\ndata: {}\n\ndata: {}\n",
        event("mcp_authentication_failed_error", "retrying"),
        event("mcp_authentication_failed_error", "exhausted"),
        event("mcp_connection_failed_error", "terminal"),
        json!({ "paused_reason": { "error": { "type": "mcp_egress_blocked_error" } } }),
    );
    let mut inputs = with_vaults(&["https://mcp.linear.app/mcp"]);
    inputs.facts.environment = Some(Environment::Limited { allowed_hosts: vec![], allow_mcp_servers: false });
    insta::assert_debug_snapshot!(
        explain_events(&stream, &[checked("https://mcp.linear.app/sse", &inputs).subject]).unwrap()
    );
    let refusal = "Error: 400: MCP server host(s) blocked by environment network policy";
    for text in
        [refusal.to_owned(), json!({ "error": { "type": "invalid_request_error", "message": refusal } }).to_string()]
    {
        assert!(
            explain_events(&text, &[checked(URL, &inputs).subject]).unwrap()[0].explanation[1]
                .contains("does not admit `docs`")
        );
    }
    assert!(explain_events("{\"type\": \"agent.message\"}", &[]).is_err());
}
