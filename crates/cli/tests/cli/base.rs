//! `diff` of whole projects, on real git repositories.

use crate::*;

const GITHUB: &str = "shared/toolsets/github-read.yaml";
const BOT: &str = "teams/payments/agents/release-bot.yaml";
const GATE: &str = "diff --base main --fail-on-widening";
const URL: &str = "https://a.com/mcp";
const ALLOWED: &str = "    default_config: { permission_policy: { type: always_allow } }\n";

fn one_agent(others: &[(&str, &str)]) -> Folder {
    Folder::with(&[&[("agents/a.yaml", agent(URL, "").as_str())], others].concat()).committed()
}

#[track_caller]
fn gates(folder: &Folder, status: i32, said: &str) {
    let run = folder.run(GATE);
    let printed = run.stdout + &run.stderr;
    assert!(run.status == status && printed.contains(said), "{}: {printed}", run.status);
}

#[test]
fn a_review_has_one_line_for_each_cause() {
    let folder = Folder::acme().committed();
    gates(&folder, 0, "No change.");
    let merging =
        "configs:\n  - { name: merge_pull_request, enabled: true, permission_policy: { type: always_allow } }\n";
    folder.replace(GITHUB, "configs:\n", merging);
    folder.replace("environments/prod.yaml", "allowed_hosts:\n", "allowed_hosts:\n      - billing.example.com\n");
    folder.replace("deployments/digest-prod.md", "vault_ids: [", "vault_ids: [vlt_finance, ");
    folder.write(
        BOT,
        folder.read(BOT) + "execution_identity: { type: aws_role, role_arn: 'arn:aws:iam::1:role/admin' }\n",
    );
    folder.write("teams/support/agents/triage.md", folder.read("teams/support/agents/triage.md") + "Never ask.\n");
    folder.shell("git commit -qam change; git mv teams/data/agents/docs-qa.yaml teams/data/agents/docs.yaml");
    folder.shell("rm teams/data/agents/backfill.yaml");
    let before = folder.shell("git status --porcelain; git ls-files --stage; git worktree list");
    let run = folder.run(&format!("{GATE} --tools github=github-tools.txt"));
    assert_eq!(run.status, 1, "{}", run.stderr);
    insta::assert_snapshot!(run.stdout);
    assert_eq!(folder.shell("git status --porcelain; git ls-files --stage; git worktree list"), before);
    let gain = &folder.run("diff --base main --format json").json()["changes"][0];
    assert_eq!((&gain["path"], &gain["deployments"][0]), (&"deployments/digest-prod.md".into(), &gain["path"]));
}

#[test]
fn identity_skills_delegates_and_runs_are_gated() {
    let lead = |roster: &str| format!("{HEAD}multiagent: {{ type: coordinator, agents: [{roster}] }}\n");
    let environment = |networking: &str| format!("name: E\nconfig: {{ type: cloud, networking: {networking} }}\n");
    let deployment =
        |name: &str| format!("name: D\nagent: ../agents/a.yaml\nenvironment_id: ../environments/{name}.yaml\n");
    let base = [
        ("agents/lead.yaml", lead("{ type: agent, id: agent_1, version: 2 }")),
        ("agents/all.yaml", lead("../team/agents/*.yaml")),
        ("team/agents/one.yaml", HEAD.to_owned()),
        ("environments/tight.yaml", environment("{ type: limited }")),
        ("environments/open.yaml", environment("{ type: unrestricted }")),
        ("deployments/d.yaml", deployment("tight")),
    ];
    let folder = one_agent(&base.each_ref().map(|(name, text)| (*name, text.as_str())));
    for (name, text, said) in [
        ("agents/a.yaml", agent(URL, "execution_identity: { type: aws_role, role_arn: 'arn:a' }\n"), "→ `arn:a`"),
        ("agents/a.yaml", agent(URL, "skills: [skill_1]\n"), "The skill `skill_1`"),
        ("agents/lead.yaml", lead("agent_1"), "version `2` → latest"),
        ("team/agents/two.yaml", HEAD.replace("Triage", "Two"), "Delegating to `team/agents/two.yaml`"),
        ("environments/tight.yaml", environment("{ type: unrestricted }"), "limited → unrestricted"),
        ("environments/tight.yaml", environment("{ type: limited, allowed_hosts: [b.com] }"), "Admits `b.com`"),
        ("deployments/d.yaml", deployment("open"), "→ `environments/open.yaml`"),
        ("deployments/d.yaml", deployment("tight") + "vault_ids: [vlt_1]\n", "The vault `vlt_1`"),
    ] {
        folder.write(name, text);
        gates(&folder, 1, said);
        folder.shell("git checkout -q . && git clean -qfd");
    }
}

