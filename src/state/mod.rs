//! The workspace: files by path, and the settings and facts that they are checked against. All else is derived from these.

pub mod conflicts;
pub mod copies;
pub mod credentials;
pub mod drafts;
pub mod editing;
pub mod environment;
pub mod examples;
mod file;
pub mod folders;
pub mod known_tools;
pub mod notices;
pub mod opening;
pub mod other_drafts;
pub mod other_screens;
pub mod picking;
pub mod places;
pub mod project;
pub mod proposals;
pub mod reuniting;
pub mod route;
mod sample;
pub mod saving;
mod snapshot;
pub mod tool_lists;
pub mod unwritten;
pub mod workspace;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::reactive::graph::{Subscriber, ToAnySubscriber};
use mcpform_core::known_tools::KnownTools;
use mcpform_core::{Analysis, Inputs};
use mcpform_yaml::Document;

use crate::browser::{self, editor, rescue};
pub use file::{File, Version, lacking_secrets};
pub use snapshot::{Snapshot, bearing_on, form_path, reached_from};
pub use workspace::Workspace;

/// Equal only to itself, so that a memo can hold something large.
pub struct Shared<T>(pub Arc<T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

#[derive(Clone, Copy)]
pub struct App {
    pub workspace: RwSignal<Workspace>,
    pub inputs: RwSignal<Inputs>,
    /// `inputs`, with the time at which they last changed.
    timed_inputs: Memo<Inputs>,
    /// What was worked out while a folder was read. The next snapshot starts from it.
    head_start: StoredValue<Option<Analysis>>,
    pub snapshot: Memo<Shared<Snapshot>>,
    pub route: RwSignal<route::Route>,
    pub notice: RwSignal<Option<notices::Notice>>,
    pub draft: RwSignal<drafts::Status>,
    pub other_drafts: RwSignal<Vec<other_drafts::Work>>,
    pub saving: saving::Saving,
    /// Configs and events that were opened together, and wait for their screen. Never stored.
    pub waiting: RwSignal<Vec<other_screens::Waiting>>,
    /// Whether there is a step to undo, and one to redo.
    pub history: RwSignal<(bool, bool)>,
    /// A config on its way to the import screen. It may hold secrets, and is never stored.
    pub to_import: RwSignal<Option<String>>,
    /// The events that the session errors screen explains. Not stored either.
    pub events: RwSignal<String>,
    pub proposals: proposals::Proposals,
    pub known_tools: RwSignal<known_tools::Fetch<Vec<Arc<KnownTools>>>>,
    /// What the user has chosen to open, until `picking` takes it up.
    chosen: RwSignal<Vec<js_sys::Promise>, LocalStorage>,
    /// The open file that the given environment is read from.
    pub environment_file: RwSignal<Option<mcpform_core::FileId>>,
}

thread_local! {
    static APP: OnceCell<App> = const { OnceCell::new() };
}

/// Callbacks from the browser have no reactive context to look this up in.
pub fn app() -> App {
    APP.with(|app| *app.get().expect("the workspace is started before any view"))
}

/// Something about the current file, recomputed on each change and passed on only when it differs.
pub fn watch<T: PartialEq + Send + Sync + 'static>(select: impl Fn(&Snapshot) -> T + Send + Sync + 'static) -> Memo<T> {
    derived(move || select(&app().snapshot.get()))
}

/// A memo for a view that comes and goes.
pub fn derived<T: PartialEq + Send + Sync + 'static>(compute: impl Fn() -> T + Send + Sync + 'static) -> Memo<T> {
    fn memo<T: PartialEq + Send + Sync + 'static>(compute: Box<dyn Fn() -> T + Send + Sync>) -> Memo<T> {
        let memo = ArcMemo::new(move |_| compute());
        // A memo that is merely dropped stays on its sources' lists of subscribers.
        let subscriber = memo.to_any_subscriber();
        on_cleanup(move || subscriber.clear_sources(&subscriber));
        memo.into()
    }
    memo(Box::new(compute))
}

