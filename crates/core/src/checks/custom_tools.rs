use std::collections::HashSet;

use mcpform_yaml::Node;

use super::tool_names::DUPLICATE_TOOL;
use super::{Check, repeats};
use crate::grants::ToolLists;
use crate::model::built_in_tools;
use crate::text::{is_made_of, shown};
use crate::{Location, Rule, Severity};

pub(super) const RULES: &[&Rule] = &[&CUSTOM_TOOL_NAME, &INPUT_SCHEMA];

const SOUND: &str = "tools:\n  - type: custom\n    name: look_up\n    description: Finds an order.\n    input_schema: { type: object }\n";

static CUSTOM_TOOL_NAME: Rule = Rule {
    id: "custom-tool-name",
    explanation: "A custom tool's name has only letters, digits, `_` and `-`. It is not a built-in tool's, and does not start with `mcp__` or `ant__`. Sharing it with an MCP tool is a warning.",
    source: "Python SDK; custom tools docs",
    bad: "tools:\n  - type: custom\n    name: look up\n    description: Finds an order.\n    input_schema: { type: object }\n",
    good: SOUND,
    ..Rule::ERROR
}.declared();

static INPUT_SCHEMA: Rule = Rule {
    id: "input-schema",
    explanation: "An `input_schema` has no `$ref` at any depth, no `allOf`, `anyOf` or `oneOf` at its root, and property names of 1 to 64 letters, digits, `_`, `.` and `-`. Other reference keywords and nested names are notes, since the docs do not name them.",
    source: "Custom tools docs",
    bad: "tools:\n  - type: custom\n    name: look_up\n    description: Finds an order.\n    input_schema:\n      type: object\n      properties:\n        order: { $ref: \"#/$defs/order\" }\n",
    good: SOUND,
    ..Rule::ERROR
}.declared();

pub(super) fn check(check: &mut Check<'_>) {
    let agent = check.agent;
    if agent.custom_tools.is_empty() {
        return;
    }
    let entries: Vec<_> = agent.custom_tools.iter().map(|tool| check.parts.tools.entries[tool.entry].node).collect();
    let names = || entries.iter().filter_map(|entry| entry.get("name")).filter(|name| !name.text().is_empty());
    for node in names() {
        let name = node.text();
        let (fault, help) = if !is_made_of(name, b"_-") && !crate::placeholders::is_templated(name) {
            ("has characters that a tool's name cannot have", "The API takes only letters, digits, `_` and `-`.")
        } else if built_in_tools().contains(&name) {
            ("is the name of a built-in tool", "The API refuses it. Choose another.")
        } else if name.starts_with("mcp__") || name.starts_with("ant__") {
            ("has a reserved prefix", "The API refuses `mcp__` and `ant__`.")
        } else {
            continue;
        };
        check.add(&CUSTOM_TOOL_NAME, node, format!("{} {fault}", shown(name))).help(help);
    }
    for (again, first) in repeats(names().map(|name| (name.text(), name))) {
        let first = Location::of(first);
        check
            .add(&DUPLICATE_TOOL, again, format!("Two custom tools are named {}", shown(again.text())))
            .help("The API refuses it.")
            .related(first, "the first");
    }
    for root in entries.iter().filter_map(|entry| entry.get("input_schema")) {
        schema(check, root, true);
    }
}

pub(super) fn in_run(check: &mut Check<'_>, lists: &ToolLists) {
    let agent = check.agent;
    if agent.custom_tools.is_empty() {
        return;
    }
    let toolsets = agent.toolsets.iter().filter(|toolset| toolset.server.is_some());
    let configured = toolsets.flat_map(|toolset| toolset.configs.keys().map(String::as_str));
    let mcp_names: HashSet<&str> = configured.chain(lists.values().flat_map(|list| list.names())).collect();
    let names = agent.custom_tools.iter().filter_map(|tool| check.parts.tools.entries[tool.entry].node.get("name"));
    for node in names.filter(|node| mcp_names.contains(node.text())).collect::<Vec<_>>() {
        check
            .add(&CUSTOM_TOOL_NAME, node, format!("{} is also the name of an MCP tool", shown(node.text())))
            .severity(Severity::Warning)
            .help("The platform does not say how it tells them apart.");
    }
}

fn schema<'a>(check: &mut Check<'a>, node: Node<'a>, is_root: bool) {
    for item in node.items() {
        schema(check, item, false);
    }
    for (key, value) in node.entries() {
        match key.text() {
            "$ref" => {
                check
                    .add(&INPUT_SCHEMA, key, "An input schema cannot use `$ref`")
                    .help("The API refuses it. Write the schema out in place.");
            }
            keyword @ ("$dynamicRef" | "$recursiveRef") => {
                let help = "The API refuses `$ref` and keywords like it, without naming them.";
                check
                    .add(&INPUT_SCHEMA, key, format!("Cannot tell whether `{keyword}` is taken"))
                    .severity(Severity::Note)
                    .help(help);
            }
            keyword @ ("allOf" | "anyOf" | "oneOf") if is_root => {
                check
                    .add(&INPUT_SCHEMA, key, format!("An input schema cannot have `{keyword}` at its root"))
                    .help("The API refuses it. Move it into a property.");
            }
            // These hold data, in which `$ref` is only a name.
            "const" | "default" | "enum" | "examples" => {}
            keyword @ ("properties" | "patternProperties" | "$defs" | "definitions" | "dependentSchemas") => {
                for (name, inner) in value.entries() {
                    if keyword == "properties" {
                        property_name(check, name, is_root);
                    }
                    schema(check, inner, false);
                }
            }
            _ => schema(check, value, false),
        }
    }
}

fn property_name<'a>(check: &mut Check<'a>, key: Node<'a>, is_root: bool) {
    if !(1..=64).contains(&key.text().len()) || !is_made_of(key.text(), b"_.-") {
        let problem = check.add(&INPUT_SCHEMA, key, format!("{} is not a valid property name", shown(key.text())));
        if is_root {
            problem.help("The API takes 1 to 64 letters, digits, `_`, `.` and `-`.")
        } else {
            problem.severity(Severity::Note).help("Cannot tell whether the API checks nested names.")
        };
    }
}
