//! `rules/data/ingress-nginx-annotations.tsv`: what becomes of each annotation under Gateway API.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::kubernetes::table;

pub const PREFIX: &str = "nginx.ingress.kubernetes.io";

pub struct Annotation {
    /// It has an equivalent in the standard channel, for some values at least.
    pub is_standard: bool,
    pub note: &'static str,
}

impl Annotation {
    /// Whether a route without it may expose the backend.
    pub fn guards(&self) -> bool {
        self.note.contains("ACCESS CONTROL:") || self.note.contains("SNIPPET:")
    }

    pub fn depends_on_value(&self) -> bool {
        self.note.contains("VALUE MATTERS:")
    }
}

/// Looks up a name without its prefix. One that is not here does nothing in the last release.
pub fn find(name: &str) -> Option<&'static Annotation> {
    static TABLE: LazyLock<HashMap<&str, Annotation>> = LazyLock::new(|| {
        let row = |[name, portability, _, _, note]: [&'static str; 5]| {
            Some((name.split_once('/')?.1, Annotation { is_standard: portability == "standard", note }))
        };
        table::rows(include_str!("../../../rules/data/ingress-nginx-annotations.tsv")).filter_map(row).collect()
    });
    TABLE.get(name)
}
