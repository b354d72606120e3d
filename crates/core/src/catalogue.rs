//! Hosted MCP servers that are known by name, from `data/known-servers.tsv`.

use std::sync::LazyLock;

#[derive(Debug, PartialEq, Eq)]
pub struct KnownServer {
    pub vendor: &'static str,
    pub url: &'static str,
    /// Empty where it is unconfirmed.
    pub auth: &'static str,
    pub remark: &'static str,
    /// `/path` or `?parameter`. Empty where the vendor has no read-only URL.
    read_only: &'static str,
}

/// An endpoint that its vendor has removed or replaced.
#[derive(Debug, PartialEq, Eq)]
pub struct RetiredEndpoint {
    pub vendor: &'static str,
    /// With no path, it stands for the whole host.
    url: &'static str,
    /// Whether it no longer answers. Otherwise it is a legacy alias.
    pub is_removed: bool,
    /// `None` where no successor is known to work from an agent.
    pub successor: Option<&'static KnownServer>,
    pub remark: &'static str,
}

const TABLE: &str = include_str!("../data/known-servers.tsv");

/// The first `N` cells of each row of a table in `data`.
pub(crate) fn rows<const N: usize>(table: &str) -> impl Iterator<Item = [&str; N]> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| {
        let mut cells = line.split('\t');
        [(); N].map(|()| cells.next().unwrap_or_default())
    })
}

/// The servers that an agent can use.
pub static SERVERS: LazyLock<Vec<KnownServer>> = LazyLock::new(|| {
    let servers = rows(TABLE).map(|[vendor, url, auth, _, _, remark, read_only]| KnownServer {
        vendor,
        url,
        auth,
        remark,
        read_only,
    });
    servers.filter(|server| !server.url.is_empty()).collect()
});

static RETIRED: LazyLock<Vec<RetiredEndpoint>> = LazyLock::new(|| {
    let endpoints = rows(TABLE).map(|[vendor, url, _, former_url, state, remark, _]| RetiredEndpoint {
        vendor,
        url: former_url,
        is_removed: state == "removed",
        successor: SERVERS.iter().find(|server| server.url == url),
        remark,
    });
    endpoints.filter(|endpoint| !endpoint.url.is_empty()).collect()
});

impl KnownServer {
    pub fn is_public(&self) -> bool {
        self.auth == "none"
    }

    pub fn server_name(&self) -> String {
        crate::text::slug(self.vendor, "-")
    }
}

/// The server with exactly this URL, or with this read-only one.
pub fn current(normalized_url: &str) -> Option<&'static KnownServer> {
    SERVERS.iter().find(|server| {
        let rest = normalized_url.strip_prefix(server.url.trim_end_matches('/'));
        rest.is_some_and(|rest| rest.is_empty() || rest == server.read_only)
    })
}

/// The server that answers here, whatever the query, and whether this is its read-only URL.
pub fn answering(normalized_url: &str) -> Option<(&'static KnownServer, bool)> {
    let (path, query) = normalized_url.split_once('?').unwrap_or((normalized_url, ""));
    let server = current(path.trim_end_matches('/'))?;
    let is_read_only = match server.read_only.strip_prefix('?') {
        Some(switch) => query.split('&').any(|parameter| parameter == switch),
        None => !server.read_only.is_empty() && path.trim_end_matches('/').ends_with(server.read_only),
    };
    Some((server, is_read_only))
}

/// The vendor's read-only counterpart of a URL that is not read-only. It keeps the rest of the query.
pub fn read_only_url(normalized_url: &str) -> Option<String> {
    let (server, _) = answering(normalized_url).filter(|(_, is_read_only)| !is_read_only)?;
    let (path, query) = normalized_url.split_at(normalized_url.find('?').unwrap_or(normalized_url.len()));
    if server.read_only.starts_with('/') {
        return Some(format!("{}{}{query}", path.trim_end_matches('/'), server.read_only));
    }
    let switch = server.read_only.strip_prefix('?')?;
    let name = |parameter: &str| parameter.split('=').next().map(str::to_owned);
    let others = query.split(['?', '&']).filter(|other| !other.is_empty() && name(other) != name(switch));
    Some(format!("{path}?{}", [switch].into_iter().chain(others).collect::<Vec<_>>().join("&")))
}

pub fn retired(normalized_url: &str) -> Option<&'static RetiredEndpoint> {
    let url = normalized_url.split('?').next().unwrap_or_default();
    let origin = url.match_indices('/').nth(2).map_or(url, |(path, _)| &url[..path]);
    RETIRED.iter().find(|endpoint| endpoint.url == url || endpoint.url == origin)
}

/// The server that used to be at this URL.
pub fn moved_from(normalized_url: &str) -> Option<&'static KnownServer> {
    retired(normalized_url)?.successor
}