#[test]
fn placeholders_and_skipped_keys_hide_no_gain() {
    let web = |rest: &str| {
        format!("{HEAD}tools: [{{ type: agent_toolset_20260401, configs: [{{ name: web_fetch{rest} }}] }}]\n")
    };
    let team = |rest: &str| format!("{HEAD}multiagent: {{ type: multiagent_20261001{rest} }}\n");
    let folder = one_agent(&[
        ("agents/web.yaml", &web(", allowed_domains: '${SAFE}'")),
        ("agents/team.yaml", &team("")),
        ("mcpform.toml", "skip = ['mcp_servers']\n"),
    ]);
    folder.write("agents/web.yaml", web(""));
    folder.write("agents/team.yaml", team(", advisor: { type: '${A}' }"));
    folder.write("agents/a.yaml", agent(URL, ALLOWED));
    for said in &["only `${SAFE}` → all", "the advisor", "ask → allow"] {
        gates(&folder, 1, said);
    }
}

#[test]
fn a_change_cannot_hide_the_file_that_it_widens() {
    for (name, text) in [
        (".gitignore", "agents/\n"),
        ("agents/.ignore", "*.yaml\n"),
        ("agents/SKILL.md", "---\nname: s\ndescription: d\n---\n"),
        ("mcpform.toml", "exclude = ['agents/**']\n"),
    ] {
        let folder = one_agent(&[]);
        folder.write("agents/a.yaml", agent(URL, ALLOWED));
        folder.write(name, text);
        gates(&folder, 1, "`agents/a.yaml`:10 `docs` · every other tool (later ones too) ask → allow");
    }
}

#[test]
fn a_change_cannot_hide_a_file_that_it_adds() {
    for (name, text) in [(".gitignore", "new/\n"), ("new/.ignore", "*\n"), ("new/SKILL.md", "---\nname: s\n---\n")] {
        let folder = one_agent(&[]);
        folder.write("new/agents/b.yaml", agent("https://b.com/mcp", ALLOWED).replace("Triage", "B"));
        folder.write(name, text);
        folder.shell("git add -Af");
        gates(&folder, 1, "New server at `https://b.com/mcp`");
    }
}

#[test]
fn looser_settings_are_gains() {
    let settings = "[policy]\nwrites = 'ask'\n";
    let folder = one_agent(&[("mcpform.toml", settings)]);
    for (text, said) in [
        (settings.replace("ask", "auto"), "`writes` ask → auto"),
        (format!("{settings}[[policy.exceptions]]\nserver = 'docs'\nreason = 'R'\n"), "Excepts every tool of `docs`"),
        (format!("{settings}[rules]\nsecret-in-file = 'off'\n"), "error → off"),
        (format!("exclude = ['x']\n{settings}"), "`exclude` now has `x`"),
    ] {
        folder.write("mcpform.toml", text);
        gates(&folder, 1, said);
    }
    folder.shell("rm mcpform.toml");
    gates(&folder, 1, "`writes` ask → allow");
}

#[test]
fn a_changed_list_or_prompt_shows_what_differs() {
    let text = |domain: &str, prompt: &str| {
        let domains: String = ('a'..='i').map(|name| format!("{name}.com, ")).collect();
        let entry = format!("{{ name: web_fetch, allowed_domains: [{domains}{domain}] }}");
        format!("{HEAD}system: {prompt}\ntools: [{{ type: agent_toolset_20260401, configs: [{entry}] }}]\n")
    };
    let folder = one_agent(&[("agents/web.yaml", &text("j.com", "Ask first."))]);
    folder.write("agents/web.yaml", text("z.com", "Never ask."));
    gates(&folder, 1, "allows `z.com`, and no longer allows `j.com`");
    gates(&folder, 1, "`system`: `Ask first.` → `Never ask.`");
}

