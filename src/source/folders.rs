//! Finds the files below a folder that the user named.
//!
//! It goes down one level at a time, and threads share the folders of a level. So a small folder
//! waits for no thread, and a deep one needs no stack.

use std::ffi::OsStr;
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::gitignore::{Ignores, Status};
use super::walk::{Found, is_manifest_name, is_tool_file, unreadable};
use super::{Excludes, paths};
use crate::finding::{Coverage, Gap, Unseen, UnseenKind};

/// From this many folders on a level, other threads are worth their start.
const MANY: usize = 16;

/// The files in order of their paths, except that those reached through a link come last: of two
/// names for one file, the first is kept.
pub(super) fn files_below(
    root: &Found,
    excludes: &Excludes,
    coverage: &mut Coverage,
) -> Vec<Found> {
    let in_repository = root.project.join(".git").exists();
    let walk = Walk { root, excludes };
    let mut listing = walk.all(Ignores::of_root(&root.real, in_repository));
    // A folder that is named overrides a .gitignore above it that hides all it holds.
    if listing.files.is_empty() && listing.linked_files.is_empty() && in_repository {
        listing = walk.all(Ignores::of_root(&root.real, false));
    }
    coverage.absorb(listing.coverage);
    sort(&mut listing.files);
    sort(&mut listing.linked_files);
    listing.files.append(&mut listing.linked_files);
    listing.files
}

fn sort(files: &mut [Found]) {
    files.sort_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
}

struct Walk<'w> {
    root: &'w Found,
    excludes: &'w Excludes,
}

struct Folder {
    /// As the user would type it.
    path: PathBuf,
    /// Absolute, with only the root's links resolved. Patterns are matched against this.
    absolute: PathBuf,
    /// With all links resolved.
    real: Arc<Path>,
    /// The real paths of the folders that led here, and of those above the root.
    above: Vec<Arc<Path>>,
    is_linked: bool,
    ignores: Ignores,
}

/// What some folders hold.
#[derive(Default)]
struct Listing {
    files: Vec<Found>,
    linked_files: Vec<Found>,
    folders: Vec<Folder>,
    coverage: Coverage,
}

impl Walk<'_> {
    fn all(&self, ignores: Ignores) -> Listing {
        let mut all = Listing::default();
        let mut level = vec![Folder {
            path: self.root.path.clone(),
            absolute: self.root.real.clone(),
            real: self.root.real.as_path().into(),
            above: self.root.real.ancestors().skip(1).map(Arc::from).collect(),
            is_linked: false,
            ignores,
        }];
        while !level.is_empty() {
            level.sort_by(|one, other| one.path.cmp(&other.path));
            let listings: Vec<Listing> = if level.len() < MANY {
                level.drain(..).map(|folder| self.list(&folder)).collect()
            } else {
                level.par_drain(..).map(|folder| self.list(&folder)).collect()
            };
            all.files.reserve(listings.iter().map(|listing| listing.files.len()).sum());
            for listing in listings {
                all.files.extend(listing.files);
                all.linked_files.extend(listing.linked_files);
                all.coverage.absorb(listing.coverage);
                level.extend(listing.folders);
            }
        }
        all
    }

    fn list(&self, folder: &Folder) -> Listing {
        let mut listing = Listing::default();
        if let Err(error) = self.add_entries(folder, &mut listing) {
            listing.coverage.gaps.push(unreadable(&folder.path, &error.kind().into()));
        }
        // This leaves little for the sort of all files, which has one thread.
        sort(&mut listing.files);
        listing
    }

    fn add_entries(&self, folder: &Folder, listing: &mut Listing) -> io::Result<()> {
        for entry in fs::read_dir(&folder.path)? {
            let entry = entry?;
            let name = entry.file_name();
            if name != ".git" {
                self.add(folder, &name, entry.file_type(), listing);
            }
        }
        Ok(())
    }

    fn add(
        &self,
        folder: &Folder,
        name: &OsStr,
        kind: io::Result<FileType>,
        listing: &mut Listing,
    ) {
        let path = paths::join(&folder.path, name);
        let absolute = paths::join(&folder.absolute, name);
        if self.is_excluded(&path, &absolute) {
            return;
        }
        let is_link = kind.as_ref().is_ok_and(FileType::is_symlink);
        let Some(kind) = followed(&path, kind, &mut listing.coverage) else { return };
        let is_wanted =
            kind.is_dir() || is_manifest_name(&path) || (kind.is_file() && is_tool_file(&path));
        if !is_wanted {
            return;
        }
        let status = folder.ignores.status(&absolute, kind.is_dir());
        if status != Status::Kept {
            return leave_out(&path, status, &mut listing.coverage);
        }
        let is_linked = is_link || folder.is_linked;
        if kind.is_dir() {
            listing.folders.extend(folder.enter(path, absolute, is_linked));
        } else if !kind.is_file() {
            let reason = "not a regular file; name it on the command line to read a pipe";
            listing.coverage.gaps.push(Gap::new(paths::display(&path), reason));
        } else if is_linked {
            listing.linked_files.push(self.found(paths::resolve(&path), path));
        } else {
            listing.files.push(self.found(absolute, path));
        }
    }

    fn is_excluded(&self, path: &Path, absolute: &Path) -> bool {
        !self.excludes.is_empty()
            && paths::below(&self.root.path, path)
                .is_some_and(|below| self.excludes.matches(absolute, below))
    }

    fn found(&self, real: PathBuf, path: PathBuf) -> Found {
        Found { path, real, project: self.root.project.clone(), is_named: false, is_fetched: false }
    }
}

impl Folder {
    /// A folder in this one. There is none for a link to a folder above, which would lead back
    /// here.
    fn enter(&self, path: PathBuf, absolute: PathBuf, is_linked: bool) -> Option<Self> {
        let real = Arc::from(if is_linked { paths::resolve(&path) } else { absolute.clone() });
        let mut above = self.above.clone();
        above.push(self.real.clone());
        if is_linked && above.contains(&real) {
            return None;
        }
        let ignores = self.ignores.enter(&absolute);
        Some(Self { path, absolute, real, above, is_linked, ignores })
    }
}

/// The type of an entry, or of what it links to. A dead link matters only under a manifest's name.
fn followed(path: &Path, kind: io::Result<FileType>, coverage: &mut Coverage) -> Option<FileType> {
    match kind {
        Ok(kind) if !kind.is_symlink() => return Some(kind),
        Ok(_) => match fs::metadata(path) {
            Ok(target) => return Some(target.file_type()),
            Err(_) if is_manifest_name(path) => {
                let reason = "cannot be read: the link leads nowhere";
                coverage.gaps.push(Gap::new(paths::display(path), reason));
            }
            Err(_) => {}
        },
        Err(error) => coverage.gaps.push(unreadable(path, &error.kind().into())),
    }
    None
}

fn leave_out(path: &Path, status: Status, coverage: &mut Coverage) {
    if status == Status::MaybeTracked {
        let reason = ".gitignore leaves it out, and git could not say whether it is tracked";
        coverage.unseen.push(Unseen::new(UnseenKind::Ignored, paths::display(path), reason));
    } else {
        coverage.skip(paths::display(path), "ignored by .gitignore");
    }
}
