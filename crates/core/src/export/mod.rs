//! A definition in the form that each way of deploying it needs.

mod code;
mod files;
pub mod snippets;
pub mod stage;

use std::sync::Arc;

use mcpform_yaml::{Document, Format, Node, Op, to_yaml};
use serde_json::{Value, json};

use crate::edit::{Change, Refusal};
use crate::files::path_reference;
use crate::kind::{self, FileKind};
use crate::model::Definition;
use crate::placeholders::Variables;
use crate::project::rosters;
use crate::read::{ReadError, check_size};
use crate::text::{distinct, listed, shown, slug};
use crate::{Source, at_file, placeholders};
use snippets::shell_word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Yaml,
    Markdown,
    Stdin,
    Json,
    Python,
    TypeScript,
    Curl,
}

impl Target {
    pub const ALL: [Self; 7] =
        [Self::Yaml, Self::Markdown, Self::Stdin, Self::Json, Self::Python, Self::TypeScript, Self::Curl];

    /// As `--to` takes it.
    pub fn name(self) -> &'static str {
        ["yaml", "markdown", "stdin", "json", "python", "typescript", "curl"][self as usize]
    }

    pub fn label(self) -> &'static str {
        ["YAML", "Markdown", "Standard input", "JSON", "Python", "TypeScript", "curl"][self as usize]
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::Yaml => "For `ant apply`, which creates the agent and later updates it. Comments stay.",
            Self::Markdown => "For `ant apply`, with the system prompt as the body. Comments stay.",
            Self::Stdin => "For `ant beta:agents create`. Each run makes a new agent.",
            Self::Json => "The body of the request that creates the agent.",
            Self::Python | Self::TypeScript => "Creates the agent with the official SDK.",
            Self::Curl => "Creates the agent with one request.",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    pub text: String,
    pub file_name: String,
    pub command: String,
    /// What the user should know before running it.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExportError {
    #[error("Line {line} must be mended first. {message}.")]
    Syntax { line: usize, message: String },
    #[error("Only a whole agent can be exported in this form.")]
    NoAgent,
    #[error("This agent is for Bedrock, and this form is for the Claude API. Export it as YAML or JSON.")]
    Bedrock,
    #[error("With the files that it names, {0}.")]
    WithFiles(ReadError),
    #[error("A value starts with `\\@`, which `ant` cannot take on standard input. Use `ant apply` or the JSON body.")]
    EscapedAt,
    #[error(transparent)]
    Refused(#[from] Refusal),
}

pub fn export(source: Source<'_>, target: Target) -> Result<Export, ExportError> {
    export_filled(source, target, &Variables::new())
}

/// With these values in the place of their placeholders. Any other placeholder stays, default and all.
pub fn export_filled(source: Source<'_>, target: Target, values: &Variables) -> Result<Export, ExportError> {
    // A pipe's name says nothing of what came through it.
    let unnamed = source.files.is_stream(source.path()).then(|| Arc::new(source.document.renamed("")));
    let source = unnamed.as_ref().map_or(source, Source::lone);
    let document = source.document;
    if let Some(error) = document.error() {
        return Err(ExportError::Syntax {
            line: document.lines().line(error.span.start),
            message: error.message.clone(),
        });
    }
    let is_agent =
        FileKind::of(source) == FileKind::Agent && document.root().is_some_and(|root| root.entries().len() > 0);
    if !is_agent && (target != Target::Yaml || document.body().is_some_and(|body| !body.is_empty())) {
        return Err(ExportError::NoAgent);
    }
    let is_bedrock = is_agent && Definition::of(source).is_bedrock;
    if is_bedrock && !matches!(target, Target::Yaml | Target::Json) {
        return Err(ExportError::Bedrock);
    }
    let mut notices = Vec::new();
    let inlined = with_files_inlined(source, &mut notices)?;
    let document = inlined.as_ref().unwrap_or(document);
    let source = Source { document, ..source };
    let text = match target {
        Target::Yaml => files::yaml(&*with_values(source, values, &mut notices)?, &mut notices),
        Target::Markdown => files::markdown(&*with_values(source, values, &mut notices)?, &mut notices),
        Target::Stdin => to_yaml(&escaped_for_stdin(body(source, values, &mut notices))?),
        Target::Json => format!("{:#}\n", body(source, values, &mut notices)),
        Target::Python => code::python(&body(source, values, &mut notices)),
        Target::TypeScript => code::typescript(&body(source, values, &mut notices)),
        Target::Curl => code::curl(&body(source, values, &mut notices)),
    };
    let file_name = file_name(source, target, is_agent);
    let file = shell_word(&file_name);
    let command = match target {
        _ if !is_agent || is_bedrock => String::new(),
        Target::Yaml | Target::Markdown => {
            // The lockfile knows an agent by its path, and includes are relative to it.
            let path = source.resolve(&file_name);
            if !source.path().is_empty() && crate::files::file_name(source.path()) != file_name {
                notices.push(format!(
                    "`ant apply` knows an agent by its path. If {} is applied already, this makes a second agent.",
                    shown(source.path())
                ));
            }
            format!("ant apply {}", shell_word(&path))
        }
        Target::Stdin => format!("ant beta:agents create --transform id --raw-output < {file}"),
        Target::Json => code::curl_command(&shell_word(&format!("@{file_name}"))),
        Target::Python => format!("pip install anthropic && python {file}"),
        Target::TypeScript => format!("npm install @anthropic-ai/sdk && npx tsx {file}"),
        Target::Curl => format!("sh {file}"),
    };
    Ok(Export { text, file_name, command, notices })
}

