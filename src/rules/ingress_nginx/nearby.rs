//! Finds what lies nearest to a file, since one repository may describe many clusters.

use foldhash::HashMap;

/// Of the candidates, those whose files lie nearest to `path`.
pub(super) fn nearest<T>(path: &str, candidates: impl IntoIterator<Item = T>, path_of: impl Fn(&T) -> &str) -> Vec<T> {
    let is_slash = |&byte: &u8| byte == b'/';
    let closeness = |candidate: &T| {
        path.as_bytes()
            .split(is_slash)
            .zip(path_of(candidate).as_bytes().split(is_slash))
            .take_while(|(own, other)| own == other)
            .count()
    };
    let mut candidates: Vec<T> = candidates.into_iter().collect();
    if candidates.len() < 2 {
        return candidates;
    }
    let best = candidates.iter().map(closeness).max();
    candidates.retain(|candidate| Some(closeness(candidate)) == best);
    candidates
}

/// Gives what [`nearest`] would, without looking at the whole repository for each path.
pub(super) struct Nearby<T> {
    pub all: Vec<T>,
    /// The positions in `all` of what is at or below each path.
    below: HashMap<String, Vec<usize>>,
}

impl<T> Nearby<T> {
    pub fn new(all: Vec<T>, path_of: impl Fn(&T) -> &str) -> Self {
        let mut below: HashMap<String, Vec<usize>> = HashMap::default();
        for (position, item) in all.iter().enumerate() {
            for path in upwards(path_of(item)) {
                match below.get_mut(path) {
                    Some(positions) => positions.push(position),
                    None => drop(below.insert(path.to_owned(), vec![position])),
                }
            }
        }
        Self { all, below }
    }

    pub fn nearest(&self, path: &str, matches: impl Fn(&T) -> bool) -> Vec<&T> {
        upwards(path)
            .filter_map(|path| self.below.get(path))
            .map(|positions| positions.iter().map(|&at| &self.all[at]).filter(|item| matches(item)).collect::<Vec<_>>())
            .find(|found| !found.is_empty())
            .unwrap_or_else(|| self.all.iter().filter(|item| matches(item)).collect())
    }
}

/// A path, and then each folder above it.
fn upwards(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_agrees_with_the_plain_search() {
        let paths = ["a/b/one", "a/b/two", "a/bb/one", "a/one", "c/one", "one", "/a/one", ""];
        let index = Nearby::new(paths.to_vec(), |path| path);
        for from in paths.into_iter().chain(["a/b/c/new", "a/new", "d/new"]) {
            for ending in ["", "one", "two", "none"] {
                let matches = |path: &&str| path.ends_with(ending);
                let plain = nearest(from, paths.iter().filter(|path| matches(path)), |path| path);
                assert_eq!(index.nearest(from, matches), plain, "{from} {ending}");
            }
        }
    }
}
