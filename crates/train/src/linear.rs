//! Logistic regression on a few dozen dense columns, by Newton's method.

use std::ops::Range;

use anyhow::{Context, Result};
use assay_engine::{FeatureSet, SCORE_SCALE, Term, Weights, phase};
use assay_stats::solve_definite;
use rayon::prelude::*;

use crate::Lessons;
use crate::samples::sigmoid;

const NEWTON_STEPS: usize = 5;
/// Neighbouring positions say much the same, so this many count as one observation against the prior.
pub(crate) const POSITIONS_PER_OBSERVATION: f64 = 5.0;
/// The prior's width: what a term that is not zero may add to an evaluation, in centipawns.
const PRIOR_CENTIPAWNS: f64 = 150.0;
/// Sums are taken over so many rows at a time, in a fixed order, so that they are the same on any number of threads.
pub(crate) const CHUNK: usize = 2048;

/// Positions as rows. Each term has two columns, for the middlegame and the endgame, in log-odds for a weight of 1.
#[derive(Default)]
pub(crate) struct Rows {
    pub(crate) columns: usize,
    pub(crate) values: Vec<f32>,
    pub(crate) targets: Vec<f32>,
    pub(crate) games: Vec<u32>,
}

/// A normal prior on each weight.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Prior {
    pub(crate) means: Vec<f64>,
    pub(crate) precisions: Vec<f64>,
}

pub(crate) fn dot(row: &[f32], weights: &[f64]) -> f32 {
    row.iter().zip(weights).map(|(&value, &weight)| value * weight as f32).sum()
}

impl Rows {
    /// The rows of some games, for some terms of an evaluation.
    pub(crate) fn of(
        lessons: &Lessons,
        games: Range<usize>,
        weights: &Weights,
        features: FeatureSet,
        terms: &[Term],
    ) -> Rows {
        let mut places = vec![None; weights.parameters().len()];
        for (place, term) in terms.iter().enumerate() {
            places[term.parameter.map_or(weights.tables(), |parameter| parameter..parameter + 1)].fill(Some(place));
        }

        let tables = weights.tables();
        let mut rows = Rows { columns: 2 * terms.len(), ..Rows::default() };
        lessons.each(games, |lesson| {
            let start = rows.values.len();
            rows.values.resize(start + rows.columns, 0.0);
            let row = &mut rows.values[start..];
            let early = phase(lesson.position);
            weights.terms(lesson.position, features, |parameter, value| {
                let Some(place) = places[parameter] else { return };
                let sizes = if tables.contains(&parameter) {
                    weights.parameters()[parameter].map(|size| size / 100.0)
                } else {
                    [1.0; 2]
                };
                row[2 * place] += value * sizes[0] * early / SCORE_SCALE;
                row[2 * place + 1] += value * sizes[1] * (1.0 - early) / SCORE_SCALE;
            });
            rows.targets.push(lesson.target);
            rows.games.push(lesson.game as u32);
        });
        rows
    }

    pub(crate) fn each(&self) -> impl Iterator<Item = &[f32]> {
        self.values.chunks(self.columns.max(1))
    }

    /// The pieces' values and the tables are drawn towards what they are now, and any other term towards zero.
    pub(crate) fn prior(&self, weights: &Weights, terms: &[Term]) -> Prior {
        let mut prior = Prior::default();
        for (place, term) in terms.iter().enumerate() {
            let sizes = self.each().map(|row| f64::from(SCORE_SCALE * (row[2 * place] + row[2 * place + 1])).abs());
            let (sum, count) =
                sizes.filter(|&size| size > 0.0).fold((0.0, 0.0), |(sum, count), size| (sum + size, count + 1.0));
            let usual_size = if count > 0.0 { sum / count } else { 1.0 };

            prior.precisions.extend([(usual_size / PRIOR_CENTIPAWNS).powi(2); 2]);
            prior.means.extend(match term.parameter {
                Some(parameter) if weights.is_a_value(parameter) => weights.parameters()[parameter].map(f64::from),
                Some(_) => [0.0; 2],
                None => [100.0; 2],
            });
        }
        prior
    }

    /// The loss's gradient, and its matrix of second derivatives row by row.
    pub(crate) fn derivatives(&self, weights: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let size = self.columns;
        let of_chunk = |(values, targets): (&[f32], &[f32])| {
            let mut sums = vec![0.0f32; (size + 1) * size];
            for (row, target) in values.chunks(size).zip(targets) {
                let expected = sigmoid(dot(row, weights));
                for (column, &value) in row.iter().enumerate().filter(|(_, value)| **value != 0.0) {
                    sums[size * size + column] += (expected - target) * value;
                    let scaled = expected * (1.0 - expected) * value;
                    for (sum, other) in sums[column * size..][..=column].iter_mut().zip(row) {
                        *sum += scaled * other;
                    }
                }
            }
            sums
        };

        let mut total = vec![0.0; (size + 1) * size];
        let chunks = self.values.par_chunks(CHUNK * size).zip(self.targets.par_chunks(CHUNK));
        for sums in chunks.map(of_chunk).collect::<Vec<_>>() {
            for (total, sum) in total.iter_mut().zip(sums) {
                *total += f64::from(sum) / POSITIONS_PER_OBSERVATION;
            }
        }

        let gradient = total.split_off(size * size);
        for row in 0..size {
            for column in 0..row {
                total[column * size + row] = total[row * size + column];
            }
        }
        (gradient, total)
    }

    /// The most probable weights.
    pub(crate) fn fit(&self, prior: &Prior) -> Result<Vec<f64>> {
        // From zero every row is at its steepest, so no step overshoots.
        let mut weights = vec![0.0; self.columns];
        for _ in 0..NEWTON_STEPS {
            let (mut gradient, mut information) = self.derivatives(&weights);
            for column in 0..self.columns {
                gradient[column] += prior.precisions[column] * (weights[column] - prior.means[column]);
                information[column * (self.columns + 1)] += prior.precisions[column];
            }

            for (weight, step) in weights.iter_mut().zip(solve(&mut information, &gradient)?) {
                *weight -= step;
            }
        }
        Ok(weights)
    }
}

/// Solves a system whose matrix was summed in single precision, and so may fall just short of being definite.
pub(crate) fn solve(matrix: &mut [f64], right: &[f64]) -> Result<Vec<f64>> {
    for diagonal in matrix.iter_mut().step_by(right.len() + 1) {
        *diagonal *= 1.0001;
    }
    solve_definite(matrix, right).context("the weights cannot be fitted to these games")
}
