//! `rules/data/api-lifecycle.tsv`: which API versions each minor serves.

use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;

use super::{Version, table};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Served by the API server.
    Api,
    /// The body of a request, never a stored object.
    Subresource,
    /// A file that a component reads.
    Config,
}

/// One kind in one API version.
#[derive(Clone, Debug)]
pub struct Api {
    pub api_version: &'static str,
    pub kind: &'static str,
    pub class: Class,
    /// The plural that URLs and RBAC use.
    pub resource: &'static str,
    pub introduced: Option<Version>,
    pub deprecated: Option<Version>,
    /// The first minor that does not serve it.
    pub removed: Option<Version>,
    /// The best successor, and its kind.
    pub replacement: Option<(&'static str, &'static str)>,
    /// Served without `--runtime-config`.
    pub is_default: bool,
    /// The removal is a date from the generated lifecycle, which upstream sometimes moves.
    pub is_planned: bool,
    pub note: &'static str,
}

impl Api {
    pub fn group(&self) -> &'static str {
        group_of(self.api_version)
    }

    pub fn is(&self, api_version: &str, kind: &str) -> bool {
        self.api_version == api_version && self.kind == kind
    }

    pub fn exists_in(&self, version: Version) -> bool {
        self.introduced.is_none_or(|introduced| introduced <= version)
            && self.removed.is_none_or(|removed| version < removed)
    }

    /// Whether it is simply there, with no end in sight.
    pub fn is_settled_in(&self, version: Version) -> bool {
        self.is_default && self.exists_in(version) && self.deprecated.or(self.removed).is_none()
    }

    pub fn is_served_by_default_in(&self, version: Version) -> bool {
        self.class != Class::Config && self.is_default && self.exists_in(version)
    }
}

pub static ALL: LazyLock<Vec<Api>> = LazyLock::new(|| {
    let row = |cells: [&'static str; 13]| {
        let [
            api_version,
            kind,
            class,
            resource,
            introduced,
            deprecated,
            removed,
            successor,
            successor_kind,
            _,
            default_on,
            basis,
            note,
        ] = cells;
        Api {
            api_version,
            kind,
            class: match class {
                "api" => Class::Api,
                "subresource" => Class::Subresource,
                _ => Class::Config,
            },
            resource,
            introduced: table::version(introduced),
            deprecated: table::version(deprecated),
            removed: table::version(removed),
            replacement: (!successor.is_empty()).then_some((successor, successor_kind)),
            is_default: default_on != "false",
            is_planned: basis == "planned",
            note,
        }
    };
    table::rows(include_str!("../../rules/data/api-lifecycle.tsv")).map(row).collect()
});

static BY_KIND: LazyLock<HashMap<&str, Vec<&Api>>> = LazyLock::new(|| {
    let mut by_kind: HashMap<_, Vec<_>> = HashMap::default();
    ALL.iter().for_each(|api| by_kind.entry(api.kind).or_default().push(api));
    by_kind
});

/// A row of the table. An object's is looked up once, and then finds what others know of its kind.
#[derive(Clone, Copy)]
pub struct Row(usize);

impl Row {
    pub fn find(api_version: &str, kind: &str) -> Option<Self> {
        static ROWS: LazyLock<HashMap<(&str, &str), Row>> = LazyLock::new(|| {
            let rows = ALL.iter().enumerate();
            rows.map(|(position, api)| ((api.api_version, api.kind), Row(position))).collect()
        });
        ROWS.get(&(api_version, kind)).copied()
    }

    pub fn api(self) -> &'static Api {
        &ALL[self.0]
    }
}

/// A value for each row, worked out when it is first needed.
pub struct PerRow<T>(Vec<OnceLock<T>>);

impl<T> Default for PerRow<T> {
    fn default() -> Self {
        Self(ALL.iter().map(|_| OnceLock::new()).collect())
    }
}

impl<T> PerRow<T> {
    pub fn get_or_init(&self, row: Row, value: impl FnOnce() -> T) -> &T {
        self.0[row.0].get_or_init(value)
    }
}

/// The group of an `apiVersion`. The core group is empty.
pub fn group_of(api_version: &str) -> &str {
    // Not the literal `""`: it points nowhere, which makes `memcmp` many times slower.
    &api_version[..api_version.bytes().position(|byte| byte == b'/').unwrap_or(0)]
}

/// The version of an `apiVersion`, without its group.
pub fn version_of(api_version: &str) -> &str {
    api_version.rsplit_once('/').map_or(api_version, |(_, version)| version)
}

/// Every version of a kind, in every built-in group that has it.
pub fn versions_of(kind: &str) -> &'static [&'static Api] {
    BY_KIND.get(kind).map_or(&[], Vec::as_slice)
}

pub fn find(api_version: &str, kind: &str) -> Option<&'static Api> {
    Row::find(api_version, kind).map(Row::api)
}

/// Looks among the user's own lifecycles first.
pub fn find_among<'a>(custom: &'a [Api], api_version: &str, kind: &str) -> Option<&'a Api> {
    custom.iter().find(|api| api.is(api_version, kind)).or_else(|| find(api_version, kind))
}

/// Finds an API by the plural in its URLs. The user's own lifecycles give only a kind.
pub fn find_resource<'a>(custom: &'a [Api], api_version: &str, resource: &str) -> Option<&'a Api> {
    static BY_VERSION: LazyLock<HashMap<&str, Vec<&Api>>> = LazyLock::new(|| {
        let mut by_version: HashMap<_, Vec<_>> = HashMap::default();
        for api in ALL.iter().filter(|api| api.class == Class::Api) {
            by_version.entry(api.api_version).or_default().push(api);
        }
        by_version
    });
    let own =
        custom.iter().find(|api| api.api_version == api_version && is_plural(resource, api.kind));
    own.or_else(|| {
        BY_VERSION.get(api_version)?.iter().copied().find(|api| api.resource == resource)
    })
}

fn is_plural(resource: &str, kind: &str) -> bool {
    let kind = kind.to_lowercase();
    let ending = resource.strip_prefix(kind.trim_end_matches('y'));
    matches!(ending, Some("s" | "es" | "ys" | "ies"))
}

pub fn is_built_in(group: &str, kind: &str) -> bool {
    versions_of(kind).iter().any(|api| api.group() == group)
}
