//! `mcpform.toml` set against the files: what its paths and globs select.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use glob::Pattern;
use mcpform_yaml::Document;

use crate::files::{self, BadPath, FileId, Files, Lookup, OutOfSight, Source};
use crate::settings::{Mistake, MistakeKind, SettingsFile, Written};

pub struct Configuration {
    pub document: Arc<Document>,
    pub file: SettingsFile,
    /// With any of these, the rest is incomplete and gives no verdict.
    pub mistakes: Vec<Mistake>,
    included: Vec<String>,
    excluded: Vec<Pattern>,
    /// The `agents` of each exception.
    excepted: Vec<Vec<Pattern>>,
    /// The full path of the folder that holds it.
    root: String,
    /// One for each of the file's stages.
    pub(crate) stages: Vec<StageFiles>,
}

pub(crate) struct StageFiles {
    /// `None` for all of them.
    pub deployments: Option<HashSet<String>>,
    /// Each entry of `deployments`, and the files that it selects.
    pub selections: Vec<(Written, Vec<String>)>,
    pub credentials: Vec<(Written, Arc<Document>)>,
    pub environment: Option<(Written, Arc<Document>)>,
}

struct Selector<'a> {
    source: Source<'a>,
    /// Each file of the walk, and its path from the root.
    found: Vec<(&'a str, String)>,
    mistakes: Vec<Mistake>,
}

fn from_root(root: &str, path: &str, files: &dyn Files) -> Option<String> {
    Some(files.full_path(path)?.strip_prefix(root.trim_end_matches('/'))?.strip_prefix('/')?.to_owned())
}

impl Configuration {
    pub(super) fn read(path: &str, files: &dyn Files, found: &[String]) -> Self {
        let (document, unreadable) = match files.open(path).into_document() {
            Ok(document) => (document, None),
            Err(fault) => (Arc::new(Document::parse_named(path, "")), Some(fault)),
        };
        let (file, mut mistakes) = SettingsFile::parse(document.text());
        let whole = Written { text: files::file_name(path).to_owned(), span: Default::default() };
        mistakes.extend(unreadable.map(|fault| Mistake::at(&whole, MistakeKind::Path(fault))));
        let root = files::folder_of(&files.full_path(path).unwrap_or_default()).to_owned();
        let has_globs = !file.include.is_empty() || file.stages.iter().any(|stage| stage.deployments.is_some());
        let found = found.iter().filter(|path| has_globs && mcpform_yaml::Format::from_file_name(path).is_some());
        let found = found.filter_map(|path| Some((path.as_str(), from_root(&root, path, files)?))).collect();
        let mut selector = Selector { source: Source::new(&document, files), found, mistakes };
        let included = file.include.iter().filter_map(|written| selector.select(written)).flatten().collect();
        let excluded = file.exclude.iter().filter_map(|written| selector.pattern(written)).collect();
        let excepted = file.policy.exceptions.iter().map(|exception| {
            exception.agents.iter().flatten().filter_map(|written| selector.pattern(written)).collect()
        });
        let excepted = excepted.collect();
        let stages = file.stages.iter().map(|stage| {
            let select = |written: &Written| (written.clone(), selector.select(written).unwrap_or_default());
            let selections: Vec<_> = stage.deployments.iter().flatten().map(select).collect();
            StageFiles {
                deployments: stage
                    .deployments
                    .as_ref()
                    .map(|_| selections.iter().flat_map(|(_, paths)| paths.clone()).collect()),
                selections,
                credentials: stage.credentials.iter().filter_map(|written| selector.open(written)).collect(),
                environment: stage.environment.as_ref().and_then(|written| selector.open(written)),
            }
        });
        let stages = stages.collect();
        Self { mistakes: selector.mistakes, document, file, included, excluded, excepted, root, stages }
    }

    /// The files that it says are definitions, and itself.
    pub(super) fn named_files(&self) -> impl Iterator<Item = String> {
        self.included.iter().cloned().chain([self.document.name().to_string()])
    }

    pub(crate) fn excludes(&self, path: &str, files: &dyn Files) -> bool {
        let path = (!self.excluded.is_empty()).then(|| from_root(&self.root, path, files)).flatten();
        path.is_some_and(|path| self.excluded.iter().any(|pattern| files::selects(pattern, &path)))
    }

