//! Setup Chess: known armies, games between drafters, and campaigns that solve for the best mix of armies.
//!
//! It serves assay's own programs, and is no part of the public interface.
#![doc(hidden)]

mod armies;
mod campaign;
mod gate;
mod matrix;
mod meetings;
mod report;
mod side;
mod solution;
mod venue;

pub use campaign::Campaign;
pub use gate::Gate;
pub use meetings::Payoffs;
pub use side::Side;
pub use venue::{Contender, SETTINGS, Venue};
