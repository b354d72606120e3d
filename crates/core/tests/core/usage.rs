//! Who uses what, and what a session's events mean for an agent with delegates.

use std::sync::Arc;

use mcpform_core::connect::{CredentialKind, Listing, Vault};
use mcpform_core::events::explain_events;
use mcpform_core::export::snippets::{repeat_check, start_session};
use mcpform_core::usage::{self, Use};
use mcpform_core::{FileId, Inputs};
use serde_json::json;

use crate::support::*;

const URL: &str = "https://mcp.example.com/mcp";
const OTHER: &str = "https://other.example.org/mcp";

fn names(files: Vec<FileId>) -> String {
    files.iter().map(|file| &**file).collect::<Vec<_>>().join(" ")
}

fn project() -> Tree {
    Tree::of(&[
        ("agents/lead.yaml", &format!("{HEAD}multiagent: {{ type: coordinator, agents: [./helper.yaml] }}\n")),
        ("agents/helper.yaml", &agent(URL, "")),
        ("agents/other.yaml", &agent(OTHER, "")),
        ("agents/twin.yaml", &agent("https://MCP.example.com/mcp/", "").replace("docs", "wiki")),
        ("environments/e.yaml", &limited("a.com")),
        ("deployments/d.md", &deployment("../agents/lead.yaml", "../environments/e.yaml", "vault_ids: [vlt_a]\n")),
    ])
}

#[test]
fn servers_environments_and_credentials_know_their_users() {
    let of_a = credential("vlt_a", URL) + &credential("vlt_a", OTHER).replace("vcrd_", "vcrd_2");
    let inputs = with_vaults(&[&of_a, &credential("vlt_b", URL)]);
    let (analysis, vaults) = (project().analyze(&inputs), &inputs.facts.vaults);
    assert_eq!(names(usage::agents_at(&analysis, URL)), "agents/helper.yaml agents/twin.yaml");
    assert_eq!(names(usage::agents_using(&analysis, "environments/e.yaml")), "agents/helper.yaml agents/lead.yaml");
    for file in ["environments/e.yaml", "agents/helper.yaml"] {
        assert_eq!(names(usage::deployments_using(&analysis, file)), "deployments/d.md");
    }
    let served: Vec<_> = usage::agents_served(&analysis, &vaults[0], 9).into_iter().map(names).collect();
    assert_eq!(served, ["agents/helper.yaml agents/twin.yaml", "agents/other.yaml"]);
    let team = usage::team(&analysis, &analysis.runs()[0]);
    let used = |vault: usize, row: usize| usage::use_of(&team, &vaults[vault], &vaults[vault].credentials[row], NOW);
    assert_eq!([used(0, 0), used(0, 1), used(1, 0)], [Use::For(vec!["docs".into()]), Use::Unmatched, Use::NotSearched]);
}

#[test]
fn of_two_vaults_with_one_name_only_the_later_is_shadowed() {
    let mut inputs = with_vaults(&[URL, URL]);
    Arc::make_mut(&mut inputs.facts.vaults[1]).name = "v0".into();
    let team = [check(&agent(URL, ""), &inputs).subject];
    let uses: Vec<_> =
        inputs.facts.vaults.iter().map(|vault| usage::use_of(&team, vault, &vault.credentials[0], NOW)).collect();
    assert_eq!(uses, [Use::For(vec!["docs".into()]), Use::Shadowed]);
}

#[test]
fn an_empty_vault_keeps_its_id_and_an_archived_one_is_not_named() {
    let mut inputs = with_vaults(&[&credential("vlt_gone", URL)]);
    Arc::make_mut(&mut inputs.facts.vaults[0]).archive();
    inputs.facts.vaults.push(Arc::new(Vault {
        id: Some("vlt_empty".into()),
        name: "Empty".into(),
        ..Vault::default()
    }));
    let files = repeat_check("a.yaml", &inputs, &Default::default(), None).files;
    let read = Listing::read(&files[1].1, "", |_, _| {}).unwrap();
    assert_eq!((read.vaults[0].id.as_deref(), read.is_blank()), (Some("vlt_empty"), false));
    let [command, ..] = start_session(&inputs.facts.vaults);
    assert!(command.contains("vlt_empty") && !command.contains("vlt_gone"), "{command}");
}

#[test]
fn a_new_credential_takes_after_its_own_servers_only() {
    let suggested = |url: &str| {
        let inputs = with_vaults(&[
            &credential("vlt_a", OTHER),
            &credential("vlt_b", url).replace("static_bearer", "mcp_oauth"),
        ]);
        let checked = check(&agent(URL, ""), &inputs);
        let (kind, vault) = checked.connections[0].new_credential(&inputs.facts.vaults);
        (kind, vault.map(str::to_owned))
    };
    assert_eq!(suggested("https://mcp.example.com/sse"), (CredentialKind::McpOauth, Some("vlt_b".into())));
    assert_eq!(suggested("https://eu.example.com/mcp"), (CredentialKind::StaticBearer, None));
}

#[test]
fn events_are_set_against_delegates_and_read_from_a_log() {
    let analysis = project().analyze(&Inputs::default());
    let team = usage::team(&analysis, &analysis.runs()[0]);
    let error = |error| json!({ "type": "session.error", "error": error });
    let host = |id: &str| error(json!({ "type": "credential_host_unreachable_error", "credential_id": id }));
    let call = json!({ "type": "agent.mcp_tool_use", "id": "e1", "name": "erase", "mcp_server_name": "docs" });
    let idle =
        json!({ "type": "session.status_idle", "stop_reason": { "type": "requires_action", "event_ids": ["e1"] } });
    let blocked = error(json!({ "type": "mcp_egress_blocked_error" }));
    for time in ["2027-01-01T10:00:00Z", "[2027-01-01 10:00:00] INFO"] {
        let log = [&host("vcrd_1"), &host("vcrd_2"), &blocked, &call, &idle]
            .map(|event| format!("{time} {event}\n"))
            .concat();
        let found = explain_events(&log, &team).unwrap();
        assert_eq!(found.len(), 4);
        assert!(found[0].title.contains("vcrd_1") && found[1].title.contains("vcrd_2"));
        assert!(found[2].explanation[1].contains("does not admit `docs`"));
        assert!(found[3].explanation[0].contains("`erase`"));
        assert_eq!(found[3].server, Some(("agents/helper.yaml".into(), 0)));
    }
    assert!(explain_events(&format!("{idle}\n{}", json!({ "type": "session.status_running" })), &team).is_err());
    let failed = error(json!({ "type": "mcp_connection_failed_error", "mcp_server_name": "docs" })).to_string();
    for (url, cause) in [("http://localhost:3000", "your own machine"), ("${URL}", "placeholder")] {
        let team = [check(&agent(url, ""), &Inputs::default()).subject];
        assert!(explain_events(&failed, &team).unwrap()[0].explanation[1].contains(cause));
    }
}
