//! Finds the files below the paths that the user named.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock, mpsc};

use ignore::{DirEntry, WalkBuilder, WalkState};
use rayon::prelude::*;

use super::gitignore::{Ignores, Status};
use super::{Excludes, node_file, paths, unread};
use crate::finding::{Coverage, Gap, Source, SourceKind, Unseen, UnseenKind};
use crate::kubernetes::{KUSTOMIZATION_NAMES, is_kustomization_name};

/// A file or a chart's folder.
#[derive(Clone, Debug)]
pub struct Found {
    /// As the user would type it.
    pub path: PathBuf,
    /// Absolute, with links resolved.
    pub real: PathBuf,
    /// What the repository path is relative to.
    pub project: Arc<Path>,
    pub is_named: bool,
    /// It lies in the cache, so its path is only for show and nobody can edit it.
    pub is_fetched: bool,
}

impl Found {
    pub fn named(path: &Path, fallback_project: &Path) -> Self {
        let real = paths::resolve(path);
        let project = paths::repository_root(&real).unwrap_or(fallback_project).into();
        Self { path: path.to_owned(), real, project, is_named: true, is_fetched: false }
    }

    /// What lies at a path within an entry of the cache.
    pub(super) fn fetched(entry: &Path, path: &Path) -> Self {
        let real = entry.join(path);
        Self {
            path: path.to_owned(),
            real,
            project: entry.into(),
            is_named: false,
            is_fetched: true,
        }
    }

    /// Something at a path relative to this one.
    pub fn join(&self, relative: impl AsRef<Path>) -> Self {
        let join = |base: &Path| paths::normalise(&base.join(&relative));
        Self {
            path: join(&self.path),
            real: join(&self.real),
            project: self.project.clone(),
            is_named: false,
            is_fetched: self.is_fetched,
        }
    }

    pub fn file_name(&self) -> &str {
        self.real.file_name().and_then(OsStr::to_str).unwrap_or_default()
    }

    /// Whether it has this file name. Asked of every file, so it does not take the path apart.
    #[inline]
    pub(super) fn is_called(&self, name: &str) -> bool {
        match self.real.as_os_str().as_encoded_bytes().strip_suffix(name.as_bytes()) {
            Some([.., before]) => std::path::is_separator(char::from(*before)),
            folder => folder.is_some(),
        }
    }

    pub(super) fn is_kustomization(&self) -> bool {
        KUSTOMIZATION_NAMES.iter().any(|name| self.is_called(name))
    }

    pub fn shown(&self) -> String {
        paths::display(&self.path)
    }

    pub fn source(&self) -> Source {
        Source {
            kind: if self.is_fetched { SourceKind::Archive } else { SourceKind::File },
            path: self.shown(),
            repository_path: paths::display(
                paths::below(&self.project, &self.real).unwrap_or(&self.real),
            ),
            file: Some(self.real.clone()),
            ..Source::default()
        }
    }

    /// The source of a chart's file, which may lie inside a packaged chart or subchart.
    pub fn source_in_chart(&self) -> Source {
        let is_packed = self.is_fetched || self.real.ancestors().skip(1).any(Path::is_file);
        Source {
            kind: if is_packed { SourceKind::Archive } else { SourceKind::File },
            ..self.source()
        }
    }
}

