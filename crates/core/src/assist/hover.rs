//! What there is to say of a tool, a server or a key, in Markdown. Text from files and servers is always set as code.

use mcpform_yaml::{Node, Span};

use super::complete::about_tool;
use super::{Spot, explain, levels};
use crate::connect::Connection;
use crate::files::SETTINGS_FILE;
use crate::grants::GroupKind;
use crate::text::{counted, distinct, listed, shown};
use crate::{Subject, secrets};

const MAX_VERDICTS: usize = 4;

impl Spot<'_> {
    pub fn hover(self) -> Option<(Span, String)> {
        let word = self.word()?;
        if word.is_key() {
            return explain(self.document, self.analysis.project.definition(&self.own())?, self.offset);
        }
        let text = self.about_level(word).or_else(|| self.about_server(word))?;
        Some((word.span(), secrets::mask_values(text, self.analysis.secret_values())))
    }

    fn about_level(self, word: Node<'_>) -> Option<String> {
        let subject = self.analysis.subject(&self.own(), None)?;
        subject.grants().groups.iter().find_map(|group| {
            if levels::heading(group) == Some(word) {
                return Some(levels::why(group, None));
            }
            let (tool, _) = levels::configured(group).find(|(_, name)| *name == word)?;
            let agents = if group.kind == GroupKind::Server { self.subjects() } else { Vec::new() };
            let lists = agents.iter().filter_map(|agent| agent.tool_lists().get(group.name));
            let said = lists.flat_map(|list| &list.tools).find(|listed| listed.name == tool.name).map(about_tool);
            // On one line and with no backtick, it cannot leave its block to show a link or an image.
            let said = said.map(|said| format!("\n\nIts server says:\n```text\n{}\n```", said.replace('`', "'")));
            Some(levels::why(group, Some(tool.name)) + &said.unwrap_or_default())
        })
    }

    /// One paragraph for each verdict that some run comes to.
    fn about_server(self, word: Node<'_>) -> Option<String> {
        let entry = word.parent().filter(|_| word.key().is_some_and(|key| matches!(key.text(), "url" | "name")))?;
        let mut verdicts: Vec<(String, Vec<Subject>)> = Vec::new();
        for owner in self.owners() {
            let servers = self.analysis.project.definition(&owner)?.parts().servers.entries;
            let Some(index) = servers.iter().position(|server| server.node == entry) else { continue };
            let mut runs: Vec<_> = self.analysis.runs_of(&owner).map(Some).collect();
            runs.extend(runs.is_empty().then_some(None));
            for subject in runs.into_iter().filter_map(|run| self.analysis.subject(&owner, run)) {
                let text = self.verdict(subject.connections().get(index)?);
                match verdicts.iter_mut().find(|(known, _)| *known == text) {
                    Some((_, subjects)) => subjects.push(subject),
                    None => verdicts.push((text, vec![subject])),
                }
            }
        }
        if !verdicts.is_empty() && !self.analysis.settings_problems().is_empty() {
            return Some(format!("Whether it will connect cannot be told until `{SETTINGS_FILE}` is mended."));
        }
        let paragraph = |(text, subjects): &(String, Vec<Subject>)| match &verdicts[..] {
            [_] => text.clone(),
            _ => format!("{}\n\n{text}", scope(subjects, self.document.name())),
        };
        let rest = (verdicts.len() > MAX_VERDICTS)
            .then(|| format!("Other runs come to {}.", counted(verdicts.len() - MAX_VERDICTS, "more verdict")));
        let paragraphs: Vec<String> = verdicts.iter().take(MAX_VERDICTS).map(paragraph).chain(rest).collect();
        Some(paragraphs.join("\n\n---\n\n")).filter(|text| !text.is_empty())
    }

    fn verdict(self, connection: &Connection) -> String {
        let (address, network) = (&connection.address, connection.network);
        if connection.is_gateway() {
            return connection.credential_summary();
        }
        // Normalizing may respell a secret, which could then no longer be found and masked.
        let compared = if self.analysis.secret_values().any(|value| address.written().contains(value)) {
            "with a secret value filled in".to_owned()
        } else {
            format!("as {}", shown(address.normalized()))
        };
        let [credential, admission] = [connection.credential.name(), network.name()].map(|name| name.replace('_', " "));
        let (summary, reason) = (connection.credential_summary(), network.reason());
        format!(
            "- Compared {compared}\n- Credential: **{credential}**. {summary}\n- Network: **{admission}**: {reason}."
        )
    }
}

/// The stages of these runs, with their deployments, or else with their agents unless `file` is the only one.
fn scope(subjects: &[Subject], file: &str) -> String {
    let runs = || subjects.iter().filter_map(|subject| subject.run.as_ref());
    let stages = distinct(runs().filter_map(|run| run.stage.as_deref()));
    let deployments = distinct(runs().filter_map(|run| run.deployment.as_deref()));
    let users = match distinct(subjects.iter().map(|subject| &**subject.reading.document.name()))[..] {
        _ if !deployments.is_empty() && runs().all(|run| run.deployment.is_some()) => {
            format!("as run by {}", listed(deployments, "and"))
        }
        [agent] if agent == file && !stages.is_empty() => return format!("In {}:", listed(stages, "and")),
        [agent] => format!("for {}", shown(agent)),
        ref agents => format!("for {}", counted(agents.len(), "agent")),
    };
    if stages.is_empty() { format!("This holds {users}:") } else { format!("In {}, {users}:", listed(stages, "and")) }
}
