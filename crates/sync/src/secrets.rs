//! Keeps a token or a URL's key out of what a server says, since that ends up in files and messages.

use serde_json::Value;

/// A shorter value would be found inside ordinary words.
const SHORTEST: usize = 8;
const QUOTED_CHARACTERS: usize = 300;

#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(values: &[String]) -> Self {
        values.iter().fold(Self::default(), |secrets, value| secrets.and(Some(value)))
    }

    pub fn and(mut self, value: Option<&str>) -> Self {
        if let Some(value) = value.filter(|value| value.len() >= SHORTEST) {
            self.0.extend([url::form_urlencoded::byte_serialize(value.as_bytes()).collect(), value.to_owned()]);
        }
        self
    }

    pub fn masked(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }

    /// For a message. It is cut after masking, so that no start of a secret is left.
    pub fn quoted(&self, text: &str) -> String {
        self.masked(text).chars().take(QUOTED_CHARACTERS).collect()
    }

    pub fn masked_json(&self, value: Value) -> Value {
        match value {
            value if self.0.is_empty() => value,
            Value::String(text) => self.masked(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.masked_json(item)).collect(),
            Value::Object(entries) => {
                entries.into_iter().map(|(key, value)| (self.masked(&key), self.masked_json(value))).collect()
            }
            other => other,
        }
    }
}
