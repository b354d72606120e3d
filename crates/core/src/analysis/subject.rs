//! One definition as one run has it, for a form or a report, and other versions of a file.

use std::collections::HashSet;
use std::sync::Arc;

use mcpform_yaml::Document;

use super::Analysis;
use super::checked::Checked;
use crate::Problem;
use crate::checks::RunVerdict;
use crate::connect::Connection;
use crate::files::{FileId, Files, Overlay};
use crate::grants::{Grants, ToolLists};
use crate::model::{Agent, Definition};
use crate::project::{Conditions, DefinitionId, Reading, Run};
use crate::tool_list::{Origin, ToolList};

#[derive(Clone)]
pub struct Subject {
    pub reading: Arc<Reading>,
    index: usize,
    pub run: Option<Run>,
    verdict: Arc<RunVerdict>,
}

impl Subject {
    pub fn definition(&self) -> &Definition {
        &self.reading.definitions[self.index]
    }

    pub fn agent(&self) -> &Agent {
        &self.definition().agent
    }

    pub fn conditions(&self) -> &Conditions {
        &self.verdict.conditions
    }

    /// One for each of the agent's servers.
    pub fn connections(&self) -> &[Connection] {
        &self.verdict.connections
    }

    pub fn tool_lists(&self) -> &ToolLists {
        &self.verdict.tool_lists
    }

    pub fn grants(&self) -> Grants<'_> {
        Grants::of(self.definition(), &self.definition().parts(), self.connections(), self.tool_lists())
    }

    pub fn references(&self) -> &[crate::project::Reference] {
        &self.reading.references[self.index]
    }
}

impl Analysis {
    /// The list that a server with this URL would have.
    pub fn tool_list_at(&self, url: &str) -> Option<&Arc<ToolList>> {
        let facts = &self.inputs.facts;
        facts.tool_list("", Some((url, &facts.filled_url(url, &facts.variables).into())), &facts.variables)
    }

    /// The lists that `mcpform check` would not find by itself. From any folder, it finds a lock beside the settings.
    pub fn lists_to_give(&self, subject: &Subject) -> ToolLists {
        let mut lists = subject.tool_lists().clone();
        lists.retain(|_, list| list.origin == Origin::Given || self.project.configuration.is_none());
        lists
    }

    /// The first run of a definition or, for an included file, of the first agent that includes it.
    fn first_run(&self, id: &DefinitionId) -> Option<&Run> {
        let includer = self.project.files.get(&id.file)?.includers.first();
        self.runs_of(includer.unwrap_or(id)).next()
    }

    fn subject_in(&self, checked: &Checked, index: usize, run: Option<&Run>) -> Subject {
        let conditions =
            run.map_or_else(|| Arc::new(Conditions::of(&self.inputs.facts, false)), |run| run.conditions.clone());
        let verdict = self.verdict_under(checked, index, &conditions);
        Subject { reading: checked.reading.clone(), index, run: run.cloned(), verdict }
    }

    /// As `run` has it, or else as its first run does.
    pub fn subject(&self, id: &DefinitionId, run: Option<&Run>) -> Option<Subject> {
        let checked = self.checked.get(&id.file).filter(|checked| id.index < checked.runs.len())?;
        Some(self.subject_in(checked, id.index, run.or_else(|| self.first_run(id))))
    }

    fn check_anew(&self, files: &dyn Files, document: &Arc<Document>) -> Arc<Checked> {
        let lock = self.project.files.get(&**document.name()).and_then(|member| member.reading.lock.clone());
        self.check(files, &Arc::new(Reading::of(document.clone(), files, lock)), None)
    }

    /// The first definition of another version of one of the files, in that file's place, and its problems.
    pub fn version(&self, files: &dyn Files, document: &Arc<Document>) -> (Subject, Vec<Arc<Problem>>) {
        let checked = self.check_anew(&Overlay { documents: std::slice::from_ref(document), files }, document);
        let run = self.first_run(&DefinitionId::first_in(FileId::of(document)));
        (self.subject_in(&checked, 0, run), without_repeats(checked.problems()))
    }

    /// What another version of a file would give, in it and in the agents that include it.
    pub(crate) fn problems_with(&self, files: &dyn Files, document: &Arc<Document>) -> Vec<Arc<Problem>> {
        let files = Overlay { documents: std::slice::from_ref(document), files };
        let includers = self.project.files.get(&**document.name()).into_iter().flat_map(|member| &member.includers);
        let includers = includers.filter_map(|includer| Some(&self.project.definition(includer)?.document));
        let checked: Vec<_> = [document].into_iter().chain(includers).map(|one| self.check_anew(&files, one)).collect();
        without_repeats(checked.iter().flat_map(|checked| checked.problems()))
    }
}

fn without_repeats<'a>(problems: impl Iterator<Item = &'a Arc<Problem>>) -> Vec<Arc<Problem>> {
    let mut seen = HashSet::new();
    problems.filter(|problem| seen.insert(problem.identity())).cloned().collect()
}
