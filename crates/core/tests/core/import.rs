use mcpform_core::commands::Command;
use mcpform_core::import::{self, Candidate, Status};
use mcpform_core::model::Access;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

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
    let mut found = import::candidates(config, &analysis(text).agent).unwrap();
    found.retain(|found| found.status == Status::Ready);
    apply(text, Command::Import(found))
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
        r#"[{"name": "docs", "url": "URL"}]"#,
        "[\n  // Ours\n  {\"name\": \"docs\", \"url\": \"URL\"},\n]",
        r#"{"servers": [{"server": {"name": "com.example/docs", "repository": {"url": "x"}, "remotes": [{"url": "URL"}]}}]}"#,
        r#"{"context_servers": {"docs": {"url": "URL"}}}"#,
        r#"{"context_servers": {"docs": {"command": {"path": "npx", "args": ["mcp-remote", "URL"]}}}}"#,
        r#"{"mcpServers": {"docs": {"command": "mcp-remote", "args": ["--resource", "https://a.example.com", "--new", "URL"]}}}"#,
        "mcp_servers:\n  docs:\n    url: URL\n",
        "model = \"x\"\n[mcp_servers.docs]\nurl = \"URL\"\nbearer_token_env_var = \"T\"\nstartup_timeout_sec = 3\n",
        r#"{"name": "com.example/docs-mcp-server", "remotes": [{"type": "streamable-http", "url": "URL"}]}"#,
        r#"{"messages": [], "mcp_servers": [{"type": "url", "name": "docs", "url": "URL", "authorization_token": "hunter2"}]}"#,
    ] {
        assert_eq!(import_ready(HEAD, &config.replace("URL", URL)), agent(URL, ""), "{config}");
    }
}

