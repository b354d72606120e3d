//! A row of radio buttons.

use std::rc::Rc;

use leptos::prelude::*;
use mcpform_core::model::Access;

use crate::browser::editor;
use crate::state::app;

/// Which choice is on, and whether it only follows a default.
pub type Chosen = (Option<usize>, bool);

/// `choose` returns whether the choice was taken.
fn radios(
    is_edit: bool,
    name: String,
    labels: Vec<String>,
    chosen: Memo<Chosen>,
    choose: Rc<dyn Fn(usize) -> bool>,
) -> AnyView {
    let group = super::text_box::new_id();
    // The state that the latest arrow key left, if it changed the text.
    let arrowed_to = StoredValue::new(None);
    let radio = |(index, label): (usize, String)| {
        let choose = choose.clone();
        // A click, unlike a change, also comes for the button that is already on, which pins an inherited level.
        let on_click = move |event: leptos::ev::MouseEvent| {
            // A level that the arrow keys pass through leaves no trace, as a half-typed value leaves none.
            let is_key = is_edit && event.detail() == 0;
            if is_key && arrowed_to.get_value() == Some(app().latest()) {
                editor::undo();
            }
            let before = app().latest();
            if !choose(index) {
                event.prevent_default();
            }
            arrowed_to.try_set_value(Some(app().latest()).filter(|after| is_key && *after != before));
        };
        view! {
            <label>
                <input
                    type="radio"
                    name=group.clone()
                    prop:checked=move || chosen.get().0 == Some(index)
                    on:click=on_click
                />
                {label}
            </label>
        }
    };
    let radios = labels.into_iter().enumerate().map(radio).collect::<Vec<_>>();
    let class = if is_edit { "levels" } else { "levels tabs" };
    let description = move || chosen.get().1.then_some("Follows the default");
    view! {
        <div class=class class:inherited=move || chosen.get().1 role="radiogroup" aria-label=name title=description>
            {radios}
        </div>
    }
    .into_any()
}

fn label(level: &Access) -> &'static str {
    ["Off", "Ask", "Auto", "Allow", "default"][*level as usize]
}

/// It names the level that it leads to, where that is higher.
pub fn reset_button(subject: &str, [from, to]: [Access; 2], reset: impl Fn() + 'static) -> AnyView {
    let gain = if to > from { format!(" to {}", label(&to)) } else { String::new() };
    let content = vec![super::text("Reset"), super::words("small", "", gain.as_str())].into_any();
    let action = move || {
        reset();
        crate::browser::focus_if_lost();
    };
    super::build_button("quiet", Some(format!("Reset{gain}: {subject}")), content, Box::new(action))
}

/// `state` is the level, and whether it is set here.
pub fn levels(
    name: String,
    choices: &'static [Access],
    state: impl Fn() -> (Access, bool) + Send + Sync + 'static,
    set: impl Fn(Access) -> bool + 'static,
) -> AnyView {
    let chosen = Memo::new(move |_| {
        let (level, is_set) = state();
        (choices.iter().position(|choice| *choice == level), !is_set)
    });
    radios(
        true,
        name,
        choices.iter().map(|level| label(level).to_owned()).collect(),
        chosen,
        Rc::new(move |index| set(choices[index])),
    )
}

pub fn tabs(
    name: &str,
    labels: Vec<impl Into<String>>,
    chosen: impl Fn() -> usize + Send + Sync + 'static,
    choose: impl Fn(usize) + 'static,
) -> AnyView {
    let choose = move |index| {
        choose(index);
        true
    };
    radios(
        false,
        name.to_owned(),
        labels.into_iter().map(Into::into).collect(),
        Memo::new(move |_| (Some(chosen()), false)),
        Rc::new(choose),
    )
}
