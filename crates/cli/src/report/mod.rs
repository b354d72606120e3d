//! Problems, placed on lines and written out.

pub mod access;
pub mod access_rows;
pub mod edit;
pub mod explain;
mod machine;
mod rustc;
pub mod show;
mod summary;

use std::cell::LazyCell;

use mcpform_core::kind::FileKind;
use mcpform_core::text::{counted, is_invisible};
use mcpform_core::{FileId, Finding, Severity, parallel, secrets};
use mcpform_yaml::{Document, LineIndex, Span};

use crate::project::Loaded;
use crate::{Outcome, Status};
pub use machine::{github, json, sarif};
pub use rustc::text;
pub use summary::{coverage, passed_over};

/// A longer line, as in minified JSON, is not printed.
const MAX_LINE_BYTES: usize = 4_000;

/// GitHub takes a line that starts with `::` for a workflow command, and a line may start with a file's name.
pub fn no_command(line: String) -> String {
    if line.trim_start().starts_with("::") { line.replacen("::", "./::", 1) } else { line }
}

pub struct FileReport<'a> {
    pub file: FileId,
    /// As the user named it.
    pub path: &'a str,
    pub kind: FileKind,
    pub findings: Vec<Placed<'a>>,
}

/// A source line with its secrets masked, and the part of it that is meant.
pub struct Excerpt {
    line: usize,
    text: String,
    span: Span,
}

pub struct Placed<'a> {
    pub finding: &'a Finding,
    /// `--fix` would mend it.
    pub is_fixable: bool,
    /// A line and a column, counted from 1.
    start: (usize, usize),
    end: (usize, usize),
    /// Of the problem, then of its second place.
    excerpts: [Option<Excerpt>; 2],
}

type IsPrinted<'a> = &'a (dyn Fn(Severity) -> bool + Sync);

fn excerpt(lines: &LineIndex<'_>, masked: &str, span: Span) -> Option<Excerpt> {
    let number = lines.line(span.start);
    let line = Some(lines.span(number)).filter(|line| line.range().len() <= MAX_LINE_BYTES)?;
    let [start, end] = [span.start, span.end].map(|at| at.clamp(line.start, line.end) - line.start);
    Some(Excerpt { line: number, text: inert(&masked[line.range()]), span: Span::new(start, end) })
}

/// `findings` are all in `file`.
fn of_file<'a>(
    loaded: &'a Loaded,
    file: &'a FileId,
    findings: &'a [Finding],
    is_printed: IsPrinted<'_>,
) -> FileReport<'a> {
    let files = &loaded.analysis.project.files;
    let document_of = |file: &FileId| files.get(file).map(|member| &*member.reading.document);
    let own = document_of(file);
    let (lines, masked) =
        (LazyCell::new(|| own.map(Document::lines)), LazyCell::new(|| own.map(secrets::mask_in_place)));
    let place = |finding: &'a Finding| {
        let span = finding.location.span;
        let at = |offset| match (finding.line, &*lines) {
            (None, Some(lines)) => (lines.line(offset), lines.column(offset)),
            (line, _) => (line.unwrap_or(1), 1),
        };
        let locations = [Some(&finding.location), finding.related.as_ref().map(|(location, _)| location)];
        let excerpts = locations.map(|location| {
            let location = location.filter(|_| finding.line.is_none() && is_printed(finding.severity))?;
            match document_of(&location.file).filter(|_| location.file != *file) {
                Some(other) => excerpt(&other.lines(), &secrets::mask_in_place(other), location.span),
                None => excerpt(lines.as_ref()?, masked.as_ref()?, location.span),
            }
        });
        Placed { finding, is_fixable: false, start: at(span.start), end: at(span.end), excerpts }
    };
    let kind = files.get(file).map_or(FileKind::Given, |member| match &member.reading.definitions[..] {
        // Scripts that review each `agent` must not miss one that sits under a key.
        [only] if member.kind() == FileKind::Collection => only.kind,
        _ => member.kind(),
    });
    FileReport { file: file.clone(), path: loaded.path_of(file), kind, findings: findings.iter().map(place).collect() }
}

fn by_file(findings: &[Finding]) -> impl Iterator<Item = (&FileId, &[Finding])> {
    findings.chunk_by(|a, b| a.location.file == b.location.file).map(|findings| (&findings[0].location.file, findings))
}

/// Every definition that was checked, and any other file that has a problem, by name.
pub fn of_project<'a>(loaded: &'a Loaded, is_printed: IsPrinted<'_>) -> Vec<FileReport<'a>> {
    let (analysis, files) = (&loaded.analysis, &loaded.analysis.project.files);
    let is_sound = |file: &FileId| analysis.covers(file) && analysis.findings_in(file).is_empty();
    let sound = files.iter().filter(|(file, member)| is_sound(file) && member.kind() != FileKind::Settings);
    // An environment that a flag names may also be among the files that were checked.
    let of_flags = by_file(&loaded.faults).filter(|(file, _)| !files.contains_key(*file));
    let all: Vec<_> =
        sound.map(|(file, _)| (file, &[][..])).chain(by_file(&analysis.findings)).chain(of_flags).collect();
    let report = |(file, findings): &(&'a FileId, &'a [Finding])| of_file(loaded, file, findings, is_printed);
    let mut reports = parallel::map(&all, report);
    reports.sort_by(|a, b| a.file.cmp(&b.file));
    reports
        .dedup_by(|later, kept| (later.file == kept.file).then(|| kept.findings.append(&mut later.findings)).is_some());
    reports
}

/// A source line that can neither drive a terminal nor pose as a workflow command. Every byte stays where it is.
fn inert(line: &str) -> String {
    let stand_in = |character: char| match character.len_utf8() {
        _ if character == '\t' || !is_invisible(character) => character,
        length => ['?', '¿', '\u{fffd}', '🯄'][length - 1],
    };
    line.chars().map(stand_in).collect::<String>().replace("##[", "# [")
}

/// Honours `NO_COLOR`, `CLICOLOR_FORCE` and whether the output is a terminal.
pub fn wants_colour() -> bool {
    anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
}

pub fn to_stderr(loaded: &Loaded, findings: &[Finding], outcome: &mut Outcome) {
    let reports: Vec<_> =
        by_file(findings).map(|(file, findings)| of_file(loaded, file, findings, &|_| true)).collect();
    outcome.stderr.push_str(&text(&reports, false, true));
}

/// For the commands whose output is not a report: errors go to standard error, and fail the run.
pub fn errors_first(loaded: &Loaded, outcome: &mut Outcome) {
    let errors =
        loaded.analysis.findings.iter().filter(|finding| finding.severity == Severity::Error && finding.line.is_none());
    let errors: Vec<Finding> = errors.cloned().collect();
    if !errors.is_empty() {
        to_stderr(loaded, &errors, outcome);
        let name = crate::disk::display_name(loaded.path_of(&loaded.search.named[0]));
        outcome.fail(Status::Failed, &format!("{name} has {}", counted(errors.len(), "error")));
    }
}
