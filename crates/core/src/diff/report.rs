//! A review as text, Markdown and JSON.

use std::fmt::Write;

use serde_json::{Value, json};

use super::{Difference, Review};
use crate::text::{counted, shown};

/// Of one changed prompt or value. JSON has them all.
const MAX_LINES: usize = 40;

pub fn json(review: &Review) -> Value {
    let change = |difference: &Difference| {
        json!({
            "direction": difference.direction.name(),
            "subject": difference.subject.trim_matches('`'),
            "text": difference.text,
            "path": difference.path,
            "line": difference.line,
            "agents": difference.agents,
            "deployments": difference.deployments,
            "lines": difference.lines,
        })
    };
    let changes: Value = review.differences.iter().map(change).collect();
    json!({ "widening": review.widens(), "changes": changes })
}

fn sentence(difference: &Difference) -> String {
    let Difference { path, line, subject, text, .. } = difference;
    let reach = difference.reach().map_or(String::new(), |reach| format!("; {reach}"));
    format!("{}:{line} {subject} · {text}{reach}", shown(path))
}

fn lines(difference: &Difference) -> Vec<String> {
    let mut lines: Vec<String> = difference.lines.iter().take(MAX_LINES).cloned().collect();
    let left = difference.lines.len() - lines.len();
    lines.extend((left > 0).then(|| format!("… and {}, which `--format json` has", counted(left, "more line"))));
    lines
}

fn grouped(review: &Review, heading: fn(&str) -> String, entry: fn(&mut String, &Difference)) -> String {
    let group = |group: &[Difference]| {
        let mut text = heading(group[0].direction.heading());
        for difference in group {
            entry(&mut text, difference);
        }
        text
    };
    let groups: Vec<String> = review.differences.chunk_by(|a, b| a.direction == b.direction).map(group).collect();
    if groups.is_empty() { "No change.\n".into() } else { groups.join("\n") }
}

pub fn text(review: &Review) -> String {
    let entry = |text: &mut String, difference: &Difference| {
        let _ = writeln!(text, "  {}", sentence(difference));
        text.extend(lines(difference).iter().map(|line| format!("      {line}\n")));
    };
    grouped(review, |heading| format!("{heading}\n"), entry)
}

pub fn markdown(review: &Review, title: &str) -> String {
    let entry = |text: &mut String, difference: &Difference| {
        let _ = writeln!(text, "- {}", sentence(difference));
        // Each line starts with its sign, so none can close the fence.
        let fenced: String = lines(difference).iter().map(|line| format!("  {line}\n")).collect();
        text.extend((!fenced.is_empty()).then(|| format!("  ```diff\n{fenced}  ```\n")));
    };
    format!("### Access changes {title}\n\n{}", grouped(review, |heading| format!("**{heading}**\n\n"), entry))
}
