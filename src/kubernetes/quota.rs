//! What a ResourceQuota demands of a new Pod, and what a LimitRange fills in.

use super::{Object, PodSpec, quantity};
use crate::document::Node;

/// An amount that every container must set once a quota counts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    CpuRequest,
    MemoryRequest,
    CpuLimit,
    MemoryLimit,
}

impl Setting {
    const ALL: [Self; 4] =
        [Self::CpuRequest, Self::MemoryRequest, Self::CpuLimit, Self::MemoryLimit];

    /// Its name in a quota, which is also its path below a container's `resources`.
    pub fn name(self) -> &'static str {
        match self {
            Self::CpuRequest => "requests.cpu",
            Self::MemoryRequest => "requests.memory",
            Self::CpuLimit => "limits.cpu",
            Self::MemoryLimit => "limits.memory",
        }
    }

    /// A quota's `cpu` and `memory` mean the requests.
    fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|setting| {
            setting.name() == name || setting.name().strip_prefix("requests.") == Some(name)
        })
    }

    fn resource(self) -> &'static str {
        match self {
            Self::CpuRequest | Self::CpuLimit => "cpu",
            Self::MemoryRequest | Self::MemoryLimit => "memory",
        }
    }

    /// Whether these requests and limits set it. A limit is the default for its request.
    fn is_set(self, requests: Option<Node<'_>>, limits: Option<Node<'_>>) -> bool {
        let is_request = matches!(self, Self::CpuRequest | Self::MemoryRequest);
        let mut mappings = limits.into_iter().chain(if is_request { requests } else { None });
        mappings.any(|amounts| amounts.get(self.resource()).is_some())
    }

    fn is_set_on(self, owner: Node<'_>) -> bool {
        self.is_set(owner.at("resources.requests"), owner.at("resources.limits"))
    }

    /// Those that a LimitRange gives to containers that lack them.
    pub fn defaulted_by(range: &Object<'_>) -> Vec<Self> {
        let mut settings = Vec::new();
        for limits in range.root.items_at("spec.limits") {
            if limits.text_at("type") == Some("Container") {
                settings.extend(Self::ALL.into_iter().filter(|setting| {
                    setting.is_set(limits.get("defaultRequest"), limits.get("default"))
                }));
            }
        }
        settings
    }
}

/// What a quota looks at in a pod spec.
#[derive(PartialEq, Eq, Hash)]
pub struct Usage {
    /// What some container leaves out.
    pub unset: Vec<Setting>,
    /// What some container sets.
    set: Vec<Setting>,
    has_deadline: bool,
    priority_class: Option<String>,
}

impl Usage {
    pub fn of(pod: PodSpec<'_>) -> Self {
        // Amounts for the whole Pod stand in for those of its containers.
        let has_own = Setting::ALL.iter().any(|setting| setting.is_set_on(pod.spec));
        let mut set = Vec::new();
        let mut unset = Vec::new();
        for setting in Setting::ALL {
            if setting.is_set_on(pod.spec) || pod.own_containers().any(|own| setting.is_set_on(own))
            {
                set.push(setting);
            }
            if !has_own && !pod.own_containers().all(|own| setting.is_set_on(own)) {
                unset.push(setting);
            }
        }
        Self {
            unset,
            set,
            has_deadline: pod.spec.get("activeDeadlineSeconds").is_some(),
            priority_class: pod.spec.text_at("priorityClassName").map(str::to_owned),
        }
    }
}

pub struct Quota {
    pub demanded: Vec<Setting>,
    /// The names of the amounts of which more is in use than it allows.
    exceeded: Vec<String>,
    scopes: Vec<Scope>,
}

/// A condition on the Pods that a quota counts.
struct Scope {
    name: String,
    operator: String,
    values: Vec<String>,
}

impl Quota {
    /// Reads a stored quota. Admission goes by its status.
    pub fn of(quota: &Object<'_>) -> Self {
        let root = quota.root;
        let mut demanded = Vec::new();
        let mut exceeded = Vec::new();
        for (name, hard) in root.entries_at("status.hard") {
            demanded.extend(Setting::named(name.text()));
            if let Some(used) = root.at("status.used").and_then(|used| used.get(name.text()))
                && let Some(hard) = quantity::parse(hard.text())
                && quantity::parse(used.text()).is_some_and(|used| used > hard)
            {
                exceeded.push(name.text().to_owned());
            }
        }
        let mut scopes = Vec::new();
        for name in root.items_at("spec.scopes") {
            let name = name.text().to_owned();
            scopes.push(Scope { name, operator: "Exists".to_owned(), values: Vec::new() });
        }
        for scope in root.items_at("spec.scopeSelector.matchExpressions") {
            scopes.push(Scope {
                name: scope.text_at("scopeName").unwrap_or_default().to_owned(),
                operator: scope.text_at("operator").unwrap_or_default().to_owned(),
                values: scope.items_at("values").map(|value| value.text().to_owned()).collect(),
            });
        }
        Self { demanded, exceeded, scopes }
    }

    pub fn counts(&self, usage: &Usage) -> bool {
        self.scopes.iter().all(|scope| scope.includes(usage))
    }

    /// An amount that is over the quota, and that such a Pod takes some of.
    pub fn exceeded_by(&self, usage: &Usage) -> Option<&str> {
        self.exceeded.iter().map(String::as_str).find(|&name| match Setting::named(name) {
            Some(setting) => usage.set.contains(&setting),
            None => matches!(name, "pods" | "count/pods"),
        })
    }
}

impl Scope {
    fn includes(&self, usage: &Usage) -> bool {
        let class = usage.priority_class.as_ref();
        let is_listed = class.is_some_and(|class| self.values.contains(class));
        match (self.name.as_str(), self.operator.as_str()) {
            ("Terminating", _) => usage.has_deadline,
            ("NotTerminating", _) => !usage.has_deadline,
            ("BestEffort", _) => usage.set.is_empty(),
            ("NotBestEffort", _) => !usage.set.is_empty(),
            ("PriorityClass", "In") => is_listed,
            ("PriorityClass", "NotIn") => !is_listed,
            ("PriorityClass", "Exists") => class.is_some(),
            ("PriorityClass", "DoesNotExist") => class.is_none(),
            _ => false,
        }
    }
}
