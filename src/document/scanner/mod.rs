//! A fast reader for the YAML that manifests are usually written in.
//!
//! It builds the same tree as the full parser, or gives up: on anchors, tags, tabs, flow
//! collections over several lines, and anything invalid. It never reports an error itself.

mod block_scalar;
mod flow;
mod scalars;
mod shortcuts;

use std::ops::Range;

use super::builder::{Builder, Open};
use super::search;
use super::tree::{Span, Style, Tree};

/// YAML's own limit on a key is 1024 characters.
const LONGEST_KEY: usize = 1000;

pub(super) fn parse(source: &str, range: Range<usize>) -> Option<Tree<'_>> {
    let text = source.get(..range.end)?;
    is_ordinary(text.get(range.start..)?).then_some(())?;
    let mut scanner = Scanner {
        builder: Builder::new(source, &range),
        text,
        bytes: text.as_bytes(),
        at: range.start,
        indent: None,
        decoded: String::new(),
        is_decoded: false,
    };
    scanner.skip_to_content();
    scanner.collection(scanner.indent?)?;
    scanner.indent.is_none().then(|| scanner.builder.finish())?
}

/// Whether the text is free of tabs, control characters, bare carriage returns and unusual spaces.
fn is_ordinary(text: &str) -> bool {
    let is_allowed = |at: usize, letter: char| match letter {
        '\r' => text.as_bytes().get(at + 1) == Some(&b'\n'),
        '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => false,
        _ => letter >= '\u{a1}',
    };
    let mut at = 0;
    loop {
        at = search::past_ascii_lines(text.as_bytes(), at);
        match text[at..].chars().next() {
            Some(letter) if is_allowed(at, letter) => at += letter.len_utf8(),
            unusual => return unusual.is_none(),
        }
    }
}

struct Scanner<'a> {
    builder: Builder<'a>,
    text: &'a str,
    bytes: &'a [u8],
    at: usize,
    /// The column of the content that was last skipped to. There is none at the end of the text.
    indent: Option<usize>,
    /// The text of the latest scalar that needed decoding.
    decoded: String,
    /// Whether the latest quoted scalar did.
    is_decoded: bool,
}

impl<'a> Scanner<'a> {
    /// The end of the text reads as the end of a line.
    fn byte_at(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(b'\n')
    }

    fn byte(&self) -> u8 {
        self.byte_at(self.at)
    }

    fn is_blank_at(&self, at: usize) -> bool {
        self.byte_at(at) <= b' '
    }

    fn is_at_line_end(&self) -> bool {
        self.byte() < b' '
    }

    fn is_at_dash(&self) -> bool {
        self.byte() == b'-' && self.is_blank_at(self.at + 1)
    }

    fn is_at_colon(&self) -> bool {
        self.byte() == b':' && self.is_blank_at(self.at + 1)
    }

    #[inline(always)]
    fn skip_spaces(&mut self) -> usize {
        let start = self.at;
        // Within a line there is mostly one space or none.
        self.at += usize::from(self.byte() == b' ');
        if self.byte() == b' ' {
            self.at = search::past_spaces(self.bytes, self.at);
        }
        self.at - start
    }

    #[inline(always)]
    fn skip_line(&mut self) {
        let rest = self.bytes.get(self.at..).unwrap_or_default();
        self.at += if rest.first() == Some(&b'\n') {
            1
        } else {
            memchr::memchr(b'\n', rest).map_or(rest.len(), |newline| newline + 1)
        };
    }

    /// From the start of a line, passes blank lines and comments.
    #[inline(always)]
    fn skip_to_content(&mut self) {
        self.indent = None;
        while self.at < self.bytes.len() {
            let start = self.at;
            self.at = search::past_spaces(self.bytes, start);
            if !self.is_at_line_end() && self.byte() != b'#' {
                self.indent = Some(self.at - start);
                return;
            }
            self.skip_line();
        }
    }

    /// Passes the rest of the line if it holds no content, and says whether it did.
    #[inline(always)]
    fn ends_line(&mut self) -> bool {
        if let Some(line) = self.next_line(self.at) {
            self.move_to(line);
            return true;
        }
        self.ends_line_later()
    }

    #[inline(never)]
    fn ends_line_later(&mut self) -> bool {
        self.skip_spaces();
        let is_over =
            self.is_at_line_end() || (self.byte() == b'#' && self.byte_at(self.at - 1) == b' ');
        if is_over {
            self.skip_line();
            self.skip_to_content();
        }
        is_over
    }

    /// A plain or quoted scalar is passed around as only its span, which stays in registers.
    #[inline(always)]
    fn style_of(&self, scalar: Span) -> Style {
        match self.byte_at(scalar.start as usize) {
            b'"' => Style::DoubleQuoted,
            b'\'' => Style::SingleQuoted,
            _ => Style::Plain,
        }
    }

