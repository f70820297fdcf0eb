//! What .gitignore files leave out of a walk. A file that Git tracks is deployed whatever they say,
//! so it stays in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ignore::gitignore::Gitignore;

use super::{paths, program};

const GIT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Kept,
    Ignored,
    /// A pattern matches it, and `git` did not say whether it is tracked.
    MaybeTracked,
}

/// What holds for the entries of one folder. Only the files that are committed with the input
/// count, and not the user's or the clone's own lists, so that every machine agrees.
#[derive(Clone, Default)]
pub(super) struct Ignores {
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
    /// For a folder that the user named, which is entered even if it is ignored. `uses_parents` says
    /// whether the .gitignore files above it count, up to that of the repository.
    pub fn of_root(root: &Path, uses_parents: bool) -> Self {
        let above = match root.parent() {
            Some(parent) if uses_parents && !root.join(".git").exists() => {
                Self::of_root(parent, true)
            }
            _ => paths::repository_root(root).map(Self::of_repository).unwrap_or_default(),
        };
        above.with_patterns_of(root)
    }

    /// For a folder in this one, given by its absolute path.
    pub fn enter(&self, folder: &Path) -> Self {
        let above = if folder.join(".git").exists() {
            Self::of_repository(folder)
        } else {
            Self { is_ignored: self.ignores(folder, true), ..self.clone() }
        };
        above.with_patterns_of(folder)
    }

    fn of_repository(root: &Path) -> Self {
        let repository = Repository { root: root.to_owned(), tracked: OnceLock::new() };
        Self { repository: Some(Arc::new(repository)), ..Self::default() }
    }

    fn with_patterns_of(mut self, folder: &Path) -> Self {
        let file = folder.join(".gitignore");
        if file.is_file() {
            self.patterns.push(Arc::new(Gitignore::new(file).0));
        }
        self
    }

    /// `path` is absolute, and in this folder.
    pub fn status(&self, path: &Path, is_folder: bool) -> Status {
        if !self.ignores(path, is_folder) {
            return Status::Kept;
        }
        let Some(repository) = &self.repository else { return Status::Ignored };
        let Some(tracked) = repository.tracked.get_or_init(|| repository.ask_git()) else {
            return Status::MaybeTracked;
        };
        match tracked.range(path.to_owned()..).next() {
            Some(file) if file.starts_with(path) => Status::Kept,
            _ => Status::Ignored,
        }
    }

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
