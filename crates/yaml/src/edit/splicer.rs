//! Walks a patch beside the tree and collects the splices for it.

use serde_json::Value;

use super::patch::{Arrival, Patch};
use crate::emit::{Emitter, is_collection};
use crate::{Document, Format, Kind, Node, Span, Splice, Step, Style, lines};

/// Ways to write a string, from the least change to the surest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Closest,
    FreshBlock,
    Quoted,
}

/// A written item or entry of a collection.
pub(super) struct Child<'a> {
    pub value: Node<'a>,
    /// From the key or the dash to the end of the value.
    pub span: Span,
    pub is_item: bool,
    pub is_removed: bool,
    pub arrivals: Vec<Arrival<'a>>,
    /// What to write after it: values, with their keys in a mapping.
    pub followers: Vec<(Option<&'a str>, Value)>,
}

pub(super) struct Splicer<'a> {
    document: &'a Document,
    key_order: &'a [&'a str],
    pub text: &'a str,
    pub spelling: Spelling,
    pub emitter: Emitter<'a>,
    pub splices: Vec<Splice>,
}

fn house_style(document: &Document, spelling: Spelling) -> Emitter<'_> {
    let text = document.text();
    let is_json = document.format() == Format::Json;
    let first =
        |style: Style, kind: Kind| document.nodes().filter(move |node| node.style() == style && node.kind() == kind);
    let indent = |kind: Kind| {
        first(Style::Block, kind).find_map(|node| {
            lines::column(text, node.span().start).checked_sub(lines::column(text, node.key()?.outer_start()))
        })
    };
    let first_entry = first(Style::Flow, Kind::Map).find_map(|map| map.written_entries().next());
    let one_line = first(Style::Flow, Kind::Map).find(|map| map.entries().len() > 0 && !map.source().contains('\n'));
    let is_padded = one_line.map_or(!is_json, |map| map.source().starts_with("{ "));
    let is_minified = is_json && first_entry.is_some_and(|(_, value)| value.lead() + 1 == value.span().start);
    let own_line =
        first_entry.map(|(key, _)| key.span().start).filter(|at| is_json && lines::is_first_on_line(text, *at));
    Emitter {
        is_json,
        // `ant` misreads a block scalar that has CRLF line ends.
        allows_literals: spelling != Spelling::Quoted && !text.contains('\r'),
        map_indent: indent(Kind::Map).unwrap_or(2).max(1),
        list_indent: indent(Kind::List).unwrap_or(2),
        flow_indent: own_line.map_or("  ", |at| lines::indentation(text, at)),
        brace_padding: if is_padded { " " } else { "" },
        gap: if is_minified { "" } else { " " },
    }
}

impl<'a> Splicer<'a> {
    pub fn new(document: &'a Document, key_order: &'a [&'a str], spelling: Spelling) -> Self {
        let emitter = house_style(document, spelling);
        Self { document, key_order, text: document.text(), spelling, emitter, splices: Vec::new() }
    }

    pub fn run(mut self, patch: &Patch<'a>) -> Vec<Splice> {
        match self.document.root() {
            Some(root) => self.walk(root, patch),
            None if patch.writes() => self.first_content(&patch.result(None)),
            None => {}
        }
        self.splices
    }

    /// Adds a splice whose LF line ends become those of the place where it lands.
    pub fn write(&mut self, span: Span, text: &str) {
        let line_break = if text.contains('\n') { lines::break_near(self.text, span.start) } else { "\n" };
        self.splices.push(Splice::new(span, text.replace('\n', line_break)));
    }

    fn first_content(&mut self, value: &Value) {
        let at = self.document.data.end;
        let yaml = self.emitter.block(value, None, 0);
        let text = if self.document.format() == Format::Markdown && !self.document.has_front_matter() {
            format!("---\n{yaml}\n---\n")
        } else {
            format!("{}{yaml}\n", if lines::start(self.text, at) == at { "" } else { "\n" })
        };
        self.write(Span::at(at), &text);
    }

    fn walk(&mut self, node: Node<'a>, patch: &Patch<'a>) {
        if patch.value.is_none() && !patch.changes_inside() {
            return;
        }
        let is_collection = patch.value.is_none() && matches!(node.style(), Style::Block | Style::Flow);
        let mut children = if is_collection { self.children(node, patch) } else { Vec::new() };
        // An alias lands here too: it becomes a copy, so the anchor and its other aliases stay as they are.
        if children.iter().all(|child| child.is_removed) {
            let value = patch.result(Some(node));
            if patch.writes() || value != node.to_value() {
                self.replace(node, &value);
            }
            return;
        }
        for (index, child) in children.iter().enumerate().filter(|(_, child)| !child.is_removed) {
            let key = child.value.key();
            let Some(inner) = key.map_or_else(|| patch.for_index(index), |key| patch.for_key(key)) else { continue };
            if let (Some(key), Some(new_key)) = (key, inner.new_key) {
                self.write(key.span(), &self.emitter.string(new_key, Some(key), node.style() == Style::Flow));
            }
            self.walk(child.value, inner);
        }
        self.place_additions(node, patch, &mut children);
        if node.style() == Style::Block { self.edit_block(&children) } else { self.edit_flow(node, &children) }
    }

    pub fn children(&self, node: Node<'a>, patch: &Patch<'a>) -> Vec<Child<'a>> {
        let child = |start: usize, value: Node<'a>, patch: Option<&Patch<'a>>| Child {
            value,
            span: Span::new(start, value.span().end.max(start)),
            is_item: node.kind() == Kind::List,
            is_removed: patch.is_some_and(|patch| patch.is_removed),
            arrivals: patch.map_or_default(|patch| patch.arrivals.clone()),
            followers: Vec::new(),
        };
        let items = node.items().enumerate().map(|(index, item)| {
            let child = child(item.lead(), item, patch.for_index(index));
            Child { is_removed: child.is_removed || patch.departed.contains(&index), ..child }
        });
        let entries = node.written_entries().map(|(key, value)| child(key.outer_start(), value, patch.for_key(key)));
        items.chain(entries).collect()
    }

