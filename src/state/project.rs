//! The folder that the current file lies in, where that was opened whole.

use std::sync::Arc;

use leptos::prelude::*;
use mcpform_core::connect::Vault;
use mcpform_core::{FileId, Finding, usage};

use super::route::Route;
use super::workspace::top_folder;
use super::{Snapshot, app, reached_from};

impl Snapshot {
    /// The name of its folder. `None` for a lone file.
    pub fn project(&self) -> Option<&str> {
        Some(top_folder(&self.file.path)).filter(|folder| self.analyzed.files.is_listed(folder))
    }

    /// A sentence of the core's, with the project's paths as they are from inside its folder.
    pub fn shortened(&self, sentence: &str) -> String {
        self.project().map_or_else(|| sentence.to_owned(), |folder| sentence.replace(&format!("`{folder}/"), "`"))
    }

    pub fn is_in_folder(&self, path: &str) -> bool {
        !top_folder(path).is_empty() && top_folder(path) == top_folder(&self.file.path)
    }

    /// The file's own, then those of the vaults that were entered, then those of the files that it reaches.
    pub fn near_findings(&self) -> impl Iterator<Item = &Finding> {
        let is_whole = self.project().is_none();
        let reached = reached_from(self.analysis(), &self.file.path);
        let is_near = move |file: &FileId| {
            **file != *self.file.path && ((is_whole && self.is_in_folder(file)) || reached.contains(&&**file))
        };
        let others = self.analysis().findings.iter().filter(move |finding| is_near(&finding.location.file));
        self.problems().iter().chain(self.vault_problems()).chain(others)
    }

    /// The vaults that a stage's files list: those of the run on show first, then those of the other runs.
    pub fn stage_vaults(&self) -> Vec<Arc<Vault>> {
        let (mut found, given) = (Vec::<Arc<Vault>>::new(), &self.analysis().inputs.facts.vaults);
        for vault in self.run().into_iter().chain(self.analysis().runs()).flat_map(|run| &run.conditions.vaults) {
            let is_known = found.iter().any(|known| Arc::ptr_eq(known, vault) || known == vault);
            if !is_known && !vault.credentials.is_empty() && usage::position_of(vault, given).is_none() {
                found.push(vault.clone());
            }
        }
        found
    }

    /// Of its whole project, or of a lone file and what that reaches.
    pub fn all_findings(&self) -> Vec<&Finding> {
        let is_own = |file: &FileId| file.is_empty() || self.is_in_folder(file);
        match self.project() {
            Some(_) => self.analysis().findings.iter().filter(|finding| is_own(&finding.location.file)).collect(),
            None => self.near_findings().collect(),
        }
    }
}

/// The project's name, while a screen about all of it is on show.
pub fn on_show() -> Option<String> {
    app().snapshot.read().project().filter(|_| app().route.get().is_of_project()).map(str::to_owned)
}

/// Makes a file the current one, and stays on the screen.
pub fn make_current(path: &str) {
    let id = app().workspace.read_untracked().id_of(path);
    if let Some(id) = id {
        app().update_workspace(|workspace| workspace.current = id);
    }
}

pub fn show_at(path: &str, route: Route) {
    make_current(path);
    route.go();
}

/// `None` for every stage.
pub fn choose_stage(stage: Option<String>) {
    app().inputs.write().settings.stage = stage;
}

/// A stage that is gone would leave nothing checked, and a lone file has no project to show.
pub fn keep_in_step() {
    Effect::new(|_| {
        let (snapshot, route) = (app().snapshot.get(), app().route.get());
        let stage = snapshot.analysis().inputs.settings.stage.as_deref();
        if stage.is_some_and(|stage| !snapshot.analysis().stage_names().contains(&stage)) {
            choose_stage(None);
        }
        if [Route::Access, Route::Problems].contains(&route) && snapshot.project().is_none() {
            app().route.set(Route::Overview);
        }
    });
}
