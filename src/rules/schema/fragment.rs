//! Tells a whole object from a patch that no kustomization lists, such as one for `kubectl patch`.

use super::walk::{Fault, Problem};
use crate::document::Node;
use crate::finding::Amendments;
use crate::kubernetes::schema::{Need, Type};
use crate::kubernetes::{Object, kinds};

/// Whether a built-in object is plainly not meant to be created as it stands.
pub(super) fn is_fragment(object: &Object<'_>, root: &Type) -> bool {
    if is_fragment_of_any_kind(object) {
        return true;
    }
    let spec = object.root.get("spec");
    if kinds::WORKLOADS.iter().any(|&kind| object.is_a(kind)) {
        return object.pod_specs.is_empty() || (object.group == "apps" && selects_nothing(object));
    }
    match (spec, root.field("spec").and_then(|field| field.shape.inner_type())) {
        (Some(spec), Some(spec_type)) => lacks_all_required(spec, spec_type),
        _ => false,
    }
}

/// Whether an object is partial, has no metadata or nothing else, or has a patch directive.
pub(super) fn is_fragment_of_any_kind(object: &Object<'_>) -> bool {
    let root = object.root;
    let mut keys = root.entries().map(|(key, _)| key.text());
    object.is_partial()
        || root.get("metadata").is_none()
        || keys.all(|key| matches!(key, "apiVersion" | "kind" | "metadata" | "status"))
        || root.descendants().any(|node| node.entry("$patch").is_some())
}

/// Whether a fault is a missing field that kustomize adds, or that is looked for in what it builds.
pub(super) fn is_added_later(fault: &Fault<'_>, amendments: Amendments) -> bool {
    let Problem::Missing(field) = fault.problem else { return false };
    amendments.is_built || (amendments.sets_selectors && field.name == "selector")
}

/// Whether a workload has no selector, nor the labels from which old API versions made one.
fn selects_nothing(object: &Object<'_>) -> bool {
    let root = object.root;
    root.at("spec.selector").is_none() && root.at("spec.template.metadata.labels").is_none()
}

/// Whether a spec has several required fields, and none of them is written.
fn lacks_all_required(spec: Node<'_>, spec_type: &Type) -> bool {
    let mut required = spec_type.fields().filter(|field| field.need != Need::Optional);
    spec_type.required > 1 && required.all(|field| spec.entry(field.name).is_none())
}
