//! Keeps the vaults and values that were entered in the page, as a stage of the project.

use leptos::prelude::*;
use mcpform_core::export::stage::NewStage;
use mcpform_core::files::{self, SETTINGS_FILE};
use mcpform_core::text::{listed, shown};
use mcpform_yaml::Document;

use crate::state::workspace::short_path;
use crate::state::{File, app, notices, project, reuniting};
use crate::widgets::text_box::{Look, signal_input};
use crate::widgets::{button, live, prose, section, tag, when, words};

fn save(name: &str) -> Result<(), String> {
    let (before, mut workspace) = (app().latest(), app().workspace.get_untracked());
    let (folder, inputs) = (before.project().unwrap_or_default(), app().inputs.get_untracked());
    let path = files::join(folder, SETTINGS_FILE);
    let settings = workspace.files.iter().find(|file| file.path == path).cloned();
    let is_taken = |inner: &str| {
        let path = files::join(folder, inner);
        workspace.id_of(&path).is_some() || workspace.listing.contains(&path)
    };
    let old_text = settings.as_ref().map_or("", |settings| settings.document().text());
    let environment = app().environment_file.get_untracked().filter(|file| before.is_in_folder(file));
    let stage = NewStage::of(name.trim(), old_text, &inputs.facts, environment.as_deref().map(short_path), is_taken)
        .map_err(|refusal| refusal.to_string())?;
    let new_settings = settings.is_none().then(|| (SETTINGS_FILE.to_owned(), stage.settings.clone()));
    for (inner, text) in stage.files.into_iter().chain(new_settings) {
        let path = files::join(folder, &inner);
        workspace.files.push(File::unsaved(path.clone(), Document::parse_named(&path, text)));
    }
    if let Some(file) = settings {
        reuniting::put(&mut workspace, file.with_text(&stage.settings));
    }
    let (earlier, earlier_environment) = (app().workspace.get_untracked(), app().environment_file.get_untracked());
    app().update_workspace(|current| *current = workspace);
    let kept = listed(stage.rest.variables.keys().map(String::as_str), "and");
    let kept = if kept.is_empty() { kept } else { format!(" It lacks {kept}, which may be secret.") };
    app().environment_file.set(None);
    app().inputs.write().facts = stage.rest;
    project::choose_stage(Some(name.trim().to_owned()));
    notices::offer_undo(format!("Added the stage {}. Save writes its files.{kept}", shown(name.trim())), move || {
        app().update_workspace(|current| *current = earlier.clone());
        app().inputs.set(inputs.clone());
        app().environment_file.set(earlier_environment.clone());
    });
    Ok(())
}

pub fn offer() -> AnyView {
    let is_offered = || app().snapshot.read().project().is_some() && NewStage::has_content(&app().inputs.read().facts);
    when(is_offered, || {
        let (name, failure) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
        let submit = move || _ = failure.try_set(save(&name.get_untracked()).err().unwrap_or_default());
        let lede = "The vaults and values that you entered are only in this browser. As a stage they are files of the project, so CI checks against them too. No secret is written.";
        let alert = view! { <div role="alert">{live(move || prose("p", "remark error", &failure.read()))}</div> };
        let fields =
            [signal_input(Look::plain("Stage name").hint("prod"), name), button("", "Save as a stage", submit)];
        section("Keep as a stage", [words("p", "muted", lede), tag("div", "fields", fields), alert.into_any()])
    })
}
