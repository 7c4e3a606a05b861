//! The scale of scores.

use assay_rules::{Color, Outcome, Wdl};

use crate::eval::MAX_EVAL;

pub(crate) const MAX_PLY: usize = 128;
pub(super) const INFINITE: i32 = 32_001;
pub(super) const MATE: i32 = 32_000;
/// A win that a tablebase proves, with no known distance.
const TABLE_WIN: i32 = 30_000;

/// A search's verdict for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    /// An estimate. A win or loss that a tablebase proves is about 20,000.
    Centipawns(i32),
    /// The game is won in this many moves, or lost if the number is negative.
    Mate(i32),
}

impl Score {
    pub(super) fn new(value: i32) -> Score {
        let plies = MATE - value.abs();
        if plies <= MAX_PLY as i32 {
            Score::Mate(value.signum() * (plies + 1) / 2)
        } else {
            Score::Centipawns(value.clamp(-MAX_EVAL, MAX_EVAL))
        }
    }
}

impl std::fmt::Display for Score {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Score::Centipawns(value) => write!(f, "{:+.2}", f64::from(value) / 100.0),
            Score::Mate(moves) => write!(f, "{}M{}", if moves > 0 { '+' } else { '-' }, moves.abs()),
        }
    }
}

/// Whether a score is a proven win or loss.
#[inline]
pub(super) fn is_decisive(score: i32) -> bool {
    score.abs() > MAX_EVAL
}

#[inline]
pub(super) fn of_outcome(outcome: Outcome, us: Color, ply: usize) -> i32 {
    (i32::from(outcome.half_points(us)) - 1) * (MATE - ply as i32)
}

pub(super) fn of_wdl(value: Wdl, ply: usize) -> i32 {
    (value as i32 - Wdl::Draw as i32) * (TABLE_WIN - ply as i32)
}

/// Moves a decisive score's origin `plies` further from the root. The table counts from the position itself.
#[inline]
pub(super) fn rebase(score: i32, plies: i32) -> i32 {
    if is_decisive(score) { score + score.signum() * plies } else { score }
}
