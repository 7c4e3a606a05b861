//! Learning an evaluation: data sets, tuned weights and networks.

mod adam;
mod datagen;
mod dataset;
mod import;
mod samples;
mod tune;

pub use datagen::{SelfPlay, Totals};
pub use import::Import;
pub use samples::Data;
pub use tune::{Tuned, Tuning};

/// The losses after one pass over the data.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Epoch {
    pub number: u32,
    pub training_loss: f32,
    pub validation_loss: f32,
}
