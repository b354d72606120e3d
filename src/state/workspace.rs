//! The open files, and the project that the core makes of them.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use mcpform_core::draft::Unwritten;
use mcpform_core::files::{self, FileMap, Files, Lookup, OutOfSight, SETTINGS_FILE};
use mcpform_core::project::Search;
use mcpform_core::{Analysis, FileId, Inputs};
use mcpform_yaml::Document;

use super::File;
use crate::browser::disk::is_unlisted_folder;

#[derive(Clone)]
pub struct Workspace {
    /// Never empty.
    pub files: Vec<File>,
    pub current: u32,
    /// The files of the folders that were opened whole, as `files::is_candidate` takes them. Each path starts with its
    /// folder's name.
    pub listing: Arc<BTreeSet<String>>,
}

impl Workspace {
    fn position(&self) -> usize {
        self.files.iter().position(|file| file.id == self.current).unwrap_or(0)
    }

    pub fn current_file(&self) -> &File {
        &self.files[self.position()]
    }

    pub fn current_file_mut(&mut self) -> &mut File {
        let position = self.position();
        &mut self.files[position]
    }

    pub fn id_of(&self, path: &str) -> Option<u32> {
        self.files.iter().find(|file| file.path == path).map(|file| file.id)
    }

    /// The typing that no file has taken yet, each with its file's path.
    pub fn unwritten(&self) -> impl Iterator<Item = (&str, &Unwritten)> {
        self.files.iter().flat_map(|file| file.unwritten.iter().map(|one| (file.path.as_str(), one)))
    }

    /// One folder alone, with the version of each file that `version` gives.
    pub fn folder(&self, name: &str, version: impl Fn(&File) -> Option<Arc<Document>>) -> OpenFiles {
        let documents: Vec<_> =
            self.files.iter().filter(|file| top_folder(&file.path) == name).filter_map(version).collect();
        OpenFiles::new(documents.iter(), self.listing.clone())
    }

    pub fn live_folder(&self, name: &str) -> OpenFiles {
        self.folder(name, |file| Some(file.document().clone()))
    }

    /// Under the settings of one file's folder. That file is checked whatever it looks like, as one named to the CLI is.
    pub fn analyze(&self, path: &str, inputs: &Inputs, earlier: &Analysis) -> Analyzed {
        let files = OpenFiles::new(self.files.iter().map(File::document), self.listing.clone());
        let mut search = files.search(top_folder(path));
        search.named.push(path.to_owned());
        let analysis = Analysis::of(&files, &search, inputs, earlier);
        Analyzed { analysis, files, search, given: inputs.clone(), of_all_stages: OnceLock::new() }
    }
}

pub struct Analyzed {
    pub analysis: Analysis,
    pub files: OpenFiles,
    search: Search,
    given: Inputs,
    of_all_stages: OnceLock<Analysis>,
}

impl Analyzed {
    /// An edit reaches every stage, whichever one is on show.
    pub fn of_all_stages(&self) -> &Analysis {
        let analyze = || {
            let mut inputs = self.given.clone();
            inputs.settings.stage = None;
            Analysis::of(&self.files, &self.search, &inputs, &self.analysis)
        };
        if self.given.settings.stage.is_none() { &self.analysis } else { self.of_all_stages.get_or_init(analyze) }
    }
}

/// Empty for a file that came without a folder.
pub fn top_folder(path: &str) -> &str {
    path.split_once('/').map_or("", |(top, _)| top)
}

/// A file's path without the name of the opened folder.
pub fn short_path(path: &str) -> &str {
    path[top_folder(path).len()..].trim_start_matches('/')
}

pub struct OpenFiles {
    by_path: FileMap<Arc<Document>>,
    listing: Arc<BTreeSet<String>>,
    /// The folders that were opened whole.
    tops: Vec<String>,
}

impl OpenFiles {
    pub fn new<'a>(documents: impl Iterator<Item = &'a Arc<Document>>, listing: Arc<BTreeSet<String>>) -> Self {
        let mut tops: Vec<&str> = listing.iter().map(|path| top_folder(path)).collect();
        tops.dedup();
        let tops = tops.into_iter().filter(|top| !top.is_empty()).map(str::to_owned).collect();
        Self { by_path: documents.map(|document| (FileId::of(document), document.clone())).collect(), listing, tops }
    }

    pub fn document(&self, path: &str) -> Option<&Arc<Document>> {
        self.by_path.get(path)
    }

    pub fn documents(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.by_path.values()
    }

    /// With the settings at the top of `folder`, if it has any.
    pub fn search(&self, folder: &str) -> Search {
        let settings = Some(files::join(folder, SETTINGS_FILE)).filter(|path| self.by_path.contains_key(path.as_str()));
        let mut search = Search { settings, working_folder: folder.to_owned(), ..Search::default() };
        for path in self.by_path.keys().map(|path| path.to_string()) {
            // A new file in a folder is found as it will be once it is saved.
            if !self.is_listed(files::folder_of(&path)) && !self.listing.contains(&path) {
                search.named.push(path);
            } else if !files::folder_of(&path).split('/').skip(1).any(files::is_skipped_folder) {
                let top = top_folder(&path);
                search.folders.extend((!search.folders.iter().any(|known| known == top)).then(|| top.to_owned()));
                search.found.push(path);
            }
        }
        search
    }

    fn beneath<'a>(&'a self, folder: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let prefix = format!("{folder}/");
        self.listing.range(prefix.clone()..).map_while(move |path| path.strip_prefix(&prefix))
    }

    pub fn is_listed(&self, folder: &str) -> bool {
        let mut names = folder.split('/');
        names.next().is_some_and(|top| self.tops.iter().any(|known| known == top)) && !names.any(is_unlisted_folder)
    }

    fn why_unknown(&self) -> OutOfSight {
        if self.listing.is_empty() { OutOfSight::NoFolder } else { OutOfSight::OutsideFolder }
    }
}

impl Files for OpenFiles {
    fn open(&self, path: &str) -> Lookup {
        match self.by_path.get(path) {
            Some(document) => Lookup::File(document.clone()),
            // Files that were opened one by one have no folders, and are found by name.
            None if !self.is_listed(files::folder_of(path)) => match self.by_path.get(files::file_name(path)) {
                Some(document) => Lookup::File(document.clone()),
                None => Lookup::Unknown(self.why_unknown()),
            },
            None if self.listing.contains(path) => Lookup::Unknown(OutOfSight::NotOpen),
            None if self.beneath(path).next().is_some() => Lookup::Folder,
            None if !files::is_candidate(files::file_name(path)) => Lookup::Unknown(OutOfSight::OtherFormat),
            None => Lookup::Missing,
        }
    }

    fn list(&self, folder: &str) -> Result<Vec<String>, OutOfSight> {
        if !self.is_listed(folder) {
            return Err(self.why_unknown());
        }
        let mut names: Vec<String> =
            self.beneath(folder).filter_map(|rest| rest.split('/').next()).map(str::to_owned).collect();
        names.dedup();
        Ok(names)
    }

    fn full_path(&self, path: &str) -> Option<String> {
        self.is_listed(path.split('/').next()?).then(|| path.to_owned())
    }
}
