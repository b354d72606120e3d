use mcpform_core::import::{self, Candidate, Status};
use mcpform_core::model::Access;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{HEAD, agent, analysis, apply, seeded};

const URL: &str = "https://mcp.example.com/mcp";

fn only(config: &str) -> Candidate {
    let mut found = import::candidates(config, &Default::default()).unwrap();
    assert_eq!(found.len(), 1, "{config}");
    found.remove(0)
}

fn server(entry: Value) -> Candidate {
    only(&json!({ "mcpServers": { "docs": entry } }).to_string())
}

pub fn import_ready(text: &str, config: &str) -> String {
    apply(text, |_, a| {
        import::add(
            &a.agent,
            import::candidates(config, &a.agent)?.iter().filter(|found| found.status == Status::Ready),
        )
    })
}

#[test]
fn each_program_gives_the_same_server() {
    for config in [
        r#"{"mcpServers": {"docs": {"type": "http", "url": "URL", "headers": {"Authorization": "Bearer hunter2"}}}}"#,
        r#"{"projects": {"/home/x": {"mcpServers": {"docs": {"url": "URL"}}}}}"#,
        r#"{"mcpServers": {"docs": {"command": "npx", "args": ["-y", "mcp-remote@latest", "--header", "Authorization:${A}", "URL"], "env": {"A": "hunter2"}}}}"#,
        "\u{feff}// VS Code\n{\"servers\": {\"docs\": {\"url\": \"URL\", /* c */},},}",
        r#"{"mcp": {"servers": {"docs": {"url": "URL"}}}}"#,
        r#"{"mcpServers": {"docs": {"httpUrl": "URL", "trust": true}}}"#,
        r#"{"mcpServers": {"docs": {"serverUrl": "URL", "alwaysAllow": ["x"]}}}"#,
        r#"{"model": "x", "mcp": {"docs": {"type": "remote", "url": "URL", "enabled": true}}}"#,
        r#"{"docs": {"url": "URL"}}"#,
        "model = \"x\"\n[mcp_servers.docs]\nurl = \"URL\"\nbearer_token_env_var = \"T\"\nstartup_timeout_sec = 3\n",
        r#"{"name": "com.example/docs-mcp-server", "remotes": [{"type": "streamable-http", "url": "URL"}]}"#,
        r#"{"messages": [], "mcp_servers": [{"type": "url", "name": "docs", "url": "URL", "authorization_token": "hunter2"}]}"#,
    ] {
        assert_eq!(import_ready(HEAD, &config.replace("URL", URL)), agent(URL, ""), "{config}");
    }
}

