//! The search. It is one code for every variant, compiled once for each geometry, and allocates nothing below the root.

mod constants;
mod depth;
mod history;
mod limits;
mod mate_line;
mod memory;
mod node;
mod picker;
mod pruning;
mod quiescence;
mod report;
mod root;
mod score;
mod searcher;
mod see;
mod sudden;
mod table;
mod techniques;

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use assay_rules::board::{Board, Geometry};
use assay_rules::{Game, Tablebases, with_board};
pub(crate) use constants::{CONSTANTS, Constants};
use limits::Timer;
pub use limits::{Clock, Limits};
pub(crate) use memory::Memory;
pub use report::{Iteration, Observer, SearchResult, Signal, Silent};
pub use score::Score;
use searcher::{Main, Searcher, Shared};
pub(crate) use table::TranspositionTable;
pub(crate) use techniques::{TECHNIQUES, Techniques};

use crate::eval::Evaluator;
use crate::eval::network::Network;

/// The stack that the deepest search needs, with room to spare.
pub const STACK_BYTES: usize = 8 << 20;

/// Everything that decides one search.
pub(crate) struct Job<'a> {
    pub(crate) game: &'a Game,
    pub(crate) limits: &'a Limits,
    pub(crate) evaluator: &'a Evaluator,
    /// If there is one, it takes the evaluator's place.
    pub(crate) network: Option<&'a Network>,
    pub(crate) techniques: Techniques,
    pub(crate) constants: &'a Constants,
    pub(crate) tablebases: Option<&'a Tablebases>,
    pub(crate) multi_pv: usize,
    pub(crate) seed: u64,
    /// The largest error added to an evaluation, in centipawns, to weaken play.
    pub(crate) noise: i32,
    pub(crate) overhead: Duration,
}

/// Searches with a thread for each memory. The helpers only fill the table for the first thread (lazy SMP).
pub(crate) fn search(
    job: &Job,
    table: &mut TranspositionTable,
    memories: &mut [Memory],
    observer: &mut dyn Observer,
) -> SearchResult {
    with_board!(job.game.position(), |root| search_board(root, job, table, memories, observer))
}

fn search_board<G: Geometry>(
    root: &Board<G>,
    job: &Job,
    table: &mut TranspositionTable,
    memories: &mut [Memory],
    observer: &mut dyn Observer,
) -> SearchResult {
    let started = Instant::now();
    let mut moves = root::root_moves(job);
    let Some((memory, helpers)) = memories.split_first_mut().filter(|_| !moves.is_empty()) else {
        return SearchResult::unsearched(None);
    };

    if job.techniques.has(techniques::Technique::Table) {
        table.begin_search();
    }

    let shared = &Shared { root, job, table, started, stop: false.into(), helper_nodes: 0.into() };
    let expected_moves = job.constants.parameters(root, job.network.is_some()).expected_moves;
    let main = Main { timer: Timer::new(job.limits, job.overhead, expected_moves, started), observer };
    let nodes = std::thread::scope(|scope| {
        for (index, memory) in helpers.iter_mut().enumerate() {
            let mut moves = moves.clone();
            let help = move || Searcher::new(shared, memory, None).deepen(&mut moves, 2 + index as i32 % 3);
            // A helper that the system refuses only makes the search slower.
            let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, help);
        }

        let mut searcher = Searcher::new(shared, memory, Some(main));
        searcher.deepen(&mut moves, 1);
        shared.stop.store(true, Relaxed);
        searcher.all_nodes()
    });

    let best = &moves[0];
    SearchResult {
        best: Some(best.pv[0]),
        ponder: best.pv.get(1).copied(),
        score: best.is_scored().then(|| best.shown_score()),
        nodes,
    }
}
