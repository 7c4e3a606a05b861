//! Setup Chess: known armies, games between drafters, and campaigns that solve for the best mix of armies.

mod armies;
mod gate;
mod matrix;
mod meetings;
mod plan;
mod report;
mod side;
mod solution;
mod venue;

pub use gate::Gate;
pub use meetings::Payoffs;
pub use plan::Campaign;
pub use side::Side;
pub use venue::{Contender, Venue};

/// Campaigns and their gates. Their settings do not say how far they go, so only their own commands resume them.
pub const ABOUT: crate::About = crate::About {
    noun: "campaign",
    settings: "campaign.toml",
    verb: None,
    growing: &[],
    outputs: &["pool.json", "gate.json"],
    marks: &[],
};
