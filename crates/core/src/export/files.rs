//! The forms that `ant apply` reads. They keep the user's text, comments included, wherever every reader agrees on it.

use mcpform_yaml::{Document, Format, Op, Path, to_yaml};
use serde_json::Value;

use crate::shape::agent::KEY_ORDER;

fn data(document: &Document) -> Value {
    document.root().map_or(Value::Null, |root| root.to_value())
}

/// The document's data as portable YAML.
fn portable(document: &Document, notices: &mut Vec<String>) -> Document {
    if document.quirks().iter().any(|quirk| matches!(quirk, mcpform_yaml::Quirk::SecondDocument(_))) {
        notices.push("Only the first document is exported, as only the first is applied.".into());
    }
    document.portable().filter(|_| document.format() != Format::Json).unwrap_or_else(|| {
        if !document.comments().is_empty() {
            notices.push(
                "Readers disagree on this file's tags or merges, so it is written anew, without its comments.".into(),
            );
        }
        Document::parse(to_yaml(&data(document)), Format::Yaml)
    })
}

/// Makes an edit, or writes the edited data anew where the text cannot take it.
fn edited(document: &Document, op: Op, rewrite: impl FnOnce(&mut serde_json::Map<String, Value>)) -> Document {
    document.edit(&[op], KEY_ORDER).map(|edited| edited.document).unwrap_or_else(|_| {
        let mut value = data(document);
        if let Value::Object(map) = &mut value {
            rewrite(map);
        }
        Document::parse(to_yaml(&value), Format::Yaml)
    })
}

pub(super) fn yaml(document: &Document, notices: &mut Vec<String>) -> String {
    let portable = portable(document, notices);
    let Some(prompt) = document.body().filter(|prompt| !prompt.is_empty()) else { return portable.text().to_owned() };
    if document.root().is_some_and(|root| root.get("system").is_some()) {
        notices.push("The Markdown body takes the place of the `system` key.".into());
    }
    let set = Op::Set(Path::of("system"), prompt.as_ref().into());
    edited(&portable, set, |map| {
        map.insert("system".into(), prompt.as_ref().into());
    })
    .text()
    .to_owned()
}

pub(super) fn markdown(document: &Document, notices: &mut Vec<String>) -> String {
    let mut front = portable(document, notices);
    let mut body = document.body().unwrap_or_default().into_owned();
    let system =
        document.root().and_then(|root| root.text_of("system")).filter(|prompt| body.is_empty() && !prompt.is_empty());
    match system.map(|prompt| prompt.trim_end_matches('\n')) {
        Some(prompt) if prompt == prompt.trim() && !prompt.is_empty() && !prompt.contains('\r') => {
            body = prompt.to_owned();
            if system != Some(prompt) {
                notices.push("`ant apply` trims a Markdown body, so the prompt loses its final line break.".into());
            }
            let rest = edited(&front, Op::Remove(Path::of("system")), |map| {
                map.shift_remove("system");
            });
            // A comment on the key's own line would go with it.
            let lost =
                front.comments_lost_in(&rest).into_iter().map(|comment| format!("{comment}\n")).collect::<String>();
            front = Document::parse(format!("{}{lost}", rest.text()), Format::Yaml);
        }
        Some(_) => notices.push(
            "The prompt stays in the front matter, since a Markdown body would lose its outer white space.".into(),
        ),
        None => {}
    }
    let gap = if body.is_empty() { "" } else { "\n" };
    format!("---\n{}---\n{gap}{body}{gap}", front.text())
}
