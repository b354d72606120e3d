//! The files on disk, each read and parsed once, and the fence that paths in them cannot cross.

mod live;
pub mod walk;

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use mcpform_core::files::{self, Files, Lookup, OutOfSight, SETTINGS_FILE};
use mcpform_core::read::{self, Decoded, ReadError};
use mcpform_yaml::{Document, MAX_BYTES};

pub use live::LiveDisk;

pub const STDIN: &str = "-";

pub fn display_name(path: &str) -> &str {
    if path == STDIN { "<stdin>" } else { path }
}

pub fn cannot_read(path: &str, reason: impl std::fmt::Display) -> String {
    format!("cannot read {}: {reason}", display_name(path))
}

/// The core's paths use `/` everywhere.
pub fn portable_path(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// One byte past the limit at most, so that an endless pipe is refused at once.
fn read_bytes(path: &str) -> Result<Vec<u8>, ReadError> {
    static STDIN_IS_READ: AtomicBool = AtomicBool::new(false);
    let read = || {
        let reader: Box<dyn Read> = match path {
            STDIN if STDIN_IS_READ.swap(true, Ordering::Relaxed) => {
                return Err(io::Error::other("it can be given only once"));
            }
            STDIN => Box::new(io::stdin()),
            _ => Box::new(File::open(path)?),
        };
        let mut bytes = Vec::with_capacity(32 << 10);
        reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    read().map_err(|error| ReadError::Io(error.to_string()))
}

pub fn read_named(path: &str) -> Result<Decoded, String> {
    read_bytes(path).and_then(|bytes| read::decode(&bytes)).map_err(|reason| cannot_read(path, reason))
}

pub fn is_stream(path: &str) -> bool {
    path == STDIN || path == "/dev/stdin" || path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/")
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A folder that the user named, or that holds a named file.
struct Start {
    full: String,
    /// Its fence, as the user would spell it.
    top: String,
    /// It was named by an absolute path, so the files around it are too.
    is_absolute: bool,
}

pub struct Disk {
    /// What the system needs before a name. Empty where `working` is the working directory of the process.
    base: PathBuf,
    working: String,
    starts: Vec<Start>,
    /// Some were named by absolute paths, and some by relative ones.
    has_mixed_starts: bool,
    /// The enclosing git repositories, else the folders of `mcpform.toml`, the working directory or the starts.
    fences: Vec<PathBuf>,
    /// The full path of each `mcpform.toml` that is the nearest to a start.
    settings: Vec<String>,
    /// The full path of the git repository around the first start.
    repository: Option<String>,
    /// By name, text that is not saved, which takes the place of its file.
    buffers: HashMap<String, Arc<Document>>,
    opened: Mutex<HashMap<String, Arc<OnceLock<Lookup>>>>,
    listed: Mutex<HashMap<String, Result<Vec<String>, OutOfSight>>>,
    utf16: Mutex<HashSet<String>>,
}

impl Disk {
    pub fn around(paths: &[String]) -> Self {
        Self::new(PathBuf::new(), portable_path(&std::env::current_dir().unwrap_or_default()), paths)
    }

    /// As if the process ran in the folder `working`, which is a full path.
    pub fn working_in(working: &str, paths: &[String]) -> Self {
        Self::new(working.into(), working.to_owned(), paths)
    }

    fn new(base: PathBuf, working: String, paths: &[String]) -> Self {
        let (starts, has_mixed_starts, fences, settings, repository, buffers, opened, listed, utf16) =
            Default::default();
        let mut disk = Self {
            base,
            working,
            starts,
            has_mixed_starts,
            fences,
            settings,
            repository,
            buffers,
            opened,
            listed,
            utf16,
        };
        let mut seen = HashSet::new();
        for path in paths.iter().map(|path| if is_stream(path) { ".".into() } else { portable_path(Path::new(path)) }) {
            let full = disk.full(if disk.base.join(&path).is_dir() { &path } else { files::folder_of(&path) });
            if !seen.insert(full.clone()) {
                continue;
            }
            let holding = |name: &str, top: Option<&str>| {
                let mut folders =
                    files::ancestors(&full).take_while(|folder| top.is_none_or(|top| folder.len() >= top.len()));
                folders.find(|folder| Path::new(folder).join(name).symlink_metadata().is_ok())
            };
            let repository = holding(".git", None);
            let settings = holding(SETTINGS_FILE, repository);
            let fence = repository.or(settings).or(files::ancestors(&full).find(|folder| *folder == disk.working));
            disk.fences
                .extend(fs::canonicalize(fence.unwrap_or(&full)).ok().filter(|fence| !disk.fences.contains(fence)));
            disk.settings.extend(
                settings
                    .map(|folder| files::join(folder, SETTINGS_FILE))
                    .filter(|found| !disk.settings.contains(found)),
            );
            disk.repository = disk.repository.or(repository.map(str::to_owned));
            let top = fence.unwrap_or(&full).to_owned();
            disk.starts.push(Start { full, top, is_absolute: Path::new(&path).is_absolute() });
        }
        disk.has_mixed_starts = disk.starts.array_windows().any(|[a, b]| a.is_absolute != b.is_absolute);
        disk
    }

    pub fn full(&self, path: &str) -> String {
        if Path::new(path).is_absolute() { files::join("", path) } else { files::join(&self.working, path) }
    }

    /// The one name of a path, however it is spelt: from the working directory, unless its start was absolute.
    pub fn name(&self, path: &str) -> String {
        if is_stream(path) {
            return path.to_owned();
        }
        let full = self.full(path);
        let holds_it = |start: &&Start| {
            full.strip_prefix(&start.full).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let start = self.has_mixed_starts.then(|| self.starts.iter().find(holds_it)).flatten();
        if start.or(self.starts.first()).is_some_and(|start| start.is_absolute) {
            return full;
        }
        match full.strip_prefix(&self.working).and_then(|rest| rest.strip_prefix('/')) {
            Some(inside) => inside.to_owned(),
            None => pathdiff::diff_paths(&full, &self.working).map_or(full, |relative| portable_path(&relative)),
        }
    }

    /// The folder of the whole repository that the first path is in.
    pub fn top(&self) -> String {
        let name = self.name(self.starts.first().map_or(&self.working, |start| &start.top));
        if name.is_empty() { ".".into() } else { name }
    }

    pub fn settings_file(&self) -> Result<Option<String>, String> {
        match &self.settings[..] {
            [one, other, ..] => {
                Err(format!("these paths belong to both {one} and {other}; check each project by itself"))
            }
            only => Ok(only.first().map(|path| self.name(path))),
        }
    }

    pub fn repository(&self) -> Option<&str> {
        self.repository.as_deref()
    }

    /// Judged with symlinks resolved, on as much of the path as exists.
    pub fn is_inside(&self, path: &str) -> bool {
        let real = Path::new(&self.full(path)).ancestors().find_map(|existing| fs::canonicalize(existing).ok());
        real.is_some_and(|real| self.fences.iter().any(|fence| real.starts_with(fence)))
    }

    fn slot(&self, name: &str) -> Arc<OnceLock<Lookup>> {
        locked(&self.opened).entry(name.to_owned()).or_default().clone()
    }

    /// `None` if the text is not wanted.
    fn read(&self, name: &str, is_wanted: &dyn Fn(&str) -> bool) -> Option<impl FnOnce() -> Lookup> {
        let bytes = read_bytes(&self.base.join(name).to_string_lossy());
        let decoded = bytes.as_ref().map_err(Clone::clone).and_then(|bytes| read::decode(bytes));
        let parse = move |decoded| match decoded {
            Ok(Decoded { text, is_utf16 }) => {
                if is_utf16 {
                    locked(&self.utf16).insert(name.to_owned());
                }
                Lookup::File(Arc::new(Document::parse_named(name, text)))
            }
            Err(error) => Lookup::Unreadable(error, Arc::new(read::legible(name, &bytes.unwrap_or_default()))),
        };
        decoded.as_ref().map_or(true, |decoded| is_wanted(&decoded.text)).then_some(move || parse(decoded))
    }

    fn read_whole(&self, name: &str) -> Lookup {
        self.read(name, &|_| true).map_or(Lookup::Missing, |parse| parse())
    }

    /// A file that the user named is read wherever it lies, and may be a pipe.
    pub fn open_named(&self, path: &str) -> Result<Arc<Document>, String> {
        let name = self.name(&portable_path(Path::new(path)));
        match self.slot(&name).get_or_init(|| self.read_whole(&name)) {
            Lookup::File(document) => Ok(document.clone()),
            Lookup::Unreadable(error, _) => Err(cannot_read(path, error)),
            _ => Err(cannot_read(path, "it is no file")),
        }
    }

    /// Only if it has been read already.
    pub fn opened(&self, name: &str) -> Option<Arc<Document>> {
        if let Lookup::File(document) = locked(&self.opened).get(name)?.get()? { Some(document.clone()) } else { None }
    }

    /// Takes the place of the file of its name, which need not exist.
    pub fn set_buffer(&mut self, document: Arc<Document>) {
        self.remember(document.clone());
        self.buffers.insert(document.name().to_string(), document);
    }

    /// For a file that has just been rewritten.
    pub fn remember(&self, document: Arc<Document>) {
        locked(&self.opened).insert(document.name().to_string(), Arc::new(Lookup::File(document).into()));
    }
}

impl Files for Disk {
    fn open(&self, path: &str) -> Lookup {
        let name = self.name(path);
        let read = || match fs::metadata(self.full(&name)) {
            _ if !self.is_inside(&name) => Lookup::Unknown(OutOfSight::OutsideRepository),
            Ok(metadata) if metadata.is_dir() => Lookup::Folder,
            Ok(metadata) if !metadata.is_file() || is_stream(&name) => Lookup::Unknown(OutOfSight::NotRegular),
            Ok(_) => self.read_whole(&name),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Lookup::Unknown(OutOfSight::Denied),
            Err(_) => Lookup::Missing,
        };
        self.slot(&name).get_or_init(read).clone()
    }

    /// Only for what a walk found, which is known to be a regular file inside the fence.
    fn open_if(&self, name: &str, is_wanted: &dyn Fn(&str) -> bool) -> Lookup {
        let slot = self.slot(name);
        let read = || Some(slot.get_or_init(self.read(name, is_wanted)?));
        slot.get().or_else(read).cloned().unwrap_or(Lookup::Missing)
    }

    fn forget(&self, name: &str) {
        let mut opened = locked(&self.opened);
        let is_idle = |slot: &Arc<OnceLock<Lookup>>| matches!(slot.get(), Some(Lookup::File(file)) if Arc::strong_count(file) == 1);
        if opened.get(name).is_some_and(is_idle) {
            opened.remove(name);
        }
    }

    fn list(&self, folder: &str) -> Result<Vec<String>, OutOfSight> {
        let list = |full: &String| match fs::read_dir(full) {
            _ if !self.is_inside(full) => Err(OutOfSight::OutsideRepository),
            Ok(entries) => {
                Ok(entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect())
            }
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Err(OutOfSight::Denied),
            Err(_) => Ok(Vec::new()),
        };
        let full = self.full(folder);
        let mut names = locked(&self.listed).entry(full.clone()).or_insert_with_key(list).clone()?;
        for name in self.buffers.keys().filter(|name| files::folder_of(&self.full(name)) == full) {
            let name = files::file_name(name).to_owned();
            names.extend(Some(name).filter(|name| !names.contains(name)));
        }
        Ok(names)
    }

    fn full_path(&self, path: &str) -> Option<String> {
        (!is_stream(path)).then(|| self.full(path))
    }

    fn is_stream(&self, path: &str) -> bool {
        is_stream(path)
    }

    fn is_utf16(&self, name: &str) -> bool {
        locked(&self.utf16).contains(name)
    }
}
