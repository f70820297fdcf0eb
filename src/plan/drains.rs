//! For each node pool: whether it drains, what holds it, and who owns that.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::owner::Owner;
use super::survey::Survey;
use crate::finding::{Cluster, DrainEffect, Finding, Report, Severity, Unseen, UnseenKind};
use crate::inventory::pods::Pod;
use crate::kubernetes::pool::Pool;

/// The rules that rehearse a drain between them.
pub(super) const RULES: [&str; 5] =
    ["disruption-budget", "node-drain", "pod-replacement", "unavailable-backend", "cluster-health"];

pub struct PoolDrain<'r> {
    pub pool: Pool,
    pub nodes: Vec<String>,
    pub outlook: Outlook,
    /// The worst come first.
    pub obstacles: Vec<Obstacle<'r>>,
    /// The Pods whose emptyDir volumes a drain discards, as `namespace/name`.
    pub discards: Vec<String>,
}

/// How a drain of a pool would go, from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outlook {
    Drains,
    /// Nothing was found, but not everything was looked at.
    Unknown,
    AtRisk,
    LosesPods,
    Held,
}

/// A finding that stands in the way of a pool's drain.
pub struct Obstacle<'r> {
    pub finding: &'r Finding,
    pub owner: Owner,
    pub outlook: Outlook,
    /// The pool's nodes that it holds. There is none where it may hold any.
    pub nodes: Vec<&'r str>,
}

/// Whether everything that can hold a drain was looked for.
pub(super) fn is_rehearsed(
    report: &Report,
    cluster: Option<&Cluster>,
    survey: &Survey<'_>,
    unseen: &[&Unseen],
) -> bool {
    RULES.iter().all(|id| report.rules.iter().any(|rule| rule.id.0 == *id))
        && survey.pods.is_complete
        && cluster.is_some_and(|cluster| cluster.gaps == 0)
        && unseen.iter().all(|unseen| unseen.kind != UnseenKind::Permission)
}

/// There is no pool where no Pod was looked for.
pub(super) fn by_pool<'r>(
    findings: &[&'r Finding],
    cluster: Option<&Cluster>,
    survey: &Survey<'_>,
    is_rehearsed: bool,
) -> Vec<PoolDrain<'r>> {
    if !survey.pods.is_complete && survey.pods.all().is_empty() {
        return Vec::new();
    }
    let outlook = if is_rehearsed { Outlook::Drains } else { Outlook::Unknown };
    let mut pools = BTreeMap::new();
    for (node, pool) in survey.pool_of {
        let drain = pools.entry(pool).or_insert_with(|| PoolDrain::new(pool, outlook));
        drain.nodes.push(node.clone());
    }
    let context = cluster.map(|cluster| &cluster.context);
    for &finding in findings {
        // A manifest, or a dump beside a live cluster, holds none of these nodes.
        let subject = &finding.site.subject;
        if subject.source.context.as_ref() == context && subject.is_stored() {
            add_obstacle(finding, survey, &mut pools);
        }
    }
    for pod in survey.pods_with_empty_dirs() {
        if let Some(pool) = pod.node.as_deref().and_then(|node| survey.pool_of.get(node))
            && let Some(drain) = pools.get_mut(pool)
        {
            drain.discards.push(full_name(pod));
        }
    }
    for drain in pools.values_mut() {
        drain.obstacles.sort_by_key(|obstacle| (Reverse(obstacle.outlook), obstacle.owner.clone()));
    }
    pools.into_values().collect()
}

pub(super) fn full_name(pod: &Pod) -> String {
    format!("{}/{}", pod.profile.namespace, pod.name)
}

impl PoolDrain<'_> {
    fn new(pool: &Pool, outlook: Outlook) -> Self {
        Self {
            pool: pool.clone(),
            nodes: Vec::new(),
            outlook,
            obstacles: Vec::new(),
            discards: Vec::new(),
        }
    }
}

fn add_obstacle<'r>(
    finding: &'r Finding,
    survey: &Survey<'_>,
    pools: &mut BTreeMap<&Pool, PoolDrain<'r>>,
) {
    let Some(hold) = &finding.diagnostic.hold else { return };
    let outlook = match (hold.effect, finding.severity()) {
        // The plan's own command takes these Pods.
        (DrainEffect::DiscardsData, _) => return,
        (DrainEffect::NeedsForce, _) | (DrainEffect::Stops, Severity::Error) => Outlook::Held,
        (DrainEffect::LosesPods, Severity::Error) => Outlook::LosesPods,
        (_, Severity::Warning) => Outlook::AtRisk,
        (_, Severity::Info) => return,
    };
    let mut held: BTreeMap<&Pool, Vec<&str>> = BTreeMap::new();
    if hold.pods.is_empty() {
        held.extend(pools.keys().map(|&pool| (pool, Vec::new())));
    }
    for node in hold.nodes() {
        if let Some(pool) = survey.pool_of.get(node) {
            held.entry(pool).or_default().push(node);
        }
    }
    for (pool, nodes) in held {
        let Some(drain) = pools.get_mut(pool) else { continue };
        drain.outlook = drain.outlook.max(outlook);
        drain.obstacles.push(Obstacle { finding, owner: Owner::of(finding), outlook, nodes });
    }
}
