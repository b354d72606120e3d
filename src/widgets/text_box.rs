//! Text boxes. One that has the focus owns its value: nothing writes to it, so the caret and input methods are left alone.

use std::sync::atomic::{AtomicU32, Ordering};

use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::{nothing, words};

/// How a text box looks.
#[derive(Clone, Copy, Default)]
pub struct Look {
    pub label: &'static str,
    pub is_code: bool,
    pub is_wide: bool,
    /// More than one makes it a text area.
    pub rows: u8,
    pub placeholder: &'static str,
    pub suggestions: &'static [&'static str],
}

impl Look {
    pub fn plain(label: &'static str) -> Self {
        Self { label, ..Self::default() }
    }

    pub fn code(label: &'static str) -> Self {
        Self { is_code: true, ..Self::plain(label) }
    }

    pub fn wide(self) -> Self {
        Self { is_wide: true, ..self }
    }

    pub fn rows(self, rows: u8) -> Self {
        Self { rows, ..self }
    }

    pub fn hint(self, placeholder: &'static str) -> Self {
        Self { placeholder, ..self }
    }
}

pub(super) fn new_id() -> String {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    format!("field-{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

pub(super) struct Binding {
    /// What to show, or `None` to leave the box as the user has it.
    pub value: Box<dyn Fn(bool) -> Option<String>>,
    pub on_input: Box<dyn Fn(String)>,
    pub on_blur: Box<dyn Fn(String)>,
    pub on_enter: Box<dyn Fn()>,
    pub is_invalid: Signal<bool>,
    /// Ctrl+Z goes to the document's history.
    pub edits_document: Signal<bool>,
    pub below: AnyView,
}

pub(super) fn text_box(look: Look, label: String, binding: Binding) -> AnyView {
    let Binding { value, on_input, on_blur, on_enter, is_invalid, edits_document, below } = binding;
    let id = new_id();
    let (remarks_id, list_id) = (format!("{id}-remarks"), format!("{id}-list"));
    let node = NodeRef::<leptos::html::Custom<&'static str>>::new();
    let has_focus = RwSignal::new(false);
    let key = || JsValue::from("value");
    Effect::new(move |_| {
        if let Some((element, value)) = node.get().zip(value(has_focus.get()))
            && js_sys::Reflect::get(&element, &key()).ok().and_then(|shown| shown.as_string()).as_ref() != Some(&value)
        {
            let _ = js_sys::Reflect::set(&element, &key(), &value.into());
        }
    });
    let input = leptos::html::custom(if look.rows > 1 { "textarea" } else { "input" })
        .id(id.clone())
        .attr("class", look.is_code.then_some("mono"))
        .attr("rows", (look.rows > 1).then(|| look.rows.to_string()))
        .attr("placeholder", look.placeholder)
        .attr("list", (!look.suggestions.is_empty()).then(|| list_id.clone()))
        .attr("autocomplete", "off")
        .attr("autocapitalize", "off")
        // Some spell checkers send the text to a server.
        .attr("spellcheck", "false")
        .attr("data-document", move || edits_document.get())
        .attr("aria-describedby", remarks_id.clone())
        .attr("aria-invalid", move || is_invalid.get().to_string())
        .node_ref(node)
        .on(leptos::ev::input, move |event| on_input(event_target_value(&event)))
        .on(leptos::ev::keydown, move |event| {
            if look.rows <= 1 && event.key() == "Enter" && !event.is_composing() {
                on_enter();
            }
        })
        .on(leptos::ev::focus, move |_| _ = has_focus.try_set(true))
        .on(leptos::ev::blur, move |event| {
            // Removing a focused box blurs it, after its signals are gone.
            if has_focus.try_set(false).is_none() {
                on_blur(event_target_value(&event));
            }
        });
    let options = look.suggestions.iter().map(|word| words("option", "", *word)).collect::<Vec<_>>();
    let list = (!options.is_empty()).then(|| view! { <datalist id=list_id>{options}</datalist> });
    let class = if look.is_wide { "field wide" } else { "field" };
    view! {
        <div class=class>
            <label for=id>{label}</label>
            {input}
            {list}
            <div id=remarks_id>{below}</div>
        </div>
    }
    .into_any()
}

/// A box for something that is not in the document.
pub fn input(look: Look, value: impl Fn() -> String + 'static, set: impl Fn(String) + 'static) -> AnyView {
    labelled_input(look, look.label.to_owned(), Box::new(value), Box::new(set), nothing())
}

pub fn labelled_input(
    look: Look,
    label: String,
    value: Box<dyn Fn() -> String>,
    on_input: Box<dyn Fn(String)>,
    below: AnyView,
) -> AnyView {
    // What was typed here is not written back, even if it was stored in another form.
    let is_own_change = StoredValue::new(false);
    let value = Box::new(move |has_focus: bool| {
        let value = value();
        let is_typing = is_own_change.try_update_value(std::mem::take) == Some(true) && has_focus;
        (!is_typing).then_some(value)
    });
    let on_input = Box::new(move |text| {
        is_own_change.set_value(true);
        on_input(text);
    });
    text_box(
        look,
        label,
        Binding {
            value,
            on_input,
            on_blur: Box::new(drop),
            on_enter: Box::new(|| {}),
            is_invalid: false.into(),
            edits_document: false.into(),
            below,
        },
    )
}

pub fn signal_input(look: Look, signal: RwSignal<String>) -> AnyView {
    input(look, move || signal.get(), move |text| signal.set(text))
}
