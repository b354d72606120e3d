//! Problems as a list: the current file's, the whole project's, or a few chosen ones.

use leptos::prelude::*;
use mcpform_core::commands::Command;
use mcpform_core::edit::comments;
use mcpform_core::model::Server;
use mcpform_core::text::{counted, shown};
use mcpform_core::{FileId, Finding, Fix, Location, SafeFixes, Severity, secrets};

use crate::browser::{self, editor};
use crate::state::route::Route;
use crate::state::workspace::short_path;
use crate::state::{Snapshot, app, editing, notices, opening, watch};
use crate::widgets::{
    build_button, button, each, following, heading, link, more_button, nothing, prose, showing, sign, tag, text, when,
    words,
};

const PAGE: usize = 25;
const RULES: &str = "extras/rules.html";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    /// The current file and what it reaches.
    File,
    Project,
}

/// Where a problem is, as the list says it.
#[derive(Clone, PartialEq)]
enum Place {
    Line(usize),
    /// A path, and a line there.
    OtherFile(FileId, usize),
    Vaults,
}

/// What a row shows. Its actions look the problem up again, since offsets move with every keystroke.
#[derive(Clone, PartialEq)]
struct Row {
    severity: Severity,
    message: String,
    help: String,
    key: ProblemKey,
    place: Place,
    fixes: Vec<String>,
    skippable: Option<String>,
    is_ignorable: bool,
}

fn listed(snapshot: &Snapshot, scope: Scope) -> Vec<&Finding> {
    if scope == Scope::File { snapshot.near_findings().collect() } else { snapshot.all_findings() }
}

/// Errors first. A file's own come before those of the files that it reaches.
fn rows(snapshot: &Snapshot, scope: Scope, most: usize, is_wanted: &dyn Fn(&Finding) -> bool) -> Vec<Row> {
    let all = listed(snapshot, scope);
    let own_count = snapshot.problems().len() + snapshot.vault_problems().len();
    let (own, others) = all.split_at(if scope == Scope::File { own_count } else { 0 });
    let chosen = [own, others].into_iter().flat_map(|part| {
        let at = move |severity| part.iter().filter(move |finding| finding.severity == severity && is_wanted(finding));
        Severity::ALL.into_iter().flat_map(at)
    });
    let lines = snapshot.live().lines();
    let row = |finding: &&Finding| {
        let Location { file, span } = &finding.location;
        let is_own = scope == Scope::File && **file == *snapshot.file.path;
        let document = snapshot.analyzed.files.document(file);
        let line_there = || document.as_ref().map_or(1, |document| document.lines().line(span.start));
        let is_editable = document.is_some();
        Row {
            severity: finding.severity,
            message: snapshot.shortened(&finding.message),
            help: snapshot.shortened(format!("{} {}", finding.help, finding.scope()).trim()),
            key: ProblemKey::of(finding, &all, scope),
            place: match is_own {
                true => Place::Line(finding.line.unwrap_or_else(|| lines.line(span.start))),
                false if file.is_empty() => Place::Vaults,
                false => Place::OtherFile(file.clone(), finding.line.unwrap_or_else(line_there)),
            },
            fixes: finding.fixes.iter().filter(|_| is_editable).map(Fix::label).collect(),
            skippable: finding.skippable.clone().filter(|_| is_editable),
            is_ignorable: is_editable
                && (finding.severity == Severity::Warning || finding.rule.id == secrets::RULE_ID)
                && finding.line.is_none()
                && document.as_ref().is_some_and(|document| comments::can_ignore(document, span.start)),
        }
    };
    chosen.take(most).map(row).collect()
}

/// Names a problem in a way that survives edits elsewhere, and the coming and going of other problems.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ProblemKey {
    scope: Scope,
    file: FileId,
    rule: &'static str,
    message: String,
    /// Its position among the problems for which the rest is the same.
    position: usize,
}

impl ProblemKey {
    fn of(finding: &Finding, all: &[&Finding], scope: Scope) -> Self {
        let (file, rule, message) = (finding.location.file.clone(), finding.rule.id, finding.message.clone());
        let first = Self { scope, file, rule, message, position: 0 };
        let position =
            all.iter().filter(|other| first.fits(other)).take_while(|other| !std::ptr::eq(**other, finding)).count();
        Self { position, ..first }
    }