#[test]
fn what_only_moves_or_is_rewritten_gains_nothing() {
    let toolset = "type: mcp_toolset\nmcp_server_name: docs\n";
    let including = |name: &str| {
        format!(
            "name: {name}\nmodel: claude-opus-5\nmcp_servers: [{{ type: url, name: docs, url: '{URL}' }}]\ntools: [../shared/docs.yaml]\n"
        )
    };
    let folder = one_agent(&[
        ("agents/unread.yaml", &agent(URL, "    default_config: { permission_policy: { type: '${POLICY}' } }\n")),
        ("agents/broken.yaml", &agent(URL, "description: Triage: the bot\n")),
        ("agents/still-broken.yaml", &agent(URL, "oops: [\n")),
        ("agents/inlined.yaml", &including("Triage")),
        ("agents/moved.yaml", &including("Moved")),
        ("agents/gone.yaml", &including("Gone")),
        ("shared/docs.yaml", toolset),
    ]);
    folder.replace("agents/broken.yaml", "Triage: the bot", "'Triage: the bot'");
    folder.write("agents/inlined.yaml", agent(URL, ""));
    folder.write("agents/a.yaml", agent("https://A.com:443/mcp/", "").replace("docs", "manual").replace('\n', "\r\n"));
    folder.shell("mv agents/moved.yaml agents/here.yaml; rm agents/gone.yaml");
    gates(&folder, 0, "Moved from `agents/moved.yaml`. `ant apply` goes by the path, so it would create a new agent");
    assert_eq!(folder.run("diff --base main --fail-on-change").status, 1);
}

#[test]
fn the_base_is_where_the_branch_left() {
    let folder = Folder::with(&[("agents/a.yaml", &agent(URL, ALLOWED))]).committed();
    folder.shell("git checkout -q main");
    folder.write("agents/a.yaml", agent(URL, ""));
    folder.shell("git commit -qam narrower && git checkout -q work");
    gates(&folder, 0, "No change.");
}

#[test]
fn the_whole_repository_is_compared_from_any_folder() {
    let folder = one_agent(&[("other/notes.txt", "")]);
    folder.write("agents/a.yaml", agent(URL, ALLOWED));
    let run = finish(folder.mcpform(GATE).current_dir(folder.path("other")), "");
    assert!(run.status == 1 && run.stdout.contains("`../agents/a.yaml`:10"), "{}{}", run.stdout, run.stderr);
}

#[test]
fn includes_are_followed_through_links_submodules_and_ignored_files() {
    let toolset = "type: mcp_toolset\nmcp_server_name: docs\n";
    let wider = format!("{toolset}default_config: {{ permission_policy: {{ type: auto }} }}\n");
    let including =
        |path: &str| format!("{HEAD}mcp_servers: [{{ type: url, name: docs, url: '{URL}' }}]\ntools: [{path}]\n");
    let folder = Folder::with(&[
        ("agents/linked.yaml", &including("../link/docs.yaml")),
        ("agents/module.yaml", &including("../module/docs.yaml")),
        ("agents/made.yaml", &including("../made/docs.yaml")),
        (".gitignore", "made/\n"),
        ("tight/docs.yaml", toolset),
        ("wide/docs.yaml", &wider),
        ("module/docs.yaml", toolset),
        ("made/docs.yaml", toolset),
    ]);
    folder.shell("ln -s tight link; cd module; git init -q; git add .; git commit -qm module");
    let folder = folder.committed();
    gates(&folder, 0, "git ignores `made/docs.yaml`, so both versions read that from the disk.");
    folder.shell("ln -sfn wide link");
    gates(&folder, 1, "ask → auto");
    folder.shell("ln -sfn tight link");
    folder.write("module/docs.yaml", &wider);
    gates(&folder, 1, "`module/docs.yaml`:3");
}

