use std::sync::Arc;

use mcpform_core::connect::{Connection, Deployment};
use mcpform_core::kind::FileKind;
use mcpform_core::model::{Agent, Server};
use mcpform_core::{Analysis, Context, Problem, Severity, analyze};
use mcpform_yaml::{Document, Path};

use super::{File, Project};

/// One file at one moment, and all that is known about it.
pub struct Snapshot {
    pub file: File,
    /// With what its deployment adds.
    pub context: Arc<Context>,
    /// The path of the first open deployment that runs this agent. Any others add only their problems.
    pub deployment: Option<String>,
    /// Of the last version that parsed.
    pub analysis: Analysis,
    syntax_problems: Option<Vec<Problem>>,
}

impl Snapshot {
    pub fn take(project: &Project, file: &File, context: &Arc<Context>) -> Self {
        let source = project.source(file, &file.last_good.document);
        let context = match context.tool_lists.is_empty() {
            true => context.clone(),
            false => Arc::new(context.for_agent(&Agent::of(source))),
        };
        let runs_this = |other: &File| {
            let source = project.source(other, other.document());
            let deployment = (FileKind::of(source) == FileKind::Deployment).then(|| Deployment::read(source))??;
            (project.find(deployment.agent.as_ref()?)?.id == file.id)
                .then(|| (other.path.clone(), Arc::new(deployment.apply(&context))))
        };
        let mut deployments = project.files.iter().filter_map(runs_this);
        let (deployment, deployed) = deployments.next().unzip();
        let context = deployed.unwrap_or_else(|| context.clone());
        let mut analysis = analyze(source, &context);
        for (path, context) in deployments {
            analysis.add_problems_under(&path, analyze(source, &context));
        }
        let syntax_problems =
            (file.live != file.last_good).then(|| analyze(project.source(file, file.document()), &context).problems);
        Self { file: file.clone(), context, deployment, analysis, syntax_problems }
    }

    /// The text as it stands.
    pub fn live(&self) -> &Document {
        self.file.document()
    }

    /// The text that the forms show.
    pub fn document(&self) -> &Document {
        &self.file.last_good.document
    }

    pub fn agent(&self) -> &Agent {
        &self.analysis.agent
    }

    pub fn server(&self, index: usize) -> Option<(&Server, &Connection)> {
        self.agent().servers.get(index).zip(self.analysis.connections.get(index))
    }

    /// Of the text as it stands.
    pub fn problems(&self) -> &[Problem] {
        self.syntax_problems.as_ref().unwrap_or(&self.analysis.problems)
    }

    /// The errors and warnings at or beneath a path.
    pub fn problems_at<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Problem> {
        self.analysis
            .problems
            .iter()
            .filter(|problem| problem.severity != Severity::Note && problem.path.starts_with(path))
    }

    pub fn worst_at(&self, paths: impl IntoIterator<Item = Path>) -> Option<Severity> {
        paths.into_iter().filter_map(|path| self.problems_at(&path).map(|problem| problem.severity).min()).min()
    }
}
