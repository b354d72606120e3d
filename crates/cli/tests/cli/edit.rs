use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::*;

pub const OLD: &str = "https://old.example.com/mcp";
pub const NEW: &str = "https://new.example.org/mcp";
pub const INCLUDER: &str = "name: A\nmodel: claude-opus-5\nmcp_servers:\n  - ../../shared/server.yaml\ntools:\n  - ../../shared/toolset.yaml\n";

/// Two teams that share a server. Only git shows where the repository ends.
pub fn teams() -> Folder {
    Folder::with(&[
        ("one/agents/a.yaml", INCLUDER),
        ("two/agents/b.yaml", INCLUDER),
        ("shared/server.yaml", &format!("type: url\nname: docs\nurl: {OLD}\n")),
        ("shared/toolset.yaml", "type: mcp_toolset\nmcp_server_name: docs\n"),
    ])
    .committed()
}

impl Folder {
    pub fn run_in(&self, folder: &str, arguments: &str) -> Run {
        finish(self.mcpform(arguments).current_dir(self.path(folder)), "")
    }

    pub fn changed(&self) -> String {
        self.shell("git status --porcelain | cut -c4- | paste -sd' '").trim().to_owned()
    }
}

#[test]
fn a_real_run_says_what_was_gained_and_lost_and_a_second_changes_nothing() {
    let before = agent(OLD, "    # kept\n");
    let folder = Folder::with(&[("agent.yaml", &before)]);
    let run = folder.run("edit set agent.yaml docs search allow");
    assert!(
        run.stdout.starts_with("Changed `agent.yaml`.\n\nGains\n") && run.stdout.contains("ask → allow"),
        "{}",
        run.stdout
    );
    let again = folder.run("edit --format json set agent.yaml docs search allow");
    assert_eq!((again.status, &again.json()["files"], &again.json()["widening"]), (0, &json!([]), &json!(false)));
    let lost = folder.run("edit set agent.yaml docs * off --format json").json();
    assert_eq!((&lost["files"], &lost["changes"][0]["direction"]), (&json!(["agent.yaml"]), &json!("narrowing")));

    folder.write("agent.yaml", &before);
    assert_eq!(folder.run(&format!("edit add agent.yaml wiki {NEW} --format json")).json()["widening"], true);
    assert_eq!(folder.run("edit rename agent.yaml wiki notes").status, 0);
    assert!(folder.run("edit remove agent.yaml notes").stdout.contains("Loses"));
    assert_eq!(folder.read("agent.yaml"), before);
}

#[test]
fn a_refusal_exits_with_1_and_what_cannot_run_with_2() {
    let several =
        format!("agents:\n{}", format!("  - {}\n", agent(OLD, "").trim_end().replace('\n', "\n    ")).repeat(2));
    let folder = Folder::with(&[
        ("agent.yaml", &agent(OLD, "")),
        ("several.yaml", &several),
        ("broken.yaml", &agent("https://b.example.com", "  - [\n")),
        ("environment.yaml", "name: E\nconfig: { type: cloud }\n"),
    ])
    .committed();
    for (arguments, status, said) in [
        ("remove agent.yaml wiki", 1, "no server named `wiki`. It has `docs`."),
        ("add agent.yaml docs https://a.example.com", 1, "Another server is named `docs`"),
        ("add agent.yaml wiki a.example.com", 1, "does not start with"),
        ("rename agent.yaml docs ", 1, "Give the server a name"),
        ("set agent.yaml docs get_* off", 1, "not a tool's name"),
        ("set agent.yaml built-in bsh off", 1, "no built-in tool"),
        ("set agent.yaml built-in bash allow", 1, "no built-in toolset"),
        ("set several.yaml docs * off", 1, "several agents"),
        ("set broken.yaml docs * off", 1, "syntax error"),
        ("remove environment.yaml docs", 1, "kind `environment`"),
        ("move-url https://none.example.com https://a.example.com", 1, "No server has this URL"),
        ("set agent.yaml docs * loud", 2, "possible values"),
        ("remove missing.yaml docs", 2, "cannot read missing.yaml"),
        ("remove - docs", 2, "needs a file"),
        ("set agent.yaml built-in bash off", 0, ""),
        ("rename agent.yaml docs docs", 0, ""),
        (&format!("move-url {OLD} {OLD}"), 0, ""),
    ] {
        let run = folder.run(&format!("edit {arguments}"));
        assert!(run.status == status && run.stderr.contains(said), "{arguments}: {}", run.stderr);
        assert_eq!(folder.changed(), "", "{arguments}");
    }
    folder.run(&format!("edit move-url {OLD} {NEW}"));
    assert_eq!(folder.read("several.yaml"), several.replace(OLD, NEW));
}

