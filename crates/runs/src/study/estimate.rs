//! How long a study will take, and how precise it will be.

use std::time::Duration;

use anyhow::Result;
use assay_harness::Stop;
use assay_harness::plan::RunEvent;
use assay_harness::runner::{Runner, about_how_long};
use assay_stats::Z95;

use super::{Study, strengths};
use crate::settings::HasCommon;

/// For each variant at each strength.
const TRIAL_TIME: Duration = Duration::from_millis(1500);
/// A game against half the search takes this share of one between equals.
const UNEQUAL_SHARE: f64 = 0.75;

impl Study {
    /// Plays the first games of each kind for a moment, without keeping them, and forecasts the run in words.
    pub fn estimate(&self) -> Result<String> {
        let level_games = self.config.games.unwrap_or_default();
        let mut games = 0;
        let mut seconds = 0.0;
        let mut is_lower_bound = false;

        for subject in &self.subjects {
            for (place, limits) in self.strengths.iter().enumerate() {
                let session = self.config.common().session(&Stop::default());
                let mut listener = |_: RunEvent| ();
                let mut runner = Runner::new(&self.conditions, &session, &mut listener);
                let each = runner.time(&self.self_play(subject, limits), TRIAL_TIME)?;
                is_lower_bound |= runner.record.games() == 0;

                let has_values = !subject.is_parent && place == strengths::for_values(&self.strengths);
                let even = level_games + if has_values { self.config.piece_games.unwrap_or_default() } else { 0 };
                let unequal = limits.doubled(-1).map_or(0, |_| 2 * self.doubling_pairs());
                games += even + unequal;
                seconds += each * (even as f64 + UNEQUAL_SHARE * unequal as f64);
            }
        }

        let time = about_how_long(seconds, is_lower_bound);
        let margin = 100.0 * Z95 * 0.5 / (level_games as f64).sqrt();
        let mut words =
            format!("{games} games in {time}, for about ±{margin:.1} points on White's score; draws narrow that.");
        if self.config.tells_values == Some(true) && self.config.piece_games > Some(0) {
            words += " Values that need to settle take more games.";
        }
        if self.config.balance == Some(true) {
            words += " So does the search for balance.";
        }
        Ok(words)
    }
}
