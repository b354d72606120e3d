//! mcpform's own files, `mcpform.toml` and `mcpform.lock`, and the comments that ignore a rule.

use super::dialect::SYNTAX;
use super::{Check, rules};
use crate::files::FileId;
use crate::ignore::Ignores;
use crate::project::{Configuration, Pins};
use crate::settings::{Mistake, MistakeKind};
use crate::text::{is_typo_of, listed, nearest, shown};
use crate::{Location, Problem, ReadError, Rule};

pub(super) const RULES: &[&Rule] = &[&UNKNOWN_RULE, &SETTINGS, &TOOL_LOCK];

static UNKNOWN_RULE: Rule = Rule {
    id: "unknown-rule",
    explanation: "An ignore comment names a rule that does not exist, so it silences nothing. Words after the rules' ids are free for a reason.",
    source: "mcpform",
    bad: "description: Sorts issues. # mcpform: ignore unkown-key\n",
    good: "notes: Removed on deploy. # mcpform: ignore unknown-key\n",
    ..Rule::WARNING
}.declared();

static SETTINGS: Rule = Rule {
    id: "settings",
    explanation: "`mcpform.toml` has an unknown key or rule, a value of the wrong type, or a path that matches nothing or leaves the repository. Until it is mended, `mcpform check` gives no verdict and exits with 2.",
    source: "mcpform",
    file: "mcpform.toml",
    bad: "[rules]\nfile-knd = \"off\"\n",
    good: "[rules]\nfile-kind = \"off\"\n",
    ..Rule::ERROR
}.declared();

static TOOL_LOCK: Rule = Rule {
    id: "tool-lock",
    explanation: "`mcpform.lock` cannot be read, so none of its tool lists is used. The usual cause is a merge conflict.",
    source: "mcpform",
    file: "mcpform.lock",
    bad: "{\"version\": 1, \"servers\": []}\n",
    good: "{\"version\": 1, \"servers\": {}}\n",
    ..Rule::ERROR
}.declared();

pub(crate) fn unreadable_pins(pins: &Pins) -> Option<Problem> {
    let error = pins.lock.as_ref().err()?;
    let help = match error {
        ReadError::LaterVersion => "Upgrade mcpform.",
        _ => "Take an earlier version from git, or delete the file. Then run `mcpform tools sync`.",
    };
    let location = Location { file: FileId::of(&pins.document), span: Default::default() };
    let message = format!("The pinned tools cannot be read: {error}");
    Some(Problem { help: help.into(), ..Problem::new(&TOOL_LOCK, location, message) })
}

fn closest_of<'a>(word: &str, names: impl Iterator<Item = &'a str>) -> String {
    nearest(word, names).map_or_default(|name| format!("The closest is {}. ", shown(name)))
}

fn rule_help(word: &str) -> String {
    format!("{}The manual's page of rules lists them all.", closest_of(word, rules().map(|rule| rule.id)))
}

pub(super) fn ignored_rules(check: &mut Check<'_>) {
    for ignore in Ignores::of(check.source.document).all() {
        let known = ignore.rules.iter().take_while(|word| rules().any(|rule| rule.id == **word)).count();
        let is_meant = |word: &&&str| {
            known == 0
                || (word.contains('-') && word.starts_with(char::is_alphabetic))
                || rules().any(|rule| is_typo_of(word, rule.id))
        };
        match ignore.rules.get(known).filter(is_meant) {
            Some(word) => check
                .add_at(&UNKNOWN_RULE, ignore.comment, format!("No rule is named {}", shown(word)))
                .help(rule_help(word)),
            None if known == 0 => check
                .add_at(&UNKNOWN_RULE, ignore.comment, "This comment names no rule")
                .help("Add the id of the rule to ignore."),
            None => continue,
        };
    }
}

fn worded(Mistake { at, kind }: &Mistake) -> (String, String) {
    let name = shown(&at.text);
    match kind {
        MistakeKind::Syntax(reason) => {
            (format!("This is not valid TOML: {}", crate::text::printable(reason)), String::new())
        }
        MistakeKind::Key(known) => (
            format!("There is no setting {name} here"),
            format!(
                "{}It takes {}.",
                closest_of(&at.text, known.iter().copied()),
                listed(known.iter().copied(), "and")
            ),
        ),
        MistakeKind::Type(wanted) => (format!("{name} must be {wanted}"), String::new()),
        MistakeKind::Level(levels) => (
            format!("{name} is no level"),
            format!("{}Write {}.", closest_of(&at.text, levels.iter().copied()), listed(levels.iter().copied(), "or")),
        ),
        MistakeKind::Host => (
            format!("{name} is no host"),
            "Write it in ASCII with no scheme, port or path: `mcp.example.com`, or `*.example.com`.".into(),
        ),
        MistakeKind::NoReason => {
            ("This exception has no `reason`".into(), "Say why it is needed, for whoever reviews it.".into())
        }
        MistakeKind::NoTarget => (
            "An exception needs exactly one of `server`, `host` and `unread`".into(),
            "`server` lifts the levels of its tools, and `host` admits a host. For both, write two exceptions.".into(),
        ),
        MistakeKind::Rule => (format!("No rule is named {name}"), rule_help(&at.text)),
        MistakeKind::FixedRule => {
            (format!("{name} is always an error"), "A file that cannot be read must never pass.".into())
        }
        MistakeKind::Glob => (
            format!("{name} is not a valid glob"),
            "`**` stands alone between slashes, and each `[` needs its `]`.".into(),
        ),
        MistakeKind::Outside => {
            (format!("{name} is outside the repository"), "Paths are relative to this file, and stay inside.".into())
        }
        MistakeKind::NoFile { nearest } => (
            format!("{name} matches no file"),
            nearest
                .as_ref()
                .map_or("Paths are relative to this file.".into(), |path| format!("The closest is {}.", shown(path))),
        ),
        MistakeKind::NoDeployment => {
            (format!("{name} matches no deployment"), "A deployment has an `agent` and an `environment_id`.".into())
        }
        MistakeKind::Path(fault) => (format!("{name} {fault}"), String::new()),
        MistakeKind::Unreadable(error) => (format!("{name} cannot be read: {error}"), String::new()),
    }
}

pub(crate) fn settings_problems(
    configuration: &Configuration,
    mistakes: impl Iterator<Item = Mistake>,
) -> Vec<Problem> {
    let of_rules =
        configuration.file.rules.iter().filter_map(|(id, _)| match rules().find(|rule| rule.id == id.text) {
            None => Some(Mistake::at(id, MistakeKind::Rule)),
            Some(rule) => {
                [&SYNTAX, &SETTINGS, &TOOL_LOCK].contains(&rule).then(|| Mistake::at(id, MistakeKind::FixedRule))
            }
        });
    let problem = |mistake: Mistake| {
        let (message, help) = worded(&mistake);
        let location = Location { file: FileId::of(&configuration.document), span: mistake.at.span };
        Problem { help, ..Problem::new(&SETTINGS, location, message) }
    };
    mistakes.chain(of_rules).map(problem).collect()
}
