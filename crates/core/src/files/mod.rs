//! How the core asks for other files.

mod lookup;
mod path;

use std::borrow::Borrow;
use std::collections::HashSet;
use std::ops::Deref;
use std::sync::Arc;

use mcpform_yaml::{Document, Format, Node};

pub use lookup::{BadPath, Lookup, OutOfSight};
pub(crate) use path::{GLOB_OPTIONS, is_glob, is_selected_by, is_url, selects};
pub use path::{ancestors, file_name, file_stem, folder_of, is_skipped_folder, join, relative};

pub const SETTINGS_FILE: &str = "mcpform.toml";
pub const TOOL_LOCK_FILE: &str = "mcpform.lock";

/// The most files that a folder may hold, counting only YAML, JSON and Markdown.
pub const MAX_FOLDER_FILES: usize = 50_000;

/// The one path that a file goes by, however others spell it. It is the name of the file's `Document`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(Arc<str>);

/// Keeps its order, and finds a file without comparing long paths.
pub type FileMap<T> = indexmap::IndexMap<FileId, T, rustc_hash::FxBuildHasher>;

impl FileId {
    pub fn of(document: &Document) -> Self {
        Self(document.name().clone())
    }
}

impl From<&str> for FileId {
    fn from(path: &str) -> Self {
        Self(path.into())
    }
}

impl Deref for FileId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for FileId {
    fn borrow(&self) -> &str {
        &self.0
    }
}

pub trait Files {
    /// The same `Arc` for as long as the file does not change. The document's name is the file's id.
    fn open(&self, path: &str) -> Lookup;

    /// The names in a folder.
    fn list(&self, folder: &str) -> Result<Vec<String>, OutOfSight>;

    /// The path from the top of all that is known. `None` for a file that came without its folder.
    fn full_path(&self, path: &str) -> Option<String>;

    /// May answer `Missing` for a file whose text is not wanted, and so spare its parsing.
    fn open_if(&self, path: &str, _is_wanted: &dyn Fn(&str) -> bool) -> Lookup {
        self.open(path)
    }

    /// Says that a file is another program's, and need not be kept.
    fn forget(&self, _path: &str) {}

    /// Whether it came through a pipe, so that its paths lead nowhere.
    fn is_stream(&self, _path: &str) -> bool {
        false
    }

    /// Whether it was decoded from UTF-16, which its text no longer shows.
    fn is_utf16(&self, _path: &str) -> bool {
        false
    }
}

/// For a file on its own: a paste, or standard input.
pub struct NoFiles;

impl Files for NoFiles {
    fn open(&self, _: &str) -> Lookup {
        Lookup::Unknown(OutOfSight::NoFolder)
    }

    fn list(&self, _: &str) -> Result<Vec<String>, OutOfSight> {
        Err(OutOfSight::NoFolder)
    }

    fn full_path(&self, _: &str) -> Option<String> {
        None
    }
}

/// The files, with other versions of some. Of two for one file, the first counts.
pub(crate) struct Overlay<'a, F: ?Sized> {
    pub documents: &'a [Arc<Document>],
    pub files: &'a F,
}

impl<F: ?Sized> Overlay<'_, F> {
    fn replaced(&self, path: &str, open: impl FnOnce() -> Lookup) -> Lookup {
        let own = |name: &str| self.documents.iter().find(|own| **own.name() == *name).cloned().map(Lookup::File);
        own(path).unwrap_or_else(|| match open() {
            Lookup::File(found) => own(found.name()).unwrap_or(Lookup::File(found)),
            other => other,
        })
    }
}

impl<F: Files + ?Sized> Files for Overlay<'_, F> {
    fn open(&self, path: &str) -> Lookup {
        self.replaced(path, || self.files.open(path))
    }

    fn open_if(&self, path: &str, is_wanted: &dyn Fn(&str) -> bool) -> Lookup {
        self.replaced(path, || self.files.open_if(path, is_wanted))
    }

    fn forget(&self, path: &str) {
        self.files.forget(path);
    }

    fn list(&self, folder: &str) -> Result<Vec<String>, OutOfSight> {
        self.files.list(folder)
    }

    fn full_path(&self, path: &str) -> Option<String> {
        self.files.full_path(path)
    }

    fn is_stream(&self, path: &str) -> bool {
        self.files.is_stream(path)
    }
}

