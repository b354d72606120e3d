//! Every way for a file to come in or go. None of them overwrites one that is open.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use leptos::prelude::*;
use mcpform_core::connect::explain_events;
use mcpform_core::files::{self, Files, Lookup, MAX_FOLDER_FILES};
use mcpform_core::import::{self, BLANK_AGENT};
use mcpform_core::kind::{self, FileKind};
use mcpform_core::text::{counted, shown, unique_name};
use mcpform_core::tool_list::ToolList;
use mcpform_core::{Context, Source, analyze, link};
use mcpform_yaml::{Document, Format};
use wasm_bindgen::{JsCast, JsValue};

use super::route::Route;
use super::{File, Project, app, examples, notices, saving};
use crate::browser::disk::{self, Picked};
use crate::browser::{self, reason};

/// A new file takes its path, and an open one that differs moves aside. One that is the same is kept, with its history.
fn place(project: &mut Project, new: File) -> u32 {
    if let Some(index) = project.files.iter().position(|file| file.path == new.path) {
        let old = &project.files[index];
        if old.document().text() == new.document().text() {
            saving::hand_over(new.id, old.id);
            return old.id;
        }
        let (stem, extension) = new.path.rsplit_once('.').unwrap_or((&new.path, old.document().format().extension()));
        let free = unique_name(&format!("{stem}.draft"), |stem| {
            project.files.iter().any(|file| file.path == format!("{stem}.{extension}"))
        });
        project.files[index].path = format!("{free}.{extension}");
        saving::forget(project.files[index].id);
        notices::tell(format!(
            "The earlier {} is still open, as {}.",
            shown(&new.path),
            shown(&project.files[index].path)
        ));
    }
    let id = new.id;
    project.files.push(new);
    id
}

/// Adds files, and shows the first agent among them.
pub fn open(files: Vec<File>) {
    let is_agent =
        |file: &File| FileKind::of(Source { path: &file.path, ..Source::lone(file.document()) }) == FileKind::Agent;
    if files.is_empty() {
        return;
    }
    let first = files.iter().position(is_agent).unwrap_or(0);
    app().update_project(|project| {
        // The example of a first visit is nobody's work.
        let (path, text) = examples::FIRST_VISIT.files[0];
        project.files.retain(|file| file.path != path || file.is_edited() || file.document().text() != text);
        let ids: Vec<u32> = files.into_iter().map(|file| place(project, file)).collect();
        project.current = ids[first];
    });
    Route::Overview.go();
}

fn open_under_free_name(stem: &str, document: Document) {
    let extension = document.format().extension();
    let is_taken =
        |stem: &str| app().project.read_untracked().files.iter().any(|file| file.path == format!("{stem}.{extension}"));
    open(vec![File::new(format!("{}.{extension}", unique_name(stem, is_taken)), document)]);
}

pub fn open_blank() {
    open_under_free_name("agent.new", Document::parse(BLANK_AGENT, Format::Yaml));
    Route::Agent.go();
}

fn within_limits(document: Document) -> Result<Document, String> {
    match document.error().filter(|error| error.over_limit) {
        Some(error) => Err(error.message.replacen("The", "the", 1)),
        None => Ok(document),
    }
}

/// Configs, events, tool lists and credentials are not documents, and each has a screen of its own.
fn is_diverted(name: &str, document: &Document) -> bool {
    let text = document.text();
    let root = document.root();
    let has = |key: &str| root.is_some_and(|root| root.get(key).is_some());
    let is_agent = has("name") && has("model");
    if !is_agent && import::is_foreign_config(text) {
        app().to_import.set(Some(text.to_owned()));
        Route::Import.go();
        return true;
    }
    if !is_agent && !has("tools") && explain_events(text, &Default::default()).is_ok() {
        app().events.set(text.to_owned());
        Route::Failures.go();
        return true;
    }
    if !is_agent && ToolList::is_reply(text) {
        notices::fail("That is a server's tool list. Attach it on that server's screen.".into());
        return true;
    }
    let has_credentials = !is_agent && !has("credentials") && text.contains("mcp_server_url");
    let is_listing = has_credentials && crate::screens::add_credentials(text, name, None).is_ok();
    if is_listing {
        Route::Vaults.go();
    }
    is_listing
}

pub fn open_pasted(text: String) {
    match within_limits(Document::parse_named("", text)) {
        Ok(document) if is_diverted("Vault", &document) => {}
        Ok(document) if document.root().is_some_and(|root| root.entries().len() + root.items().len() == 0) => {
            notices::fail("That is not an agent, a server or a toolset, so nothing was opened.".into());
        }
        Ok(document) => open_under_free_name("agent.pasted", document),
        Err(reason) => notices::fail(format!("That cannot be opened: {reason}.")),
    }
}

/// Opens the link in the address bar, if there is one, and takes it out so that a reload does not open it again.
pub fn open_link() {
    let hash = window().location().hash().unwrap_or_default();
    if !hash.starts_with(link::PREFIX) {
        return;
    }
    let _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some("#/")));
    let read = |(name, text): (String, String)| match within_limits(Document::parse_named(&name, text)) {
        Ok(document) => Ok(File::new(name, document)),
        Err(reason) => Err(format!("This link cannot be opened: {reason}.")),
    };
    link::decode(&hash).and_then(read).map_or_else(notices::fail, |file| open(vec![file]));
}

