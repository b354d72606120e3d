//! One project: its files, with the editor's buffers in their place, and its latest analysis.

use std::time::{SystemTime, UNIX_EPOCH};

use mcpform_core::files::{self, SETTINGS_FILE};
use mcpform_core::project::Search;
use mcpform_core::{Analysis, Inputs};
use mcpform_disk::{Disk, LiveDisk, walk};
use mcpform_yaml::Document;

/// Where a project lies. All paths are full ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    pub root: String,
    /// What stands for the working directory: files are named from it.
    pub working: String,
    /// The folder of a lone file is not searched, since it may be the user's home or all their downloads.
    pub is_walked: bool,
}

impl Home {
    /// The project around a folder: that of the nearest `mcpform.toml`, or else the whole repository, or else the
    /// workspace folder that holds it.
    pub fn around(folder: &str, workspace: Option<&str>) -> Self {
        let disk = Disk::working_in(folder, &[folder.to_owned()]);
        let settings = disk.settings_file().ok().flatten();
        match (settings.as_deref().map(files::folder_of), workspace) {
            (None, Some(workspace)) if workspace != folder => Self::around(workspace, Some(workspace)),
            (settings, _) => {
                let marked = settings.or(disk.repository()).or(workspace);
                let root = marked.unwrap_or(folder).to_owned();
                let working = workspace.filter(|_| settings.is_none()).unwrap_or(&root).to_owned();
                Self { root, working, is_walked: marked.is_some() }
            }
        }
    }

    fn disk(&self) -> Disk {
        Disk::working_in(&self.working, &[format!("./{}", files::relative(&self.working, &self.root))])
    }
}

pub struct Project {
    pub home: Home,
    pub files: LiveDisk,
    pub analysis: Analysis,
    /// Why its folder could not be searched. Only the open files are then known.
    pub walk_error: Option<String>,
    /// The full paths of the folders beneath it that have a `mcpform.toml` of their own.
    pub nested: Vec<String>,
    /// Something has changed since the analysis.
    pub is_stale: bool,
    search: Search,
    inputs: Inputs,
}

impl Project {
    pub fn new(home: Home) -> Self {
        let files = LiveDisk::new(home.disk());
        let mut project = Self {
            home,
            files,
            analysis: Analysis::default(),
            walk_error: None,
            nested: Vec::new(),
            is_stale: true,
            search: Search::default(),
            inputs: Inputs::default(),
        };
        project.survey();
        project
    }

    pub fn name(&self, path: &str) -> String {
        self.files.disk().name(path)
    }

    pub fn path(&self, name: &str) -> String {
        self.files.disk().full(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.analysis.project.files.contains_key(name)
    }

    pub fn has_settings(&self) -> bool {
        self.search.settings.is_some()
    }

    pub fn refresh(&mut self) {
        self.files.refresh(self.home.disk());
        self.survey();
    }

    fn survey(&mut self) {
        let disk = self.files.disk();
        let mut search = Search { settings: disk.settings_file().ok().flatten(), ..Search::default() };
        self.walk_error =
            if self.home.is_walked { walk::add(&disk.name(&self.home.root), disk, &mut search).err() } else { None };
        let is_other =
            |name: &&String| files::file_name(name) == SETTINGS_FILE && Some(*name) != search.settings.as_ref();
        self.nested = search.found.iter().filter(is_other).map(|name| disk.full(files::folder_of(name))).collect();
        search.found.retain(|name| !self.nested.iter().any(|nested| files::is_beneath(disk, nested, name)));
        (self.search, self.is_stale) = (search, true);
        // Credentials expire while the editor is open, but each new time has every file checked again.
        let now = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_secs() as i64);
        if now.abs_diff(self.inputs.facts.now) > 600 {
            self.inputs.facts.now = now;
        }
    }

    /// Another project's file counts here too, as long as a path in this one could lead to it.
    pub fn set_buffer(&mut self, path: &str, text: &str, is_own: bool) {
        let name = self.name(path);
        if is_own || self.files.buffer(&name).is_some() || self.files.disk().is_inside(&name) {
            self.files.set_buffer(Document::parse_named(&name, text).into());
            self.is_stale = true;
        }
    }

    /// `open` is the paths of the buffers that a walk would get to. They need not be saved, and git may ignore them.
    pub fn analyze(&mut self, open: &[&str]) {
        // Taken first, so that a panic leaves no analysis of other text behind, and is not repeated at once.
        let earlier = std::mem::take(&mut self.analysis);
        self.is_stale = false;
        let mut search = self.search.clone();
        for name in open.iter().map(|path| self.name(path)) {
            // A half-typed line can hide all that showed the file to be a definition.
            let is_broken = self.files.buffer(&name).is_some_and(|buffer| buffer.error().is_some());
            if is_broken && earlier.project.files.contains_key(name.as_str()) {
                search.named.push(name.clone());
            }
            if let Err(position) = search.found.binary_search(&name) {
                search.found.insert(position, name);
            }
        }
        self.analysis = Analysis::of(&self.files, &search, &self.inputs, &earlier);
    }
}
