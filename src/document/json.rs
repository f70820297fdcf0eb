//! A strict JSON scanner. Whatever it does not accept goes to the YAML parser, as in kubectl.

use std::ops::Range;

use super::builder::Builder;
use super::tree::{Span, Style, Tree};

/// Parses the one value in `source[range]`. The array at `skipped`, if any, reads as empty.
pub(super) fn parse(source: &str, range: Range<usize>, skipped: Option<Range<usize>>) -> Option<Tree<'_>> {
    let text = source.get(..range.end)?;
    let mut scanner = Scanner { builder: Builder::new(source, &range), text, at: range.start, skipped };
    scanner.value()?;
    scanner.peek().is_none().then(|| scanner.builder.finish())?
}

struct Scanner<'a> {
    builder: Builder<'a>,
    text: &'a str,
    at: usize,
    skipped: Option<Range<usize>>,
}

impl Scanner<'_> {
    fn peek(&mut self) -> Option<u8> {
        self.at = skip_space(self.text.as_bytes(), self.at);
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Recursion is bounded by the builder's limit on depth.
    fn value(&mut self) -> Option<()> {
        match self.peek()? {
            b'{' => self.collection(Style::FlowMapping, b'}'),
            b'[' => self.collection(Style::FlowSequence, b']'),
            b'"' => self.string(),
            _ => self.literal(),
        }
    }

    fn collection(&mut self, style: Style, closer: u8) -> Option<()> {
        self.builder.open(style, self.at).ok()?;
        self.at = self
            .skipped
            .as_ref()
            .filter(|skipped| skipped.start == self.at)
            .map_or(self.at + 1, |skipped| skipped.end - 1);
        let mut first = true;
        while !self.eat(closer) {
            (std::mem::take(&mut first) || self.eat(b',')).then_some(())?;
            if style == Style::FlowMapping {
                (self.peek()? == b'"').then(|| self.string())??;
                self.eat(b':').then_some(())?;
            }
            self.value()?;
        }
        self.builder.close(Some(self.at)).ok().map(drop)
    }

    fn string(&mut self) -> Option<()> {
        let start = self.at;
        let (end, is_plain) = string_end(self.text.as_bytes(), start)?;
        self.at = end;
        let decoded = if is_plain { None } else { Some(serde_json::from_str(self.text.get(start..end)?).ok()?) };
        self.builder.scalar(Style::DoubleQuoted, Span::new(start, end), decoded).ok()
    }

    fn literal(&mut self) -> Option<()> {
        let start = self.at;
        let rest = self.text.get(start..)?;
        let word = &rest[..rest.bytes().take_while(|&byte| is_literal_byte(byte)).count()];
        self.at += word.len();
        let is_number = || word.bytes().all(|byte| byte.is_ascii_digit()) || word.parse::<serde_json::Number>().is_ok();
        (!word.is_empty() && (matches!(word, "true" | "false" | "null") || is_number())).then_some(())?;
        self.builder.scalar(Style::Plain, Span::new(start, self.at), None).ok()
    }
}

fn is_literal_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')
}

pub(super) fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = bytes.get(at) {
        at += 1;
        // Indentation is most of a pretty-printed file, so it goes eight bytes at a time.
        while let Some(&word) = bytes.get(at..).and_then(<[u8]>::first_chunk::<8>) {
            let spaces = (u64::from_le_bytes(word) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() as usize / 8;
            at += spaces;
            if spaces < 8 {
                break;
            }
        }
    }
    at
}

/// The end of the string that opens at `start`, and whether it is free of escapes.
fn string_end(bytes: &[u8], start: usize) -> Option<(usize, bool)> {
    let mut at = start + 1;
    let mut is_plain = true;
    loop {
        at += bytes.get(at..)?.iter().position(|&byte| byte == b'"' || byte == b'\\' || byte < b' ')?;
        match bytes[at] {
            b'"' => return Some((at + 1, is_plain)),
            b'\\' => (at, is_plain) = (at + 2, false),
            _ => return None,
        }
    }
}

/// The extent of a JSON object, found by matching brackets without building anything.
#[derive(Clone, Debug, Default)]
pub(super) struct Outline {
    pub end: usize,
    /// The top-level `items` array and its elements, where all of them are objects.
    pub items: Option<(Range<usize>, Vec<Span>)>,
}

/// Outlines the object at `start`. Gives up at any byte that could mean something else in YAML.
pub(super) fn outline(bytes: &[u8], start: usize) -> Option<Outline> {
    let mut outline = Outline::default();
    let mut at = skip_space(bytes, start + 1);
    let mut key = 0..0;
    loop {
        let is_items = bytes.get(key.clone()) == Some(b"\"items\"");
        let end = match *bytes.get(at)? {
            b'}' => return Some(Outline { end: at + 1, ..outline }),
            b':' | b',' => at + 1,
            b'[' if is_items => {
                outline.items = elements(bytes, at);
                outline.items.as_ref().map(|(array, _)| array.end).or_else(|| value_end(bytes, at))?
            }
            _ => value_end(bytes, at)?,
        };
        if bytes[at] != b':' {
            key = at..end;
        }
        at = skip_space(bytes, end);
    }
}

fn elements(bytes: &[u8], start: usize) -> Option<(Range<usize>, Vec<Span>)> {
    let mut items = Vec::new();
    let mut at = start;
    while bytes.get(at) != Some(&b']') {
        (items.is_empty() || bytes.get(at) == Some(&b',')).then_some(())?;
        at = skip_space(bytes, at + 1);
        let end = (bytes.get(at) == Some(&b'{')).then(|| value_end(bytes, at))??;
        items.push(Span::new(at, end));
        at = skip_space(bytes, end);
    }
    Some((start..at + 1, items))
}

fn value_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0usize;
    loop {
        match *bytes.get(at)? {
            b'"' => at = string_end(bytes, at)?.0 - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.checked_sub(1)?,
            b':' | b',' => {}
            byte if is_literal_byte(byte) => {}
            _ => return None,
        }
        if depth == 0 {
            return Some(at + 1);
        }
        at = skip_space(bytes, at + 1);
    }
}
