//! Splices in block collections, where a child owns whole lines.

use serde_json::Value;

use super::patch::{Arrival, Patch};
use super::splicer::{Child, Splicer};
use crate::{Kind, Node, Span, Splice, Style, lines};

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

impl<'a> Splicer<'a> {
    /// A child's lines, without the last line break. Deeper comments below belong to it; so do those above an item.
    pub fn owned_lines(&self, child: &Child<'_>, floor: usize) -> Span {
        let text = self.text;
        let column = lines::column(text, child.span.start);
        let mut start = lines::start(text, child.span.start);
        while let Some(above) = lines::previous_end(text, start).filter(|above| child.is_item && *above > floor) {
            let line = lines::content(text, above);
            if !is_comment(line) || lines::indentation(text, above).len() != column {
                break;
            }
            start = lines::start(text, above);
        }
        let mut end = lines::end(text, child.span.end);
        loop {
            let below = lines::next(text, end);
            let is_deeper = below < text.len() && lines::indentation(text, below).len() > column;
            if !is_deeper || !is_comment(lines::content(text, below)) {
                return Span::new(start, end);
            }
            end = lines::end(text, below);
        }
    }

    /// Removes whole lines. At the end of a file with no final line break, the break before them goes instead.
    pub fn delete_lines(&mut self, span: Span) {
        let mut start = span.start;
        if span.end == self.text.len() {
            // Lines just above may be going too.
            while let Some(above) = self.splices.pop_if(|above| above.text.is_empty() && above.span.end >= start) {
                start = start.min(above.span.start);
            }
            start = lines::previous_end(self.text, start).unwrap_or(start);
        }
        self.splices.push(Splice::delete(start, lines::next(self.text, span.end)));
    }

    /// Adds lines below the line that ends at `end`.
    pub fn insert_lines(&mut self, end: usize, new_lines: &str) {
        let line_break = lines::break_near(self.text, end);
        let text = if end == self.text.len() { format!("\n{new_lines}") } else { format!("{new_lines}\n") };
        self.splices.push(Splice::insert(lines::next(self.text, end), text.replace('\n', line_break)));
    }

    fn blank_line_above(&self, at: usize) -> Option<usize> {
        let above = lines::previous_end(self.text, at)?;
        lines::content(self.text, above).trim().is_empty().then(|| lines::start(self.text, above))
    }

