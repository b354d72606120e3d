//! Reads a chosen folder, and finds the files in it that are worth opening.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures_util::future::join_all;
use leptos::prelude::*;
use mcpform_core::files::{self, MAX_FOLDER_FILES, SETTINGS_FILE};
use mcpform_core::settings::SettingsFile;
use mcpform_core::text::shown;
use mcpform_core::{Analysis, ReadError};
use mcpform_yaml::Document;

use super::opening::within_limits;
use super::reuniting::OnDisk;
use super::workspace::{OpenFiles, top_folder};
use super::{File, app};
use crate::browser::disk::{Choice, Picked};

pub struct Folder {
    /// The definitions, all that they lead to, and each file that is open from this folder already.
    pub files: Vec<OnDisk>,
    pub listing: Vec<String>,
    /// Of the files as they are on disk.
    pub analysis: Analysis,
    /// A sentence for each file that matters and cannot be read.
    pub failures: Vec<String>,
}

type Contents = BTreeMap<String, Result<Arc<Document>, ReadError>>;

/// Each read waits on the browser, so several go at once.
async fn add(contents: &mut Contents, root: &str, all: &[Picked]) {
    for batch in all.chunks(64) {
        for (picked, read) in batch.iter().zip(join_all(batch.iter().map(Picked::read)).await) {
            let path = format!("{root}/{}", picked.path());
            let document = read.and_then(|read| within_limits(Document::parse_named(&path, read.text)));
            contents.insert(path, document.map(Arc::new));
        }
    }
}

/// The paths that the settings spell out. They may have any extension, and lie where no walk goes.
fn named_in(settings: &Document, root: &str) -> Vec<String> {
    let (settings, _) = SettingsFile::parse(settings.text());
    let of_stages = settings
        .stages
        .iter()
        .flat_map(|stage| stage.credentials.iter().chain(&stage.environment).chain(stage.deployments.iter().flatten()));
    of_stages.chain(&settings.include).map(|written| files::join(root, &written.text)).collect()
}

impl Folder {
    /// Each path starts with `root`.
    pub async fn read(choice: &Choice, root: &str) -> Result<Self, ReadError> {
        let listed = choice.list().await?;
        if listed.len() > MAX_FOLDER_FILES {
            return Err(ReadError::PastLimit(format!(
                "it has more than the limit of {MAX_FOLDER_FILES} YAML, JSON and Markdown files"
            )));
        }
        let mut contents = Contents::new();
        add(&mut contents, root, &listed).await;
        let mut open = app().workspace.get_untracked().files;
        open.retain(|file| top_folder(&file.path) == root && !root.is_empty());
        let settings = files::join(root, SETTINGS_FILE);
        let mut named =
            contents.get(&settings).into_iter().flatten().flat_map(|found| named_in(found, root)).collect::<Vec<_>>();
        named.extend(open.iter().map(|file| file.path.clone()).chain([settings]));
        for path in &named {
            let inner = path.strip_prefix(&format!("{root}/")).filter(|_| !contents.contains_key(path));
            // What is not found, such as a glob, is the analysis's to explain.
            if let Some(picked) = async { choice.find(inner?).await.ok()? }.await {
                add(&mut contents, root, &[picked]).await;
            }
        }
        let ignored = listed.iter().filter(|picked| picked.is_ignored());
        let ignored = ignored.map(|picked| format!("{root}/{}", picked.path())).collect();
        Ok(Self::of(&contents, root, &open, &named, &ignored))
    }

    fn of(contents: &Contents, root: &str, open: &[File], named: &[String], ignored: &BTreeSet<String>) -> Self {
        let listing: Arc<BTreeSet<String>> = Arc::new(contents.keys().cloned().collect());
        let (inputs, mut wanted) = (app().timed_inputs.get_untracked(), BTreeSet::new());
        let mut analyze = |edited: &[File], earlier: &Analysis| {
            let documents = contents.values().flatten().chain(edited.iter().map(File::document));
            let files = OpenFiles::new(documents, listing.clone());
            let mut search = files.search(root);
            search.found.retain(|path| !ignored.contains(path));
            let analysis = Analysis::of(&files, &search, &inputs, earlier);
            wanted.extend(analysis.files_used().iter().map(|file| file.to_string()));
            analysis
        };
        let analysis = analyze(&[], &Analysis::default());
        // An edit may refer to a file that nothing on disk does.
        if open.iter().any(File::is_unsaved) {
            analyze(open, &analysis);
        }
        wanted.extend(open.iter().map(|file| file.path.clone()));
        let on_disk = |path: String| match contents.get(&path) {
            Some(read) => Some((path, Some(read.clone().ok()?))),
            None => Some((path, None)),
        };
        let failure = |(path, read): (&String, &Result<_, ReadError>)| {
            let matters = (path.contains("agent") && !ignored.contains(path)) || named.contains(path);
            let reason = read.as_ref().err().filter(|_| matters)?;
            Some(format!("{} cannot be opened: {reason}.", shown(path)))
        };
        Self {
            files: wanted.into_iter().filter_map(on_disk).collect(),
            listing: contents.keys().cloned().collect(),
            analysis,
            failures: contents.iter().filter_map(failure).collect(),
        }
    }
}
