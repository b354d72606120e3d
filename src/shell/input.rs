//! Keys, pastes and drops that apply to the whole page.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DragEvent, Event, KeyboardEvent};

use crate::browser::{disk, editor, on};
use crate::later;
use crate::state::{opening, picking, route};

fn is_within(event: &Event, selector: &str) -> bool {
    event
        .target()
        .and_then(|target| target.dyn_into::<web_sys::Element>().ok())
        .is_some_and(|element| matches!(element.closest(selector), Ok(Some(_))))
}

const TEXT_BOXES: &str = ".cm-editor, textarea, input:not([type=radio], [type=checkbox], [type=file])";

pub fn listen(is_finding: RwSignal<bool>) {
    on("keydown", move |event: &KeyboardEvent| {
        if !(event.ctrl_key() || event.meta_key()) || event.alt_key() || event.is_composing() {
            return;
        }
        let has_own_history = is_within(event, TEXT_BOXES) && !is_within(event, "[data-document]");
        match (event.key().to_ascii_lowercase().as_str(), event.shift_key()) {
            ("s", false) => later::run(|later| (later.save)()),
            ("k", false) => is_finding.set(true),
            ("z", false) if !has_own_history => editor::undo(),
            ("z", true) | ("y", false) if !has_own_history => editor::redo(),
            _ => return,
        }
        event.prevent_default();
    });
    on("paste", |event: &ClipboardEvent| {
        let text = event.clipboard_data().and_then(|data| data.get_data("text/plain").ok());
        if let Some(text) =
            text.filter(|text| !text.trim().is_empty() && !event.default_prevented() && !is_within(event, TEXT_BOXES))
        {
            later::run(move |later| (later.open_pasted)(text));
        }
    });
    let dragged_files = |event: &DragEvent| {
        event
            .data_transfer()
            .filter(|data| data.types().includes(&"Files".into(), 0))
            .inspect(|_| event.prevent_default())
    };
    on("dragover", move |event| {
        dragged_files(event);
    });
    on("drop", move |event| {
        if let Some(data) = dragged_files(event) {
            picking::open_promised(disk::from_drop(&data));
        }
    });
    route::claim_entry();
    on("popstate", |_: &Event| {
        opening::open_link();
        route::follow_history();
    });
}
