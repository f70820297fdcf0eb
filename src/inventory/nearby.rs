//! An index that finds the items whose files lie nearest to a given file.
//!
//! One repository may describe many clusters, each with its own `nginx` class or `charts` source.
//! A reference most likely means the one that shares the most folders with it.

use std::sync::OnceLock;

use foldhash::HashMap;

/// The position of the place above all others, for a path that shares no folder with any item.
const EVERYWHERE: usize = 0;

pub(super) struct Nearby<'p, T> {
    /// Each item, after its file's path.
    items: Vec<(&'p str, T)>,
    /// Many sets are never searched, so it is built by the first search.
    index: OnceLock<Index<'p>>,
}

/// For each file and folder, a chain through the items at or below it. One list holds all chains.
#[derive(Default)]
struct Index<'p> {
    /// The positions in `places`.
    by_path: HashMap<&'p str, usize>,
    places: Vec<Place>,
    links: Vec<Link>,
}

/// A file or a folder.
#[derive(Default)]
struct Place {
    folder: Option<usize>,
    first_link: Option<u32>,
}

struct Link {
    item: u32,
    next: Option<u32>,
}

impl<T> Default for Nearby<'_, T> {
    fn default() -> Self {
        Self { items: Vec::new(), index: OnceLock::new() }
    }
}

impl<'p, T> Nearby<'p, T> {
    pub fn insert(&mut self, path: &'p str, item: T) {
        self.items.push((path, item));
        self.index.take();
    }

    /// The items nearest to `path`, in the order in which they were inserted.
    pub fn nearest(&self, path: &str) -> impl Iterator<Item = &T> + use<'_, 'p, T> {
        let index = self.index.get_or_init(|| self.build_index());
        let place = ancestors(path).find_map(|ancestor| index.by_path.get(ancestor).copied());
        let link = |number: Option<u32>| index.links.get(number? as usize);
        let first = link(index.places[place.unwrap_or(EVERYWHERE)].first_link);
        let chain = std::iter::successors(first, move |earlier| link(earlier.next));
        chain.map(|link| &self.items[link.item as usize].1)
    }

    /// Goes from the last item to the first, and puts each at the head of its chains.
    fn build_index(&self) -> Index<'p> {
        let mut index = Index { places: vec![Place::default()], ..Index::default() };
        index.by_path.reserve(self.items.len());
        for (item, (path, _)) in self.items.iter().enumerate().rev() {
            let mut next_place = Some(index.place_of(path));
            while let Some(place) = next_place.map(|position| &mut index.places[position]) {
                let next = place.first_link.replace(index.links.len() as u32);
                index.links.push(Link { item: item as u32, next });
                next_place = place.folder;
            }
        }
        index
    }
}

impl<'p> Index<'p> {
    /// The position of a path. A new one is added, after any new folders above it.
    fn place_of(&mut self, path: &'p str) -> usize {
        let mut position = EVERYWHERE;
        let mut new_paths = Vec::new();
        for ancestor in ancestors(path) {
            if let Some(&known) = self.by_path.get(ancestor) {
                position = known;
                break;
            }
            new_paths.push(ancestor);
        }
        for new_path in new_paths.into_iter().rev() {
            self.places.push(Place { folder: Some(position), first_link: None });
            position = self.places.len() - 1;
            self.by_path.insert(new_path, position);
        }
        position
    }
}

/// How many leading segments two paths share.
pub(super) fn closeness(one: &str, other: &str) -> usize {
    let shared = one.bytes().zip(other.bytes()).take_while(|(left, right)| left == right).count();
    let ends_segment = |path: &str| matches!(path.as_bytes().get(shared), None | Some(b'/'));
    let before_last = bytecount::count(&one.as_bytes()[..shared], b'/');
    before_last + usize::from(ends_segment(one) && ends_segment(other))
}

/// A path, and then each folder above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(&path[..memchr::memrchr(b'/', path.as_bytes())?]))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATHS: [&str; 8] =
        ["a/b/one", "a/b/two", "a/bb/one", "a/one", "c/one", "one", "/a/one", ""];

    fn plain_search(from: &str, ending: &str) -> Vec<&'static &'static str> {
        let mut found: Vec<_> = PATHS.iter().filter(|path| path.ends_with(ending)).collect();
        let best = found.iter().map(|path| closeness(from, path)).max();
        found.retain(|path| Some(closeness(from, path)) == best);
        found
    }

    #[test]
    fn closeness_counts_whole_segments() {
        for (one, other) in PATHS.into_iter().flat_map(|one| PATHS.map(|other| (one, other))) {
            let pairs = one.split('/').zip(other.split('/'));
            assert_eq!(closeness(one, other), pairs.take_while(|(a, b)| a == b).count());
        }
    }

    #[test]
    fn the_index_agrees_with_the_plain_search() {
        for ending in ["", "one", "two", "none"] {
            let mut index = Nearby::default();
            for path in PATHS.into_iter().filter(|path| path.ends_with(ending)) {
                index.insert(path, path);
            }
            for from in PATHS.into_iter().chain(["a/b/c/new", "a/new", "d/new"]) {
                let found = Vec::from_iter(index.nearest(from));
                assert_eq!(found, plain_search(from, ending), "{from} {ending}");
            }
        }
    }
}
