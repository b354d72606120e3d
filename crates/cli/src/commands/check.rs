use std::path::Path;

use mcpform_core::kind::FileKind;
use mcpform_core::text::counted;
use mcpform_core::{FileId, SafeFixes, Severity, parallel};
use mcpform_yaml::Document;

use crate::args::{Check, CheckFormat};
use crate::disk::{self, Disk, STDIN};
use crate::project::Loaded;
use crate::report::{self, FileReport};
use crate::{Outcome, Status, writing};

pub fn run(args: &Check, outcome: &mut Outcome) -> Result<(), String> {
    if args.fix && (args.stdin_filename.is_some() || args.paths.iter().any(|path| path == STDIN)) {
        return Err("--fix needs a file to write to, and standard input is none".into());
    }
    let (disk, paths) = match &args.stdin_filename {
        Some(path) => (with_stdin_as(path, &args.paths)?, std::slice::from_ref(path)),
        None => (Disk::around(&args.paths), &args.paths[..]),
    };
    let mut loaded = Loaded::on(disk, paths, args.stage.as_deref(), &args.context, outcome)?;
    for (file, error) in &loaded.analysis.project.unreadable {
        outcome.fail(Status::CannotRun, &disk::cannot_read(file, error));
    }
    let is_definition = |kind| !matches!(kind, FileKind::Settings | FileKind::Lock);
    let files = loaded.analysis.project.files.iter();
    let checked = files
        .filter(|(file, member)| {
            (is_definition(member.kind()) || loaded.search.named.iter().any(|named| *named == ***file))
                && loaded.analysis.covers(file)
        })
        .count();
    if checked == 0 && loaded.analysis.findings.iter().all(|finding| finding.severity != Severity::Error) {
        for line in report::passed_over(&loaded, true) {
            outcome.say(&line);
        }
        return if outcome.status == Status::Passed {
            Err("found no agent definition to check".into())
        } else {
            Ok(())
        };
    }
    // Included files first, since their fixes change what the agents have.
    let fixed = if args.fix { fix(&mut loaded, true, outcome) + fix(&mut loaded, false, outcome) } else { 0 };

    let is_printed = |severity| args.format == CheckFormat::Text && (args.notes || severity != Severity::Note);
    let mut reports = report::of_project(&loaded, &is_printed);
    for (file, fixes) in safe_fixes(&loaded, |file| !args.fix && writing::why_unwritable(&loaded.disk, file).is_none())
    {
        let Ok(index) = reports.binary_search_by(|report| report.file.cmp(file)) else { continue };
        for placed in &mut reports[index].findings {
            placed.is_fixable = fixes.mends(placed.finding);
        }
    }
    conclude(args, &loaded, &reports, [checked, fixed], outcome);
    // Freeing thousands of trees would only delay the exit.
    drop(reports);
    std::mem::forget(loaded);
    Ok(())
}

fn with_stdin_as(path: &str, others: &[String]) -> Result<Disk, String> {
    // `.` is what stands there when no path is given.
    if others != ["."] && others != [STDIN] {
        return Err("--stdin-filename checks standard input, so name no other path".into());
    } else if path.is_empty() || Path::new(path).is_dir() {
        return Err("--stdin-filename needs the path of a file".into());
    }
    let mut disk = Disk::around(&[path.to_owned()]);
    let name = disk.name(&disk::portable_path(Path::new(path)));
    disk.set_buffer(Document::parse_named(&name, disk::read_named(STDIN)?.text).into());
    Ok(disk)
}

fn safe_fixes(loaded: &Loaded, is_wanted: impl Fn(&FileId) -> bool) -> Vec<(&FileId, SafeFixes)> {
    let fixable = loaded.analysis.findings.iter().filter(|finding| finding.fixes.iter().any(|fix| fix.is_respelling));
    let mut files: Vec<&FileId> = fixable.map(|finding| &finding.location.file).collect();
    files.dedup();
    files.retain(|file| is_wanted(file));
    let fixes = parallel::map(&files, |file| Some((*file, SafeFixes::of(&loaded.analysis, &loaded.disk, file)?)));
    fixes.into_iter().flatten().collect()
}

/// Returns how many problems were mended.
fn fix(loaded: &mut Loaded, in_included: bool, outcome: &mut Outcome) -> usize {
    let (files, mut count) = (&loaded.analysis.project.files, 0);
    for (file, fixes) in
        safe_fixes(loaded, |file| files.get(file).is_some_and(|member| member.is_included() == in_included))
    {
        match writing::overwrite(&loaded.disk, &files[file].reading.document, fixes.document.text()) {
            Ok(()) => {
                for gain in &fixes.gains {
                    outcome.say(&format!("{}: {gain}.", loaded.path_of(file)));
                }
                count += fixes.count();
                loaded.disk.remember(fixes.document);
            }
            // The same file, reached through a link, has just been mended.
            Err(_) if disk::read_named(file).is_ok_and(|read| read.text == fixes.document.text()) => {
                loaded.disk.remember(fixes.document)
            }
            Err(message) => outcome.say(&message),
        }
    }
    if count > 0 {
        loaded.analyze();
    }
    count
}

fn conclude(
    args: &Check,
    loaded: &Loaded,
    reports: &[FileReport<'_>],
    [checked, fixed]: [usize; 2],
    outcome: &mut Outcome,
) {
    let findings = || reports.iter().flat_map(|report| &report.findings);
    let [errors, warnings, notes] = mcpform_core::tally(findings().map(|placed| &**placed.finding));
    let fixable = findings().filter(|placed| placed.is_fixable).count();
    let mut summary =
        format!("Checked {}: {}, {}", counted(checked, "file"), counted(errors, "error"), counted(warnings, "warning"));
    let extras = [
        (notes > 0, format!(", {}", counted(notes, "note"))),
        (notes > 0 && !args.notes && args.format == CheckFormat::Text, " (see --notes)".into()),
        (true, ".".into()),
        (fixed > 0, format!(" Fixed {}.", counted(fixed, "problem"))),
        (fixable > 0, format!(" --fix mends {fixable}.")),
    ];
    summary.extend(extras.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text));
    let lines = [summary].into_iter().chain(report::coverage(loaded)).chain(report::passed_over(loaded, args.notes));
    outcome.stdout = match args.format {
        CheckFormat::Text => report::text(reports, args.notes, report::wants_colour()),
        CheckFormat::Json => report::json(loaded, reports),
        CheckFormat::Github => report::github(reports, args.notes),
        CheckFormat::Sarif => report::sarif(reports),
    };
    match args.format {
        CheckFormat::Text => outcome.stdout.extend(lines.map(|line| line + "\n")),
        _ => lines.for_each(|line| outcome.say(&line)),
    }
    if errors > 0 || (args.strict && warnings > 0) {
        outcome.status = outcome.status.max(Status::Failed);
    }
}
