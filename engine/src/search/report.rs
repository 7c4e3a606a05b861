//! What a search tells the outside, and what it is told.

use std::time::Duration;

use assay_rules::Move;

use super::Score;

/// An observer's answer to a running search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Continue,
    Stop,
    /// The move that was pondered on has been played: the clock starts.
    PonderHit,
}

/// Follows a search from its main thread.
pub trait Observer {
    /// Called about once a millisecond after the first two, with the time and nodes so far.
    fn poll(&mut self, _elapsed: Duration, _nodes: u64) -> Signal {
        Signal::Continue
    }

    /// Called when a depth is done.
    fn iteration(&mut self, _iteration: &Iteration) {}
}

/// An observer that wants to know nothing.
pub struct Silent;

impl Observer for Silent {}

/// What is known about one root move.
#[derive(Clone, Debug)]
pub struct RootLine<'a> {
    pub score: Score,
    /// If not, the move was only shown to be worth no more than the score.
    pub is_exact: bool,
    /// The move, and the best play after it.
    pub pv: &'a [Move],
}

/// A finished depth.
pub struct Iteration<'a> {
    pub depth: u32,
    pub selective_depth: usize,
    pub elapsed: Duration,
    pub nodes: u64,
    pub table_hits: u64,
    pub null_cutoffs: u64,
    pub reductions: u64,
    pub tablebase_hits: u64,
    pub table_permille: usize,
    /// How many of the lines were asked for.
    pub multi_pv: usize,
    pub(super) moves: &'a [super::root::RootMove],
}

impl Iteration<'_> {
    /// Every root move, the best first.
    pub fn lines(&self) -> impl Iterator<Item = RootLine<'_>> {
        self.moves.iter().map(|root| RootLine { score: root.shown_score(), is_exact: root.is_exact, pv: &root.pv })
    }
}

/// The end of a search.
#[derive(Clone, Copy, Debug)]
pub struct SearchResult {
    /// `None` if there is no legal move.
    pub best: Option<Move>,
    /// The expected reply.
    pub ponder: Option<Move>,
    /// `None` for a move that no search chose, or if it was stopped before any move had a score.
    pub score: Option<Score>,
    pub nodes: u64,
}

impl SearchResult {
    pub(crate) fn unsearched(best: Option<Move>) -> SearchResult {
        SearchResult { best, ponder: None, score: None, nodes: 0 }
    }
}
