//! Counts the Pods under a stored budget, as its controller does. The budget's own status can lag,
//! so it is used only for what the Pods and their owners do not show.

use foldhash::HashMap;

use super::budgets::Budget;
use super::pods::{ControllerKind, Pod, Pods, State};
use super::workloads::{Workload, Workloads};
use crate::kubernetes::budget::Allowance;

pub struct Census<'i> {
    pub budget: &'i Budget,
    pub pods: Vec<&'i Pod>,
    pub ready: u64,
    /// The workloads with a scale that its Pods come from.
    pub owners: Vec<&'i Workload>,
    /// How many Pods are Ready when all is well and no rollout is under way.
    pub full: u64,
    /// Whether `full` rests on a count of Pods that something may yet add to.
    pub is_full_guessed: bool,
    pub expected: Expected<'i>,
}

/// The number that a budget's limit is measured against.
#[derive(Clone, Copy)]
pub enum Expected<'i> {
    Pods(u64),
    /// The limit needs a scale, and this Pod has no owner with one. The budget allows nothing.
    Uncountable(&'i Pod),
    /// The input does not show it.
    Unknown,
}

impl<'i> Census<'i> {
    pub fn take(budget: &'i Budget, pods: &'i Pods, workloads: &'i Workloads) -> Self {
        let pods = select(budget, pods);
        let mut owners = Vec::new();
        // For each owner's name, whether the budget selects every Pod that it makes.
        let mut is_covered = HashMap::default();
        let mut full = 0;
        let mut is_full_guessed = false;
        let mut unseen_owner = None;
        for &pod in &pods {
            let owner =
                pod.profile.controller.as_ref().and_then(|owner| workloads.scaled_by(&owner.uid));
            if let Some(owner) = owner {
                let is_covered = *is_covered.entry(&owner.subject.object).or_insert_with(|| {
                    owners.push(owner);
                    budget.selector.matches(&owner.labels)
                });
                if is_covered {
                    continue;
                }
                is_full_guessed = true;
            } else if let Some(ControllerKind::Replicated | ControllerKind::Custom) =
                pod.controller_kind()
            {
                unseen_owner = Some(pod);
                is_full_guessed = true;
            }
            full += u64::from(pod.state.is_active());
        }
        // A custom controller, such as Argo Rollouts, is moving Pods between its ReplicaSets.
        is_full_guessed |=
            owners.len() > 1 && owners.iter().any(|owner| owner.is_owned_replica_set());
        let covered = owners.iter().filter(|owner| budget.selector.matches(&owner.labels));
        full += covered.filter_map(|owner| owner.replicas).sum::<u64>();

        let expected = expected(budget, &pods, &owners, unseen_owner);
        if let Expected::Pods(expected) = expected
            && unseen_owner.is_some()
            && budget.limit.needs_scale()
        {
            full = full.max(expected);
        }
        let ready = pods.iter().filter(|pod| pod.state == State::Ready).count() as u64;
        Self { budget, pods, ready, owners, full, is_full_guessed, expected }
    }

    /// What the budget allows with the Pods that are Ready now.
    pub fn now(&self) -> Option<Allowance> {
        self.with_ready(self.ready)
    }

    /// What it allows when all its Pods are Ready.
    pub fn at_rest(&self) -> Option<Allowance> {
        self.with_ready(self.full)
    }

    fn with_ready(&self, ready: u64) -> Option<Allowance> {
        match self.expected {
            Expected::Pods(expected) => Some(self.budget.limit.allowance(ready, expected)),
            Expected::Uncountable(_) => Some(Allowance::default()),
            Expected::Unknown if self.budget.limit.is_absolute() => Some(Allowance::default()),
            Expected::Unknown => None,
        }
    }

    /// The Pods that a drain has to ask the budget about. One that is Pending goes without asking.
    pub fn guarded(&self) -> impl Iterator<Item = &'i Pod> {
        let evicted = self.pods.iter().copied().filter(|pod| pod.is_evicted_by_drain());
        evicted.filter(|pod| pod.state != State::Pending)
    }

    /// The Pods that stay while the budget allows no eviction.
    pub fn held(&self, allowance: Allowance) -> Vec<&'i Pod> {
        let has_enough = allowance.desired > 0 && self.ready >= allowance.desired;
        let evicts_unready = self.budget.always_evicts_unready || has_enough;
        self.guarded().filter(|pod| pod.state == State::Ready || !evicts_unready).collect()
    }
}

/// A dump that has both a budget and Pods for it is one cluster, apart from any other dump.
fn select<'i>(budget: &Budget, pods: &'i Pods) -> Vec<&'i Pod> {
    let mut selected = pods.select(budget.namespace().unwrap_or_default(), &budget.selector);
    let dump = budget.site.subject.source.path.as_str();
    if selected.iter().any(|pod| *pod.profile.dump == *dump) {
        selected.retain(|pod| *pod.profile.dump == *dump);
    }
    selected
}

fn expected<'i>(
    budget: &Budget,
    pods: &[&'i Pod],
    owners: &[&Workload],
    unseen_owner: Option<&'i Pod>,
) -> Expected<'i> {
    if !budget.limit.needs_scale() {
        return Expected::Pods(pods.len() as u64);
    }
    // One such Pod spoils the count, even if it has finished. One that stays is named first.
    let unscaled = pods.iter().copied().filter(|pod| {
        matches!(pod.controller_kind(), Some(ControllerKind::Job | ControllerKind::DaemonSet))
    });
    if let Some(pod) = unscaled.min_by_key(|pod| pod.is_passing()) {
        return Expected::Uncountable(pod);
    }
    if let Some(pod) = unseen_owner {
        return match budget.status {
            Some(status) if status.has_failed => Expected::Uncountable(pod),
            Some(status) if status.is_current => Expected::Pods(status.expected),
            _ => Expected::Unknown,
        };
    }
    // Pods with no controller are left out of the count.
    let scale = owners.iter().filter_map(|owner| owner.replicas).sum();
    match pods.iter().find(|pod| pod.profile.controller.is_none()) {
        Some(bare) if scale == 0 => Expected::Uncountable(bare),
        _ => Expected::Pods(scale),
    }
}
