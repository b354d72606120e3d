//! Completion for a file among its neighbours, which adds their paths.

use std::sync::Arc;

use mcpform_yaml::{Format, Node, Span};

use super::Spot;
use super::complete::{CARET, Probe, Suggestion, SuggestionKind};
use super::keys::shape_at;
use crate::files::{self, Files, Source};
use crate::kind::{FileKind, LISTS};
use crate::model::Definition;
use crate::shape::Shape;

impl Spot<'_> {
    /// What could stand here, and the span that it would replace.
    pub fn complete(self, files: &dyn Files) -> Option<(Span, Vec<Suggestion>)> {
        let probe = Probe::at(self.document, self.offset)?;
        let mut agents = self.subjects();
        let own = self.own();
        let subject = if self.document.error().is_none() {
            self.analysis.subject(&own, None)?
        } else {
            // A half-typed line hides what the file is, and its servers.
            let (subject, _) = self.analysis.version(files, &Arc::new(probe.document.renamed(&own.file)));
            agents.push(subject.clone());
            subject
        };
        let mut found = probe.suggest(subject.definition(), &agents).unwrap_or_default();
        found.extend(paths(&probe, subject.definition(), Source::new(self.document, files)).unwrap_or_default());
        Some((probe.typed, found))
    }
}

/// What is in the folder that has been typed so far, where `ant apply` takes a path.
fn paths(probe: &Probe, definition: &Definition, source: Source<'_>) -> Option<Vec<Suggestion>> {
    let caret = probe.document.nodes().find(|node| node.text().ends_with(CARET) && !node.is_key())?;
    let entry = if caret.key().is_some_and(|key| key.text() == "path") { caret.parent()? } else { caret };
    shape_at(definition, entry).filter(|shape| matches!(shape, Shape::OrPath(_)))?;
    let typed = caret.text().strip_suffix(CARET).filter(|typed| typed.is_empty() || typed.ends_with('/'))?;
    let (folder, list) = (source.resolve(typed), entry.parent().and_then(Node::key).map_or("", Node::text));
    let kind_of = |name: &str| {
        let path = files::join(&folder, name);
        match Format::from_file_name(name) {
            None if files::is_skipped_folder(name) && name != ".." => None,
            None => source.files.list(&path).ok()?.first().map(|_| SuggestionKind::Folder),
            Some(Format::Markdown) if LISTS.contains(&list) => None,
            _ if list == "skills" || path == source.path() || FileKind::by_name_alone(name).is_some() => None,
            Some(_) => Some(SuggestionKind::File),
        }
    };
    let suggestion = |name: &str| {
        let kind = kind_of(name)?;
        let label = if kind == SuggestionKind::Folder { format!("{name}/") } else { name.to_owned() };
        let insert = if typed.is_empty() { probe.spelt(&label) } else { label.clone() };
        Some(Suggestion { kind, label, insert, help: String::new() })
    };
    let mut names = source.files.list(&folder).ok()?;
    // Any other character could end the value, or be taken for a glob.
    names.retain(|name| name.chars().all(|character| character.is_alphanumeric() || "_-.+@ ".contains(character)));
    names.extend(typed.split('/').all(|part| matches!(part, "" | "." | "..")).then(|| "..".to_owned()));
    names.sort_unstable();
    Some(names.iter().filter_map(|name| suggestion(name)).collect())
}
