//! The model, skills, and the agents that this one delegates to.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use mcpform_yaml::{Document, Node, Op};
use serde_json::json;

use super::tool_names::DUPLICATE_TOOL;
use super::{Check, repeats, shapes};
use crate::files::{self, FileId};
use crate::kind::FileKind;
use crate::model::Access;
use crate::placeholders::is_templated;
use crate::project::{Reading, Reference, rosters};
use crate::shape::agent::MODELS;
use crate::text::shown;
use crate::{Location, Rule};

pub(super) const RULES: &[&Rule] = &[&UNKNOWN_MODEL, &SKILLS_NEED_READ, &MANY_SKILLS, &ROSTER, &DELEGATES_BY_DEFAULT];

static UNKNOWN_MODEL: Rule = Rule {
    id: "unknown-model",
    explanation: "The model id is an open string, so one that mcpform does not know may be new, retired or misspelt.",
    source: "Python SDK",
    bad: "model: claude-opsu-5\n",
    good: "model: claude-opus-5\n",
    ..Rule::NOTE
}
.declared();

static SKILLS_NEED_READ: Rule = Rule {
    id: "skills-need-read",
    explanation: "Skills are loaded with the built-in `read` tool. Without it the agent is saved, and its sessions are reportedly refused.",
    source: "Sessions docs",
    bad: "skills:\n  - { type: anthropic, skill_id: xlsx }\n",
    good: "skills:\n  - { type: anthropic, skill_id: xlsx }\ntools:\n  - type: agent_toolset_20260401\n",
    ..Rule::WARNING
}.declared();

static MANY_SKILLS: Rule = Rule {
    id: "many-skills",
    explanation: "An earlier specification allowed 20 skills for an agent. Current documents give only 500 for a session.",
    source: "Skills docs",
    bad: "tools:\n  - type: agent_toolset_20260401\nskills:\n{21 times}  - { type: custom, skill_id: skill_{n} }\n",
    good: "tools:\n  - type: agent_toolset_20260401\nskills:\n{20 times}  - { type: custom, skill_id: skill_{n} }\n",
    ..Rule::NOTE
}.declared();

static ROSTER: Rule = Rule {
    id: "roster",
    explanation: "Delegates are distinct, with one `self` and one advisor at most. A delegate has no `multiagent` of its own, and the same `inference_geo`. With inline agents off, `predefined_agents` is not empty.",
    source: "Multiagent docs; Python SDK",
    bad: "multiagent:\n  type: coordinator\n  agents: [{ type: self }, { type: self }]\n",
    good: "multiagent:\n  type: coordinator\n  agents: [{ type: self }]\n",
    ..Rule::ERROR
}.declared();

static DELEGATES_BY_DEFAULT: Rule = Rule {
    id: "delegates-by-default",
    explanation: "`multiagent_20261001` turns on subagents, workflows and inline agents unless told otherwise. Inline agents use this agent's servers and tools.",
    source: "Multiagent docs",
    bad: "multiagent:\n  type: multiagent_20261001\n",
    good: "multiagent:\n  type: multiagent_20261001\n  subagents: { type: enabled, inline_agents: { type: enabled } }\n  workflows: { type: disabled }\n",
    ..Rule::NOTE
}.declared();

pub(super) fn check(check: &mut Check<'_>) {
    let Some(root) = check.definition.root().filter(|_| check.kind.lists_parts()) else { return };
    model(check, root);
    skills(check, root);
    let Some(multiagent) = root.given("multiagent") else { return };
    for entries in rosters(root) {
        roster(check, entries);
    }
    for reference in check.references {
        delegate(check, root, reference);
    }
    if multiagent.text_of("type") != Some("multiagent_20261001") {
        return;
    }
    let mut implied = Vec::new();
    for key in ["subagents", "workflows"] {
        let group = multiagent.given(key);
        let inline = group.and_then(|group| group.given("inline_agents"));
        let listed: Vec<_> = group.into_iter().flat_map(|group| group.items_of("predefined_agents")).collect();
        if inline.is_none() && group.is_none_or(|group| group.text_of("type") == Some("enabled")) {
            implied.push(key);
        }
        if let Some(inline) = inline.filter(|inline| inline.text_of("type") == Some("disabled") && listed.is_empty()) {
            check
                .add(&ROSTER, inline, format!("`{key}` has no agent to use"))
                .help("With inline agents off, the API needs `predefined_agents`.");
        }
    }
    if !implied.is_empty() {
        let message = format!("Inline agents are on by default in {}", crate::text::listed(implied, "and"));
        check
            .add(&DELEGATES_BY_DEFAULT, multiagent.get("type").unwrap_or(multiagent), message)
            .help("They use this agent's servers and tools. Write `type: disabled` where you do not want that.");
    }
}

fn model<'a>(check: &mut Check<'a>, root: Node<'a>) {
    let Some(id) = root.get("model").map(|model| model.get("id").unwrap_or(model)) else { return };
    if id.text().trim().is_empty() || is_templated(id.text()) {
        return;
    }
    if check.definition.is_bedrock {
        if !id.text().contains(".anthropic.") || id.text().starts_with("arn:") {
            check
                .add(&shapes::WRONG_VALUE, id, format!("{} is not the id of an inference profile", shown(id.text())))
                .help("This agent is for Bedrock, which takes one such as `us.anthropic.claude-sonnet-5-5`.");
        }
    } else if !MODELS.contains(&id.text()) {
        let distance = |known: &&&str| strsim::osa_distance(&id.text().chars().take(64).collect::<String>(), known);
        let closest = MODELS.iter().min_by_key(distance).filter(|known| distance(known) <= 2);
        let problem = check
            .add(&UNKNOWN_MODEL, id, format!("{} is not a model that mcpform knows", shown(id.text())))
            .help("It may be new, retired or misspelt.");
        if let Some(known) = closest {
            problem.choice(format!("Change to `{known}`"), Op::Set(id.path(), json!(known)));
        }
    }
}

