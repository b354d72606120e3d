//! Finds the events in what a program has printed.

use serde_json::{Deserializer, Value};

use crate::{ReadError, records};

#[derive(Default)]
pub(super) struct Log {
    pub events: Vec<Value>,
    /// How many objects start and do not parse, as the last one of a stream that was cut off.
    pub damaged: usize,
}

/// What `ant` or the API prints is read as that. Any other text is a log, with events among its words.
pub(super) fn read(text: &str) -> Result<Log, ReadError> {
    crate::read::check_size(text.len())?;
    let text = records::cleaned(text);
    let printed =
        records::read(&text).map(|records| records.into_iter().map(|record| record.value).collect::<Vec<_>>());
    let is_printout =
        |values: &[Value]| values.iter().all(|value| value["type"].is_string() || value["data"].is_array());
    let log = match printed {
        Ok(events) if is_printout(&events) => Log { events, damaged: 0 },
        printed => match objects_in(&text) {
            log if log.events.is_empty() => Log { events: printed?, ..log },
            log => log,
        },
    };
    let of_page = |mut page: Value| match page.get_mut("data") {
        Some(Value::Array(events)) => std::mem::take(events),
        _ => vec![page],
    };
    if !log.events.iter().any(Value::is_object) {
        return Err(if text.trim().is_empty() { ReadError::Empty } else { ReadError::NoFailures });
    }
    Ok(Log { events: log.events.into_iter().flat_map(of_page).collect(), ..log })
}

fn objects_in(text: &str) -> Log {
    let (mut log, mut rest) = (Log::default(), text.as_bytes());
    while let Some(start) = rest.iter().position(|byte| *byte == b'{') {
        rest = &rest[start..];
        let mut stream = Deserializer::from_slice(rest).into_iter();
        let read = match stream.next() {
            _ if !rest[1..].trim_ascii_start().starts_with(b"\"") => 1,
            Some(Ok(event)) => {
                log.events.push(event);
                stream.byte_offset()
            }
            Some(Err(error)) => {
                log.damaged += 1;
                // Going on from the mistake reads no part of the text twice.
                let lines_before = rest.split_inclusive(|byte| *byte == b'\n').take(error.line().saturating_sub(1));
                lines_before.map(<[u8]>::len).sum::<usize>() + error.column().saturating_sub(1)
            }
            None => break,
        };
        rest = rest.get(read.max(1)..).unwrap_or_default();
    }
    log
}
