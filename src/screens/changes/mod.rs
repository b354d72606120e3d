//! What the edits grant and take away, with the text's own changes beside that.

mod baseline;
mod changed_file;
mod choice;

use leptos::prelude::*;
use mcpform_core::diff::{Difference, Direction, report};
use mcpform_core::files::{self, file_stem};
use mcpform_core::secrets::mask_values;
use mcpform_core::text::{counted, distinct, listed, shown};

use crate::browser::editor;
use crate::state::workspace::top_folder;
use crate::state::{Shared, app, notices, opening, watch};
use crate::widgets::{
    Tone, banner, build_button, button, card, fold, heading, live, more_button, nothing, prose, row, section, tag,
    text, when, words,
};
use baseline::{Baseline, Comparison};

const PAGE: usize = 60;
const FILES_PAGE: usize = 8;

fn lede(baseline: &Baseline, Comparison { review, .. }: &Comparison) -> String {
    let count = |direction| review.differences.iter().filter(|one| one.direction == direction).count();
    let [gains, losses] = [(Direction::Widens, ["gain", "gains"]), (Direction::Narrows, ["loss", "losses"])].map(
        |(direction, [one, many])| match count(direction) {
            0 => format!("no {one}"),
            1 => format!("1 {one}"),
            count => format!("{count} {many}"),
        },
    );
    let of_access = review.differences.iter().filter(|one| one.direction != Direction::Other);
    let agents = distinct(of_access.flat_map(|one| &one.agents).map(String::as_str)).len();
    let reach = if agents > 1 { format!(". That reaches {}", counted(agents, "agent")) } else { String::new() };
    let subject = match baseline {
        Baseline::File(..) => format!("{} against", shown(&app().latest().file.path)),
        _ if app().latest().analysis().stage_names().len() > 1 => "In all stages, against".to_owned(),
        _ => "Against".to_owned(),
    };
    match review.differences.is_empty() {
        true => format!("{subject} {}. Order and formatting make no difference.", baseline.name()),
        false => format!("{subject} {}: {gains} and {losses}{reach}.", baseline.name()),
    }
}

fn open(path: &str, line: usize) {
    let folder = top_folder(&app().latest().file.path).to_owned();
    let workspace = app().workspace.read_untracked();
    let id = workspace.id_of(&files::join(&folder, path)).or(workspace.id_of(path));
    drop(workspace);
    if let Some(id) = id {
        opening::show(id);
        let snapshot = app().latest();
        editor::select(
            snapshot.live(),
            snapshot.live().lines().span(line.min(snapshot.live().text().lines().count()).max(1)),
        );
    }
}

fn reach(difference: &Difference) -> Option<AnyView> {
    difference.reach()?;
    let runs = match (difference.scheduled, difference.agents.len()) {
        (_, 0) => {
            return Some(words(
                "small",
                "",
                format!("Reaches {}.", counted(difference.deployments.len(), "deployment")),
            ));
        }
        (0, _) => String::new(),
        (_, 1) => " It runs on a schedule.".to_owned(),
        (1, _) => " One of them runs on a schedule.".to_owned(),
        (count, _) => format!(" {count} of them run on a schedule."),
    };
    Some(prose(
        "small",
        "",
        &format!("Reaches {}.{runs}", listed(difference.agents.iter().map(|path| file_stem(path)), "and")),
    ))
}

/// The changes of one file, in one direction.
fn file_card(differences: &[Difference]) -> AnyView {
    let (class, sign) =
        [("sign warning", "▲"), ("sign ok", "▼"), ("sign note", "●")][differences[0].direction as usize];
    let entry = |difference: &Difference| {
        let (path, line) = (difference.path.clone(), difference.line);
        let changed = |line: &String| words("span", if line.starts_with('+') { "added" } else { "removed" }, line);
        let place = build_button(
            "quiet small",
            Some(format!("line {line} of {path}")),
            text(format!("line {line}")),
            Box::new(move || open(&path, line)),
        );
        let said = tag("div", "grow said", [prose("span", "", &difference.text)].into_iter().chain(reach(difference)));
        let head =
            row([words("span", class, sign), words("span", "key", difference.subject.trim_matches('`')), said, place]);
        let lines = (!difference.lines.is_empty())
            .then(|| tag("pre", "changed", difference.lines.iter().take(PAGE).map(changed)));
        [head].into_iter().chain(lines)
    };
    let head = tag("div", "row shade", [words("code", "", differences[0].path.as_str())]);
    card([head].into_iter().chain(differences.iter().flat_map(entry)))
}

fn list(Comparison { review, .. }: &Comparison, most: usize) -> AnyView {
    let group =
        |all: &[Difference]| section(all[0].direction.heading(), all.chunk_by(|a, b| a.path == b.path).map(file_card));
    match (&review.unreadable, &review.differences[..review.differences.len().min(most)]) {
        (Some((side, reason)), _) => banner(
            Tone::Warning,
            &format!("{} cannot be compared: {reason}.", ["The earlier version", "This file"][*side]),
            [],
        ),
        (_, []) => words("p", "", "No change."),
        (_, shown) => shown.chunk_by(|a, b| a.direction == b.direction).map(group).collect::<Vec<_>>().into_any(),
    }
}

pub fn screen() -> Vec<AnyView> {
    let (baseline, most, most_files) = (RwSignal::new(Baseline::Disk), RwSignal::new(PAGE), RwSignal::new(FILES_PAGE));
    let found = watch(move |snapshot| Shared::new(baseline.read().compare(snapshot)));
    let copy = move || {
        let review = &found.get_untracked().review;
        let text = report::markdown(review, &format!("against {}", baseline.read_untracked().name()));
        notices::copy(mask_values(text, review.secret_values.iter().map(String::as_str)), "Copied, as Markdown.");
    };
    let actions = live(move || {
        let (is_of_disk, found) = (*baseline.read() == Baseline::Disk, found.read());
        let patch =
            || button("", "Download as a patch", || app().download_patch(top_folder(&app().latest().file.path)));
        row([
            if found.review.differences.is_empty() { nothing() } else { button("", "Copy for a pull request", copy) },
            if is_of_disk && !found.files.is_empty() { patch() } else { nothing() },
            if is_of_disk {
                nothing()
            } else {
                button("", "Compare with the saved version", move || baseline.set(Baseline::Disk))
            },
        ])
    });
    let main = [
        tag(
            "div",
            "",
            [heading(text("Changes")), live(move || prose("p", "lede", &lede(&baseline.read(), &found.read())))],
        ),
        live(move || list(&found.read(), most.get())),
        when(move || found.read().review.differences.len() > most.get(), move || more_button(most, PAGE * 2)),
        tag(
            "section",
            "",
            [actions, fold("Compare with another version", move || untrack(|| choice::choice(baseline)))],
        ),
    ];
    let texts = live(move || {
        let (found, can_revert) = (found.read(), *baseline.read() == Baseline::Disk);
        let files =
            found.files.iter().take(most_files.get()).map(|file| changed_file::changed_file(file, &found, can_revert));
        if found.files.is_empty() {
            words("p", "muted", "The text is the same.")
        } else {
            files.collect::<Vec<_>>().into_any()
        }
    });
    let more = when(move || found.read().files.len() > most_files.get(), move || more_button(most_files, FILES_PAGE));
    let beside = view! {
        <section class="detail stack" aria-label="Changed text" tabindex="0">
            {[words("h2", "", "Changed text"), texts, more]}
        </section>
    };
    vec![tag("div", "screen", main), beside.into_any()]
}
