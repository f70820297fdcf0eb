//! `rules/data/releases.tsv`: until when upstream patches each minor.

use std::fmt;

use serde::Serialize;

use crate::kubernetes::{Version, table};

#[derive(Serialize)]
pub struct Support {
    pub version: Version,
    /// A date, or only words where it is not confirmed.
    pub end_of_life: Option<&'static str>,
    pub is_confirmed: bool,
}

impl Support {
    pub(super) fn of(version: Version) -> Self {
        let row = table::rows(include_str!("../../rules/data/releases.tsv"))
            .find(|[minor, _, _]| table::version(minor) == Some(version));
        Self {
            version,
            end_of_life: row.map(|[_, date, _]| date),
            is_confirmed: row.is_some_and(|[.., basis]| basis == "published"),
        }
    }
}

impl fmt::Display for Support {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.end_of_life {
            Some(date) if self.is_confirmed => write!(formatter, "{date} for {}", self.version),
            Some(date) => write!(formatter, "{date} (unconfirmed) for {}", self.version),
            None => write!(formatter, "not known for {}", self.version),
        }
    }
}
