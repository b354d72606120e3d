//! What surrounds every screen.

mod conflicts;
mod downloads;
mod drafts;
mod files;
mod header;
mod input;
mod navigation;
mod palette;
pub mod share;
mod source;
mod status;
mod unwritten;
mod waiting;
mod welcome;

use leptos::prelude::*;
use mcpform_core::export::generated_header;
use mcpform_core::text::{counted, shown};

use crate::browser::{self, editor};
use crate::later;
use crate::state::drafts::{Status, restore};
use crate::state::notices::{self, Notice};
use crate::state::{Snapshot, app, lacking_secrets, opening, picking, project};
use crate::widgets::{Tone, banner, button, each, live, named_button, nothing, prose, showing, tag, when};

const GUIDE: &str = "extras/guide.html";

/// Which dialogs are open.
#[derive(Clone, Copy, Default)]
pub struct Dialogs {
    is_listing_files: RwSignal<bool>,
    is_sharing: RwSignal<bool>,
    is_finding: RwSignal<bool>,
}

pub fn page() -> impl IntoView {
    let (app, open) = (restore(), Dialogs::default());
    later::load_all();
    later::retry_when_online();
    if let Some(starting) = browser::element("#starting") {
        starting.remove();
    }
    input::listen(open.is_finding);
    notices::withdraw_stale_offers();
    opening::open_link();
    crate::state::environment::follow_file();
    project::keep_in_step();
    let project = Memo::new(|_| project::on_show());
    let is_whole = move || project.read().is_some();
    // A screen's fields belong to one file, so it is made anew when either changes.
    let file = Memo::new(move |_| app.workspace.read().current);
    let subject = move || project.get().unwrap_or_else(|| file.get().to_string());
    let key = Memo::new(move |_| format!("{} {}", subject(), app.route.get().href()));
    let screen = each(move || vec![key.get()], move |_| crate::screens::screen(app.route.get_untracked()));
    let is_drawn = Memo::new(move |_| crate::screens::is_at_hand(app.route.get()) || later::loaded().is_some());
    Effect::new(move |previous: Option<String>| {
        let (key, is_drawn) = (key.get(), is_drawn.get());
        let previous = previous.unwrap_or_else(|| key.clone());
        if !is_drawn {
            return previous;
        }
        if previous != key {
            if let Some(main) = browser::element("main") {
                main.set_scroll_top(0);
            }
            browser::focus_screen();
        }
        browser::reveal("nav [aria-current]");
        key
    });
    view! {
        <div class="app" class:whole=is_whole>
            {header::header(open)} {navigation::navigation([palette::opener(open.is_finding), status::stage_switch()])}
            <main>{tag("div", "stack", [banners(), welcome::welcome(), screen])}</main>
            <aside aria-label="Source and its checks">{source::source()}{crate::screens::problems::pane()}</aside>
            <div class="notices" role="status">
                {live(move || app.notice.get().map_or_else(nothing, notice))}
            </div>
        </div>
        {later::view(move |later| (later.dialogs)(open))}
    }
}

pub fn dialogs(open: Dialogs) -> AnyView {
    let all = vec![
        crate::screens::dialogs(),
        files::dialog(open.is_listing_files),
        share::dialog(open.is_sharing),
        palette::palette(open.is_finding),
        downloads::dialog(),
        conflicts::dialog(),
    ];
    all.into_any()
}

pub fn later_banners() -> AnyView {
    vec![conflicts::reminder(), drafts::unsaved_elsewhere(), waiting::banners()].into_any()
}

fn notice(notice: Notice) -> AnyView {
    let dismiss = || {
        app().notice.set(None);
        browser::focus_if_lost();
    };
    let actions = notice.actions.into_iter().map(|(label, action)| {
        button("small", label, move || {
            dismiss();
            action();
        })
    });
    let children = [prose("p", "", &notice.text)].into_iter().chain(actions).chain([named_button(
        "quiet",
        "✕",
        "Dismiss".into(),
        dismiss,
    )]);
    tag("div", if notice.is_failure { "row error" } else { "row" }, children)
}

fn banners() -> AnyView {
    let error_line =
        |snapshot: &Snapshot| snapshot.live().error().map(|error| snapshot.live().lines().line(error.span.start));
    let syntax = showing(error_line, |line| {
        let Some(line) = line else { return nothing() };
        let show = button("small", "Show me", || {
            let snapshot = app().latest();
            if let Some(error) = snapshot.live().error() {
                editor::select(snapshot.live(), error.span);
            }
        });
        banner(
            Tone::Error,
            &format!(
                "Line {line} has a syntax error. The forms are locked, and do not follow the source, until it is mended."
            ),
            [show],
        )
    });
    let generated = showing(
        |snapshot| generated_header(snapshot.live()).map(shown),
        |header| {
            header.as_ref().map_or_else(nothing, |header| {
                banner(
                    Tone::Warning,
                    &format!("This file says {header}. Your edits may be overwritten, so change what it is made from."),
                    [],
                )
            })
        },
    );
    let lacking = showing(
        |snapshot| lacking_secrets(snapshot.live().text()),
        |count| {
            let sentence = format!(
                "This copy lacks {}, since drafts and links keep none. Open the original file again: your edits stay, and it is whole again.",
                counted(*count, "secret")
            );
            let open = || button("small", "Open it again", || picking::open_again(app().current_file().root()));
            if *count == 0 { nothing() } else { banner(Tone::Warning, &sentence, [open()]) }
        },
    );
    let status = Memo::new(|_| app().draft.get());
    let storage = live(move || match status.get() {
        Status::Failed(reason) => banner(
            Tone::Warning,
            &format!("{reason} You can go on editing, but no draft is kept: save or copy your work before you leave."),
            [],
        ),
        _ => nothing(),
    });
    let unloaded = when(later::has_failed, || {
        let sentence = "A part of the editor could not be fetched. Your edits are kept, and you can still copy the source. If trying again does not help, reload the page.";
        banner(Tone::Error, sentence, [button("small", "Try again", later::load_all)])
    });
    view! {
        <div class="stack banners" role="status">
            {unloaded}
            {syntax}
            {generated}
            {lacking}
            {storage}
            {later::view(|later| (later.banners)())}
        </div>
    }
    .into_any()
}
