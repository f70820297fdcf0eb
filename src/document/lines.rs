//! Offsets to lines and columns, in constant time even when all the text is one line.

use std::sync::OnceLock;

const STRIDE: usize = 2048;

/// A line and a column, both from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub(super) const FIRST: Self = Self { line: 1, column: 1 };

    /// Where a text ends that starts here.
    pub(super) fn after(self, text: &str) -> Self {
        advance(self, text.as_bytes(), b'\n')
    }
}

/// Text that can tell where an offset lies. The index is built on first use.
pub struct Lines<'a> {
    text: &'a str,
    start: Position,
    /// The byte that ends a line, and the position of every `STRIDE`th byte.
    index: OnceLock<(u8, Vec<Position>)>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::starting_at(text, Position::FIRST)
    }

    /// For a piece of a longer text. Offsets are still counted from the piece's start.
    pub fn starting_at(text: &'a str, start: Position) -> Self {
        Self { text, start, index: OnceLock::new() }
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn position(&self, offset: usize) -> Position {
        let bytes = self.text.as_bytes();
        let (terminator, marks) = self.index.get_or_init(|| {
            let terminator = if memchr::memchr(b'\n', bytes).is_some() { b'\n' } else { b'\r' };
            let mut marks = vec![self.start];
            for block in bytes.chunks_exact(STRIDE) {
                marks.push(advance(marks[marks.len() - 1], block, terminator));
            }
            (terminator, marks)
        });
        let offset = offset.min(bytes.len());
        advance(marks[offset / STRIDE], &bytes[offset / STRIDE * STRIDE..offset], *terminator)
    }
}

fn advance(from: Position, bytes: &[u8], terminator: u8) -> Position {
    let characters = |bytes| bytecount::num_chars(bytes) as u32;
    match memchr::memrchr(terminator, bytes) {
        None => Position { line: from.line, column: from.column.saturating_add(characters(bytes)) },
        Some(last) => Position {
            line: from.line.saturating_add(bytecount::count(bytes, terminator) as u32),
            column: 1 + characters(&bytes[last + 1..]),
        },
    }
}
