//! What a name says about the value beside it. Case, `_` and `-` make no difference.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Name {
    Other,
    /// It may name a key, as `PROJECT_KEY` may. The value's look decides.
    KeyLike,
    Credential,
}

const HARMLESS_ENDINGS: &[&str] = &[
    "id", "name", "hash", "address", "url", "maxtoken", "pagetoken", "nexttoken", "startingtoken", "continuationtoken",
    "paginationtoken", "idempotencytoken", "publickey", "pubkey", "publishablekey", "primarykey", "cachekey",
    "sortkey", "objectkey", "idempotencykey",
];
const CREDENTIAL_ENDINGS: &[&str] = &[
    "token", "secret", "secretvalue", "password", "passwd", "passphrase", "apikey", "accesskey", "secretkey",
    "privatekey", "authkey", "subscriptionkey", "credential", "credentials", "authorization", "cookie", "signature",
];
/// These end many harmless words too.
const SHORT_WORDS: &[&str] = &["auth", "bearer", "jwt", "pass", "pat", "pwd", "sig"];
const KEY_LIKE_PARTS: &[&str] = &["token", "secret", "password", "apikey", "accesskey", "credential"];

/// Lowercase letters alone.
pub(super) fn folded(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase()).collect()
}

/// Whether `word` is in `list`, in any case.
pub(super) fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

impl Name {
    pub fn of(name: &str) -> Self {
        let folded = folded(name);
        let ends_in = |endings: &[&str]| endings.iter().any(|ending| folded.ends_with(ending));
        let last_word = name.rsplit(['_', '-', '.']).next().unwrap_or_default();
        if ends_in(HARMLESS_ENDINGS) {
            Self::Other
        } else if ends_in(CREDENTIAL_ENDINGS) || is_among(last_word, SHORT_WORDS) || folded == "key" {
            Self::Credential
        } else if ends_in(SHORT_WORDS)
            || ends_in(&["key", "apikeys"])
            || KEY_LIKE_PARTS.iter().any(|part| folded.contains(part))
        {
            Self::KeyLike
        } else {
            Self::Other
        }
    }
}
