//! Drains each node on paper, one at a time, and looks for a place for each of its Pods.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::Loss;
use super::admission::Admission;
use super::family::Family;
use super::neighbours::Neighbours;
use super::stranded::{self, Obstacle};
use crate::inventory::node_index::{NodeIndex, NodeSet, Taints};
use crate::inventory::pods::{Pod, Pods};
use crate::inventory::storage::{Claim, StorageIndex};
use crate::kubernetes::{NodeAffinity, Renewal, Resources, Taint};
use crate::rules::contract::Finish;

/// A Pod that a drain evicts, and the position of its family.
#[derive(Clone, Copy)]
struct Mover<'i> {
    family: usize,
    pod: &'i Pod,
}

/// Where a Pod could go, room aside.
enum Prospect {
    /// A new node will be added for it.
    NewNode,
    Among(NodeSet),
    Nowhere(Obstacle),
}

pub(super) fn losses<'i>(
    families: &[Family<'i>],
    admission: &Admission,
    finish: &Finish<'i>,
) -> Vec<Loss<'i>> {
    let mut index = finish.node_index(Taints::Present);
    let mut by_node = vec![Vec::new(); index.machines.len()];
    let mut admitted = Vec::new();
    for (position, family) in families.iter().enumerate() {
        // Only a template's `nodeName` is a demand.
        let is_bound = family.request().placement.node_name.is_some();
        let blueprint = if is_bound { family.request() } else { family.sample };
        admitted.push(index.admitted(&blueprint.placement));
        // Another scheduler has rules of its own.
        if !family.sample.has_default_scheduler {
            continue;
        }
        for pod in family.evicted() {
            if let Some(node) = pod.node.as_ref().and_then(|name| index.position(name)) {
                by_node[node].push(Mover { family: position, pod });
            }
        }
    }
    let mut rehearsal = Rehearsal {
        families,
        neighbours: Neighbours::of_all(families, admission, finish.pods(), &index),
        admitted,
        storage: finish.storage(),
        reach: HashMap::default(),
        room: Room { pods: finish.pods(), free: HashMap::default(), roomy: HashMap::default() },
        index,
        stranded: BTreeMap::new(),
    };
    for (node, movers) in by_node.iter().enumerate() {
        rehearsal.drain(node, movers);
    }
    let stranded = rehearsal.stranded.into_iter();
    stranded.map(|((family, why), pods)| stranded::loss(&families[family], why, pods)).collect()
}

struct Rehearsal<'r, 'i> {
    families: &'r [Family<'i>],
    /// These two have an entry for each family.
    neighbours: Vec<Neighbours<'i>>,
    admitted: Vec<Rc<NodeSet>>,
    index: NodeIndex<'i>,
    storage: StorageIndex<'i>,
    /// The nodes that can reach the volumes which have each affinity.
    reach: HashMap<&'i NodeAffinity, NodeSet>,
    room: Room<'i>,
    /// The Pods that found no place, by their family's position and the reason.
    stranded: BTreeMap<(usize, Obstacle), Vec<&'i Pod>>,
}

