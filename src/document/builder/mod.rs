//! Builds a [`Tree`], node by node.
//!
//! The scanners are recursive and know what comes next, so they hold each [`Open`] collection
//! themselves. [`EventBuilder`] does that for a parser that only gives events.

mod events;
mod keys;

use std::cell::OnceCell;
use std::ops::Range;

pub(super) use self::events::{Anchored, EventBuilder};
use self::keys::Keys;
use super::decoded::Decoded;
use super::error::{MAX_DEPTH, ParseError, Problem};
use super::scalar;
use super::slots::Slots;
use super::tree::{Slot, Span, Style, TextPlace, Tree, key_hash};

pub(super) struct Builder<'a> {
    source: &'a str,
    slots: Slots,
    decoded: Decoded,
    /// How many collections are open.
    depth: usize,
    second_object: Option<usize>,
    /// Where the latest node ended. Omitted values sit here, and block collections end here.
    last_end: u32,
}

/// A collection whose end has not been seen yet.
pub(super) struct Open {
    index: usize,
    keys: Keys,
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a str, range: &Range<usize>) -> Self {
        Self {
            source,
            slots: Slots::with_capacity((range.len() / 8).min(4096)),
            decoded: Decoded::default(),
            depth: 0,
            second_object: None,
            last_end: Span::new(range.start, range.start).end,
        }
    }

    /// Adds a key. `decoded` is its text, where that is not simply what is written.
    #[inline(always)]
    pub fn key(
        &mut self,
        mapping: &mut Open,
        style: Style,
        span: Span,
        decoded: Option<&str>,
    ) -> Result<(), ParseError> {
        let slot = self.scalar(style, span, decoded);
        let key = self.as_key(slot, &mut mapping.keys)?;
        self.push(key);
        Ok(())
    }

    /// Adds a key that is a string with no escapes, and whose text the scanner has at hand.
    #[inline(always)]
    pub fn verbatim_key(&mut self, mapping: &mut Open, style: Style, span: Span, text: &[u8]) {
        debug_assert!(style != Style::Plain || scalar::is_word(text));
        let hash = key_hash(text);
        mapping.keys.note(hash);
        self.push(Slot { hash, ..Slot::new(style, span) });
    }

    /// Adds a scalar that is not a key.
    #[inline(always)]
    pub fn value(&mut self, style: Style, span: Span, decoded: Option<&str>) {
        let slot = self.scalar(style, span, decoded);
        self.push(slot);
    }

    /// Adds a value with no escapes. Where the scanner has seen that it is a string, its readers are
    /// spared the question.
    #[inline(always)]
    pub fn verbatim_value(&mut self, style: Style, span: Span, is_string: bool) {
        self.push(Slot { typed: !is_string, ..Slot::new(style, span) });
    }

    /// Adds the null of `key:` or `-` with nothing after it.
    pub fn omitted(&mut self) {
        self.value(Style::Plain, self.omitted_span(), None);
    }

    /// Starts a collection. `start` matters only in flow style: a block starts at its first child.
    #[inline(always)]
    pub fn open(&mut self, style: Style, start: usize) -> Result<Open, ParseError> {
        if self.depth >= MAX_DEPTH {
            return Err(Problem::TooDeep.at(start));
        }
        self.depth += 1;
        let span = Span::new(start, start);
        if matches!(style, Style::FlowMapping | Style::FlowSequence) {
            self.last_end = span.end;
        }
        let index = self.slots.len();
        self.slots.push(Slot::new(style, span));
        Ok(Open { index, keys: Keys::default() })
    }

    /// Ends the innermost collection, at its closing bracket if it has one.
    #[inline(always)]
    pub fn close(&mut self, open: &Open, end: Option<usize>) -> Result<(), ParseError> {
        self.depth -= 1;
        let first_start = self.slots.get(open.index + 1).map(|first| first.span.start);
        if open.keys.may_clash() {
            self.settle(open.index, &open.keys)?;
        }
        let size = self.slots.len() - open.index;
        let slot = &mut self.slots[open.index];
        slot.size = u32::try_from(size).unwrap_or(u32::MAX);
        slot.data = open.keys.bits();
        if let (Style::BlockMapping | Style::BlockSequence, Some(start)) = (slot.style, first_start)
        {
            slot.span.start = start;
        }
        slot.span.end =
            end.map_or(self.last_end, |end| Span::new(end, end).end).max(slot.span.start);
        self.last_end = slot.span.end;
        Ok(())
    }

    /// The tree, unless the document was empty or null.
    pub fn finish(self) -> Option<Tree<'a>> {
        let Self { source, slots, decoded, second_object, .. } = self;
        let tree = (!slots.is_empty()).then(|| Tree {
            source,
            slots,
            decoded,
            shared: Vec::new(),
            second_object,
            host: None,
            parents: OnceCell::new(),
        })?;
        (!tree.root().is_null()).then_some(tree)
    }

    fn omitted_span(&self) -> Span {
        Span { start: self.last_end, end: self.last_end }
    }

    #[inline(always)]
    fn scalar(&mut self, style: Style, span: Span, decoded: Option<&str>) -> Slot {
        let mut slot = Slot { typed: style == Style::Plain, ..Slot::new(style, span) };
        if let Some(text) = decoded {
            self.set_text(&mut slot, text);
        }
        slot
    }

    #[inline(always)]
    fn push(&mut self, scalar: Slot) {
        self.slots.push(scalar);
        self.last_end = scalar.span.end;
    }

    #[inline(always)]
    fn set_text(&mut self, slot: &mut Slot, text: &str) {
        slot.text_place = TextPlace::Decoded;
        slot.data = self.decoded.push(text);
    }
}
