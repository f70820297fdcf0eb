//! Paths as reports show them, and as they are known in their repository.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

/// With forward slashes and no leading `./`.
pub fn display(path: &Path) -> String {
    let mut text = path.to_str().map_or_else(|| path.to_string_lossy(), Into::into);
    if cfg!(windows) {
        text = text.replace('\\', "/").into();
    }
    let mut rest = text.as_ref();
    while let Some(below) = rest.strip_prefix("./") {
        rest = below.trim_start_matches('/');
    }
    if rest.is_empty() { "." } else { rest }.to_owned()
}

/// The rest of a path that was made by joining to `folder`. It spares most paths the parsing of
/// `strip_prefix`.
pub fn below<'a>(folder: &Path, path: &'a Path) -> Option<&'a Path> {
    let quick =
        || path.to_str()?.strip_prefix(folder.to_str()?)?.strip_prefix(std::path::MAIN_SEPARATOR);
    quick()
        .filter(|rest| !rest.starts_with('/'))
        .map(Path::new)
        .or_else(|| path.strip_prefix(folder).ok())
}

/// [`Path::join`] in one allocation, for what is done to every file of a walk.
pub fn join(folder: &Path, name: &OsStr) -> PathBuf {
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.len());
    path.extend([folder.as_os_str(), name]);
    path
}

/// Resolves `.` and `..` without asking the file system.
pub fn normalise(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir
                if matches!(clean.components().next_back(), Some(Component::Normal(_))) =>
            {
                clean.pop();
            }
            _ => clean.push(part),
        }
    }
    if clean.as_os_str().is_empty() { PathBuf::from(".") } else { clean }
}

/// The real path where there is one, which tells whether two names are the same file.
pub fn resolve(path: &Path) -> PathBuf {
    path.canonicalize()
        .or_else(|_| std::path::absolute(path).map(|path| normalise(&path)))
        .unwrap_or_else(|_| path.to_owned())
}

/// The top of the Git work tree that holds an absolute path.
pub fn repository_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}
