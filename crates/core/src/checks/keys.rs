//! The keys of an object: missing, misspelt, or at home somewhere else.

use mcpform_yaml::{Format, Kind, Node, Op, Span};
use serde_json::json;

use super::spelling::{Likeness, gain, likeness};
use super::{Check, route, shapes};
use crate::edit::Change;
use crate::kind::FileKind;
use crate::placeholders::is_templated;
use crate::shape::agent::{BUILT_IN_CONFIG, MCP_TOOLSET, SERVER};
use crate::shape::{Field, Need, RESPONSE_KEYS, Shape};
use crate::text::{listed, shown};
use crate::{Problem, Rule, Severity};

pub(super) const RULES: &[&Rule] = &[&MISSING_KEY, &UNKNOWN_KEY];

pub(super) static MISSING_KEY: Rule = Rule {
    id: "missing-key",
    explanation: "A required key is absent. A missing top-level `name` is a note, because `ant apply` takes the name from the file.",
    source: "OpenAPI document",
    bad: "mcp_servers:\n  - { name: docs, url: https://mcp.example.com }\ntools:\n  - { type: mcp_toolset, mcp_server_name: docs }\n",
    good: "mcp_servers:\n  - { type: url, name: docs, url: https://mcp.example.com }\ntools:\n  - { type: mcp_toolset, mcp_server_name: docs }\n",
    ..Rule::ERROR
}.declared();

pub(super) static UNKNOWN_KEY: Rule = Rule {
    id: "unknown-key",
    explanation: "The API refuses keys that it does not know. That includes `authorization_token`, `headers` and `command` on a server, and the `id` and timestamps of a retrieved agent. At the top level of an agent or an environment it is a warning, since a deploy step may remove the key: say so with `--skip KEY`.",
    source: "OpenAPI document",
    bad: "mcp_servers:\n  - type: url\n    name: docs\n    url: https://mcp.example.com\n    authorization_token: ${DOCS_TOKEN}\ntools:\n  - { type: mcp_toolset, mcp_server_name: docs }\n",
    good: "mcp_servers:\n  - type: url\n    name: docs\n    url: https://mcp.example.com\ntools:\n  - { type: mcp_toolset, mcp_server_name: docs }\n",
    ..Rule::ERROR
}.declared();

const LOCAL_KEYS: [&str; 4] = ["command", "args", "env", "cwd"];

pub(super) fn empty_file(check: &mut Check<'_>) {
    let document = check.source.document;
    let is_prose = document.format() == Format::Markdown && !document.has_front_matter();
    let message = if is_prose { "This Markdown file has no front matter" } else { "This file defines nothing" };
    let help =
        if check.kind == FileKind::Agent { "An agent needs a `name` and a `model`." } else { "The API refuses it." };
    check.add_at(&MISSING_KEY, Span::at(document.data_span().start), message).help(help);
}

pub(super) fn check_object<'a>(check: &mut Check<'a>, node: Node<'a>, shape: &'static Shape) {
    let is_server = std::ptr::eq(shape, &SERVER);
    if let Some(command) = node.get("command").and_then(Node::key).filter(|_| is_server && node.get("url").is_none()) {
        let help =
            "An agent can only reach remote servers. Host this one and give its `url`, or put it behind an MCP tunnel.";
        check.add(&UNKNOWN_KEY, command, "A server cannot run a local `command`").help(help);
        return;
    }
    let tag = if let Shape::Tagged(tag, _) = shape { Some(*tag) } else { None };
    if tag.is_some_and(|tag| !check_tag(check, node, shape, tag)) {
        return;
    }
    let fields = shape.fields(node);
    let is_top = check.definition.root() == Some(node) && check.kind != FileKind::Fragment;
    // An update clears a key with null, and needs none.
    let is_part = is_top && check.kind == FileKind::Part;
    let mut unknown = Vec::new();
    // Where the problems of the entry before start, if it had no value.
    let mut of_empty_key = None;
    for (key, value) in node.entries() {
        let field = fields.iter().find(|field| field.key == key.text());
        // An unknown key after an empty one may be its content, wrongly indented. Filling in `[]` would hide that.
        if let Some(first) = of_empty_key.filter(|_| field.is_none()) {
            check
                .problems
                .iter_mut()
                .skip(first)
                .flat_map(|problem| &mut problem.fixes)
                .for_each(|fix| fix.is_respelling = false);
        }
        of_empty_key = value.is_null().then_some(check.problems.len());
        match field {
            Some(field) if (is_part || field.need == Need::Nullable) && value.is_null() => {}
            Some(_) if is_top && route::is_rewritten(check, key, value) => {}
            Some(field) => shapes::walk(check, value, &field.shape),
            None if Some(key.text()) == tag || matches!(shape, Shape::Open(_)) => {}
            None => unknown.push(key),
        }
    }
    if is_top {
        response_keys(check, node, &mut unknown);
        unknown.retain(|key| !route::takes_key(check, *key));
    }
    let has_no =
        |field: &&Field| (!unknown.is_empty() || field.need == Need::Required) && node.get(field.key).is_none();
    let absent: Vec<&Field> = fields.iter().filter(has_no).collect();
    let missing_tag = tag.filter(|tag| node.get(tag).is_none());
    let mut meant: Vec<&str> = Vec::new();
    for key in unknown {
        // A misspelt tag has been reported as the missing one.
        if missing_tag.is_some_and(|tag| likeness(key.text(), tag).is_some()) {
            continue;
        }
        let candidates: Vec<&Field> = absent
            .iter()
            .copied()
            .filter(|field| !meant.contains(&field.key) && likeness(key.text(), field.key).is_some())
            .collect();
        meant.extend(candidates.iter().map(|field| field.key));
        unknown_key(check, key, fields, &candidates, is_top, is_server);
    }
    for field in absent.iter().copied().filter(|field| field.need == Need::Required && !meant.contains(&field.key)) {
        if !is_part && !(is_top && (check.settings.skips(field.key) || route::supplies_key(check, node, field.key))) {
            check
                .add(&MISSING_KEY, node, format!("{} has no `{}`", shapes::label(node), field.key))
                .help("The API requires it.");
        }
    }
}

