//! What `access` prints for people. Agents that have the same of a server share a row.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use mcpform_core::access::{Holding, Reach, Survey, Tool};
use mcpform_core::model::Access;
use mcpform_core::project::DefinitionId;
use mcpform_core::secrets::mask;
use mcpform_core::settings::policy::OTHER_TOOLS;
use mcpform_core::text::{counted, listed, printable, shown, table_cell};
use mcpform_core::tool_list::Hint;
use mcpform_core::{FileId, files};

use crate::project::Loaded;

const WIDTH: usize = 120;

#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Row<'a> {
    tools: BTreeSet<&'a Tool>,
    exceptions: BTreeSet<&'a str>,
}

/// One URL, or several that are one server in different stages.
struct Server<'a> {
    names: BTreeSet<&'a str>,
    urls: BTreeSet<&'a str>,
    /// The agents, by what they have.
    rows: BTreeMap<Row<'a>, BTreeSet<&'a DefinitionId>>,
}

fn servers(survey: &Survey) -> Vec<Server<'_>> {
    let mut by_url: BTreeMap<(bool, &str), Vec<&Holding>> = BTreeMap::new();
    for holding in &survey.holdings {
        let key = (holding.url.is_none(), holding.url.as_deref().unwrap_or(&holding.server));
        by_url.entry(key).or_default().push(holding);
    }
    let mut merged = BTreeMap::new();
    for ((is_own, _), holdings) in by_url {
        let mut row_of: BTreeMap<&DefinitionId, Row<'_>> = BTreeMap::new();
        for holding in &holdings {
            let row = row_of.entry(&holding.agent).or_default();
            row.tools.extend(&holding.tools);
            row.exceptions.extend(holding.exceptions.iter().map(String::as_str));
        }
        let mut rows: BTreeMap<Row<'_>, BTreeSet<&DefinitionId>> = BTreeMap::new();
        for (agent, row) in row_of {
            rows.entry(row).or_default().insert(agent);
        }
        let names: BTreeSet<&str> = holdings.iter().map(|holding| holding.server.as_str()).collect();
        let urls: &mut BTreeSet<&str> = merged.entry((is_own, names, rows)).or_default();
        urls.extend(holdings[0].url.as_deref());
    }
    merged.into_iter().map(|((_, names, rows), urls)| Server { names, urls, rows }).collect()
}

/// Each agent's stem, or its path where another has the same stem.
struct Names<'a> {
    loaded: &'a Loaded,
    stems: HashMap<&'a str, BTreeSet<&'a FileId>>,
}

impl<'a> Names<'a> {
    fn of(loaded: &'a Loaded, survey: &'a Survey) -> Self {
        let mut stems: HashMap<_, BTreeSet<_>> = HashMap::new();
        for id in survey.agents.keys() {
            stems.entry(files::file_stem(&id.file)).or_default().insert(&id.file);
        }
        Self { loaded, stems }
    }

    fn file(&self, file: &FileId) -> String {
        let stem = files::file_stem(file);
        let is_telling =
            self.stems.get(stem).is_some_and(|files| files.len() == 1) && stem.len() > 2 && stem != "agent";
        if is_telling { stem } else { crate::disk::display_name(self.loaded.path_of(file)) }.to_owned()
    }

    fn agent(&self, id: &DefinitionId) -> String {
        let definitions = &self.loaded.analysis.project.files[&id.file].reading.definitions;
        let name = definitions[id.index].root().and_then(|root| root.text_of("name")).filter(|_| definitions.len() > 1);
        self.file(&id.file) + &name.map_or_default(|name| format!(":{name}"))
    }
}

fn plain(text: &str) -> String {
    printable(&mask(text))
}

fn joined<T: AsRef<str>>(words: impl IntoIterator<Item = T>, quote: fn(&str) -> String) -> String {
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(", ")
}

