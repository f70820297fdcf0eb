//! `rules/data/schemas.tsv`: the fields of the built-in kinds, and the minors that have each.
//!
//! The table is sorted by type. A type's rows are found by halving and parsed when an object first
//! holds one, so a run pays only for the types that it meets.

use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::lifecycle::{PerRow, Row};
use super::{Version, table};
use crate::document::{KeyMap, Node};

const TABLE: &str = include_str!("../../rules/data/schemas.tsv");

/// What the table has for each kind in each API version: its type and its field `kind`.
static KINDS: LazyLock<PerRow<Option<(&Type, &Field)>>> = LazyLock::new(PerRow::default);

/// The types that have been parsed.
static TYPES: LazyLock<Mutex<HashMap<String, &Type>>> = LazyLock::new(Mutex::default);

/// The newest minor that the table describes.
pub static NEWEST: LazyLock<Version> = LazyLock::new(|| {
    let lasts = object_metadata().fields().map(|field| field.last);
    lasts.max().expect("the table is tested")
});

/// A mapping with named fields.
pub struct Type {
    /// `core.v1.PodSpec`, or `apps/v1 Deployment` for a kind. It is empty if the table lacks it.
    name: &'static str,
    fields: KeyMap<Field>,
    /// How many of the fields are required.
    pub required: usize,
}

pub struct Field {
    pub name: &'static str,
    pub shape: Shape,
    pub first: Version,
    pub last: Version,
    pub need: Need,
}

/// Whether an object may leave a field out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Optional,
    /// The API reference says that it is required, and no server that has it was asked.
    Documented,
    /// A real server refuses an object without it.
    Confirmed,
}

/// What a field holds.
pub enum Shape {
    Any,
    Scalar(Scalar),
    List(Box<Shape>),
    /// A mapping with keys of the user's choice.
    Map(Box<Shape>),
    Object(TypeName),
    /// An object, a list or a boolean. The server decodes it apart, and passes over unknown fields.
    Loose(TypeName),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    String,
    /// A string in base64.
    Bytes,
    Boolean,
    Int32,
    Int64,
    Number,
    Quantity,
    /// A string, or an integer of 32 bits.
    IntOrString,
    /// The same in a custom resource, where the integer has 64.
    Int64OrString,
}

/// A type that may not have been parsed yet.
pub struct TypeName(&'static str, OnceLock<&'static Type>);

impl TypeName {
    pub fn get(&self) -> &'static Type {
        self.1.get_or_init(|| Type::named(self.0))
    }
}

/// The type of a built-in kind, if the table has it in that minor.
pub fn of_kind(api_version: &str, kind: &str, release: Version) -> Option<&'static Type> {
    of_row(Row::find(api_version, kind)?, release)
}

/// The same, for a kind that has already been looked up.
pub fn of_row(row: Row, release: Version) -> Option<&'static Type> {
    let (root, kind) = (*KINDS.get_or_init(row, || {
        let root = Type::named(&format!("{} {}", row.api().api_version, row.api().kind));
        Some((root, root.field("kind")?))
    }))?;
    if kind.is_in(release) { Some(root) } else { None }
}

/// The type of every object's `metadata`.
pub fn object_metadata() -> &'static Type {
    static METADATA: TypeName = TypeName("meta.v1.ObjectMeta", OnceLock::new());
    METADATA.get()
}

impl Type {
    fn named(name: &str) -> &'static Self {
        let mut types = TYPES.lock().unwrap_or_else(PoisonError::into_inner);
        types.entry(name.to_owned()).or_insert_with(|| Box::leak(Box::new(Self::parse(name))))
    }

    fn parse(wanted: &str) -> Self {
        let mut name = "";
        let mut fields = KeyMap::default();
        for [owner, cells @ ..] in table::rows::<6>(from_line_before(wanted)) {
            if owner != wanted {
                break;
            }
            name = owner;
            if let Some(field) = Field::parse(cells) {
                fields.get_or_insert_with(field.name, || field);
            }
        }
        let required = fields.values().filter(|field| field.need != Need::Optional).count();
        Self { name, fields, required }
    }

    /// The name without its group and version, such as `PodSpec`.
    pub fn short_name(&self) -> &'static str {
        self.name.rsplit(['.', ' ']).next().unwrap_or_default()
    }

    /// Every field that any minor has.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.values()
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.get(name)
    }

    /// The field that a mapping's key names.
    #[inline(always)]
    pub fn field_for(&self, key: Node<'_>) -> Option<&Field> {
        self.fields.get_for(key)
    }
}

