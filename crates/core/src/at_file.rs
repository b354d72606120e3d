//! Values such as `@./prompt.md`, which `ant` replaces by a file's text on standard input, and nothing else does.

use crate::Source;
use crate::files::Lookup;

/// What follows the `@`, if it could be a file's name.
fn path(value: &str) -> Option<&str> {
    let rest =
        value.strip_prefix('@').filter(|rest| (1..512).contains(&rest.len()) && !rest.trim_end().contains('\n'))?;
    Some(rest.trim_prefix("file://"))
}

/// Whether a value is plainly a path, rather than prose that starts with a mention.
pub(crate) fn is_path(value: &str) -> bool {
    let is_marked = value.starts_with("@./") || value.starts_with("@../") || value.starts_with("@file://");
    is_marked || path(value).is_some_and(|path| path.contains(['.', '/']) && !path.trim_end().contains(' '))
}

/// The text of the file that a value names, looked for beside the file that holds it.
pub(crate) fn text(source: Source<'_>, value: &str) -> Option<String> {
    match source.files.open(&source.resolve(path(value)?)) {
        Lookup::File(document) => Some(document.text().trim_start_matches('\u{feff}').to_owned()),
        _ => None,
    }
}
