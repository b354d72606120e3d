use mcpform_yaml::{Node, Op, Path, Span};

use crate::edit::Change;
use crate::files::FileId;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub file: FileId,
    pub span: Span,
}

impl Location {
    /// The part of a node to underline: itself if it is short, else its key or its first line.
    pub(crate) fn of(node: Node<'_>) -> Self {
        let first_line = node.source().find(['\n', '\r']);
        let span = match node.key() {
            Some(key) if first_line.is_some() || node.span().is_empty() => key.span(),
            _ => Span::new(node.span().start, first_line.map_or(node.span().end, |end| node.span().start + end)),
        };
        Self { file: FileId::of(node.document()), span }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl Severity {
    pub const ALL: [Self; 3] = [Self::Error, Self::Warning, Self::Note];

    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// Declared once, beside its check. `docs/rules.md` is made from it, and its examples run as tests.
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    /// The usual one. The explanation says when a problem gets another.
    pub severity: Severity,
    pub explanation: &'static str,
    pub source: &'static str,
    /// What the API answers, as people have reported it.
    pub api_wording: &'static [&'static str],
    pub bad: &'static str,
    pub good: &'static str,
    /// The examples' file name. For `agent.yaml`, a missing `name` and `model` are taken as read.
    pub file: &'static str,
    /// Files beside the examples. `credentials.yaml`, `environment.yaml` and `tools.txt` are given as context.
    pub with: &'static [(&'static str, &'static str)],
}

impl Rule {
    pub(crate) const ERROR: Self = Self {
        id: "",
        severity: Severity::Error,
        explanation: "",
        source: "",
        api_wording: &[],
        bad: "",
        good: "",
        file: "agent.yaml",
        with: &[],
    };
    pub(crate) const WARNING: Self = Self { severity: Severity::Warning, ..Self::ERROR };
    pub(crate) const NOTE: Self = Self { severity: Severity::Note, ..Self::ERROR };

    /// The page never shows a rule's manual, so it does not download it.
    pub(crate) const fn declared(self) -> Self {
        if cfg!(target_arch = "wasm32") { Self { id: self.id, severity: self.severity, ..Self::ERROR } } else { self }
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    /// It only respells a value or a key. `SafeFixes` says whether it may be applied in bulk.
    pub is_respelling: bool,
    /// How it widens access, if it does. Worded to follow ", which ".
    pub gain: Option<String>,
    pub change: Change,
}

impl Fix {
    /// For its button.
    pub fn label(&self) -> String {
        self.gain.as_ref().map_or_else(|| self.title.clone(), |gain| format!("{}, which {gain}", self.title))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// What is wrong. In all of a problem's texts, backticks enclose names and values.
    pub message: String,
    /// What follows from it, and what to do.
    pub help: String,
    pub location: Location,
    /// For a problem of a listing, whose text is not kept: its line, which stands in for the span.
    pub line: Option<usize>,
    /// For a problem of one vault: its name.
    pub vault: Option<String>,
    /// A second place, with its label.
    pub related: Option<(Location, &'static str)>,
    pub path: Path,
    /// Each changes the file that the problem is in.
    pub fixes: Vec<Fix>,
    /// The top-level key that could be left unchecked instead, if a deploy step rewrites it.
    pub skippable: Option<String>,
    /// It comes from how the agent is run, so a report says which runs, even if that is all of them.
    pub(crate) is_about_run: bool,
}

impl Problem {
    pub(crate) fn new(rule: &'static Rule, location: Location, message: String) -> Self {
        let severity = rule.severity;
        Self {
            rule,
            severity,
            message,
            help: String::new(),
            location,
            line: None,
            vault: None,
            related: None,
            path: Path::default(),
            fixes: Vec::new(),
            skippable: None,
            is_about_run: false,
        }
    }

    pub(crate) fn on_line(self, file: &FileId, line: usize) -> Self {
        Self { location: Location { file: file.clone(), span: Span::default() }, line: Some(line), ..self }
    }

    /// Two problems with the same identity are one. It also gives the order of a report.
    pub fn identity(&self) -> (&Location, Option<usize>, Severity, &str, &str) {
        (&self.location, self.line, self.severity, &self.message, self.rule.id)
    }

    pub(crate) fn about_run(&mut self) -> &mut Self {
        self.is_about_run = true;
        self
    }

    /// Everything in one paragraph, for formats that have one field.
    pub fn full_message(&self) -> String {
        format!("{}. {}", self.message, self.help).trim_end().to_owned()
    }

    pub(crate) fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = help.into();
        self
    }

    pub(crate) fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = severity;
        self
    }

    pub(crate) fn related(&mut self, location: Location, label: &'static str) -> &mut Self {
        self.related = Some((location, label));
        self
    }

    pub(crate) fn offer(&mut self, title: impl Into<String>, is_respelling: bool, change: Change) -> &mut Self {
        // An included file cannot be left with nothing in it.
        if change != Change::remove(Path::ROOT) {
            self.fixes.push(Fix { title: title.into(), is_respelling, gain: None, change });
        }
        self
    }

    /// Says how the fix that was just offered widens access.
    pub(crate) fn gaining(&mut self, gain: Option<impl Into<String>>) -> &mut Self {
        if let (Some(fix), Some(gain)) = (self.fixes.last_mut(), gain) {
            fix.gain = Some(gain.into());
        }
        self
    }

    pub(crate) fn respell(&mut self, title: impl Into<String>, op: Op) -> &mut Self {
        self.offer(title, true, Change::Ops(vec![op]))
    }

    pub(crate) fn choice(&mut self, title: impl Into<String>, op: Op) -> &mut Self {
        self.offer(title, false, Change::Ops(vec![op]))
    }

    /// Offers a command as a choice, if it can be carried out.
    pub(crate) fn command(
        &mut self,
        title: impl Into<String>,
        change: Result<Change, crate::edit::Refusal>,
    ) -> &mut Self {
        match change {
            Ok(change) => self.offer(title, false, change),
            Err(_) => self,
        }
    }
}

/// How many problems there are of each severity, in the order of `Severity::ALL`.
pub fn tally<'a>(problems: impl IntoIterator<Item = &'a Problem>) -> [usize; 3] {
    problems.into_iter().fold([0; 3], |mut counts, problem| {
        counts[problem.severity as usize] += 1;
        counts
    })
}
