//! How the slope in one dimension changes with another.

use crate::Estimate;

/// The prior's standard deviation of a coupling that exists, as a share of the two dimensions' mean step loss.
const SPREAD: f64 = 0.8;

/// For each two dimensions, the regression of results on the product of their places, in steps.
pub(super) struct Couplings {
    dimensions: usize,
    /// Weighted sums of product × Elo and of product², in the upper triangle.
    sums: Vec<[f64; 2]>,
}

impl Couplings {
    pub(super) fn new(dimensions: usize) -> Couplings {
        Couplings { dimensions, sums: vec![[0.0; 2]; dimensions * dimensions] }
    }

    fn index(&self, a: usize, b: usize) -> usize {
        a.min(b) * self.dimensions + a.max(b)
    }

    /// Adds a pair: the places of its two sets, in steps from the centre, and the Elo that single dimensions leave over.
    pub(super) fn add(&mut self, [first, second]: &[Vec<f64>; 2], elo: f64, weight: f64) {
        for (a, row) in self.sums.chunks_exact_mut(self.dimensions).enumerate() {
            for (b, sums) in row.iter_mut().enumerate().skip(a + 1) {
                let product = first[a] * first[b] - second[a] * second[b];
                sums[0] += weight * product * elo;
                sums[1] += weight * product * product;
            }
        }
    }

    /// Follows a dimension's step as it changes by `ratio`. What was learned at far wider steps is mostly forgotten.
    pub(super) fn rescale(&mut self, dimension: usize, ratio: f64) {
        let kept = (1.5 * ratio).min(1.0).powi(6);
        for other in (0..self.dimensions).filter(|&other| other != dimension) {
            let index = self.index(dimension, other);
            self.sums[index] = [self.sums[index][0] * kept / ratio, self.sums[index][1] * kept / (ratio * ratio)];
        }
    }

    /// What the games alone say.
    pub(super) fn measured(&self, a: usize, b: usize) -> Estimate {
        let [agreement, information] = self.sums[self.index(a, b)];
        let information = information.max(1e-12);
        Estimate::new(agreement / information, 1.0 / information.sqrt())
    }

    /// The posterior's mean and variance, if a dimension is coupled to few others. `step_losses` are the two's.
    pub(super) fn believed(&self, a: usize, b: usize, step_losses: [f64; 2]) -> (f64, f64) {
        let [agreement, information] = self.sums[self.index(a, b)];
        let prior = SPREAD * SPREAD * step_losses[0] * step_losses[1];
        let variance = prior / (1.0 + prior * information);
        let mean = agreement * variance;

        let prior_odds = 1.5 / self.dimensions as f64;
        let odds = prior_odds * libm::exp((agreement * mean / 2.0).min(100.0)) / (1.0 + prior * information).sqrt();
        let chance = odds / (1.0 + odds);
        (chance * mean, chance * (variance + (1.0 - chance) * mean * mean))
    }
}
