//! Unsaved work that another tab holds, or left behind, and that this one lacks.

use leptos::prelude::*;
use mcpform_core::draft::DraftFile;
use mcpform_core::patch;
use mcpform_core::text::counted;

use super::drafts::{self, Stored};
use super::workspace::top_folder;
use super::{File, Workspace, app, notices, reuniting};
use crate::browser;

#[derive(Clone, PartialEq)]
pub struct Work {
    /// Of the draft that holds it.
    pub key: String,
    pub files: Vec<DraftFile>,
    /// Whether all of it fits into this tab's files, with no edit lost.
    pub fits: bool,
}

fn own<'a>(workspace: &'a Workspace, theirs: &DraftFile) -> Option<&'a File> {
    workspace.files.iter().find(|file| file.path == theirs.path)
}

/// This tab's text for the file with their edits made in it, if those fit.
fn joined(workspace: &Workspace, theirs: &DraftFile) -> Option<String> {
    let (text, folder) = (theirs.text.text(), top_folder(&theirs.path));
    match own(workspace, theirs) {
        Some(own) if own.live.redacted().text() == text => Some(own.document().text().to_owned()),
        Some(own) => patch::combined(theirs.opened.as_ref()?.text(), own.document().text(), text),
        None => {
            let has_folder = folder.is_empty() || workspace.files.iter().any(|file| file.root() == folder);
            (theirs.is_new && has_folder).then(|| text.to_owned())
        }
    }
}

/// Now, and whenever another tab may have changed something.
pub fn keep_looking() {
    look();
    for event in ["visibilitychange", "storage"] {
        browser::on(event, |_: &web_sys::Event| {
            if !document().hidden() {
                look();
            }
        });
    }
}

pub fn look() {
    let workspace = app().workspace.read_untracked();
    let is_news = |theirs: &DraftFile| {
        let is_here = |own: &File| joined(&workspace, theirs).is_some_and(|text| text == own.document().text());
        theirs.is_unsaved() && !drafts::has_seen(theirs) && !own(&workspace, theirs).is_some_and(is_here)
    };
    let work = |Stored { key, draft, .. }| {
        let files: Vec<DraftFile> = draft.ok()?.files.into_iter().filter(is_news).collect();
        let fits = files.iter().all(|theirs| joined(&workspace, theirs).is_some());
        (!files.is_empty()).then_some(Work { key, files, fits })
    };
    let found: Vec<Work> = drafts::others().into_iter().filter_map(work).collect();
    if *app().other_drafts.read_untracked() != found {
        app().other_drafts.set(found);
    }
}

/// The other draft stays as it is.
pub fn bring_here(work: &Work) {
    let mut brought = Vec::new();
    app().update_workspace(|workspace| {
        for theirs in &work.files {
            let Some(text) = joined(workspace, theirs) else { continue };
            let file =
                own(workspace, theirs).map_or_else(|| drafts::file_of(theirs.clone()), |own| own.with_text(&text));
            reuniting::put(workspace, file);
            brought.push(theirs.clone());
        }
    });
    pass_over(&brought);
    match work.files.len() - brought.len() {
        0 => notices::tell(format!("Brought in the edits to {}.", counted(brought.len(), "file"))),
        left => notices::fail(format!(
            "The edits to {} no longer fit with yours, and stay in the other draft.",
            counted(left, "file")
        )),
    }
}

/// Until they are edited again, these are only in the list of drafts.
pub fn pass_over(files: &[DraftFile]) {
    drafts::note_seen(files);
    look();
}
