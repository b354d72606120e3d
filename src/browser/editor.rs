//! The source pane: `web/pane.ts`, in the terms of a file's exact text.

use std::cell::OnceCell;

use leptos::prelude::*;
use mcpform_core::commands::Rewrite;
use mcpform_core::text::shown;
use mcpform_core::{Finding, Severity, assist};
use mcpform_yaml::offsets::{self, Cursor, ViewEdit};
use mcpform_yaml::{Document, Format, Lead, Node, Span, Splice};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::later;
use crate::state::{File, app, editing, notices};

/// More underlines than this would only slow typing down. The list has them all.
const MAX_MARKS: usize = 500;

#[wasm_bindgen]
extern "C" {
    /// Fetches CodeMirror. Until it is there, the pane keeps what it is told.
    #[wasm_bindgen(js_namespace = mcpform, js_name = loadEditor)]
    pub fn load() -> js_sys::Promise;
    #[wasm_bindgen(js_namespace = mcpform)]
    type SourcePane;
    #[wasm_bindgen(constructor, js_namespace = mcpform)]
    fn new(parent: &web_sys::HtmlElement, hooks: Hooks) -> SourcePane;
    #[wasm_bindgen(method)]
    fn show(this: &SourcePane, file: u32, text: &str, layout: &str, is_markdown: bool);
    #[wasm_bindgen(method, js_name = keepOnly)]
    fn keep_only(this: &SourcePane, files: &[u32]);
    #[wasm_bindgen(method)]
    fn apply(this: &SourcePane, steps: &str, layout: &str, joins: bool);
    #[wasm_bindgen(method, js_name = applyTogether)]
    fn apply_together(this: &SourcePane, files: &str);
    #[wasm_bindgen(method)]
    fn undo(this: &SourcePane);
    #[wasm_bindgen(method)]
    fn redo(this: &SourcePane);
    #[wasm_bindgen(method)]
    fn annotate(this: &SourcePane, marks: &str, shaded: &str);
    #[wasm_bindgen(method)]
    fn select(this: &SourcePane, from: usize, to: usize);
    #[wasm_bindgen(method, js_name = scrollTo)]
    fn scroll_to(this: &SourcePane, offset: usize);
}

thread_local! {
    static EDITOR: OnceCell<SourcePane> = const { OnceCell::new() };
}

fn with_editor<T>(action: impl FnOnce(&SourcePane) -> T) -> Option<T> {
    EDITOR.with(|editor| editor.get().map(action))
}

pub fn mount(parent: &web_sys::HtmlElement) {
    EDITOR.with(|editor| {
        let _ = editor.set(SourcePane::new(parent, Hooks));
    });
}

/// Each file keeps its own history for as long as it is among `open`.
pub fn show(file: &File, open: &[u32]) {
    let document = file.document();
    with_editor(|editor| {
        editor.show(
            file.id,
            &offsets::view_text(document.text()),
            &offsets::layout(document.text()),
            document.format() == Format::Markdown,
        );
        editor.keep_only(open);
    });
}

/// Each step is a text and the splices that were made in it, and the last one led to `result`.
fn view_steps(steps: &[(&str, &[Splice])], result: &str) -> Value {
    let length_before = steps.first().map_or(0, |(text, _)| offsets::view_length(text));
    let mut steps: Vec<Vec<ViewEdit>> = steps.iter().map(|(text, splices)| offsets::to_view(text, splices)).collect();
    let edited = |length: usize, (from, to, text): &ViewEdit| length + text.encode_utf16().count() - (to - from);
    let length = steps.iter().flatten().fold(length_before, edited);
    // An edit that brings a lone CR up against an LF makes one break of two, which the view cannot know.
    if length != offsets::view_length(result) {
        steps.push(vec![(0, length, offsets::view_text(result))]);
    }
    json!(steps)
}

/// Mirrors edits to the current file.
pub fn apply(steps: &[(&str, &[Splice])], result: &str, joins: bool) {
    with_editor(|editor| editor.apply(&view_steps(steps, result).to_string(), &offsets::layout(result), joins));
}

/// Mirrors edits to any files, as one step that they share with the current file.
pub fn apply_together(changed: &[(&File, Rewrite)]) {
    let part = |(file, Rewrite { before, edited }): &(&File, Rewrite)| {
        let (text, result) = (before.text(), edited.document.text());
        json!({
            "file": file.id,
            "text": offsets::view_text(text),
            "isMarkdown": before.format() == Format::Markdown,
            "layouts": [offsets::layout(text), offsets::layout(result)],
            "steps": view_steps(&[(text, &edited.splices)], result),
        })
    };
    with_editor(|editor| editor.apply_together(&changed.iter().map(part).collect::<Value>().to_string()));
}

pub fn undo() {
    with_editor(SourcePane::undo);
}

pub fn redo() {
    with_editor(SourcePane::redo);
}

pub fn annotate(document: &Document, problems: &[Finding], shaded: &[Span]) {
    let mut cursor = Cursor::new(document.text());
    let mark = |problem: &Finding| {
        let [from, to] = cursor.units(problem.location.span);
        let severity = if problem.severity == Severity::Note { "info" } else { problem.severity.name() };
        let fixes: Vec<String> = problem.fixes.iter().map(|fix| fix.label().replace('`', "")).collect();
        json!({
            "from": from,
            "to": to,
            "severity": severity,
            "message": problem.full_message().replace('`', ""),
            "version": if fixes.is_empty() { String::new() } else { document.digest().to_string() },
            "fixes": fixes,
        })
    };
    let marks: Value = problems.iter().take(MAX_MARKS).map(mark).collect();
    let shaded: Vec<[usize; 2]> = shaded.iter().map(|span| cursor.units(*span)).collect();
    with_editor(|editor| editor.annotate(&marks.to_string(), &json!(shaded).to_string()));
}

