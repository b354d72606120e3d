//! From the paths on the command line to their project, analyzed.

use std::collections::HashMap;
use std::path::Path;

use mcpform_core::files::{self, Files, SETTINGS_FILE};
use mcpform_core::project::Search;
use mcpform_core::text::{listed, nearest, shown};
use mcpform_core::{Analysis, FileId, Finding, Inputs, parallel};

use crate::args::ContextArgs;
use crate::disk::{self, Disk};
use crate::{Outcome, Status, flags, report, walk};

pub struct Loaded {
    pub disk: Disk,
    pub search: Search,
    pub analysis: Analysis,
    /// What the API would refuse in the files that flags name.
    pub faults: Vec<Finding>,
    /// By name, the named files as they were typed.
    typed: HashMap<String, String>,
    /// The paths to report on, where the project is larger than they are.
    focus: Vec<String>,
    /// What the flags give.
    pub inputs: Inputs,
}

impl Loaded {
    pub fn of(
        paths: &[String],
        stage: Option<&str>,
        context: &ContextArgs,
        outcome: &mut Outcome,
    ) -> Result<Self, String> {
        Self::on(Disk::around(paths), paths, stage, context, outcome)
    }

    pub fn on(
        disk: Disk,
        paths: &[String],
        stage: Option<&str>,
        context: &ContextArgs,
        outcome: &mut Outcome,
    ) -> Result<Self, String> {
        let (mut inputs, faults) = flags::read(context, &disk, outcome)?;
        inputs.settings.stage = stage.map(str::to_owned);
        let (folders, named): (Vec<&String>, Vec<&String>) =
            paths.iter().partition(|path| *path != disk::STDIN && Path::new(path).is_dir());
        let mut search = Search { settings: disk.settings_file()?, ..Search::default() };
        let open =
            |path: &&String| disk.open_named(path).map(|document| (document.name().to_string(), (*path).clone()));
        let mut typed = HashMap::new();
        for opened in parallel::map(&named, open) {
            match opened {
                Ok((name, path)) => {
                    typed.insert(name, path);
                }
                Err(message) => outcome.fail(Status::CannotRun, &message),
            }
        }
        search.named.extend(typed.keys().cloned());
        let root = search.settings.as_deref().map(|path| files::folder_of(path).to_owned());
        let folders: Vec<String> =
            folders.iter().map(|folder| disk.name(&disk::portable_path(Path::new(folder)))).collect();
        let is_larger = root.as_ref().is_some_and(|root| !folders.contains(root))
            && !search.named.iter().any(|path| Some(path) == search.settings.as_ref());
        let focus = search.named.iter().chain(&folders).filter(|_| is_larger).cloned().collect();
        for folder in root.into_iter().chain(folders) {
            walk::add(&folder, &disk, &mut search)?;
        }
        let mut loaded = Self { disk, search, analysis: Analysis::default(), faults, typed, focus, inputs };
        loaded.analyze();
        loaded.refuse_bad_settings(outcome)?;
        loaded.mention_what_has_no_effect(outcome);
        Ok(loaded)
    }

    /// For the commands that are about one file. Also gives that file's name.
    pub fn of_file(
        path: &str,
        stage: Option<&str>,
        context: &ContextArgs,
        outcome: &mut Outcome,
    ) -> Result<(Self, FileId), String> {
        if Path::new(path).is_dir() {
            return Err(format!("{path} is a folder; name a file in it"));
        }
        let disk = Disk::around(&[path.to_owned()]);
        let file = FileId::of(&*disk.open_named(path)?);
        Ok((Self::on(disk, &[path.to_owned()], stage, context, outcome)?, file))
    }

    pub fn passed_over(&self) -> impl Iterator<Item = &FileId> {
        let focus = files::Places::of(&self.disk, &self.focus);
        self.analysis.project.passed_over.iter().filter(move |file| self.focus.is_empty() || focus.hold(file))
    }

    /// Again after files have changed, with what has not.
    pub fn analyze(&mut self) {
        self.analysis = Analysis::of(&self.disk, &self.search, &self.inputs, &self.analysis);
        if !self.focus.is_empty() {
            self.analysis.narrow(&self.disk, &self.focus);
        }
    }

    pub fn path_of<'a>(&'a self, name: &'a str) -> &'a str {
        self.typed.get(name).map_or(name, String::as_str)
    }

    fn refuse_bad_settings(&self, outcome: &mut Outcome) -> Result<(), String> {
        outcome.hide(self.analysis.secret_values());
        let mistakes: Vec<Finding> = self
            .analysis
            .settings_problems()
            .into_iter()
            .map(|problem| Finding::from(std::sync::Arc::new(problem)))
            .collect();
        if !mistakes.is_empty() {
            report::to_stderr(self, &mistakes, outcome);
            return Err(format!("nothing is checked until {SETTINGS_FILE} is mended"));
        }
        check_stage(self.inputs.settings.stage.as_deref(), self.analysis.stage_names())
    }

    fn mention_what_has_no_effect(&self, outcome: &mut Outcome) {
        for name in self.analysis.unknown_server_names() {
            outcome.say(&format!("No server is named {}, so its tool list or public mark has no effect.", shown(name)));
        }
        if self.inputs.facts.environment.is_some() && self.analysis.has_only_own_environments() {
            outcome.say("--environment has no effect, since each run here is of a deployment that names its own.");
        }
        let own = self.search.settings.as_ref().and_then(|path| self.disk.full_path(path));
        for other in self
            .search
            .found
            .iter()
            .filter(|path| files::file_name(path) == SETTINGS_FILE && self.disk.full_path(path) != own)
        {
            outcome.say(&format!(
                "{other} was not read, since it is for another project. Name its folder to check that one."
            ));
        }
    }
}

pub fn check_stage(chosen: Option<&str>, stages: Vec<&str>) -> Result<(), String> {
    match chosen.filter(|stage| !stages.contains(stage)) {
        None => Ok(()),
        Some(_) if stages.is_empty() => {
            Err(format!("--stage needs a {SETTINGS_FILE} with stages; `mcpform init` writes one"))
        }
        Some(stage) => Err(match nearest(stage, stages.iter().copied()) {
            Some(closest) => format!("there is no stage {}; the closest is {}", shown(stage), shown(closest)),
            None => format!("there is no stage {}, only {}", shown(stage), listed(stages, "and")),
        }),
    }
}
