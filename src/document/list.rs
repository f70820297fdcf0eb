//! Reads the `items` of a large document one at a time, so that its whole tree never exists.
//!
//! The cuts are made without parsing. They were right if every piece then parses on its own;
//! otherwise the caller reads the document whole.

use super::chunk::{Chunk, is_blank};
use super::json;
use super::node::Node;
use super::tree::{Span, Tree};

/// A document cut into the entries around `items` and the items themselves.
pub struct List<'a> {
    pub envelope: Envelope<'a>,
    pub items: Vec<Item<'a>>,
}

/// The top-level entries of a list, with `items` left empty.
pub struct Envelope<'a>(Vec<Tree<'a>>);

impl Envelope<'_> {
    pub fn text_at(&self, path: &str) -> Option<&str> {
        self.0.iter().rev().find_map(|tree| tree.root().text_at(path))
    }
}

#[derive(Clone, Copy)]
pub struct Item<'a> {
    source: &'a str,
    pub span: Span,
    is_json: bool,
}

impl Item<'_> {
    /// Parses the item and hands it to `read`. Gives nothing if it does not stand on its own.
    pub fn with_root<T>(&self, read: impl FnOnce(Node<'_>) -> T) -> Option<T> {
        if self.is_json {
            return json::parse(self.source, self.span.range(), None).map(|tree| read(tree.root()));
        }
        let tree = parse_piece(self.source, self.span)?;
        let mut items = tree.root().items();
        items.next().filter(|_| items.next().is_none()).map(read)
    }
}

impl<'a> Chunk<'a> {
    pub fn as_list(&self) -> Option<List<'a>> {
        let source = self.source;
        let (envelope, spans) = match &self.json {
            Some(outline) => {
                let (array, items) = outline.items.clone()?;
                let tree = json::parse(source, self.range.clone(), Some(array.clone()))?;
                (tree.root().get("items")?.span().range() == array).then_some((vec![tree], items))?
            }
            None => self.cut_yaml()?,
        };
        let items = spans.into_iter().map(|span| Item { source, span, is_json: self.json.is_some() }).collect();
        Some(List { envelope: Envelope(envelope), items })
    }

    fn cut_yaml(&self) -> Option<(Vec<Tree<'a>>, Vec<Span>)> {
        let text = self.text();
        let key = if text.starts_with("items:") { 0 } else { memchr::memmem::find(text.as_bytes(), b"\nitems:")? + 1 };
        let (starts, end) = item_starts(text, key)?;
        let span = |start: usize, end: usize| Span::new(self.range.start + start, self.range.start + end);
        let head = parse_piece(self.source, span(0, *starts.first()?))?;
        let (last_key, value) = head.root().entries().last()?;
        let is_items = last_key.has_text("items") && last_key.span().start == span(key, key).start;
        (is_items && value.span().range().is_empty()).then_some(())?;
        let mut envelope = vec![head];
        if end < text.len() {
            let tail = parse_piece(self.source, span(end, text.len()))?;
            let continues_head = tail.root().is_mapping() && tail.root().span().start == span(end, end).start;
            (continues_head && text[end..].starts_with(char::is_alphabetic) && tail.root().entry("items").is_none())
                .then_some(())?;
            envelope.push(tail);
        }
        let ends = starts.iter().skip(1).chain([&end]);
        Some((envelope, starts.iter().zip(ends).map(|(&start, &end)| span(start, end)).collect()))
    }
}

/// Where each item's first line starts, and where the last item ends.
fn item_starts(text: &str, key: usize) -> Option<(Vec<usize>, usize)> {
    let bytes = text.as_bytes();
    let mut starts = Vec::new();
    let mut indent = None;
    for start in memchr::memchr_iter(b'\n', &bytes[key..]).map(|newline| key + newline + 1) {
        let spaces = bytes[start..]
            .iter()
            .take(indent.map_or(usize::MAX, |indent| indent + 1))
            .take_while(|&&byte| byte == b' ')
            .count();
        if indent.is_some_and(|indent| spaces > indent) {
            continue;
        }
        let line = text[start + spaces..].lines().next().unwrap_or_default();
        if (line == "-" || line.starts_with("- ")) && *indent.get_or_insert(spaces) == spaces {
            starts.push(start);
        } else if !is_blank(line) {
            return (spaces == 0).then_some((starts, start));
        }
    }
    Some((starts, text.len()))
}

fn parse_piece(source: &str, span: Span) -> Option<Tree<'_>> {
    // An end marker would cut the whole document short, which a piece cannot know.
    let bytes = span.of(source).as_bytes();
    if memchr::memmem::find(bytes, b"\n...").is_some() {
        return None;
    }
    let parsed = Chunk::yaml(source, span.range()).parse().ok()?;
    parsed.tree.filter(|_| parsed.dropped.is_none())
}
