#![no_main]

use mcpform_core::files::TOOL_LOCK_FILE;
use mcpform_core::tool_lock::ToolLock;
use mcpform_yaml::Document;

fn read(text: &str) -> Option<ToolLock> {
    ToolLock::read(&Document::parse_named(TOOL_LOCK_FILE, text)).ok()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some(lock) = read(text) {
        assert_eq!(read(&lock.to_text().unwrap()), Some(lock));
    }
});
