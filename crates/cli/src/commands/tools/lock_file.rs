//! Reads `mcpform.lock` before a sync, and writes it afterwards.

use std::io::{self, Write};
use std::path::Path;

use mcpform_core::files::{self, Files, Lookup};
use mcpform_core::tool_lock::ToolLock;

use crate::project::Loaded;
use crate::{disk, writing};

/// An empty lock if there is no file. One that cannot be read stops the sync, which would replace it unreviewed.
pub fn read(loaded: &Loaded) -> Result<ToolLock, String> {
    let path = loaded.search.tool_lock_path();
    let reason = match (&loaded.analysis.project.pins, loaded.disk.open(&path)) {
        (Some(pins), _) => match &pins.lock {
            Ok(lock) => return Ok(lock.clone()),
            Err(error) => error.to_string(),
        },
        (None, Lookup::Missing) => return Ok(ToolLock::default()),
        _ => "it is not a readable file inside the repository".to_owned(),
    };
    Err(format!("{}. It is left as it is: mend it, or delete it to start anew", disk::cannot_read(&path, reason)))
}

pub fn write(loaded: &Loaded, text: &str) -> Result<(), String> {
    let path = loaded.search.tool_lock_path();
    match &loaded.analysis.project.pins {
        Some(pins) => writing::overwrite(&loaded.disk, &pins.document, text),
        None => create(&path, text).map_err(|error| format!("cannot write {path}: {error}")),
    }
}

/// In one step, and only if nothing has taken the name meanwhile.
fn create(path: &str, text: &str) -> io::Result<()> {
    // Opened as any new file is, so that the umask sets its mode.
    let folder = Path::new(".").join(files::folder_of(path));
    let mut temporary = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    temporary.write_all(text.as_bytes())?;
    temporary.as_file().sync_all()?;
    temporary.persist_noclobber(path)?;
    Ok(())
}
