//! Files and folders that the user chose, by way of `web/disk.ts`, and downloads.

use gloo_file::{Blob, ObjectUrl};
use js_sys::{Array, Promise, Uint8Array};
use leptos::prelude::document;
use mcpform_core::files::{MAX_FOLDER_FILES, is_candidate, is_skipped_folder};
use mcpform_core::read::{self, Decoded, ReadError};
use mcpform_yaml::MAX_BYTES;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, HtmlAnchorElement, HtmlInputElement};

use super::io_error;

/// A walk skips more than these. The others are read, since a definition may refer to a file in them.
pub fn is_unlisted_folder(name: &str) -> bool {
    is_skipped_folder(name) && !["build", "dist", "vendor"].contains(&name)
}

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Picked;
    /// Inside the chosen folder, or the name of a file that was chosen alone.
    #[wasm_bindgen(method, getter)]
    pub fn path(this: &Picked) -> String;
    /// Whether a `.gitignore` or `.ignore` in its folder lists it.
    #[wasm_bindgen(method, getter, js_name = isIgnored)]
    pub fn is_ignored(this: &Picked) -> bool;

    /// One chosen file or folder.
    pub type Choice;
    #[wasm_bindgen(method, getter)]
    pub fn name(this: &Choice) -> String;
    #[wasm_bindgen(method, getter, js_name = isFolder)]
    pub fn is_folder(this: &Choice) -> bool;
    #[wasm_bindgen(method, getter)]
    pub fn handle(this: &Choice) -> Option<Handle>;
    #[wasm_bindgen(method, js_name = list)]
    fn start_listing(this: &Choice, wants: &JsValue, most: usize) -> Promise;
    #[wasm_bindgen(method, js_name = find)]
    fn start_finding(this: &Choice, path: &str) -> Promise;

    /// A file or folder that can be read again, and written.
    #[derive(Clone, PartialEq)]
    pub type Handle;
    #[wasm_bindgen(method, js_name = isSameEntry)]
    fn is_same_entry(this: &Handle, other: &Handle) -> Promise;
}

#[wasm_bindgen(js_namespace = mcpform)]
extern "C" {
    #[wasm_bindgen(js_name = hasPickers)]
    pub fn has_pickers() -> bool;
    /// Each of these five promises a list for `choices`.
    pub fn pick(is_folder: bool) -> Promise;
    #[wasm_bindgen(js_name = sampleProject)]
    pub fn sample_project(name: &str) -> Promise;
    #[wasm_bindgen(js_name = fromDrop)]
    pub fn from_drop(data: &DataTransfer) -> Promise;
    #[wasm_bindgen(js_name = fromInput)]
    pub fn chosen_in(input: &HtmlInputElement) -> Promise;
    #[wasm_bindgen(js_name = chooseAgain)]
    pub fn choose_again(root: &Handle) -> Promise;
    #[wasm_bindgen(js_name = takeFiles)]
    pub fn from_input(input: &HtmlInputElement) -> Vec<Picked>;
    #[wasm_bindgen(js_name = choiceOf)]
    pub fn choice_of(root: &Handle) -> Choice;
    #[wasm_bindgen(js_name = pickTarget)]
    fn start_picking_target(name: &str) -> Promise;
    #[wasm_bindgen(js_name = permit)]
    fn start_permitting(root: &Handle, to_write: bool) -> Promise;
    #[wasm_bindgen(js_name = read)]
    fn start_reading(picked: &Picked, most_bytes: usize) -> Promise;
    #[wasm_bindgen(js_name = write)]
    fn start_writing(root: &Handle, path: &str, text: &str, seen: Option<Picked>) -> Promise;
}

async fn settled(promise: Promise) -> Result<JsValue, ReadError> {
    JsFuture::from(promise).await.map_err(io_error)
}

fn items<T: JsCast>(list: JsValue) -> Vec<T> {
    Array::from(&list).iter().map(JsCast::unchecked_into).collect()
}

fn optional<T: JsCast>(value: JsValue) -> Option<T> {
    (!value.is_undefined()).then(|| value.unchecked_into())
}

pub async fn choices(promised: Promise) -> Result<Vec<Choice>, ReadError> {
    settled(promised).await.map(items)
}

/// Asks where a new file is to go. `None` if the user cancels.
pub async fn pick_target(name: &str) -> Result<Option<Handle>, ReadError> {
    settled(start_picking_target(name)).await.map(optional)
}

impl Choice {
    /// The files worth reading. It stops soon after `MAX_FOLDER_FILES`.
    pub async fn list(&self) -> Result<Vec<Picked>, ReadError> {
        let wants = Closure::<dyn Fn(String, bool) -> bool>::new(|name: String, is_folder| {
            if is_folder { !is_unlisted_folder(&name) } else { is_candidate(&name) }
        });
        settled(self.start_listing(wants.as_ref(), MAX_FOLDER_FILES)).await.map(items)
    }

    pub async fn find(&self, path: &str) -> Result<Option<Picked>, ReadError> {
        settled(self.start_finding(path)).await.map(optional)
    }
}

impl Handle {
    pub async fn is_same(&self, other: &Self) -> bool {
        settled(self.is_same_entry(other)).await.is_ok_and(|answer| answer.is_truthy())
    }

    /// The browser asks the user only in answer to a click or a key.
    pub async fn permit_writing(&self) -> Result<(), ReadError> {
        settled(start_permitting(self, true)).await.map(drop)
    }

    /// Fails unless the disk still holds what was `seen` at that path.
    pub async fn write(&self, path: &str, text: &str, seen: Option<Picked>) -> Result<(), ReadError> {
        settled(start_writing(self, path, text, seen)).await.map(drop)
    }
}

impl Picked {
    pub async fn read(&self) -> Result<Decoded, ReadError> {
        let bytes: Option<Uint8Array> = settled(start_reading(self, MAX_BYTES)).await.map(optional)?;
        read::decode(&bytes.ok_or(ReadError::TooLarge)?.to_vec())
    }
}

pub fn download(name: &str, text: &str) {
    // With any other type, browsers add their own extension to the name.
    let url = ObjectUrl::from(Blob::new_with_options(text, Some("application/octet-stream")));
    if let Ok(link) = document().create_element("a").map(JsCast::unchecked_into::<HtmlAnchorElement>) {
        link.set_href(&url);
        link.set_download(name);
        link.click();
    }
    // The browser may first ask where to put it.
    super::after(60_000, move || drop(url)).forget();
}
