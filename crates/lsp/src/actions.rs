//! Quick fixes, and the fixing of a whole file.

use std::cell::LazyCell;

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, CodeActionTriggerKind, WorkspaceEdit,
};
use mcpform_core::commands::Plan;
use mcpform_core::text::counted;
use mcpform_core::{Fix, SafeFixes};
use mcpform_yaml::offsets::view_text;
use mcpform_yaml::{Document, Splice};

use crate::client::Abilities;
use crate::diagnostics;
use crate::view::View;
use crate::workspace::Workspace;

pub const QUICK_FIX: &str = "quickfix";
pub const FIX_ALL: &str = "source.fixAll.mcpform";
/// Each fix parses the file again, and a selection may hold thousands of problems.
const MAX_PROBLEMS: usize = 32;

/// `None` for a change of line ends or of the BOM alone, which are the editor's to set and no edit can reach.
fn edit(view: View<'_>, before: &Document, splices: &[Splice], abilities: &Abilities) -> Option<WorkspaceEdit> {
    let shows = view_text(before.text()) != view_text(&Splice::apply_all(before.text(), splices));
    shows.then(|| view.edit([(before, splices)], abilities))
}

fn quick_fix(view: View<'_>, document: &Document, fix: &Fix, abilities: &Abilities) -> Option<CodeAction> {
    let plan = Plan::of_fix(&view.project.analysis, document.name(), fix).ok()?;
    let splices = plan.edits.first()?.apply(document).ok()?.splices;
    let reach = (plan.agents.len() > 1).then(|| format!(" (for {})", counted(plan.agents.len(), "agent")));
    Some(CodeAction {
        title: view.masked(fix.label() + &reach.unwrap_or_default()),
        kind: Some(CodeActionKind::QuickFix),
        edit: Some(edit(view, document, &splices, abilities)?),
        ..CodeAction::default()
    })
}

pub fn at(workspace: &Workspace, abilities: &Abilities, params: CodeActionParams) -> Option<Vec<CodeActionResponse>> {
    let (view, document) = View::of(workspace, &params.text_document.uri)?;
    let (analysis, positions, context) = (&view.project.analysis, view.positions(document), &params.context);
    if !analysis.settings_problems().is_empty() {
        return None;
    }
    let is_wanted = |kind: &str| {
        let covers = |only: &CodeActionKind| format!("{kind}.").starts_with(&format!("{}.", only.as_str()));
        context.only.as_ref().is_none_or(|only| only.iter().any(covers))
    };
    let safe = LazyCell::new(|| SafeFixes::without_gains(analysis, &view.project.files, document.name()));
    let (asked, mut actions) = (params.range, Vec::new());
    let fixable = analysis.findings_in(document.name()).iter().filter(|finding| !finding.fixes.is_empty());
    let mut here: Vec<_> = fixable.map(|finding| (finding, positions.range(finding.location.span))).collect();
    here.retain(|(_, range)| range.start.line <= asked.end.line && asked.start.line <= range.end.line);
    // What is under the caret comes before the rest of its line.
    here.sort_by_key(|(_, range)| range.end < asked.start || asked.end < range.start);
    for (finding, _) in here.into_iter().take(MAX_PROBLEMS).filter(|_| is_wanted(QUICK_FIX)) {
        for fix in &finding.fixes {
            let is_safe =
                fix.is_respelling && fix.gain.is_none() && safe.as_ref().is_some_and(|safe| safe.mends(finding));
            let diagnostics = Some(vec![diagnostics::of_finding(view, &positions, finding)]);
            let action = quick_fix(view, document, fix, abilities);
            actions.extend(action.map(|action| CodeAction { diagnostics, is_preferred: Some(is_safe), ..action }));
        }
    }
    // Editors ask at each move of the caret, and trying every fix is too much for that.
    let is_asked = context.only.is_some() || context.trigger_kind != Some(CodeActionTriggerKind::Automatic);
    if let Some(safe) = (is_wanted(FIX_ALL) && is_asked).then(|| safe.as_ref()).flatten() {
        let splice = Splice::between(document.text(), safe.document.text());
        actions.extend(edit(view, document, &[splice], abilities).map(|edit| CodeAction {
            title: format!("Fix all that widen no access ({})", counted(safe.count(), "problem")),
            kind: Some(CodeActionKind::Custom(FIX_ALL.into())),
            edit: Some(edit),
            ..CodeAction::default()
        }));
    }
    Some(actions.into_iter().map(CodeActionResponse::CodeAction).collect())
}
