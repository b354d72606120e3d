//! URLs as the platform compares them: four documented steps, and no others.

use std::borrow::Cow;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::placeholders;
use crate::secrets::{self, Grade, Sealer};
use crate::suffix::registrable_domain;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Path,
    Scheme,
    Port,
    /// Two hosts of one owner.
    Subdomain,
    Host,
}

impl Part {
    pub fn name(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Scheme => "scheme",
            Self::Port => "port",
            Self::Subdomain => "subdomain",
            Self::Host => "host",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Match,
    /// The part that matters most, of those that differ.
    Differs(Part),
    /// Worded to follow "Cannot tell: ".
    Unknown(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Same,
    Changed,
    Dropped,
}

/// A URL cut at its delimiters, with nothing rewritten. Joined, the components are the URL.
struct Components<'a> {
    scheme: &'a str,
    /// From `://` to the end of any userinfo.
    middle: &'a str,
    host: &'a str,
    /// With its colon.
    port: &'a str,
    path: &'a str,
    /// The query and the fragment.
    rest: &'a str,
}

impl<'a> Components<'a> {
    fn of(url: &'a str) -> Option<Self> {
        let (scheme, after) =
            url.split_once("://").filter(|(scheme, _)| scheme.bytes().all(|byte| byte.is_ascii_alphabetic()))?;
        let (authority, tail) = after.split_at(after.find(['/', '?', '#']).unwrap_or(after.len()));
        let host_start = authority.rfind('@').map_or(0, |at| at + 1);
        let host_and_port = &authority[host_start..];
        let port_start = host_and_port.rfind(':').filter(|colon| !host_and_port[*colon..].contains([']', '}']));
        let (host, port) = host_and_port.split_at(port_start.unwrap_or(host_and_port.len()));
        let (path, rest) = tail.split_at(tail.find(['?', '#']).unwrap_or(tail.len()));
        Some(Self { scheme, middle: &url[scheme.len()..scheme.len() + 3 + host_start], host, port, path, rest })
    }
}

/// Parses a URL with its host put into punycode first, which spares the page the parser's Unicode tables.
pub(crate) fn parse_url(url: &str) -> Result<Url, url::ParseError> {
    let url = url.trim();
    let Some(components) = Components::of(url).filter(|components| !components.host.is_ascii()) else {
        return Url::parse(url);
    };
    let ascii = |label: &str| {
        if label.is_ascii() {
            Some(label.to_owned())
        } else {
            idna::punycode::encode_str(&label.to_lowercase())
                .filter(|_| !label.contains(char::is_whitespace))
                .map(|encoded| format!("xn--{encoded}"))
        }
    };
    let host =
        components.host.split('.').map(ascii).collect::<Option<Vec<_>>>().ok_or(url::ParseError::IdnaError)?.join(".");
    Url::parse(
        &[components.scheme, components.middle, &host, components.port, components.path, components.rest].concat(),
    )
}

/// What is left of a URL when every difference on which the platform is silent is taken out.
#[derive(Debug)]
struct Canonical {
    scheme: String,
    host: String,
    /// Where in the host its owner's part starts. `None` for an IP address.
    owner: Option<usize>,
    port: Option<u16>,
    /// `None` while it holds a placeholder.
    path: Option<String>,
}

impl Canonical {
    fn of(url: &str) -> Option<Self> {
        let is_templated = placeholders::is_templated(url);
        if is_templated
            && Components::of(url).is_none_or(|components| {
                [components.middle, components.host, components.port].concat().contains(['$', '{', '<'])
            })
        {
            return None;
        }
        let parsed = parse_url(url).ok()?;
        let path = percent_decode_str(parsed.path()).decode_utf8_lossy();
        let path = (!placeholders::is_templated(&path)).then(|| crate::files::join("/", &path));
        let host = parsed.host_str()?.trim_end_matches('.').to_owned();
        let owner = host.ends_with(char::is_alphabetic).then(|| host.len() - registrable_domain(&host).len());
        Some(Self { scheme: parsed.scheme().to_owned(), host, owner, port: parsed.port(), path })
    }
}

/// Cheap to clone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Address(Arc<Parsed>);

#[derive(Debug, Default)]
struct Parsed {
    written: String,
    normalized: String,
    canonical: Option<Canonical>,
    is_sealed: bool,
}

impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        self.written() == other.written()
    }
}

