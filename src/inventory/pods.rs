//! Every stored Pod, as one small row. The engine folds like Pods only after this has seen them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::document::Node;
use crate::finding::{HeldPod, Source};
use crate::kubernetes::{
    LabelIndex, Labels, NodeAutoscaler, Object, PodSpec, Resources, Selector, Shared,
};

pub struct Pod {
    pub name: Box<str>,
    /// The Node that it is bound to.
    pub node: Option<Arc<str>>,
    pub state: State,
    pub profile: Arc<Profile>,
}

/// What the replicas of a workload mostly have in common.
#[derive(PartialEq, Eq, Hash)]
pub struct Profile {
    pub namespace: Arc<str>,
    pub labels: Labels,
    pub controller: Option<Controller>,
    /// It only mirrors a static Pod.
    pub is_mirror: bool,
    pub has_empty_dir: bool,
    /// The autoscalers that it tells to leave it alone.
    pub vetoes: Box<[NodeAutoscaler]>,
    pub priority: i32,
    pub requests: Resources,
    /// The names of the PersistentVolumeClaims that it mounts.
    pub claims: Box<[Arc<str>]>,
    /// The path of the dump that it is in. It is empty for a live cluster.
    pub dump: Arc<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Pending,
    Ready,
    /// It has started, and is not Ready.
    Unready,
    Terminating,
    Finished,
}

/// The object that a controlling owner reference names.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Controller {
    pub uid: Arc<str>,
    pub kind: ControllerKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ControllerKind {
    /// A Deployment, ReplicaSet, StatefulSet or ReplicationController, which has a `scale`.
    Replicated,
    DaemonSet,
    Job,
    Custom,
}

impl ControllerKind {
    pub fn of(reference: Node<'_>) -> Self {
        match (reference.text_at("apiVersion"), reference.text_at("kind")) {
            (Some("apps/v1"), Some("DaemonSet")) => Self::DaemonSet,
            (Some("apps/v1" | "v1"), _) => Self::Replicated,
            (Some("batch/v1"), _) => Self::Job,
            _ => Self::Custom,
        }
    }
}

impl State {
    pub fn of(pod: &Object<'_>) -> Self {
        let root = pod.root;
        match root.text_at("status.phase") {
            Some("Succeeded" | "Failed") => Self::Finished,
            _ if root.at("metadata.deletionTimestamp").is_some() => Self::Terminating,
            None | Some("Pending") => Self::Pending,
            _ if root.items_at("status.conditions").any(is_ready_condition) => Self::Ready,
            _ => Self::Unready,
        }
    }

    /// Whether the Pod has neither ended nor been told to.
    pub fn is_active(self) -> bool {
        !matches!(self, Self::Terminating | Self::Finished)
    }
}

fn is_ready_condition(condition: Node<'_>) -> bool {
    condition.text_at("type") == Some("Ready") && condition.text_at("status") == Some("True")
}

impl Pod {
    pub fn controller_kind(&self) -> Option<ControllerKind> {
        self.profile.controller.as_ref().map(|controller| controller.kind)
    }

    /// Whether a drain of its node has to evict it. It skips DaemonSets' and static Pods.
    pub fn is_evicted_by_drain(&self) -> bool {
        self.node.is_some()
            && self.state.is_active()
            && !self.profile.is_mirror
            && self.controller_kind() != Some(ControllerKind::DaemonSet)
    }

    /// Whether it is a Job's Pod that still runs, and so will end by itself.
    pub fn is_passing(&self) -> bool {
        self.controller_kind() == Some(ControllerKind::Job) && self.state != State::Finished
    }

    /// Its name and its node's, if it is on one.
    pub fn held(&self) -> Option<HeldPod> {
        Some(HeldPod { node: self.node.clone()?, name: Arc::from(&*self.name) })
    }
}

/// One namespace's rows. Their labels are indexed when they are first searched.
struct Namespace {
    rows: Range<usize>,
    index: OnceLock<LabelIndex>,
}

#[derive(Default)]
pub struct Pods {
    rows: Vec<Pod>,
    namespaces: HashMap<Arc<str>, Namespace>,
    /// Every Pod of the cluster was listed.
    pub is_complete: bool,
    texts: Shared<str>,
    profiles: Shared<Profile>,
}

impl Pods {
    pub fn all(&self) -> &[Pod] {
        &self.rows
    }

    /// The Pods of a namespace that a selector matches.
    pub fn select(&self, namespace: &str, selector: &Selector) -> Vec<&Pod> {
        let Some(namespace) = self.namespaces.get(namespace) else { return Vec::new() };
        let rows = &self.rows[namespace.rows.clone()];
        let index = namespace
            .index
            .get_or_init(|| LabelIndex::new(rows.iter().map(|pod| &pod.profile.labels)));
        index.select(selector).into_iter().map(|position| &rows[position]).collect()
    }

    pub(super) fn gather(&mut self, pod: &Object<'_>, source: &Source) {
        if !pod.is_stored() || pod.is_embedded() {
            return;
        }
        let Some(&spec) = pod.pod_specs.first() else { return };
        let profile = Profile::of(pod, spec, source, &mut self.texts);
        self.rows.push(Pod {
            name: pod.name.unwrap_or_default().into(),
            node: spec.spec.text_at("nodeName").map(|name| self.texts.of(name)),
            state: State::of(pod),
            profile: self.profiles.of(profile),
        });
    }

    pub(super) fn absorb(&mut self, later: Self) {
        if self.rows.is_empty() {
            // A cluster's Pods come in one part, which needs no copy.
            *self = later;
            return;
        }
        for mut pod in later.rows {
            if let Some(node) = &mut pod.node {
                self.texts.share(node);
            }
            self.profiles.share(&mut pod.profile);
            self.rows.push(pod);
        }
    }

    pub(super) fn close(&mut self, is_complete: bool) {
        self.is_complete = is_complete;
        // An API server lists them in nearly this order.
        self.rows.sort_by(|one, other| one.profile.namespace.cmp(&other.profile.namespace));
        let mut start = 0;
        for rows in
            self.rows.chunk_by(|one, other| one.profile.namespace == other.profile.namespace)
        {
            let end = start + rows.len();
            let namespace = Namespace { rows: start..end, index: OnceLock::new() };
            self.namespaces.insert(rows[0].profile.namespace.clone(), namespace);
            start = end;
        }
    }
}

impl Profile {
    fn of(pod: &Object<'_>, spec: PodSpec<'_>, source: &Source, texts: &mut Shared<str>) -> Self {
        let controller = pod.controller().map(|reference| Controller {
            uid: texts.of(reference.text_at("uid").unwrap_or_default()),
            kind: ControllerKind::of(reference),
        });
        let claims =
            spec.volumes().filter_map(|volume| volume.text_at("persistentVolumeClaim.claimName"));
        let vetoes = NodeAutoscaler::ALL.into_iter().filter(|scaler| scaler.veto(pod).is_some());
        let priority = spec.spec.get("priority").and_then(Node::as_int).unwrap_or(0);
        Self {
            namespace: texts.of(pod.namespace.unwrap_or_default()),
            labels: Labels::sharing(pod.root.at("metadata.labels"), texts),
            controller,
            is_mirror: pod.is_mirror(),
            has_empty_dir: spec.volumes().any(|volume| volume.get("emptyDir").is_some()),
            vetoes: vetoes.collect(),
            priority: i32::try_from(priority).unwrap_or(0),
            requests: Resources::requested_by(spec),
            claims: claims.map(|claim| texts.of(claim)).collect(),
            dump: texts.of(source.path.as_str()),
        }
    }
}
