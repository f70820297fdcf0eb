//! Pod-level resources that the API server rejects even where their gate is on.

use super::Memo;
use super::diagnostics::rejected;
use crate::document::Node;
use crate::finding::words;
use crate::kubernetes::{PodSpec, quantity};
use crate::rules::contract::Check;

/// One of the two mappings in `resources`.
#[derive(Clone, Copy)]
enum Section {
    Limits,
    Requests,
}

/// Checks the `resources` of a pod spec.
pub(super) fn check(pod: PodSpec<'_>, resources: Node<'_>, check: &mut Check<'_, Memo>) {
    if pod.spec.text_at("os.name") == Some("windows") {
        let diagnostic = rejected("a Windows Pod cannot have pod-level resources");
        check.report(resources, diagnostic.help("Set them on each container."));
        return;
    }
    for section in [Section::Limits, Section::Requests] {
        for (key, amount) in resources.entries_at(section.key()) {
            let name = key.text();
            if !is_allowed(name) {
                let message = format!("pod-level resources cannot name {}", words::brief(name));
                let help =
                    "Only cpu, memory and hugepages are allowed here. Move it to a container.";
                check.report(key, rejected(message).help(help));
            } else if let Some(own) = quantity::parse(amount.text())
                && let Some(minimum) = section.minimum(pod, name)
                && own < minimum
            {
                let floor = section.minimum_name();
                let message = format!("the Pod's {name} in `{}` is below {floor}", section.key());
                let help = "Raise the Pod's value, or lower the containers'.";
                check.report(amount, rejected(message).help(help));
            }
        }
    }
}

fn is_allowed(resource: &str) -> bool {
    matches!(resource, "cpu" | "memory") || resource.starts_with("hugepages-")
}

impl Section {
    fn key(self) -> &'static str {
        match self {
            Self::Limits => "limits",
            Self::Requests => "requests",
        }
    }

    /// The least of a resource that the Pod may have, given what its containers have.
    fn minimum(self, pod: PodSpec<'_>, resource: &str) -> Option<i128> {
        let containers = pod.ordinary_containers();
        let amounts = containers.filter_map(|container| self.amount(container, resource));
        match self {
            Self::Limits => amounts.max(),
            Self::Requests => Some(amounts.fold(0, i128::saturating_add)),
        }
    }

    /// What a message calls that minimum.
    fn minimum_name(self) -> &'static str {
        match self {
            Self::Limits => "a container's limit",
            Self::Requests => "the sum of the containers' requests",
        }
    }

    fn amount(self, container: Node<'_>, resource: &str) -> Option<i128> {
        let amount = container.get("resources")?.get(self.key())?.get(resource)?;
        quantity::parse(amount.text())
    }
}
