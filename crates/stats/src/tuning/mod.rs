//! Searching for the best values of a player's numbers, from pairs of games between two sets of them.
//!
//! A search is replayed when its run is resumed, perhaps on another machine. So all that decides a value uses `libm`,
//! whose results are the same everywhere, and a generator that `rand` keeps portable.

mod climb;
mod coupling;
mod crashes;
mod dimension;
mod hill;
mod spsa;

pub use climb::Climb;
pub use crashes::{Barrier, Crashes};
pub use dimension::Dimension;
pub use hill::Profile;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
pub use spsa::{Spsa, SpsaStep};

use crate::{ELO_PER_LOGIT, Estimate};

/// The first set's half points in the two games of a pair.
pub type PairPoints = [u8; 2];

/// Two dimensions whose best values depend on each other.
pub struct Coupling {
    pub dimensions: [usize; 2],
    /// The Elo that raising both by a step gains beyond raising each alone.
    pub synergy: Estimate,
}

/// A method of search. It proceeds in rounds, and a round's values follow from the seed and the earlier rounds.
pub trait Search: Sync {
    /// The size of the next round.
    fn round_pairs(&self) -> u64;

    /// The two sets of values that meet in a pair of the next round. Pairs count from the start of the search.
    fn trial(&self, pair: u64) -> [Vec<f64>; 2];

    /// Ends a round. A pair that says nothing about strength has no points.
    fn learn(&mut self, pairs: &[(u64, Option<PairPoints>)]);

    /// Keeps a dimension within narrower ends from now on.
    fn narrow(&mut self, dimension: usize, ends: [f64; 2]);

    /// The best values so far.
    fn values(&self) -> Vec<f64>;

    /// What is known about each dimension, with the others at their best.
    fn profiles(&self) -> Vec<Profile>;

    fn couplings(&self) -> Vec<Coupling> {
        Vec::new()
    }
}

/// Whether a gain on fresh games is sure enough for its values to be recommended in place of the start.
pub fn is_borne_out(gain: Estimate) -> bool {
    const CONFIDENCE: f64 = 0.99;
    gain.chance_positive() >= CONFIDENCE
}

fn generator(seed: u64, pair: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(40) ^ pair)
}

/// A pair's result as Elo, on the tangent of the logistic curve at an even score.
fn linear_elo([first, second]: PairPoints) -> f64 {
    (f64::from(first + second) - 2.0) * ELO_PER_LOGIT
}
