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
    pub look_for_other_drafts: fn(),
    pub open_chosen: fn(js_sys::Promise),
    pub open_again: fn(&str),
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
        look_for_other_drafts: other_drafts::look,
        open_chosen: picking::open_chosen,
        open_again: picking::open_again,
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

#[derive(Clone, Copy, Default)]
pub struct Loading {
    later: RwSignal<Option<&'static Later>>,
    /// Whether this or the source pane could not be fetched.
    pub has_failed: RwSignal<bool>,
}

impl Loading {
    /// Tracked.
    pub fn is_done(self) -> bool {
        self.later.read().is_some()
    }
}

type Action = Box<dyn FnOnce(&Later)>;

thread_local! {
    static WAITING: RefCell<Vec<Action>> = RefCell::default();
}

async fn load() {
    let (Loading { later, has_failed }, found) = (app().loading, fetch().await);
    // What could not be done now must not happen by surprise after a later try.
    let waiting = WAITING.take();
    let Some(found) = found else { return has_failed.set(true) };
    if later.get_untracked().is_none() {
        later.set(Some(found));
        (found.look_for_other_drafts)();
    }
    waiting.into_iter().for_each(|action| action(found));
}

/// The source pane comes first, unless the screen on show has to wait for the rest.
pub fn load_all() {
    app().loading.has_failed.set(false);
    if !screens::is_at_hand(app().route.get_untracked()) {
        spawn_local(load());
    }
    let pane = editor::load();
    spawn_local(async {
        if wasm_bindgen_futures::JsFuture::from(pane).await.is_err() {
            app().loading.has_failed.set(true);
        }
        load().await;
    });
}

/// Now, or as soon as the code is there.
pub fn run(action: impl FnOnce(&Later) + 'static) {
    match app().loading.later.get_untracked() {
        Some(later) => action(later),
        None => {
            WAITING.with_borrow_mut(|waiting| waiting.push(Box::new(action)));
            spawn_local(load());
        }
    }
}

/// Empty until the code is there.
pub fn view(draw: impl Fn(&Later) -> AnyView + Send + Sync + 'static) -> AnyView {
    live(move || app().loading.later.get().map_or_else(nothing, |later| untrack(|| draw(later))))
}

pub fn section(section: screens::Section) -> AnyView {
    view(move |later| (later.section)(section))
}

pub fn retry_when_online() {
    browser::on("online", |_: &web_sys::Event| {
        if app().loading.has_failed.get_untracked() {
            load_all();
        }
    });
}