    pub fn edit_block(&mut self, children: &[Child<'a>]) {
        let text = self.text;
        let floor = |index: usize| index.checked_sub(1).map_or(0, |before| lines::end(text, children[before].span.end));
        for (index, child) in children.iter().enumerate() {
            for arrival in &child.arrivals {
                let column = lines::column(text, child.span.start);
                let new_lines = match *arrival {
                    Arrival::New(value) => {
                        " ".repeat(column) + &self.emitter.item(value, Self::guide_for_item(children, value), column)
                    }
                    Arrival::From(from) => children.get(from).map_or(String::new(), |moved| {
                        lines::with_lf(&text[self.owned_lines(moved, floor(from)).range()]).into()
                    }),
                };
                self.write(Span::at(self.owned_lines(child, floor(index)).start), &format!("{new_lines}\n"));
            }
            if child.is_removed {
                self.remove_from_block(children, index, floor(index));
            } else if !child.followers.is_empty() {
                let last = children.len() - 1;
                let last_start = self.owned_lines(&children[last], floor(last)).start;
                let is_spaced = child.is_item && last > 0 && self.blank_line_above(last_start).is_some();
                self.add_to_block(children, child, is_spaced);
            }
        }
    }

    fn remove_from_block(&mut self, children: &[Child<'a>], index: usize, floor: usize) {
        let first_kept = children.iter().position(|child| !child.is_removed).unwrap_or(0);
        if index < first_kept && !lines::is_first_on_line(self.text, children[0].span.start) {
            // It shares a dash's line, so the next child moves up.
            return self.splices.push(Splice::delete(children[index].span.start, children[index + 1].span.start));
        }
        let mut span = self.owned_lines(&children[index], floor);
        let next = children.get(index + 1).map(|next| self.owned_lines(next, span.end).start);
        let blank_below = next.and_then(|next| self.blank_line_above(next));
        if index < first_kept {
            span.end = blank_below
                .filter(|blank| *blank == lines::next(self.text, span.end))
                .map_or(span.end, |blank| lines::end(self.text, blank));
        } else if blank_below.is_some() || (next.is_none() && children[index].is_item) {
            span.start = self.blank_line_above(span.start).unwrap_or(span.start);
        }
        self.delete_lines(span);
    }

    fn add_to_block(&mut self, children: &[Child<'a>], after: &Child<'a>, is_spaced: bool) {
        let column = lines::column(self.text, after.span.start);
        let margin = format!("{}{}", if is_spaced { "\n" } else { "" }, " ".repeat(column));
        let spell = |(key, value): &(Option<&str>, Value)| match key.zip(after.value.parent()) {
            Some((key, map)) => margin.clone() + &self.emitter.entry(key, value, Self::guide_for_key(map, key), column),
            None => margin.clone() + &self.emitter.item(value, Self::guide_for_item(children, value), column),
        };
        let new_lines = after.followers.iter().map(spell).collect::<Vec<_>>().join("\n");
        let end = self.end_of_last_scalar(after.value).max(self.owned_lines(after, 0).end);
        self.insert_lines(end, &new_lines);
    }

    /// Where lines may follow a value without changing a block scalar at its end.
    fn end_of_last_scalar(&mut self, value: Node<'a>) -> usize {
        let last_child = |node: &Node<'a>| {
            let last = node.items().next_back().or_else(|| Some(node.written_entries().next_back()?.1));
            last.filter(|_| node.style() == Style::Block)
        };
        let leaf = std::iter::successors(Some(value), last_child).last().unwrap_or(value);
        let mut end = lines::end(self.text, leaf.span().end);
        if matches!(leaf.style(), Style::Literal | Style::Folded) {
            let final_breaks = leaf.text().len() - leaf.text().trim_end_matches('\n').len();
            for _ in 1..final_breaks {
                end = lines::end(self.text, lines::next(self.text, end));
            }
            if final_breaks == 0 && !self.splices.iter().any(|splice| leaf.span().contains(splice.span)) {
                self.set_chomping(leaf, "-");
            }
        }
        end
    }

    pub fn replace_in_block(&mut self, node: Node<'a>, value: &Value) {
        let (text, span) = (self.text, node.span());
        let Some(parent) = node.parent() else { return self.write(span, &self.emitter.block(value, Some(node), 0)) };
        let column = lines::column(text, node.key().map_or(node.lead(), Node::outer_start));
        let like = Some(node).filter(|node| node.style() != Style::Alias);
        let spelled = match parent.kind() {
            Kind::Map => self.emitter.after_colon(value, like, column),
            _ => format!(" {}", self.emitter.block(value, like, lines::column(text, span.start).max(column + 2))),
        };
        // The first line goes where the value was, and keeps its comment. The others go below.
        let (head, rest) = spelled.split_once('\n').map_or((spelled.as_str(), None), |(head, rest)| (head, Some(rest)));
        let before = text[..span.start].trim_end_matches([' ', '\t']).len();
        if node.style() == Style::Block && lines::is_first_on_line(text, span.start) {
            let properties = &text[node.lead()..lines::end(text, node.lead())];
            let head_at = node.lead() + properties.split(" #").next().unwrap_or_default().trim_end().len();
            self.write(Span::at(head_at), head);
            if let Some(rest) = rest {
                self.write(Span::at(lines::end(text, head_at)), &format!("\n{rest}"));
            }
            for child in self.children(node, &Patch::default()) {
                let child_lines = self.owned_lines(&child, head_at);
                let start =
                    if child.span.start == span.start { None } else { self.blank_line_above(child_lines.start) };
                self.delete_lines(Span::new(start.unwrap_or(child_lines.start), child_lines.end));
            }
            return;
        }
        let is_block_scalar = matches!(node.style(), Style::Literal | Style::Folded);
        let header_end = span.start + node.source().find(char::is_whitespace).unwrap_or(node.source().len());
        let end = if is_block_scalar { header_end } else { span.end };
        match head.strip_prefix(' ').filter(|_| before < span.start) {
            Some(head) => self.write(Span::new(span.start, end), head),
            None => self.write(Span::new(before, end), head),
        }
        if end < span.end {
            self.splices.push(Splice::delete(lines::end(text, end), span.end));
        }
        if let Some(rest) = rest {
            self.insert_lines(lines::end(text, span.end), rest);
        }
    }
}
