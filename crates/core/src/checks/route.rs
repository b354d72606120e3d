//! What depends on the way a file is deployed: by `ant apply`, on standard input, or after a script has rewritten it.

use mcpform_yaml::{Format, Kind, Node, Op, Span};

use super::{Check, keys, paths, shapes};
use crate::files::{self, BadPath, file_stem};
use crate::kind::{self, FileKind};
use crate::shape::agent::AGENT;
use crate::text::{distinct, listed, shown};
use crate::{Rule, Severity, at_file, placeholders};

pub(super) const RULES: &[&Rule] = &[&SYSTEM_AND_BODY, &FILE_KIND, &APPLY_ONLY, &LEADING_AT, &PLACEHOLDER];

static SYSTEM_AND_BODY: Rule = Rule {
    id: "system-and-body",
    explanation: "A Markdown body is an agent's `system`, a deployment's `initial_events`, and the `description` of an environment or a memory store. `ant apply` refuses that key beside it.",
    source: "`ant` source",
    file: "agent.md",
    bad: "---\nname: Triage\nmodel: claude-opus-5\nsystem: Be brief.\n---\nSort the issues.\n",
    good: "---\nname: Triage\nmodel: claude-opus-5\n---\nBe brief. Sort the issues.\n",
    ..Rule::ERROR
}
.declared();

static FILE_KIND: Rule = Rule {
    id: "file-kind",
    explanation: "`ant apply` tells a file's kind from its `type`, its folder (`agents/`) or the start of its name (`agent.triage.yaml`). It refuses a named file of no kind, and skips one in a walk. An unknown `type` is an error.",
    source: "`ant apply` docs and source",
    file: "triage.agent.yaml",
    bad: "name: Triage\nmodel: claude-opus-5\n",
    good: "type: agent\nname: Triage\nmodel: claude-opus-5\n",
    ..Rule::NOTE
}.declared();

static APPLY_ONLY: Rule = Rule {
    id: "apply-only",
    explanation: "`ant apply` takes this, but `ant beta:agents create` and the API do not: a top-level `type`, or a Markdown body, which standard input silently loses. `version` is for updates alone. Neither a `type` nor a body is mentioned beside a `claude-lock.json`, nor a body in a file that is named for `ant apply`.",
    source: "`ant` source",
    bad: "type: agent\n",
    good: "description: Sorts issues.\n",
    ..Rule::NOTE
}.declared();

static LEADING_AT: Rule = Rule {
    id: "leading-at",
    explanation: "On standard input, `ant` replaces a value that starts with `@` by the local file of that name, and drops the backslash of `\\@`. `ant apply` does neither, so no spelling suits both. Exports write such a file's text in its place.",
    source: "`ant` source and docs",
    bad: "system: \"@team reads every reply.\"\n",
    good: "system: The team reads every reply.\n",
    ..Rule::WARNING
}.declared();

static PLACEHOLDER: Rule = Rule {
    id: "placeholder",
    explanation: "`ant` sends `${VAR}` as it stands, so a deploy step must fill it in. `--var NAME=VALUE` previews the result.",
    source: "`ant` source",
    bad: "mcp_servers:\n  - { type: url, name: crm, url: \"${CRM_URL}\" }\ntools:\n  - { type: mcp_toolset, mcp_server_name: crm }\n",
    good: "mcp_servers:\n  - { type: url, name: crm, url: https://crm.example.com }\ntools:\n  - { type: mcp_toolset, mcp_server_name: crm }\n",
    ..Rule::NOTE
}.declared();

/// Reports a known top-level key in a shape that only a deploy step can mean.
pub(super) fn is_rewritten<'a>(check: &mut Check<'a>, key: Node<'a>, value: Node<'a>) -> bool {
    let is_skill = |skill: Node<'_>| {
        let is_folder = |word| paths::find_skill(check.source, word) != Err(BadPath::NoSkill);
        skill.get("type").is_some()
            || skill.get("skill_id").is_some()
            || files::path_reference(skill).is_some()
            || skill.as_str().is_some_and(|word| kind::is_skill_id(word) || is_folder(word))
    };
    let message = match key.text() {
        "system" if value.kind() == Kind::Map => "`system` is an object, and the API takes only text",
        "skills" if !value.items().all(is_skill) => "`skills` has an entry of a shape that the API does not know",
        _ => return false,
    };
    let problem = check
        .add(&shapes::WRONG_TYPE, key, message)
        .help("The file is refused unless a deploy step rewrites this key first.");
    problem.severity(Severity::Warning).skippable = Some(key.text().to_owned());
    true
}

