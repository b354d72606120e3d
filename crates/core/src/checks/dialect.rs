//! Syntax, and what `ant`'s YAML reader makes of text that other readers take in their stride.

use mcpform_yaml::{
    Format, Kind, Misreading, Node, Op, Quirk, Span, Splice, Style, double_quoted, is_dotless_exponent,
};

use super::Check;
use crate::edit::Change;
use crate::text::shown;
use crate::{Location, Rule, Severity};

pub(super) const RULES: &[&Rule] = &[&SYNTAX, &DUPLICATE_KEY, &ENCODING, &MISREAD_YAML];

pub(super) static SYNTAX: Rule = Rule {
    id: "syntax",
    explanation: "The file is not valid YAML or JSON, its front matter is not closed, an alias has no anchor, or it is past one of mcpform's limits. Only secrets are sought in such a file.",
    source: "YAML 1.2; `ant` source",
    bad: "description: Triage: the bot\n",
    good: "description: \"Triage: the bot\"\n",
    ..Rule::ERROR
}.declared();

static DUPLICATE_KEY: Rule = Rule {
    id: "duplicate-key",
    explanation: "`ant` refuses a key that stands twice in one object, in JSON too.",
    source: "goccy/go-yaml 1.18, the reader in `ant`",
    bad: "description: One\ndescription: Two\n",
    good: "description: One\n",
    ..Rule::ERROR
}
.declared();

static ENCODING: Rule = Rule {
    id: "encoding",
    explanation: "`ant` keeps a byte order mark as part of the first key, except in Markdown, and does not read UTF-16. With CRLF line ends, a block scalar gains a leading newline and keeps its carriage returns, and a quoted text that is wrapped over lines keeps its line breaks.",
    source: "goccy/go-yaml 1.18, the reader in `ant`",
    file: "agent.triage.yaml",
    bad: "\u{feff}name: Triage\nmodel: claude-opus-5\n",
    good: "name: Triage\nmodel: claude-opus-5\n",
    ..Rule::WARNING
}.declared();

static MISREAD_YAML: Rule = Rule {
    id: "misread-yaml",
    explanation: "`ant` reads this differently from other tools. It uses only the first document, lets `<<` override keys above it, drops raw tabs, and takes `1e3` as text. It applies tags such as `!!binary`, drops the spaces that end a `|-` block, and does not fold the last line of a `>` block that ends the file without a line break. Inside `{…}` it can refuse unquoted text that is wrapped over lines, and takes a `:` with no space after it for the end of a key. `.inf` and `.nan` are errors, since JSON has neither.",
    source: "goccy/go-yaml 1.18, the reader in `ant`",
    bad: "description: One\n---\ndescription: Two\n",
    good: "description: One\n",
    ..Rule::WARNING
}.declared();

pub(super) fn check(check: &mut Check<'_>) {
    let document = check.source.document;
    if check.source.files.is_utf16(document.name()) && document.root().is_some() {
        check
            .add_at(&ENCODING, Span::at(0), "The file is UTF-16")
            .help("`ant` reads only UTF-8. Save the file as UTF-8 without a byte order mark.");
    }
    if let Some(error) = document.error() {
        let help = if error.over_limit {
            "mcpform does not read such a file."
        } else {
            "Nothing else can be checked until this is mended."
        };
        check.add_at(&SYNTAX, error.span, &error.message).help(help);
        return;
    }
    let at = |span| Location { file: crate::files::FileId::of(document), span };
    for quirk in document.quirks() {
        let name = |span: &Span| shown(&document.text()[span.range()]);
        match quirk {
            Quirk::DuplicateKey { first, again } => check
                .add_at(&DUPLICATE_KEY, *again, format!("{} is written twice", name(again)))
                .help("`ant` refuses the file. Keep one.")
                .related(at(*first), "first here"),
            Quirk::SecondDocument(start) => check
                .add_at(&MISREAD_YAML, *start, "A second document starts here")
                .help("`ant` silently uses only the first. Move this one to its own file."),
            Quirk::MergeOverrides { merge, key } => check
                .add_at(&MISREAD_YAML, *merge, format!("This merge overrides {}", name(key)))
                .help("In `ant` the last one written wins, unlike in other readers. Put `<<` first.")
                .related(at(*key), "overridden"),
        };
    }
    encoding(check);
    let has_tab = document.text().contains('\t');
    for node in document.nodes() {
        number(check, node);
        if let Some(misreading) = node.misreading() {
            misread_scalar(check, node, misreading);
        }
        if has_tab {
            raw_tab(check, node);
        }
    }
}

