//! `hostUsers: false`: where its use fails, and where it could be adopted.

mod obstacle;
pub mod readiness;
pub mod usage;

use super::Settings;
use crate::kubernetes::Need;

fn needs(_: &Settings) -> Vec<Need> {
    [Need::WORKLOADS, Need::STORAGE, &[Need::NODES, Need::Objects("node.k8s.io", "RuntimeClass")]].concat()
}
