//! The commonest keys, values and line ends. Each shortcut leaves anything else where it is, for
//! the general code.

use super::{LONGEST_KEY, Scanner};
use crate::document::builder::Open;
use crate::document::tree::{Span, Style};
use crate::document::{scalar, search};

/// Where a line's content starts.
#[derive(Clone, Copy)]
pub(super) struct Line {
    at: usize,
    indent: usize,
}

impl<'a> Scanner<'a> {
    /// The key that starts here, if it is plainly a string.
    #[inline(always)]
    pub(super) fn word(&self) -> Option<&'a [u8]> {
        self.word_at(self.at)
    }

    #[inline(always)]
    pub(super) fn word_at(&self, start: usize) -> Option<&'a [u8]> {
        let end = search::either(self.bytes, start, b':', b'#');
        let [word @ .., b':', ..=b' '] = self.bytes.get(start..end + 2)? else { return None };
        (scalar::is_word(word) && word.len() <= LONGEST_KEY && !word.ends_with(b" "))
            .then_some(word)
    }

    /// Adds what [`Self::word`] gave, and stops at its colon.
    #[inline(always)]
    pub(super) fn add_word(&mut self, mapping: &mut Open, word: &[u8]) {
        let span = Span::new(self.at, self.at + word.len());
        self.builder.verbatim_key(mapping, Style::Plain, span, word);
        self.at += word.len();
    }

    /// Adds a scalar with no escapes that follows one space and is the rest of the line, unless the
    /// next line continues it.
    #[inline(always)]
    pub(super) fn one_line_value(&mut self, column: usize) -> Option<()> {
        let start = self.at + 1;
        let (style, end, is_string) = match *self.bytes.get(self.at..self.at + 3)? {
            [b' ', first @ (b'a'..=b'z' | b'A'..=b'Z' | b'/'..=b'9'), _]
            | [b' ', first @ b'-', b'-'] => {
                let end = self.end_of_plain(start)?;
                (Style::Plain, end, (first >= b'A') & (end - start > scalar::LONGEST_KEYWORD))
            }
            [b' ', b'"', _] => (Style::DoubleQuoted, self.end_of_quoted(start, b'"')?, true),
            [b' ', b'\'', _] => (Style::SingleQuoted, self.end_of_quoted(start, b'\'')?, true),
            _ => return None,
        };
        let line = self.next_line(end).filter(|line| line.indent <= column)?;
        self.builder.verbatim_value(style, Span::new(start, end), is_string);
        self.move_to(line);
        Some(())
    }

    #[inline(always)]
    fn end_of_plain(&self, mut at: usize) -> Option<usize> {
        loop {
            at = search::either(self.bytes, at, b':', b'#');
            match *self.bytes.get(at - 1..at + 2)? {
                [b'!'..=u8::MAX, b'\n', _] => return Some(at),
                [_, b':', b'!'..=u8::MAX] => at += 1,
                _ => return None,
            }
        }
    }

    #[inline(always)]
    fn end_of_quoted(&self, start: usize, quote: u8) -> Option<usize> {
        let end = search::either(self.bytes, start + 1, quote, b'\\');
        (self.bytes.get(end) == Some(&quote)).then_some(end + 1)
    }

    /// The line after the line feed at `end`, if there is one and the line has content.
    #[inline(always)]
    pub(super) fn next_line(&self, end: usize) -> Option<Line> {
        if self.bytes.get(end) != Some(&b'\n') {
            return None;
        }
        let at = search::past_spaces(self.bytes, end + 1);
        (*self.bytes.get(at)? > b'#').then_some(Line { at, indent: at - end - 1 })
    }

    #[inline(always)]
    pub(super) fn move_to(&mut self, line: Line) {
        self.at = line.at;
        self.indent = Some(line.indent);
    }
}
