//! `mcpform.toml` names servers too, in `public` and in exceptions. Other agents may have servers of the same names.

use mcpform_yaml::{Span, Splice};

use super::{Edit, Plan};
use crate::FileId;
use crate::edit::Change;
use crate::project::Project;
use crate::settings::policy::{BUILT_IN, Exception, Target};
use crate::text::{is_invisible, listed, shown};

/// A server's name in the settings.
struct Mention<'a> {
    name: &'a str,
    span: Span,
    /// `None` for an entry of `public`.
    exception: Option<&'a Exception>,
}

impl Mention<'_> {
    fn covers(&self, agent: &FileId) -> bool {
        self.exception.is_none_or(|exception| exception.agents.is_none() || exception.files.contains(agent))
    }

    fn label(&self) -> &'static str {
        if self.exception.is_some() { "An exception in `mcpform.toml`" } else { "`public` in `mcpform.toml`" }
    }
}

/// In an exception, these would mean something else than a server's name.
fn is_plain_name(name: &str) -> bool {
    name != BUILT_IN && !name.contains("://") && !name.trim().is_empty() && !name.contains(is_invisible)
}

/// A mention follows the rename only if it then stands for the very same servers. `renamed` are the agents that change.
pub(super) fn follow(plan: &mut Plan, project: &Project, renamed: &[FileId], [old, new]: [&str; 2]) {
    let Some(configuration) = project.configuration.as_ref().filter(|_| old != new) else { return };
    let (settings, document) = (&configuration.file, &configuration.document);
    let public = settings.public.iter().map(|name| Mention { name: &name.text, span: name.span, exception: None });
    let excepted = settings.policy.exceptions.iter().filter_map(|exception| match &exception.target {
        Target::Server(name) if is_plain_name(name) => {
            Some(Mention { name, span: exception.target_span, exception: Some(exception) })
        }
        _ => None,
    });
    let mut splices = Vec::new();
    for mention in public.chain(excepted).filter(|mention| renamed.iter().any(|agent| mention.covers(agent))) {
        if mention.name == new {
            plan.left.push(format!("{} names {}, and would then hold for this server.", mention.label(), shown(new)));
        }
        if mention.name != old {
            continue;
        }
        let others = project.definitions().filter(|(id, definition)| {
            let has = |name| definition.agent.server_named(name).is_some();
            mention.covers(&id.file) && !renamed.contains(&id.file) && (has(old) || has(new))
        });
        let others: Vec<FileId> = others.map(|(id, _)| id.file).collect();
        if others.is_empty() && is_plain_name(new) {
            splices.push(Splice::new(mention.span, quoted_like(&document.text()[mention.span.range()], new)));
            continue;
        }
        let reason = match listed(others.iter().map(|file| &**file), "and") {
            nobody if nobody.is_empty() => format!("{} cannot be written there", shown(new)),
            agents => format!("a change would reach {agents}"),
        };
        let (label, line) = (mention.label(), document.lines().line(mention.span.start));
        plan.left
            .push(format!("{label}, on line {line}, still names {}, since {reason}. Mend it by hand.", shown(old)));
    }
    splices.sort_by_key(|splice| splice.span.start);
    plan.edits.extend((!splices.is_empty()).then(|| Edit::new(document, Change::Settings(splices))));
}

/// JSON's escapes are TOML's too.
fn quoted_like(written: &str, name: &str) -> String {
    if written.starts_with('\'') && !name.contains('\'') {
        format!("'{name}'")
    } else {
        serde_json::Value::from(name).to_string()
    }
}
