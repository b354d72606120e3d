//! What an edit comes to, for a report on it.

use std::collections::HashMap;
use std::sync::Arc;

use mcpform_yaml::Document;

use crate::diff::{Review, Version};
use crate::files::{Files, Overlay};
use crate::project::Search;
use crate::{Analysis, FileId, Finding, Inputs, Severity};

pub struct Effect {
    pub review: Review,
    /// The errors and warnings that the edit brings, each with its line.
    pub problems: Vec<(Finding, usize)>,
}

impl Effect {
    /// `before` is the analysis of `files`, and `edited` the new versions of some of them.
    pub fn of(
        files: &(dyn Files + Sync),
        search: &Search,
        inputs: &Inputs,
        before: &Analysis,
        edited: &[Arc<Document>],
    ) -> Self {
        let overlay = Overlay { documents: edited, files };
        let after = Analysis::of(&overlay, search, inputs, before);
        let version = |files| Version { files, search: search.clone(), ignored: Vec::new(), home: String::new() };
        let review = Review::of_projects([version(files), version(&overlay)], inputs, &after);
        let [old, new] = [before, &after].map(messages);
        // A rename rewords a problem, so only a rule that a file breaks more often than before counts.
        let is_new = |finding: &&Finding| {
            let key = (&finding.location.file, finding.rule.id);
            old.get(&key)
                .is_none_or(|old| old.len() < new[&key].len() && old.binary_search(&&*finding.message).is_err())
        };
        let placed = |finding: &Finding| {
            let document = overlay.open(&finding.location.file).into_document().ok();
            let line = finding.line.or(document.map(|document| document.lines().line(finding.location.span.start)));
            (finding.clone(), line.unwrap_or(1))
        };
        let serious = after.findings.iter().filter(|finding| finding.severity != Severity::Note);
        Self { review, problems: serious.filter(is_new).map(placed).collect() }
    }
}

/// By file and rule, sorted.
fn messages(analysis: &Analysis) -> HashMap<(&FileId, &str), Vec<&str>> {
    let mut all: HashMap<_, Vec<&str>> = HashMap::new();
    for finding in analysis.findings.iter().filter(|finding| finding.severity != Severity::Note) {
        all.entry((&finding.location.file, finding.rule.id)).or_default().push(&finding.message);
    }
    for messages in all.values_mut() {
        messages.sort_unstable();
    }
    all
}
