//! Local storage, any use of which the browser may refuse.

use gloo_storage::{LocalStorage, SessionStorage, Storage as _};
use leptos::prelude::window;
use web_sys::Storage;

const DRAFT_PREFIX: &str = "mcpform.draft.";
/// In session storage: the draft that this tab shows.
pub const TAB_KEY: &str = "mcpform.tab";

/// gloo throws where storage is turned off, so that is asked first. A draft is JSON already, and goes in raw.
fn local() -> Option<Storage> {
    window().local_storage().ok()?.map(|_| LocalStorage::raw())
}

fn session() -> Option<Storage> {
    window().session_storage().ok()?.map(|_| SessionStorage::raw())
}

pub fn new_draft_key() -> String {
    format!("{DRAFT_PREFIX}{}-{}", super::now_millis(), (js_sys::Math::random() * 1e9) as u32)
}

pub fn draft_keys() -> Vec<String> {
    let Some(storage) = local() else { return Vec::new() };
    (0..LocalStorage::length())
        .filter_map(|index| storage.key(index).ok()?)
        .filter(|key| key.starts_with(DRAFT_PREFIX))
        .collect()
}

pub fn read(key: &str) -> Option<String> {
    local()?.get_item(key).ok()?
}

/// An error is a sentence for the user.
pub fn write(key: &str, value: &str) -> Result<(), &'static str> {
    local()
        .ok_or("This browser's storage is turned off.")?
        .set_item(key, value)
        .map_err(|_| "This browser's storage is full.")
}

pub fn remove(key: &str) {
    if local().is_some() {
        LocalStorage::delete(key);
    }
}

pub fn tab_draft() -> Option<String> {
    session()?.get_item(TAB_KEY).ok()?
}

pub fn set_tab_draft(key: Option<&str>) {
    let Some(storage) = session() else { return };
    let _ = match key {
        Some(key) => storage.set_item(TAB_KEY, key),
        None => storage.remove_item(TAB_KEY),
    };
}
