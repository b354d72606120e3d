//! From the paths that were named or found to the project.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use mcpform_yaml::{Document, Format};

use super::discovery::{Territory, is_worth_parsing};
use super::{Configuration, DefinitionId, Evidence, Member, Pins, Project, Reading};
use crate::ReadError;
use crate::files::{self, FileId, Files, Lookup};
use crate::kind::FileKind;
use crate::parallel;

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
    others: BTreeMap<FileId, Opened>,
}

struct Opened {
    reading: Arc<Reading>,
    /// The reading is only of what was legible.
    error: Option<ReadError>,
}

impl Project {
    /// Takes over from `earlier` the reading of each file that has not changed, and depends on none that has.
    pub fn load(files: &(dyn Files + Sync), search: &Search, earlier: &Self) -> Self {
        let mut loader = Loader { files, earlier, project: Self::default(), others: BTreeMap::new() };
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
        let found: Vec<String> = search
            .found
            .iter()
            .filter(|path| Format::from_file_name(path).is_some() && !is_in_skill(path) && !is_excluded(path))
            .cloned()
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
        named.extend(loader.others_with(Evidence::Content).map(|id| id.to_string()));
        loader.admit(named);
        loader.admit_by_name();
        configuration.iter_mut().for_each(|found| found.place_exceptions(loader.project.files.keys(), files));
        Self { configuration, pins: Pins::read(files, search, earlier.pins.as_ref()), ..loader.finish() }
    }
}

impl Loader<'_> {
    fn others_with(&self, evidence: Evidence) -> impl Iterator<Item = &FileId> {
        self.others.iter().filter(move |(_, opened)| opened.reading.evidence == evidence).map(|(id, _)| id)
    }

    /// Of the files that a walk found, only those with some evidence are kept.
    fn read(&mut self, paths: &[String], is_named: bool) -> Vec<Opened> {
        let (files, earlier) = (self.files, self.earlier);
        let with_lock = |path| {
            let path: &String = path;
            let folder = Some(files::folder_of(path)).filter(|_| !files.is_stream(path));
            (path, folder.and_then(|folder| self.project.locks.serving(folder, files, &earlier.locks)))
        };
        let jobs: Vec<_> = paths.iter().map(with_lock).collect();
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
                is_unwanted.then(|| files.forget(path));
                return None;
            }
            Some(Opened { reading, error })
        });
        opened.into_iter().flatten().collect()
    }

    /// Takes these files into the project, with all that they lead to.
    fn admit(&mut self, mut paths: Vec<String>) {
        while !paths.is_empty() {
            paths.sort_unstable();
            paths.dedup();
            paths.retain(|path| !self.project.files.contains_key(path.as_str()));
            let mut admitted = Vec::new();
            paths.retain(|path| self.others.remove(path.as_str()).map(|opened| admitted.push(opened)).is_none());
            admitted.extend(self.read(&paths, true));
            paths.clear();
            for Opened { reading, error } in admitted {
                if let Some(error) = error {
                    self.project.unreadable.push((reading.id(), error));
                    continue;
                }
                // Only a lock file that is broken has something to say.
                let lock = reading.lock.as_ref().map(|lock| &lock.document).filter(|lock| lock.error().is_some());
                paths.extend(reading.leads_to().chain(lock).map(|document| document.name().to_string()));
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
        self.admit(paths.map(|id| id.to_string()).collect());
    }

    fn finish(self) -> Project {
        let mut project = Project { passed_over: self.others.into_keys().collect(), ..self.project };
        project.unreadable.sort_by(|a, b| a.0.cmp(&b.0));
        project.unreadable.dedup();
        let inclusions = project
            .definitions()
            .flat_map(|(id, definition)| definition.included().map(move |document| (FileId::of(document), id.clone())));
        for (file, includer) in inclusions.collect::<Vec<(FileId, DefinitionId)>>() {
            let includers = project.files.get_mut(&file).map(|member| &mut member.includers);
            includers
                .filter(|known| known.last() != Some(&includer))
                .into_iter()
                .for_each(|known| known.push(includer.clone()));
        }
        project
    }
}
