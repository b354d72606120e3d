//! Differences between texts, line by line: to show, to hand to `git apply`, and to combine.

use std::fmt::Write;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use mcpform_yaml::Document;

use crate::secrets;

/// Unchanged lines on each side of a change.
const CONTEXT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Same,
    Removed,
    Added,
}

impl LineKind {
    pub fn sign(self) -> char {
        [' ', '-', '+'][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub kind: LineKind,
    /// Its number in the old text and in the new, from 1, where it is in that text.
    pub old: Option<usize>,
    pub new: Option<usize>,
    /// With its line end, which only a text's last line may lack.
    pub text: String,
}

/// Changes that lie close together, with the lines around them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub lines: Vec<Line>,
}

/// Only LF ends a line, as in git.
fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Each run of old lines that is replaced, and the new lines in its place.
pub(crate) fn changes(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let widened = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks().map(|hunk| (widened(hunk.before), widened(hunk.after))).collect()
}

pub fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let (old, new) = (lines(old), lines(new));
    let changes = changes(&old, &new);
    let line = |kind, in_old: Option<usize>, in_new: Option<usize>, text: &str| Line {
        kind,
        old: in_old.map(|index| index + 1),
        new: in_new.map(|index| index + 1),
        text: text.to_owned(),
    };
    let same = |(in_old, in_new): (usize, usize)| line(LineKind::Same, Some(in_old), Some(in_new), old[in_old]);
    let hunk = |group: &[(Range<usize>, Range<usize>)]| {
        let lead = group[0].0.start.min(CONTEXT);
        let (mut in_old, mut in_new, mut lines) = (group[0].0.start - lead, group[0].1.start - lead, Vec::new());
        for (removed, added) in group {
            lines.extend((in_old..removed.start).zip(in_new..).map(same));
            lines.extend(removed.clone().map(|index| line(LineKind::Removed, Some(index), None, old[index])));
            lines.extend(added.clone().map(|index| line(LineKind::Added, None, Some(index), new[index])));
            (in_old, in_new) = (removed.end, added.end);
        }
        lines.extend((in_old..old.len()).zip(in_new..).take(CONTEXT).map(same));
        Hunk { lines }
    };
    changes.chunk_by(|(one, _), (next, _)| next.start - one.end <= 2 * CONTEXT).map(hunk).collect()
}

/// One file's part of a patch. `old` is `None` for a new file. It is empty if no line differs.
///
/// There is no `diff --git` line. With one, git takes paths from the top of the repository, and when it is run in a
/// subfolder it skips them all in silence.
pub fn unified(path: &str, old: Option<&str>, new: &str) -> String {
    written(path, old.is_some(), &hunks(old.unwrap_or_default(), new))
}

/// A patch cannot do without a line that holds a secret. The line counts from 1.
#[derive(Debug, PartialEq, Eq)]
pub struct SecretOnLine(pub usize);

/// As `unified`, with the context cut short of any line that holds a secret or one of `values`.
pub fn without_secrets(path: &str, old: &Document, new: &Document, values: &[String]) -> Result<String, SecretOnLine> {
    let [in_old, in_new] = [old, new].map(|document| secret_lines(document, values));
    let is_secret = |line: &Line| line.old.is_some_and(|n| in_old[n - 1]) || line.new.is_some_and(|n| in_new[n - 1]);
    let is_change = |line: &Line| line.kind != LineKind::Same;
    let mut parts = Vec::new();
    for Hunk { lines } in hunks(old.text(), new.text()) {
        let refusal = |line: &Line| SecretOnLine(line.old.or(line.new).unwrap_or(1));
        let mut before = None;
        for part in lines.split_inclusive(is_secret) {
            let after = part.last().filter(|line| is_secret(line));
            let shown = &part[..part.len() - usize::from(after.is_some())];
            // git takes a hunk with no context after it to end the file, and needs some line on each side to place it.
            let lacks_side = shown.iter().all(|line| line.old.is_none()) || shown.iter().all(|line| line.new.is_none());
            let needed = match after {
                Some(line) if is_change(line) || shown.last().is_some_and(is_change) => after,
                _ => before.filter(|_| !shown.is_empty() && lacks_side),
            };
            needed.map_or(Ok(()), |line| Err(refusal(line)))?;
            parts.extend(shown.iter().any(is_change).then(|| Hunk { lines: shown.to_vec() }));
            before = after;
        }
    }
    Ok(written(path, true, &parts))
}

/// For each line, whether it holds a secret.
fn secret_lines(document: &Document, values: &[String]) -> Vec<bool> {
    let (found, mut end) = (secrets::in_document(document), 0);
    let holds_one = |line: &str| {
        let start = end;
        end += line.len();
        let next = found.get(found.partition_point(|secret| secret.span.end <= start));
        next.is_some_and(|secret| secret.span.start < end) || values.iter().any(|value| line.contains(value))
    };
    lines(document.text()).into_iter().map(holds_one).collect()
}

fn written(path: &str, has_old: bool, hunks: &[Hunk]) -> String {
    if hunks.is_empty() {
        return String::new();
    }
    let from = if has_old { header_name("a", path) } else { "/dev/null".to_owned() };
    let mut patch = format!("--- {from}\n+++ {}\n", header_name("b", path));
    for Hunk { lines } in hunks {
        // With context, a side has no lines only if its whole text is empty.
        let range = |number: fn(&Line) -> Option<usize>| {
            format!("{},{}", lines.iter().find_map(number).unwrap_or(0), lines.iter().filter_map(number).count())
        };
        let _ = writeln!(patch, "@@ -{} +{} @@", range(|line| line.old), range(|line| line.new));
        for line in lines {
            let end = if line.text.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            let _ = write!(patch, "{}{}{end}", line.kind.sign(), line.text);
        }
    }
    patch
}

/// Quoted as in C, unless it is plain.
fn header_name(side: &str, path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\');
    if path.bytes().all(is_plain) {
        return format!("{side}/{path}");
    }
    let escaped = |byte| if is_plain(byte) || byte == b' ' { char::from(byte).into() } else { format!("\\{byte:03o}") };
    format!("\"{side}/{}\"", path.bytes().map(escaped).collect::<String>())
}

/// `base` with the changes of both versions. `None` if two different changes touch.
pub fn combined(base: &str, one: &str, other: &str) -> Option<String> {
    let replacements = |version: &str| {
        let lines = lines(version);
        changes(&self::lines(base), &lines).into_iter().map(|(old, new)| (old, lines[new].concat())).collect::<Vec<_>>()
    };
    let mut all = [replacements(one), replacements(other)].concat();
    all.sort_by_key(|(old, _)| old.start);
    all.dedup();
    if all.array_windows().any(|[(first, _), (next, _)]| first.end >= next.start) {
        return None;
    }
    let (base, mut text, mut done) = (lines(base), String::new(), 0);
    for (old, new) in all {
        text += &(base[done..old.start].concat() + &new);
        done = old.end;
    }
    Some(text + &base[done..].concat())
}
