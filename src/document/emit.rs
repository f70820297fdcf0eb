//! Writes new values the way the document around them is written.

use serde_json::Value;

use super::node::Node;
use super::scalar::{self, Typed};
use super::tree::Style;

pub(super) struct Habits {
    pub newline: &'static str,
    is_json: bool,
    /// A space, or a tab in JSON that is indented with tabs.
    blank: &'static str,
    /// How far a nested mapping is indented, and how far a nested list.
    step: usize,
    list_step: usize,
}

impl Habits {
    pub fn of(root: Node<'_>) -> Self {
        let source = root.tree.source;
        let column = |at: usize| at - source[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let is_json = root.slot.style == Style::FlowMapping
            && root.entries().next().is_some_and(|(key, _)| key.slot.style == Style::DoubleQuoted);
        let step_of = |style: Style| {
            root.descendants()
                .filter(|node| node.slot.style == style && !node.is_empty())
                .take(20)
                .find_map(|node| {
                    let (key, first) = (
                        node.key()?.span().start as usize,
                        node.children().next()?.span().start as usize,
                    );
                    let start = if style == Style::BlockSequence {
                        source[..first].rfind('-')?
                    } else {
                        first
                    };
                    source
                        .get(key..start)?
                        .contains('\n')
                        .then(|| column(start).checked_sub(column(key)))?
                })
        };
        let step = step_of(if is_json { Style::FlowMapping } else { Style::BlockMapping })
            .filter(|&step| step > 0)
            .unwrap_or(2);
        Self {
            newline: if source.contains("\r\n") { "\r\n" } else { "\n" },
            is_json,
            blank: if is_json && source.contains("\n\t") { "\t" } else { " " },
            step,
            list_step: step_of(Style::BlockSequence).unwrap_or(step),
        }
    }

    pub fn indentation(&self, indent: usize) -> String {
        self.blank.repeat(indent)
    }

    /// A string in the style of the one that it replaces, with quotes wherever YAML 1.1 could
    /// misread it.
    pub fn string(&self, text: &str, style: Style) -> String {
        let is_harmless = |letter: char| letter.is_alphanumeric() || "._-/=".contains(letter);
        // An image's tag is fine, but an IPv6 address can be read as a mapping or as a number.
        let has_one_inner_colon = text.split_once(':').is_some_and(|(name, tag)| {
            name.contains('/')
                && !tag.is_empty()
                && name.chars().chain(tag.chars()).all(is_harmless)
        });
        let is_plain = (text.chars().all(is_harmless) || has_one_inner_colon)
            && text.len() > usize::from(text.starts_with(['-', '=']))
            && scalar::resolve(text) == Typed::String;
        match style {
            Style::Plain if is_plain && !self.is_json => text.to_owned(),
            Style::SingleQuoted if !text.contains(char::is_control) => {
                format!("'{}'", text.replace('\'', "''"))
            }
            Style::Plain if text.contains('"') && !self.is_json => {
                self.string(text, Style::SingleQuoted)
            }
            _ => Value::from(text).to_string(),
        }
    }

    /// In brackets: over several lines in JSON whose neighbours are, and else on one.
    pub fn flow(&self, value: &Value, indent: Option<usize>) -> String {
        let inner = indent.filter(|_| self.is_json).map(|indent| indent + self.step);
        let (open, parts, close): (_, Vec<String>, _) = match value {
            Value::String(text) => return self.string(text, Style::Plain),
            Value::Array(items) => {
                ('[', items.iter().map(|item| self.flow(item, inner)).collect(), ']')
            }
            Value::Object(entries) => (
                '{',
                entries
                    .iter()
                    .map(|(key, item)| {
                        format!("{}: {}", self.string(key, Style::Plain), self.flow(item, inner))
                    })
                    .collect(),
                '}',
            ),
            other => return other.to_string(),
        };
        match inner.filter(|_| !parts.is_empty()) {
            Some(inner) => {
                let (line, last_line) = (self.line(inner), self.line(inner - self.step));
                format!("{open}{line}{}{last_line}{close}", parts.join(&format!(",{line}")))
            }
            None => format!("{open}{}{close}", parts.join(", ")),
        }
    }

    /// What follows the colon of a key at `indent`: on the key's own line, and on the lines below.
    pub fn block_value(&self, value: &Value, indent: usize) -> (String, String) {
        match value {
            Value::Object(entries) if !entries.is_empty() => {
                (String::new(), self.block_entries(entries, indent + self.step))
            }
            Value::Array(items) if !items.is_empty() => (
                String::new(),
                items.iter().map(|item| self.block_item(item, indent + self.list_step)).collect(),
            ),
            other => (format!(" {}", self.flow(other, None)), String::new()),
        }
    }

    /// A line break, and an item whose dash is at `indent`.
    pub fn block_item(&self, item: &Value, indent: usize) -> String {
        let body = match item {
            Value::Object(entries) if !entries.is_empty() => {
                self.block_entries(entries, indent + 2).trim_start().to_owned()
            }
            other => self.flow(other, None),
        };
        format!("{}- {body}", self.line(indent))
    }

    fn block_entries(&self, entries: &serde_json::Map<String, Value>, indent: usize) -> String {
        let entry = |(key, value): (&String, _)| {
            let (inline, below) = self.block_value(value, indent);
            format!("{}{}:{inline}{below}", self.line(indent), self.string(key, Style::Plain))
        };
        entries.iter().map(entry).collect()
    }

    fn line(&self, indent: usize) -> String {
        format!("{}{}", self.newline, self.indentation(indent))
    }
}
