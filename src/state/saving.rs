//! Back to the disk where the browser can write there, and to `copies` elsewhere.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use mcpform_core::ReadError;
use mcpform_core::text::{counted, shown};
use mcpform_yaml::Document;

use super::conflicts::{self, Conflict};
use super::places::{self, Places};
use super::reuniting::Reunion;
use super::{File, app, copies, notices, opening};
use crate::browser::disk::{self, Handle, Picked};

#[derive(Clone, Copy, Default)]
pub struct Saving {
    pub(super) places: RwSignal<Places, LocalStorage>,
    pub(super) conflicts: RwSignal<Vec<Conflict>>,
    /// Whether the dialog for conflicts is open, and whether they held up a save.
    pub is_choosing: RwSignal<bool>,
    pub saves_after_choice: RwSignal<bool>,
    /// Whether the dialog for downloads is open.
    pub is_downloading: RwSignal<bool>,
    is_writing: StoredValue<bool>,
}

/// Tracked.
pub fn unsaved() -> Vec<File> {
    app().workspace.read().files.iter().filter(|file| file.is_unsaved()).cloned().collect()
}

/// The unsaved files that have a place on disk. Tracked.
pub fn to_write() -> Vec<File> {
    unsaved().into_iter().filter(|file| places::is_writable(file.root())).collect()
}

/// Whether Save will ask where this file is to go.
pub fn needs_a_place(file: &File) -> bool {
    file.saved.is_none() && file.inner_path().is_none() && places::of(file.root()).is_none() && disk::has_pickers()
}

pub fn save() {
    let (current, unsaved, to_write) = (app().current_file(), untrack(unsaved), untrack(to_write));
    let is_lone = current.inner_path().is_none() && places::of(current.root()).is_none();
    if !to_write.is_empty() {
        run(write(to_write));
    } else if needs_a_place(&current) {
        run(write_new(current));
    } else if unsaved.iter().any(|file| !is_lone || file.id != current.id) {
        app().saving.is_downloading.set(true);
    } else if is_lone {
        copies::download_current();
    } else {
        notices::tell(match app().workspace.read_untracked().unwritten().next() {
            Some((path, field)) => {
                format!("Nothing was saved. What you typed as {} is not in {} yet.", field.label, shown(path))
            }
            None => "There are no changes to save.".to_owned(),
        });
    }
}

/// One save at a time. An error is a sentence for the user.
fn run(saving: impl Future<Output = Result<(), String>> + 'static) {
    let Saving { is_writing, is_downloading, .. } = app().saving;
    if std::mem::replace(&mut *is_writing.write_value(), true) {
        return;
    }
    spawn_local(async move {
        let outcome = saving.await;
        is_writing.set_value(false);
        if let Err(sentence) = outcome {
            notices::ask(sentence, vec![("Download instead…", Arc::new(move || is_downloading.set(true)))]);
        }
    });
}

fn failure(path: &str, reason: ReadError) -> String {
    format!("{} was not saved: {reason}.", shown(path))
}

/// A file's place, and what was there when it was last looked at.
struct Target {
    path: String,
    root: Handle,
    seen: Option<Picked>,
}

async fn look_at(file: &File, root: Handle) -> Result<(Target, Option<Arc<Document>>), ReadError> {
    root.permit_writing().await?;
    let seen = disk::choice_of(&root).find(file.inner_path().unwrap_or_default()).await?;
    let document = match &seen {
        Some(picked) => Some(Arc::new(file.document().with_text(picked.read().await?.text))),
        None => None,
    };
    Ok((Target { path: file.path.clone(), root, seen }, document))
}

/// Writes nothing until every file is known to be writable, since an edit may span several.
async fn write(files: Vec<File>) -> Result<(), String> {
    let (mut targets, mut found) = (Vec::new(), Vec::new());
    for (file, root) in files.iter().filter_map(|file| Some((file, places::of(file.root())?))) {
        let looked = look_at(file, root).await;
        let (target, document) =
            looked.map_err(|reason| format!("Nothing was saved. For {}, {reason}.", shown(&file.path)))?;
        targets.push(target);
        found.push((file.path.clone(), document));
    }
    // A file that was closed meanwhile stays closed.
    found.retain(|(path, _)| app().workspace.read_untracked().id_of(path).is_some());
    let mut reunion = Reunion::default();
    opening::change_files(|workspace| reunion = Reunion::of(workspace, found));
    conflicts::raise(&reunion, true);
    let files = untrack(to_write);
    if !reunion.conflicts.is_empty() || !files.iter().all(copies::ensure_whole) {
        return Ok(());
    }
    let (mut written, mut outcome) = (Vec::new(), Ok(()));
    for Target { path, root, seen } in targets {
        let Some(file) = files.iter().find(|file| file.path == path) else { continue };
        match root.write(file.inner_path().unwrap_or_default(), file.document().text(), seen).await {
            Ok(()) => written.push(file.clone()),
            Err(reason) => outcome = outcome.and(Err(failure(&path, reason))),
        }
    }
    note_saved(&written);
    outcome.map_err(|first| format!("Saved {} of {}. {first}", written.len(), counted(files.len(), "file")))?;
    announce(&written);
    Ok(())
}

/// Asks where a file that has never been on disk is to go. The browser has asked before it replaces one.
async fn write_new(mut file: File) -> Result<(), String> {
    if !copies::ensure_whole(&file) {
        return Ok(());
    }
    let failure = |reason| failure(&file.path, reason);
    let Some(root) = disk::pick_target(&file.path).await.map_err(failure)? else { return Ok(()) };
    let choice = disk::choice_of(&root);
    root.write("", file.document().text(), choice.find("").await.map_err(failure)?).await.map_err(failure)?;
    let path = match choice.name() {
        name if name == file.path => name,
        name => opening::free_root(&app().workspace.read_untracked(), &name, ""),
    };
    places::set(&path, Some(root));
    opening::set_path(file.id, &path);
    file.rename(path);
    note_saved(std::slice::from_ref(&file));
    announce(&[file]);
    Ok(())
}

/// The disk now holds these files as they stand in this list. They may have been edited since.
pub(super) fn note_saved(saved: &[File]) {
    app().update_workspace(|workspace| {
        for saved in saved {
            let file = workspace.files.iter_mut().find(|file| file.path == saved.path);
            if let Some(file) = file {
                file.set_saved(saved.live.clone());
            }
            let is_listed = |path: &String| path.split('/').next() == Some(saved.root());
            if !workspace.listing.contains(&saved.path) && workspace.listing.iter().any(is_listed) {
                Arc::make_mut(&mut workspace.listing).insert(saved.path.clone());
            }
        }
    });
}

fn announce(written: &[File]) {
    let done = match written {
        [] => "The disk has these edits already.".to_owned(),
        [only] => format!("Saved {}.", shown(&only.path)),
        _ => format!("Saved {}.", counted(written.len(), "file")),
    };
    match untrack(unsaved).iter().filter(|file| places::of(file.root()).is_none()).count() {
        0 => notices::tell(done),
        left => notices::offer(
            format!("{done} This page has no place on disk for {}.", counted(left, "other unsaved file")),
            "Download…",
            || app().saving.is_downloading.set(true),
        ),
    }
}
