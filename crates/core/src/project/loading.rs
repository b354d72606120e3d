//! From the paths that were named or found to the project.

use std::collections::HashSet;
use std::sync::Arc;

use mcpform_yaml::{Document, Format};
use rustc_hash::FxHashSet;

use super::discovery::{Territory, is_worth_parsing};
use super::{Configuration, DefinitionId, Evidence, Member, Pins, Project, Reading};
use crate::files::{self, FileId, FileMap, Files, Lookup};
use crate::kind::FileKind;
use crate::{ReadError, parallel};

/// Where a project is looked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Search {
    /// These are checked whatever they look like.
    pub named: Vec<String>,
    /// The folders that were walked, and the files beneath them that `files::is_candidate` takes.
    pub folders: Vec<String>,
    pub found: Vec<String>,
    /// The path of `mcpform.toml`.
    pub settings: Option<String>,
    /// It holds `mcpform.lock` where there are no settings.
    pub working_folder: String,
}

struct Loader<'a> {
    files: &'a (dyn Files + Sync),
    earlier: &'a Project,
    project: Project,
    /// Read, and so far no part of the project.
    others: FileMap<Opened>,
}

struct Opened {
    reading: Arc<Reading>,
    /// The reading is only of what was legible.
    error: Option<ReadError>,
}

impl Project {
    /// Takes over from `earlier` the reading of each file that has not changed, and depends on none that has.
    pub fn load(files: &(dyn Files + Sync), search: &Search, earlier: &Self) -> Self {
        let mut loader = Loader { files, earlier, project: Self::default(), others: FileMap::default() };
        let mut configuration = search.settings.as_ref().map(|path| Configuration::read(path, files, &search.found));
        let mut named = search.named.clone();
        // A stage's listing is read as that, and is no definition.
        let listings = configuration.iter().flat_map(|found| &found.stages).flat_map(|stage| &stage.credentials);
        named.retain(|path| !listings.clone().any(|(_, listing)| **listing.name() == **path));
        named.extend(configuration.iter().flat_map(Configuration::named_files));
        let skills: HashSet<&str> = search
            .found
            .iter()
            .filter(|path| files::file_name(path) == "SKILL.md")
            .map(|path| files::folder_of(path))
            .collect();
        // A skill's files are its payload, whatever they look like.
        let is_in_skill = |path: &str| {
            let mut folders = files::ancestors(files::folder_of(path));
            !skills.is_empty()
                && folders
                    .any(|folder| skills.contains(folder) && !search.folders.iter().any(|walked| walked == folder))
        };
        let is_excluded = |path: &str| configuration.as_ref().is_some_and(|found| found.excludes(path, files));
        let found: Vec<&str> = search
            .found
            .iter()
            .map(String::as_str)
            .filter(|path| Format::from_file_name(path).is_some() && !is_in_skill(path) && !is_excluded(path))
            .collect();

        for opened in loader.read(&found, false) {
            loader.others.insert(opened.reading.id(), opened);
        }
        let walked = files::Places::of(files, &search.folders);
        let mut seen = HashSet::new();
        for lock in loader.project.locks.all().filter(|lock| seen.insert(Arc::as_ptr(lock))) {
            let paths =
                lock.by_id.values().map(|applied| &applied.path).filter(|path| walked.hold(path) && !is_excluded(path));
            named.extend(paths.cloned());
        }
        let named = named.iter().map(|path| path.as_str().into());
        loader.admit(named.chain(loader.others_with(Evidence::Content).cloned()).collect());
        loader.admit_by_name();
        loader.project.files.sort_keys();
        if let Some(found) = &mut configuration {
            found.place_exceptions(loader.project.files.keys(), files);
        }
        Self { configuration, pins: Pins::read(files, search, earlier.pins.as_ref()), ..loader.finish() }
    }
}

