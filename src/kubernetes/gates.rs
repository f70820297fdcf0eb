//! `rules/data/feature-gates.tsv`: the gates of the five core components.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Version, table};

pub struct Gate {
    pub introduced: Option<Version>,
    /// From when it takes only one value, and that value.
    pub locked: Option<(Version, bool)>,
    pub removed: Option<Version>,
    pub note: &'static str,
    /// `minor:stage:default`, each holding until the next.
    history: &'static str,
}

impl Gate {
    pub fn default_in(&self, version: Version) -> Option<bool> {
        let entry = |text: &str| {
            let mut parts = text.split(':');
            Some((parts.next()?.parse::<Version>().ok()?, parts.nth(1)? == "true"))
        };
        self.history
            .split(' ')
            .filter_map(entry)
            .take_while(|&(since, _)| since <= version)
            .last()
            .map(|(_, default)| default)
    }

    /// How Kubernetes behaves once the gate is locked or gone.
    pub fn final_value(&self) -> Option<bool> {
        self.locked.map(|(_, value)| value).or_else(|| self.default_in(self.removed?))
    }
}

pub static ALL: LazyLock<HashMap<&str, Gate>> = LazyLock::new(|| {
    let row = |[name, introduced, _, _, _, locked_since, locked_value, removed, history, _, note]: [&'static str;
                   11]| {
        let locked = table::version(locked_since).map(|since| (since, locked_value == "true"));
        (name, Gate { introduced: table::version(introduced), locked, removed: table::version(removed), note, history })
    };
    table::rows(include_str!("../../rules/data/feature-gates.tsv")).map(row).collect()
});
