//! Finds what is wrong with a cluster before its upgrade starts: Nodes that are not Ready, a serving
//! certificate near its end, and Helm releases that are stuck.

use std::path::Path;

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use super::contract::{Check, Finish, Reads, Rule, RuleInfo, Section};
use crate::document::Node;
use crate::finding::{Diagnostic, DrainEffect, HeldPod, RuleId, Severity, Site, Subject, words};
use crate::inventory::pods::{ControllerKind, Pod};
use crate::inventory::{PendingRelease, VitalSign};
use crate::kubernetes::certificate::{Expiry, Validity};
use crate::kubernetes::pool::is_control_plane;
use crate::kubernetes::{Manager, ManagerKind, Object, kinds};

const INFO: RuleInfo = RuleInfo {
    id: RuleId("cluster-health"),
    page: include_str!("../../rules/cluster-health.md"),
    worst: Severity::Error,
    relates_objects: false,
};

/// Helm waits five minutes by default, so an operation of this age has lost its client.
const STUCK_AFTER: SignedDuration = SignedDuration::from_hours(1);

/// The taints that an autoscaler puts on a Node that it is removing.
const REMOVAL_TAINTS: [&str; 2] = ["ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted"];

pub struct ClusterHealth;

/// A Node whose kubelet has stopped reporting.
pub struct SilentNode {
    name: String,
    site: Site,
    diagnostic: Diagnostic,
}

impl Rule for ClusterHealth {
    type Memo = SilentNode;

    fn info(&self) -> &RuleInfo {
        &INFO
    }

    fn reads(&self) -> Reads {
        Reads::nothing()
            .kinds([kinds::NODE])
            .inventory(Section::VitalSigns)
            .inventory(Section::Pods)
    }

    fn check(&self, node: &Object<'_>, check: &mut Check<'_, SilentNode>) {
        let Some(ready) = node.condition("Ready") else { return };
        let Some(status) = ready.get("status") else { return };
        if is_being_removed(node) {
            return;
        }
        match status.text() {
            "False" => check.report(status, unready_node(node, ready)),
            "Unknown" => check.keep(SilentNode {
                name: node.name.unwrap_or_default().to_owned(),
                site: check.site(status),
                diagnostic: unready_node(node, ready),
            }),
            _ => {}
        }
    }

    fn finish(&self, silent_nodes: Vec<SilentNode>, finish: &mut Finish<'_>) {
        if !silent_nodes.is_empty() {
            report_silent_nodes(silent_nodes, finish);
        }
        let now = Timestamp::now();
        for sign in finish.vital_signs() {
            match sign {
                VitalSign::ServingCertificate(validity) => {
                    if let Some(diagnostic) = ending_certificate(*validity, now) {
                        finish.report_on_cluster("certificate".to_owned(), diagnostic);
                    }
                }
                VitalSign::PendingRelease(release) => pending_release(release, now, finish),
            }
        }
    }
}

fn is_being_removed(node: &Object<'_>) -> bool {
    let taints = node.root.select("spec.taints[].key");
    node.root.at("metadata.deletionTimestamp").is_some()
        || taints.iter().any(|key| REMOVAL_TAINTS.contains(&key.text()))
}

fn unready_node(node: &Object<'_>, ready: Node<'_>) -> Diagnostic {
    let mut diagnostic = if is_control_plane(node) {
        Diagnostic::error("this control plane node is not Ready").help(
            "Repair it, or remove it from the cluster and from etcd, before the upgrade. kubeadm \
             refuses to start, and restarting another member may cost etcd its quorum.",
        )
    } else {
        Diagnostic::warning("this node is not Ready").help(
            "Repair it, or delete it if the machine is gone. It takes no evicted Pods, and counts \
             against the number of nodes that an upgrade may have down.",
        )
    };
    if let Some(reason) = ready.text_at("message").or(ready.text_at("reason")) {
        diagnostic = diagnostic.note(format!("Its condition says: {}", words::brief(reason)));
    }
    diagnostic.label("not Ready")
}

/// Only a kubelet can confirm that a Pod has ended, and a drain waits for that.
fn report_silent_nodes(nodes: Vec<SilentNode>, finish: &mut Finish<'_>) {
    let mut stranded: HashMap<String, Vec<HeldPod>> =
        nodes.iter().map(|node| (node.name.clone(), Vec::new())).collect();
    let deleted = finish.pods().all().iter().filter(|pod| {
        !pod.profile.is_mirror && pod.controller_kind() != Some(ControllerKind::DaemonSet)
    });
    for pod in deleted.filter_map(Pod::held) {
        if let Some(pods) = stranded.get_mut(&*pod.node) {
            pods.push(pod);
        }
    }
    for SilentNode { name, site, mut diagnostic } in nodes {
        if let Some(pods) = stranded.remove(&name)
            && !pods.is_empty()
        {
            diagnostic = diagnostic
                .note("Its kubelet has stopped reporting, so a drain waits in vain for its Pods.")
                .holds(DrainEffect::Stops, pods);
        }
        finish.report(site, diagnostic);
    }
}

fn ending_certificate(validity: Validity, now: Timestamp) -> Option<Diagnostic> {
    let day = validity.last_day();
    let diagnostic = match validity.expiry(now) {
        Expiry::Distant => return None,
        Expiry::Near => {
            Diagnostic::warning(format!("the API server's certificate expires on {day}"))
        }
        Expiry::Past => Diagnostic::error(format!("the API server's certificate expired on {day}")),
    };
    let help = "Renew it, or finish the upgrade before it ends. With kubeadm, an upgrade renews it, \
                as does `sudo kubeadm certs renew all` and a restart of the control plane's Pods.";
    let note = "Where a load balancer ends TLS in front of the server, this is its certificate.";
    Some(diagnostic.help(help).note(note).detail("expires", validity.end.to_string()))
}

fn pending_release(release: &PendingRelease, now: Timestamp, finish: &mut Finish<'_>) {
    let PendingRelease { namespace, name, status, .. } = release;
    if release.since.is_some_and(|since| now.duration_since(since) < STUCK_AFTER) {
        finish.note(&format!(
            "Helm release {namespace}/{name} is {status}; Helm will not upgrade it until that is \
             resolved."
        ));
        return;
    }
    let source = release.source.clone();
    let revision = release.fallback_revision.to_string();
    let context = source.context.as_deref().unwrap_or_default();
    let mut command = vec!["helm", "rollback", name, &revision, "-n", namespace];
    command.extend(["--kube-context", context]);
    if let Some(file) = source.kubeconfig.as_deref().and_then(Path::to_str) {
        command.extend(["--kubeconfig", file]);
    }
    let message = format!("Helm release {namespace}/{name} is stuck in {}", words::brief(status));
    let help = format!(
        "Helm refuses to upgrade it, so no fix can reach it. If nothing is working on it, run `{}`.",
        shell_words::join(command)
    );
    let manager = Manager { kind: ManagerKind::HelmRelease, name: format!("{namespace}/{name}") };
    let subject = Subject {
        object: release.record.clone(),
        source,
        manager: Some(manager),
        ..Subject::default()
    };
    let diagnostic = Diagnostic::warning(message).help(help);
    finish.report_on(subject, "metadata.labels.status".to_owned(), diagnostic);
}
