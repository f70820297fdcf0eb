//! Where objects come from. Each source hands its objects to a visitor and names its gaps.

mod chart;
mod entry;
mod excerpt;
mod exclude;
mod files;
mod kustomization;
pub mod paths;
mod read;
mod text;
mod walk;

pub use entry::Entry;
pub use exclude::{Excludes, PathGlobs};
pub use files::{FileInputs, InputError};

use crate::finding::Harvest;

/// Checks one object. It is called from many threads, and must keep nothing but what it harvests.
pub type Visitor<'v> = &'v (dyn Fn(&Entry<'_>, &mut Harvest) + Sync);
