//! An object together with the input it came from, which turns nodes into sites.

use std::cell::OnceCell;
use std::sync::Arc;

use super::excerpt;
use super::text::Input;
use crate::document::{Node, Span};
use crate::finding::{Gap, Location, ObjectRef, Region, Site, Subject};
use crate::kubernetes::{Object, Word};

pub struct Entry<'a> {
    pub object: Object<'a>,
    input: &'a Input<'a>,
    subject: OnceCell<Arc<Subject>>,
    secrets: OnceCell<Vec<Span>>,
}

impl<'a> Entry<'a> {
    pub(super) fn new(object: Object<'a>, input: &'a Input<'a>) -> Self {
        Self { object, input, subject: OnceCell::new(), secrets: OnceCell::new() }
    }

    pub fn subject(&self) -> Arc<Subject> {
        let object = &self.object;
        let owned = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let build = || Subject {
            object: ObjectRef {
                api_version: owned(object.api_version),
                kind: owned(object.kind),
                namespace: object.namespace.and_then(owned),
                name: object.name.and_then(owned),
            },
            form: object.form,
            source: self.input.source.clone(),
            is_partial: object.is_partial(),
            is_stored: object.is_stored(),
        };
        self.subject.get_or_init(|| Arc::new(build())).clone()
    }

    /// The site of a word in this object, or in a document embedded in it.
    pub fn site(&self, word: Word<'_>, with_excerpt: bool) -> Site {
        let outer = std::iter::successors(Some(word.node), |node| node.host()).last().unwrap_or(word.node);
        let span =
            word.part().map_or_else(|| marked_node(word.node, self.object.root).span(), |part| word.node.span_of(part));
        let lines = &self.input.lines;
        let region = Region { start: lines.position(span.start as usize), end: lines.position(span.end as usize) };
        let excerpt = with_excerpt.then(|| {
            let secrets = self.secrets.get_or_init(|| excerpt::secret_spans(self.object.root));
            Box::new(excerpt::of_text(lines.text(), span, self.object.root.span(), secrets))
        });
        Site {
            subject: self.subject(),
            field: outer.path_from(self.object.root),
            location: Some(Location { source: self.input.source.clone(), region: Some(region) }),
            excerpt,
        }
    }

    /// A gap for part of this object that could not be checked.
    pub fn gap(&self, span: Span, reason: impl std::fmt::Display) -> Gap {
        self.input.gap(span.start as usize, format_args!("{}: {reason}", self.subject()))
    }
}

/// The smallest thing to mark for a node: a scalar itself, or a collection's key or first child.
fn marked_node<'a>(node: Node<'a>, root: Node<'a>) -> Node<'a> {
    if node.is_scalar() && !node.text().is_empty() {
        return node;
    }
    node.key().filter(|_| node != root).or_else(|| node.descendants().find(|inner| inner.is_scalar())).unwrap_or(node)
}
