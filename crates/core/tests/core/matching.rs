use std::assert_matches;

use mcpform_core::connect::{Address, Comparison, Part};
use proptest::prelude::*;

use crate::support::seeded;

fn compare(a: &str, b: &str) -> Comparison {
    Address::from(a).compare(&b.into())
}

const URL: &str = "https://mcp.example.com/mcp";

#[test]
fn the_documented_steps_match() {
    for other in [
        "HTTPS://mcp.example.com/mcp", "https://MCP.Example.COM/mcp", "https://mcp.example.com:443/mcp",
        "https://mcp.example.com/mcp/",
    ] {
        assert_eq!(compare(URL, other), Comparison::Match, "{other}");
    }
    assert_eq!(compare("http://a.com:80/", "http://a.com"), Comparison::Match);
    assert_eq!(compare("https://[::2]:443/x?a=1", "https://[::2]/x?a=1"), Comparison::Match);
    assert_eq!(compare("${URL}", "${URL}"), Comparison::Match);
}

#[test]
fn a_real_difference_does_not_match_and_outranks_an_unstated_one() {
    for (other, part) in [
        ("https://mcp.example.com/mcp/v1", Part::Path),
        ("https://mcp.example.com/sse", Part::Path),
        ("https://mcp.example.com", Part::Path),
        ("https://mcp.example.com/MCP", Part::Path),
        ("https://mcp.example.com/sse?a=1", Part::Path),
        ("https://eu.mcp.example.com/mcp", Part::Subdomain),
        ("https://mcp.example.org/mcp", Part::Host),
        ("https://mcp.example.org/${PATH}", Part::Host),
        ("https://mcp.example.com:8443/mcp", Part::Port),
        ("https://mcp.example.com:80/mcp", Part::Port),
        ("http://mcp.example.com/mcp", Part::Scheme),
    ] {
        assert_eq!(compare(URL, other), Comparison::Differs(part), "{other}");
    }
}

#[test]
fn where_the_platform_is_silent_it_cannot_be_told() {
    let suffixes = ["//", "?a=1", "?", "#top", " ", "/.", "/../mcp"].map(|suffix| format!("{URL}{suffix}"));
    let others = [
        "https://user@mcp.example.com/mcp", "https://mcp.example.com/m%63p", "https://mcp.example.com//mcp",
        "https://mcp.example.com\\mcp", " https://mcp.example.com/mcp", "https://mcp.example.com./mcp",
        "https://mcp.example.com:/mcp", "https://mcp.example.com:0443/mcp", "https://${HOST}/mcp",
        "https://mcp.example.com/${PATH}", "${URL}",
    ];
    let pairs = [
        ("https://a.com/x?a=1&b=2", "https://a.com/x?b=2&a=1"),
        ("https://a.com/x/?a=1", "https://a.com/x?a=1"),
        ("https://a.com/x/", "https://a.com/x//"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
        ("https://BÜCHER.example", "https://bücher.example"),
        ("https://1.2.0.4", "https://1.2.4"),
        ("https://[2001:db8::1]", "https://[2001:db8:0::1]"),
    ];
    for (a, b) in suffixes.iter().map(String::as_str).chain(others).map(|other| (URL, other)).chain(pairs) {
        assert_matches!(compare(a, b), Comparison::Unknown(_), "{a} against {b}");
    }
}

#[test]
fn what_changed_and_what_differs_are_named() {
    assert_eq!(
        Address::from("HTTPS://A.B.com:443/X/").changes(),
        ["scheme case", "host case", "default port", "final slash"]
    );
    let contrast = |a: &str, b: &str| Address::from(a).contrast(&b.into());
    assert_eq!(contrast("https://a.com/mcp", "https://a.com/map"), ["https://a.com/", "mcp", ""]);
    assert_eq!(contrast("https://eu.a.com/x", "https://us.a.com/x"), ["https://", "eu", ".a.com/x"]);
    assert_eq!(contrast("https://a.com:8443/x", "https://a.com/x"), ["https://a.com", ":8443", "/x"]);
}

fn url() -> impl Strategy<Value = String> {
    let piece = prop::sample::select(vec![
        "a", "B", ".", "/", ":", ":443", "443", "@", "?", "#", "%41", "é", "[", "]", "${X}", " ", "\\", "}",
    ]);
    (prop::sample::select(vec!["https://", "HTTP://", "https://a.com", ""]), prop::collection::vec(piece, 0..7))
        .prop_map(|(start, pieces)| start.to_owned() + &pieces.concat())
}

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn normalizing_is_idempotent(url in url()) {
        let once = Address::from(url);
        let twice = Address::from(once.normalized());
        prop_assert_eq!(twice.normalized(), once.normalized());
    }

    #[test]
    fn comparing_is_symmetric(a in url(), b in url()) {
        prop_assert_eq!(compare(&a, &b), compare(&b, &a));
        let (a, b) = (Address::from(a), Address::from(b));
        let joined = a.contrast(&b).concat();
        prop_assert_eq!(joined, mcpform_core::secrets::mask(a.normalized()));
    }
}
