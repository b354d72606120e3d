//! Screens, named in the URL's fragment so that back and forward move between them.

use leptos::prelude::*;

use super::{app, project};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    /// The table of a whole project.
    Access,
    Problems,
    Overview,
    Agent,
    /// By position, which a rename does not change.
    Server(usize),
    /// A toolset whose server is not in the file.
    Toolset(usize),
    AddServer,
    Import,
    BuiltIn,
    Custom,
    Vaults,
    Environment,
    Changes,
    Failures,
    Export,
}

const NAMED: [(&str, Route); 13] = [
    ("access", Route::Access),
    ("problems", Route::Problems),
    ("", Route::Overview),
    ("agent", Route::Agent),
    ("add", Route::AddServer),
    ("import", Route::Import),
    ("built-in", Route::BuiltIn),
    ("custom", Route::Custom),
    ("vaults", Route::Vaults),
    ("environment", Route::Environment),
    ("changes", Route::Changes),
    ("errors", Route::Failures),
    ("export", Route::Export),
];

impl Route {
    pub fn current() -> Self {
        let hash = window().location().hash().unwrap_or_default();
        let name = hash.trim_start_matches(['#', '/']);
        let numbered = |prefix: &str| name.strip_prefix(prefix)?.parse::<usize>().ok()?.checked_sub(1);
        let named = NAMED.iter().find(|(known, _)| *known == name).map(|(_, route)| *route);
        named
            .or(numbered("server/").map(Self::Server))
            .or(numbered("toolset/").map(Self::Toolset))
            .unwrap_or(Self::Overview)
    }

    /// Whether, in a project, it is about more than the current file.
    pub fn is_of_project(self) -> bool {
        matches!(self, Self::Access | Self::Problems | Self::Changes)
    }

    pub fn href(self) -> String {
        match self {
            Self::Server(index) => format!("#/server/{}", index + 1),
            Self::Toolset(index) => format!("#/toolset/{}", index + 1),
            _ => format!("#/{}", NAMED.iter().find(|(_, route)| *route == self).map_or("", |(name, _)| name)),
        }
    }

    pub fn go(self) {
        let (path, is_new) = (app().current_file().path, app().route.get_untracked() != self);
        if is_new || file_of_entry().as_ref() != Some(&path) {
            let _ = window().history().and_then(|all| all.push_state_with_url(&path.into(), "", Some(&self.href())));
        }
        if is_new {
            app().route.set(self);
        }
    }
}

fn file_of_entry() -> Option<String> {
    window().history().ok()?.state().ok()?.as_string()
}

/// Each entry of the browser's history holds the path of its file. One that a link made gets the current file's.
pub fn follow_history() {
    match file_of_entry() {
        Some(path) if path != app().current_file().path => project::make_current(&path),
        Some(_) => {}
        None => claim_entry(),
    }
    if app().route.get_untracked() != Route::current() {
        app().route.set(Route::current());
    }
}

pub fn claim_entry() {
    let _ = window().history().and_then(|all| all.replace_state(&app().current_file().path.into(), ""));
}
