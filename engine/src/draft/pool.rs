//! The armies that a campaign found, and what they say about a draft in progress.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use assay_common::{Rng, files};
use assay_rules::Army;
use serde::Deserialize;

use crate::{EngineError, FileError};

const FORMAT: u32 = 1;
/// How much less likely an army is for each placed piece that it does not have.
const STRAY_PIECE_ODDS: f64 = 0.03;
/// The share of opponents that are expected to play any army, and not the mix.
const OFF_MIX_SHARE: f64 = 0.5;

#[derive(Deserialize)]
struct File {
    format: u32,
    armies: Vec<Row>,
    /// Each army's score against each; `null` where none was measured.
    scores: Vec<Vec<Option<f64>>>,
}

#[derive(Deserialize)]
struct Row {
    army: String,
    weight: f64,
}

/// Each army of a campaign and then, since the game is the same on both wings, each mirrored.
pub(crate) struct Pool {
    pub(super) armies: Vec<Army>,
    weights: Vec<f64>,
    scores: Vec<Vec<Option<f64>>>,
}

impl Pool {
    pub(crate) fn built_in() -> Arc<Pool> {
        static POOL: LazyLock<Arc<Pool>> = LazyLock::new(|| {
            Pool::parse(include_str!("../../data/setup-pool.json")).expect("a test reads the built-in pool").into()
        });
        POOL.clone()
    }

    /// Reads a campaign's `pool.json`.
    pub(crate) fn load(path: &Path) -> Result<Pool, EngineError> {
        let pool = files::read_file(path).map_err(FileError::Io).and_then(|json| Pool::parse(&json));
        pool.map_err(|error| error.of("pool", path))
    }

    fn parse(json: &str) -> Result<Pool, FileError> {
        let File { format, armies, scores } = serde_json::from_str(json)?;
        let weights: Vec<f64> = armies.iter().map(|row| row.weight).collect();
        let mut shares = weights.iter().chain(scores.iter().flatten().flatten());
        if format != FORMAT {
            return Err(FileError::Format { found: format as usize, known: "format 1" });
        } else if scores.len() != armies.len() || scores.iter().any(|row| row.len() != armies.len()) {
            return Err(FileError::Content("scores must have a row and a column for each army".into()));
        } else if weights.iter().sum::<f64>() <= 0.0 || shares.any(|share| !(0.0..=1.0).contains(share)) {
            return Err(FileError::Content(
                "weights and scores must be from 0 to 1, and some army must have a weight".into(),
            ));
        }

        let armies: Vec<Army> = armies.iter().map(|row| Army::parse(&row.army)).collect::<Result<_, _>>()?;
        let armies = armies.iter().copied().chain(armies.iter().map(Army::mirrored)).collect();
        Ok(Pool { armies, weights, scores })
    }

    /// An army of the mix, on either wing.
    pub(super) fn draw(&self, rng: &mut Rng) -> usize {
        let tickets: Vec<(usize, u32)> =
            self.weights.iter().map(|weight| (weight * 1e6).ceil() as u32).enumerate().collect();
        rng.choose_weighted(&tickets).unwrap_or_default() + self.weights.len() * rng.below(2)
    }

    /// The chance that a side which has placed these pieces is building each army.
    pub(super) fn beliefs(&self, placed: &Army) -> Vec<f64> {
        let prior = |weight: &f64| weight * (1.0 - OFF_MIX_SHARE) + OFF_MIX_SHARE / self.weights.len() as f64;
        let odds = self.armies.iter().zip(self.weights.iter().cycle());
        let odds: Vec<f64> =
            odds.map(|(army, weight)| prior(weight) * STRAY_PIECE_ODDS.powi(army.lacks(placed) as i32)).collect();
        let total: f64 = odds.iter().sum();
        odds.into_iter().map(|odds| odds / total).collect()
    }

    /// An army's expected score. Where no games say how it does against one, it is taken to do as against the mix.
    /// Games against an army's mirror image count for half.
    pub(super) fn value(&self, index: usize, beliefs: &[f64]) -> f64 {
        let count = self.weights.len();
        let row = &self.scores[index % self.weights.len()];
        let usual: f64 = row.iter().zip(&self.weights).map(|(score, weight)| score.unwrap_or(0.0) * weight).sum();
        let against = |other: usize| {
            let measured = row[other % count].unwrap_or(usual);
            if other / count == index / count { measured } else { measured.midpoint(usual) }
        };
        beliefs.iter().enumerate().map(|(other, belief)| belief * against(other)).sum()
    }
}
