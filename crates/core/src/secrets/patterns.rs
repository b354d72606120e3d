//! Secrets that give themselves away in any text. One pass, since it runs on every keystroke.

use mcpform_yaml::Span;

use super::{Secret, secret_part};

/// Each with the least number of characters that follow it in a real token. One that ends in a space or a slash only
/// leads up to the token.
const PREFIXES: &[(&str, usize)] = &[
    ("sk-ant-", 12),
    ("sk-proj-", 16),
    ("sk-", 32),
    ("sk_live_", 12),
    ("sk_test_", 12),
    ("rk_live_", 12),
    ("ghp_", 12),
    ("gho_", 12),
    ("ghu_", 12),
    ("ghs_", 12),
    ("ghr_", 12),
    ("github_pat_", 16),
    ("glpat-", 12),
    ("xoxb-", 12),
    ("xoxp-", 12),
    ("xoxa-", 12),
    ("xoxe-", 12),
    ("xapp-", 12),
    ("lin_api_", 16),
    ("lin_oauth_", 16),
    ("ntn_", 24),
    ("sntrys_", 16),
    ("sntryu_", 16),
    ("sbp_", 24),
    ("hf_", 30),
    ("npm_", 30),
    ("figd_", 24),
    ("AKIA", 16),
    ("AIza", 30),
    ("ya29.", 24),
    ("eyJ", 40),
    ("fc-", 32),
    ("Bearer ", 20),
    ("zapier.com/api/mcp/s/", 20),
];

/// For each byte, a bit for each prefix that has it in this position. The top bit is for the `://` of a URL.
const fn bytes_at(position: usize, in_url: &[u8]) -> [u64; 256] {
    let (mut table, mut index) = ([0; 256], 0);
    while index < PREFIXES.len() {
        table[PREFIXES[index].0.as_bytes()[position] as usize] |= 1 << index;
        table[in_url[index % in_url.len()] as usize] |= 1 << 63;
        index += 1;
    }
    table
}

static OPENERS: [[u64; 256]; 3] = [bytes_at(0, b":"), bytes_at(1, b"/\\"), bytes_at(2, b"/")];

/// Apart from its caller, so that the loop keeps to registers.
#[inline(never)]
fn first_opener(bytes: &[u8]) -> Option<usize> {
    // The prefixes that the last byte, and the last two, could start.
    let (mut after_one, mut after_two) = (0, 0);
    for (end, byte) in bytes.iter().enumerate() {
        let byte = usize::from(*byte);
        if after_two & OPENERS[2][byte] != 0 {
            return Some(end - 2);
        }
        (after_one, after_two) = (OPENERS[0][byte], after_one & OPENERS[1][byte]);
    }
    None
}

pub(super) fn find(text: &str) -> Vec<Secret> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    // Where the last token and the last URL end. Nothing is read twice, so hostile text stays linear.
    let (mut token_end, mut url_end) = (0, 0);
    let mut next = 0;
    while let Some(at) = first_opener(&bytes[next..]).map(|offset| next + offset) {
        next = at + 1;
        if bytes[at] == b':' {
            if at >= url_end {
                url_end = in_url(text, at, &mut found);
            }
        } else if at >= token_end && starts_word(&bytes[..at]) {
            token_end = known_token(text, at, &mut found);
        }
    }
    found
}

fn starts_word(before: &[u8]) -> bool {
    before.last().is_none_or(|byte| !byte.is_ascii_alphanumeric()) || before.ends_with(b"\\n")
}

