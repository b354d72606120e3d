use clap::{Args, Subcommand};

#[derive(Subcommand)]
pub enum Tools {
    /// Ask each server for its tools, and pin them in mcpform.lock
    #[command(after_help = "\
Examples:
  mcpform tools sync                             every server, in every stage
  mcpform tools sync github --token-env https://api.githubcopilot.com/mcp/=GITHUB_TOKEN
  mcpform tools sync linear --login https://mcp.linear.app/mcp
  mcpform tools sync --check                     in CI: has any server changed its tools?

Exit status: 0 done; 1 a change under --check; 2 wrong usage, or a server gave no list.")]
    Sync(Sync),
}

#[derive(Args)]
pub struct Sync {
    /// Only these servers, by name or URL
    #[arg(value_name = "SERVER")]
    pub servers: Vec<String>,
    /// Write nothing, and exit with 1 if the tools differ from the pinned ones
    #[arg(long)]
    pub check: bool,
    /// Send the token in this environment variable to this URL, and to no other
    #[arg(long, value_name = "URL=VARIABLE")]
    pub token_env: Vec<String>,
    /// Sign in to this server through the browser. The token is not stored
    #[arg(long, value_name = "URL")]
    pub login: Vec<String>,
    /// For a single --login: an OAuth client that is registered already, or the URL of its metadata
    #[arg(long, value_name = "ID", requires = "login")]
    pub client_id: Option<String>,
    /// The environment variable that holds that client's secret
    #[arg(long, value_name = "VARIABLE", requires = "client_id")]
    pub client_secret_env: Option<String>,
    /// Take a saved tools/list reply instead of asking this server
    #[arg(long, value_name = "SERVER=FILE")]
    pub from: Vec<String>,
    /// A value for ${NAME} in a server's URL
    #[arg(long = "var", value_name = "NAME=VALUE")]
    pub variables: Vec<String>,
    /// Connect to loopback, private and link-local addresses too
    #[arg(long)]
    pub allow_private: bool,
    /// Send an old SSE server's token also to the URL, on the same origin, at which it takes messages
    #[arg(long)]
    pub trust_sse_endpoint: bool,
    /// How long one server may take
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(1..=3600))]
    pub timeout: u64,
}
