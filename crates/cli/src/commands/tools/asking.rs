//! Asks the servers, and meanwhile talks to the user: progress on a terminal, and the address for signing in.

use std::cell::Cell;
use std::io::{self, IsTerminal, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use mcpform_core::text::printable;
use mcpform_sync::{Event, Listing, Options, Server};

use super::args::Sync;

/// `labels` name the servers, in their order.
pub fn ask(servers: &[Server], labels: &[String], args: &Sync) -> Result<Vec<Listing>, String> {
    let options = Options {
        allows_private: args.allow_private,
        trusts_sse_endpoint: args.trust_sse_endpoint,
        time_limit: Duration::from_secs(args.timeout),
    };
    let finished = Cell::new(0);
    let show_progress = || status_line(&format!("Asking servers: {} of {} done", finished.get(), servers.len()));
    show_progress();
    let listings = mcpform_sync::list_tools(servers, options, &|event| {
        match event {
            Event::Finished => finished.set(finished.get() + 1),
            Event::SignIn { server, address, masked } => {
                status_line("");
                say(&format!("Sign in to {} in your browser, at:\n  {}", labels[server], printable(masked)));
                if let Err(error) = open_browser(address) {
                    say(&format!("No browser could be started ({error}), so open that address yourself."));
                }
            }
        }
        show_progress();
    });
    status_line("");
    listings.map_err(|error| format!("cannot ask the servers: {error}"))
}

fn say(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Replaces the terminal's current line.
fn status_line(text: &str) {
    if io::stderr().is_terminal() {
        let _ = write!(io::stderr(), "\r{:40}\r{text}", "");
    }
}

fn open_browser(address: &str) -> io::Result<()> {
    let chosen = std::env::var("BROWSER").ok().and_then(|command| shlex::split(&command)).unwrap_or_default();
    let Some((program, arguments)) = chosen.split_first() else { return open::that_detached(address) };
    let mut browser = Command::new(program);
    browser.args(arguments).arg(address).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    browser.spawn().map(drop)
}
