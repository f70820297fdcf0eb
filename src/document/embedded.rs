//! Documents held in strings, and the way from their offsets back to the outer text.

use std::ops::Range;

use super::chunk::split_range;
use super::error::ParseError;
use super::node::Node;
use super::tree::{Span, Style, Tree};

impl<'a> Node<'a> {
    /// Parses this string as YAML or JSON.
    pub fn documents(self) -> impl Iterator<Item = Result<Tree<'a>, ParseError>> {
        self.documents_in(0..self.text().len())
    }

    /// Parses part of this string. An error's offset counts from the start of the string.
    pub fn documents_in(
        self,
        range: Range<usize>,
    ) -> impl Iterator<Item = Result<Tree<'a>, ParseError>> {
        split_range(self.text(), range).into_iter().filter_map(move |chunk| {
            chunk
                .parse()
                .map(|parsed| parsed.tree.map(|tree| Tree { host: Some(self), ..tree }))
                .transpose()
        })
    }

    /// Where part of this scalar's text is written in the outermost text.
    pub fn span_of(self, range: Range<usize>) -> Span {
        let slot = self.slot;
        let quote = usize::from(matches!(slot.style, Style::SingleQuoted | Style::DoubleQuoted));
        let start = slot.span.start as usize + quote;
        let written = self
            .tree
            .source
            .get(start..(slot.span.end as usize).saturating_sub(quote))
            .unwrap_or_default();
        let inner = if slot.is_decoded() {
            align(self.text(), range, written, slot.style)
        } else {
            Some(range)
        };
        self.outer_span(
            inner.map_or(slot.span, |inner| Span::new(start + inner.start, start + inner.end)),
        )
    }

    /// Where this scalar's text lies in its host's text, if it is written there as it reads.
    pub fn range_in_host(self) -> Option<Range<usize>> {
        let slot = self.slot;
        let start = slot.span.start as usize + usize::from(slot.style != Style::Plain);
        self.host()
            .filter(|_| self.is_scalar() && !slot.is_decoded())
            .map(|_| start..start + self.text().len())
    }

    /// Whether this scalar is written with no quotes, so that its text also decides its type.
    pub fn is_plain(self) -> bool {
        self.slot.style == Style::Plain
    }

    /// Whether this scalar is written after `|` or `>`.
    pub fn is_block_scalar(self) -> bool {
        self.slot.style == Style::BlockScalar
    }

    pub(super) fn outer_span(self, span: Span) -> Span {
        self.host().map_or(span, |host| host.span_of(span.range()))
    }
}

/// Finds `text[range]` in `written`. Folding and indentation only ever change white space, so the
/// nth visible character of the one is the nth of the other, once escapes count as one.
fn align(text: &str, range: Range<usize>, written: &str, style: Style) -> Option<Range<usize>> {
    let visible = |text: &str| text.chars().filter(|letter| !letter.is_ascii_whitespace()).count();
    let (before, inside) = (visible(text.get(..range.start)?), visible(text.get(range)?));
    let mut units = visible_units(written, style).skip(before);
    let first = units.next()?;
    let end = match inside {
        0 => first.start,
        1 => first.end,
        _ => units.nth(inside - 2)?.end,
    };
    Some(first.start..end)
}

fn visible_units(written: &str, style: Style) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = written.get(at..)?;
            let (length, is_visible) = match (rest.chars().next()?, style) {
                ('\\', Style::DoubleQuoted) => escape(rest),
                ('\'', Style::SingleQuoted) => (2, true),
                (letter, _) => (letter.len_utf8(), !letter.is_ascii_whitespace()),
            };
            at += length;
            if is_visible {
                return Some(at - length..at);
            }
        }
    })
}

/// The length of the escape that `text` starts with, and whether it stands for a visible character.
fn escape(text: &str) -> (usize, bool) {
    let digits = match text.as_bytes().get(1) {
        Some(b'x') => 2,
        Some(b'u') => 4,
        Some(b'U') => 8,
        Some(b'n' | b't' | b'r' | b'f' | b' ' | b'\t' | b'\n' | b'\r') => return (2, false),
        _ => return (2, true),
    };
    match text.get(2..2 + digits).and_then(|hex| u32::from_str_radix(hex, 16).ok()) {
        Some(0xD800..0xDC00) => (12, true),
        code => (
            2 + digits,
            !code.and_then(char::from_u32).is_some_and(|letter| letter.is_ascii_whitespace()),
        ),
    }
}
