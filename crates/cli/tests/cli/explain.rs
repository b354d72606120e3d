use serde_json::{Value, json};

use crate::*;

const URL: &str = "https://a.example.com/mcp";
const VALIDATE: &str = "ant beta:vaults:credentials mcp-oauth-validate --vault-id";

fn project() -> Folder {
    let row = |vault: &str| {
        let auth = json!({ "type": "mcp_oauth", "mcp_server_url": URL });
        json!({ "id": format!("vcrd_{vault}"), "vault_id": format!("vlt_{vault}"), "auth": auth }).to_string()
    };
    let asks = "type: mcp_toolset\nmcp_server_name: docs\ndefault_config:\n  permission_policy: { type: auto }\nconfigs:\n  - name: erase\n    permission_policy:\n      type: always_ask\n";
    let helper =
        format!("{HEAD}mcp_servers: [{{ type: url, name: docs, url: '{URL}' }}]\ntools: [../shared/docs.yaml]\n");
    let own = "tools:\n  - type: agent_toolset_20260401\n  - { type: custom, name: page, description: P, input_schema: { type: object } }\n";
    Folder::with(&[
        ("agents/lead.yaml", &format!("{HEAD}multiagent: {{ type: coordinator, agents: [./helper.yaml] }}\n{own}")),
        ("agents/helper.yaml", &helper),
        ("agents/other.yaml", &agent("https://other.example.org/mcp", "")),
        ("shared/docs.yaml", asks),
        ("prod.jsonl", &row("prod")),
        ("test.jsonl", &row("test")),
        ("mcpform.toml", "[stages.prod]\ncredentials = ['prod.jsonl']\n[stages.test]\ncredentials = ['test.jsonl']\n"),
    ])
}

fn refused(more: Value) -> Value {
    let mut error = json!({ "type": "mcp_authentication_failed_error", "mcp_server_name": "docs", "message": "401" });
    error.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    json!({ "type": "session.error", "error": error })
}

fn parked(kind: &str, name: &str) -> [Value; 2] {
    let server = (kind == "agent.mcp_tool_use").then_some("docs");
    [
        json!({ "type": kind, "id": "e1", "name": name, "mcp_server_name": server, "input": { "type": "made_up_error" } }),
        json!({ "type": "session.status_idle", "stop_reason": { "type": "requires_action", "event_ids": ["e1"] } }),
    ]
}

#[test]
fn every_form_of_the_same_events_gives_the_same_answer() {
    let [call, idle] = parked("agent.mcp_tool_use", "erase");
    let (events, folder) = ([refused(json!({})), call, idle], project());
    let each = |write: fn(&Value) -> String| events.iter().map(write).collect::<String>();
    folder.write("events.jsonl", each(|event| format!("{event}\n")));
    let expected = folder.run("explain events.jsonl agents/lead.yaml --stage prod").stdout;
    insta::assert_snapshot!(expected);
    for (text, is_damaged) in [
        (each(|event| format!("{event:#}\r\n")), false),
        (format!("\u{feff}{}", json!(events)), false),
        (json!({ "data": events, "next_page": null }).to_string(), false),
        (each(|event| format!("---\n{}", mcpform_yaml::to_yaml(event))), false),
        (each(|event| format!(": ping\nevent: e\ndata: {event}\n\n")), false),
        (each(|event| format!("data: {event}\n\n")) + "data: {\"type\": \"agent.mes", true),
        (each(|event| format!("starting {{worker}}\nINFO: {event}\n")), false),
        (each(|event| format!("10:00 {{\"cut\": \"of\n[10:01] \u{1b}[32mgot\u{1b}[0m {event:#} in 3 ms\n")), true),
    ] {
        let run = folder.pipe(&text, "explain - agents/lead.yaml --stage prod");
        assert_eq!((run.status, &run.stdout, run.stderr.contains("broken JSON")), (0, &expected, is_damaged), "{text}");
    }
}

#[test]
fn a_parked_run_names_the_line_that_makes_it_ask() {
    let folder = project();
    for (kind, name, path, place, said) in [
        ("agent.mcp_tool_use", "erase", "shared/docs.yaml", Some(("shared/docs.yaml", 8)), "its own policy"),
        ("agent.mcp_tool_use", "find", "agents/lead.yaml", Some(("shared/docs.yaml", 4)), "default policy is `auto`"),
        ("agent.mcp_tool_use", "find", "agents/other.yaml", Some(("agents/other.yaml", 9)), "has no policy"),
        ("agent.custom_tool_use", "page", "agents", Some(("agents/lead.yaml", 6)), "waits for its result"),
        ("agent.tool_use", "bash", "agents", None, "is at allow here"),
        ("agent.tool_use", "bash", "agents/helper.yaml", None, "No agent here has `bash`"),
    ] {
        let run = folder.pipe(&json!(parked(kind, name)).to_string(), &format!("explain - {path} --format json"));
        let lines: Vec<_> = place.iter().map(|(path, line)| json!({ "path": path, "line": line })).collect();
        assert_eq!(
            (run.json()["failures"].as_array().unwrap().len(), &run.json()["failures"][0]["lines"]),
            (1, &json!(lines))
        );
        assert!(run.stdout.contains(said), "{}", run.stdout);
    }
}

#[test]
fn a_project_gives_one_explanation_for_each_way_that_the_server_is_run() {
    let folder = project();
    insta::assert_snapshot!(folder.pipe(&refused(json!({})).to_string(), "explain -").stdout);
    let named = folder.pipe(&refused(json!({ "credential_id": "vcrd_test" })).to_string(), "explain - --stage test");
    assert!(named.stdout.contains(&format!("{VALIDATE} vlt_test --credential-id vcrd_test\n")), "{}", named.stdout);
}

#[test]
fn events_stay_text() {
    let token = format!("ghp_{}", "q7Zk2VwX9bTn4RfJ8mLc3HdY6sGp1a2B3c4D");
    let odd = json!({ "message": format!("\u{1b}]0;x\u{7}\n::error::{token}"), "vault_id": "v'; $(id)", "credential_id": "a\n::b" });
    let events = format!("{}\n{}", refused(odd), json!({ "type": "\u{1b}[2J##[x_error" }));
    let said = project().pipe(&events, "explain -").stdout;
    assert!(said.contains(&format!("{VALIDATE} 'v'\\''; $(id)' --credential-id \"$CREDENTIAL_ID\"")), "{said}");
    assert!([&*token, "\u{1b}", "\n::", "##["].iter().all(|part| !said.contains(part)), "{said}");
}

#[test]
fn sound_events_pass_and_other_text_cannot_be_read() {
    let folder = project();
    let sound = folder.pipe("{\"type\": \"session.status_running\"}", "explain -");
    assert!(sound.status == 0 && sound.stdout.contains("no error"), "{}", sound.stderr);
    for text in ["", "just words", "{\"type\": ", &"{\"a\":".repeat(50_000)] {
        assert_eq!(folder.pipe(text, "explain -").status, 2, "{text:.20}");
    }
    let alone = Folder::with(&[]).pipe(&refused(json!({})).to_string(), "explain -");
    assert!(alone.stdout.contains(VALIDATE) && alone.stderr.contains("Found no agent"), "{}", alone.stderr);
}
