//! A server's name is written in its entry and in its toolsets. Where an included file holds one of those, the name
//! changes in every agent that includes it, or their servers and toolsets would no longer find each other.

use std::collections::HashSet;

use mcpform_yaml::Path;

use super::servers::{own_toolsets, refuse_unseen_toolset, refuse_waiting_grant};
use super::{Edit, Plan, rename_in_settings};
use crate::edit::{Change, Refusal};
use crate::files::file_stem;
use crate::model::{Definition, Place};
use crate::project::Project;
use crate::{Analysis, FileId};

/// An entry's file and path, which are the same for every agent that includes it.
type Home = (FileId, Path);

fn home(definition: &Definition, place: &Place) -> Home {
    (FileId::of(definition.holder(place)), place.home.clone())
}

/// Each entry of an agent that holds this name, with the key that holds it.
fn mentions<'a>(definition: &'a Definition, name: &'a str) -> Vec<(&'a Place, &'static str)> {
    let servers = definition.agent.servers.iter().filter(|server| server.name.get() == Some(name));
    let toolsets = definition.agent.toolsets.iter().filter(|toolset| toolset.server_name() == Some(name));
    servers.map(|server| (&server.place, "name")).chain(toolsets.map(|one| (&one.place, "mcp_server_name"))).collect()
}

pub(super) fn plan(analysis: &Analysis, definition: &Definition, index: usize, new: &str) -> Result<Plan, Refusal> {
    let (project, agent, server) = (&analysis.project, &definition.agent, &definition.agent.servers[index]);
    let old = server.name.or_empty();
    refuse_unseen_toolset(definition, server)?;
    refuse_waiting_grant(agent, new)?;
    let toolsets = own_toolsets(agent, index).map(|toolset| (&toolset.place, "mcp_server_name"));
    let mut pending = vec![(definition, [(&server.place, "name")].into_iter().chain(toolsets).collect::<Vec<_>>())];
    let (mut edits, mut homes) = (Vec::new(), HashSet::new());
    let mut seen = HashSet::from([(definition.file(), &definition.path)]);
    while let Some((owner, entries)) = pending.pop() {
        for (place, key) in entries {
            let shared = home(owner, place);
            if !homes.insert(shared.clone()) {
                continue;
            }
            edits.push(Edit::new(owner.holder(place), Change::set(place.home.key(key), new)));
            let includers = project.files.get(&shared.0).map_or(&[][..], |member| &member.includers);
            if !includers.is_empty() {
                refuse_broken_user(project, &[old, file_stem(&shared.0)])?;
            }
            for other in includers.iter().filter_map(|id| project.definition(id)) {
                let entries = mentions(other, old);
                if entries.iter().any(|(place, _)| home(other, place) == shared)
                    && seen.insert((other.file(), &other.path))
                {
                    admits(other, old, new).map_err(|why| Refusal::In(other.file().to_string(), Box::new(why)))?;
                    pending.push((other, entries));
                }
            }
        }
    }
    let (mut plan, renamed) = (Plan::of(analysis, edits), Vec::from_iter(seen.into_iter().map(|(file, _)| file)));
    rename_in_settings::follow(&mut plan, project, &renamed, [old, new]);
    Ok(plan)
}

fn admits(other: &Definition, old: &str, new: &str) -> Result<(), Refusal> {
    if old != new && other.agent.server_named(new).is_some() {
        return Err(Refusal::NameTaken(new.to_owned()));
    }
    refuse_waiting_grant(&other.agent, new)?;
    other.agent.server_named(old).map_or(Ok(()), |index| refuse_unseen_toolset(other, &other.agent.servers[index]))
}

/// A file that does not parse cannot be edited, and would be left behind. It counts if it has one of these words.
pub(super) fn refuse_broken_user(project: &Project, words: &[&str]) -> Result<(), Refusal> {
    let mut broken = project.files.iter().filter(|(_, member)| member.reading.document.error().is_some());
    let has_word = |text: String| words.iter().any(|word| !word.is_empty() && text.contains(&word.to_lowercase()));
    let user = broken.find(|(_, member)| has_word(member.reading.document.text().to_lowercase()));
    user.map_or(Ok(()), |(file, _)| Err(Refusal::BrokenUser(file.to_string())))
}
