//! The browser's own APIs, and the TypeScript in `web/`.

pub mod disk;
pub mod editor;
pub mod handles;
pub mod rescue;
pub mod storage;

use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = mcpform)]
extern "C" {
    #[wasm_bindgen(js_name = clickWhenNear)]
    pub fn click_when_near(button: &web_sys::HtmlElement);
    #[wasm_bindgen(js_name = scrollNear)]
    fn scroll_near(element: &web_sys::HtmlElement);
    #[wasm_bindgen(js_name = fetchExtra)]
    fn fetch_extra(name: &str) -> js_sys::Promise;
}

/// Listens on the window for as long as the page lives.
pub fn on<E: JsCast>(event: &'static str, handler: impl Fn(&E) + 'static) {
    let listener = move |event: &web_sys::Event| untrack(|| handler(event.unchecked_ref()));
    EventListener::new_with_options(&window(), event, EventListenerOptions::enable_prevent_default(), listener)
        .forget();
}

/// Dropping the timer cancels it.
pub fn after(millis: u32, action: impl FnOnce() + 'static) -> Timeout {
    let action: Box<dyn FnOnce()> = Box::new(action);
    Timeout::new(millis, move || untrack(action))
}

pub fn now_millis() -> i64 {
    js_sys::Date::now() as i64
}

/// What a rejected promise says.
fn reason(error: &JsValue) -> String {
    js_sys::Reflect::get(error, &"message".into()).ok().and_then(|message| message.as_string()).unwrap_or_default()
}

/// A rejection as a clause, for the end of a sentence.
fn io_error(error: JsValue) -> mcpform_core::ReadError {
    mcpform_core::ReadError::Io(reason(&error).trim_end_matches('.').to_owned())
}

/// The text of a file that `scripts/extras.ts` put beside the page.
pub async fn extra(name: &str) -> Result<String, mcpform_core::ReadError> {
    let text = wasm_bindgen_futures::JsFuture::from(fetch_extra(name)).await.map_err(io_error)?;
    Ok(text.as_string().unwrap_or_default())
}

/// Fails where the page is not served over HTTPS or from this machine.
pub async fn copy(text: &str) -> Result<(), String> {
    let clipboard = window().navigator().clipboard();
    if clipboard.is_undefined() {
        return Err("the browser allows it only over HTTPS".into());
    }
    wasm_bindgen_futures::JsFuture::from(clipboard.write_text(text)).await.map(drop).map_err(|error| reason(&error))
}

pub fn element(selector: &str) -> Option<web_sys::HtmlElement> {
    document().query_selector(selector).ok()??.dyn_into().ok()
}

/// Returns whether there is such an element.
pub fn focus_now(selector: &str) -> bool {
    element(selector).is_some_and(|element| element.focus().is_ok())
}

/// Moves the focus once the view has caught up.
pub fn focus(selector: &'static str) {
    let before = document().active_element();
    request_animation_frame(move || {
        // A quick user may have moved on already.
        let is_unmoved =
            document().active_element().is_none_or(|active| active.tag_name() == "BODY" || Some(active) == before);
        if is_unmoved {
            focus_now(selector);
        }
    });
}

/// After a change of screen: its first field if it asks for the focus, else its heading, which is then read out.
pub fn focus_screen() {
    request_animation_frame(|| {
        let is_taken =
            document().active_element().is_some_and(|active| matches!(active.closest("main, aside"), Ok(Some(_))));
        if !is_taken && !focus_now("main .starts-here input") {
            focus_now("h1");
        }
    });
}

/// For an action that removes its own button: without this, the keyboard would start again from the top.
pub fn focus_if_lost() {
    let in_problems =
        document().active_element().is_some_and(|active| matches!(active.closest(".problems"), Ok(Some(_))));
    request_animation_frame(move || {
        if document().active_element().is_none_or(|active| active.tag_name() == "BODY") {
            let options = web_sys::FocusOptions::new();
            options.set_prevent_scroll(true);
            if let Some(heading) = element(if in_problems { ".problems h2" } else { "h1" }) {
                let _ = heading.focus_with_options(&options);
            }
        }
    });
}

/// Scrolls no further than it must, once the view has caught up.
pub fn reveal(selector: &'static str) {
    request_animation_frame(move || {
        if let Some(element) = element(selector) {
            scroll_near(&element);
        }
    });
}
