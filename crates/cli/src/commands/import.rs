use std::sync::Arc;

use mcpform_core::Source;
use mcpform_core::commands::Command;
use mcpform_core::import::{self, BLANK_AGENT, Candidate, Status as Standing};
use mcpform_core::model::Definition;
use mcpform_core::read::check_syntax;
use mcpform_core::secrets::mask;
use mcpform_core::text::{counted, shown};
use mcpform_yaml::{Document, Format};

use crate::args::Import;
use crate::disk::{self, Disk};
use crate::{Outcome, Status, writing};

pub fn run(args: &Import, outcome: &mut Outcome) -> Result<(), String> {
    let disk = Disk::around(args.into.as_slice());
    let target = args.into.as_deref().map(|path| disk.open_named(path)).transpose()?;
    let document = target.clone().unwrap_or_else(|| Arc::new(Document::parse(BLANK_AGENT, Format::Yaml)));
    let definition =
        Definition::of(if target.is_some() { Source::new(&document, &disk) } else { Source::lone(&document) });
    check_syntax(&document).map_err(|why| disk::cannot_read(document.name(), why))?;
    if !definition.kind.lists_parts() {
        return Err(format!("{} is not an agent", document.name()));
    }
    let config = disk::read_named(&args.config)?.text;
    let candidates =
        import::candidates(&config, &definition.agent).map_err(|reason| disk::cannot_read(&args.config, reason))?;
    if let Some(name) =
        args.servers.iter().find(|name| !candidates.iter().any(|candidate| candidate.source_name == **name))
    {
        return Err(format!("{} has no server named {}", disk::display_name(&args.config), shown(name)));
    }
    let is_asked_for =
        |candidate: &&Candidate| args.servers.is_empty() || args.servers.contains(&candidate.source_name);
    let is_chosen = |candidate: &&Candidate| {
        candidate.status == Standing::Ready || (candidate.is_importable() && !args.servers.is_empty())
    };
    let (chosen, left_out): (Vec<&Candidate>, Vec<&Candidate>) =
        candidates.iter().filter(is_asked_for).partition(is_chosen);
    let command = Command::Import(chosen.iter().copied().cloned().collect());
    let edited = command.plan(&definition, &Default::default(), &Default::default()).and_then(|plan| {
        plan.edits.first().map_or_else(|| Ok(document.splice(Vec::new())), |edit| edit.apply(&document))
    });
    let edited = edited.map_err(|refusal| refusal.to_string())?;
    match &target {
        Some(target) if &**target.name() != disk::STDIN => (!chosen.is_empty())
            .then(|| writing::overwrite(&disk, target, edited.document.text()))
            .transpose()
            .map(drop)?,
        None if chosen.is_empty() => outcome.status = Status::Failed,
        _ => outcome.stdout = edited.document.text().to_owned(),
    }
    for candidate in &chosen {
        outcome.say(&format!("Added {}: {}", shown(&candidate.name), mask(&candidate.url)));
        if let Standing::Unticked(reason) = &candidate.status {
            outcome.say(&format!("  It may now do more than it could in the source: {reason}."));
        }
        for note in &candidate.notes {
            outcome.say(&format!("  {note}"));
        }
    }
    for candidate in left_out {
        let name = shown(&candidate.source_name);
        match &candidate.status {
            Standing::Unticked(reason) => {
                outcome.say(&format!("Left out {name}: {reason}. Name it with --server to add it all the same."));
                for note in &candidate.notes {
                    outcome.say(&format!("  {note}"));
                }
            }
            Standing::Impossible(reason) => outcome.say(&format!("Left out {name}: {reason}.")),
            Standing::Ready => {}
        }
    }
    outcome.say(&format!("Imported {} of {}.", chosen.len(), counted(candidates.len(), "server")));
    Ok(())
}
