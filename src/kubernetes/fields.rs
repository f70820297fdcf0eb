//! `rules/data/fields.tsv`: volume plugins, fields, labels and annotations that are on their way out.

use std::sync::LazyLock;

use super::{Version, table};

pub struct Field {
    /// The column `type`, which says how to look for it.
    pub category: &'static str,
    /// Kinds, or `PodSpec`, `PodMeta`, `NodeSelection` or `*`.
    pub applies_to: Vec<&'static str>,
    /// Paths joined by commas. For a condition, its name.
    pub path: &'static str,
    /// The key or value. It may start or end with `*`.
    pub pattern: &'static str,
    pub deprecated: Option<Version>,
    pub stops_working: Option<Version>,
    pub effect: &'static str,
    pub replacement: &'static str,
    pub note: &'static str,
}

impl Field {
    pub fn matches(&self, text: &str) -> bool {
        match self.pattern.as_bytes() {
            [] => true,
            [b'*', .., b'*'] => text.contains(self.pattern.trim_matches('*')),
            [b'*', suffix @ ..] => text.as_bytes().ends_with(suffix),
            [prefix @ .., b'*'] => text.as_bytes().starts_with(prefix),
            _ => self.pattern == text,
        }
    }
}

pub static ALL: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let row =
        |[category, applies_to, path, pattern, deprecated, stops_working, effect, replacement, _, note]: [&'static str;
             10]| Field {
            category,
            applies_to: applies_to.split(',').collect(),
            path,
            pattern,
            deprecated: table::version(deprecated),
            stops_working: table::version(stops_working),
            effect,
            replacement,
            note,
        };
    table::rows(include_str!("../../rules/data/fields.tsv")).map(row).collect()
});

/// The row of a condition that code looks for.
pub fn condition(name: &str) -> Option<&'static Field> {
    ALL.iter().find(|field| field.category == "condition" && field.path == name)
}
