use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use mcpform_core::export::Target;

/// Check the MCP setup of Claude Managed Agents before it is deployed.
#[derive(Parser)]
#[command(
    name = "mcpform",
    version,
    after_help = "\
Examples:
  mcpform check agents/
  mcpform show agents/triage.yaml --credentials team.jsonl
  mcpform access --writes --unasked
  mcpform diff --base origin/main --fail-on-widening

`-` is standard input. Exit status: 0 no errors; 1 errors; 2 wrong usage, an unreadable path, or nothing to check."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find what the platform would refuse, or what would fail in a session
    #[command(after_help = "\
Examples:
  mcpform check                                 everything beneath this folder, in every stage
  mcpform check --stage prod
  mcpform check agents/ --strict --format github
  mcpform check agent.yaml --skip system        a deploy step rewrites `system`
  ant beta:vaults:credentials list --vault-id \"$VAULT_ID\" --format jsonl | mcpform check --credentials -")]
    Check(Check),
    /// List every agent's tools and levels, across the project
    #[command(after_help = "\
Examples:
  mcpform access --server github --writes --unasked     who can write to GitHub unasked
  mcpform access --stage prod --format csv")]
    Access(Access),
    /// Say whether each server will connect, and what each tool may do
    #[command(
        after_help = "Examples:\n  mcpform show agent.yaml --credentials team.jsonl --environment environment.yaml\n  mcpform show deployment.md --format json"
    )]
    Show(Show),
    /// List the access that a change grants and takes away
    #[command(after_help = "\
Examples:
  mcpform diff --base origin/main --fail-on-widening     the whole repository, as a pull request has it
  mcpform diff old/ new/ --format markdown
  mcpform diff /dev/null agent.yaml                      all that a new agent gets
  ant beta:agents retrieve --agent-id \"$ID\" --format json | mcpform diff agent.yaml - --fail-on-change")]
    Diff(Diff),
    /// Change an agent's servers and tools, and only the lines that are meant
    Edit(crate::commands::edit::Edit),
    /// Say why a session failed, or what it is waiting for
    Explain(crate::commands::explain::Explain),
    /// Bring servers over from another program's MCP config
    #[command(
        after_help = "Examples:\n  mcpform import .mcp.json > agent.yaml\n  mcpform import ~/.codex/config.toml --into agent.yaml --server linear"
    )]
    Import(Import),
    /// Print an agent in the form that a way of deploying needs
    #[command(
        after_help = "Examples:\n  mcpform export agent.yaml --to markdown > agent.md\n  mcpform export agent.md --to stdin | ant beta:agents create"
    )]
    Export(Export),
    /// Work with the servers' own lists of tools
    #[command(subcommand)]
    Tools(crate::commands::tools::Tools),
    /// Write a first mcpform.toml, with a stage for each environment
    Init,
    /// Serve an editor as a language server, on standard input and output
    Lsp,
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  mcpform completions bash > ~/.local/share/bash-completion/completions/mcpform")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Check {
    /// Files, or folders to search for definitions
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<String>,
    /// Only this stage of mcpform.toml
    #[arg(long, value_name = "NAME")]
    pub stage: Option<String>,
    /// Check standard input as the text of this file, in its project
    #[arg(long, value_name = "PATH")]
    pub stdin_filename: Option<String>,
    /// Apply the fixes that only respell a value or a key
    #[arg(long)]
    pub fix: bool,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    /// Print notes, which are otherwise only counted
    #[arg(long)]
    pub notes: bool,
    #[arg(long, value_enum, default_value_t = CheckFormat::Text)]
    pub format: CheckFormat,
    #[command(flatten)]
    pub context: ContextArgs,
}

