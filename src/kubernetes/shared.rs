//! One copy of each value that many objects have.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashSet;

pub struct Shared<T: ?Sized>(HashSet<Arc<T>>);

impl<T: ?Sized> Default for Shared<T> {
    fn default() -> Self {
        Self(HashSet::default())
    }
}

impl<T: ?Sized + Eq + Hash> Shared<T> {
    /// The one copy of a value, which may be given owned or, for a `str`, borrowed.
    pub fn of(&mut self, value: impl Borrow<T> + Into<Arc<T>>) -> Arc<T> {
        if let Some(known) = self.0.get(value.borrow()) {
            return known.clone();
        }
        let new = value.into();
        self.0.insert(new.clone());
        new
    }

    /// Swaps a copy that was made elsewhere for the one copy.
    pub fn share(&mut self, value: &mut Arc<T>) {
        *value = self.of(value.clone());
    }
}
