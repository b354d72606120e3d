//! The files of one commit, under the names that they have in the working tree.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};

use mcpform_core::files::{self, Files, Lookup, OutOfSight, SETTINGS_FILE};
use mcpform_core::project::Search;
use mcpform_core::read;
use mcpform_yaml::Document;

use crate::disk::{Disk, locked};
use crate::git::{self, Blobs};

struct Entry {
    id: String,
    is_link: bool,
    /// An index into `repositories`.
    repository: usize,
}

pub struct Revision<'a> {
    disk: &'a Disk,
    /// The full path of the repository.
    top: String,
    /// By path from `top`.
    entries: BTreeMap<String, Entry>,
    /// The repository itself, then its submodules.
    repositories: Vec<Mutex<Blobs>>,
    /// The working tree's files that a search finds, or that git tracks.
    known: HashSet<String>,
    opened: Mutex<HashMap<String, Arc<OnceLock<Lookup>>>>,
    /// The files that git ignores, and that were therefore read from the working tree.
    pub borrowed: Mutex<BTreeSet<String>>,
    /// The files that git could not give.
    pub lacking: Mutex<BTreeSet<String>>,
}

impl<'a> Revision<'a> {
    pub fn of(commit: &str, top: &str, disk: &'a Disk, known: HashSet<String>) -> Result<Self, String> {
        let top = disk.full_path(top).unwrap_or_default();
        let mut revision = Self {
            disk,
            top,
            entries: BTreeMap::default(),
            repositories: Vec::new(),
            known,
            opened: Mutex::default(),
            borrowed: Mutex::default(),
            lacking: Mutex::default(),
        };
        revision.add("", commit)?;
        Ok(revision)
    }

    fn add(&mut self, folder: &str, commit: &str) -> Result<(), String> {
        let (full, repository) = (files::join(&self.top, folder), self.repositories.len());
        let listing = git::run(&full, &["ls-tree", "-r", "-z", "--full-tree", commit])
            .map_err(|reason| format!("{full} lacks the commit {commit}; fetch it there. git says: {reason}"))?;
        self.repositories.push(Mutex::new(Blobs::of(&full).map_err(|error| format!("git cannot be run ({error})"))?));
        for (about, path) in listing.split('\0').filter_map(|line| line.split_once('\t')) {
            let (path, id) = (files::join(folder, path), about.rsplit(' ').next().unwrap_or_default());
            if !about.starts_with("160000") {
                self.entries
                    .insert(path, Entry { id: id.to_owned(), is_link: about.starts_with("120000"), repository });
            } else if std::path::Path::new(&self.top).join(&path).join(".git").exists() {
                // Without its old commit, all that the submodule holds counts as new.
                let _ = self.add(&path, id);
            }
        }
        Ok(())
    }

    fn name(&self, path: &str) -> String {
        self.disk.name(&files::join(&self.top, path))
    }

    fn bytes(&self, path: &str) -> Option<Vec<u8>> {
        let entry = self.entries.get(path)?;
        let bytes = locked(&self.repositories[entry.repository]).read(&entry.id).ok();
        if bytes.is_none() {
            locked(&self.lacking).insert(self.name(path));
        }
        bytes
    }

    /// The path from `top` that a name leads to, with symlinks followed.
    fn resolve(&self, name: &str) -> Result<String, OutOfSight> {
        const MAX_LINKS: usize = 40;
        let mut path = files::relative(&self.top, &self.disk.full_path(name).unwrap_or_default());
        for _ in 0..MAX_LINKS {
            if path == ".." || path.starts_with("../") || path.starts_with('/') {
                return Err(OutOfSight::OutsideRepository);
            }
            let is_link = |part: &&str| self.entries.get(*part).is_some_and(|entry| entry.is_link);
            let Some(link) = files::ancestors(&path).find(is_link) else { return Ok(path) };
            let target = String::from_utf8_lossy_owned(self.bytes(link).unwrap_or_default());
            let target = files::join(files::folder_of(&files::join(&self.top, link)), &target);
            path = files::relative(&self.top, &files::join(&target, path[link.len()..].trim_start_matches('/')));
        }
        Err(OutOfSight::NotRegular)
    }

