//! The simple fields of an environment or a deployment, found by walking its shape, and the edits that set them.

use mcpform_yaml::{Document, Kind, Node, Op, Path};
use serde_json::Value;

use super::agent::set_prose;
use super::lists::{list_change, typed_hosts, typed_lines};
use super::remove_if_there;
use crate::connect::Environment;
use crate::edit::{Change, Refusal};
use crate::files::{self, folder_of, join};
use crate::kind::FileKind;
use crate::model::{Definition, Text};
use crate::project::Project;
use crate::shape::{self, Need, Shape, Variant};
use crate::text::shown;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Control {
    Text,
    Number,
    /// A list, with one entry on each line.
    Lines,
    Flag,
    Choice(Vec<&'static str>),
    /// An id, or the path of a file of this kind.
    Reference(FileKind),
    /// A Markdown file's body.
    Body,
}

#[derive(Clone)]
pub struct Field {
    pub path: Path,
    pub control: Control,
    /// For the choice of an object's `type`, this is the object's own.
    pub about: &'static shape::Field,
    /// The objects on the way to it, outermost first.
    holders: Vec<(Path, &'static shape::Field)>,
}

pub(super) fn hosts_path() -> Path {
    Path::of("config").key("networking").key("allowed_hosts")
}

/// The fields that the file has or could have as it stands: those of a variant come once that variant is chosen.
pub fn of(definition: &Definition) -> Vec<Field> {
    let mut found = Vec::new();
    if matches!(definition.kind, FileKind::Environment | FileKind::Deployment) {
        walk(definition, definition.kind.shape(false).plain_fields(), &[], &mut found);
    }
    found
}

fn node_at<'a>(document: &'a Document, path: &Path) -> Option<Node<'a>> {
    document.root()?.at(path).filter(|node| !node.is_null())
}

