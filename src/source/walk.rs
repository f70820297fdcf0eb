//! A file that was named or found, and what its name says about it.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{node_file, paths, unread};
use crate::finding::{Gap, Source, SourceKind};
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

/// Whether a file's name says that it is another tool's input, or sets up a node.
pub(super) fn is_tool_file(path: &Path) -> bool {
    unread::kind_by_name(path).is_some() || node_file::is_node_file(path)
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Gap {
    Gap::new(paths::display(path), format!("cannot be read: {error}"))
}
