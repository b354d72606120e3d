//! What an edit did, or would do, and what is left to the user.

use mcpform_core::commands::{Effect, Move, MoveUrl, Plan};
use mcpform_core::connect::CredentialKind;
use mcpform_core::diff::report;
use mcpform_core::export::snippets::{archive_credential, create_credential, shell_word};
use mcpform_core::text::{counted, listed, printable, shown, visible_json};
use mcpform_core::{Facts, FileId, Finding, secrets};
use serde_json::{Value, json};

use crate::Outcome;
use crate::args::ShowFormat;

pub struct Done {
    pub plan: Plan,
    /// Those that changed, or would.
    pub files: Vec<FileId>,
    pub lost_comments: usize,
    pub effect: Effect,
    pub aftermath: Option<Aftermath>,
    /// Of a dry run, with the folder to apply it in.
    pub patch: Option<(String, String)>,
}

/// What a move leaves to be done outside the agents' files.
pub struct Aftermath {
    vaults: Vec<VaultSteps>,
    /// The new host, with each environment that blocks it.
    hosts: Vec<(String, FileId)>,
}

struct VaultSteps {
    /// `None` stands for all the vaults that are not listed.
    vault: Option<String>,
    /// `None` if it has a credential for the new URL already.
    create: Option<String>,
    archive: String,
}

impl Aftermath {
    pub fn of(command: &MoveUrl, moved: &Move, facts: &Facts) -> Self {
        let create = |kind, vault| create_credential(&moved.name, command.new.trim(), kind, vault, facts);
        let listed = moved.replacements.iter().map(|one| VaultSteps {
            vault: Some(secrets::mask(&one.vault.name).into_owned()),
            create: (!one.has_new).then(|| create(one.old.kind, one.vault.id.as_deref())),
            archive: archive_credential(one.vault.id.as_deref(), one.old.id.as_deref()),
        });
        let unlisted = moved.is_credential_unknown.then(|| VaultSteps {
            vault: None,
            create: Some(create(CredentialKind::StaticBearer, None)),
            archive: archive_credential(None, None),
        });
        let blocking = moved.blocking.iter().filter(|_| !command.updates_hosts);
        let hosts = blocking.filter_map(|file| Some((secrets::mask(moved.host.as_ref()?).into_owned(), file.clone())));
        Self { vaults: listed.chain(unlisted).collect(), hosts: hosts.collect() }
    }

    fn paragraphs(&self) -> Vec<String> {
        // Not indented, since the end of a heredoc cannot be.
        let block = |command: &str| command.lines().map(printable).collect::<Vec<_>>().join("\n");
        let of_vault = |VaultSteps { vault, create, archive }: &VaultSteps| {
            let vault = vault
                .as_deref()
                .map_or("any vault that is not listed and has a credential for the old URL".into(), |name| {
                    format!("vault {}", shown(name))
                });
            let create = create
                .as_ref()
                .map(|command| format!("Before you deploy, create a credential in {vault}:\n{}", block(command)));
            let archive = format!(
                "Once no deployed agent has the old URL, archive its credential in {vault}:\n{}",
                block(archive)
            );
            create.into_iter().chain([archive])
        };
        let hosts = self.hosts.first().map(|(host, _)| {
            format!(
                "Admit {} in the `allowed_hosts` of {}, or sessions there are refused. --update-hosts does that as a part of the move.",
                shown(host),
                listed(self.hosts.iter().map(|(_, file)| &**file), "and")
            )
        });
        hosts.into_iter().chain(self.vaults.iter().flat_map(of_vault)).collect()
    }
}

fn names(files: &[FileId]) -> Vec<&str> {
    files.iter().map(|file| &**file).collect()
}

impl Done {
    fn notes(&self) -> Vec<String> {
        let lost =
            (self.lost_comments > 0).then(|| format!("The edit drops {}.", counted(self.lost_comments, "comment")));
        self.plan.gain.iter().chain(&self.plan.left).cloned().chain(lost).collect()
    }

    fn text(&self) -> String {
        let verb = if self.patch.is_some() { "Would change" } else { "Changed" };
        let mut paragraphs = match (&self.files[..], &self.effect.review) {
            ([], _) => vec!["That is so already, and nothing was changed.".to_owned()],
            (files, review) => vec![
                format!("{verb} {}.", listed(names(files), "and")),
                if review.differences.is_empty() {
                    "No agent's access changes.".into()
                } else {
                    report::text(review).trim_end().into()
                },
            ],
        };
        let problem = |(finding, line): &(Finding, usize)| {
            let (file, severity, rule) = (shown(&finding.location.file), finding.severity.name(), finding.rule.id);
            format!("\n  {file}:{line} {severity}[{rule}] {}", finding.message)
        };
        // Stages may differ only in a problem's help, which is left to `check`.
        let mut problems: Vec<String> = self.effect.problems.iter().map(problem).collect();
        problems.dedup();
        paragraphs.extend(
            (!problems.is_empty())
                .then(|| format!("New problems, which `mcpform check` explains{}", problems.concat())),
        );
        paragraphs.extend(self.notes().into_iter().chain(self.aftermath.iter().flat_map(Aftermath::paragraphs)));
        paragraphs.extend(self.patch.iter().filter(|(_, folder)| folder != ".").map(|(_, folder)| {
            let folder = printable(&shell_word(folder));
            format!("The patch reaches outside this folder, so pipe it to: git -C {folder} apply")
        }));
        paragraphs.join("\n\n") + "\n"
    }

    fn json(&self) -> Value {
        let problem = |(finding, line): &(Finding, usize)| {
            json!({
                "rule": finding.rule.id,
                "severity": finding.severity.name(),
                "message": finding.full_message(),
                "path": &*finding.location.file,
                "line": line,
            })
        };
        let vaults = self.aftermath.iter().flat_map(|aftermath| &aftermath.vaults);
        let hosts = self.aftermath.iter().flat_map(|aftermath| &aftermath.hosts);
        let mut all = report::json(&self.effect.review);
        all["files"] = names(&self.files).into();
        all["problems"] = self.effect.problems.iter().map(problem).collect();
        all["notes"] = self.notes().into();
        all["credentials"] =
            vaults.map(|one| json!({ "vault": one.vault, "create": one.create, "archive": one.archive })).collect();
        all["hosts"] = hosts.map(|(host, file)| json!({ "host": host, "environment": &**file })).collect();
        if let Some((patch, folder)) = &self.patch {
            (all["patch"], all["patch_folder"]) = (patch.as_str().into(), folder.as_str().into());
        }
        all
    }
}

pub fn print(done: &Done, format: ShowFormat, outcome: &mut Outcome) {
    match (format, &done.patch) {
        (ShowFormat::Json, _) => outcome.stdout = visible_json(format!("{:#}\n", done.json())),
        (ShowFormat::Text, None) => outcome.stdout = done.text(),
        (ShowFormat::Text, Some((patch, _))) => {
            outcome.stdout.clone_from(patch);
            outcome.stderr += &done.text();
        }
    }
}

/// `agents` are the others that the edit would have reached.
pub fn print_refusal(reason: &str, agents: &[FileId], format: ShowFormat, outcome: &mut Outcome) {
    outcome.say(&format!("mcpform: nothing was changed. {reason}"));
    for agent in agents {
        outcome.say(&format!("  {}", shown(agent)));
    }
    if matches!(format, ShowFormat::Json) {
        outcome.stdout = visible_json(format!("{:#}\n", json!({ "refused": reason, "agents": names(agents) })));
    }
}
