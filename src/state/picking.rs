//! Files and folders from the user's disk, for the first time or again.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use mcpform_core::ReadError;
use mcpform_core::files::file_stem;
use mcpform_core::text::{counted, listed, shown};
use mcpform_yaml::Document;

use super::folders::Folder;
use super::opening::{self, within_limits};
use super::reuniting::{OnDisk, Reunion};
use super::workspace::top_folder;
use super::{File, Workspace, app, conflicts, notices, other_screens, places};
use crate::browser;
use crate::browser::disk::{self, Choice, Handle};

/// Shows the browser's picker: the one that allows saving back, where there is one.
pub fn choose(is_folder: bool) {
    if disk::has_pickers() {
        open_promised(disk::pick(is_folder));
    } else if let Some(input) = browser::element(if is_folder { "#folder-input" } else { "#file-input" }) {
        input.click();
    }
}

pub fn open_sample() {
    open_promised(disk::sample_project(super::sample::PROJECT));
}

/// Reads an open file or folder anew. Without a handle for it, the user has to choose it.
pub fn open_again(root: &str) {
    let Some(handle) = places::of(root) else {
        return choose(app().workspace.read_untracked().id_of(root).is_none());
    };
    open_promised(disk::choose_again(&handle));
}

pub fn open_promised(choices: js_sys::Promise) {
    app().chosen.write().push(choices);
}

/// Opens what is chosen from now on, and what was chosen before this code was fetched.
pub fn keep_opening() {
    Effect::new(|| {
        app().chosen.track();
        for choices in std::mem::take(&mut *app().chosen.write_untracked()) {
            spawn_local(async move { open(disk::choices(choices).await).await });
        }
    });
}

/// A chosen file or folder, read and about to join the workspace.
struct Arrival {
    root: String,
    handle: Option<Handle>,
    files: Vec<OnDisk>,
    /// `None` for a lone file.
    listing: Option<Vec<String>>,
}

/// All that there is to say about one choosing, since a notice replaces the one before.
#[derive(Default)]
struct Report {
    news: Vec<String>,
    failures: Vec<String>,
}

async fn open(choices: Result<Vec<Choice>, ReadError>) {
    let choices = match choices {
        Ok(choices) => choices,
        Err(reason) => return notices::fail(format!("That cannot be opened: {reason}.")),
    };
    let (waiting, mut report, mut arrivals) = (app().waiting.get_untracked(), Report::default(), Vec::new());
    for choice in &choices {
        let root = root_for(choice, &arrivals).await;
        let read = match choice.is_folder() {
            true => read_folder(choice, root, &mut report).await,
            false => read_file(choice, root, &mut report).await,
        };
        match read {
            Ok(arrival) => arrivals.extend(arrival),
            Err(reason) => report.failures.push(format!("{} cannot be opened: {reason}.", shown(&choice.name()))),
        }
    }
    if !arrivals.is_empty() {
        let mut reunion = Reunion::default();
        opening::arrive(|workspace| {
            let found = arrivals.into_iter().flat_map(|arrival| make_room(workspace, arrival, &mut report)).collect();
            reunion = Reunion::of(workspace, found);
            reunion.paths.clone()
        });
        report.news.extend(reunion.sentences());
        conflicts::raise(&reunion, false);
    }
    other_screens::show_first_after(&waiting);
    report.show();
}

impl Report {
    fn show(mut self) {
        const MAX_FAILURES: usize = 3;
        if self.failures.len() > MAX_FAILURES {
            let rest = self.failures.split_off(MAX_FAILURES).len();
            self.failures.push(format!("Nor can {}.", counted(rest, "other file")));
        }
        if !self.failures.is_empty() {
            notices::fail([self.failures, self.news].concat().join(" "));
        } else if !self.news.is_empty() {
            notices::tell(self.news.join(" "));
        }
    }
}

/// Its name, unless something else that is open has it. Only handles can tell, so without them a name is trusted.
async fn root_for(choice: &Choice, arrivals: &[Arrival]) -> String {
    let (name, handle) = (choice.name(), choice.handle());
    if let Some(root) = async { places::root_of(handle.as_ref()?).await }.await {
        return root;
    }
    let workspace = app().workspace.read_untracked();
    let is_arriving = |root: &str| arrivals.iter().any(|arrival| arrival.root == root);
    if is_arriving(&name) || (handle.is_some() && places::of(&name).is_some()) {
        let is_open = |root: &str| workspace.files.iter().any(|file| file.root() == root);
        return opening::free_path(&name, "", |root| is_arriving(root) || is_open(root));
    }
    name
}

async fn read_file(choice: &Choice, root: String, report: &mut Report) -> Result<Option<Arrival>, ReadError> {
    let Some(picked) = choice.list().await?.pop() else { return Ok(None) };
    let read = picked.read().await?;
    let document = within_limits(Document::parse_named(&root, read.text))?;
    if other_screens::take(&shown(&root), file_stem(&root), &document) {
        return Ok(None);
    }
    if root != choice.name() && places::of(&root).is_none() {
        report.news.push(format!("Another {} is open, so this one is named {}.", shown(&choice.name()), shown(&root)));
    }
    if read.is_utf16 {
        report.news.push("That file is UTF-16, which `ant` cannot read. Save gives you a copy in UTF-8.".to_owned());
    }
    let (handle, files) = (choice.handle().filter(|_| !read.is_utf16), vec![(root.clone(), Some(document.into()))]);
    Ok(Some(Arrival { root, handle, files, listing: None }))
}

async fn read_folder(choice: &Choice, root: String, report: &mut Report) -> Result<Option<Arrival>, ReadError> {
    let Folder { files, listing, analysis, failures } = Folder::read(choice, &root).await?;
    let passed_over = &analysis.project.passed_over;
    report.failures.extend(failures);
    let count = files.iter().filter(|(_, document)| document.is_some()).count();
    if count == 0 {
        report.failures.push("There is no agent definition in that folder.".to_owned());
    } else {
        report.news.push(format!("Opened {} in {}.", counted(count, "file"), shown(&root)));
    }
    if !passed_over.is_empty() {
        report.news.push(format!(
            "Passed over {} with only the look of a definition, such as {}.",
            counted(passed_over.len(), "file"),
            listed(passed_over.iter().take(3).map(|file| &**file), "and")
        ));
    }
    app().head_start.set_value(Some(analysis));
    Ok((count > 0).then(|| Arrival { root, handle: choice.handle(), files, listing: Some(listing) }))
}

fn make_room(workspace: &mut Workspace, arrival: Arrival, report: &mut Report) -> Vec<OnDisk> {
    let Arrival { root, handle, files, listing } = arrival;
    // What never came from disk only shares the name.
    let is_stranger = |file: &File| {
        let is_same = files.iter().flat_map(|(_, disk)| disk).any(|disk| disk.text() == file.document().text());
        file.path == root && (file.saved.is_none() || opening::is_first_example(file)) && !is_same
    };
    if workspace.files.iter().any(is_stranger) {
        report.news.push(opening::move_aside(workspace, &root));
    }
    places::set(&root, handle);
    if let Some(listing) = listing {
        let all = Arc::make_mut(&mut workspace.listing);
        all.retain(|path| top_folder(path) != root);
        all.extend(listing);
    }
    files
}