/// Reports a top-level key that one route takes though the API's create request has none.
pub(super) fn takes_key<'a>(check: &mut Check<'a>, key: Node<'a>) -> bool {
    let Some(value) = key.value() else { return false };
    match key.text() {
        "type" if FileKind::from_type(value.text()).is_none() => {
            let problem = check.add(&FILE_KIND, value, format!("{} is no kind of file", shown(value.source())));
            problem
                .severity(Severity::Error)
                .help("Both `ant apply` and the API refuse it.")
                .choice("Remove `type`", Op::Remove(key.path()));
        }
        "type" if check.kind == FileKind::Agent && check.reading.lock.is_none() => {
            check
                .add(&APPLY_ONLY, key, "Only `ant apply` takes a top-level `type`")
                .help("`ant beta:agents create` sends it on to the API, which refuses it.");
        }
        "type" => {}
        "version" if check.kind == FileKind::Part => {}
        "version" if value.as_number().is_some_and(|number| number.is_u64()) => {
            let problem = check
                .add(&APPLY_ONLY, key, "Only an update takes `version`")
                .help("There it guards against a stale write. Creating the agent with it is refused.");
            problem.choice("Remove `version`", Op::Remove(key.path()));
        }
        _ => return false,
    }
    true
}

/// The key that `ant apply` fills with this file's Markdown body, if it has one.
fn body_key(check: &Check<'_>) -> Option<&'static str> {
    check.source.document.body_span().filter(|body| !body.is_empty())?;
    match check.kind {
        FileKind::Agent => Some("system"),
        FileKind::Deployment => Some("initial_events"),
        FileKind::Environment | FileKind::MemoryStore => Some("description"),
        _ => None,
    }
}

/// Reports a required top-level key that `ant apply` fills in.
pub(super) fn supplies_key<'a>(check: &mut Check<'a>, root: Node<'a>, key: &str) -> bool {
    if key == "name" {
        let help = if check.is_whole_file() {
            "`ant apply` takes one from the file name. On standard input it is an error."
        } else {
            "The API requires one, so whatever sends this must add it."
        };
        let problem = check
            .add(&keys::MISSING_KEY, root, format!("{} has no `name`", shapes::label(root)))
            .severity(Severity::Note);
        problem.help(help);
    }
    key == "name" || body_key(check) == Some(key)
}

pub(super) fn check(check: &mut Check<'_>) {
    if let Some(root) = check.definition.root().filter(|_| check.is_whole_file()) {
        file_kind(check, root);
        body(check, root);
    }
    values(check);
}

pub(super) fn values(check: &mut Check<'_>) {
    if let Some(root) = check.definition.root().filter(|_| check.kind.has_tools()) {
        leading_at(check, root);
        placeholders(check, root);
    }
}

/// The nodes of one definition.
fn within(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    root.document().nodes().filter(move |node| root.parent().is_none() || root.span().contains(node.span()))
}

fn file_kind<'a>(check: &mut Check<'a>, root: Node<'a>) {
    let (source, kind) = (check.source, check.kind);
    let is_applied = FileKind::from_type(kind.name()) == Some(kind)
        && !check.definition.is_bedrock
        && Format::from_file_name(source.path()).is_some();
    if !is_applied || root.get("type").is_some() || source.folder_name().is_none() {
        return;
    }
    let message =
        match kind::ant_kind(source).or((source.document.format() == Format::Markdown).then_some(FileKind::Agent)) {
            Some(inferred) if inferred == kind => return,
            Some(inferred) => {
                format!("`ant apply` would take this {} for a file of kind `{}`", kind.name(), inferred.name())
            }
            None => "`ant apply` cannot tell this file's kind from its name".to_owned(),
        };
    let name = kind.name();
    let stem = file_stem(source.path()).trim_end_matches(name).trim_end_matches('.');
    let help = format!(
        "To use it, move the file to a folder `{name}s/`, as {}, or add `type: {name}`.",
        shown(&format!(
            "{name}s/{}.{}",
            if stem.is_empty() { name } else { stem },
            source.document.format().extension()
        ))
    );
    check.add_at(&FILE_KIND, Span::at(root.span().start), message).help(help);
}

