//! The fixes that may be applied in bulk. Each only respells what the text asks for, and is tried before it is trusted.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use mcpform_yaml::{Document, Span};

use crate::edit::Change;
use crate::files::{Files, Source};
use crate::{Analysis, Fix, Problem, Severity, project};

/// A corrected key can uncover a value to respell. Real files settle in two or three rounds.
const MAX_ROUNDS: usize = 6;
/// Each try parses the file, so a large one gets fewer.
const MAX_TRIES: usize = 64;
const MAX_TRIED_BYTES: usize = 8 << 20;

pub struct SafeFixes {
    pub document: Arc<Document>,
    mended: HashSet<(Span, String)>,
    /// What the text asked for and now grants, as `Fix::label` says it.
    pub gains: Vec<String>,
}

fn respelling(problem: &Problem, may_widen: bool) -> Option<&Fix> {
    problem.fixes.iter().find(|fix| fix.is_respelling && (may_widen || fix.gain.is_none()))
}

/// One file, and what it and the agents that include it have wrong before any fix.
struct Trial<'a> {
    analysis: &'a Analysis,
    source: Source<'a>,
    before: Vec<Arc<Problem>>,
    may_widen: bool,
}

impl SafeFixes {
    pub fn of(analysis: &Analysis, files: &dyn Files, file: &str) -> Option<Self> {
        Self::find(analysis, files, file, true)
    }

    /// For where nobody would be told of a gain, as when an editor fixes a file on saving it.
    pub fn without_gains(analysis: &Analysis, files: &dyn Files, file: &str) -> Option<Self> {
        Self::find(analysis, files, file, false)
    }

    /// As many of one file's as can be made together, found by halving.
    fn find(analysis: &Analysis, files: &dyn Files, file: &str, may_widen: bool) -> Option<Self> {
        let member = analysis.project.files.get(file)?;
        let candidates = analysis.findings_in(file).iter().map(|finding| &*finding.problem);
        let candidates: Vec<&Problem> = candidates.filter(|problem| respelling(problem, may_widen).is_some()).collect();
        candidates.first()?;
        let source = Source::new(&member.reading.document, files);
        let trial = Trial { analysis, source, before: analysis.problems_with(files, source.document), may_widen };
        let (mut best, mut made, mut pending) = (None, Vec::new(), vec![&candidates[..]]);
        for _ in 0..(MAX_TRIED_BYTES / (source.document.text().len() + 1)).clamp(1, MAX_TRIES) {
            let Some(batch) = pending.pop() else { break };
            let chosen = [&made[..], batch].concat();
            match trial.attempt(&chosen) {
                Some(fixes) => (best, made) = (Some(fixes), chosen),
                None if batch.len() > 1 => pending.extend([&batch[batch.len() / 2..], &batch[..batch.len() / 2]]),
                None => {}
            }
        }
        // Another program's file is never rewritten, whatever refers to it.
        best.filter(|best| {
            [source.document, &best.document].iter().any(|document| project::is_ours(Source { document, ..source }))
        })
    }

    pub fn count(&self) -> usize {
        self.mended.len()
    }

    pub fn mends(&self, problem: &Problem) -> bool {
        self.mended.contains(&(problem.location.span, problem.message.clone()))
    }
}

impl Trial<'_> {
    /// Succeeds if the chosen problems go, no error comes, and no comment is lost.
    fn attempt(&self, chosen: &[&Problem]) -> Option<SafeFixes> {
        let Source { document: original, files } = self.source;
        let identities: HashSet<_> = chosen.iter().map(|problem| problem.identity()).collect();
        let mut unchosen: HashMap<(&str, &str), usize> = HashMap::new();
        for problem in self.before.iter().filter(|problem| !identities.contains(&problem.identity())) {
            *unchosen.entry((problem.rule.id, &problem.message)).or_default() += 1;
        }
        let mut fixes: Vec<Fix> =
            chosen.iter().filter_map(|problem| respelling(problem, self.may_widen)).cloned().collect();
        let (mut document, mut gains) = (original.clone(), Vec::new());
        for _ in 0..MAX_ROUNDS {
            let (change, made) = together(fixes);
            gains.extend(made.iter().filter(|fix| fix.gain.is_some()).map(Fix::label));
            document = Arc::new(change.apply(&document).ok()?.document);
            let (found, mut expected) = (self.analysis.problems_with(files, &document), unchosen.clone());
            let mut new = Vec::new();
            for problem in &found {
                match expected.get_mut(&(problem.rule.id, problem.message.as_str())) {
                    Some(count @ 1..) => *count -= 1,
                    _ => new.push(problem),
                }
            }
            let own = new.iter().filter(|problem| *problem.location.file == **original.name());
            fixes = own.filter_map(|problem| respelling(problem, self.may_widen)).cloned().collect();
            if fixes.is_empty() {
                let is_safe = new.iter().all(|problem| problem.severity != Severity::Error)
                    && original.comments_lost_in(&document).is_empty();
                let mended = chosen.iter().map(|problem| (problem.location.span, problem.message.clone())).collect();
                return is_safe.then_some(SafeFixes { document, mended, gains });
            }
        }
        None
    }
}

/// One change for the first fix and all that can be made with it. The others come up again in the next round.
fn together(mut fixes: Vec<Fix>) -> (Change, Vec<Fix>) {
    let (mut whole, title) = (Change::NONE, fixes[0].title.clone());
    if let Change::Text(digest, _) = fixes[0].change {
        whole = Change::Text(digest, Vec::new());
    }
    fixes.retain_mut(|fix| match (&mut whole, &mut fix.change) {
        (Change::Ops(all), Change::Ops(own)) => {
            all.append(own);
            true
        }
        // Text edits of two kinds may overlap.
        (Change::Text(_, all), Change::Text(_, own)) if fix.title == title => {
            all.append(own);
            true
        }
        _ => false,
    });
    (whole, fixes)
}