/// Shows the browser's picker: the one that allows saving back, where there is one.
pub fn choose(is_folder: bool) {
    if disk::has_pickers() {
        open_promised(disk::pick(is_folder));
    } else if let Some(input) = browser::element(if is_folder { "#folder-input" } else { "#file-input" }) {
        input.click();
    }
}

pub fn open_promised(picked: js_sys::Promise) {
    leptos::task::spawn_local(async move {
        match wasm_bindgen_futures::JsFuture::from(picked).await {
            Ok(list) => open_picked(js_sys::Array::from(&list).iter().map(JsCast::unchecked_into).collect()),
            Err(error) => notices::fail(format!("That cannot be opened: {}", reason(&error))),
        }
    });
}

pub fn open_picked(picked: Vec<Picked>) {
    if picked.len() > MAX_FOLDER_FILES {
        return notices::fail(format!(
            "That is more than the limit of {MAX_FOLDER_FILES} YAML, JSON and Markdown files. Choose a smaller folder."
        ));
    }
    leptos::task::spawn_local(async move {
        let listing: BTreeSet<String> = picked.iter().map(Picked::path).filter(|path| path.contains('/')).collect();
        let (mut named, mut in_folders, mut failure, mut was_utf16) = (Vec::new(), Vec::new(), None, false);
        for picked in &picked {
            let path = picked.path();
            let read = picked
                .read()
                .await
                .and_then(|read| Ok((within_limits(Document::parse_named(&path, read.text))?, read.is_utf16)));
            match read {
                Ok((document, _)) if !path.contains('/') && is_diverted(files::file_stem(&path), &document) => {}
                Ok((document, is_utf16)) => {
                    was_utf16 |= is_utf16 && !path.contains('/');
                    let file = File::new(path, document);
                    let group = if file.path.contains('/') { &mut in_folders } else { &mut named };
                    group.push((file, Some(picked.clone()).filter(|_| !is_utf16)));
                }
                Err(reason) if !path.contains('/') || path.contains("agent") => {
                    failure = Some(format!("{} cannot be opened: {reason}.", shown(&path)))
                }
                Err(_) => {}
            }
        }
        if !listing.is_empty() {
            let wanted = definitions(in_folders.iter().map(|(file, _)| file.clone()).collect(), &listing);
            in_folders.retain(|(file, _)| wanted.contains(&file.path));
            in_folders.sort_by(|a, b| a.0.path.cmp(&b.0.path));
            match in_folders.len() {
                0 => failure = failure.or(Some("There is no agent definition in that folder.".into())),
                count => {
                    notices::tell(format!("Opened {}. The file's name at the top lists them.", counted(count, "file")));
                    replace_listing(listing);
                }
            }
        }
        let remember = |(file, picked): (File, Option<Picked>)| {
            picked.into_iter().for_each(|picked| saving::remember(file.id, picked));
            file
        };
        open(named.into_iter().chain(in_folders).map(remember).collect());
        if was_utf16 {
            notices::tell("That file is UTF-16, which `ant` cannot read. Save gives you a copy in UTF-8.");
        }
        failure.into_iter().for_each(notices::fail);
    });
}

fn replace_listing(listing: BTreeSet<String>) {
    let top = |path: &str| path.split('/').next().map(str::to_owned);
    let folders: BTreeSet<_> = listing.iter().map(|path| top(path)).collect();
    app().update_project(|project| {
        project.listing = Arc::new(
            project.listing.iter().filter(|path| !folders.contains(&top(path))).cloned().chain(listing).collect(),
        )
    });
}

/// The definitions in a folder, and the files that they lead to.
fn definitions(files: Vec<File>, listing: &BTreeSet<String>) -> BTreeSet<String> {
    struct Recorder(Project, RefCell<BTreeSet<String>>);
    impl Files for Recorder {
        fn open(&self, path: &str) -> Lookup {
            self.1.borrow_mut().insert(path.to_owned());
            self.0.open(path)
        }

        fn list(&self, folder: &str) -> Result<Vec<String>, String> {
            self.0.list(folder)
        }

        fn folder_name(&self, path: &str) -> Option<String> {
            self.0.folder_name(path)
        }
    }
    let recorder = Recorder(Project { files, current: 0, listing: Arc::new(listing.clone()) }, RefCell::default());
    for file in &recorder.0.files {
        let source = Source { path: &file.path, document: file.document(), files: &recorder };
        if kind::is_definition(source) {
            recorder.1.borrow_mut().insert(file.path.clone());
            analyze(source, &Context::default());
        }
    }
    recorder.1.into_inner()
}

pub fn show(id: u32) {
    app().update_project(|project| project.current = id);
    Route::Overview.go();
}

pub fn close(id: u32) {
    let Some(file) = app().project.read_untracked().files.iter().find(|file| file.id == id).cloned() else { return };
    app().update_project(|project| {
        project.files.retain(|file| file.id != id);
        if project.files.is_empty() {
            project.files = examples::FIRST_VISIT.files();
        }
        project.current = project.current_file().id;
    });
    notices::offer_undo(format!("Closed {}.", shown(&file.path)), move || open(vec![file.clone()]));
}
