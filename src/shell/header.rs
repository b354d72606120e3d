use leptos::prelude::*;
use mcpform_core::files::file_name;
use mcpform_core::secrets;
use mcpform_core::text::counted;

use crate::browser::{self, disk, editor};
use crate::later;
use crate::state::drafts::Status;
use crate::state::route::Route;
use crate::state::{app, copies, lacking_secrets, opening, picking, places, project, saving, watch};
use crate::widgets::{build_button, button, following, live, tag, text, when, words};

const COPY: &str = "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3";
const EXPORT: &str = "M8 10V2M5 5l3-3 3 3M2.5 9v4.5h11V9";
const LINK: &str = "m6 10 4-4M7 4l1-1a3.5 3.5 0 0 1 5 5l-1 1M9 12l-1 1a3.5 3.5 0 0 1-5-5l1-1";

fn icon(outline: &'static str) -> AnyView {
    view! {
        <svg viewBox="0 0 16 16" aria-hidden="true">
            <path d=outline />
        </svg>
    }
    .into_any()
}

fn icon_button(label: &'static str, outline: &'static str, action: Box<dyn Fn()>) -> AnyView {
    view! {
        <button type="button" aria-label=label title=label on:click=move |_| action()>
            {icon(outline)}
        </button>
    }
    .into_any()
}

fn history_button(label: &'static str, arrow: &'static str, has_step: fn((bool, bool)) -> bool, take: fn()) -> AnyView {
    let history = app().history;
    view! {
        <button
            type="button"
            aria-label=label
            title=label
            data-repeats
            disabled=move || !has_step(history.get())
            on:click=move |_| take()
        >
            {icon(arrow)}
        </button>
    }
    .into_any()
}

/// The main button saves where the browser can write, and copies elsewhere.
fn copy_and_save() -> AnyView {
    let state = || {
        let (to_write, workspace) = (saving::to_write(), app().workspace.read());
        let current = workspace.current_file();
        let can_write = !to_write.is_empty() || places::is_writable(current.root()) || saving::needs_a_place(current);
        let is_only_current = to_write.iter().all(|file| file.id == current.id && file.inner_path().is_none());
        // With no one file on show, there is nothing to copy.
        (can_write || project::on_show().is_some(), if is_only_current { 0 } else { to_write.len() })
    };
    let state = Memo::new(move |_| state());
    let label = move || match state.get().1 {
        0 => text("Save"),
        count => tag("span", "", [text("Save"), words("span", "file-count", format!(" {}", counted(count, "file")))]),
    };
    following(
        move || state.get().0,
        move |can_write| {
            let (class, label) = (if *can_write { "primary" } else { "" }, live(label));
            let save = build_button(class, None, label, Box::new(|| later::run(|later| (later.save)())));
            match can_write {
                true => vec![icon_button("Copy source", COPY, Box::new(copies::copy_source)), save].into_any(),
                false => vec![save, button("primary", "Copy source", copies::copy_source)].into_any(),
            }
        },
    )
}

/// The folders give way first, so that the file's name stays in sight.
fn path_label(path: &str) -> AnyView {
    let (folders, name) = path.split_at(path.len() - file_name(path).len());
    tag("span", "path", [words("span", "folders", folders), words("span", "", name)])
}

pub fn header(super::Dialogs { is_listing_files, is_sharing, .. }: super::Dialogs) -> AnyView {
    let app = app();
    let path = watch(|snapshot| project::on_show().unwrap_or_else(|| snapshot.file.path.clone()));
    let left_out = watch(|snapshot| {
        let found = snapshot.problems().iter().filter(|problem| problem.rule.id == secrets::RULE_ID);
        found.count() + lacking_secrets(snapshot.live().text())
    });
    let draft = move || match left_out.get() {
        _ if app.draft.get() != Status::Kept => String::new(),
        0 => "Draft kept in this browser".to_owned(),
        count => format!("Draft kept, without {}", counted(count, "secret")),
    };
    let is_unsaved = watch(|snapshot| snapshot.file.is_unsaved() && project::on_show().is_none());
    let mark = when(
        move || is_unsaved.get(),
        || view! { <span class="unsaved" role="img" aria-label="unsaved"></span> }.into_any(),
    );
    Effect::new(move |_| document().set_title(&format!("{} · mcpform", path.get())));
    let on_files = |event: leptos::ev::Event| picking::open_promised(disk::chosen_in(&event_target(&event)));
    let folder_input = view! { <input id="folder-input" class="unseen" type="file" tabindex="-1" aria-label="Open folder" on:change=on_files /> };
    let help = view! { <a class="button" href=super::GUIDE target="_blank">"Help"</a> };
    let actions = [
        history_button("Undo", "M6 3 2.5 6.5 6 10M3 6.5h6.5a3.5 3.5 0 0 1 0 7H7", |steps| steps.0, editor::undo),
        history_button("Redo", "m10 3 3.5 3.5L10 10m3-3.5H6.5a3.5 3.5 0 0 0 0 7H9", |steps| steps.1, editor::redo),
        button("", "New", opening::open_blank),
        button("", "Open…", move || is_listing_files.set(true)),
        help.into_any(),
        icon_button("Share", LINK, Box::new(move || later::run(move |later| (later.share)(is_sharing)))),
        icon_button("Export…", EXPORT, Box::new(|| Route::Export.go())),
        copy_and_save(),
    ];
    view! {
        <header>
            {button("skip", "Skip to the form", || browser::focus("h1"))} <strong>"mcpform"</strong>
            <button
                type="button"
                class="mono switcher"
                aria-haspopup="dialog"
                title="Files and examples"
                on:click=move |_| is_listing_files.set(true)
            >
                {live(move || path_label(&path.read()))}
                {mark}
                <span aria-hidden="true">"▾"</span>
            </button>
            {super::status::status()}
            {super::unwritten::status()}
            <small class:lacking=move || { left_out.get() > 0 }>{draft}</small>
            <div class="actions">{actions}</div>
            <input
                id="file-input"
                class="unseen"
                type="file"
                multiple
                tabindex="-1"
                aria-label="Open file"
                on:change=on_files
            /> {folder_input.attr("webkitdirectory", true)}
        </header>
    }
    .into_any()
}
