//! Replacing files' text, and nothing else about them.

use std::fs;
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

use mcpform_core::files::Files;
use mcpform_yaml::Document;
use tempfile::{NamedTempFile, TempPath};

use crate::disk::Disk;

/// Why the file would not be rewritten, if that can be told beforehand.
pub fn why_unwritable(disk: &Disk, path: &str) -> Option<&'static str> {
    let metadata = fs::metadata(path).ok();
    #[cfg(unix)]
    if metadata.as_ref().is_some_and(|metadata| metadata.nlink() > 1) {
        return Some("it has hard links, which would keep the old text");
    }
    let is_locked = metadata.is_some_and(|metadata| !metadata.is_file() || metadata.permissions().readonly());
    let encoding = disk.is_utf16(path).then_some("it is UTF-16, which is never rewritten; save it as UTF-8");
    encoding.or(is_locked.then_some("it is not a writable file"))
}

pub fn cannot_write(path: &str, reason: impl std::fmt::Display) -> String {
    format!("cannot write {path}: {reason}")
}

/// Replaces the file in one step, if it is still as it was read. Its owner and mode stay, and a symlink stays one.
pub fn overwrite(disk: &Disk, old: &Document, text: &str) -> Result<(), String> {
    overwrite_all(disk, &[(old, text)])
}

/// As `overwrite`, for all of these files or for none.
pub fn overwrite_all(disk: &Disk, files: &[(&Document, &str)]) -> Result<(), String> {
    commit(stage(disk, files)?)
}

/// A file's next text, waiting beside it.
struct Staged<'a> {
    old: &'a Document,
    text: &'a str,
    target: PathBuf,
    next: TempPath,
    /// The old text, so that taking the change back needs no room on the disk. The last file is never taken back.
    backup: Option<TempPath>,
}

fn stage<'a>(disk: &Disk, files: &[(&'a Document, &'a str)]) -> Result<Vec<Staged<'a>>, String> {
    let one = |index: usize, old: &'a Document, text| {
        why_unwritable(disk, old.name()).map_or(Ok(()), |reason| Err(io::Error::other(reason)))?;
        let target = fs::canonicalize(&**old.name())?;
        refuse_change(&target, old.text())?;
        let backup = (index + 1 < files.len()).then(|| beside(&target, old.text())).transpose()?;
        Ok::<_, io::Error>(Staged { old, text, next: beside(&target, text)?, backup, target })
    };
    let named = |(index, (old, text)): (usize, &(&'a Document, &'a str))| {
        one(index, old, text).map_err(|error| cannot_write(old.name(), error))
    };
    files.iter().enumerate().map(named).collect()
}

fn beside(target: &Path, text: &str) -> io::Result<TempPath> {
    let metadata = fs::metadata(target)?;
    let mut temporary = NamedTempFile::new_in(target.parent().unwrap_or(target))?;
    temporary.write_all(text.as_bytes())?;
    #[cfg(unix)]
    fchown(temporary.as_file(), Some(metadata.uid()), Some(metadata.gid()))
        .map_err(|_| io::Error::other("its owner or group could not be kept"))?;
    temporary.as_file().set_permissions(metadata.permissions())?;
    temporary.as_file().sync_all()?;
    Ok(temporary.into_temp_path())
}

fn refuse_change(target: &Path, text: &str) -> io::Result<()> {
    if fs::read(target)? == text.as_bytes() {
        Ok(())
    } else {
        Err(io::Error::other("it has changed since it was read"))
    }
}

fn replace(target: &Path, expected: &str, with: TempPath) -> io::Result<()> {
    refuse_change(target, expected)?;
    Ok(with.persist(target)?)
}

fn commit(staged: Vec<Staged<'_>>) -> Result<(), String> {
    let mut done = Vec::new();
    for Staged { old, text, target, next, backup } in staged {
        let Err(error) = replace(&target, old.text(), next) else {
            done.extend(backup.map(|backup| (old.name(), target, text, backup)));
            continue;
        };
        let mut message = cannot_write(old.name(), error);
        for (name, target, text, backup) in done {
            if let Err(error) = replace(&target, text, backup) {
                message += &format!("; {name} was already edited, and cannot be put back: {error}");
            }
        }
        return Err(message);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Writes three files, with `meddle` run on the last one before or after staging. Gives what the folder then holds.
    fn written(is_early: bool, meddle: fn(&Path)) -> (Result<(), String>, Vec<String>) {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["a.yaml", "b.yaml", "c.yaml"].map(|name| folder.path().join(name));
        for path in &paths {
            fs::write(path, "old").unwrap();
        }
        let documents = paths.each_ref().map(|path| Document::parse_named(path.to_str().unwrap(), "old"));
        if is_early {
            meddle(&paths[2]);
        }
        let result = stage(&Disk::around(&[]), &documents.each_ref().map(|old| (old, "new"))).and_then(|staged| {
            if !is_early {
                meddle(&paths[2]);
            }
            commit(staged)
        });
        let mut left: Vec<_> = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path()).collect();
        left.sort();
        (result, left.iter().map(|path| fs::read_to_string(path).unwrap()).collect())
    }

    #[test]
    fn files_are_written_all_or_none_and_nothing_is_left_beside_them() {
        assert_eq!(written(true, |_| {}), (Ok(()), vec!["new".to_owned(); 3]));
        for is_early in [true, false] {
            let (result, texts) = written(is_early, |path| fs::write(path, "theirs").unwrap());
            assert!(result.unwrap_err().ends_with("c.yaml: it has changed since it was read"));
            assert_eq!(texts, ["old", "old", "theirs"]);
            let (result, texts) = written(is_early, |path| fs::remove_file(path).unwrap());
            assert!(result.is_err());
            assert_eq!(texts, ["old", "old"]);
        }
    }
}
