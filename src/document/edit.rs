//! Byte edits that change one node and leave every other byte, and every comment, as it was.

use std::ops::Range;

use serde_json::Value;

use super::emit::Habits;
use super::node::Node;
use super::tree::Style;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

/// Makes edits in the manner of one document.
pub struct Editor<'a> {
    source: &'a str,
    habits: Habits,
}

impl<'a> Editor<'a> {
    pub fn new(root: Node<'a>) -> Self {
        Self { source: root.tree.source, habits: Habits::of(root) }
    }

    pub fn replace(&self, node: Node<'_>, value: &Value) -> Option<Edit> {
        let range = node.span().range();
        let in_flow = node.parent().is_some_and(Node::is_flow);
        if let (Value::String(text), true) =
            (value, node.is_scalar() && !range.is_empty() && node.slot.style != Style::BlockScalar)
        {
            return Some(Edit { range, text: self.habits.string(text, node.slot.style) });
        }
        let key = node.key();
        if in_flow {
            let start = key.map_or(range.start, |key| key.span().start as usize);
            let text = self.habits.flow(value, self.line_indent(start));
            let edit = if range.is_empty() {
                Edit {
                    range: range.start..self.after_colon(range.start),
                    text: format!(": {text}"),
                }
            } else {
                Edit { range, text }
            };
            return self.comments(edit.range.clone(), node).is_empty().then_some(edit);
        }
        let (key, indent) = (key?.span().range(), self.column(key?.span().start as usize));
        let region = key.end..self.line_end(range.end);
        let (inline, below) = self.habits.block_value(value, indent);
        Some(Edit {
            text: format!(":{inline}{}{below}", self.kept_comments(region.clone(), node)),
            range: region,
        })
    }

    /// Replaces part of a string, whatever its style.
    pub fn splice(&self, node: Node<'_>, range: Range<usize>, text: &str) -> Option<Edit> {
        let whole = [node.text().get(..range.start)?, text, node.text().get(range.end..)?].concat();
        if node.is_plain()
            && !node.slot.is_decoded()
            && (whole.is_empty()
                || !matches!(super::scalar::resolve(&whole), super::scalar::Typed::String)
                || text.contains(':'))
        {
            return self.replace(node, &whole.into());
        }
        Some(Edit { range: node.span_of(range).range(), text: text.to_owned() })
    }

    pub fn rename(&self, node: Node<'_>, name: &str) -> Option<Edit> {
        self.replace(node.key()?, &name.into())
    }

    /// Removes the entry whose value is `node`.
    pub fn remove(&self, node: Node<'_>) -> Option<Edit> {
        let (mapping, key) = (node.parent()?, node.key()?);
        let entries: Vec<_> = mapping.entries().collect();
        let place = entries.iter().position(|&(other, _)| other == key)?;
        let (start, end) = (key.span().start as usize, node.span().end as usize);
        let next = entries.get(place + 1).map(|(next, _)| next.span().start as usize);
        if entries.len() == 1 {
            return self.replace(mapping, &Value::Object(serde_json::Map::new()));
        }
        if mapping.is_flow() {
            let range = next
                .map(|next| start..next)
                .or_else(|| Some(entries.get(place.checked_sub(1)?)?.1.span().end as usize..end))?;
            return self
                .comments(range.clone(), mapping)
                .is_empty()
                .then(|| Edit { range, text: String::new() });
        }
        let (line_start, region) = (self.line_start(start), start..self.line_end(end));
        let comments: Vec<&str> = self
            .comments(region.clone(), mapping)
            .into_iter()
            .map(|comment| &self.source[comment])
            .collect();
        let newline = self.habits.newline;
        if !comments.is_empty() {
            return Some(Edit {
                range: region,
                text: comments.join(&format!("{newline}{}", " ".repeat(self.column(start)))),
            });
        }
        let range = match next {
            // The entry shares its line with a dash, which the next one takes over.
            Some(next) if !self.source[line_start..start].trim().is_empty() => {
                let gap = &self.source[region.end..next];
                start..next - gap.trim_start().len()
            }
            _ if line_start >= newline.len() => line_start - newline.len()..region.end,
            _ => 0..region.end + newline.len(),
        };
        Some(Edit { range, text: String::new() })
    }

