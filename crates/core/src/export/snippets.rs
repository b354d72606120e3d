//! Commands for the user to run. What they typed is quoted, and secrets come from the environment.

use std::sync::Arc;

use mcpform_yaml::double_quoted;

use crate::connect::{Connection, CredentialKind, Vault};
use crate::grants::ToolLists;
use crate::secrets::{self, Grade, Sealer};
use crate::text::{distinct, is_made_of, slug};
use crate::{Facts, Inputs};

pub fn shell_word(text: &str) -> String {
    let is_bare = !text.is_empty() && is_made_of(text, b"_-./:=@,+");
    if is_bare { text.to_owned() } else { format!("'{}'", text.replace('\'', "'\\''")) }
}

fn vault_word(id: Option<&str>) -> String {
    id.map_or_else(|| "\"$VAULT_ID\"".to_owned(), shell_word)
}

pub fn list_credentials(vault_id: Option<&str>) -> String {
    format!("ant beta:vaults:credentials list --vault-id {} --format jsonl", vault_word(vault_id))
}

fn on_credential(verb: &str, vault_id: Option<&str>, credential_id: Option<&str>) -> String {
    let credential = credential_id.map_or_else(|| "\"$CREDENTIAL_ID\"".to_owned(), shell_word);
    format!("ant beta:vaults:credentials {verb} --vault-id {} --credential-id {credential}", vault_word(vault_id))
}

pub fn archive_credential(vault_id: Option<&str>, credential_id: Option<&str>) -> String {
    on_credential("archive", vault_id, credential_id)
}

pub fn validate_credential(vault_id: Option<&str>, credential_id: Option<&str>) -> String {
    on_credential("mcp-oauth-validate", vault_id, credential_id)
}

/// How the names of a server's shell variables start.
fn variable_prefix(server: &str) -> String {
    match slug(server, "_").to_ascii_uppercase() {
        name if name.starts_with(|first: char| first.is_ascii_alphabetic()) => name + "_",
        _ => "MCP_".to_owned(),
    }
}

/// A URL with a shell variable in the place of each key. `literal` spells the rest, and `quote` encloses a variable.
fn without_keys(server: &str, url: &str, facts: &Facts, literal: impl Fn(&str) -> String, quote: &str) -> String {
    let (mut written, mut done) = (String::new(), 0);
    for (index, key) in secrets::hidden_parts(url, &facts.secret_values(), Grade::Possible).into_iter().enumerate() {
        let number = if index == 0 { String::new() } else { format!("_{}", index + 1) };
        written += &literal(&url[done..key.start]);
        written += &format!("{quote}${{{}URL_KEY{number}:?}}{quote}", variable_prefix(server));
        done = key.end;
    }
    if done < url.len() || done == 0 { written + &literal(&url[done..]) } else { written }
}

/// The command that pins one server's tools, and the variable that it reads a token from, if any. `connection` is `None`
/// where the file has only the server's toolset.
pub fn sync_tools(server: &str, connection: Option<&Connection>, facts: &Facts) -> (String, Option<String>) {
    let mut variable = None;
    let mut words = vec!["mcpform tools sync".to_owned()];
    // A name that starts with a dash would be read as a flag. With no name, every server is listed.
    if !server.is_empty() && !server.starts_with('-') && secrets::mask(server) == server {
        words[0] += &format!(" {}", shell_word(server));
    }
    if let Some(connection) = connection.filter(|connection| connection.public.is_none()) {
        let url = without_keys(server, connection.address.written(), facts, shell_word, "\"");
        words.push(match connection.new_credential(&[]).0 {
            CredentialKind::McpOauth => format!("--login {url}"),
            _ => format!("--token-env {url}={}", variable.insert(variable_prefix(server) + "TOKEN")),
        });
    }
    (words.join(" \\\n  "), variable)
}

/// The heredoc keeps the secret off the command line, and `|-` takes it whatever characters it has.
pub fn create_credential(
    server: &str,
    url: &str,
    kind: CredentialKind,
    vault_id: Option<&str>,
    facts: &Facts,
) -> String {
    let literal = |text: &str| {
        let quoted = double_quoted(text);
        quoted[1..quoted.len() - 1].replace('\\', "\\\\").replace('$', "\\$").replace('`', "\\`")
    };
    // On standard input, `ant` reads a value that starts with `@` as a file's name.
    let value =
        |text: String| format!("\"{}{text}\"", if text.starts_with('@') { literal("\\") } else { String::new() });
    let prefix = variable_prefix(server);
    let variable = |depth: usize, key: &str| {
        let margin = "  ".repeat(depth);
        format!("{margin}{key}: |-\n{margin}  ${{{prefix}{}:?}}\n", key.to_ascii_uppercase())
    };
    let (kind, fields) = match kind {
        CredentialKind::McpOauth => {
            let refresh = ["refresh_token", "token_endpoint", "client_id"].map(|key| variable(2, key)).concat();
            let method = "    token_endpoint_auth:\n      type: none # or client_secret_basic or client_secret_post, with a client_secret\n";
            (
                "mcp_oauth",
                format!("{}{}  refresh:\n{refresh}{method}", variable(1, "access_token"), variable(1, "expires_at")),
            )
        }
        _ => ("static_bearer", variable(1, "token")),
    };
    let (vault, name) = (vault_word(vault_id), value(literal(&secrets::mask(server))));
    let url = value(without_keys(server, url, facts, literal, ""));
    format!(
        "ant beta:vaults:credentials create --vault-id {vault} <<YAML\ndisplay_name: {name}\nauth:\n  type: {kind}\n  mcp_server_url: {url}\n{fields}YAML"
    )
}

