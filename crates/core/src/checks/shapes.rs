//! Holds a document against the shapes in `crate::shape`: types, words and limits.

use mcpform_yaml::{Kind, Node, Op, Style, is_dotless_exponent, yaml_1_1_bool};
use serde_json::{Number, json};

use super::{Check, keys, paths, spelling};
use crate::kind::{self, FileKind};
use crate::model::includes;
use crate::placeholders::is_templated;
use crate::shape::Shape;
use crate::shape::agent::BUILT_IN_TOOLSET;
use crate::text::{counted, is_typo_of, listed, shown};
use crate::{Rule, Severity};

pub(super) const RULES: &[&Rule] =
    &[&WRONG_TYPE, &WRONG_VALUE, &POLICY_AS_STRING, &RETYPED_SCALAR, &OUT_OF_RANGE, &BLANK_NAME];

pub(super) static WRONG_TYPE: Rule = Rule {
    id: "wrong-type",
    explanation: "A value is of a type that the API does not take there. A bare `tools:` is null, which is refused on create. An object as `system` and an unknown shape in `skills` are warnings, since a deploy step may rewrite them.",
    source: "OpenAPI document; Python SDK",
    bad: "tools:\n",
    good: "tools: []\n",
    ..Rule::ERROR
}.declared();

pub(super) static WRONG_VALUE: Rule = Rule {
    id: "wrong-value",
    explanation: "A value is not one of the words that the API takes there. There is no policy that denies: turn the tool off instead.",
    source: "OpenAPI document; Python SDK",
    bad: "tools:\n  - type: agent_toolset_20260401\n    default_config: { permission_policy: { type: always_deny } }\n",
    good: "tools:\n  - type: agent_toolset_20260401\n    default_config: { permission_policy: { type: always_ask } }\n",
    ..Rule::ERROR
}.declared();

static POLICY_AS_STRING: Rule = Rule {
    id: "policy-as-string",
    explanation: "A permission policy is always an object with a `type`.",
    source: "Python SDK",
    bad: "tools:\n  - type: agent_toolset_20260401\n    default_config: { permission_policy: always_ask }\n",
    good: "tools:\n  - type: agent_toolset_20260401\n    default_config: { permission_policy: { type: always_ask } }\n",
    ..Rule::ERROR
}
.declared();

static RETYPED_SCALAR: Rule = Rule {
    id: "retyped-scalar",
    explanation: "`ant` reads `yes`, `no`, `on` and `off` as text, and anything that looks like a number as one. The API then gets the wrong type.",
    source: "goccy/go-yaml 1.18, the reader in `ant`",
    bad: "metadata:\n  release: 1.10\ntools:\n  - type: agent_toolset_20260401\n    configs: [{ name: bash, enabled: no }]\n",
    good: "metadata:\n  release: \"1.10\"\ntools:\n  - type: agent_toolset_20260401\n    configs: [{ name: bash, enabled: false }]\n",
    ..Rule::ERROR
}.declared();

pub(super) static OUT_OF_RANGE: Rule = Rule {
    id: "out-of-range",
    explanation: "A text, a list or a number is outside the API's limits. Characters are counted as code points. The platform does not name its unit, so a text that is too long only in bytes is a note.",
    source: "OpenAPI document; Python SDK",
    bad: "name: \"\"\n",
    good: "name: Triage\n",
    ..Rule::ERROR
}.declared();

static BLANK_NAME: Rule = Rule {
    id: "blank-name",
    explanation: "The platform does not say whether a name of only white space counts as a name.",
    source: "Not stated",
    bad: "name: \" \"\n",
    good: "name: Triage\n",
    ..Rule::NOTE
}
.declared();

pub(super) fn check(check: &mut Check<'_>) {
    let (definition, is_bedrock) = (check.definition, check.definition.is_bedrock);
    match definition.root() {
        _ if check.kind == FileKind::Fragment => includes::entries(check.source.document)
            .for_each(|entry| walk(check, entry, kind::entry_shape(kind::is_server(entry), is_bedrock))),
        // A session's overrides are a part of its own shape.
        Some(_) if check.reading.kind == FileKind::Session && check.kind == FileKind::Part => {}
        Some(root) => walk(check, root, check.kind.shape(is_bedrock)),
        None => keys::empty_file(check),
    }
    for (list, is_server) in [(&check.parts.servers, true), (&check.parts.tools, false)] {
        let included = list.entries.iter().filter(|entry| entry.include.is_some());
        for entry in included {
            walk(check, entry.node, kind::entry_shape(is_server, is_bedrock));
        }
    }
}