impl Eq for Address {}

impl From<String> for Address {
    fn from(written: String) -> Self {
        let kept = normalization(&written).into_iter().filter(|(_, mark)| *mark != Mark::Dropped);
        Self(Arc::new(Parsed {
            normalized: kept.map(|(text, _)| text).collect(),
            canonical: Canonical::of(&written),
            is_sealed: written.contains(secrets::MARKER),
            written,
        }))
    }
}

impl From<&str> for Address {
    fn from(written: &str) -> Self {
        written.to_owned().into()
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        address.0.written.clone()
    }
}

/// The URL piece by piece, with what the documented steps change or drop.
pub fn normalization<'a>(url: &'a str) -> Vec<(Cow<'a, str>, Mark)> {
    let same = |text: &'a str| (Cow::Borrowed(text), Mark::Same);
    let Some(components) = Components::of(url) else { return vec![same(url)] };
    let lowered = |text: &'a str| {
        if text.bytes().any(|byte| byte.is_ascii_uppercase()) && !text.contains(['$', '{', '}', '<']) {
            (text.to_ascii_lowercase().into(), Mark::Changed)
        } else {
            same(text)
        }
    };
    let dropped_if =
        |is_dropped: bool, text: &'a str| if is_dropped { (text.into(), Mark::Dropped) } else { same(text) };
    let scheme = lowered(components.scheme);
    let is_default_port = matches!((&*scheme.0, components.port), ("https", ":443") | ("http", ":80"))
        && (components.host.ends_with(']') || !components.host.contains(':'));
    // Only one slash, at the very end, is known to be dropped.
    let drops_slash = components.rest.is_empty() && components.path.ends_with('/') && !components.path.ends_with("//");
    let (path, slash) = components.path.split_at(components.path.len() - usize::from(drops_slash));
    let mut marked = vec![scheme, same(components.middle)];
    marked.extend(components.host.split('.').flat_map(|label| [same("."), lowered(label)]).skip(1));
    marked.extend([
        dropped_if(is_default_port, components.port),
        same(path),
        dropped_if(true, slash),
        same(components.rest),
    ]);
    marked.retain(|(text, _)| !text.is_empty());
    marked
}

impl Address {
    pub fn written(&self) -> &str {
        &self.0.written
    }

    pub fn normalized(&self) -> &str {
        &self.0.normalized
    }

    /// In lowercase ASCII. `None` for a URL that does not parse, or whose host is a placeholder.
    pub fn host(&self) -> Option<&str> {
        Some(&self.0.canonical.as_ref()?.host)
    }

    pub fn has_other_port(&self) -> bool {
        self.0.canonical.as_ref().is_some_and(|canonical| canonical.port.is_some())
    }

    pub fn is_templated(&self) -> bool {
        placeholders::is_templated(&self.0.written)
    }

    /// What the documented steps change, in words.
    pub fn changes(&self) -> Vec<&'static str> {
        let marked = normalization(&self.0.written);
        let name = |(index, (text, mark)): (usize, &(Cow<'_, str>, Mark))| match (mark, &**text) {
            (Mark::Same, _) => None,
            (Mark::Changed, _) => Some(if index == 0 { "scheme case" } else { "host case" }),
            (Mark::Dropped, "/") => Some("final slash"),
            (Mark::Dropped, _) => Some("default port"),
        };
        let mut names: Vec<_> = marked.iter().enumerate().filter_map(name).collect();
        names.dedup();
        names
    }

    /// Whether a key has been left out of it.
    pub fn is_sealed(&self) -> bool {
        self.0.is_sealed
    }

