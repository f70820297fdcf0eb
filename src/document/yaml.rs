//! The full YAML parser: granit-parser's events, fed to the tree builder.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StructureStyle, Tag};

use super::builder::{Anchored, EventBuilder};
use super::chunk::Parsed;
use super::error::{ParseError, Problem};
use super::tree::{Span, Style, Tree};
use super::{dialect, template};

/// How many of kubectl's own forms one document may have, since each costs another parse.
const MOST_DIALECT_FORMS: usize = 200;

pub(super) fn parse(source: &str, range: Range<usize>) -> Result<Parsed<'_>, ParseError> {
    let text = source.get(range.clone()).unwrap_or_default();
    if let Some(at) = memchr::memchr2(0, 0x1b, text.as_bytes()) {
        let is_nul = text[at..].starts_with('\0');
        let problem = if is_nul { Problem::NulBytes } else { Problem::ColourCodes };
        return Err(problem.at(range.start + at));
    }
    let parsed = read_dialect(source, &range, text).or_else(|error| match template::mask(text) {
        Some(masked) if !error.is_limit() => read_dialect(source, &range, &masked),
        _ => Err(error),
    });
    let parsed = parsed.map_err(|error| name_cause(error, source, &range))?;
    match parsed.tree.as_ref().and_then(swallowed_entry) {
        Some(offset) => Err(Problem::NonBreakingSpace.at(offset)),
        None => Ok(parsed),
    }
}

/// Parses as [`read`] does, and also the forms that only kubectl accepts.
fn read_dialect<'a>(
    source: &'a str,
    range: &Range<usize>,
    text: &str,
) -> Result<Parsed<'a>, ParseError> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MOST_DIALECT_FORMS {
        let error = match read(source, range.clone(), &text) {
            Err(error @ ParseError { problem: Problem::Syntax(_), .. }) => error,
            outcome => return outcome,
        };
        let standard = dialect::standardise(&text, error.offset.saturating_sub(range.start));
        text = Cow::Owned(standard.ok_or(error)?);
    }
    read(source, range.clone(), &text)
}

/// Parses `text`, which is `source[range]` or a stand-in of the same length.
fn read<'a>(source: &'a str, range: Range<usize>, text: &str) -> Result<Parsed<'a>, ParseError> {
    let options = granit_parser::options! { emit_comments: false, block_scalar_eof_without_line_feed: true, emit_anchor_events: true };
    let mut reader = Reader {
        builder: EventBuilder::new(source, &range),
        text,
        base: range.start,
        original: source.get(range.clone()).unwrap_or_default(),
        is_json: looks_like_json(text),
        anchors: HashMap::new(),
        anchor_ids: HashMap::new(),
        open: Vec::new(),
    };
    let mut ended = None;
    for next in Parser::new_from_str_with_options(text, options) {
        // kubectl reads one document from each stretch between `---` lines, and ignores the rest.
        let dropped_at = match (next, ended) {
            (Ok((Event::DocumentEnd { .. }, span)), None) => {
                ended = span.byte_range().map(|range| range.end);
                continue;
            }
            (Ok((Event::StreamEnd { .. }, _)), _) => break,
            (Ok((event, span)), None) => {
                reader.accept(event, span.byte_range().unwrap_or_default())?;
                continue;
            }
            (Err(error), None) if !reader.is_complete() => {
                return Err(syntax_error(&error, range.start));
            }
            (Err(error), None) if !starts_line(text, &error) => {
                return Err(syntax_error(&error, range.start));
            }
            (Err(error), _) => error.marker().byte_offset().unwrap_or(0),
            (Ok((_, span)), Some(_)) => span.byte_range().map_or(0, |range| range.start),
        };
        let before = text.get(..dropped_at).unwrap_or_default();
        let problem =
            if before.ends_with('\r') { Problem::CarriageReturns } else { Problem::DroppedText };
        return Ok(Parsed {
            tree: reader.builder.finish(),
            dropped: Some(problem.at(range.start + dropped_at)),
        });
    }
    Ok(Parsed { tree: reader.builder.finish(), dropped: None })
}

struct Reader<'a, 't> {
    builder: EventBuilder<'a>,
    text: &'t str,
    base: usize,
    /// The text as it is written, where `text` may have stand-ins.
    original: &'a str,
    is_json: bool,
    anchors: HashMap<usize, Anchored>,
    anchor_ids: HashMap<String, usize>,
    /// For each open collection: its anchor, its first slot, and whether a bracket ends it.
    open: Vec<(usize, usize, bool)>,
}

