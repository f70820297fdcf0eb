//! The ConfigMaps and Secrets in which a HelmRelease's `valuesFrom` may find its values.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use foldhash::HashMap;

use super::recipe::{HolderKind, ValuesFrom};
use super::{ChartRelease, owned_text};
use crate::document::Node;
use crate::finding::Source;
use crate::inventory::Gather;
use crate::inventory::nearby::{Nearby, closeness};
use crate::kubernetes::{Object, kinds};
use crate::source::Written;

pub struct Holder {
    kind: HolderKind,
    name: String,
    namespace: Option<String>,
    pub source: Arc<Source>,
    content: Content,
}

enum Content {
    /// Few are ever asked for, so one in a file is read again then.
    InFile(Written),
    Copied(BTreeMap<String, Entry>),
}

#[derive(Clone)]
pub enum Entry {
    Text(String, Option<Written>),
    /// The file that a kustomization's generator takes it from.
    File(String),
}

pub struct Holders<'h>(HashMap<HolderName, Nearby<'h, &'h Holder>>);

#[derive(PartialEq, Eq, Hash)]
struct HolderName {
    kind: HolderKind,
    name: String,
    namespace: Namespace,
}

#[derive(PartialEq, Eq, Hash)]
enum Namespace {
    Named(String),
    /// Left to a kustomization.
    Unset,
    /// Every holder is listed under this too.
    Any,
}

impl Holder {
    pub(super) fn of_object(object: &Object<'_>, gather: &Gather<'_>) -> Option<Self> {
        let kind =
            if object.is_a(kinds::SECRET) { HolderKind::Secret } else { HolderKind::ConfigMap };
        Some(Self {
            kind,
            name: object.name?.to_owned(),
            namespace: object.namespace.map(str::to_owned),
            source: gather.sourced.shared_source(),
            content: match gather.sourced.written(object.root) {
                Some(written) => Content::InFile(written),
                None => Content::Copied(entries(object.root, kind, None)),
            },
        })
    }

    /// What a kustomization's generators make.
    pub(super) fn of_generators(kustomization: Node<'_>, gather: &Gather<'_>) -> Vec<Self> {
        let fields = [
            ("configMapGenerator", HolderKind::ConfigMap),
            ("secretGenerator", HolderKind::Secret),
        ];
        let mut holders = Vec::new();
        for (field, kind) in fields {
            for generator in kustomization.items_at(field) {
                holders.push(Self {
                    kind,
                    name: owned_text(generator, "name").unwrap_or_default(),
                    namespace: owned_text(generator, "namespace"),
                    source: gather.sourced.shared_source(),
                    content: Content::Copied(generated_entries(generator)),
                });
            }
        }
        holders
    }

    fn closeness_to(&self, release: &ChartRelease) -> usize {
        closeness(&self.source.repository_path, release.file())
    }

    /// Gives nothing for an entry that is missing or encrypted.
    pub fn entry(&self, key: &str) -> Option<Entry> {
        match &self.content {
            Content::Copied(entries) => entries.get(key).cloned(),
            Content::InFile(written) => {
                written.read(|root| entries(root, self.kind, Some(written)).remove(key))?
            }
        }
    }
}

fn entries(root: Node<'_>, kind: HolderKind, file: Option<&Written>) -> BTreeMap<String, Entry> {
    let mut entries = BTreeMap::new();
    if root.get("sops").is_some() {
        return entries;
    }
    for (key, value) in root.entries_at("data") {
        let entry = match kind {
            HolderKind::ConfigMap => {
                Entry::Text(value.text().to_owned(), file.map(|file| file.at(value)))
            }
            HolderKind::Secret => {
                let encoded: String = value.text().split_whitespace().collect();
                let Ok(bytes) = base64::prelude::BASE64_STANDARD.decode(encoded) else { continue };
                Entry::Text(String::from_utf8_lossy(&bytes).into_owned(), None)
            }
        };
        entries.insert(key.text().to_owned(), entry);
    }
    for (key, value) in root.entries_at("stringData") {
        entries.insert(key.text().to_owned(), Entry::Text(value.text().to_owned(), None));
    }
    entries
}

fn generated_entries(generator: Node<'_>) -> BTreeMap<String, Entry> {
    let mut entries = BTreeMap::new();
    for file in generator.items_at("files").map(Node::text) {
        let name = file.rsplit('/').next().unwrap_or(file);
        let (key, path) = file.split_once('=').unwrap_or((name, file));
        entries.insert(key.to_owned(), Entry::File(path.to_owned()));
    }
    for literal in generator.items_at("literals") {
        if let Some((key, value)) = literal.text().split_once('=') {
            entries.insert(key.to_owned(), Entry::Text(value.to_owned(), None));
        }
    }
    entries
}

impl<'h> Holders<'h> {
    pub(super) fn index(holders: &'h [Holder]) -> Self {
        let mut index: HashMap<_, Nearby<'_, _>> = HashMap::default();
        for holder in holders {
            let own = holder.namespace.clone().map_or(Namespace::Unset, Namespace::Named);
            for namespace in [own, Namespace::Any] {
                let name = HolderName { kind: holder.kind, name: holder.name.clone(), namespace };
                index.entry(name).or_default().insert(&holder.source.repository_path, holder);
            }
        }
        Self(index)
    }

    /// The holders of this name that lie nearest to the release. Either side may leave its
    /// namespace to a kustomization.
    pub fn find(&self, wanted: &ValuesFrom, release: &ChartRelease) -> Vec<&'h Holder> {
        let namespaces = match &release.site.subject.object.namespace {
            Some(namespace) => vec![Namespace::Named(namespace.clone()), Namespace::Unset],
            None => vec![Namespace::Any],
        };
        let mut found: Vec<&Holder> = Vec::new();
        for namespace in namespaces {
            let name = HolderName { kind: wanted.kind, name: wanted.name.clone(), namespace };
            if let Some(namesakes) = self.0.get(&name) {
                found.extend(namesakes.nearest(release.file()));
            }
        }
        let best = found.iter().map(|holder| holder.closeness_to(release)).max();
        found.retain(|holder| Some(holder.closeness_to(release)) == best);
        found
    }
}
