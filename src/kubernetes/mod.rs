//! The vocabulary that sources and rules share: objects, pod specs, versions, images and addresses.

pub mod address;
pub mod component;
pub mod embedded;
mod form;
mod image;
pub mod lifecycle;
mod machine;
mod object;
mod placeholder;
mod pod;
mod shell;
pub mod table;
mod timeline;
mod version;
mod word;

pub use form::{Form, is_kustomization_name};
pub use image::Image;
pub use machine::Machine;
pub use object::{Object, Origin};
pub use placeholder::is_placeholder;
pub use pod::PodSpec;
pub use timeline::TIMELINE;
pub use version::{Release, Target, Version};
pub use word::Word;
