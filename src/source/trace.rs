//! Leads from rendered text back to a line that the user can edit.

use std::sync::Arc;

use super::{directive, excerpt};
use crate::document::{Lines, Node, Span};
use crate::finding::{Excerpt, Location, Region, Source};
use crate::kubernetes::{Object, Word};

/// A file that rendering read.
pub(super) struct Original {
    pub source: Arc<Source>,
    pub text: String,
}

/// The rendered text that a finding marks.
pub(super) struct Mark<'a> {
    pub word: Word<'a>,
    /// The scalar that is marked: a value, or a collection's key.
    pub node: Node<'a>,
    /// The rendered line that it is on.
    pub line: &'a str,
}

impl<'a> Mark<'a> {
    /// Whether the key is what to look for, since the value is a collection or too common a word.
    pub fn is_by_key(&self) -> bool {
        self.word.part().is_none()
            && self
                .node
                .key()
                .is_some_and(|key| key == self.node || self.node.as_bool().is_some() || self.node.as_int().is_some())
    }

    pub fn needle(&self) -> &'a str {
        match self.node.key() {
            Some(key) if self.is_by_key() => key.text(),
            _ if self.word.part().is_some() => self.word.text,
            _ => self.node.text(),
        }
    }
}

pub(super) trait Tracer: Sync {
    /// Gives nothing unless exactly one place can have produced the mark.
    fn trace<'t>(&'t self, object: &Object<'_>, mark: &Mark<'_>) -> Option<(&'t Original, Span)>;
}

impl Original {
    /// Each place where `needle` stands as a word of its own outside a comment, with its line.
    pub fn occurrences<'o>(&'o self, needle: &'o str) -> impl Iterator<Item = (Span, &'o str)> {
        let joins = |letter: char| letter.is_alphanumeric() || matches!(letter, '.' | '_' | '-' | '/');
        self.text.match_indices(needle).filter(move |_| !needle.is_empty()).filter_map(move |(start, _)| {
            let (before, after) = (&self.text[..start], &self.text[start + needle.len()..]);
            let (left, right) = (before.rsplit('\n').next()?, after.split('\n').next()?);
            let in_template_comment = before.rfind("/*").is_some_and(|open| {
                before[..open].trim_end_matches([' ', '-']).ends_with("{{") && !before[open..].contains("*/")
            });
            let is_comment = left.trim_start().starts_with('#') || left.contains(" #") || in_template_comment;
            let line = &self.text[start - left.len()..start + needle.len() + right.len()];
            (!left.ends_with(joins) && !right.starts_with(joins) && !is_comment)
                .then(|| (Span::new(start, start + needle.len()), line))
        })
    }

    /// The excerpt is the start of one line, since the values around it may end up in a Secret.
    pub fn place(&self, span: Span) -> (Location, Excerpt, Vec<String>) {
        let lines = Lines::new(&self.text);
        let region = Region { start: lines.position(span.start as usize), end: lines.position(span.end as usize) };
        let left = self.text[..span.start as usize].rsplit(['\n', ',']).next().unwrap_or_default();
        let bounds = Span::new(span.start as usize - left.len(), span.end as usize);
        let ignored = directive::ignored_at(&directive::find(&lines), region.start.line);
        (
            Location { source: self.source.clone(), region: Some(region) },
            excerpt::of_text(&self.text, span, bounds, &[]),
            ignored,
        )
    }
}

pub(super) fn only<T>(mut candidates: impl Iterator<Item = T>) -> Option<T> {
    candidates.next().filter(|_| candidates.next().is_none())
}
