//! The editor: views and browser IO. Every rule, limit and default is in `mcpform_core`.

mod browser;
mod later;
mod screens;
mod shell;
mod state;
mod widgets;

/// Faster than the default, at the same size.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    browser::rescue::install();
    leptos::mount::mount_to_body(shell::page);
}
