//! What all the other crates share.

pub mod files;
pub mod protocol;
mod rate;
mod rng;
mod sync;
pub mod text;

pub use rate::Rate;
pub use rng::Rng;
pub use sync::lock;
