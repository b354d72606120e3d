//! One definition in both versions, as the comparisons read it.

use mcpform_yaml::Node;
use serde_json::Value;

use super::changes::Place;
use super::pairing::{Moves, Unit};
use super::side::{OLD, Side};
use super::values;
use crate::grants::Grants;
use crate::kind::{self, FileKind};
use crate::model::Definition;
use crate::placeholders::{self, Variables};
use crate::project::Reference;
use crate::{FileId, Location, Source, Subject};

/// A definition in one version. One that is absent, or cannot be read, says nothing and grants nothing.
pub(super) struct Half<'a> {
    pub side: &'a Side<'a>,
    pub unit: Option<&'a Unit<'a>>,
    pub subject: Option<Subject>,
    moves: &'a Moves,
}

pub(super) struct Pair<'a> {
    pub old: &'a Half<'a>,
    pub new: &'a Half<'a>,
    /// The same for both, since a variable that changes is a cause of its own.
    pub variables: &'a Variables,
}

impl<'a> Half<'a> {
    pub fn of(side: &'a Side<'a>, unit: Option<&'a Unit<'a>>, moves: &'a Moves) -> Self {
        let subject = unit.filter(|unit| unit.fault.is_none()).and_then(|unit| side.analysis.subject(&unit.id, None));
        Self { side, unit, subject, moves }
    }

    pub fn definition(&self) -> Option<&Definition> {
        self.subject.as_ref().map(Subject::definition)
    }

    pub fn root(&self) -> Option<Node<'_>> {
        self.definition()?.root()
    }

    pub fn get(&self, key: &str) -> Option<Node<'_>> {
        self.root()?.given(key)
    }

    pub fn kind(&self) -> FileKind {
        self.unit.map_or_default(|unit| unit.definition.kind)
    }

    pub fn file(&self) -> FileId {
        self.unit.map_or_default(|unit| unit.id.file.clone())
    }

    pub fn grants(&self) -> Grants<'_> {
        self.subject.as_ref().map_or_default(Subject::grants)
    }

    pub fn references(&self) -> &[Reference] {
        self.subject.as_ref().map_or(&[], Subject::references)
    }

    pub fn with_source<T>(&self, work: impl FnOnce(Source<'_>) -> T) -> Option<T> {
        Some(work(Source::new(&self.definition()?.document, &self.side.files())))
    }

    /// The key of a file in the new version.
    pub fn key(&self, path: &str) -> String {
        let key = self.side.key(path);
        self.moves.get(&key).filter(|_| self.side.index == OLD).cloned().unwrap_or(key)
    }

    pub fn applied_id(&self) -> Option<&str> {
        self.unit?.applied_id
    }

    pub fn is_applied_by_ant(&self) -> bool {
        self.with_source(kind::ant_kind).flatten().is_some()
    }

    /// As the API returns it, with every default and version filled in.
    pub fn is_retrieved(&self) -> bool {
        self.get("id").is_some() && self.get("version").or(self.get("created_at")).is_some()
    }

    pub fn subject_name(&self) -> &'static str {
        match self.kind() {
            FileKind::Agent | FileKind::Part | FileKind::Collection => "Agent",
            FileKind::Environment => "Environment",
            FileKind::Deployment => "Deployment",
            FileKind::Session => "Session",
            FileKind::Vault => "Vault",
            FileKind::MemoryStore => "Memory store",
            _ => "File",
        }
    }

    pub fn at(&self, node: Node<'_>) -> Place {
        (self.side.index, Location::of(node))
    }

    pub fn top(&self) -> Place {
        self.root().map_or_else(|| self.side.top_of(&self.file()), |root| self.at(root))
    }

    /// Where a server or a tool came or went: at its own text, or at the include that brings or brought it as it is.
    pub fn cause(&self, node: Node<'_>, other: &Self) -> Place {
        let (file, key) = (FileId::of(node.document()), self.side.key(node.document().name()));
        let is_shared =
            || other.definition().is_some_and(|own| own.included().any(|one| other.side.key(one.name()) == key));
        let is_known = || other.side.member(&key).is_some();
        let include = self.definition().and_then(|own| own.include_of(&file)).filter(|_| !is_shared() && is_known());
        self.at(include.map_or(node, |(item, _)| item))
    }
}

impl Pair<'_> {
    pub fn halves(&self) -> [&Half<'_>; 2] {
        [self.old, self.new]
    }

    pub fn expand(&self, text: &str) -> String {
        placeholders::expand(text, self.variables)
    }

    pub fn value(&self, node: Option<Node<'_>>) -> Value {
        values::value_of(node, self.variables)
    }

    pub fn spelling(&self, node: Option<Node<'_>>) -> String {
        values::spelling(node, self.variables)
    }

    /// At the new node, or else where the old one was.
    pub fn at(&self, [old, new]: [Option<Node<'_>>; 2]) -> Place {
        let old = || old.map(|node| self.old.at(node));
        new.map(|node| self.new.at(node)).or_else(old).unwrap_or_else(|| self.new.top())
    }
}
