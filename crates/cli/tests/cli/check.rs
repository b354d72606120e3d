use serde_json::json;

use crate::{Folder, HEAD, agent, finish};

const URL: &str = "https://mcp.example.com/mcp";

#[test]
fn the_text_report_reads_like_rustc() {
    let text = agent(
        "https://me:hunter2@mcp.example.com",
        "    configs:\n      - { name: 搜索, enabled: no }\n  - { type: mcp_toolset, mcp_server_name: docs }\ncallable_agents: []\n",
    );
    let run = Folder::with(&[("agent.yaml", &text)]).run("check");
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn a_walk_finds_definitions_in_a_stable_order() {
    let broken = "name: A\nmodel: claude-opus-5\ntools: [\n";
    let folder = Folder::with(&[
        ("z/x.agent.yaml", HEAD),
        ("subagents/y.yaml", &agent(URL, "")),
        ("agents/broken.yaml", broken),
        ("agents/README.md", "# Agents"),
        (".gitignore", "ignored/\n"),
        ("ignored/agent.yaml", broken),
        ("node_modules/p/agent.yaml", broken),
        (".claude/agents/a.md", "---\nname: a\nmodel: claude-opus-5\n---\n"),
        ("skills/s/SKILL.md", ""),
        ("skills/s/agents/openai.yaml", "interface: {}\n"),
        ("compose.yaml", "services: {}\n"),
    ]);
    folder.write("data.json", [0xff, 0x00, 0x80]);
    let run = folder.run("check . agents/broken.yaml --format json");
    let paths: Vec<_> = run.json()["files"].as_array().unwrap().iter().map(|file| file["path"].clone()).collect();
    assert_eq!(paths, ["agents/broken.yaml", "subagents/y.yaml", "z/x.agent.yaml"]);
    assert_eq!(
        (run.status, run.serious(), run.stderr.starts_with("Checked 3 files")),
        (1, vec!["agents/broken.yaml syntax".into()], true)
    );
}

#[test]
fn the_exit_status_says_what_happened() {
    let folder = Folder::with(&[
        ("note.yaml", &agent(URL, "")),
        ("warning.yaml", &format!("{HEAD}extra: 1\n")),
        ("empty/README.md", ""),
    ]);
    for (arguments, status) in [
        ("check note.yaml --strict", 0),
        ("check warning.yaml", 0),
        ("check warning.yaml --strict", 1),
        ("check warning.yaml --strict --skip extra", 0),
        ("check note.yaml --strict --unattended", 1),
        ("check note.yaml missing.yaml", 2),
        ("check empty", 2),
        ("check note.yaml --var X", 2),
        ("check - --fix", 2),
        ("check - --credentials -", 2),
        ("completions zsh", 0),
    ] {
        assert_eq!(folder.run(arguments).status, status, "{arguments}");
    }
    assert!(
        !folder.run("check note.yaml").stdout.contains("note[")
            && folder.run("check note.yaml --notes").stdout.contains("note[waits-for-approval]")
    );
}

#[test]
fn machine_formats_place_a_problem_and_mask_secrets() {
    let folder = Folder::with(&[(
        "a, b/agent.md",
        &format!("---\n{HEAD}metadata: {{ 🙂: 1 }}\nmcp_servers: [{{ token: hunter2 }}]\n---\n"),
    )]);
    let [json, github, sarif, text] =
        ["json", "github", "sarif", "text"].map(|format| folder.run(&format!("check --format {format}")));
    let problem = &json.json()["files"][0]["problems"][0];
    assert_eq!(
        [&problem["rule"], &problem["severity"], &problem["line"], &problem["column"]],
        [&json!("retyped-scalar"), &json!("error"), &json!(4), &json!(16)]
    );
    assert!(github.stdout.starts_with("::error file=a%2C b/agent.md,line=4,col=16,"), "{}", github.stdout);
    let run = &sarif.json()["runs"][0];
    let place = &run["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(
        [&place["artifactLocation"]["uri"], &place["region"]["startColumn"]],
        [&json!("a%2C%20b/agent.md"), &json!(16)]
    );
    assert!(
        run["tool"]["driver"]["rules"].as_array().unwrap().iter().any(|rule| rule["id"] == run["results"][0]["ruleId"])
    );
    assert!(
        [json, github, sarif, text]
            .iter()
            .all(|run| run.stdout.contains("secret-in-file") && !run.stdout.contains("hunter2"))
    );
}

#[test]
fn colour_follows_the_environment_and_a_closed_pipe_is_no_panic() {
    let folder =
        Folder::with(&[("agent.yaml", &(0..3_000).map(|n| format!("key{n}: \"\\e[31m\"\n")).collect::<String>())]);
    let is_coloured = |variables: &[&str]| {
        finish(folder.mcpform("check agent.yaml").envs(variables.iter().map(|name| (name, "1"))), "")
            .stdout
            .contains('\u{1b}')
    };
    assert_eq!(
        [is_coloured(&[]), is_coloured(&["CLICOLOR_FORCE"]), is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"])],
        [false, true, false]
    );
    let mut child = folder.mcpform("check agent.yaml").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(1), 0));
}

