//! Reads the `[policy]` table of `mcpform.toml`.

use mcpform_yaml::Span;

use super::file::{Reader, Value, entries};
use super::policy::{Exception, Limit, Policy, Target};
use super::{MistakeKind, Written};
use crate::model::{Access, built_in_tools};
use crate::shape::bedrock::MEMORY_CONFIG;
use crate::text::is_made_of;

const LEVELS: &[&str] = &["off", "ask", "auto", "allow"];

impl Reader {
    pub(super) fn policy(&mut self, key: &Written, value: &Value<'_>) -> Policy {
        const KEYS: &[&str] = &["hosts", "new-tools", "writes", "destructive", "built-in", "exceptions"];
        let mut policy = Policy::default();
        for (key, value) in self.expect(value.get_ref().as_table(), key, "a table").into_iter().flat_map(entries) {
            match key.text.as_str() {
                "hosts" => policy.hosts = Some(self.list(&key, value).into_iter().map(|one| self.host(one)).collect()),
                "new-tools" => policy.new_tools = self.limit(key, value),
                "writes" => policy.writes = self.limit(key, value),
                "destructive" => policy.destructive = self.limit(key, value),
                "built-in" => policy.built_in = self.each(&key, value, Self::built_in),
                "exceptions" => {
                    let all = self.expect(value.get_ref().as_array(), &key, "written as `[[policy.exceptions]]`");
                    policy.exceptions = all.into_iter().flatten().filter_map(|one| self.exception(&key, one)).collect();
                }
                _ => self.fail(&key, MistakeKind::Key(KEYS.into())),
            }
        }
        policy
    }

    fn host(&mut self, mut host: Written) -> Written {
        let name = host.text.trim_prefix("*.");
        if host.text.starts_with("arn:") {
            return host;
        } else if name.is_empty() || !(is_made_of(name, b".-_") || (name.starts_with('[') && name.ends_with(']'))) {
            self.fail(&host, MistakeKind::Host);
        }
        host.text = host.text.trim_end_matches('.').to_ascii_lowercase();
        host
    }

    fn limit(&mut self, key: Written, value: &Value<'_>) -> Option<Limit> {
        let level = self.text(&key, value)?;
        let highest = Access::LEVELS.into_iter().find(|known| known.name() == level.text);
        if highest.is_none() {
            self.fail(&level, MistakeKind::Level(LEVELS));
        }
        Some(Limit { key, highest: highest? })
    }

    fn built_in(&mut self, tool: Written, value: &Value<'_>) -> Option<Limit> {
        let known = [built_in_tools(), MEMORY_CONFIG.words()].concat();
        if !known.contains(&tool.text.as_str()) {
            self.fail(&tool, MistakeKind::Key(known));
        }
        self.limit(tool, value)
    }

    fn exception(&mut self, key: &Written, value: &Value<'_>) -> Option<Exception> {
        const KEYS: &[&str] = &["agents", "server", "host", "unread", "tools", "reason"];
        let table = self.expect(value.get_ref().as_table(), key, "written as `[[policy.exceptions]]`")?;
        let whole = Written { text: key.text.clone(), span: Span::new(value.span().start, value.span().end) };
        let (mut agents, mut tools, mut targets, mut reason) = (None, None, Vec::new(), String::new());
        let earlier_mistakes = self.mistakes.len();
        for (key, value) in entries(table) {
            match key.text.as_str() {
                "agents" => agents = Some(self.list(&key, value)),
                "tools" => tools = Some(self.list(&key, value)),
                "server" => targets.extend(self.text(&key, value).map(|name| (name.span, Target::Server(name.text)))),
                "host" => {
                    targets.extend(self.text(&key, value).map(|host| (host.span, Target::Host(self.host(host).text))))
                }
                "unread" => {
                    targets.extend(self.text(&key, value).map(|written| (written.span, Target::Unread(written.text))))
                }
                "reason" => reason = self.text(&key, value).map_or(reason, |text| text.text.trim().to_owned()),
                _ => self.fail(&key, MistakeKind::Key(KEYS.into())),
            }
        }
        match targets.pop() {
            _ if self.mistakes.len() > earlier_mistakes => {}
            _ if reason.is_empty() => self.fail(&whole, MistakeKind::NoReason),
            Some((target_span, target)) if targets.is_empty() => {
                return Some(Exception {
                    span: whole.span,
                    agents,
                    files: Default::default(),
                    target,
                    target_span,
                    tools,
                    reason,
                });
            }
            _ => self.fail(&whole, MistakeKind::NoTarget),
        }
        None
    }
}
