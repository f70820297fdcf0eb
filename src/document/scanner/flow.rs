//! `[a, b]` and `{a: b}` on one line.

use super::{LONGEST_KEY, Scanner};
use crate::document::tree::{Span, Style};

impl Scanner<'_> {
    pub(super) fn flow_collection(&mut self) -> Option<()> {
        let (style, closer) = if self.byte() == b'{' {
            (Style::FlowMapping, b'}')
        } else {
            (Style::FlowSequence, b']')
        };
        let mut open = self.builder.open(style, self.at).ok()?;
        self.at += 1;
        self.skip_spaces();
        let mut is_first = true;
        while self.byte() != closer {
            if !std::mem::take(&mut is_first) {
                (self.byte() == b',').then(|| self.at += 1)?;
                self.skip_spaces();
            }
            if style == Style::FlowMapping {
                let key = self.flow_scalar()?;
                (self.is_at_colon()
                    && key.end as usize == self.at
                    && key.range().len() <= LONGEST_KEY)
                    .then(|| self.add_key(&mut open, key))??;
                self.at += 1;
                self.skip_spaces();
            }
            if matches!(self.byte(), b'[' | b'{') {
                self.flow_collection()
            } else {
                self.flow_scalar().map(|scalar| self.add(scalar))
            }?;
            self.skip_spaces();
        }
        self.at += 1;
        self.builder.close(&open, Some(self.at)).ok()
    }

    fn flow_scalar(&mut self) -> Option<Span> {
        let start = self.at;
        if matches!(self.byte(), b'"' | b'\'') {
            return self.skip_quoted(None).map(|()| Span::new(start, self.at));
        }
        self.can_start_plain().then_some(())?;
        let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'/';
        loop {
            match self.byte() {
                // These can go on in some parsers and not in others.
                b':' if !is_word(self.byte_at(self.at + 1)) => break,
                b'-' if self.byte_at(self.at - 1) == b' ' && !self.can_start_plain() => break,
                b',' | b'[' | b']' | b'{' | b'}' | b'#' | b'?' | ..b' ' => break,
                _ => self.at += 1,
            }
        }
        Some(Span::new(start, start + self.bytes[start..self.at].trim_ascii_end().len()))
    }
}
