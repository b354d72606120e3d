//! Unsaved changes as a patch or as files, for when the page cannot write them.

use leptos::prelude::*;
use mcpform_core::text::{counted, distinct, shown};

use crate::browser::{self, disk};
use crate::state::workspace::top_folder;
use crate::state::{File, app, copies, saving};
use crate::widgets::{
    self, button, card, each, following, named_button, nothing, prose, row, snippet, stack, tag, when, words,
};

pub fn dialog() -> AnyView {
    widgets::dialog::dialog("Download your changes", app().saving.is_downloading, || {
        let why = match disk::has_pickers() {
            true => "The page cannot write these files, so they stay as they are until you apply a download.",
            false => "This browser cannot write to your files, so they stay as they are until you apply a download.",
        };
        let folders = || {
            let unsaved = saving::unsaved();
            distinct(unsaved.iter().map(|file| top_folder(&file.path))).into_iter().map(str::to_owned).collect()
        };
        vec![
            when(|| !saving::unsaved().is_empty(), move || words("p", "", why)),
            each(folders, |name: &String| folder(name)),
            when(|| saving::unsaved().is_empty(), || words("p", "", "Everything is saved.")),
        ]
    })
}

fn folder(name: &str) -> AnyView {
    let name = StoredValue::new(name.to_owned());
    let files = move || {
        let mut unsaved = saving::unsaved();
        unsaved.retain(|file| top_folder(&file.path) == *name.read_value());
        unsaved
    };
    let rows = each(
        move || files().iter().map(|file| file.id).collect(),
        move |id| files().iter().find(|file| file.id == *id).map_or_else(nothing, file_row),
    );
    let mark = move || {
        copies::mark_downloads_saved(&name.get_value());
        browser::focus("dialog[open] button");
    };
    let done = following(
        move || files().iter().filter(|file| file.downloaded.is_some()).count(),
        move |count| match count {
            0 => nothing(),
            _ => row([
                words("small", "grow", "The page cannot see your disk, so tell it when you have applied the download."),
                button("", &format!("Mark {} as saved", counted(*count, "file")), mark),
            ]),
        },
    );
    if name.read_value().is_empty() {
        return stack([card([rows]), done]);
    }
    let folder = name.get_value();
    stack([
        row([
            prose("p", "grow", &format!("One patch has all the changes. Apply it in {}:", shown(&folder))),
            button("primary", "Download the patch", move || app().download_patch(&name.get_value())),
        ]),
        snippet("the command", format!("git apply ~/Downloads/{}", copies::patch_name(&folder))),
        words("p", "", "Or take the files one by one:"),
        card([rows]),
        done,
    ])
}

fn file_row(file: &File) -> AnyView {
    let id = file.id;
    row([
        tag("code", "grow", [widgets::text(file.inner_path().unwrap_or(&file.path))]),
        words("small", "", if file.saved.is_none() { "new" } else { "" }),
        named_button("quiet", "Download", format!("Download {}", file.path), move || copies::download(id)),
    ])
}