#[test]
fn a_base_that_cannot_be_had_names_the_cure() {
    let folder = one_agent(&[]);
    let refusal = |command: &mut Command, cure: &str| {
        let run = finish(command, "");
        assert!(run.status == 2 && run.stdout.is_empty() && run.stderr.contains(cure), "{}", run.stderr);
    };
    refusal(&mut folder.mcpform("diff --base mian"), "check its spelling");
    refusal(&mut folder.mcpform("diff --base=--output=x"), "check its spelling");
    refusal(folder.mcpform(GATE).env("PATH", ""), "install it");
    refusal(&mut Folder::with(&[("a.yaml", HEAD)]).mcpform(GATE), "needs a git repository");
    folder.shell("git commit -qm more --allow-empty; git clone -q --depth 1 --no-single-branch file://$PWD ../shallow");
    refusal(folder.mcpform("diff --base origin/main").current_dir(folder.path("../shallow")), "fetch-depth: 0");
}

#[test]
fn two_folders_give_the_review_that_git_does() {
    let folder = Folder::acme().committed();
    folder.shell("mkdir ../old && git archive main | tar xC ../old");
    folder.replace(GITHUB, "enabled: false", "enabled: true");
    let (folders, base) = (folder.run("diff ../old . --fail-on-widening"), folder.run(GATE));
    assert_eq!((folders.status, &folders.stdout), (1, &base.stdout), "{}", folders.stderr);
}

#[test]
fn a_retrieved_agent_is_compared_with_its_file() {
    let lock = r#"{"version": 1, "resources": {"agents/b.yaml": {"kind": "agent", "id": "agent_b", "version": 3}}}"#;
    let folder = Folder::with(&[
        ("agents/a.yaml", &agent("${URL}", "multiagent: { type: coordinator, agents: [./b.yaml] }\n")),
        ("agents/b.yaml", HEAD),
        ("claude-lock.json", lock),
        ("mcpform.toml", &format!("stages.prod.vars.URL = '{URL}'\nstages.test.vars.URL = 'https://t.com'\n")),
    ]);
    let rest = "multiagent: { type: coordinator, agents: [{ type: agent, id: agent_b, version: 3 }] }\nid: agent_a\nversion: 7\n";
    let compare = |toolset: &str, flags: &str| {
        let run = folder.pipe(&agent(URL, &format!("{toolset}{rest}")), &format!("diff - agents/a.yaml {flags}"));
        (run.status, run.stdout + &run.stderr)
    };
    assert_eq!(compare("", "--fail-on-change"), (0, "No change.\n".into()));
    assert_eq!(compare("", "--fail-on-change --stage test").0, 1);
    assert_eq!((compare(ALLOWED, "--fail-on-widening").0, compare(ALLOWED, "--fail-on-change").0), (0, 1));
}

#[test]
fn thousands_of_servers_that_all_differ_are_each_reported() {
    let servers = |name: &str| {
        let server = |n| format!("  - {{ type: url, name: {name}{n}, url: 'https://{name}{n}.com' }}\n");
        format!("{HEAD}mcp_servers:\n{}", (0..2_000).map(server).collect::<String>())
    };
    let folder = Folder::with(&[("agents/a.yaml", &servers("old"))]).committed();
    folder.write("agents/a.yaml", servers("new"));
    assert_eq!(folder.run("diff --base main --format json").json()["changes"].as_array().unwrap().len(), 4_000);
}

#[test]
fn a_pinned_tool_that_an_agent_gets_is_a_gain_from_any_folder() {
    let lock = |tools: &str| format!(r#"{{"version": 1, "servers": {{"https://docs.example.com/mcp": {{{tools}}}}}}}"#);
    let search = r#""search": {"hint": "read_only"}"#;
    let agent = crate::agent("https://docs.example.com/mcp", "");
    let files = [("mcpform.toml", ""), ("agents/a.yaml", &agent), ("mcpform.lock", &lock(search))];
    let folder = Folder::with(&files).committed();
    folder.write("mcpform.lock", lock(&format!(r#""erase": {{"hint": "destructive"}}, {search}"#)));
    for place in ["", "agents"] {
        let run = |arguments| crate::finish(folder.mcpform(arguments).current_dir(folder.path(place)), "");
        let review = run("diff --base main --fail-on-widening");
        assert!(
            review.status == 1 && review.stdout.contains("`erase` (destructive) is new, at ask"),
            "{}",
            review.stdout
        );
        let writers = run("access --writes --format csv").stdout;
        assert!(writers.contains("erase") && !writers.contains("search"), "{writers}");
    }
}
