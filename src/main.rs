//! The editor: views and browser IO. Every rule, limit and default is in `mcpform_core`.

mod browser;
mod later;
mod screens;
mod shell;
mod state;
mod widgets;

fn main() {
    browser::rescue::install();
    leptos::mount::mount_to_body(shell::page);
}
