//! Secrets that are known by their place: the fields of a server or a credential, whatever their values look like.

use mcpform_yaml::{Document, Kind, Lead, Outline, OutlineEntry, Span, Style};

use super::look::literal_part;
use super::names::{Name, folded, is_among};
use super::{Secret, url};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Elsewhere,
    /// Labels and schemas describe things, whatever their keys are called.
    Data,
    /// In a server or a credential.
    Holder,
    /// In a holder's `headers` or `env`.
    Settings,
}

/// Where an entry stands, and the name that its value goes by.
#[derive(Clone, Copy, Default)]
struct Role<'a> {
    place: Place,
    name: &'a str,
}

const HOLDER_LISTS: &[&str] = &["mcpservers", "servers", "contextservers", "remotes"];
const ADDRESS_KEYS: &[&str] = &["url", "uri", "httpurl", "serverurl", "mcpserverurl"];

/// `plain` is the text with its escapes undone in place.
pub(super) fn find(document: &Document, plain: &str, found: &mut Vec<Secret>) {
    let outlines = match sections_with_holders(document) {
        Some(sections) => sections.into_iter().map(|section| document.outline_of(section)).collect(),
        None => vec![document.outline()],
    };
    for outline in &outlines {
        in_outline(document.text(), plain, outline, found);
    }
}

/// A shortcut past the tools and the prompt, which are most of a file. `None` where the tree cannot vouch for it.
fn sections_with_holders(document: &Document) -> Option<Vec<Span>> {
    let root = document.root().filter(|root| root.kind() == Kind::Map && document.quirks().is_empty())?;
    let mut sections: Vec<Span> = Vec::new();
    for node in document.nodes() {
        let name = node.text();
        let is_address = names_an_address(name);
        if node.style() == Style::Alias || (is_address && node.parent() == Some(root)) {
            return None;
        } else if (is_address || names_a_holder_list(name))
            && node.is_key()
            && sections.last().is_none_or(|last| !last.contains(node.span()))
        {
            let top =
                std::iter::successors(Some(node), |node| node.parent()).find(|node| node.parent() == Some(root))?;
            let start = top.key()?.span().start;
            // Up to the next key, so that comments at its end are a part of it.
            let next = root.entries().map(|(key, _)| key.span().start).find(|next| *next > start);
            sections.push(Span::new(start, next.unwrap_or(document.data_span().end)));
        }
    }
    Some(sections)
}

fn names_an_address(key: &str) -> bool {
    matches!(key, "command" | "secret_name") || (ends_in(key, [b"url", b"uri"]) && is_among(&folded(key), ADDRESS_KEYS))
}

fn names_a_holder_list(key: &str) -> bool {
    ends_in(key, [b"ers", b"tes"]) && is_among(&folded(key), HOLDER_LISTS)
}

/// Spares most keys the cost of folding.
fn ends_in(key: &str, endings: [&[u8; 3]; 2]) -> bool {
    key.as_bytes().last_chunk().is_some_and(|last| endings.contains(&&last.map(|byte| byte | 0x20)))
}

fn in_outline(text: &str, plain: &str, Outline { entries, comments }: &Outline, found: &mut Vec<Secret>) {
    let mut roles = roles(text, entries, &[]);
    // An anchored value is as secret as any place where it is used.
    let aliases = entries.iter().zip(&roles).filter(|(_, role)| matches!(role.place, Place::Holder | Place::Settings));
    let aliases = aliases.filter_map(|(entry, role)| Some((text[entry.value?.range()].strip_prefix('*')?, *role)));
    let aliases: Vec<_> = aliases.take(256).collect();
    if !aliases.is_empty() {
        roles = self::roles(text, entries, &aliases);
    }
    for comment in comments {
        let above = entries.partition_point(|entry| entry.span.start < comment.start).checked_sub(1);
        if above.is_some_and(|above| matches!(beneath(roles[above], false), Place::Holder | Place::Settings)) {
            in_comment(plain, *comment, found);
        }
    }
    for (entry, role) in entries.iter().zip(roles) {
        let is_alias =
            |value: &Span| text[value.range()].starts_with('*') && !text[..value.start].ends_with(['"', '\'']);
        let is_held = matches!(role.place, Place::Holder | Place::Settings);
        if let Some(value) = entry.value.filter(|value| is_held && !is_alias(value)) {
            in_value(plain, entry.lead, value, role, found);
        }
    }
}

/// A line of a server that is commented out. Anything else in a comment is prose.
fn in_comment(text: &str, comment: Span, found: &mut Vec<Secret>) {
    let entry = text[comment.range()].trim_start_matches(['#', ' ', '-']).split_once(": ");
    if let Some((name, rest)) = entry.filter(|(name, rest)| {
        !name.contains(' ') && rest.split_whitespace().filter(|word| !word.ends_with("Bearer")).count() == 1
    }) {
        let value = rest.trim_start().trim_start_matches(['"', '\'']);
        let start = comment.end - value.len();
        let span = Span::new(start, start + value.trim_end().trim_end_matches(['"', '\'']).len());
        let mut inner = Vec::new();
        in_value(text, Lead::Key(comment), span, Role { place: Place::Holder, name }, &mut inner);
        found.extend(inner.into_iter().filter(|_| names_an_address(name) || Name::of(name) == Name::Credential));
    }
}

