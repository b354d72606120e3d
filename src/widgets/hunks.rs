//! The lines that differ between two texts.

use leptos::prelude::*;
use mcpform_core::patch::{Hunk, Line, hunks};
use mcpform_core::text::{counted, printable};

use super::{nothing, tag, words};

/// Laying out more would freeze the page.
const MAX_LINES: usize = 400;
const MAX_LINE_CHARS: usize = 2_000;

fn line(line: &Line) -> AnyView {
    let text: String = line.text.trim_end_matches(['\r', '\n']).chars().take(MAX_LINE_CHARS).collect();
    let number = line.new.or(line.old).map_or_default(|number| number.to_string());
    tag(
        "div",
        ["", "gone", "come"][line.kind as usize],
        [words("span", "", number), words("span", "", line.kind.sign()), words("span", "", printable(&text))],
    )
}

pub fn text_diff(label: String, old: &str, new: &str) -> AnyView {
    let (mut room, mut left_out, mut shown) = (MAX_LINES, 0, Vec::new());
    for Hunk { lines } in hunks(old, new) {
        let count = lines.len().min(room);
        shown.extend((count > 0).then(|| tag("div", "hunk", lines[..count].iter().map(line))));
        (room, left_out) = (room - count, left_out + lines.len() - count);
    }
    let rest = if left_out == 0 {
        nothing()
    } else {
        words("p", "muted", format!("… and {}", counted(left_out, "more line")))
    };
    view! { <div class="hunks mono" role="group" tabindex="0" aria-label=label>{shown}{rest}</div> }.into_any()
}
