//! Commands for the user to run. What they typed is quoted, and secrets come from the environment.

use mcpform_yaml::double_quoted;

use crate::connect::CredentialKind;
use crate::text::{is_made_of, slug};
use crate::{Context, secrets};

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

pub fn list_tools(url: &str, is_public: bool) -> String {
    let header = if is_public { "" } else { " \\\n  --header \"Authorization: Bearer $TOKEN\"" };
    format!(
        "npx @modelcontextprotocol/inspector --cli {} \\\n  --transport http --method tools/list{header}",
        shell_word(&secrets::mask(url))
    )
}

/// The heredoc keeps the secret off the command line, and `|-` takes it whatever characters it has.
pub fn create_credential(server: &str, url: &str, kind: CredentialKind, vault_id: Option<&str>) -> String {
    let literal = |text: &str| {
        let text = secrets::mask(text);
        let text = if text.starts_with('@') { format!("\\{text}") } else { text.into_owned() };
        double_quoted(&text).replace('\\', "\\\\").replace('$', "\\$").replace('`', "\\`")
    };
    let prefix = match slug(server, "_").to_ascii_uppercase() {
        name if name.starts_with(|first: char| first.is_ascii_alphabetic()) => name + "_",
        _ => "MCP_".to_owned(),
    };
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
    let (vault, name, url) = (vault_word(vault_id), literal(server), literal(url));
    format!(
        "ant beta:vaults:credentials create --vault-id {vault} <<YAML\ndisplay_name: {name}\nauth:\n  type: {kind}\n  mcp_server_url: {url}\n{fields}YAML"
    )
}

/// Starting a session with the context's vaults in order: by `ant`, in Python and in TypeScript.
pub fn start_session(context: &Context) -> [String; 3] {
    let ids = |known: fn(&str) -> String, variable: fn(String) -> String| {
        let id = |(position, vault): (usize, &std::sync::Arc<crate::connect::Vault>)| {
            vault.id.as_deref().map_or_else(|| variable(format!("VAULT_ID_{}", position + 1)), known)
        };
        context.vaults.iter().enumerate().map(id).collect::<Vec<_>>()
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

/// The `mcpform check` command for a file and a context, and the files that it reads, with their contents.
/// `texts` are the files that its preview values may fill.
pub fn repeat_check(path: &str, texts: &[&str], context: &Context) -> (String, Vec<(String, String)>) {
    let mut words = vec![format!(
        "mcpform check {}",
        shell_word(&if path.starts_with('-') { format!("./{path}") } else { path.to_owned() })
    )];
    let mut files: Vec<(String, String)> = Vec::new();
    let mut file = |stem: &str, extension: &str, text: String| {
        let stem = crate::text::unique_name(&slug(stem, "-"), |stem| {
            files.iter().any(|(name, _)| crate::files::file_stem(name) == stem)
        });
        files.push((format!("{stem}.{extension}"), secrets::redact_text(&text)));
        format!("{stem}.{extension}")
    };
    for vault in &context.vaults {
        words.push(format!("--credentials {}", file(&format!("vault {}", vault.name), "json", vault.to_listing())));
    }
    if let Some(environment) = &context.environment {
        words.push(format!("--environment {}", file("environment", "yaml", environment.to_yaml())));
    }
    for (server, list) in &context.tool_lists {
        words.push(format!(
            "--tools {}",
            shell_word(&format!("{server}={}", file(&format!("tools {server}"), "json", list.to_reply())))
        ));
    }
    for (name, value) in &context.variables {
        let is_secret =
            secrets::is_secret_variable(name, value, texts.iter().copied()) || !secrets::in_text(value).is_empty();
        let from_environment =
            format!("{}\"${}\"", shell_word(&format!("{name}=")), slug(name, "_").to_ascii_uppercase());
        words.push(format!(
            "--var {}",
            if is_secret { from_environment } else { shell_word(&format!("{name}={value}")) }
        ));
    }
    words.extend(context.public.iter().map(|server| format!("--public {}", shell_word(server))));
    words.extend(context.skipped.iter().map(|key| format!("--skip {}", shell_word(key))));
    words.extend(context.unattended.then(|| "--unattended".to_owned()));
    (words.join(" \\\n  "), files)
}
