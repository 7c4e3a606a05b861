//! The covariance of very many ratings, from random draws of their errors.
//!
//! The covariance is `H⁻¹ S H⁻¹`, for the information `H` and the spread `S` of the residuals. A vector with covariance
//! `S` is a sum of terms with random signs, and solving with `H` turns it into one with the ratings' whole covariance.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use crate::solver::Solver;
use crate::sparse::{Sparse, add};

/// The draws that are solved for together.
const LANES: usize = 16;
/// The draws in all: as many as make about `WORK` with the pairings and players. With 256, a margin is within 4%.
const DRAWS: std::ops::RangeInclusive<usize> = 32..=256;
const WORK: usize = 40_000_000;
const TOLERANCE: f64 = 0.01;

/// For each block of draws, each parameter's errors.
pub(crate) struct Sketch(Vec<Vec<[f32; LANES]>>);

/// Vectors whose covariance is `spread`, but for its border, which hardly touches the ratings.
fn noise(spread: &Sparse, seed: u64) -> Vec<[f64; LANES]> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut signed = |variance: f64| {
        let signs = random.next_u64();
        let root = variance.sqrt().to_bits();
        std::array::from_fn(|lane| f64::from_bits(root | (signs << lane & 1 << 63)))
    };

    let mut rows: Vec<[f64; LANES]> = spread.own.iter().map(|&own| signed(own)).collect();
    for (&[a, b], &weight) in spread.pairings.ends.iter().zip(&spread.weights) {
        let term = signed(weight);
        add(&mut rows[a as usize], &term, 1.0);
        add(&mut rows[b as usize], &term, -1.0);
    }
    rows
}

impl Sketch {
    /// `centre` does to a vector of errors what was done to the ratings.
    pub(crate) fn new(information: &Solver, spread: &Sparse, centre: impl Fn(&mut [f64]) + Sync) -> Sketch {
        let size = spread.weights.len() + 4 * spread.own.len();
        let mut blocks = vec![Vec::new(); (WORK / size).clamp(*DRAWS.start(), *DRAWS.end()) / LANES];
        let draw = |seed: usize| {
            let errors = information.solve(noise(spread, seed as u64), TOLERANCE);
            let mut block = vec![[0.0; LANES]; errors.len()];
            for lane in 0..LANES {
                let mut column: Vec<f64> = errors.iter().map(|row| row[lane]).collect();
                centre(&mut column);
                for (row, error) in block.iter_mut().zip(column) {
                    row[lane] = error as f32;
                }
            }
            block
        };

        blocks.par_iter_mut().enumerate().for_each(|(seed, block)| *block = draw(seed));
        Sketch(blocks)
    }

    /// The variance of one parameter, less another if that is given.
    pub(crate) fn variance(&self, parameter: usize, other: Option<usize>) -> f64 {
        let squares = self.0.iter().flat_map(|block| {
            let other = other.map_or([0.0; LANES], |other| block[other]);
            block[parameter].into_iter().zip(other).map(|(error, other)| f64::from(error - other).powi(2))
        });

        // The variance is itself a little uncertain, which Student's t makes up for.
        let draws = (self.0.len() * LANES) as f64;
        squares.sum::<f64>() / draws * (1.0 + 2.5 / draws)
    }
}
