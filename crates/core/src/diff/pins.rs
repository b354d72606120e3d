//! Two versions of `mcpform.lock`. A new tool that an agent gets is a gain, and so is a hint that claims less harm.

use super::changes::{Changes, Direction, Place};
use super::side::{NEW, OLD, Side};
use super::values;
use crate::drift::{self, Drift, ListedServer, ProjectServers};
use crate::model::Access;
use crate::secrets::mask;
use crate::text::{counted, distinct, listed, shown};
use crate::tool_lock::{PinnedTools, place_of};
use crate::{FileId, Location};

/// One key of the lock file, with the server that the new version has for it.
struct Entry<'a> {
    sides: &'a [Side<'a>; 2],
    key: &'a str,
    server: &'a ListedServer<'a>,
}

pub(super) fn compare(changes: &mut Changes<'_>, sides: &[Side<'_>; 2]) {
    let pins = sides.each_ref().map(|side| side.analysis.project.pins.as_deref());
    match pins {
        [None, None] => return,
        [Some(old), Some(new)] if values::same_text(&old.document, &new.document) => return,
        _ => changes.reach_nobody(),
    }
    if let Some((new, error)) = pins[NEW].and_then(|new| Some((new, new.lock.as_ref().err()?))) {
        let place = sides[NEW].top_of(&FileId::of(&new.document));
        return changes.add(Direction::Widens, "File", format!("Cannot tell what it grants: {error}"), place);
    }
    let locks = pins.map(|pins| pins.and_then(|pins| pins.lock.as_ref().ok()));
    let (servers, unused) = (ProjectServers::of(&sides[NEW].analysis), ListedServer::default());
    for key in distinct(locks.iter().flatten().flat_map(|lock| lock.servers.keys()).map(String::as_str)) {
        let entry = Entry { sides, key, server: servers.by_key.get(key).unwrap_or(&unused) };
        match locks.map(|lock| lock?.servers.get(key)) {
            [Some(old), Some(new)] => drift::between(old, new).iter().for_each(|drift| entry.changed(changes, drift)),
            [_, Some(new)] => entry.pinned(changes, new),
            _ => entry.unpinned(changes),
        }
    }
}

impl Entry<'_> {
    fn subject(&self) -> String {
        shown(self.server.names.first().unwrap_or(&self.key))
    }

    fn place(&self, side: usize, tool: Option<&str>) -> Place {
        let pins = self.sides[side].analysis.project.pins.as_ref();
        let node = pins.and_then(|pins| place_of(&pins.document, self.key, tool));
        node.map_or_else(|| self.sides[side].top_of(&FileId::default()), |node| (side, Location::of(node)))
    }

    fn changed(&self, changes: &mut Changes<'_>, drift: &Drift<'_>) {
        let (subject, what) = (self.subject(), drift.describe());
        let place = self.place(if drift.new.is_some() { NEW } else { OLD }, Some(drift.tool));
        let descriptions = drift.old.zip(drift.new).map(|(old, new)| [&*old.description, &*new.description]);
        let lines = descriptions.map_or_default(|[old, new]| values::changed_lines(&mask(old), &mask(new)));
        let levels = self.server.agents_with(drift.tool);
        let direction = match (drift.old, drift.new) {
            _ if drift.claims_less_harm() => Direction::Widens,
            (None, _) if !levels.is_empty() => Direction::Widens,
            (_, None) if !levels.is_empty() => Direction::Narrows,
            _ => Direction::Other,
        };
        if levels.is_empty() {
            changes.reach_nobody();
            changes.add_lines(direction, &subject, format!("{what}; no agent has it on"), place.clone(), lines.clone());
        }
        for (level, agents) in levels {
            let level = if level == Access::Unknown { "a level that cannot be read" } else { level.name() };
            for agent in agents {
                changes.reach(NEW, agent.clone());
                changes.add_lines(direction, &subject, format!("{what}, at {level}"), place.clone(), lines.clone());
            }
        }
    }

    /// The tools are not new, but each counted as destructive until now.
    fn pinned(&self, changes: &mut Changes<'_>, tools: &PinnedTools) {
        let harmless = tools.0.iter().filter(|(_, tool)| !tool.hint.may_destroy()).map(|(name, _)| name.as_str());
        let granted: Vec<&str> = harmless.filter(|tool| !self.server.agents_with(tool).is_empty()).collect();
        let text = format!("Its list is now pinned, with {}", counted(tools.0.len(), "tool"));
        if granted.is_empty() {
            changes.reach_nobody();
            return changes.add(Direction::Other, &self.subject(), text, self.place(NEW, None));
        }
        let text =
            format!("{text}. Of those that are on, it calls {} harmless", listed(granted.iter().copied(), "and"));
        let agents = granted.iter().flat_map(|tool| self.server.agents_with(tool).into_values().flatten());
        for agent in distinct(agents.map(|agent| &**agent)) {
            changes.reach(NEW, agent.into());
            changes.add(Direction::Widens, &self.subject(), text.clone(), self.place(NEW, None));
        }
    }

    fn unpinned(&self, changes: &mut Changes<'_>) {
        let (direction, text) = if self.server.names.is_empty() {
            (Direction::Other, "Its list is no longer pinned, and no agent has it")
        } else {
            (Direction::Widens, "Its list is no longer pinned, so its new tools would go unseen")
        };
        changes.reach_nobody();
        changes.add(direction, &self.subject(), text.into(), self.place(OLD, None));
    }
}
