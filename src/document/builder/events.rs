//! Builds a tree from a flat run of events, in which a scalar may be a key or a value, and an alias
//! may stand for either.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Builder, Open};
use crate::document::error::{MAX_ALIASED_NODES, MAX_DEPTH, ParseError, Problem};
use crate::document::tree::{Slot, Span, Style, Tree};

pub struct EventBuilder<'a> {
    builder: Builder<'a>,
    /// The open collections, outermost first.
    levels: Vec<Level>,
    shared: Vec<Span>,
    aliased_nodes: usize,
}

struct Level {
    open: Open,
    style: Style,
    children: usize,
    height: usize,
    /// Where its first child is written, if that is an alias.
    alias_start: Option<u32>,
}

/// A finished node that aliases can copy.
pub struct Anchored {
    slots: Vec<Slot>,
    height: usize,
}

impl<'a> EventBuilder<'a> {
    pub fn new(source: &'a str, range: &Range<usize>) -> Self {
        let builder = Builder::new(source, range);
        Self { builder, levels: Vec::new(), shared: Vec::new(), aliased_nodes: 0 }
    }

    /// The index that the next node will get.
    pub fn next_index(&self) -> usize {
        self.builder.slots.len()
    }

    /// Adds a scalar. `decoded` is its text, where that is not simply what is written.
    pub fn scalar(
        &mut self,
        style: Style,
        span: Span,
        decoded: Option<&str>,
        typed: bool,
    ) -> Result<(), ParseError> {
        let span = if span.start == span.end { self.builder.omitted_span() } else { span };
        let slot = Slot { typed, ..self.builder.scalar(style, span, decoded) };
        let slot = self.in_place(slot)?;
        self.builder.push(slot);
        self.count_child(0);
        Ok(())
    }

    /// Adds the null of `key:` or `-` with nothing after it.
    pub fn omitted(&mut self) -> Result<(), ParseError> {
        self.scalar(Style::Plain, Span::default(), None, true)
    }

    pub fn open(&mut self, style: Style, start: usize) -> Result<(), ParseError> {
        if self.expects_key() {
            return Err(Problem::BadKey.at(start));
        }
        let open = self.builder.open(style, start)?;
        self.levels.push(Level { open, style, children: 0, height: 0, alias_start: None });
        Ok(())
    }

    /// Ends the innermost collection, at its closing bracket if it has one. Returns its height.
    pub fn close(&mut self, end: Option<usize>) -> Result<usize, ParseError> {
        let Some(level) = self.levels.pop() else { return Ok(0) };
        self.builder.close(&level.open, end)?;
        if let (Style::BlockMapping | Style::BlockSequence, Some(start)) =
            (level.style, level.alias_start)
        {
            self.builder.slots[level.open.index].span.start = start;
        }
        self.count_child(level.height + 1);
        Ok(level.height + 1)
    }

    /// Keeps a copy of the node that was just finished, which starts at `index`.
    pub fn anchor(&self, index: usize, height: usize) -> Anchored {
        Anchored { slots: self.builder.slots.get(index..).unwrap_or_default().to_vec(), height }
    }

    /// Adds a copy of an anchored node. The copy keeps its spans, since that is the text to edit.
    pub fn alias(&mut self, anchored: &Anchored, span: Span) -> Result<(), ParseError> {
        let offset = span.start as usize;
        let Some((&first, rest)) = anchored.slots.split_first() else { return self.omitted() };
        self.aliased_nodes += anchored.slots.len();
        if self.aliased_nodes > MAX_ALIASED_NODES {
            return Err(Problem::TooManyAliases.at(offset));
        }
        if self.levels.len() + anchored.height > MAX_DEPTH {
            return Err(Problem::TooDeep.at(offset));
        }
        if self.expects_key() && !first.style.is_scalar() {
            return Err(Problem::BadKey.at(offset));
        }
        let first = self.in_place(first)?;
        self.shared.push(first.span);
        self.builder.slots.push(first);
        self.builder.slots.extend_from_slice(rest);
        self.builder.last_end = span.end;
        if let Some(level) = self.levels.last_mut()
            && level.children == 0
        {
            level.alias_start = Some(span.start);
        }
        self.count_child(anchored.height);
        Ok(())
    }

    /// The tree, unless the document was empty or null.
    pub fn finish(mut self) -> Option<Tree<'a>> {
        // Only the outermost spans stay, so that none overlap and they can be searched in halves.
        self.shared.sort_unstable_by_key(|span| (span.start, Reverse(span.end)));
        self.shared.dedup_by(|inner, outer| outer.contains(*inner));
        let mut tree = self.builder.finish()?;
        tree.shared = self.shared;
        Some(tree)
    }

    fn expects_key(&self) -> bool {
        self.levels.last().is_some_and(Level::expects_key)
    }

    /// A node as it is to be stored: as a key, if one is due.
    fn in_place(&mut self, slot: Slot) -> Result<Slot, ParseError> {
        match self.levels.last_mut() {
            Some(level) if level.expects_key() => self.builder.as_key(slot, &mut level.open.keys),
            _ => Ok(slot),
        }
    }

    fn count_child(&mut self, height: usize) {
        if let Some(level) = self.levels.last_mut() {
            level.children += 1;
            level.height = level.height.max(height);
        }
    }
}

impl Level {
    fn expects_key(&self) -> bool {
        self.style.is_mapping() && self.children.is_multiple_of(2)
    }
}
