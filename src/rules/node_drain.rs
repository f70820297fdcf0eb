//! Finds Pods that a drain loses or waits on.

use std::sync::Arc;

use foldhash::HashMap;

use super::contract::{Check, Finish, Reads, Rule, RuleInfo, Section};
use crate::document::Node;
use crate::finding::{Diagnostic, DrainEffect, HeldPod, RuleId, Severity, Site, words};
use crate::inventory::pods::{ControllerKind, Pod};
use crate::kubernetes::{Image, Machine, NodeAutoscaler, NodeOperator, Object, PodSpec, kinds};

const INFO: RuleInfo = RuleInfo {
    id: RuleId("node-drain"),
    page: include_str!("../../rules/node-drain.md"),
    worst: Severity::Warning,
    relates_objects: true,
};

/// The finalizers that Kubernetes itself puts on Pods and takes off again.
const OWN_FINALIZERS: [&str; 3] =
    ["batch.kubernetes.io/job-tracking", "foregroundDeletion", "orphan"];

pub struct NodeDrain;

pub enum Memo {
    /// A Pod's annotation that holds an autoscaler off. It stands for the Pods like it.
    Veto(NodeAutoscaler, Site),
    /// The Cluster Autoscaler runs here.
    ClusterAutoscaler,
}

impl Rule for NodeDrain {
    type Memo = Memo;

    fn info(&self) -> &RuleInfo {
        &INFO
    }

    fn reads(&self) -> Reads {
        Reads::nothing()
            .kinds([kinds::POD, kinds::NODE])
            .inventory(Section::Pods)
            .inventory(Section::Nodes)
    }

    fn check(&self, object: &Object<'_>, check: &mut Check<'_, Memo>) {
        if !object.is_stored() || object.is_embedded() {
            return;
        }
        if let Some(&pod) = object.pod_specs.first() {
            check_pod(object, pod, check);
        } else if let Some(veto) = NodeAutoscaler::Karpenter.veto(object)
            && Machine::of(object).is_some_and(|machine| machine.is_from_karpenter())
        {
            check.report(veto, node_kept_from_karpenter());
        }
    }

    fn finish(&self, memos: Vec<Memo>, finish: &mut Finish<'_>) {
        if memos.is_empty() {
            return;
        }
        let has_cluster_autoscaler =
            memos.iter().any(|memo| matches!(memo, Memo::ClusterAutoscaler));
        let mut vetoes = vetoes_in_force(finish);
        for memo in memos {
            let Memo::Veto(autoscaler, site) = memo else { continue };
            let subject = &site.subject;
            let family = match subject.stored.as_ref().and_then(|stored| stored.owner.as_ref()) {
                Some(owner) => Family::Controlled(owner.uid.as_str().into()),
                None => Family::Alone {
                    namespace: subject.object.namespace.as_deref().unwrap_or_default().into(),
                    name: subject.object.name.as_deref().unwrap_or_default().into(),
                },
            };
            if let Some(pods) = vetoes.remove(&(autoscaler, family)) {
                finish.report(site, vetoed(autoscaler, pods));
            } else if autoscaler == NodeAutoscaler::ClusterAutoscaler && has_cluster_autoscaler {
                finish.report(site, never_scaled_down());
            }
        }
    }
}

fn check_pod(object: &Object<'_>, pod: PodSpec<'_>, check: &mut Check<'_, Memo>) {
    let Some(node) = pod.spec.text_at("nodeName") else { return };
    let controller = object.controller().map(ControllerKind::of);
    if object.is_mirror() || controller == Some(ControllerKind::DaemonSet) {
        return;
    }
    let mut faults = Vec::new();
    // A drain deletes a finished Pod too, and waits until it is gone.
    for finalizer in object.root.items_at("metadata.finalizers") {
        if !OWN_FINALIZERS.contains(&finalizer.text()) {
            faults.push((finalizer, DrainEffect::Stops, held_by_finalizer(finalizer.text())));
        }
    }
    if !object.is_dormant() {
        if controller.is_none() && object.root.at("metadata.deletionTimestamp").is_none() {
            faults.push((object.headline(), DrainEffect::NeedsForce, has_no_controller()));
        }
        let scratch: Vec<Node<'_>> =
            pod.volumes().filter(|volume| volume.get("emptyDir").is_some()).collect();
        if let Some(&first) = scratch.first() {
            faults.push((first, DrainEffect::DiscardsData, has_empty_dirs(&scratch)));
        }
        keep_autoscaling(object, pod, check);
    }
    for (at, effect, diagnostic) in faults {
        let held = HeldPod { node: node.into(), name: object.name.unwrap_or_default().into() };
        check.report(at, diagnostic.holds(effect, vec![held]));
    }
}

