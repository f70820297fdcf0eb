//! Finds Pods that a drain evicts and that cannot come back.

mod admission;
mod family;
mod neighbours;
mod registries;
mod rehearsal;
mod stranded;

use foldhash::HashMap;

use self::admission::{Admission, Memo};
use self::family::Family;
use super::contract::{Check, Finish, Reads, Rule, RuleInfo, Section};
use crate::finding::{Diagnostic, DrainEffect, RuleId, Severity};
use crate::inventory::blueprints::{Part, Places};
use crate::inventory::budgets::Budget;
use crate::inventory::census::Census;
use crate::inventory::pods::{Pod, State};
use crate::kubernetes::{Object, kinds};

const INFO: RuleInfo = RuleInfo {
    id: RuleId("pod-replacement"),
    page: include_str!("../../../rules/pod-replacement.md"),
    worst: Severity::Error,
    relates_objects: true,
};

pub struct PodReplacement;

/// Some of a controller's Pods, and why their replacements would not start.
struct Loss<'i> {
    at: (&'i Places, Part),
    diagnostic: Diagnostic,
    pods: Vec<&'i Pod>,
    outage: Outage,
}

/// How long an evicted Pod stays away.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outage {
    UntilItsNodeReturns,
    ForGood,
}

impl Rule for PodReplacement {
    type Memo = Memo;

    fn info(&self) -> &RuleInfo {
        &INFO
    }

    fn reads(&self) -> Reads {
        Reads::pod_specs()
            .metadata([kinds::NAMESPACE, kinds::SERVICE_ACCOUNT, kinds::PRIORITY_CLASS])
            .kinds_if_allowed([kinds::RESOURCE_QUOTA, kinds::LIMIT_RANGE])
            .inventory(Section::Pods)
            .inventory(Section::Blueprints)
            .inventory(Section::Budgets)
            .inventory(Section::Workloads)
            .inventory(Section::Nodes)
            .inventory(Section::RuntimeClasses)
            .inventory(Section::Storage)
    }

    fn check(&self, object: &Object<'_>, check: &mut Check<'_, Memo>) {
        if object.pod_specs.is_empty() {
            admission::keep(object, check);
        }
        for &pod in &object.pod_specs {
            registries::check(object, pod, check);
        }
    }

    fn finish(&self, memos: Vec<Memo>, finish: &mut Finish<'_>) {
        let families = Family::all(finish.pods(), finish.blueprints());
        if families.is_empty() {
            return;
        }
        let admission = Admission::new(memos, finish);
        let mut losses: Vec<Loss<'_>> =
            families.iter().flat_map(|family| admission.losses(family)).collect();
        // No node can be ruled out unless all were listed, with all that runs on them.
        if finish.has_listed(kinds::NODE) && finish.pods().is_complete {
            losses.extend(rehearsal::losses(&families, &admission, finish));
        }
        if !losses.is_empty() {
            report(losses, finish);
        }
    }
}

fn report<'i>(losses: Vec<Loss<'i>>, finish: &mut Finish<'i>) {
    let guards = Guards::new(finish);
    let is_single_node = finish.machines().len() == 1;
    let mut waits_for_only_node = false;
    let sites = Places::sites(&Vec::from_iter(losses.iter().map(|loss| loss.at)));
    for (Loss { diagnostic, pods, outage, .. }, site) in losses.into_iter().zip(sites) {
        let held = pods.iter().filter_map(|pod| pod.held()).collect();
        if let Some(budget) = guards.exhausted_by(&pods, outage) {
            let diagnostic = diagnostic
                .note("Without the replacements its budget runs out, so a drain stops halfway.")
                .related("its Pods are under", budget.site.clone());
            finish.report(site, diagnostic.holds(DrainEffect::Stops, held));
        } else if is_single_node && outage == Outage::UntilItsNodeReturns {
            waits_for_only_node = true;
        } else if pods.is_empty() {
            finish.report(site, diagnostic);
        } else {
            finish.report(site, diagnostic.holds(DrainEffect::LosesPods, held));
        }
    }
    if waits_for_only_node {
        let diagnostic = Diagnostic::info("it has one node, so evicted Pods wait until it is back")
            .help("Add a node before the drain, or plan for an outage.");
        finish.report_on_cluster("nodes".to_owned(), diagnostic);
    }
}

/// A budget that allows some evictions, and how many.
#[derive(Clone, Copy)]
struct Guard<'i> {
    budget: &'i Budget,
    allowed: u64,
}

/// The guard of each Ready Pod that has one.
struct Guards<'i>(HashMap<*const Pod, Guard<'i>>);

impl<'i> Guards<'i> {
    fn new(finish: &Finish<'i>) -> Self {
        let mut guards = HashMap::default();
        for budget in finish.budgets().iter().filter(|budget| budget.site.subject.is_stored()) {
            let census = Census::take(budget, finish.pods(), finish.workloads());
            // One that allows none is a finding of its own.
            let Some(now) = census.now().filter(|now| now.allowed > 0) else { continue };
            for pod in census.guarded().filter(|pod| pod.state == State::Ready) {
                guards.insert(std::ptr::from_ref(pod), Guard { budget, allowed: now.allowed });
            }
        }
        Self(guards)
    }

    /// A budget that allows fewer evictions than these Pods need before any of them is back.
    fn exhausted_by(&self, pods: &[&Pod], outage: Outage) -> Option<&'i Budget> {
        let mut away = HashMap::default();
        for &pod in pods {
            let Some(guard) = self.0.get(&std::ptr::from_ref(pod)) else { continue };
            let node = match outage {
                Outage::UntilItsNodeReturns => pod.node.as_deref(),
                Outage::ForGood => None,
            };
            let count = away.entry((guard.budget.name(), node)).or_insert(0);
            *count += 1;
            if *count > guard.allowed {
                return Some(guard.budget);
            }
        }
        None
    }
}