#[test]
fn an_edit_that_reaches_other_agents_needs_shared_wherever_it_is_run() {
    let folder = teams();
    let absolute = folder.path("one/agents/a.yaml");
    for (place, file) in [
        ("", "one/agents/a.yaml"),
        ("one/agents", "a.yaml"),
        ("..", absolute.to_str().unwrap()),
        ("shared", "toolset.yaml"),
    ] {
        for flag in ["", " --dry-run"] {
            let run = folder.run_in(place, &format!("edit set {file} docs * allow{flag}"));
            assert!(
                run.status == 1 && run.stdout.is_empty() && run.stderr.contains("two/agents/b.yaml"),
                "{}",
                run.stderr
            );
        }
    }
    let refused = folder.run("edit rename one/agents/a.yaml docs wiki --format json").json();
    assert_eq!((&refused["agents"], folder.changed()), (&json!(["two/agents/b.yaml"]), String::new()));
    let run = folder.run("edit set one/agents/a.yaml docs * allow --shared --format json").json();
    assert_eq!(run["changes"][0]["agents"], json!(["one/agents/a.yaml", "two/agents/b.yaml"]));
    assert_eq!(folder.run("edit remove one/agents/a.yaml docs").status, 0);
    assert_eq!(folder.changed(), "one/agents/a.yaml shared/toolset.yaml");
}

#[test]
fn a_broken_includer_or_a_symlink_does_not_hide_that_a_file_is_shared() {
    let folder = teams();
    let set = "edit set one/agents/a.yaml docs * allow";
    folder.write("two/agents/b.yaml", format!("{INCLUDER}  - [\n"));
    assert!(folder.run(set).stderr.contains("`two/agents/b.yaml` may use this too"));
    folder.write("two/agents/b.yaml", INCLUDER.replace("toolset", "link"));
    symlink("toolset.yaml", folder.path("shared/link.yaml")).unwrap();
    assert!(folder.run(set).stderr.contains("1 other agent, through `shared/link.yaml`"));
    assert_eq!(folder.run("edit rename one/agents/a.yaml docs wiki --shared").status, 0);
    assert!(folder.path("shared/link.yaml").is_symlink() && folder.run("check").status == 0);
}

#[test]
fn one_file_that_cannot_be_written_stops_them_all() {
    let folder = teams();
    fs::hard_link(folder.path("shared/toolset.yaml"), folder.path("../copy")).unwrap();
    let run = folder.run("edit rename one/agents/a.yaml docs wiki --shared");
    assert!(run.status == 2 && run.stdout.is_empty() && run.stderr.contains("hard links"), "{}", run.stderr);
    assert_eq!(folder.changed(), "");
}

#[test]
fn a_rename_takes_its_exception_along_and_a_new_problem_is_named() {
    let policy = "[policy]\nwrites = 'ask'\n[[policy.exceptions]]\nserver = 'docs'\ntools = ['a']\nreason = 'Ours'\n";
    let folder = Folder::with(&[("agent.yaml", &agent(OLD, "")), ("mcpform.toml", policy)]);
    assert_eq!(folder.run("edit set agent.yaml docs a allow --format json").json()["problems"], json!([]));
    assert_eq!(folder.run("edit rename agent.yaml docs wiki --format json").json()["problems"], json!([]));
    assert_eq!((folder.read("mcpform.toml"), folder.run("check --strict").status), (policy.replace("docs", "wiki"), 0));
    let run = folder.run("edit set agent.yaml wiki b allow");
    assert!(run.stdout.contains("New problems") && run.stdout.contains("error[policy-level]"), "{}", run.stdout);
}

#[test]
fn a_move_lists_the_credentials_and_hosts_and_admits_only_when_told() {
    let environment =
        "name: E\nconfig: { type: cloud, networking: { type: limited, allowed_hosts: [old.example.com] } }\n";
    let row = json!({ "id": "vcrd_1", "vault_id": "vlt_a", "auth": { "type": "mcp_oauth", "mcp_server_url": OLD } });
    let folder = teams();
    folder.write("environment.yaml", environment);
    folder.write("vault.jsonl", row.to_string());
    folder.write("mcpform.toml", "[stages.prod]\ncredentials = ['vault.jsonl']\nenvironment = 'environment.yaml'\n");
    let planned = folder.run(&format!("edit move-url {OLD} {NEW} --dry-run --format json")).json();
    assert_eq!(planned["hosts"], json!([{ "host": "new.example.org", "environment": "environment.yaml" }]));
    assert_eq!(planned["files"], json!(["shared/server.yaml"]));
    let run = folder.run_in("one", &format!("edit move-url {OLD}/ {NEW} --update-hosts"));
    for said in ["create --vault-id vlt_a", "type: mcp_oauth", "archive --vault-id vlt_a --credential-id vcrd_1"] {
        assert!(run.stdout.contains(said) && !run.stdout.contains("Admit "), "{}", run.stdout);
    }
    assert_eq!(folder.read("environment.yaml"), environment.replace("old.example.com", "new.example.org"));
}
