mod agent;
mod project;

use leptos::prelude::*;
use mcpform_core::{FileId, Severity};

use crate::state::route::Route;
use crate::state::{app, opening, watch};
use crate::widgets::{each, each_index, following, nothing, sign, tag, text, words};

const PAGE: usize = 50;

#[derive(Clone, PartialEq)]
enum Target {
    Heading,
    Screen(Route),
    /// With whether it is the one on show.
    File(FileId, bool),
    /// The rest of a group of files.
    More(usize),
}

#[derive(Clone, PartialEq)]
struct Entry {
    target: Target,
    label: String,
    aside: String,
    severity: Option<Severity>,
    depth: u8,
}

fn entry(route: impl Into<Option<Route>>, label: &str, aside: impl Into<String>, severity: Option<Severity>) -> Entry {
    Entry {
        target: route.into().map_or(Target::Heading, Target::Screen),
        label: if label.is_empty() { "(no name)" } else { label }.to_owned(),
        aside: aside.into(),
        severity,
        depth: 0,
    }
}

fn draw(entry: &Entry, is_open: bool, limits: RwSignal<project::Limits>) -> AnyView {
    let (label, target) = (words("span", "", entry.label.as_str()), entry.target.clone());
    let (route, look) = match target {
        Target::Heading => return tag("h2", "", [label, words("span", "", entry.aside.as_str())]),
        Target::Screen(route) => (route, if route == Route::AddServer { "add" } else { "" }),
        Target::File(_, is_current) => (Route::Overview, if is_current { "open" } else { "" }),
        Target::More(_) => (Route::Overview, "add"),
    };
    let has_aside = !entry.aside.is_empty() && (entry.severity.is_none() || matches!(target, Target::File(..)));
    let marks = has_aside.then(|| words("small", "", entry.aside.as_str())).into_iter().chain(entry.severity.map(sign));
    let follow = move |event: leptos::ev::MouseEvent| {
        match &target {
            Target::File(file, _) => opening::show_path(file),
            Target::More(group) => limits.write()[*group] += PAGE,
            _ => return,
        }
        event.prevent_default();
    };
    let (class, current) = (format!("depth-{} {look}", entry.depth), is_open.then_some("page"));
    view! {
        <a href=route.href() class=class title=entry.label.clone() aria-current=current on:click=follow>
            {[label, text(" "), tag("span", "marks", marks)]}
        </a>
    }
    .into_any()
}

/// `controls` stand above the links.
pub fn navigation(controls: [AnyView; 2]) -> AnyView {
    let limits = RwSignal::new(project::FIRST_LIMITS);
    let entries = watch(move |snapshot| match snapshot.project() {
        Some(_) => project::entries(snapshot, limits.get()),
        None => agent::entries(snapshot),
    });
    // Each link follows its own entry, so a keystroke that marks one leaves the others' elements alone.
    let link = move |index: usize| {
        let select = move || {
            let (entries, route) = (entries.read(), app().route.get());
            let is_unfolded = entries.get(index + 1).is_some_and(|next| next.depth == 2);
            let entry = entries.get(index)?.clone();
            let is_open = match entry.target {
                Target::File(_, is_current) => is_current && !is_unfolded,
                _ => entry.target == Target::Screen(route),
            };
            Some((is_open, entry))
        };
        following(select, move |link| {
            link.as_ref().map_or_else(nothing, |(is_open, entry)| draw(entry, *is_open, limits))
        })
    };
    // Those before the first heading stay in sight while the rest scroll.
    let pinned = Memo::new(move |_| entries.read().iter().take_while(|entry| entry.target != Target::Heading).count());
    let rest = move || (pinned.get()..entries.read().len()).collect();
    let top = tag("div", "top", controls.into_iter().chain([each_index(move || pinned.get(), link)]));
    tag("nav", "", [top, each(rest, move |index| link(*index))])
}
