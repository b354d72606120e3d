#![no_main]

use std::sync::{Arc, LazyLock};

use mcpform_core::events::explain_events;
use mcpform_core::files::NoFiles;
use mcpform_core::{Analysis, Inputs, Subject, usage};
use mcpform_yaml::Document;

const AGENT: &str = "name: A
model: claude-opus-5
mcp_servers: [{ type: url, name: docs, url: 'https://mcp.example.com/mcp' }]
tools: [{ type: mcp_toolset, mcp_server_name: docs }]
";

static TEAM: LazyLock<Vec<Subject>> = LazyLock::new(|| {
    let document = Arc::new(Document::parse_named("agent.yaml", AGENT));
    let analysis = Analysis::of_file(&document, &NoFiles, &Inputs::default());
    usage::team(&analysis, &analysis.runs()[0])
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = explain_events(text, &TEAM);
});
