//! The user's words inside our sentences.

use crate::secrets;

/// Whether `text` has only ASCII letters, digits and `others`.
pub(crate) fn is_made_of(text: &str, others: &[u8]) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || others.contains(&byte))
}

/// A value in backticks: on one line, short, and without secrets.
pub fn shown(value: &str) -> String {
    const MAX_CHARS: usize = 160;
    let masked = secrets::mask(value);
    let cut = if masked.chars().nth(MAX_CHARS).is_some() { "…" } else { "" };
    // A backtick of its own would end the quotation, in Markdown too.
    format!("`{}{cut}`", printable(&masked.chars().take(MAX_CHARS).collect::<String>()).replace('`', "'"))
}

/// Whether a character takes no room, breaks a line, drives a terminal or turns text around.
pub fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{ad}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{3164}' | '\u{feff}')
        || matches!(character, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
        || matches!(character, '\u{e0000}'..='\u{e007f}')
}

/// With each invisible character as its escape. GitHub takes `##[` anywhere in a log for a command, so that is broken up.
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            _ if is_invisible(character) => printable.extend(character.escape_default()),
            '[' if printable.ends_with("##") => printable.push_str("\\["),
            _ => printable.push(character),
        }
    }
    printable
}

/// For a Markdown table. A bar ends a cell even inside backticks, unless an odd number of backslashes come before it.
pub fn table_cell(text: &str) -> String {
    text.replace('\\', "\\\\").replace('|', "\\|")
}

pub fn capitalized(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A sentence as the rest of another.
pub fn uncapitalized(sentence: &str) -> String {
    let mut letters = sentence.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// Valid JSON in which no character is invisible.
pub fn visible_json(json: String) -> String {
    if json.is_ascii() && !json.contains("##[") && !json.contains('\u{7f}') {
        return json;
    }
    let mut visible = String::with_capacity(json.len());
    for character in json.chars() {
        if (is_invisible(character) && character != '\n') || (character == '[' && visible.ends_with("##")) {
            visible.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            visible.push(character);
        }
    }
    visible
}

/// "`a`, `b` and `c`", cut short when there are many.
pub fn listed<'a>(values: impl IntoIterator<Item = &'a str>, conjunction: &str) -> String {
    const MAX_SHOWN: usize = 9;
    let mut values = values.into_iter();
    let mut parts: Vec<String> = values.by_ref().take(MAX_SHOWN).map(shown).collect();
    parts.extend(Some(values.count()).filter(|rest| *rest > 0).map(|rest| format!("{rest} more")));
    match parts.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => parts.concat(),
    }
}

/// Sorted, with each once.
pub fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    items
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Lowercase letters and digits, with `separator` for each run of anything else.
pub fn slug(text: &str, separator: &str) -> String {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(separator).to_ascii_lowercase()
}

/// `name`, or the first of `name-2`, `name-3`… that is free.
pub fn unique_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = (1..).map(|n| if n == 1 { name.to_owned() } else { format!("{name}-{n}") });
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

pub(crate) fn folded(word: &str) -> String {
    word.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).take(64).collect()
}

/// Whether two words differ only in case, punctuation or a slip of the finger.
pub(crate) fn is_typo_of(word: &str, known: &str) -> bool {
    let (word, known) = (folded(word), folded(known));
    let slips = match known.len() {
        0..=2 => 0,
        3..=6 => 1,
        _ => 2,
    };
    word.len().abs_diff(known.len()) <= slips && strsim::osa_distance(&word, &known) <= slips
}

/// The candidates that most resemble `word`, best first, with their likeness from 0 to 1.
pub(crate) fn closest<'a>(word: &str, candidates: impl Iterator<Item = &'a str>, most: usize) -> Vec<(&'a str, f64)> {
    let wanted = topic(word);
    let score = |known: &str| {
        if is_typo_of(word, known) { 1.0 } else { 0.9 * strsim::normalized_levenshtein(&wanted, &topic(known)) }
    };
    let mut ranked: Vec<_> = candidates.map(|known| (known, score(known))).collect();
    let take_best = |_| {
        let best = (0..ranked.len()).rev().max_by(|a, b| ranked[*a].1.total_cmp(&ranked[*b].1))?;
        Some(ranked.remove(best))
    };
    (0..most).map_while(take_best).collect()
}

/// The candidate that `word` was most likely meant to be, if any is close.
pub fn nearest<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |known: &&str| (strsim::jaro_winkler(word, known) * 1000.0) as u16;
    candidates.max_by_key(likeness).filter(|known| likeness(known) >= 750 || is_typo_of(word, known))
}

const READING_WORDS: [&str; 5] = ["get", "list", "read", "fetch", "search"];

pub(crate) fn is_reading_name(name: &str) -> bool {
    name.split(['_', '-']).any(|word| READING_WORDS.contains(&word))
}

/// A name without the words that say it only reads, so that `get_issue` finds `issue_read` and not `set_issue`.
fn topic(name: &str) -> String {
    folded(&name.split(['_', '-']).filter(|word| !READING_WORDS.contains(word)).collect::<String>())
}
