//! Logistic regression of game results on measurements taken along the games.

use nalgebra::{DMatrix, DVector};

use crate::dense::{ridged, sandwich, separable};
use crate::encounter::maximise;
use crate::{Encounter, Estimate, WEAK_PRIOR, precision};

/// Rows of measurements, in clusters that each share one result.
#[derive(Default)]
pub struct Observations {
    values: Vec<f32>,
    /// Each cluster's half points, and where its values end.
    clusters: Vec<(u8, usize)>,
}

impl Observations {
    /// Adds the rows of one game, one after another, and the half points that they led to.
    pub fn push(&mut self, rows: &[f32], half_points: u8) {
        self.values.extend(rows);
        self.clusters.push((half_points, self.values.len()));
    }

    /// How many games have been added.
    pub fn games(&self) -> usize {
        self.clusters.len()
    }

    /// Fits the first `used` columns of rows that are `width` wide. Gives each one's worth in Elo for one unit.
    pub fn fit(&self, width: usize, used: usize) -> Vec<Option<Estimate>> {
        let prior = precision(WEAK_PRIOR);
        // The log-posterior, and if `fully`: its gradient, the information, and the squared gradients by cluster.
        let measure = |weights: &[f64], fully: bool| {
            let weights = DVector::from_column_slice(weights);
            let (mut height, mut gradient) = (-prior / 2.0 * weights.norm_squared(), &weights * -prior);
            let (mut information, mut spread) = (DMatrix::zeros(used, used), DMatrix::zeros(used, used));
            let (mut row, mut slope, mut start) = (DVector::zeros(used), DVector::zeros(used), 0);
            for &(first, end) in &self.clusters {
                slope.fill(0.0);
                for values in self.values[std::mem::replace(&mut start, end)..end].chunks_exact(width) {
                    row.iter_mut().zip(values).for_each(|(cell, &value)| *cell = value.into());
                    let fit =
                        Encounter { white: 0, black: 0, first, second: None, count: 1 }.fit(row.dot(&weights), 0.0);
                    height += fit.log_likelihood;
                    if fully {
                        slope.axpy(fit.by_gap, &row, 1.0);
                        information.ger(fit.weight, &row, &row, 1.0);
                    }
                }
                if fully {
                    gradient += &slope;
                    spread.ger(1.0, &slope, &slope, 1.0);
                }
            }
            (height, gradient, information, spread)
        };
        let mut weights = vec![0.0; used];
        let is_separable = separable(measure(&weights, true).2 / (self.clusters.len() as f64 / 1000.0).max(1.0));
        maximise(
            &mut weights,
            |weights| measure(weights, false).0,
            |weights| {
                let (_, gradient, information, _) = measure(weights, true);
                ridged(information, prior)
                    .cholesky()
                    .map_or_else(Vec::new, |factor| factor.solve(&gradient).data.into())
            },
        );
        let (_, _, information, spread) = measure(&weights, true);
        let variances = sandwich(ridged(information, prior), spread, self.clusters.len() as u64);
        (0..used)
            .map(|index| {
                Some(Estimate::from_logits(weights[index], variances.as_ref().filter(|_| is_separable[index])?[index]))
            })
            .collect()
    }
}
