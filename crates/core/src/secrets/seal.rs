//! A URL without its keys, in a form that can still be compared with another.

use mcpform_yaml::Span;

use super::look::{KEY_LENGTH, is_random};
use super::{Grade, MARKER, Secret, apart, in_value, replaced, url};
use crate::digest;

/// Each marker, with whatever a `Sealer` has added to it.
fn markers(text: &str) -> impl Iterator<Item = Span> {
    let is_tag = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let span = move |(at, _): (usize, &str)| Span::new(at, at + text[at..].bytes().take(64).take_while(is_tag).count());
    text.match_indices(MARKER).map(span)
}

/// What must not be shown of a text: its secrets from a grade up, any part of a URL that holds one of `values`, and the
/// markers of keys that are gone already.
pub(crate) fn hidden_parts(text: &str, values: &[&str], least: Grade) -> Vec<Span> {
    let mut found: Vec<Secret> = in_value(text).into_iter().filter(|secret| secret.grade >= least).collect();
    let holds_value = |part: Span| {
        let written = &text[part.range()];
        let value = written.split_once('=').map_or(written, |(_, value)| value);
        let is_in = |known: &&str| value == *known || (known.len() >= 6 && value.contains(known));
        values.iter().any(is_in).then(|| Span::new(part.end - value.len(), part.end))
    };
    let parts = (!values.is_empty()).then(|| url::parts(text, Span::new(0, text.len()))).into_iter().flatten();
    found.extend(parts.filter_map(holds_value).chain(markers(text)).map(|span| Secret::certain(span, "")));
    apart(found).into_iter().map(|secret| secret.span).collect()
}

/// Whether each key that is gone from a URL has left its fingerprint.
pub(crate) fn is_comparable(url: &str) -> bool {
    markers(url).all(|marker| url[marker.start + MARKER.len()..].starts_with("_h"))
}

/// Gives a random key a fingerprint: the first 64 bits of its SHA-256. A value that could be guessed from that gets only
/// a number, which shows it equal to others that the same sealer has met.
#[derive(Default)]
pub(crate) struct Sealer {
    /// Sets this sealer's numbers apart from every other's. Without it such values get the bare marker.
    stamp: Option<i64>,
    guessable: Vec<String>,
}

impl Sealer {
    pub fn numbering(stamp: i64) -> Self {
        Self { stamp: Some(stamp), ..Self::default() }
    }

    /// `values` are known to be secret, wherever they stand.
    pub fn seal(&mut self, url: &str, values: &[&str], least: Grade) -> String {
        replaced(url, hidden_parts(url, values, least), |key| self.marker(key))
    }

    fn marker(&mut self, key: &str) -> String {
        if key.starts_with(MARKER) {
            return key.to_owned();
        }
        // A user's name adds nothing to a password's strength.
        if key.split(':').any(|part| is_random(part, KEY_LENGTH)) {
            return format!("{MARKER}_h{}", digest::short(key, 16));
        }
        let Some(stamp) = self.stamp else { return MARKER.to_owned() };
        let number = self.guessable.iter().position(|known| known == key).unwrap_or_else(|| {
            self.guessable.push(key.to_owned());
            self.guessable.len() - 1
        });
        format!("{MARKER}_n{stamp}_{number}")
    }
}
