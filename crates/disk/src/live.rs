//! The disk for a process that outlives changes to it. A file is read again only once it has changed.

use std::collections::HashMap;
use std::fs;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use mcpform_core::ReadError;
use mcpform_core::files::{self, Files, Lookup, OutOfSight};
use mcpform_yaml::Document;

use crate::{Disk, locked};

/// Tells one version of a file from the next, without reading it.
#[derive(PartialEq)]
struct Stamp {
    is_file: bool,
    length: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    fn of(path: &str) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self { is_file: metadata.is_file(), length: metadata.len(), modified: metadata.modified().ok() })
    }
}

struct Seen {
    /// From before the file was read, so that a change while reading shows afterwards.
    stamp: Option<Stamp>,
    /// `None` for another program's file, which is not kept.
    lookup: Option<Lookup>,
    /// Something asked for it by name, so it is kept whatever it holds.
    is_needed: bool,
    is_utf16: bool,
}

pub struct LiveDisk {
    disk: Disk,
    /// By name.
    seen: Mutex<HashMap<String, Seen>>,
}

impl LiveDisk {
    pub fn new(disk: Disk) -> Self {
        Self { disk, seen: Mutex::default() }
    }

    pub fn disk(&self) -> &Disk {
        &self.disk
    }

    pub fn buffer(&self, name: &str) -> Option<&Arc<Document>> {
        self.disk.buffers.get(name)
    }

    pub fn set_buffer(&mut self, document: Arc<Document>) {
        self.disk.set_buffer(document);
    }

    pub fn close_buffer(&mut self, name: &str) -> bool {
        self.disk.buffers.remove(name).is_some() | self.invalidate(name)
    }

    /// Has a file and its folder read anew, and says whether either was ever looked at.
    pub fn invalidate(&mut self, name: &str) -> bool {
        locked(&self.disk.opened).remove(name);
        locked(&self.disk.utf16).remove(name);
        let was_listed = locked(&self.disk.listed).remove(files::folder_of(&self.disk.full(name))).is_some();
        locked(&self.seen).remove(name).is_some() || was_listed
    }

    /// Goes on with a new look at the disk, and keeps the buffers and the files that have not changed.
    pub fn refresh(&mut self, mut disk: Disk) {
        disk.buffers = std::mem::take(&mut self.disk.buffers);
        let has_same_fence = disk.fences == self.disk.fences;
        locked(&self.seen).retain(|name, seen| {
            // A change of permissions leaves the stamp as it is.
            let was_refused = matches!(seen.lookup, Some(Lookup::Unreadable(ReadError::Io(_), _) | Lookup::Unknown(_)));
            has_same_fence && !was_refused && seen.stamp == Stamp::of(&disk.full(name))
        });
        self.disk = disk;
    }

    fn known(&self, name: &str) -> Option<Lookup> {
        self.buffer(name).cloned().map(Lookup::File).or_else(|| {
            let mut seen = locked(&self.seen);
            let seen = seen.get_mut(name)?;
            seen.is_needed = true;
            seen.lookup.clone()
        })
    }

    fn note(&self, name: &str, stamp: Option<Stamp>, lookup: Option<Lookup>, is_needed: bool) {
        let is_utf16 = self.disk.is_utf16(name);
        let mut seen = locked(&self.seen);
        // Another thread may have asked for it by name meanwhile.
        if is_needed || !seen.contains_key(name) {
            seen.insert(name.to_owned(), Seen { stamp, lookup, is_needed, is_utf16 });
        }
    }
}

impl Files for LiveDisk {
    fn open(&self, path: &str) -> Lookup {
        // Most paths are names already, and working a name out takes longer than all the rest.
        self.known(path).unwrap_or_else(|| {
            let name = self.disk.name(path);
            self.known(&name).unwrap_or_else(|| {
                let (stamp, lookup) = (Stamp::of(&self.disk.full(&name)), self.disk.open(&name));
                self.note(&name, stamp, Some(lookup.clone()), true);
                lookup
            })
        })
    }

    fn open_if(&self, name: &str, is_wanted: &dyn Fn(&str) -> bool) -> Lookup {
        if let Some(buffer) = self.buffer(name) {
            return if is_wanted(buffer.text()) { Lookup::File(buffer.clone()) } else { Lookup::Missing };
        } else if let Some(seen) = locked(&self.seen).get(name) {
            return seen.lookup.clone().unwrap_or(Lookup::Missing);
        }
        // Since the walk, it may have gone, or have been replaced by a link that leaves the fence.
        let full = self.disk.full(name);
        if !fs::symlink_metadata(&full).is_ok_and(|metadata| metadata.is_file()) {
            return self.open(name);
        }
        let (stamp, lookup) = (Stamp::of(&full), self.disk.open_if(name, is_wanted));
        self.note(name, stamp, Some(lookup.clone()).filter(|lookup| !matches!(lookup, Lookup::Missing)), false);
        lookup
    }

    fn forget(&self, name: &str) {
        if let Some(seen) = locked(&self.seen).get_mut(name).filter(|seen| !seen.is_needed) {
            seen.lookup = None;
        }
        self.disk.forget(name);
    }

    fn list(&self, folder: &str) -> Result<Vec<String>, OutOfSight> {
        self.disk.list(folder)
    }

    fn full_path(&self, path: &str) -> Option<String> {
        self.disk.full_path(path)
    }

    fn is_utf16(&self, name: &str) -> bool {
        locked(&self.seen).get(name).is_some_and(|seen| seen.is_utf16)
    }
}
