use clap::Args;
use mcpform_core::FileId;
use mcpform_core::events::Events;
use mcpform_core::files::is_beneath;
use mcpform_core::project::Run;
use mcpform_core::text::visible_json;
use mcpform_core::usage::agents_using;

use crate::args::{ContextArgs, ShowFormat};
use crate::project::Loaded;
use crate::report::explain;
use crate::{Outcome, disk};

#[derive(Args)]
#[command(after_help = "\
Examples:
  mcpform explain session.log
  mcpform explain run.json deployments/digest-prod.md
  ant beta:sessions:events list --session-id \"$ID\" --format jsonl | mcpform explain - --stage prod")]
pub struct Explain {
    /// A log, JSON, JSON lines or an event stream
    pub events: String,
    /// The agent or deployment that ran, or folders to search for it
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<String>,
    /// Only this stage of mcpform.toml
    #[arg(long, value_name = "NAME")]
    pub stage: Option<String>,
    #[arg(long, value_enum, default_value_t = ShowFormat::Text)]
    pub format: ShowFormat,
    #[command(flatten)]
    pub context: ContextArgs,
}

pub fn run(args: &Explain, outcome: &mut Outcome) -> Result<(), String> {
    let events =
        Events::read(&disk::read_named(&args.events)?.text).map_err(|why| disk::cannot_read(&args.events, why))?;
    let loaded = Loaded::of(&args.paths, args.stage.as_deref(), &args.context, outcome)?;
    let Loaded { disk, analysis, search, .. } = &loaded;
    let folders: Vec<&String> = args.paths.iter().filter(|path| std::path::Path::new(path).is_dir()).collect();
    let named = search.named.iter().map(|path| FileId::from(path.as_str()));
    let named: Vec<FileId> = named.flat_map(|file| agents_using(analysis, &file).into_iter().chain([file])).collect();
    let is_meant = |file: &FileId| named.contains(file) || folders.iter().any(|folder| is_beneath(disk, folder, file));
    // A named delegate stands for itself, and not for its coordinator's other agents.
    let own_part = |run: &Run| {
        let is_whole = run.deployment.iter().chain(run.agents.first().map(|lead| &lead.file)).any(is_meant);
        let agents = run.agents.iter().filter(|agent| is_whole || is_meant(&agent.file)).cloned().collect();
        Run { agents, ..run.clone() }
    };
    let runs: Vec<Run> = analysis.runs().iter().filter(|run| !run.conditions.is_out_of_stage).map(own_part).collect();
    if runs.iter().all(|run| run.agents.is_empty()) {
        outcome.say("Found no agent to set the events against. Name its file or folder.");
    }
    let explained = events.explain_in(analysis, runs.iter());
    outcome.stdout = match args.format {
        ShowFormat::Text => explain::text(&explained),
        ShowFormat::Json => visible_json(format!("{:#}\n", explain::json(&explained))),
    };
    for note in &events.notes {
        outcome.say(note);
    }
    Ok(())
}
