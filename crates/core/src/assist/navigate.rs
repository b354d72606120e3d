//! Where a name or a path leads, what else uses it, and the renaming of a server.

use std::sync::Arc;

use mcpform_yaml::{Document, Node, Span};

use super::Spot;
use crate::commands::{Command, Name, Plan, ServerChange};
use crate::edit::Refusal;
use crate::grants::ToolLists;
use crate::model::{Definition, Text};
use crate::project::{DefinitionId, Project};
use crate::{FileId, Location, usage};

/// Each include and reference of a definition, with a file that it leads to.
fn links<'a>(project: &'a Project, id: &DefinitionId) -> Vec<(Node<'a>, &'a Arc<Document>)> {
    let reading = &project.files[&id.file].reading;
    let includes = reading.definitions[id.index].includes.iter();
    let included = includes.flat_map(|include| include.files.iter().map(|file| (include.item, file)));
    let referred = reading.references[id.index].iter().filter_map(|one| Some((one.written, one.target.as_ref()?)));
    included.chain(referred).map(|(node, file)| (reading.document.node(node), file)).collect()
}

/// Where a server of this name is declared, and where its toolsets name it.
fn mentions<'a>(definition: &'a Definition, name: &str) -> [Vec<Node<'a>>; 2] {
    let parts = definition.parts();
    [(parts.servers, "name"), (parts.tools, "mcp_server_name")].map(|(list, key)| {
        let nodes = list.entries.iter().filter_map(|entry| entry.node.get(key));
        nodes.filter(|node| Text::of(Some(*node)).get() == Some(name)).collect()
    })
}

fn located<'a>(nodes: impl IntoIterator<Item = Node<'a>>) -> Vec<Location> {
    let mut locations: Vec<Location> = nodes.into_iter().map(Location::of).collect();
    locations.sort();
    locations.dedup();
    locations
}

impl<'a> Spot<'a> {
    fn definitions_of(self, ids: &[DefinitionId]) -> impl Iterator<Item = &'a Definition> {
        ids.iter().filter_map(move |id| self.analysis.project.definition(id))
    }

    /// The name here, if it is a server's, in its own entry or in a toolset.
    pub fn server_name(self) -> Option<(Span, String)> {
        let word = self.word()?;
        let Text::Is(name) = Text::of(Some(word)) else { return None };
        let is_mentioned = |owner| mentions(owner, &name).concat().contains(&word);
        self.definitions_of(&self.owners()).any(is_mentioned).then_some((word.span(), name))
    }

    fn linked_files(self) -> Vec<FileId> {
        let (word, links) = (self.word(), links(&self.analysis.project, &self.own()));
        links.into_iter().filter(|(node, _)| Some(*node) == word).map(|(_, file)| FileId::of(file)).collect()
    }

    /// The server that a toolset names, or the files that an include or a reference leads to.
    pub fn definitions(self) -> Vec<Location> {
        match self.server_name() {
            Some((_, name)) => {
                located(self.definitions_of(&self.owners()).flat_map(|owner| mentions(owner, &name)[0].clone()))
            }
            None => self.linked_files().into_iter().map(|file| Location { file, span: Span::default() }).collect(),
        }
    }

    /// On a server's name, its toolsets. On a URL, the servers at it. On a path, all that lead to the same file, and
    /// anywhere else all that lead to this one.
    pub fn references(self, with_declaration: bool) -> Vec<Location> {
        let project = &self.analysis.project;
        if let Some((_, name)) = self.server_name() {
            let mut users = self.owners();
            for declared in self.definitions() {
                users.extend(project.files.get(&declared.file).into_iter().flat_map(|file| file.includers.clone()));
            }
            let lists = self.definitions_of(&users).map(|user| mentions(user, &name));
            return located(lists.flat_map(|lists| lists[usize::from(!with_declaration)..].concat()));
        } else if let Some(servers) = self.servers_at_url() {
            return servers;
        }
        let mut files = self.linked_files();
        files.extend(files.is_empty().then(|| FileId::of(self.document)));
        let all = project.definitions().flat_map(|(id, _)| links(project, &id));
        located(all.filter(|(_, file)| files.contains(&FileId::of(file))).map(|(node, _)| node))
    }

    fn servers_at_url(self) -> Option<Vec<Location>> {
        let (word, own) = (self.word()?, self.analysis.subject(&self.own(), None)?);
        own.grants().servers.iter().find(|server| server.node == word)?;
        let (address, mut found) = (word.as_str()?.into(), vec![word]);
        let agents: Vec<_> = self.analysis.runs().iter().flat_map(|run| usage::team(self.analysis, run)).collect();
        for agent in &agents {
            let entries = usage::servers(agent).zip(agent.definition().parts().servers.entries);
            let at_it = entries.filter(|((server, connection), _)| usage::is_at(&address, server, connection));
            found.extend(at_it.filter_map(|(_, entry)| entry.node.get("url")));
        }
        Some(located(found))
    }

    /// Renames the server that is named here, in every file that must agree on its name.
    pub fn rename(self, new: &str) -> Result<Plan, Refusal> {
        let (span, old) = self.server_name().ok_or(Refusal::NoServerHere)?;
        let new = Some(new.trim()).filter(|new| !new.is_empty()).ok_or(Refusal::NoName)?;
        let here = Location { file: FileId::of(self.document), span };
        let server_of = |owner: &'a Definition| {
            // Of two namesakes, it is the one that is written here.
            let [servers, _] = mentions(owner, &old);
            let turn = servers.iter().position(|name| Location::of(*name) == here).unwrap_or(0);
            (!servers.is_empty()).then(|| (owner, Name { text: old.clone(), turn }))
        };
        let (owner, name) = self.definitions_of(&self.owners()).find_map(server_of).ok_or(Refusal::NoServerHere)?;
        let command = Command::Server(name, ServerChange::Rename(new.to_owned()));
        command.check_final(owner)?;
        command.plan(owner, &ToolLists::new(), self.analysis)
    }
}
