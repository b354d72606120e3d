//! `claude-lock.json`, in which `ant apply` keeps the id of each file that it has applied.

use std::collections::HashMap;
use std::sync::Arc;

use mcpform_yaml::{Document, Node};
use rustc_hash::FxHashMap;

use crate::files::{self, Files, Lookup};
use crate::kind::{FileKind, LOCK_FILE};

#[derive(Debug)]
pub(crate) struct Applied {
    pub path: String,
    pub version: String,
}

#[derive(Debug)]
pub(crate) struct Lock {
    pub document: Arc<Document>,
    pub by_id: HashMap<String, Applied>,
    /// By path, skills too.
    pub ids: HashMap<String, String>,
}

impl Lock {
    fn read(document: Arc<Document>) -> Self {
        let (mut by_id, mut ids) = (HashMap::new(), HashMap::new());
        let resources = document.root().and_then(|root| root.get("resources"));
        for (path, resource) in resources.into_iter().flat_map(Node::entries) {
            let Some(id) = resource.text_of("id") else { continue };
            let path = files::join(files::folder_of(document.name()), path.text());
            ids.insert(path.clone(), id.to_owned());
            if resource.text_of("kind").and_then(FileKind::from_type).is_none() {
                continue;
            }
            let version = resource.get("version").map_or("", |version| version.as_str().unwrap_or(version.source()));
            by_id.insert(id.to_owned(), Applied { path, version: version.to_owned() });
        }
        Self { document, by_id, ids }
    }
}

/// The lock file that serves each folder: the nearest at or above it.
#[derive(Default)]
pub(super) struct Locks(FxHashMap<String, Option<Arc<Lock>>>);

impl Locks {
    pub fn serving(&mut self, folder: &str, files: &dyn Files, earlier: &Self) -> Option<Arc<Lock>> {
        if let Some(known) = self.0.get(folder) {
            return known.clone();
        }
        let lock = match files.open(&files::join(folder, LOCK_FILE)) {
            Lookup::File(document) => {
                let mut known = self.all().chain(earlier.all());
                let same = known.find(|lock| Arc::ptr_eq(&lock.document, &document)).cloned();
                same.or_else(|| Some(Arc::new(Lock::read(document))))
            }
            Lookup::Unknown(_) => None,
            _ => files::parent(files, folder).and_then(|parent| self.serving(&parent, files, earlier)),
        };
        self.0.insert(folder.to_owned(), lock.clone());
        lock
    }

    /// Some come more than once.
    pub fn all(&self) -> impl Iterator<Item = &Arc<Lock>> {
        self.0.values().flatten()
    }
}
