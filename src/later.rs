//! What the first paint does not need. The site that ships has it in a second module, which is fetched right afterwards.
//!
//! Code lands in that module if it is reached only through `Later`.

use std::cell::RefCell;

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::browser::{self, editor};
use crate::state::route::Route;
use crate::state::{app, opening, other_drafts, picking, saving};
use crate::widgets::{live, nothing};
use crate::{screens, shell};

pub struct Later {
    pub screen: fn(Route) -> AnyView,
    pub dialogs: fn(shell::Dialogs) -> AnyView,
    pub section: fn(screens::Section) -> AnyView,
    pub banners: fn() -> AnyView,
    start: fn(),
    pub open_pasted: fn(String),
    pub paste_over_all: fn(String),
    pub save: fn(),
    pub share: fn(RwSignal<bool>),
    pub copy_server: fn(usize, mcpform_yaml::Format),
}

fn all() -> &'static Later {
    &Later {
        screen: screens::later_screen,
        dialogs: shell::dialogs,
        section: screens::section,
        banners: shell::later_banners,
        start: || {
            picking::keep_opening();
            other_drafts::keep_looking();
        },
        open_pasted: opening::open_pasted,
        paste_over_all: crate::state::editing::replace_all,
        save: saving::save,
        share: shell::share::start,
        copy_server: screens::copy_server,
    }
}

#[cfg(feature = "split")]
#[allow(unsafe_code, reason = "the macro imports the function from the other module")]
mod second_module {
    #[wasm_split_helpers::wasm_split(later, fallible)]
    pub fn fetch() -> Result<&'static super::Later, wasm_split_helpers::SplitLoaderError> {
        Ok(super::all())
    }
}

#[cfg(feature = "split")]
async fn fetch() -> Option<&'static Later> {
    second_module::fetch().await.ok()
}

#[cfg(not(feature = "split"))]
async fn fetch() -> Option<&'static Later> {
    Some(all())
}

type Action = Box<dyn FnOnce(&Later)>;

thread_local! {
    static LATER: ArcRwSignal<Option<&'static Later>> = ArcRwSignal::default();
    static HAS_FAILED: ArcRwSignal<bool> = ArcRwSignal::default();
    static WAITING: RefCell<Vec<Action>> = RefCell::default();
}

/// Tracked.
pub fn loaded() -> Option<&'static Later> {
    LATER.with(Get::get)
}

/// Whether this or the source pane could not be fetched. Tracked.
pub fn has_failed() -> bool {
    HAS_FAILED.with(Get::get)
}

fn set_failed(has_failed: bool) {
    HAS_FAILED.with(|signal| signal.set(has_failed));
}

async fn load() {
    let found = fetch().await;
    // What could not be done now must not happen by surprise after a later try.
    let waiting = WAITING.take();
    let Some(found) = found else { return set_failed(true) };
    if untrack(loaded).is_none() {
        LATER.with(|later| later.set(Some(found)));
        (found.start)();
    }
    for action in waiting {
        action(found);
    }
}

/// The source pane comes first, unless the screen on show has to wait for the rest.
pub fn load_all() {
    set_failed(false);
    if !screens::is_at_hand(app().route.get_untracked()) {
        spawn_local(load());
    }
    let pane = editor::load();
    spawn_local(async {
        if wasm_bindgen_futures::JsFuture::from(pane).await.is_err() {
            set_failed(true);
        }
        load().await;
    });
}

/// Now, or as soon as the code is there.
pub fn run(action: impl FnOnce(&Later) + 'static) {
    match untrack(loaded) {
        Some(later) => action(later),
        None => {
            WAITING.with_borrow_mut(|waiting| waiting.push(Box::new(action)));
            spawn_local(load());
        }
    }
}

/// Empty until the code is there.
pub fn view(draw: impl Fn(&Later) -> AnyView + Send + Sync + 'static) -> AnyView {
    live(move || loaded().map_or_else(nothing, |later| untrack(|| draw(later))))
}

pub fn section(section: screens::Section) -> AnyView {
    view(move |later| (later.section)(section))
}

pub fn retry_when_online() {
    browser::on("online", |_: &web_sys::Event| {
        if has_failed() {
            load_all();
        }
    });
}
