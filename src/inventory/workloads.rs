//! How many Pods each workload is meant to have, and the autoscalers that change that.

use std::sync::Arc;

use foldhash::HashMap;

use super::pods::ControllerKind;
use super::{Gather, Reads};
use crate::document::Node;
use crate::finding::{Site, Subject};
use crate::kubernetes::{GroupKind, Labels, Object, Origin, Shared, kinds};

const ARGO_ROLLOUT: GroupKind = GroupKind::new("argoproj.io", "Rollout");
const KEDA_SCALED_OBJECT: GroupKind = GroupKind::new("keda.sh", "ScaledObject");

/// Annotations of a Job that runs once during a deployment, and is usually deleted after it.
const HOOK_ANNOTATIONS: [&str; 2] = ["helm.sh/hook", "argocd.argoproj.io/hook"];

pub struct Workload {
    pub subject: Arc<Subject>,
    pub kind: ControllerKind,
    /// There is none for a placeholder.
    pub replicas: Option<u64>,
    /// Those of its Pod template.
    pub labels: Labels,
}

/// A HorizontalPodAutoscaler, or a KEDA object that stands for one.
pub struct Autoscaler {
    /// Its lower bound.
    pub site: Site,
    /// The fewest replicas that it leaves while any runs. There is none for a placeholder.
    pub floor: Option<u64>,
    pub target_kind: String,
    pub target_name: String,
}

#[derive(Default)]
pub struct Workloads {
    pub manifests: Vec<Workload>,
    /// The stored workloads that have a scale, by uid.
    stored: HashMap<String, Workload>,
    /// The uid of each stored ReplicaSet's Deployment.
    deployments: HashMap<String, String>,
    pub autoscalers: Vec<Autoscaler>,
    texts: Shared<str>,
}

impl Workload {
    pub(super) fn is_owned_replica_set(&self) -> bool {
        self.subject.object.kind.as_deref() == Some("ReplicaSet")
            && self.subject.stored.as_ref().is_some_and(|stored| stored.owner.is_some())
    }

    /// Its `replicas`, to name it as a related object.
    pub fn site(&self) -> Site {
        Site::of_object(self.subject.clone(), "spec.replicas")
    }
}

impl Workloads {
    pub(super) fn reads() -> Reads {
        Reads::nothing()
            .kinds([
                kinds::DEPLOYMENT,
                kinds::STATEFUL_SET,
                kinds::REPLICA_SET,
                kinds::REPLICATION_CONTROLLER,
                kinds::HORIZONTAL_POD_AUTOSCALER,
            ])
            .kinds_in_files([kinds::DAEMON_SET, kinds::JOB, kinds::CRON_JOB])
            .kinds_in_files([ARGO_ROLLOUT, KEDA_SCALED_OBJECT])
    }

    /// The workload whose scale counts for the Pods of a controller.
    pub fn scaled_by(&self, controller_uid: &str) -> Option<&Workload> {
        let uid = self.deployments.get(controller_uid).map_or(controller_uid, String::as_str);
        self.stored.get(uid)
    }

    pub(super) fn gather(&mut self, object: &Object<'_>, gather: &Gather<'_>) {
        if object.origin == Origin::Release || object.is_embedded() {
            return;
        }
        if object.is_a(kinds::HORIZONTAL_POD_AUTOSCALER) || object.is_a(KEDA_SCALED_OBJECT) {
            self.autoscalers.extend(autoscaler(object, gather));
            return;
        }
        let kind = match object.kind {
            "DaemonSet" => ControllerKind::DaemonSet,
            "Job" | "CronJob" => ControllerKind::Job,
            _ => ControllerKind::Replicated,
        };
        if !object.is_stored() {
            let is_hook = HOOK_ANNOTATIONS.iter().any(|key| object.annotation(key).is_some());
            if !object.is_partial() && !is_hook {
                self.manifests.push(workload(object, kind, gather, &mut self.texts));
            }
        } else if kind == ControllerKind::Replicated {
            self.gather_stored(object, gather);
        }
    }

    fn gather_stored(&mut self, object: &Object<'_>, gather: &Gather<'_>) {
        let Some(uid) = object.root.text_at("metadata.uid") else { return };
        if let Some(owner) = object.controller()
            && owner.text_at("kind") == Some("Deployment")
            && let Some(deployment) = owner.text_at("uid")
        {
            self.deployments.insert(uid.to_owned(), deployment.to_owned());
        } else {
            let workload = workload(object, ControllerKind::Replicated, gather, &mut self.texts);
            self.stored.insert(uid.to_owned(), workload);
        }
    }

    pub(super) fn absorb(&mut self, later: Self) {
        self.manifests.extend(later.manifests);
        self.stored.extend(later.stored);
        self.deployments.extend(later.deployments);
        self.autoscalers.extend(later.autoscalers);
    }
}

fn workload(
    object: &Object<'_>,
    kind: ControllerKind,
    gather: &Gather<'_>,
    texts: &mut Shared<str>,
) -> Workload {
    let metadata = object.pod_specs.first().and_then(|pod| pod.metadata());
    Workload {
        subject: gather.sourced.subject(),
        kind,
        replicas: count_or_one(object.root.at("spec.replicas")),
        labels: Labels::sharing(metadata.and_then(|metadata| metadata.get("labels")), texts),
    }
}

fn autoscaler(object: &Object<'_>, gather: &Gather<'_>) -> Option<Autoscaler> {
    let spec = object.root.get("spec")?;
    let target = spec.get("scaleTargetRef")?;
    let floor = spec.get("minReplicas").or(spec.get("minReplicaCount"));
    Some(Autoscaler {
        floor: count_or_one(floor).map(|floor| floor.max(1)),
        target_kind: target.text_at("kind").unwrap_or("Deployment").to_owned(),
        target_name: target.text_at("name")?.to_owned(),
        site: gather.site(floor.unwrap_or(spec)),
    })
}

/// A number of replicas, which is 1 where it is left out.
fn count_or_one(field: Option<Node<'_>>) -> Option<u64> {
    let Some(field) = field else { return Some(1) };
    u32::try_from(field.as_int()?).ok().map(u64::from)
}
