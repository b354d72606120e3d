//! Files coming into the workspace and leaving it. None overwrites one that is open.

use leptos::prelude::*;
use mcpform_core::import::BLANK_AGENT;
use mcpform_core::kind::FileKind;
use mcpform_core::text::{shown, uncapitalized, unique_name};
use mcpform_core::{ReadError, Source, files, link};
use mcpform_yaml::{Document, Format};
use wasm_bindgen::JsValue;

use super::route::Route;
use super::workspace::top_folder;
use super::{File, Workspace, app, conflicts, examples, notices, other_screens, places, sample};

/// `path` with `label` before its extension, and a number too if that is taken.
pub(super) fn free_path(path: &str, label: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let dot = path.rfind('.').filter(|dot| *dot > path.len() - files::file_name(path).len());
    let (stem, extension) = path.split_at(dot.unwrap_or(path.len()));
    unique_name(&format!("{stem}{label}"), |stem| is_taken(&format!("{stem}{extension}"))) + extension
}

/// A name for a lone file or a folder that nothing open has.
pub(super) fn free_root(workspace: &Workspace, name: &str, label: &str) -> String {
    free_path(name, label, |name| workspace.files.iter().any(|file| file.root() == name))
}

/// Frees a lone file's name, and returns the sentence that says so. Under its new name it is not on disk.
pub(super) fn move_aside(workspace: &mut Workspace, path: &str) -> String {
    let free = free_root(workspace, path, ".draft");
    for file in workspace.files.iter_mut().filter(|file| file.path == path) {
        file.rename(free.clone());
        file.saved = None;
    }
    format!("The earlier {} is still open, as {}.", shown(path), shown(&free))
}

/// For a change that may close files. The workspace is never left empty.
pub(super) fn change_files(change: impl FnOnce(&mut Workspace)) {
    app().update_workspace(|workspace| {
        let before = workspace.files.clone();
        change(workspace);
        for gone in before.iter().filter(|old| !workspace.files.iter().any(|file| file.root() == old.root())) {
            places::set(gone.root(), None);
        }
        if workspace.files.is_empty() {
            workspace.files = examples::FIRST_VISIT.files();
        }
        workspace.current = workspace.current_file().id;
    });
}

pub fn is_first_example(file: &File) -> bool {
    let is_it = |(path, text): &(&str, &str)| file.path == *path && file.opened.document.text() == *text;
    places::of(file.root()).is_none() && examples::FIRST_VISIT.files.iter().any(is_it)
}

/// Lets `add` bring files in, and shows the first agent among the paths that it returns.
pub(super) fn arrive(add: impl FnOnce(&mut Workspace) -> Vec<String>) {
    let is_agent = |file: &&File| {
        FileKind::of(Source::lone(file.document())) == FileKind::Agent
            && file.document().root().is_some_and(|root| root.get("model").is_some())
    };
    let mut is_folder = false;
    change_files(|workspace| {
        // The samples are nobody's work.
        workspace.files.retain(|file| file.has_work() || !is_first_example(file));
        let paths = add(workspace);
        sample::close_project_unless(workspace, &paths);
        is_folder = paths.len() > 1 && workspace.listing.contains(&paths[0]);
        let arrived = || paths.iter().filter_map(|path| workspace.files.iter().find(|file| file.path == *path));
        // Opening the same folder again leaves the user in their file.
        let stays = arrived().find(|file| file.id == workspace.current);
        let shown = stays
            .or_else(|| arrived().find(is_agent))
            .or_else(|| arrived().min_by_key(|file| Format::from_file_name(&file.path).is_none()));
        workspace.current = shown.map_or(workspace.current, |file| file.id);
    });
    if is_folder { Route::Access } else { Route::Overview }.go();
}

/// Adds files that do not come from the user's disk. Where their name is taken, they get another.
pub fn open(files: Vec<File>) {
    let Some(root) = files.first().map(|file| file.root().to_owned()) else { return };
    arrive(|workspace| {
        let clashes = |new: &File| match workspace.files.iter().find(|old| old.path == new.path) {
            Some(old) => {
                old.opened.document.text() != new.document().text() || (new.saved.is_none() && old.is_edited())
            }
            // An example must not land in a folder of the user's that has its name.
            None => new.saved.is_some() && places::of(new.root()).is_some(),
        };
        let free = files.iter().any(clashes).then(|| free_root(workspace, &root, ""));
        if let Some(free) = &free {
            notices::tell(format!("Another {} is open, so this one is named {}.", shown(&root), shown(free)));
        }
        let add = |mut file: File| {
            if let Some((free, rest)) = free.as_ref().zip(file.path.strip_prefix(&root)) {
                file.rename(format!("{free}{rest}"));
            }
            let path = file.path.clone();
            if workspace.id_of(&path).is_none() {
                workspace.files.push(file);
            }
            path
        };
        files.into_iter().map(add).collect()
    });
}