#[derive(Args)]
pub struct Access {
    /// Files, or folders to search for definitions
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<String>,
    /// Only this stage of mcpform.toml
    #[arg(long, value_name = "NAME")]
    pub stage: Option<String>,
    /// Only this server, whatever each agent calls it. May be a host, or `built-in`
    #[arg(long, value_name = "NAME|URL")]
    pub server: Option<String>,
    /// Only tools at auto or allow
    #[arg(long)]
    pub unasked: bool,
    /// Only tools that are not known to be read-only
    #[arg(long)]
    pub writes: bool,
    #[arg(long, value_enum, default_value_t = AccessFormat::Text)]
    pub format: AccessFormat,
    #[command(flatten)]
    pub context: ContextArgs,
}

#[derive(Args)]
pub struct Show {
    /// An agent, or a deployment
    pub file: String,
    /// Only this stage of mcpform.toml
    #[arg(long, value_name = "NAME")]
    pub stage: Option<String>,
    #[arg(long, value_enum, default_value_t = ShowFormat::Text)]
    pub format: ShowFormat,
    #[command(flatten)]
    pub context: ContextArgs,
}

#[derive(Args)]
pub struct Diff {
    /// The file or folder before. An empty file means a new agent
    #[arg(required_unless_present = "base")]
    pub old: Option<String>,
    #[arg(required_unless_present = "base")]
    pub new: Option<String>,
    /// Compare the working tree with the commit at which it left this revision
    #[arg(long, value_name = "REV", conflicts_with_all = ["old", "new"])]
    pub base: Option<String>,
    /// Only this stage of mcpform.toml
    #[arg(long, value_name = "NAME")]
    pub stage: Option<String>,
    /// Exit with 1 if anything gains access
    #[arg(long)]
    pub fail_on_widening: bool,
    /// Exit with 1 if anything differs
    #[arg(long)]
    pub fail_on_change: bool,
    #[arg(long, value_enum, default_value_t = DiffFormat::Text)]
    pub format: DiffFormat,
    #[command(flatten)]
    pub context: ContextArgs,
}

#[derive(Args)]
pub struct Import {
    /// The config of Claude Code, Claude Desktop, Cursor, VS Code, Gemini, Windsurf, opencode or Codex,
    /// a registry server.json, or a Messages API request
    pub config: String,
    /// Add the servers to this file, instead of printing a new agent
    #[arg(long, value_name = "FILE")]
    pub into: Option<String>,
    /// Take only the named servers, even ones that would be left out
    #[arg(long = "server", value_name = "NAME")]
    pub servers: Vec<String>,
}

#[derive(Args)]
pub struct Export {
    pub file: String,
    #[arg(long, value_name = "FORM", value_parser = PossibleValuesParser::new(Target::ALL.map(Target::name)).try_map(target))]
    pub to: Target,
    #[command(flatten)]
    pub context: ContextArgs,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Context")]
pub struct ContextArgs {
    /// A vault's credentials as `ant` lists them, or one URL on each line. Repeat in vault order
    #[arg(long, value_name = "FILE")]
    pub credentials: Vec<String>,
    /// The environment that sessions run in
    #[arg(long, value_name = "FILE")]
    pub environment: Option<String>,
    /// A server's tools/list reply
    #[arg(long, value_name = "SERVER=FILE")]
    pub tools: Vec<String>,
    /// A preview value for ${NAME}
    #[arg(long = "var", value_name = "NAME=VALUE")]
    pub variables: Vec<String>,
    /// A server that needs no credential
    #[arg(long, value_name = "SERVER")]
    pub public: Vec<String>,
    /// Nobody is there to approve a tool call
    #[arg(long)]
    pub unattended: bool,
    /// Leave a top-level key unchecked, because a deploy step rewrites it
    #[arg(long, value_name = "KEY")]
    pub skip: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    Text,
    Json,
    Github,
    Sarif,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum AccessFormat {
    Text,
    Json,
    Csv,
    Markdown,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ShowFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DiffFormat {
    Text,
    Markdown,
    Json,
}

fn target(name: String) -> Result<Target, &'static str> {
    Target::ALL.into_iter().find(|target| target.name() == name).ok_or("no such form")
}
