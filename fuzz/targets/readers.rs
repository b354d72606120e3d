#![no_main]

use mcpform_core::connect::{Address, Environment, Listing};
use mcpform_core::tool_list::ToolList;
use mcpform_core::{import, secrets};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let server = Address::from("https://mcp.example.com/mcp");
    for credential in Listing::read(text, "", |_, _| {})
        .iter()
        .flat_map(|listing| &listing.vaults)
        .flat_map(|vault| &vault.credentials)
    {
        assert_eq!(server.compare(&credential.key), credential.key.compare(&server));
        credential.key.contrast(&server);
    }
    for candidate in
        import::candidates(text, &Default::default()).iter().flatten().filter(|candidate| candidate.is_importable())
    {
        assert!(secrets::certain(secrets::in_value(&candidate.url)).next().is_none(), "{}", candidate.url);
    }
    let _ = (ToolList::read(text), Environment::read("", text));
});
