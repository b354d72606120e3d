use std::sync::Arc;

use leptos::prelude::*;

use super::{named_button, row, stack, when, words};
use crate::browser;
use crate::state::notices::Action;

/// A modal dialog. Its content is made anew each time that it opens.
pub fn dialog(
    title: &'static str,
    is_open: RwSignal<bool>,
    content: impl Fn() -> Vec<AnyView> + Send + Sync + 'static,
) -> AnyView {
    modal(title, "Close the list", is_open.into(), move || is_open.set(false), content)
}

/// `dialog`, for one that is open while something else is so.
pub fn modal(
    title: &'static str,
    close_label: &'static str,
    is_open: Signal<bool>,
    close: impl Fn() + Send + Sync + 'static,
    content: impl Fn() -> Vec<AnyView> + Send + Sync + 'static,
) -> AnyView {
    build(title, close_label, is_open, Arc::new(close), Box::new(content))
}

fn build(
    title: &'static str,
    close_label: &'static str,
    is_open: Signal<bool>,
    close: Action,
    content: Box<dyn Fn() -> Vec<AnyView> + Send + Sync>,
) -> AnyView {
    let node = NodeRef::<leptos::html::Dialog>::new();
    let close = StoredValue::new(close);
    let close = move || close.get_value()();
    Effect::new(move |_| match node.get() {
        Some(dialog) if is_open.get() => request_animation_frame(move || {
            let _ = dialog.show_modal();
            browser::focus_now("dialog[open] .starts-here input");
        }),
        Some(dialog) => dialog.close(),
        None => {}
    });
    let on_backdrop = move |event: leptos::ev::MouseEvent| {
        if event_target::<web_sys::Element>(&event).tag_name() == "DIALOG" {
            close();
        }
    };
    let body = move || {
        let close = named_button("quiet", "✕", close_label.into(), close);
        stack([row([words("h2", "grow", title), close])].into_iter().chain(content()))
    };
    view! {
        <dialog aria-label=title node_ref=node on:close=move |_| close() on:click=on_backdrop>
            {when(move || is_open.get(), body)}
        </dialog>
    }
    .into_any()
}