pub(super) fn is_manifest_name(path: &Path) -> bool {
    let has_extension = |extension: &OsStr| {
        ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    path.as_os_str().as_encoded_bytes().ends_with(b".yaml")
        || path.extension().is_some_and(has_extension)
        || path.file_name().and_then(|name| name.to_str()).is_some_and(is_kustomization_name)
}

pub(super) fn walk(root: &Found, excludes: &Excludes, coverage: &mut Coverage) -> Vec<Found> {
    let in_repository = root.project.join(".git").exists();
    let mut own = Coverage::default();
    let mut found = walk_once(root, excludes, in_repository, &mut own);
    // A folder that is named overrides a .gitignore above it that hides all it holds.
    if found.is_empty() && in_repository {
        own = Coverage::default();
        found = walk_once(root, excludes, false, &mut own);
    }
    coverage.absorb(own);
    found
}

/// Whether a file's name says that it may hold or deploy objects.
fn is_wanted(entry: &DirEntry) -> bool {
    let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
    is_manifest_name(entry.path()) || (is_file && is_tool_file(entry.path()))
}

/// Whether a file's name says that it is another tool's input, or sets up a node.
pub(super) fn is_tool_file(path: &Path) -> bool {
    unread::kind_by_name(path).is_some() || node_file::is_node_file(path)
}

/// Whether .gitignore lets an entry in. One that it leaves out is sent to `left_out`.
fn passes_gitignore(
    entry: &DirEntry,
    root: &Found,
    ignores: &Ignores,
    left_out: &mpsc::Sender<(String, Status)>,
) -> bool {
    let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
    if !is_folder && !is_wanted(entry) {
        return false;
    }
    let below = paths::below(&root.path, entry.path()).unwrap_or(entry.path());
    let status = ignores.status(&paths::join(&root.real, below), is_folder);
    if status != Status::Kept {
        drop(left_out.send((paths::display(entry.path()), status)));
    }
    status == Status::Kept
}

fn walk_once(
    root: &Found,
    excludes: &Excludes,
    in_repository: bool,
    coverage: &mut Coverage,
) -> Vec<Found> {
    let mut walker = WalkBuilder::new(&root.path);
    walker.standard_filters(false).follow_links(true);
    let (top, excludes) = (root.clone(), excludes.clone());
    let is_excluded = move |path: &Path| {
        !excludes.is_empty()
            && path
                .strip_prefix(&top.path)
                .is_ok_and(|below| excludes.matches(&top.real.join(below), below))
    };
    let filter = is_excluded.clone();
    let ignores = Ignores::new(&root.real, in_repository);
    let (left_out, ignored) = mpsc::channel();
    let top = root.clone();
    walker.filter_entry(move |entry| {
        entry.file_name() != ".git"
            && !filter(entry.path())
            && passes_gitignore(entry, &top, &ignores, &left_out)
    });

    // A link is met before anything that is reached through it.
    let links = RwLock::new(HashSet::<PathBuf>::new());
    let examine = |entry: Result<DirEntry, ignore::Error>| {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => return walk_gap(&error, &root.path, &is_excluded).map(Err),
        };
        if entry.path_is_symlink() && entry.depth() > 0 {
            links.write().unwrap_or_else(PoisonError::into_inner).insert(entry.path().to_owned());
        }
        let kind = entry.file_type().filter(|kind| !kind.is_dir())?;
        let path = entry.into_path();
        if !kind.is_file() {
            let reason = "not a regular file; name it on the command line to read a pipe";
            return Some(Err(Gap::new(paths::display(&path), reason)));
        }
        let is_linked =
            has_link_above(&path, &links.read().unwrap_or_else(PoisonError::into_inner));
        let real = if is_linked {
            paths::resolve(&path)
        } else {
            paths::join(&root.real, paths::below(&root.path, &path).unwrap_or(&path))
        };
        Some(Ok((
            is_linked,
            Found { path, real, project: root.project.clone(), is_named: false, is_fetched: false },
        )))
    };
    let (sender, receiver) = mpsc::channel();
    walker.build_parallel().run(|| {
        Box::new(|entry| {
            examine(entry).map(|outcome| sender.send(outcome));
            WalkState::Continue
        })
    });
    for (path, status) in ignored.try_iter() {
        if status == Status::MaybeTracked {
            let reason = ".gitignore leaves it out, and git could not say whether it is tracked";
            coverage.unseen.push(Unseen::new(UnseenKind::Ignored, path, reason));
        } else {
            coverage.skip(path, "ignored by .gitignore");
        }
    }
    let mut found: Vec<_> = receiver
        .try_iter()
        .filter_map(|outcome| outcome.map_err(|gap| coverage.gaps.push(gap)).ok())
        .collect();
    // Of two names for one file, the first is kept, so links go last.
    let order = |a: &(bool, Found), b: &(bool, Found)| {
        (a.0, a.1.path.as_os_str()).cmp(&(b.0, b.1.path.as_os_str()))
    };
    if found.len() < 2000 {
        found.sort_unstable_by(order)
    } else {
        found.par_sort_unstable_by(order)
    }
    found.into_iter().map(|(_, found)| found).collect()
}

fn has_link_above(path: &Path, links: &HashSet<PathBuf>) -> bool {
    !links.is_empty() && path.ancestors().any(|above| links.contains(above))
}

/// A loop leads only to files that are read anyway, and a dead link matters only under a manifest's
/// name.
fn walk_gap(
    error: &ignore::Error,
    path: &Path,
    is_excluded: &dyn Fn(&Path) -> bool,
) -> Option<Gap> {
    match error {
        ignore::Error::WithDepth { err, .. } => walk_gap(err, path, is_excluded),
        ignore::Error::WithPath { path, err } => walk_gap(err, path, is_excluded),
        ignore::Error::Io(_) if is_excluded(path) => None,
        ignore::Error::Io(_) if path.is_symlink() => is_manifest_name(path)
            .then(|| Gap::new(paths::display(path), "cannot be read: the link leads nowhere")),
        ignore::Error::Io(error) => Some(unreadable(path, &error.kind().into())),
        _ => None,
    }
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Gap {
    Gap::new(paths::display(path), format!("cannot be read: {error}"))
}