#[test]
fn allowlists_and_denylists_carry_over() {
    let access = |config: String| {
        let agent = analysis(&import_ready(HEAD, &config.replace("URL", URL))).agent;
        ["a", "b", "c"].map(|tool| agent.toolsets[0].access(tool).name()).join(" ")
    };
    let entry = |keys: &str| access(format!(r#"{{"mcpServers": {{"docs": {{"url": "URL", {keys}}}}}}}"#));
    assert_eq!(entry(r#""includeTools": ["a", "b"], "excludeTools": ["b"]"#), "ask off off");
    assert_eq!(entry(r#""includeTools": []"#), "off off off");
    assert_eq!(entry(r#""disabledTools": ["b"], "autoApprove": ["a"]"#), "ask off ask");
    assert_eq!(entry(r#""tool_configuration": {"allowed_tools": ["c"]}"#), "off off ask");
    assert_eq!(access("[mcp_servers.docs]\nurl = 'URL'\nenabled_tools = ['a']".into()), "ask off off");
    assert_eq!(
        access(r#"{"mcp": {"docs": {"url": "URL"}}, "tools": {"docs*": false, "docs_b": true}}"#.into()),
        "off ask off"
    );
    let request = r#"{"mcp_servers": [{"name": "docs", "url": "URL"}], "tools": [{"mcp_server_name": "docs", "default_config": {"enabled": false}, "configs": {"a": {"enabled": true}}}]}"#;
    assert_eq!(access(request.into()), "ask off off");
}

#[test]
fn what_would_be_wider_starts_unticked_and_what_cannot_come_says_why() {
    let status = |entry: Value| match server(entry).status {
        Status::Ready => "ready".to_owned(),
        Status::Unticked(reason) => format!("unticked: {reason}"),
        Status::Impossible(reason) => format!("impossible: {reason}"),
    };
    for (entry, expected) in [
        (json!({ "url": URL, "disabled": true }), "unticked: it is disabled"),
        (
            json!({ "url": URL, "headers": { "X-MCP-Readonly": "true" } }),
            "unticked: it would lose the header `X-MCP-Readonly`",
        ),
        (
            json!({ "command": "npx", "args": ["mcp-remote", URL, "--header", "X-Scope: read"] }),
            "unticked: it would lose the header `X-Scope`",
        ),
        (
            json!({ "url": URL, "headers": { "project_key": "team" } }),
            "unticked: it would lose the header `project_key`",
        ),
        (json!({ "url": URL, "excludeTools": ["delete_*"] }), "unticked: it turns tools off by the pattern"),
        (json!({ "url": URL, "headers": { "X-Api-Key": "k" } }), "ready"),
        (json!({ "command": "cmd", "args": ["/c", format!("npx -y mcp-remote {URL}")] }), "ready"),
        (json!({ "url": format!("{URL}/{}", "a1".repeat(18)) }), "unticked: a long random part"),
        (json!({ "command": "uvx" }), "impossible: it is a local command"),
        (json!({ "url": "" }), "impossible: the URL is empty"),
        (json!({ "url": "http://localhost:3000" }), "impossible: the platform cannot reach"),
        (json!({ "url": format!("{URL}/ghp_{}", "a1".repeat(18)) }), "impossible: its URL has a secret"),
    ] {
        assert!(status(entry.clone()).starts_with(expected), "{entry}: {}", status(entry.clone()));
    }
    let many: Value = (0..22).map(|n| (format!("s{n}"), json!({ "url": format!("{URL}/{n}") }))).collect();
    let found = import::candidates(&many.to_string(), &Default::default()).unwrap();
    assert_eq!(found.iter().filter(|found| found.status == Status::Ready).count(), 20);
    assert!(import::add(&Default::default(), &found).is_err());
}

#[test]
fn no_secret_comes_in_a_url() {
    for (url, expected) in [
        ("https://u:hunter2@a.com/x?api_key=k&team=1&token=t", "https://a.com/x?team=1"),
        ("https://a.com/x?apikey=k&auth=oauth", "https://a.com/x?auth=oauth"),
        ("https://a.com/x?key=a}#sig=s", "https://a.com/x"),
        ("https://a.com/x?key=${K:-hunter2}", "https://a.com/x"),
        ("https://a.com/{tenant}?key=${env:K}", "https://a.com/${tenant}?key=${K}"),
    ] {
        assert_eq!(server(json!({ "url": url })).url, expected);
    }
}

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn an_import_widens_nothing_and_a_second_one_adds_nothing(
        default in crate::tool_lists::settings(),
        entries in prop::collection::btree_map("(docs|Docs|waiting|new|a b)", (0..4, prop::option::of(prop::collection::vec("[ab]", 0..3))), 1..5),
    ) {
        let waiting = "  - { type: mcp_toolset, mcp_server_name: waiting, default_config: { permission_policy: { type: always_allow } } }\n";
        let before = agent(&format!("{URL}/0"), &format!("    default_config: {default}\n{waiting}"));
        let entry = |(name, (n, allowed))| (name, json!({ "url": format!("{URL}/{n}/"), "includeTools": allowed, "autoApprove": ["a"] }));
        let config = json!({ "mcpServers": entries.into_iter().map(entry).collect::<Value>() }).to_string();
        let after = import_ready(&before, &config);
        let (old, new) = (analysis(&before).agent, analysis(&after));
        prop_assert_eq!(&new.agent.toolsets[..2], &old.toolsets[..]);
        for server in &new.agent.servers[1..] {
            prop_assert!(["a", "b", "c"].iter().all(|tool| new.agent.toolset_of(server).unwrap().access(tool) <= Access::Ask));
        }
        prop_assert!(new.problems.iter().all(|problem| !problem.rule.id.starts_with("duplicate")));
        prop_assert_eq!(import_ready(&after, &config), after);
    }
}
