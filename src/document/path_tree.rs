//! Many paths merged into a tree, so that one walk of a document visits them all.
//!
//! In a path, `[]` stands for each item of a list, and `{a,b}` for each of the alternatives.

use super::key_map::KeyMap;
use super::node::Node;
use super::tree::{key_bit, key_hash};

/// One place: the values of the paths that end there, and the places below it.
pub struct PathTree<T> {
    values: Vec<T>,
    fields: Option<Box<KeyMap<Self>>>,
    /// The [`key_bit`] of each field.
    key_bits: u32,
    items: Option<Box<Self>>,
}

impl<T> Default for PathTree<T> {
    fn default() -> Self {
        Self { values: Vec::new(), fields: None, key_bits: 0, items: None }
    }
}

impl<T: Copy> PathTree<T> {
    pub fn add(&mut self, path: &str, value: T) {
        for path in alternatives(path) {
            path.split('.').fold(&mut *self, Self::step).values.push(value);
        }
    }

    /// The place one segment on, which is added if it is not there yet.
    fn step(&mut self, segment: &str) -> &mut Self {
        let key = segment.trim_end_matches("[]");
        self.key_bits |= key_bit(key_hash(key.as_bytes()));
        let below = self.fields.get_or_insert_default().get_or_insert_with(key, Self::default);
        if key == segment { below } else { below.items.get_or_insert_default() }
    }

    /// Visits each node that a path leads to, with that path's value, in the document's order.
    pub fn walk<'a>(&self, node: Node<'a>, visit: &mut impl FnMut(T, Node<'a>)) {
        if !self.values.is_empty() && !node.is_null() {
            for &value in &self.values {
                visit(value, node);
            }
        }
        if self.key_bits & node.key_bits() != 0
            && let Some(fields) = &self.fields
        {
            for (key, inner) in node.entries() {
                if let Some(below) = fields.get_for(key) {
                    below.walk(inner, visit);
                }
            }
        }
        if let Some(below) = &self.items {
            for item in node.items() {
                below.walk(item, visit);
            }
        }
    }
}

/// The paths that one with `{a,b}` in it stands for.
fn alternatives(path: &str) -> Vec<String> {
    let Some((before, rest)) = path.split_once('{') else {
        return vec![path.to_owned()];
    };
    let (choices, after) = rest.split_once('}').unwrap_or((rest, ""));
    let paths = choices.split(',').map(|choice| format!("{before}{choice}{after}"));
    paths.flat_map(|path| alternatives(&path)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alternatives_multiply() {
        assert_eq!(alternatives("{a,b[].c}.{d,e}"), ["a.d", "a.e", "b[].c.d", "b[].c.e"]);
        assert_eq!(alternatives("a.b"), ["a.b"]);
    }
}
