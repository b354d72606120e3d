//! Whole repositories: `mcpform.toml`, stages, and what the summary owns up to.

use serde_json::json;

use crate::{Folder, HEAD, agent, finish};

const URL: &str = "https://mcp.example.com/mcp";
const LIMITED: &str = "name: E\nconfig: { type: cloud, networking: { type: limited } }\n";
const INCLUDER: &str = "name: A\nmodel: claude-opus-5\ntools: [../shared/t.yaml]\n";

fn deployment(agent: &str, stage: &str) -> String {
    format!(
        "---\nname: D\nagent: ../agents/{agent}\nenvironment_id: ../environments/{stage}.yaml\nvault_ids: [vlt_{stage}]\n---\nGo.\n"
    )
}

#[test]
fn the_sample_project_has_exactly_its_real_problems_each_once() {
    let run = Folder::acme().run("check --tools github=github-tools.txt");
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn a_path_or_a_stage_narrows_the_report_and_not_what_is_known() {
    let folder = Folder::acme();
    let serious = |arguments: &str| {
        folder.run(&format!("check {arguments} --format json --tools github=github-tools.txt")).serious()
    };
    assert_eq!(
        serious("teams/support/agents/responder.yaml"),
        ["teams/support/agents/responder.yaml waits-for-approval"]
    );
    assert_eq!(serious("teams/payments/agents/pr-reviewer.md"), ["shared/toolsets/github-read.yaml unknown-tool"]);
    assert_eq!(
        serious("deployments/digest-staging.md"),
        ["shared/toolsets/github-read.yaml unknown-tool", "teams/data/agents/nightly-digest.md waits-for-approval"]
    );
    assert!(serious("--stage staging").iter().all(|found| !found.contains("expired") && !found.contains("blocked")));
    let from_below = finish(
        folder.mcpform("check nightly-digest.md --format json").current_dir(folder.path("teams/data/agents")),
        "",
    );
    let files = from_below.json()["files"].clone();
    let expired =
        &files.as_array().unwrap().iter().find(|file| file["path"] == "nightly-digest.md").unwrap()["problems"][0];
    assert_eq!(
        [&expired["stages"], &expired["deployments"], &expired["agents"]],
        [&json!(["prod"]), &json!(["../../../deployments/digest-prod.md"]), &json!(["nightly-digest.md"])]
    );
    let run = folder.run("check --stage prd");
    assert!(run.status == 2 && run.stderr.contains("the closest is `prod`"), "{}", run.stderr);
}

#[test]
fn show_has_delegates_hints_domains_and_expiry() {
    let folder = Folder::acme();
    folder.write(
        "tools.json",
        json!({ "tools": [{ "name": "list_issues", "annotations": { "readOnlyHint": true } }] }).to_string(),
    );
    let shown = folder
        .run("show teams/support/agents/coordinator.md --stage prod --format json --tools github=tools.json")
        .json();
    let researcher = &shown["delegates"][0];
    assert_eq!(
        [&shown["servers"][0]["credential"]["expired"], &shown["deployment"], &researcher["path"]],
        [&json!(true), &json!("deployments/support-sweep-prod.md"), &json!("teams/support/agents/researcher.yaml")]
    );
    assert_eq!(researcher["servers"][0]["hints"], json!({ "list_issues": "read_only" }));
    assert_eq!(
        researcher["web"],
        json!({ "web_fetch": { "allowed_domains": ["docs.acme.example.com"], "blocked_domains": [] } })
    );
    insta::assert_snapshot!(folder.run("show deployments/support-sweep-staging.md --tools github=tools.json").stdout);
}

#[test]
fn init_writes_stages_that_work_and_never_overwrites() {
    let folder = Folder::acme();
    let own = folder.read("mcpform.toml");
    assert_eq!((folder.run("init").status, folder.read("mcpform.toml")), (2, own));
    std::fs::remove_file(folder.path("mcpform.toml")).unwrap();
    assert_eq!(folder.run("init").status, 0);
    insta::assert_snapshot!(folder.read("mcpform.toml"));
    assert!(folder.run("check").stdout.contains("Stages: `prod` and `staging`."));
    let odd = Folder::with(&[
        ("agent.yaml", HEAD),
        ("a [1]/é.md", &deployment("x", "p")),
        ("b.md", "---\nname: D\nagent: agent_1\nenvironment_id: env_1\n---\nGo."),
    ]);
    for folder in [odd, Folder::with(&[("agent.yaml", HEAD)])] {
        assert!(folder.run("init").status == 0 && folder.run("check").status < 2, "{}", folder.run("check").stderr);
    }
}

#[test]
fn a_mistake_in_the_settings_gives_no_verdict_and_no_path_leaves_the_repository() {
    let folder = Folder::with(&[("agent.yaml", HEAD), ("../private.jsonl", "https://confidential.example.com\n")]);
    std::os::unix::fs::symlink("../private.jsonl", folder.path("link.jsonl")).unwrap();
    for (settings, expected) in [
        ("\nexlude = []", "--> mcpform.toml:2:1"),
        ("[stages.a]\ncredentials = [\"../private.jsonl\"]", "is outside the repository"),
        ("[stages.a]\ncredentials = [\"link.jsonl\"]", "is outside the repository"),
    ] {
        folder.write("mcpform.toml", settings);
        for command in ["check --notes", "show agent.yaml", "export agent.yaml --to json"] {
            let run = folder.run(command);
            assert!((run.status, run.stdout.as_str()) == (2, "") && run.stderr.contains(expected), "{}", run.stderr);
        }
    }
}

#[test]
fn nothing_is_read_from_the_environment_and_a_secret_variable_is_not_printed() {
    let settings = "[stages.a]\ncredentials = [\"a.jsonl\"]\nvars = { API_TOKEN = \"hunter2hunter\" }\n";
    let folder = Folder::with(&[
        ("agent.yaml", &agent("https://${HOST}/${API_TOKEN}", "")),
        ("a.jsonl", ""),
        ("mcpform.toml", settings),
    ]);
    let run = finish(folder.mcpform("show agent.yaml").env("HOST", "from-the-shell.example.com"), "");
    assert!(run.stdout.contains("https://${HOST}/***") && !run.stdout.contains("hunter2"), "{}", run.stdout);
}

#[test]
fn the_summary_says_what_was_passed_over_and_not_checked() {
    let cassette =
        ("tests/agent_run.yaml", "interactions: [{ request: { headers: { Accept: [application/json] } } }]\n");
    let folder = Folder::with(&[
        ("agents/a.yaml", &agent(URL, "")),
        ("environments/e.yaml", LIMITED),
        cassette,
        ("sub/mcpform.toml", ""),
    ]);
    let run = folder.run("check");
    insta::assert_snapshot!(run.stdout + &run.stderr);
    let report = folder.run("check --format json").json();
    assert_eq!(
        (&report["passed_over"], &report["not_checked"]["networking"]),
        (&json!([cassette.0]), &json!(["agents/a.yaml"]))
    );
    let run = Folder::with(&[cassette]).run("check");
    assert!(
        run.status == 2 && run.stdout.is_empty() && run.stderr.contains("`tests/agent_run.yaml`"),
        "{}",
        run.stderr
    );
}

#[test]
fn an_included_file_is_fixed_once_however_it_is_reached() {
    let slipped = "type: agent_toolset_20260401\ndefaultConfig: { enabled: no }\n";
    let folder = Folder::with(&[
        ("agents/a.yaml", INCLUDER),
        ("agents/b.yaml", &INCLUDER.replace("../", "../agents/../")),
        ("shared/t.yaml", slipped),
        (".git/HEAD", ""),
    ]);
    let below = |arguments: &str| finish(folder.mcpform(arguments).current_dir(folder.path("agents")), "");
    assert_eq!(below("check . ../agents/a.yaml --format json").serious(), ["../shared/t.yaml unknown-key"]);
    assert!(
        below("check").stdout.contains("--fix mends 1.") && below("check --fix").stdout.contains("Fixed 1 problem.")
    );
    assert_eq!(folder.read("shared/t.yaml"), "type: agent_toolset_20260401\ndefault_config: { enabled: false }\n");
}

#[test]
fn a_thousand_agents_are_read_once_each_within_128_mb() {
    let folder = Folder::with(&[("environments/a.yaml", LIMITED), ("environments/b.yaml", LIMITED)]);
    let stage = |name| {
        format!("[stages.{name}]\ndeployments = [\"deployments/*-{name}.md\"]\ncredentials = [\"{name}.jsonl\"]\n")
    };
    folder.write("mcpform.toml", stage("a") + &stage("b"));
    for name in ["a", "b"] {
        folder.write(
            &format!("{name}.jsonl"),
            json!({ "vault_id": format!("vlt_{name}"), "auth": { "mcp_server_url": URL } }).to_string(),
        );
        (0..100)
            .for_each(|n| folder.write(&format!("deployments/{n}-{name}.md"), deployment(&format!("{n}.yaml"), name)));
    }
    let configs: String = (0..20).map(|n| format!("  - {{ name: tool_{n}, enabled: false }}\n")).collect();
    for n in 0..25 {
        folder.write(&format!("shared/s{n}.yaml"), format!("type: url\nname: s{n}\nurl: https://s{n}.example.com\n"));
        folder.write(
            &format!("shared/t{n}.yaml"),
            format!("type: mcp_toolset\nmcp_server_name: s{n}\nconfigs:\n{configs}"),
        );
    }
    for n in 0..1_000 {
        let list = |kind| {
            (0..5).map(|offset| format!("../shared/{kind}{}.yaml", (n + offset) % 25)).collect::<Vec<_>>().join(", ")
        };
        folder.write(
            &format!("agents/{n}.yaml"),
            format!(
                "{HEAD}system: {}\nmcp_servers: [{}]\ntools: [{}]\n",
                "Be brief. ".repeat(200),
                list('s'),
                list('t')
            ),
        );
    }
    // Resident memory is what counts: a cap on the address space would also charge what the allocator only reserves.
    let peak = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";
    let check = [env!("CARGO_BIN_EXE_mcpform"), "check", "--format", "json"];
    let run = finish(folder.command("python3").env("RAYON_NUM_THREADS", "2").args(["-c", peak]).args(check), "");
    assert!(run.stderr.starts_with("Checked 1252 files: 25 errors, 50 warnings"), "{}", run.stderr);
    let megabytes = run.stdout.trim().parse::<usize>().unwrap() >> if cfg!(target_os = "macos") { 20 } else { 10 };
    assert!(megabytes < 128, "{megabytes} MB");

    // The shell's count of bytes read takes in those of the children that it has waited for.
    let script = "\"$@\" > ../report.json; cat /proc/$$/io; cat $(find . -type f) | wc -c";
    let run = finish(folder.command("sh").args(["-c", script, "sh"]).args(check), "");
    if let Some(read) = run.stdout.lines().find_map(|line| line.strip_prefix("rchar: ")) {
        let [read, size] =
            [read, run.stdout.lines().last().unwrap()].map(|number| number.trim().parse::<usize>().unwrap());
        assert!((size..size + 40_000).contains(&read), "{read} bytes were read of {size}");
    }
}

#[test]
fn what_was_given_and_does_not_apply_is_named() {
    let folder = Folder::acme();
    folder.write(
        "mcpform.toml",
        format!("public = [\"dosc\"]\n{}", folder.read("mcpform.toml").replacen("WAREHOUSE", "WARHOUSE", 1)),
    );
    folder.write("stages/staging/credentials.jsonl", format!("{URL}\n"));
    for (arguments, expected) in [
        ("check", "`WAREHOUSE_MCP_URL` has no value: set it in the `vars` of `prod`."),
        ("check", "where a deployment uses `vlt_staging`: no listing"),
        ("check", "No server is named `dosc`"),
        ("check mcpform.toml", "Checked 30 files: "),
        ("check claude-lock.json", "Checked 1 file: 0 errors"),
        ("show deployments/digest-prod.md --environment environments/staging.yaml", "--environment has no effect"),
    ] {
        let run = folder.run(arguments);
        assert!((run.stdout.clone() + &run.stderr).contains(expected), "{arguments}: {}{}", run.stdout, run.stderr);
    }
}

#[test]
fn a_file_that_is_also_reached_through_a_link_is_fixed_without_complaint() {
    let slipped = "type: agent_toolset_20260401\ndefault_config: { enabled: yes }\n";
    let folder = Folder::with(&[
        ("agents/a.yaml", INCLUDER),
        ("agents/b.yaml", &INCLUDER.replace("t.yaml", "u.yaml")),
        ("shared/t.yaml", slipped),
    ]);
    std::os::unix::fs::symlink("t.yaml", folder.path("shared/u.yaml")).unwrap();
    let run = folder.run("check --fix");
    assert!(run.status == 0 && !run.stderr.contains("cannot write"), "{}{}", run.stdout, run.stderr);
}

#[test]
fn an_agent_under_a_key_is_listed_as_an_agent_and_compared() {
    let nested = |enabled: bool| {
        json!({ "agent": { "name": "A", "model": "claude-opus-5", "tools": [{ "type": "agent_toolset_20260401", "default_config": { "enabled": enabled } }] } }).to_string()
    };
    let folder = Folder::with(&[("old.json", &nested(false)), ("new.json", &nested(true))]);
    assert_eq!(folder.run("check --format json").json()["files"][0]["kind"], "agent");
    assert_eq!(folder.run("diff old.json new.json --fail-on-widening").status, 1);
}
