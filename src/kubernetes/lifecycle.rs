//! `rules/data/api-lifecycle.tsv`: which API versions each minor serves.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::table;

/// One kind in one API version.
#[derive(Clone, Debug)]
pub struct Api {
    pub api_version: &'static str,
    pub kind: &'static str,
}

static BY_KIND: LazyLock<HashMap<&str, Vec<Api>>> = LazyLock::new(|| {
    let mut by_kind: HashMap<_, Vec<_>> = HashMap::new();
    for [api_version, kind] in table::rows(include_str!("../../rules/data/api-lifecycle.tsv")) {
        by_kind.entry(kind).or_default().push(Api { api_version, kind });
    }
    by_kind
});

/// The group of an `apiVersion`. The core group is empty.
pub fn group_of(api_version: &str) -> &str {
    api_version.bytes().position(|byte| byte == b'/').map_or("", |slash| &api_version[..slash])
}

/// Every version of a kind, in every built-in group that has it.
pub fn versions_of(kind: &str) -> &'static [Api] {
    BY_KIND.get(kind).map_or(&[], Vec::as_slice)
}

pub fn is_built_in(group: &str, kind: &str) -> bool {
    versions_of(kind).iter().any(|api| group_of(api.api_version) == group)
}
