use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use mcpform_core::model::Access;

use crate::args::{ContextArgs, ShowFormat};

#[derive(Args)]
#[command(
    mut_args = |argument| argument.global(true),
    after_help = "\
Examples:
  mcpform edit add agents/triage.md linear https://mcp.linear.app/mcp
  mcpform edit set agents/triage.md linear '*' off
  mcpform edit set agents/triage.md built-in bash ask --dry-run
  mcpform edit rename agents/triage.md github gh --shared
  mcpform edit move-url https://mcp.linear.app/sse https://mcp.linear.app/mcp

Exit status: 0 done, or nothing to change; 1 refused; 2 wrong usage, or a file that cannot be read or written."
)]
pub struct Edit {
    #[command(subcommand)]
    pub action: Action,
    /// Write nothing, and print a patch for `git apply`
    #[arg(long)]
    pub dry_run: bool,
    /// Go ahead even if an included file carries the edit to other agents
    #[arg(long)]
    pub shared: bool,
    /// Print the patch even if it has to show a secret
    #[arg(long)]
    pub show_secrets: bool,
    #[arg(long, value_enum, default_value_t = ShowFormat::Text)]
    pub format: ShowFormat,
    #[command(flatten)]
    pub context: ContextArgs,
}

#[derive(Subcommand)]
pub enum Action {
    /// Add a server, with a toolset in which every tool asks
    Add { file: String, name: String, url: String },
    /// Remove a server and its toolset
    Remove { file: String, name: String },
    /// Rename a server, in its toolsets too
    Rename { file: String, old: String, new: String },
    /// Set a tool's level
    Set {
        file: String,
        /// A server's name, or `built-in`
        server: String,
        /// A tool's name, or `*` for the default
        tool: String,
        #[arg(value_parser = PossibleValuesParser::new(Access::LEVELS.map(Access::name)).try_map(level))]
        level: Access,
    },
    /// Move a server to a new URL, in every agent of the repository
    MoveUrl {
        old: String,
        new: String,
        /// Also admit the new host in the environments that block it
        #[arg(long)]
        update_hosts: bool,
    },
}

fn level(name: String) -> Result<Access, &'static str> {
    Access::LEVELS.into_iter().find(|level| level.name() == name).ok_or("no such level")
}
