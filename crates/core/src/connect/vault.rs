//! Vaults, read from what `ant` lists. Only the fields named here are kept, so no secret is.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::{Address, Comparison};
use crate::files::FileId;
use crate::records::{self, Record, text_of};
use crate::{ReadError, secrets};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CredentialKind {
    StaticBearer,
    McpOauth,
    EnvironmentVariable,
    /// Only its URL was given.
    #[default]
    Unstated,
}

impl CredentialKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::StaticBearer => "bearer",
            Self::McpOauth => "OAuth",
            Self::EnvironmentVariable => "variable",
            Self::Unstated => "credential",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Credential {
    pub id: Option<String>,
    pub name: Option<String>,
    pub kind: CredentialKind,
    /// The server's URL, or the name of an environment variable.
    pub key: Address,
    pub is_archived: bool,
    /// When its token runs out, in seconds since 1970, if nothing renews it.
    pub runs_out_at: Option<i64>,
    /// The only hosts that an environment variable's secret may be sent to, if it has such a list.
    #[serde(default)]
    pub hosts: Vec<String>,
    /// Where it was read. Lines count from 1.
    #[serde(skip)]
    pub file: FileId,
    #[serde(skip)]
    pub line: usize,
}

impl Credential {
    pub fn label(&self) -> String {
        let unnamed = || secrets::mask(self.key.written()).into_owned();
        self.name.clone().or_else(|| self.id.clone()).unwrap_or_else(unnamed)
    }

    pub fn is_for_server(&self) -> bool {
        self.kind != CredentialKind::EnvironmentVariable
    }

    /// The day that it runs out, if that is within a week.
    pub(crate) fn expires_soon(&self, now: i64) -> Option<time::Date> {
        const WEEK: i64 = 7 * 24 * 60 * 60;
        let time = self.runs_out_at.filter(|time| (1..=WEEK).contains(&(time - now)))?;
        OffsetDateTime::from_unix_timestamp(time).ok().map(OffsetDateTime::date)
    }

    pub fn is_expired(&self, now: i64) -> bool {
        self.runs_out_at.is_some_and(|time| time <= now)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vault {
    pub id: Option<String>,
    pub name: String,
    pub credentials: Vec<Credential>,
    /// It holds more than is listed here.
    pub is_partial: bool,
    /// The ids on each page of its latest listing, which tell a further page from a listing anew.
    #[serde(default)]
    pub pages: Vec<Vec<String>>,
}

impl Vault {
    /// The active credential that a server at this address would get from it.
    pub fn credential_for(&self, address: &Address) -> Option<&Credential> {
        let active = |credential: &&Credential| credential.is_for_server() && !credential.is_archived;
        self.credentials.iter().filter(active).find(|credential| address.compare(&credential.key) == Comparison::Match)
    }

    /// Whether it had credentials and all are archived, as they are when the vault itself is.
    pub fn is_archived(&self) -> bool {
        !self.is_partial && !self.credentials.is_empty() && self.credentials.iter().all(|row| row.is_archived)
    }

    pub fn archive(&mut self) {
        self.is_partial = false;
        for credential in &mut self.credentials {
            credential.is_archived = true;
        }
    }

    /// In the form that `Listing::read` reads.
    pub(crate) fn to_listing(&self) -> String {
        let row = |credential: &Credential| {
            let key = if credential.is_for_server() { "mcp_server_url" } else { "secret_name" };
            let expiry = credential
                .runs_out_at
                .and_then(|time| OffsetDateTime::from_unix_timestamp(time).ok())
                .map(|time| format!("{}T{:02}:{:02}:{:02}Z", time.date(), time.hour(), time.minute(), time.second()));
            let mut auth = json!({ "type": credential.kind, key: credential.key, "expires_at": expiry });
            if !credential.hosts.is_empty() {
                auth["networking"] = json!({ "type": "limited", "allowed_hosts": credential.hosts });
            }
            let archived = credential.is_archived.then_some("earlier");
            json!({ "id": credential.id, "vault_id": self.id, "display_name": credential.name, "archived_at": archived, "auth": auth })
        };
        let rows: Vec<Value> = self.credentials.iter().map(row).collect();
        format!("{:#}\n", json!({ "vault_id": self.id, "data": rows, "next_page": self.is_partial.then_some("more") }))
    }
}

/// What was read from a paste or a file.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// In the order of their first rows. Rows with no `vault_id` make a vault with no id.
    pub vaults: Vec<Vault>,
    pub dropped_secrets: bool,
    /// It is the API's own reply, which may be one page of several.
    pub has_pages: bool,
    /// The user says that it is all that its vault holds, which one row alone does not show.
    pub is_whole: bool,
}

pub(crate) fn timestamp(text: &str) -> Option<i64> {
    OffsetDateTime::parse(text, &Rfc3339).ok().map(OffsetDateTime::unix_timestamp)
}

/// The URLs of a line that holds nothing else. A comma inside a URL stays there unless another URL follows it.
fn urls_in(line: &str) -> Option<Vec<&str>> {
    let starts_url =
        |text: &str| text.starts_with('$') || text.trim_start_matches(char::is_alphabetic).starts_with("://");
    let mut urls = Vec::new();
    for word in line.split_whitespace().map(|word| word.trim_matches([',', ';'])).filter(|word| !word.is_empty()) {
        let cuts = word.match_indices([',', ';']).map(|(at, _)| at).filter(|at| starts_url(&word[at + 1..]));
        let mut start = 0;
        for end in cuts.chain([word.len()]) {
            urls.push(&word[start..end]);
            start = end + 1;
        }
    }
    urls.iter().all(|url| !url.contains('"') && (url.contains("://") || url.starts_with('$'))).then_some(urls)
}

fn has_secret(auth: &Value) -> bool {
    ["token", "access_token", "secret_value"].iter().any(|key| auth.get(key).is_some())
}

fn is_payload(row: &Value) -> bool {
    has_secret(&row["auth"]) && row.get("id").is_none() && row.get("vault_id").is_none()
}

impl Listing {
    /// Whether it has no row, and so does not say which vault it is of.
    pub fn is_blank(&self) -> bool {
        self.vaults.iter().all(|vault| vault.id.is_none() && vault.credentials.is_empty())
    }

