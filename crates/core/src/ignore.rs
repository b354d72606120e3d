//! `# mcpform: ignore RULE` silences one place: the entry on its line, or the one below it.

use mcpform_yaml::{Document, Kind, Node, Span};

use crate::Problem;
use crate::checks::connections::NO_CREDENTIAL;
use crate::model::Server;

pub(crate) const DIRECTIVE: &str = "mcpform: ignore";

pub(crate) struct Ignore<'a> {
    pub comment: Span,
    pub rules: Vec<&'a str>,
    scope: Span,
    /// The furthest that this scope or any before it goes.
    reach: usize,
}

pub(crate) struct Ignores<'a> {
    document: &'a Document,
    /// In the order of the text.
    all: Vec<Ignore<'a>>,
}

impl<'a> Ignores<'a> {
    pub fn of(document: &'a Document) -> Self {
        let text = document.text();
        if !text.contains(DIRECTIVE) {
            return Self { document, all: Vec::new() };
        }
        let lines = document.lines();
        // Keys and list items, which are what a line can start.
        let is_item = |node: &Node<'_>| node.parent().is_some_and(|parent| parent.kind() == Kind::List);
        let starts: Vec<Node<'_>> = document.nodes().filter(|node| node.is_key() || is_item(node)).collect();
        let extent = |node: Node<'_>| {
            let value = node.value().unwrap_or(node);
            Span::new(node.span().start, value.span().end.max(node.span().end))
        };
        let mut reach = 0;
        let ignore = |comment: Span| {
            let (_, rest) = text[comment.range()].split_once(DIRECTIVE)?;
            let line = lines.span(lines.line(comment.start));
            let is_alone = text[line.start..comment.start].trim().is_empty();
            let target = starts.get(starts.partition_point(|node| node.span().start < line.start));
            let below = target.filter(|node| is_alone || node.span().start < comment.start).map(|node| extent(*node));
            let scope = Span::new(line.start, below.map_or(line.end, |below| below.end.max(line.end)));
            reach = reach.max(scope.end);
            Some(Ignore {
                reach,
                comment,
                rules: rest.split([',', ' ', '\t']).filter(|rule| !rule.is_empty()).collect(),
                scope,
            })
        };
        Self { document, all: document.comments().into_iter().filter_map(ignore).collect() }
    }

    pub fn silences(&self, problem: &Problem) -> bool {
        let begun = &self.all[..self.all.partition_point(|ignore| ignore.scope.start <= problem.span.start)];
        let mut open = begun.iter().rev().take_while(|ignore| problem.span.start <= ignore.reach);
        open.any(|ignore| problem.span.start <= ignore.scope.end && ignore.rules.contains(&problem.rule.id))
    }

    /// The comment that marks a server as public. It may be on any of the server's lines.
    pub fn public_mark(&self, server: &Server) -> Option<&Ignore<'a>> {
        let marks = || self.all.iter().filter(|ignore| ignore.rules.contains(&NO_CREDENTIAL.id));
        marks().next()?;
        let entry = self.document.root()?.at(&server.place.path)?.span();
        marks().find(|ignore| ignore.scope.start < entry.end && entry.start < ignore.scope.end)
    }
}