    fn beneath<'s>(&'s self, folder: &str) -> impl Iterator<Item = &'s str> + use<'s> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.entries.range(prefix.clone()..).map_while(move |(path, _)| path.strip_prefix(&prefix))
    }

    /// Whether the ignore files above a path are in the working tree what they were in this commit.
    fn ignores_alike(&self, name: &str) -> bool {
        let path = files::relative(&self.top, &self.disk.full_path(name).unwrap_or_default());
        let is_alike = |path: String| {
            let text = |lookup: Lookup| {
                if let Lookup::File(file) = lookup { Some(file.text().replace('\r', "")) } else { None }
            };
            let name = self.name(&path);
            text(if self.entries.contains_key(&path) { self.open(&name) } else { Lookup::Missing })
                == text(self.disk.open(&name))
        };
        files::ancestors(files::folder_of(&path))
            .flat_map(|folder| [".gitignore", ".ignore"].map(|file| files::join(folder, file)))
            .all(is_alike)
    }

    /// As a check would have searched it, and the files that were then ignored as `ignored` are now.
    pub fn search(&self, ignored: &[String]) -> (Search, Vec<String>) {
        let ignored: HashSet<&String> = ignored.iter().collect();
        let names = self.entries.keys().filter(|path| files::is_searched(path)).map(|path| self.name(path));
        let (ignored, found) = names.partition(|name| ignored.contains(name) && self.ignores_alike(name));
        let here = files::relative(&self.top, &self.disk.full_path("").unwrap_or_default());
        let mut settings = files::ancestors(&here).map(|folder| files::join(folder, SETTINGS_FILE));
        let settings = settings.find(|path| self.entries.contains_key(path)).map(|path| self.name(&path));
        (Search { folders: vec![self.name("")], found, settings, ..Search::default() }, ignored)
    }

    /// A file that git ignores is in no commit. It was made by some other step, then as now.
    fn absent(&self, name: &str) -> Lookup {
        let on_disk = if self.known.contains(name) { Lookup::Missing } else { self.disk.open(name) };
        let is_ignored = || git::run("", &["check-ignore", "--quiet", "--", name]).is_ok() && self.ignores_alike(name);
        if !matches!(on_disk, Lookup::File(_)) || !is_ignored() {
            return Lookup::Missing;
        }
        locked(&self.borrowed).insert(name.to_owned());
        on_disk
    }

    /// `None` if the text is not wanted.
    fn read(&self, name: &str, is_wanted: &dyn Fn(&str) -> bool) -> Option<Lookup> {
        let path = match self.resolve(name) {
            Ok(path) => path,
            Err(reason) => return Some(Lookup::Unknown(reason)),
        };
        let on_disk = self.disk.opened(name);
        // Most files have not changed, and hashing one is much quicker than asking git for it.
        if let Some((entry, same)) = self.entries.get(&path).zip(on_disk.as_ref())
            && entry.id == git::blob_id(same.text())
        {
            return Some(Lookup::File(same.clone()));
        }
        let Some(bytes) = self.bytes(&path) else {
            return Some(if self.beneath(&path).next().is_some() { Lookup::Folder } else { self.absent(name) });
        };
        match (read::decode(&bytes), on_disk) {
            // One document for both versions lets each result for it be worked out once.
            (Ok(decoded), Some(same)) if same.text() == decoded.text => Some(Lookup::File(same)),
            (Ok(decoded), _) => {
                is_wanted(&decoded.text).then(|| Lookup::File(Arc::new(Document::parse_named(name, decoded.text))))
            }
            (Err(error), _) => Some(Lookup::Unreadable(error, Arc::new(read::legible(name, &bytes)))),
        }
    }
}

impl Files for Revision<'_> {
    fn open(&self, path: &str) -> Lookup {
        self.open_if(&self.disk.name(path), &|_| true)
    }

    fn open_if(&self, name: &str, is_wanted: &dyn Fn(&str) -> bool) -> Lookup {
        let slot = locked(&self.opened).entry(name.to_owned()).or_default().clone();
        let read = || self.read(name, is_wanted).map(|lookup| slot.get_or_init(|| lookup));
        slot.get().or_else(read).cloned().unwrap_or(Lookup::Missing)
    }

    fn list(&self, folder: &str) -> Result<Vec<String>, OutOfSight> {
        let names: BTreeSet<&str> =
            self.beneath(&self.resolve(folder)?).filter_map(|rest| rest.split('/').next()).collect();
        Ok(names.into_iter().map(str::to_owned).collect())
    }

    fn full_path(&self, path: &str) -> Option<String> {
        self.disk.full_path(path)
    }
}