fn skills<'a>(check: &mut Check<'a>, root: Node<'a>) {
    let Some((skills, key)) = root
        .get("skills")
        .and_then(|skills| Some((skills, skills.key()?)))
        .filter(|(skills, _)| skills.items().len() > 0)
    else {
        return;
    };
    for (again, first) in repeats(skills.items().filter_map(|skill| skill.get("skill_id")).map(|id| (id.source(), id)))
    {
        let first = Location::of(first);
        check
            .add(&DUPLICATE_TOOL, again, format!("The skill {} is listed twice", shown(again.text())))
            .help("The API refuses it.")
            .related(first, "first here");
    }
    let can_read = check.agent.built_in().is_some_and(|toolset| toolset.access("read") != Access::Off);
    if !can_read && !check.agent.has_unread_tools && !check.settings.skips("tools") {
        let level = check.agent.built_in().map_or(Access::Allow, |toolset| toolset.access_when_on("read"));
        let change = crate::edit::entries::enable_read(check.agent, &check.definition.path);
        check
            .add(&SKILLS_NEED_READ, key, "Skills need the built-in `read` tool, which is off")
            .help("The agent is saved, but its sessions are refused.")
            .command("Turn `read` on", change)
            .gaining(Some(format!("lets it {}", level.effect())));
    }
    if skills.items().len() > 20 {
        check
            .add(&MANY_SKILLS, key, format!("There are {} skills", skills.items().len()))
            .help("Cannot tell whether an agent takes more than 20. A session takes 500.");
    }
}

fn roster<'a>(check: &mut Check<'a>, entries: Node<'a>) {
    let identity = |entry: Node<'a>| {
        let reference = check.references.iter().find(|reference| reference.entry == entry.id());
        match (reference.and_then(|reference| reference.target.as_ref()), files::path_reference(entry)) {
            (Some(file), _) => Some(file.name().to_string()),
            (_, Some(path)) => Some(check.source.resolve(path.text())),
            _ => entry
                .as_str()
                .or(entry.text_of("id"))
                .or(entry.text_of("type").filter(|kind| *kind != "agent"))
                .map(str::to_owned),
        }
    };
    for (again, first) in repeats(entries.items().take(1_024).filter_map(|entry| Some((identity(entry)?, entry)))) {
        check
            .add(&ROSTER, again, "This delegate is listed twice")
            .help("The API refuses it.")
            .related(Location::of(first), "first here")
            .choice("Remove this one", Op::Remove(again.path()));
    }
}

fn delegate<'a>(check: &mut Check<'a>, root: Node<'a>, reference: &Reference) {
    let Some(file) = &reference.target else { return };
    let Some(delegate) = file.root() else { return };
    let (entry, written) = (root.document().node(reference.entry), reference.written(root.document()));
    let name = shown(if files::is_glob(written) { file.name() } else { written });
    let geo = |agent: Node<'_>| agent.get("model").and_then(|model| model.text_of("inference_geo")).map(str::to_owned);
    if delegate.given("multiagent").is_some() {
        let message = match way_back(check, file) {
            // Every file of a cycle finds it, and the first by name reports it.
            Some(cycle) if cycle.iter().any(|other| **other < *check.source.path()) => return,
            Some(cycle) => {
                let names = crate::text::listed(cycle.iter().map(|path| files::file_name(path)), "and");
                format!("Delegation goes in a cycle: through {names}, it leads back to this file")
            }
            None => format!("{name} has a `multiagent` of its own"),
        };
        check.add(&ROSTER, entry, message).help("Delegation goes one level deep, so the API refuses it.");
    } else if geo(delegate) != geo(root) {
        let problem = check.add(&ROSTER, entry, format!("{name} has another `inference_geo`"));
        match geo(delegate).and(geo(root)) {
            Some(_) => problem.help("The API needs the same one for every delegate."),
            None => problem
                .severity(crate::Severity::Note)
                .help("Only one of the two sets it. Cannot tell whether the other's default is the same."),
        };
    }
}

/// The files through which a delegate delegates back to the file that is being checked, if it does.
fn way_back(check: &Check<'_>, delegate: &Arc<Document>) -> Option<Vec<FileId>> {
    const MAX_VISITS: usize = 64;
    let mut pending = VecDeque::from([(delegate.clone(), vec![FileId::of(delegate)])]);
    let mut seen = HashSet::from([FileId::of(delegate)]);
    for _ in 0..MAX_VISITS {
        let (document, way) = pending.pop_front()?;
        let reading = Reading::of(document, check.source.files, check.reading.lock.clone());
        for next in reading.targets(0, FileKind::Agent) {
            if &**next.name() == check.source.path() {
                return Some(way);
            } else if seen.insert(FileId::of(next)) {
                pending.push_back((next.clone(), [&way[..], &[FileId::of(next)]].concat()));
            }
        }
    }
    None
}