/// How a message names a value.
pub(super) fn label(node: Node<'_>) -> String {
    match (node.key(), node.parent().and_then(Node::key)) {
        (Some(key), _) => shown(key.text()),
        (None, Some(list)) => format!("An entry of {}", shown(list.text())),
        (None, None) if node.parent().is_some() => "An entry".into(),
        (None, None) => "The file".into(),
    }
}

pub(super) fn walk<'a>(check: &mut Check<'a>, node: Node<'a>, shape: &'static Shape) {
    if matches!(shape, Shape::OrPath(_)) && paths::stands_for_entry(node) {
        return;
    }
    match (shape.narrowed(node), node.kind()) {
        (Shape::Any, _) | (Shape::Bool, Kind::Bool) => {}
        (Shape::Text(least, most), Kind::Text) => length(check, node, *least, *most),
        (Shape::Bool | Shape::Integer(..) | Shape::Word(_), Kind::Text) if is_templated(node.text()) => {}
        (Shape::Word(words), Kind::Text) if words.contains(&node.text()) => {}
        (Shape::Word(words), Kind::Text) => wrong_word(check, node, words),
        (Shape::Integer(least, most), Kind::Number) => match node.as_number().and_then(Number::as_f64) {
            Some(number) if number.fract() != 0.0 => wrong_type(check, node, shape),
            Some(number) if !(*least as f64..=*most as f64).contains(&number) => {
                let message = format!("{} must be from {least} to {most}", label(node));
                check.add(&OUT_OF_RANGE, node, message).help("The API refuses it.");
            }
            // `.inf` and `.nan` have a problem of their own.
            _ => {}
        },
        (Shape::List(item, least, most), Kind::List) => {
            count(check, node, node.items().len(), *least, *most);
            for child in node.items() {
                walk(check, child, item);
            }
        }
        (Shape::Pairs(most, longest_key, value), Kind::Map) => {
            count(check, node, node.entries().len(), 0, *most);
            for (key, child) in node.entries() {
                length(check, key, 0, *longest_key);
                walk(check, child, value);
            }
        }
        (object @ (Shape::Object(_) | Shape::Open(_) | Shape::Tagged(..)), Kind::Map) => {
            keys::check_object(check, node, object)
        }
        _ => wrong_type(check, node, shape),
    }
}

fn length<'a>(check: &mut Check<'a>, node: Node<'a>, least: usize, most: usize) {
    let text = node.text();
    let subject = || if node.is_key() { "This key".to_owned() } else { label(node) };
    if text.len() < least {
        check.add(&OUT_OF_RANGE, node, format!("{} is empty", subject())).help("The API needs at least one character.");
    } else if text.len() > most {
        too_long(&subject(), text, most, |message| check.add(&OUT_OF_RANGE, node, message));
    } else if least > 0 && text.starts_with(char::is_whitespace) && text.trim().is_empty() {
        check
            .add(&BLANK_NAME, node, format!("{} is only white space", subject()))
            .help("Cannot tell whether the API takes that.");
    }
}

/// Reports a text of more than `most` bytes. `add` takes the message.
pub(super) fn too_long<'p>(subject: &str, text: &str, most: usize, add: impl FnOnce(String) -> &'p mut crate::Problem) {
    let characters = text.chars().count();
    if characters > most {
        add(format!("{subject} has {characters} characters, and the limit is {most}"))
            .help("The API refuses it. Shorten it.");
    } else {
        add(format!("{subject} is within {most} characters, but takes {} bytes", text.len()))
            .severity(Severity::Note)
            .help("Cannot tell which of the two the API counts.");
    }
}

fn count<'a>(check: &mut Check<'a>, node: Node<'a>, count: usize, least: usize, most: usize) {
    if count < least {
        check
            .add(&OUT_OF_RANGE, node, format!("{} is empty", label(node)))
            .help("The API refuses an empty list here. Add an entry, or remove the key.");
    } else if count > most {
        check
            .add(
                &OUT_OF_RANGE,
                node,
                format!("{} has {}, and the limit is {most}", label(node), counted(count, "item")),
            )
            .help("The API refuses it.");
    }
}

