//! Secrets that are known by their key: a credential's token fields, and header values.

use mcpform_yaml::{Document, Kind, Node, Span, Style};

use super::{Secret, is_key_like, names_a_secret, secret_part};

const HEADER: &str = "a header value";
const TOKEN: &str = "a credential";

fn is_token_key(key: &str) -> bool {
    let keys = [
        "token",
        "access_token",
        "refresh_token",
        "client_secret",
        "secret_value",
        "authorization_token",
        "authorization",
        "api_key",
        "bearer_token",
    ];
    keys.iter().any(|known| known.eq_ignore_ascii_case(key))
}

fn is_header_key(key: &str) -> bool {
    matches!(key, "headers" | "http_headers")
}

pub(super) fn find(document: &Document, found: &mut Vec<Secret>) {
    let text = document.text();
    if document.error().is_some() {
        return in_lines(text, Span::new(0, text.len()), found);
    }
    if let Some(root) = document.root() {
        in_tree(root, None, found);
    }
    // Commented-out entries and later documents are in no tree.
    let mut runs = document.comments();
    runs.dedup_by(|next, run| {
        let is_adjacent = text[run.end..next.start].trim().is_empty();
        run.end = if is_adjacent { next.end } else { run.end };
        is_adjacent
    });
    let mut guessed = Vec::new();
    runs.into_iter().for_each(|run| in_lines(text, run, &mut guessed));
    // A comment may also be prose, as in "token: see the vault".
    found.extend(guessed.into_iter().filter(|secret| !text[secret.span.range()].contains(' ')));
    if document.body_span().is_none() {
        in_lines(text, Span::new(document.data_span().end, text.len()), found);
    }
}

/// `inherited` says what every value beneath this node is.
fn in_tree(node: Node<'_>, inherited: Option<&'static str>, found: &mut Vec<Secret>) {
    if let (Some(what), Kind::Text | Kind::Number) = (inherited, node.kind()) {
        let written = node.original();
        let (text, span) = (node.document().text(), written.span());
        let value = match written.style() {
            Style::SingleQuoted | Style::DoubleQuoted => Span::new(span.start + 1, span.end - 1),
            Style::Literal | Style::Folded => {
                Span::new(span.start + written.source().find('\n').unwrap_or(span.range().len()), span.end)
            }
            _ => span,
        };
        found.extend(secret_part(text, value).map(|span| Secret { span, what }));
    }
    let mut announced = None;
    for item in node.items() {
        in_tree(item, inherited.or(announced), found);
        // In a command's arguments, a flag says what follows it.
        let flag = item.name().strip_prefix("--");
        announced = flag.filter(|flag| *flag == "header" || (is_key_like(flag) && !flag.contains('='))).map(|_| TOKEN);
        if flag.is_some() {
            in_arguments(node.document().text(), item.span(), found);
        }
    }
    for (key, value) in node.entries() {
        let is_env = || node.key().is_some_and(|key| matches!(key.name(), "env" | "environment"));
        let what = match key.name() {
            // A schema describes data, and holds none.
            "input_schema" | "output_schema" => continue,
            "name" | "description" if inherited == Some(HEADER) => None,
            _ if inherited.is_some() => inherited,
            name if is_header_key(name) => Some(HEADER),
            _ if value.kind() == Kind::Map => None,
            name if is_token_key(name) => Some(TOKEN),
            name if name.len() > 4 && value.kind() == Kind::Text && is_env() && names_a_secret(name) => Some(TOKEN),
            _ => None,
        };
        in_tree(value, what, found);
    }
}

/// The same by eye, for text that has no tree. It errs on the side of finding a secret.
fn in_lines(text: &str, region: Span, found: &mut Vec<Secret>) {
    let mut start = region.start;
    // While lines are indented beyond this column, they hold headers or a token's block scalar.
    let mut beneath: Option<(usize, &'static str)> = None;
    for line in text[region.range()].split_inclusive('\n') {
        let content = line.trim_start().trim_start_matches('#');
        let indent = content.len() - content.trim_start().len()
            + if line.trim_start().starts_with('#') { 0 } else { line.len() - content.len() };
        beneath = beneath.filter(|(column, _)| indent > *column || content.trim().is_empty());
        let line_span = Span::new(start + line.len() - content.len(), start + line.len());
        match beneath {
            Some((_, TOKEN)) => found.extend(secret_part(text, line_span).map(|span| Secret { span, what: TOKEN })),
            _ => {
                let opened = in_line(text, line_span, beneath.is_some(), found);
                beneath = beneath.or(opened.map(|what| (indent, what)));
            }
        }
        in_arguments(text, line_span, found);
        start += line.len();
    }
}

/// Returns what the lines beneath hold, if this line opens a block of secrets.
fn in_line(text: &str, line: Span, mut in_headers: bool, found: &mut Vec<Secret>) -> Option<&'static str> {
    let mut at = line.start;
    let mut opened = None;
    while let Some(colon) = text[at..line.end].find(':').map(|offset| at + offset) {
        let before = text[at..colon].trim_end().trim_end_matches(['"', '\'']);
        let key = before.rsplit(|character: char| !character.is_alphanumeric() && !"_-".contains(character)).next()?;
        at = colon + 1;
        let rest = text[at..line.end].trim_start();
        let is_empty = rest.is_empty() || rest.starts_with(['|', '>', '#']);
        if is_header_key(key) {
            (in_headers, opened) = (true, Some(HEADER));
        } else if is_token_key(key) && is_empty {
            opened = Some(TOKEN);
        } else if (in_headers || is_token_key(key) || (key.contains('_') && is_key_like(key))) && !is_empty {
            let quote = rest.chars().next().filter(|first| matches!(first, '"' | '\''));
            let value = match quote {
                Some(quote) => rest[1..].split(quote).next()?,
                None => {
                    let ends = |at: &usize| {
                        [" #", ", ", " }"].iter().any(|end| rest.as_bytes()[*at..].starts_with(end.as_bytes()))
                    };
                    rest[..(0..rest.len()).find(ends).unwrap_or(rest.len())].trim_end().trim_end_matches(',')
                }
            };
            let start = line.end - rest.len() + usize::from(quote.is_some());
            at = start + value.len();
            let what = if in_headers { HEADER } else { TOKEN };
            found.extend(secret_part(text, Span::new(start, at)).map(|span| Secret { span, what }));
        }
    }
    opened
}

/// `--api-key VALUE` in any spelling that keeps to one line.
fn in_arguments(text: &str, line: Span, found: &mut Vec<Secret>) {
    let is_separator = |character: char| character.is_whitespace() || "=,\"'[]".contains(character);
    let mut words = text[line.range()].split(is_separator).filter(|word| !word.is_empty());
    while words.any(|word| word.strip_prefix("--").is_some_and(is_key_like)) {
        let span = words
            .next()
            .map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word.len()))
            .map(|(start, length)| Span::new(start, start + length));
        found.extend(span.and_then(|span| secret_part(text, span)).map(|span| Secret { span, what: TOKEN }));
    }
}
