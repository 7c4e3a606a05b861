//! Fitting the chances of a win, a draw and a loss to the search's scores in data sets.

use std::collections::BTreeMap;

use anyhow::Result;
use assay_engine::Chances;

use crate::Data;
use crate::dataset::{Reader, SKIP, UNSCORED};

/// Scores this many centipawns apart count as one.
const SCORE_STEP: i16 = 10;

impl Data {
    /// For each score, the losses, draws and wins of the side that had it.
    fn results_by_score(&self) -> Result<BTreeMap<i16, [f64; 3]>> {
        let mut results = BTreeMap::<i16, [f64; 3]>::new();
        for path in &self.paths {
            let mut reader = Reader::open(path)?;
            while let Some(record) = reader.next_record()? {
                let mut position = record.start;
                for &(m, score) in record.plies.iter().take_while(|_| !record.start.is_drafting()) {
                    if score != SKIP && score != UNSCORED {
                        let rounded = (score.saturating_add(score.signum() * SCORE_STEP / 2)) / SCORE_STEP * SCORE_STEP;
                        results.entry(rounded).or_default()
                            [usize::from(record.outcome.half_points(position.turn()))] += 1.0;
                    }
                    if !position.legal_moves().contains(&m) {
                        break;
                    }
                    position = position.after(m);
                }
            }
        }
        Ok(results)
    }

    /// The most likely model; `None` if no position has a score.
    pub fn chances(&self) -> Result<Option<Chances>> {
        let results = self.results_by_score()?;
        let log_likelihood = |chances: &Chances| -> f64 {
            let each = results.iter().flat_map(|(&score, counts)| chances.at(score.into()).into_iter().zip(*counts));
            each.map(|(chance, count)| count * chance.max(1e-12).ln()).sum()
        };

        // A pattern search: the best of the nine neighbours, which draw closer in each turn.
        let mut best = Chances { even_win: 100.0, scale: 200.0 };
        for turn in 0..60 {
            let factor = 1.0 + 0.9f64.powi(turn);
            let around = |value: f64| [value / factor, value, value * factor];
            let neighbours =
                around(best.even_win).map(|even_win| around(best.scale).map(|scale| Chances { even_win, scale }));
            let likeliest =
                neighbours.into_iter().flatten().max_by(|a, b| log_likelihood(a).total_cmp(&log_likelihood(b)));
            best = likeliest.unwrap_or(best);
        }
        Ok((!results.is_empty()).then_some(best))
    }
}
