//! Learning an evaluation: data sets, tuned weights and networks.

mod adam;
mod backprop;
mod chances;
mod datagen;
mod dataset;
mod discovery;
mod export;
mod import;
mod labels;
mod lessons;
mod library;
mod linear;
mod policy;
mod rescore;
mod samples;
mod self_play;
pub mod steps;
mod subsets;
mod training;
mod tune;

pub use datagen::{SelfPlay, Totals};
pub use discovery::{Found, Search};
pub use export::{Export, Format};
pub use import::Import;
pub use labels::Labels;
pub use lessons::{Lesson, Lessons, wants_quiet};
pub use library::Library;
pub use rescore::Rescore;
pub use samples::Data;
pub use subsets::{SubsetFit, Subsets, idle_features};
pub use training::Training;
pub use tune::{Start, Tuned, Tuning};

/// The losses after one pass over the data.
#[derive(Clone, Copy, Debug)]
pub struct Epoch {
    pub number: u32,
    pub training_loss: f32,
    pub validation_loss: f32,
}

impl std::fmt::Display for Epoch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "epoch {}: training loss {:.5}, validation loss {:.5}",
            self.number, self.training_loss, self.validation_loss
        )
    }
}
