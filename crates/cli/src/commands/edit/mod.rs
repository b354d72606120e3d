mod args;
mod changes;

use std::path::Path;

use mcpform_core::commands::{Denial, Effect, Move, MoveUrl, Plan, Request, refuse_sharing};
use mcpform_core::edit::Refusal;
use mcpform_core::patch::SecretOnLine;
use mcpform_core::text::shown;
use mcpform_core::{Analysis, FileId};

use crate::args::ShowFormat;
use crate::disk::{self, Disk};
use crate::project::Loaded;
use crate::report::edit::{self as report, Done};
use crate::{Outcome, Status};
use args::Action;
pub use args::Edit;
use changes::Changes;

enum Task {
    InFile(String, Request),
    Move(MoveUrl),
}

impl Task {
    fn of(action: Action) -> Self {
        match action {
            Action::Add { file, name, url } => Self::InFile(file, Request::Add { name, url }),
            Action::Remove { file, name } => Self::InFile(file, Request::Remove { name }),
            Action::Rename { file, old, new } => Self::InFile(file, Request::Rename { old, new }),
            Action::Set { file, server, tool, level } => Self::InFile(file, Request::Set { server, tool, level }),
            Action::MoveUrl { old, new, update_hosts } => Self::Move(MoveUrl { old, new, updates_hosts: update_hosts }),
        }
    }

    fn plan(&self, disk: &Disk, analysis: &Analysis) -> Result<(Plan, Option<Move>), Denial> {
        match self {
            Self::InFile(path, request) => Ok((request.plan(analysis, &file_id(disk, path))?, None)),
            Self::Move(command) => match command.plan(analysis) {
                Err(Refusal::NothingToDo) => Ok((Plan::default(), None)),
                moved => Ok(moved.map(|moved| (moved.plan.clone(), Some(moved)))?),
            },
        }
    }
}

fn file_id(disk: &Disk, path: &str) -> FileId {
    disk.name(&disk::portable_path(Path::new(path))).as_str().into()
}

pub fn run(
    Edit { action, dry_run, shared, show_secrets, format, context }: Edit,
    outcome: &mut Outcome,
) -> Result<(), String> {
    let task = Task::of(action);
    let file = if let Task::InFile(path, _) = &task { Some(path.clone()) } else { None };
    if file.as_ref().is_some_and(|path| disk::is_stream(path) || Path::new(path).is_dir()) {
        return Err("edit needs a file to write to, and a folder or a pipe is none".into());
    }
    let disk = Disk::around(&[file.clone().unwrap_or(".".into())]);
    file.as_ref().map(|path| disk.open_named(path)).transpose()?;
    let top = disk.top();
    let paths: Vec<String> = [top.clone()].into_iter().chain(file.clone()).collect();
    let loaded = Loaded::on(disk, &paths, None, &context, outcome)?;
    let Loaded { disk, analysis, .. } = &loaded;

    let planned = task.plan(disk, analysis).and_then(|(plan, moved)| {
        let changes = Changes::of(plan.apply(disk)?, analysis)?;
        if let Some(path) = file.as_ref().filter(|_| !shared) {
            refuse_sharing(analysis, &file_id(disk, path), &changes.files())?;
        }
        Ok((plan, moved, changes))
    });
    let (mut plan, moved, changes) = match planned {
        Ok(planned) => planned,
        Err(Denial::Shared { files, agents }) => {
            let reason =
                format!("{} Pass --shared if that is meant.", Denial::Shared { files, agents: agents.clone() });
            return refuse(&reason, &agents, format, outcome);
        }
        Err(denial) => return refuse(&denial.to_string(), &[], format, outcome),
    };
    let unread = analysis.project.unreadable.iter();
    plan.left.extend(unread.map(|(file, error)| format!("{} was not looked at, since {error}.", shown(file))));

    let effect = Effect::of(disk, &loaded.search, &loaded.inputs, analysis, &changes.documents);
    let patch = if dry_run {
        let folder = changes.patch_folder(disk, &top)?;
        match changes.patch(&folder, (!show_secrets).then_some(&outcome.hidden[..])) {
            Ok(text) => Some((text, folder)),
            Err((file, SecretOnLine(line))) => {
                let reason = format!(
                    "The patch would show a secret, on line {line} of {}. Pass --show-secrets to print it all the same.",
                    shown(&file)
                );
                return refuse(&reason, &[], format, outcome);
            }
        }
    } else {
        changes.write(disk)?;
        None
    };
    if dry_run && show_secrets {
        outcome.hidden.clear();
    }
    let aftermath = match (&task, &moved) {
        (Task::Move(command), Some(moved)) => Some(report::Aftermath::of(command, moved, &analysis.inputs.facts)),
        _ => None,
    };
    let (files, lost_comments) = (changes.files(), changes.lost_comments());
    report::print(&Done { plan, files, lost_comments, effect, aftermath, patch }, format, outcome);
    Ok(())
}

fn refuse(reason: &str, agents: &[FileId], format: ShowFormat, outcome: &mut Outcome) -> Result<(), String> {
    report::print_refusal(reason, agents, format, outcome);
    outcome.status = outcome.status.max(Status::Failed);
    Ok(())
}