impl App {
    pub fn start(files: Vec<File>, current: usize, listing: BTreeSet<String>, inputs: Inputs) -> Self {
        let workspace = RwSignal::new(Workspace {
            current: files[current.min(files.len() - 1)].id,
            files,
            listing: Arc::new(listing),
        });
        let inputs = RwSignal::new(inputs);
        let is_sample = Memo::new(move |_| opening::is_first_example(workspace.read().current_file()));
        // The clock is read only when the inputs change, so that typing never checks every file again.
        let timed_inputs = Memo::new(move |_| {
            let mut timed = inputs.get();
            timed.facts.now = browser::now_millis() / 1000;
            timed
        });
        let with_sample_vault = Memo::new(move |_| {
            let mut inputs = timed_inputs.get();
            if is_sample.get() {
                sample::add_vault(&mut inputs.facts);
            }
            inputs
        });
        let head_start = StoredValue::new(None);
        let snapshot = Memo::new(move |earlier: Option<&Shared<Snapshot>>| {
            let (workspace, inputs, none) = (workspace.read(), with_sample_vault.read(), Analysis::default());
            let of_folder = head_start.write_value().take();
            let earlier = of_folder.as_ref().or(earlier.map(|earlier| earlier.analysis())).unwrap_or(&none);
            let analyzed = workspace.analyze(&workspace.current_file().path, &inputs, earlier);
            Shared::new(Snapshot::take(workspace.current_file(), Shared::new(analyzed)))
        });
        let app = Self {
            workspace,
            inputs,
            timed_inputs,
            head_start,
            snapshot,
            route: RwSignal::new(route::Route::current()),
            notice: RwSignal::default(),
            draft: RwSignal::default(),
            other_drafts: RwSignal::default(),
            saving: saving::Saving::default(),
            waiting: RwSignal::default(),
            history: RwSignal::default(),
            to_import: RwSignal::default(),
            events: RwSignal::default(),
            proposals: proposals::Proposals::default(),
            known_tools: RwSignal::default(),
            chosen: RwSignal::new_local(Vec::new()),
            environment_file: RwSignal::default(),
        };
        APP.with(|slot| slot.set(app).ok());
        app.keep_for_rescue();
        app
    }

    pub fn latest(self) -> Shared<Snapshot> {
        self.snapshot.get_untracked()
    }

    pub fn current_file(self) -> File {
        self.workspace.with_untracked(|workspace| workspace.current_file().clone())
    }

    /// Every change to the files comes through here, so the source pane and the rescue copy never lag behind.
    pub fn update_workspace(self, change: impl FnOnce(&mut Workspace)) {
        let shown = self.workspace.read_untracked().current;
        change(&mut self.workspace.write());
        self.keep_for_rescue();
        self.note_secret_variables();
        if self.workspace.read_untracked().current != shown {
            self.show_source();
        }
    }

    pub fn set_variable(self, name: &str, value: String) {
        self.inputs.write().facts.set_variable(name, value);
        self.note_secret_variables();
    }

    /// A value stays secret after the URL that showed it to be one has changed or gone.
    fn note_secret_variables(self) {
        let workspace = self.workspace.read_untracked();
        let texts: Vec<&str> = workspace.files.iter().map(|file| file.document().text()).collect();
        let found = self.inputs.read_untracked().facts.new_secret_variables(&texts);
        if !found.is_empty() {
            self.inputs.write().facts.secret_variables.extend(found);
        }
    }

    pub fn show_source(self) {
        let open: Vec<u32> = self.workspace.read_untracked().files.iter().map(|file| file.id).collect();
        editor::show(&self.current_file(), &open);
    }

    /// The source pane must already show this text.
    pub fn set_document(self, document: Document) {
        let has_unwritten = !self.workspace.read_untracked().current_file().unwritten.is_empty();
        let before = has_unwritten.then(|| self.latest());
        self.update_workspace(|workspace| workspace.current_file_mut().set_document(document));
        if let Some(before) = before {
            unwritten::follow_entries(&before);
        }
    }

    fn keep_for_rescue(self) {
        rescue::keep(self.workspace.read_untracked().files.iter().map(|file| file.document().clone()).collect());
    }
}