impl<'i> Rehearsal<'_, 'i> {
    fn drain(&mut self, node: usize, movers: &[Mover<'i>]) {
        let mut waiting = Vec::new();
        for &mover in movers {
            match self.prospect(mover, node) {
                Prospect::NewNode => {}
                Prospect::Among(candidates) => waiting.push((mover, candidates)),
                Prospect::Nowhere(obstacle) => self.strand(mover, obstacle),
            }
        }
        // The choosiest and then the largest go first, so that little room is wasted.
        waiting.sort_by_cached_key(|(mover, nodes)| {
            (nodes.count(), Reverse(mover.pod.profile.requests))
        });
        let mut arrived = HashMap::default();
        for (mover, candidates) in waiting {
            let may_preempt = self.families[mover.family].sample.may_preempt;
            let priority = if may_preempt { mover.pod.profile.priority } else { i32::MIN };
            let demand = Demand { priority, requests: mover.pod.profile.requests };
            if !self.room.reserve(demand, &candidates, &mut arrived, &self.index) {
                self.strand(mover, Obstacle::Room);
            }
        }
    }

    fn strand(&mut self, mover: Mover<'i>, obstacle: Obstacle) {
        self.stranded.entry((mover.family, obstacle)).or_default().push(mover.pod);
    }

    fn prospect(&mut self, mover: Mover<'i>, node: usize) -> Prospect {
        let index = &self.index;
        let mut gets_new_node = self.gets_new_node(mover, node);
        let mut candidates = self.admitted[mover.family].without(&index.set_of([node]));
        if candidates.is_empty() && !gets_new_node {
            return Prospect::Nowhere(Obstacle::Placement);
        }
        for claim in &mover.pod.profile.claims {
            let claim = Claim::named(claim, Some(&mover.pod.profile.namespace));
            let Some(affinity) = self.storage.node_affinity(&claim) else { continue };
            gets_new_node &= !affinity.names_nodes();
            if gets_new_node {
                continue;
            }
            let reach = self.reach.entry(affinity).or_insert_with(|| index.meeting(affinity));
            candidates = candidates.and(reach);
            if candidates.is_empty() {
                return Prospect::Nowhere(Obstacle::Volume);
            }
        }
        if gets_new_node {
            return Prospect::NewNode;
        }
        let neighbours = &self.neighbours[mover.family];
        candidates = neighbours.apart(candidates, node, index);
        if candidates.is_empty() {
            return Prospect::Nowhere(Obstacle::AntiAffinity);
        }
        candidates = neighbours.together(candidates, node);
        if candidates.is_empty() {
            return Prospect::Nowhere(Obstacle::Affinity);
        }
        Prospect::Among(candidates)
    }

    /// Whether the upgrade brings a node of another name that the Pod's placement admits.
    fn gets_new_node(&self, mover: Mover<'_>, node: usize) -> bool {
        let machine = &self.index.machines[node];
        let would_fit = match machine.renewal {
            Renewal::InPlace => false,
            Renewal::Surge => {
                self.admitted[mover.family].contains(node)
                    || machine.taints.iter().any(Taint::is_passing)
            }
            Renewal::OnDemand => true,
        };
        would_fit && !self.families[mover.family].request().placement.names_nodes()
    }
}

/// What a Pod asks for. It can preempt the Pods of a lower priority, so their room counts as free.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Demand {
    priority: i32,
    requests: Resources,
}

/// The room that the nodes have before a drain.
struct Room<'i> {
    pods: &'i Pods,
    /// For each priority, what each node has free.
    free: HashMap<i32, Vec<Resources>>,
    /// For each demand, the nodes that can meet it.
    roomy: HashMap<Demand, NodeSet>,
}

impl Room<'_> {
    /// Adds a demand to what has `arrived` on the first candidate that can meet it, if one can.
    fn reserve(
        &mut self,
        demand: Demand,
        candidates: &NodeSet,
        arrived: &mut HashMap<usize, Resources>,
        index: &NodeIndex<'_>,
    ) -> bool {
        let Demand { priority, requests } = demand;
        let free = self.free.entry(priority).or_insert_with(|| free(self.pods, priority, index));
        let roomy = self.roomy.entry(demand).or_insert_with(|| {
            index.set_of((0..free.len()).filter(|&node| free[node].holds(requests)))
        });
        for node in candidates.and(roomy).positions() {
            let arrived = arrived.entry(node).or_default();
            if (free[node] - *arrived).holds(requests) {
                *arrived = *arrived + requests;
                return true;
            }
        }
        false
    }
}

fn free(pods: &Pods, priority: i32, index: &NodeIndex<'_>) -> Vec<Resources> {
    let machines = index.machines.iter();
    let mut free: Vec<Resources> =
        machines.map(|machine| machine.allocatable.unwrap_or(Resources::UNLIMITED)).collect();
    for pod in
        pods.all().iter().filter(|pod| pod.state.is_active() && pod.profile.priority >= priority)
    {
        if let Some(node) = pod.node.as_ref().and_then(|name| index.position(name)) {
            free[node] = free[node] - pod.profile.requests;
        }
    }
    free
}
