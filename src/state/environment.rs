//! An open environment file that agents are checked against though nothing names it.

use leptos::prelude::*;
use mcpform_core::connect::Environment;
use mcpform_core::kind::FileKind;
use mcpform_core::{FileId, usage};

use super::{Snapshot, app};

fn read(snapshot: &Snapshot, file: &str) -> Option<Environment> {
    let document = &snapshot.analysis().project.files.get(file)?.reading.document;
    Some(Environment::read(file, document.text()).unwrap_or(Environment::Unreadable))
}

pub fn check_against(file: Option<FileId>) {
    app().inputs.write().facts.environment = file.as_ref().and_then(|file| read(&app().latest(), file));
    app().environment_file.set(file);
}

/// Keeps the given environment equal to its file, so that no verdict rests on a copy.
pub fn follow_file() {
    let (app, snapshot) = (app(), app().latest());
    // A draft keeps the networking and not its file, which is found again by that.
    if let Some(given) = &snapshot.analysis().inputs.facts.environment {
        let files =
            snapshot.analysis().project.files.iter().filter(|(_, member)| member.kind() == FileKind::Environment);
        app.environment_file
            .set(files.map(|(file, _)| file.clone()).find(|file| read(&snapshot, file).as_ref() == Some(given)));
    }
    Effect::new(move |_| {
        let Some(file) = app.environment_file.get() else { return };
        match read(&app.snapshot.get(), &file) {
            None => app.environment_file.set(None),
            found if found != app.inputs.read_untracked().facts.environment => {
                app.inputs.write().facts.environment = found
            }
            _ => {}
        }
    });
}

/// The file that the environment on show is read from.
pub fn file_of(snapshot: &Snapshot) -> Option<FileId> {
    let named = snapshot.run().and_then(|run| usage::environment_file(snapshot.analysis(), run));
    named.map(|document| FileId::of(document)).or_else(|| app().environment_file.get())
}
