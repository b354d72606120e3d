//! Parser events to a tree. The only module that knows granit-parser.

mod wording;

use std::collections::HashMap;

use granit_parser::{Event, Options, Parser, ScalarStyle, StructureStyle, Tag};

use crate::document::char_at;
use crate::tree::{Data, Run, Slot, Tree};
use crate::{MAX_ALIAS_BYTES, MAX_DEPTH, MAX_NODES, Quirk, Span, Style, SyntaxError, lines, scalar};

/// What a node counts for in the alias budget, besides its text.
const NODE_BYTES: usize = 32;

/// A node's size and depth once its aliases are expanded.
#[derive(Clone, Copy, Default)]
struct Weight {
    bytes: usize,
    depth: usize,
}

struct Open {
    id: u32,
    is_map: bool,
    anchor: usize,
    /// Where this collection's children start in `Builder::pending`.
    first_child: usize,
    weight: Weight,
}

struct Builder<'a> {
    text: &'a str,
    is_json: bool,
    tree: Tree,
    open: Vec<Open>,
    pending: Vec<u32>,
    /// Finished nodes only, so an alias inside its own anchor finds nothing.
    anchors: HashMap<usize, (u32, Weight)>,
    alias_bytes: usize,
    /// The end of the last token read. The parser gives no position for `-` and `:`, so they are sought from here.
    cursor: usize,
}

pub(crate) fn tree(text: &str, data: Span, is_json: bool) -> Result<Tree, SyntaxError> {
    let text = &text[..data.end];
    let mut options = Options::default();
    options.emit_anchor_events = true;
    options.block_scalar_eof_without_line_feed = true;
    let (slots, children) = (Vec::with_capacity(text.len() / 10), Vec::with_capacity(text.len() / 10));
    let tree = Tree { slots, children, strings: String::with_capacity(text.len()), ..Tree::default() };
    let mut builder = Builder {
        text,
        is_json,
        tree,
        open: Vec::new(),
        pending: Vec::new(),
        anchors: HashMap::default(),
        alias_bytes: 0,
        cursor: data.start,
    };
    let (mut documents, mut latest_start) = (0, Span::default());
    let masked = is_json.then(|| without_unprintables(&text[data.start..])).flatten();
    let mut parser = Parser::new_from_str_with_options(masked.as_deref().unwrap_or(&text[data.start..]), options);
    while let Some(parsed) = &parser.next_event() {
        // By reference: an event is over 200 bytes, and moving it shows in a profile.
        let (event, marks) = parsed.as_ref().map_err(|error| wording::syntax_error(text, data.start, error))?;
        let range = marks.byte_range().unwrap_or_default();
        let mut span = Span::new(data.start + range.start, data.start + range.end);
        let tag_start = marks.tag_start().and_then(|mark| mark.byte_offset()).map(|at| data.start + at);
        if builder.tree.slots.len() > MAX_NODES {
            return Err(SyntaxError::limit(
                format!("The file has more than the limit of {MAX_NODES} keys and values"),
                Span::at(span.start),
            ));
        }
        match *event {
            Event::DocumentStart { .. } => (documents, latest_start) = (documents + 1, span),
            // Later documents are only read for their syntax errors. An empty one loses nothing.
            Event::Scalar { style, .. } if documents > 1 && style.is_omitted() => {}
            _ if documents > 1 => {
                if event.is_node() && !matches!(builder.tree.quirks.last(), Some(Quirk::SecondDocument(_))) {
                    builder.tree.quirks.push(Quirk::SecondDocument(latest_start));
                }
            }
            Event::Scalar { ref value, style, anchor_id, ref tag, .. } => {
                if let ScalarStyle::Literal { syntax: Some(syntax), .. }
                | ScalarStyle::Folded { syntax: Some(syntax), .. } = style
                    && let Some(header) = syntax.header_byte_range(marks)
                {
                    span = block_scalar_span(text, data.start + header.start..data.start + header.end, span.end);
                }
                let unmasked = masked.as_ref().and_then(|_| serde_json::from_str::<String>(&text[span.range()]).ok());
                builder.scalar(
                    unmasked.as_deref().unwrap_or(value),
                    style,
                    tag.as_deref(),
                    (span, tag_start),
                    anchor_id,
                );
            }
            Event::SequenceStart { style, anchor_id, .. } => {
                builder.start(false, style, (span, tag_start), anchor_id)?
            }
            Event::MappingStart { style, anchor_id, .. } => builder.start(true, style, (span, tag_start), anchor_id)?,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => builder.end(span)?,
            Event::Alias { anchor_id, .. } => builder.alias(anchor_id, span)?,
            Event::Anchor { .. } => builder.anchor(span),
            _ => {}
        }
    }
    Ok(builder.tree.shrunk())
}

