//! The catalogue's tool lists, fetched from the page's own origin when a screen first needs one.

use std::sync::Arc;

use leptos::prelude::*;
use mcpform_core::known_tools::KnownTools;
use mcpform_core::{ReadError, catalogue};

use super::app;
use crate::browser;

#[derive(Clone, Default, PartialEq)]
pub enum Fetch<T> {
    #[default]
    Unasked,
    Waiting,
    Failed(ReadError),
    Done(T),
}

/// Does nothing while the lists are here or on their way.
pub fn fetch() {
    let state = app().known_tools;
    if matches!(*state.read_untracked(), Fetch::Unasked | Fetch::Failed(_)) {
        state.set(Fetch::Waiting);
        leptos::task::spawn_local(async move {
            let read = async {
                let tools = browser::extra("known-tools.tsv").await?;
                KnownTools::read(&tools, &browser::extra("known-tools-sources.tsv").await?)
            };
            state.set(read.await.map_or_else(Fetch::Failed, Fetch::Done));
        });
    }
}

/// How far the list for a normalized URL has come. `None` where the catalogue has none.
pub fn progress(url: &str) -> Option<Fetch<Arc<KnownTools>>> {
    catalogue::answering(url)?;
    Some(match &*app().known_tools.read() {
        Fetch::Unasked => Fetch::Unasked,
        Fetch::Waiting => Fetch::Waiting,
        Fetch::Failed(reason) => Fetch::Failed(reason.clone()),
        Fetch::Done(all) => Fetch::Done(KnownTools::at(all, url)?.clone()),
    })
}

pub fn at(url: &str) -> Option<Arc<KnownTools>> {
    if let Fetch::Done(known) = progress(url)? { Some(known) } else { None }
}
