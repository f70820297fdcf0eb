//! Tells what a parsed document is: an object, a List of them, a gap or nothing of ours.

use super::outcome::{NO_OBJECT, Outcome};
use super::text::{Input, NO_KIND, names_object};
use super::{Kept, SourcedObject, Visitor, header};
use crate::document::{self, Node};
use crate::kubernetes::{ConfigFormat, Object, Origin, lifecycle, nested};

/// The `apiVersion` and `kind` of a List, which its items may leave out.
#[derive(Clone, Copy)]
pub(super) struct ListType<'a> {
    pub api_version: Option<&'a str>,
    pub kind: Option<&'a str>,
}

impl<'a> ListType<'a> {
    pub fn of(root: Node<'a>) -> Self {
        Self { api_version: root.text_at("apiVersion"), kind: root.text_at("kind") }
    }

    pub fn is_whole(self) -> bool {
        self.api_version.is_some() && self.kind.is_some()
    }
}

impl Input<'_> {
    /// Reads a document's root, or an item of the List `within`.
    pub(super) fn value<K: Kept>(
        &self,
        root: Node<'_>,
        within: Option<ListType<'_>>,
        visit: Visitor<'_, K>,
        outcome: &mut Outcome<K>,
    ) {
        let own = ListType::of(root);
        let offset = root.span().start as usize;
        // An OpenShift template is a list under another name.
        let is_template = own.kind == Some("Template")
            && matches!(own.api_version, Some("template.openshift.io/v1" | "v1"));
        let key = if is_template { "objects" } else { "items" };
        let items = if root.is_sequence() {
            Some(root)
        } else {
            root.entry(key).filter(|items| items.is_sequence() || items.is_null())
        };
        let holds_objects = |items: &Node<'_>| {
            items.items().any(|item| item.get("apiVersion").and(item.get("metadata")).is_some())
        };
        if let Some(items) = items.filter(|items| own.api_version.is_some() || holds_objects(items))
        {
            if root.is_sequence() {
                outcome.output.coverage.gaps.push(
                    self.gap(
                        offset,
                        "kubectl refuses a bare list of objects; put them under `items` of a `kind: List`",
                    ),
                );
            } else if own.kind.is_none() {
                outcome.output.coverage.gaps.push(self.gap(offset, NO_KIND));
            }
            items
                .items()
                .filter(|item| !item.is_null())
                .for_each(|item| self.value(item, Some(own), visit, outcome));
            return;
        }
        let values = self
            .chart_values
            .and_then(|values| document::split(values).first()?.parse().ok()?.tree);
        if let Some(mut object) = self.object(root, own, within) {
            object.chart_values = values.as_ref().map(|values| values.root());
            if let Some((namespace, cluster_scoped)) = self.default_namespace {
                object.namespace = object
                    .namespace
                    .or(Some(namespace))
                    .filter(|_| !cluster_scoped.contains(object.kind));
            }
            outcome.output.coverage.objects += 1;
            outcome.output.coverage.unresolved += [object.api_version, object.kind]
                .iter()
                .filter(|text| memchr::memchr2(b'$', b'{', text.as_bytes()).is_some())
                .count();
            visit(&SourcedObject::new(object, self), &mut outcome.output);
        } else if let Some((node, reason)) = self.refusal(root, own, within) {
            outcome.output.coverage.gaps.push(self.gap(node.span().start as usize, reason));
        } else if header::is_misread_in(root) {
            let reason = "it holds `apiVersion` and `kind`, but other text keeps kubectl from \
                          reading an object; remove what is not YAML or JSON";
            outcome.output.coverage.gaps.push(self.gap(offset, reason));
        } else {
            self.skip(offset, NO_OBJECT, outcome);
        }
    }

    fn object<'t>(
        &self,
        root: Node<'t>,
        own: ListType<'t>,
        within: Option<ListType<'t>>,
    ) -> Option<Object<'t>> {
        let is_dumped = self.origin == Origin::Manifest
            && within.is_some()
            && root.at("metadata.uid").and(root.at("metadata.resourceVersion")).is_some();
        let origin = if is_dumped { Origin::Stored } else { self.origin };
        match (own.api_version, own.kind, within) {
            (Some(api_version), Some(kind), _) => {
                Some(Object::new(root, api_version, kind, origin))
            }
            (None, None, Some(list)) if root.is_mapping() => {
                let kind = list.kind?.strip_suffix("List").filter(|kind| !kind.is_empty())?;
                Some(Object::new(root, list.api_version?, kind, origin))
            }
            (.., None) => ConfigFormat::recognise(self.file_name(), root)
                .or_else(|| self.holder_format(root))
                .map(|form| Object::of_format(root, form)),
            _ => None,
        }
    }

    /// The format of another tool's document, if it holds objects. A chart's own values files are
    /// left to its renderings.
    fn holder_format(&self, root: Node<'_>) -> Option<ConfigFormat> {
        let format = nested::holder_format(&self.source.path, root)?;
        let mut folders = self.source.file.iter().flat_map(|file| file.ancestors().skip(1).take(2));
        if format == ConfigFormat::Values
            && folders.any(|folder| folder.join("Chart.yaml").is_file())
        {
            return None;
        }
        Some(format)
    }

    /// Why kubectl would refuse something that was plainly meant to be an object.
    fn refusal<'t>(
        &self,
        root: Node<'t>,
        own: ListType<'_>,
        within: Option<ListType<'_>>,
    ) -> Option<(Node<'t>, String)> {
        let key = |name: &str| {
            root.entries()
                .map(|(key, _)| key)
                .find(|key| key.text().trim().eq_ignore_ascii_case(name))
        };
        let is_built_in = |kind| !lifecycle::versions_of(kind).is_empty();
        let has_body = root.get("metadata").is_some() && self.origin != Origin::Patch;
        let missing = match (key("apiVersion"), key("kind")) {
            (Some(version), Some(kind)) => {
                let misspelt = [(version, "apiVersion"), (kind, "kind")]
                    .into_iter()
                    .find(|(key, name)| key.text() != *name);
                let reason = |(key, name): (Node<'t>, _)| {
                    (
                        key,
                        format!(
                            "`{}` must be written `{name}`, or kubectl refuses the object",
                            key.text()
                        ),
                    )
                };
                return Some(
                    misspelt.map_or(
                        (
                            root,
                            "`apiVersion` or `kind` has no value, so kubectl refuses the object"
                                .to_owned(),
                        ),
                        reason,
                    ),
                );
            }
            _ if root.is_scalar() && names_object(&root.text().replace(' ', "\n")) => {
                return Some((
                    root,
                    "the whole document is one string; YAML needs a plain space after each colon"
                        .to_owned(),
                ));
            }
            (None, _) if has_body && own.kind.is_some_and(is_built_in) => "apiVersion",
            (_, None)
                if has_body
                    && own
                        .api_version
                        .is_some_and(|version| version == "v1" || version.contains('/')) =>
            {
                "kind"
            }
            (version, _) if within.is_some_and(|list| list.api_version.is_some()) => {
                if version.is_none() { "apiVersion" } else { "kind" }
            }
            _ => return None,
        };
        Some((root, format!("the object has no `{missing}`, so kubectl refuses it")))
    }

    pub(super) fn file_name(&self) -> &str {
        self.source.path.rsplit('/').next().unwrap_or_default()
    }
}
