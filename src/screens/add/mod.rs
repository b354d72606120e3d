pub mod import;

use leptos::prelude::*;
use mcpform_core::catalogue::{self, KnownServer};
use mcpform_core::checks::url_fault;
use mcpform_core::commands::servers;
use mcpform_core::text::unique_name;

use crate::browser;
use crate::state::app;
use crate::state::editing::perform;
use crate::state::route::Route;
use crate::widgets::text_box::{Look, signal_input};
use crate::widgets::{build_button, intro, link, live, nothing, prose, section, tag, text, words};

pub fn screen() -> Vec<AnyView> {
    let (name, url, failure) =
        (RwSignal::new(String::new()), RwSignal::new(String::new()), RwSignal::new(None::<String>));
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let (now, name, url) =
            (app().now(), name.read_untracked().trim().to_owned(), url.read_untracked().trim().to_owned());
        let fault = url_fault(&url).map(|(_, message, help)| format!("{message}. {help}"));
        match servers::add(now.document(), &now.analysis, &name, &url).and_then(|change| fault.map_or(Ok(change), Err))
        {
            Ok(change) => {
                if perform(|_| Ok(change)) {
                    Route::Server(now.agent().servers.len()).go();
                }
            }
            Err(reason) => failure.set(Some(reason)),
        }
    };
    let remark = live(move || {
        let known = catalogue::current(&url.get().into()).filter(|known| !known.remark.is_empty());
        failure
            .get()
            .map(|reason| prose("p", "remark error", &reason))
            .or(known.map(|known| words("p", "remark note", known.remark)))
            .unwrap_or_else(nothing)
    });
    let known = move |known: &'static KnownServer| {
        let choose = move || {
            name.set(unique_name(&known.server_name(), |name| app().now().agent().server_named(name).is_some()));
            url.set(known.url.to_owned());
            failure.set(None);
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
    let form = view! {
        <form class="stack starts-here" on:submit=submit on:input=move |_| failure.set(None)>
            <div class="fields">
                {signal_input(Look::code("Server name").hint("github"), name)}
                {signal_input(Look::code("Server URL").wide().hint("https://mcp.example.com/mcp"), url)}
            </div>
            <div role="alert">{remark}</div>
            <div class="row">
                <button class="primary">"Add server"</button>
                {link("button quiet", Route::Import, [text("Import from another program's config")])}
            </div>
        </form>
    };
    vec![
        intro("Add a server", "It comes with a toolset in which every tool asks before it runs."),
        form.into_any(),
        section("Or start from a hosted one", [tag("div", "catalogue", catalogue::SERVERS.iter().map(known))]),
    ]
}
