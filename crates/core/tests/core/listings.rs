//! Credentials that are pasted one after another.

use mcpform_core::connect::{Listing, add_listing};
use mcpform_core::tool_list::ToolList;
use serde_json::{Value, json};

fn row(id: char) -> Value {
    json!({ "id": id, "vault_id": "vlt_a", "auth": { "type": "static_bearer", "mcp_server_url": format!("https://{id}.example.com") } })
}

fn lines(ids: &str) -> String {
    ids.chars().map(|id| format!("{}\n", row(id))).collect()
}

fn page(ids: &str, has_next: bool) -> String {
    json!({ "data": ids.chars().map(row).collect::<Value>(), "next_page": has_next.then_some("more") }).to_string()
}

#[test]
fn rows_add_up_and_only_a_full_listing_drops_any() {
    let (first, second) = (page("ab", true), page("cd", false));
    for (pastes, expected) in [
        (vec![lines("ab"), format!("{:#}", row('c'))], "abc"),
        (vec![lines("ab"), lines("c"), lines("c"), lines("a")], "abc"),
        (vec![lines("ab"), lines("cd")], "abcd"),
        (vec![lines("abc"), lines("bd")], "bd"),
        (vec![lines("abc"), page("b", false)], "b"),
        (vec![first.clone(), lines("z")], "abz…"),
        (vec![first.clone(), second.clone()], "abcd"),
        (vec![first.clone(), second.clone(), second.clone()], "abcd"),
        (vec![first.clone(), first.clone(), second.clone()], "abcd"),
        (vec![first.clone(), lines("bc")], "bc"),
        (vec![first.clone(), page("bc", false)], "bc"),
        (vec![lines("abcz"), first.clone()], "abcz…"),
        (vec![lines("abcz"), first, second], "abcd"),
    ] {
        let mut vaults = Vec::new();
        for paste in &pastes {
            add_listing(&mut vaults, &Listing::read(paste, "", |_, _| {}).unwrap(), None);
        }
        let mut ids: Vec<&str> = vaults[0].credentials.iter().map(|row| row.id.as_deref().unwrap()).collect();
        ids.sort();
        assert_eq!(ids.concat() + if vaults[0].is_partial { "…" } else { "" }, expected, "{pastes:?}");
    }
}

#[test]
fn urls_are_told_apart_however_they_are_listed() {
    let urls = ["https://a.com/mcp?tools=x,y", "https://b.com", "${C}/mcp"];
    for separator in ["\n", "\r", "\r\n", ",", ", ", ",\n", ";", " ", "\t"] {
        let vault = Listing::read(&urls.join(separator), "", |_, _| {}).unwrap().vaults.remove(0);
        assert_eq!(vault.credentials.iter().map(|row| row.key.written()).collect::<Vec<_>>(), urls, "{separator:?}");
    }
    assert_eq!(ToolList::read("a\rb\r").unwrap().names().collect::<Vec<_>>(), ["a", "b"]);
}

#[test]
fn an_empty_cursor_is_a_cursor() {
    let is_partial = |cursor: Value| {
        ToolList::read(&json!({ "tools": [{ "name": "a" }], "nextCursor": cursor }).to_string()).unwrap().is_partial
    };
    assert_eq!([json!(""), json!("x"), Value::Null].map(is_partial), [true, true, false]);
}
