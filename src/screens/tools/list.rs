//! Where a server's list of tools comes from, and how to get its own.

use std::sync::Arc;

use leptos::prelude::*;
use mcpform_core::export::snippets::sync_tools;
use mcpform_core::known_tools::KnownTools;
use mcpform_core::text::{counted, shown};
use mcpform_core::tool_list::{Origin, ToolList};
use mcpform_core::tool_lock::given_lists;
use mcpform_yaml::Document;

use super::{Which, known};
use crate::browser;
use crate::state::known_tools::{self, Fetch};
use crate::state::{Snapshot, app, tool_lists, watch};
use crate::widgets::intake::intake;
use crate::widgets::text_box::Look;
use crate::widgets::{
    Tone, banner, button, card, fold, following, nothing, prose, row, showing, snippet, stack, when, words,
};

fn form(which: Which) -> AnyView {
    let command = move |snapshot: &Snapshot| {
        let (name, server) = (which.server_name(snapshot).unwrap_or_default(), which.server(snapshot));
        sync_tools(name, server.map(|(_, connection)| connection), &snapshot.analysis().inputs.facts)
    };
    let take = move |_: &str, text: &str| {
        match given_lists(&Document::parse_named("", text)) {
            Some(lists) => tool_lists::attach_lock(lists?),
            None => _ = tool_lists::attach(Arc::new(ToolList::read(text)?)),
        }
        Ok(())
    };
    stack([
        prose("p", "muted", "Save your edits, and run this at the top of the project. It writes `mcpform.lock`."),
        showing(command, |(command, variable)| {
            let to_set = |name| {
                prose(
                    "small",
                    "",
                    &format!("Put the server's token in the shell variable `{name}` first, and export it."),
                )
            };
            stack([snippet("the sync command", command.clone())].into_iter().chain(variable.as_ref().map(to_set)))
        }),
        prose(
            "p",
            "muted",
            "Then open the folder, or drop or paste that file here. A `tools/list` reply will do too, or one name on each line.",
        ),
        intake(Look::code("Tool list"), "Attach", take),
    ])
}

fn own_status(which: Which, count: usize, is_partial: bool, origin: &Origin) -> AnyView {
    let (count, claims) = (counted(count, "tool"), "Read-only and destructive are the server's own claims.");
    if *origin == Origin::Lock {
        return prose("small", "", &format!("The project's `mcpform.lock` lists {count}. {claims}"));
    }
    let detach = button("small quiet", "Detach the list", move || {
        tool_lists::detach(which.own_list(&app().latest()));
        browser::focus_if_lost();
    });
    if is_partial {
        let sentence =
            format!("This list is partial: it has a `nextCursor` after {count}. Paste all of its pages together.");
        return banner(Tone::Warning, &sentence, [detach]);
    }
    row([words("small", "grow", format!("The attached list has {count}. {claims}")), detach])
}

fn progress(snapshot: &Snapshot, which: Which) -> Option<Fetch<Arc<KnownTools>>> {
    known_tools::progress(which.catalogue_url(snapshot)?)
}

/// Whether the catalogue has a list to stand in for the server's own, or one is on its way.
fn has_stand_in(snapshot: &Snapshot, which: Which) -> bool {
    progress(snapshot, which).is_some_and(|progress| !matches!(progress, Fetch::Failed(_)))
}

/// Above the tools, since there may be hundreds of them.
pub fn origin(which: Which) -> AnyView {
    let own = move |snapshot: &Snapshot| {
        which.own_list(snapshot).map(|list| (list.tools.len(), list.is_partial, list.origin.clone()))
    };
    let folded = |title, is_shown: Memo<bool>| when(move || is_shown.get(), move || fold(title, move || form(which)));
    vec![
        showing(own, move |own| {
            own.as_ref()
                .map_or_else(nothing, |(count, is_partial, origin)| own_status(which, *count, *is_partial, origin))
        }),
        showing(move |snapshot| progress(snapshot, which), |found| found.as_ref().map_or_else(nothing, known::status)),
        folded("Replace the tool list", watch(move |snapshot| which.own_list(snapshot).is_some())),
        folded("Get the server's own list", watch(move |snapshot| has_stand_in(snapshot, which))),
    ]
    .into_any()
}

pub fn invitation(which: Which) -> AnyView {
    let has_none = watch(move |snapshot| which.own_list(snapshot).is_none() && !has_stand_in(snapshot, which));
    when(move || has_none.get(), move || card([stack([words("h3", "", "See this server's real tools"), form(which)])]))
}

/// A list belongs to a URL. This says so when an edit of the URL leaves the list behind.
pub fn left_behind(which: Which) -> AnyView {
    let last_listed = StoredValue::new(None::<(String, Arc<ToolList>)>);
    let select = move || {
        let snapshot = app().snapshot.get();
        let url = which.server(&snapshot)?.1.address.written();
        if let Some(list) = which.own_list(&snapshot) {
            last_listed.set_value(Some((url.to_owned(), list.clone())));
            return None;
        }
        last_listed.get_value().filter(|(earlier, _)| earlier != url)
    };
    following(select, |left| {
        let Some((url, list)) = left.clone() else { return nothing() };
        let sentence = format!(
            "The list of {} stays with {}, so it is not used here.",
            counted(list.tools.len(), "tool"),
            shown(&url)
        );
        // A pinned list is for the sync to change, or the page and CI would disagree.
        let reuse = (list.origin == Origin::Given).then(|| {
            button("small", "Use it for this URL too", move || {
                tool_lists::attach(Arc::new((*list).clone()));
                browser::focus_if_lost();
            })
        });
        banner(Tone::Note, &sentence, reuse)
    })
}
