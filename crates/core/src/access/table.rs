//! A survey as a grid: agents against servers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Cell, Filter, Holding, Standing, Survey, roster, short_names};
use crate::project::DefinitionId;
use crate::secrets::mask;
use crate::text::{counted, shown, table_cell};
use crate::{Analysis, FileId};

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// What most agents call it.
    pub name: String,
    /// Normalized. `None` for the agents' own tools.
    pub url: Option<String>,
    /// The worst in any run.
    pub standing: Option<Standing>,
    pub agents: BTreeSet<DefinitionId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub agent: DefinitionId,
    pub name: String,
    pub is_delegate: bool,
    /// Of the deployments that run it.
    pub schedules: BTreeSet<String>,
    /// By the index of their column.
    pub cells: BTreeMap<usize, Cell>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Table {
    /// The most used first, and the agents' own tools last.
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// Sentences about what may grant more than the table shows.
    pub unread: Vec<String>,
}

/// A URL that a variable changes from stage to stage stays in the column of its first stage.
fn by_server(holdings: &[Holding]) -> Vec<Vec<&Holding>> {
    let (mut first_url, mut groups) = (HashMap::new(), BTreeMap::<_, Vec<&Holding>>::new());
    for holding in holdings {
        let key = holding.url.as_ref().map(|url| *first_url.entry((&holding.agent, holding.position)).or_insert(url));
        groups.entry((key.is_none(), key.unwrap_or(&holding.server))).or_default().push(holding);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_cached_key(|group| {
        let agents = group.chunk_by(|a, b| a.agent == b.agent).count();
        Reverse(group[0].url.is_some().then_some(agents))
    });
    groups
}

fn commonest_name(holdings: &[&Holding]) -> String {
    let mut uses = BTreeMap::new();
    for holding in holdings {
        *uses.entry(&holding.server).or_insert(0) += 1;
    }
    uses.into_iter().rev().max_by_key(|(_, count)| *count).map_or_default(|(name, _)| mask(name).to_string())
}

impl Table {
    /// Of the agents whose files are wanted. Under a filter, only of those that have something left.
    pub fn of(analysis: &Analysis, filter: &Filter, is_wanted: impl Fn(&FileId) -> bool) -> Self {
        let mut survey = Survey::of(analysis, filter).unwrap_or_default();
        let agents = roster(&analysis.project, &is_wanted);
        let names = short_names(agents.iter().map(|(id, _)| &id.file));
        survey.holdings.retain(|holding| names.contains_key(&holding.agent.file));
        let (mut columns, mut cells) = (Vec::new(), HashMap::<_, BTreeMap<usize, Cell>>::new());
        for (index, holdings) in by_server(&survey.holdings).into_iter().enumerate() {
            let (name, url) = (commonest_name(&holdings), holdings[0].url.clone());
            let mut column = Column { name, url, standing: None, agents: BTreeSet::new() };
            for own in holdings.chunk_by(|a, b| a.agent == b.agent) {
                let cell = Cell::of(analysis, own);
                column.standing = column.standing.max(cell.standing);
                column.agents.insert(own[0].agent.clone());
                cells.entry(&own[0].agent).or_default().insert(index, cell);
            }
            columns.push(column);
        }
        let row = |(id, is_delegate): &(DefinitionId, bool)| {
            let definitions = &analysis.project.files[&id.file].reading.definitions;
            let own_name = definitions.get(id.index).filter(|_| definitions.len() > 1).and_then(|one| one.root());
            let own_name = own_name.and_then(|root| root.text_of("name")).map(|name| format!(": {}", mask(name)));
            let schedule = |file: &FileId| {
                let root = analysis.project.files[file].reading.document.root()?;
                Some(root.get("schedule")?.text_of("expression")?.to_owned())
            };
            let deployments = survey.agents.get(id).into_iter().flat_map(|agent| &agent.deployments);
            let schedules: BTreeSet<_> = deployments.filter_map(schedule).collect();
            let (name, cells) = (names[&id.file].to_owned() + &own_name.unwrap_or_default(), cells.get(id).cloned());
            Row { agent: id.clone(), name, is_delegate: *is_delegate, schedules, cells: cells.unwrap_or_default() }
        };
        let rows: Vec<Row> = agents.iter().map(row).collect();
        let unread = survey.caveats(&is_wanted).collect();
        let is_filtered = filter.is_unasked || filter.writes;
        let kept = Self::narrowed(&rows, |row| !is_filtered || !row.cells.is_empty());
        Self { columns, rows: kept.into_iter().map(|index| rows[index].clone()).collect(), unread }
    }

    /// The indexes of the rows that are wanted, with the coordinator of each.
    pub fn narrowed(rows: &[Row], is_wanted: impl Fn(&Row) -> bool) -> Vec<usize> {
        let (mut kept, mut lead) = (Vec::new(), None);
        for (index, row) in rows.iter().enumerate() {
            lead = if row.is_delegate { lead } else { Some(index) };
            if is_wanted(row) {
                kept.extend(lead.take().into_iter().chain(row.is_delegate.then_some(index)));
            }
        }
        kept
    }

    /// What most needs attention, each to be read after "In prod, ".
    pub fn concerns(&self) -> Vec<String> {
        let agents = |has: fn(&Cell) -> bool| {
            let rows = self.rows.iter().filter(|row| row.cells.values().any(has));
            rows.map(|row| &row.agent).collect::<BTreeSet<_>>().len()
        };
        let servers = |wanted| self.columns.iter().filter(|column| column.standing == Some(wanted)).count();
        let counts = [
            (agents(|cell| cell.breaks_policy), "agent", ["breaks your policy", "break your policy"]),
            (agents(|cell| cell.would_wait), "agent", ["would wait for an approval that never comes"; 2]),
            (servers(Standing::Blocked), "server", ["is blocked by an environment", "are blocked by an environment"]),
            (servers(Standing::NoCredential), "server", ["has no credential", "have no credential"]),
            (servers(Standing::Expired), "server", ["has an expired credential", "have expired credentials"]),
        ];
        let found = counts.into_iter().filter(|(count, ..)| *count > 0);
        found
            .map(|(count, noun, verbs)| format!("{} {}", counted(count, noun), verbs[usize::from(count > 1)]))
            .collect()
    }

    pub fn markdown(&self) -> String {
        let name = |name: &str| table_cell(&shown(name));
        let line = |first: String, rest: &dyn Fn(usize) -> String| {
            format!("| {first} |{}\n", (0..self.columns.len()).map(|at| format!(" {} |", rest(at))).collect::<String>())
        };
        let head = line("Agent".into(), &|at| name(&self.columns[at].name)) + &line("---".into(), &|_| "---".into());
        let row = |row: &Row| {
            let first = format!("{}{}", if row.is_delegate { "↳ " } else { "" }, name(&row.name));
            line(first, &|at| row.cells.get(&at).map_or_default(Cell::summary))
        };
        head + &self.rows.iter().map(row).collect::<String>()
    }
}
