//! From what the rules found to what is reported: without what is skipped or ignored, at its level, and with no secret.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use mcpform_yaml::{Span, Step};

use super::check::{Check, MAX_PROBLEMS};
use super::dialect::SYNTAX;
use super::{policy, secrets};
use crate::Problem;

use crate::ignore::Ignores;
use crate::secrets::Secret;
use crate::settings::Settings;

/// No comment or setting silences it. A file that cannot be read must never pass, and a policy has its own exceptions.
fn is_binding(problem: &Problem) -> bool {
    problem.rule == &SYNTAX || policy::is_policy_rule(problem.rule.id)
}

/// `None` if its rule is off. What cannot be told stays a note, however high its rule is turned.
pub(crate) fn at_level(mut problem: Problem, settings: &Settings) -> Option<Problem> {
    if let Some(level) = settings.levels.get(problem.rule.id).filter(|_| !is_binding(&problem)) {
        let is_milder = problem.severity > problem.rule.severity;
        problem.severity = if is_milder { problem.severity.max((*level)?) } else { (*level)? };
    }
    Some(problem)
}

impl Check<'_> {
    /// `secrets` are the file's own, and are reported if `reports_secrets`.
    pub fn finish(mut self, secrets: &[Secret], reports_secrets: bool) -> Vec<Arc<Problem>> {
        let is_cut_short = self.problems.len() > MAX_PROBLEMS;
        self.drop_unchecked();
        let own = self.reading.id();

        for problem in &mut self.problems {
            let file = &problem.location.file;
            match self.definition.include_of(file).filter(|_| *file != own) {
                Some((_, document)) => secrets::mask_quoted(problem, document.text(), &self.cache.secrets_in(document)),
                None => secrets::mask_quoted(problem, self.source.document.text(), secrets),
            }
        }
        if reports_secrets {
            secrets::check(&mut self, secrets);
        }
        if is_cut_short || self.problems.len() > MAX_PROBLEMS {
            let message = format!("The file has more than the limit of {MAX_PROBLEMS} problems");
            self.add_at(&SYNTAX, Span::at(0), message).help("The others are not listed. Mend these, and check again.");
        }
        self.drop_ignored();
        // An anchored mistake is met once for each of its aliases.
        self.problems.sort_by(|a, b| a.identity().cmp(&b.identity()));
        self.problems.dedup_by(|a, b| a.identity() == b.identity());
        self.problems.into_iter().filter_map(|problem| at_level(problem, self.settings)).map(Arc::new).collect()
    }

    /// A key that a deploy step rewrites gets one warning, or none when it is skipped, and nothing beneath it counts.
    fn drop_unchecked(&mut self) {
        let warned: HashSet<String> = self.problems.iter().filter_map(|problem| problem.skippable.clone()).collect();
        if warned.is_empty() && self.settings.skipped.is_empty() {
            return;
        }
        let (definition, settings) = (self.definition, self.settings);
        self.problems.retain(|problem| {
            let include = definition.include_of(&problem.location.file).map(|(item, _)| item.path());
            match include.as_ref().unwrap_or(&problem.path).0.get(definition.path.0.len()) {
                Some(Step::Key(key)) if !is_binding(problem) => {
                    !settings.skips(key) && (problem.skippable.is_some() || !warned.contains(key))
                }
                _ => true,
            }
        });
    }

    /// A comment counts in the file that holds the problem, and on the line that includes that file.
    fn drop_ignored(&mut self) {
        if self.problems.is_empty() {
            return;
        }
        let (definition, own) = (self.definition, Ignores::of(self.source.document));
        let mut included = HashMap::new();
        self.problems.retain(|problem| {
            let (rule, start) = (problem.rule.id, problem.location.span.start);
            let is_ignored = match definition.include_of(&problem.location.file) {
                Some((item, document)) => {
                    own.silences(rule, item.span().start)
                        || included
                            .entry(document.name())
                            .or_insert_with(|| Ignores::of(document))
                            .silences(rule, start)
                }
                None => own.silences(rule, start),
            };
            !is_ignored || is_binding(problem)
        });
    }
}
