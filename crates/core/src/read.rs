//! Bytes to text, and why something that was given cannot be read.

use mcpform_yaml::{Document, MAX_BYTES};

use crate::text::shown;

/// Worded as a clause, for the end of a sentence that names the input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("it is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    /// One of the parser's other limits.
    #[error("{0}")]
    PastLimit(String),
    #[error("it is not UTF-8 text; save it as UTF-8")]
    NotText,
    #[error("it is empty")]
    Empty,
    /// In the words of the system or the browser.
    #[error("{0}")]
    Io(String),
    #[error("line {line}: {message}")]
    Syntax { line: usize, message: String },
    /// For text that may hold secrets, which a parser's own message could quote.
    #[error("line {line} is not valid {format}")]
    Invalid { line: usize, format: &'static str },
    #[error("it is not valid JSON: {0}")]
    Json(String),
    #[error("the key on line {0} is repeated")]
    RepeatedKey(usize),
    #[error("a key is repeated in one object")]
    RepeatedJsonKey,
    #[error("it is the `pretty` format, which cuts long values short; list again with `--format jsonl`")]
    PrettyListing,
    #[error(
        "line {0} is no credential: give the output of `ant beta:vaults:credentials list`, or one whole URL on each line"
    )]
    NoCredential(usize),
    #[error("it is no environment: one has a `name` and a `config` with its `networking`")]
    NoEnvironment,
    #[error("it holds no tools: give the server's `tools/list` reply, or one name on each line")]
    NoTools,
    #[error("the server answered with an error: {}", shown(.0))]
    ServerError(String),
    #[error("it holds no error: give a `session.error` event, or a deployment run")]
    NoFailures,
    #[error("it declares no MCP servers")]
    NoServers,
    #[error("it has more than the limit of {0} servers")]
    TooManyServers(usize),
    #[error("it holds neither an object nor a list")]
    UnknownShape,
    #[error("line {0} is not as `mcpform tools sync` writes it")]
    NoToolLock(usize),
    #[error("line {0} marks a merge conflict")]
    MergeConflict(usize),
    #[error("it is damaged")]
    Damaged,
    #[error("a later version of mcpform wrote it")]
    LaterVersion,
}

pub struct Decoded {
    pub text: String,
    pub is_utf16: bool,
}

pub fn check_size(bytes: usize) -> Result<(), ReadError> {
    if bytes > MAX_BYTES { Err(ReadError::TooLarge) } else { Ok(()) }
}

/// UTF-8, with its BOM kept, or the UTF-16 with a BOM that PowerShell writes.
pub fn decode(bytes: &[u8]) -> Result<Decoded, ReadError> {
    check_size(bytes.len())?;
    let (text, is_utf16) = match bytes {
        [0xff, 0xfe, rest @ ..] => (String::from_utf16le(rest).ok(), true),
        [0xfe, 0xff, rest @ ..] => (String::from_utf16be(rest).ok(), true),
        _ => (str::from_utf8(bytes).ok().map(str::to_owned), false),
    };
    let text = text.filter(|text| !text.contains('\0')).ok_or(ReadError::NotText)?;
    Ok(Decoded { text, is_utf16 })
}

pub(crate) const MAX_LEGIBLE_BYTES: usize = 64 << 10;

/// What can be made out of bytes that `decode` refuses.
pub fn legible(name: &str, bytes: &[u8]) -> Document {
    Document::parse_named(name, String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_LEGIBLE_BYTES)]))
}

pub fn check_syntax(document: &Document) -> Result<(), ReadError> {
    match document.error() {
        Some(error) => {
            Err(ReadError::Syntax { line: document.lines().line(error.span.start), message: error.message.clone() })
        }
        None => Ok(()),
    }
}
