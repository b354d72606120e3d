//! What `show` prints: whether each server will connect, and what each tool may do.

use std::fmt::Write;

use mcpform_core::connect::{Connection, Network, Verdict};
use mcpform_core::grants::{Grant, Grants, Group, GroupKind, Named};
use mcpform_core::kind::FileKind;
use mcpform_core::model::{Access, Server};
use mcpform_core::secrets::mask;
use mcpform_core::text::{counted, listed, printable, shown};
use mcpform_core::{FileId, Subject};
use serde_json::{Value, json};

fn tools_of<'a>(grants: &Grants<'a>, kind: GroupKind) -> Vec<Grant<'a>> {
    grants.of_kind(kind).flat_map(Group::tools).collect()
}

fn names<'a>(named: &[Named<'a>]) -> Vec<&'a str> {
    named.iter().map(|named| named.name).collect()
}

fn address(server: &Server) -> Option<&str> {
    server.url.get().or(server.gateway.as_deref())
}

/// The delegates that are named and whose files are not known.
fn unknown_delegates(subject: &Subject) -> impl Iterator<Item = &str> {
    let unknown =
        subject.references().iter().filter(|delegate| delegate.wanted == FileKind::Agent && delegate.target.is_none());
    unknown.map(|delegate| delegate.written(&subject.reading.document))
}

pub fn json(lead: &Subject, delegates: &[(FileId, Subject)]) -> Value {
    let known = delegates.iter().map(|(file, delegate)| {
        let mut shown = agent_json(delegate);
        shown["path"] = json!(**file);
        shown
    });
    let (mut shown, run) = (agent_json(lead), lead.run.as_ref());
    shown["delegates"] = known.collect();
    shown["unknown_delegates"] = unknown_delegates(lead).map(mask).collect();
    shown["stage"] = json!(run.and_then(|run| run.stage.as_deref()));
    shown["deployment"] = json!(run.and_then(|run| run.deployment.as_deref()));
    shown
}

