//! The formats that programs read.

use mcpform_core::text::{distinct, printable, visible_json};
use mcpform_core::{FileId, Severity, checks};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{FileReport, Placed};
use crate::project::Loaded;

fn findings<'a>(reports: &'a [FileReport<'a>]) -> impl Iterator<Item = (&'a str, &'a Placed<'a>)> {
    reports.iter().flat_map(|report| report.findings.iter().map(|finding| (report.path, finding)))
}

pub fn json(loaded: &Loaded, reports: &[FileReport<'_>]) -> String {
    let paths = |files: &mut dyn Iterator<Item = &FileId>| files.map(|file| loaded.path_of(file)).collect::<Value>();
    let problem = |finding: &Placed<'_>| {
        let problem = finding.finding;
        json!({
            "rule": problem.rule.id,
            "severity": problem.severity.name(),
            "message": problem.full_message(),
            "line": finding.start.0,
            "column": finding.start.1,
            "end_line": finding.end.0,
            "end_column": finding.end.1,
            "fixable": finding.is_fixable,
            "stages": problem.stages,
            "deployments": paths(&mut problem.deployments.iter()),
            "agents": paths(&mut problem.agents.iter()),
        })
    };
    let file = |report: &FileReport<'_>| {
        json!({
            "path": report.path,
            "kind": report.kind.name(),
            "problems": report.findings.iter().map(problem).collect::<Value>(),
        })
    };
    let unchecked = loaded.analysis.unchecked();
    let report = json!({
        "files": reports.iter().map(file).collect::<Value>(),
        "passed_over": paths(&mut loaded.passed_over()),
        "not_checked": {
            "credentials": paths(&mut unchecked.credentials.into_iter()),
            "networking": paths(&mut unchecked.networking.into_iter()),
            "vaults": Vec::from_iter(&unchecked.vaults),
            "variables": distinct(unchecked.variables.iter().map(|(name, _)| *name)),
            "agents_of": paths(&mut unchecked.agents_of.into_iter()),
        },
    });
    visible_json(format!("{report}\n"))
}

/// Workflow commands. What is not escaped could start a command of its own.
pub fn github(reports: &[FileReport<'_>], with_notes: bool) -> String {
    let data = |text: &str| printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"));
    let line = |(path, finding): (&str, &Placed<'_>)| {
        let (problem, (line, column), (end_line, end_column)) = (finding.finding, finding.start, finding.end);
        let command = if problem.severity == Severity::Note { "notice" } else { problem.severity.name() };
        let (file, rule) = (data(path).replace(':', "%3A").replace(',', "%2C"), problem.rule.id);
        format!(
            "::{command} file={file},line={line},col={column},endLine={end_line},endColumn={end_column},title={rule}::{}\n",
            data(&problem.full_message())
        )
    };
    findings(reports)
        .filter(|(_, finding)| with_notes || finding.finding.severity != Severity::Note)
        .map(line)
        .collect()
}

pub fn sarif(reports: &[FileReport<'_>]) -> String {
    const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let rules = checks::rules().map(|rule| {
        let summary = rule.explanation.split_inclusive(". ").next().unwrap_or_default().trim_end();
        let example =
            |heading: &str, text: &str| format!("\n\n{heading}\n\n```\n{}```", text.replace('\u{feff}', "<BOM>"));
        let markdown = [rule.explanation, &example("Wrong:", rule.bad), &example("Right:", rule.good)].concat();
        json!({
            "id": rule.id,
            "shortDescription": { "text": summary },
            "fullDescription": { "text": rule.explanation },
            "help": {
                "text": rule.explanation,
                "markdown": markdown,
            },
            "defaultConfiguration": { "level": rule.severity.name() },
        })
    });
    let results = findings(reports).map(|(path, finding)| {
        let (problem, (line, column), (end_line, end_column)) = (finding.finding, finding.start, finding.end);
        let uri =
            format!("{}{}", if path.starts_with('/') { "file://" } else { "" }, utf8_percent_encode(path, IN_PATH));
        let region = json!({ "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column });
        json!({
            "ruleId": problem.rule.id,
            "level": problem.severity.name(),
            "message": { "text": problem.full_message() },
            "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } }],
        })
    });
    let driver = json!({ "name": "mcpform", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>() });
    let run = json!({
        "tool": { "driver": driver },
        "columnKind": "unicodeCodePoints",
        "results": results.collect::<Value>(),
    });
    format!(
        "{}\n",
        json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run] })
    )
}
