//! Views that follow the state.

use std::hash::Hash;
use std::sync::Arc;

use leptos::prelude::*;

use super::nothing;
use crate::state::{Snapshot, app, derived};

/// A view that is drawn again when a signal that it reads changes.
pub fn live(draw: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    fn build(draw: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
        (move || draw()).into_any()
    }
    build(Box::new(draw))
}

/// A view that is drawn again only when the part of the file that it shows has changed.
pub fn showing<T: PartialEq + Send + Sync + 'static>(
    select: impl Fn(&Snapshot) -> T + Send + Sync + 'static,
    draw: impl Fn(&T) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    following(move || select(&app().snapshot.get()), draw)
}

/// `showing`, for a part of something other than the file.
pub fn following<T: PartialEq + Send + Sync + 'static>(
    select: impl Fn() -> T + Send + Sync + 'static,
    draw: impl Fn(&T) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let part = derived(move || Erased::new(select()));
    live(move || part.with(|part| untrack(|| part.value::<T>().map_or_else(nothing, &draw))))
}

/// Any comparable value, so that all of `showing` shares one kind of memo.
struct Erased(Box<dyn std::any::Any + Send + Sync>, fn(&Self, &Self) -> bool);

impl Erased {
    fn new<T: PartialEq + Send + Sync + 'static>(value: T) -> Self {
        Self(Box::new(value), |a, b| a.value::<T>() == b.value::<T>())
    }

    fn value<T: 'static>(&self) -> Option<&T> {
        self.0.downcast_ref()
    }
}

impl PartialEq for Erased {
    fn eq(&self, other: &Self) -> bool {
        self.1(self, other)
    }
}

/// Views that each keep their elements, and with them the focus, for as long as their key is in the list.
pub fn each<K: Clone + Eq + Hash + Send + Sync + 'static>(
    keys: impl Fn() -> Vec<K> + Send + Sync + 'static,
    draw: impl Fn(&K) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    // Boxed, so that there is one list for each type of key and not one for each caller.
    fn build<K: Clone + Eq + Hash + Send + Sync + 'static>(
        keys: Box<dyn Fn() -> Vec<K> + Send + Sync>,
        draw: Arc<dyn Fn(&K) -> AnyView + Send + Sync>,
    ) -> AnyView {
        let keys = Memo::new(move |_| keys());
        view! { <For each=move || keys.get() key=K::clone children=move |key| untrack(|| draw(&key)) /> }.into_any()
    }
    build(Box::new(keys), Arc::new(draw))
}

/// `each`, for positions.
pub fn each_index(
    count: impl Fn() -> usize + Send + Sync + 'static,
    draw: impl Fn(usize) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    each(move || (0..count()).collect(), move |index| draw(*index))
}

/// A view that is made when a condition comes true, and dropped when it ends.
pub fn when(
    condition: impl Fn() -> bool + Send + Sync + 'static,
    draw: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    each_index(move || condition().into(), move |_| draw())
}