fn walk(
    definition: &Definition,
    fields: &'static [shape::Field],
    holders: &[(Path, &'static shape::Field)],
    found: &mut Vec<Field>,
) {
    for about in fields.iter().filter(|field| only_word(&field.shape).is_none()) {
        let path = holders.last().map_or_else(|| Path::of(about.key), |(path, _)| path.key(about.key));
        let inside = [holders, &[(path.clone(), about)]].concat();
        let control = match about.shape {
            _ if about.key == "initial_events" && definition.document.has_front_matter() => Control::Body,
            Shape::Text(..) => Control::Text,
            Shape::Integer(..) => Control::Number,
            Shape::Bool => Control::Flag,
            Shape::Word(words) => Control::Choice(words.to_vec()),
            Shape::List(Shape::Text(..) | Shape::OrPath(Shape::Text(..)), ..) => Control::Lines,
            Shape::OrPath(_) => {
                FileKind::from_type(about.key.trim_end_matches("_id")).map_or(Control::Text, Control::Reference)
            }
            Shape::Object(fields) | Shape::Tagged(_, &[(_, fields)]) => {
                walk(definition, fields, &inside, found);
                continue;
            }
            Shape::Tagged(tag, _) => {
                let control = Control::Choice(about.shape.words());
                found.push(Field { path: path.key(tag), control, about, holders: inside.clone() });
                let chosen = node_at(&definition.document, &path).map_or(&[][..], |node| about.shape.fields(node));
                walk(definition, chosen, &inside, found);
                continue;
            }
            _ => continue,
        };
        found.push(Field { path, control, about, holders: holders.to_vec() });
    }
}

/// A value that can only be one word needs no control.
fn only_word(shape: &Shape) -> Option<&'static str> {
    if let Shape::Word(&[word]) = *shape { Some(word) } else { None }
}

/// The keys of an object that leave no choice, with their values.
fn fixed_keys(shape: &'static Shape) -> Vec<(&'static str, &'static str)> {
    let (tag, fields) = match *shape {
        Shape::Tagged(tag, &[(word, fields)]) => (Some((tag, word)), fields),
        _ => (None, shape.plain_fields()),
    };
    let required = fields.iter().filter(|field| field.need == Need::Required);
    tag.into_iter().chain(required.filter_map(|field| Some((field.key, only_word(&field.shape)?)))).collect()
}

impl Field {
    pub fn label(&self) -> String {
        let words = match self.about.key {
            "config" => "runs_in",
            "expression" => "schedule",
            "timezone" => "time_zone",
            "amount" => "budget_in_USD",
            "vault_ids" => "vaults",
            "initial_events" => "first_message",
            key if self.holders.last().is_some_and(|(_, holder)| holder.key == "packages") => return key.to_owned(),
            key => key.trim_end_matches("_id"),
        };
        let words = words.replace('_', " ").replace("mcp", "MCP");
        crate::text::capitalized(&words)
    }

    pub fn help(&self) -> String {
        match self.control {
            Control::Lines => format!("{} One on each line.", self.about.help),
            Control::Body => "What each run starts with.".into(),
            Control::Reference(_) => String::new(),
            _ if self.about.key == "name" => String::new(),
            _ => self.about.help.into(),
        }
    }

    /// Whether it bears on what runs, when, and what that can reach.
    pub fn is_main(&self) -> bool {
        let is_under = |key: &str| self.holders.iter().any(|(_, holder)| holder.key == key);
        (self.about.need == Need::Required && self.holders.is_empty())
            || ["config", "vault_ids"].contains(&self.about.key)
            || is_under("networking")
            || is_under("schedule")
    }

    /// As a form shows it.
    pub fn read(&self, document: &Document) -> Text {
        let misshapen =
            self.holders.iter().filter_map(|(path, _)| node_at(document, path)).find(|node| node.kind() != Kind::Map);
        match (misshapen.or(node_at(document, &self.path)), &self.control) {
            (None, Control::Body) => Text::Is(document.body().unwrap_or_default().into()),
            (Some(list), Control::Lines)
                if list.kind() == Kind::List && list.items().all(|item| item.as_str().is_some()) =>
            {
                Text::Is(list.items().map(Node::text).collect::<Vec<_>>().join("\n"))
            }
            (Some(node), control)
                if misshapen.is_some()
                    || *control == Control::Lines
                    || (*control == Control::Flag && node.as_bool().is_none()) =>
            {
                Text::Other(node.to_value().to_string())
            }
            (Some(node), Control::Flag) => Text::Is(node.to_value().to_string()),
            (Some(node), Control::Text) if node.kind() == Kind::Text => {
                Text::Is(node.text().trim_end_matches('\n').into())
            }
            (node, _) => Text::of(node),
        }
    }

    /// The variants that it chooses among, if it is an object's `type`.
    fn variants(&self) -> Option<(&Path, &'static [Variant])> {
        let (path, holder) = self.holders.last().filter(|(_, holder)| std::ptr::eq(*holder, self.about))?;
        if let Shape::Tagged(_, variants) = holder.shape { Some((path, variants)) } else { None }
    }

    fn set(&self, document: &Document, text: &str) -> Result<Change, Refusal> {
        let (path, old) = (self.path.clone(), node_at(document, &self.path));
        let value: Value = match self.control {
            Control::Body => return Ok(Change::Body(text.to_owned())),
            _ if text.trim().is_empty() => return Ok(self.clear(document)),
            Control::Text if self.holders.is_empty() => return Ok(set_prose(document, path, text)),
            Control::Flag => (text == "true").into(),
            Control::Number => text.trim().parse::<i64>().map_err(|_| Refusal::NoNumber)?.into(),
            Control::Lines => {
                let entries = if path == hosts_path() { typed_hosts(text) } else { typed_lines(text) };
                if entries.is_empty() {
                    return Ok(self.clear(document));
                } else if old.is_some_and(|list| list.items().len() > 0) {
                    return Ok(list_change(old, path, entries.into_iter().map(Value::from).collect()));
                }
                entries.into()
            }
            _ => text.trim().into(),
        };
        let mut ops = Vec::new();
        for (holder, about) in &self.holders {
            let missing =
                fixed_keys(&about.shape).into_iter().filter(|(key, _)| node_at(document, &holder.key(key)).is_none());
            ops.extend(missing.map(|(key, word)| Op::Set(holder.key(key), word.into())));
        }
        if let Some((holder, variants)) = self.variants() {
            let keys = |is_chosen: bool| {
                let variants = variants.iter().filter(move |(word, _)| (*word == text) == is_chosen);
                variants.flat_map(|(_, fields)| *fields).map(|field| field.key)
            };
            let foreign = keys(false).filter(|key| keys(true).all(|own| own != *key)).map(|key| holder.key(key));
            ops.extend(foreign.filter(|path| document.root().and_then(|root| root.at(path)).is_some()).map(Op::Remove));
        }
        ops.push(Op::Set(path, value));
        Ok(Change::Ops(ops))
    }

    /// An object goes with its last setting.
    fn clear(&self, document: &Document) -> Change {
        if let Some((holder, _)) = self.variants() {
            return remove_if_there(document, holder.clone());
        } else if self.holders.is_empty() && self.about.need == Need::Required {
            return Change::set(self.path.clone(), "");
        }
        let mut path = self.path.clone();
        for (holder, about) in self.holders.iter().rev() {
            let fixed = fixed_keys(&about.shape);
            let is_spare = |key: &str| holder.key(key) == path || fixed.iter().any(|(own, _)| *own == key);
            if !node_at(document, holder).is_some_and(|node| node.entries().all(|(key, _)| is_spare(key.text()))) {
                break;
            }
            path = holder.clone();
        }
        remove_if_there(document, path)
    }

    /// For a click, which does not spell out what it lets in as a typed host does.
    fn gain(&self, project: &Project, document: &Document, text: &str, change: &Change) -> Option<String> {
        let networking = |document: &Document| document.root().map(Environment::of);
        let named = |reference: &str| {
            networking(&project.files.get(&*join(folder_of(document.name()), reference))?.reading.document)
        };
        match self.control {
            Control::Flag if text == "true" && self.about.key.starts_with("allow") => Some(format!(
                "This lets sessions reach more hosts. {}",
                self.about.help.split_inclusive(". ").next()?.trim()
            )),
            Control::Choice(_) => {
                let after = networking(&change.apply(document).ok()?.document)?;
                after.may_admit_more_than(&networking(document)?).then(|| match after {
                    Environment::Unrestricted => "This lets sessions reach any host.".into(),
                    _ => "The present limits on hosts would no longer hold.".into(),
                })
            }
            Control::Reference(FileKind::Environment) => {
                let old = self.read(document);
                match named(text).zip(named(old.get().filter(|old| !old.is_empty() && !text.is_empty())?)) {
                    Some((new, old)) if !new.may_admit_more_than(&old) => None,
                    Some(_) => Some(format!("{} admits hosts that the present environment does not.", shown(text))),
                    None => Some(
                        "It cannot be told whether this environment admits more hosts than the present one.".into(),
                    ),
                }
            }
            Control::Reference(FileKind::Agent) if !text.is_empty() => {
                Some(format!("{} will run unattended, with this deployment's vaults.", shown(text)))
            }
            _ => None,
        }
    }
}

/// The change, and how it widens access. Empty text unsets the field.
pub(super) fn set(
    project: &Project,
    definition: &Definition,
    path: &Path,
    text: &str,
) -> Result<(Change, Option<String>), Refusal> {
    let field = of(definition).into_iter().find(|field| field.path == *path).ok_or(Refusal::Gone)?;
    let change = field.set(&definition.document, text)?;
    let gain = field.gain(project, &definition.document, text, &change);
    Ok((change, gain))
}

pub(super) fn admit_host(definition: &Definition, host: &str) -> Result<Change, Refusal> {
    match definition.root().filter(|_| definition.kind == FileKind::Environment).map(Environment::of) {
        Some(Environment::Limited { allowed_hosts, .. }) if allowed_hosts.iter().all(|listed| listed != host) => {
            Ok(Change::Ops(vec![Op::Append(hosts_path(), host.into())]))
        }
        Some(_) => Err(Refusal::NothingToDo),
        None => Err(Refusal::NoEnvironment),
    }
}

/// The project's files of one kind, as paths from the folder of `from`.
pub fn candidates(project: &Project, from: &str, kind: FileKind) -> Vec<String> {
    let relative = |file: &str| {
        let path = files::relative(folder_of(from), file);
        if path.starts_with("../") { path } else { format!("./{path}") }
    };
    project.files.iter().filter(|(_, member)| member.kind() == kind).map(|(file, _)| relative(file)).collect()
}
