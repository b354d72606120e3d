//! The editor's folders and buffers, and the projects that they belong to.

use std::collections::BTreeMap;

use lsp_types::Uri;
use mcpform_core::files;
use mcpform_disk::walk;

use crate::project::{Home, Project};
use crate::uri;

pub struct Buffer {
    /// As the editor spells it.
    pub uri: Uri,
    pub version: i32,
    text: String,
    /// The projects have not been given this text yet.
    is_new: bool,
    /// `None` for a kind of file that holds no definitions, and before the next `arrange`.
    home: Option<Home>,
    /// Whether a walk of its home gets to it.
    is_searched: bool,
}

#[derive(Default)]
pub struct Workspace {
    /// All paths here are full ones.
    folders: Vec<String>,
    pub buffers: BTreeMap<String, Buffer>,
    pub projects: Vec<Project>,
    /// Whether `projects` are those of the folders and the buffers.
    is_arranged: bool,
}

fn holds(folder: &str, path: &str) -> bool {
    files::ancestors(path).any(|above| above == folder)
}

impl Workspace {
    pub fn set_folder(&mut self, uri: &Uri, is_open: bool) {
        let path = uri::path_of(uri);
        self.folders.retain(|folder| Some(folder) != path.as_ref());
        self.folders.extend(path.filter(|_| is_open));
        self.is_arranged = false;
    }

    pub fn open(&mut self, uri: Uri, version: i32, text: String) {
        let Some(path) = uri::path_of(&uri) else { return };
        self.buffers.insert(path, Buffer { uri, version, text, is_new: true, home: None, is_searched: false });
        self.is_arranged = false;
    }

    pub fn change(&mut self, uri: &Uri, version: i32, text: String) {
        if let Some(buffer) = uri::path_of(uri).and_then(|path| self.buffers.get_mut(&path)) {
            (buffer.version, buffer.text, buffer.is_new) = (version, text, true);
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        let Some(path) = uri::path_of(uri).filter(|path| self.buffers.remove(path).is_some()) else { return };
        for project in &mut self.projects {
            project.is_stale |= project.files.close_buffer(&project.name(&path));
        }
        self.is_arranged = false;
    }

    /// Takes note of a change on disk, and says whether it calls for a `refresh`.
    pub fn file_changed(&mut self, uri: &Uri, is_only_content: bool) -> bool {
        let Some(path) = uri::path_of(uri) else { return false };
        let changes_walk = !is_only_content || [".gitignore", ".ignore"].contains(&files::file_name(&path));
        let mut matters = false;
        for project in &mut self.projects {
            let is_known = project.files.invalidate(&project.name(&path));
            project.is_stale |= is_known;
            matters |= is_known || walk::reaches(&project.home.root, &path);
        }
        changes_walk && matters
    }

    /// Whether the editor's folders hold every project, so that its watcher sees all that changes.
    pub fn is_within_folders(&self) -> bool {
        self.projects.iter().all(|project| self.folder_of(&project.home.root).is_some())
    }

    /// Looks at the disk again.
    pub fn refresh(&mut self) {
        self.projects.iter_mut().for_each(Project::refresh);
        self.is_arranged = false;
    }

    pub fn is_settled(&self) -> bool {
        self.is_arranged
            && self.buffers.values().all(|buffer| !buffer.is_new)
            && self.projects.iter().all(|project| !project.is_stale)
    }

    /// Brings every analysis up to date.
    pub fn settle(&mut self) {
        if !std::mem::replace(&mut self.is_arranged, true) {
            self.arrange();
        }
        for (path, buffer) in self.buffers.iter_mut().filter(|(_, buffer)| buffer.is_new) {
            buffer.is_new = false;
            for project in &mut self.projects {
                give(project, path, buffer);
            }
        }
        for project in self.projects.iter_mut().filter(|project| project.is_stale) {
            let open = self.buffers.iter().filter(|(_, buffer)| buffer.is_searched && is_at_home(buffer, project));
            project.analyze(&open.map(|(path, _)| path.as_str()).collect::<Vec<_>>());
        }
    }

    /// The project that has a file, and the file's name there. Its own project comes before one that borrows it.
    pub fn project_of(&self, path: &str) -> Option<(&Project, String)> {
        let named = self.projects.iter().map(|project| (project, project.name(path)));
        let having = named.filter(|(project, name)| project.has(name));
        having.max_by_key(|(project, _)| holds(&project.home.root, path).then_some(project.home.root.len()))
    }

    pub fn uri_of(&self, path: &str) -> Option<Uri> {
        self.buffers.get(path).map(|buffer| buffer.uri.clone()).or_else(|| uri::of_path(path))
    }

    /// The outermost of the editor's folders that holds a path.
    fn folder_of(&self, path: &str) -> Option<&str> {
        self.folders.iter().map(String::as_str).filter(|folder| holds(folder, path)).min_by_key(|folder| folder.len())
    }

    fn home_of(&self, folder: &str) -> Home {
        Home::around(folder, self.folder_of(folder))
    }

    fn arrange(&mut self) {
        let mut pending: Vec<Home> = self.folders.iter().map(|folder| self.home_of(folder)).collect();
        let of_file =
            |path: &String| files::is_candidate(files::file_name(path)).then(|| self.home_of(files::folder_of(path)));
        let homes: Vec<Option<Home>> = self.buffers.keys().map(of_file).collect();
        for ((path, buffer), home) in self.buffers.iter_mut().zip(homes) {
            buffer.is_searched = home.as_ref().is_some_and(|home| walk::reaches(&home.root, path));
            buffer.is_new |= buffer.home != home;
            buffer.home = home.clone();
            pending.extend(home);
        }
        pending.reverse();
        let mut earlier = std::mem::take(&mut self.projects);
        while let Some(home) = pending.pop() {
            if self.projects.iter().any(|project| project.home.root == home.root) {
                continue;
            }
            let kept = earlier.iter().position(|project| project.home == home).map(|index| earlier.swap_remove(index));
            let project = kept.unwrap_or_else(|| {
                let mut project = Project::new(home);
                let given = self.buffers.iter().filter(|(_, buffer)| !buffer.is_new);
                for (path, buffer) in given {
                    give(&mut project, path, buffer);
                }
                project
            });
            // Beneath other settings, a project may be only a sample. It waits until one of its files is opened.
            let nested = project.nested.iter().filter(|root| !project.has_settings() && self.folder_of(root).is_some());
            pending.extend(nested.map(|root| self.home_of(root)));
            self.projects.push(project);
        }
    }
}

fn is_at_home(buffer: &Buffer, project: &Project) -> bool {
    buffer.home.as_ref().is_some_and(|home| home.root == project.home.root)
}

fn give(project: &mut Project, path: &str, buffer: &Buffer) {
    project.set_buffer(path, &buffer.text, is_at_home(buffer, project));
}
