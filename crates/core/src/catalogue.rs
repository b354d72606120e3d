//! Hosted MCP servers that are known by name, from `data/known-servers.tsv`.

use std::sync::LazyLock;

use crate::connect::Address;

#[derive(Debug, PartialEq, Eq)]
pub struct KnownServer {
    pub vendor: &'static str,
    pub url: &'static str,
    /// Empty where it is unconfirmed.
    pub auth: &'static str,
    former_url: &'static str,
    /// Whether the former URL no longer answers. Otherwise it is a legacy alias.
    pub is_former_removed: bool,
    pub remark: &'static str,
}

pub static SERVERS: LazyLock<Vec<KnownServer>> = LazyLock::new(|| {
    let rows = include_str!("../data/known-servers.tsv").lines().filter(|line| !line.starts_with('#'));
    let server = |row: &'static str| {
        let mut cells = row.split('\t');
        let [vendor, url, auth, former_url, state, remark] = [(); 6].map(|()| cells.next().unwrap_or_default());
        KnownServer { vendor, url, auth, former_url, is_former_removed: state == "removed", remark }
    };
    rows.map(server).collect()
});

impl KnownServer {
    pub fn is_public(&self) -> bool {
        self.auth == "none"
    }

    pub fn server_name(&self) -> String {
        crate::text::slug(self.vendor, "-")
    }
}

pub fn current(address: &Address) -> Option<&'static KnownServer> {
    SERVERS.iter().find(|server| server.url.trim_end_matches('/') == address.normalized())
}

/// The server that used to be at this address.
pub fn moved_from(address: &Address) -> Option<&'static KnownServer> {
    let url = address.normalized().split('?').next().unwrap_or_default();
    SERVERS.iter().find(|server| !url.is_empty() && server.former_url == url)
}
