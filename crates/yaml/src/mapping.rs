//! What a mapping's keys mean together: duplicates, and `<<` merges.

use std::collections::HashMap;

use crate::tree::{Data, Run, Tree};
use crate::{Quirk, Style, SyntaxError};

impl Tree {
    /// The keys and values of a mapping.
    pub fn pairs(&self, run: Run) -> &[[u32; 2]] {
        self.children[run.range()].as_chunks().0
    }

    pub fn mark_duplicates(&mut self, written: Run) {
        let pairs = self.pairs(written);
        let mut seen = None;
        let mut twins = Vec::new();
        for (index, &[key, value]) in pairs.iter().enumerate() {
            let name = self.name(key);
            // Most mappings have a handful of keys, where hashing costs more than it saves.
            let first = if pairs.len() <= 12 {
                pairs[..index].iter().position(|&[earlier, _]| self.name(earlier) == name)
            } else {
                Some(*seen.get_or_insert_with(HashMap::new).entry(name).or_insert(index)).filter(|first| *first < index)
            };
            if let Some([first_key, first_value]) = first.map(|first| pairs[first]) {
                twins.push(([first_key, key], [first_value, value]));
            }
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
        if !self.pairs(written).iter().any(|&[key, _]| is_merge(key)) {
            return Ok(written);
        }
        let (mut merged, mut quirks) = (Vec::<u32>::new(), Vec::new());
        let mut positions = HashMap::new();
        for own in self.pairs(written) {
            let mut incoming = Vec::new();
            if is_merge(own[0]) {
                let sources =
                    if let Data::List(run) = self.data(own[1]) { &self.children[run.range()] } else { &own[1..] };
                for source in sources {
                    let Data::Map(merged) = self.data(*source) else {
                        return Err(SyntaxError::new("`<<` merges a mapping, or a list of them", self.span(own[0])));
                    };
                    incoming.extend(self.pairs(*merged));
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