    pub fn compare(&self, other: &Self) -> Comparison {
        if !self.0.is_sealed && !other.0.is_sealed {
            return self.compare_as_written(other);
        }
        let [a, b] =
            [self, other].map(|address| Self::from(Sealer::default().seal(&address.0.written, &[], Grade::Possible)));
        let is_comparable = [&a, &b].iter().all(|address| secrets::is_comparable(&address.0.written));
        let has_bare_marker = a.0.written.matches(secrets::MARKER).count()
            > a.0.written.matches(&format!("{}_", secrets::MARKER)).count();
        match a.compare_as_written(&b) {
            found if is_comparable => found,
            Comparison::Match if !has_bare_marker => Comparison::Match,
            Comparison::Differs(part) if part != Part::Path || !(a.has_sealed_path() || b.has_sealed_path()) => {
                Comparison::Differs(part)
            }
            _ => Comparison::Unknown("a key was left out of the URL, so give the file and the credential again"),
        }
    }

    fn has_sealed_path(&self) -> bool {
        Components::of(&self.0.written).is_some_and(|components| components.path.contains(secrets::MARKER))
    }

    fn compare_as_written(&self, other: &Self) -> Comparison {
        if self.0.normalized == other.0.normalized {
            return Comparison::Match;
        }
        let templated = "a placeholder has no value";
        let (Some(a), Some(b)) = (&self.0.canonical, &other.0.canonical) else {
            let is_templated = self.is_templated() || other.is_templated();
            return if is_templated { Comparison::Unknown(templated) } else { Comparison::Differs(Part::Host) };
        };
        if a.host != b.host {
            Comparison::Differs(if a.owner.zip(b.owner).is_some_and(|(own, other)| a.host[own..] == b.host[other..]) {
                Part::Subdomain
            } else {
                Part::Host
            })
        } else if a.scheme != b.scheme {
            Comparison::Differs(Part::Scheme)
        } else if a.port != b.port {
            Comparison::Differs(Part::Port)
        } else if a.path.is_some() && b.path.is_some() && a.path != b.path {
            Comparison::Differs(Part::Path)
        } else if self.is_templated() || other.is_templated() {
            Comparison::Unknown(templated)
        } else {
            Comparison::Unknown(unstated_difference(&self.0.normalized, &other.0.normalized))
        }
    }

    /// The normalized URL as the text before, in and after the place where it differs from `other`.
    pub fn contrast(&self, other: &Self) -> [String; 3] {
        let (mine, theirs) = (secrets::mask(&self.0.normalized), secrets::mask(&other.0.normalized));
        let is_word = |character: char| character.is_alphanumeric() || matches!(character, '-' | '_');
        let differing = mcpform_yaml::Splice::between(&mine, &theirs);
        let widens = |rest: &str, other: &str, edge: fn(&str) -> Option<char>| {
            edge(rest).is_some_and(is_word) || edge(other).is_some_and(is_word)
        };
        let (middle, span) = (&mine[differing.span.range()], differing.span);
        let (before, after) = (&mine[..span.start], &mine[span.end..]);
        let before = if widens(middle, &differing.text, |text| text.chars().next()) {
            before.trim_end_matches(is_word)
        } else {
            before
        };
        let after = if widens(middle, &differing.text, |text| text.chars().next_back()) {
            after.trim_start_matches(is_word)
        } else {
            after
        };
        [before, &mine[before.len()..mine.len() - after.len()], after].map(str::to_owned)
    }
}

fn unstated_difference(a: &str, b: &str) -> &'static str {
    match Components::of(a).zip(Components::of(b)) {
        Some((a, b)) if a.rest != b.rest => "the platform does not say whether a query or a fragment counts",
        Some((a, b)) if a.middle != b.middle => "the platform does not say whether a login in the URL counts",
        Some((a, b)) if (a.host, a.port) != (b.host, b.port) => {
            "the platform does not say whether two spellings of a host or port are one"
        }
        Some((a, b)) if a.path.trim_end_matches('/') == b.path.trim_end_matches('/') => {
            "the platform only promises to drop one slash, at the very end"
        }
        _ => "the platform does not say whether escapes, dots, doubled slashes or spaces count",
    }
}