fn key<'a>(text: &'a str, entry: &OutlineEntry) -> &'a str {
    if let Lead::Key(key) = entry.lead { &text[key.range()] } else { "" }
}

/// For each entry and lastly the root, whether its own keys show it to be a server or a credential.
fn holders(text: &str, entries: &[OutlineEntry]) -> Vec<bool> {
    let mut holders = vec![false; entries.len() + 1];
    let mut agent = None;
    for entry in entries {
        let (key, parent) = (key(text, entry), entry.parent.unwrap_or(entries.len()));
        holders[parent] |= entry.value.is_some() && names_an_address(key);
        agent = agent.or((key == "model").then_some(parent));
    }
    if let Some(agent) = agent {
        holders[agent] = false;
    }
    holders
}

fn roles<'a>(text: &'a str, entries: &[OutlineEntry], aliases: &[(&str, Role<'a>)]) -> Vec<Role<'a>> {
    let holders = holders(text, entries);
    let mut roles: Vec<Role<'a>> = Vec::with_capacity(entries.len());
    // The place of each entry's children.
    let mut inner: Vec<Place> = Vec::with_capacity(entries.len());
    for (index, entry) in entries.iter().enumerate() {
        let root = if holders[entries.len()] { Place::Holder } else { Place::Elsewhere };
        let place = entry.parent.map_or(root, |parent| inner[parent]);
        let inherited = entry.parent.map_or("", |parent| roles[parent].name);
        let sibling = entries[..index].last().filter(|before| before.parent == entry.parent);
        let before = sibling.and_then(|before| before.value).map_or("", |value| &text[value.range()]);
        let name = match (entry.lead, key(text, entry)) {
            (Lead::Item, _) if before.starts_with("--") && !before.contains('=') => before,
            (_, "value") if sibling.is_some_and(|sibling| matches!(key(text, sibling), "name" | "key")) => before,
            (_, "" | "value" | "<<") => inherited,
            (_, key) => key,
        };
        let anchor = entry.anchor.map(|anchor| &text[anchor.range()]);
        let role = aliases.iter().find(|(alias, _)| Some(*alias) == anchor).map_or(Role { place, name }, |used| used.1);
        let has_children = entries.get(index + 1).is_some_and(|next| next.parent == Some(index));
        inner.push(if has_children || entry.value.is_none() { beneath(role, holders[index]) } else { role.place });
        roles.push(role);
    }
    roles
}

fn beneath(Role { place, name }: Role<'_>, is_holder: bool) -> Place {
    let name = folded(name);
    match place {
        Place::Data | Place::Settings => place,
        _ if name == "metadata" || name.ends_with("schema") => Place::Data,
        Place::Holder if name.ends_with("headers") || is_among(&name, &["env", "environment"]) => Place::Settings,
        _ if is_holder || names_a_holder_list(&name) => Place::Holder,
        _ => place,
    }
}

fn in_value(text: &str, lead: Lead, mut value: Span, Role { mut place, mut name }: Role<'_>, found: &mut Vec<Secret>) {
    let written = &text[value.range()];
    if lead == Lead::Continuation && Name::of(name) != Name::Credential && !is_among(&folded(name), ADDRESS_KEYS) {
        return;
    }
    if is_among(name, &["description", "system"]) || (place == Place::Settings && is_among(name, &["name", "key"])) {
        return;
    }
    super::in_urls(text, value, found);
    if place == Place::Holder && matches!((lead, name), (Lead::Key(_), "type" | "name")) {
        return;
    }
    // `NAME=value`, `--flag=value` or `Header: value`, as one item of a list.
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    let pair = written.split_once(['=', ':']).filter(|(name, _)| is_name(name) && !url::is_url_like(written));
    if is_among(name, &["--header", "-H", "--env"]) || beneath(Role { place, name }, false) == Place::Settings {
        place = Place::Settings;
    }
    if let Some((inner, _)) = pair.filter(|_| Name::of(name) != Name::Credential && !matches!(lead, Lead::Key(_))) {
        (name, value.start) = (inner, value.start + inner.len() + 1);
    }
    let Some(span) = literal_part(text, value) else { return };
    let literal = &text[span.range()];
    let is_small_number = literal.parse::<u32>().is_ok();
    if Name::of(name) == Name::Credential && !literal.starts_with("--") {
        found.push(Secret::certain(span, "a credential"));
    } else if place == Place::Settings && !is_small_number {
        found.push(Secret::possible(span, "a header or `env` value"));
    }
}
