//! What the replacements of a controller's Pods will ask of admission and of the scheduler.
//!
//! There are two witnesses. The template is what the controller will send. A running Pod shows what
//! admission adds to that, and is all there is for a custom controller.

mod places;

use std::sync::Arc;

use foldhash::HashMap;

pub use self::places::{Part, Places};
use super::pods::State;
use super::{Gather, Reads};
use crate::document::Node;
use crate::kubernetes::pod_security::{self, Violation};
use crate::kubernetes::quota::Usage;
use crate::kubernetes::{Object, Placement, PodSpec, PodTerm, Shared, kinds};

pub struct Blueprint {
    pub needs: Arc<Needs>,
    pub places: Places,
}

/// What a pod spec asks for. Many controllers ask for the same.
#[derive(PartialEq, Eq, Hash)]
pub struct Needs {
    /// There is none for `default`, which Kubernetes makes again.
    pub service_account: Option<String>,
    pub priority_class: Option<String>,
    /// Each with whether a field has it. The others come from a field that is left out.
    pub violations: Vec<(Violation, bool)>,
    pub usage: Usage,
    /// A LimitRange filled in some of its amounts.
    pub is_defaulted: bool,

    pub placement: Placement,
    pub affinity: Vec<PodTerm>,
    pub anti_affinity: Vec<PodTerm>,
    pub has_default_scheduler: bool,
    pub may_preempt: bool,
}

/// Both are kept by the controller's uid.
#[derive(Default)]
pub struct Blueprints {
    templates: HashMap<Box<str>, Blueprint>,
    samples: HashMap<Box<str>, Blueprint>,
    needs: Shared<Needs>,
}

impl Blueprints {
    pub(super) fn reads() -> Reads {
        Reads::nothing().kinds([
            kinds::POD,
            kinds::REPLICA_SET,
            kinds::STATEFUL_SET,
            kinds::DAEMON_SET,
            kinds::JOB,
            kinds::REPLICATION_CONTROLLER,
        ])
    }

    pub fn template(&self, controller_uid: &str) -> Option<&Blueprint> {
        self.templates.get(controller_uid)
    }

    /// The first of the controller's Pods that is on a node and has not ended.
    pub fn sample(&self, controller_uid: &str) -> Option<&Blueprint> {
        self.samples.get(controller_uid)
    }

    pub(super) fn gather(&mut self, object: &Object<'_>, gather: &Gather<'_>) {
        if !object.is_stored() || object.is_embedded() || object.is_dormant() {
            return;
        }
        let Some(&pod) = object.pod_specs.first() else { return };
        if !object.is_a(kinds::POD) {
            if let Some(uid) = object.root.text_at("metadata.uid") {
                let template = self.blueprint(object, pod, gather);
                self.templates.insert(uid.into(), template);
            }
        } else if let Some(uid) = object.controller().and_then(|owner| owner.text_at("uid"))
            && !self.samples.contains_key(uid)
            && pod.spec.get("nodeName").is_some()
            && State::of(object).is_active()
        {
            let sample = self.blueprint(object, pod, gather);
            self.samples.insert(uid.into(), sample);
        }
    }

    fn blueprint(
        &mut self,
        object: &Object<'_>,
        pod: PodSpec<'_>,
        gather: &Gather<'_>,
    ) -> Blueprint {
        Blueprint { needs: self.needs.of(Needs::of(object, pod)), places: Places::of(pod, gather) }
    }

    pub(super) fn absorb(&mut self, later: Self) {
        if self.templates.is_empty() && self.samples.is_empty() {
            *self = later;
            return;
        }
        for (uid, mut template) in later.templates {
            self.needs.share(&mut template.needs);
            self.templates.insert(uid, template);
        }
        for (uid, mut sample) in later.samples {
            self.needs.share(&mut sample.needs);
            self.samples.entry(uid).or_insert(sample);
        }
    }
}

impl Needs {
    fn of(object: &Object<'_>, pod: PodSpec<'_>) -> Self {
        let spec = pod.spec;
        let violations = pod_security::violations(pod).into_iter();
        Self {
            service_account: service_account(pod).map(|name| name.text().to_owned()),
            priority_class: spec.text_at("priorityClassName").map(str::to_owned),
            violations: violations.map(|(violation, field)| (violation, field.is_some())).collect(),
            usage: Usage::of(pod),
            is_defaulted: object.annotation("kubernetes.io/limit-ranger").is_some(),
            placement: Placement::of(pod),
            affinity: PodTerm::all_required(spec.at("affinity.podAffinity"), object),
            anti_affinity: PodTerm::all_required(spec.at("affinity.podAntiAffinity"), object),
            has_default_scheduler: matches!(
                spec.text_at("schedulerName"),
                None | Some("default-scheduler")
            ),
            may_preempt: spec.text_at("preemptionPolicy") != Some("Never"),
        }
    }
}

fn service_account(pod: PodSpec<'_>) -> Option<Node<'_>> {
    pod.spec.get("serviceAccountName").filter(|name| !matches!(name.text(), "" | "default"))
}
