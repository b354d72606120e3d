//! Links to the files that use something.

use leptos::prelude::*;
use mcpform_core::FileId;
use mcpform_core::files::file_stem;

use super::{nothing, tag, words};
use crate::state::opening;
use crate::state::route::Route;
use crate::state::workspace::short_path;

const MAX_LINKS: usize = 30;

pub fn file_link(file: &str, label: &str) -> AnyView {
    let own = file.to_owned();
    let open = move |event: leptos::ev::MouseEvent| {
        event.prevent_default();
        opening::show_path(&own);
        crate::browser::focus_if_lost();
    };
    view! {
        <a href=Route::Overview.href() title=short_path(file).to_owned() on:click=open>
            {label.to_owned()}
        </a>
    }
    .into_any()
}

/// Each goes by its short name, unless another has that too.
pub fn links(label: &'static str, files: &[FileId]) -> AnyView {
    let link = |file: &FileId| {
        let is_unique = files.iter().filter(|other| file_stem(other) == file_stem(file)).count() == 1;
        file_link(file, if is_unique { file_stem(file) } else { short_path(file) })
    };
    let more =
        (files.len() > MAX_LINKS).then(|| words("span", "muted", format!("and {} more", files.len() - MAX_LINKS)));
    let children =
        [words("span", "muted", label)].into_iter().chain(files.iter().take(MAX_LINKS).map(link)).chain(more);
    if files.is_empty() { nothing() } else { tag("div", "users", children) }
}

/// For a dialog, where a link would lead away from the question.
pub fn names(files: &[FileId]) -> AnyView {
    let names = mcpform_core::text::listed(files.iter().map(|file| file_stem(file)), "and");
    if files.is_empty() { nothing() } else { words("small", "", names.replace('`', "")) }
}
