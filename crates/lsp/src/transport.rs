//! Messages in and out. `lsp_server`'s own reader stops for good at the first one that is malformed.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver};

use lsp_server::{ErrorCode, Message};

/// It is never quoted, since it may hold a file's secrets.
pub struct Malformed;

pub type Incoming = Result<Message, Malformed>;

const HEADER: &[u8] = b"content-length:";
const MAX_MESSAGE_BYTES: usize = 256 << 20;

/// Reads up to the end of the next `HEADER`, so that a broken message costs no more than itself.
fn skip_header(input: &mut impl BufRead) -> io::Result<bool> {
    let mut skipped = Vec::new();
    while !skipped.to_ascii_lowercase().ends_with(HEADER) {
        skipped.clear();
        if input.read_until(b':', &mut skipped)? == 0 {
            return Ok(false);
        }
    }
    Ok(true)
}

/// From where `skip_header` stops.
fn read_message(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    let mut length = String::new();
    input.read_line(&mut length)?;
    // `Message::read` would ask for that much memory at once, and a failure of that cannot be caught.
    if length.trim().parse::<usize>().is_ok_and(|length| length > MAX_MESSAGE_BYTES) {
        return Err(io::ErrorKind::InvalidData.into());
    }
    Message::read(&mut HEADER.chain(length.as_bytes()).chain(input))
}

/// Reads on a thread of its own, so that what arrives during an analysis can be taken in together.
pub fn listen(input: impl Read + Send + 'static) -> Receiver<Incoming> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = BufReader::new(input);
        while let Ok(true) = skip_header(&mut input) {
            let incoming = match read_message(&mut input) {
                Ok(Some(message)) => Ok(message),
                Err(error) if error.kind() == io::ErrorKind::InvalidData => Err(Malformed),
                Ok(None) | Err(_) => break,
            };
            if sender.send(incoming).is_err() {
                break;
            }
        }
    });
    receiver
}

/// The answer has a null id, which `lsp_server::Response` cannot hold.
pub fn refuse_malformed(output: &mut dyn Write) -> io::Result<()> {
    let error = serde_json::json!({ "code": ErrorCode::ParseError as i32, "message": "The message is malformed." });
    let body = serde_json::json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| output.flush())
}