impl Loader<'_> {
    fn others_with(&self, evidence: Evidence) -> impl Iterator<Item = &FileId> {
        self.others.iter().filter(move |(_, opened)| opened.reading.evidence == evidence).map(|(id, _)| id)
    }

    /// Of the files that a walk found, only those with some evidence are kept.
    fn read(&mut self, paths: &[&str], is_named: bool) -> Vec<Opened> {
        let (files, earlier) = (self.files, self.earlier);
        let mut lock_of = |path: &str| {
            let folder = (!files.is_stream(path)).then_some(files::folder_of(path))?;
            self.project.locks.serving(folder, files, &earlier.locks)
        };
        let jobs: Vec<_> = paths.iter().map(|path| (*path, lock_of(path))).collect();
        let opened = parallel::map(&jobs, |(path, lock)| {
            let is_wanted = |text: &str| is_worth_parsing(&files.full_path(path).unwrap_or_default(), text);
            let (document, error) = match if is_named { files.open(path) } else { files.open_if(path, &is_wanted) } {
                Lookup::File(document) => (document, None),
                Lookup::Unreadable(error, legible) => (legible, Some(error)),
                _ => return None,
            };
            let known = earlier.files.get(&**document.name()).map(|member| &member.reading);
            let reading = match known.filter(|known| known.is_current(&document, files, lock.as_ref())) {
                Some(known) => known.clone(),
                None => Arc::new(Reading::of(document, files, lock.clone())),
            };
            if !is_named && reading.evidence == Evidence::None {
                // A server or a toolset may yet be included, and would be parsed again.
                let is_entry = reading.kind == FileKind::Fragment && !reading.definitions[0].agent.is_empty();
                // What a file includes may yet show it to be an agent.
                let is_unwanted = !is_entry && reading.definitions.iter().all(|one| one.includes.is_empty());
                drop(reading);
                if is_unwanted {
                    files.forget(path);
                }
                return None;
            }
            Some(Opened { reading, error })
        });
        opened.into_iter().flatten().collect()
    }

    /// Takes these files into the project, with all that they lead to.
    fn admit(&mut self, mut paths: Vec<FileId>) {
        while !paths.is_empty() {
            let (mut admitted, mut unread, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
            for path in paths.iter().filter(|path| !self.project.files.contains_key(*path) && seen.insert(*path)) {
                match self.others.swap_remove(path) {
                    Some(opened) => admitted.push(opened),
                    None => unread.push(&**path),
                }
            }
            admitted.extend(self.read(&unread, true));
            paths.clear();
            for Opened { reading, error } in admitted {
                if let Some(error) = error {
                    self.project.unreadable.push((reading.id(), error));
                    continue;
                }
                // Only a lock file that is broken has something to say.
                let lock = reading.lock.as_ref().map(|lock| &lock.document).filter(|lock| lock.error().is_some());
                paths.extend(reading.leads_to().chain(lock).map(|document| FileId::of(document)));
                self.project.files.insert(reading.id(), Member { reading, includers: Vec::new() });
            }
        }
    }

    fn admit_by_name(&mut self) {
        if self.others_with(Evidence::Name).next().is_none() {
            return;
        }
        let full = |path: &str| self.files.full_path(path).unwrap_or_default();
        let mut territory = Territory::default();
        let certain = self.project.files.values().filter(|member| member.reading.evidence == Evidence::Content);
        let locks = self.project.lock_files();
        let documents = certain.map(|member| &member.reading.document).chain(locks);
        documents.for_each(|document: &Arc<Document>| territory.claim(&full(document.name())));
        let paths = self.others_with(Evidence::Name).filter(|id| territory.holds(&full(id)));
        self.admit(paths.cloned().collect());
    }

    fn finish(self) -> Project {
        let mut project = Project { passed_over: self.others.into_keys().collect(), ..self.project };
        project.passed_over.sort();
        project.unreadable.sort_by(|a, b| a.0.cmp(&b.0));
        project.unreadable.dedup();
        let inclusions = project
            .definitions()
            .flat_map(|(id, definition)| definition.included().map(move |document| (FileId::of(document), id.clone())));
        for (file, includer) in inclusions.collect::<Vec<(FileId, DefinitionId)>>() {
            if let Some(member) = project.files.get_mut(&file)
                && member.includers.last() != Some(&includer)
            {
                member.includers.push(includer);
            }
        }
        project
    }
}
