//! Edits that reach beyond the current file, or widen access: shown first, then made as one undo step.

use leptos::prelude::*;
use mcpform_core::FileId;
use mcpform_core::commands::{Plan, Rewrite};
use mcpform_core::text::{counted, shown};

use super::notices::{self, Action};
use super::workspace::short_path;
use super::{File, app};
use crate::browser::editor;

#[derive(Clone)]
pub struct Proposal {
    pub plan: Plan,
    /// Runs once the plan is agreed to, before its edits are made.
    on_agreed: Option<Action>,
}

#[derive(Clone, Copy, Default)]
pub struct Proposals {
    pub open: RwSignal<Option<Proposal>>,
    /// The URL of the server that is being moved.
    pub moving: RwSignal<Option<String>>,
    /// The shared files that the user has agreed to edit, and is not asked about at each click.
    agreed: StoredValue<Vec<FileId>>,
}

/// Worded to follow "This changes ".
pub fn reach(plan: &Plan) -> String {
    let files = match &plan.edits[..] {
        [only] => shown(short_path(&only.file)),
        all => counted(all.len(), "file"),
    };
    if plan.agents.is_empty() { files } else { format!("{files}, for {}", counted(plan.agents.len(), "agent")) }
}

pub(super) fn needs_preview(plan: &Plan, current: &str) -> bool {
    let is_agreed = |file: &FileId| app().proposals.agreed.read_value().contains(file);
    plan.gain.is_some()
        || plan.edits.len() > 1
        || (plan.edits.iter().any(|edit| *edit.file != *current && !is_agreed(&edit.file))
            && plan.agents.iter().any(|agent| **agent != *current))
}

pub fn propose(plan: Plan, on_agreed: Option<Action>) {
    app().proposals.open.set(Some(Proposal { plan, on_agreed }));
}

pub fn agree() {
    let Some(Proposal { plan, on_agreed }) = app().proposals.open.try_update(Option::take).flatten() else { return };
    match plan.apply(&app().latest().analyzed.files) {
        Ok(rewrites) => {
            if let Some(action) = on_agreed {
                action();
            }
            if let [only] = &plan.edits[..] {
                app().proposals.agreed.write_value().push(only.file.clone());
            }
            commit(&plan, rewrites);
        }
        Err(refusal) => notices::fail(refusal),
    }
}

/// The step joins the history of each file and of the current one, and is undone from any of them.
pub fn commit(plan: &Plan, rewrites: Vec<Rewrite>) {
    let files = app().workspace.read_untracked().files.clone();
    let open = |rewrite: Rewrite| Some((files.iter().find(|file| *file.path == **rewrite.before.name())?, rewrite));
    let changed: Vec<(&File, Rewrite)> = rewrites.into_iter().filter_map(open).collect();
    if changed.is_empty() {
        return;
    }
    editor::apply_together(&changed);
    let lost: usize = changed.iter().map(|(_, one)| one.before.comments_lost_in(&one.edited.document).len()).sum();
    for (file, rewrite) in changed {
        super::editing::set_document_of(file.id, rewrite.edited.document);
    }
    let loss = if lost == 0 { String::new() } else { format!(" {} went with it.", counted(lost, "comment")) };
    notices::offer_undo(format!("Changed {}.{loss}", reach(plan)), editor::undo);
}
