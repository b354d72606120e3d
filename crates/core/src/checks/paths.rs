//! Paths that `ant apply` follows: includes, and references that stand in for ids.

use mcpform_yaml::{Kind, Node, Op};
use serde_json::json;

use super::{Check, shapes};
use crate::Rule;
use crate::files::{self, BadPath, Source};
use crate::kind::{self, LISTS};
use crate::model::includes;
use crate::placeholders::is_templated;
use crate::text::shown;

pub(super) const RULES: &[&Rule] = &[&BAD_PATH, &UNREAD_PATH];

pub(super) static BAD_PATH: Rule = Rule {
    id: "bad-path",
    explanation: "An include or a reference matches nothing, leads back to its own file, or names the wrong kind of file or id, or a file of no kind. A bare name is not looked up. Paths are relative to the file that holds them. An included file holds an object or a list of them, and must not itself count as a resource.",
    source: "`ant apply` docs and source",
    bad: "tools:\n  - ./tools/missing.yaml\n",
    good: "tools:\n  - ./tools/*.yaml\n",
    with: &[("tools/built-in.yaml", "type: agent_toolset_20260401\n")],
    ..Rule::ERROR
}.declared();

static UNREAD_PATH: Rule = Rule {
    id: "unread-path",
    explanation: "A path could not be followed, because the file came without its folder or the path leaves the repository; or an agent is named by an id that no `claude-lock.json` has. The checks that depend on it are left out.",
    source: "mcpform",
    bad: "tools:\n  - ../../elsewhere/tools.yaml\n",
    good: "tools:\n  - type: agent_toolset_20260401\n",
    ..Rule::NOTE
}.declared();

/// Whether a value is an include or a reference, rather than the entry itself.
pub(super) fn stands_for_entry(node: Node<'_>) -> bool {
    let list = node.parent().and_then(Node::key).map_or_default(Node::text);
    if LISTS.contains(&list) {
        node.kind() == Kind::Text
    } else {
        files::path_reference(node).is_some() || (list == "skills" && node.kind() == Kind::Text)
    }
}

pub(super) fn check(check: &mut Check<'_>) {
    let (document, definition) = (&**check.source.document, check.definition);
    for include in &definition.includes {
        if let Some(fault) = &include.fault {
            report(check, document.node(include.item), fault);
        }
    }
    for reference in check.references {
        pinned_version(check, document.node(reference.entry));
        if let Some(fault) = &reference.fault {
            report(check, document.node(reference.written), fault);
        }
    }
    if let Some(root) = definition.root().filter(|_| check.kind.lists_parts() && !definition.is_bedrock) {
        for skill in root.items_of("skills") {
            skill_path(check, skill);
        }
    }
}

/// What makes `ant apply` refuse to include this file, whichever agent asks.
pub(super) fn included_file(check: &mut Check<'_>) {
    let document = &**check.source.document;
    if let Some((kind, root)) = kind::ant_kind(check.source).zip(document.root()) {
        let message = format!("This included file would itself be applied, as a file of kind `{}`", kind.name());
        check.add(&BAD_PATH, root, message).help("`ant apply` refuses it. Move it to a folder such as `tools/`.");
    }
    for entry in includes::entries(document).filter(|entry| entry.kind() != Kind::Map) {
        check
            .add(&BAD_PATH, entry, "An included file must hold an object, or a list of objects")
            .help("It cannot include another file. Name that one in the agent instead.");
    }
}

fn report<'a>(check: &mut Check<'a>, node: Node<'a>, fault: &BadPath) {
    let name = shown(node.text());
    let is_in_list = node.parent().and_then(Node::key).is_some_and(|key| LISTS.contains(&key.text()));
    match fault {
        _ if is_templated(node.text()) => {
            check.add(&UNREAD_PATH, node, format!("Cannot tell what {name} stands for")).help("It holds a placeholder.")
        }
        BadPath::Unknown(reason) => check
            .add(&UNREAD_PATH, node, format!("Cannot tell what {name} holds: {reason}"))
            .help("The checks that depend on it are left out."),
        BadPath::Word if node.text() == "self" && check.kind.lists_parts() => check
            .add(&BAD_PATH, node, format!("{name} {fault}"))
            .help("To let the agent delegate to copies of itself, write an object.")
            .choice("Write `type: self`", Op::Set(node.path(), json!({ "type": "self" })))
            .gaining(Some("lets it start copies of itself")),
        _ => check.add(&BAD_PATH, node, format!("{name} {fault}")).help(match fault {
            _ if is_in_list && !node.text().contains(['.', '/']) => {
                "Text in this list is a path to include. A tool or a server is an object with a `type`."
            }
            BadPath::Word => "A name is not looked up. Write the file's path, relative to this one, or its id.",
            BadPath::OtherId(_) => "The API refuses it.",
            _ => "`ant apply` refuses the file.",
        }),
    };
}

fn pinned_version<'a>(check: &mut Check<'a>, reference: Node<'a>) {
    let version = reference.get("path").and(reference.given("version"));
    if let Some(version) = version.filter(|version| version.text() != "latest") {
        check
            .add(&shapes::WRONG_VALUE, version, "Beside a `path`, `version` can only be `latest`")
            .help("`ant apply` refuses anything else.");
    }
}

/// Whether a path or a glob leads to a folder with a `SKILL.md`.
pub(super) fn find_skill(source: Source<'_>, written: &str) -> Result<(), BadPath> {
    for path in source.matches(written).map_err(BadPath::Unknown)? {
        let folder = if files::file_name(&path) == "SKILL.md" { files::folder_of(&path) } else { &path };
        if source.files.list(folder).map_err(BadPath::Unknown)?.iter().any(|name| name == "SKILL.md") {
            return Ok(());
        }
    }
    Err(BadPath::NoSkill)
}

fn skill_path<'a>(check: &mut Check<'a>, skill: Node<'a>) {
    let written = skill.get("path").unwrap_or(skill);
    let Some(path) = written.as_str().filter(|path| !files::is_url(path) && !kind::is_skill_id(path)) else { return };
    pinned_version(check, skill);
    if let Err(fault) = find_skill(check.source, path) {
        report(check, written, &fault);
    }
}