/// For each level that any of them has, the highest first.
fn levels(Row { tools, exceptions }: &Row<'_>, is_own: bool, quote: fn(&str) -> String) -> Vec<(Access, String)> {
    let but = if exceptions.is_empty() { String::new() } else { format!(" but {}", joined(exceptions, quote)) };
    let word = |tool: &&Tool| match tool.hint {
        _ if tool.name == OTHER_TOOLS => format!("every {}tool{but}", if tools.len() > 1 { "other " } else { "" }),
        Hint::Destructive if !is_own => format!("{} (destructive)", quote(&tool.name)),
        _ => quote(&tool.name),
    };
    let of_level = |level: Access| {
        let (others, named): (Vec<&Tool>, _) =
            tools.iter().filter(|tool| tool.level == level).partition(|tool| tool.name == OTHER_TOOLS);
        let words: Vec<String> = named.iter().chain(&others).map(word).collect();
        (!words.is_empty()).then(|| (level, words.join(", ")))
    };
    [Access::Unknown, Access::Allow, Access::Auto, Access::Ask].into_iter().filter_map(of_level).collect()
}

/// A heading and its text, for each that has any.
fn closing(names: &Names<'_>, survey: &Survey, quote: fn(&str) -> String) -> Vec<(&'static str, String)> {
    let mut rosters: BTreeMap<&FileId, Vec<String>> = BTreeMap::new();
    let holders: BTreeSet<_> = survey.holdings.iter().map(|holding| &holding.agent).collect();
    for id in holders {
        for lead in &survey.agents[id].coordinators {
            rosters.entry(lead).or_default().push(names.agent(id));
        }
    }
    let rosters = rosters.iter().map(|(lead, all)| format!("{} → {}", quote(&names.file(lead)), joined(all, quote)));
    let hosts = survey.server_hosts();
    let reach = |reach: &Reach, anywhere: &str| {
        let free = joined(reach.anywhere.iter().map(|file| names.file(file)), quote);
        let parts =
            [joined(&reach.hosts, quote), if free.is_empty() { free } else { format!("{anywhere} for {free}") }];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
    };
    let unused = match names.loaded.analysis.unused_credentials() {
        None => "not checked, since no vaults are given".to_owned(),
        Some(unused) if unused.is_empty() => "none".to_owned(),
        Some(unused) => {
            let mut vaults_of: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
            for (vault, row) in &unused {
                vaults_of.entry(row.key.written()).or_default().push(&vault.name);
            }
            let words = vaults_of.iter().map(|(url, vaults)| format!("{} ({})", quote(url), joined(vaults, quote)));
            words.collect::<Vec<_>>().join(", ")
        }
    };
    let lines = [
        ("Delegation", rosters.collect::<Vec<_>>().join("; ")),
        ("Server hosts", joined(hosts, quote)),
        ("Web tools reach", reach(&survey.web, "any site that the environment admits")),
        ("bash reaches", reach(&survey.bash, "no known limit")),
        ("Unused credentials", unused),
    ];
    lines.into_iter().filter(|(_, text)| !text.is_empty()).collect()
}

/// For `--writes`, which can leave out only what a server's list calls read-only.
pub fn unlisted(survey: &Survey) -> Option<String> {
    let unlisted = survey.holdings.iter().filter(|holding| holding.url.is_some() && !holding.has_list);
    let names: BTreeSet<&str> = unlisted.map(|holding| holding.server.as_str()).collect();
    let cure = "`mcpform tools sync` gets the lists.";
    names
        .first()
        .map(|_| format!("With no list, every tool of {} counts as writing. {cure}", listed(names.clone(), "and")))
}

fn count(survey: &Survey) -> String {
    let holders: BTreeSet<_> = survey.holdings.iter().map(|holding| &holding.agent).collect();
    format!("{} of {}", holders.len(), counted(survey.agents.len(), "agent"))
}

