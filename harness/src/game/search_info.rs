//! What an engine reports about a search.

use std::time::Duration;

use assay_rules::{Color, Move};

/// A mate, where a score must be a number.
const MATE_CENTIPAWNS: i32 = 10_000;

/// An engine's view of the position, from its own side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Score {
    Centipawns(i32),
    /// Moves to mate; negative if it is being mated.
    Mate(i32),
}

impl Score {
    pub fn centipawns(self) -> i32 {
        match self {
            Score::Centipawns(value) => value.clamp(-MATE_CENTIPAWNS, MATE_CENTIPAWNS),
            Score::Mate(moves) => {
                if moves > 0 {
                    MATE_CENTIPAWNS
                } else {
                    -MATE_CENTIPAWNS
                }
            }
        }
    }

    /// The score as the other side sees it.
    pub fn negated(self) -> Score {
        match self {
            Score::Centipawns(value) => Score::Centipawns(-value),
            Score::Mate(moves) => Score::Mate(-moves),
        }
    }

    /// A side's score as White sees it, or White's as that side does.
    pub fn for_white(self, side: Color) -> Score {
        if side == Color::White { self } else { self.negated() }
    }
}

/// What an engine makes of a position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judgement {
    pub best: Move,
    /// As White sees it.
    pub score: Option<Score>,
}

/// The score, depth, nodes and time of one move.
#[derive(Clone, Debug, Default)]
pub struct SearchInfo {
    pub score: Option<Score>,
    pub depth: u32,
    pub nodes: Option<u64>,
    pub time: Duration,
    /// The time that the engine says it took.
    pub reported_time: Duration,
    /// The further fields of the move's comment, each after a comma.
    pub details: String,
    /// The move came from the player's own book.
    pub is_book: bool,
}

impl SearchInfo {
    /// The milliseconds that the engine does not account for.
    pub fn latency(&self) -> i64 {
        self.time.as_millis() as i64 - self.reported_time.as_millis() as i64
    }
}
