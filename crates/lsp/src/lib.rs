//! The language server: buffers, positions and the protocol. All that it says comes from `mcpform_core`.

#[cfg(panic = "abort")]
compile_error!("the language server outlives a panic in one request, which takes `panic = \"unwind\"`");

mod actions;
mod client;
mod diagnostics;
mod positions;
mod project;
mod requests;
mod schedule;
mod server;
#[cfg(test)]
mod tests;
mod transport;
mod uri;
mod view;
mod workspace;

use std::io::{Read, Write};

#[derive(Debug, thiserror::Error)]
#[error("the editor left without asking the language server to shut down")]
pub struct NoShutdown;

/// Returns when the editor says `exit`, or closes the input.
pub fn serve(input: impl Read + Send + 'static, mut output: impl Write) -> Result<(), NoShutdown> {
    server::run(&transport::listen(input), &mut output, requests::answer)
}
