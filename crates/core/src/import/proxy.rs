//! `mcp-remote`, a local command that stands in for a remote server.

use serde_json::Value;

use super::server::Server;
use crate::records::{strings, text_of};

const HARMLESS_SWITCHES: &[&str] = &[
    "--allow-http", "--debug", "--silent", "--enable-proxy", "--disable-resource-parameter", "--keep-alive", "--ipv4",
    "-y",
];
const HARMLESS_OPTIONS: &[&str] = &["--transport", "--protocol", "--host", "--callback-path", "--ping-interval"];
const LOGIN_OPTIONS: &[&str] =
    &["--resource", "--authorize-param", "--static-oauth-client-info", "--static-oauth-client-metadata"];

/// Returns the URL, if the entry runs the proxy.
pub(super) fn read(server: &mut Server, entry: &Value) -> Option<String> {
    // Zed once kept both parts under `command`.
    let command = &entry["command"];
    for part in [command, &command["path"], &command["args"], &entry["args"]] {
        server.command.extend(strings(part).into_iter().chain(text_of(part)));
    }
    // A shell's `-c` takes the whole command as one argument.
    let split = |part: &String| if part.contains("mcp-remote") { shell_words(part) } else { vec![part.clone()] };
    let words: Vec<String> = server.command.iter().flat_map(split).collect();
    let is_proxy = |word: &String| {
        word.rsplit(['/', '\\']).next().is_some_and(|name| name.split(['@', '.']).next() == Some("mcp-remote"))
    };
    let mut arguments = words[words.iter().position(is_proxy)? + 1..].iter().map(String::as_str).peekable();
    let mut url = None;
    while let Some(argument) = arguments.next() {
        if !argument.starts_with('-') {
            url = url.or(Some(argument).filter(|text| text.starts_with("http") || text.starts_with('$')));
        } else if !HARMLESS_SWITCHES.contains(&argument) {
            // Before the URL, an unknown flag must not swallow it.
            let is_known = LOGIN_OPTIONS.contains(&argument) || argument == "--header";
            let is_value =
                |next: &&str| !next.starts_with("--") && (is_known || url.is_some() || !next.contains("://"));
            let (flag, value) = argument
                .split_once(['=', ' '])
                .unwrap_or_else(|| (argument, arguments.next_if(is_value).unwrap_or_default()));
            read_option(server, flag, value);
        }
    }
    url.map(str::to_owned)
}

fn read_option(server: &mut Server, flag: &str, value: &str) {
    match (flag, value.split_once(':')) {
        ("--header", Some((name, _))) if !name.trim().contains(' ') => server.headers.push(name.trim().to_owned()),
        ("--ignore-tool", _) => server.tools.deny(vec![value.to_owned()]),
        _ if LOGIN_OPTIONS.contains(&flag) => {
            server.login_keys.push(flag.to_owned());
            if value.contains("scope") {
                server.scope_keys.push(flag.to_owned());
            } else if flag.ends_with("metadata") && value.starts_with(['@', '$']) {
                // The file or variable may name scopes.
                server.doubt(flag);
            }
        }
        _ if HARMLESS_OPTIONS.contains(&flag) || flag.ends_with("-timeout") => {}
        _ => server.unknown(flag, &if value.is_empty() { true.into() } else { value.into() }),
    }
}

/// Backslashes are left alone, since they separate a Windows path.
fn shell_words(line: &str) -> Vec<String> {
    let mut quote = None;
    let is_gap = |character: char| {
        match quote {
            Some(open) if open == character => quote = None,
            None if matches!(character, '"' | '\'') => quote = Some(character),
            _ => {}
        }
        quote.is_none() && character.is_whitespace()
    };
    line.split(is_gap).filter(|word| !word.is_empty()).map(|word| word.replace(['"', '\''], "")).collect()
}