    /// `name` is for the vault that takes rows with no `vault_id`. `on_payload` sees each request to create a credential,
    /// with its line, before its secrets are dropped.
    pub fn read(text: &str, name: &str, mut on_payload: impl FnMut(usize, &Value)) -> Result<Self, ReadError> {
        let text = records::cleaned(text);
        if text.lines().any(|line| line.trim_start().starts_with(['╭', '┌', '│', '╰', '└'])) {
            return Err(ReadError::PrettyListing);
        }
        let lines =
            (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        let urls = lines
            .map(|(line, text)| Some(urls_in(text)?.into_iter().map(move |url| Record { value: url.into(), line })));
        let records = match urls.collect::<Option<Vec<_>>>() {
            Some(lines) => lines.into_iter().flatten().collect(),
            None => records::read(&text)?,
        };
        let mut listing = Self::default();
        for Record { value, line } in &records {
            let rows = value["data"].as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            // With no row to carry its id, an empty vault has it beside the list.
            if let Some(id) = text_of(&value["vault_id"]).filter(|_| rows.is_empty()) {
                listing.vault(Some(id), name).is_partial = value["next_page"].is_string();
            }
            for row in rows {
                let credential = listing.credential(row, *line).ok_or(ReadError::NoCredential(*line))?;
                if is_payload(row) {
                    on_payload(*line, row);
                }
                let vault = listing.vault(text_of(&row["vault_id"]), name);
                vault.credentials.push(credential);
                vault.is_partial = value["next_page"].is_string();
            }
            listing.has_pages |= value["data"].is_array();
        }
        if listing.vaults.is_empty() {
            listing.vault(None, name);
        }
        Ok(listing)
    }

    fn vault(&mut self, id: Option<String>, name: &str) -> &mut Vault {
        let index = self.vaults.iter().rposition(|vault| vault.id == id).unwrap_or_else(|| {
            self.vaults.push(Vault { name: id.clone().unwrap_or_else(|| name.to_owned()), id, ..Vault::default() });
            self.vaults.len() - 1
        });
        &mut self.vaults[index]
    }

    fn credential(&mut self, row: &Value, line: usize) -> Option<Credential> {
        if let Some(url) = row.as_str() {
            let key = Address::from(url);
            return (key.host().is_some() || key.is_templated()).then(|| Credential {
                key,
                line,
                ..Credential::default()
            });
        }
        let auth = row.get("auth").unwrap_or(row);
        let key = auth["mcp_server_url"].as_str().or(auth["secret_name"].as_str())?;
        self.dropped_secrets |= has_secret(auth) || auth["refresh"].get("refresh_token").is_some();
        Some(Credential {
            id: text_of(&row["id"]),
            name: text_of(&row["display_name"]).map(|name| secrets::mask(&name).into_owned()),
            kind: match auth["type"].as_str() {
                Some("static_bearer") => CredentialKind::StaticBearer,
                Some("mcp_oauth") => CredentialKind::McpOauth,
                _ if auth.get("secret_name").is_some() => CredentialKind::EnvironmentVariable,
                _ => CredentialKind::Unstated,
            },
            key: key.into(),
            is_archived: !row["archived_at"].is_null(),
            runs_out_at: auth["expires_at"].as_str().filter(|_| auth["refresh"].is_null()).and_then(timestamp),
            hosts: records::strings(&auth["networking"]["allowed_hosts"]),
            file: FileId::default(),
            line,
        })
    }
}