/// The server `docs`, with more keys in its entry and beside `wrapper`.
fn config(wrapper: &str, entry: &str, outside: &str) -> String {
    format!(r#"{{"{wrapper}": {{"docs": {{"url": "{URL}", {entry}}}}}, {outside}}}"#)
}

fn entry(keys: &str) -> String {
    config("mcpServers", keys, "")
}

fn beside(settings: &str) -> String {
    config("mcpServers", "", settings)
}

fn opencode(settings: &str) -> String {
    config("mcp", "", settings)
}

fn zed(agent: &str) -> String {
    config("context_servers", "", &format!(r#""agent": {{{agent}}}"#))
}

fn codex(lines: &str) -> String {
    format!("[mcp_servers.docs]\nurl = '{URL}'\n{lines}")
}

fn hermes(lines: &str) -> String {
    format!("mcp_servers:\n  docs:\n    url: {URL}\n    {lines}")
}

fn proxy(flags: &str) -> String {
    json!({ "docs": { "command": "sh", "args": ["-c", format!("npx -y mcp-remote {URL} {flags}")] } }).to_string()
}

fn request(toolset: &str) -> String {
    format!(
        r#"{{"messages": [], "mcp_servers": [{{"name": "docs", "url": "{URL}"}}], "tools": [{{"mcp_server_name": "docs", {toolset}}}]}}"#
    )
}

/// What the tools `a`, `b` and `c` may do once the server is added.
fn access(candidate: &Candidate) -> String {
    let agent = analysis(&apply(HEAD, Command::Import(vec![candidate.clone()]))).agent;
    ["a", "b", "c"].map(|tool| agent.toolsets[0].access(tool).name()).join(" ")
}

fn reason(candidate: &Candidate) -> &str {
    match &candidate.status {
        Status::Unticked(reason) => reason,
        status => panic!("{status:?}"),
    }
}

#[test]
fn what_a_toolset_can_express_carries_over() {
    let mut wrong = Vec::new();
    for (config, expected) in [
        (entry(r#""includeTools": ["a", "b"], "excludeTools": ["b"]"#), "ask off off"),
        (entry(r#""includeTools": []"#), "off off off"),
        (entry(r#""includeTools": ["a", "b"], "enabledTools": ["b", "c"]"#), "off ask off"),
        (entry(r#""tools": ["*"]"#), "ask ask ask"),
        (entry(r#""tools": ["*", "a"], "includeTools": ["b"]"#), "off ask off"),
        (entry(r#""tools": ["a*"], "includeTools": ["a", "b"]"#), "ask off off"),
        (entry(r#""includeTools": ["a", "b"], "excludeTools": ["b*"]"#), "ask off off"),
        (entry(r#""excludeTools": ["*"]"#), "off off off"),
        (entry(r#""disabledTools": ["b"], "autoApprove": ["a"]"#), "ask off ask"),
        (entry(r#""tool_configuration": {"allowed_tools": ["c"]}"#), "off off ask"),
        (entry(r#""tool_configuration": {"allowed_tools": null}"#), "ask ask ask"),
        (hermes("tools: {exclude: [b], resources: false}"), "ask off ask"),
        (
            config("mcp", r#""includeTools": ["a", "b"]"#, r#""tools": {"docs_?": false, "docs_b": true}"#),
            "off ask off",
        ),
        (hermes("tools: {include: a}"), "ask off off"),
        (hermes("tools: {include: []}"), "off off off"),
        (codex("enabled_tools = ['a', 'b']\ndisabled_tools = ['b']"), "ask off off"),
        (codex("tools.a.approval_mode = 'approve'\ntools.b.enabled = false"), "ask off ask"),
        (codex("disabled_tools = ['a']\n[profiles.x.mcp_servers.docs]\ndisabled_tools = ['a']"), "off ask ask"),
        (proxy("--ignore-tool a --ignore-tool='c'"), "off ask off"),
        (request(r#""default_config": {"enabled": false}, "configs": {"a": {"enabled": true}}"#), "ask off off"),
        (request(r#""default_config": {"enabled": false}, "configs": {"*": {"enabled": true}}"#), "off off off"),
        (request(r#""configs": [{"name": "b", "enabled": false}]"#), "ask off ask"),
        // Claude Code
        (
            beside(r#""permissions": {"deny": ["mcp__docs__a", "mcp__docs2__b", "Bash(*)"], "allow": ["mcp__docs"]}"#),
            "off ask ask",
        ),
        (beside(r#""permissions": {"deny": ["mcp__docs"]}"#), "off off off"),
        (beside(r#""permissions": {"deny": ["mcp__*"]}"#), "off off off"),
        (beside(r#""permissions": {"allow": ["mcp__docs__a"]}"#), "ask ask ask"),
        (
            beside(
                r#""permissions": {"allow": ["mcp__docs__a", "mcp__docs__b", "mcp__*"], "ask": ["mcp__docs__b"], "defaultMode": "dontAsk"}"#,
            ),
            "ask off off",
        ),
        (beside(r#""disallowedTools": ["mcp__docs__c"]"#), "ask ask off"),
        (beside(r#""permissions": {"deny": ["mcp__my_docs__a"]}"#).replace("\"docs\"", "\"my.docs\""), "off ask ask"),
        (
            format!(
                r#"{{"disallowedTools": ["mcp__docs__a"], "projects": {{"/x": {}}}}}"#,
                beside(r#""disallowedTools": ["mcp__docs__b"]"#)
            ),
            "off off ask",
        ),
        // Gemini CLI
        (beside(r#""excludeTools": ["a", "docs__b", "run_shell_command(rm)"]"#), "off off ask"),
        (beside(r#""tools": {"exclude": ["mcp_docs_c"]}"#), "ask ask off"),
        (beside(r#""tools": {"exclude": ["mcp_docs_*"]}"#), "off off off"),
        // opencode
        (opencode(r#""tools": {"docs*": false, "docs_b": true}"#), "off ask off"),
        (opencode(r#""tools": {"docs_b": true, "docs*": false}"#), "off off off"),
        (opencode(r#""permission": {"docs_a": "deny", "*": "ask", "docs_b": "deny"}"#), "ask off ask"),
        (opencode(r#""permission": {"*": "deny", "docs_a": "ask", "docs_b": "ask", "*b": "deny"}"#), "ask off off"),
        (opencode(r#""permission": {"docs_a": {"*": "deny"}, "bash": {"rm *": "deny"}}"#), "off ask ask"),
        (opencode(r#""permission": {"docs_*": "deny", "docs_a": {"x": "allow"}}"#), "off off off"),
        (opencode(r#""permission": "deny""#), "off off off"),
        (opencode(r#""tools": {"docs_a": false, "docs_b": false}, "permission": {"docs_a": "ask"}"#), "ask off ask"),
        (opencode(r#""permissions": [{"action": "docs_a", "effect": "deny"}]"#), "off ask ask"),
        (
            opencode(
                r#""permissions": [{"action": "d?cs_*", "resource": "*", "effect": "deny"}, {"action": "docs_c", "effect": "allow"}]"#,
            ),
            "off off ask",
        ),
        (
            opencode(
                r#""permission": "allow", "policies": [{"action": "tool.use", "resource": "docs_b:*", "effect": "deny"}]"#,
            ),
            "ask off ask",
        ),
        (
            opencode(r#""tools": {"docs*": false}, "agent": {"x": {"tools": {"docs*": true, "docs_a": false}}}"#),
            "off off off",
        ),
        // Zed
        (
            zed(
                r#""tool_permissions": {"tools": {"mcp:docs:a": {"default": "deny"}, "mcp:x:b": {"default": "deny"}}}"#,
            ),
            "off ask ask",
        ),
        (
            zed(r#""tool_permissions": {"tools": {"mcp:docs:a": {"default": "allow"}}, "default": "deny"}"#),
            "ask off off",
        ),
    ] {
        let found = only(&config);
        if found.status != Status::Ready || access(&found) != expected {
            wrong.push(format!("{config}\n{found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_tool_is_turned_off_by_its_own_name() {
    let gh = |settings: &str| opencode(settings).replace("\"docs\"", "\"gh\"");
    for (config, expected) in [
        (
            r#"mcp_servers: {pay: {url: "https://pay.example.com/mcp", tools: {exclude: [delete_customer]}}}"#.into(),
            "delete_customer",
        ),
        (gh(r#""permissions": [{"action": "gh_delete_repo", "effect": "deny"}]"#), "delete_repo"),
        (gh(r#""permission": {"gh_delete": {"*": "deny"}}"#), "delete"),
    ] {
        let found = only(&config);
        assert_eq!((found.status, found.denied), (Status::Ready, vec![expected.to_owned()]), "{config}");
    }
    let two = json!({ "mcpServers": { "docs": { "url": URL }, "x": { "command": "x" } }, "excludeTools": ["x__a", "mcp_x_b"] });
    assert!(import::candidates(&two.to_string(), &Default::default()).unwrap()[0].denied.is_empty());
}

#[test]
fn what_a_toolset_cannot_express_holds_the_server_back() {
    const DISABLED: &str = "it is disabled in the source";
    let mut wrong = Vec::new();
    for (config, expected) in [
        // Patterns
        (opencode(r#""permission": {"*_delete_*": "deny"}"#), "by the pattern `*_delete_*` and `delete_*`"),
        (opencode(r#""tools": {"docs_a?": false}"#), "by the pattern `a?`"),
        (hermes("tools: {include: [a], exclude: ['[ab]']}"), "by the pattern `[ab]`"),
        (beside(r#""permissions": {"deny": ["mcp__docs__delete_*"]}"#), "by the pattern `delete_*`"),
        (beside(r#""permissions": {"deny": ["mcp__docs__a(repo:x)"]}"#), "by the pattern `a(repo:x)`"),
        (proxy("--ignore-tool '*account'"), "by the pattern `*account`"),
        // The whole server
        (entry(r#""tool_configuration": {"enabled": false}"#), DISABLED),
        (beside(r#""disabledMcpjsonServers": ["docs"]"#), DISABLED),
        (beside(r#""enabledMcpjsonServers": ["x"]"#), "`enabledMcpjsonServers` does not approve it"),
        (beside(r#""deniedMcpServers": [{"serverName": "docs"}]"#), "`deniedMcpServers` blocks it"),
        (beside(r#""deniedMcpServers": [{"serverUrl": "*://*.Example.com"}]"#), "`deniedMcpServers` blocks it"),
        (beside(r#""deniedMcpServers": [{"serverUrl": "https://${HOST}/*"}]"#), "`deniedMcpServers` may limit it"),
        (r#"{"docs": {"command": "mcp-remote", "args": ["URL"]}, "deniedMcpServers": [{"serverCommand": ["mcp-remote", "URL"]}]}"#.replace("URL", URL), "blocks it"),
        (beside(r#""allowedMcpServers": []"#), "`allowedMcpServers` does not list it"),
        (beside(r#""allowedMcpServers": [{"serverName": "docs"}, {"serverUrl": "https://*mcp"}]"#), "does not list it"),
        (beside(r#""mcp": {"allowed": ["x"]}"#), DISABLED),
        (beside(r#""mcp": {"excluded": ["docs"]}"#), DISABLED),
        (beside(r#""excludeMCPServers": ["docs"]"#), DISABLED),
        (opencode(r#""experimental": {"policies": [{"action": "mcp.use", "resource": "d*", "effect": "deny"}]}"#), DISABLED),
        (request("").replace(r#""mcp_server_name": "docs""#, r#""mcp_server_name": "x""#), "no toolset turns it on"),
        (beside(r#""tool_choice": {"type": "none"}"#), "`tool_choice` turns every tool off"),
        // Projects, profiles and agents
        (beside(r#""projects": {"/x": {"disabledMcpServers": ["docs"]}, "/y": {}}"#), "further under `projects./x`,"),
        (beside(r#""projects": {"/x": {"permissions": {"deny": ["mcp__docs__a"]}}}"#), "under `projects./x`"),
        (opencode(r#""agent": {"plan": {"tools": {"docs_a": false}}}"#), "under `agent.plan`"),
        (opencode(r#""agents": {"plan": {"permissions": [{"action": "*", "effect": "deny"}]}}"#), "under `agents.plan`"),
        (codex("[profiles.ci.mcp_servers.docs]\nenabled = false"), "under `profiles.ci`"),
        (codex("[profiles.ci.mcp_servers.docs]\nenabled_tools = ['a']"), "under `profiles.ci`"),
        (codex("").replace("[mcp", "[profiles.ci.mcp"), "it is there only under `profiles.ci`"),
        (zed(r#""profiles": {"write": {"context_servers": {"docs": {"tools": {"a": false}}}}}"#), "under `agent.profiles.write`"),
        (zed(r#""profiles": {"mine": {"name": "Mine"}}"#), "under `agent.profiles.mine`"),
        (zed(r#""default_profile": "minimal""#), "under `agent.profiles.minimal`"),
        // Scopes and headers
        (entry(r#""oauth": {"scopes": "read"}"#), "the scopes in `oauth.scopes`"),
        (entry(r#""auth": {"CLIENT_ID": "x", "scopes": ["read"]}"#), "the scopes in `auth.scopes`"),
        (codex("scopes = ['read']"), "the scopes in `scopes`"),
        (proxy(r#"--static-oauth-client-metadata '{"scope": "read"}'"#), "the scopes in `--static-oauth-client-metadata`"),
        (proxy("--static-oauth-client-metadata @file.json"), "`--static-oauth-client-metadata` may limit it"),
        (proxy("--header 'X-Scope: read'"), "the header `X-Scope`"),
        (proxy("--header-file h.txt"), "`--header-file` may limit it"),
        (entry(r#""requestInit": {"headers": {"X-Project-Key": "x"}}"#), "the header `X-Project-Key`"),
        // Values of another type
        (entry(r#""disabled": "yes""#), "`disabled` may limit it"),
        (entry(r#""includeTools": "a""#), "`includeTools` may limit it"),
        (entry(r#""excludeTools": [{"name": "a"}]"#), "`excludeTools` may limit it"),
        (entry(r#""tools": {"a": true}"#), "`tools.a` may limit it"),
        (entry(r#""headers": ["X-Scope: read"]"#), "`headers` may limit it"),
        (codex("enabled = 0"), "`enabled` may limit it"),
        (codex("tools.a.approval_mode = 'never'"), "`tools.a.approval_mode` may limit it"),
        (request(r#""default_config": {"enabled": "no"}"#), "`default_config.enabled` may limit it"),
        (request(r#""configs": ["a"]"#), "`configs` may limit it"),
        (beside(r#""permissions": {"deny": "mcp__docs"}"#), "`permissions.deny` may limit it"),
        (beside(r#""mcp": {"allowed": "x"}"#), "`mcp.allowed` may limit it"),
        (beside(r#""tools": ["a"]"#), "`tools` may limit it"),
        (opencode(r#""permission": {"docs_a": "block"}"#), "`permission.docs_a` may limit it"),
        (opencode(r#""permission": {"docs_a": {"prod/*": "deny"}}"#), "`permission.docs_a` may limit it"),
        (opencode(r#""permissions": [{"tool": "docs_a", "effect": "deny"}]"#), "`permissions` may limit it"),
        (zed(r#""tool_permissions": {"tools": {"mcp:docs:a": {"always_deny": [{"pattern": "x"}]}}}"#), "always_deny` may limit it"),
        // Keys that no reader knows
        (entry(r#""readOnly": true"#), "`readOnly` may limit it"),
        (entry(r#""expose": ["a"]"#), "`expose` may limit it"),
        (entry(r#""active": false"#), "`active` may limit it"),
        (entry(r#""level": "read-only""#), "`level` may limit it"),
        (entry(r#""allow": []"#), "`allow` may limit it"),
        (proxy("--read-only"), "`--read-only` may limit it"),
        (beside(r#""blockedTools": ["a"]"#), "`blockedTools` may limit it"),
        (beside(r#""denylist": ["a"]"#), "`denylist` may limit it"),
        (beside(r#""tools": {"core": ["read_file"]}"#), "`tools.core` may limit it"),
        (beside(r#""admin": {"mcp": {"enabled": false}}"#), "`admin.mcp.enabled` may limit it"),
        (beside(r#""policyPaths": ["p.toml"]"#), "`policyPaths` may limit it"),
        (beside(r#""chat.mcp.access": "none""#), "`chat.mcp.access` may limit it"),
        (beside(r#""permissions": {"defaultMode": "plan"}"#), "`permissions.defaultMode` may limit it"),
        (beside(r#""permissions": {"deny": ["Mcp(docs:a)"]}"#), "`permissions.deny` may limit it"),
        (beside(r#""hooks": {"PreToolUse": [{"matcher": "Bash|mcp__.*"}]}"#), "`hooks.PreToolUse` may limit it"),
        (beside(r#""projects": {"/x": {"blockedTools": ["a"]}}"#), "`projects./x.blockedTools` may limit it"),
        (hermes("\nplatform_toolsets: {cli: [web, no_mcp]}"), "`platform_toolsets` may limit it"),
    ] {
        let found = only(&config);
        if !matches!(&found.status, Status::Unticked(reason) if reason.contains(expected)) {
            wrong.push(format!("{config}\n{found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_server_that_is_held_back_keeps_what_can_carry_over() {
    let many = json!((0..1_001).map(|n| format!("t{n}")).collect::<Vec<_>>());
    for (config, expected) in [
        (entry(r#""excludeTools": ["a", "x*", 1]"#), "off ask ask"),
        (entry(&format!(r#""excludeTools": {many}"#)), "off off off"),
        (zed(r#""profiles": {"write": {"context_servers": {"docs": {"tools": {"a": false}}}}}"#), "off ask ask"),
        (
            zed(r#""default_profile": "x", "profiles": {"x": {"context_servers": {"docs": {"tools": {"b": true}}}}}"#),
            "off ask off",
        ),
    ] {
        let found = only(&config);
        assert!(!reason(&found).is_empty());
        assert_eq!(access(&found), expected, "{config}");
    }
}

#[test]
fn what_leaves_a_server_alone_makes_no_noise() {
    for config in [
        entry(
            r#""type": "http", "description": "x", "timeout": 5, "disabled": false, "autoApprove": [], "env": {}, "//": "x""#,
        ),
        entry(r#""oauth": false, "trust": false, "headers": {"Accept": "x", "Content-Type": "x"}"#),
        codex(
            "startup_timeout_sec = 3\nrequired = true\ndefault_tools_approval_mode = 'prompt'\n[tools]\nweb_search = false\n[permissions.x.network]\nenabled = false\n[profiles.fast]\nmodel = 'x'",
        ),
        hermes(
            "trust: untrusted\n    sampling: {enabled: false}\nagent: {max_turns: 9}\ntoolsets: [web]\ncommand_allowlist: []",
        ),
        proxy("3334 --transport http-only --allow-http --auth-timeout 60 --debug"),
        request(
            r#""type": "mcp_toolset", "default_config": {"defer_loading": true}, "cache_control": {"type": "ephemeral"}"#,
        ),
        beside(
            r#""permissions": {"deny": ["Read(./.env)", "mcp__x"], "defaultMode": "acceptEdits"}, "hooks": {"PreToolUse": [{"matcher": "Bash|Edit.*|mcp__x__.*"}]}"#,
        ),
        beside(
            r#""allowedMcpServers": [{"serverUrl": "https://*.example.com/*"}], "deniedMcpServers": [{"serverUrl": "https://mcp.example.com/admin"}]"#,
        ),
        beside(
            r#""allowedMcpServers": [{"serverName": "docs"}], "enabledMcpjsonServers": ["x"], "enableAllProjectMcpServers": true"#,
        ),
        beside(
            r#""toolUsage": {"Bash": {}}, "bypassPermissionsModeAccepted": true, "projects": {"/x": {"allowedTools": [], "mcpContextUris": [], "mcpServers": {}, "enabledMcpjsonServers": ["x"], "disabledMcpServers": ["x"]}}"#,
        ),
        beside(
            r#""mcp": {"allowed": ["*"]}, "hideTips": true, "tools": {"sandbox": "docker", "useRipgrep": false, "allowed": ["x"]}, "security": {"auth": {}}"#,
        ),
        beside(r#""chat.mcp.access": "all", "files.exclude": {"x": true}, "liveServer.settings.ignoreFiles": ["x"]"#),
        opencode(
            r#""permission": {"edit": "deny", "other_*": "deny"}, "agent": {"plan": {"tools": {"write": false}}}, "policies": [{"action": "provider.use", "resource": "*", "effect": "deny"}]"#,
        ),
        zed(
            r#""profiles": {"x": {"enable_all_context_servers": true, "tools": {"terminal": false}}}, "tool_permissions": {"default": "confirm"}"#,
        ),
    ] {
        let expected =
            Candidate { source_name: "docs".into(), name: "docs".into(), url: URL.into(), ..Candidate::default() };
        assert_eq!(only(&config), expected, "{config}");
    }
}

#[test]
fn what_stays_behind_is_named_without_its_value() {
    for (config, expected) in [
        (entry(r#""headersHelper": "echo hunter2""#), "Its authentication (`headersHelper`) stays behind"),
        (entry(r#""authProviderType": "hunter2""#), "Its authentication (`authProviderType`) stays behind"),
        (entry(r#""oauth": {"clientSecret": "hunter2"}"#), "Its authentication (`oauth`) stays behind"),
        (codex("http_headers_helper = 'hunter2'"), "Its authentication (`http_headers_helper`) stays behind"),
        (hermes("client_cert: [a, b, hunter2]"), "Its authentication (`client_cert`) stays behind"),
        (proxy(r#"--header "Authorization: Bearer hunter2""#), "Its authentication (`Authorization`) stays behind"),
        (entry(r#""headers": {"X-Api-Key": "hunter2"}"#), "The header `X-Api-Key` stays behind"),
        (
            entry(r#""colour": "hunter2", "retries": 3, "readOnly": false"#),
            "Not understood: `colour`, `readOnly` and `retries`.",
        ),
        (proxy("--colour=hunter2"), "Not understood: `--colour`."),
        (entry(r#""includeTools": ["get_*"]"#), "The tools that match `get_*` stay off"),
        (codex("tools.a.approval_mode = 'approve'"), "Its auto-approval is not carried over"),
        (beside(r#""permissions": {"allow": ["mcp__docs__a"]}"#), "Its auto-approval is not carried over"),
        (opencode(r#""permission": {"docs_a": "allow"}"#), "Its auto-approval is not carried over"),
    ] {
        let found = only(&config);
        assert!(found.status == Status::Ready && found.notes.concat().starts_with(expected), "{config}: {found:?}");
        assert!(found.notes.len() == 1 && !found.notes[0].contains("hunter2"), "{config}: {found:?}");
    }
    assert_eq!(only(&proxy("--header hunter2")).notes, ["Not understood: `--header`."]);
    let keys: Vec<String> = (0..20).map(|n| format!("k{n}")).collect();
    let notes = only(&entry(&keys.iter().map(|key| format!(r#""{key}": 1, "#)).collect::<String>())).notes.concat();
    assert!(keys.iter().all(|key| notes.contains(&format!("`{key}`"))), "{notes}");
}

#[test]
fn no_reason_and_no_note_is_lost() {
    let found = server(json!({
        "url": format!("{URL}?auth=hunter2"), "disabled": true, "headers": { "X-Scope": "x" }, "excludeTools": ["x*"],
        "toolFilter": "x", "headersHelper": "x", "trust": true,
    }));
    let reasons: Vec<&str> = reason(&found).split("; ").collect();
    let expected = [
        "a value that was taken", "it is disabled", "it would lose the header", "it turns tools off",
        "`toolFilter` may limit",
    ];
    assert!(
        reasons.len() == 5 && reasons.iter().zip(expected).all(|(said, start)| said.starts_with(start)),
        "{found:?}"
    );
    let expected = ["secret", "`headersHelper`", "auto-approval", "`toolFilter`"];
    assert!(
        found.notes.len() == 4 && found.notes.iter().zip(expected).all(|(note, part)| note.contains(part)),
        "{found:?}"
    );
}

#[test]
fn a_config_that_cannot_be_read_says_why() {
    for (config, expected) in [
        ("[\n{\"name\": \"docs\"", "line 2 is not valid JSON"),
        ("[]", "it declares no MCP servers"),
        (r#"["a", "b"]"#, "it declares no MCP servers"),
        ("[mcp_servers.docs]\nurl = ", "line 2 is not valid TOML"),
        (&hermes("tools: {}\n    tools: {exclude: [a]}"), "the key on line 4 is repeated"),
        (&json!(vec![json!({ "url": URL }); 1_001]).to_string(), "it has more than the limit of 1000 servers"),
    ] {
        assert_eq!(import::candidates(config, &Default::default()).unwrap_err().to_string(), expected, "{config}");
    }
}

#[test]
fn a_config_is_told_from_an_agent_even_if_it_is_broken() {
    const DESKTOP: &str = r#"{"mcpServers": {"docs": {"command": "npx", "env": {"KEY": "hunter2"}}}}"#;
    for (text, expected) in [
        (DESKTOP, true),
        (&DESKTOP[..DESKTOP.len() - 1], true),
        (&DESKTOP[1..], true),
        (&DESKTOP.replace("\"mcpServers\":", "\"mcpServers\""), true),
        (&DESKTOP.replace("\"mcpServers\"", "\"mcpServers"), true),
        (r#"{"ui": {"theme": "x", "mcpServers": {"docs": {"command": "x"}}}"#, true),
        ("// Mine\n{\"servers\": {\"docs\": {\"url\": \"x\" \"headers\": {", true),
        (r#"{"model": "x", "provider": {"x": {"name": "X"}}, "mcp": {"docs": {"url": "x"}"#, true),
        (r#"{"agent": {"default_model": {"model": "x"}, "x": {"name": "X"}}, "context_servers": {"#, true),
        (r#"{"docs": {"command": "npx", "env": {"KEY": "hunter2"}}"#, true),
        (r#"{"name": "com.example/docs", "remotes": [{"url": "x"}"#, true),
        (r#"{"model": "x", "system": "x", "messages": [], "mcp_servers": [{"name": "docs", "url": "x"}"#, true),
        ("model = \"x\"\n[mcp_servers.docs]\ncommand = \"npx\nenv = { KEY = \"hunter2\" }", true),
        ("[mcp_servers.docs\ncommand = 'npx'", true),
        ("model: x\nmcp_servers:\n  docs:\n    command: \"npx\n", true),
        ("---\nmcp_servers:\n  docs:\n    command: \"npx\n", true),
        // Agents, and parts of them
        ("name: A\nmodel: x\nmcpServers:\n  docs:\n    url: x\n", false),
        ("name: A\nmodel: x\nmcpServers:\n  docs:\n    url: \"x\n", false),
        ("mcpServers:\n  - name: docs\n    url: x\n", false),
        ("mcpServers:\n  # Ours: two\n  - name: docs\n    url: \"x\n", false),
        ("mcp_servers:\n  type: url\n  url: \"x\n", false),
        ("system: |\n  Write \"mcpServers\": {\"x\": {\"command\": 1}}\ntools: [", false),
        ("name = A\nmodel: x\nmcp_servers:\n  - url: x\n", false),
        ("---\nmodel: [x\n---\nWrite\n\"mcpServers\": {\"x\": {\"command\": 1}}\n", false),
        (r#"{"name": "A", "model": "x", "mcpServers": {"docs": {"url": "x"}}"#, false),
        (r#"{"metadata": {"a": "b", "name": "A", "model": "x", "mcpServers": {"docs": {"url": "x"}}}"#, false),
        (r#"{"mcpServers": [{"name": "docs", "url": "x"}"#, false),
        (r#"{"mcp_servers": [{"name": "docs", "url": "x", "headers": {}}"#, false),
        (r#"[{"type": "url", "name": "docs", "url": "x"}]"#, false),
        (r#"[{"type": "url", "name": "docs", "url": "x", "headers": {}}"#, false),
        ("", false),
    ] {
        assert_eq!(import::is_foreign_config(text), expected, "{text}");
    }
    let yaml = agent(URL, "").replace("mcp_servers", "mcpServers");
    let json = serde_json::to_string_pretty(&crate::support::read_independently(&yaml)).unwrap();
    for text in [yaml, json] {
        for at in 0..text.len() {
            for broken in [text[..at].to_owned(), [&text[..at], &text[at + 1..]].concat()] {
                assert!(!import::is_foreign_config(&broken), "{broken}");
            }
        }
    }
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
        (json!({ "url": format!("{URL}/{}", &crate::support::KEY[..24]) }), "unticked: a long random part"),
        (json!({ "url": format!("{URL}?auth=readonly") }), "unticked: a value that was taken out"),
        (json!({ "command": "uvx" }), "impossible: it is a local command"),
        (json!({ "settings": {} }), "impossible: it has no URL"),
        (json!({ "url": "" }), "impossible: the URL is empty"),
        (json!({ "url": "http://localhost:3000" }), "impossible: the platform cannot reach"),
        (json!({ "url": format!("{URL}/ghp_{}", "a1".repeat(18)) }), "impossible: its URL has a secret"),
    ] {
        assert!(status(entry.clone()).starts_with(expected), "{entry}: {}", status(entry.clone()));
    }
    let many: Value = (0..22).map(|n| (format!("s{n}"), json!({ "url": format!("{URL}/{n}") }))).collect();
    let found = import::candidates(&many.to_string(), &Default::default()).unwrap();
    assert_eq!(found.iter().filter(|found| found.status == Status::Ready).count(), 20);
    assert!(analysis(HEAD).plan(Command::Import(found)).is_err());
}

#[test]
fn no_secret_comes_in_a_url() {
    for (url, expected) in [
        ("https://u:hunter2@a.com/x?api_key=k&team=1&token=t", "https://a.com/x?team=1"),
        ("https://a.com/x?apikey=k&auth=oauth", "https://a.com/x?auth=oauth"),
        ("https://a.com/x?key=a}#sig=s", "https://a.com/x"),
        ("https://a.com/x?key=${K:-hunter2}", "https://a.com/x"),
        ("${BASE_URL}/mcp?api_key=hunter2", "${BASE_URL}/mcp"),
        ("a.com/mcp?team=1&api_key=hunter2", "a.com/mcp?team=1"),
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

    /// The `glob` crate matches each tool's full name, as opencode does.
    #[test]
    fn no_list_of_rules_comes_wider_or_is_narrowed_in_silence(
        rules in prop::collection::vec(("(docs_|d|)[*?]?[abc_]?[*?]?", any::<bool>()), 0..5),
        allowlist in prop::option::of(prop::collection::vec("[abc]", 0..3)),
    ) {
        let effect = |is_on| if is_on { "ask" } else { "deny" };
        let permissions: Value = rules.iter().map(|(action, is_on)| json!({ "action": action, "effect": effect(*is_on) })).collect();
        let found = only(&json!({ "mcp": { "docs": { "url": URL, "includeTools": allowlist } }, "permissions": permissions }).to_string());
        prop_assume!(found.status == Status::Ready);
        for (tool, access) in ["a", "b", "c"].into_iter().zip(access(&found).split(' ')) {
            let matches = |pattern: &str| glob::Pattern::new(&pattern.replace("**", "*")).unwrap().matches(&format!("docs_{tool}"));
            let is_on = rules.iter().rfind(|(pattern, _)| matches(pattern)).is_none_or(|(_, is_on)| *is_on)
                && allowlist.as_ref().is_none_or(|names| names.iter().any(|name| name == tool));
            prop_assert!(access == "off" || is_on, "{tool} is wider");
            prop_assert!(access != "off" || !is_on || !found.notes.is_empty(), "{tool} is narrower");
        }
    }
}

#[test]
fn a_repeated_key_is_refused_since_either_may_be_the_restriction() {
    let config =
        |keys: &str| import::candidates(&format!(r#"{{"docs": {{"url": "{URL}", {keys}}}}}"#), &Default::default());
    assert!(config(r#""excludeTools": ["a"], "excludeTools": ["b"]"#).unwrap_err().to_string().contains("repeated"));
    assert!(config(r#""//": "one", "//": "two" /* "url": 1 */"#).is_ok());
}
