//! What .gitignore files leave out of a walk. A file that Git tracks is deployed whatever they say,
//! so it stays in.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};
use std::time::Duration;

use foldhash::HashMap;
use ignore::gitignore::Gitignore;

use super::program;

const GIT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Kept,
    Ignored,
    /// A pattern matches it, and `git` did not say whether it is tracked.
    MaybeTracked,
}

/// Only the files that are committed with the input count, and not the user's or the clone's own
/// lists, so that every machine agrees.
pub(super) struct Ignores {
    root: PathBuf,
    /// Whether the .gitignore files above the root count, up to that of the repository.
    uses_parents: bool,
    folders: RwLock<HashMap<OsString, Arc<Folder>>>,
}

/// What holds for the entries of one folder.
#[derive(Clone, Default)]
struct Folder {
    /// The patterns of this folder and those above it, outermost first.
    patterns: Vec<Arc<Gitignore>>,
    repository: Option<Arc<Repository>>,
    /// The folder is ignored, and is entered only for the tracked files in it.
    is_ignored: bool,
}

struct Repository {
    root: PathBuf,
    /// The tracked files that a pattern matches. Git is asked only once something is ignored.
    tracked: OnceLock<Option<BTreeSet<PathBuf>>>,
}

impl Ignores {
    pub fn new(root: &Path, uses_parents: bool) -> Self {
        Self { root: root.to_owned(), uses_parents, folders: RwLock::default() }
    }

    /// `path` is absolute, and below the root.
    pub fn status(&self, path: &Path, is_folder: bool) -> Status {
        let Some(folder) = path.parent().map(|parent| self.folder(parent)) else {
            return Status::Kept;
        };
        if !folder.ignores(path, is_folder) {
            return Status::Kept;
        }
        let Some(repository) = &folder.repository else { return Status::Ignored };
        let Some(tracked) = repository.tracked.get_or_init(|| repository.ask_git()) else {
            return Status::MaybeTracked;
        };
        match tracked.range(path.to_owned()..).next() {
            Some(file) if file.starts_with(path) => Status::Kept,
            _ => Status::Ignored,
        }
    }

    fn folder(&self, path: &Path) -> Arc<Folder> {
        let name = path.as_os_str();
        if let Some(known) = self.folders.read().unwrap_or_else(PoisonError::into_inner).get(name) {
            return known.clone();
        }
        let folder = Arc::new(self.read_folder(path));
        let mut folders = self.folders.write().unwrap_or_else(PoisonError::into_inner);
        folders.entry(name.to_owned()).or_insert(folder).clone()
    }

    fn read_folder(&self, path: &Path) -> Folder {
        let mut folder = Folder::default();
        if path.join(".git").exists() {
            let repository = Repository { root: path.to_owned(), tracked: OnceLock::new() };
            folder.repository = Some(Arc::new(repository));
        } else if let Some(parent) = path.parent()
            && (self.uses_parents || path != self.root)
        {
            folder = Folder::clone(&self.folder(parent));
            // The user named the root, so it is entered even if it is ignored.
            folder.is_ignored = !self.root.starts_with(path) && folder.ignores(path, true);
        } else if let Some(root) = super::paths::repository_root(path) {
            let repository = Repository { root: root.to_owned(), tracked: OnceLock::new() };
            folder.repository = Some(Arc::new(repository));
        }
        let file = path.join(".gitignore");
        if file.is_file() {
            folder.patterns.push(Arc::new(Gitignore::new(file).0));
        }
        folder
    }
}

impl Folder {
    fn ignores(&self, entry: &Path, is_folder: bool) -> bool {
        let mut matches = self.patterns.iter().rev().map(|file| file.matched(entry, is_folder));
        self.is_ignored
            || matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }
}

impl Repository {
    fn ask_git(&self) -> Option<BTreeSet<PathBuf>> {
        let git_folder = self.root.join(".git");
        if git_folder.is_dir() && !git_folder.join("index").exists() {
            return Some(BTreeSet::new());
        }
        let mut git = Command::new("git");
        // A repository's own settings could otherwise name a program to run.
        git.args(["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--ignored"]);
        git.arg("--exclude-per-directory=.gitignore").current_dir(&self.root);
        // A Git hook sets these, for a repository that may be another one.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            git.env_remove(variable);
        }
        let listed = program::output(&mut git, GIT_TIMEOUT).ok()?;
        Some(listed.split_terminator('\0').map(|name| self.root.join(name)).collect())
    }
}