/// A file, and the way to its neighbours.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub document: &'a Arc<Document>,
    pub files: &'a dyn Files,
}

impl<'a> Source<'a> {
    pub fn new(document: &'a Arc<Document>, files: &'a dyn Files) -> Self {
        if files.is_stream(document.name()) { Self::lone(document) } else { Self { document, files } }
    }

    pub fn lone(document: &'a Arc<Document>) -> Self {
        Self { document, files: &NoFiles }
    }

    pub fn path(&self) -> &'a str {
        self.document.name()
    }

    /// The name of the folder that holds it, where that is known.
    pub(crate) fn folder_name(&self) -> Option<String> {
        Some(file_name(folder_of(&self.files.full_path(self.path())?)).to_owned())
    }

    /// The path that a reference in this file stands for.
    pub fn resolve(&self, reference: &str) -> String {
        join(folder_of(self.path()), reference.trim())
    }

    /// The files that a path or glob names, sorted. As in Go's `filepath.Glob`, `**` is no more than `*`.
    pub(crate) fn matches(&self, reference: &str) -> Result<Vec<String>, OutOfSight> {
        if !is_glob(reference) {
            return Ok(vec![self.resolve(reference)]);
        }
        let mut paths = vec![if reference.starts_with('/') { "/" } else { folder_of(self.path()) }.to_owned()];
        for part in reference.trim().split('/') {
            let pattern =
                glob::Pattern::new(&part.replace("**", "*").replace("[^", "[!")).ok().filter(|_| is_glob(part));
            let mut next = Vec::new();
            for folder in &paths {
                let Some(pattern) = &pattern else {
                    next.push(join(folder, part));
                    continue;
                };
                next.extend(
                    self.files.list(folder)?.iter().filter(|name| pattern.matches(name)).map(|name| join(folder, name)),
                );
                if next.len() > MAX_FOLDER_FILES {
                    return Err(OutOfSight::TooMany);
                }
            }
            next.sort();
            next.dedup();
            paths = next;
        }
        Ok(paths)
    }
}

/// Whether a walk lists a file of this name: a possible definition, a listing of credentials, or mcpform's own.
pub fn is_candidate(name: &str) -> bool {
    Format::from_file_name(name).is_some()
        || name.ends_with(".jsonl")
        || [SETTINGS_FILE, TOOL_LOCK_FILE].contains(&name)
}

/// The path that stands in for an id, written bare or as `{path: …}`.
pub(crate) fn path_reference(node: Node<'_>) -> Option<Node<'_>> {
    let is_path = |text: &str| text.contains('/') || Format::from_file_name(text).is_some();
    node.get("path")
        .filter(|path| path.as_str().is_some())
        .or(Some(node).filter(|node| node.as_str().is_some_and(is_path)))
}

/// `None` at the top.
pub(crate) fn parent(files: &dyn Files, folder: &str) -> Option<String> {
    files.full_path(folder).filter(|full| !matches!(folder_of(full), "" | "/"))?;
    Some(join(folder, ".."))
}

pub fn is_beneath(files: &dyn Files, folder: &str, path: &str) -> bool {
    let full = files.full_path(folder).zip(files.full_path(path));
    full.is_some_and(|(folder, path)| ancestors(folder_of(&path)).any(|above| above == folder))
}

/// Files and folders that were named.
pub struct Places<'a> {
    files: &'a dyn Files,
    /// Full paths, where those are known.
    paths: HashSet<String>,
}

impl<'a> Places<'a> {
    pub fn of(files: &'a dyn Files, paths: &[String]) -> Self {
        Self { files, paths: paths.iter().map(|path| files.full_path(path).unwrap_or_else(|| path.clone())).collect() }
    }

    /// Whether a path is one of them, or lies beneath one.
    pub fn hold(&self, path: &str) -> bool {
        match self.files.full_path(path) {
            Some(full) => ancestors(&full).any(|place| self.paths.contains(place)),
            None => self.paths.contains(path),
        }
    }
}

/// Whether a walk from the top would list the file at this path.
pub fn is_searched(path: &str) -> bool {
    is_candidate(file_name(path)) && !folder_of(path).split('/').any(is_skipped_folder)
}
