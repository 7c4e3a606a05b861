//! How long an experiment will take, and how precise it will be.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;
use assay_rules::pgn::tags;
use serde::Serialize;

use super::Experiment;
use crate::pool::{Listener, Stop};
use crate::record::{Assignment, Played};

/// The trial games end with the first that finishes after this long, or at the second limit.
const TRIAL: [Duration; 2] = [Duration::from_millis(400), Duration::from_secs(3)];

/// A forecast. It is rough: the time comes from a few games, and the margin from the design alone.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// Of the first stage.
    pub games: u64,
    pub seconds: f64,
    /// No trial game ended, so `seconds` is only the least that it can take.
    pub is_lower_bound: bool,
    /// The 95% margin, in Elo, of an `effect` or a `rating`.
    pub margin: f64,
    pub margin_of: &'static str,
}

impl std::fmt::Display for Estimate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (amount, unit) = [(3600.0, "hours"), (60.0, "minutes")]
            .into_iter()
            .find(|unit| self.seconds >= 2.0 * unit.0)
            .map_or((self.seconds.max(2.0), "seconds"), |(size, unit)| (self.seconds / size, unit));
        let games = self.games;
        let how = if self.is_lower_bound { "more than" } else { "about" };
        write!(
            f,
            "{games} games in {how} {amount:.0} {unit}, for about ±{:.0} Elo on each {}.",
            self.margin, self.margin_of
        )
    }
}

#[derive(Default)]
struct Stopwatch {
    started: Option<Instant>,
    games: u32,
    elapsed: Duration,
}

impl Listener for Stopwatch {
    fn started(&mut self, _: &Assignment) -> Result<()> {
        self.started.get_or_insert_with(Instant::now);
        Ok(())
    }

    fn finished(&mut self, _: &Played, _: &str) -> Result<bool> {
        self.games = self.games + 1;
        self.elapsed = self.started.map_or(Duration::ZERO, |started| started.elapsed());
        Ok(self.elapsed < TRIAL[0])
    }
}

impl Experiment {
    /// Plays the first games for a moment, without keeping them, and forecasts the run.
    pub fn estimate(&self) -> Result<Estimate> {
        let stage = self.first_stage();
        let stop = Stop::default();
        let mut watch = Stopwatch::default();
        let (arena, _) = self.arena(&stop)?;
        let (done, is_done) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || (is_done.recv_timeout(TRIAL[1]), stop.request()));
            let played = arena.play(stage.numbers.clone(), |number| self.assign(&stage, number), &mut watch);
            drop(done);
            played
        })?;

        let each = match watch.games {
            0 => TRIAL[1].as_secs_f64() / arena.workers as f64,
            games => watch.elapsed.as_secs_f64() / f64::from(games),
        };

        let mut games = self.planned_games();
        let is_screen = stage.name == tags::SCREEN;
        // A factor differs between the sides in half of a screen's games, and an agent plays its share of all.
        let telling = |games: u64| games as f64 * if is_screen { 0.5 } else { 2.0 / stage.agents() as f64 };
        if let Some(wanted) = self.config.precision {
            games = games.max(assay_stats::Estimate::from_even_games(telling(games)).games_for_margin(games, wanted));
        }

        let margin = assay_stats::Estimate::from_even_games(telling(games)).margin();
        let margin_of = if is_screen { "effect" } else { "rating" };
        Ok(Estimate { games, seconds: each * games as f64, is_lower_bound: watch.games == 0, margin, margin_of })
    }
}
