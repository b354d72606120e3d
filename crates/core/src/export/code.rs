//! A request body as a program. Every string is a literal with escapes, so nothing in it can run.

use mcpform_yaml::double_quoted;
use serde_json::Value;

use crate::shape::Shape;
use crate::shape::agent::AGENT;
use crate::text::is_made_of;

struct Language {
    /// Null, false and true.
    words: [&'static str; 3],
    indent: &'static str,
    /// What opens, joins and closes the lines of a long string.
    long_string: [&'static str; 3],
}

const PYTHON: Language = Language { words: ["None", "False", "True"], indent: "    ", long_string: ["(", "", ")"] };
const TYPESCRIPT: Language =
    Language { words: ["null", "false", "true"], indent: "  ", long_string: ["[", ",", "].join(\"\")"] };

impl Language {
    fn block(&self, [open, separator, close]: [&str; 3], parts: impl Iterator<Item = String>, depth: usize) -> String {
        let margin = self.indent.repeat(depth);
        let lines: String = parts.map(|part| format!("\n{margin}{}{part}{separator}", self.indent)).collect();
        if lines.is_empty() { format!("{open}{close}") } else { format!("{open}{lines}\n{margin}{close}") }
    }

    fn literal(&self, value: &Value, depth: usize) -> String {
        match value {
            Value::Null => self.words[0].into(),
            Value::Bool(value) => self.words[1 + usize::from(*value)].into(),
            Value::Number(number) => number.to_string(),
            Value::String(text) if text.trim_end().contains('\n') => {
                self.block(self.long_string, text.split_inclusive('\n').map(double_quoted), depth)
            }
            Value::String(text) => double_quoted(text),
            Value::Array(items) => {
                self.block(["[", ",", "]"], items.iter().map(|item| self.literal(item, depth + 1)), depth)
            }
            Value::Object(map) => self.block(
                ["{", ",", "}"],
                map.iter().map(|(key, value)| format!("{}: {}", self.key(key), self.literal(value, depth + 1))),
                depth,
            ),
        }
    }

    fn key(&self, key: &str) -> String {
        let is_name = key.starts_with(|first: char| first.is_ascii_alphabetic()) && is_made_of(key, b"_");
        match key {
            _ if self.indent == PYTHON.indent => double_quoted(key),
            // Written any other way, it would set the object's prototype.
            "__proto__" => "[\"__proto__\"]".into(),
            _ if is_name => key.into(),
            _ => double_quoted(key),
        }
    }
}

/// The keys that the SDKs have a parameter for, and the rest. A key such as `timeout` must not become an option.
fn split(body: &Value) -> (Vec<(&String, &Value)>, Option<Value>) {
    let is_known = |key: &str| matches!(&AGENT, Shape::Object(fields) if fields.iter().any(|field| field.key == key));
    let (known, extra): (Vec<_>, Vec<_>) = body.as_object().into_iter().flatten().partition(|(key, _)| is_known(key));
    (known, (!extra.is_empty()).then(|| extra.into_iter().map(|(key, value)| (key, value.clone())).collect()))
}

pub(super) fn python(body: &Value) -> String {
    let (known, extra) = split(body);
    let arguments = known
        .into_iter()
        .map(|(key, value)| (key.as_str(), value))
        .chain(extra.as_ref().map(|extra| ("extra_body", extra)));
    let call =
        PYTHON.block(["(", ",", ")"], arguments.map(|(key, value)| format!("{key}={}", PYTHON.literal(value, 1))), 0);
    format!(
        "import anthropic\n\nclient = anthropic.Anthropic()\nagent = client.beta.agents.create{call}\nprint(agent.id)\n"
    )
}

pub(super) fn typescript(body: &Value) -> String {
    let body = TYPESCRIPT.literal(body, 0);
    format!(
        "import Anthropic from \"@anthropic-ai/sdk\";\n\nconst client = new Anthropic();\nconst agent = await client.beta.agents.create({body});\nconsole.log(agent.id);\n"
    )
}

pub(super) fn curl_command(data: &str) -> String {
    let headers = [
        "x-api-key: $ANTHROPIC_API_KEY",
        "anthropic-version: 2026-10-21",
        "anthropic-beta: managed-agents-2026-04-01",
        "content-type: application/json",
    ];
    let headers: String = headers.iter().map(|header| format!("  -H \"{header}\" \\\n")).collect();
    format!(
        "curl --fail-with-body \"${{ANTHROPIC_BASE_URL:-https://api.anthropic.com}}/v1/agents\" \\\n{headers}  --data-binary {data}"
    )
}

/// The quoted heredoc expands nothing, and no line of JSON can be its end, since strings have their breaks escaped.
pub(super) fn curl(body: &Value) -> String {
    format!("{} <<'JSON'\n{body:#}\nJSON\n", curl_command("@-"))
}
