use std::collections::BTreeMap;
use std::sync::Arc;

use mcpform_core::commands::{Command, Edit, Name, Plan, ServerChange, ToolsetChange, ToolsetName};
use mcpform_core::connect::{Connection, Listing};
use mcpform_core::diff::{Review, Version};
use mcpform_core::edit::{Change, Refusal};
use mcpform_core::files::{self, Files, Lookup, NoFiles, OutOfSight};
use mcpform_core::model::Agent;
use mcpform_core::project::{DefinitionId, Search};
use mcpform_core::tool_list::ToolList;
use mcpform_core::{Analysis, Facts, Inputs, Problem, Severity, Subject};
use mcpform_yaml::Document;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub const HEAD: &str = "name: Triage\nmodel: claude-opus-5\n";
/// Random letters and digits, which open nothing.
pub const KEY: &str = "q7Zk2VwX9bTn4RfJ8mLc3HdY6sGp";
/// 2027-01-01.
pub const NOW: i64 = 1_798_761_600;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A folder named `project`.
#[derive(Clone, Default)]
pub struct Tree(pub BTreeMap<String, Arc<Document>>);

impl Files for Tree {
    fn open(&self, path: &str) -> Lookup {
        match (self.0.get(path), self.list(path)) {
            (Some(document), _) => Lookup::File(document.clone()),
            (_, Err(reason)) => Lookup::Unknown(reason),
            (_, Ok(names)) if names.is_empty() => Lookup::Missing,
            _ => Lookup::Folder,
        }
    }

    fn list(&self, folder: &str) -> Result<Vec<String>, OutOfSight> {
        if folder.starts_with("..") {
            return Err(OutOfSight::OutsideRepository);
        }
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let beneath = self.0.range(prefix.clone()..).map_while(|(path, _)| path.strip_prefix(&prefix));
        Ok(beneath.filter_map(|rest| rest.split('/').next()).map(str::to_owned).collect())
    }

    fn full_path(&self, path: &str) -> Option<String> {
        Some(files::join("project", path))
    }
}

impl Tree {
    pub fn of(files: &[(&str, &str)]) -> Self {
        let mut tree = Self::default();
        for (path, text) in files {
            tree.write(path, text);
        }
        tree
    }

    pub fn write(&mut self, path: &str, text: &str) {
        self.0.insert(path.to_owned(), Document::parse_named(path, text).into());
    }

    pub fn text(&self, path: &str) -> &str {
        self.0[path].text()
    }

    pub fn plan(&self, file: &str, command: Command) -> Result<Plan, Refusal> {
        let analysis = self.analyze(&Inputs::default());
        let subject = analysis.subject(&DefinitionId::first_in(file.into()), None).unwrap();
        command.plan(subject.definition(), subject.tool_lists(), &analysis)
    }

    pub fn carry_out(&mut self, plan: &Plan) {
        for rewrite in plan.apply(self).unwrap() {
            self.write(rewrite.before.name(), rewrite.edited.document.text());
        }
    }

    /// As a walk from its top finds it.
    pub fn search(&self) -> Search {
        let found = self.0.keys().filter(|path| !files::folder_of(path).split('/').any(files::is_skipped_folder));
        let settings = self.0.contains_key(files::SETTINGS_FILE).then(|| files::SETTINGS_FILE.to_owned());
        Search { folders: vec![String::new()], found: found.cloned().collect(), settings, ..Search::default() }
    }

    pub fn review(&self, new: &Self, inputs: &Inputs) -> Review {
        let versions = [self, new].map(|tree| Version {
            files: tree,
            search: tree.search(),
            ignored: Vec::new(),
            home: String::new(),
        });
        Review::of_projects(versions, inputs, &Analysis::default())
    }

    pub fn analyze(&self, inputs: &Inputs) -> Analysis {
        Analysis::of(self, &self.search(), inputs, &Analysis::default())
    }
}

/// One file, with the problems of all that it leads to.
pub struct Checked {
    pub subject: Subject,
    pub agent: Agent,
    pub connections: Vec<Connection>,
    pub problems: Vec<Problem>,
}

impl Checked {
    fn of(document: &Arc<Document>, files: &(dyn Files + Sync), inputs: &Inputs) -> Self {
        let analysis = Analysis::of_file(document, files, inputs);
        let subject = analysis.subject(&DefinitionId::first_in((**document.name()).into()), None).unwrap();
        let problems = analysis.findings.iter().map(|finding| (**finding).clone()).collect();
        Self { agent: subject.agent().clone(), connections: subject.connections().to_vec(), problems, subject }
    }

    /// For a command that changes one file.
    pub fn plan(&self, command: Command) -> Result<Edit, Refusal> {
        let definition = self.subject.definition();
        let mut edits = command.plan(definition, self.subject.tool_lists(), &Analysis::default())?.edits;
        assert!(edits.len() <= 1);
        Ok(edits.pop().unwrap_or_else(|| Edit::new(&definition.document, Change::NONE)))
    }
}

/// Of the first of these files.
pub fn check_first(files: &[(&str, &str)], inputs: &Inputs) -> Checked {
    let tree = Tree::of(files);
    Checked::of(&tree.0[files[0].0], &tree, inputs)
}

pub fn parse(text: &str) -> Arc<Document> {
    Document::parse_named("", text).into()
}

pub fn check_document(document: &Arc<Document>, inputs: &Inputs) -> Checked {
    Checked::of(document, &NoFiles, inputs)
}

