//! An object's labels, in a form that outlives the object and that like objects can share.

use std::sync::Arc;

use super::Shared;
use crate::document::Node;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Labels(Arc<[(Arc<str>, Arc<str>)]>);

impl Labels {
    /// Copies the entries of a mapping.
    pub fn of(mapping: Option<Node<'_>>) -> Self {
        Self(entries(mapping).map(|(key, value)| (key.into(), value.into())).collect())
    }

    /// The same, with texts that other objects have too.
    pub fn sharing(mapping: Option<Node<'_>>, texts: &mut Shared<str>) -> Self {
        Self(entries(mapping).map(|(key, value)| (texts.of(key), texts.of(value))).collect())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        let (_, value) = self.0.iter().find(|(own, _)| **own == *key)?;
        Some(value)
    }

    pub(super) fn entries(&self) -> &[(Arc<str>, Arc<str>)] {
        &self.0
    }
}

fn entries(mapping: Option<Node<'_>>) -> impl Iterator<Item = (&str, &str)> {
    mapping.into_iter().flat_map(Node::entries).map(|(key, value)| (key.text(), value.text()))
}