/// Returns whether the other keys can be judged.
fn check_tag<'a>(check: &mut Check<'a>, node: Node<'a>, shape: &'static Shape, tag: &'static str) -> bool {
    let Shape::Tagged(_, variants) = shape else { return true };
    match node.get(tag) {
        Some(value) if variants.iter().any(|(name, _)| value.as_str() == Some(name)) => return true,
        Some(value) if value.as_str().is_some_and(is_templated) => {}
        Some(value) if value.kind() == Kind::Text => shapes::wrong_word(check, value, &shape.words()),
        Some(value) => {
            let message = format!("`{tag}` must be {}", listed(shape.words(), "or"));
            check.add(&shapes::WRONG_TYPE, value, message).help("The API refuses anything else.");
        }
        None => {
            if let Some((key, _)) = node.entries().find(|(key, _)| likeness(key.text(), tag).is_some()) {
                let problem = check.add(&UNKNOWN_KEY, key, format!("{} should be `{tag}`", shown(key.text())));
                offer_rename(problem.help("The API refuses the key as it is spelt."), key, tag, true);
                return variants.len() == 1;
            }
            let problem = check.add(&MISSING_KEY, node, format!("{} has no `{tag}`", shapes::label(node)));
            problem.help(format!("The API requires it: {}.", listed(shape.words(), "or")));
            let evident =
                if let [(only, _)] = variants { Some(*only) } else { node.get("mcp_server_name").map(|_| MCP_TOOLSET) };
            if let Some(name) = evident {
                problem.choice(format!("Add `{tag}: {name}`"), Op::Set(node.path().key(tag), json!(name)));
            }
        }
    }
    variants.len() == 1
}

/// All of a retrieved object's extra keys are one mistake.
fn response_keys<'a>(check: &mut Check<'a>, root: Node<'a>, unknown: &mut Vec<Node<'a>>) {
    let has_own_id =
        root.text_of("id").is_some_and(|id| ["agent_", "env_", "vlt_"].iter().any(|prefix| id.starts_with(prefix)));
    if !has_own_id && (root.get("created_at").is_none() || root.get("updated_at").is_none()) {
        return;
    }
    let is_extra = |key: &mut Node<'_>| {
        !check.settings.skips(key.text())
            && (RESPONSE_KEYS.contains(&key.text()) || ["type", "version"].contains(&key.text()))
    };
    let extra: Vec<Node<'a>> = unknown.extract_if(.., is_extra).collect();
    let Some(first) = extra.iter().find(|key| RESPONSE_KEYS.contains(&key.text())) else { return };
    let message =
        format!("{} came with a response, and cannot be sent back", listed(extra.iter().map(|key| key.text()), "and"));
    let removal = Change::Ops(extra.iter().map(|key| Op::Remove(key.path())).collect());
    let help =
        "The API refuses them. Note that `ant apply` will create a new one from this file, not adopt the old one.";
    check.add(&UNKNOWN_KEY, *first, message).help(help).offer("Remove these keys", false, removal);
}

