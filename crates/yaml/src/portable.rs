//! The same YAML, respelt where readers would disagree on it.

use crate::emit::{Emitter, needs_escape, spell_number};
use crate::{Document, Format, Kind, Node, Quirk, Span, Splice, Style, double_quoted, lines};

fn respelling(node: Node<'_>) -> Option<String> {
    let in_flow = node.parent().is_some_and(|parent| parent.style() != Style::Block);
    let is_special = |character: char| needs_escape(character) && character != '\n';
    let spelled = match (node.style(), node.kind()) {
        (Style::Plain, Kind::Number) => node.as_number().map_or("null".into(), spell_number),
        (Style::Plain, Kind::Text) if node.source() == "<<" && node.is_key() => return None,
        (Style::Plain, Kind::Text) if node.misreading().is_some() => double_quoted(node.text()),
        (Style::Plain, Kind::Text) => Some(Emitter::default().string(node.text(), Some(node), in_flow))
            .filter(|spelled| spelled.starts_with('"'))?,
        // JSON's surrogate pairs are no YAML 1.1.
        (Style::SingleQuoted | Style::DoubleQuoted, _)
            if node.source().contains(is_special) || node.source().to_lowercase().contains("\\ud") =>
        {
            double_quoted(node.text())
        }
        (Style::Literal | Style::Folded, _) => {
            let is_misread = node.text().starts_with('\t')
                || node.text().ends_with(' ')
                || node.text().contains(|character| is_special(character) && character != '\t');
            let header =
                &node.document().text()[node.span().start..lines::end(node.document().text(), node.span().start)];
            let comment = header.find(" #").map_or("", |at| &header[at..]);
            is_misread.then(|| double_quoted(node.text()) + comment)?
        }
        _ => return None,
    };
    (spelled != node.source()).then_some(spelled)
}

impl Document {
    /// The data's own text, with LF line ends and no markers, such that YAML 1.1, YAML 1.2 and `ant` read it alike.
    /// `None` where that takes more than respelling, as with tags.
    pub fn portable(&self) -> Option<Self> {
        let root = self.root()?;
        let has_tag = |node: Node<'_>| self.text()[node.outer_start()..node.span().start].contains('!');
        if self.nodes().any(has_tag) || self.quirks().iter().any(|quirk| !matches!(quirk, Quirk::SecondDocument(_))) {
            return None;
        }
        let text = lines::with_lf(&self.text()[self.data_span().range()]);
        let is_marker = |line: &&str| line.starts_with('%') || matches!(line.trim_end(), "---" | "...");
        let unmarked = |line: &'_ str| if line.starts_with("--- #") { line[4..].to_owned() } else { line.to_owned() };
        let clean = Self::parse(
            text.split_inclusive('\n').filter(|line| !is_marker(line)).map(unmarked).collect::<String>(),
            Format::Yaml,
        );
        let mut splices: Vec<Splice> =
            clean.nodes().filter_map(|node| Some(Splice::new(node.span(), respelling(node)?))).collect();
        if !clean.text().ends_with('\n') {
            // A block scalar that ends the file would gain the line break.
            let last = clean
                .nodes()
                .last()
                .filter(|node| matches!(node.style(), Style::Literal | Style::Folded) && !node.text().ends_with('\n'));
            let unstripped = last.filter(|node| !node.source()[1..].starts_with('-') && respelling(*node).is_none());
            splices.extend(unstripped.map(|node| Splice::insert(node.span().start + 1, "-")));
            splices.push(Splice::new(Span::at(clean.text().len()), "\n"));
        }
        Some(clean.splice(splices).document).filter(|portable| {
            portable.root().is_some_and(|new| new.same_data(root)) && !portable.text().starts_with("---")
        })
    }
}
