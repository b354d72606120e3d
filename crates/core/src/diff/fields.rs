//! The keys that are not about access, with their old and new values.

use mcpform_yaml::{Document, Format, Span, to_yaml};
use serde_json::{Value, json};

use super::changes::{Changes, Direction, Place};
use super::pair::{Half, Pair};
use super::values::{changed_lines, plain};
use crate::kind::{self, FileKind};
use crate::secrets::{mask, mask_in_place};
use crate::shape::RESPONSE_KEYS;
use crate::text::{distinct, shown};
use crate::{Location, at_file};

/// The key that a Markdown body stands for.
fn body_key(kind: FileKind) -> &'static str {
    match kind {
        FileKind::Deployment => "initial_events",
        _ if kind.has_tools() => "system",
        _ => "description",
    }
}

/// Without the defaults that may be spelt out.
fn value(pair: &Pair<'_>, half: &Half<'_>, key: &str) -> Value {
    let body = half.definition().filter(|own| own.path.0.is_empty() && key == body_key(own.kind));
    let body = body.and_then(|own| own.document.body()).filter(|body| !body.is_empty()).map(|body| json!(body));
    let name = || half.with_source(kind::default_name).flatten().filter(|_| key == "name").map(Value::from);
    let written = half.get(key).map(|node| node.to_value());
    let written = match (written, body) {
        (Some(written), Some(body)) => json!([written, body]),
        (written, body) => written.or(body).or_else(name).unwrap_or_default(),
    };
    let inlined = |text: &str| half.with_source(|source| at_file::text(source, text)).flatten();
    let mut value = plain(written, &|text| pair.expand(inlined(text).as_deref().unwrap_or(text)));
    match key {
        _ if value == "" || value == json!([]) || value == json!({}) => Value::Null,
        "model" if value.is_object() => {
            let effort = value["effort"].get("type").unwrap_or(&value["effort"]).clone();
            // The API answers with an effort where the file has none.
            let is_given = |half: &Half<'_>| half.get("model").is_some_and(|model| model.given("effort").is_some());
            value["effort"] = if half.is_retrieved() && pair.halves().iter().any(|one| !is_given(one)) {
                Value::Null
            } else {
                effort
            };
            if value["speed"] == "standard" {
                value["speed"] = Value::Null;
            }
            let mut model = plain(value, &str::to_owned);
            if model.as_object().is_some_and(|map| map.len() == 1 && map.contains_key("id")) {
                model["id"].take()
            } else {
                model
            }
        }
        "initial_events" => {
            let text = &value[0]["content"][0]["text"];
            let only = json!([{ "type": "user.message", "content": [{ "type": "text", "text": text }] }]);
            if value == only { text.clone() } else { value }
        }
        _ => value,
    }
}

/// Every top-level key but those in `compared`.
pub(super) fn compare(changes: &mut Changes<'_>, pair: &Pair<'_>, compared: &[&str]) {
    let (Some(_), Some(new)) = (pair.old.definition(), pair.new.definition()) else { return };
    let written =
        pair.halves().into_iter().filter_map(Half::root).flat_map(|root| root.entries()).map(|(key, _)| key.text());
    let is_left =
        |key: &&str| !compared.contains(key) && !RESPONSE_KEYS.contains(key) && !["type", "version"].contains(key);
    for key in distinct(written.chain([body_key(new.kind)]).filter(is_left)) {
        let nodes = pair.halves().map(|half| half.get(key));
        let body = new.document.body_span().filter(|_| nodes[1].is_none() && key == body_key(new.kind));
        let place = body.map_or_else(
            || pair.at(nodes),
            |body| {
                let start = body.end - new.document.text()[body.range()].trim_start().len();
                (pair.new.side.index, Location { file: new.file(), span: Span::at(start) })
            },
        );
        // A deploy step makes of such a key whatever it likes.
        let is_rewritten = pair.new.side.analysis.inputs.settings.skips(key)
            && nodes[1].is_some()
            && new.kind.shape(new.is_bedrock).plain_fields().iter().all(|field| field.key != key);
        let direction = if is_rewritten { Direction::Widens } else { Direction::Other };
        let values = pair.halves().map(|half| value(pair, half, key));
        report(changes, pair.new.subject_name(), (key, &shown(key)), values, place, direction);
    }
}

/// With its secrets masked, as they would be under this key in a file.
fn masked(key: &str, value: &Value) -> String {
    let in_place = || mask_in_place(&Document::parse(to_yaml(&json!({ key: value })), Format::Yaml));
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.contains(char::is_whitespace) => mask(text).into_owned(),
        _ => {
            let yaml = in_place();
            let rest = yaml.split_once(':').map_or("", |(_, rest)| rest).trim_start_matches([' ', '\n']).trim_end();
            rest.replace("\n  ", "\n")
        }
    }
}

pub(super) fn report(
    changes: &mut Changes<'_>,
    subject: &str,
    (key, title): (&str, &str),
    [old, new]: [Value; 2],
    place: Place,
    direction: Direction,
) {
    /// Two values of this length still fit on a line.
    const SHORT: usize = 48;
    if old == new {
        return;
    }
    let verb = [(&old, "added"), (&new, "removed")]
        .iter()
        .find(|(value, _)| value.is_null())
        .map_or("changed", |found| found.1);
    let [was, is] = [&old, &new].map(|value| masked(key, value));
    let is_short = [&was, &is].iter().all(|text| text.len() <= SHORT && !text.contains('\n'));
    let (text, lines) = match verb {
        _ if !is_short || was == is => (format!("{title} {verb}"), changed_lines(&was, &is)),
        "changed" => (format!("{title}: {} → {}", shown(&was), shown(&is)), Vec::new()),
        _ => (format!("{title} {verb}: {}", shown(&(was + &is))), Vec::new()),
    };
    changes.add_lines(direction, subject, text, place, lines);
}