fn is_taken(path: &str) -> bool {
    let workspace = app().workspace.read_untracked();
    workspace.id_of(path).is_some() || workspace.listing.contains(path)
}

fn open_under_free_name(stem: &str, document: Document) {
    let path = free_path(&format!("{stem}.{}", document.format().extension()), "", is_taken);
    open(vec![File::unsaved(path, document)]);
}

/// In a folder of the user's, the new agent goes beside the one on show, and is saved with the rest.
pub fn open_blank() {
    let snapshot = app().latest();
    let (path, top) = (&snapshot.file.path, top_folder(&snapshot.file.path));
    let folder = match app().workspace.read_untracked().listing.iter().any(|listed| top_folder(listed) == top) {
        false => String::new(),
        true if snapshot.kind() == FileKind::Agent => files::folder_of(path).to_owned(),
        true => files::join(top, "agents"),
    };
    open_under_free_name(&files::join(&folder, "agent.new"), Document::parse(BLANK_AGENT, Format::Yaml));
    Route::Agent.go();
}

pub(super) fn set_path(id: u32, path: &str) {
    app().update_workspace(|workspace| {
        workspace.files.iter_mut().filter(|file| file.id == id).for_each(|file| file.rename(path.to_owned()));
    });
}

/// Names a file that is not on disk yet. `name` is a path inside its folder, if it has one.
pub fn rename(file: &File, name: &str) -> Result<(), String> {
    let (folder, format) = (top_folder(&file.path), file.document().format());
    let path = files::join(folder, &name.trim().replace('\\', "/"));
    if top_folder(&path) != folder || path.starts_with('/') {
        return Err(match folder {
            "" => "This file is in no folder, so give only a name.".to_owned(),
            _ => format!("Give a path inside {}.", shown(folder)),
        });
    }
    if Format::from_file_name(&path) != Some(format) {
        return Err(format!("The name must end in `.{}`.", format.extension()));
    }
    if path != file.path && is_taken(&path) {
        return Err(format!("There is a {} already.", shown(&path)));
    }
    set_path(file.id, &path);
    Ok(())
}

pub fn within_limits(document: Document) -> Result<Document, ReadError> {
    match document.error().filter(|error| error.over_limit) {
        Some(error) => Err(ReadError::PastLimit(uncapitalized(&error.message))),
        None => Ok(document),
    }
}

pub fn open_pasted(text: String) {
    let waiting = app().waiting.get_untracked();
    match within_limits(Document::parse_named("", text)) {
        Ok(document) if other_screens::take("What you pasted", "Vault", &document) => {
            other_screens::show_first_after(&waiting)
        }
        Ok(document) if document.root().is_some_and(|root| root.entries().len() + root.items().len() == 0) => {
            notices::fail("That is not an agent, a server or a toolset, so nothing was opened.");
        }
        Ok(document) => open_under_free_name("agent.pasted", document),
        Err(reason) => notices::fail(format!("That cannot be opened: {reason}.")),
    }
}

/// Opens the link in the address bar, if there is one, and takes it out so that a reload does not open it again.
pub fn open_link() {
    let hash = window().location().hash().unwrap_or_default();
    if !hash.starts_with(link::PREFIX) {
        return;
    }
    let _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some("#/")));
    let read = |(name, text): (String, String)| match within_limits(Document::parse_named(&name, text)) {
        Ok(document) => Ok(File::unsaved(name, document)),
        Err(reason) => Err(format!("This link cannot be opened: {reason}.")),
    };
    link::decode(&hash)
        .map_err(|error| error.to_string())
        .and_then(read)
        .map_or_else(notices::fail, |file| open(vec![file]));
}

pub fn show(id: u32) {
    app().update_workspace(|workspace| workspace.current = id);
    Route::Overview.go();
}

pub fn show_path(path: &str) {
    let id = app().workspace.read_untracked().id_of(path);
    if let Some(id) = id {
        show(id);
    }
}

pub fn close(id: u32) {
    let Some(file) = app().workspace.read_untracked().files.iter().find(|file| file.id == id).cloned() else { return };
    let place = send_wrapper::SendWrapper::new(places::of(file.root()));
    change_files(|workspace| workspace.files.retain(|file| file.id != id));
    conflicts::forget(std::slice::from_ref(&file.path));
    notices::offer_undo(format!("Closed {}.", shown(&file.path)), move || {
        arrive(|workspace| {
            workspace.files.push(file.clone());
            places::set(file.root(), (*place).clone());
            vec![file.path.clone()]
        });
    });
}
