//! Files, flags and output formats. Every verdict comes from `mcpform_core`.

mod args;
mod commands;
mod flags;
mod git;
mod project;
mod report;
mod revision;
mod writing;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use mcpform_disk::{self as disk, walk};

use args::{Cli, Command};

/// A project is many small allocations, and the system's allocator spends more time on them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// What a command has to say. Nothing is printed before the verdict is known, so a closed pipe cannot change it.
#[derive(Default)]
pub struct Outcome {
    pub stdout: String,
    pub stderr: String,
    pub status: Status,
    /// The secret values of variables, which are masked wherever they would be printed.
    pub hidden: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Passed,
    Failed,
    CannotRun,
}

impl Outcome {
    pub fn say(&mut self, line: &str) {
        self.stderr.extend([&report::no_command(mcpform_core::text::printable(line)), "\n"]);
    }

    pub fn hide<'a>(&mut self, values: impl IntoIterator<Item = &'a str>) {
        self.hidden.extend(values.into_iter().map(str::to_owned));
    }

    pub fn fail(&mut self, status: Status, message: &str) {
        self.say(&format!("mcpform: {message}"));
        self.status = self.status.max(status);
    }
}

fn main() -> ExitCode {
    let mut outcome = Outcome::default();
    let command = Cli::parse().command;
    // An export is the user's own text, and has no secret value filled in.
    let prints_report = !matches!(command, Command::Export(_));
    let result = match command {
        Command::Check(args) => commands::check::run(&args, &mut outcome),
        Command::Access(args) => commands::access::run(&args, &mut outcome),
        Command::Show(args) => commands::show::run(&args, &mut outcome),
        Command::Diff(args) => commands::diff::run(&args, &mut outcome),
        Command::Edit(args) => commands::edit::run(args, &mut outcome),
        Command::Explain(args) => commands::explain::run(&args, &mut outcome),
        Command::Import(args) => commands::import::run(&args, &mut outcome),
        Command::Export(args) => commands::export::run(&args, &mut outcome),
        Command::Tools(args) => commands::tools::run(&args, &mut outcome),
        Command::Init => commands::init::run(&mut outcome),
        Command::Lsp => {
            // The protocol asks for this status.
            mcpform_lsp::serve(io::stdin(), io::stdout())
                .unwrap_or_else(|error| outcome.fail(Status::Failed, &error.to_string()));
            Ok(())
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "mcpform", &mut script);
            outcome.stdout = String::from_utf8_lossy_owned(script);
            Ok(())
        }
    };
    if let Err(message) = result {
        outcome.fail(Status::CannotRun, &message);
    }
    let masked = |text| mcpform_core::secrets::mask_values(text, outcome.hidden.iter().map(String::as_str));
    outcome.stderr = masked(outcome.stderr);
    if prints_report {
        outcome.stdout = masked(outcome.stdout);
    }
    let _ = anstream::stderr().write_all(outcome.stderr.as_bytes());
    let mut stdout = io::stdout();
    match stdout.write_all(outcome.stdout.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let _ = writeln!(io::stderr(), "mcpform: cannot write the output: {error}");
            ExitCode::from(Status::CannotRun as u8)
        }
        _ => ExitCode::from(outcome.status as u8),
    }
}
