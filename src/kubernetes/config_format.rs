//! Configuration files that have no `kind`, recognised by file name and shape.

use super::kubelet;
use crate::document::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConfigFormat {
    /// A Chart.yaml, or the requirements.yaml of a Helm 2 chart.
    Chart,
    /// A kustomization that leaves out its optional `apiVersion` or `kind`.
    Kustomization,
    Helmfile,
    /// The config.yaml of k3s or RKE2.
    K3s,
    Talos,
    Kubespray,
    /// An environment file or a systemd unit of the kubelet, as one string.
    KubeletFlags,
    /// A playbook, or a file of tasks.
    Ansible,
    /// A chart's values.
    Values,
    /// One resource of Terraform or OpenTofu. The object's kind is the resource's type.
    Terraform,
}

impl ConfigFormat {
    pub fn recognise(file_name: &str, root: Node<'_>) -> Option<Self> {
        let has = |key| root.get(key).is_some();
        let mut keys = root.entries().map(|(key, _)| key.text());
        if !root.is_mapping() || file_name.contains("values") {
            None
        } else if (file_name == "Chart.yaml" && has("name"))
            || (file_name == "requirements.yaml"
                && root.items_at("dependencies").any(|chart| chart.get("repository").is_some()))
        {
            Some(Self::Chart)
        } else if is_kustomization_name(file_name) {
            Some(Self::Kustomization)
        } else if is_helmfile(root) {
            Some(Self::Helmfile)
        } else if has("kube_proxy_mode")
            || (file_name.starts_with("k8s-cluster.") && has("kube_network_plugin"))
            || root.entries().any(|(key, _)| kubelet::is_kubespray_variable(key.text()))
        {
            Some(Self::Kubespray)
        } else if is_talos(root) {
            Some(Self::Talos)
        } else {
            keys.any(is_k3s_key).then_some(Self::K3s)
        }
    }

    /// Whether the name alone makes a file one of the forms.
    pub fn is_named(file_name: &str) -> bool {
        file_name == "Chart.yaml" || is_kustomization_name(file_name)
    }

    /// Whether this top-level key alone makes a document one of the forms.
    pub fn is_marked_by(key: &str) -> bool {
        key == "kube_proxy_mode" || is_k3s_key(key) || kubelet::is_kubespray_variable(key)
    }

    /// Whether `--fix` can edit it, which takes a mapping in YAML or JSON.
    pub fn is_editable(self) -> bool {
        !matches!(self, Self::KubeletFlags | Self::Ansible | Self::Terraform)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Chart => "chart",
            Self::Kustomization => "kustomization",
            Self::Helmfile => "helmfile",
            Self::K3s => "k3s or RKE2 configuration",
            Self::Talos => "Talos machine configuration",
            Self::Kubespray => "Kubespray variables",
            Self::KubeletFlags => "kubelet flags",
            Self::Ansible => "Ansible tasks",
            Self::Values => "chart values",
            Self::Terraform => "Terraform resource",
        }
    }
}

pub const KUSTOMIZATION_NAMES: [&str; 3] =
    ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn is_kustomization_name(file_name: &str) -> bool {
    KUSTOMIZATION_NAMES.contains(&file_name)
}

/// Whether kustomize would download an entry of `resources`, or of another list of paths.
pub fn is_remote_reference(entry: &str) -> bool {
    entry.contains("://")
        || ["git@", "git::", "github.com"].iter().any(|start| entry.starts_with(start))
}

/// A helmfile may have any name, since another one can include it.
fn is_helmfile(root: Node<'_>) -> bool {
    root.items_at("releases").any(|release| {
        release.get("name").is_some()
            && (release.text_at("chart").is_some() || release.get("inherit").is_some())
    })
}

/// A whole machine configuration, or a patch to the parts of one that configure Kubernetes.
fn is_talos(root: Node<'_>) -> bool {
    let sections = [
        "cluster.proxy",
        "cluster.apiServer",
        "cluster.controllerManager",
        "cluster.scheduler",
        "machine.kubelet",
    ];
    root.entries().all(|(key, _)| {
        matches!(key.text(), "version" | "debug" | "persist" | "machine" | "cluster")
    }) && sections.iter().any(|section| root.at(section).is_some_and(Node::is_mapping))
}

fn is_k3s_key(key: &str) -> bool {
    key.starts_with("kube") && key.trim_end_matches('+').ends_with("-arg")
}
