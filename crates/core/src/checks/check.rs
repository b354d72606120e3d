//! What a rule reads, and how it reports.

use std::collections::hash_map::Entry as Slot;
use std::collections::{HashMap, HashSet};

use mcpform_yaml::{Node, Span};

use super::{Cache, Scope};
use crate::facts::Facts;
use crate::files::{Files, Source};
use crate::kind::FileKind;
use crate::model::parts::Parts;
use crate::model::{Agent, Definition, Toolset};
use crate::project::{Conditions, Reading, Reference};
use crate::settings::Settings;
use crate::{Location, Problem, Rule};

pub(super) const MAX_PROBLEMS: usize = 20_000;

/// One definition being checked, and the problems found so far.
pub(super) struct Check<'a> {
    pub source: Source<'a>,
    pub reading: &'a Reading,
    pub definition: &'a Definition,
    pub references: &'a [Reference],
    pub kind: FileKind,
    pub parts: &'a Parts<'a>,
    pub agent: &'a Agent,
    pub settings: &'a Settings,
    pub facts: &'a Facts,
    pub cache: &'a Cache,
    pub conditions: &'a Conditions,
    /// Looking for near names is slow, so a file full of mistakes gets suggestions for the first ones.
    suggestions_left: usize,
    pub problems: Vec<Problem>,
    /// Indices into the policy's exceptions.
    pub used_exceptions: HashSet<usize>,
}

impl<'a> Check<'a> {
    pub fn new(
        scope: Scope<'a>,
        files: &'a dyn Files,
        index: usize,
        parts: &'a Parts<'a>,
        conditions: &'a Conditions,
    ) -> Self {
        let Scope { reading, settings, facts, cache } = scope;
        let definition = &reading.definitions[index];
        Self {
            source: Source::new(&reading.document, files),
            reading,
            definition,
            references: &reading.references[index],
            kind: definition.kind,
            parts,
            agent: &definition.agent,
            settings,
            facts,
            cache,
            conditions,
            suggestions_left: 50,
            problems: Vec::new(),
            used_exceptions: HashSet::new(),
        }
    }

    /// The root, if the definition is of this kind.
    pub fn root_of(&self, kind: FileKind) -> Option<Node<'a>> {
        self.definition.root().filter(|_| self.kind == kind)
    }

    /// Whether the definition is all of its file, as `ant apply` needs it to be.
    pub fn is_whole_file(&self) -> bool {
        self.definition.path.0.is_empty()
    }

    pub fn server_node(&self, index: usize) -> Node<'a> {
        self.parts.servers.entries[index].node
    }

    pub fn toolset_node(&self, toolset: &Toolset) -> Node<'a> {
        self.parts.tools.entries[toolset.entry].node
    }

    /// The problem goes to the file that holds the node.
    pub fn add(&mut self, rule: &'static Rule, node: Node<'a>, message: impl Into<String>) -> &mut Problem {
        let problem = self.push(Problem::new(rule, Location::of(node), message.into()));
        problem.path = node.path();
        problem
    }

    pub fn add_at(&mut self, rule: &'static Rule, span: Span, message: impl Into<String>) -> &mut Problem {
        self.push(Problem::new(rule, self.at(span), message.into()))
    }

    pub fn at(&self, span: Span) -> Location {
        Location { file: self.reading.id(), span }
    }

    fn push(&mut self, problem: Problem) -> &mut Problem {
        // Past the limit, each new problem takes the place of the last, so memory stays bounded.
        self.problems.truncate(MAX_PROBLEMS);
        self.problems.push(problem);
        let last = self.problems.len() - 1;
        &mut self.problems[last]
    }

    pub fn closest<'n>(
        &mut self,
        word: &str,
        names: impl Iterator<Item = &'n str>,
        most: usize,
    ) -> Vec<(&'n str, f64)> {
        self.suggestions_left = self.suggestions_left.saturating_sub(1);
        if self.suggestions_left == 0 { Vec::new() } else { crate::text::closest(word, names, most) }
    }
}

/// Each node whose name came before, with the first that had it.
pub(super) fn repeats<'a, K: std::hash::Hash + Eq>(
    named: impl Iterator<Item = (K, Node<'a>)>,
) -> Vec<(Node<'a>, Node<'a>)> {
    let mut seen = HashMap::new();
    let repeat = |(name, node)| match seen.entry(name) {
        Slot::Occupied(first) => Some((node, *first.get())),
        slot => {
            slot.or_insert(node);
            None
        }
    };
    named.filter_map(repeat).collect()
}