/// The table from the line before a type's first row, which [`table::rows`] takes for the header.
fn from_line_before(name: &str) -> &'static str {
    // The line at `before` is the header or sorts before the type. No line from `after` on does.
    let mut before = 0;
    let mut after = TABLE.len();
    while after - before > 1 {
        let middle = before.midpoint(after);
        let start = TABLE[..middle].rfind('\n').map_or(0, |newline| newline + 1);
        if start == 0 || TABLE[start..].split('\t').next() < Some(name) {
            before = middle;
        } else {
            after = middle;
        }
    }
    &TABLE[TABLE[..before].rfind('\n').map_or(0, |newline| newline + 1)..]
}

impl Field {
    fn parse([name, shape, first, last, required]: [&'static str; 5]) -> Option<Self> {
        Some(Self {
            name,
            shape: Shape::parse(shape),
            first: table::version(first)?,
            last: table::version(last)?,
            need: match required {
                "confirmed" => Need::Confirmed,
                "documented" => Need::Documented,
                _ => Need::Optional,
            },
        })
    }

    pub fn is_in(&self, release: Version) -> bool {
        (self.first..=self.last).contains(&release)
    }
}

impl Shape {
    fn parse(cell: &'static str) -> Self {
        if let Some(item) = cell.strip_prefix("[]") {
            return Self::List(Box::new(Self::parse(item)));
        }
        if let Some(value) = cell.strip_prefix("{}") {
            return Self::Map(Box::new(Self::parse(value)));
        }
        if let Some(name) = cell.strip_prefix('?') {
            return Self::Loose(TypeName(name, OnceLock::new()));
        }
        match cell {
            "any" => Self::Any,
            "string" => Self::Scalar(Scalar::String),
            "bytes" => Self::Scalar(Scalar::Bytes),
            "boolean" => Self::Scalar(Scalar::Boolean),
            "int32" => Self::Scalar(Scalar::Int32),
            "int64" => Self::Scalar(Scalar::Int64),
            "number" => Self::Scalar(Scalar::Number),
            "quantity" => Self::Scalar(Scalar::Quantity),
            "int-or-string" => Self::Scalar(Scalar::IntOrString),
            name => Self::Object(TypeName(name, OnceLock::new())),
        }
    }

    /// The type of the object that it holds, directly or inside lists and maps.
    pub fn inner_type(&self) -> Option<&'static Type> {
        match self {
            Self::Any | Self::Scalar(_) => None,
            Self::List(inner) | Self::Map(inner) => inner.inner_type(),
            Self::Object(name) | Self::Loose(name) => Some(name.get()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kubernetes::TIMELINE;
    use crate::kubernetes::lifecycle::{self, Class};

    #[test]
    fn every_row_is_found_by_its_type_and_name() {
        assert!(TABLE.is_ascii(), "the search cuts the table at any byte");
        for [owner, name] in table::rows(TABLE) {
            let field = Type::named(owner).field(name).expect(name);
            assert_eq!(field.name, name);
        }
        for absent in ["", "a", "core.v1.PodSpe", "zzz"] {
            assert!(Type::named(absent).fields().next().is_none(), "{absent}");
        }
    }

    #[test]
    fn the_table_has_every_kind_that_a_shipped_minor_serves() {
        let releases = &TIMELINE.releases;
        assert_eq!(*NEWEST, releases.newest_shipped, "run scripts/schemas");
        for release in releases.oldest_target.offset(-1).up_to(*NEWEST) {
            for api in lifecycle::ALL.iter() {
                if api.class == Class::Api && api.is_served_by_default_in(release) {
                    let root = of_kind(api.api_version, api.kind, release);
                    assert!(root.is_some(), "{} {} in {release}", api.api_version, api.kind);
                }
            }
        }
    }
}