fn agent_json(subject: &Subject) -> Value {
    let grants = subject.grants();
    let levels = |tools: &[Grant<'_>]| tools.iter().map(|tool| (mask(tool.name), tool.level.name())).collect::<Value>();
    let masked = |named: &[Named<'_>]| names(named).into_iter().map(mask).collect::<Value>();
    let server = |(server, connection): (&Server, &Connection)| {
        let group = grants.of_toolset(server.toolset);
        let tools = group.map_or_default(Group::tools);
        let used =
            if let Verdict::Match { used, doubt: None, .. } = &connection.credential { Some(used) } else { None };
        let default = group.map_or(grants.is_partial.then_some(Access::Unknown), |group| group.others);
        json!({
            "name": server.name.get().map(mask),
            "url": address(server).map(mask),
            "normalized_url": mask(connection.address.normalized()),
            "credential": {
                "verdict": connection.credential.name(),
                "id": used.and_then(|used| used.credential.id.as_ref()),
                "vault_id": used.and_then(|used| used.vault_id.as_ref()),
                "expired": connection.is_expired,
                "expires_on": connection.expires_on.map(|date| date.to_string()),
                "reason": connection.credential_summary(),
            },
            "public": connection.public.is_some(),
            "network": connection.network.name(),
            "default": default.map(Access::name),
            "tools": levels(&tools),
            "hints": tools.iter().filter_map(|tool| Some((mask(tool.name), tool.hint?.name()))).collect::<Value>(),
        })
    };
    let web = grants.web.iter().map(|web| {
        (web.tool, json!({ "allowed_domains": masked(&web.allowed), "blocked_domains": masked(&web.blocked) }))
    });
    json!({
        "servers": subject.agent().servers.iter().zip(subject.connections()).map(server).collect::<Value>(),
        "built_in": levels(&tools_of(&grants, GroupKind::BuiltIn)),
        "custom": levels(&tools_of(&grants, GroupKind::Custom)),
        "memory": levels(&tools_of(&grants, GroupKind::Memory)),
        "web": web.collect::<Value>(),
        "skills": masked(&grants.skills),
        "identity": grants.identity.map(|role| mask(role.name)),
    })
}

fn row(text: &mut String, label: &str, value: &str) {
    let _ = writeln!(text, "  {label:<12}{}", printable(&mask(value)));
}

fn level_rows(text: &mut String, tools: &[Grant<'_>]) {
    let named = |tool: &Grant<'_>| match tool.hint.filter(|_| tool.level != Access::Off) {
        Some(hint) => format!("{} ({})", tool.name, hint.label()),
        None => tool.name.to_owned(),
    };
    for level in [Access::Unknown].into_iter().chain(Access::LEVELS.into_iter().rev()) {
        let names: Vec<String> = tools.iter().filter(|tool| tool.level == level).map(named).collect();
        if !names.is_empty() {
            row(text, level.name(), &names.join(", "));
        }
    }
}

/// `runs` is how many there are, of which this is the first.
pub fn text(lead: &Subject, delegates: &[(FileId, Subject)], runs: usize) -> String {
    let mut text = String::new();
    let stage = lead.run.as_ref().and_then(|run| Some(format!(" in stage {}", shown(run.stage.as_ref()?))));
    let deployment = lead.run.as_ref().and_then(|run| Some(format!(" as {} runs it", shown(run.deployment.as_ref()?))));
    if stage.is_some() || deployment.is_some() {
        let others = (runs > 1).then(|| {
            format!(" It has {}: choose one with --stage, or name its deployment.", counted(runs - 1, "other run"))
        });
        let [stage, deployment, others] = [stage, deployment, others].map(Option::unwrap_or_default);
        let _ = writeln!(text, "Shown{deployment}{stage}.{others}\n");
    }
    text += &agent_text(lead, if lead.references().is_empty() { "" } else { " of its own" });
    for (file, delegate) in delegates {
        let _ = writeln!(text, "Delegate {}\n", shown(file));
        text.extend(
            agent_text(delegate, "").lines().map(|line| format!("{}{line}\n", if line.is_empty() { "" } else { "  " })),
        );
    }
    for delegate in unknown_delegates(lead) {
        let _ =
            writeln!(text, "Delegate {}: its file is not known, so what it may do cannot be told.\n", shown(delegate));
    }
    format!("{}\n", text.trim_end())
}

fn server_text(text: &mut String, server: &Server, connection: &Connection, group: Option<&Group<'_>>) {
    // At the start of a line, `::` would make it a workflow command.
    let name = Some(server.name.or_empty()).filter(|name| name.starts_with(char::is_alphanumeric));
    let name = name.map_or_else(|| shown(server.name.or_empty()), |name| printable(&mask(name)));
    let _ = writeln!(text, "{name}  {}", printable(&mask(address(server).unwrap_or_default())));
    if !connection.is_gateway() {
        if connection.address.normalized() != server.url.or_empty() {
            row(text, "compared as", connection.address.normalized());
        }
        let (network, credential) = (connection.network, &connection.credential);
        let cure = if network == Network::Blocked { ". Add it, or set `allow_mcp_servers: true`." } else { "" };
        row(text, "network", &format!("{}: {}{cure}", network.name().replace('_', " "), network.reason()));
        row(
            text,
            "credential",
            &format!("{}. {}", credential.name().replace('_', " "), connection.credential_summary()),
        );
    }
    row(text, "default", group.and_then(|group| group.others).map_or("no toolset", Access::name));
    level_rows(text, &group.map_or_default(Group::tools));
    text.push('\n');
}

fn agent_text(subject: &Subject, qualifier: &str) -> String {
    let (grants, mut text) = (subject.grants(), String::new());
    for (server, connection) in subject.agent().servers.iter().zip(subject.connections()) {
        server_text(&mut text, server, connection, grants.of_toolset(server.toolset));
    }
    for group in
        subject.agent().toolsets_without_server().into_iter().filter_map(|index| grants.of_toolset(Some(index)))
    {
        let _ = writeln!(text, "Toolset for {}", shown(group.name));
        row(&mut text, "default", group.others.map_or("", Access::name));
        level_rows(&mut text, &group.tools());
        text.push('\n');
    }
    for (title, kind) in
        [("Built-in", GroupKind::BuiltIn), ("Memory", GroupKind::Memory), ("Custom", GroupKind::Custom)]
    {
        let tools = tools_of(&grants, kind);
        if tools.is_empty() {
            continue;
        }
        let _ = writeln!(text, "{title} tools");
        level_rows(&mut text, &tools);
        for web in grants.web.iter().filter(|_| kind == GroupKind::BuiltIn) {
            let reach = match (names(&web.allowed).join(", "), names(&web.blocked).join(", ")) {
                (allowed, _) if !allowed.is_empty() => format!("only {allowed}"),
                (_, blocked) if !blocked.is_empty() => format!("any site but {blocked}"),
                _ => "any site".to_owned(),
            };
            row(&mut text, web.tool, &reach);
        }
        text.push('\n');
    }
    for (title, named) in [("Skills", &grants.skills[..]), ("Runs as", grants.identity.as_slice())] {
        if !named.is_empty() {
            let _ = writeln!(text, "{title}  {}\n", printable(&mask(&names(named).join(", "))));
        }
    }
    if grants.is_partial && !subject.definition().includes.is_empty() {
        let _ = writeln!(text, "There may be more in {}.\n", listed(subject.definition().include_paths(), "and"));
    }
    if text.is_empty() { format!("This agent has no servers and no tools{qualifier}.\n\n") } else { text }
}
