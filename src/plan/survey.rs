//! What the inventory knows about one cluster, arranged for a plan's steps.

use std::collections::{BTreeMap, BTreeSet};

use crate::finding::Cluster;
use crate::inventory::Inventory;
use crate::inventory::platform::{ApiServerPod, EtcdPod, Manifests};
use crate::inventory::pods::{ControllerKind, Pod, Pods, State};
use crate::kubernetes::pool::Pool;
use crate::kubernetes::{Machine, Platform};

pub(super) struct Survey<'i> {
    platforms: &'i BTreeSet<Platform>,
    pub machines: &'i [Machine],
    pub has_karpenter: bool,
    pub control_plane: BTreeSet<&'i str>,
    pub pools: BTreeSet<&'i str>,
    pub etcd: BTreeSet<&'i EtcdPod>,
    pub api_servers: BTreeSet<&'i ApiServerPod>,
    pub manifests: BTreeSet<&'i Manifests>,
    pub unappliable: &'i BTreeSet<String>,
    pub pool_of: &'i BTreeMap<String, Pool>,
    pub pods: &'i Pods,
}

impl<'i> Survey<'i> {
    /// Without a live cluster, `cluster` is the files too: they may be a dump of one.
    pub fn new(cluster: &'i Inventory, files: &'i Inventory) -> Self {
        let signs = &cluster.platform;
        Self {
            platforms: &signs.platforms,
            machines: &cluster.nodes.machines,
            has_karpenter: signs.has_karpenter || files.platform.has_karpenter,
            control_plane: signs.control_plane.iter().map(String::as_str).collect(),
            pools: signs.pools.iter().map(String::as_str).collect(),
            etcd: signs.etcd.iter().collect(),
            api_servers: signs.api_servers.iter().collect(),
            manifests: files.platform.manifests.iter().collect(),
            unappliable: &files.platform.unappliable,
            pool_of: &signs.pool_of,
            pods: &cluster.pods,
        }
    }

    /// The Pods that `kubectl drain` takes only with `--delete-emptydir-data`.
    pub fn pods_with_empty_dirs(&self) -> impl Iterator<Item = &'i Pod> {
        self.pods.all().iter().filter(|pod| {
            pod.profile.has_empty_dir
                && pod.node.is_some()
                && pod.state != State::Finished
                && !pod.profile.is_mirror
                && pod.controller_kind() != Some(ControllerKind::DaemonSet)
        })
    }

    pub fn workers(&self) -> BTreeSet<&'i str> {
        let names = self.machines.iter().map(|machine| machine.name.as_str());
        names.filter(|name| !self.control_plane.contains(name)).collect()
    }

    /// Gives nothing where the signs disagree, since the wrong steps are worse than general ones.
    pub fn platform(&self, cluster: Option<&Cluster>) -> Option<Platform> {
        // kubeadm can install a provider's build, and then the control plane's Pods show.
        if self.platforms.contains(&Platform::Kubeadm) && !self.api_servers.is_empty() {
            return Some(Platform::Kubeadm);
        }
        if let Some(cluster) = cluster
            && let Some(version) = &cluster.version
            && let Some(platform) =
                Platform::of_server(version, cluster.server.as_deref().unwrap_or_default())
        {
            return Some(platform);
        }
        if self.platforms.len() == 1 { self.platforms.first().copied() } else { None }
    }
}
