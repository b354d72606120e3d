#![no_main]

use mcpform_core::settings::SettingsFile;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for mistake in SettingsFile::parse(text).1 {
        assert!(text.get(mistake.at.span.range()).is_some(), "a mistake must point into the text");
    }
});
