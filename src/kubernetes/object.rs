//! One Kubernetes object, whichever source it came from.

use super::component::{self, Flags, Invocation};
use super::lifecycle::Api;
use super::nested::{Form, Nested};
use super::{ConfigFormat, GroupKind, PodSpec, lifecycle, pod};
use crate::document::Node;

/// What a rule may know about where an object came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Text that someone will apply, so it meets the checks made on create.
    Manifest,
    /// A fragment that kustomize or an installer merges into another object.
    Patch,
    /// What a cluster holds: read live, or from the List that `kubectl get` printed.
    Stored,
    /// The manifest that Helm recorded for a release, which its next upgrade starts from.
    Release,
}

#[derive(Clone)]
pub struct Object<'a> {
    pub root: Node<'a>,
    /// Empty, like `group` and `kind`, for a configuration form that has none.
    pub api_version: &'a str,
    pub group: &'a str,
    pub kind: &'a str,
    /// Kubernetes itself has, or had, this kind in this group.
    pub is_built_in: bool,
    /// The row for this kind in this very version.
    pub lifecycle: Option<lifecycle::Row>,
    pub name: Option<&'a str>,
    pub namespace: Option<&'a str>,
    labels: Option<Node<'a>>,
    annotations: Option<Node<'a>>,
    pub format: Option<ConfigFormat>,
    pub origin: Origin,
    /// A cluster gave only its metadata, or a document names only its type.
    pub is_metadata_only: bool,
    /// Another document holds it, for a tool to create.
    pub nested: Option<Nested<'a>>,
    /// Why it may never be created, as a sentence. Its findings are then at most warnings.
    pub caveat: Option<&'static str>,
    /// For a Chart.yaml, the values.yaml beside it.
    pub chart_values: Option<Node<'a>>,
    pub pod_specs: Vec<PodSpec<'a>>,
    /// The core components that this object starts or passes flags to.
    pub invocations: Vec<Invocation<'a>>,
}

impl<'a> Object<'a> {
    pub fn new(root: Node<'a>, api_version: &'a str, kind: &'a str, origin: Origin) -> Self {
        Self::build(root, api_version, kind, None, origin)
    }

    /// The object that a document is, if it names its API version and kind.
    pub fn identify(root: Node<'a>, origin: Origin) -> Option<Self> {
        Some(Self::new(root, root.text_at("apiVersion")?, root.text_at("kind")?, origin))
    }

    pub fn of_format(root: Node<'a>, format: ConfigFormat) -> Self {
        Self::build(root, "", "", Some(format), Origin::Manifest)
    }

    fn build(
        root: Node<'a>,
        api_version: &'a str,
        kind: &'a str,
        format: Option<ConfigFormat>,
        origin: Origin,
    ) -> Self {
        let (metadata, group) = (root.get("metadata"), lifecycle::group_of(api_version));
        let text = |key| metadata.and_then(|metadata| metadata.text_at(key));
        let row = lifecycle::Row::find(api_version, kind);
        let mut object = Self {
            root,
            api_version,
            group,
            kind,
            is_built_in: row.is_some() || lifecycle::is_built_in(group, kind),
            lifecycle: row,
            name: if format == Some(ConfigFormat::Chart) {
                root.text_at("name")
            } else {
                text("name").or_else(|| text("generateName"))
            },
            namespace: text("namespace"),
            labels: metadata.and_then(|metadata| metadata.get("labels")),
            annotations: metadata.and_then(|metadata| metadata.get("annotations")),
            format,
            origin,
            is_metadata_only: false,
            nested: None,
            caveat: None,
            chart_values: None,
            pod_specs: Vec::new(),
            invocations: Vec::new(),
        };
        object.pod_specs = pod::find(&object);
        object.invocations = component::invocations(&object);
        object
    }

    #[inline(always)]
    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }

    /// Whether it is of this kind. A built-in kind also matches in a group that once served it.
    #[inline(always)]
    pub fn is_a(&self, wanted: GroupKind) -> bool {
        self.kind == wanted.kind
            && (self.group == wanted.group
                || (self.is_built_in && lifecycle::is_built_in(wanted.group, wanted.kind)))
    }

    /// The lifecycle of its version and kind. The user's own lifecycles come first.
    pub fn api<'c>(&self, custom: &'c [Api]) -> Option<&'c Api> {
        let own = custom.iter().find(|api| api.is(self.api_version, self.kind));
        own.or(self.lifecycle.map(lifecycle::Row::api))
    }

    /// Whether it is written inside another document, or in one of its strings.
    pub fn is_embedded(&self) -> bool {
        self.nested.is_some() || self.root.host().is_some()
    }

    /// How much of it is written out.
    pub fn form(&self) -> Form {
        self.nested.map_or(Form::Whole, |nested| nested.form)
    }

    pub fn is_kustomization(&self) -> bool {
        self.group == super::kinds::KUSTOMIZE_GROUP
            || self.format == Some(ConfigFormat::Kustomization)
    }

    /// The namespace and name that each container passes as `--configmap`, as ingress-nginx takes
    /// it.
    pub fn named_config_maps(&self) -> impl Iterator<Item = (String, String)> {
        let flags = ["configmap", "tcp-services-configmap", "udp-services-configmap"];
        flags.into_iter().flat_map(|flag| self.objects_named_by(flag))
    }

    /// The namespace and name that each container gives with a flag, as `NAMESPACE/NAME`.
    pub fn objects_named_by(&self, flag: &str) -> impl Iterator<Item = (String, String)> {
        self.pod_specs.iter().flat_map(|pod| pod.containers()).filter_map(move |container| {
            let (namespace, name) =
                Flags::of_container(container).value(flag)?.text.split_once('/')?;
            // `$(POD_NAMESPACE)` is the usual way to write it.
            let namespace = if namespace.contains('$') { self.namespace? } else { namespace };
            Some((namespace.to_owned(), name.to_owned()))
        })
    }

    pub fn is_stored(&self) -> bool {
        self.origin == Origin::Stored
    }

    /// A partial object is checked for what it holds, and never faulted for what it lacks.
    pub fn is_partial(&self) -> bool {
        self.origin == Origin::Patch
            || matches!(self.form(), Form::Partial | Form::Type)
            || (!self.pod_specs.is_empty() && self.pod_specs.iter().all(|pod| pod.is_partial))
    }

    #[inline]
    pub fn annotation(&self, key: &str) -> Option<Node<'a>> {
        self.annotations?.get(key)
    }

    #[inline]
    pub fn label(&self, key: &str) -> Option<&'a str> {
        self.labels?.get(key).map(Node::text)
    }

    /// The entry of `status.conditions` that has this type.
    pub fn condition(&self, name: &str) -> Option<Node<'a>> {
        let mut conditions = self.root.items_at("status.conditions");
        conditions.find(|condition| condition.text_at("type") == Some(name))
    }

    /// The node to point at when a finding is about the object as a whole.
    pub fn headline(&self) -> Node<'a> {
        self.root.at("metadata.name").or_else(|| self.root.get("kind")).unwrap_or(self.root)
    }
}
