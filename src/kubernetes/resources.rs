//! The room that a Pod takes on a node, counted as the scheduler counts it.

use std::ops::{Add, Sub};

use super::{PodSpec, quantity};
use crate::document::Node;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Resources {
    /// In thousandths of a core.
    pub cpu: i64,
    /// In bytes.
    pub memory: i64,
    pub pods: i64,
}

impl Resources {
    pub const UNLIMITED: Self = Self { cpu: i64::MAX, memory: i64::MAX, pods: i64::MAX };

    /// Reads a mapping such as `requests` or `allocatable`.
    pub fn of(amounts: Option<Node<'_>>) -> Self {
        let Some(amounts) = amounts else { return Self::default() };
        Self {
            cpu: thousandths(amounts, "cpu"),
            memory: thousandths(amounts, "memory") / 1000,
            pods: thousandths(amounts, "pods") / 1000,
        }
    }

    /// What a stored Pod requests: the most that its containers need at one time, or the Pod's own
    /// request, and its overhead.
    pub fn requested_by(pod: PodSpec<'_>) -> Self {
        let mut running = Self::default();
        let mut peak = Self::default();
        for container in pod.spec.items_at("initContainers") {
            let with_sidecars = running + Self::of(container.at("resources.requests"));
            peak = peak.larger(with_sidecars);
            if container.text_at("restartPolicy") == Some("Always") {
                running = with_sidecars;
            }
        }
        for container in pod.ordinary_containers() {
            running = running + Self::of(container.at("resources.requests"));
        }
        let own = Self::of(pod.spec.at("resources.requests"));
        let total = peak.larger(running).larger(own) + Self::of(pod.spec.get("overhead"));
        Self { pods: 1, ..total }
    }

    /// Whether this much free room takes a request. What is not requested is not compared.
    pub fn holds(self, request: Self) -> bool {
        request.cpu <= self.cpu.max(0)
            && request.memory <= self.memory.max(0)
            && request.pods <= self.pods
    }

    fn larger(self, other: Self) -> Self {
        self.combine(other, i64::max)
    }

    fn combine(self, other: Self, operation: fn(i64, i64) -> i64) -> Self {
        Self {
            cpu: operation(self.cpu, other.cpu),
            memory: operation(self.memory, other.memory),
            pods: operation(self.pods, other.pods),
        }
    }
}

fn thousandths(amounts: Node<'_>, name: &str) -> i64 {
    let amount = amounts.get(name).and_then(|amount| quantity::parse(amount.text()));
    i64::try_from(amount.unwrap_or(0)).unwrap_or(i64::MAX)
}

impl Add for Resources {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, i64::saturating_add)
    }
}

impl Sub for Resources {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, i64::saturating_sub)
    }
}
