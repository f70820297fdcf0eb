//! Settings outside any Ingress: the controller's ConfigMap, and kustomizations that add annotations.

use super::protection;
use crate::document::Node;
use crate::finding::Facts;
use crate::kubernetes::component::parse_bool;
use crate::source::Entry;

/// The keys of the controller's ConfigMap that stand in front of every Ingress.
const GUARDS: [&str; 13] = [
    "global-auth-url",
    "whitelist-source-range",
    "allowlist-source-range",
    "denylist-source-range",
    "block-cidrs",
    "block-user-agents",
    "block-referers",
    "enable-modsecurity",
    "enable-owasp-modsecurity-crs",
    "modsecurity-snippet",
    "http-snippet",
    "server-snippet",
    "location-snippet",
];

/// Where Flux, k3s and Argo CD keep a chart's values, as a mapping or as text.
const VALUES: [&str; 6] = [
    "spec.values",
    "spec.valuesContent",
    "spec.source.helm.values",
    "spec.source.helm.valuesObject",
    "spec.sources[].helm.values",
    "spec.sources[].helm.valuesObject",
];

struct Config {
    owner: String,
    guards: Vec<&'static str>,
    /// Its name or its place shows that it is the controller's.
    is_evident: bool,
    ssl_redirect: Option<bool>,
}

/// A kustomization that names a guarding annotation, in a patch or in `commonAnnotations`.
struct Overlay {
    path: String,
    annotation: String,
}

pub(super) fn gather(entry: &Entry<'_>, facts: &mut Facts) {
    let object = &entry.object;
    let mut keep = |data: Option<Node<'_>>, is_evident: bool| {
        let value = |key: &str| data?.get(key).map(Node::text);
        let is_set = |key: &&str| value(key).is_some_and(|value| protection::restricts(key, value));
        let guards: Vec<_> = GUARDS.into_iter().filter(is_set).collect();
        if is_evident || !guards.is_empty() {
            let ssl_redirect = value("ssl-redirect").and_then(parse_bool);
            facts.add(Config { owner: entry.subject().to_string(), guards, is_evident, ssl_redirect });
        }
    };
    if object.is("", "ConfigMap") {
        let name = object.name.unwrap_or_default();
        let is_evident = name.ends_with("ingress-nginx-controller")
            || matches!(name, "nginx-configuration" | "nginx-load-balancer-microk8s-conf");
        keep(object.root.get("data"), is_evident);
    } else if matches!(object.group, "helm.toolkit.fluxcd.io" | "helm.cattle.io" | "argoproj.io") {
        for values in VALUES.iter().flat_map(|path| object.root.select(path)) {
            let tree = if values.is_scalar() { values.documents().next().and_then(Result::ok) } else { None };
            let values = tree.as_ref().map_or(values, |tree| tree.root());
            keep(values.at("controller.config").or(values.at("ingress-nginx.controller.config")), false);
        }
    } else if object.is_kustomization() {
        for chart in object.root.items_at("helmCharts") {
            keep(chart.at("valuesInline.controller.config"), false);
        }
        if let Some(annotation) = object.root.descendants().find_map(|node| guard_in(node.text())) {
            facts.add(Overlay { path: entry.source().path.clone(), annotation: annotation.to_owned() });
        }
    }
}

/// A JSON patch writes the slash of an annotation as `~1`.
fn guard_in(text: &str) -> Option<&str> {
    let rests = text.split("ingress.kubernetes.io").skip(1);
    rests
        .filter_map(|rest| rest.strip_prefix('/').or(rest.strip_prefix("~1")))
        .filter_map(|rest| rest.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-').next())
        .find(|name| protection::is_guard(name))
}

/// Which controller a ConfigMap belongs to is not worked out, so a guard in any of them counts for every Ingress.
pub(super) struct Controller<'f> {
    configs: Vec<&'f Config>,
    overlays: Vec<&'f Overlay>,
}

impl<'f> Controller<'f> {
    pub fn new(scopes: &[&'f Facts]) -> Self {
        Self {
            configs: scopes.iter().flat_map(|facts| facts.all()).collect(),
            overlays: scopes.iter().flat_map(|facts| facts.all()).collect(),
        }
    }

    /// Each guard's key, and the object that sets it.
    pub fn guards(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.configs.iter().flat_map(|config| config.guards.iter().map(|&key| (key, config.owner.as_str())))
    }

    pub fn overlay_guards(&self) -> impl Iterator<Item = String> {
        let describe = |overlay: &&Overlay| {
            format!("{}, which {} may add (--kustomize builds it)", overlay.annotation, overlay.path)
        };
        self.overlays.iter().map(describe)
    }

    /// Whether hosts with TLS redirect to HTTPS unless an Ingress says otherwise.
    pub fn redirects_by_default(&self) -> bool {
        let mut evident = self.configs.iter().filter(|config| config.is_evident).peekable();
        evident.peek().is_none() || evident.any(|config| config.ssl_redirect != Some(false))
    }

    pub fn caveat(&self) -> Option<String> {
        (!self.configs.iter().any(|config| config.is_evident)).then(|| {
            "The controller's ConfigMap was not seen. Its global-auth-url or whitelist-source-range would protect every \
             Ingress: add it to the input to have that checked."
                .to_owned()
        })
    }
}
