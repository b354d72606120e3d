//! `edit --dry-run`, judged by git.

use crate::edit::{NEW, OLD, teams};
use crate::*;

/// Random letters and digits, which open nothing.
const KEY: &str = "q7Zk2VwX9bTn4RfJ8mLc3HdY6sGp";

pub fn apply(folder: &Folder, place: &str, patch: &str) {
    let run = finish(folder.command("git").args(["-c", "core.autocrlf=false", "-C", place, "apply"]), patch);
    assert_eq!(run.status, 0, "{}\n{patch}", run.stderr);
}

#[test]
fn a_patch_is_for_the_working_directory_unless_it_reaches_above_it() {
    let folder = teams();
    let own = folder.run_in("one", &format!("edit add agents/a.yaml wiki {NEW} --dry-run"));
    let shared = folder.run_in("one", "edit rename agents/a.yaml docs gh --shared --dry-run");
    assert!(own.stderr.starts_with("Would change") && !own.stderr.contains("git -C"), "{}", own.stderr);
    assert!(shared.stderr.contains("git -C .. apply") && folder.changed().is_empty(), "{}", shared.stderr);
    apply(&folder, "one", &own.stdout);
    apply(&folder, "one/..", &shared.stdout);
    assert_eq!(folder.changed(), "one/agents/a.yaml shared/server.yaml shared/toolset.yaml");
}

#[test]
fn no_secret_is_printed_unless_that_is_asked_for() {
    let keyed = format!("https://mcp.example.com/s/{KEY}/mcp");
    let folder = Folder::with(&[("agent.yaml", &agent(&keyed, ""))]).committed();
    let near = folder.run("edit set agent.yaml docs * off --dry-run");
    let moved = format!("edit move-url {keyed} https://new.example.org/s/{KEY}/mcp");
    let refused = folder.run(&format!("{moved} --dry-run"));
    assert!(refused.status == 1 && refused.stderr.contains("on line 6 of `agent.yaml`"), "{}", refused.stderr);
    assert!(folder.run(&format!("{moved} --dry-run --show-secrets")).stdout.contains(&format!("-    url: {keyed}\n")));
    apply(&folder, ".", &near.stdout);
    assert!(folder.read("agent.yaml").contains("enabled: false"));
    let added = folder.run(&format!("edit add agent.yaml wiki {OLD}?api_key={KEY} --format json"));
    for run in [near, refused, added, folder.run(&moved)] {
        assert!(!format!("{}{}", run.stdout, run.stderr).contains(KEY), "{}{}", run.stdout, run.stderr);
    }
    assert!(folder.read("agent.yaml").contains(&format!("new.example.org/s/{KEY}")));
}