#[test]
fn the_failures_that_users_report_are_diagnosed() {
    let row = |kind: &str, url: &str| {
        format!("{}\n", json!({ "id": kind, "vault_id": "vlt_a", "auth": { "type": kind, "mcp_server_url": url } }))
    };
    let folder = Folder::with(&[
        ("agent.yaml", &agent(URL, "")),
        ("retired.yaml", &agent("https://mcp.sentry.dev/sse", "")),
        ("limited.yaml", "name: E\nconfig: { type: cloud, networking: { type: limited } }\n"),
        ("other-instance.jsonl", &row("static_bearer", "https://eu.example.com/mcp")),
        ("both.jsonl", &(row("static_bearer", URL) + &row("mcp_oauth", URL))),
        ("undeclared.jsonl", &(row("static_bearer", URL) + &row("mcp_oauth", "https://crm.example.org"))),
    ]);
    for (arguments, expected) in [
        (
            "agent.yaml --credentials other-instance.jsonl",
            "without authentication. The nearest credential, for `https://eu.example.com/mcp`, differs in its subdomain",
        ),
        ("agent.yaml --credentials both.jsonl", "--> both.jsonl:2:1"),
        (
            "agent.yaml retired.yaml --credentials undeclared.jsonl",
            "No server uses the credential for `https://crm.example.org`",
        ),
        (
            "agent.yaml --environment limited.yaml",
            "add `mcp.example.com` to `allowed_hosts`, or set `allow_mcp_servers: true`",
        ),
        ("retired.yaml", "A new path needs a new credential"),
    ] {
        let run = folder.run(&format!("check --notes {arguments}"));
        assert_eq!(run.stdout.matches(expected).count(), 1, "{arguments}: {}", run.stdout);
    }
}

#[test]
fn a_deployment_is_followed_to_its_agent() {
    let folder = Folder::with(&[
        ("agents/a.yaml", &agent(URL, "")),
        ("environments/e.yaml", "name: E\nconfig: { type: cloud, networking: { type: limited } }\n"),
        (
            "deployments/d.md",
            "---\nname: D\nagent: ../agents/a.yaml\nenvironment_id: ../environments/e.yaml\n---\nGo.\n",
        ),
    ]);
    for path in ["deployments/d.md", "."] {
        assert_eq!(
            folder.run(&format!("check {path} --format json")).serious(),
            ["agents/a.yaml blocked-server", "agents/a.yaml waits-for-approval"]
        );
    }
    assert_eq!(folder.run("show deployments/d.md --format json").json()["servers"][0]["network"], "blocked");
}

#[test]
fn an_environment_is_checked_however_it_comes_in() {
    let environment =
        "name: E\nconfig: { type: cloud, networking: { type: limited, allowed_hosts: [https://a.com] } }\n";
    let deployment = "name: D\nagent: agent_1\nenvironment_id: ./environment.yaml\ninitial_events: [{ type: user.message, content: [] }]\n";
    let folder =
        Folder::with(&[("agent.yaml", HEAD), ("environment.yaml", environment), ("deployment.yaml", deployment)]);
    for paths in ["agent.yaml --environment environment.yaml", ". --environment environment.yaml", "deployment.yaml"] {
        assert_eq!(folder.run(&format!("check {paths} --format json")).serious(), ["environment.yaml allowed-host"]);
    }
}

#[test]
fn an_include_is_followed_on_disk_and_cannot_be_told_on_stdin() {
    let text = format!("{HEAD}mcp_servers: [{{ type: url, name: docs, url: {URL} }}]\ntools: [tools/*.yaml]\n");
    let folder = Folder::with(&[
        ("agents/a.yaml", &text),
        ("agents/tools/t.yaml", "type: agent_toolset_20260401\n"),
        ("agents/b.yaml", &text.replace("tools/", "gone/")),
    ]);
    assert_eq!(
        folder.run("check --format json").serious(),
        ["agents/a.yaml unreferenced-server", "agents/b.yaml bad-path"]
    );
    assert_eq!(folder.pipe(&text, "check - --format json").serious(), [""; 0]);
}

#[test]
fn the_shipped_examples_are_sound_but_for_the_broken_one() {
    let run = Folder::with(&[]).run(&format!(
        "check {0}/../../examples/agents {0}/../../examples/scheduled --format json",
        env!("CARGO_MANIFEST_DIR")
    ));
    assert!(
        run.serious().iter().all(|found| found.contains("broken.yaml")) && run.serious().len() == 5,
        "{:?}",
        run.serious()
    );
    assert!(run.stderr.starts_with("Checked 6 files"), "{}", run.stderr);
}

#[test]
fn one_user_s_own_ignore_file_hides_nothing() {
    let folder = Folder::with(&[("agents/a.yaml", HEAD), (".config/git/ignore", "a.yaml\n")]);
    let mut command = folder.mcpform("check");
    let run = crate::finish(command.env("HOME", folder.path("")).env_remove("XDG_CONFIG_HOME"), "");
    assert!(run.stdout.contains("Checked 1 file"), "{}{}", run.stdout, run.stderr);
}
