//! kubectl's rules for a mapping's keys: their types, repeats and merges.

use std::collections::HashMap;
use std::ops::Range;

use super::Builder;
use crate::document::error::{ParseError, Problem};
use crate::document::scalar::{self, Typed};
use crate::document::tree::{Slot, key_bit, key_hash};

const NON_BREAKING_SPACE: char = '\u{a0}';

/// What is known of the keys of an open mapping.
#[derive(Default)]
pub(super) struct Keys {
    /// The [`key_bit`] of each key.
    bits: u32,
    /// One bit for each key's hash. Only a hash that repeats calls for a real comparison.
    hashes: [u32; 8],
    /// The [`key_bit`] of each hash that has repeated.
    repeats: u32,
    has_merge: bool,
}

impl Keys {
    #[inline(always)]
    pub fn note(&mut self, hash: u8) {
        let bit = key_bit(hash);
        let hashes = &mut self.hashes[usize::from(hash / 32)];
        self.repeats |= *hashes & bit;
        *hashes |= bit;
        self.bits |= bit;
    }

    /// The [`key_bit`] of each key that the mapping may have. A merge can bring any.
    pub fn bits(&self) -> u32 {
        if self.has_merge { u32::MAX } else { self.bits }
    }

    /// Whether one entry may replace another.
    pub fn may_clash(&self) -> bool {
        self.has_merge || self.repeats != 0
    }
}

impl Builder<'_> {
    /// A scalar as one of these keys.
    pub(super) fn as_key(&mut self, slot: Slot, keys: &mut Keys) -> Result<Slot, ParseError> {
        let text = slot.text(self.source, &self.decoded).as_bytes();
        let key = if slot.typed && !scalar::is_word(text) {
            self.typed_key(slot)?
        } else {
            Slot { typed: false, hash: key_hash(text), ..slot }
        };
        keys.note(key.hash);
        keys.has_merge |= key.typed;
        Ok(key)
    }

    /// Leaves a mapping that is being closed with one entry for each key.
    #[inline(never)]
    pub(super) fn settle(&mut self, mapping: usize, keys: &Keys) -> Result<(), ParseError> {
        if keys.has_merge || self.has_repeated_key(mapping, keys.repeats) {
            self.assign_in_order(mapping)?;
        }
        Ok(())
    }

    fn text(&self, index: usize) -> &str {
        self.slots[index].text(self.source, &self.decoded)
    }

    /// Turns a key into the string that Kubernetes sees: `on` is "true" and `0x10` is "16".
    /// From here on, only a merge key is `typed`.
    #[inline(never)]
    fn typed_key(&mut self, mut slot: Slot) -> Result<Slot, ParseError> {
        let text = slot.text(self.source, &self.decoded);
        if text.starts_with(NON_BREAKING_SPACE) {
            return Err(Problem::NonBreakingSpace.at(slot.span.start as usize));
        }
        slot.typed = text == "<<";
        match scalar::resolve(text) {
            Typed::String => {}
            Typed::Null => return Err(Problem::BadKey.at(slot.span.start as usize)),
            Typed::Bool(value) => self.set_text(&mut slot, &value.to_string()),
            Typed::Int(value) => self.set_text(&mut slot, &value.to_string()),
            Typed::Float(value) => self.set_text(&mut slot, &value.to_string()),
        }
        Ok(Slot { hash: key_hash(slot.text(self.source, &self.decoded).as_bytes()), ..slot })
    }

    /// The first slot of each child in `range`, stepping over `stride` children at a time.
    fn starts(&self, range: Range<usize>, stride: usize) -> impl Iterator<Item = usize> {
        let step = move |&at: &usize| {
            (0..stride).try_fold(at, |at, _| Some(at + self.slots.get(at)?.size()))
        };
        std::iter::successors(Some(range.start), step).take_while(move |&at| at < range.end)
    }

    fn inside(&self, index: usize) -> Range<usize> {
        index + 1..index + self.slots[index].size()
    }

    fn has_repeated_key(&self, mapping: usize, repeated: u32) -> bool {
        let starts = self.starts(mapping + 1..self.slots.len(), 2);
        let suspects = starts.filter(|&key| key_bit(self.slots[key].hash) & repeated != 0);
        let mut keys = Vec::from_iter(suspects.map(|key| self.text(key)));
        keys.sort_unstable();
        keys.windows(2).any(|pair| pair[0] == pair[1])
    }

    /// Assigns entries in order, as kubectl does: the last wins, even when it comes from a merge.
    #[cold]
    fn assign_in_order(&mut self, mapping: usize) -> Result<(), ParseError> {
        if mapping == 0 {
            let second = |name| {
                self.starts(1..self.slots.len(), 2).filter(|&key| self.text(key) == name).nth(1)
            };
            self.second_object = second("apiVersion")
                .zip(second("kind"))
                .map(|(one, other)| self.slots[one.min(other)].span.start as usize);
        }
        let mut assignments = Vec::new();
        for key in self.starts(mapping + 1..self.slots.len(), 2) {
            if !self.slots[key].typed {
                assignments.push(key);
                continue;
            }
            let value = key + 1;
            let is_list = self.slots[value].style.is_sequence();
            let sources: Vec<usize> =
                if is_list { self.starts(self.inside(value), 1).collect() } else { vec![value] };
            for source in sources.into_iter().rev() {
                if !self.slots[source].style.is_mapping() {
                    return Err(Problem::BadMerge.at(self.slots[key].span.start as usize));
                }
                assignments.extend(self.starts(self.inside(source), 2));
            }
        }
        let winners: HashMap<&str, usize> =
            assignments.iter().map(|&key| (self.text(key), key)).collect();
        let settled: Vec<Slot> = assignments
            .iter()
            .filter(|&&key| winners.get(self.text(key)) == Some(&key))
            .flat_map(|&key| &self.slots[key..self.inside(key + 1).end])
            .copied()
            .collect();
        self.slots.truncate(mapping + 1);
        self.slots.extend(settled);
        Ok(())
    }
}
