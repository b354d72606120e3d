//! Valid scalars that `ant`'s reader, goccy/go-yaml 1.18, does not read as the standard says.

use crate::{Kind, Node, Style, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misreading {
    /// `!!binary`, `!!timestamp`, or a tag such as `!!null` on a value of another type.
    ConvertingTag,
    /// A `|-` or `>-` block loses the spaces that end it.
    TrailingSpaces,
    /// A `>` block that ends the file without a line break keeps the break before its last line.
    UnfoldedLastLine,
    /// Unquoted text that runs over lines inside `{…}` is refused.
    WrappedInBraces,
    /// Inside `{…}`, a `:` ends an unquoted key even with no space after it.
    ColonInBraces,
}

impl Node<'_> {
    pub fn misreading(self) -> Option<Misreading> {
        if self.has_converting_tag() {
            return Some(Misreading::ConvertingTag);
        }
        match self.style() {
            Style::Plain => self.misreading_in_braces(),
            Style::Literal | Style::Folded if self.loses_trailing_spaces() => Some(Misreading::TrailingSpaces),
            Style::Folded if self.folds_at_end_of_file() => Some(Misreading::UnfoldedLastLine),
            _ => None,
        }
    }

    fn has_converting_tag(self) -> bool {
        let converts = |property: &str| match property {
            "!!binary" | "!!timestamp" => true,
            "!!null" => self.kind() != Kind::Null,
            "!!bool" => self.kind() != Kind::Bool,
            "!!int" | "!!float" => self.kind() != Kind::Number,
            _ => false,
        };
        let properties = self.outer_start()..self.span().start;
        !properties.is_empty() && self.document().text()[properties].split_ascii_whitespace().any(converts)
    }

    fn misreading_in_braces(self) -> Option<Misreading> {
        let parent = self.parent().filter(|parent| parent.style() != Style::Block)?;
        let source = self.source();
        let has_splitting_colon = || source.split(':').skip(1).any(|after| !after.starts_with('/'));
        let misreading = if source.contains(['\n', '\r']) {
            Misreading::WrappedInBraces
        } else if self.is_key() && has_splitting_colon() {
            Misreading::ColonInBraces
        } else {
            return None;
        };
        let mut ancestors = std::iter::successors(Some(parent), |node| node.parent());
        ancestors.any(|node| node.style() == Style::Flow && node.kind() == Kind::Map).then_some(misreading)
    }

    fn loses_trailing_spaces(self) -> bool {
        let header = self.source().split_ascii_whitespace().next().unwrap_or_default();
        header.contains('-') && self.text().ends_with(' ')
    }

    fn folds_at_end_of_file(self) -> bool {
        let (text, end) = (self.document().text(), self.span().end);
        // A break that was folded leaves the value's last line longer than the file's.
        end == text.len()
            && self
                .text()
                .rsplit('\n')
                .next()
                .is_some_and(|last| last.trim().len() > lines::content(text, end).trim().len())
    }
}
