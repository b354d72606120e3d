//! Choices that set a whole toolset at once, and what each would do to every tool.

use std::collections::HashSet;
use std::sync::Arc;

use crate::edit::Refusal;
use crate::known_tools::KnownTools;
use crate::model::{Access, Toolset};
use crate::text::counted;
use crate::tool_list::{Hint, ToolList};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bulk {
    ReadOnly,
    ReadsRun,
    EverythingAsks,
    Freeze,
    DestructiveOff,
}

impl Bulk {
    /// These give the listed tools the same levels, whatever they had.
    pub const PRESETS: [Self; 3] = [Self::ReadOnly, Self::ReadsRun, Self::EverythingAsks];
    /// These keep each tool's level or turn it off.
    pub const TIGHTENINGS: [Self; 2] = [Self::Freeze, Self::DestructiveOff];

    pub fn is_preset(self) -> bool {
        Self::PRESETS.contains(&self)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::ReadOnly => "Read only",
            Self::ReadsRun => "Reads run, writes ask",
            Self::EverythingAsks => "Everything asks",
            Self::Freeze => "Freeze today's tools as an allowlist",
            Self::DestructiveOff => "Turn destructive tools off",
        }
    }

    /// `hint` is `None` for a name that the list lacks. A tool that the server may not offer is never turned on.
    fn level(self, before: Access, hint: Option<Hint>, is_offered: bool) -> Access {
        match self {
            Self::EverythingAsks => Access::Ask,
            Self::DestructiveOff if hint.is_some_and(Hint::may_destroy) => Access::Off,
            Self::DestructiveOff | Self::Freeze => before,
            _ if !is_offered && matches!(before, Access::Off | Access::Unknown) => Access::Off,
            _ if hint == Some(Hint::ReadOnly) => Access::Allow,
            Self::ReadsRun => Access::Ask,
            Self::ReadOnly => Access::Off,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub bulk: Bulk,
    /// Used only by a preset, and only where the server's own list is not at hand. The other choices speak of today's tools.
    pub known: Option<Arc<KnownTools>>,
}

/// What happens to one tool.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step<'a> {
    pub name: &'a str,
    pub hint: Option<Hint>,
    pub before: Access,
    pub after: Access,
}

impl Step<'_> {
    /// What could not be read may have been off.
    fn is_gain(&self) -> bool {
        self.after > self.before || (self.before == Access::Unknown && self.after != Access::Off)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome<'a> {
    /// The listed tools, then the other names that have an entry.
    pub tools: Vec<Step<'a>>,
    /// All the rest, such as the tools that the server adds later.
    pub others: Step<'a>,
}

impl Choice {
    /// A server with no toolset has every tool off.
    pub fn outcome<'a>(
        &'a self,
        toolset: Option<&'a Toolset>,
        own_list: Option<&'a Arc<ToolList>>,
    ) -> Result<Outcome<'a>, Refusal> {
        let (bulk, known) = (self.bulk, self.known.as_deref().filter(|_| own_list.is_none() && self.bulk.is_preset()));
        let listed = match own_list.or(known.map(|known| &known.list)) {
            Some(list) => &list.tools[..],
            None if bulk == Bulk::EverythingAsks => &[],
            None => return Err(Refusal::NoToolList),
        };
        let configured = toolset.map_or_default(Toolset::configured);
        let step = |name, hint, is_offered| {
            let before = toolset.map_or(Access::Off, |toolset| toolset.access(name));
            Step { name, hint, before, after: bulk.level(before, hint, is_offered) }
        };
        let (mut tools, mut seen) = (Vec::new(), HashSet::new());
        for tool in listed {
            let is_offered = !known.is_some_and(|known| known.is_optional(&tool.name));
            if is_offered || configured.contains(&tool.name.as_str()) {
                seen.insert(tool.name.as_str());
                tools.push(step(&tool.name, Some(tool.hint), is_offered));
            }
        }
        tools.extend(configured.iter().filter(|name| !seen.contains(**name)).map(|name| step(name, None, false)));
        let before = toolset.map_or(Access::Off, Toolset::default_access);
        let after = match bulk {
            Bulk::EverythingAsks => Access::Ask,
            Bulk::DestructiveOff => before,
            _ => Access::Off,
        };
        if !bulk.is_preset() && tools.iter().map(|tool| tool.before).fold(before, Access::max) == Access::Unknown {
            return Err(Refusal::UnreadableToolset);
        }
        if bulk == Bulk::ReadOnly && tools.iter().all(|tool| tool.after == Access::Off) {
            return Err(Refusal::NoReadOnlyTool);
        }
        Ok(Outcome { tools, others: Step { name: "", hint: None, before, after } })
    }
}

impl Outcome<'_> {
    pub fn changes_nothing(&self) -> bool {
        self.tools.iter().chain([&self.others]).all(|step| step.before == step.after)
    }

    /// The names that end at a level. Those that change come first, and among them the destructive ones.
    pub fn at(&self, level: Access) -> Vec<&str> {
        let mut steps: Vec<_> = self.tools.iter().filter(|step| step.after == level).collect();
        steps.sort_by_key(|step| (step.before == step.after, step.hint != Some(Hint::Destructive)));
        steps.into_iter().map(|step| step.name).collect()
    }

    /// Sentences on how it widens access, if it does.
    pub fn gain(&self) -> Option<String> {
        let gains = |level| self.tools.iter().filter(move |step| step.is_gain() && step.after == level);
        let mut sentences = Vec::new();
        if let count @ 1.. = gains(Access::Allow).count() {
            sentences.push(format!("This lets {} run unasked.", counted(count, "more read-only tool")));
        }
        if let count @ 1.. = gains(Access::Ask).count() {
            let risky = gains(Access::Ask).filter(|step| step.hint.is_none_or(Hint::may_destroy)).count();
            let risk = match risky {
                0 => String::new(),
                _ if risky == count => ", which may be destructive".to_owned(),
                _ => format!(", of which {risky} may be destructive"),
            };
            sentences.push(format!("This turns on {}{risk}.", counted(count, "tool")));
        }
        sentences.extend(self.others.is_gain().then(|| "Tools that are not named would be on.".to_owned()));
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }
}
