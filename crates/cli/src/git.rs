//! Questions put to `git`. None of them changes the checkout or its index.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use mcpform_core::text::shown;
use mcpform_yaml::MAX_BYTES;
use sha1::{Digest, Sha1};

fn command(folder: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.current_dir(if folder.is_empty() { "." } else { folder }).args(arguments).env("GIT_OPTIONAL_LOCKS", "0");
    command
}

pub fn run(folder: &str, arguments: &[&str]) -> Result<String, String> {
    match command(folder, arguments).stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy_owned(output.stdout)),
        Ok(output) => Err(String::from_utf8_lossy(&output.stderr).trim().replace('\n', " ")),
        Err(error) => Err(format!("git cannot be run ({error})")),
    }
}

/// The way from the working directory to the top of its repository.
pub fn top() -> Result<String, String> {
    const INSTEAD: &str = "compare two folders with `mcpform diff OLD NEW`";
    match run("", &["rev-parse", "--show-cdup"]) {
        Ok(up) => Ok(up.trim_end().trim_end_matches('/').to_owned()),
        Err(reason) if run("", &["--version"]).is_err() => Err(format!("{reason}; install it, or {INSTEAD}")),
        Err(reason) => Err(format!("--base needs a git repository; run it in one, or {INSTEAD}. git says: {reason}")),
    }
}

/// The commit at which `HEAD` left `revision`.
pub fn merge_base(revision: &str) -> Result<String, String> {
    let commit = |name: &str| {
        let found = run("", &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]);
        found.ok().map(|commit| commit.trim().to_owned())
    };
    let base = commit(revision).map(|commit| run("", &["merge-base", "HEAD", &commit]));
    let (name, is_shallow) =
        (shown(revision), || run("", &["rev-parse", "--is-shallow-repository"]).is_ok_and(|is| is.trim() == "true"));
    match base {
        Some(Ok(base)) => Ok(base.trim().to_owned()),
        _ if is_shallow() => Err(format!(
            "this clone is shallow, and lacks {name} or the commit that it shares with HEAD; \
             run `git fetch --unshallow` and fetch that branch, or give actions/checkout `fetch-depth: 0`"
        )),
        Some(Err(_)) => Err(format!("{name} and HEAD share no commit; name the branch that this one started from")),
        None => {
            Err(format!("git knows no revision {name}; check its spelling, or fetch it and name it as `origin/BRANCH`"))
        }
    }
}

/// Reads the files of one repository, by their object ids.
pub struct Blobs {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    pub fn of(folder: &str) -> io::Result<Self> {
        let mut child = command(folder, &["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { child, answers })
    }

    /// One byte past the limit at most.
    pub fn read(&mut self, id: &str) -> io::Result<Vec<u8>> {
        self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(format!("{id}\n").as_bytes())?;
        let (mut header, mut bytes) = (String::new(), Vec::new());
        self.answers.read_line(&mut header)?;
        let size: u64 =
            header.split_whitespace().nth(2).and_then(|size| size.parse().ok()).ok_or(io::ErrorKind::NotFound)?;
        let kept = self.answers.by_ref().take(size.min(MAX_BYTES as u64 + 1)).read_to_end(&mut bytes)?;
        // A line break ends each answer.
        io::copy(&mut self.answers.by_ref().take(size + 1 - kept as u64), &mut io::sink())?;
        Ok(bytes)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// What git would call a file with this text, in a repository that uses SHA-1.
pub fn blob_id(text: &str) -> String {
    hex::encode(Sha1::new().chain_update(format!("blob {}\0", text.len())).chain_update(text).finalize())
}
