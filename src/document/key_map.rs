//! A small table that is looked up by a mapping's key, with the hash that the parser gave the key.

use super::node::Node;
use super::search::Padded;
use super::tree::key_hash;

/// Stands for no entry. So a table holds at most 255.
const NONE: u8 = u8::MAX;

pub struct KeyMap<T> {
    entries: Vec<Entry<T>>,
    /// For each hash, the position of the latest entry that has it.
    latest: [u8; 256],
}

struct Entry<T> {
    key: Padded,
    /// The position of the entry before it that has the same hash.
    earlier: u8,
    value: T,
}

impl<T> Default for KeyMap<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), latest: [NONE; 256] }
    }
}

impl<T> KeyMap<T> {
    /// The value of a key, which is added if it is not there yet.
    pub fn get_or_insert_with(&mut self, key: &str, value: impl FnOnce() -> T) -> &mut T {
        let position = self.position_of(key).unwrap_or(self.entries.len());
        if position == self.entries.len() {
            assert!(position < usize::from(NONE), "only our own tables give keys");
            let latest = &mut self.latest[usize::from(key_hash(key.as_bytes()))];
            let earlier = std::mem::replace(latest, position as u8);
            self.entries.push(Entry { key: Padded::new(key), earlier, value: value() });
        }
        &mut self.entries[position].value
    }

    pub fn get(&self, key: &str) -> Option<&T> {
        Some(&self.entries[self.position_of(key)?].value)
    }

    /// The value for a mapping's key.
    #[inline(always)]
    pub fn get_for(&self, key: Node<'_>) -> Option<&T> {
        let mut position = self.latest[usize::from(key.slot.hash)];
        loop {
            let entry = self.entries.get(usize::from(position))?;
            if key.has_padded_text(&entry.key) {
                return Some(&entry.value);
            }
            position = entry.earlier;
        }
    }

    /// In the order in which they were added.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().map(|entry| &entry.value)
    }

    fn position_of(&self, key: &str) -> Option<usize> {
        let mut position = usize::from(self.latest[usize::from(key_hash(key.as_bytes()))]);
        while self.entries.get(position)?.key.text() != key {
            position = usize::from(self.entries[position].earlier);
        }
        Some(position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::split;

    #[test]
    fn keys_are_told_apart_whatever_their_hash_length_and_quoting() {
        let long = "k".repeat(40);
        // All but the last two share a length and a first, middle and last letter with another.
        let known = ["abcde", "axcde", &long, &long[..32], "", "é"];
        let mut map = KeyMap::default();
        for key in known {
            map.get_or_insert_with(key, || key.to_owned());
        }
        let unknown = ["abcxe", &format!("{}xk", &long[..38]), &format!("{}xk", &long[..30]), "e"];
        for key in known.into_iter().chain(unknown) {
            let expected = known.contains(&key).then_some(key);
            assert_eq!(map.get(key).map(String::as_str), expected);
            let escaped = format!("\"{}\"", key.replace('e', "\\u0065"));
            for written in [format!("'{key}'"), escaped] {
                for rest in ["1", &long] {
                    let text = format!("{written}: {rest}");
                    let tree = split(&text)[0].parse().unwrap().tree.unwrap();
                    let (node, _) = tree.root().entries().next().unwrap();
                    assert_eq!(map.get_for(node).map(String::as_str), expected, "{text}");
                }
            }
        }
    }
}