fn known_token(text: &str, at: usize, found: &mut Vec<Secret>) -> usize {
    let Some((prefix, least)) = PREFIXES.iter().find(|(prefix, _)| text[at..].starts_with(prefix)) else { return at };
    let start = at + prefix.len();
    let is_token_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let run = &text[start..start + text.as_bytes()[start..].iter().copied().take_while(is_token_byte).count()];
    let body = run.trim_end_matches('.');
    // `ghp_your_token_here` and `sk-ant-xxxxxxxxxxxx` are how people write about tokens.
    let has = |test: fn(&u8) -> bool| body.as_bytes().iter().any(test);
    let is_words = body.contains(['_', '-'])
        && !has(u8::is_ascii_digit)
        && !(has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase));
    let is_blanked = body.bytes().all(|byte| matches!(byte, b'x' | b'X' | b'-' | b'_'));
    if body.len() >= *least && !is_words && !is_blanked {
        let span = Span::new(if prefix.ends_with([' ', '/']) { start } else { at }, start + body.len());
        found.push(Secret { span, what: "a token" });
    }
    if prefix.ends_with([' ', '/']) { start } else { start + run.len() }
}

pub(crate) fn is_key_like(name: &str) -> bool {
    let name = crate::text::folded(name);
    let endings = [
        "apikey",
        "accesskey",
        "secretkey",
        "privatekey",
        "authkey",
        "subscriptionkey",
        "token",
        "secret",
        "password",
        "signature",
        "credential",
    ];
    ["key", "auth", "authorization", "sig", "pwd", "pass", "pat", "jwt", "bearer"].contains(&name.as_str())
        || (endings.iter().any(|ending| name.ends_with(ending)) && !name.ends_with("pagetoken"))
}

/// Reads the URL whose scheme ends at `colon`, and returns where it ends.
fn in_url(text: &str, colon: usize, found: &mut Vec<Secret>) -> usize {
    let Some(slashes) = ["://", ":\\/\\/"].iter().find(|slashes| text[colon..].starts_with(**slashes)) else {
        return colon;
    };
    let start = colon + slashes.len();
    let mut braces = 0;
    let is_inside = |byte: &u8| {
        braces += i32::from(*byte == b'{') - i32::from(*byte == b'}');
        braces >= 0 && !byte.is_ascii_whitespace() && !b"\"'`".contains(byte)
    };
    let url = &text[start..start + text.as_bytes()[start..].iter().copied().take_while(is_inside).count()];
    let mut add = |from: usize, to: usize, what| {
        found.extend(secret_part(text, Span::new(start + from, start + to)).map(|span| Secret { span, what }));
    };
    // A second URL may follow a comma, or sit in the query.
    for from in [0].into_iter().chain(url.match_indices("://").map(|(at, _)| at + 3)) {
        let authority = url[from..].split(['/', '?', '#']).next().unwrap_or_default();
        // A password with a raw `/` or `#` in it ends the authority early, where it looks like a bad port.
        let is_bad_port =
            |(_, port): (&str, &str)| port.contains(char::is_alphabetic) && !port.contains([']', '}', '$']);
        let is_cut = from == 0 && !authority.contains('@') && authority.split_once(':').is_some_and(is_bad_port);
        let Some((user_info, _)) = (if is_cut { url.split_once('@') } else { authority.rsplit_once('@') }) else {
            continue;
        };
        let is_web = text[..colon].ends_with("http") || text[..colon].ends_with("https");
        match user_info.split_once(':').filter(|(user, _)| !user.contains("${") || user.ends_with('}')) {
            Some((_, password)) if password.starts_with(['$', '{', '<']) => {
                add(from + user_info.len() - password.len(), from + user_info.len(), "a password in a URL");
            }
            Some((user, _)) if user.starts_with(['$', '{', '<']) => {
                add(from + user.len() + 1, from + user_info.len(), "a password in a URL")
            }
            Some(_) => add(from, from + user_info.len(), "a password in a URL"),
            // In `ssh://git@host` the user is no secret.
            None if is_web => add(from, from + user_info.len(), "a login in a URL"),
            None => {}
        }
    }
    for (at, _) in url.match_indices(['?', '&', '#']) {
        let pair = url[at + 1..].split(['?', '&', '#']).next().unwrap_or_default();
        if let Some((name, value)) = pair.split_once('=').filter(|(name, _)| is_key_like(name)) {
            let from = at + 2 + name.len();
            add(from, from + value.trim_end_matches([',', ']', ')', '.', '\\']).len(), "a key in a URL");
        }
    }
    start + url.len()
}
