use std::ops::Range;

/// A range of bytes in a document's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub const fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub const fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub const fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub const fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub const fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

/// Replaces the bytes of `span` with `text`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub span: Span,
    pub text: String,
}

impl Splice {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::new(Span::at(offset), text)
    }

    pub fn delete(start: usize, end: usize) -> Self {
        Self::new(Span::new(start, end), "")
    }

    /// The smallest single splice that turns `old` into `new`. It splits no character and no CRLF.
    pub fn between(old: &str, new: &str) -> Self {
        let splits = |text: &str, at: usize| {
            !text.is_char_boundary(at) || (text[..at].ends_with('\r') && text[at..].starts_with('\n'))
        };
        let mut prefix = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
        while splits(old, prefix) || splits(new, prefix) {
            prefix -= 1;
        }
        let tails = old[prefix..].bytes().rev().zip(new[prefix..].bytes().rev());
        let mut suffix = tails.take_while(|(a, b)| a == b).count();
        while splits(old, old.len() - suffix) || splits(new, new.len() - suffix) {
            suffix -= 1;
        }
        Self::new(Span::new(prefix, old.len() - suffix), &new[prefix..new.len() - suffix])
    }

    /// Applies sorted splices that do not overlap.
    pub fn apply_all(text: &str, splices: &[Self]) -> String {
        let mut result = String::with_capacity(text.len());
        let mut done = 0;
        for splice in splices {
            result.push_str(&text[done..splice.span.start]);
            result.push_str(&splice.text);
            done = splice.span.end;
        }
        result + &text[done..]
    }

    /// The splices that undo `splices`, in the offsets of the edited text.
    pub fn invert_all(text: &str, splices: &[Self]) -> Vec<Self> {
        let (mut added, mut removed) = (0, 0);
        let invert = |splice: &Self| {
            let start = splice.span.start + added - removed;
            added += splice.text.len();
            removed += splice.span.range().len();
            Self::new(Span::new(start, start + splice.text.len()), &text[splice.span.range()])
        };
        splices.iter().map(invert).collect()
    }

    /// Sorts splices and trims those that overlap, as the removals of two neighbours can.
    pub fn settle(mut splices: Vec<Self>) -> Vec<Self> {
        splices.sort_by_key(|splice| splice.span);
        let mut done = 0;
        for splice in &mut splices {
            splice.span = Span::new(splice.span.start.max(done), splice.span.end.max(done));
            done = splice.span.end;
        }
        splices.retain(|splice| !splice.span.is_empty() || !splice.text.is_empty());
        splices
    }
}