    fn fits(&self, finding: &Finding) -> bool {
        finding.rule.id == self.rule && finding.location.file == self.file && finding.message == self.message
    }

    fn find<'a>(&self, snapshot: &'a Snapshot) -> Option<&'a Finding> {
        listed(snapshot, self.scope).into_iter().filter(|finding| self.fits(finding)).nth(self.position)
    }
}

/// `edit` takes the problem's file. With the source out of sight, only a notice shows that it was done.
fn mend(key: &ProblemKey, edit: impl FnOnce(&FileId, &Finding) -> bool) {
    let snapshot = app().latest();
    let Some(finding) = key.find(&snapshot) else { return };
    let file = &finding.location.file;
    if edit(file, finding) && key.scope == Scope::Project && **file == *snapshot.file.path {
        notices::offer_undo(format!("Changed {}.", shown(short_path(file))), editor::undo);
    }
    browser::focus_if_lost();
}

fn jump(key: &ProblemKey) {
    let Some(finding) = key.find(&app().latest()).cloned() else { return };
    let Location { file, span } = &finding.location;
    if file.is_empty() {
        return Route::Vaults.go();
    } else if **file != *app().current_file().path || key.scope == Scope::Project {
        opening::show_path(file);
    }
    let snapshot = app().latest();
    editor::select(snapshot.live(), finding.line.map_or(*span, |line| snapshot.live().lines().span(line)));
}

fn draw(row: &Row) -> AnyView {
    let (key, is_own) = (StoredValue::new(row.key.clone()), matches!(row.place, Place::Line(_)));
    let (beside, beneath) = match &row.place {
        Place::Line(line) => (format!("line {line}"), nothing()),
        Place::Vaults => ("vaults".into(), nothing()),
        Place::OtherFile(file, line) => {
            (String::new(), words("p", "mono place", format!("{}:{line}", short_path(file))))
        }
    };
    let title = vec![sign(row.severity), prose("span", "", &row.message), words("small", "", beside)];
    let fix = |label: &String| {
        let own_label = label.clone();
        button("small", label, move || {
            mend(&key.get_value(), |file, _| {
                editing::fix_in(file, |snapshot| {
                    key.get_value().find(snapshot)?.fixes.iter().find(|fix| fix.label() == own_label)
                })
            });
        })
    };
    let mut actions: Vec<AnyView> = row.fixes.iter().map(fix).collect();
    if let Some(key) = row.skippable.clone() {
        let skip = move || {
            app().inputs.write().settings.skipped.push(key.clone());
            browser::focus_if_lost();
        };
        actions.insert(0, button("small", "My deploy step rewrites it", skip));
    } else if is_own && row.key.rule == "no-credential" {
        let compare = move || {
            let snapshot = app().latest();
            let is_about = |server: &Server| {
                key.get_value().find(&snapshot).is_some_and(|problem| problem.path.starts_with(&server.place.path))
            };
            snapshot.agent().servers.iter().position(is_about).map_or(Route::Overview, Route::Server).go();
        };
        actions.insert(0, button("small", "Compare URLs", compare));
    } else if row.is_ignorable && (row.key.rule != "no-credential" || row.fixes.is_empty()) {
        let label = if row.key.rule == secrets::RULE_ID { "Not a secret" } else { "Ignore here" };
        actions.push(button("small quiet", label, move || {
            mend(&key.get_value(), |file, finding| {
                editing::perform_in(
                    file,
                    Command::Ignore { offset: finding.location.span.start, rule: finding.rule.id.into() },
                )
            });
        }));
    }
    let (rule, is_elsewhere) =
        (row.key.rule, row.key.scope == Scope::File && matches!(row.place, Place::OtherFile(..)));
    let (href, name) = (format!("{RULES}#{rule}"), format!("About this rule: {rule}"));
    actions.push(
        view! { <a class="button quiet why" href=href target="_blank" aria-label=name>"About this rule"</a> }
            .into_any(),
    );
    let actions = tag("div", "row", actions);
    view! {
        <li data-rule=rule class:elsewhere=is_elsewhere>
            {[build_button("jump", None, title.into_any(), Box::new(move || jump(&key.get_value()))), beneath, prose("p", "", &row.help), actions]}
        </li>
    }
    .into_any()
}

