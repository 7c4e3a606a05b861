//! Playing for a moment, to forecast how long a run will take.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Runner;
use crate::plan::{Halt, Round, Rounds};

impl Runner<'_> {
    /// Plays a round until it ends or the time is up, which stops the session. Gives the seconds for each game; if none
    /// has ended, the least that they can be.
    pub fn time(&mut self, round: &dyn Round, most: Duration) -> Result<f64> {
        self.prepare(round.engines())?;

        let stop = self.session.stop.clone();
        let started = Instant::now();
        let (done, is_done) = mpsc::channel::<()>();
        let outcome = std::thread::scope(|scope| {
            scope.spawn(move || (is_done.recv_timeout(most), stop.request()));
            let _done = done;
            self.play(round)
        });
        if let Err(Halt::Failed(error)) = outcome {
            return Err(error);
        }

        let games = if self.played == 0 { self.workers() as u64 } else { self.played };
        Ok(started.elapsed().as_secs_f64() / games as f64)
    }
}

/// As in `about 3 minutes`.
pub fn about_how_long(seconds: f64, is_lower_bound: bool) -> String {
    let (amount, unit) = match seconds {
        7200.0.. => (seconds / 3600.0, "hours"),
        120.0.. => (seconds / 60.0, "minutes"),
        _ => (seconds.max(2.0), "seconds"),
    };
    format!("{} {amount:.0} {unit}", if is_lower_bound { "more than" } else { "about" })
}
