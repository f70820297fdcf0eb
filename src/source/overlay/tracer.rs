//! Finds the line of a base or a patch that holds some built text.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::mirror;
use crate::document::Span;
use crate::finding::Source;
use crate::kubernetes::Object;
use crate::source::bookmark::Tracing;
use crate::source::trace::{Mark, Original, Tracer, in_base, only};
use crate::source::walk::Found;
use crate::source::{kustomization, paths, read};

/// What an [`OverlayTracer`] is made from, without the files' texts.
#[derive(Clone)]
pub(in crate::source) struct OverlayRecipe {
    files: Vec<Found>,
    /// The folder that origin annotations are relative to.
    wrapper: PathBuf,
    patched_by: Option<Arc<Source>>,
}

impl OverlayRecipe {
    pub fn tracer(&self) -> OverlayTracer {
        let mut tracer = OverlayTracer::new(&self.files, self.wrapper.clone());
        if let Some(manifest) = &self.patched_by {
            tracer.add_patches(manifest);
        }
        tracer
    }
}

pub(in crate::source) struct OverlayTracer {
    recipe: OverlayRecipe,
    originals: Vec<Original>,
    /// The files that define objects. The others patch them, inline in a kustomization or on their
    /// own.
    resources: HashSet<PathBuf>,
}

impl OverlayTracer {
    pub fn new(files: &[Found], wrapper: PathBuf) -> Self {
        let original = |file: &Found| {
            Some(Original { source: Arc::new(file.source()), text: read::file(&file.real).ok()? })
        };
        let kustomizations = files.iter().filter(|file| file.is_kustomization());
        let resources = kustomizations
            .flat_map(|file| kustomization::listed(&file.real, &["resources[]", "bases[]"]))
            .collect();
        Self {
            recipe: OverlayRecipe { files: files.to_vec(), wrapper, patched_by: None },
            resources,
            originals: files.iter().filter_map(original).collect(),
        }
    }

    /// Adds the manifest whose patches were applied on top of the overlay's.
    pub fn add_patches(&mut self, manifest: &Arc<Source>) {
        self.recipe.patched_by = Some(manifest.clone());
        let Some(file) = &manifest.file else { return };
        if self.originals.iter().all(|original| original.source.file.as_ref() != Some(file)) {
            let text = read::file(file).unwrap_or_default();
            self.originals.push(Original { source: manifest.clone(), text });
        }
    }

    /// The file that first defined an object. kustomize names it even for a field that a patch
    /// added.
    fn base(&self, object: &Object<'_>) -> Option<&Original> {
        let origin = object.annotation("config.kubernetes.io/origin")?.documents().next()?.ok()?;
        let path = paths::normalise(&self.recipe.wrapper.join(origin.root().text_at("path")?));
        let path = paths::resolve(&mirror::original(&path).unwrap_or(path));
        self.originals.iter().find(|original| original.source.file.as_ref() == Some(&path))
    }
}

impl Tracer for OverlayTracer {
    fn tracing(&self) -> Tracing {
        Tracing::Overlay(Box::new(self.recipe.clone()))
    }

    fn trace<'t>(&'t self, object: &Object<'_>, mark: &Mark<'_>) -> Option<(&'t Original, Span)> {
        let base = self.base(object);
        if let Some(found) = base.and_then(|base| Some((base, in_base(base, object, mark)?))) {
            return Some(found);
        }
        let is_patch = |original: &&Original| {
            original.source.file.as_ref().is_some_and(|file| !self.resources.contains(file))
        };
        let places = self.originals.iter().filter(is_patch).flat_map(|patch| {
            occurrences_in_patch(patch, mark).into_iter().map(move |span| (patch, span))
        });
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
        mark.is_by_key()
            && patch.text[span.end as usize..].starts_with(['\n', '\r', '"', '\'', ',', ' ', '}'])
    };
    patch
        .occurrences(mark.needle())
        .map(|(span, _)| span)
        .chain(as_step.into_iter().filter(ends_path))
        .collect()
}
