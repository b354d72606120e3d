//! Text fields. One that has the focus owns its value: nothing writes to it, so the caret and input methods are left alone.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use leptos::prelude::*;
use mcpform_core::Severity;
use mcpform_core::commands::Change;
use mcpform_core::model::Text;
use mcpform_yaml::Path;
use wasm_bindgen::JsValue;

use super::{each, live, nothing, prose, remarks, showing, tag, words};
use crate::state::editing::{self, Typing};
use crate::state::{Snapshot, app, notices, watch};

type Reader<T> = Arc<dyn Fn(&Snapshot) -> T + Send + Sync>;
type Writer<T> = Arc<dyn Fn(&Snapshot, &str) -> Result<T, String> + Send + Sync>;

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

fn new_id() -> String {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    format!("field-{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

struct Binding {
    /// What to show, or `None` to leave the box as the user has it.
    value: Box<dyn Fn(bool) -> Option<String>>,
    on_input: Box<dyn Fn(String)>,
    on_blur: Box<dyn Fn(String)>,
    is_invalid: Signal<bool>,
    /// Ctrl+Z goes to the document's history.
    edits_document: bool,
    below: AnyView,
}

fn text_box(look: Look, label: String, binding: Binding) -> AnyView {
    let Binding { value, on_input, on_blur, is_invalid, edits_document, below } = binding;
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
        .attr("data-document", edits_document)
        .attr("aria-describedby", remarks_id.clone())
        .attr("aria-invalid", move || is_invalid.get().to_string())
        .node_ref(node)
        .on(leptos::ev::input, move |event| on_input(event_target_value(&event)))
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
    view! { <div class=class><label for=id>{label}</label>{input}{list}<div id=remarks_id>{below}</div></div> }
        .into_any()
}

/// A box for something that is not in the document.
pub fn input(look: Look, value: impl Fn() -> String + 'static, set: impl Fn(String) + 'static) -> AnyView {
    labelled_input(look, look.label.to_owned(), Box::new(value), Box::new(set))
}

pub fn labelled_input(
    look: Look,
    label: String,
    value: Box<dyn Fn() -> String>,
    on_input: Box<dyn Fn(String)>,
) -> AnyView {
    // What was typed here is not written back, even if it was stored in another form.
    let is_own_change = StoredValue::new(false);
    let value = Box::new(move |has_focus: bool| {
        Some(value()).filter(|_| !(is_own_change.try_update_value(std::mem::take) == Some(true) && has_focus))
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
            is_invalid: false.into(),
            edits_document: false,
            below: nothing(),
        },
    )
}

pub fn signal_input(look: Look, signal: RwSignal<String>) -> AnyView {
    input(look, move || signal.get(), move |text| signal.set(text))
}

/// A field of the document.
#[derive(Clone)]
pub struct Field {
    look: Look,
    path: Reader<Option<Path>>,
    read: Reader<Text>,
    write: Writer<Change>,
    settle: Option<Writer<()>>,
}

impl Field {
    /// The text at a path. Its problems are shown under it.
    pub fn at(look: Look, path: impl Fn(&Snapshot) -> Option<Path> + Send + Sync + 'static) -> Self {
        Self::at_shared(look, Arc::new(path))
    }

    fn at_shared(look: Look, path: Reader<Option<Path>>) -> Self {
        let (to_read, to_write) = (path.clone(), path.clone());
        let read: Reader<Text> =
            Arc::new(move |now| to_read(now).map(|path| Text::at(now.document(), &path)).unwrap_or_default());
        let write: Writer<Change> =
            Arc::new(move |now, text| Ok(Change::set(to_write(now).ok_or("This is no longer in the file.")?, text)));
        Self { look, path, read, write, settle: None }
    }

    pub fn reads(self, read: impl Fn(&Snapshot) -> Text + Send + Sync + 'static) -> Self {
        Self { read: Arc::new(read), ..self }
    }

    pub fn writes(self, write: impl Fn(&Snapshot, &str) -> Result<Change, String> + Send + Sync + 'static) -> Self {
        Self { write: Arc::new(write), ..self }
    }

    /// A check on the value that is left when the focus goes. If it fails, the typing is taken back.
    pub fn settles(self, settle: impl Fn(&Snapshot, &str) -> Result<(), String> + Send + Sync + 'static) -> Self {
        Self { settle: Some(Arc::new(settle)), ..self }
    }

    pub fn view(self) -> AnyView {
        self.or_as_written(Self::editable)
    }

    /// A choice among words. The empty one stands for a value that is not set.
    pub fn select(self, unset: &'static str, choices: &'static [&'static str]) -> AnyView {
        self.or_as_written(move |field| {
            let (read, write, id) = (field.read.clone(), field.write.clone(), new_id());
            let value = watch(move |now| read(now).or_empty().to_owned());
            let options = live(move || {
                let current = value.get();
                let foreign = Some(current.as_str()).filter(|word| !word.is_empty() && !choices.contains(word));
                let option = |word: &str| view! { <option value=word.to_owned() prop:selected=word == current>{if word.is_empty() { unset } else { word }.to_owned()}</option> };
                [""].into_iter().chain(choices.iter().copied()).chain(foreign).map(option).collect::<Vec<_>>().into_any()
            });
            let choose = move |event: leptos::ev::Event| {
                if !editing::perform(|now| write(now, &event_target_value(&event))) {
                    event_target::<web_sys::HtmlSelectElement>(&event).set_value(&value.get_untracked());
                }
            };
            view! { <div class="field"><label for=id.clone()>{field.look.label}</label><select id=id on:change=choose>{options}</select>{field.remarks()}</div> }.into_any()
        })
    }

    fn remarks(&self) -> AnyView {
        let path = self.path.clone();
        remarks::beneath(move |now| path(now), &[])
    }

    /// A value that the control cannot hold is shown as it is written.
    fn or_as_written(self, control: impl Fn(Self) -> AnyView + Send + Sync + 'static) -> AnyView {
        let read = self.read.clone();
        let is_other = watch(move |now| matches!(read(now), Text::Other(_)));
        each(
            move || vec![is_other.get().to_string()],
            move |_| if is_other.get_untracked() { self.as_written() } else { control(self.clone()) },
        )
    }

    fn as_written(&self) -> AnyView {
        let read = self.read.clone();
        let value = showing(
            move |now| read(now),
            |value| {
                if let Text::Other(written) = value {
                    prose(
                        "p",
                        "banner note",
                        &format!("{} is left as it is. Edit it in the source.", mcpform_core::text::shown(written)),
                    )
                } else {
                    nothing()
                }
            },
        );
        tag("div", "field wide", [words("span", "label", self.look.label), value, self.remarks()])
    }

    fn editable(self) -> AnyView {
        let below_remarks = self.remarks();
        let Self { look, path, read, write, settle } = self;
        let typing = StoredValue::new(None::<Typing>);
        let refusal = RwSignal::new(None::<String>);
        let (to_show, to_compare) = (read.clone(), read);
        let value = move |has_focus: bool| {
            let now = app().snapshot.get();
            let is_typing = typing.with_value(|typing| typing.as_ref().is_some_and(Typing::is_current));
            let is_refused = refusal.read_untracked().is_some();
            if is_refused && !is_typing {
                refusal.set(None);
            }
            // What could not be written stays in the box, with the reason, so that it can be mended.
            (!(is_typing && (has_focus || is_refused))).then(|| to_show(&now).or_empty().to_owned())
        };
        let on_input = move |text: String| {
            let mut session = typing.get_value().filter(Typing::is_current).unwrap_or_else(Typing::start);
            let base = session.base.clone();
            let change = if to_compare(&base).or_empty() == text { Ok(Change::NONE) } else { write(&base, &text) };
            refusal.set(session.write(change).err());
            typing.set_value(Some(session));
        };
        let on_blur = move |text: String| {
            let session =
                typing.try_update_value(|typing| typing.take_if(|_| refusal.read_untracked().is_none())).flatten();
            if let Some((mut session, settle)) = session.filter(Typing::is_current).zip(settle.as_ref())
                && let Err(reason) = settle(&session.base, &text)
            {
                let _ = session.write(Ok(Change::NONE));
                notices::fail(reason);
            }
        };
        let has_error = watch(move |now| now.worst_at(path(now)) == Some(Severity::Error));
        let below = tag(
            "div",
            "",
            [
                live(move || refusal.get().map_or_else(nothing, |reason| prose("p", "remark error", &reason))),
                below_remarks,
            ],
        );
        let is_invalid = Signal::derive(move || has_error.get() || refusal.read().is_some());
        let binding = Binding {
            value: Box::new(value),
            on_input: Box::new(on_input),
            on_blur: Box::new(on_blur),
            is_invalid,
            edits_document: true,
            below,
        };
        text_box(look, look.label.to_owned(), binding)
    }
}
