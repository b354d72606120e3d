use std::sync::Arc;

use leptos::prelude::*;
use mcpform_core::connect::Vault;
use mcpform_core::export::snippets::list_credentials;
use mcpform_core::text::shown;
use mcpform_core::{Finding, Severity};

use crate::browser;
use crate::state::workspace::short_path;
use crate::state::{Snapshot, app, credentials, notices, watch};
use crate::widgets::intake::intake_even_if_empty;
use crate::widgets::text_box::{Look, input, signal_input};
use crate::widgets::{
    Tone, banner, button, card, each_index, intro, live, more_button, named_button, nothing, prose, row, section,
    showing, snippet, stack, tag, users, when, words,
};

const PAGE: usize = 6;

pub fn screen() -> Vec<AnyView> {
    let (count, shown_vaults) = (Memo::new(|_| app().inputs.read().facts.vaults.len()), RwSignal::new(PAGE));
    let deployed = showing(
        |snapshot| snapshot.deployment().cloned(),
        |deployment| {
            deployment.as_ref().map_or_else(nothing, |path| {
                banner(
                    Tone::Note,
                    &format!(
                        "The `vault_ids` of {} choose and order the vaults for this run.",
                        shown(short_path(path))
                    ),
                    [],
                )
            })
        },
    );
    let add_empty = button("", "Add an empty vault", move || {
        let vault = Arc::new(Vault { name: credentials::free_vault_name(""), ..Vault::default() });
        app().inputs.write().facts.vaults.push(vault);
        shown_vaults.set(count.get_untracked().max(PAGE));
        browser::focus(".vault:last-of-type input");
    });
    vec![
        intro(
            "Vaults",
            "A server gets the credential for its URL from the first vault that has one. With no match it connects without authentication. Only URLs are needed here, never tokens.",
        ),
        deployed,
        of_stage(),
        when(move || count.get() > 0, move || stack([each_index(move || count.get().min(shown_vaults.get()), vault)])),
        when(move || count.get() > shown_vaults.get(), move || more_button(shown_vaults, PAGE)),
        section(
            "Add credentials",
            [
                words("p", "muted", "Run this for each vault and paste what it prints, or write one URL on each line."),
                snippet("the list command", list_credentials(None)),
                intake_even_if_empty(Look::code("Credentials"), "Add credentials", |name, text| {
                    credentials::add(text, name, None)
                }),
            ],
        ),
        row([add_empty]),
    ]
}

fn edit(index: usize, change: impl FnOnce(&mut Vault)) {
    if let Some(vault) = app().inputs.write().facts.vaults.get_mut(index) {
        change(Arc::make_mut(vault));
    }
}

fn vault(index: usize) -> AnyView {
    let vault = Memo::new(move |_| app().inputs.read().facts.vaults.get(index).cloned().unwrap_or_default());
    let name = input(
        Look::plain("Vault name"),
        move || vault.read().name.clone(),
        move |name| edit(index, |vault| vault.name = name),
    );
    let set_id =
        move |id: String| edit(index, |vault| vault.id = Some(id.trim().to_owned()).filter(|id| !id.is_empty()));
    let id = input(Look::code("Vault id").hint("vlt_…"), move || vault.read().id.clone().unwrap_or_default(), set_id);
    let remove = move || {
        notices::remove_from_facts(format!("Removed vault {}.", shown(&vault.read_untracked().name)), |facts| {
            facts.vaults.remove(index);
        });
        browser::focus_if_lost();
    };
    let earlier = match index {
        0 => nothing(),
        _ => named_button("quiet", "Move up", format!("Move up vault {}", index + 1), move || {
            app().inputs.write().facts.vaults.swap(index - 1, index);
            // The focus goes with the vault. The first has no such button.
            let control = if index == 1 { "input" } else { "button" };
            browser::focus_now(&format!(".vault:nth-of-type({index}) {control}"));
        }),
    };
    let found = watch(move |snapshot| {
        let is_serious =
            |found: &&Finding| found.vault.as_ref() == Some(&vault.read().name) && found.severity != Severity::Note;
        snapshot.vault_problems().iter().filter(is_serious).take(5).cloned().collect::<Vec<_>>()
    });
    let problems = live(move || {
        let partial = vault.read().is_partial.then(|| prose("p", "row remark warning", "▲ This is one page of a longer list, so a missing credential cannot be told. List it again with `--format jsonl`."));
        let remark = |found: &Finding| {
            prose(
                "p",
                format!("remark {}", found.severity.name()),
                &Tone::from(found.severity).signed(&found.full_message()),
            )
        };
        found.read().iter().map(remark).chain(partial).collect::<Vec<_>>().into_any()
    });
    let archive = move || {
        named_button("quiet", "Mark all archived", format!("Mark all archived in vault {}", index + 1), move || {
            credentials::archive(index);
            browser::focus_if_lost();
        })
    };
    let archive = when(move || vault.read().credentials.iter().any(|row| !row.is_archived), archive);
    let remove = named_button("quiet", "Remove", format!("Remove vault {}", index + 1), remove);
    let head = tag("div", "fields shade", [name, id, earlier, archive, remove]);
    tag(
        "div",
        "vault",
        [card([head, problems, super::credentials::rows(move || vault.get(), Some(index)), add_by_url(index)])],
    )
}

fn of_stage() -> AnyView {
    let draw = |vault: &Arc<Vault>| {
        let (own, file) = (vault.clone(), &vault.credentials[0].file);
        let head = tag(
            "div",
            "row shade",
            [words("b", "grow", vault.name.as_str()), users::file_link(file, short_path(file))],
        );
        card([head, super::credentials::rows(move || own.clone(), None)])
    };
    showing(Snapshot::stage_vaults, move |vaults| {
        let order = (!vaults.is_empty()).then(|| {
            prose(
                "small",
                "",
                "A stage of `mcpform.toml` lists the vaults above. Any that you add here come after them.",
            )
        });
        stack(vaults.iter().map(draw).chain(order))
    })
}

fn add_by_url(index: usize) -> AnyView {
    let url = RwSignal::new(String::new());
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        match credentials::add(&url.get_untracked(), "", Some(index)) {
            Ok(()) => url.set(String::new()),
            Err(_) => notices::fail("Write the credential's whole URL, such as `https://mcp.example.com/mcp`."),
        }
    };
    view! {
        <form class="fields" on:submit=submit>
            {signal_input(Look::code("Credential URL").wide().hint("https://mcp.example.com/mcp"), url)}
            <button>"Add"</button>
        </form>
    }
    .into_any()
}
