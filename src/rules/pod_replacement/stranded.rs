//! What is said about Pods that no other node fits.
//!
//! It is a warning: they come back with their own node, and an autoscaler may add another.

use super::family::Family;
use super::{Loss, Outage};
use crate::finding::{Diagnostic, words};
use crate::inventory::blueprints::Part;
use crate::inventory::pods::Pod;

/// The first of a Pod's needs that leaves no node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Obstacle {
    Placement,
    Volume,
    AntiAffinity,
    Affinity,
    Room,
}

pub(super) fn loss<'i>(family: &Family<'i>, obstacle: Obstacle, pods: Vec<&'i Pod>) -> Loss<'i> {
    let (reason, help) = match obstacle {
        Obstacle::Placement => (
            "no other open node meets its selector, affinity and tolerations",
            "Add or uncordon a node that it may use, or loosen its `nodeSelector`, node affinity \
             or tolerations.",
        ),
        Obstacle::Volume => (
            "no other node that it may use can reach its volume",
            "Add a node that the PersistentVolume's `nodeAffinity` admits. For a local volume, \
             upgrade the node in place and plan for the outage, or move the data first.",
        ),
        Obstacle::AntiAffinity => (
            "required anti-affinity rules out every other node",
            "Add a node before the drain, or make the anti-affinity preferred.",
        ),
        Obstacle::Affinity => (
            "no other node is near the Pods that its affinity requires",
            "Run those Pods near another node too, or make the affinity preferred.",
        ),
        Obstacle::Room => (
            "no other node has room for its requests",
            "Add a node before the drain, or lower the requests.",
        ),
    };
    let part = match obstacle {
        Obstacle::Room => Part::Containers,
        Obstacle::Volume => Part::Spec,
        Obstacle::Placement | Obstacle::AntiAffinity | Obstacle::Affinity => Part::Placement,
    };
    let places = pods.iter().filter_map(|pod| pod.held());
    let places =
        places.map(|pod| format!("{} on {}", words::brief(&pod.name), words::brief(&pod.node)));
    let diagnostic = Diagnostic::warning(format!("an evicted Pod stays Pending: {reason}"))
        .label("fits only the node that it is on")
        .help(help)
        .note(format!("With no other place: {}.", words::list(places, 3)));
    Loss { at: (family.places, part), diagnostic, pods, outage: Outage::UntilItsNodeReturns }
}