fn wrapped(text: &str, width: usize) -> Vec<String> {
    let options = textwrap::Options::new(width).break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}

/// Each cell is wrapped to its column's width.
fn columns(text: &mut String, cells: &[(Vec<String>, usize)]) {
    for index in 0..cells.iter().map(|(lines, _)| lines.len()).max().unwrap_or(0) {
        let cell =
            |(lines, width): &(Vec<String>, usize)| format!("{:width$}  ", lines.get(index).map_or("", String::as_str));
        let line = super::no_command(cells.iter().map(cell).collect());
        let _ = writeln!(text, "{}", line.trim_end());
    }
}

pub fn text(loaded: &Loaded, survey: &Survey) -> String {
    let (names, servers, mut text) = (Names::of(loaded, survey), servers(survey), String::new());
    let titles: Vec<String> = servers.iter().map(|server| joined(&server.names, plain)).collect();
    let agents = |ids: &BTreeSet<&DefinitionId>| joined(ids.iter().map(|id| names.agent(id)), plain);
    let first = titles.iter().map(|title| title.chars().count()).fold(6, usize::max).min(16);
    let second = servers.iter().flat_map(|server| server.rows.values()).map(|ids| agents(ids).chars().count());
    let second = second.fold(6, usize::max).min(38);
    let (third, head) = (WIDTH - first - second - 11, |word: &str| vec![word.to_owned()]);
    if !servers.is_empty() {
        columns(
            &mut text,
            &[(head("SERVER"), first), (head("AGENTS"), second), (head("LEVEL"), 5), (head("TOOLS"), 0)],
        );
    }
    for (server, title) in servers.iter().zip(&titles) {
        let is_ambiguous = servers.iter().filter(|other| !other.names.is_disjoint(&server.names)).nth(1).is_some();
        let mut title = wrapped(title, first);
        if is_ambiguous {
            columns(
                &mut text,
                &[(std::mem::take(&mut title), first), (wrapped(&joined(&server.urls, plain), WIDTH - first), 0)],
            );
        }
        for (tools, ids) in &server.rows {
            let (mut words, mut lines) = (Vec::new(), Vec::new());
            for (level, tools) in levels(tools, server.urls.is_empty(), plain) {
                words.resize(lines.len(), String::new());
                words.push(level.name().to_owned());
                lines.extend(wrapped(&tools, third));
            }
            columns(
                &mut text,
                &[(std::mem::take(&mut title), first), (wrapped(&agents(ids), second), second), (words, 5), (lines, 0)],
            );
        }
    }
    let _ = writeln!(text, "{}Listed {}.", if servers.is_empty() { "" } else { "\n" }, count(survey));
    for (heading, words) in closing(&names, survey, plain) {
        columns(&mut text, &[(head(heading), 18), (wrapped(&words, WIDTH - 20), 0)]);
    }
    text.extend(survey.caveats(|_| true).map(|line| line + "\n"));
    text
}

pub fn markdown(loaded: &Loaded, survey: &Survey) -> String {
    let names = Names::of(loaded, survey);
    let mut text =
        format!("### Access of {}\n\n| Server | Agents | Level | Tools |\n|---|---|---|---|\n", count(survey));
    for server in servers(survey) {
        let title = format!("{} {}", joined(&server.names, shown), joined(&server.urls, shown));
        for (tools, ids) in &server.rows {
            let agents = joined(ids.iter().map(|id| names.agent(id)), shown);
            for (level, tools) in levels(tools, server.urls.is_empty(), shown) {
                let cells = [title.trim_end(), &agents, level.name(), &tools].map(table_cell);
                let _ = writeln!(text, "| {} |", cells.join(" | "));
            }
        }
    }
    text.push('\n');
    text.extend(closing(&names, survey, shown).into_iter().map(|(heading, words)| format!("- {heading}: {words}\n")));
    text.extend(survey.caveats(|_| true).map(|line| format!("- {line}\n")));
    text
}
