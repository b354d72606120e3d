//! The built binary, run on folders of its own.

#![cfg(unix)]

mod access;
mod action;
mod base;
mod check;
mod edit;
mod edit_patches;
mod explain;
mod fix;
mod limits;
mod lsp;
mod other_commands;
mod output;
mod project;
mod random_edits;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

const HEAD: &str = "name: Triage\nmodel: claude-opus-5\n";

fn agent(url: &str, toolset: &str) -> String {
    format!(
        "{HEAD}mcp_servers:\n  - type: url\n    name: docs\n    url: {url}\ntools:\n  - type: mcp_toolset\n    mcp_server_name: docs\n{toolset}"
    )
}

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Run {
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}{}", self.stdout, self.stderr))
    }

    /// Each error and warning of a JSON report, as `path rule`.
    fn serious(&self) -> Vec<String> {
        let files = self.json()["files"].as_array().unwrap().clone();
        let problems = files
            .iter()
            .flat_map(|file| file["problems"].as_array().unwrap().iter().map(move |problem| (file, problem)));
        let serious = problems.filter(|(_, problem)| problem["severity"] != "note");
        serious
            .map(|(file, problem)| format!("{} {}", file["path"].as_str().unwrap(), problem["rule"].as_str().unwrap()))
            .collect()
    }
}

/// A working directory, with room beside it for what lies outside.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(folder.path("")).unwrap();
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    /// A copy of the sample project.
    fn acme() -> Self {
        let folder = Self::with(&[]);
        folder.shell(concat!("cp -r '", env!("CARGO_MANIFEST_DIR"), "/../../examples/acme/.' ."));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("work").join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").env_remove("CI");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn mcpform(&self, arguments: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_mcpform"));
        command.args(arguments.split(' '));
        command
    }

    /// Fails the test if the script fails.
    fn shell(&self, script: &str) -> String {
        let mut command = self.command("bash");
        command.args(["-ec", script]).env("GIT_CONFIG_GLOBAL", "/dev/null");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        let run = finish(&mut command, "");
        assert_eq!(run.status, 0, "{script}: {}", run.stderr);
        run.stdout
    }

    /// With all its files in one commit on `main`, and a branch of that checked out.
    fn committed(self) -> Self {
        self.shell("git init -qb main && git add -A && git commit -qm base && git checkout -qb work");
        self
    }

    fn replace(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "{name} has no {old}");
        self.write(name, self.read(name).replacen(old, new, 1));
    }

    fn run(&self, arguments: &str) -> Run {
        self.pipe("", arguments)
    }

    fn pipe(&self, input: &str, arguments: &str) -> Run {
        finish(&mut self.mcpform(arguments), input)
    }
}

fn finish(command: &mut Command, input: &str) -> Run {
    let mut child = command.spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}