pub fn select(document: &Document, span: Span) {
    let [from, to] = Cursor::new(document.text()).units(span);
    let select = move || _ = with_editor(|editor| editor.select(from, to));
    // A screen of the whole project hides the pane until the next one is drawn.
    if super::element(".app.whole").is_some() { request_animation_frame(select) } else { select() }
}

pub fn scroll_to(document: &Document, offset: usize) {
    with_editor(|editor| editor.scroll_to(Cursor::new(document.text()).unit_at(offset)));
}

fn document_of(id: u32) -> Option<std::sync::Arc<Document>> {
    app().workspace.read_untracked().files.iter().find(|file| file.id == id).map(|file| file.document().clone())
}

/// What the source pane calls.
#[wasm_bindgen]
pub struct Hooks;

#[wasm_bindgen]
impl Hooks {
    pub fn edited(&self, file: u32, edits: &str, layout: Option<String>) -> String {
        let edits: Value = serde_json::from_str(edits).unwrap_or_default();
        let edit =
            |edit: &Value| Some((edit[0].as_u64()? as usize, edit[1].as_u64()? as usize, edit[2].as_str()?.to_owned()));
        let edits: Vec<ViewEdit> = edits.as_array().into_iter().flatten().filter_map(edit).collect();
        let Some(before) = document_of(file) else { return String::new() };
        let text = offsets::apply(before.text(), &edits);
        let text = layout.map(|layout| offsets::with_layout(&text, &layout)).unwrap_or(text);
        let layout = offsets::layout(&text);
        editing::set_document_of(file, before.with_text(text));
        layout
    }

    pub fn blocked(&self, file: u32, is_undo: bool) {
        let name = document_of(file).map_or_default(|document| shown(document.name()));
        notices::fail(match is_undo {
            true => format!("That step is shared with {name}, which has later edits. Undo those first."),
            false => format!("That step is shared with {name}, which is no longer as the step found it."),
        });
    }

    #[wasm_bindgen(js_name = historyChanged)]
    pub fn history_changed(&self, can_undo: bool, can_redo: bool) {
        if app().history.get_untracked() != (can_undo, can_redo) {
            app().history.set((can_undo, can_redo));
        }
    }

    pub fn admits(&self, length: usize) -> bool {
        mcpform_core::read::check_size(length)
            .map_err(|reason| notices::fail(format!("The file cannot take that: {reason}.")))
            .is_ok()
    }

    #[wasm_bindgen(js_name = pastedOverAll)]
    pub fn pasted_over_all(&self, text: String) {
        later::run(move |later| (later.paste_over_all)(text));
    }

    pub fn tokens(&self, from: usize, to: usize) -> String {
        let file = app().current_file();
        let document = file.document();
        let mut cursor = Cursor::new(document.text());
        let start = cursor.byte_at(from);
        let end = { cursor }.byte_at(to);
        let in_view = |spans: Vec<Span>| {
            let (mut cursor, is_shown) = (cursor, |span: &Span| span.start.max(start) < span.end.min(end));
            spans.into_iter().filter(is_shown).map(|span| cursor.units(span)).collect::<Vec<_>>()
        };
        let (keys, comments) = match document.error().map(|_| document.outline()) {
            Some(outline) => {
                let key = |lead| if let Lead::Key(span) = lead { Some(span) } else { None };
                (outline.entries.iter().filter_map(|entry| key(entry.lead)).collect(), outline.comments)
            }
            None => (document.nodes().filter(|node| node.is_key()).map(Node::span).collect(), document.comments()),
        };
        json!({ "keys": in_view(keys), "comments": in_view(comments) }).to_string()
    }

    pub fn complete(&self, offset: usize) -> String {
        let snapshot = app().latest();
        let mut cursor = Cursor::new(snapshot.live().text());
        let (span, found) = assist::complete(snapshot.live(), &snapshot.subject, cursor.byte_at(offset));
        let option = |found: &assist::Suggestion| {
            json!({
                "label": found.label,
                "apply": found.insert,
                "info": Some(found.help.replace('`', "")).filter(|help| !help.is_empty()),
            })
        };
        json!({ "from": cursor.unit_at(span.start), "options": found.iter().map(option).collect::<Value>() })
            .to_string()
    }

    pub fn explain(&self, offset: usize) -> String {
        let snapshot = app().latest();
        let mut cursor = Cursor::new(snapshot.live().text());
        let found = assist::explain(snapshot.live(), snapshot.definition(), cursor.byte_at(offset));
        json!(found.map(|(span, text)| (cursor.unit_at(span.start), cursor.unit_at(span.end), text.replace('`', ""))))
            .to_string()
    }

    /// `version` is that of the text that the fix was offered for.
    pub fn fix(&self, version: &str, problem: usize, fix: usize) {
        editing::fix(|snapshot| {
            let problem = snapshot.problems().get(problem).filter(|_| snapshot.live().digest().to_string() == version);
            problem?.fixes.get(fix)
        });
    }
}
