//! Finds objects of a large text again, so that what is seldom needed of them need not be kept.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use super::{Kept, LargeText, ScanOutput, SourcedObject};
use crate::finding::Source;
use crate::kubernetes::Origin;

/// Where one object of a large text is.
pub struct Recall {
    pub(super) text: Arc<LargeText>,
    pub source: Arc<Source>,
    pub(super) origin: Origin,
    pub(super) start: u32,
}

/// What was made of each object, by its start.
struct Seen<T>(Vec<(u32, T)>);

/// What [`recall`] made of the objects.
pub struct Recalled<T>(HashMap<(*const LargeText, u32), T>);

impl<T> Default for Seen<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Send + 'static> Kept for Seen<T> {
    fn absorb(&mut self, later: Self) {
        self.0.extend(later.0);
    }
}

impl<T> Recalled<T> {
    /// Gives nothing if the text has changed since its first reading.
    pub fn get(&self, object: &Recall) -> Option<&T> {
        self.0.get(&(Arc::as_ptr(&object.text), object.start))
    }
}

/// Shows some objects once more. Each text is read once for all of them.
pub fn recall<'r, T: Send + 'static>(
    objects: impl Iterator<Item = &'r Recall>,
    look: impl Fn(&SourcedObject<'_>) -> T + Sync,
) -> Recalled<T> {
    let mut by_text = BTreeMap::new();
    for object in objects {
        let entry = by_text.entry(Arc::as_ptr(&object.text));
        let (_, starts) = entry.or_insert_with(|| (object, BTreeSet::new()));
        starts.insert(object.start as usize);
    }
    let mut recalled = HashMap::default();
    for (key, (Recall { text, source, origin, .. }, starts)) in by_text {
        let visit = |sourced: &SourcedObject<'_>, output: &mut ScanOutput<Seen<T>>| {
            if starts.contains(&(sourced.start() as usize)) {
                output.kept.0.push((sourced.start(), look(sourced)));
            }
        };
        let Seen(seen) = text.check_around(&starts, source, *origin, &visit);
        recalled.extend(seen.into_iter().map(|(start, made)| ((key, start), made)));
    }
    Recalled(recalled)
}
