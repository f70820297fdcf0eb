//! The retired ingress-nginx: its installs, and the Ingresses that they serve.

pub mod annotations;
mod build;
pub mod controller;
pub mod ingress;
mod install;
mod nearby;
mod release;
pub mod routing;
mod workload;

use super::Check;
use crate::kubernetes::{Object, Origin};

/// Keeps what both rules need to know about controllers and classes.
pub(super) fn gather(object: &Object<'_>, check: &mut Check<'_>) {
    if object.is_dormant() || object.origin == Origin::Release {
        return;
    }
    workload::gather(object, check);
    release::gather(object, check);
    routing::gather(object, check);
}
