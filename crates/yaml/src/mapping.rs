//! What a mapping's keys mean together: duplicates, and `<<` merges.

use std::collections::HashMap;

use crate::tree::{Data, Run, Tree};
use crate::{Quirk, Style, SyntaxError};

impl Tree {
    pub fn mark_duplicates(&mut self, written: Run) {
        let pairs = || self.children[written.range()].chunks_exact(2);
        let mut seen = None;
        let mut twins = Vec::new();
        for (index, pair) in pairs().enumerate() {
            let name = self.name(pair[0]);
            // Most mappings have a handful of keys, where hashing costs more than it saves.
            let first = if pairs().len() <= 12 {
                pairs().take(index).find(|earlier| self.name(earlier[0]) == name)
            } else {
                Some(*seen.get_or_insert_with(HashMap::new).entry(name).or_insert(pair))
                    .filter(|first| first[0] != pair[0])
            };
            twins.extend(first.map(|first| ([first[0], pair[0]], [first[1], pair[1]])));
        }
        for ([first, again], values) in twins {
            self.quirks.push(Quirk::DuplicateKey { first: self.span(first), again: self.span(again) });
            for value in &values {
                self.slots[*value as usize].duplicated = true;
            }
        }
    }

    /// Applies `<<` as `ant` does: whatever is written last wins.
    pub fn merge(&mut self, written: Run) -> Result<Run, SyntaxError> {
        let is_merge = |key: u32| self.slots[key as usize].style == Style::Plain && self.name(key).ends_with(b"<<");
        let pairs = |run: Run| self.children[run.range()].chunks_exact(2);
        if !pairs(written).any(|pair| is_merge(pair[0])) {
            return Ok(written);
        }
        let (mut merged, mut quirks) = (Vec::<u32>::new(), Vec::new());
        let mut positions = HashMap::new();
        for own in pairs(written) {
            let mut incoming = Vec::new();
            if is_merge(own[0]) {
                let sources =
                    if let Data::List(run) = self.data(own[1]) { &self.children[run.range()] } else { &own[1..] };
                for source in sources {
                    let Data::Map(merged) = self.data(*source) else {
                        return Err(SyntaxError::new("`<<` merges a mapping, or a list of them", self.span(own[0])));
                    };
                    incoming.extend(pairs(*merged));
                }
            } else {
                incoming.push(own);
            }
            for pair in incoming {
                let at = *positions.entry(self.name(pair[0])).or_insert(merged.len());
                if at == merged.len() {
                    merged.extend(pair);
                    continue;
                }
                if is_merge(own[0]) {
                    quirks.push(Quirk::MergeOverrides { merge: self.span(own[0]), key: self.span(merged[at]) });
                }
                merged[at..at + 2].copy_from_slice(pair);
            }
        }
        self.quirks.extend(quirks);
        Ok(self.add_children(&merged))
    }
}
