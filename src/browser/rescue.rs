//! Hands the user's text to plain JavaScript if this code panics.

use std::cell::RefCell;
use std::sync::Arc;

use mcpform_yaml::Document;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = mcpform, js_name = showRescue)]
    fn show_rescue(files: &str, tab_key: &str);
    #[wasm_bindgen(js_namespace = console, js_name = error)]
    fn log_error(message: &str);
}

thread_local! {
    /// Apart from the signals, which a panic may leave locked.
    static FILES: RefCell<Vec<Arc<Document>>> = const { RefCell::new(Vec::new()) };
}

pub fn keep(files: Vec<Arc<Document>>) {
    FILES.set(files);
}

pub fn install() {
    std::panic::set_hook(Box::new(|info| {
        // The message is left out: it may quote the user's text, secrets included.
        log_error(&format!("mcpform panicked at {}", info.location().map_or_default(ToString::to_string)));
        let files: serde_json::Value =
            FILES.take().iter().map(|document| vec![document.name(), document.text()]).collect();
        show_rescue(&files.to_string(), super::storage::TAB_KEY);
    }));
}