    pub fn put(&self, mapping: Node<'_>, name: &str, value: &Value) -> Option<Edit> {
        if let Some(existing) = mapping.entry(name) {
            return self.replace(existing, value);
        }
        let Some((last_key, last)) = mapping.entries().last() else {
            return self.replace(mapping, &Value::from_iter([(name, value.clone())]));
        };
        let span = mapping.span().range();
        if mapping.is_flow() {
            let (at, indent) =
                (last.span().end as usize, self.line_indent(last_key.span().start as usize));
            let entry = format!(
                "{}: {}",
                self.habits.flow(&name.into(), None),
                self.habits.flow(value, indent)
            );
            return Some(Edit {
                range: at..at,
                text: format!(",{}{entry}", self.separator(indent)),
            });
        }
        let indent = self.column(span.start);
        let (inline, below) = self.habits.block_value(value, indent);
        let (entry, separator) = (
            format!("{}:{inline}{below}", self.habits.string(name, Style::Plain)),
            self.separator(Some(indent)),
        );
        // What follows a block scalar can change how it ends, so there the entry goes first.
        let ends_in_text = mapping.descendants().last()?.slot.style == Style::BlockScalar;
        let at = if ends_in_text { span.start } else { self.line_end(span.end) };
        Some(Edit {
            range: at..at,
            text: if ends_in_text { entry + &separator } else { separator + &entry },
        })
    }

    pub fn prepend(&self, mapping: Node<'_>, name: &str, value: &Value) -> Option<Edit> {
        let Some(first) = mapping.items_at(name).next() else {
            return self.put(mapping, name, &Value::from(vec![value.clone()]));
        };
        let list = first.parent()?;
        if list.is_flow() {
            let at = first.span().start as usize;
            let indent = self.line_indent(at);
            return Some(Edit {
                range: at..at,
                text: format!("{},{}", self.habits.flow(value, indent), self.separator(indent)),
            });
        }
        // Right below the key, so that a comment above the first item stays with that item.
        let dash = self.source[..list.span().start as usize].rfind('-')?;
        let (at, indent) = (self.line_end(list.key()?.span().end as usize), self.column(dash));
        Some(Edit { range: at..at, text: self.habits.block_item(value, indent) })
    }

    /// A line break and an indent, or a space where the neighbours share a line.
    fn separator(&self, indent: Option<usize>) -> String {
        indent.map_or(" ".to_owned(), |indent| {
            format!("{}{}", self.habits.newline, self.habits.indentation(indent))
        })
    }

    /// The comments in a region that is rewritten, each where it was: after the key, or on a line
    /// of its own.
    fn kept_comments(&self, region: Range<usize>, node: Node<'_>) -> String {
        let lead = |comment: &Range<usize>| match self.line_start(comment.start) {
            line_start if line_start <= region.start => " ".to_owned(),
            line_start => self.separator(Some(
                self.source[line_start..].bytes().take_while(|&byte| byte == b' ').count(),
            )),
        };
        self.comments(region.clone(), node)
            .into_iter()
            .map(|comment| lead(&comment) + &self.source[comment])
            .collect()
    }

    /// The comments in a region. `around` holds every scalar in it, so that a `#` in a string is
    /// passed over.
    fn comments(&self, region: Range<usize>, around: Node<'_>) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        for at in self.source[region.clone()].match_indices('#').map(|(at, _)| region.start + at) {
            let is_text = || {
                around
                    .descendants()
                    .any(|node| node.is_scalar() && node.span().range().contains(&at))
            };
            if found.last().is_none_or(|last| last.end <= at) && !is_text() {
                found.push(at..self.line_end(at));
            }
        }
        found
    }

    fn after_colon(&self, at: usize) -> usize {
        at + usize::from(self.source[at..].starts_with(':'))
    }

    fn line_start(&self, at: usize) -> usize {
        self.source[..at].rfind('\n').map_or(0, |newline| newline + 1)
    }

    fn line_end(&self, at: usize) -> usize {
        self.source[at..].find(['\r', '\n']).map_or(self.source.len(), |length| at + length)
    }

    fn column(&self, at: usize) -> usize {
        self.source[self.line_start(at)..at].chars().count()
    }

    /// The indent of something that opens its line.
    fn line_indent(&self, at: usize) -> Option<usize> {
        let before = &self.source[..at];
        let rest = before.trim_end_matches([' ', '\t']);
        rest.ends_with('\n').then_some(before.len() - rest.len())
    }
}
