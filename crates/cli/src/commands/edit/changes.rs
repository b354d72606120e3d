//! A plan's rewrites, set against the real files behind their names.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use mcpform_core::commands::Rewrite;
use mcpform_core::edit::Refusal;
use mcpform_core::files::Files;
use mcpform_core::patch::{self, SecretOnLine};
use mcpform_core::{Analysis, FileId};
use mcpform_yaml::Document;

use crate::disk::{Disk, portable_path};
use crate::writing;

struct Change {
    /// With symlinks resolved.
    path: PathBuf,
    before: Arc<Document>,
    after: Arc<Document>,
}

pub struct Changes {
    /// One for each file on the disk.
    changes: Vec<Change>,
    /// The new text under each name that the project has for those files. A symlink gives one a second name.
    pub documents: Vec<Arc<Document>>,
}

fn real(path: &str) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

impl Changes {
    pub fn of(rewrites: Vec<Rewrite>, analysis: &Analysis) -> Result<Self, Refusal> {
        let (mut changes, mut documents, mut texts) = (Vec::new(), Vec::new(), HashMap::new());
        for Rewrite { before, edited } in rewrites {
            let (path, after) = (real(before.name()), Arc::new(edited.document));
            documents.push(after.clone());
            match texts.insert(path.clone(), after.clone()) {
                Some(earlier) if earlier.text() == after.text() => {}
                Some(_) => return Err(mcpform_yaml::Refusal::Unwritable.into()),
                None => changes.push(Change { path, before, after }),
            }
        }
        let rewritten: HashSet<FileId> = documents.iter().map(|document| FileId::of(document)).collect();
        for file in analysis.project.files.keys().filter(|file| !rewritten.contains(*file)) {
            documents.extend(texts.get(&real(file)).map(|after| Arc::new(after.renamed(file))));
        }
        Ok(Self { changes, documents })
    }

    pub fn files(&self) -> Vec<FileId> {
        self.documents.iter().map(|document| FileId::of(document)).collect()
    }

    pub fn lost_comments(&self) -> usize {
        self.changes.iter().map(|change| change.before.comments_lost_in(&change.after).len()).sum()
    }

    pub fn write(&self, disk: &Disk) -> Result<(), String> {
        let files: Vec<_> = self.changes.iter().map(|change| (&*change.before, change.after.text())).collect();
        writing::overwrite_all(disk, &files)
    }

    /// Where the patch is to be applied. git takes no path with `..`, so it is `top` unless all files are beneath here.
    pub fn patch_folder(&self, disk: &Disk, top: &str) -> Result<String, String> {
        if let Some(change) = self.changes.iter().find(|change| disk.is_utf16(change.before.name())) {
            return Err(format!("{} is UTF-16, which a patch cannot hold; save it as UTF-8", change.before.name()));
        }
        let holds_all = |folder: &&str| self.changes.iter().all(|change| change.path.starts_with(real(folder)));
        let folder = [".", top].into_iter().find(holds_all);
        Ok(folder.ok_or("a link leads out of the repository, where a patch cannot reach")?.to_owned())
    }

    /// With `secret_values`, it shows neither those nor any other secret.
    pub fn patch(&self, folder: &str, secret_values: Option<&[String]>) -> Result<String, (FileId, SecretOnLine)> {
        let folder = real(folder);
        let part = |Change { path, before, after }: &Change| {
            let path = portable_path(path.trim_prefix(&folder));
            match secret_values {
                Some(values) => {
                    patch::without_secrets(&path, before, after, values).map_err(|line| (FileId::of(before), line))
                }
                None => Ok(patch::unified(&path, Some(before.text()), after.text())),
            }
        };
        self.changes.iter().map(part).collect()
    }
}
