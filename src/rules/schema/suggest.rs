//! What was meant by a field that its mapping does not have: another spelling, place or version.

use super::walk::Fault;
use crate::document::{Node, Step};
use crate::kubernetes::lifecycle;
use crate::kubernetes::schema::{self, Field, Shape, Type};
use crate::kubernetes::{Object, Version};

/// How many levels up and down a misplaced field is looked for. Further off, a match is chance.
const MOST_MOVES: usize = 4;

pub(super) enum Suggestion<'s> {
    Spelling(&'s str),
    /// The path at which the kind has a field of this name.
    Place(String),
    /// The API version that has the field at this path.
    Version(&'static str),
}

/// The candidate that is fewest slips of the keyboard away from a name, if any is near.
pub(super) fn nearest<'c>(
    name: &str,
    candidates: impl IntoIterator<Item = &'c str>,
) -> Option<&'c str> {
    let name = name.to_lowercase().replace(['_', '-'], "");
    let most = if name.len() < 7 { 1 } else { 2 };
    let mut near = Vec::new();
    for candidate in candidates {
        if candidate.len().abs_diff(name.len()) <= most {
            near.push((strsim::osa_distance(&name, &candidate.to_lowercase()), candidate));
        }
    }
    let (distance, best) = near.into_iter().min()?;
    if distance <= most { Some(best) } else { None }
}

/// The field of the same mapping that an unknown one is a misspelling of.
pub(super) fn spelling(fault: &Fault<'_>, release: Version) -> Option<&'static str> {
    let mapping = fault.node.parent()?;
    let fields = fault.owner.fields().filter(|field| field.is_in(release));
    let unwritten = fields.map(|field| field.name).filter(|name| mapping.entry(name).is_none());
    nearest(fault.field_name(), unwritten)
}

/// `root` is the object's type, if that is built in.
pub(super) fn for_unknown(
    fault: &Fault<'_>,
    object: &Object<'_>,
    root: Option<&'static Type>,
    release: Version,
) -> Option<Suggestion<'static>> {
    if let Some(name) = spelling(fault, release) {
        return Some(Suggestion::Spelling(name));
    }
    let root = root?;
    let steps = fault.node.steps_from(object.root);
    for api in lifecycle::versions_of(object.kind).iter().rev() {
        if let Some(other) = schema::of_kind(api.api_version, api.kind, release)
            && let Some(level) = levels(other, &steps).get(keys(&steps).count() - 1)
            && level.owner.field(fault.field_name()).is_some_and(|field| field.is_in(release))
        {
            return Some(Suggestion::Version(api.api_version));
        }
    }
    place(fault, &levels(root, &steps), release).map(Suggestion::Place)
}

/// A mapping on the way from an object's root to a field.
struct Level {
    /// Empty, or a path that ends in a dot.
    prefix: String,
    owner: &'static Type,
}

impl Level {
    /// The mapping that one of this one's fields holds, alone or in a list.
    fn below(&self, field: &Field) -> Option<Self> {
        let brackets = match field.shape {
            Shape::Object(_) => "",
            Shape::List(_) => "[]",
            _ => return None,
        };
        let prefix = [&self.prefix, field.name, brackets, "."].concat();
        Some(Self { prefix, owner: field.shape.inner_type()? })
    }

    fn all_below(&self, release: Version) -> impl Iterator<Item = Self> {
        let fields = self.owner.fields().filter(move |field| field.is_in(release));
        fields.filter_map(|field| self.below(field))
    }
}

fn keys<'s>(steps: &[Step<'s>]) -> impl Iterator<Item = &'s str> {
    steps.iter().filter_map(|step| match *step {
        Step::Key(key) => Some(key),
        Step::Index(_) => None,
    })
}

/// The mappings along some steps, from the root for as far as the types have them.
fn levels(root: &'static Type, steps: &[Step<'_>]) -> Vec<Level> {
    let mut levels = vec![Level { prefix: String::new(), owner: root }];
    for key in keys(steps) {
        let below = levels.last().and_then(|level| level.below(level.owner.field(key)?));
        let Some(below) = below else { break };
        levels.push(below);
    }
    levels
}

/// The nearest path at which a field of this name takes such a value.
fn place(fault: &Fault<'_>, ancestors: &[Level], release: Version) -> Option<String> {
    // Within a map, such as a CRD's `properties`, the levels end early.
    if !std::ptr::eq(ancestors.last()?.owner, fault.owner) {
        return None;
    }
    let name = fault.field_name();
    let mut ancestors = ancestors.iter().rev();
    let mut ring: Vec<Level> = Vec::new();
    for _ in 0..=MOST_MOVES {
        ring = ring.iter().flat_map(|level| level.all_below(release)).collect();
        if let Some(level) = ancestors.next() {
            ring.insert(0, Level { prefix: level.prefix.clone(), owner: level.owner });
        }
        let mut places = Vec::new();
        for level in &ring {
            let field = level.owner.field(name);
            if field.is_some_and(|field| field.is_in(release) && could_hold(field, fault.node)) {
                places.push(format!("{}{name}", level.prefix));
            }
        }
        // A name that many types have, such as `name`, says nothing about where it was meant.
        match places.len() {
            0 => {}
            1..=3 => return places.into_iter().min_by_key(|path| (path.len(), path.clone())),
            _ => return None,
        }
    }
    None
}

fn could_hold(field: &Field, value: Node<'_>) -> bool {
    match field.shape {
        Shape::Any | Shape::Loose(_) => true,
        Shape::Scalar(_) => value.is_scalar(),
        Shape::List(_) => value.is_sequence(),
        Shape::Map(_) | Shape::Object(_) => value.is_mapping(),
    }
}
