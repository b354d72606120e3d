//! How `enabled` and `permission_policy` inherit, and the one result that people see.

use mcpform_yaml::{Kind, Node};
use serde_json::{Value, json};

/// Ordered from the least that a tool may do to the most. What cannot be told counts as the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Off,
    Ask,
    Auto,
    Allow,
    Unknown,
}

const POLICIES: [(&str, Access); 3] =
    [("always_ask", Access::Ask), ("auto", Access::Auto), ("always_allow", Access::Allow)];

impl Access {
    pub const LEVELS: [Self; 4] = [Self::Off, Self::Ask, Self::Auto, Self::Allow];

    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Ask => "ask",
            Self::Auto => "auto",
            Self::Allow => "allow",
            Self::Unknown => "unknown",
        }
    }

    /// Worded to follow "the tool would ".
    pub fn effect(self) -> &'static str {
        match self {
            Self::Off => "be off",
            Self::Ask => "run after asking",
            Self::Auto => "run unasked if the platform agrees",
            Self::Allow | Self::Unknown => "run unasked",
        }
    }

    /// The `permission_policy` that gives this level.
    pub(crate) fn policy(self) -> Option<Value> {
        POLICIES.iter().find(|(_, level)| *level == self).map(|(name, _)| json!({ "type": name }))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Setting<T> {
    #[default]
    Unset,
    Is(T),
    /// Of the wrong type, or written twice.
    Unreadable,
}

impl<T> Setting<T> {
    fn read<'a>(node: Option<Node<'a>>, value: impl Fn(Node<'a>) -> Option<T>) -> Self {
        match node {
            Some(node) if node.is_duplicated() => Self::Unreadable,
            Some(node) if !node.is_null() => value(node).map_or(Self::Unreadable, Self::Is),
            _ => Self::Unset,
        }
    }

    fn or(self, fallback: Self) -> Self {
        if matches!(self, Self::Unset) { fallback } else { self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub enabled: Setting<bool>,
    pub policy: Setting<Access>,
}

impl Settings {
    pub(crate) const UNREADABLE: Self = Self { enabled: Setting::Unreadable, policy: Setting::Unreadable };

    pub(crate) const fn fallback(policy: Access) -> Self {
        Self { enabled: Setting::Is(true), policy: Setting::Is(policy) }
    }

    pub(crate) fn read(node: Node<'_>) -> Self {
        if node.kind() != Kind::Map || node.is_duplicated() {
            return Self::UNREADABLE;
        }
        let policy = |policy: Node<'_>| {
            let name = policy.get("type").filter(|name| !name.is_duplicated())?.as_str()?;
            POLICIES.iter().find(|(known, _)| *known == name).map(|(_, level)| *level)
        };
        Self {
            enabled: Setting::read(node.get("enabled"), Node::as_bool),
            policy: Setting::read(node.get("permission_policy"), policy),
        }
    }

    /// Each of the two inherits by itself.
    pub fn or(self, fallback: Self) -> Self {
        Self { enabled: self.enabled.or(fallback.enabled), policy: self.policy.or(fallback.policy) }
    }

    pub fn access(self) -> Access {
        match (self.enabled, self.policy) {
            (Setting::Is(false), _) => Access::Off,
            (Setting::Is(true), Setting::Is(policy)) => policy,
            _ => Access::Unknown,
        }
    }

    /// Whether these settings alone decide the result.
    pub fn is_pinned(self) -> bool {
        self.access() != Access::Unknown
    }
}
