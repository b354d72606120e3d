use mcpform_core::kind::FileKind;
use mcpform_core::project::{DefinitionId, Run};
use mcpform_core::{FileId, Subject};

use crate::args::{Show, ShowFormat};
use crate::project::Loaded;
use crate::report::{self, show};
use crate::{Outcome, Status};

pub fn run(args: &Show, outcome: &mut Outcome) -> Result<(), String> {
    let (loaded, file) = Loaded::of_file(&args.file, args.stage.as_deref(), &args.context, outcome)?;
    let (analysis, member) = (&loaded.analysis, &loaded.analysis.project.files[&file]);
    let is_deployment = member.kind().starts_runs();
    let first = DefinitionId::first_in(file.clone());
    let runs: Vec<&Run> = if is_deployment {
        analysis.runs().iter().filter(|run| run.deployment.as_ref() == Some(&file)).collect()
    } else {
        analysis.runs_of(&first).collect()
    };
    let run = runs.first().copied();
    let agents: Vec<DefinitionId> = match run {
        Some(run) if run.conditions.is_out_of_stage => {
            return Err("only the deployments of other stages run this agent".into());
        }
        Some(run) if run.agents.is_empty() => {
            return Err(
                "this does not name its agent by a path inside the repository, or by an id in claude-lock.json".into(),
            );
        }
        Some(run) if is_deployment || run.agents[0] == first => run.agents.clone(),
        None if is_deployment => return Err("this deployment is not in that stage".into()),
        _ if member.kind().has_tools() || member.kind() == FileKind::Collection => vec![first],
        _ => {
            return Err(format!(
                "{} is a file of kind `{}`, and has no servers to show",
                args.file,
                member.kind().name()
            ));
        }
    };
    let shown = |id: &DefinitionId| Some((id.file.clone(), analysis.subject(id, run)?));
    let agents: Vec<(FileId, Subject)> = agents.iter().filter_map(shown).collect();
    if member.reading.kind == FileKind::Collection && member.reading.definitions.len() > 1 {
        outcome.fail(Status::CannotRun, "this file holds several agents, and only the first is shown");
    }
    if let Some((lead, delegates)) = agents.split_first().filter(|(lead, _)| lead.1.reading.document.error().is_none())
    {
        outcome.stdout = match args.format {
            ShowFormat::Text => show::text(&lead.1, delegates, runs.len()),
            ShowFormat::Json => mcpform_core::text::visible_json(format!("{:#}\n", show::json(&lead.1, delegates))),
        };
    }
    report::errors_first(&loaded, outcome);
    Ok(())
}
