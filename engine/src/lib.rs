//! The engine: evaluation, search, books and tablebases, behind UCI and XBoard fronts.

mod bench;
mod book;
mod builtin;
mod chances;
mod choice;
mod command;
mod draft;
mod engine;
mod error;
mod eval;
mod front;
mod handicap;
mod options;
mod play_out;
mod search;

pub use bench::bench_games;
pub use builtin::{has_weights, plays_well};
pub use chances::Chances;
pub use command::{Args, main};
pub use draft::breeding;
pub use engine::Engine;
pub use error::{EngineError, FileError};
pub use eval::network::{Accumulators, MAX_ACTIVE_INPUTS, Network, PolicyInputs, THREAT_INPUTS, each_input, inputs_of};
pub use eval::{
    Definition, Definitions, ExpressionError, FEATURES, Feature, FeatureSet, Guess, Program, SCORE_SCALE, Selection,
    Term, Weights, phase, raw_values,
};
pub use handicap::RATINGS;
pub use options::search_options;
pub use play_out::{GameEnd, play_out};
pub use search::{Clock, Iteration, Limits, Observer, STACK_BYTES, Score, SearchResult, Signal, Silent};

/// The name that the engine gives itself: its version, and a fingerprint of its source and data.
pub const NAME: &str = concat!("assay ", env!("CARGO_PKG_VERSION"), "+", env!("ASSAY_BUILD"));