fn encoding(check: &mut Check<'_>) {
    let document = check.source.document;
    let text = document.text();
    if text.starts_with('\u{feff}') && document.format() != Format::Markdown {
        let problem = check.add_at(&ENCODING, Span::at(3), "The file starts with a byte order mark");
        problem.help("`ant` takes it as part of the first key, or fails on it.").offer(
            "Remove it",
            true,
            Change::text(document, vec![Splice::delete(0, 3)]),
        );
    }
    if !text.contains('\r') {
        return;
    }
    let is_block = |node: &Node<'_>| matches!(node.style(), Style::Literal | Style::Folded);
    let is_quoted = |node: &Node<'_>| matches!(node.style(), Style::SingleQuoted | Style::DoubleQuoted);
    let is_misread = |node: &Node<'_>| (is_block(node) || is_quoted(node)) && node.source().contains('\r');
    if let Some(node) = document.nodes().find(is_misread) {
        let (message, help) = if is_block(&node) {
            ("This block of text has CRLF line ends", "`ant` keeps the carriage returns and adds a newline in front.")
        } else {
            (
                "This quoted text is wrapped with CRLF line ends",
                "`ant` keeps each line break, where others read a space.",
            )
        };
        let to_lf =
            |(at, _)| Splice::new(Span::new(at, at + 1), if text[at + 1..].starts_with('\n') { "" } else { "\n" });
        let problem = check.add_at(&ENCODING, Location::of(node).span, message);
        problem.help(help).offer(
            "Use LF line ends",
            true,
            Change::text(document, text.match_indices('\r').map(to_lf).collect()),
        );
    }
}

fn number<'a>(check: &mut Check<'a>, node: Node<'a>) {
    if node.style() != Style::Plain {
        return;
    }
    if node.kind() == Kind::Number && node.as_number().is_none() {
        check
            .add(&MISREAD_YAML, node, format!("{} cannot be sent as JSON", shown(node.source())))
            .severity(Severity::Error)
            .help("Write a finite number, or quote it.");
    } else if is_dotless_exponent(node.source()) && !node.is_key() {
        let dotted = node.source().parse::<f64>().ok().and_then(serde_json::Number::from_f64);
        let problem = check.add(&MISREAD_YAML, node, format!("`ant` reads {} as text", shown(node.source())));
        problem.help("A number needs a dot before its exponent. Text needs quotes.");
        // In JSON it can only have been meant as a number.
        if let Some(number) = dotted {
            problem.offer(
                "Write it with a dot",
                node.kind() == Kind::Number,
                Change::Ops(vec![Op::Set(node.path(), number.into())]),
            );
        }
    }
}

fn misread_scalar<'a>(check: &mut Check<'a>, node: Node<'a>, misreading: Misreading) {
    let (message, help) = match misreading {
        Misreading::ConvertingTag => (
            "`ant` converts this value to the type of its tag",
            "It is not sent as it is written. Remove the tag, and write the value that you mean.",
        ),
        Misreading::TrailingSpaces => (
            "This block of text ends in spaces",
            "`ant` drops them, and other readers keep them. Remove them, or put the text in double quotes.",
        ),
        Misreading::UnfoldedLastLine => (
            "This `>` block ends the file without a line break",
            "`ant` can keep the break before its last line, where others read a space. End the file with a line break.",
        ),
        Misreading::WrappedInBraces => (
            "This unquoted text is wrapped over lines inside `{…}`",
            "`ant` can refuse the file. Quote the text, or keep it on one line.",
        ),
        Misreading::ColonInBraces => (
            "This `:` inside `{…}` has no space after it",
            "`ant` reads a key and a value, and other readers one piece of text. Add a space, or quote the text.",
        ),
    };
    let problem = check.add(&MISREAD_YAML, node, message).help(help);
    match misreading {
        Misreading::TrailingSpaces if !node.is_key() => {
            problem.choice("Remove the spaces", Op::Set(node.path(), node.text().trim_end_matches(' ').into()));
        }
        // Not a respelling: the line break may stand where a comma was meant.
        Misreading::WrappedInBraces => {
            let quoted = Splice::new(node.span(), double_quoted(node.text()));
            problem.offer("Quote it", false, Change::text(node.document(), vec![quoted]));
        }
        _ => {}
    }
}

fn raw_tab<'a>(check: &mut Check<'a>, node: Node<'a>) {
    let is_misread = match node.style() {
        Style::Plain | Style::DoubleQuoted => node.source().contains('\t') && node.text().contains('\t'),
        Style::Literal | Style::Folded => node.text().starts_with('\t'),
        _ => false,
    };
    if is_misread {
        let problem = check
            .add(&MISREAD_YAML, node, "This text holds a raw tab")
            .help("`ant` drops it, or fails on it. Write `\\t` inside double quotes.");
        if matches!(node.style(), Style::Plain | Style::DoubleQuoted) {
            problem.offer(
                "Write it as `\\t`",
                true,
                Change::text(node.document(), vec![Splice::new(node.span(), double_quoted(node.text()))]),
            );
        }
    }
}
