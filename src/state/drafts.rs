//! Keeps the workspace in the browser. Each tab writes only over what it has itself read or written.

use std::cell::RefCell;
use std::collections::BTreeSet;

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use leptos::task::spawn_local;
use mcpform_core::ReadError;
use mcpform_core::draft::{Draft, DraftFile, Redacted, VERSION};
use mcpform_yaml::Document;
use web_sys::Event;

use super::places::{self, Places};
use super::{App, File, app, examples, notices, other_drafts};
use crate::browser::{self, handles, storage};

const PAUSE_MILLIS: u32 = 300;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Status {
    #[default]
    NotKept,
    Kept,
    Failed(&'static str),
}

/// A draft in storage.
#[derive(Clone, PartialEq)]
pub struct Stored {
    pub key: String,
    pub json: String,
    pub draft: Result<Draft, ReadError>,
}

#[derive(Default)]
struct Slot {
    key: String,
    /// What this tab last saw under its key.
    json: Option<String>,
    /// The handles that are stored under its key.
    places: Places,
    /// As `Draft::seen`.
    seen: BTreeSet<String>,
    is_stale: bool,
    /// The user has asked to forget everything, and the page is on its way out.
    is_forgotten: bool,
    timer: Option<Timeout>,
}

thread_local! {
    static SLOT: RefCell<Slot> = RefCell::default();
}

/// The newest first.
fn stored(is_wanted: impl Fn(&String) -> bool) -> Vec<Stored> {
    let read = |key: String| storage::read(&key).map(|json| Stored { draft: Draft::from_json(&json), key, json });
    let mut all: Vec<Stored> = storage::draft_keys().into_iter().filter(is_wanted).filter_map(read).collect();
    all.sort_unstable_by_key(|stored| stored.draft.as_ref().map_or(0, |draft| -draft.saved_at));
    all
}

pub fn others() -> Vec<Stored> {
    stored(|key| SLOT.with_borrow(|slot| slot.key != *key))
}

pub(super) fn file_of(stored: DraftFile) -> File {
    let first = Document::parse_named(&stored.path, stored.opened.as_ref().unwrap_or(&stored.text).text());
    let file = if stored.is_new { File::unsaved(stored.path, first) } else { File::new(stored.path, first) };
    File { unwritten: stored.unwritten, ..file.with_text(stored.text.text()) }
}

fn fingerprints(draft: &Draft) -> impl Iterator<Item = String> {
    draft.files.iter().filter(|file| file.is_unsaved()).map(DraftFile::fingerprint)
}

/// Starts the workspace from this tab's draft, else the newest, else the first example.
pub fn restore() -> App {
    let all = stored(|_| true);
    let own = storage::tab_draft();
    let readable = || all.iter().filter_map(|stored| Some((stored, stored.draft.as_ref().ok()?)));
    // An empty name asks for a fresh start.
    let chosen = readable()
        .find(|(stored, _)| Some(&stored.key) == own.as_ref())
        .or_else(|| readable().next().filter(|_| own.as_deref() != Some("")));
    let app = match chosen {
        Some((stored, draft)) => {
            // What this tab starts with is no news to it, should another tab go on holding the same.
            let elsewhere = readable().flat_map(|(_, other)| fingerprints(other));
            let seen = elsewhere.filter(|one| draft.seen.contains(one)).chain(fingerprints(draft)).collect();
            SLOT.set(Slot { key: stored.key.clone(), json: Some(stored.json.clone()), seen, ..Slot::default() });
            storage::set_tab_draft(Some(&stored.key));
            let Draft { files, current, folder_listing, inputs, .. } = draft.clone();
            let app = App::start(files.into_iter().map(file_of).collect(), current, folder_listing, inputs.into());
            app.draft.set(Status::Kept);
            spawn_local(restore_places(stored.key.clone()));
            app
        }
        None => {
            SLOT.set(Slot { key: storage::new_draft_key(), ..Slot::default() });
            App::start(examples::FIRST_VISIT.files(), 0, Default::default(), Default::default())
        }
    };
    if readable().count() < all.len() {
        notices::fail("A stored draft cannot be read. It is kept, and you can download it from the list of files.");
    }
    keep_saving(app);
    app
}

async fn restore_places(key: String) {
    let loaded = handles::load(&key).await;
    SLOT.with_borrow_mut(|slot| slot.places = if slot.key == key { loaded.clone() } else { Places::new() });
    for (root, handle) in loaded.into_iter().filter(|(root, _)| places::of(root).is_none()) {
        if app().workspace.read_untracked().files.iter().any(|file| file.root() == root) {
            places::set(&root, Some(handle));
        }
    }
}

fn keep_saving(app: App) {
    // Immediate, so that a change made while starting, such as opening a link, is not mistaken for the start itself.
    let is_started = std::sync::atomic::AtomicBool::new(false);
    ImmediateEffect::new_scoped(move || {
        app.workspace.track();
        app.inputs.track();
        if is_started.swap(true, std::sync::atomic::Ordering::Relaxed) {
            flush_soon();
        }
    });
    // A page that is closing can still write its draft, but has no time left to store handles.
    Effect::new(move || {
        app.saving.places.track();
        SLOT.with_borrow_mut(|slot| {
            if slot.is_stale && !slot.is_forgotten && storage::read(&slot.key) == slot.json {
                store_places(slot);
            }
        });
    });
    for event in ["pagehide", "visibilitychange", "storage"] {
        browser::on(event, |_: &Event| flush());
    }
    browser::on("beforeunload", move |event: &Event| {
        flush();
        let has_failed = matches!(app.draft.get_untracked(), Status::Failed(_));
        let is_at_risk =
            |file: &File| file.has_unsaved_secret() || (has_failed && (file.is_unsaved() || file.has_work()));
        if !SLOT.with_borrow(|slot| slot.is_forgotten) && app.workspace.read_untracked().files.iter().any(is_at_risk) {
            event.prevent_default();
        }
    });
}

fn flush_soon() {
    let timer = Some(browser::after(PAUSE_MILLIS, flush));
    SLOT.with_borrow_mut(|slot| (slot.is_stale, slot.timer) = (true, timer));
}

/// Leaves storage with this tab's work in it, whatever another tab has done there.
fn flush() {
    SLOT.with_borrow_mut(|slot| {
        if slot.is_forgotten {
            return;
        }
        if std::mem::take(&mut slot.is_stale) {
            return write(slot, serialized(&slot.seen));
        }
        let found = storage::read(&slot.key);
        let Some(json) = slot.json.clone().filter(|json| found.as_ref() != Some(json)) else { return };
        let has_work = app().workspace.read_untracked().files.iter().any(|file| file.is_unsaved() || file.has_work());
        if found.is_some() || has_work {
            write(slot, json);
        } else {
            (slot.json, slot.places) = (None, Places::new());
            app().draft.set(Status::NotKept);
            notices::fail("Another tab deleted this tab's draft. Your next change here starts a new one.");
        }
    });
}

fn write(slot: &mut Slot, json: String) {
    let found = storage::read(&slot.key);
    // Another tab has taken over this draft or deleted it, so this tab's version moves to a new one.
    if found != slot.json {
        (slot.key, slot.json, slot.places) = (storage::new_draft_key(), None, Places::new());
    }
    let written = storage::write(&slot.key, &json);
    if written.is_ok() {
        slot.json = Some(json);
        storage::set_tab_draft(Some(&slot.key));
        store_places(slot);
    }
    app().draft.set(written.map_or_else(Status::Failed, |()| Status::Kept));
}

fn store_places(slot: &mut Slot) {
    let places = app().saving.places.get_untracked();
    if places != slot.places {
        handles::store(&slot.key, &places);
        slot.places = places;
    }
}

fn serialized(seen: &BTreeSet<String>) -> String {
    let workspace = app().workspace.read_untracked();
    let file = |file: &File| DraftFile {
        path: file.path.clone(),
        text: match file.live.redacted() {
            text if text.text() != file.document().text() && file.is_edited() => {
                Redacted::edited(file.document(), &file.opened.document)
            }
            text => text,
        },
        opened: file.is_edited().then(|| file.opened.redacted()),
        is_new: file.saved.is_none(),
        unwritten: file.unwritten.clone(),
    };
    let draft = Draft {
        version: VERSION,
        saved_at: browser::now_millis(),
        files: workspace.files.iter().map(file).collect(),
        current: workspace.files.iter().position(|file| file.id == workspace.current).unwrap_or(0),
        folder_listing: (*workspace.listing).clone(),
        seen: seen.clone(),
        inputs: app().inputs.get_untracked().into(),
    };
    let urls: Vec<&str> =
        workspace.files.iter().flat_map(|file| file.last_good.server_urls()).map(String::as_str).collect();
    draft.to_json(&urls)
}

pub(super) fn has_seen(file: &DraftFile) -> bool {
    SLOT.with_borrow(|slot| slot.seen.contains(&file.fingerprint()))
}

pub(super) fn note_seen(files: &[DraftFile]) {
    SLOT.with_borrow_mut(|slot| slot.seen.extend(files.iter().map(DraftFile::fingerprint)));
    // That alone must not make an untouched page the newest draft.
    if app().draft.get_untracked() == Status::Kept {
        flush_soon();
    }
}

fn reload() {
    let _ = window().location().set_hash("");
    let _ = window().location().reload();
}

pub fn switch_to(key: &str) {
    flush();
    storage::set_tab_draft(Some(key));
    reload();
}

pub fn delete(key: String) {
    storage::remove(&key);
    other_drafts::look();
    spawn_local(async move { handles::forget(Some(&key)).await });
}

pub fn forget_everything() {
    SLOT.set(Slot { is_forgotten: true, ..Slot::default() });
    spawn_local(async {
        // The handles go first: a tab that is still open stores its own again when it sees its draft go.
        handles::forget(None).await;
        for key in &storage::draft_keys() {
            storage::remove(key);
        }
        storage::set_tab_draft(None);
        reload();
    });
}
