//! The choice of what to compare with.

use leptos::prelude::*;
use mcpform_core::text::{distinct, shown};
use mcpform_yaml::Document;

use super::baseline::Baseline;
use crate::browser::disk;
use crate::state::folders::Folder;
use crate::state::workspace::{OpenFiles, top_folder};
use crate::state::{Shared, app, notices};
use crate::widgets::intake::intake;
use crate::widgets::text_box::Look;
use crate::widgets::{button, nothing, prose, row, stack};

const MAX_OPEN: usize = 30;

fn folder_chooser(baseline: RwSignal<Baseline>) -> AnyView {
    let on_folder = move |event: leptos::ev::Event| {
        let choices = disk::choices(disk::chosen_in(&event_target(&event)));
        leptos::task::spawn_local(async move {
            for choice in choices.await.unwrap_or_default() {
                // Under a name that no open folder has.
                match Folder::read(&choice, ":other").await {
                    Ok(Folder { failures, .. }) if !failures.is_empty() => notices::fail(&failures[0]),
                    Ok(Folder { files, listing, .. }) => {
                        let paths = std::collections::BTreeSet::from_iter(listing);
                        let files = OpenFiles::new(files.iter().flat_map(|(_, document)| document), paths.into());
                        baseline.try_set(Baseline::Folder(
                            format!("the folder {}", shown(&choice.name())),
                            Shared::new(files),
                        ));
                    }
                    Err(reason) => notices::fail(format!("That cannot be opened: {reason}.")),
                }
            }
        });
    };
    let input = view! { <input type="file" class="unseen" on:change=on_folder /> };
    view! { <label class="button">"Choose a folder…"{input.attr("webkitdirectory", true)}</label> }.into_any()
}

pub fn choice(baseline: RwSignal<Baseline>) -> AnyView {
    let (snapshot, workspace) = (app().latest(), app().workspace.read_untracked());
    let offer = |label: String, other: Baseline| button("small", &label, move || baseline.set(other.clone()));
    let folders = distinct(workspace.listing.iter().map(|path| top_folder(path))).into_iter();
    let folders = folders.filter(|folder| snapshot.project().is_some_and(|own| own != *folder)).map(|folder| {
        offer(
            shown(folder),
            Baseline::Folder(format!("the folder {}", shown(folder)), Shared::new(workspace.live_folder(folder))),
        )
    });
    let kind_of = |path: &str| snapshot.analysis().project.files.get(path).map(|member| member.reading.kind);
    let files = workspace
        .files
        .iter()
        .filter(|file| file.id != snapshot.file.id && kind_of(&file.path) == Some(snapshot.kind()));
    let files = files
        .take(MAX_OPEN)
        .map(|file| offer(shown(&file.path), Baseline::File(shown(&file.path), Shared(file.document().clone()))));
    let take = move |name: &str, text: &str| {
        let name = if name.is_empty() { "the pasted version".to_owned() } else { shown(name) };
        baseline.set(Baseline::File(name, Shared::new(Document::parse_named("", text))));
        Ok(())
    };
    let whole = match snapshot.project() {
        Some(_) => row([prose("span", "", "The whole project, with")]
            .into_iter()
            .chain(folders)
            .chain([folder_chooser(baseline)])),
        None => nothing(),
    };
    let lead = prose("span", "", &format!("{} alone, with", shown(&snapshot.file.path)));
    stack([whole, row([lead].into_iter().chain(files)), intake(Look::code("The version before"), "Compare", take)])
}
