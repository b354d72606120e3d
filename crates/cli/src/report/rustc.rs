//! Problems as text for people, laid out as the Rust compiler lays out its own.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use mcpform_core::checks::{ONLY_AN_EXCEPTION, is_policy_break};
use mcpform_core::text::{distinct, printable};
use mcpform_core::{Fix, Severity, parallel};

use super::{FileReport, Placed};
use crate::disk::display_name;

/// A new policy is broken in many places at once. Past this many, they are listed without their source.
const MAX_FULL_BREAKS: usize = 3;

pub fn text(reports: &[FileReport<'_>], with_notes: bool, is_coloured: bool) -> String {
    let renderer = if is_coloured { Renderer::styled() } else { Renderer::plain() };
    let findings = reports.iter().flat_map(|report| report.findings.iter().map(move |finding| (report.path, finding)));
    let printed: Vec<_> =
        findings.filter(|(_, finding)| with_notes || finding.finding.severity != Severity::Note).collect();
    let is_break = |(_, placed): &(&str, &Placed<'_>)| is_policy_break(placed.finding.rule);
    let is_condensed = printed.iter().filter(|one| is_break(one)).count() > MAX_FULL_BREAKS;
    let (breaks, printed): (Vec<_>, Vec<_>) = printed.into_iter().partition(|one| is_condensed && is_break(one));
    let render = |(path, finding): &(&str, &Placed<'_>)| {
        renderer.render(&[group(&printable(display_name(path)), finding)]) + "\n\n"
    };
    let full = parallel::map(&printed, render).concat();
    if is_condensed { format!("{full}{}\n\n", renderer.render(&[condensed(&breaks)])) } else { full }
}

/// One line for each break, and each piece of help once.
fn condensed<'a>(breaks: &[(&str, &'a Placed<'a>)]) -> Group<'a> {
    let line = |(path, Placed { finding, start: (line, column), .. }): &(&str, &Placed<'_>)| {
        let path = super::no_command(printable(display_name(path)));
        format!("{path}:{line}:{column} {}", [&*finding.message, &finding.scope()].join(". ").trim_end())
    };
    let rules = distinct(breaks.iter().map(|(_, placed)| placed.finding.rule.id)).join(", ");
    let title = Level::ERROR.primary_title(format!("{} places break the policy", breaks.len())).id(rules);
    let lines = Level::NOTE.no_name().message(breaks.iter().map(line).collect::<Vec<_>>().join("\n"));
    let helps =
        distinct(breaks.iter().map(|(_, placed)| placed.finding.help.trim_end_matches(ONLY_AN_EXCEPTION).trim()));
    let helps = helps.into_iter().chain([ONLY_AN_EXCEPTION]).map(|help| Level::HELP.message(help));
    Group::with_title(title).element(lines).elements(helps)
}

fn group<'a>(path: &'a str, finding: &'a Placed<'a>) -> Group<'a> {
    let problem = finding.finding;
    let level = match problem.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(&problem.message).id(problem.rule.id));
    let snippet = |excerpt: &'a super::Excerpt| Snippet::source(&excerpt.text).line_start(excerpt.line).path(path);
    group = match &finding.excerpts[0] {
        Some(excerpt) => group.element(snippet(excerpt).annotation(AnnotationKind::Primary.span(excerpt.span.range()))),
        None => group.element(Origin::path(path).line(finding.start.0).char_column(finding.start.1)),
    };
    if let Some((excerpt, (location, label))) = finding.excerpts[1].as_ref().zip(problem.related.as_ref()) {
        let path = if location.file == problem.location.file { path.to_owned() } else { printable(&location.file) };
        let annotation = AnnotationKind::Context.span(excerpt.span.range()).label(*label);
        group = group.element(snippet(excerpt).path(path).annotation(annotation));
    }
    let scope = Some(problem.scope()).filter(|scope| !scope.is_empty()).map(|scope| Level::NOTE.message(scope));
    let help = Some(&problem.help).filter(|help| !help.is_empty()).map(|help| Level::HELP.message(help));
    let skip = problem
        .skippable
        .as_deref()
        .map(|key| format!("if one does, pass --skip {}", mcpform_core::export::snippets::shell_word(&printable(key))));
    let fix = problem
        .fixes
        .iter()
        .find(|fix| finding.is_fixable && fix.is_respelling)
        .map(|fix| format!("with --fix: {}", fix.label()));
    let choices = (!problem.fixes.is_empty())
        .then(|| format!("to mend it: {}", problem.fixes.iter().map(Fix::label).collect::<Vec<_>>().join(" | ")));
    group.elements(scope).elements(help).elements(fix.or(skip).or(choices).map(|line| Level::NOTE.message(line)))
}
