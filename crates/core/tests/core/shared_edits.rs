//! Commands that reach other files than the agent's own.

use std::assert_matches;

use mcpform_core::Inputs;
use mcpform_core::commands::{Command, Move, MoveUrl, Plan, ServerChange, ToolsetChange};
use mcpform_core::connect::UrlFault;
use mcpform_core::edit::Refusal;
use mcpform_core::model::Access;

use crate::support::*;

const OLD: &str = "https://mcp.example.com/sse";
const NEW: &str = "https://api.example.org/mcp";
const SERVER: &str = "type: url\nname: docs\nurl: https://mcp.example.com/sse # ours\n";
const TOOLSET: &str = "type: mcp_toolset\nmcp_server_name: docs\n";

fn with_lists(servers: &str, tools: &str) -> String {
    format!("{HEAD}mcp_servers: [{servers}]\ntools: [{tools}]\n")
}

/// `a` includes both parts, `b` only the server and `c` only the toolset. `d` has a `docs` of its own.
fn team() -> Tree {
    let own_server = "{ type: url, name: docs, url: 'https://MCP.example.com:443/sse/' }";
    Tree::of(&[
        ("agents/a.yaml", &with_lists("../shared/server.yaml", "../shared/toolset.yaml")),
        ("agents/b.yaml", &with_lists("../shared/server.yaml", "{ type: mcp_toolset, mcp_server_name: docs }")),
        ("agents/c.yaml", &with_lists(own_server, "../shared/toolset.yaml")),
        ("agents/d.yaml", &agent("https://docs.example.net", "")),
        ("shared/server.yaml", SERVER),
        ("shared/toolset.yaml", TOOLSET),
    ])
}

fn names(files: &[mcpform_core::FileId]) -> Vec<&str> {
    files.iter().map(|file| &**file).collect()
}

fn edited(plan: &Plan) -> Vec<&str> {
    mcpform_core::text::distinct(plan.edits.iter().map(|edit| &*edit.file))
}

#[test]
fn a_level_is_written_in_the_included_toolset_and_reaches_its_agents() {
    let mut tree = team();
    let plan = tree.plan("agents/a.yaml", on_toolset("docs", ToolsetChange::SetTool("x".into(), Access::Off))).unwrap();
    assert_eq!(
        (edited(&plan), names(&plan.agents)),
        (vec!["shared/toolset.yaml"], vec!["agents/a.yaml", "agents/c.yaml"])
    );
    tree.carry_out(&plan);
    assert_eq!(tree.text("shared/toolset.yaml"), format!("{TOOLSET}configs:\n  - name: x\n    enabled: false\n"));
}

#[test]
fn a_rename_follows_into_every_agent_that_shares_an_entry_and_no_further() {
    for start in ["agents/a.yaml", "agents/b.yaml", "agents/c.yaml", "shared/server.yaml"] {
        let (before, mut tree) = (team(), team());
        let plan = tree.plan(start, on_server("docs", ServerChange::Rename("wiki".into()))).unwrap();
        assert_eq!(names(&plan.agents), ["agents/a.yaml", "agents/b.yaml", "agents/c.yaml"], "{start}");
        tree.carry_out(&plan);
        for file in before.0.keys() {
            let is_kept = file == "agents/d.yaml";
            let expected = if is_kept { before.text(file).into() } else { before.text(file).replace("docs", "wiki") };
            assert_eq!(tree.text(file), expected, "{file} from {start}");
        }
    }
}

#[test]
fn a_rename_that_would_break_or_widen_another_agent_is_refused() {
    let rename = |servers: &str, tools: &str| {
        let mut tree = team();
        let tools = format!("../shared/toolset.yaml{tools}");
        tree.write("agents/e.yaml", &with_lists(&format!("../shared/server.yaml{servers}"), &tools));
        tree.plan("agents/a.yaml", on_server("docs", ServerChange::Rename("wiki".into()))).unwrap_err()
    };
    let in_other = |refusal| Refusal::In("agents/e.yaml".into(), Box::new(refusal));
    assert_eq!(
        rename(", { type: url, name: wiki, url: 'https://w.example.com' }", ""),
        in_other(Refusal::NameTaken("wiki".into()))
    );
    let waiting =
        ", { type: mcp_toolset, mcp_server_name: wiki, default_config: { permission_policy: { type: always_allow } } }";
    assert_eq!(rename("", waiting), in_other(Refusal::WaitingToolset("wiki".into(), Access::Allow)));
    assert_eq!(rename("", ", { half: ["), Refusal::BrokenUser("agents/e.yaml".into()));
}

