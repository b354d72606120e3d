//! Credentials coming into the vaults.

use std::sync::Arc;

use leptos::prelude::*;
use mcpform_core::connect::{Listing, Vault, add_listing};
use mcpform_core::text::{counted, shown, unique_name};
use mcpform_core::{Problem, ReadError, given};

use super::{app, notices};
use crate::browser;

pub fn free_vault_name(name: &str) -> String {
    unique_name(if name.is_empty() { "Vault" } else { name }, |name| {
        app().inputs.read_untracked().facts.vaults.iter().any(|vault| vault.name == name)
    })
}

/// Reads credentials into the vaults that they name, else into `target` or a new vault.
pub fn add(text: &str, name: &str, target: Option<usize>) -> Result<(), ReadError> {
    let (listing, faults) = given::credentials(text, "", &free_vault_name(name), browser::now_millis() / 1000)?;
    if listing.is_blank()
        && app().inputs.read_untracked().facts.vaults.iter().any(|vault| !vault.credentials.is_empty())
    {
        ask_which_is_empty();
    } else if text.trim().is_empty() {
        return Err(ReadError::Empty);
    } else {
        take(listing, &faults, target);
    }
    Ok(())
}

/// A listing leaves archived credentials out, and with no row it does not name its vault.
fn ask_which_is_empty() {
    let question = "That list is empty, and does not say which vault it is of.";
    match &app().inputs.get_untracked().facts.vaults[..] {
        [only] => notices::ask(
            format!("{question} Is it {}?", shown(&only.name)),
            vec![("Yes, mark it archived", Arc::new(|| archive(0)))],
        ),
        _ => notices::fail(format!("{question} Press “Mark all archived” on that vault.")),
    }
}

pub fn archive(index: usize) {
    notices::remove_from_facts(
        "Marked its credentials as archived. The command that starts a session leaves it out.".into(),
        |facts| {
            if let Some(vault) = facts.vaults.get_mut(index) {
                Arc::make_mut(vault).archive();
            }
        },
    );
}

fn take(listing: Listing, faults: &[Problem], target: Option<usize>) {
    let count = listing.vaults.iter().map(|vault| vault.credentials.len()).sum();
    let into = match &listing.vaults[..] {
        [only] if only.id.is_none() && target.is_none() => format!(" to a new vault, {}", shown(&only.name)),
        _ => String::new(),
    };
    let secrets =
        if listing.dropped_secrets { " Its secrets were dropped on reading, and are kept nowhere." } else { "" };
    notices::change_facts(|facts| match add_listing(&mut facts.vaults, &listing, target) {
        0 => format!("Added {}{into}.{secrets}", counted(count, "credential")),
        dropped => format!(
            "Listed {}, and removed {dropped} that the list no longer has.{secrets}",
            counted(count, "credential")
        ),
    });
    let has_others =
        |vault: &Arc<Vault>| vault.id.is_some() && vault.id == listing.vaults[0].id && vault.credentials.len() > count;
    if let Some(fault) = faults.first() {
        notices::fail(format!("Added, but the API would refuse this payload: {}.{secrets}", fault.message));
    } else if listing.vaults.len() == 1
        && !listing.has_pages
        && app().inputs.read_untracked().facts.vaults.iter().any(has_others)
    {
        notices::offer_too("That is the whole vault", move || {
            take(Listing { is_whole: true, ..listing.clone() }, &[], target)
        });
    }
}