/// The document with each `@file` value replaced by that file's text, if it has any that can be read.
fn with_files_inlined(source: Source<'_>, notices: &mut Vec<String>) -> Result<Option<Arc<Document>>, ExportError> {
    let (mut ops, mut read, mut unread) = (Vec::new(), Vec::new(), Vec::new());
    let mut size = source.document.text().len();
    for node in source.document.nodes().filter(|node| node.text().starts_with('@') && !node.is_key()) {
        match at_file::text(source, node.text()) {
            Some(text) => {
                size += text.len();
                check_size(size).map_err(ExportError::WithFiles)?;
                ops.push(Op::Set(node.path(), text.into()));
                read.push(node.text());
            }
            None => unread.extend(Some(node.text()).filter(|value| at_file::is_path(value))),
        }
    }
    let body = source.document.body().unwrap_or_default();
    unread.extend(Some(&*body).filter(|body| at_file::is_path(body)));
    if !unread.is_empty() {
        let names = listed(distinct(unread), "and");
        notices.push(format!(
            "No file was read for {names}, so the path itself is sent as the text. Put the file's text in its place."
        ));
    }
    if ops.is_empty() {
        return Ok(None);
    }
    notices.push(format!("The file's text is written in the place of {}.", listed(distinct(read), "and")));
    Ok(Some(Change::Ops(ops).apply(source.document)?.document.into()))
}

/// For the forms that keep the user's text, and so keep its includes.
fn with_values(source: Source<'_>, values: &Variables, notices: &mut Vec<String>) -> Result<Arc<Document>, Refusal> {
    let filled = |text: &str| Some(placeholders::fill(text, values)).filter(|filled| filled != text);
    let mut document = source.document.clone();
    if values.is_empty() {
        return Ok(document);
    }
    let definition = Definition::of(source);
    let unfilled = definition.included().filter(|file| file.nodes().any(|node| filled(node.text()).is_some()));
    let unfilled = listed(unfilled.map(|file| &**file.name()), "and");
    if !unfilled.is_empty() {
        notices.push(format!(
            "Nothing is filled in {unfilled}, since this form keeps its includes. JSON has them filled in."
        ));
    }
    let values = document.nodes().filter(|node| !node.is_key());
    let ops: Vec<Op> = values.filter_map(|node| Some(Op::Set(node.path(), filled(node.as_str()?)?.into()))).collect();
    let body = document.body().and_then(|body| filled(&body));
    for change in [Change::Ops(ops)].into_iter().chain(body.map(Change::Body)) {
        document = change.apply(&document)?.document.into();
    }
    Ok(document)
}

/// A name that `ant` takes for an agent in any folder. One that it already takes is kept, since the path is the agent's identity.
fn file_name(source: Source<'_>, target: Target, is_agent: bool) -> String {
    let stem = crate::files::file_stem(source.path());
    let own_name = source.document.root().and_then(|root| root.text_of("name")).unwrap_or_default();
    let short = if stem.is_empty() { own_name } else { stem.trim_end_matches(".agent") };
    let stem = match slug(short, "-") {
        _ if !stem.is_empty() && !stem.starts_with('-') && (!is_agent || kind::ant_kind(source).is_some()) => {
            stem.to_owned()
        }
        short if short.is_empty() => "agent".to_owned(),
        short => format!("agent.{short}"),
    };
    match target {
        Target::Yaml if source.path().ends_with(".yml") => format!("{stem}.yml"),
        Target::Yaml => format!("{stem}.yaml"),
        Target::Markdown => format!("{stem}.md"),
        Target::Stdin => format!("{stem}.create.yaml"),
        Target::Json => format!("{stem}.json"),
        Target::Python => "create_agent.py".into(),
        Target::TypeScript => "create-agent.mts".into(),
        Target::Curl => "create-agent.sh".into(),
    }
}

