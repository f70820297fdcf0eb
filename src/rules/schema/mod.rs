//! Finds objects that do not fit the target's schema: wrong types, unknown kinds and fields, and
//! missing required fields.
//!
//! `walk` goes through an object once and lists its faults, of which a valid object has none. The
//! other modules decide which faults count, and say what to write instead. `custom_walk` and
//! `custom` do the same for a custom resource, by its CRD.

mod custom;
mod custom_walk;
mod diagnostics;
mod fragment;
mod kind;
mod old_shape;
mod suggest;
mod value;
mod walk;

use std::net::Ipv6Addr;

use self::value::Expected;
use self::walk::{Fault, Problem};
use super::contract::{Check, Reads, Rule, RuleInfo};
use crate::document::Node;
use crate::finding::{RuleId, Severity};
use crate::inventory::definitions::Definition;
use crate::kubernetes::fields::{self, Effect, Scope};
use crate::kubernetes::nested::Form;
use crate::kubernetes::{Object, Origin, Version, features, schema};

const INFO: RuleInfo = RuleInfo {
    id: RuleId("schema"),
    page: include_str!("../../../rules/schema.md"),
    worst: Severity::Error,
    relates_objects: true,
};

pub struct Schema;

impl Rule for Schema {
    type Memo = ();

    fn info(&self) -> &RuleInfo {
        &INFO
    }

    fn reads(&self) -> Reads {
        Reads::nothing().every_object().custom_resources()
    }

    fn check(&self, object: &Object<'_>, check: &mut Check<'_>) {
        if object.format.is_some() || object.is_made_from_template() {
            return;
        }
        let release = check.target.min(*schema::NEWEST);
        let Some(root) = object.lifecycle.and_then(|row| schema::of_row(row, release)) else {
            kind::check(object, check);
            return;
        };
        let mut faults = walk::object(object.root, root, release);
        faults.extend(walk::missing_name(object));
        if faults.is_empty() || is_encrypted(object) {
            return;
        }
        faults.retain(|fault| !is_reported_elsewhere(fault, object, check.target));
        if object.form() == Form::Converted {
            faults.retain(|fault| !is_convertible(fault));
        }
        if is_accepted(object) {
            faults.retain(|fault| matches!(fault.problem, Problem::Lost(_)));
        } else if fragment::is_fragment(object, root) {
            faults.retain(|fault| !matches!(fault.problem, Problem::Missing(_)));
        } else {
            faults.retain(|fault| !fragment::is_added_later(fault, check.source().amendments));
        }
        old_shape::report(object, &mut faults, check);
        diagnostics::report(object, Some(root), &faults, check);
    }

    fn revisit(&self, object: &Object<'_>, definitions: &[Definition], check: &mut Check<'_>) {
        custom::check(object, definitions, check);
    }
}

/// Whether a server has already taken this object.
fn is_accepted(object: &Object<'_>) -> bool {
    matches!(object.origin, Origin::Stored | Origin::Release)
}

/// Whether the fault is a scalar of another type, such as `"80"` for a number.
fn is_convertible(fault: &Fault<'_>) -> bool {
    matches!(fault.problem, Problem::WrongType(Expected::Scalar(_))) && fault.node.is_scalar()
}

/// Whether SOPS has encrypted the object, which turns values of any type into strings.
fn is_encrypted(object: &Object<'_>) -> bool {
    object.root.get("sops").is_some_and(|sops| sops.is_mapping())
}

/// Whether another rule reports a fault, and knows more about it.
fn is_reported_elsewhere(fault: &Fault<'_>, object: &Object<'_>, target: Version) -> bool {
    match fault.problem {
        Problem::Unknown | Problem::Lost(_) => has_own_row(fault.node, object, target),
        Problem::TooNew(_) => features::explains(object, fault.node, target),
        Problem::WrongType(_) => is_unquoted_address(fault.node),
        // `feature-availability` asks for it together with the expression that it selects.
        Problem::Missing(field) => {
            object.kind == "MutatingAdmissionPolicy" && field.name == "patchType"
        }
    }
}

/// Whether a mapping is an address such as `fd00::`, whose last colon YAML has taken for a key's.
fn is_unquoted_address(node: Node<'_>) -> bool {
    node.entries().any(|(key, _)| format!("{}:", key.text()).parse::<Ipv6Addr>().is_ok())
}

/// Whether another rule's table says that the target lacks the field with this value.
fn has_own_row(value: Node<'_>, object: &Object<'_>, target: Version) -> bool {
    for row in fields::ALL.iter() {
        if row.effect != Effect::UnknownField || row.stops_working.is_none_or(|end| target < end) {
            continue;
        }
        for scope in &row.applies_to {
            let starts = match *scope {
                Scope::PodSpec => object.pod_specs.iter().map(|pod| pod.spec).collect(),
                Scope::Kind(kind) if kind == object.kind => vec![object.root],
                Scope::AnyKind if object.is_built_in => vec![object.root],
                _ => continue,
            };
            if starts.iter().any(|start| start.select(row.path).contains(&value)) {
                return true;
            }
        }
    }
    false
}
