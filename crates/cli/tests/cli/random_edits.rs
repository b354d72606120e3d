//! A command through the binary, through its patch, and through the calls that the page makes, gives the same bytes.

#[allow(dead_code)]
#[path = "../../../core/tests/core/support.rs"]
mod memory;

use mcpform_core::commands::tools::DefaultChange;
use mcpform_core::commands::{Command, MoveUrl, Plan, ServerChange, ToolsetChange, ToolsetName};
use mcpform_core::edit::Refusal;
use mcpform_core::model::Access;
use mcpform_core::project::DefinitionId;
use memory::{Tree, add_server, on_server, read_independently, seeded};
use proptest::prelude::*;
use proptest::sample::select;

use crate::edit_patches::apply;
use crate::{Folder, agent, finish};

const AGENTS: [&str; 6] =
    ["agents/crlf.yaml", "agents/é 終.yaml", "agents/a.json", "agents/a.md", "agents/b.yaml", "agents/c.yaml"];
const NAMES: [&str; 5] = ["docs", "wiki", "no", "a: 'b' #🙂", "7"];
const URLS: [&str; 3] = ["https://a.example.com/mcp", "https://b.example.com/mcp?x=1", "https://A.example.com/mcp/"];

fn project() -> Tree {
    let block = agent(
        URLS[0],
        "    configs:\n      - name: read # why\n        enabled: false\n  - type: agent_toolset_20260401\n",
    );
    let includer =
        "name: A\nmodel: claude-opus-5\nmcp_servers: [../shared/server.yaml]\ntools:\n- ../shared/toolset.yaml\n";
    Tree::of(&[
        (AGENTS[0], &format!("\u{feff}{}", block.replace('\n', "\r\n"))),
        (AGENTS[1], block.trim_end()),
        (AGENTS[2], &format!("{:#}", read_independently(&block))),
        (AGENTS[3], &format!("---\n{}---\n\nPrompt\n", agent(URLS[2], ""))),
        (AGENTS[4], includer),
        (AGENTS[5], includer),
        ("shared/server.yaml", &format!("{{ type: url, name: docs, url: '{}' }}\n", URLS[1])),
        ("shared/toolset.yaml", "type: mcp_toolset\nmcp_server_name: docs\n"),
        ("environments/e.yaml", &memory::limited("a.example.com")),
        ("mcpform.toml", "[[policy.exceptions]]\nagents = ['agents/a.md']\nserver = 'docs'\nreason = 'Ours'\n"),
    ])
}

/// As `src/state/editing.rs` plans a form's command, and as a field checks it when it is left.
fn on_page(tree: &Tree, file: &str, command: Command) -> Result<Plan, Refusal> {
    let analysis = tree.analyze(&Default::default());
    let subject = analysis.subject(&DefinitionId::first_in(file.into()), None).unwrap();
    command.check_final(subject.definition())?;
    command.plan(subject.definition(), subject.tool_lists(), &analysis)
}

fn files_of(tree: &Tree) -> Vec<(&str, &str)> {
    tree.0.iter().map(|(path, document)| (path.as_str(), document.text())).collect()
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_cli_and_the_page_write_the_same_bytes(steps in prop::collection::vec(
        (0..7, select(&AGENTS[..]), 0..4usize, select(&NAMES[..]), [select(&URLS[..]), select(&URLS[..])], select(&["*", "read", "bash"][..]), select(&Access::LEVELS[..])),
        1..7,
    )) {
        let mut tree = project();
        let folder = Folder::with(&files_of(&tree));
        let patched = Folder::with(&files_of(&tree));
        for (kind, file, turn, name, [url, other_url], tool, level) in steps {
            let analysis = tree.analyze(&Default::default());
            let agent = &analysis.project.files[file].reading.definitions[0].agent;
            // One time in four, it is a server that may not be there.
            let own = agent.servers.iter().cycle().nth(turn).filter(|_| turn < 3).map_or(name, |server| server.name.or_empty());
            let set = |toolset| Command::Toolset(toolset, match tool {
                "*" => ToolsetChange::Default(DefaultChange::Level(level)),
                _ => ToolsetChange::SetTool(tool.into(), level),
            });
            let form = |command| on_page(&tree, file, command);
            let (arguments, plan) = match kind {
                0 => (vec!["add", file, name, url], form(add_server(name, url))),
                1 => (vec!["remove", file, own], form(on_server(own, ServerChange::Remove))),
                2 => (vec!["rename", file, own, name], form(on_server(own, ServerChange::Rename(name.into())))),
                3 | 4 => (vec!["set", file, own, tool, level.name()], form(set(ToolsetName::Server(own.into())))),
                5 => {
                    let is_new = agent.built_in().is_none() && tool == "*";
                    let command = if is_new { Command::AddBuiltIn(level) } else { set(ToolsetName::BuiltIn) };
                    (vec!["set", file, "built-in", tool, level.name()], form(command))
                }
                _ => {
                    let moved = MoveUrl { old: url.into(), new: other_url.into(), updates_hosts: true }.plan(&analysis);
                    (vec!["move-url", url, other_url, "--update-hosts"], moved.map(|moved| moved.plan))
                }
            };
            let dry = finish(folder.mcpform("edit --shared --dry-run").args(&arguments), "");
            let real = finish(folder.mcpform("edit --shared").args(&arguments), "");
            prop_assert!(dry.status == real.status && real.status <= i32::from(plan.is_err()), "{:?}: {}", arguments, real.stderr);
            if let Ok(plan) = &plan { tree.carry_out(plan); }
            if !dry.stdout.is_empty() {
                apply(&patched, ".", &dry.stdout);
            }
            for (path, text) in files_of(&tree) {
                prop_assert_eq!([folder.read(path), patched.read(path)], [text; 2], "{} after {:?}", path, arguments);
            }
        }
    }
}
