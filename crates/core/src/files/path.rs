//! Paths as text, with `/` on every platform.

use glob::{MatchOptions, Pattern};

pub(crate) fn is_glob(reference: &str) -> bool {
    reference.contains(['*', '?', '['])
}

pub(crate) fn is_url(reference: &str) -> bool {
    reference.starts_with("https://") || reference.starts_with("http://")
}

/// Folders that a walk passes over, as `ant apply` does.
pub fn is_skipped_folder(name: &str) -> bool {
    name.starts_with('.') || ["node_modules", "vendor", "dist", "build", "venv", "__pycache__"].contains(&name)
}

pub fn folder_of(path: &str) -> &str {
    path.rfind('/').map_or("", |slash| &path[..slash.max(1)])
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn file_stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Joins and resolves `.` and `..` by the letter, as Go's `filepath.Join` does.
pub fn join(folder: &str, relative: &str) -> String {
    let folder = if relative.starts_with('/') { "/" } else { folder };
    let mut joined = String::with_capacity(folder.len() + relative.len() + 1);
    joined.extend(folder.starts_with('/').then_some('/'));
    for part in folder.split(['/']).chain(relative.split(['/'])) {
        match part {
            "" | "." => {}
            ".." if !matches!(file_name(&joined), "" | "..") => joined.truncate(folder_of(&joined).len()),
            _ if matches!(joined.as_str(), "" | "/") => joined.push_str(part),
            _ => joined.extend(["/", part]),
        }
    }
    joined
}

/// The path itself, then each folder above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(folder_of(path)).filter(|folder| folder != path))
}

/// The way from a folder to a path, both from the same top.
pub fn relative(folder: &str, path: &str) -> String {
    let [from, to] = [folder, path].map(|path| path.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
    [&vec![".."; from.len() - shared], &to[shared..]].concat().join("/")
}

/// As in `.gitignore`: `*` stays within a folder, and `**` crosses any number.
pub(crate) const GLOB_OPTIONS: MatchOptions =
    MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: false };

/// A pattern that matches a folder selects all beneath it.
pub(crate) fn selects(pattern: &Pattern, path: &str) -> bool {
    ancestors(path).any(|part| !part.is_empty() && pattern.matches_with(part, GLOB_OPTIONS))
}

pub(crate) fn is_selected_by(pattern: &str, path: &str) -> bool {
    Pattern::new(pattern).is_ok_and(|pattern| selects(&pattern, path))
}
