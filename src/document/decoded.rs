//! The scalars of a tree whose text differs from the source. A thread's next tree reuses their
//! memory.

use std::cell::Cell;
use std::mem::take;

/// The memory of more text than this is freed.
const MOST_KEPT: usize = 1 << 20;

thread_local! {
    static SPARE: Cell<(String, Vec<usize>)> = const { Cell::new((String::new(), Vec::new())) };
}

/// The texts end to end, in one allocation.
#[derive(Debug, Default)]
pub(super) struct Decoded {
    text: String,
    ends: Vec<usize>,
}

impl Decoded {
    /// Returns the index of the new text.
    pub fn push(&mut self, text: &str) -> u32 {
        if self.ends.is_empty() {
            (self.text, self.ends) = SPARE.take();
        }
        self.text.push_str(text);
        self.ends.push(self.text.len());
        u32::try_from(self.ends.len() - 1).unwrap_or(u32::MAX)
    }

    #[inline(never)]
    pub fn get(&self, index: usize) -> &str {
        let start =
            index.checked_sub(1).and_then(|previous| self.ends.get(previous)).map_or(0, |&end| end);
        self.ends.get(index).and_then(|&end| self.text.get(start..end)).unwrap_or_default()
    }
}

impl Drop for Decoded {
    fn drop(&mut self) {
        if !self.ends.is_empty() && self.text.len() + self.ends.len() <= MOST_KEPT {
            self.text.clear();
            self.ends.clear();
            SPARE.set((take(&mut self.text), take(&mut self.ends)));
        }
    }
}
