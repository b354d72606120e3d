//! From a command to the text, and to the source pane's history.

use leptos::prelude::*;
use mcpform_core::commands::{Command, Plan};
use mcpform_core::edit::Refusal;
use mcpform_core::import::is_foreign_config;
use mcpform_core::project::DefinitionId;
use mcpform_core::text::{counted, shown};
use mcpform_core::{FileId, Fix};
use mcpform_yaml::{Document, Edited, Format, Splice};

use super::{Shared, Snapshot, Version, app, notices, opening, proposals};
use crate::browser::editor;

/// `None` is for an entry that is gone.
pub fn plan(snapshot: &Snapshot, command: Option<Command>) -> Result<Plan, Refusal> {
    if snapshot.live().error().is_some() {
        return Err(mcpform_yaml::Refusal::Syntax.into());
    }
    command.ok_or(Refusal::Gone)?.plan(
        snapshot.definition(),
        snapshot.subject.tool_lists(),
        snapshot.analyzed.of_all_stages(),
    )
}

/// Carries out a command as one undo step, proposes it, or says why not. Returns whether it was done.
pub fn perform(command: impl FnOnce(&Snapshot) -> Option<Command>) -> bool {
    let snapshot = app().latest();
    finish(&snapshot, plan(&snapshot, command(&snapshot)))
}

/// `perform`, on the definition in another file.
pub fn perform_in(file: &FileId, command: Command) -> bool {
    let snapshot = app().latest();
    let subject = snapshot.analysis().subject(&DefinitionId::first_in(file.clone()), None).ok_or(Refusal::Gone);
    finish(
        &snapshot,
        subject.and_then(|subject| {
            command.plan(subject.definition(), subject.tool_lists(), snapshot.analyzed.of_all_stages())
        }),
    )
}

fn finish(snapshot: &Snapshot, plan: Result<Plan, Refusal>) -> bool {
    match plan.and_then(|plan| Ok((plan.apply(&snapshot.analyzed.files)?, plan))) {
        Err(refusal) => {
            notices::fail(refusal);
            return false;
        }
        Ok((rewrites, plan)) if !rewrites.is_empty() && proposals::needs_preview(&plan, &snapshot.file.path) => {
            proposals::propose(plan, None);
            return false;
        }
        Ok((rewrites, plan)) if plan.stays_in(&snapshot.file.path) => {
            rewrites.into_iter().for_each(|rewrite| commit(&rewrite.before, rewrite.edited))
        }
        Ok((rewrites, plan)) => proposals::commit(&plan, rewrites),
    }
    true
}

/// Makes the fix that `find` gives for the current file as it stands.
pub fn fix(find: impl FnOnce(&Snapshot) -> Option<&Fix>) -> bool {
    fix_in(&app().current_file().path, find)
}

/// `file` is the one that the problem is in.
pub fn fix_in(file: &str, find: impl FnOnce(&Snapshot) -> Option<&Fix>) -> bool {
    let snapshot = app().latest();
    let fix = find(&snapshot).ok_or(mcpform_yaml::Refusal::Stale.into());
    finish(&snapshot, fix.and_then(|fix| Plan::of_fix(snapshot.analyzed.of_all_stages(), file, fix)))
}

/// The source pane must already have this text.
pub fn set_document_of(id: u32, document: Document) {
    if app().workspace.read_untracked().current == id {
        return app().set_document(document);
    }
    app().update_workspace(|workspace| {
        if let Some(file) = workspace.files.iter_mut().find(|file| file.id == id) {
            file.set_document(document)
        }
    });
}

fn commit(before: &Document, edited: Edited) {
    editor::apply(&[(before.text(), &edited.splices)], edited.document.text(), false);
    set_announcing_loss(before, edited.document);
}

fn set_announcing_loss(before: &Document, after: Document) {
    let loss = match before.comments_lost_in(&after)[..] {
        [] => None,
        [comment] => Some(format!("The comment {}", shown(comment))),
        ref comments => Some(counted(comments.len(), "comment")),
    };
    app().set_document(after);
    if let Some(loss) = loss {
        notices::offer_undo(format!("{loss} went with it."), editor::undo);
    }
}

/// Puts another text in the file's place, as one undo step.
pub fn replace_with(document: Document) {
    let before = app().current_file();
    let splice = Splice::between(before.document().text(), document.text());
    editor::apply(&[(before.document().text(), &[splice])], document.text(), false);
    app().set_document(document);
}

/// A paste over the whole source. Text of another format becomes a file of its own, since the name would be wrong,
/// and another program's config goes to the import.
pub fn replace_all(text: String) {
    let document = app().current_file().document().with_text(text);
    let format = document.format();
    if Format::from_content(document.text()) != format
        || is_foreign_config(document.text())
        || document.error().is_some_and(|error| error.over_limit)
    {
        opening::open_pasted(document.text().to_owned());
    } else {
        replace_with(document);
    }
}

/// Typing in one field. Each keystroke is computed from the text as it was at the start, and replaces the one before.
#[derive(Clone)]
pub struct Typing {
    pub base: Shared<Snapshot>,
    splices: Vec<Splice>,
    result: Shared<Version>,
    /// Whether the history has a step for it yet.
    has_step: bool,
}

impl Typing {
    pub fn start() -> Self {
        let base = app().latest();
        Self { result: base.file.live.clone(), base, splices: Vec::new(), has_step: false }
    }

    /// False once anything else has changed the text, such as an undo.
    pub fn is_current(&self) -> bool {
        app().workspace.with_untracked(|workspace| workspace.current_file().live == self.result)
    }

    /// Fails with the reason why the text is not in the file. The earlier keystrokes are then taken back too, so that no
    /// half-typed value stays there. Nor does one go into another file: that edit waits to be proposed.
    pub fn write(&mut self, command: Option<Command>) -> Result<(), String> {
        let live = self.base.live();
        let edited = plan(&self.base, command).map_err(|refusal| refusal.to_string()).and_then(|plan| {
            match plan.edits.first() {
                _ if !plan.is_typable_in(&self.base.file.path) => {
                    Err(format!("It changes {}.", proposals::reach(&plan)))
                }
                Some(edit) => edit.apply(live).map_err(|refusal| refusal.to_string()),
                None => Ok(live.splice(Vec::new())),
            }
        });
        edited.map(|edited| self.show(edited)).inspect_err(|_| self.take_back())
    }

    pub fn take_back(&mut self) {
        self.show(self.base.live().splice(Vec::new()));
    }

    fn show(&mut self, edited: Edited) {
        let base = self.base.live();
        let previous = self.result.document.text();
        if edited.document.text() != previous {
            let undone = Splice::invert_all(base.text(), &self.splices);
            editor::apply(
                &[(previous, &undone), (base.text(), &edited.splices)],
                edited.document.text(),
                self.has_step,
            );
            set_announcing_loss(base, edited.document);
            (self.splices, self.result, self.has_step) = (edited.splices, app().current_file().live, true);
        }
    }
}
