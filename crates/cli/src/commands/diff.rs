use std::path::Path;
use std::sync::Arc;

use mcpform_core::diff::{Review, Version, report};
use mcpform_core::model::Definition;
use mcpform_core::project::Search;
use mcpform_core::text::{distinct, listed, shown, visible_json};
use mcpform_core::{Source, files};

use crate::args::{Diff, DiffFormat};
use crate::disk::{self, Disk, locked};
use crate::project::{Loaded, check_stage};
use crate::revision::Revision;
use crate::{Outcome, Status, flags, git, walk};

pub fn run(args: &Diff, outcome: &mut Outcome) -> Result<(), String> {
    let (mut review, title) = match (&args.base, &args.old, &args.new) {
        (Some(base), ..) => {
            (against_base(args, base, outcome)?, format!("since {}", shown(base.trim_start_matches("refs/remotes/"))))
        }
        (_, Some(old), Some(new)) => {
            let review = match [old, new].map(|path| path != disk::STDIN && Path::new(path).is_dir()) {
                [true, true] => of_folders(args, [old, new], outcome)?,
                [false, false] => of_files(args, [old, new], outcome)?,
                _ => return Err("name two files or two folders, not one of each".into()),
            };
            (review, format!("in {}", shown(disk::display_name(new))))
        }
        _ => return Err("name two files or two folders, or a revision with --base".into()),
    };
    outcome.hide(review.secret_values.iter().map(String::as_str));
    for one in &mut review.differences {
        one.path = disk::display_name(&one.path).to_owned();
    }
    outcome.stdout = match args.format {
        DiffFormat::Text => report::text(&review),
        DiffFormat::Markdown => report::markdown(&review, &title),
        DiffFormat::Json => visible_json(format!("{:#}\n", report::json(&review))),
    };
    if (args.fail_on_widening && review.widens()) || (args.fail_on_change && !review.differences.is_empty()) {
        outcome.status = outcome.status.max(Status::Failed);
    }
    Ok(())
}

fn of_files(args: &Diff, paths: [&String; 2], outcome: &mut Outcome) -> Result<Review, String> {
    let disks = paths.map(|path| Disk::around(std::slice::from_ref(path)));
    let (mut inputs, _) = flags::read(&args.context, &disks[1], outcome)?;
    inputs.settings.stage = args.stage.clone();
    let mut leads = [disks[0].open_named(paths[0])?, disks[1].open_named(paths[1])?];
    // What comes through a pipe has no folder, so it is read as if it lay in the other's place.
    let places = [0, 1]
        .map(|side| if disk::is_stream(paths[side]) && !disk::is_stream(paths[1 - side]) { 1 - side } else { side });
    let mut version = |side: usize| {
        let disk = &disks[places[side]];
        if places[side] != side {
            leads[side] = Arc::new(leads[side].renamed(leads[1 - side].name()));
            if Definition::of(Source::new(&leads[side], disk)).included().next().is_some() {
                outcome.say("Both versions read their includes from the disk. To compare those too, use --base.");
            }
        }
        let search = Search { settings: disk.settings_file()?, ..Search::default() };
        let home = files::folder_of(leads[side].name()).to_owned();
        Ok::<_, String>(Version { files: disk, search, ignored: Vec::new(), home })
    };
    let review = Review::of_files([version(0)?, version(1)?], leads, &inputs);
    check_stage(args.stage.as_deref(), distinct(review.stages.iter().map(String::as_str)))?;
    if let Some((side, reason)) = &review.unreadable {
        outcome.fail(Status::Failed, &disk::cannot_read(paths[*side], reason));
    }
    Ok(review)
}

fn of_folders(args: &Diff, [old, new]: [&String; 2], outcome: &mut Outcome) -> Result<Review, String> {
    let loaded = Loaded::of(std::slice::from_ref(new), args.stage.as_deref(), &args.context, outcome)?;
    let old_disk = Disk::around(std::slice::from_ref(old));
    let version = |disk, folder: &str| {
        let disk: &Disk = disk;
        let home = disk.name(&disk::portable_path(Path::new(folder)));
        let mut search = Search { settings: disk.settings_file()?, working_folder: home.clone(), ..Search::default() };
        walk::add(&home, disk, &mut search)?;
        Ok::<_, String>(Version { files: disk, ignored: walk::ignored(&home, disk, &search)?, search, home })
    };
    let review =
        Review::of_projects([version(&old_disk, old)?, version(&loaded.disk, new)?], &loaded.inputs, &loaded.analysis);
    // Freeing thousands of trees would only delay the exit.
    std::mem::forget((loaded, old_disk));
    Ok(review)
}

fn against_base(args: &Diff, base: &str, outcome: &mut Outcome) -> Result<Review, String> {
    let top = git::top()?;
    let commit = git::merge_base(base)?;
    let (disk, root) = (Disk::around(&[".".into()]), if top.is_empty() { ".".into() } else { top.clone() });
    let loaded = Loaded::on(disk, &[root], args.stage.as_deref(), &args.context, outcome)?;
    let (disk, search) = (&loaded.disk, loaded.search.clone());
    let tracked = git::run(&top, &["ls-files", "-z"])?;
    let tracked =
        tracked.split('\0').filter(|path| files::is_searched(path)).map(|path| disk.name(&files::join(&top, path)));
    let is_ignored =
        |name: &String| search.found.binary_search(name).is_err() && Path::new(name).is_file() && disk.is_inside(name);
    let ignored: Vec<String> = tracked.filter(is_ignored).collect();
    let revision = Revision::of(&commit, &top, disk, search.found.iter().chain(&ignored).cloned().collect())?;
    let (old_search, old_ignored) = revision.search(&ignored);
    let old = Version { files: &revision, search: old_search, ignored: old_ignored, home: String::new() };
    let new = Version { files: disk, search, ignored, home: String::new() };
    let review = Review::of_projects([old, new], &loaded.inputs, &loaded.analysis);
    let [lacking, borrowed] =
        [&revision.lacking, &revision.borrowed].map(|names| listed(locked(names).iter().map(String::as_str), "and"));
    if !lacking.is_empty() {
        return Err(format!("git cannot give {lacking} as of {}; clone again with no `--filter`", shown(base)));
    } else if !borrowed.is_empty() {
        outcome.say(&format!("git ignores {borrowed}, so both versions read that from the disk."));
    }
    drop(revision);
    std::mem::forget(loaded);
    Ok(review)
}