#[test]
fn the_settings_follow_a_rename_only_where_they_then_mean_the_same_servers() {
    let exception =
        |name: &str, more: &str| format!("[[policy.exceptions]]\r\nserver = '{name}' # ours\r\nreason = 'r'\r\n{more}");
    let [ours, theirs] = ["agents = ['agents/a.yaml']", "agents = ['agents/d.yaml']"];
    let public = |name: &str| format!("\u{feff}public = [\"é\", \"{name}\"]\n");
    // `agents/d.yaml` has a server of its own, with the name that is given here.
    for (other, before, new, after, left) in [
        ("x", public("docs") + &exception("docs", ""), "wiki", public("wiki") + &exception("wiki", ""), 0),
        ("x", public("docs"), "a\"b", public("a\\\"b"), 0),
        ("docs", exception("docs", ours), "wiki", exception("wiki", ours), 0),
        ("docs", exception("docs", theirs), "wiki", exception("docs", theirs), 0),
        ("docs", public("docs") + &exception("docs", ""), "wiki", public("docs") + &exception("docs", ""), 2),
        ("wiki", exception("docs", ""), "wiki", exception("docs", ""), 1),
        ("x", exception("docs", ""), "built-in", exception("docs", ""), 1),
    ] {
        let mut tree = team();
        tree.write("agents/d.yaml", &agent("https://d.example.com", "").replace("docs", other));
        tree.write("mcpform.toml", &before);
        let plan = tree.plan("agents/a.yaml", on_server("docs", ServerChange::Rename(new.into()))).unwrap();
        tree.carry_out(&plan);
        assert_eq!((tree.text("mcpform.toml"), plan.left.len()), (&*after, left), "{before}");
    }
    let mut tree = team();
    tree.write("mcpform.toml", &exception("wiki", ""));
    let plan = tree.plan("agents/a.yaml", on_server("docs", ServerChange::Rename("wiki".into()))).unwrap();
    assert!(plan.left[0].contains("would then hold for this server"));
}

#[test]
fn one_stale_file_refuses_the_whole_plan() {
    let mut tree = team();
    let plan = tree.plan("agents/a.yaml", on_server("docs", ServerChange::Rename("wiki".into()))).unwrap();
    tree.write("shared/toolset.yaml", &format!("# new\n{TOOLSET}"));
    assert_matches!(plan.apply(&tree).err(), Some(Refusal::In(file, _)) if file == "shared/toolset.yaml");
}

#[test]
fn removing_an_included_server_leaves_the_shared_files_alone() {
    let mut tree = team();
    let plan = tree.plan("agents/a.yaml", on_server("docs", ServerChange::Remove)).unwrap();
    assert_eq!(edited(&plan), ["agents/a.yaml"]);
    tree.carry_out(&plan);
    assert_eq!(tree.text("agents/a.yaml"), with_lists("", ""));

    let list = "- { type: url, name: docs, url: 'https://a.example.com' }\n- { type: url, name: wiki, url: 'https://b.example.com' }\n";
    tree.write("shared/server.yaml", list);
    let remove = || on_server("wiki", ServerChange::Remove);
    let alone = tree.plan("agents/b.yaml", remove()).unwrap();
    assert_eq!(edited(&alone), ["shared/server.yaml"]);
    tree.write("agents/a.yaml", team().text("agents/a.yaml"));
    assert_eq!(tree.plan("agents/b.yaml", remove()), Err(Refusal::SharedWithOthers("shared/server.yaml".into())));
}

#[test]
fn a_fix_in_an_included_file_says_whom_it_reaches() {
    let mut tree = team();
    tree.write("shared/toolset.yaml", &format!("{TOOLSET}default_config: {{ enabled: no }}\n"));
    let analysis = tree.analyze(&Inputs::default());
    let plan = Plan::of_fix(&analysis, "shared/toolset.yaml", &analysis.findings_in("shared/toolset.yaml")[0].fixes[0])
        .unwrap();
    assert_eq!(names(&plan.agents), ["agents/a.yaml", "agents/c.yaml"]);
    tree.carry_out(&plan);
    assert!(tree.text("shared/toolset.yaml").ends_with("{ enabled: false }\n"));
}

