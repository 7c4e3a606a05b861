//! How long an experiment will take, and how precise it will be.

use std::time::Duration;

use anyhow::Result;
use assay_harness::Stop;
use assay_harness::plan::{Rounds, RunEvent};
use assay_harness::runner::{Runner, about_how_long};
use assay_pgn::tags;
use assay_stats::{FactorData, RatingOptions, Ratings};
use serde::Serialize;

use super::Experiment;
use super::plan::StageRound;
use super::stage::{Schedule, Stage};
use crate::settings::HasCommon;

/// The trial ends after this many games or this time.
const TRIAL_GAMES: u64 = 800;
const TRIAL_TIME: Duration = Duration::from_secs(4);
const TRIAL_FIT_GAMES: u32 = 20;
/// With fewer pairs than this for each factor, the trial cannot say how lopsided the games are.
const PAIRS_PER_FACTOR: u64 = 8;

/// A forecast, from the run's first games.
#[derive(Debug, Serialize)]
pub struct Estimate {
    /// Of the first stage.
    pub games: u64,
    pub seconds: f64,
    /// No trial game ended, so `seconds` is only the least that it can take.
    pub is_lower_bound: bool,
    /// The 95% margin, in Elo, of an `effect` or a `rating`.
    pub margin: f64,
    pub margin_of: &'static str,
    /// Too few trial games ended, so `margin` is that of even games without draws.
    pub is_rough: bool,
}

impl std::fmt::Display for Estimate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Estimate { games, seconds, margin, margin_of, .. } = *self;
        let time = about_how_long(seconds, self.is_lower_bound);
        write!(f, "{games} games in {time}, for about ±{margin:.0} Elo on each {margin_of}.")?;
        if self.is_rough {
            write!(f, " The trial was too short to tell more: draws narrow that, and one-sided games widen it.")?;
        }
        Ok(())
    }
}

impl Experiment {
    /// Plays the first games for a moment, without keeping them, and forecasts the run.
    pub fn estimate(self) -> Result<Estimate> {
        let stage = self.first_stage();
        let trial = match &stage.pairing {
            Schedule::Random { .. } | Schedule::Apart => Stage { numbers: 1..TRIAL_GAMES + 1, ..stage.clone() },
            Schedule::AllPlayAll { agents, games_each } => {
                let affordable = TRIAL_GAMES * games_each / stage.games() / 2 * 2;
                Stage::all_play_all(stage.name, 1, agents.clone(), affordable.max(2))
            }
        };

        let stop = Stop::default();
        let session = self.config.common().session(&stop);
        if self.config.is_fitted() && self.fit.get().is_none() {
            // Rough weights play games of about the same length.
            let fit = self.fit_weights(TRIAL_FIT_GAMES, &session)?;
            self.fit.get_or_init(|| fit);
        }

        let mut listener = |_: RunEvent| ();
        let mut runner = Runner::new(&self.conditions, &session, &mut listener);
        let seconds_each = runner.time(&StageRound(&self, &trial), TRIAL_TIME)?;
        let played = runner.record.games();
        let (margin_at, is_rough) = self.margins(&trial, &runner, played);

        let mut games = stage.games();
        if let Some(wanted) = self.config.precision {
            games = games.max((games as f64 * (margin_at(games) / wanted).powi(2)) as u64);
        }
        Ok(Estimate {
            games,
            seconds: seconds_each * (games + self.cost_aside(games)) as f64,
            is_lower_bound: played == 0,
            margin: margin_at(games),
            margin_of: if stage.name == tags::SCREEN { "effect" } else { "rating" },
            is_rough,
        })
    }

    /// The work beside a screen of so many games, counted in such games.
    fn cost_aside(&self, screened: u64) -> u64 {
        let cost = |stage: &Stage| stage.games() << if stage.name == tags::CHECK { super::CHECK_DOUBLINGS } else { 0 };
        let is_screen = self.first_stage().name == tags::SCREEN;
        let stages = if is_screen { self.stages_aside(screened) } else { Vec::new() };
        stages.iter().map(cost).sum::<u64>() + u64::from(self.config.fit_games.unwrap_or(0))
    }

    /// The usual margin after so many games, and whether the trial was too short to tell it.
    fn margins(&self, trial: &Stage, results: &dyn Rounds, played: u64) -> (Box<dyn Fn(u64) -> f64>, bool) {
        let (agents, encounters) = self.encounters(std::slice::from_ref(trial), results);
        let factors = self.free_bits().len();
        let scaled = move |margin: f64| Box::new(move |games: u64| margin * (played as f64 / games as f64).sqrt());
        let even =
            |share: f64| Box::new(move |games| assay_stats::Estimate::from_even_games(games as f64 * share).margin());

        match trial.pairing {
            Schedule::AllPlayAll { ref agents, .. } if played < trial.games() => {
                (even(2.0 / agents.len() as f64), true)
            }
            Schedule::AllPlayAll { .. } => {
                let ratings = Ratings::fit(agents.len(), &encounters, &RatingOptions::default());
                let sum: f64 = (0..agents.len()).map(|agent| ratings.rating(agent).margin()).sum();
                (scaled(sum / agents.len() as f64), false)
            }
            Schedule::Apart => (even(1.0), true),
            Schedule::Random { is_mirrored, .. } => {
                let data = FactorData { factors, levels: &agents, encounters: &encounters };
                let forecast = (played >= 2 * PAIRS_PER_FACTOR * (factors as u64 + 2))
                    .then(|| data.forecast(if is_mirrored { 1 } else { 2 }, &self.factors.groups()));
                match forecast.flatten() {
                    Some(forecast) => (Box::new(move |games| forecast.margin(games / 2)), false),
                    // A factor differs between the sides in half of a factorial's games.
                    None => (even(if is_mirrored { 1.0 } else { 0.5 }), true),
                }
            }
        }
    }
}
