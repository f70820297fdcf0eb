//! What an admission webhook keeps an upgrade from doing while it cannot be called.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::document::Node;
use crate::finding::{DrainEffect, HeldPod};
use crate::inventory::pods::{Pod, Pods};
use crate::kubernetes::webhook::{self, Request};
use crate::kubernetes::{LabelIndex, Labels, Machine, Object, Selector};

/// Something that an upgrade has to do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Cordon,
    Evict,
    Delete,
    Create,
    Bind,
    Join,
    Heartbeat,
}

impl Need {
    const ALL: [(Self, Request); 7] = [
        (Self::Cordon, Request::UPDATE_NODE),
        (Self::Evict, Request::EVICT_POD),
        (Self::Delete, Request::DELETE_POD),
        (Self::Create, Request::CREATE_POD),
        (Self::Bind, Request::BIND_POD),
        (Self::Join, Request::CREATE_NODE),
        (Self::Heartbeat, Request::UPDATE_NODE_STATUS),
    ];

    /// Words that can follow "blocks".
    pub fn activity(self) -> &'static str {
        match self {
            Self::Cordon => "cordoning Nodes",
            Self::Evict => "evicting Pods",
            Self::Delete => "deleting Pods",
            Self::Create => "creating Pods",
            Self::Bind => "scheduling Pods",
            Self::Join => "adding Nodes",
            Self::Heartbeat => "updating Nodes' status",
        }
    }

    fn is_about_nodes(self) -> bool {
        matches!(self, Self::Cordon | Self::Join | Self::Heartbeat)
    }

    fn stops_a_drain(self) -> bool {
        matches!(self, Self::Cordon | Self::Evict | Self::Delete)
    }

    /// Whether an upgrade makes this request for a Pod.
    fn concerns(self, pod: &Pod) -> bool {
        if self.stops_a_drain() {
            return pod.is_evicted_by_drain();
        }
        pod.state.is_active() && pod.profile.controller.is_some()
    }
}

pub struct Webhook {
    pub name: String,
    pub fails_closed: bool,
    /// What its rules cover, if it fails closed.
    pub needs: Vec<Need>,
    /// It has `matchConditions`, which are not evaluated.
    pub is_conditional: bool,
    namespaces: Selector,
    objects: Selector,
}

impl Webhook {
    pub fn read(configuration: &Object<'_>, webhook: Node<'_>) -> Self {
        let fails_closed = webhook::fails_closed(configuration, webhook);
        let mut needs = Vec::new();
        for (need, request) in Need::ALL {
            if fails_closed && request.is_sent_to(webhook) {
                needs.push(need);
            }
        }
        Self {
            name: webhook.text_at("name").unwrap_or_default().to_owned(),
            fails_closed,
            needs,
            is_conditional: webhook.items_at("matchConditions").next().is_some(),
            namespaces: webhook.get("namespaceSelector").map(Selector::of).unwrap_or_default(),
            objects: webhook.get("objectSelector").map(Selector::of).unwrap_or_default(),
        }
    }
}

/// What some webhooks are sure to block.
#[derive(Default)]
pub struct Blocked {
    pub needs: BTreeSet<Need>,
    pods: BTreeSet<HeldPod>,
}

impl Blocked {
    pub fn effect(&self) -> DrainEffect {
        if self.needs.iter().any(|need| need.stops_a_drain()) {
            DrainEffect::Stops
        } else {
            DrainEffect::LosesPods
        }
    }

    /// The Pods that are held. None is named where every node is.
    pub fn into_pods(self) -> Vec<HeldPod> {
        if self.needs.iter().any(|need| need.is_about_nodes()) {
            return Vec::new();
        }
        self.pods.into_iter().collect()
    }
}

/// The Namespaces, Pods and Nodes that a webhook's selectors are tried on.
pub struct Audience<'a> {
    namespaces: &'a [(String, Labels)],
    namespace_index: LabelIndex,
    namespace_labels: HashMap<&'a str, &'a Labels>,
    node_index: LabelIndex,
    pub pods: &'a Pods,
}

impl<'a> Audience<'a> {
    pub fn new(namespaces: &'a [(String, Labels)], pods: &'a Pods, machines: &[Machine]) -> Self {
        Self {
            namespaces,
            namespace_index: LabelIndex::new(namespaces.iter().map(|(_, labels)| labels)),
            namespace_labels: namespaces.iter().map(|(name, labels)| (&**name, labels)).collect(),
            node_index: LabelIndex::new(machines.iter().map(|machine| &machine.labels)),
            pods,
        }
    }

    pub fn blocked_by(&self, webhooks: &[Webhook]) -> Blocked {
        let mut blocked = Blocked::default();
        for webhook in webhooks.iter().filter(|webhook| !webhook.is_conditional) {
            for &need in &webhook.needs {
                if need.is_about_nodes() {
                    if self.covers_a_node(webhook) {
                        blocked.needs.insert(need);
                    }
                    continue;
                }
                let pods = self.covered_pods(webhook, need);
                let covers_all = webhook.namespaces.is_empty() && webhook.objects.is_empty();
                if covers_all || !pods.is_empty() {
                    blocked.needs.insert(need);
                    blocked.pods.extend(pods.into_iter().filter_map(Pod::held));
                }
            }
        }
        blocked
    }

    /// Whether a Pod like this one cannot be created without the webhook.
    pub fn is_guarded(&self, pod: &Pod, webhook: &Webhook) -> bool {
        let namespace = self.namespace_labels.get(&*pod.profile.namespace);
        webhook.needs.contains(&Need::Create)
            && !webhook.is_conditional
            && webhook.objects.matches(&pod.profile.labels)
            && namespace.is_some_and(|labels| webhook.namespaces.matches(labels))
    }

    /// A `namespaceSelector` has no say about Nodes.
    fn covers_a_node(&self, webhook: &Webhook) -> bool {
        webhook.objects.is_empty() || !self.node_index.select(&webhook.objects).is_empty()
    }

    fn covered_pods(&self, webhook: &Webhook, need: Need) -> Vec<&'a Pod> {
        // The object of these requests is an Eviction or a Binding, which has no labels.
        let every_pod = Selector::default();
        let selector = match need {
            Need::Evict | Need::Bind if webhook.objects.matches(&Labels::default()) => &every_pod,
            Need::Evict | Need::Bind => return Vec::new(),
            _ => &webhook.objects,
        };
        let mut pods = Vec::new();
        for position in self.namespace_index.select(&webhook.namespaces) {
            let (namespace, _) = &self.namespaces[position];
            pods.extend(self.pods.select(namespace, selector));
        }
        pods.retain(|pod| need.concerns(pod));
        pods
    }
}
