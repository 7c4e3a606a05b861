//! What an evaluation still gets wrong, and how much of that a new feature would put right.
//!
//! Near the baseline's fit, logistic regression is weighted least squares. So the known terms are kept as an orthonormal basis
//! over the training positions, and a candidate counts only by its part outside that basis. Held-out positions follow along
//! by the same steps, but never decide one.

use assay_engine::SCORE_SCALE;

use super::planes::{inner, subtract};
use crate::linear::{Rows, dot};
use crate::samples::sigmoid;

/// Positions that are all but decided would otherwise count without limit where they are misjudged.
const LEAST_WEIGHT: f32 = 0.02;
/// A column with less than this share outside the basis is in it.
const DEPENDENT: f64 = 1e-4;

pub(super) struct Residual {
    /// How many of the positions, from the first, are for training.
    training: usize,
    games: Vec<u32>,
    /// The root of each position's weight, and the middlegame's share in it.
    scales: Vec<f32>,
    phases: Vec<f32>,
    errors: Vec<f32>,
    basis: Vec<Vec<f32>>,
    /// The raw values of each known feature, scaled.
    known: Vec<Vec<f32>>,
}

/// A candidate, fitted on the training positions.
pub(super) struct Trial {
    /// What it adds to the basis, each with its coefficient.
    columns: Vec<(Vec<f32>, f32)>,
    raw: Vec<f32>,
    /// The squared error that it removes there.
    pub(super) gain: f64,
    /// What it removes in each held-out game.
    pub(super) held_out: Vec<f64>,
    /// Centipawns for a raw value of 1, on average over the phases.
    pub(super) weight: f32,
}

/// How many standard errors the mean of some numbers lies above zero.
pub(super) fn z_score(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    let variance = values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    if variance > 0.0 { mean / (variance / count).sqrt() } else { 0.0 }
}

impl Residual {
    /// The error of `weights` on some rows, of which those from `first_held_out` on are held out.
    pub(super) fn new(rows: &Rows, weights: &[f64], phases: Vec<f32>, first_held_out: u32) -> Residual {
        let expected = Vec::from_iter(rows.each().map(|row| sigmoid(dot(row, weights))));
        let scales = Vec::from_iter(expected.iter().map(|score| (score * (1.0 - score)).max(LEAST_WEIGHT).sqrt()));
        let errors =
            rows.targets.iter().zip(&expected).zip(&scales).map(|((target, score), scale)| (target - score) / scale);

        let mut residual = Residual {
            training: rows.games.partition_point(|&game| game < first_held_out),
            games: rows.games.clone(),
            errors: errors.collect(),
            scales,
            phases,
            basis: Vec::new(),
            known: Vec::new(),
        };
        for term in 0..rows.columns / 2 {
            let column =
                |place: usize| Vec::from_iter(rows.each().zip(&residual.scales).map(|(row, scale)| row[place] * scale));
            let trial = residual.fitted([column(2 * term), column(2 * term + 1)]);
            residual.accept(trial);
        }
        residual
    }

    /// Each training position's weighted error, and its weight.
    pub(super) fn slopes_and_weights(&self) -> (Vec<f32>, Vec<f32>) {
        self.errors[..self.training]
            .iter()
            .zip(&self.scales)
            .map(|(error, scale)| (error * scale, scale * scale))
            .unzip()
    }

    /// The squared error in the held-out games.
    pub(super) fn held_out_error(&self) -> f64 {
        inner(&self.errors[self.training..], &self.errors[self.training..])
    }

    fn over_training(&self, a: &[f32], b: &[f32]) -> f64 {
        inner(&a[..self.training], &b[..self.training])
    }

    pub(super) fn trial(&self, raw: &[i32]) -> Trial {
        let column = |share: fn(f32) -> f32| {
            let rows = raw.iter().zip(&self.scales).zip(&self.phases);
            rows.map(|((&raw, scale), &phase)| raw as f32 * scale * share(phase)).collect()
        };
        self.fitted([column(|phase| phase), column(|phase| 1.0 - phase)])
    }

    /// The trial of a term with these columns for the middlegame and the endgame. Their sum goes first, which gives its weight.
    fn fitted(&self, [early, mut whole]: [Vec<f32>; 2]) -> Trial {
        subtract(&mut whole, -1.0, &early);
        let mut trial = Trial { columns: Vec::new(), raw: whole.clone(), gain: 0.0, held_out: Vec::new(), weight: 0.0 };

        for mut column in [whole, early] {
            let size = self.over_training(&column, &column);
            for known in self.basis.iter().chain(trial.columns.iter().map(|own| &own.0)) {
                let overlap = self.over_training(&column, known);
                subtract(&mut column, overlap as f32, known);
            }

            let left = self.over_training(&column, &column);
            if left <= DEPENDENT * size {
                continue;
            }
            for value in &mut column {
                *value /= left.sqrt() as f32;
            }

            let coefficient = self.over_training(&column, &self.errors);
            if trial.columns.is_empty() {
                trial.weight = SCORE_SCALE * (coefficient / left.sqrt()) as f32;
            }
            trial.gain += coefficient * coefficient;
            trial.columns.push((column, coefficient as f32));
        }

        let mut place = self.training;
        for game in self.games[self.training..].chunk_by(|a, b| a == b) {
            let removed = (place..place + game.len()).map(|place| {
                let change: f32 = trial.columns.iter().map(|(column, coefficient)| column[place] * coefficient).sum();
                f64::from(change * (2.0 * self.errors[place] - change))
            });
            trial.held_out.push(removed.sum());
            place += game.len();
        }
        trial
    }

    /// The size of its greatest correlation with a known term.
    pub(super) fn likeness(&self, trial: &Trial) -> f64 {
        let size = self.over_training(&trial.raw, &trial.raw);
        let correlation =
            |known: &Vec<f32>| self.over_training(&trial.raw, known) / (size * self.over_training(known, known)).sqrt();
        self.known.iter().map(|known| correlation(known).abs()).fold(0.0, f64::max)
    }

    pub(super) fn accept(&mut self, trial: Trial) {
        for (column, coefficient) in trial.columns {
            subtract(&mut self.errors, coefficient, &column);
            self.basis.push(column);
        }
        self.known.push(trial.raw);
    }
}
