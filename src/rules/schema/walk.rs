//! Compares a value with a built-in type in one pass. It allocates only for a fault.

use super::value::{self, Expected};
use crate::document::{Node, Typed};
use crate::kubernetes::schema::{self, Field, Need, Scalar, Shape, Type};
use crate::kubernetes::{Object, Version};

pub(super) struct Fault<'a> {
    /// The value at fault. For a missing field, the mapping that lacks it.
    pub node: Node<'a>,
    /// The type whose field is at fault.
    pub owner: &'static Type,
    pub problem: Problem,
}

#[derive(Clone, Copy)]
pub(super) enum Problem {
    WrongType(Expected),
    /// No minor has the field.
    Unknown,
    /// Only earlier minors have it.
    Lost(&'static Field),
    /// Only later minors have it.
    TooNew(&'static Field),
    Missing(&'static Field),
}

impl<'a> Fault<'a> {
    /// The name of the field at fault.
    pub fn field_name(&self) -> &'a str {
        match self.problem {
            Problem::Missing(field) => field.name,
            _ => self.key().text(),
        }
    }

    /// The key of the value at fault, or the value if it has none.
    pub fn key(&self) -> Node<'a> {
        self.node.key().unwrap_or(self.node)
    }
}

/// The faults of a mapping that should be of this type in this minor.
pub(super) fn object<'a>(node: Node<'a>, root: &'static Type, release: Version) -> Vec<Fault<'a>> {
    let mut walk = Walk { release, faults: Vec::new() };
    walk.fields(node, root);
    walk.faults
}

struct Walk<'a> {
    release: Version,
    faults: Vec<Fault<'a>>,
}

impl<'a> Walk<'a> {
    fn fields(&mut self, mapping: Node<'a>, owner: &'static Type) {
        let mut required = 0;
        for (key, node) in mapping.entries() {
            match owner.field_for(key) {
                Some(field) if field.is_in(self.release) => {
                    required += usize::from(field.need != Need::Optional);
                    self.value(node, &field.shape, owner);
                }
                field => self.stray(key, node, owner, field),
            }
        }
        if required < owner.required {
            self.missing(mapping, owner);
        }
    }

    /// Most values are scalars or mappings of the right type.
    fn value(&mut self, node: Node<'a>, shape: &'static Shape, owner: &'static Type) {
        let is_right = match shape {
            Shape::Scalar(Scalar::String) => node.is_scalar() && node.typed() == Typed::String,
            Shape::Scalar(scalar) => value::is_scalar(node, *scalar),
            Shape::Object(name) if node.is_mapping() => return self.fields(node, name.get()),
            _ => false,
        };
        if !is_right {
            self.collection_or_fault(node, shape, owner);
        }
    }

    fn collection_or_fault(&mut self, node: Node<'a>, shape: &'static Shape, owner: &'static Type) {
        let expected = match shape {
            Shape::Any => return,
            Shape::Scalar(scalar) => Expected::Scalar(*scalar),
            Shape::Loose(name) if node.is_mapping() => return self.loose(node, name.get()),
            Shape::Loose(_) if node.is_sequence() || node.as_bool().is_some() => return,
            Shape::List(item) if node.is_sequence() => {
                for inner in node.items() {
                    self.value(inner, item, owner);
                }
                return;
            }
            Shape::Map(entry) if node.is_mapping() => {
                for (_, inner) in node.entries() {
                    self.value(inner, entry, owner);
                }
                return;
            }
            Shape::List(_) => Expected::List,
            Shape::Object(_) | Shape::Loose(_) | Shape::Map(_) => Expected::Mapping,
        };
        if !value::is_open(node) {
            self.faults.push(Fault { node, owner, problem: Problem::WrongType(expected) });
        }
    }

    /// Walks a part in which the server passes over the fields that it does not know.
    fn loose(&mut self, node: Node<'a>, owner: &'static Type) {
        for fault in object(node, owner, self.release) {
            if matches!(fault.problem, Problem::WrongType(_) | Problem::Missing(_)) {
                self.faults.push(fault);
            }
        }
    }

    /// Notes an entry that the minor does not have. `field` is what other minors have.
    fn stray(
        &mut self,
        key: Node<'a>,
        node: Node<'a>,
        owner: &'static Type,
        field: Option<&'static Field>,
    ) {
        let is_status = key.has_text("status") && owner.field("apiVersion").is_some();
        if node.is_null() || is_status || value::is_open_key(key) {
            return;
        }
        let problem = match field {
            None => Problem::Unknown,
            Some(field) if self.release < field.first => Problem::TooNew(field),
            Some(field) => Problem::Lost(field),
        };
        self.faults.push(Fault { node, owner, problem });
    }

    fn missing(&mut self, mapping: Node<'a>, owner: &'static Type) {
        if value::is_open(mapping) || mapping.entries().any(|(key, _)| value::is_open_key(key)) {
            return;
        }
        for field in owner.fields() {
            let is_needed = field.need != Need::Optional && field.is_in(self.release);
            if is_needed && mapping.entry(field.name).is_none() {
                self.faults.push(Fault { node: mapping, owner, problem: Problem::Missing(field) });
            }
        }
    }
}

/// The fault of an object that has metadata but no name. A review is never stored, so it needs none.
pub(super) fn missing_name<'a>(object: &Object<'a>) -> Option<Fault<'a>> {
    if object.name.is_some() || object.kind.ends_with("Review") || object.is_embedded() {
        return None;
    }
    let node = object.root.get("metadata").filter(|metadata| metadata.is_mapping())?;
    for (key, _) in node.entries() {
        if matches!(key.text(), "name" | "generateName") || value::is_open_key(key) {
            return None;
        }
    }
    let owner = schema::object_metadata();
    Some(Fault { node, owner, problem: Problem::Missing(owner.field("name")?) })
}
