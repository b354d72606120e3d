use mcpform_core::access::{Filter, Survey};
use mcpform_core::text::counted;

use crate::args::{Access, AccessFormat};
use crate::project::Loaded;
use crate::report::{self, access, access_rows};
use crate::{Outcome, Status};

pub fn run(args: &Access, outcome: &mut Outcome) -> Result<(), String> {
    let loaded = Loaded::of(&args.paths, args.stage.as_deref(), &args.context, outcome)?;
    let filter = Filter { server: args.server.clone(), is_unasked: args.unasked, writes: args.writes };
    let survey = Survey::of(&loaded.analysis, &filter).map_err(|error| error.to_string())?;
    for line in report::passed_over(&loaded, survey.agents.is_empty()) {
        outcome.say(&line);
    }
    if survey.agents.is_empty() && survey.unread.is_empty() {
        return Err("found no agent".into());
    }
    outcome.stdout = match args.format {
        AccessFormat::Text => access::text(&loaded, &survey),
        AccessFormat::Markdown => access::markdown(&loaded, &survey),
        AccessFormat::Json => access_rows::json(&loaded, &survey),
        AccessFormat::Csv => access_rows::csv(&loaded, &survey).map_err(|error| error.to_string())?,
    };
    if let Some(line) = &access::unlisted(&survey).filter(|_| args.writes) {
        outcome.say(line);
    }
    if args.format == AccessFormat::Csv {
        for line in survey.caveats(|_| true) {
            outcome.say(&line);
        }
    }
    let (analysis, project) = (&loaded.analysis, &loaded.analysis.project);
    let broken = project.files.iter().filter(|(file, member)| {
        analysis.covers(file) && member.kind().has_tools() && member.reading.document.error().is_some()
    });
    match broken.count() + project.unreadable.len() {
        0 => {}
        count => {
            outcome.fail(Status::Failed, &format!("{} cannot be read, so there may be more", counted(count, "file")))
        }
    }
    // Freeing thousands of trees would only delay the exit.
    std::mem::forget(loaded);
    Ok(())
}
