//! What in a pod spec stands in the way of a user namespace.

use crate::document::Node;
use crate::finding::words;
use crate::kubernetes::{Object, PodSpec};
use crate::rules::storage::{self, Claim};

const HIGHEST_MAPPED_ID: i64 = 65535;

/// Capabilities whose usual purpose lies outside the Pod, where a user namespace does not reach.
const HOST_CAPABILITIES: [&str; 21] = [
    "ALL",
    "AUDIT_CONTROL",
    "AUDIT_READ",
    "BLOCK_SUSPEND",
    "BPF",
    "DAC_READ_SEARCH",
    "IPC_LOCK",
    "LINUX_IMMUTABLE",
    "MAC_ADMIN",
    "MAC_OVERRIDE",
    "MKNOD",
    "PERFMON",
    "SYSLOG",
    "SYS_ADMIN",
    "SYS_BOOT",
    "SYS_MODULE",
    "SYS_NICE",
    "SYS_PACCT",
    "SYS_RAWIO",
    "SYS_RESOURCE",
    "SYS_TIME",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// The API server rejects it beside `hostUsers: false`.
    HostNamespace,
    BlockDevice,
    Windows,
    /// Accepted, but the node cannot run it.
    Nfs,
    HighId,
    /// Accepted and runs, but may no longer do what it is there for.
    HostAccess,
}

pub(super) struct Obstacle<'a> {
    pub kind: Kind,
    pub node: Node<'a>,
    /// A noun phrase, such as "hostNetwork" or "the NFS volume `data`".
    pub what: String,
}

/// The obstacles, worst first.
pub(super) fn obstacles(pod: PodSpec<'_>) -> Vec<Obstacle<'_>> {
    let mut found = Vec::new();
    let mut add = |kind, node, what: String| found.push(Obstacle { kind, node, what });
    let is_true = |node: &Node<'_>| node.as_bool() == Some(true);
    let name_of = |node: Node<'_>| words::brief(node.text_at("name").unwrap_or_default()).into_owned();
    for name in ["hostNetwork", "hostPID", "hostIPC"] {
        pod.spec.get(name).filter(is_true).inspect(|&node| add(Kind::HostNamespace, node, name.to_owned()));
    }
    pod.spec
        .at("os.name")
        .filter(|os| os.has_text("windows"))
        .inspect(|&os| add(Kind::Windows, os, "Windows".to_owned()));
    for volume in pod.volumes() {
        let nfs = volume.get("nfs").or_else(|| volume.at("csi.driver").filter(|driver| storage::is_nfs(driver.text())));
        nfs.inspect(|&nfs| add(Kind::Nfs, nfs, format!("the NFS volume `{}`", name_of(volume))));
        volume
            .get("hostPath")
            .inspect(|&path| add(Kind::HostAccess, path, format!("the hostPath volume `{}`", name_of(volume))));
    }
    for container in pod.containers() {
        if let Some(devices) = container.get("volumeDevices").filter(|devices| devices.items().next().is_some()) {
            add(Kind::BlockDevice, devices, format!("volumeDevices in container `{}`", name_of(container)));
        }
    }
    for owner in std::iter::once(pod.spec).chain(pod.containers()) {
        let Some(security) = owner.get("securityContext") else { continue };
        for field in ["runAsUser", "runAsGroup", "fsGroup", "supplementalGroups[]"] {
            for id in
                security.select(field).into_iter().filter(|id| id.as_int().is_some_and(|id| id > HIGHEST_MAPPED_ID))
            {
                add(Kind::HighId, id, format!("{} {}", field.trim_end_matches("[]"), id.text()));
            }
        }
        if let Some(privileged) = security.get("privileged").filter(is_true) {
            add(Kind::HostAccess, privileged, format!("the privileged container `{}`", name_of(owner)));
        }
        for capability in security.items_at("capabilities.add") {
            if HOST_CAPABILITIES.contains(&capability.text().to_uppercase().trim_start_matches("CAP_")) {
                add(Kind::HostAccess, capability, format!("the capability {}", capability.text()));
            }
        }
    }
    found.sort_by_key(|obstacle| obstacle.kind);
    found
}

/// The claims that a workload mounts, which may turn out to be backed by NFS.
pub(super) fn claims<'a>(object: &Object<'a>, pod: PodSpec<'a>) -> Vec<(Node<'a>, Claim)> {
    let of_volume = |volume: Node<'a>| match (
        volume.at("persistentVolumeClaim.claimName"),
        volume.at("ephemeral.volumeClaimTemplate"),
    ) {
        (Some(name), _) => Some((name, Claim::named(name.text(), object.namespace))),
        (_, template) => Some((template?.at("spec.storageClassName")?, Claim::of(template?, object.namespace))),
    };
    let templates = object.root.items_at("spec.volumeClaimTemplates");
    let of_template =
        |template: Node<'a>| Some((template.at("spec.storageClassName")?, Claim::of(template, object.namespace)));
    pod.volumes().filter_map(of_volume).chain(templates.filter_map(of_template)).collect()
}