fn keep_autoscaling(object: &Object<'_>, pod: PodSpec<'_>, check: &mut Check<'_, Memo>) {
    for autoscaler in NodeAutoscaler::ALL {
        if let Some(veto) = autoscaler.veto(object) {
            check.keep(Memo::Veto(autoscaler, check.site(veto)));
        }
    }
    let mut images = pod.containers().filter_map(|container| container.text_at("image"));
    if images.any(|image| Image::parse(image).name() == "cluster-autoscaler") {
        check.keep(Memo::ClusterAutoscaler);
    }
}

/// The Pods that one memo stands for.
#[derive(PartialEq, Eq, Hash)]
enum Family {
    /// Those of the controller with this uid.
    Controlled(Arc<str>),
    Alone {
        namespace: Arc<str>,
        name: Arc<str>,
    },
}

impl Family {
    fn of(pod: &Pod) -> Self {
        match &pod.profile.controller {
            Some(controller) => Self::Controlled(controller.uid.clone()),
            None => Self::Alone {
                namespace: pod.profile.namespace.clone(),
                name: Arc::from(&*pod.name),
            },
        }
    }
}

/// The autoscaler whose annotation keeps a node from being replaced in an upgrade.
fn replaced_by(machine: &Machine) -> Option<NodeAutoscaler> {
    if machine.is_from_karpenter() {
        return Some(NodeAutoscaler::Karpenter);
    }
    let is_autopilot = machine.operator() == Some(NodeOperator::Autopilot);
    is_autopilot.then_some(NodeAutoscaler::ClusterAutoscaler)
}

/// The Pods that hold off the autoscaler which replaces their node.
fn vetoes_in_force(finish: &Finish<'_>) -> HashMap<(NodeAutoscaler, Family), Vec<HeldPod>> {
    let machines = finish.machines().iter();
    let autoscalers: HashMap<&str, NodeAutoscaler> =
        machines.filter_map(|machine| Some((&*machine.name, replaced_by(machine)?))).collect();
    let mut vetoes: HashMap<_, Vec<HeldPod>> = HashMap::default();
    for pod in finish.pods().all() {
        if !pod.profile.vetoes.is_empty()
            && pod.is_evicted_by_drain()
            && let Some(held) = pod.held()
            && let Some(&autoscaler) = autoscalers.get(&*held.node)
            && pod.profile.vetoes.contains(&autoscaler)
        {
            vetoes.entry((autoscaler, Family::of(pod))).or_default().push(held);
        }
    }
    vetoes
}

fn has_no_controller() -> Diagnostic {
    let help = "Run it from a Deployment, StatefulSet or Job, or delete it before the drain. \
                `kubectl drain` refuses it without `--force`.";
    Diagnostic::warning("has no controller, so a drain deletes it for good")
        .label("nothing would recreate it")
        .help(help)
}

fn held_by_finalizer(name: &str) -> Diagnostic {
    let message = format!("a drain waits until the finalizer `{}` is removed", words::brief(name));
    let help = "Check that the controller behind the finalizer runs, and can run on another node. \
                If it was uninstalled, remove the finalizer from the Pods and their template.";
    Diagnostic::warning(message).label("keeps the Pod Terminating").help(help)
}

fn has_empty_dirs(volumes: &[Node<'_>]) -> Diagnostic {
    let names = volumes
        .iter()
        .map(|volume| format!("`{}`", words::brief(volume.text_at("name").unwrap_or_default())));
    let help = "`kubectl drain` refuses the Pod without `--delete-emptydir-data`. Move what must \
                last to a PersistentVolumeClaim.";
    Diagnostic::info(format!("a drain discards the files in emptyDir {}", words::list(names, 3)))
        .label("kept on the node")
        .help(help)
}

fn vetoed(autoscaler: NodeAutoscaler, pods: Vec<HeldPod>) -> Diagnostic {
    let (message, help) = match autoscaler {
        NodeAutoscaler::Karpenter => (
            "do-not-disrupt keeps Karpenter from replacing its node",
            "Remove the annotation for the upgrade, or give the NodePool a \
             `terminationGracePeriod`, after which Karpenter deletes the Pod anyway.",
        ),
        NodeAutoscaler::ClusterAutoscaler => (
            "safe-to-evict keeps GKE Autopilot from upgrading its node for up to 7 days",
            "Remove the annotation for the upgrade, or allow for the wait.",
        ),
    };
    Diagnostic::warning(message)
        .label("the node stays on its old version")
        .help(help)
        .holds(DrainEffect::Stops, pods)
}

/// The Cluster Autoscaler removes only idle nodes, so it has no part in most upgrades.
fn never_scaled_down() -> Diagnostic {
    let help = "If you leave old nodes for the autoscaler to remove, drain this one yourself. \
                `kubectl drain` ignores the annotation.";
    Diagnostic::info("safe-to-evict keeps the Cluster Autoscaler from removing its node")
        .label("the node is never scaled down")
        .help(help)
}

fn node_kept_from_karpenter() -> Diagnostic {
    Diagnostic::warning("do-not-disrupt keeps Karpenter from replacing this node")
        .label("the node stays on its old version")
        .help("Remove the annotation for the upgrade, or delete the Node yourself.")
}
