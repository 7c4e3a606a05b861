//! What an engine reports about a search.

use std::time::Duration;

/// An engine's view of the position, from its own side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Score {
    Centipawns(i32),
    /// Moves to mate; negative if it is being mated.
    Mate(i32),
}

/// The score, depth, nodes and time of one move.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Thought {
    pub(crate) score: Option<Score>,
    pub(crate) depth: u32,
    pub(crate) nodes: Option<u64>,
    pub(crate) time: Duration,
}
