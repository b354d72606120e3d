//! The projects' problems, and what the editor has been told of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use lsp_types::{
    Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsNotification,
    PublishDiagnosticsParams, Range,
};
use mcpform_core::files::SETTINGS_FILE;
use mcpform_core::{Finding, Severity};

use crate::client::Client;
use crate::positions::Positions;
use crate::view::View;
use crate::workspace::Workspace;

fn plain(severity: DiagnosticSeverity, range: Range, message: String) -> Diagnostic {
    let (severity, source) = (Some(severity), Some("mcpform".into()));
    Diagnostic { range, severity, source, message: message.into(), ..Diagnostic::default() }
}

pub fn of_finding(view: View<'_>, positions: &Positions<'_>, finding: &Finding) -> Diagnostic {
    let severity = match finding.severity {
        Severity::Error => DiagnosticSeverity::Error,
        Severity::Warning => DiagnosticSeverity::Warning,
        Severity::Note => DiagnosticSeverity::Hint,
    };
    let range = finding.line.map_or_else(|| positions.range(finding.location.span), |line| positions.whole_line(line));
    let related_information = finding.related.as_ref().and_then(|(location, label)| {
        Some(vec![DiagnosticRelatedInformation { location: view.location(location)?, message: (*label).into() }])
    });
    let code = Some(Code::String(finding.rule.id.into()));
    Diagnostic { code, related_information, ..plain(severity, range, view.masked(finding.full_message())) }
}

/// By full path. Every open file of the project is there, if only with an empty list.
fn of_project(view: View<'_>, add: &mut impl FnMut(String, Vec<Diagnostic>)) {
    let (project, analysis) = (view.project, &view.project.analysis);
    let mistakes: Vec<Finding> = analysis.settings_problems().into_iter().map(|one| Arc::new(one).into()).collect();
    let findings = if mistakes.is_empty() { &analysis.findings } else { &mistakes };
    for findings in findings.chunk_by(|a, b| a.location.file == b.location.file) {
        let name = &findings[0].location.file;
        // Notes would crowd the list of a whole project.
        let is_open = project.files.buffer(name).is_some();
        let shown: Vec<_> = findings.iter().filter(|finding| is_open || finding.severity != Severity::Note).collect();
        if !shown.is_empty() {
            let document = view.document(name);
            let positions = view.positions(&document);
            add(project.path(name), shown.into_iter().map(|finding| of_finding(view, &positions, finding)).collect());
        }
    }
    for (name, error) in &analysis.project.unreadable {
        let message = format!("This file cannot be checked: {error}.");
        add(project.path(name), vec![plain(DiagnosticSeverity::Error, Range::default(), message)]);
    }
    for path in view.workspace.buffers.keys() {
        let name = project.name(path);
        let waits = mistakes.first().filter(|mistake| *mistake.location.file != *name).map(|_| {
            let message = format!("Nothing is checked until `{SETTINGS_FILE}` is mended.");
            plain(DiagnosticSeverity::Warning, Range::default(), message)
        });
        if project.has(&name) {
            add(path.clone(), Vec::from_iter(waits));
        }
    }
}

/// By full path.
#[derive(Default)]
pub struct Published(BTreeMap<String, PublishDiagnosticsParams>);

impl Published {
    /// Sends what has changed. A file that was never a project's is never mentioned.
    pub fn update(&mut self, workspace: &Workspace, client: &mut Client<'_>) {
        let mut lists: BTreeMap<String, Vec<Diagnostic>> = BTreeMap::new();
        for project in &workspace.projects {
            of_project(View { workspace, project }, &mut |path, mut found| {
                // Two projects may share a file.
                let list = lists.entry(path).or_default();
                found.retain(|diagnostic| !list.contains(diagnostic));
                list.append(&mut found);
            });
        }
        let (mut earlier, mut changed) = (std::mem::take(&mut self.0), Vec::new());
        for (path, diagnostics) in lists {
            let buffer = workspace.buffers.get(&path);
            let known = earlier.get(&path).filter(|_| buffer.is_none()).map(|known| known.uri.clone());
            let Some(uri) = known.or_else(|| workspace.uri_of(&path)) else { continue };
            let params = PublishDiagnosticsParams { uri, version: buffer.map(|buffer| buffer.version), diagnostics };
            // What was sent under another spelling of the URI stays in `earlier`, and so is cleared.
            let sent = earlier.get(&path).is_some_and(|sent| sent.uri == params.uri).then(|| earlier.remove(&path));
            changed.extend((sent.flatten().as_ref() != Some(&params)).then(|| params.clone()));
            self.0.insert(path, params);
        }
        // Open files come first, since somebody is looking at them.
        changed.sort_by_key(|params| params.version.is_none());
        let gone = earlier.into_values().filter(|sent| !sent.diagnostics.is_empty());
        let cleared =
            gone.map(|sent| PublishDiagnosticsParams { uri: sent.uri, version: None, diagnostics: Vec::new() });
        for params in cleared.chain(changed) {
            client.notify::<PublishDiagnosticsNotification>(params);
        }
    }
}
