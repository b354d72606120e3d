use std::sync::Arc;

use mcpform_core::commands::{Command, Name, ServerChange};
use mcpform_core::connect::Connection;
use mcpform_core::kind::FileKind;
use mcpform_core::model::{Agent, Definition, Place, Server};
use mcpform_core::project::{Conditions, DefinitionId, Run};
use mcpform_core::text::distinct;
use mcpform_core::{Analysis, FileId, Finding, Problem, Severity, Source, Subject, usage};
use mcpform_yaml::{Document, Path};

use super::workspace::Analyzed;
use super::{File, Shared};

/// One file at one moment, and all that is known about it.
pub struct Snapshot {
    pub file: File,
    pub analyzed: Shared<Analyzed>,
    /// The last version that parsed, as its first run has it.
    pub subject: Subject,
    /// What the forms mark. One in an included file is at its path there, beneath its include and that file's name.
    form_problems: Vec<Arc<Problem>>,
}

impl Snapshot {
    pub fn take(file: &File, analyzed: Shared<Analyzed>) -> Self {
        let Analyzed { analysis, files, .. } = &*analyzed;
        let id = DefinitionId::first_in(file.path.as_str().into());
        let (subject, problems) = match analysis.subject(&id, None).filter(|_| file.live == file.last_good) {
            Some(subject) => {
                (subject, bearing_on(analysis, &file.path).map(|finding| finding.problem.clone()).collect())
            }
            None => analysis.version(files, &file.last_good.document),
        };
        let at_its_include = |problem: Arc<Problem>| {
            if *problem.location.file == *file.path {
                return Some(problem);
            }
            let (item, _) = subject.definition().include_of(&problem.location.file)?;
            let mut problem = Arc::unwrap_or_clone(problem);
            problem.path = beneath_include(&item.path(), &problem.location.file, &problem.path);
            Some(problem.into())
        };
        let form_problems = problems.into_iter().filter_map(at_its_include).collect();
        Self { file: file.clone(), analyzed, subject, form_problems }
    }

    pub fn analysis(&self) -> &Analysis {
        &self.analyzed.analysis
    }

    /// The text as it stands.
    pub fn live(&self) -> &Document {
        self.file.document()
    }

    /// The text that the forms show.
    pub fn document(&self) -> &Document {
        &self.file.last_good.document
    }

    pub fn source(&self) -> Source<'_> {
        Source::new(self.file.document(), &self.analyzed.files)
    }

    pub fn kind(&self) -> FileKind {
        self.subject.reading.kind
    }

    pub fn definition(&self) -> &Definition {
        self.subject.definition()
    }

    pub fn agent(&self) -> &Agent {
        self.subject.agent()
    }

    pub fn conditions(&self) -> &Conditions {
        self.run().map_or(self.subject.conditions(), |run| &run.conditions)
    }

    /// The file that an entry is written in.
    pub fn holder(&self, place: &Place) -> &Document {
        self.definition().holder(place)
    }

    /// The run on show: an agent's, or a deployment's own.
    pub fn run(&self) -> Option<&Run> {
        let own = || self.analysis().runs().iter().find(|run| run.deployment.as_deref() == Some(&self.file.path));
        self.subject.run.as_ref().or_else(own)
    }

    /// The agent and its delegates, or all that a deployment runs.
    pub fn team(&self) -> Vec<Subject> {
        match self.run().filter(|_| !self.kind().has_tools()) {
            Some(run) => usage::team(self.analysis(), run),
            None => [self.subject.clone()].into_iter().chain(self.delegates()).collect(),
        }
    }

    /// The deployment whose run the forms show.
    pub fn deployment(&self) -> Option<&FileId> {
        self.run()?.deployment.as_ref()
    }

    /// The stage whose run the forms show.
    pub fn stage(&self) -> Option<Arc<str>> {
        self.run()?.stage.clone()
    }

    /// Each as that same run has it.
    pub fn delegates(&self) -> Vec<Subject> {
        let files = self.subject.references().iter().filter_map(|reference| reference.target.as_ref());
        let ids =
            distinct(files.map(|file| &**file.name())).into_iter().map(|file| DefinitionId::first_in(file.into()));
        ids.filter_map(|id| self.analysis().subject(&id, self.subject.run.as_ref())).collect()
    }

    pub fn servers(&self) -> impl Iterator<Item = (&Server, &Connection)> {
        self.agent().servers.iter().zip(self.subject.connections())
    }

    pub fn server(&self, index: usize) -> Option<(&Server, &Connection)> {
        self.agent().servers.get(index).zip(self.subject.connections().get(index))
    }

    pub fn server_command(&self, index: usize, change: ServerChange) -> Option<Command> {
        Some(Command::Server(Name::of_server(self.agent(), index)?, change))
    }

    /// In the text as it stands.
    pub fn problems(&self) -> &[Finding] {
        self.analysis().findings_in(&self.file.path)
    }

    /// Its own, and those that it gets from the files that it includes or delegates to.
    pub fn all_problems(&self) -> impl Iterator<Item = &Problem> {
        bearing_on(self.analysis(), &self.file.path).map(|finding| &**finding)
    }

    /// Of the vaults that were entered in the page, which have no file.
    pub fn vault_problems(&self) -> &[Finding] {
        self.analysis().findings_in("")
    }

    /// The errors and warnings at or beneath a path.
    pub fn problems_at<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Problem> {
        let problems = self.form_problems.iter().map(|problem| &**problem);
        problems.filter(|problem| problem.severity != Severity::Note && problem.path.starts_with(path))
    }

    pub fn worst_at(&self, paths: impl IntoIterator<Item = Path>) -> Option<Severity> {
        paths.into_iter().filter_map(|path| self.problems_at(&path).map(|problem| problem.severity).min()).min()
    }
}

fn beneath_include(include: &Path, file: &str, inner: &Path) -> Path {
    Path([&include.key(file).0[..], &inner.0].concat())
}

/// Where `problems_at` has the problems of a path in an entry's own file.
pub fn form_path(place: &Place, path: &Path) -> Path {
    place.file.as_ref().map_or_else(|| path.clone(), |file| beneath_include(&place.path, file, path))
}

/// The files that a file includes or delegates to, and those that its delegates include.
pub fn reached_from<'a>(analysis: &'a Analysis, path: &str) -> Vec<&'a str> {
    let reading = |path: &str| {
        analysis
            .project
            .files
            .get(path)
            .map(|member| &member.reading)
            .filter(|found| found.kind.has_tools() || found.kind == FileKind::Collection)
    };
    let own = reading(path).into_iter().flat_map(|found| found.leads_to()).map(|file| &**file.name());
    let own: Vec<&str> = own.collect();
    let further =
        own.iter().copied().filter_map(reading).flat_map(|found| &found.definitions).flat_map(Definition::included);
    distinct(own.iter().copied().chain(further.map(|file| &**file.name())).filter(|file| *file != path))
}

/// A file's findings, then those in the files that it reaches that hold for it or for its delegates.
pub fn bearing_on<'a>(analysis: &'a Analysis, path: &'a str) -> impl Iterator<Item = &'a Finding> {
    let reached = reached_from(analysis, path);
    let holds = |finding: &&Finding| {
        finding.agents.is_empty() || finding.agents.iter().any(|agent| **agent == *path || reached.contains(&&**agent))
    };
    let elsewhere: Vec<_> = reached.iter().flat_map(|file| analysis.findings_in(file)).filter(holds).collect();
    analysis.findings_in(path).iter().chain(elsewhere)
}
