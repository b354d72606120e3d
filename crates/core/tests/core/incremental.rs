//! An analysis that builds on an earlier one says the same as one from scratch, and redoes only what it must.

use std::sync::Arc;

use mcpform_core::{Analysis, Inputs};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::*;

/// Each file with its versions. An edit picks one, or deletes the file.
fn versions() -> Vec<(&'static str, Vec<String>)> {
    let with = |lines: &str| format!("{HEAD}{lines}\n");
    let includer = with("mcp_servers: [../shared/server.yaml]\ntools: [\"../shared/tool*.yaml\"]");
    let lead = |delegate: &str| with(&format!("multiagent: {{ type: coordinator, agents: [{delegate}] }}"));
    let server = |url: &str| format!("type: url\nname: docs\nurl: {url}\n");
    let toolset = |lines: &str| format!("type: mcp_toolset\nmcp_server_name: docs\n{lines}");
    let run = |agent, environment| deployment(agent, environment, "vault_ids: [vlt_a]\n");
    let lock = |path: &str| {
        format!(
            r#"{{"resources": {{"{path}": {{"kind": "agent", "id": "agent_1"}}, "environments/e.yaml": {{"kind": "environment", "id": "env_1"}}}}}}"#
        )
    };
    let stage = "[stages.one]\ncredentials = [\"one.jsonl\"]\nvars = { URL = \"https://a.example.com\" }\n";
    let two =
        format!("{stage}deployments = [\"deployments/d.md\"]\n[stages.two]\nenvironment = \"environments/e.yaml\"\n");
    vec![
        (
            "agents/a.yaml",
            vec![
                includer.clone(),
                lead("./b.yaml"),
                "name: A\n".into(),
                "model: [".into(),
                with("system: \"@prompt\""),
                with(&format!("tools: [../shared/toolset.yaml]\nmetadata: {{ token: {KEY} }}")),
            ],
        ),
        (
            "agents/b.yaml",
            vec![includer, lead("./a.yaml"), lead("./c.yaml"), agent("${URL}", ""), with("skills: [pdf]")],
        ),
        (
            "agents/c.yaml",
            vec![
                lead("agent_1"),
                lead("./a.yaml"),
                with("tools: [./a.yaml]"),
                toolset(""),
                with("tools: [../shared/toolset.yaml]"),
            ],
        ),
        ("agents/prompt", vec!["Be brief.".into()]),
        ("agents/pdf/SKILL.md", vec![String::new()]),
        (
            "shared/server.yaml",
            vec![
                server("https://a.example.com"),
                server("${URL}"),
                server(&format!("https://a.example.com?api_key={KEY}")),
                server("http://b.example.com # mcpform: ignore no-credential"),
                "[".into(),
            ],
        ),
        (
            "shared/toolset.yaml",
            vec![
                toolset(""),
                toolset("configs: [{ name: gone, enabled: no }]\n"),
                "tools: [{ type: agent_toolset_20260401 }]\n".into(),
            ],
        ),
        ("shared/tools2.yaml", vec![toolset(""), "type: agent_toolset_20260401\n".into()]),
        (
            "environments/e.yaml",
            vec![limited("a.example.com"), limited(""), "name: E\nconfig: { type: clod }\n".into()],
        ),
        (
            "deployments/d.md",
            vec![
                run("../agents/a.yaml", "env_1"),
                run("agent_1", "../environments/e.yaml"),
                run("../agents/c.yaml", "env_2"),
            ],
        ),
        ("claude-lock.json", vec![lock("agents/a.yaml"), lock("agents/b.yaml"), "{".into()]),
        (
            "mcpform.toml",
            vec![
                stage.into(),
                two,
                "exclude = [\"agents/c.yaml\"]\n[rules]\nroster = \"off\"\n".into(),
                "skip = [\"tools\"]".into(),
            ],
        ),
        (
            "one.jsonl",
            vec![
                credential("vlt_a", "https://a.example.com"),
                credential("vlt_b", "https://b.example.com").repeat(2),
                "?".into(),
            ],
        ),
    ]
}

fn said(analysis: &Analysis) -> String {
    let kinds: Vec<_> =
        analysis.project.files.iter().map(|(file, member)| (file, member.kind(), &member.includers)).collect();
    let subjects = analysis.project.definitions().map(|(id, _)| analysis.subject(&id, None).unwrap());
    let connections: Vec<_> =
        subjects.map(|subject| (subject.connections().to_vec(), subject.grants().unasked())).collect();
    let findings: Vec<_> = analysis
        .findings
        .iter()
        .map(|found| (&found.location, found.severity, found.full_message(), &found.fixes))
        .collect();
    format!(
        "{kinds:?}\n{:?}\n{:?}\n{connections:?}\n{:?}\n{findings:#?}",
        analysis.project.passed_over,
        analysis.runs(),
        analysis.unchecked()
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn after_any_series_of_edits_it_equals_an_analysis_from_scratch(
        edits in prop::collection::vec((any::<Index>(), any::<Index>(), 0..24usize), 1..14),
    ) {
        let (versions, mut tree, mut inputs) = (versions(), Tree::default(), Inputs::default());
        for (path, texts) in &versions { tree.write(path, &texts[0]); }
        let mut analysis = tree.analyze(&inputs);
        for (file, version, other) in edits {
            let (path, texts) = file.get(&versions);
            match other {
                0 => inputs = with_vaults(&["https://b.example.com"]),
                1 => inputs = with_tool_list("search\n"),
                2..6 => {
                    tree.0.remove(*path);
                }
                _ => tree.write(path, version.get(texts)),
            }
            analysis = Analysis::of(&tree, &tree.search(), &inputs, &analysis);
            prop_assert_eq!(said(&analysis), said(&tree.analyze(&inputs)));
        }
    }
}

#[test]
fn an_edit_redoes_its_own_file_and_those_that_depend_on_it() {
    let includer = format!("{HEAD}notes: x\ntools: [../shared/t.yaml]\n");
    let (alone, toolset) = (agent("http://a.example.com", "notes: x\n"), "type: agent_toolset_20260401\n");
    let mut tree = Tree::of(&[
        ("agents/a.yaml", &includer),
        ("agents/b.yaml", &includer),
        ("agents/c.yaml", &alone),
        ("shared/t.yaml", toolset),
    ]);
    let mut analysis = tree.analyze(&Inputs::default());
    for (path, text, expected) in [
        ("agents/a.yaml", &*includer, vec!["agents/a.yaml"]),
        ("shared/t.yaml", toolset, vec!["agents/a.yaml", "agents/b.yaml"]),
    ] {
        tree.write(path, text);
        let next = Analysis::of(&tree, &tree.search(), &Inputs::default(), &analysis);
        let redone =
            next.findings.iter().zip(&analysis.findings).filter(|(new, old)| !Arc::ptr_eq(&new.problem, &old.problem));
        assert_eq!(redone.map(|(new, _)| &*new.location.file).collect::<Vec<_>>(), expected);
        analysis = next;
    }
}
