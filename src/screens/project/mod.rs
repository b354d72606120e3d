//! A folder's first screen: who can do what.

mod detail;
mod grid;
pub mod new_stage;

use leptos::prelude::*;
use mcpform_core::access::{Filter, Table};
use mcpform_core::project::DefinitionId;

use crate::state::{Shared, Snapshot, app, notices, watch};
use crate::widgets::levels::tabs;
use crate::widgets::text_box::{Look, signal_input};
use crate::widgets::{Tone, banner, button, heading, live, nothing, prose, row, showing, tag, text, words};

const BROKEN_SETTINGS: &str =
    "`mcpform.toml` has a mistake, so its stages and its policy may not be in force here. See Problems.";

/// An agent, and a column's URL or name. It outlives the positions of both.
type Chosen = Option<(DefinitionId, String)>;

/// What the user had set up, for a return from a form.
#[derive(Clone, Default)]
struct Outlook {
    filter: ArcRwSignal<usize>,
    sought: ArcRwSignal<String>,
    chosen: ArcRwSignal<Chosen>,
}

thread_local! {
    static OUTLOOK: Outlook = Outlook::default();
}

fn table(snapshot: &Snapshot, filter: usize) -> Shared<Table> {
    let filter = Filter { server: None, is_unasked: filter > 0, writes: filter > 1 };
    Shared::new(Table::of(snapshot.analysis(), &filter, |file| snapshot.is_in_folder(file)))
}

fn lede(table: &Table) -> String {
    let snapshot = app().latest();
    let place = match (&snapshot.analysis().inputs.settings.stage, snapshot.analysis().stage_names().len()) {
        (Some(stage), _) => format!("In {stage}, "),
        (None, 0 | 1) => String::new(),
        (None, _) => "Across all stages, ".to_owned(),
    };
    match &table.concerns()[..] {
        [] => "What each agent can do with each server.".to_owned(),
        [only] => format!("{place}{only}."),
        [most @ .., last] => format!("{place}{} and {last}.", most.join(", ")),
    }
}

pub fn screen() -> Vec<AnyView> {
    let Outlook { filter, sought, chosen } = OUTLOOK.with(Outlook::clone);
    let (filter, sought, chosen) = (RwSignal::from(filter), RwSignal::from(sought), RwSignal::from(chosen));
    let whole = watch(|snapshot| table(snapshot, 0));
    let shown = watch(move |snapshot| if filter.get() == 0 { whole.get() } else { table(snapshot, filter.get()) });
    let name = app().latest().project().unwrap_or_default().to_owned();
    let filters = vec!["All access", "Runs unasked", "Writes unasked"];
    let controls = row([
        tabs("Show", filters, move || filter.get(), move |index| filter.set(index)),
        tag("div", "seek", [signal_input(Look::plain("Find an agent").hint("Find an agent"), sought)]),
        button("end", "Copy as table", move || notices::copy(shown.get_untracked().markdown(), "Copied, as Markdown.")),
    ]);
    let unread =
        live(move || tag("div", "stack", whole.read().unread.iter().take(3).map(|line| banner(Tone::Note, line, []))));
    let legend = "Counts are of tools that run without approval, unless they say “ask”. Until a server's own list is pinned or attached, any of its tools may write. Choose a cell to see its tools.";
    let main = [
        tag("div", "", [heading(text(name)), live(move || prose("p", "lede", &lede(&whole.read())))]),
        showing(
            |snapshot| snapshot.analysis().settings_problems().is_empty(),
            |is_sound| if *is_sound { nothing() } else { banner(Tone::Error, BROKEN_SETTINGS, []) },
        ),
        controls,
        grid::grid(shown, sought, chosen),
        words("small", "", legend),
        unread,
        new_stage::offer(),
    ];
    vec![tag("div", "screen", main), detail::panel(whole, chosen)]
}
