//! One version of a project, loaded so that nothing which the other version knows can hide in it.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use mcpform_yaml::{Document, Span};

use super::changes::{Changes, Direction, Place};
use super::{mending, values};
use crate::files::{self, Files, Lookup, Overlay};
use crate::kind::FileKind;
use crate::project::{self, Evidence, Reading, Search};
use crate::{Analysis, FileId, Inputs, Location, Source};

pub(super) const OLD: usize = 0;
pub(super) const NEW: usize = 1;

#[derive(Clone)]
pub struct Version<'a> {
    pub files: &'a (dyn Files + Sync),
    /// As a check would search it.
    pub search: Search,
    /// The files that belong to it, and that an ignore file or a `SKILL.md` keeps from that search.
    pub ignored: Vec<String>,
    /// The folder from which its paths are matched with the other version's.
    pub home: String,
}

pub(super) struct Side<'a> {
    pub index: usize,
    pub analysis: Analysis,
    version: Version<'a>,
    /// What `home` is called in a report.
    shown_home: String,
    /// Where two files are compared: this side's, and what a report calls both.
    lead: Option<(FileId, String)>,
    /// They stand in for their files.
    replaced: Vec<Arc<Document>>,
    /// The keys of the files whose syntax errors were mended.
    mended: Vec<String>,
    /// The keys of the definitions that a check would not find.
    unseen: BTreeSet<String>,
    /// By key, once the analysis is final.
    members: OnceCell<HashMap<String, FileId>>,
}

impl<'a> Side<'a> {
    fn new(index: usize, version: Version<'a>) -> Self {
        Self {
            index,
            analysis: Analysis::default(),
            version,
            shown_home: String::new(),
            lead: None,
            replaced: Vec::new(),
            mended: Vec::new(),
            unseen: BTreeSet::default(),
            members: OnceCell::default(),
        }
    }