fn body<'a>(check: &mut Check<'a>, root: Node<'a>) {
    let document = check.source.document;
    let Some((span, prompt)) = document.body_span().zip(document.body()).filter(|(span, _)| !span.is_empty()) else {
        return;
    };
    let first_line = Span::new(span.start, span.start + prompt.find(['\n', '\r']).unwrap_or(prompt.len()));
    if check.kind == FileKind::Vault {
        check.add_at(&SYSTEM_AND_BODY, first_line, "A vault file cannot have a body").help("`ant apply` refuses it.");
    }
    let body = check.at(first_line);
    if let Some(key) = body_key(check).and_then(|key| root.get(key)?.key()) {
        let problem = check.add(&SYSTEM_AND_BODY, key, format!("There is both `{}` and a Markdown body", key.text()));
        problem
            .help("The body stands for that key, so `ant apply` refuses the file. Keep one of the two.")
            .related(body, "the body");
    }
    if check.kind != FileKind::Agent {
        return;
    }
    if check.reading.lock.is_none() && kind::ant_kind(check.source).is_none() {
        check
            .add_at(&APPLY_ONLY, first_line, "Only `ant apply` reads a Markdown body")
            .help("On standard input the system prompt is silently lost.");
    }
    let limit = AGENT.fields(root).iter().find(|field| field.key == "system").map(|field| &field.shape);
    if let Some(crate::shape::Shape::Text(_, most)) = limit.filter(|_| !check.settings.skips("system"))
        && prompt.len() > *most
    {
        shapes::too_long("The system prompt", &prompt, *most, |message| {
            check.add_at(&shapes::OUT_OF_RANGE, first_line, message)
        });
    }
}

fn leading_at<'a>(check: &mut Check<'a>, root: Node<'a>) {
    let document = check.source.document;
    if !document.has_text_with(b'@') {
        return;
    }
    for node in within(root).filter(|node| node.text().starts_with(['@', '\\']) && !node.is_key()) {
        if at_file::text(check.source, node.text()).is_some() || at_file::is_path(node.text()) {
            let help = "`ant apply` and the API would take the path itself for the text. `mcpform export` writes the file's text in its place.";
            let message = format!("Only `ant` on standard input reads {} from a file", shapes::label(node));
            check.add(&LEADING_AT, node, message).help(help);
        } else if document.format() == Format::Markdown {
            // Only `ant apply` reads Markdown, and it leaves an `@` alone.
        } else if node.text().starts_with('@') {
            let help = "On standard input `ant` reads it as a local file's path, and uploads the file or fails. Use `ant apply`, or reword it.";
            check.add(&LEADING_AT, node, format!("{} starts with `@`", shapes::label(node))).help(help);
        } else if node.text().starts_with("\\@") {
            check
                .add(&LEADING_AT, node, format!("{} starts with `\\@`", shapes::label(node)))
                .help("On standard input `ant` drops the backslash, and `ant apply` keeps it.");
        }
    }
}

fn placeholders<'a>(check: &mut Check<'a>, root: Node<'a>) {
    if !root.document().has_text_with(b'$') {
        return;
    }
    // Prose may well speak of shell variables, and keys that the API lacks are not ours to judge.
    let is_setting = |key: &str| {
        !["system", "description"].contains(&key) && AGENT.fields(root).iter().any(|field| field.key == key)
    };
    let is_checked = |node: &Node<'_>| {
        let mut keys = std::iter::successors(Some(*node), |node| node.parent())
            .take_while(|node| *node != root)
            .filter_map(Node::key)
            .map(Node::text);
        let is_prose = keys.clone().any(|key| matches!(key, "description" | "input_schema"));
        !is_prose
            && (check.kind == FileKind::Fragment
                || keys.by_ref().last().is_some_and(|top| is_setting(top) && !check.settings.skips(top)))
    };
    let has_one = |node: &Node<'_>| {
        node.text().contains("${")
            || (node.text().starts_with('$') && node.key().is_some_and(|key| key != *node && key.text() == "url"))
    };
    let nodes: Vec<Node<'a>> = within(root).filter(has_one).filter(is_checked).collect();
    let names = distinct(nodes.iter().flat_map(|node| placeholders::find(node.text())).map(|found| found.name));
    if let Some(first) = nodes.first().filter(|_| !names.is_empty()) {
        let message = format!("`ant` does not expand {}", listed(names, "or"));
        check
            .add(&PLACEHOLDER, *first, message)
            .help("A deploy step must fill in placeholders, or they are sent as they stand.");
    }
}
