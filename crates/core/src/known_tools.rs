//! The tools that hosted servers were known to have, from `data/known-tools.tsv`. They may be stale, so they are never
//! among the facts of an analysis: they only help to write a toolset, and no verdict rests on them.

use std::sync::Arc;

use crate::connect::timestamp;
use crate::text::counted;
use crate::tool_list::{Hint, Tool, ToolList};
use crate::{ReadError, catalogue};

#[derive(Clone, Debug, PartialEq)]
pub struct KnownTools {
    pub vendor: String,
    is_for_read_only_url: bool,
    /// Those that the server offers by default come first.
    pub list: Arc<ToolList>,
    /// The tools that the server offers only when its URL or an account's settings ask for them.
    pub optional: Vec<String>,
    pub source: String,
    /// Empty where the source has none.
    date: String,
    pub caveat: String,
}

impl KnownTools {
    /// Takes the texts of `known-tools.tsv` and `known-tools-sources.tsv`.
    pub fn read(tools: &str, sources: &str) -> Result<Vec<Arc<Self>>, ReadError> {
        let mut all = Vec::new();
        for [vendor, source, date, caveat] in catalogue::rows(sources) {
            for is_for_read_only_url in [false, true] {
                let (mut usual, mut optional) = (Vec::new(), Vec::new());
                for [_, name, read_only, destructive, offered] in catalogue::rows(tools).filter(|row| row[0] == vendor)
                {
                    let hint = Hint::of(read_only.parse().ok(), destructive.parse().ok());
                    if hint == Hint::ReadOnly || !is_for_read_only_url {
                        let tool = Tool { name: name.to_owned(), description: String::new(), hint };
                        if offered == "optional" { &mut optional } else { &mut usual }.push(tool);
                    }
                }
                let names = optional.iter().map(|tool| tool.name.clone()).collect();
                usual.append(&mut optional);
                all.extend((!usual.is_empty()).then(|| {
                    Arc::new(Self {
                        vendor: vendor.to_owned(),
                        is_for_read_only_url,
                        list: Arc::new(ToolList { tools: usual, ..ToolList::default() }),
                        optional: names,
                        source: source.to_owned(),
                        date: date.to_owned(),
                        caveat: caveat.to_owned(),
                    })
                }));
            }
        }
        // A host may answer a missing file with a page of its own.
        let is_sound = all.iter().any(|known| catalogue::SERVERS.iter().any(|server| server.vendor == known.vendor));
        if is_sound { Ok(all) } else { Err(ReadError::Damaged) }
    }

    pub fn at<'a>(all: &'a [Arc<Self>], normalized_url: &str) -> Option<&'a Arc<Self>> {
        let (server, is_read_only) = catalogue::answering(normalized_url)?;
        all.iter().find(|known| known.vendor == server.vendor && known.is_for_read_only_url == is_read_only)
    }

    pub fn is_optional(&self, tool: &str) -> bool {
        self.optional.iter().any(|name| name == tool)
    }

    /// Worded to follow "The list is ". `now` is in seconds since 1970.
    pub fn age(&self, now: i64) -> String {
        let Some(then) = timestamp(&format!("{}T00:00:00Z", self.date)) else { return "of unknown age".to_owned() };
        let days = ((now - then) / 86_400).max(0) as usize;
        let age = if days < 61 { counted(days, "day") } else { counted(days * 12 / 365, "month") };
        format!("{age} old ({})", self.date)
    }
}