    pub fn of_projects([old, new]: [Version<'a>; 2], inputs: &Inputs, earlier: &Analysis) -> [Self; 2] {
        let (mut old, mut new) = (Self::new(OLD, old), Self::new(NEW, new));
        new.analysis = new.analyzed(inputs, earlier);
        old.analysis = old.analyzed(inputs, &new.analysis);
        let seen = [&old, &new].map(Self::keys);
        let is_new_skill =
            |path: &String| files::file_name(path) == "SKILL.md" && old.document(&old.path(&new.key(path))).is_none();
        let new_skills: Vec<String> = new.version.ignored.iter().filter(|path| is_new_skill(path)).cloned().collect();
        new.version.ignored.retain(|path| !new_skills.contains(path));
        for side in [&mut old, &mut new] {
            let ignored = std::mem::take(&mut side.version.ignored);
            side.version.search.found.extend_from_slice(&ignored);
            if !ignored.is_empty() {
                side.analysis = side.analyzed(inputs, &side.analysis);
            }
        }
        let known = [&old, &new].map(Self::keys);
        for (side, seen) in [&mut old, &mut new].into_iter().zip(seen) {
            let missed = known[1 - side.index].difference(&known[side.index]).map(|key| side.path(key));
            let missed: Vec<String> = missed.filter(|path| side.has_definition_at(path)).collect();
            side.version.search.named.extend_from_slice(&missed);
            if !missed.is_empty() {
                side.analysis = side.analyzed(inputs, &side.analysis);
            }
            side.unseen = &side.keys() - &seen;
        }
        old.mend(&new, inputs);
        [old, new]
    }

    pub fn of_files(versions: [Version<'a>; 2], leads: [Arc<Document>; 2], inputs: &Inputs) -> [Self; 2] {
        let (shown_home, name) = (versions[NEW].home.clone(), leads[NEW].name().to_string());
        let [mut old, new] = [OLD, NEW].map(|index| {
            let lead = Some((FileId::of(&leads[index]), name.clone()));
            let (shown_home, replaced) = (shown_home.clone(), vec![leads[index].clone()]);
            let mut side = Self { shown_home, lead, replaced, ..Self::new(index, versions[index].clone()) };
            side.version.search.named.push(leads[index].name().to_string());
            side.analysis = side.analyzed(inputs, &side.analysis);
            side
        });
        old.mend(&new, inputs);
        [old, new]
    }

    pub fn files(&self) -> Overlay<'_, dyn Files + Sync + 'a> {
        Overlay { documents: &self.replaced, files: self.version.files }
    }

    fn analyzed(&self, inputs: &Inputs, earlier: &Analysis) -> Analysis {
        Analysis::of(&self.files(), &self.version.search, inputs, earlier)
    }

    pub fn lead(&self) -> Option<&Arc<Reading>> {
        Some(&self.analysis.project.files.get(&self.lead.as_ref()?.0)?.reading)
    }

    pub fn search(&self) -> &Search {
        &self.version.search
    }

    /// What a path is called on both sides, and in a report.
    pub fn key(&self, path: &str) -> String {
        let Version { files, home, .. } = &self.version;
        match (&self.lead, *home == self.shown_home) {
            (Some((lead, name)), _) if **lead == *path => name.clone(),
            (_, true) => path.to_owned(),
            _ => match files.full_path(home).zip(files.full_path(path)) {
                Some((home, path)) => files::join(&self.shown_home, &files::relative(&home, &path)),
                None => path.to_owned(),
            },
        }
    }

    /// The project's file with this key.
    pub fn member(&self, key: &str) -> Option<&FileId> {
        let all = || self.analysis.project.files.keys().map(|file| (self.key(file), file.clone())).collect();
        self.members.get_or_init(all).get(key)
    }

    fn path(&self, key: &str) -> String {
        files::join(&self.version.home, key)
    }

    pub fn document(&self, path: &str) -> Option<Arc<Document>> {
        self.files().open(path).into_document().ok()
    }

    fn keys(&self) -> BTreeSet<String> {
        let definitions = self.analysis.project.definitions().filter(|(_, found)| found.kind != FileKind::Settings);
        definitions.map(|(id, _)| self.key(&id.file)).collect()
    }

    fn has_definition_at(&self, path: &str) -> bool {
        match self.version.files.open(path) {
            Lookup::File(document) => {
                document.error().is_some() || project::is_ours(Source::new(&document, self.version.files))
            }
            lookup => matches!(lookup, Lookup::Unreadable(..)),
        }
    }

    /// Takes over from `new` the edits that only make a broken file readable.
    fn mend(&mut self, new: &Self, inputs: &Inputs) {
        let broken = self.analysis.project.files.values().map(|member| &member.reading.document);
        let broken: Vec<_> = broken.filter(|document| mending::fault(document).is_some()).collect();
        let mended = broken.into_iter().filter_map(|document| {
            let key = self.key(document.name());
            let path = new.member(&key)?;
            Some((key, Arc::new(mending::mended(document, &new.analysis.project.files[path].reading.document)?)))
        });
        let (keys, documents): (Vec<_>, Vec<_>) = mended.unzip();
        if !keys.is_empty() {
            (self.mended, self.replaced) = (keys, [documents, self.replaced.clone()].concat());
            self.analysis = self.analyzed(inputs, &self.analysis);
        }
    }

    pub fn top_of(&self, file: &FileId) -> Place {
        (self.index, Location { file: file.clone(), span: Span::default() })
    }
}

pub(super) fn mention_mended(changes: &mut Changes<'_>, [old, new]: &[Side<'_>; 2]) {
    for file in
        new.analysis.project.files.keys().filter(|file| !old.mended.is_empty() && old.mended.contains(&new.key(file)))
    {
        changes.reach(NEW, file.clone());
        changes.add(Direction::Other, "File", "Its syntax error is mended".into(), new.top_of(file));
    }
}

/// The definitions that a check has lost sight of, and the files that are no text.
pub(super) fn compare_sight(changes: &mut Changes<'_>, [old, new]: &[Side<'_>; 2]) {
    let (project, files) = (&new.analysis.project, new.version.files);
    let hidden = &new.unseen - &old.unseen;
    for (file, member) in project.files.iter().filter(|(file, _)| !hidden.is_empty() && hidden.contains(&new.key(file)))
    {
        // A new `exclude` is a gain of its own, and a check never searched a folder such as `vendor`.
        let is_excluded = project.configuration.as_ref().is_some_and(|found| found.excludes(file, files));
        let is_skipped = new.key(file).split('/').any(|name| name != ".." && files::is_skipped_folder(name));
        if member.reading.evidence == Evidence::Content && !is_excluded && !is_skipped {
            let text = "An ignore file or a `SKILL.md` now hides it from `mcpform check`".to_owned();
            changes.reach(NEW, file.clone());
            changes.add(Direction::Widens, "File", text, new.top_of(file));
        }
    }
    for (file, error) in &project.unreadable {
        let is_unchanged = match [old.version.files.open(&old.path(&new.key(file))), files.open(file)] {
            [Lookup::Unreadable(_, was), Lookup::Unreadable(_, is)] => {
                values::is_whole(&is) && values::same_text(&was, &is)
            }
            _ => false,
        };
        if !is_unchanged {
            changes.reach(NEW, file.clone());
            changes.add(Direction::Widens, "File", format!("Cannot tell what it grants: {error}"), new.top_of(file));
        }
    }
}
