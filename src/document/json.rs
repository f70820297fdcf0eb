//! A strict JSON scanner. Whatever it does not accept goes to the YAML parser, as in kubectl.

use std::ops::Range;

use super::builder::{Builder, Open};
use super::search::{self, past_white_space};
use super::tree::{Span, Style, Tree};

/// Parses the one value in `source[range]`. The array at `skipped`, if any, reads as empty.
pub(super) fn parse(
    source: &str,
    range: Range<usize>,
    skipped: Option<Range<usize>>,
) -> Option<Tree<'_>> {
    let bytes = source.as_bytes().get(..range.end)?;
    let mut scanner = Scanner { builder: Builder::new(source, &range), bytes, skipped };
    let end = scanner.value(past_white_space(bytes, range.start))?;
    if past_white_space(bytes, end) < bytes.len() {
        return None;
    }
    scanner.builder.finish()
}

/// Each of its methods takes the offset at which its part starts, and gives that at which it ends.
struct Scanner<'a> {
    builder: Builder<'a>,
    bytes: &'a [u8],
    skipped: Option<Range<usize>>,
}

impl Scanner<'_> {
    /// Recursion is bounded by the builder's limit on depth.
    #[inline(always)]
    fn value(&mut self, start: usize) -> Option<usize> {
        match self.bytes.get(start)? {
            b'"' => self.string(start),
            b'{' => self.object(start),
            b'[' => self.array(start),
            _ => self.literal(start),
        }
    }

    fn object(&mut self, start: usize) -> Option<usize> {
        let bytes = self.bytes;
        let mut open = self.builder.open(Style::FlowMapping, start).ok()?;
        let mut at = past_white_space(bytes, start + 1);
        if bytes.get(at) != Some(&b'}') {
            loop {
                at = self.key(&mut open, at)?;
                at = self.value(past_colon(bytes, at)?)?;
                at = past_white_space(bytes, at);
                if bytes.get(at) != Some(&b',') {
                    break;
                }
                at = past_white_space(bytes, at + 1);
            }
        }
        self.close(&open, at, b'}')
    }

    fn array(&mut self, start: usize) -> Option<usize> {
        let bytes = self.bytes;
        let open = self.builder.open(Style::FlowSequence, start).ok()?;
        let mut at = match &self.skipped {
            Some(skipped) if skipped.start == start => skipped.end - 1,
            _ => past_white_space(bytes, start + 1),
        };
        if bytes.get(at) != Some(&b']') {
            loop {
                at = self.value(at)?;
                at = past_white_space(bytes, at);
                if bytes.get(at) != Some(&b',') {
                    break;
                }
                at = past_white_space(bytes, at + 1);
            }
        }
        self.close(&open, at, b']')
    }

    #[inline(always)]
    fn close(&mut self, open: &Open, at: usize, closer: u8) -> Option<usize> {
        if self.bytes.get(at) != Some(&closer) {
            return None;
        }
        self.builder.close(open, Some(at + 1)).ok()?;
        Some(at + 1)
    }

    #[inline(always)]
    fn key(&mut self, object: &mut Open, start: usize) -> Option<usize> {
        if self.bytes.get(start) != Some(&b'"') {
            return None;
        }
        let (end, is_plain) = string_end(self.bytes, start)?;
        let span = Span::new(start, end);
        if is_plain {
            let text = self.bytes.get(start + 1..end - 1)?;
            self.builder.verbatim_key(object, Style::DoubleQuoted, span, text);
        } else {
            let text = self.unescape(span)?;
            self.builder.key(object, Style::DoubleQuoted, span, Some(&text)).ok()?;
        }
        Some(end)
    }

    #[inline(always)]
    fn string(&mut self, start: usize) -> Option<usize> {
        let (end, is_plain) = string_end(self.bytes, start)?;
        let span = Span::new(start, end);
        if is_plain {
            self.builder.value(Style::DoubleQuoted, span, None);
        } else {
            let text = self.unescape(span)?;
            self.builder.value(Style::DoubleQuoted, span, Some(&text));
        }
        Some(end)
    }

    #[cold]
    fn unescape(&self, string: Span) -> Option<String> {
        serde_json::from_slice(self.bytes.get(string.range())?).ok()
    }

    fn literal(&mut self, start: usize) -> Option<usize> {
        let length = match self.bytes.get(start..)? {
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => 4,
            [b'f', b'a', b'l', b's', b'e', ..] => 5,
            rest => number_length(rest)?,
        };
        self.builder.value(Style::Plain, Span::new(start, start + length), None);
        Some(start + length)
    }
}

/// Where a value starts, from the end of its key.
#[inline(always)]
fn past_colon(bytes: &[u8], at: usize) -> Option<usize> {
    if let Some([b':', b' ', b'!'..=u8::MAX]) = bytes.get(at..at + 3) {
        return Some(at + 2);
    }
    let at = past_white_space(bytes, at);
    (bytes.get(at) == Some(&b':')).then(|| past_white_space(bytes, at + 1))
}

/// The length of the number that the bytes start with.
fn number_length(bytes: &[u8]) -> Option<usize> {
    let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let others = bytes[digits..].iter().take_while(|&&byte| is_literal_byte(byte)).count();
    if digits > 0 && others == 0 {
        return Some(digits);
    }
    let word = str::from_utf8(&bytes[..digits + others]).ok()?;
    word.parse::<serde_json::Number>().ok().map(|_| word.len())
}

pub(super) fn is_literal_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')
}

/// The end of the string that opens at `start`, and whether it is free of escapes.
#[inline(always)]
pub(super) fn string_end(bytes: &[u8], start: usize) -> Option<(usize, bool)> {
    let mut at = start + 1;
    let mut is_plain = true;
    loop {
        at = search::either(bytes, at, b'"', b'\\');
        match bytes.get(at)? {
            b'"' => return Some((at + 1, is_plain)),
            b'\\' => (at, is_plain) = (at + 2, false),
            _ => return None,
        }
    }
}
