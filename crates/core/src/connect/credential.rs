//! Which credential a server gets.

use std::sync::Arc;

use super::{Address, Comparison, Credential, Part, Vault};
use crate::text::shown;

/// A credential, and the vault that holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub vault: String,
    pub vault_id: Option<String>,
    pub credential: Box<Credential>,
}

impl Found {
    fn new(vault: &Vault, credential: &Credential) -> Self {
        Self { vault: vault.name.clone(), vault_id: vault.id.clone(), credential: credential.clone().into() }
    }

    pub fn describe(&self) -> String {
        format!("{} in vault {}", shown(&self.credential.label()), shown(&self.vault))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Verdict {
    #[default]
    NotChecked,
    Match {
        used: Found,
        /// Matches in later vaults, which are never tried.
        shadowed: Vec<Found>,
        /// Why another credential may be the one that is used. Worded to follow "Cannot tell: ".
        doubt: Option<String>,
    },
    NoMatch {
        nearest: Option<(Found, Part)>,
        /// It would match, but is archived.
        archived: Option<Found>,
    },
    Unknown {
        reason: String,
        candidate: Option<Found>,
    },
}

impl Verdict {
    pub fn name(&self) -> &'static str {
        match self {
            Self::NotChecked => "not_checked",
            Self::Match { .. } => "match",
            Self::NoMatch { .. } => "no_match",
            Self::Unknown { .. } => "unknown",
        }
    }

    /// The credential that explains anything but a match.
    pub fn near_miss(&self) -> Option<&Found> {
        match self {
            Self::NoMatch { nearest, .. } => nearest.as_ref().map(|(found, _)| found),
            Self::Unknown { candidate, .. } => candidate.as_ref(),
            _ => None,
        }
    }

    /// `others` are the agent's servers. A credential is no near miss if its host is another organization's, or
    /// another subdomain that one of them uses.
    pub fn of(server: &Address, vaults: &[Arc<Vault>], others: &[Address]) -> Self {
        if vaults.is_empty() {
            return Self::NotChecked;
        }
        let mut matches: Vec<(usize, Found)> = Vec::new();
        let mut doubt: Option<(String, Option<Found>)> = None;
        let (mut archived, mut nearest) = (None, None);
        for (position, vault) in vaults.iter().enumerate() {
            let is_open = matches.is_empty();
            let mut unsure = None;
            for credential in vault.credentials.iter().filter(|credential| credential.is_for_server()) {
                let found = || Found::new(vault, credential);
                match server.compare(&credential.key) {
                    Comparison::Match if credential.is_archived => archived = archived.or_else(|| Some(found())),
                    _ if credential.is_archived => {}
                    Comparison::Match => matches.push((position, found())),
                    Comparison::Unknown(reason) => unsure = unsure.or(Some((reason, credential))),
                    Comparison::Differs(Part::Host) => {}
                    Comparison::Differs(part) => {
                        let (a, b) = (server.normalized().bytes(), credential.key.normalized().bytes());
                        let rank = (part, std::cmp::Reverse(a.zip(b).take_while(|(a, b)| a == b).count()));
                        let is_taken = || {
                            part == Part::Subdomain
                                && others.iter().any(|other| other.normalized() == credential.key.normalized())
                        };
                        if nearest.is_none_or(|(best, _, _)| rank < best) && !is_taken() {
                            nearest = Some((rank, vault, credential));
                        }
                    }
                }
            }
            if is_open && matches.is_empty() && doubt.is_none() {
                let unsure = unsure.map(|(reason, credential)| {
                    (reason.to_owned(), server.host().map(|_| Found::new(vault, credential)))
                });
                doubt = unsure.or_else(|| {
                    vault
                        .is_partial
                        .then(|| (format!("not all the credentials of vault {} are given", shown(&vault.name)), None))
                });
            }
        }
        if matches.is_empty() {
            let nearest = nearest.map(|((part, _), vault, credential)| (Found::new(vault, credential), part));
            return doubt.map_or(Self::NoMatch { nearest, archived }, |(reason, candidate)| Self::Unknown {
                reason,
                candidate,
            });
        }
        let (first, used) = matches.remove(0);
        let has_twin = matches.iter().any(|(position, _)| *position == first);
        let twin = has_twin.then(|| format!("vault {} has two credentials for this URL", shown(&used.vault)));
        let shadowed = matches.into_iter().filter(|(position, _)| *position != first).map(|(_, found)| found).collect();
        Self::Match { used, shadowed, doubt: doubt.map(|(reason, _)| reason).or(twin) }
    }
}
