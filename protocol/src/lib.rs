//! The tolerant reading of protocol lines, which the engine and the harness share.
//!
//! It serves assay's own programs, and is no part of the public interface.
#![doc(hidden)]

mod info;
mod tokens;

pub use info::Info;
pub use tokens::Tokens;
