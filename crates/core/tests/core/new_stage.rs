use std::assert_matches;

use mcpform_core::export::stage::{NewStage, StageRefusal};
use mcpform_core::{Facts, Inputs};

use crate::support::*;

fn facts() -> Facts {
    let mut facts = with_vaults(&[&format!("https://a.com/sse\nhttps://b.com/mcp?api_key={KEY}")]).facts;
    facts.set_variable("URL", "https://a.com/mcp".into());
    facts.set_variable("API_TOKEN", KEY.into());
    facts.set_variable("HOOK", format!("https://c.com/s/{KEY}/mcp"));
    facts.secret_variables.extend(facts.new_secret_variables(&[]));
    facts
}

#[test]
fn a_saved_stage_gives_the_verdicts_that_its_facts_did_and_holds_no_secret() {
    let stage = NewStage::of("prod", "# Ours\r\nskip = []", &facts(), None, |_| false).unwrap();
    assert!(stage.settings.starts_with("# Ours\r\nskip = []\r\n\r\n[stages.prod]\r\n"), "{}", stage.settings);
    assert!(!format!("{}{:?}", stage.settings, stage.files).contains(KEY));
    assert_eq!(stage.rest.variables.keys().collect::<Vec<_>>(), ["API_TOKEN", "HOOK"]);
    let agent = agent("${URL}", "");
    let mut files = vec![("agents/a.yaml", agent.as_str())];
    let rules = |files: &[(&str, &str)], inputs: &Inputs| -> Vec<_> {
        Tree::of(files)
            .analyze(inputs)
            .findings
            .iter()
            .filter(|one| *one.location.file == *"agents/a.yaml")
            .map(|one| one.rule.id)
            .collect()
    };
    let before = rules(&files, &Inputs { facts: facts(), ..Inputs::default() });
    files.extend(stage.files.iter().map(|(path, text)| (&**path, &**text)).chain([("mcpform.toml", &*stage.settings)]));
    assert!(before.contains(&"no-credential"));
    assert_eq!(rules(&files, &Inputs::default()), before);
}

#[test]
fn a_stage_overwrites_nothing() {
    let refusal = |name, settings, is_taken| NewStage::of(name, settings, &facts(), None, |_| is_taken).unwrap_err();
    assert_eq!(refusal("../x", "", false), StageRefusal::OddName);
    assert_eq!(refusal("prod", "[stages.prod]\n", false), StageRefusal::NameTaken("prod".into()));
    assert_matches!(refusal("prod", "", true), StageRefusal::FileTaken(_));
    assert_eq!(refusal("prod", "stages = { test = {} }\n", false), StageRefusal::Unfit);
}

#[test]
fn a_listing_that_is_named_is_not_checked_as_an_agent() {
    let stage = NewStage::of("prod", "", &facts(), None, |_| false).unwrap();
    let (path, text) = &stage.files[0];
    let tree = Tree::of(&[("mcpform.toml", &stage.settings), (path, text)]);
    let search = mcpform_core::project::Search { named: vec![path.clone()], ..tree.search() };
    let analysis = mcpform_core::Analysis::of(&tree, &search, &Inputs::default(), &Default::default());
    assert!(!analysis.project.files.contains_key(path.as_str()));
}