pub fn check(text: &str, inputs: &Inputs) -> Checked {
    check_document(&parse(text), inputs)
}

pub fn analysis(text: &str) -> Checked {
    check(text, &Inputs::default())
}

/// Of two lone files.
pub fn review(old: &str, new: &str, inputs: &Inputs) -> Review {
    let version = || Version { files: &NoFiles, search: Search::default(), ignored: Vec::new(), home: String::new() };
    Review::of_files([version(), version()], [parse(old), parse(new)], inputs)
}

pub fn with_vaults(listings: &[&str]) -> Inputs {
    let vaults = listings
        .iter()
        .enumerate()
        .flat_map(|(n, text)| Listing::read(text, &format!("v{n}"), |_, _| {}).unwrap().vaults);
    Inputs {
        facts: Facts { vaults: vaults.map(Arc::new).collect(), now: NOW, ..Facts::default() },
        ..Inputs::default()
    }
}

/// For the server `docs`.
pub fn with_tool_list(list: &str) -> Inputs {
    let mut inputs = Inputs::default();
    inputs.facts.tool_lists.insert("docs".into(), Arc::new(ToolList::read(list).unwrap()));
    inputs
}

pub fn skipping(keys: &[&str]) -> Inputs {
    let mut inputs = Inputs::default();
    inputs.settings.skipped = keys.iter().map(|key| key.to_string()).collect();
    inputs
}

/// An agent with one server, `docs`, and these further lines in its toolset.
pub fn agent(url: &str, toolset: &str) -> String {
    format!(
        "{HEAD}mcp_servers:\n  - type: url\n    name: docs\n    url: {url}\ntools:\n  - type: mcp_toolset\n    mcp_server_name: docs\n{toolset}"
    )
}

/// The ids of the errors and warnings.
pub fn serious(problems: &[Problem]) -> Vec<&'static str> {
    problems.iter().filter(|problem| problem.severity != Severity::Note).map(|problem| problem.rule.id).collect()
}

pub fn apply(text: &str, command: Command) -> String {
    let edited = analysis(text).plan(command).and_then(|edit| edit.apply(&parse(text)));
    edited.unwrap_or_else(|reason| panic!("{reason}\n{text}")).document.text().to_owned()
}

pub fn add_server(name: &str, url: &str) -> Command {
    Command::AddServer { name: name.into(), url: url.into(), takes_waiting_toolset: false }
}

pub fn on_server(name: impl Into<Name>, change: ServerChange) -> Command {
    Command::Server(name.into(), change)
}

pub fn on_toolset(name: impl Into<Name>, change: ToolsetChange) -> Command {
    Command::Toolset(ToolsetName::Server(name.into()), change)
}

/// By a parser that shares no code with ours.
pub fn read_independently(text: &str) -> Value {
    let data = &text[parse(text).data_span().range()];
    serde_yaml::from_str(data).unwrap_or_else(|error| panic!("{error} in:\n{text}"))
}

/// What a user is told about a problem.
pub fn told(text: &str, problem: &Problem) -> String {
    let lines = mcpform_yaml::LineIndex::new(text);
    let fixes: String = problem
        .fixes
        .iter()
        .map(|fix| format!("    [{}]{}\n", fix.label(), if fix.is_respelling { " respells" } else { "" }))
        .collect();
    let (line, column) = (lines.line(problem.location.span.start), lines.column(problem.location.span.start));
    format!(
        "{line}:{column} {}[{}] {}\n    {}\n{fixes}",
        problem.severity.name(),
        problem.rule.id,
        problem.message,
        problem.help
    )
}

/// Each error and warning of a whole folder, as `path rule`, and then whom it holds for if that is not everyone.
pub fn found_in(files: &[(&str, &str)], inputs: &Inputs) -> Vec<String> {
    let findings = Tree::of(files).analyze(inputs).findings;
    let line = |finding: &mcpform_core::Finding| {
        let files =
            finding.deployments.iter().chain(finding.agents.iter().filter(|agent| **agent != finding.location.file));
        let scope: String = finding
            .stages
            .iter()
            .map(|stage| &**stage)
            .chain(files.map(|file| &**file))
            .map(|name| format!(" @{name}"))
            .collect();
        format!("{} {}{scope}", &*finding.location.file, finding.rule.id)
    };
    findings.iter().filter(|finding| finding.severity != Severity::Note).map(line).collect()
}

pub fn found(files: &[(&str, &str)]) -> Vec<String> {
    found_in(files, &Inputs::default())
}

/// A Markdown deployment, with these further lines.
pub fn deployment(agent: &str, environment: &str, more: &str) -> String {
    format!("---\nname: D\nagent: {agent}\nenvironment_id: {environment}\n{more}---\nGo.\n")
}

pub fn limited(hosts: &str) -> String {
    format!("name: E\nconfig: {{ type: cloud, networking: {{ type: limited, allowed_hosts: [{hosts}] }} }}\n")
}

pub fn credential(vault: &str, url: &str) -> String {
    let auth = serde_json::json!({ "type": "static_bearer", "mcp_server_url": url });
    format!("{}\n", serde_json::json!({ "id": format!("vcrd_{vault}"), "vault_id": vault, "auth": auth }))
}

pub const ALLOWS_SEARCH: &str = "    default_config: { enabled: false }\n    configs: [{ name: search, enabled: true, permission_policy: { type: always_allow } }]\n";