    #[inline(always)]
    fn add(&mut self, scalar: Span) {
        let style = self.style_of(scalar);
        self.builder.value(
            style,
            scalar,
            (style != Style::Plain && self.is_decoded).then_some(&self.decoded),
        );
    }

    /// A key has to be on one line.
    #[inline(always)]
    fn add_key(&mut self, mapping: &mut Open, key: Span) -> Option<()> {
        let style = self.style_of(key);
        let is_decoded = style != Style::Plain && self.is_decoded;
        (!is_decoded || !key.of(self.text).contains('\n')).then_some(())?;
        self.builder.key(mapping, style, key, is_decoded.then_some(&self.decoded)).ok()
    }

    fn collection(&mut self, column: usize) -> Option<()> {
        if self.is_at_dash() { self.sequence(column) } else { self.mapping(column, self.word()) }
    }

    /// `word` is what [`Self::word`] gives here. Recursion is bounded by the builder's limit on depth.
    fn mapping(&mut self, column: usize, mut word: Option<&'a [u8]>) -> Option<()> {
        let mut open = self.builder.open(Style::BlockMapping, self.at).ok()?;
        loop {
            match word {
                Some(word) => self.add_word(&mut open, word),
                None => self.other_key(&mut open, column)?,
            }
            self.at += 1;
            if self.one_line_value(column).is_none() {
                self.value_of_key(column)?;
            }
            if self.indent != Some(column) {
                return self.close_block(&open, column);
            }
            word = self.word();
        }
    }

    /// Adds any key of a block mapping, and stops at its colon.
    #[inline(never)]
    fn other_key(&mut self, mapping: &mut Open, column: usize) -> Option<()> {
        let key = self.first_line_of_scalar(column)?;
        let written = self.bytes.get(key.range())?;
        let is_marker = written.starts_with(b"...") || written.starts_with(b"---");
        let is_before_colon = key.end as usize == self.at && self.is_at_colon();
        if is_marker || written.len() > LONGEST_KEY || !is_before_colon {
            return None;
        }
        self.add_key(mapping, key)
    }

    #[inline(always)]
    fn value_of_key(&mut self, column: usize) -> Option<()> {
        if !self.ends_line() {
            return self.value(column, None);
        }
        match self.indent {
            Some(indent) if indent >= column && self.is_at_dash() => self.sequence(indent),
            Some(indent) if indent > column => match self.word() {
                Some(word) => self.mapping(indent, Some(word)),
                None => self.value(column, Some(indent)),
            },
            _ => {
                self.builder.omitted();
                Some(())
            }
        }
    }

    fn sequence(&mut self, column: usize) -> Option<()> {
        let open = self.builder.open(Style::BlockSequence, self.at).ok()?;
        loop {
            self.item(column)?;
            if self.indent != Some(column) || !self.is_at_dash() {
                return self.close_block(&open, column);
            }
        }
    }

    /// The item whose dash is here.
    #[inline(always)]
    fn item(&mut self, column: usize) -> Option<()> {
        let dash = self.at;
        if self.byte_at(dash + 1) == b' '
            && let Some(word) = self.word_at(dash + 2)
        {
            self.at = dash + 2;
            return self.mapping(column + 2, Some(word));
        }
        self.at += 1;
        if self.one_line_value(column).is_some() {
            return Some(());
        }
        match (self.ends_line(), self.indent) {
            (false, _) => self.value(column, Some(column + self.at - dash))?,
            (true, Some(indent)) if indent > column => self.value(column, Some(indent))?,
            (true, _) => self.builder.omitted(),
        }
        Some(())
    }

    #[inline(always)]
    fn close_block(&mut self, open: &Open, column: usize) -> Option<()> {
        if self.indent > Some(column) {
            return None;
        }
        self.builder.close(open, None).ok()
    }

    /// A value inside the collection at column `parent`. A block collection can start here only if
    /// `own_column` is given.
    #[inline(never)]
    fn value(&mut self, parent: usize, own_column: Option<usize>) -> Option<()> {
        match self.byte() {
            b'-' if self.is_at_dash() => return self.sequence(own_column?),
            b'|' | b'>' => return self.block_scalar(parent),
            b'[' | b'{' => self.flow_collection()?,
            _ => {
                let scalar = self.first_line_of_scalar(parent)?;
                if self.is_at_colon() {
                    self.at = scalar.start as usize;
                    return self.mapping(own_column?, None);
                }
                if self.is_at_line_end() && self.style_of(scalar) == Style::Plain {
                    return self.rest_of_plain(scalar, parent);
                }
                self.add(scalar);
            }
        }
        self.ends_line().then_some(())
    }
}