impl Reader<'_, '_> {
    fn is_complete(&self) -> bool {
        self.open.is_empty() && self.builder.next_index() > 1
    }

    /// Whether a plain scalar is a comment in JSON. YAML would join it to the key or value beside it.
    fn is_json_comment(&self, written: &str) -> bool {
        let is_in_flow = self.open.last().is_some_and(|&(.., bracketed)| bracketed);
        if !is_in_flow || !(self.is_json || written.contains('"')) {
            return false;
        }
        written.match_indices('/').any(|(at, _)| {
            let before = &written[..at];
            let stands_apart = before.is_empty() || before.ends_with(char::is_whitespace);
            let follows_literal = matches!(before, "true" | "false" | "null")
                || before.bytes().all(|byte| byte.is_ascii_digit());
            written[at + 1..].starts_with(['/', '*']) && (stands_apart || follows_literal)
        })
    }

    fn accept(&mut self, event: Event<'_>, range: Range<usize>) -> Result<(), ParseError> {
        let span = Span::new(self.base + range.start, self.base + range.end);
        let index = self.builder.next_index();
        let original = self.original.get(range.clone()).unwrap_or_default();
        match event {
            Event::Anchor { anchor_id, name, .. } => {
                self.anchor_ids.insert(name.into_owned(), anchor_id);
            }
            Event::Scalar { style: ScalarStyle::Plain { .. }, .. } if original.starts_with('*') => {
                let anchored =
                    self.anchor_ids.get(&original[1..]).and_then(|id| self.anchors.get(id));
                let Some(anchored) = anchored else {
                    let problem = Problem::Syntax("found unknown anchor".to_owned());
                    return Err(problem.at(span.start as usize));
                };
                self.builder.alias(anchored, span)?;
            }
            Event::Scalar { style: ScalarStyle::Plain { .. }, .. }
                if self.is_json_comment(original) =>
            {
                return Err(Problem::JsonComment.at(span.start as usize));
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                self.scalar(&value, style, tag.as_deref(), range)?;
                self.remember(anchor_id, index, 0);
            }
            Event::MappingStart { style, anchor_id, .. }
            | Event::SequenceStart { style, anchor_id, .. } => {
                let is_mapping = matches!(event, Event::MappingStart { .. });
                let style = match (is_mapping, style == StructureStyle::Flow) {
                    (true, true) => Style::FlowMapping,
                    (true, false) => Style::BlockMapping,
                    (false, true) => Style::FlowSequence,
                    (false, false) => Style::BlockSequence,
                };
                // The mapping in `[a: b]` has no brackets of its own.
                let bracketed =
                    self.text.get(range).is_some_and(|token| token.starts_with(['{', '[']));
                self.open.push((
                    anchor_id,
                    index,
                    bracketed && matches!(style, Style::FlowMapping | Style::FlowSequence),
                ));
                self.builder.open(style, span.start as usize)?;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                let (anchor_id, first, bracketed) = self.open.pop().unwrap_or_default();
                let height = self.builder.close(bracketed.then_some(span.start as usize + 1))?;
                self.remember(anchor_id, first, height);
            }
            Event::Alias { anchor_id, .. } => {
                let anchored = self
                    .anchors
                    .get(&anchor_id)
                    .ok_or(Problem::RecursiveAlias.at(span.start as usize))?;
                self.builder.alias(anchored, span)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn scalar(
        &mut self,
        value: &str,
        style: ScalarStyle,
        tag: Option<&Tag>,
        range: Range<usize>,
    ) -> Result<(), ParseError> {
        let written = self.text.get(range.clone()).unwrap_or_default();
        let inside_quotes = written.get(1..written.len().saturating_sub(1));
        let mut span = Span::new(self.base + range.start, self.base + range.end);
        let (style, verbatim) = match style {
            ScalarStyle::Plain { .. } if written.is_empty() || (value == "~" && written != "~") => {
                return self.builder.omitted();
            }
            ScalarStyle::Plain { .. } => (Style::Plain, value == written),
            ScalarStyle::SingleQuoted { .. } => (Style::SingleQuoted, Some(value) == inside_quotes),
            ScalarStyle::DoubleQuoted { .. } => (Style::DoubleQuoted, Some(value) == inside_quotes),
            _ => {
                let start = self.base + range.end - written.trim_ascii_start().len();
                let length =
                    if value.trim_ascii().is_empty() { 0 } else { written.trim_ascii().len() };
                span = Span::new(start, start + length);
                (Style::BlockScalar, false)
            }
        };
        let decoded = if verbatim {
            None
        } else if style == Style::DoubleQuoted && self.original.get(range) != Some(written) {
            Some(value.replace(dialect::APOSTROPHE, "'"))
        } else {
            Some(value.to_owned())
        };
        match tag.map(Tag::core_suffix) {
            None => self.builder.scalar(style, span, decoded.as_deref(), style == Style::Plain),
            Some(Some("int" | "bool" | "float" | "null" | "merge")) => {
                self.builder.scalar(style, span, decoded.as_deref(), true)
            }
            Some(_) => {
                let binary =
                    tag.filter(|tag| tag.suffix() == "binary").and_then(|_| decode_binary(value));
                self.builder.scalar(style, span, binary.or(decoded).as_deref(), false)
            }
        }
    }

    fn remember(&mut self, anchor_id: usize, index: usize, height: usize) {
        if anchor_id != 0 {
            self.anchors.insert(anchor_id, self.builder.anchor(index, height));
        }
    }
}

/// Whether the text opens as JSON does, with a quoted key or a comment.
fn looks_like_json(text: &str) -> bool {
    let text = text.trim_start();
    let inside = text.trim_start_matches(['{', '[', ' ', '\t', '\n', '\r']);
    inside.len() < text.len() && inside.starts_with(['"', '/'])
}

fn decode_binary(text: &str) -> Option<String> {
    use base64::Engine;
    let bytes = base64::engine::general_purpose::STANDARD
        .decode(text.split_ascii_whitespace().collect::<String>())
        .ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn starts_line(text: &str, error: &ScanError) -> bool {
    let before = text.get(..error.marker().byte_offset().unwrap_or(0)).unwrap_or_default();
    before.trim_end_matches(' ').ends_with('\n')
}

fn syntax_error(error: &ScanError, base: usize) -> ParseError {
    let problem = match error.kind() {
        ErrorKind::RecursionLimitExceeded => Problem::TooDeep,
        ErrorKind::UnexpectedCharacter { .. } => Problem::Syntax("unexpected character".to_owned()),
        kind => Problem::Syntax(kind.to_string()),
    };
    problem.at(base + error.marker().byte_offset().unwrap_or(0))
}

/// Replaces a parser's complaint with the usual cause, where the text near it shows one.
fn name_cause(error: ParseError, source: &str, range: &Range<usize>) -> ParseError {
    if error.is_limit() {
        return error;
    }
    let mut suspect = None;
    let mut offset = range.start;
    for line in source.get(range.clone()).unwrap_or_default().split_inclusive('\n') {
        let content = line.trim_start_matches(' ');
        let is_near = offset + line.len() + 200 > error.offset;
        if content.starts_with("{{") || content.starts_with("{%") {
            return Problem::Template.at(offset);
        } else if is_near && content.starts_with('\t') && !content.trim().is_empty() {
            suspect = suspect.or(Some(Problem::TabIndentation.at(offset)));
        } else if is_near
            && (content.starts_with('\u{a0}')
                || content.contains(":\u{a0}")
                || content.starts_with("-\u{a0}"))
        {
            suspect = suspect.or(Some(Problem::NonBreakingSpace.at(offset)));
        }
        if offset > error.offset {
            break;
        }
        offset += line.len();
    }
    suspect.unwrap_or(error)
}

/// `key:<U+00A0>value` or `-<U+00A0>item` alone in a block is valid YAML, but a string.
fn swallowed_entry(tree: &Tree<'_>) -> Option<usize> {
    if !tree.root().slot.span.of(tree.source).contains('\u{a0}') {
        return None;
    }
    let is_swallowed = |text: &str| {
        let is_name = |name: &str| {
            name.chars().all(|letter| letter.is_ascii_alphanumeric() || "./-_".contains(letter))
        };
        text.starts_with("-\u{a0}")
            || text.split_once(":\u{a0}").is_some_and(|(name, _)| is_name(name))
    };
    tree.slots.iter().filter(|slot| slot.style == Style::Plain).find_map(|slot| {
        let start = slot.span.start as usize;
        let opens_line = tree
            .source
            .get(..start)?
            .trim_end_matches([' ', '-'])
            .chars()
            .next_back()
            .is_none_or(|last| last == '\n');
        (opens_line && is_swallowed(slot.span.of(tree.source))).then_some(start)
    })
}
