//! Logistic regression of game results on measurements taken along the games.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use crate::dense::{ridged, sandwich, separable};
use crate::encounter::maximise;
use crate::estimate::Z95;
use crate::{Encounter, Estimate, WEAK_PRIOR, precision};

/// One game: its cluster, its half points, and where its rows lie.
type Sample = (u64, u8, Range<usize>);

/// Rows of measurements. Those of one game share its result.
#[derive(Default)]
pub struct Observations {
    values: Vec<f32>,
    games: Vec<Sample>,
}

/// What one unit of each column goes with.
pub struct Regression {
    /// Log-odds.
    weights: Vec<f64>,
    is_separable: Vec<bool>,
    covariance: Option<DMatrix<f64>>,
}

impl Observations {
    /// Adds the rows of one game, one after another, and the half points that they led to. Games of one `cluster`,
    /// such as two on one opening, are not taken as independent.
    pub fn push(&mut self, rows: &[f32], half_points: u8, cluster: u64) {
        self.games.push((cluster, half_points, self.values.len()..self.values.len() + rows.len()));
        self.values.extend(rows);
    }

    /// How many games have been added.
    pub fn games(&self) -> usize {
        self.games.len()
    }

    /// Fits the first `used` columns of rows that are `width` wide.
    pub fn fit(&self, width: usize, used: usize) -> Regression {
        let prior = precision(WEAK_PRIOR);
        let mut games = Vec::from_iter(&self.games);
        games.sort_by_key(|game| game.0);
        let clusters: Vec<&[&Sample]> = games.chunk_by(|a, b| a.0 == b.0).collect();

        // The log-posterior, and if `fully`: its gradient, the information, and the squared gradients by cluster.
        let measure = |weights: &[f64], fully: bool| {
            let weights = DVector::from_column_slice(weights);
            let mut height = -prior / 2.0 * weights.norm_squared();
            let mut gradient = &weights * -prior;
            let mut information = DMatrix::zeros(used, used);
            let mut spread = DMatrix::zeros(used, used);
            let mut row = DVector::zeros(used);
            let mut slope = DVector::zeros(used);

            for cluster in &clusters {
                slope.fill(0.0);
                for (_, half_points, place) in *cluster {
                    let game = Encounter { white: 0, black: 0, first: *half_points, second: None, count: 1 };
                    for values in self.values[place.clone()].chunks_exact(width) {
                        for (cell, &value) in row.iter_mut().zip(values) {
                            *cell = value.into();
                        }
                        let fit = game.fit(row.dot(&weights), 0.0);
                        height += fit.log_likelihood;
                        if fully {
                            slope.axpy(fit.by_gap, &row, 1.0);
                            information.ger(fit.weight, &row, &row, 1.0);
                        }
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
        let is_separable = separable(measure(&weights, true).2 / (games.len() as f64 / 1000.0).max(1.0));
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
        let covariance = sandwich(ridged(information, prior), spread, clusters.len() as u64);
        Regression { weights, is_separable, covariance }
    }
}

impl Regression {
    fn covariance(&self, a: usize, b: usize) -> Option<f64> {
        Some(self.covariance.as_ref().filter(|_| self.is_separable[a] && self.is_separable[b])?[(a, b)])
    }

    /// A column's worth in Elo for one unit; `None` if it never varies by itself.
    pub fn worth(&self, column: usize) -> Option<Estimate> {
        Some(Estimate::from_logits(self.weights[column], self.covariance(column, column)?))
    }

    /// A column's worth as a multiple of another's: the best guess, and the ends of Fieller's 95% interval. `None`
    /// unless the `unit` is worth twice its margin, since the ratio would mean nothing.
    pub fn ratio(&self, column: usize, unit: usize) -> Option<[f64; 3]> {
        self.worth(unit).filter(|unit| unit.elo() > 2.0 * unit.margin())?;
        let term = |a: usize, b: usize| Some(self.weights[a] * self.weights[b] - Z95 * Z95 * self.covariance(a, b)?);
        let square = term(unit, unit)?;
        let cross = term(column, unit)?;
        let root = (cross * cross - square * term(column, column)?).max(0.0).sqrt();
        Some([self.weights[column] / self.weights[unit], (cross - root) / square, (cross + root) / square])
    }
}