pub(super) fn wrong_word<'a>(check: &mut Check<'a>, node: Node<'a>, words: &[&'static str]) {
    let word = node.as_str().unwrap_or(node.source());
    let choices = listed(words.iter().copied(), "or");
    let problem = check.add(&WRONG_VALUE, node, format!("{} cannot be {}", label(node), shown(word)));
    let is_policy = words.contains(&"always_ask");
    if is_policy && ["deny", "never", "block"].iter().any(|refusal| word.contains(refusal)) {
        problem.help(format!(
            "No policy denies a call. Write `enabled: false` to block a tool. The policies are {choices}."
        ));
        return;
    }
    let is_bare = node.key().is_some_and(|key| key.text() == "permission_policy");
    problem.help(format!("The API takes only {}{choices}.", if is_bare { "an object whose `type` is " } else { "" }));
    let is_near = |known: &&&str| {
        words.len() == 1 || is_typo_of(word, known) || (word.len() > 2 && known.contains(&word.to_lowercase()))
    };
    for known in words.iter().filter(is_near).take(2) {
        let value = if is_bare { json!({ "type": known }) } else { json!(known) };
        let gain = match *known {
            "always_allow" | "auto" | "custom" | BUILT_IN_TOOLSET => Some("can let tools run unasked"),
            "unrestricted" | "all" | "enabled" | "except" => Some("lifts a limit"),
            _ if is_policy => None,
            _ => node.key().and_then(|key| spelling::gain(key.text(), node)),
        };
        problem.choice(format!("Change to `{known}`"), Op::Set(node.path(), value)).gaining(gain);
    }
}

/// What text such as `"100"` or `1e3` plainly means.
fn whole_number(text: &str) -> Option<i64> {
    let float = || {
        text.parse::<f64>()
            .ok()
            .filter(|number| is_dotless_exponent(text) && number.fract() == 0.0 && number.abs() < 1e15)
    };
    text.parse().ok().or_else(|| Some(float()? as i64))
}

fn wrong_type<'a>(check: &mut Check<'a>, node: Node<'a>, shape: &'static Shape) {
    let (subject, written) = (label(node), node.original().source());
    let text = node.as_str();
    let set = |value| Op::Set(node.path(), value);
    let truth = text.and_then(yaml_1_1_bool);
    let integer = text.and_then(whole_number);
    match (shape.narrowed(node), node.kind(), truth, integer) {
        (Shape::Bool, _, Some(truth), _) => {
            let problem =
                check.add(&RETYPED_SCALAR, node, format!("{} is read as text, not as `{truth}`", shown(written)));
            problem
                .help(format!("The API needs a boolean for {subject}."))
                .respell(format!("Write `{truth}`"), set(json!(truth)))
                .gaining(truth.then_some("turns it on"));
        }
        (Shape::Integer(..), _, _, Some(number)) => {
            let problem =
                check.add(&RETYPED_SCALAR, node, format!("{} is read as text, not as a number", shown(written)));
            problem
                .help(format!("The API needs a number for {subject}."))
                .respell(format!("Write `{number}`"), set(json!(number)));
        }
        (Shape::Text(..), kind @ (Kind::Number | Kind::Bool), ..) => {
            let kind = if kind == Kind::Bool { "a boolean" } else { "a number" };
            let problem =
                check.add(&RETYPED_SCALAR, node, format!("{} is read as {kind}, not as text", shown(written)));
            problem.help(format!("The API needs text for {subject}.")).respell("Put it in quotes", set(json!(written)));
        }
        (tagged @ Shape::Tagged(..), Kind::Text, ..)
            if node.key().is_some_and(|key| key.text() == "permission_policy") =>
        {
            if !tagged.words().contains(&node.text()) {
                return wrong_word(check, node, &tagged.words());
            }
            let problem = check.add(&POLICY_AS_STRING, node, "A permission policy must be an object");
            problem
                .help("The API refuses the short form.")
                .respell(format!("Write `type: {}`", node.text()), set(json!({ "type": text })))
                .gaining(spelling::gain("", node));
        }
        (narrowed, Kind::Null, ..) => {
            let problem = check.add(&WRONG_TYPE, node, format!("{subject} has no value"));
            problem.help(format!("The API refuses null here. It must be {}.", shape.describe()));
            match narrowed {
                Shape::List(_, 0, _) => problem.respell("Write `[]`", set(json!([]))),
                Shape::Pairs(..) => problem.respell("Write `{}`", set(json!({}))),
                _ => problem,
            };
        }
        (_, kind, ..) => {
            let found = match kind {
                Kind::List => "a list",
                Kind::Map if node.style() == Style::Flow && written.starts_with("{{") => "a template",
                Kind::Map => "an object",
                Kind::Text => "text",
                _ => &shown(written),
            };
            check
                .add(&WRONG_TYPE, node, format!("{subject} must be {}, not {found}", shape.describe()))
                .help("The API refuses it.");
        }
    }
}
