//! What the open files are compared with.

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::prelude::*;
use mcpform_core::diff::{Review, Version};
use mcpform_core::project::Search;
use mcpform_yaml::Document;

use crate::state::workspace::short_path;
use crate::state::workspace::{OpenFiles, top_folder};
use crate::state::{File, Shared, Snapshot, app};

#[derive(Clone, PartialEq)]
pub enum Baseline {
    Disk,
    /// Another version of the current file, and what to call it.
    File(String, Shared<Document>),
    Folder(String, Shared<OpenFiles>),
}

/// A file whose text differs. A side that lacks it has `None`.
pub struct Changed {
    pub path: String,
    pub texts: [Option<Arc<Document>>; 2],
}

pub struct Comparison {
    pub review: Review,
    pub files: Vec<Changed>,
}

impl Baseline {
    pub fn name(&self) -> &str {
        match self {
            Self::Disk if app().latest().project().is_some() => "the files on disk",
            Self::Disk => "the file as it was opened or saved",
            Self::File(name, _) | Self::Folder(name, _) => name,
        }
    }

    pub fn compare(&self, snapshot: &Snapshot) -> Comparison {
        let workspace = app().workspace.read_untracked();
        let saved = |file: &File| Some(file.saved.as_ref()?.document.clone());
        match (self, snapshot.project()) {
            (Self::Disk, Some(folder)) => {
                of_folders(snapshot, [&workspace.folder(folder, saved), &workspace.live_folder(folder)])
            }
            (Self::Folder(_, old), Some(folder)) => of_folders(snapshot, [old, &workspace.live_folder(folder)]),
            (Self::File(_, old), _) => {
                of_files(snapshot, &snapshot.analyzed.files, old.renamed(&snapshot.file.path).into())
            }
            _ => {
                let opened = workspace.files.iter().map(|file| &file.opened.document);
                of_files(
                    snapshot,
                    &OpenFiles::new(opened, workspace.listing.clone()),
                    snapshot.file.opened.document.clone(),
                )
            }
        }
    }
}

fn changed<'a>(documents: impl Iterator<Item = (usize, &'a str, &'a Arc<Document>)>) -> Vec<Changed> {
    let mut by_path: BTreeMap<&str, [Option<Arc<Document>>; 2]> = BTreeMap::new();
    for (side, path, document) in documents {
        by_path.entry(path).or_default()[side] = Some(document.clone());
    }
    let differ = |texts: &[Option<Arc<Document>>; 2]| {
        texts[0].as_deref().map(Document::text) != texts[1].as_deref().map(Document::text)
    };
    by_path
        .into_iter()
        .filter(|(_, texts)| differ(texts))
        .map(|(path, texts)| Changed { path: path.into(), texts })
        .collect()
}

fn of_folders(snapshot: &Snapshot, sides: [&OpenFiles; 2]) -> Comparison {
    let versions = sides.map(|files| {
        let home = files.documents().next().map_or("", |first| top_folder(first.name())).to_owned();
        Version { files, search: files.search(&home), ignored: Vec::new(), home }
    });
    let documents =
        [0, 1].into_iter().flat_map(|side| sides[side].documents().map(move |one| (side, short_path(one.name()), one)));
    Comparison {
        review: Review::of_projects(versions, &given(snapshot), snapshot.analysis()),
        files: changed(documents),
    }
}

/// `old_files` has what the earlier version includes.
fn of_files(snapshot: &Snapshot, old_files: &OpenFiles, old: Arc<Document>) -> Comparison {
    let (now, path) = (&snapshot.analyzed.files, &snapshot.file.path);
    let version = |files| {
        let Search { settings, working_folder, .. } = now.search(top_folder(path));
        let search = Search { settings, working_folder, ..Search::default() };
        Version { files, search, ignored: Vec::new(), home: String::new() }
    };
    let leads = [old, snapshot.file.document().clone()];
    let files = changed(leads.iter().enumerate().map(|(side, lead)| (side, path.as_str(), lead)));
    Comparison { review: Review::of_files([version(old_files), version(now)], leads, &given(snapshot)), files }
}

/// Without what this side's settings add, and for every stage, since a gain in any of them counts.
fn given(snapshot: &Snapshot) -> mcpform_core::Inputs {
    let mut inputs = app().inputs.get_untracked();
    (inputs.settings.stage, inputs.facts.now) = (None, snapshot.analysis().inputs.facts.now);
    inputs
}
