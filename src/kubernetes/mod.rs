//! The vocabulary that sources and rules share: objects, pod specs, versions, images and addresses.

pub mod address;
pub mod component;
pub mod constraint;
pub mod embedded;
pub mod fields;
mod form;
pub mod gates;
mod image;
pub mod lifecycle;
mod machine;
mod mount;
mod need;
mod object;
mod ownership;
mod placeholder;
mod pod;
pub mod quantity;
mod shell;
pub mod table;
mod timeline;
mod version;
mod word;

pub use form::{Form, is_kustomization_name};
pub use image::Image;
pub use machine::{Machine, Placement};
pub use mount::ConfigKey;
pub use need::Need;
pub use object::{Object, Origin};
pub use ownership::{LAST_APPLIED, Manager, ManagerKind};
pub use placeholder::is_placeholder;
pub use pod::PodSpec;
pub use timeline::TIMELINE;
pub use version::{Release, Target, Version};
pub use word::Word;