    /// Gives each exception the files that its `agents` select.
    pub(super) fn place_exceptions<'a>(&mut self, all: impl Iterator<Item = &'a FileId>, files: &dyn Files) {
        if self.excepted.iter().all(Vec::is_empty) {
            return;
        }
        let by_path: BTreeMap<String, &FileId> =
            all.filter_map(|file| Some((from_root(&self.root, file, files)?, file))).collect();
        let selected = |pattern: &'_ Pattern| {
            // Only paths that start as the pattern does need to be tried.
            let start = pattern.as_str().split(['*', '?', '[']).next().unwrap_or_default().trim_end_matches('/');
            let near = by_path.range(start.to_owned()..).take_while(|(path, _)| path.starts_with(start));
            near.filter(|(path, _)| files::selects(pattern, path)).map(|(_, file)| (*file).clone()).collect::<Vec<_>>()
        };
        for (exception, patterns) in self.file.policy.exceptions.iter_mut().zip(&self.excepted) {
            exception.files = patterns.iter().flat_map(selected).collect();
        }
    }
}

impl Selector<'_> {
    fn fail<T>(&mut self, written: &Written, kind: MistakeKind) -> Option<T> {
        self.mistakes.push(Mistake::at(written, kind));
        None
    }

    fn pattern(&mut self, written: &Written) -> Option<Pattern> {
        let path = self.source.resolve(&written.text);
        let is_outside = written.text.starts_with('/')
            || self.source.files.list(files::folder_of(&path)) == Err(OutOfSight::OutsideRepository);
        match Pattern::new(&files::join("", &written.text)) {
            _ if is_outside => self.fail(written, MistakeKind::Outside),
            Ok(pattern) => Some(pattern),
            Err(_) => self.fail(written, MistakeKind::Glob),
        }
    }

    fn open(&mut self, written: &Written) -> Option<(Written, Arc<Document>)> {
        let path = self.source.resolve(&written.text);
        let lookup = if written.text.starts_with('/') {
            Lookup::Unknown(OutOfSight::OutsideRepository)
        } else if files::is_glob(&written.text) {
            Lookup::Unknown(OutOfSight::Glob)
        } else {
            self.source.files.open(&path)
        };
        match lookup.into_document() {
            Ok(document) => Some((written.clone(), document)),
            Err(BadPath::Unknown(OutOfSight::OutsideRepository)) => self.fail(written, MistakeKind::Outside),
            Err(BadPath::Missing) => self.fail(written, MistakeKind::NoFile { nearest: self.nearest(&written.text) }),
            Err(fault) => self.fail(written, MistakeKind::Path(fault)),
        }
    }

    /// The path with each part that is not there replaced by its closest neighbour.
    fn nearest(&self, written: &str) -> Option<String> {
        let mended = files::join("", written).split('/').try_fold(String::new(), |path, part| {
            let names = self.source.files.list(&self.source.resolve(&path)).ok()?;
            let closest = crate::text::nearest(part, names.iter().map(String::as_str));
            Some(files::join(&path, if files::is_glob(part) || part == ".." { part } else { closest? }))
        });
        mended.filter(|mended| *mended != files::join("", written))
    }

    fn select(&mut self, written: &Written) -> Option<Vec<String>> {
        if !files::is_glob(&written.text) {
            return Some(vec![self.open(written)?.1.name().to_string()]);
        }
        let pattern = self.pattern(written)?;
        let walked = self.found.iter().filter(|(_, path)| pattern.matches_with(path, files::GLOB_OPTIONS));
        // A walk leaves out dot-folders and ignored files, which a glob may well name.
        let listed = self.source.matches(&written.text).unwrap_or_default();
        let listed = listed.iter().filter(|path| mcpform_yaml::Format::from_file_name(path).is_some());
        let opened = listed.filter_map(|path| self.source.files.open(path).into_document().ok());
        let paths: Vec<String> =
            walked.map(|(path, _)| (*path).to_owned()).chain(opened.map(|file| file.name().to_string())).collect();
        if paths.is_empty() {
            self.fail(written, MistakeKind::NoFile { nearest: self.nearest(&written.text) })
        } else {
            Some(paths)
        }
    }
}