fn unknown_key<'a>(
    check: &mut Check<'a>,
    key: Node<'a>,
    fields: &[Field],
    candidates: &[&Field],
    is_top: bool,
    is_server: bool,
) {
    let name = key.text();
    let is_vault = check.kind == FileKind::Vault;
    let may_be_rewritten = is_top
        && !is_vault
        && !check.kind.starts_runs()
        && !candidates.iter().any(|field| field.need == Need::Required);
    let (message, help) = match candidates {
        [] if may_be_rewritten => (
            format!("The API has no top-level key {}", shown(name)),
            "The file is refused unless a deploy step removes this key first.".into(),
        ),
        [] => misplaced(key, is_server).unwrap_or_else(|| {
            let known = if fields.is_empty() {
                "It takes no other keys.".to_owned()
            } else {
                format!(
                    "It takes {}.",
                    listed(is_server.then_some("type").into_iter().chain(fields.iter().map(|field| field.key)), "and")
                )
            };
            (format!("The API has no key {} here", shown(name)), known)
        }),
        _ => (
            format!("{} should be {}", shown(name), listed(candidates.iter().map(|field| field.key), "or")),
            "The API refuses the key as it is spelt.".into(),
        ),
    };
    let problem = check.add(&UNKNOWN_KEY, key, message).help(help);
    if is_top && is_vault {
        problem.help(
            "`ant apply` takes only `display_name` and `metadata` in a vault file. Credentials are created by command.",
        );
    } else if may_be_rewritten {
        problem.severity(Severity::Warning).skippable = Some(name.to_owned());
    }
    for field in candidates {
        offer_rename(problem, key, field.key, candidates.len() == 1);
    }
    if candidates.is_empty() {
        // The API refuses the file as it is. Without the key it takes it, and the limit is gone.
        let may_limit = !is_top && !crate::secrets::names_a_credential(name) && name != "type";
        if name == "disabled"
            && fields.iter().any(|field| field.key == "enabled")
            && key.value().and_then(Node::as_bool) == Some(true)
        {
            let entry = key.parent().unwrap_or(key).path();
            let ops = vec![Op::Set(entry.key("enabled"), json!(false)), Op::Remove(key.path())];
            problem.offer("Write `enabled: false`", false, Change::Ops(ops));
        }
        problem
            .choice(format!("Remove {}", shown(name)), Op::Remove(key.path()))
            .gaining(may_limit.then_some("drops any limit that it was meant to set"));
    }
}

fn offer_rename(problem: &mut Problem, key: Node<'_>, known: &str, is_only_candidate: bool) {
    let is_slip = is_only_candidate && likeness(key.text(), known) == Some(Likeness::Slip);
    let rename = Change::Ops(vec![Op::RenameKey(key.path(), known.into())]);
    problem
        .offer(format!("Rename to `{known}`"), is_slip, rename)
        .gaining(key.value().and_then(|value| gain(known, value)));
}

/// Keys that people bring from the Messages API, a client's config, or another kind of tool.
fn misplaced(key: Node<'_>, is_server: bool) -> Option<(String, String)> {
    let name = key.text();
    let list = key.parent()?.parent();
    let in_mcp_config = list.and_then(Node::parent).is_some_and(|toolset| toolset.text_of("type") == Some(MCP_TOOLSET));
    let Shape::Tagged(_, built_in) = &BUILT_IN_CONFIG else { return None };
    let owners: Vec<&str> = built_in
        .iter()
        .filter(|(_, fields)| fields.iter().any(|field| field.key == name))
        .map(|(tool, _)| *tool)
        .collect();
    let vault = "Store the token as a vault credential for this URL, and pass the vault when the session starts.";
    let (message, help) = match name {
        _ if is_server && crate::secrets::names_a_credential(name) => {
            (format!("A server has no place for {}", shown(name)), format!("An agent holds no credentials. {vault}"))
        }
        "headers" if is_server => {
            ("A server cannot send `headers`".into(), format!("{vault} Other headers cannot be sent at all."))
        }
        _ if is_server && LOCAL_KEYS.contains(&name) => (
            format!("A remote server takes no `{name}`"),
            "That key is for a local program, which an agent cannot start.".into(),
        ),
        "tool_configuration" | "allowed_tools" | "tools" if is_server => (
            format!("A server takes no `{name}`"),
            "Choose tools in the server's `mcp_toolset`, under `configs`.".into(),
        ),
        "type" if in_mcp_config => (
            "An MCP tool's entry takes no `type`".into(),
            "Only built-in tools have one. The API refuses it here.".into(),
        ),
        _ if (1..=2).contains(&owners.len()) => (
            format!("`{name}` is only for the built-in {}", listed(owners, "and")),
            "The API refuses it on any other tool.".into(),
        ),
        _ => return None,
    };
    Some((message, help))
}
