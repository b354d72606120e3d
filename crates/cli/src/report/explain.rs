//! The failures of a session, each with its explanations.

use mcpform_core::events::{Explained, Failure};
use mcpform_core::text::listed;
use serde_json::{Value, json};

fn agents(one: &Explained) -> impl Iterator<Item = &str> {
    one.agents.iter().map(|agent| &**agent)
}

/// What all explanations of a failure share is said once. The rest is said for the agents that it holds for.
fn section(all: &[Explained]) -> String {
    let Failure { title, kind, reported, count, explanation, .. } = &all[0].failure;
    let times = if *count > 1 { format!(", {count} times") } else { String::new() };
    let mut lines = vec![title.clone(), format!("  Type: {kind}{times}")];
    lines.extend((!reported.is_empty()).then(|| format!("  It said: {reported}")));
    let is_common = |sentence: &&String| all.iter().all(|one| one.failure.explanation.contains(sentence));
    lines.extend(explanation.iter().filter(is_common).map(|sentence| format!("  {sentence}")));
    let common_command =
        all[0].failure.command.as_ref().filter(|_| all.iter().all(|one| one.failure.command == all[0].failure.command));
    lines.extend(common_command.map(|command| format!("    {command}")));
    for one in all.iter().filter(|one| !one.agents.is_empty()) {
        let own = one.failure.explanation.iter().filter(|sentence| !is_common(sentence));
        let own: Vec<String> = own
            .chain(one.failure.command.iter().filter(|_| common_command.is_none()))
            .map(|line| format!("    {line}"))
            .collect();
        let stages = listed(one.stages.iter().map(String::as_str), "and");
        let stages = if stages.is_empty() { stages } else { format!(", in {stages}") };
        let whom = format!("{}{stages}", listed(agents(one), "and"));
        lines.push(if own.is_empty() { format!("  This holds for {whom}.") } else { format!("\n  For {whom}:") });
        lines.extend(own);
    }
    lines.join("\n") + "\n"
}

pub fn text(explained: &[Explained]) -> String {
    let sections: Vec<String> = explained.chunk_by(|a, b| a.failure.title == b.failure.title).map(section).collect();
    if sections.is_empty() {
        return "These events hold no error, and the session is not waiting for an answer.\n".into();
    }
    sections.join("\n")
}

pub fn json(explained: &[Explained]) -> Value {
    let failure = |one: &Explained| {
        let failure = &one.failure;
        json!({
            "type": failure.kind,
            "title": failure.title,
            "message": failure.reported,
            "count": failure.count,
            "agents": agents(one).collect::<Value>(),
            "stages": one.stages,
            "explanation": failure.explanation,
            "lines": failure.lines.iter().map(|(file, line)| json!({ "path": &**file, "line": line })).collect::<Value>(),
            "command": failure.command,
        })
    };
    json!({ "failures": explained.iter().map(failure).collect::<Value>() })
}
