//! Reads `mcpform.toml`. It is a stored format: what one release takes, every later one takes.

use mcpform_yaml::Span;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Policy;
use crate::files::BadPath;
use crate::placeholders::Variables;
use crate::{ReadError, Severity};

/// A key or a value, and where it stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Written {
    pub text: String,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct SettingsFile {
    pub include: Vec<Written>,
    pub exclude: Vec<Written>,
    pub skip: Vec<Written>,
    pub public: Vec<Written>,
    /// `None` is off.
    pub rules: Vec<(Written, Option<Severity>)>,
    pub stages: Vec<StageEntry>,
    pub policy: Policy,
}

#[derive(Debug, Default)]
pub struct StageEntry {
    pub name: Written,
    /// `None` for all of them.
    pub deployments: Option<Vec<Written>>,
    pub credentials: Vec<Written>,
    pub environment: Option<Written>,
    pub variables: Variables,
    /// Where each of those is set.
    pub variable_names: Vec<Written>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    pub at: Written,
    pub kind: MistakeKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MistakeKind {
    Syntax(String),
    /// With the keys that are known there.
    Key(Vec<&'static str>),
    /// With what it must be.
    Type(&'static str),
    /// With the levels that are known there.
    Level(&'static [&'static str]),
    Host,
    NoReason,
    NoTarget,
    Rule,
    /// A rule without which a broken file would pass.
    FixedRule,
    Glob,
    Outside,
    NoFile {
        nearest: Option<String>,
    },
    NoDeployment,
    Path(BadPath),
    Unreadable(ReadError),
}

impl Mistake {
    pub(crate) fn at(written: &Written, kind: MistakeKind) -> Self {
        Self { at: written.clone(), kind }
    }
}

pub(super) type Value<'a> = Spanned<DeValue<'a>>;

#[derive(Default)]
pub(super) struct Reader {
    pub mistakes: Vec<Mistake>,
}

fn written(text: &str, range: std::ops::Range<usize>) -> Written {
    Written { text: text.to_owned(), span: Span::new(range.start, range.end) }
}

impl SettingsFile {
    pub fn parse(text: &str) -> (Self, Vec<Mistake>) {
        let (mut file, mut reader) = (Self::default(), Reader::default());
        let root = match DeTable::parse(text) {
            Ok(root) => root.into_inner(),
            Err(error) => {
                let at = written("", error.span().unwrap_or_default());
                return (file, vec![Mistake { at, kind: MistakeKind::Syntax(error.message().to_owned()) }]);
            }
        };
        for (key, value) in entries(&root) {
            match key.text.as_str() {
                "include" => file.include = reader.list(&key, value),
                "exclude" => file.exclude = reader.list(&key, value),
                "skip" => file.skip = reader.list(&key, value),
                "public" => file.public = reader.list(&key, value),
                "rules" => file.rules = reader.each(&key, value, Reader::rule),
                "policy" => file.policy = reader.policy(&key, value),
                "stages" => file.stages = reader.each(&key, value, Reader::stage),
                _ => reader.fail(
                    &key,
                    MistakeKind::Key(vec!["include", "exclude", "skip", "public", "rules", "stages", "policy"]),
                ),
            }
        }
        (file, reader.mistakes)
    }
}

pub(super) fn entries<'a, 't>(table: &'a DeTable<'t>) -> impl Iterator<Item = (Written, &'a Value<'t>)> {
    table.iter().map(|(key, value)| (written(key.get_ref(), key.span()), value))
}

impl Reader {
    pub fn fail(&mut self, at: &Written, kind: MistakeKind) {
        self.mistakes.push(Mistake::at(at, kind));
    }

    pub fn expect<T>(&mut self, found: Option<T>, key: &Written, wanted: &'static str) -> Option<T> {
        if found.is_none() {
            self.fail(key, MistakeKind::Type(wanted));
        }
        found
    }

    pub fn text(&mut self, key: &Written, value: &Value<'_>) -> Option<Written> {
        self.expect(value.get_ref().as_str().map(|text| written(text, value.span())), key, "text in quotes")
    }

    pub fn list(&mut self, key: &Written, value: &Value<'_>) -> Vec<Written> {
        let item = |item: &Value<'_>| Some(written(item.get_ref().as_str()?, item.span()));
        let items = value.get_ref().as_array().and_then(|items| items.iter().map(item).collect());
        self.expect(items, key, "a list of texts, such as `[\"a\", \"b\"]`").unwrap_or_default()
    }

    pub fn each<T>(
        &mut self,
        key: &Written,
        value: &Value<'_>,
        read: fn(&mut Self, Written, &Value<'_>) -> Option<T>,
    ) -> Vec<T> {
        let table = self.expect(value.get_ref().as_table(), key, "a table");
        table.into_iter().flat_map(entries).filter_map(|(key, value)| read(self, key, value)).collect()
    }

    fn rule(&mut self, rule: Written, value: &Value<'_>) -> Option<(Written, Option<Severity>)> {
        let level = self.text(&rule, value)?;
        let severity = Severity::ALL.into_iter().find(|severity| severity.name() == level.text);
        if severity.is_none() && level.text != "off" {
            self.fail(&level, MistakeKind::Level(&["off", "note", "warning", "error"]));
            return None;
        }
        Some((rule, severity))
    }

    fn stage(&mut self, name: Written, value: &Value<'_>) -> Option<StageEntry> {
        let table = self.expect(value.get_ref().as_table(), &name, "a table, such as `[stages.prod]`")?;
        let mut stage = StageEntry { name, ..StageEntry::default() };
        for (key, value) in entries(table) {
            match key.text.as_str() {
                "deployments" => stage.deployments = Some(self.list(&key, value)),
                "credentials" => stage.credentials = self.list(&key, value),
                "environment" => stage.environment = self.text(&key, value),
                "vars" => {
                    let variable = |reader: &mut Self, name: Written, value: &Value<'_>| {
                        reader.text(&name, value).map(|value| (name, value.text))
                    };
                    for (name, value) in self.each(&key, value, variable) {
                        stage.variables.insert(name.text.clone(), value);
                        stage.variable_names.push(name);
                    }
                }
                _ => self.fail(&key, MistakeKind::Key(vec!["deployments", "credentials", "environment", "vars"])),
            }
        }
        Some(stage)
    }
}
