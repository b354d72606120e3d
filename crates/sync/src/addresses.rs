//! Which addresses may be asked, and which may be told a secret.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use crate::Failure;

fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    // "This network", carrier-grade NAT, protocol assignments, benchmarking, and multicast and above.
    let is_special = matches!(
        address.octets(),
        [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18..=19, ..] | [224..=255, ..]
    );
    !(is_special || address.is_private() || address.is_loopback() || address.is_link_local())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // Mapped, NAT64 and 6to4 addresses stand for the IPv4 address inside them.
        [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            is_public_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)))
        }
        // Teredo.
        [0x2001, 0, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

fn is_localhost(name: &str) -> bool {
    name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
}

/// Refuses a URL on which a secret would cross a network unencrypted.
pub fn check_confidential(url: &Url) -> Result<(), Failure> {
    let is_loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        Some(Host::Domain(name)) => is_localhost(name),
        None => false,
    };
    if url.scheme() == "https" || is_loopback { Ok(()) } else { Err(Failure::PlainHttp) }
}

/// It is also the HTTP client's resolver, so the addresses that it judges are the ones that are connected to.
#[derive(Clone, Copy)]
pub struct Guard {
    pub allows_private: bool,
}

impl Guard {
    /// Judges what never reaches a resolver: the scheme, and a host that is an address.
    pub fn check(self, url: &Url) -> Result<(), Failure> {
        match url.host() {
            _ if !matches!(url.scheme(), "http" | "https") => Err(Failure::BadUrl),
            Some(Host::Ipv4(address)) => self.check_address(address.into()),
            Some(Host::Ipv6(address)) => self.check_address(address.into()),
            _ => Ok(()),
        }
    }

    fn check_address(self, address: IpAddr) -> Result<(), Failure> {
        if self.allows_private || is_public(address) { Ok(()) } else { Err(Failure::Private(address)) }
    }

    pub async fn look_up(self, name: &str) -> Result<Vec<SocketAddr>, Failure> {
        // These names are trusted with plain HTTP, so no name server gets a say in them.
        let addresses: Vec<SocketAddr> = if is_localhost(name) {
            vec![(Ipv4Addr::LOCALHOST, 0).into(), (Ipv6Addr::LOCALHOST, 0).into()]
        } else {
            tokio::net::lookup_host((name, 0)).await.map_err(|_| Failure::UnknownHost)?.collect()
        };
        addresses.iter().try_for_each(|address| self.check_address(address.ip()))?;
        Ok(addresses)
    }
}

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = *self;
        Box::pin(async move { Ok(Box::new(guard.look_up(name.as_str()).await?.into_iter()) as Addrs) })
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;

    fn url(text: &str) -> Url {
        Url::parse(text).unwrap()
    }

    #[test]
    fn only_public_addresses_pass_however_they_are_spelled() {
        let refused = "127.0.0.1 127.1 2130706433 0x7f.0.0.1 0177.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 \
            192.168.0.1 169.254.0.1 100.64.0.1 100.127.0.1 192.0.0.8 198.19.0.1 224.0.0.1 255.255.255.255 [::] [::1] \
            [::ffff:127.0.0.1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a00:1] [64:ff9b:1::1] [2002:c0a8:1::] [2001::1] \
            [fe80::1] [fec0::1] [fc00::1] [fdff::1] [ff02::1]";
        for host in refused.split(' ') {
            let url = url(&format!("https://{host}/mcp"));
            assert_matches!(Guard { allows_private: false }.check(&url), Err(Failure::Private(_)), "{host}");
            assert!(Guard { allows_private: true }.check(&url).is_ok(), "{host}");
        }
        let passed = "9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0 100.63.0.1 100.128.0.1 223.255.255.255 \
            [::ffff:11.0.0.0] [64:ff9b::b00:0] [2002:b00::] [2600::1]";
        for host in passed.split(' ') {
            assert!(Guard { allows_private: false }.check(&url(&format!("https://{host}/"))).is_ok(), "{host}");
        }
    }

    #[test]
    fn only_http_is_spoken() {
        for text in ["file:///etc/hosts", "ftp://example.com/", "javascript:1"] {
            assert_matches!(Guard { allows_private: true }.check(&url(text)), Err(Failure::BadUrl), "{text}");
        }
    }

    #[test]
    fn a_secret_needs_tls_off_loopback() {
        for text in
            ["https://example.com", "http://127.0.0.9", "http://[::1]", "http://LOCALHOST", "http://a.localhost."]
        {
            assert!(check_confidential(&url(text)).is_ok(), "{text}");
        }
        for text in [
            "http://example.com", "http://10.0.0.1", "http://0.0.0.0", "http://localhost.example.com",
            "http://mylocalhost",
        ] {
            assert_matches!(check_confidential(&url(text)), Err(Failure::PlainHttp), "{text}");
        }
    }
}
