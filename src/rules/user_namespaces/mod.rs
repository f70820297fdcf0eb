//! `hostUsers: false`: where its use fails, and where it could be adopted.

mod obstacle;
pub mod readiness;
pub mod usage;