/// The request body, with all that `ant apply` would have resolved and that can be resolved here.
fn body(source: Source<'_>, values: &Variables, notices: &mut Vec<String>) -> Value {
    let (mut body, mut paths) = Definition::of(source).request_body();
    each_string(&mut body, &mut |text| *text = placeholders::fill(text, values));
    let Some(map) = body.as_object_mut() else { return body };
    if let Some(name) = kind::default_name(source).filter(|_| !map.contains_key("name")) {
        map.shift_insert(0, "name".into(), name.into());
    }
    if map.get("version").is_some_and(Value::is_u64) {
        map.shift_remove("version");
        notices.push("`version` is left out, since only an update takes it.".into());
    }
    let root = source.document.root();
    let delegates = root.into_iter().flat_map(rosters).flat_map(Node::items).filter_map(path_reference);
    let skills = root.into_iter().flat_map(|root| root.items_of("skills")).filter(|skill| skill.get("type").is_none());
    let is_path = |path: &Node<'_>| path.as_str().is_some_and(|text| !kind::is_skill_id(text));
    let references = delegates.chain(skills.map(|skill| skill.get("path").unwrap_or(skill)).filter(is_path));
    paths.extend(references.map(|path| path.text().to_owned()));
    if !paths.is_empty() {
        notices.push(format!(
            "Only `ant apply` can resolve {}. Put ids or entries in their place.",
            listed(paths.iter().map(String::as_str), "and")
        ));
    }
    let mut names = std::collections::BTreeSet::new();
    map.iter_mut().filter(|(key, _)| !["system", "description"].contains(&key.as_str())).for_each(|(_, value)| {
        each_string(value, &mut |text| {
            names.extend(placeholders::find(text).iter().map(|found| text[found.span.range()].to_owned()));
        })
    });
    if !names.is_empty() {
        notices.push(format!(
            "Nothing fills in {}: it is sent as it stands.",
            listed(names.iter().map(String::as_str), "or")
        ));
    }
    body
}

fn each_string(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, visit)),
        Value::Object(map) => map.values_mut().for_each(|item| each_string(item, visit)),
        _ => {}
    }
}

/// On standard input, `ant` would replace a value that starts with `@` by a local file.
fn escaped_for_stdin(value: Value) -> Result<Value, ExportError> {
    Ok(match value {
        Value::String(text) if text.starts_with("\\@") => {
            return Err(ExportError::EscapedAt);
        }
        Value::String(text) if text.starts_with('@') => format!("\\{text}").into(),
        Value::Array(items) => items.into_iter().map(escaped_for_stdin).collect::<Result<Value, _>>()?,
        Value::Object(map) => map
            .into_iter()
            .map(|(key, value)| Ok((key, escaped_for_stdin(value)?)))
            .collect::<Result<Value, ExportError>>()?,
        other => other,
    })
}

/// One server with its toolset, ready to paste into another agent.
pub fn server_with_toolset(definition: &Definition, index: usize, format: Format) -> String {
    let (parts, agent) = (definition.parts(), &definition.agent);
    let server = parts.servers.entries.get(index).map(|entry| entry.node.to_value());
    let toolset = agent
        .servers
        .get(index)
        .and_then(|server| agent.toolset_of(server))
        .map(|toolset| parts.tools.entries[toolset.entry].node.to_value());
    let value = json!({ "mcp_servers": server.as_slice(), "tools": toolset.as_slice() });
    if format == Format::Json { format!("{value:#}\n") } else { to_yaml(&value) }
}

/// The header line that says a tool wrote this file, if it has one.
pub fn generated_header(document: &Document) -> Option<&str> {
    let is_header = |line: &&str| {
        let words = line.to_lowercase();
        let is_comment =
            line.starts_with('#') || line.starts_with("<!--") || line.starts_with("\"_") || line.starts_with("\"//");
        is_comment
            && (words.contains("do not edit")
                || words.contains("don't edit")
                || words.contains("@generated")
                || words.contains("auto-generated"))
    };
    let head = &document.text()[..document.data_span().end];
    head.trim_start_matches('\u{feff}').lines().take(10).map(str::trim).filter(|line| line.len() < 300).find(is_header)
}
