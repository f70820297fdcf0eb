//! Finds the line of a base or a patch that holds some built text.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::document::{self, Node, Span, Step};
use crate::kubernetes::{Object, is_kustomization_name};
use crate::source::entry::marked_node;
use crate::source::trace::{Mark, Original, Tracer, only};
use crate::source::walk::Found;
use crate::source::{kustomization, paths, read};

pub(super) struct OverlayTracer {
    originals: Vec<Original>,
    /// The files that define objects. The others patch them, inline in a kustomization or on their own.
    resources: HashSet<PathBuf>,
    /// The folder that origin annotations are relative to.
    wrapper: PathBuf,
}

impl OverlayTracer {
    pub fn new(files: &[Found], wrapper: PathBuf) -> Self {
        let original =
            |file: &Found| Some(Original { source: Arc::new(file.source()), text: read::file(&file.real).ok()? });
        let kustomizations = files.iter().filter(|file| is_kustomization_name(file.file_name()));
        let resources =
            kustomizations.flat_map(|file| kustomization::listed(&file.real, &["resources[]", "bases[]"])).collect();
        Self { resources, originals: files.iter().filter_map(original).collect(), wrapper }
    }

    /// The file that first defined an object. kustomize names it even for a field that a patch added.
    fn base(&self, object: &Object<'_>) -> Option<&Original> {
        let origin = object.annotation("config.kubernetes.io/origin")?.documents().next()?.ok()?;
        let path = paths::resolve(&paths::normalise(&self.wrapper.join(origin.root().text_at("path")?)));
        self.originals.iter().find(|original| original.source.file.as_ref() == Some(&path))
    }
}

impl Tracer for OverlayTracer {
    fn trace<'t>(&'t self, object: &Object<'_>, mark: &Mark<'_>) -> Option<(&'t Original, Span)> {
        let base = self.base(object);
        if let Some(found) = base.and_then(|base| Some((base, in_base(base, object, mark)?))) {
            return Some(found);
        }
        let is_patch =
            |original: &&Original| original.source.file.as_ref().is_some_and(|file| !self.resources.contains(file));
        let places = self
            .originals
            .iter()
            .filter(is_patch)
            .flat_map(|patch| occurrences_in_patch(patch, mark).into_iter().map(move |span| (patch, span)));
        only(places)
    }
}

/// A JSON patch names a field as the last step of a path.
fn occurrences_in_patch(patch: &Original, mark: &Mark<'_>) -> Vec<Span> {
    let as_step = patch
        .text
        .match_indices(&format!("/{}", mark.needle()))
        .map(|(start, step)| Span::new(start + 1, start + step.len()))
        .collect::<Vec<_>>();
    let ends_path = |span: &Span| {
        mark.is_by_key() && patch.text[span.end as usize..].starts_with(['\n', '\r', '"', '\'', ',', ' ', '}'])
    };
    patch.occurrences(mark.needle()).map(|(span, _)| span).chain(as_step.into_iter().filter(ends_path)).collect()
}

fn in_base(base: &Original, object: &Object<'_>, mark: &Mark<'_>) -> Option<Span> {
    let trees: Vec<_> = document::split(&base.text).iter().filter_map(|chunk| chunk.parse().ok()?.tree).collect();
    let roots = trees.iter().flat_map(|tree| std::iter::once(tree.root()).chain(tree.root().items_at("items")));
    // An overlay may add a prefix or a suffix to the name.
    let name_of = |root: Node<'_>| {
        root.text_at("metadata.name").filter(|name| object.name.is_some_and(|built| built.contains(name))).map(str::len)
    };
    let root = roots
        .filter(|root| root.text_at("kind") == Some(object.kind) && name_of(*root).is_some())
        .max_by_key(|&root| name_of(root))?;

    // Patches reorder lists, so an element is looked for in every position.
    let built = mark.word.node.outermost();
    let mut places = vec![root];
    let mut twin = object.root;
    for step in built.steps_from(object.root) {
        (twin, places) = match step {
            Step::Key(key) => (twin.entry(key)?, places.into_iter().filter_map(|place| place.entry(key)).collect()),
            Step::Index(index) => {
                let element = twin.items().nth(index)?;
                (
                    element,
                    places
                        .into_iter()
                        .flat_map(Node::items)
                        .filter(|other| other.text_at("name") == element.text_at("name"))
                        .collect(),
                )
            }
        };
    }
    let is_name = Some(twin) == object.root.at("metadata.name");
    let holds = |place: &Node<'_>| {
        is_name || (place.text() == twin.text() && place.is_empty() == twin.is_empty() && !place.is_null())
    };
    let place = only(places.into_iter().filter(holds))?;
    Some(match (mark.word.part(), mark.word.node.host()) {
        (part, Some(_)) => {
            let range = mark.node.range_in_host()?;
            place.span_of(part.map_or(range.clone(), |part| range.start + part.start..range.start + part.end))
        }
        (Some(part), None) => place.span_of(part),
        (None, None) if built != twin => place.key()?.span(),
        (None, None) => marked_node(place, root).span(),
    })
}
