//! Headers and ways of signing in. None comes along, and some are what limits a server.

use serde_json::Value;

use super::server::{Server, by_name, members, named};
use super::unknown::is_empty;
use crate::text::slug;

/// `name` is in lowercase, without separators.
pub(super) fn is_login_key(name: &str) -> bool {
    const KEYS: &[&str] = &[
        "oauth", "oauthresource", "scope", "scopes", "bearertokenenvvar", "headershelper", "httpheadershelper",
        "authprovidertype", "targetaudience", "targetserviceaccount", "clientcert", "clientkey",
    ];
    KEYS.contains(&name) || is_credential(name)
}

/// Kept narrow, since a header that counts as a login no longer holds its server back: `X-Project-Key` is none.
fn is_credential(name: &str) -> bool {
    const ENDINGS: &[&str] = &[
        "authorization", "apikey", "accesskey", "secretkey", "privatekey", "authkey", "subscriptionkey", "token",
        "secret", "password", "credential",
    ];
    ["auth", "key", "pat", "jwt", "bearer", "cookie"].contains(&name)
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

pub(super) fn read(server: &mut Server, path: &str, value: &Value) {
    if value.is_null() || *value == false || value["enabled"] == false {
        return;
    }
    let is_scope = |key: &str, value: &Value| slug(key, "").contains("scope") && !is_empty(value);
    if is_scope(path, value) {
        server.scope_keys.push(path.to_owned());
    }
    let scopes = members(value).into_iter().filter(|(key, value)| is_scope(key, value));
    server.scope_keys.extend(scopes.map(|(key, _)| format!("{path}.{key}")));
    server.login_keys.push(path.to_owned());
}

/// A map, or the registry's list.
pub(super) fn read_headers(server: &mut Server, path: &str, headers: &Value) {
    let names: Vec<&str> = by_name(headers).into_iter().map(|(name, _)| name).collect();
    if names.contains(&"") || (names.is_empty() && !is_empty(headers)) {
        server.doubt(path);
    }
    server.headers.extend(names.into_iter().filter(|name| !name.is_empty()).map(str::to_owned));
}

fn headers_where(server: &Server, test: fn(&str) -> bool) -> Vec<String> {
    server.headers.iter().filter(|name| test(&slug(name, ""))).cloned().collect()
}

pub(super) fn limiting_headers(server: &Server) -> Vec<String> {
    headers_where(server, |name| {
        !is_credential(name) && !["accept", "contenttype", "useragent", "mcpprotocolversion"].contains(&name)
    })
}

pub(super) fn explain(server: &mut Server) {
    let limiting = limiting_headers(server);
    let custom = headers_where(server, |name| is_credential(name) && name != "authorization");
    let standard = headers_where(server, |name| name == "authorization");
    let candidate = &mut server.candidate;
    if let Some(headers) = named(&limiting) {
        candidate.untick(format!("it would lose the header {headers}, which may be what limits it"));
    }
    if let Some(keys) = named(&server.scope_keys) {
        candidate.untick(format!("it signs in with the scopes in {keys}, which only its vault credential can keep"));
    }
    if let Some(headers) = named(&custom) {
        candidate.notes.push(format!("The header {headers} stays behind. A vault credential for this URL sends a bearer token, so check that the server takes one."));
    }
    if let Some(keys) = named(&[&standard[..], &server.login_keys].concat()) {
        candidate
            .notes
            .push(format!("Its authentication ({keys}) stays behind: create a vault credential for this URL."));
    }
}
