//! The least that must be written for a toolset to have the outcome of a bulk choice.

use std::sync::Arc;

use mcpform_yaml::{Kind, Node, Op};
use serde_json::{Value, json};

use super::bulk::{Bulk, Choice, Outcome, Step};
use super::tools::has_only_settings;
use super::{Edit, Scope, servers};
use crate::edit::entries::{config_value, default_ops, policy_op, tool_ops, toolset_value};
use crate::edit::{Change, Refusal};
use crate::model::{Access, Setting, Settings, Text, Toolset};
use crate::tool_list::ToolList;

pub(super) fn plan(
    scope: Scope<'_>,
    server: &str,
    choice: &Choice,
    own_list: Option<&Arc<ToolList>>,
) -> Result<Vec<Edit>, Refusal> {
    let (definition, agent) = (scope.definition, &scope.definition.agent);
    if server.is_empty() {
        return Err(Refusal::NoName);
    } else if agent.servers.iter().filter(|other| other.name.get() == Some(server)).count() > 1 {
        return Err(Refusal::NameTaken(server.to_owned()));
    }
    let mut toolsets = agent.toolsets.iter().filter(|toolset| toolset.server_name() == Some(server));
    let toolset = toolsets.next();
    let outcome = choice.outcome(toolset, own_list)?;
    let Some(toolset) = toolset else {
        agent
            .server_named(server)
            .map_or(Ok(()), |at| servers::refuse_unseen_toolset(definition, &agent.servers[at]))?;
        let op = servers::append_toolset(definition, new_toolset(server, &outcome)).ok_or(Refusal::NoAgent)?;
        return Ok(vec![Edit::new(&definition.document, Change::Ops(vec![op]))]);
    };
    let document = definition.holder(&toolset.place);
    let node = document.root().and_then(|root| root.at(&toolset.place.home)).ok_or(Refusal::Gone)?;
    // A second toolset for the server would compete with this one.
    let mut edits = scope.remove(&toolsets.map(|rival| &rival.place).collect::<Vec<_>>())?;
    edits.push(Edit::new(document, Change::Ops(rewrite(toolset, node, choice.bulk, &outcome))));
    Ok(edits)
}

/// An entry under a default whose policy is `inherited`.
fn new_entry(step: &Step<'_>, inherited: Setting<Access>) -> Value {
    let policy = step.after.policy().filter(|_| inherited != Setting::Is(step.after));
    config_value(step.name, step.after != Access::Off, policy)
}

fn new_toolset(server: &str, outcome: &Outcome<'_>) -> Value {
    let mut toolset = toolset_value(server, outcome.others.after);
    let exceptions = outcome.tools.iter().filter(|step| step.after != outcome.others.after);
    let entries: Vec<Value> = exceptions.map(|step| new_entry(step, Setting::Is(Access::Ask))).collect();
    if !entries.is_empty() {
        toolset["configs"] = entries.into();
    }
    toolset
}

/// The operations, and the defaults that they leave.
fn rewrite_default(toolset: &Toolset, bulk: Bulk, level: Access) -> (Vec<Op>, Settings) {
    let (path, before) = (toolset.place.home.key("default_config"), toolset.inherited());
    // After a preset, a tool that is turned on by name asks.
    let policy = if bulk.is_preset() { Setting::Is(Access::Ask) } else { before.policy };
    let after = Settings { enabled: Setting::Is(level != Access::Off), policy };
    let mut ops = Vec::new();
    if toolset.default == Settings::UNREADABLE {
        ops.push(Op::Set(path, json!({ "enabled": level != Access::Off })));
    } else if before != after {
        ops = default_ops(toolset, level);
        if level == Access::Off && before.policy != policy {
            ops.extend(policy_op(&path, toolset.default.policy, Access::Ask));
        }
    }
    (ops, after)
}

fn rewrite(toolset: &Toolset, node: Node<'_>, bulk: Bulk, outcome: &Outcome<'_>) -> Vec<Op> {
    let (mut ops, inherited) = rewrite_default(toolset, bulk, outcome.others.after);
    let (list, entries) = (toolset.place.home.key("configs"), node.items_of("configs").collect::<Vec<_>>());
    let is_first_of_its_name = |index: &usize| {
        let name = Text::of(entries[*index].get("name"));
        name.get().and_then(|name| toolset.configs.get(name)).is_some_and(|config| config.index == *index)
    };
    let mut removed: Vec<usize> = (0..entries.len()).filter(|index| !is_first_of_its_name(index)).collect();
    let mut added = Vec::new();
    for step in &outcome.tools {
        let is_on = step.after != Access::Off;
        let Some(config) = toolset.configs.get(step.name) else {
            added.extend((step.after != inherited.access()).then(|| new_entry(step, inherited.policy)));
            continue;
        };
        let settings = config.settings.or(inherited);
        if bulk == Bulk::EverythingAsks && has_only_settings(entries[config.index]) {
            removed.push(config.index);
        } else if config.settings == Settings::UNREADABLE {
            ops.push(Op::Set(list.index(config.index), new_entry(step, inherited.policy)));
        // An entry that would only fall off with the default says so, or it would look forgotten.
        } else if settings.access() != step.after || !is_on {
            let policy = Some(step.after).filter(|level| is_on && settings.policy != Setting::Is(*level));
            ops.extend(tool_ops(toolset, step.name, is_on, policy));
        }
    }
    let is_no_list = node.given("configs").is_some_and(|configs| configs.kind() != Kind::List);
    if is_no_list || (!removed.is_empty() && removed.len() == entries.len()) {
        ops.push(if added.is_empty() { Op::Remove(list) } else { Op::Set(list, added.into()) });
    } else {
        ops.extend(removed.into_iter().map(|index| Op::Remove(list.index(index))));
        ops.extend(added.into_iter().map(|entry| Op::Append(list.clone(), entry)));
    }
    ops
}
