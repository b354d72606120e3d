//! The ways to open something, and the list of open files.

use std::collections::HashMap;

use leptos::prelude::*;
use mcpform_core::text::shown;

use crate::state::workspace::{Analyzed, top_folder};
use crate::state::{File, Shared, app, bearing_on, examples, notices, opening, picking, places};
use crate::widgets::intake::intake;
use crate::widgets::remarks::verdict;
use crate::widgets::text_box::Look;
use crate::widgets::{
    self, Tone, build_button, button, card, each, fold, more_button, named_button, nothing, pill, row, tag, when, words,
};

const PAGE: usize = 30;

pub fn dialog(is_open: RwSignal<bool>) -> AnyView {
    widgets::dialog::dialog("Files", is_open, move || content(move || is_open.set(false)))
}

fn content(close: impl Fn() + Copy + Send + Sync + 'static) -> Vec<AnyView> {
    let closing = move |action: Box<dyn Fn()>| {
        move || {
            close();
            action();
        }
    };
    let count = RwSignal::new(PAGE);
    let analyses = StoredValue::new(HashMap::new());
    let files = each(
        move || {
            let (workspace, count) = (app().workspace.read(), count.get());
            let listed = workspace.files.iter().enumerate().filter(|(index, file)| *index < count || file.is_unsaved());
            listed.map(|(_, file)| file.id).collect()
        },
        move |id| {
            app()
                .workspace
                .read_untracked()
                .files
                .iter()
                .find(|file| file.id == *id)
                .map_or_else(nothing, |file| file_row(file, verdict_of(file, analyses), close))
        },
    );
    let more = when(move || app().workspace.read().files.len() > count.get(), move || more_button(count, PAGE));
    let paste = move || {
        intake(Look::code("An agent, a server or a toolset"), "Open as a new file", move |_, text| {
            close();
            opening::open_pasted(text.to_owned());
            Ok(())
        })
    };
    let examples = examples::ALL
        .iter()
        .map(|example| button("", example.title, closing(Box::new(|| opening::open(example.files())))));
    let root = app().current_file().root().to_owned();
    let again = places::of(&root).map(|_| {
        button("quiet", &format!("Read {} again", shown(&root)), closing(Box::new(move || picking::open_again(&root))))
    });
    vec![
        row([
            button("", "Open files…", closing(Box::new(|| picking::choose(false)))),
            button("", "Open a folder…", closing(Box::new(|| picking::choose(true)))),
            again.unwrap_or_else(nothing),
        ]),
        words("small", "", "You can also drop files on the page, or paste anywhere outside a field."),
        fold("Paste text", paste),
        card([files, more]),
        words("h2", "", "Examples"),
        row([button("", "A whole project", closing(Box::new(picking::open_sample)))].into_iter().chain(examples)),
        super::drafts::list(),
    ]
}

/// Each folder has its own settings, so each is analyzed once by itself.
fn verdict_of(file: &File, analyses: StoredValue<HashMap<String, Shared<Analyzed>>>) -> (Tone, String) {
    let (latest, folder) = (app().latest(), top_folder(&file.path));
    let analyze = || {
        let mut inputs = app().inputs.get_untracked();
        inputs.facts.now = latest.analysis().inputs.facts.now;
        match folder == top_folder(&latest.file.path) {
            true => latest.analyzed.clone(),
            false => Shared::new(app().workspace.read_untracked().analyze(&file.path, &inputs, latest.analysis())),
        }
    };
    let analyzed = analyses.write_value().entry(folder.to_owned()).or_insert_with(analyze).clone();
    verdict(bearing_on(&analyzed.analysis, &file.path).map(|finding| &**finding))
}

fn file_row(file: &File, (tone, words_of_verdict): (Tone, String), close: impl Fn() + Copy + 'static) -> AnyView {
    let (id, is_current) = (file.id, app().workspace.read_untracked().current == file.id);
    let show = move || {
        close();
        opening::show(id);
    };
    let question = file.has_work().then(|| format!("Close {}? It has edits that are not saved.", file.path));
    let remove = move || {
        if question.as_ref().is_none_or(|question| gloo_dialogs::confirm(question)) {
            close();
            opening::close(id);
        }
    };
    let own = file.clone();
    let rename = move || {
        close();
        let name = gloo_dialogs::prompt("Name of the new file", Some(own.inner_path().unwrap_or(&own.path)));
        if let Some(Err(reason)) = name.map(|name| opening::rename(&own, &name)) {
            notices::fail(reason);
        }
    };
    let can_rename = file.saved.is_none() && (file.inner_path().is_some() || places::of(file.root()).is_none());
    tag(
        "div",
        if is_current { "row shade" } else { "row" },
        [
            build_button("quiet mono name grow", None, crate::widgets::text(file.path.as_str()), Box::new(show)),
            words("small", "", if file.is_unsaved() { "unsaved" } else { "" }),
            pill(tone, &words_of_verdict),
            if can_rename {
                named_button("quiet", "Rename", format!("Rename {}", file.path), rename)
            } else {
                nothing()
            },
            named_button("quiet", "Close", format!("Close {}", file.path), remove),
        ],
    )
}
