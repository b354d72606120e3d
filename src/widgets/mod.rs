//! Small pieces of view. They take and return erased types, which keeps the download small.

pub mod choice;
pub mod dialog;
pub mod field;
pub mod hunks;
pub mod intake;
pub mod levels;
mod reactive;
pub mod remarks;
pub mod text_box;
pub mod users;

use leptos::prelude::*;
use mcpform_core::Severity;

use crate::state::notices;
use crate::state::route::Route;
pub use reactive::{each, each_index, following, live, showing, when};

/// How good or bad something is. Each has a sign as well as a colour.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Ok,
    Warning,
    Error,
    Note,
    Plain,
}

impl From<Severity> for Tone {
    fn from(severity: Severity) -> Self {
        [Self::Error, Self::Warning, Self::Note][severity as usize]
    }
}

impl Tone {
    pub fn class(self) -> &'static str {
        ["ok", "warning", "error", "note", ""][self as usize]
    }

    pub fn signed(self, text: &str) -> String {
        format!("{}{text}", ["✓ ", "▲ ", "✕ ", "", ""][self as usize])
    }
}

pub fn nothing() -> AnyView {
    ().into_any()
}

/// An element with a class and children. Every use shares one piece of code, where each `view!` would bring its own.
pub fn tag(name: &'static str, class: impl Into<String>, children: impl IntoIterator<Item = AnyView>) -> AnyView {
    fn build(name: &'static str, class: String, children: Vec<AnyView>) -> AnyView {
        leptos::html::custom(name)
            .attr("class", Some(class).filter(|class| !class.is_empty()))
            .child(children)
            .into_any()
    }
    build(name, class.into(), children.into_iter().collect())
}

pub fn text(text: impl Into<String>) -> AnyView {
    text.into().into_any()
}

/// An element that holds only text.
pub fn words(name: &'static str, class: &'static str, content: impl Into<String>) -> AnyView {
    tag(name, class, [text(content)])
}

/// An element for one of the core's sentences, in which backticks enclose code. It is never read as markup.
pub fn prose(name: &'static str, class: impl Into<String>, sentence: &str) -> AnyView {
    let piece = |(index, piece): (usize, &str)| if index % 2 == 1 { words("code", "", piece) } else { text(piece) };
    tag(name, class, sentence.split('`').enumerate().map(piece))
}

pub fn row(children: impl IntoIterator<Item = AnyView>) -> AnyView {
    tag("div", "row", children)
}

pub fn stack(children: impl IntoIterator<Item = AnyView>) -> AnyView {
    tag("div", "stack", children)
}

pub fn card(children: impl IntoIterator<Item = AnyView>) -> AnyView {
    tag("div", "card", children)
}

/// A row of a card, with its label.
pub fn keyed(key: impl Into<String>, children: impl IntoIterator<Item = AnyView>) -> AnyView {
    row([words("span", "key", key)].into_iter().chain(children))
}

pub fn section(title: &str, children: impl IntoIterator<Item = AnyView>) -> AnyView {
    tag("section", "", [prose("h2", "", title)].into_iter().chain(children))
}

pub fn heading(title: AnyView) -> AnyView {
    view! { <h1 tabindex="-1">{title}</h1> }.into_any()
}

/// A screen's title, and the line that says what it is for.
pub fn intro(title: &'static str, lede: &str) -> AnyView {
    tag("div", "", [heading(text(title)), prose("p", "lede", lede)])
}

pub fn pill(tone: Tone, label: &str) -> AnyView {
    tag("span", format!("pill {}", tone.class()), [text(tone.signed(label))])
}

pub fn banner(tone: Tone, sentence: &str, actions: impl IntoIterator<Item = AnyView>) -> AnyView {
    tag("div", format!("banner row {}", tone.class()), [prose("p", "grow", sentence)].into_iter().chain(actions))
}

pub fn sign(severity: Severity) -> AnyView {
    let class = format!("sign {}", severity.name());
    view! {
        <span class=class role="img" aria-label=severity.name()>
            {["✕", "▲", "●"][severity as usize]}
        </span>
    }
    .into_any()
}

pub fn link(class: &'static str, route: Route, children: impl IntoIterator<Item = AnyView>) -> AnyView {
    fn build(class: &'static str, href: String, children: Vec<AnyView>) -> AnyView {
        view! {
            <a class=class href=href>
                {children}
            </a>
        }
        .into_any()
    }
    build(class, route.href(), children.into_iter().collect())
}

pub fn button(class: &'static str, label: &str, action: impl Fn() + 'static) -> AnyView {
    build_button(class, None, prose("span", "", label), Box::new(action))
}

/// For a button whose label alone would not say what it acts on. `name` holds the label's words, for voice control.
pub fn named_button(class: &'static str, label: &str, name: String, action: impl Fn() + 'static) -> AnyView {
    build_button(class, Some(name), text(label), Box::new(action))
}

pub fn build_button(class: &'static str, name: Option<String>, content: AnyView, action: Box<dyn Fn()>) -> AnyView {
    view! {
        <button type="button" class=class aria-label=name on:click=move |_| action()>
            {content}
        </button>
    }
    .into_any()
}

pub fn checkbox(
    class: &'static str,
    label: AnyView,
    is_on: impl Fn() -> bool + Send + Sync + 'static,
    set: impl Fn(bool) + 'static,
) -> AnyView {
    fn build(class: &'static str, label: AnyView, is_on: Signal<bool>, set: Box<dyn Fn(bool)>) -> AnyView {
        // The box shows what is so, and a change may be refused or wait for an answer.
        let on_change = move |event: leptos::ev::Event| {
            set(event_target_checked(&event));
            event_target::<web_sys::HtmlInputElement>(&event)
                .set_checked(is_on.try_get_untracked().unwrap_or_default());
        };
        view! {
            <label class=class>
                <input type="checkbox" prop:checked=is_on on:change=on_change />
                {label}
            </label>
        }
        .into_any()
    }
    build(class, label, Signal::derive(is_on), Box::new(set))
}

pub fn fold(summary: &'static str, content: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    fn build(summary: &'static str, content: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
        // What is folded away costs nothing on each keystroke.
        let is_open = RwSignal::new(false);
        let body = live(move || if is_open.get() { content() } else { nothing() });
        view! {
            <details on:toggle=move |event| is_open.set(event_target::<web_sys::Element>(&event).has_attribute("open"))>
                <summary>{summary}</summary>
                {body}
            </details>
        }
        .into_any()
    }
    build(summary, Box::new(content))
}

/// Text to run or paste. `what` names it for the button.
pub fn snippet(what: &str, code: String) -> AnyView {
    // Laying out megabytes of text would freeze the page. The copy has it all.
    const MAX_SHOWN: usize = 20_000;
    let shown =
        code.char_indices().nth(MAX_SHOWN).map_or_else(|| code.clone(), |(at, _)| format!("{}\n…", &code[..at]));
    let copy = named_button("small", "Copy", format!("Copy {what}"), move || notices::copy(code.clone(), "Copied."));
    view! {
        <div class="snippet">
            <pre tabindex="0">{shown}</pre>
            {copy}
        </div>
    }
    .into_any()
}

/// The end of a long list. It presses itself as it scrolls into reach.
pub fn more_button(shown: RwSignal<usize>, step: usize) -> AnyView {
    let node = NodeRef::<leptos::html::Button>::new();
    node.on_load(|button| crate::browser::click_when_near(&button));
    view! {
        <button type="button" class="quiet" node_ref=node on:click=move |_| *shown.write() += step>
            "Show more"
        </button>
    }
    .into_any()
}
