//! Setup Chess: known armies, games between drafters, and campaigns that solve for the best mix of armies.
//!
//! It serves assay's own programs, and is no part of the public interface.
#![doc(hidden)]

mod armies;
mod campaign;
mod gate;
mod matrix;
mod report;
mod side;
mod solution;
mod table;

pub use campaign::Campaign;
pub use gate::Gate;
pub use side::Side;
pub use table::Payoffs;
