//! The retired ingress-nginx: its installs, and the Ingresses that they serve.

mod annotations;
mod build;
pub mod controller;
pub mod ingress;
mod install;
mod release;
mod routing;
mod workload;

use super::Check;
use crate::kubernetes::Object;

/// Keeps what both rules need to know about controllers and classes.
pub(super) fn gather(object: &Object<'_>, check: &mut Check<'_>) {
    workload::gather(object, check);
    release::gather(object, check);
    routing::gather(object, check);
}
