//! Puts secrets back into a draft, from the file that it was made of.

use mcpform_yaml::Span;

use super::{MARKER, NEW_MARKER, replaced};

fn markers(text: &str) -> Vec<Span> {
    text.match_indices(MARKER)
        .filter(|(at, _)| !text[*at..].starts_with(NEW_MARKER))
        .map(|(at, _)| Span::new(at, at + MARKER.len()))
        .collect()
}

/// What stands in `file` for each marker of `redacted`, if they are otherwise one text.
fn values<'a>(redacted: &str, file: &'a str) -> Option<Vec<&'a str>> {
    let pieces: Vec<&str> = redacted.split(MARKER).collect();
    let [first, between @ .., last] = &pieces[..] else { return (redacted == file).then(Vec::new) };
    let mut rest = file.strip_circumfix(first, last)?;
    let mut values = Vec::new();
    for piece in between {
        let (value, after) = rest.split_once(piece)?;
        values.push(value);
        rest = after;
    }
    values.push(rest);
    values.iter().all(|value| !value.contains(['\n', '\r'])).then_some(values)
}

/// How much text two markers have in common on both sides, if they follow the same word.
fn likeness((text, marker): (&str, Span), (other, other_marker): (&str, Span)) -> Option<usize> {
    const FURTHEST: usize = 2_000;
    let (before, other_before) = (&text[..marker.start], &other[..other_marker.start]);
    let label = |before: &'_ str| {
        before.rsplit(|next: char| !next.is_alphanumeric()).find(|word| !word.is_empty()).map(str::to_owned)
    };
    let same = |(a, b): &(u8, u8)| a == b;
    let behind = before.bytes().rev().zip(other_before.bytes().rev()).take(FURTHEST).take_while(same).count();
    let ahead =
        text[marker.end..].bytes().zip(other[other_marker.end..].bytes()).take(FURTHEST).take_while(same).count();
    // What comes before a key says whose it is.
    (label(before) == label(other_before)).then_some(behind * FURTHEST + ahead)
}

/// The draft with the values of `file` for its markers. `None` unless `file` is what `opened` was redacted from.
/// A marker stays where it is not plain which value is its own.
pub fn restore(draft: &str, opened: &str, file: &str) -> Option<String> {
    const MOST: usize = 200;
    // After an edit right beside a marker, both texts fit the file. The one that it holds needs the shorter values.
    let length = |text| values(text, file).map(|values| values.concat().len());
    if !draft.contains(NEW_MARKER) && length(draft).is_some_and(|own| length(opened).is_none_or(|other| own <= other)) {
        return Some(file.to_owned());
    }
    let Some(values) = values(opened, file) else {
        // The new secrets may have been saved.
        return values(&draft.replace(NEW_MARKER, MARKER), file).map(|_| file.to_owned());
    };
    let (own, originals) = (markers(draft), markers(opened));
    let best = |marker: (&str, Span), text: &str, among: &[Span]| {
        let scores: Vec<_> = among.iter().take(MOST).map(|other| likeness(marker, (text, *other))).collect();
        let top = scores.iter().max().filter(|top| top.is_some())?;
        scores
            .iter()
            .position(|score| score == top)
            .filter(|_| scores.iter().filter(|score| *score == top).count() == 1)
    };
    let value = |index: usize| {
        let original = best((draft, own[index]), opened, &originals)?;
        (best((opened, originals[original]), draft, &own)? == index).then(|| values[original])
    };
    let mut found = (0..own.len()).map(|index| (index < MOST).then(|| value(index)).flatten());
    Some(replaced(draft, own.iter().copied(), |marker| found.next().flatten().unwrap_or(marker).to_owned()))
}
