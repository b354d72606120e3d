//! A session whose last status is `requires_action` has no error, and looks stuck.

use std::collections::HashSet;

use serde_json::Value;

use super::{Failure, server_named};
use crate::grants::{Grants, Group, GroupKind};
use crate::model::Access;
use crate::text::{distinct, listed, shown};
use crate::{FileId, Subject, records};

const PARKED: &str = "requires_action";
const MAX_CALLS: usize = 20;

#[derive(PartialEq)]
pub(super) struct Call {
    tool: String,
    server: Option<String>,
    is_custom: bool,
}

/// What an agent's files say of a call.
pub(super) struct Cause {
    /// Whether they would have it wait.
    pub fits: bool,
    place: (FileId, usize),
    sentence: String,
}

/// Empty if the calls came before the first of these events.
pub(super) fn parked(events: &[Value]) -> Option<Vec<Call>> {
    let is_status = |event: &&Value| {
        event.get("stop_reason").is_some()
            || event["type"].as_str().is_some_and(|kind| kind.starts_with("session.status"))
    };
    let reason = Some(&events.iter().rfind(is_status)?["stop_reason"]).filter(|reason| reason["type"] == PARKED)?;
    let awaited: HashSet<&str> = records::items(&reason["event_ids"]).iter().filter_map(Value::as_str).collect();
    let mut calls = Vec::new();
    for event in events.iter().filter(|event| event["id"].as_str().is_some_and(|id| awaited.contains(id))) {
        let (server, is_custom) =
            (records::text_of(&event["mcp_server_name"]), event["type"] == "agent.custom_tool_use");
        let call = records::text_of(&event["name"]).map(|tool| Call { tool, server, is_custom });
        calls.extend(call.filter(|call| calls.len() < MAX_CALLS && !calls.contains(call)));
    }
    Some(calls)
}

impl Call {
    fn group_in<'g, 'a>(&self, grants: &'g Grants<'a>) -> Option<&'g Group<'a>> {
        grants.groups.iter().find(|group| match (&self.server, group.kind) {
            (Some(server), kind) => kind == GroupKind::Server && group.name == server,
            (None, GroupKind::Server) => false,
            (None, kind) => {
                self.is_custom == (kind == GroupKind::Custom) && group.tools().iter().any(|tool| tool.name == self.tool)
            }
        })
    }

    pub fn cause_in(&self, subject: &Subject) -> Option<Cause> {
        let grants = subject.grants();
        let group = self.group_in(&grants)?;
        let entry = if self.is_custom { Some(group.node) } else { group.entry(&self.tool) };
        let [own, inherited] = [entry, group.node.given("default_config")].map(|node| node?.given("permission_policy"));
        let (level, source) =
            (group.level_of(&self.tool), if own.is_some() { "its own" } else { "its toolset's default" });
        let reason = match level {
            Access::Ask if own.or(inherited).is_none() => "asks, since it has no policy, and MCP tools then ask".into(),
            Access::Ask => format!("asks, since {source} policy is `always_ask`"),
            Access::Auto => format!("asks when the platform is unsure, since {source} policy is `auto`"),
            Access::Allow if self.is_custom => "is a custom tool, and waits for its result".into(),
            Access::Unknown => "has settings that cannot be read".to_owned(),
            Access::Allow | Access::Off => {
                format!("is at {} here, so the session may run another version", level.name())
            }
        };
        let node = match own.or(inherited).filter(|_| level != Access::Off) {
            Some(policy) => policy.get("type").unwrap_or(policy),
            None => entry.or(group.node.get("mcp_server_name")).unwrap_or(group.node),
        };
        let (file, line) = (FileId::of(node.document()), node.document().lines().line(node.span().start));
        let place = if file.is_empty() { format!("line {line}") } else { shown(&format!("{}:{line}", &*file)) };
        let fits = level != Access::Off && (level != Access::Allow || self.is_custom);
        Some(Cause { fits, place: (file, line), sentence: format!("{} {reason}: see {place}.", shown(&self.tool)) })
    }

    /// The agents of a team that may have made this call. Those that would wait on it are the likelier.
    fn causes<'a>(&self, team: &'a [Subject]) -> Vec<(&'a Subject, Cause)> {
        let mut causes: Vec<_> = team.iter().filter_map(|subject| Some((subject, self.cause_in(subject)?))).collect();
        let any_fits = causes.iter().any(|(_, cause)| cause.fits);
        causes.retain(|(_, cause)| cause.fits == any_fits);
        causes
    }
}

pub(super) fn explain(calls: &[Call], team: &[Subject]) -> Failure {
    let tools = listed(distinct(calls.iter().map(|call| call.tool.as_str())), "and");
    let awaited = if tools.is_empty() { "a tool call" } else { &tools };
    let mut explanation =
        vec![format!("Nothing has failed. It waits, with no time limit, for an answer to {awaited}.")];
    explanation.extend(calls.is_empty().then(|| "Give the earlier events too, to see which tool it is.".into()));
    let (mut lines, mut server) = (Vec::new(), None);
    for call in calls {
        let causes = call.causes(team);
        let missing = || format!("No agent here has {}, so the session may run another.", shown(&call.tool));
        explanation.extend(causes.is_empty().then(missing));
        for (subject, Cause { fits, place, sentence }) in causes {
            let named = call.server.as_ref().and_then(|name| server_named(std::slice::from_ref(subject), name));
            server = server.or(named.map(|(subject, index)| (subject.reading.id(), index)));
            lines.extend(Some(place).filter(|place| fits && !lines.contains(place)));
            explanation.extend(Some(sentence).filter(|sentence| !explanation.contains(sentence)));
        }
    }
    explanation.extend([
        "Your program must send a `user.tool_confirmation` for a tool that asks, or the result of a custom tool."
            .into(),
        "Where nobody is there to answer, turn the tool off, or allow it if it is safe to run unasked.".into(),
    ]);
    let (title, kind) = ("The session is waiting for an answer".into(), PARKED.into());
    Failure { server, title, kind, count: 1, explanation, lines, ..Failure::default() }
}
