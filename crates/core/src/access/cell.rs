//! What one agent has of one server, in a few words.

use super::{Holding, Tool};
use crate::connect::{Connection, Network, Verdict};
use crate::model::Access;
use crate::project::Run;
use crate::settings::policy::{BUILT_IN, OTHER_TOOLS};
use crate::tool_list::Hint;
use crate::{Analysis, Finding, Location, Severity, checks};

/// Whether a server will connect, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Public,
    Matched,
    NotChecked,
    Unknown,
    Expired,
    NoCredential,
    Blocked,
}

impl Standing {
    pub fn of(connection: &Connection) -> Self {
        match &connection.credential {
            _ if connection.network == Network::Blocked => Self::Blocked,
            Verdict::Match { .. } if connection.is_expired => Self::Expired,
            Verdict::Match { .. } => Self::Matched,
            _ if connection.public.is_some() => Self::Public,
            Verdict::NotChecked => Self::NotChecked,
            Verdict::Unknown { .. } => Self::Unknown,
            Verdict::NoMatch { .. } => Self::NoCredential,
        }
    }

    pub fn label(self) -> &'static str {
        ["public", "credential", "not checked", "cannot tell", "expired", "no credential", "blocked"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    /// With the tools of all the entries and stages that have this server.
    pub holding: Holding,
    pub standing: Option<Standing>,
    /// Its errors and warnings, as indexes into the analysis's findings.
    pub findings: Vec<usize>,
    pub breaks_policy: bool,
    /// A tool asks, in a run that nobody watches.
    pub would_wait: bool,
}

impl Cell {
    pub(super) fn of(analysis: &Analysis, holdings: &[&Holding]) -> Self {
        let mut holding = holdings[0].clone();
        for other in &holdings[1..] {
            let more: Vec<Tool> = other.tools.iter().filter(|tool| !holding.tools.contains(tool)).cloned().collect();
            holding.tools.extend(more);
            holding.exceptions.retain(|tool| other.exceptions.contains(tool));
            holding.places.extend(other.places.iter().cloned());
        }
        let mut findings = Vec::new();
        for Location { file, span } in &holding.places {
            let is_its_own = |finding: &Finding| {
                finding.severity != Severity::Note
                    && span.range().contains(&finding.location.span.start)
                    && (finding.agents.is_empty() || finding.agents.contains(&holding.agent.file))
            };
            let start = analysis.findings.partition_point(|finding| finding.location.file < *file);
            let own = (start..).zip(analysis.findings_in(file)).filter(|(_, finding)| is_its_own(finding));
            for (index, _) in own {
                if !findings.contains(&index) {
                    findings.push(index);
                }
            }
        }
        let breaks_policy = findings.iter().any(|index| checks::is_policy_break(analysis.findings[*index].rule));
        let would_wait = holding.tools.iter().any(|tool| tool.level == Access::Ask)
            && analysis.runs_of(&holding.agent).any(|run| run.conditions.is_unattended);
        let standing = holding.connections(analysis, Standing::of).map(|(_, standing)| standing).max();
        Self { holding, standing, findings, breaks_policy, would_wait }
    }

    fn unasked(&self) -> impl Iterator<Item = &Tool> {
        self.holding.tools.iter().filter(|tool| tool.level >= Access::Auto)
    }

    pub fn runs_unasked(&self) -> bool {
        self.unasked().next().is_some()
    }

    /// Whether it runs a tool unasked that is not known to be read-only.
    pub fn may_write_unasked(&self) -> bool {
        self.unasked().any(|tool| tool.hint != Hint::ReadOnly)
    }

    /// Whether it runs a tool unasked that is known to write, or any that the server may add.
    pub fn is_wide(&self) -> bool {
        self.unasked().any(|tool| tool.name == OTHER_TOOLS || [Hint::Additive, Hint::Destructive].contains(&tool.hint))
    }

    /// Counts of the tools that run unasked, by what they do, and then of those that ask.
    pub fn summary(&self) -> String {
        let Holding { tools, has_list, exceptions, url, server, .. } = &self.holding;
        let others = tools.iter().filter(|tool| tool.name == OTHER_TOOLS).map(|tool| tool.level).max();
        let named = || tools.iter().filter(|tool| tool.name != OTHER_TOOLS);
        let asking = named().filter(|tool| tool.level == Access::Ask).count();
        let running =
            |is_it: fn(Hint) -> bool| named().filter(|tool| tool.level > Access::Ask && is_it(tool.hint)).count();
        let count = |count: usize, [one, many]: [&str; 2]| {
            (count > 0).then(|| format!("{count} {}", if count == 1 { one } else { many }))
        };
        let asks = count(asking, ["asks", "ask"]);
        let mut parts = vec![
            count(running(|hint| hint == Hint::ReadOnly), ["reads", "read"]),
            count(running(|hint| ![Hint::ReadOnly, Hint::Unstated].contains(&hint)), ["writes", "write"]),
            count(running(|hint| hint == Hint::Unstated), ["unasked"; 2]),
        ];
        let all = if exceptions.is_empty() { "all".to_owned() } else { format!("all but {}", exceptions.len()) };
        match others {
            _ if tools.iter().any(|tool| tool.level == Access::Unknown) => parts = vec![Some("cannot tell".into())],
            _ if url.is_none() && server == BUILT_IN && self.unasked().any(|tool| tool.name == "bash") => {
                parts = vec![
                    Some(
                        count(self.unasked().count() - 1, ["more"; 2])
                            .map_or("bash".into(), |more| format!("bash and {more}")),
                    ),
                    asks,
                ];
            }
            Some(Access::Ask) if !self.runs_unasked() => parts = vec![Some(format!("{all} ask"))],
            Some(Access::Ask) => parts.push(Some("rest ask".into())),
            Some(_) if *has_list && parts[2].is_none() => parts.extend([Some("new ones too".into()), asks]),
            Some(_) if asking > 0 => parts = vec![Some("rest unasked".into()), asks],
            Some(_) => parts = vec![Some(format!("{all} unasked"))],
            None => parts.push(asks),
        }
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}

impl Holding {
    /// Something about its server's connection, in each run of its agent.
    pub fn connections<'a, T>(
        &'a self,
        analysis: &'a Analysis,
        select: impl Fn(&Connection) -> T + 'a,
    ) -> impl Iterator<Item = (&'a Run, T)> {
        analysis.runs_of(&self.agent).filter(|run| !run.conditions.is_out_of_stage).filter_map(move |run| {
            Some((run, select(analysis.subject(&self.agent, Some(run))?.connections().get(self.position?)?)))
        })
    }
}