    fn place_additions(&self, node: Node<'a>, patch: &Patch<'a>, children: &mut [Child<'a>]) {
        let Some(last) = children.iter().rposition(|child| !child.is_removed) else { return };
        children[last].followers.extend(patch.appended.iter().map(|value| (None, (*value).clone())));
        let rank = |key: &str| self.key_order.iter().position(|known| *known == key);
        for (key, inner) in patch.written_keys() {
            if node.written_entries().any(|(written, _)| written.text() == key) {
                continue;
            }
            let comes_before = |child: &Child<'_>| {
                let known = child.value.key().and_then(|key| rank(key.text()));
                !child.is_removed && known.zip(rank(key)).is_some_and(|(known, new)| known < new)
            };
            // A key that overrides a merge must come after it.
            let after = children.iter().rposition(comes_before).filter(|_| !node.has_merge()).unwrap_or(last);
            children[after].followers.push((Some(key), inner.result(node.child(&Step::Key(key.to_owned())))));
        }
    }

    /// The mapping to imitate for a new `key` in `map`: a sibling that has it, else `map` itself.
    pub fn guide_for_key(map: Node<'a>, key: &str) -> Option<Node<'a>> {
        let siblings = map.parent().into_iter().flat_map(|list| list.items().rev().take(64));
        siblings
            .filter(|sibling| sibling.style() == map.style())
            .find(|sibling| sibling.get(key).is_some())
            .or(Some(map))
    }

    /// The item to imitate for a new one: the last that shares most with it.
    pub fn guide_for_item(children: &[Child<'a>], value: &Value) -> Option<Node<'a>> {
        let shared = |item: &Node<'_>| item.entries().filter(|(key, _)| value.get(key.text()).is_some()).count();
        children[children.len().saturating_sub(64)..].iter().map(|child| child.value).max_by_key(shared)
    }

    fn replace(&mut self, node: Node<'a>, value: &Value) {
        let parent = node.parent();
        let is_in_flow = parent.is_some_and(|parent| parent.style() != Style::Block);
        let keeps_flow = node.style() == Style::Flow && (parent.is_none() || node.source().contains([',', ':']));
        if self.emitter.is_json || is_in_flow || keeps_flow {
            self.replace_in_flow(node, value);
        } else if !self.edit_block_scalar(node, value) {
            self.replace_in_block(node, value);
        }
    }

    fn replace_in_flow(&mut self, node: Node<'a>, value: &Value) {
        let start = node.key().unwrap_or(node).span().start;
        let is_spread = is_collection(value) && lines::is_first_on_line(self.text, start);
        let text = self.emitter.flow(value, Some(node), is_spread.then(|| lines::indentation(self.text, start)));
        let lead = match node.span() {
            span if !span.is_empty() => "",
            span if self.text[..span.start].ends_with(':') || node.outer_start() < span.start => " ",
            _ => ": ",
        };
        self.write(node.span(), &format!("{lead}{text}"));
    }
}
