use leptos::prelude::*;
use mcpform_core::commands::{self, Change};
use mcpform_core::{Problem, Severity, fix_safely};
use mcpform_yaml::Format;

use crate::browser::{self, editor};
use crate::state::route::Route;
use crate::state::{Snapshot, app, editing, notices, watch};
use crate::widgets::{build_button, button, each, live, more_button, nothing, prose, sign, tag, when, words};

const PAGE: usize = 25;

/// What a row shows. Its actions look the problem up again, since offsets move with every keystroke.
#[derive(Clone, PartialEq)]
struct Row {
    severity: Severity,
    rule: &'static str,
    message: String,
    help: String,
    /// Its position among the file's problems, and its line. `None` for a problem of the vaults.
    place: Option<(usize, usize)>,
    fixes: Vec<String>,
    skippable: Option<String>,
    is_ignorable: bool,
}

/// Errors first.
fn rows(now: &Snapshot, most: usize) -> Vec<Row> {
    let of_vaults = app().vault_problems.read();
    let all = || {
        now.problems()
            .iter()
            .enumerate()
            .map(|(index, problem)| (Some(index), problem))
            .chain(of_vaults.iter().map(|found| (None, &found.problem)))
    };
    let chosen: Vec<_> = Severity::ALL
        .into_iter()
        .flat_map(|severity| all().filter(move |(_, problem)| problem.severity == severity))
        .take(most)
        .collect();
    let last = chosen.iter().map(|(_, problem)| problem.span.end).max().unwrap_or(0);
    let lines = mcpform_yaml::LineIndex::new(&now.live().text()[..last]);
    let row = |(index, problem): (Option<usize>, &Problem)| Row {
        severity: problem.severity,
        rule: problem.rule.id,
        message: problem.message.clone(),
        help: problem.help.clone(),
        place: index.map(|index| (index, lines.line(problem.span.start))),
        fixes: problem.fixes.iter().map(|fix| fix.title.clone()).collect(),
        skippable: problem.skippable.clone(),
        is_ignorable: index.is_some()
            && problem.severity == Severity::Warning
            && now.live().format() != Format::Json
            && problem.span.start < now.live().data_span().end,
    };
    chosen.into_iter().map(row).collect()
}

fn act(index: usize, change: impl FnOnce(&Snapshot, &Problem) -> Result<Change, String>) {
    editing::perform(|now| change(now, now.problems().get(index).ok_or("That problem is gone.")?));
    browser::focus_if_lost();
}

fn draw(row: &Row) -> AnyView {
    let index = row.place.map(|(index, _)| index);
    let jump = move || match index {
        Some(index) => {
            let now = app().now();
            now.problems().get(index).inspect(|problem| editor::select(now.live(), problem.span));
        }
        None => Route::Vaults.go(),
    };
    let place = row.place.map_or("vaults".into(), |(_, line)| format!("line {line}"));
    let title = vec![sign(row.severity), prose("span", "", &row.message), words("small", "", place)];
    let index = index.unwrap_or(0);
    let fix = |(position, title): (usize, &String)| {
        button("small", title, move || {
            act(index, |_, problem| Ok(problem.fixes.get(position).ok_or("That fix is gone.")?.change.clone()))
        })
    };
    let mut actions: Vec<AnyView> = row.fixes.iter().enumerate().map(fix).collect();
    if let Some(key) = row.skippable.clone() {
        let skip = move || {
            app().context.write().skipped.push(key.clone());
            browser::focus_if_lost();
        };
        actions.insert(0, button("small", "My deploy step rewrites it", skip));
    } else if row.is_ignorable && row.rule != "no-credential" {
        actions.push(button("small quiet", "Ignore here", move || {
            act(index, |now, problem| commands::ignore(now.live(), problem))
        }));
    }
    let actions = if actions.is_empty() { nothing() } else { tag("div", "row", actions) };
    view! { <li data-rule=row.rule>{[build_button("jump", None, title.into_any(), Box::new(jump)), prose("p", "", &row.help), actions]}</li> }.into_any()
}

fn fix_all() {
    let now = app().now();
    let fixed = app().project.with_untracked(|project| fix_safely(project.source(&now.file, now.live()), &now.context));
    match fixed {
        Some((document, _)) => editing::replace_with(document),
        None => notices::fail(
            "These fixes cannot be made without changing other places too. Make them in the source.".into(),
        ),
    }
    browser::focus_if_lost();
}

pub fn problems() -> AnyView {
    let shown = RwSignal::new(PAGE);
    // One more than is shown says that there are more.
    let rows = watch(move |now| rows(now, shown.get() + 1));
    let list = each(
        move || (0..rows.read().len().min(shown.get())).map(|index| index.to_string()).collect(),
        move |key| {
            let index: usize = key.parse().unwrap_or(0);
            let row = Memo::new(move |_| rows.read().get(index).cloned());
            live(move || row.read().as_ref().map_or_else(nothing, draw))
        },
    );
    let fixable =
        watch(|now| now.problems().iter().filter(|problem| problem.fixes.iter().any(|fix| fix.is_safe)).count());
    let bulk = live(move || {
        if fixable.get() > 1 {
            button("small", &format!("Apply {} safe fixes", fixable.get()), fix_all)
        } else {
            nothing()
        }
    });
    let empty = when(move || rows.read().is_empty(), || words("p", "muted", "Nothing found."));
    let more = when(move || rows.read().len() > shown.get(), move || more_button(shown, PAGE * 2));
    view! { <section class="problems" aria-label="Problems" tabindex="0"><h2 tabindex="-1">"Problems"</h2>{bulk}{empty}<ul>{list}</ul>{more}</section> }.into_any()
}
