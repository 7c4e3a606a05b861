//! XBoard's time controls, turned into the limits of a search.

use std::time::Duration;

use assay_common::protocol::Tokens;

use super::go::milliseconds;
use crate::search::{Clock, Limits};

pub(super) struct TimeControl {
    /// Moves in a period; 0 if the base time is for the whole game.
    moves: u32,
    /// The moves that had been made when the first period began.
    moves_before: u32,
    base: Duration,
    increment: Duration,
    /// From `st`, in place of a clock.
    per_move: Option<Duration>,
    /// From `time`.
    left: Option<Duration>,
    depth: Option<u32>,
    /// From `nps`: time is counted in nodes at this rate.
    node_rate: Option<u64>,
}

impl Default for TimeControl {
    /// XBoard's own default: 40 moves in 5 minutes.
    fn default() -> TimeControl {
        TimeControl {
            moves: 40,
            moves_before: 0,
            base: Duration::from_secs(300),
            increment: Duration::ZERO,
            per_move: None,
            left: None,
            depth: None,
            node_rate: None,
        }
    }
}

fn seconds(word: &str) -> Option<Duration> {
    word.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0).map(|seconds| milliseconds((seconds * 1000.0) as i64))
}

impl TimeControl {
    /// Resets the clock and lifts the depth limit.
    pub(super) fn new_game(&mut self) {
        self.moves_before = 0;
        self.left = None;
        self.depth = None;
    }

    /// Obeys `level`, `st`, `sd`, `nps` or `time`. `None` means that its arguments are wrong.
    pub(super) fn obey(&mut self, command: &str, mut tokens: Tokens, moves_made: u32) -> Option<()> {
        match command {
            "level" => {
                let moves = tokens.number()?.try_into().ok()?;
                // Later versions of the protocol may put more periods behind a plus.
                let base = tokens.next()?.split('+').next()?;
                let (minutes, more) = base.split_once(':').unwrap_or((base, "0"));
                let base = seconds(minutes)? * 60 + seconds(more)?;
                let increment = seconds(tokens.next()?)?;
                *self = TimeControl {
                    moves,
                    moves_before: moves_made,
                    base,
                    increment,
                    per_move: None,
                    left: None,
                    ..*self
                };
            }
            "st" => self.per_move = Some(seconds(tokens.next()?)?),
            "sd" => self.depth = Some(tokens.number()?.clamp(1, 1000) as u32),
            "nps" => self.node_rate = u64::try_from(tokens.number()?).ok().filter(|&rate| rate > 0),
            _ => self.left = Some(milliseconds(tokens.number()?.saturating_mul(10))),
        }

        Some(())
    }

    /// The limits for a move, when the engine's side has made `moves_made`.
    pub(super) fn limits(&self, moves_made: u32) -> Limits {
        let moves_to_go =
            (self.moves > 0).then(|| self.moves - moves_made.saturating_sub(self.moves_before) % self.moves);
        let clock = Clock { left: self.left.unwrap_or(self.base), increment: self.increment, moves_to_go };
        let limits = Limits { depth: self.depth, ..Limits::default() };
        match (self.node_rate, self.per_move) {
            (Some(rate), time) => {
                let time = time.unwrap_or_else(|| clock.usual_share(Duration::ZERO).min(clock.left / 2));
                Limits { nodes: Some(((time.as_secs_f64() * rate as f64) as u64).max(1)), ..limits }
            }
            (None, Some(time)) => Limits { time: Some(time), ..limits },
            (None, None) => Limits { clock: Some(clock), ..limits },
        }
    }

    /// Charges a move to the clock, for clients that never send `time`.
    pub(super) fn charge(&mut self, spent: Duration, moves_made: u32) {
        let period_ends = self.moves > 0 && moves_made.saturating_sub(self.moves_before).is_multiple_of(self.moves);
        let gained = self.increment + if period_ends { self.base } else { Duration::ZERO };
        self.left = Some(self.left.unwrap_or(self.base).saturating_sub(spent).saturating_add(gained));
    }
}

#[test]
fn levels_and_fixed_times() {
    let mut control = TimeControl::default();
    control.obey("level", Tokens::new("0 0:45 0.5"), 0).unwrap();
    let clock = control.limits(7).clock.unwrap();
    assert_eq!((clock.left.as_millis(), clock.increment.as_millis(), clock.moves_to_go), (45_000, 500, None));
    control.obey("st", Tokens::new("2"), 0).unwrap();
    assert_eq!(control.limits(7).time, Some(Duration::from_secs(2)));
    control.obey("level", Tokens::new("40 5 0"), 0).unwrap();
    assert_eq!(control.limits(41).clock.unwrap().moves_to_go, Some(39));
    control.obey("level", Tokens::new("10 1 0"), 41).unwrap();
    assert_eq!(control.limits(43).clock.unwrap().moves_to_go, Some(8));
}