fn staged() -> Tree {
    let mut tree = team();
    let stage = |name: &str| {
        format!(
            "[stages.{name}]\ncredentials = ['{name}.jsonl']\nenvironment = 'environments/{name}.yaml'\nvars = {{ URL = '{OLD}' }}\n"
        )
    };
    tree.write("mcpform.toml", &(stage("prod") + &stage("test")));
    tree.write("environments/prod.yaml", &limited("mcp.example.com, docs.example.net"));
    tree.write("environments/test.yaml", &limited("'*.example.com', '*.example.net', '*.example.org'"));
    tree.write("prod.jsonl", &credential("vlt_prod", OLD));
    tree.write(
        "test.jsonl",
        &(credential("vlt_test", OLD) + &credential("vlt_test", NEW).replace("vcrd_", "vcrd_new")),
    );
    tree
}

fn moved(tree: &Tree, old: &str, new: &str, updates_hosts: bool) -> Result<Move, Refusal> {
    MoveUrl { old: old.into(), new: new.into(), updates_hosts }.plan(&tree.analyze(&Inputs::default()))
}

#[test]
fn a_move_changes_every_spelling_and_the_hosts_only_if_asked() {
    let mut tree = staged();
    let without = moved(&tree, OLD, NEW, false).unwrap();
    assert_eq!(edited(&without.plan), ["agents/c.yaml", "shared/server.yaml"]);
    assert_eq!(names(&without.blocking), ["environments/prod.yaml"]);
    assert_eq!(names(&without.plan.agents), ["agents/a.yaml", "agents/b.yaml", "agents/c.yaml"]);
    let steps: Vec<_> = without.replacements.iter().map(|one| (one.old.id.as_deref().unwrap(), one.has_new)).collect();
    assert_eq!(steps, [("vcrd_vlt_prod", false), ("vcrd_vlt_test", true)]);
    tree.carry_out(&moved(&tree, OLD, NEW, true).unwrap().plan);
    assert_eq!(tree.text("shared/server.yaml"), SERVER.replace(OLD, NEW));
    assert!(tree.text("agents/c.yaml").contains(&format!("url: '{NEW}'")));
    assert_eq!(tree.text("environments/prod.yaml"), limited("api.example.org, docs.example.net"));
    assert_eq!(tree.text("environments/test.yaml"), staged().text("environments/test.yaml"));
}

#[test]
fn a_move_keeps_a_host_that_is_still_needed_and_says_what_it_leaves() {
    let query = format!("{OLD}?team=1");
    for (url, reason) in
        [("https://mcp.example.com/other", None), ("${URL}", Some("variable")), (&query, Some("another server"))]
    {
        let mut tree = staged();
        tree.write("agents/d.yaml", &agent(url, ""));
        let planned = moved(&tree, OLD, NEW, true).unwrap();
        assert_eq!(planned.plan.left.len(), usize::from(reason.is_some()));
        assert!(reason.is_none_or(|reason| planned.plan.left[0].contains(reason)));
        tree.carry_out(&planned.plan);
        assert_eq!(tree.text("agents/d.yaml"), agent(url, ""));
        assert_eq!(tree.text("environments/prod.yaml"), limited("mcp.example.com, docs.example.net, api.example.org"));
    }
}

#[test]
fn a_move_is_refused_by_type() {
    let mut tree = staged();
    assert_eq!(moved(&tree, OLD, "example.org", true), Err(Refusal::BadUrl(UrlFault::Scheme)));
    assert_eq!(moved(&tree, NEW, OLD, true), Err(Refusal::NoSuchServer));
    assert!(moved(&tree, OLD, OLD, true).unwrap().replacements.is_empty());
    tree.write("agents/d.yaml", &(agent(OLD, "") + "  - [\n"));
    assert_eq!(moved(&tree, OLD, NEW, true), Err(Refusal::BrokenUser("agents/d.yaml".into())));
    tree.0.retain(|path, _| !path.starts_with("agents/") && !path.starts_with("shared/"));
    tree.write("agents/d.yaml", &agent("${URL}", ""));
    assert_eq!(moved(&tree, OLD, NEW, true), Err(Refusal::UrlFromVariable("${URL}".into())));
}

#[test]
fn admitting_a_host_says_so_and_counts_the_agents_that_run_there() {
    let mut tree = staged();
    let admit = |tree: &Tree| tree.plan("environments/prod.yaml", Command::AdmitHost("a.example.org".into()));
    let plan = admit(&tree).unwrap();
    assert_eq!((plan.agents.len(), plan.gain.as_ref().is_some_and(|gain| gain.contains("a.example.org"))), (4, true));
    tree.carry_out(&plan);
    assert_eq!(tree.text("environments/prod.yaml"), limited("mcp.example.com, docs.example.net, a.example.org"));
    assert_eq!(admit(&tree), Err(Refusal::NothingToDo));
}
