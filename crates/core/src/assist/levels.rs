//! The level that a tool ends up with, and why.

use mcpform_yaml::Node;

use crate::grants::{Grant, Group, GroupKind};
use crate::model::{Access, Setting, Settings, Toolset};
use crate::project::DefinitionId;
use crate::text::shown;
use crate::{Analysis, Subject};

/// A few words to show after the text at `offset`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LevelHint {
    pub offset: usize,
    pub label: String,
}

/// The value that says which toolset or custom tool this is.
pub(super) fn heading<'a>(group: &Group<'a>) -> Option<Node<'a>> {
    ["mcp_server_name", "name", "type"].into_iter().find_map(|key| group.node.get(key))
}

/// Each tool that has an entry in `configs`, with its name there.
pub(super) fn configured<'a>(group: &Group<'a>) -> impl Iterator<Item = (Grant<'a>, Node<'a>)> {
    group.tools().into_iter().filter_map(|tool| Some((tool, group.entry(tool.name)?.get("name")?)))
}

fn default_label(toolset: &Toolset) -> String {
    format!("{}: {}", if toolset.configs.is_empty() { "all tools" } else { "others" }, toolset.default_access().name())
}

/// Such as "5 allow, others: off".
fn summary(group: &Group<'_>) -> String {
    let Some(toolset) = group.toolset else { return group.level_of(group.name).name().to_owned() };
    let counts = [Access::Unknown].into_iter().chain(Access::LEVELS.into_iter().rev()).filter_map(|level| {
        let count = toolset.configs.keys().filter(|tool| toolset.access(tool) == level).count();
        (count > 0).then(|| format!("{count} {}", level.name()))
    });
    counts.chain([default_label(toolset)]).collect::<Vec<_>>().join(", ")
}

fn hints_of(subject: &Subject) -> Vec<LevelHint> {
    let (definition, mut hints) = (subject.definition(), Vec::new());
    let mut add = |node: Node<'_>, label| hints.push(LevelHint { offset: node.span().end, label });
    let (grants, entries) = (subject.grants(), definition.parts().tools.entries);
    let mut custom = definition.agent.custom_tools.iter().map(|tool| tool.entry);
    for group in &grants.groups {
        let Some(index) = group.toolset.map(|toolset| toolset.entry).or_else(|| custom.next()) else { continue };
        let entry = entries[index];
        let around = entries[index.saturating_sub(1)..].iter().take(3);
        match entry.include {
            // One include may bring several.
            Some(item) if around.filter(|other| other.include == entry.include).count() > 1 => {
                add(item, format!("{} {}", shown(group.name).replace('`', ""), summary(group)));
            }
            Some(item) => add(item, summary(group)),
            None => {
                let label = group.toolset.map_or_else(|| summary(group), default_label);
                add(heading(group).unwrap_or(entry.node), label);
                for (tool, name) in configured(group) {
                    add(name, tool.level.name().to_owned());
                }
            }
        }
    }
    hints
}

/// For each toolset, tool and include of a file, in the order of its text.
pub fn level_hints(analysis: &Analysis, file: &str) -> Vec<LevelHint> {
    let subjects = (0..).map_while(|index| analysis.subject(&DefinitionId { file: file.into(), index }, None));
    let mut hints: Vec<LevelHint> = subjects.flat_map(|subject| hints_of(&subject)).collect();
    hints.sort_by_key(|hint| hint.offset);
    // An alias has the same text stand in several places.
    hints.dedup();
    hints
}

/// For one tool, or with `None` for those that have no entry. In Markdown.
pub(super) fn why(group: &Group<'_>, tool: Option<&str>) -> String {
    let level = match (tool, group.toolset) {
        (None, Some(toolset)) => toolset.default_access(),
        _ => group.level_of(tool.unwrap_or_default()),
    };
    let subject = match tool {
        None if group.kind == GroupKind::Server => "A tool with no entry, even one that the server adds later,".into(),
        None if group.toolset.is_some() => "A tool with no entry".into(),
        _ => shown(tool.unwrap_or(group.name)),
    };
    if level == Access::Unknown {
        return format!("**unknown**: {subject} has settings that cannot be read. Mend this entry's problems first.");
    }
    let verdict = format!("**{}**: {subject} would {}.", level.name(), level.effect());
    let Some(toolset) = group.toolset else { return verdict };
    let own = tool.map_or_default(|tool| toolset.own_settings(tool));
    let origin = |is_set: fn(Settings) -> bool| match (is_set(own), is_set(toolset.default)) {
        (true, _) => "its own entry",
        (false, true) => "`default_config`",
        (false, false) => "the platform's default",
    };
    let enabled = origin(|settings| settings.enabled != Setting::Unset);
    let policy = origin(|settings| settings.policy != Setting::Unset);
    match level {
        Access::Off => format!("**off**: {subject} is turned off by {enabled}."),
        _ => format!("{verdict}\n\nIt is turned on by {enabled}, and its policy comes from {policy}."),
    }
}
