//! What kustomizations say about the files around them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::walk::{Found, is_manifest_name};
use super::{paths, read};
use crate::document::{self, Node};
use crate::kubernetes::KUSTOMIZATION_NAMES;

const PATCH_FIELDS: [&str; 4] =
    ["patches[].path", "patches[]", "patchesStrategicMerge[]", "patchesJson6902[].path"];

/// The kustomization file of a folder.
pub(super) fn file_in(folder: &Path) -> Option<PathBuf> {
    KUSTOMIZATION_NAMES.iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

pub(super) fn among(files: &[Found]) -> Vec<Found> {
    files.iter().filter(|file| file.is_kustomization()).cloned().collect()
}

/// Reads a kustomization. One that does not parse is reported when it is checked as a file.
pub(super) fn with_root<T>(file: &Path, read: impl FnOnce(Node<'_>) -> T) -> Option<T> {
    let text = read::file(file).ok()?;
    let tree = document::split(&text).iter().find_map(|chunk| chunk.parse().ok()?.tree)?;
    Some(read(tree.root()))
}

/// These kustomizations, and those in the folders above `roots`.
pub(super) fn with_those_above(kustomizations: &[Found], roots: &[Found]) -> Vec<PathBuf> {
    let folders_above = roots.iter().flat_map(|root| {
        root.real.ancestors().skip(1).take_while(|folder| {
            !root.real.starts_with(&root.project) || folder.starts_with(&root.project)
        })
    });
    let mut all: BTreeSet<PathBuf> =
        folders_above.collect::<BTreeSet<_>>().into_iter().filter_map(file_in).collect();
    all.extend(kustomizations.iter().map(|file| file.real.clone()));
    all.into_iter().collect()
}

/// The files that these kustomizations list as patches.
pub(super) fn patch_files(kustomizations: &[PathBuf]) -> HashSet<PathBuf> {
    kustomizations.iter().flat_map(|file| listed(file, &PATCH_FIELDS)).collect()
}

/// The paths that a kustomization gives in some of its fields, made absolute.
pub(super) fn listed(file: &Path, fields: &[&str]) -> Vec<PathBuf> {
    names(file, fields)
        .iter()
        .map(|name| paths::resolve(&file.with_file_name("").join(name)))
        .collect()
}

/// The paths in those fields as they are written. An inline patch is no path.
fn names(file: &Path, fields: &[&str]) -> Vec<String> {
    let names = with_root(file, |root| {
        let entries = fields.iter().flat_map(|field| root.select(field)).map(Node::text);
        entries.filter(|name| !name.is_empty() && !name.contains('\n')).map(str::to_owned).collect()
    });
    names.unwrap_or_default()
}

/// The local files that kustomizations deploy, at any depth, whatever their names and folders.
pub(super) fn included_files(kustomizations: &[Found]) -> Vec<Found> {
    let fields = [&["resources[]", "bases[]", "components[]"], &PATCH_FIELDS[..]].concat();
    let mut pending = kustomizations.to_vec();
    let mut seen: HashSet<PathBuf> = pending.iter().map(|file| file.real.clone()).collect();
    let mut included = Vec::new();
    while let Some(file) = pending.pop() {
        for name in names(&file.real, &fields) {
            let mut found = file.join("..").join(name);
            found.real = paths::resolve(&found.real);
            let inner =
                file_in(&found.real).map(|inner| found.join(inner.file_name().unwrap_or_default()));
            pending.extend(inner.clone().filter(|inner| !seen.contains(&inner.real)));
            included.extend(
                Some(inner.unwrap_or(found))
                    .filter(|found| found.real.is_file() && seen.insert(found.real.clone())),
            );
        }
    }
    included
}

/// The component configurations that a `configMapGenerator` takes from files with other extensions.
pub(super) fn component_files(kustomizations: &[Found]) -> Vec<Found> {
    let generated = |file: &Found| {
        with_root(&file.real, |root| {
            let names = root
                .select("configMapGenerator[].files[]")
                .into_iter()
                .filter_map(|entry| entry.text().rsplit('=').next());
            names.map(|name| file.join("..").join(name)).collect::<Vec<_>>()
        })
    };
    let is_configuration = |file: &Found| {
        file.real.is_file()
            && read::file(&file.real).is_ok_and(|text| text.contains(".config.k8s.io/"))
    };
    kustomizations
        .iter()
        .filter_map(generated)
        .flatten()
        .filter(|file| !is_manifest_name(&file.real))
        .filter(is_configuration)
        .collect()
}
