//! How a file outside any chart is read, by its name and by what kustomizations say of it.

use std::collections::HashSet;
use std::path::PathBuf;

use super::amendments::AmendedFiles;
use super::fragment::Listings;
use super::walk::Found;
use super::{node_file, unread};
use crate::finding::{Amendments, UnseenKind};
use crate::kubernetes::Origin;

pub(super) enum Role {
    Manifest(Origin, Amendments),
    /// Its name says that it is another tool's input.
    Foreign(UnseenKind),
    /// It lies beside a kustomization, and none names it.
    Unlisted,
    NodeFile,
}

pub(super) struct Roles {
    /// What a kustomization lists is a manifest, whatever its name.
    pub listed: HashSet<PathBuf>,
    pub patches: HashSet<PathBuf>,
    pub listings: Listings,
    pub amended: AmendedFiles,
}

impl Roles {
    pub fn of(&self, file: &Found) -> Role {
        let is_listed = self.listed.contains(&file.real);
        if !is_listed && let Some(kind) = foreign_kind(file) {
            return Role::Foreign(kind);
        }
        if node_file::is_node_file(&file.path) {
            return Role::NodeFile;
        }
        if !is_listed && self.listings.leave_out(file) {
            return Role::Unlisted;
        }
        let origin =
            if self.patches.contains(&file.real) { Origin::Patch } else { Origin::Manifest };
        Role::Manifest(origin, self.amended.of(&file.real))
    }
}

/// The tool whose input a file is. A pipe can be read only once, and so is taken for manifests.
fn foreign_kind(file: &Found) -> Option<UnseenKind> {
    let kind = unread::kind_by_name(&file.path)?;
    if file.is_named && !file.real.is_file() { None } else { Some(kind) }
}