fn safe_fixes(snapshot: &Snapshot) -> Option<SafeFixes> {
    SafeFixes::of(snapshot.analysis(), &snapshot.analyzed.files, &snapshot.file.path)
}

/// What "fix all" would do, if that is more than one button's work.
fn fix_all_label(snapshot: &Snapshot) -> Option<String> {
    snapshot.problems().iter().filter(|problem| problem.fixes.iter().any(|fix| fix.is_respelling)).nth(1)?;
    let fixes = safe_fixes(snapshot).filter(|fixes| fixes.count() > 1)?;
    let gain = if fixes.gains.is_empty() { "" } else { ", which grant the access that the text asks for" };
    Some(format!("Apply {} safe fixes{gain}", fixes.count()))
}

fn fix_all() {
    if let Some(fixes) = safe_fixes(&app().latest()) {
        editing::replace_with(fixes.document.with_text(fixes.document.text()));
    }
    browser::focus_if_lost();
}

fn list(scope: Scope, is_wanted: impl Fn(&Snapshot, &Finding) -> bool + Send + Sync + 'static) -> [AnyView; 3] {
    let shown = RwSignal::new(PAGE);
    // One more than is shown says that there are more.
    let rows = watch(move |snapshot| rows(snapshot, scope, shown.get() + 1, &|finding| is_wanted(snapshot, finding)));
    let row = move |wanted: &ProblemKey| {
        let wanted = wanted.clone();
        let select = move || rows.read().iter().find(|row| row.key == wanted).cloned();
        following(select, |row| row.as_ref().map_or_else(nothing, draw))
    };
    [
        when(move || rows.read().is_empty(), || words("p", "muted", "Nothing found.")),
        tag("ul", "", [each(move || rows.read().iter().take(shown.get()).map(|row| row.key.clone()).collect(), row)]),
        when(move || rows.read().len() > shown.get(), move || more_button(shown, PAGE * 2)),
    ]
}

/// Beneath the source.
pub fn pane() -> AnyView {
    let bulk =
        showing(fix_all_label, |label| label.as_ref().map_or_else(nothing, |label| button("small", label, fix_all)));
    let elsewhere =
        |snapshot: &Snapshot| snapshot.all_findings().len().saturating_sub(snapshot.near_findings().count());
    let rest = showing(elsewhere, |count| match count {
        0 => nothing(),
        _ => link("", Route::Problems, [text("The rest of the project")]),
    });
    view! {
        <section class="problems" aria-label="Problems" tabindex="0">
            <div class="row">
                <h2 tabindex="-1">"Problems"</h2>
                {rest}
            </div>
            {bulk}
            {list(Scope::File, |_, _| true)}
        </section>
    }
    .into_any()
}

pub fn screen() -> Vec<AnyView> {
    let summary = |snapshot: &Snapshot| {
        let [errors, warnings, notes] =
            mcpform_core::tally(snapshot.all_findings().into_iter().map(|finding| &**finding));
        let stage = snapshot.analysis().inputs.settings.stage.as_ref().map(|stage| format!(", as {stage} runs it"));
        let counts =
            format!("{}, {} and {}", counted(errors, "error"), counted(warnings, "warning"), counted(notes, "note"));
        format!("{counts} in the whole project{}.", stage.unwrap_or_default())
    };
    let all =
        view! { <section class="problems card" aria-label="Problems">{list(Scope::Project, |_, _| true)}</section> };
    vec![
        tag("div", "", [heading(text("Problems")), showing(summary, |line| words("p", "lede", line.as_str()))]),
        all.into_any(),
    ]
}

/// `indexes` are into the findings of the analysis as it stands.
pub fn of_cell(indexes: Vec<usize>) -> AnyView {
    let is_wanted = move |snapshot: &Snapshot, finding: &Finding| {
        indexes
            .iter()
            .filter_map(|index| snapshot.analysis().findings.get(*index))
            .any(|one| std::ptr::eq(one, finding))
    };
    let [_, rows, more] = list(Scope::Project, is_wanted);
    tag("div", "problems card", [rows, more])
}
