//! Where required affinity and anti-affinity between Pods let a replacement go.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::admission::Admission;
use super::family::Family;
use crate::inventory::node_index::{NodeIndex, NodeSet};
use crate::inventory::pods::{Pod, Pods};
use crate::kubernetes::{LabelIndex, PodTerm};

/// The topology domains, such as zones or single hosts, in which some Pods run.
pub(super) struct Domains<'i> {
    key: &'i str,
    /// Every node of those domains.
    nodes: NodeSet,
    /// The nodes that the Pods are on.
    hosts: NodeSet,
    /// How many of those are in each domain.
    hosts_by_domain: HashMap<&'i str, usize>,
}

impl<'i> Domains<'i> {
    fn of(pods: &[&Pod], key: &'i str, index: &NodeIndex<'i>) -> Self {
        let hosts = index.set_of(pods.iter().filter_map(|pod| index.position(pod.node.as_ref()?)));
        let mut hosts_by_domain = HashMap::default();
        for host in hosts.positions() {
            if let Some(domain) = index.machines[host].labels.get(key) {
                *hosts_by_domain.entry(domain).or_default() += 1;
            }
        }
        let members =
            hosts_by_domain.keys().flat_map(|domain| index.labels.with_label(key, domain));
        Self { key, nodes: index.set_of(members.copied()), hosts, hosts_by_domain }
    }

    /// The nodes of the domains that still have one of the Pods once a node is drained.
    fn after_drain(&self, node: usize, index: &NodeIndex<'_>) -> Cow<'_, NodeSet> {
        if self.hosts.contains(node)
            && let Some(domain) = index.machines[node].labels.get(self.key)
            && self.hosts_by_domain.get(domain) == Some(&1)
        {
            let emptied = index.set_of(index.labels.with_label(self.key, domain).iter().copied());
            return Cow::Owned(self.nodes.without(&emptied));
        }
        Cow::Borrowed(&self.nodes)
    }
}

/// The domains that one family's Pods must stay out of, and those that they must be in.
#[derive(Default)]
pub(super) struct Neighbours<'i> {
    avoided: Vec<Rc<Domains<'i>>>,
    wanted: Vec<Rc<Domains<'i>>>,
}

impl<'i> Neighbours<'i> {
    /// One for each family, in order.
    pub fn of_all(
        families: &[Family<'i>],
        admission: &Admission,
        pods: &'i Pods,
        index: &NodeIndex<'i>,
    ) -> Vec<Self> {
        let mut all = Vec::new();
        all.resize_with(families.len(), Self::default);
        // Families that have the same term share the work for it.
        let mut repelled: HashMap<&PodTerm, Vec<usize>> = HashMap::default();
        let mut attracted: HashMap<&PodTerm, Vec<usize>> = HashMap::default();
        let mut by_controller = HashMap::default();
        for (position, family) in families.iter().enumerate() {
            for term in &family.sample.anti_affinity {
                repelled.entry(term).or_default().push(position);
            }
            for term in &family.sample.affinity {
                attracted.entry(term).or_default().push(position);
            }
            by_controller.insert(family.pods.first().and_then(|pod| controller_uid(pod)), position);
        }

        let search = Search::new(admission, pods);
        for (term, carriers) in attracted {
            let domains = Rc::new(Domains::of(&search.pods(term), &term.topology_key, index));
            for carrier in carriers {
                all[carrier].wanted.push(domains.clone());
            }
        }
        for (term, carriers) in repelled {
            let selected = search.pods(term);
            let domains = Rc::new(Domains::of(&selected, &term.topology_key, index));
            let mut carrying = Vec::new();
            for carrier in carriers {
                all[carrier].avoided.push(domains.clone());
                carrying.extend(&families[carrier].pods);
            }
            // Anti-affinity works both ways: the Pods that it selects avoid those that have it.
            let domains = Rc::new(Domains::of(&carrying, &term.topology_key, index));
            let controllers: HashSet<_> = selected.iter().map(|pod| controller_uid(pod)).collect();
            for &position in controllers.iter().filter_map(|uid| by_controller.get(uid)) {
                all[position].avoided.push(domains.clone());
            }
        }
        all
    }

    /// The candidates that anti-affinity leaves while a node is drained.
    pub fn apart(&self, mut candidates: NodeSet, node: usize, index: &NodeIndex<'_>) -> NodeSet {
        for domains in &self.avoided {
            candidates = candidates.without(&domains.after_drain(node, index));
        }
        candidates
    }

    /// The candidates that affinity leaves. A wanted Pod on the drained node moves too, and can be
    /// followed anywhere.
    pub fn together(&self, mut candidates: NodeSet, node: usize) -> NodeSet {
        for domains in self.wanted.iter().filter(|domains| !domains.hosts.contains(node)) {
            candidates = candidates.and(&domains.nodes);
        }
        candidates
    }
}

fn controller_uid(pod: &Pod) -> Option<&str> {
    Some(&pod.profile.controller.as_ref()?.uid)
}

/// Finds the Pods that a term selects, in whichever namespaces it names.
struct Search<'a, 'i> {
    namespaces: Vec<&'a str>,
    namespace_labels: LabelIndex,
    pods: &'i Pods,
}

impl<'a, 'i> Search<'a, 'i> {
    fn new(admission: &'a Admission, pods: &'i Pods) -> Self {
        let (namespaces, labels): (Vec<_>, Vec<_>) = admission.namespaces().unzip();
        Self { namespaces, namespace_labels: LabelIndex::new(labels), pods }
    }

    fn pods(&self, term: &PodTerm) -> Vec<&'i Pod> {
        let mut namespaces: Vec<&str> = term.namespaces.iter().map(String::as_str).collect();
        if let Some(selector) = &term.namespace_selector {
            let positions = self.namespace_labels.select(selector);
            namespaces.extend(positions.into_iter().map(|position| self.namespaces[position]));
        }
        let selected = namespaces.iter().flat_map(|name| self.pods.select(name, &term.selector));
        selected.filter(|pod| pod.state.is_active()).collect()
    }
}
