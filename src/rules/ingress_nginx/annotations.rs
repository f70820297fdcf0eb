//! `rules/data/ingress-nginx-annotations.tsv`: what becomes of each annotation under Gateway API.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::kubernetes::table;

pub const PREFIX: &str = "nginx.ingress.kubernetes.io";

pub struct Annotation {
    /// It has an equivalent in the standard channel, for some values at least.
    pub is_standard: bool,
    /// What takes its place, if anything does.
    pub equivalent: Option<&'static str>,
    pub is_experimental: bool,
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
        let row = |[name, portability, equivalent, _, note]: [&'static str; 5]| {
            let annotation = Annotation {
                is_standard: portability == "standard",
                equivalent: (portability != "none").then_some(equivalent),
                is_experimental: portability == "experimental",
                note,
            };
            Some((name.split_once('/')?.1, annotation))
        };
        table::rows(include_str!("../../../rules/data/ingress-nginx-annotations.tsv")).filter_map(row).collect()
    });
    TABLE.get(name)
}
