//! Finds the files beneath a folder that may be definitions.

use std::path::Path;
use std::sync::Mutex;

use ignore::{DirEntry, WalkBuilder, WalkState};
use mcpform_core::files::{self, MAX_FOLDER_FILES};
use mcpform_core::project::Search;

use crate::{Disk, locked, portable_path};

fn is_left_out(folder: &Path) -> bool {
    // A skill's files are its payload, whatever they look like.
    files::is_skipped_folder(&folder.file_name().unwrap_or_default().to_string_lossy())
        || folder.join("SKILL.md").is_file()
}

fn is_passed_over(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_type().is_some_and(|kind| kind.is_dir()) && is_left_out(entry.path())
}

/// Whether a walk of `top` gets to a path, if no ignore file stops it. Both are full paths.
pub fn reaches(top: &str, path: &str) -> bool {
    let mut folders = files::ancestors(files::folder_of(path));
    folders.find(|folder| *folder == top || is_left_out(Path::new(folder))) == Some(top)
}

/// Adds a folder to a search, and walks it unless an earlier walk has been there.
pub fn add(folder: &str, disk: &Disk, search: &mut Search) -> Result<(), String> {
    let is_within = search.folders.iter().any(|walked| walked == folder || files::is_beneath(disk, walked, folder));
    if !is_within || !search.found.iter().any(|path| files::is_beneath(disk, folder, path)) {
        search.found.extend(candidates(folder, disk, true)?);
        search.found.sort_unstable();
        search.found.dedup();
    }
    search.folders.push(folder.to_owned());
    Ok(())
}

/// The files beneath a folder that ignore files have kept from a search.
pub fn ignored(folder: &str, disk: &Disk, search: &Search) -> Result<Vec<String>, String> {
    let mut all = candidates(folder, disk, false)?;
    all.retain(|path| search.found.binary_search(path).is_err());
    Ok(all)
}

fn candidates(folder: &str, disk: &Disk, heeds_ignore_files: bool) -> Result<Vec<String>, String> {
    let folder = if folder.is_empty() { "." } else { folder };
    let top = disk.base.join(folder);
    let mut builder = WalkBuilder::new(&top);
    builder
        .standard_filters(heeds_ignore_files)
        // One user's own ignore file would give another verdict than CI's.
        .git_global(false)
        .hidden(false)
        .require_git(false)
        .filter_entry(|entry| !is_passed_over(entry));
    let found = Mutex::new(Ok(Vec::new()));
    let visit = |entry: Result<DirEntry, ignore::Error>| {
        let Some(path) = candidate(entry, disk).transpose() else { return WalkState::Continue };
        let mut found = locked(&found);
        match (&mut *found, path) {
            (Ok(paths), Ok(_)) if paths.len() == MAX_FOLDER_FILES => {
                *found = Err(format!(
                    "{folder} holds more than the limit of {MAX_FOLDER_FILES} YAML, JSON and Markdown files; name a smaller folder"
                ));
            }
            (Ok(paths), Ok(path)) => paths.push(path),
            (Ok(_), Err(message)) => *found = Err(message),
            (Err(_), _) => {}
        }
        if found.is_ok() { WalkState::Continue } else { WalkState::Quit }
    };
    // Threads share the work out by folder, so for one folder they would only cost their start.
    if has_folders(&top) {
        builder.build_parallel().run(|| Box::new(visit));
    } else {
        builder.build().map(visit).find(|state| *state == WalkState::Quit);
    }
    found.into_inner().map_err(|error| error.to_string())?
}

fn has_folders(folder: &Path) -> bool {
    let entries = std::fs::read_dir(folder).into_iter().flatten();
    entries.flatten().any(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
}

/// Regular files only. A symlink counts if it leads to a file inside the fence; links to folders are not followed.
fn candidate(entry: Result<DirEntry, ignore::Error>, disk: &Disk) -> Result<Option<String>, String> {
    match entry {
        Ok(entry) if files::is_candidate(&entry.file_name().to_string_lossy()) => {
            let path = disk.name(&portable_path(entry.path()));
            let is_linked_file = entry.path_is_symlink() && entry.path().is_file() && disk.is_inside(&path);
            Ok((is_linked_file || entry.file_type().is_some_and(|kind| kind.is_file())).then_some(path))
        }
        Err(error) if error.is_io() => Err(format!("cannot read {error}")),
        _ => Ok(None),
    }
}