/// A JSON string may hold characters that the YAML parser refuses. It gets stand-ins of the same length.
fn without_unprintables(json: &str) -> Option<String> {
    let is_refused = |character: char| matches!(character, '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}');
    let stand_in = |character: char| {
        if is_refused(character) { ['_', '¿', '\u{fffd}'][character.len_utf8() - 1] } else { character }
    };
    json.contains(is_refused).then(|| json.chars().map(stand_in).collect())
}

/// From the header to the end of the last line with content. The parser's span runs into the next line.
fn block_scalar_span(text: &str, header: std::ops::Range<usize>, end: usize) -> Span {
    let content_end = text[..end].trim_end_matches([' ', '\n', '\r']).len();
    let has_content = content_end > lines::end(text, header.start);
    Span::new(header.start, if has_content { lines::end(text, content_end) } else { header.end })
}

fn too_deep(span: Span) -> SyntaxError {
    SyntaxError::limit(format!("The nesting is deeper than the limit of {MAX_DEPTH} levels"), span)
}

impl Builder<'_> {
    fn expects_key(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_map && (self.pending.len() - open.first_child).is_multiple_of(2))
    }

    /// Finds the `-` or `:` that introduces the next child, and moves the cursor past it.
    fn take_lead(&mut self) -> Option<usize> {
        let open = self.open.last()?;
        if self.expects_key() {
            return None;
        }
        let mut at = lines::skip_trivia(self.text, self.cursor);
        let is_break = |at: usize| self.text.as_bytes().get(at).is_none_or(u8::is_ascii_whitespace);
        if open.is_map {
            if self.text.as_bytes().get(at) != Some(&b':') {
                return None;
            }
        } else if self.tree.slots[open.id as usize].style == Style::Block {
            // An anchor, a tag, a directive or `---` may come before a list's first dash.
            while at < self.text.len() && !(self.text.as_bytes()[at] == b'-' && is_break(at + 1)) {
                while !is_break(at) {
                    at += 1;
                }
                at = lines::skip_trivia(self.text, at).max(at + usize::from(self.text[at..].starts_with('\x0c')));
            }
        } else {
            return None;
        }
        self.cursor = (at + 1).min(self.text.len());
        Some(at)
    }

    /// An empty `span` stands for a node with no text of its own, which is placed after its lead.
    fn add(&mut self, data: Data, style: Style, (mut span, tag_start): (Span, Option<usize>)) -> u32 {
        let lead = self.take_lead();
        if span.is_empty() && style == Style::Plain {
            span = Span::at(self.cursor);
        }
        let outer_start = tag_start.map_or(span.start, |tag| tag.min(span.start));
        let (parent, position) =
            self.open.last().map_or((0, 0), |open| (open.id, self.pending.len() - open.first_child));
        let id = self.tree.slots.len() as u32;
        self.tree.slots.push(Slot {
            data,
            style,
            span: Run(span.start as u32, span.end as u32),
            outer_start: outer_start as u32,
            lead: lead.unwrap_or(outer_start) as u32,
            parent,
            position: position as u32,
            duplicated: false,
        });
        self.pending.push(id);
        id
    }

    fn finish(&mut self, id: u32, anchor: usize, weight: Weight) {
        self.cursor = self.cursor.max(self.tree.span(id).end);
        if anchor != 0 {
            self.anchors.insert(anchor, (id, weight));
        }
        if let Some(open) = self.open.last_mut() {
            open.weight.bytes += weight.bytes;
            open.weight.depth = open.weight.depth.max(weight.depth + 1);
        }
    }

    /// The parser reports an anchor just after its node.
    fn anchor(&mut self, span: Span) {
        let Some(slot) = self.tree.slots.last_mut() else { return };
        slot.outer_start = slot.outer_start.min(span.start as u32);
        slot.lead = slot.lead.min(slot.outer_start);
        if slot.style == Style::Plain && slot.span.0 == slot.span.1 {
            slot.span = Run(span.end as u32, span.end as u32);
        }
        self.cursor = self.cursor.max(span.end);
    }

    fn scalar(&mut self, value: &str, style: ScalarStyle, tag: Option<&Tag>, at: (Span, Option<usize>), anchor: usize) {
        let (value, span) = if style.is_omitted() { ("", Span::at(at.0.start)) } else { (value, at.0) };
        let style = match style {
            ScalarStyle::SingleQuoted { .. } => Style::SingleQuoted,
            ScalarStyle::DoubleQuoted { .. } => Style::DoubleQuoted,
            ScalarStyle::Literal { .. } => Style::Literal,
            ScalarStyle::Folded { .. } => Style::Folded,
            _ => Style::Plain,
        };
        let is_typed = match tag.and_then(Tag::core_suffix) {
            Some("str") => false,
            Some("int" | "float" | "bool" | "null") => true,
            // A bare `!` marks a scalar as text.
            _ => style == Style::Plain && tag.is_none_or(|tag| tag.suffix() != "!"),
        };
        let typed = is_typed
            .then(|| scalar::resolve_plain(value))
            .flatten()
            .or_else(|| (is_typed && self.is_json).then(|| scalar::json_number(value)));
        let data = match typed {
            Some(typed) if !self.expects_key() => self.tree.add_typed(typed),
            Some(scalar::Typed::Number(number)) => self.tree.add_text(&number.to_string()),
            _ => self.tree.add_text(value),
        };
        let id = self.add(data, style, (span, at.1));
        self.finish(id, anchor, Weight { bytes: NODE_BYTES + value.len(), depth: 0 });
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Result<(), SyntaxError> {
        let Some(&(target, weight)) = self.anchors.get(&anchor) else {
            return Err(SyntaxError::new("This alias is inside its own anchor", span));
        };
        self.alias_bytes += weight.bytes;
        if self.alias_bytes > MAX_ALIAS_BYTES {
            let message = format!("The aliases expand to more than the limit of {} MiB", MAX_ALIAS_BYTES >> 20);
            return Err(SyntaxError::limit(message, span));
        }
        if self.open.len() + weight.depth > MAX_DEPTH {
            return Err(too_deep(span));
        }
        if self.expects_key() && !matches!(self.tree.data(target), Data::Text(_)) {
            return Err(SyntaxError::new("A key must be text", span));
        }
        let id = self.add(Data::Alias(target), Style::Alias, (span, None));
        self.finish(id, 0, weight);
        Ok(())
    }

    fn start(
        &mut self,
        is_map: bool,
        style: StructureStyle,
        at: (Span, Option<usize>),
        anchor: usize,
    ) -> Result<(), SyntaxError> {
        let first = char_at(self.text, at.0.start);
        if self.expects_key() {
            return Err(SyntaxError::new(
                "A key must be text. If this is a `{{template}}`, quote the whole value",
                first,
            ));
        }
        if self.open.len() == MAX_DEPTH {
            return Err(too_deep(first));
        }
        let style = match style {
            StructureStyle::Block => Style::Block,
            _ if self.text[at.0.range()].starts_with(['{', '[']) => Style::Flow,
            _ => Style::Pair,
        };
        let id = self.add(Data::Null, style, (Span::at(at.0.start), at.1));
        if style == Style::Flow {
            self.cursor = first.end;
        }
        let weight = Weight { bytes: NODE_BYTES, depth: 1 };
        self.open.push(Open { id, is_map, anchor, first_child: self.pending.len(), weight });
        Ok(())
    }

    fn end(&mut self, closing: Span) -> Result<(), SyntaxError> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        let written = self.tree.add_children(&self.pending[open.first_child..]);
        self.pending.truncate(open.first_child);
        let data = if open.is_map {
            self.tree.mark_duplicates(written);
            let merged = self.tree.merge(written)?;
            if merged.0 != written.0 {
                self.tree.unmerged.insert(open.id, written);
            }
            Data::Map(merged)
        } else {
            Data::List(written)
        };
        // The events of a block collection have no width, so its extent is that of its children.
        let first_lead = self.tree.children[written.range()].first().map(|id| self.tree.slots[*id as usize].lead);
        let slot = &mut self.tree.slots[open.id as usize];
        slot.data = data;
        slot.span = match slot.style {
            Style::Flow => Run(slot.span.0, closing.start as u32 + 1),
            _ => Run(first_lead.unwrap_or(slot.span.0).min(self.cursor as u32), self.cursor as u32),
        };
        slot.outer_start = slot.outer_start.min(slot.span.0);
        slot.lead = slot.lead.min(slot.outer_start);
        self.finish(open.id, open.anchor, open.weight);
        Ok(())
    }
}
