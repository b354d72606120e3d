pub mod import;
mod tools;

use leptos::prelude::*;
use mcpform_core::catalogue::{self, KnownServer};
use mcpform_core::commands::{Command, waiting_grant};
use mcpform_core::text::unique_name;

use crate::browser;
use crate::state::route::Route;
use crate::state::unwritten::{FieldId, group};
use crate::state::{app, editing, watch};
use crate::widgets::text_box::{Look, input};
use crate::widgets::{
    Tone, banner, build_button, button, intro, link, live, nothing, prose, section, tag, text, words,
};

const NAME: FieldId = FieldId { group: group::NEW_SERVER, index: 0, label: "Server name" };
const URL: FieldId = FieldId { label: "Server URL", ..NAME };

fn set(field: FieldId, text: String) {
    if text.is_empty() { field.discard() } else { field.keep(text, "The server has not been added yet.".into()) }
}

pub fn screen() -> Vec<AnyView> {
    let typed =
        |field: FieldId| watch(move |snapshot| field.unwritten(snapshot).map_or_default(|typed| typed.text.clone()));
    let (name, url, failure) = (typed(NAME), typed(URL), RwSignal::new(None::<String>));
    let preset = RwSignal::new(None);
    // A preset decides what a waiting toolset grants.
    let waiting = watch(move |snapshot| {
        waiting_grant(snapshot.agent(), name.read().trim())
            .filter(|_| tools::choice(snapshot, &url.read(), preset.get()).is_none())
    });
    let add = move |takes_waiting_toolset: bool| {
        let snapshot = app().latest();
        let (name, url) = (name.get_untracked(), url.get_untracked());
        let command = match tools::choice(&snapshot, &url, preset.get_untracked()) {
            Some(choice) => Command::AddServerAs { name, url, choice },
            None => Command::AddServer { name, url, takes_waiting_toolset },
        };
        if let Err(refusal) = editing::plan(&snapshot, Some(command.clone())) {
            failure.set(Some(refusal.to_string()));
        } else if editing::perform(|_| Some(command)) {
            Route::Server(snapshot.agent().servers.len()).go();
            [NAME, URL].into_iter().for_each(FieldId::discard);
        }
    };
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        add(false);
    };
    let adoption = live(move || {
        waiting.get().map_or_else(nothing, |level| {
            let sentence = "The file already has a toolset for this name, and not all of its tools ask. Choose another name, or use that toolset.";
            let label = format!("Add it, and let its tools {}", level.effect());
            banner(Tone::Warning, sentence, [button("small", &label, move || add(true))])
        })
    });
    let remark = live(move || {
        let known = catalogue::current(mcpform_core::connect::Address::from(url.get()).normalized())
            .filter(|known| !known.remark.is_empty());
        failure
            .get()
            .map(|reason| prose("p", "remark error", &reason))
            .or(known.map(|known| words("p", "remark note", known.remark)))
            .unwrap_or_else(nothing)
    });
    let known = move |known: &'static KnownServer| {
        let choose = move || {
            set(NAME, unique_name(&known.server_name(), |name| app().latest().agent().server_named(name).is_some()));
            set(URL, known.url.to_owned());
            failure.set(None);
            preset.set(None);
            browser::focus("main button.primary");
        };
        let auth = match known.auth {
            "" => "sign-in unconfirmed",
            "none" => "public",
            auth => auth,
        };
        build_button(
            "",
            None,
            vec![text(known.vendor), text(" "), words("small", "", auth)].into_any(),
            Box::new(choose),
        )
    };
    let url_look = Look::code(URL.label).wide().hint("https://mcp.example.com/mcp");
    let form = view! {
        <form class="stack starts-here" on:submit=submit on:input=move |_| failure.set(None)>
            <div class="fields">
                {input(Look::code(NAME.label).hint("github"), move || name.get(), |text| set(NAME, text))}
                {input(url_look, move || url.get(), |text| set(URL, text))}
            </div>
            <div role="alert">{remark}{adoption}</div>
            {tools::picker(name, url, preset)}
            <div class="row">
                <button class="primary">"Add server"</button>
                {link("button quiet", Route::Import, [text("Import from another program's config")])}
            </div>
        </form>
    };
    vec![
        intro("Add a server", "Every tool asks before it runs, unless you choose otherwise."),
        form.into_any(),
        section("Or start from a hosted one", [tag("div", "catalogue", catalogue::SERVERS.iter().map(known))]),
    ]
}