/// Starting a session with these vaults in order: by `ant`, in Python and in TypeScript.
pub fn start_session(vaults: &[Arc<Vault>]) -> [String; 3] {
    // Naming an archived vault fails the session, and a blank one stands for a deployment that has none.
    let vaults: Vec<_> =
        vaults.iter().filter(|vault| !vault.is_archived() && ***vault != Vault::default()).cloned().collect();
    let ids = |known: fn(&str) -> String, variable: fn(String) -> String| {
        let id = |(position, vault): (usize, &Arc<Vault>)| {
            vault.id.as_deref().map_or_else(|| variable(format!("VAULT_ID_{}", position + 1)), known)
        };
        vaults.iter().enumerate().map(id).collect::<Vec<_>>()
    };
    let flags: String =
        ids(shell_word, |name| format!("\"${name}\"")).iter().map(|id| format!(" \\\n  --vault-id {id}")).collect();
    let python = ids(double_quoted, |name| format!("os.environ[\"{name}\"]")).join(", ");
    let typescript = ids(double_quoted, |name| format!("process.env.{name}!")).join(", ");
    [
        format!("ant beta:sessions create --agent \"$AGENT_ID\" --environment-id \"$ENV_ID\"{flags}"),
        format!(
            "session = client.beta.sessions.create(\n    agent=os.environ[\"AGENT_ID\"],\n    environment_id=os.environ[\"ENV_ID\"],\n    vault_ids=[{python}],\n)"
        ),
        format!(
            "const session = await client.beta.sessions.create({{\n  agent: process.env.AGENT_ID!,\n  environment_id: process.env.ENV_ID!,\n  vault_ids: [{typescript}],\n}});"
        ),
    ]
}

#[derive(Debug, PartialEq, Eq)]
pub struct CheckCommand {
    pub command: String,
    /// The names and contents of the files that it reads.
    pub files: Vec<(String, String)>,
    /// The shell variables that it takes secret preview values from.
    pub variables: Vec<String>,
}

/// The `mcpform check` command for a file, with the page's inputs and that file's tool lists. Keys in credentials' URLs are written as fingerprints.
/// `environment_file` is the file that the given environment is read from, if it has one.
pub fn repeat_check(
    path: &str,
    Inputs { settings, facts }: &Inputs,
    lists: &ToolLists,
    environment_file: Option<&str>,
) -> CheckCommand {
    let path_word = |path: &str| shell_word(&if path.starts_with('-') { format!("./{path}") } else { path.to_owned() });
    let mut words = vec![format!("mcpform check {}", path_word(path))];
    let mut files: Vec<(String, String)> = Vec::new();
    let mut file = |stem: &str, extension: &str, text: String| {
        let stem = crate::text::unique_name(&slug(stem, "-"), |stem| {
            files.iter().any(|(name, _)| crate::files::file_stem(name) == stem)
        });
        files.push((format!("{stem}.{extension}"), text));
        format!("{stem}.{extension}")
    };
    for vault in &facts.vaults {
        let mut vault = (**vault).clone();
        for credential in &mut vault.credentials {
            let url = credential.key.written();
            credential.key = Sealer::default().seal(url, &facts.secret_values(), Grade::Possible).into();
        }
        words.push(format!("--credentials {}", file(&format!("vault {}", vault.name), "json", vault.to_listing())));
    }
    if let Some(environment) = &facts.environment {
        let path = environment_file.map_or_else(|| file("environment", "yaml", environment.to_yaml()), path_word);
        words.push(format!("--environment {path}"));
    }
    for (server, list) in lists {
        words.push(format!(
            "--tools {}",
            shell_word(&format!("{server}={}", file(&format!("tools {server}"), "json", list.to_reply())))
        ));
    }
    let mut variables = Vec::new();
    for name in distinct(facts.variables.keys().chain(&facts.secret_variables).map(String::as_str)) {
        words.push(match facts.plain_value(name) {
            Some(value) => format!("--var {}", shell_word(&format!("{name}={value}"))),
            None => {
                let variable = slug(name, "_").to_ascii_uppercase();
                let word = format!("--var {}\"${{{variable}:?}}\"", shell_word(&format!("{name}=")));
                variables.push(variable);
                word
            }
        });
    }
    words.extend(settings.public.iter().map(|server| format!("--public {}", shell_word(server))));
    words.extend(settings.skipped.iter().map(|key| format!("--skip {}", shell_word(key))));
    words.extend(settings.is_unattended.then(|| "--unattended".to_owned()));
    CheckCommand { command: words.join(" \\\n  "), files, variables }
}
