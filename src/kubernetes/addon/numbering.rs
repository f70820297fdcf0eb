//! `rules/data/addon-numbering.tsv`: images and charts that are numbered apart from their add-on.

use std::sync::LazyLock;

use super::{AddonVersion, Line};
use crate::kubernetes::table;

static ROWS: LazyLock<Vec<[&str; 4]>> = LazyLock::new(|| {
    table::rows(include_str!("../../../rules/data/addon-numbering.tsv")).collect()
});

/// Pairs such as `1.36=3.29`: the start of a tag or a chart's version, and the line that it means.
pub(super) struct Numbering(&'static str);

impl Numbering {
    pub fn of_image(addon: &str, path: &str) -> Option<Self> {
        Self::find(addon, "image", path)
    }

    pub fn of_chart(addon: &str, name: &str) -> Option<Self> {
        Self::find(addon, "chart", name)
    }

    fn find(addon: &str, artifact: &str, name: &str) -> Option<Self> {
        for &[id, kind, names, lines] in ROWS.iter() {
            if id == addon && kind == artifact && names.split(' ').any(|listed| listed == name) {
                return Some(Self(lines));
            }
        }
        None
    }

    pub fn line(&self, number: &str) -> Option<AddonVersion> {
        let number = number.strip_prefix('v').unwrap_or(number);
        for (start, line) in self.0.split(' ').filter_map(|pair| pair.split_once('=')) {
            if let Some(rest) = number.strip_prefix(start)
                && !rest.starts_with(|next: char| next.is_ascii_digit())
            {
                return Line::parse(line).map(AddonVersion::Line);
            }
        }
        None
    }
}
