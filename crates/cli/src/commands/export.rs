use mcpform_core::Source;
use mcpform_core::export::export_filled;
use mcpform_core::text::listed;

use crate::args::Export;
use crate::project::Loaded;
use crate::{Outcome, Status, report};

pub fn run(args: &Export, outcome: &mut Outcome) -> Result<(), String> {
    let (loaded, file) = Loaded::of_file(&args.file, None, &args.context, outcome)?;
    report::errors_first(&loaded, outcome);
    // An export is saved or sent on, so a secret stays a placeholder.
    let facts = &loaded.analysis.inputs.facts;
    let mut values = facts.variables.clone();
    values.retain(|name, _| !facts.secret_variables.contains(name));
    if !facts.secret_variables.is_empty() {
        let names = listed(facts.secret_variables.iter().map(String::as_str), "and");
        outcome.say(&format!("{names} is not filled in, since its value holds a secret."));
    }
    match export_filled(
        Source { document: &loaded.analysis.project.files[&file].reading.document, files: &loaded.disk },
        args.to,
        &values,
    ) {
        Ok(export) => {
            for notice in &export.notices {
                outcome.say(notice);
            }
            if !export.command.is_empty() {
                outcome.say(&format!("Save this as {}, then run:", export.file_name));
                for line in export.command.lines() {
                    outcome.say(&format!("  {line}"));
                }
            }
            outcome.stdout = export.text;
        }
        Err(message) => outcome.fail(Status::Failed, &message.to_string()),
    }
    Ok(())
}
