//! Weights for many variants at once: one first guess from all their games, and from that each one's own.

use std::path::PathBuf;

use anyhow::{Context, Result};
use assay_engine::{Definitions, FeatureSet, Guess, SCORE_SCALE, Weights, phase};
use assay_rules::Variant;
use rayon::prelude::*;

use crate::dataset::Reader;
use crate::samples::{Data, Split, sigmoid};
use crate::{Labels, Start, Tuned, Tuning};

/// Each variant has the same say in the guess, by about so many of its positions.
const POSITIONS_EACH: u64 = 8_000;
/// A term in the middlegame and in the endgame.
const WIDTH: usize = 2 * Guess::TERMS;
const NEWTON_STEPS: usize = 4;
/// The normal prior on a coefficient, in centipawns, and the positions that are worth one observation.
const PRIOR: f64 = 40.0;
const POSITIONS_PER_OBSERVATION: f64 = 20.0;

/// A position, as the guess sees it.
struct Row {
    terms: [f32; Guess::TERMS],
    phase: f32,
    /// The log-odds that the untuned weights give.
    untuned: f32,
    target: f32,
}

fn rows(data: &Data) -> Result<Vec<Row>> {
    let untuned = Weights::untuned(data.variant);
    let terms = Guess::terms(data.variant);
    let features = FeatureSet::ALL.offered_in(data.variant).without_redundant();
    let step = (data.training_positions() / POSITIONS_EACH).max(1) as usize;

    let mut rows = Vec::new();
    data.batches(Split::Training, 1024, 0, |batch| {
        for sample in batch.iter().step_by(step) {
            let early = phase(&sample.position);
            let mut row = Row { terms: [0.0; Guess::TERMS], phase: early, untuned: 0.0, target: sample.target };
            untuned.terms(&sample.position, features, |index, value| {
                let [middlegame, endgame] = untuned.parameters()[index];
                row.untuned += value * (middlegame * early + endgame * (1.0 - early)) / SCORE_SCALE;
                for &(term, multiplier) in &terms[index] {
                    row.terms[term] += value * multiplier / SCORE_SCALE;
                }
            });
            rows.push(row);
        }
    })?;
    Ok(rows)
}

/// The slope and the curvature of one variant's loss, by the worth of each term and stage.
fn derivatives(rows: &[Row], worths: &[f32]) -> (Vec<f32>, Vec<f32>) {
    let share = POSITIONS_EACH as f32 / (rows.len() as f32).max(POSITIONS_EACH as f32);
    let mut slope = vec![0.0; WIDTH];
    let mut curvature = vec![0.0; WIDTH * WIDTH];
    for row in rows {
        let inputs = row.terms.map(|term| [term * row.phase, term * (1.0 - row.phase)]);
        let inputs = inputs.as_flattened();
        let expected =
            sigmoid(row.untuned + inputs.iter().zip(worths).map(|(input, worth)| input * worth).sum::<f32>());
        // Where the untuned weights are sure and wrong, the true curvature would send a step far past the best.
        let weight = share * (expected * (1.0 - expected)).max((expected - row.target).abs() / 4.0);

        for (place, &input) in inputs.iter().enumerate().filter(|(_, input)| **input != 0.0) {
            slope[place] += share * (expected - row.target) * input;
            for (cell, other) in curvature[place * WIDTH..][..WIDTH].iter_mut().zip(inputs) {
                *cell += weight * input * other;
            }
        }
    }
    (slope, curvature)
}

/// The data sets of several variants.
pub struct Library(Vec<Data>);

impl Library {
    pub fn open(paths: &[PathBuf], labels: Labels) -> Result<Library> {
        let mut groups: Vec<(&Variant, Vec<PathBuf>)> = Vec::new();
        for path in paths {
            let variant = Reader::open(path)?.variant;
            match groups.iter_mut().find(|group| group.0 == variant) {
                Some(group) => group.1.push(path.clone()),
                None => groups.push((variant, vec![path.clone()])),
            }
        }
        Ok(Library(groups.par_iter().map(|(_, paths)| Data::open(paths, labels)).collect::<Result<_>>()?))
    }

    pub fn variants(&self) -> impl Iterator<Item = &'static Variant> {
        self.0.iter().map(|data| data.variant)
    }

    /// Fits the guess by Newton's method. A coefficient's place is that of its term and stage, and then of its trait.
    pub fn guess(&self) -> Result<Guess> {
        const SIZE: usize = WIDTH * Guess::TRAITS;
        let all_rows = self.0.par_iter().map(rows).collect::<Result<Vec<_>>>()?;
        let precision = POSITIONS_PER_OBSERVATION / (PRIOR * PRIOR);
        let mut coefficients = vec![0.0f64; SIZE];

        for _ in 0..NEWTON_STEPS {
            let of_variant = |(data, rows): (&Data, &Vec<Row>)| {
                let traits = Guess::traits(data.variant).map(f64::from);
                let worth =
                    |row: &[f64]| row.iter().zip(traits).map(|(value, share)| value * share).sum::<f64>() as f32;
                (traits, derivatives(rows, &Vec::from_iter(coefficients.chunks(Guess::TRAITS).map(worth))))
            };
            let parts: Vec<_> = self.0.par_iter().zip(&all_rows).map(of_variant).collect();

            let mut gradient = Vec::from_iter(coefficients.iter().map(|value| precision * value));
            let mut information = vec![0.0; SIZE * SIZE];
            for (a, row) in information.chunks_mut(SIZE).enumerate() {
                let (term, of) = (a / Guess::TRAITS, a % Guess::TRAITS);
                row[a] = precision;
                for (traits, (slope, curvature)) in parts.iter().filter(|part| part.0[of] != 0.0) {
                    gradient[a] += traits[of] * f64::from(slope[term]);
                    for (cells, &curvature) in row.chunks_mut(Guess::TRAITS).zip(&curvature[term * WIDTH..]) {
                        for (cell, share) in cells.iter_mut().zip(traits) {
                            *cell += traits[of] * share * f64::from(curvature);
                        }
                    }
                }
            }

            let step = assay_stats::solve_definite(&information, &gradient).context("the guess cannot be fitted")?;
            coefficients.iter_mut().zip(step).for_each(|(value, step)| *value -= step);
        }

        let pair =
            |term: usize, of: usize| [0, 1].map(|stage| coefficients[(2 * term + stage) * Guess::TRAITS + of] as f32);
        Ok(Guess((0..Guess::TERMS).map(|term| std::array::from_fn(|of| pair(term, of))).collect()))
    }

    /// Each variant's own weights, which keep near the guess where its games say little.
    pub fn tune(&self, guess: &Guess, epochs: u32, seed: u64) -> Result<Vec<Tuned>> {
        let tune = |data: &Data| {
            let start = Start::Near(guess.weights(data.variant));
            Tuning { features: FeatureSet::ALL, defined: Definitions::default(), start, epochs, seed }.run(data, drop)
        };
        self.0.par_iter().map(tune).collect()
    }
}
