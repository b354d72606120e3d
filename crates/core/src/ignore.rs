//! `# mcpform: ignore RULE` silences one place: the entry on its line, or the one below it. As the last line of front
//! matter it silences the body. With `ending=XYZ` it is only about a value that ends so. None of this depends on whether the text parses.

use mcpform_yaml::{Document, Lead, Outline, OutlineEntry, Span};

pub(crate) const DIRECTIVE: &str = "mcpform: ignore";
pub(crate) const ENDING: &str = "ending=";

pub(crate) struct Ignore<'a> {
    pub comment: Span,
    pub rules: Vec<&'a str>,
    ending: &'a str,
    scope: Span,
    /// The furthest that this scope or any before it goes.
    reach: usize,
}

/// In the order of the text.
#[derive(Default)]
pub(crate) struct Ignores<'a>(Vec<Ignore<'a>>);

impl<'a> Ignores<'a> {
    pub fn of(document: &'a Document) -> Self {
        let text = document.text();
        if !text.contains('#') || !text.contains(DIRECTIVE) {
            return Self::default();
        }
        let (lines, Outline { mut entries, comments }) = (document.lines(), document.outline());
        let is_fence = |entry: &OutlineEntry| text[entry.span.range()].starts_with("---");
        entries.retain(|entry| entry.lead != Lead::Continuation || is_fence(entry));
        let is_markdown = document.format() == mcpform_yaml::Format::Markdown;
        let mut reach = 0;
        let ignore = |comment: Span| {
            let (_, rest) = text[comment.range()].split_once(DIRECTIVE)?;
            let line = lines.span(lines.line(comment.start));
            let is_alone = text[line.start..comment.start].trim().is_empty();
            let end = match entries.get(entries.partition_point(|entry| entry.span.start < line.start)) {
                below if is_alone && is_markdown && below.is_none_or(is_fence) => text.len(),
                Some(entry) if is_alone || entry.span.start < comment.start => entry.span.end.max(line.end),
                _ => line.end,
            };
            reach = reach.max(end);
            let (rest, ending) = rest.split_once(ENDING).map_or((rest, ""), |(rest, ending)| (rest, ending.trim()));
            let rules = rest.split([',', ' ', '\t']).filter(|rule| !rule.is_empty()).collect();
            Some(Ignore { comment, rules, ending, scope: Span::new(line.start, end), reach })
        };
        Self(comments.into_iter().filter_map(ignore).collect())
    }

    pub fn all(&self) -> &[Ignore<'a>] {
        &self.0
    }

    /// The comment that silences a rule anywhere in `span`.
    pub fn find(&self, rule: &str, span: Span, value: &str) -> Option<&Ignore<'a>> {
        let begun = &self.0[..self.0.partition_point(|ignore| ignore.scope.start <= span.end)];
        let mut open = begun.iter().rev().take_while(|ignore| span.start <= ignore.reach);
        open.find(|ignore| {
            span.start <= ignore.scope.end && ignore.rules.contains(&rule) && value.ends_with(ignore.ending)
        })
    }

    pub fn silences(&self, rule: &str, offset: usize) -> bool {
        self.find(rule, Span::at(offset), "").is_some()
    }
}
