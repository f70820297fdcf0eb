//! What was read, what was skipped and what could not be checked.

use serde::Serialize;

/// Input that may hold Kubernetes objects and was not checked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Gap {
    pub source: String,
    pub line: Option<u32>,
    pub reason: String,
}

impl Gap {
    pub fn new(source: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { source: source.into(), line: None, reason: reason.into() }
    }

    pub fn at_line(source: impl Into<String>, line: u32, reason: impl std::fmt::Display) -> Self {
        Self { source: source.into(), line: Some(line), reason: format!("line {line}: {reason}") }
    }
}

/// Input that is not Kubernetes, or that the user asked to leave out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Skip {
    pub source: String,
    pub reason: String,
}

#[derive(Debug, Default)]
pub struct Coverage {
    pub files: usize,
    pub objects: usize,
    /// Values that a rule needed, and that were still placeholders.
    pub unresolved: usize,
    pub gaps: Vec<Gap>,
    pub skips: Vec<Skip>,
    /// What the reader should know, though it does not change the verdict.
    pub notes: Vec<String>,
}

impl Coverage {
    pub fn skip(&mut self, source: impl Into<String>, reason: impl Into<String>) {
        self.skips.push(Skip { source: source.into(), reason: reason.into() });
    }

    pub fn absorb(&mut self, other: Self) {
        self.files += other.files;
        self.objects += other.objects;
        self.unresolved += other.unresolved;
        self.gaps.extend(other.gaps);
        self.skips.extend(other.skips);
        self.notes.extend(other.notes);
    }
}
