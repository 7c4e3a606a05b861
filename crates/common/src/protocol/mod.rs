//! The tolerant reading of protocol lines, which the engine and the harness share.

mod info;
mod tokens;

pub use info::Info;
pub use tokens::Tokens;
