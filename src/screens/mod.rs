mod add;
mod agent;
mod changes;
mod context;
mod export;
mod failures;
pub mod move_url;
mod overview;
mod preview;
pub mod problems;
mod project;
mod resource;
mod server;
mod tools;

use leptos::prelude::*;

use crate::later;
use crate::state::route::Route;
use crate::state::watch;
use crate::widgets::tag;

pub use server::copy as copy_server;

/// Whether a screen's code comes with the first download.
pub fn is_at_hand(route: Route) -> bool {
    matches!(route, Route::Overview | Route::Server(_))
}

pub fn screen(route: Route) -> AnyView {
    match route {
        Route::Overview => page(overview::screen()),
        Route::Server(index) => form(server::screen(index)),
        _ => later::view(move |later| (later.screen)(route)),
    }
}

pub fn later_screen(route: Route) -> AnyView {
    match route {
        Route::Overview | Route::Server(_) => screen(route),
        Route::Access => tag("div", "split", project::screen()),
        Route::Problems => page(problems::screen()),
        Route::Agent => form(agent::screen()),
        Route::Toolset(index) => form(server::lone_toolset(index)),
        Route::AddServer => form(add::screen()),
        Route::Import => form(add::import::screen()),
        Route::BuiltIn => form(tools::built_in::screen()),
        Route::Custom => form(tools::custom::screen()),
        Route::Vaults => page(context::vaults::screen().into_iter().chain([project::new_stage::offer()]).collect()),
        Route::Environment => page(context::environment::screen()),
        Route::Changes => tag("div", "split", changes::screen()),
        Route::Failures => page(failures::screen()),
        Route::Export => page(export::screen()),
    }
}

/// The parts of the first screens that come with the later ones.
#[derive(Clone, Copy)]
pub enum Section {
    Resource,
    SessionCommand,
    CheckCommand,
    NewCredential(usize),
}

pub fn section(section: Section) -> AnyView {
    match section {
        Section::Resource => resource::screen(),
        Section::SessionCommand => overview::commands::session(),
        Section::CheckCommand => overview::commands::check(),
        Section::NewCredential(index) => server::new_credential::command(index),
    }
}

/// They outlast the screen that opens them.
pub fn dialogs() -> AnyView {
    vec![preview::dialog(), move_url::dialog()].into_any()
}

fn page(parts: Vec<AnyView>) -> AnyView {
    tag("div", "screen", parts)
}

/// A screen that edits the file, and so is locked while the file does not parse.
fn form(parts: Vec<AnyView>) -> AnyView {
    let is_locked = watch(|snapshot| snapshot.live().error().is_some());
    view! {
        <fieldset class="screen" disabled=is_locked>
            {parts}
        </fieldset>
    }
    .into_any()
}
