//! Bytes to trees whose nodes know their byte span, in kubectl's dialect of YAML and JSON.

#[cfg(any(test, fuzzing))]
pub mod agreement;
mod builder;
mod chunk;
mod decode;
mod decoded;
mod dialect;
mod edit;
mod embedded;
mod emit;
mod error;
pub mod hcl;
mod json;
mod key_map;
mod lines;
mod list;
mod node;
mod outline;
mod path;
mod path_tree;
mod pieces;
mod scalar;
mod scanner;
mod search;
mod slots;
mod sniff;
mod template;
mod tree;
mod value;
mod yaml;

#[cfg(test)]
pub mod tests;

pub use chunk::{Chunk, split};
pub use decode::{Encoding, decode};
pub use edit::{Edit, Editor};
pub use error::ParseError;
pub use key_map::KeyMap;
pub use lines::{Lines, Position};
pub use list::List;
pub use node::Node;
pub use path::Step;
pub use path_tree::PathTree;
pub use pieces::{CutError, ListHead, Piece, Pieces, Shape};
pub use scalar::Typed;
pub use sniff::top_level_keys;
pub use tree::{Span, Tree};

/// The most text that one input may hold, since spans are 32-bit offsets.
pub const MAX_INPUT_BYTES: u64 = u32::MAX as u64;
