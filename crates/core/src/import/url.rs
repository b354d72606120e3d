//! A server's URL on its way in: placeholders in one spelling, and no secret.

use mcpform_yaml::{Span, Splice};

use super::{Candidate, Status};
use crate::connect::UrlFault;
use crate::secrets;
use crate::text::uncapitalized;

/// `${env:X}`, `${input:x}`, `{env:X}` and the registry's `{x}` all become `${X}`.
fn plain_placeholders(url: &str) -> String {
    let url =
        ["${env:", "${input:", "{env:"].iter().fold(url.trim().to_owned(), |url, spelling| url.replace(spelling, "${"));
    if url.contains("{{") { url } else { url.replace("${", "{").replace('{', "${") }
}

pub(super) fn take_url(candidate: &mut Candidate, url: &str) {
    let mut url = plain_placeholders(url);
    // Taking one out can bring another to light. A real URL has two or three at most.
    for attempts_left in (0..16).rev() {
        let Some(secret) = secrets::certain(secrets::in_value(&url)).last() else { break };
        let Some(span) = removable(&url, secret.span).filter(|_| attempts_left > 0) else {
            candidate.status = Status::Impossible("its URL has a secret that cannot be taken out".into());
            return;
        };
        // `?auth=readonly` may be a setting, and `?api_key=readonly` is not.
        let name = url[span.start..secret.span.start].trim_matches(['?', '&', '=']).to_ascii_lowercase();
        if ["auth", "key", "authorization"].contains(&name.as_str())
            && !secrets::looks_random(&url[secret.span.range()])
        {
            candidate.untick("a value that was taken out of its URL as a secret may be a setting".into());
        }
        url = Splice::apply_all(&url, &[Splice::new(span, "")]);
        candidate.notes = vec!["A secret was taken out of its URL: create a vault credential instead.".into()];
    }
    if !secrets::in_value(&url).is_empty() {
        candidate.untick("a long random part of its URL may be a secret".into());
    }
    if let Some(fault) = UrlFault::of(&url) {
        candidate.status = Status::Impossible(uncapitalized(&fault.to_string()));
    }
    candidate.url = url;
}

/// The whole login or query pair that holds a secret, with one separator.
fn removable(url: &str, secret: Span) -> Option<Span> {
    let (before, after) = (url.get(..secret.start)?, url.get(secret.end..)?);
    if let Some(separator) = before.rfind(['?', '&', '#']) {
        let end = secret.end + after.find(['&', '#']).unwrap_or(after.len());
        return Some(if url[end..].starts_with('&') {
            Span::new(separator + 1, end + 1)
        } else {
            Span::new(separator, end)
        });
    }
    let start = before.find("://").map_or(0, |scheme| scheme + 3);
    let at_sign = secret.end + after.find('@')?;
    (!url[start..at_sign].contains('/')).then(|| Span::new(start, at_sign + 1))
}
