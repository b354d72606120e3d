//! What a server is called in the lock file.

use std::collections::BTreeSet;

use crate::connect::Address;
use crate::digest;
use crate::placeholders::{self, Variables};
use crate::secrets::{self, Grade};

const HIDDEN: &str = "***";

/// The normalized URL with no secret in it. A secret's place reads the same whether it holds the secret or a placeholder,
/// so a job that lacks the secret finds the list too. `None` where the host is not known.
pub(crate) fn lock_key(url: &str, variables: &Variables, secret_variables: &BTreeSet<String>) -> Option<String> {
    let mut plain = variables.clone();
    plain.retain(|name, value| !secret_variables.contains(name) || value.contains("://"));
    let address = Address::from(placeholders::expand(url, &plain));
    address.host()?;
    let places = placeholders::find(address.normalized()).into_iter().map(|placeholder| placeholder.span);
    let url = secrets::replaced(address.normalized(), places, |_| HIDDEN.into());
    let url = secrets::replaced(&url, secrets::hidden_parts(&url, &[], Grade::Secret), |_| HIDDEN.into());
    // Such a part may be a key, or the id that tells two servers apart.
    let fingerprint = |part: &str| {
        if secrets::looks_random(part) { format!("{HIDDEN}{}", digest::short(part, 8)) } else { HIDDEN.to_owned() }
    };
    Some(secrets::replaced(&url, secrets::hidden_parts(&url, &[], Grade::Possible), fingerprint))
}
