//! One search thread's state, and the services that its nodes use.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use assay_common::Rng;
use assay_rules::board::{Board, Geometry};
use assay_rules::{Move, Outcome};

use super::Job;
use super::constants::{Constants, SearchParameters};
use super::history::arrival;
use super::limits::Timer;
use super::memory::Memory;
use super::report::{Observer, Signal};
use super::score::{self, MAX_PLY};
use super::table::{Bound, Entry, TranspositionTable};
use super::techniques::{Technique, Techniques};
use crate::eval::{Endings, MAX_EVAL, with_rows};

const NODES_BETWEEN_CHECKS: u64 = 1024;
const NODES_BETWEEN_HASTY_CHECKS: u64 = 128;
/// A search this short is over before the observer is disturbed, which spares the lab's games a thread hand-over.
const FIRST_POLL: Duration = Duration::from_millis(2);
/// How far back a repetition is looked for.
const REPETITION_PLIES: usize = 100;

/// What the threads of one search share.
pub(super) struct Shared<'a, G: Geometry> {
    /// The board of the job's position.
    pub(super) root: &'a Board<G>,
    pub(super) job: &'a Job<'a>,
    pub(super) table: &'a TranspositionTable,
    pub(super) started: Instant,
    pub(super) stop: AtomicBool,
    /// The nodes of the helper threads.
    pub(super) helper_nodes: AtomicU64,
}

/// What only the main thread has.
pub(super) struct Main<'a> {
    pub(super) timer: Timer,
    pub(super) observer: &'a mut dyn Observer,
}

impl Main<'_> {
    fn nodes_between_checks(&self) -> u64 {
        if self.timer.is_short() { NODES_BETWEEN_HASTY_CHECKS } else { NODES_BETWEEN_CHECKS }
    }
}

#[derive(Default)]
pub(super) struct Counts {
    pub(super) nodes: u64,
    pub(super) selective_depth: usize,
    pub(super) table_hits: u64,
    pub(super) null_cutoffs: u64,
    pub(super) reductions: u64,
    pub(super) tablebase_hits: u64,
}

pub(super) struct Searcher<'a, G: Geometry> {
    pub(super) shared: &'a Shared<'a, G>,
    pub(super) job: &'a Job<'a>,
    pub(super) on: Techniques,
    endings: Endings,
    pub(super) constants: &'a Constants,
    pub(super) parameters: SearchParameters,
    /// The count of nodes at which the quiescence search under way gives up.
    pub(super) quiescence_end: u64,
    pub(super) memory: &'a mut Memory,
    pub(super) main: Option<Main<'a>>,
    pub(super) counts: Counts,
    pub(super) stopped: bool,
    pub(super) root_depth: i32,
    /// Off when the root's moves are already ranked by the tables.
    pub(super) probes_tablebases: bool,
    next_check: u64,
    /// A bit for each of the game's earlier positions, by its key. It spares most nodes the look through them.
    earlier: [u64; 32],
}

/// The word and the bit of a key in [`Searcher::earlier`].
#[inline]
fn mark(key: u64) -> (usize, u64) {
    (key as usize / 64 % 32, 1 << (key % 64))
}

impl<'a, G: Geometry> Searcher<'a, G> {
    pub(super) fn new(shared: &'a Shared<'a, G>, memory: &'a mut Memory, main: Option<Main<'a>>) -> Self {
        let job = shared.job;
        let keys = job.game.earlier_keys();
        let mut earlier = [0; 32];
        memory.history.fit::<G>();
        memory.frames[0].tally = job.evaluator.tally(shared.root);
        memory.keys.clear();
        memory.keys.reserve(REPETITION_PLIES + MAX_PLY);
        memory.keys.extend(&keys[keys.len().saturating_sub(REPETITION_PLIES)..]);

        for (word, bit) in memory.keys.iter().rev().take(job.game.position().reversible_plies()).map(|&key| mark(key)) {
            earlier[word] |= bit;
        }

        memory.is_clean &= ![Technique::History, Technique::EvalCache, Technique::Correction]
            .into_iter()
            .any(|technique| job.techniques.has(technique));
        let next_check = match &main {
            Some(main) => job.limits.nodes.unwrap_or(u64::MAX).min(main.nodes_between_checks()),
            None => NODES_BETWEEN_CHECKS,
        };
        let counts = Counts::default();
        let probes_tablebases = job.tablebases.is_some();
        Searcher {
            shared,
            job,
            on: job.techniques,
            endings: if job.techniques.has(Technique::Endings) { Endings::of(shared.root) } else { Endings::default() },
            constants: job.constants,
            parameters: job.constants.parameters(shared.root, job.network.is_some()),
            memory,
            main,
            counts,
            stopped: false,
            root_depth: 0,
            probes_tablebases,
            next_check,
            quiescence_end: 0,
            earlier,
        }
    }

    pub(super) fn all_nodes(&self) -> u64 {
        self.counts.nodes + self.shared.helper_nodes.load(Relaxed)
    }

    /// Searches the position after a move with `search`, and turns its score round.
    #[inline(always)]
    pub(super) fn descend(
        &mut self,
        parent: &Board<G>,
        m: Move,
        child: &Board<G>,
        ply: usize,
        search: impl FnOnce(&mut Self) -> i32,
    ) -> i32 {
        if self.on.has(Technique::Table) {
            self.shared.table.prefetch(child.key());
        }

        if self.on.has(Technique::EvalCache) {
            self.memory.prefetch_eval(child.key());
        }

        if self.on.has(Technique::Correction) {
            self.memory.prefetch_corrections(child);
        }

        // On its way out of a search that has stopped, a node may still try a move.
        self.counts.nodes += u64::from(!self.stopped);
        if self.counts.nodes >= self.next_check {
            self.check_limits();
        }

        if self.job.network.is_none() {
            self.memory.frames[ply + 1].tally =
                self.job.evaluator.follow(self.memory.frames[ply].tally, parent, m, child);
        }

        self.memory.frames[ply].arrival = (m != Move::PASS).then(|| arrival(parent, m));
        self.memory.keys.push(parent.key());
        let score = -search(self);
        self.memory.keys.pop();
        score
    }

    #[cold]
    fn check_limits(&mut self) {
        let nodes = self.all_nodes();
        self.next_check = self.counts.nodes + NODES_BETWEEN_CHECKS;
        let Some(main) = &mut self.main else {
            self.shared.helper_nodes.fetch_add(NODES_BETWEEN_CHECKS, Relaxed);
            self.stopped = self.shared.stop.load(Relaxed);
            return;
        };

        let elapsed = self.shared.started.elapsed();
        match if elapsed < FIRST_POLL || self.stopped { Signal::Continue } else { main.observer.poll(elapsed, nodes) } {
            Signal::Continue => {}
            Signal::Stop => self.stopped = true,
            Signal::PonderHit => main.timer.ponder_hit(),
        }

        let nodes_left = self.job.limits.nodes.map_or(u64::MAX, |limit| limit.saturating_sub(nodes));
        self.next_check = self.counts.nodes + nodes_left.min(main.nodes_between_checks());
        self.stopped |= nodes_left == 0 || main.timer.is_up();
    }

    /// The score of a position that the rules decide without a look at its moves, or that is too deep to search.
    #[inline(always)]
    pub(super) fn enter(&mut self, position: &Board<G>, ply: usize) -> Option<i32> {
        self.memory.frames[ply].pv.clear();
        self.counts.selective_depth = self.counts.selective_depth.max(ply);
        if let Some((outcome, _)) = position.variant_ending() {
            return Some(score::of_outcome(outcome, position.turn(), ply));
        }

        if (position.halfmoves() == 0 && position.is_dead()) || self.stopped {
            return Some(0);
        }

        let outcome = match position.move_limit_ending() {
            Some((outcome, _)) if position.can_move() => Some(outcome),
            _ => self.repetition(position, ply),
        };
        if let Some(outcome) = outcome {
            return Some(score::of_outcome(outcome, position.turn(), ply));
        }

        (ply >= MAX_PLY - 1).then(|| self.evaluate(position, ply))
    }

    /// The outcome if the position stands as often as the rules allow. Where that draws, twice within the search is enough,
    /// since the search could repeat it.
    #[inline(always)]
    fn repetition(&self, position: &Board<G>, ply: usize) -> Option<Outcome> {
        let keys = &self.memory.keys;
        let key = position.key();
        let mut seen = 1;
        let mut back = 4;
        let (word, bit) = mark(key);
        let reach = if self.earlier[word] & bit == 0 { ply } else { keys.len() };

        while back <= position.reversible_plies().min(reach) {
            if keys[keys.len() - back] == key {
                let needed = position.variant().repetitions();
                seen += 1;
                let outcome = position.perpetual_check(back).unwrap_or_else(|| position.repetition_outcome());
                if needed > 0 && (seen >= needed || (back < ply && outcome == Outcome::Draw)) {
                    // A line with a pass in it repeats nothing.
                    let line = &self.memory.frames[ply.saturating_sub(back)..ply];
                    return line.iter().all(|frame| frame.arrival.is_some()).then_some(outcome);
                }
            }
            back += 2;
        }

        None
    }

    /// The score of a position in which the side to move has no legal move.
    pub(super) fn score_without_moves(position: &Board<G>, ply: usize) -> i32 {
        score::of_outcome(position.ending_without_moves().0, position.turn(), ply)
    }

    /// Whether the evaluation may be far from what the pieces alone say.
    #[inline(always)]
    pub(super) fn is_ending(&self, position: &Board<G>) -> bool {
        self.on.has(Technique::Endings) && Endings::may_apply(position)
    }

    #[inline(always)]
    pub(super) fn evaluate(&mut self, position: &Board<G>, ply: usize) -> i32 {
        let key = position.key();
        let caches = self.on.has(Technique::EvalCache);
        let mut eval = match caches.then(|| self.memory.cached_eval(key)).flatten() {
            Some(eval) => eval,
            None => {
                let eval = match self.job.network {
                    Some(network) => self.memory.ask_network(network, position, ply),
                    None => self.job.evaluator.evaluate(position, self.memory.frames[ply].tally),
                };
                if caches {
                    self.memory.cache_eval(key, eval);
                }
                eval
            }
        };

        if self.on.has(Technique::Correction) {
            eval = self.memory.corrected(position, eval);
        }

        // A network has learned them.
        if G::IS_FAIRY && self.on.has(Technique::Rows) && self.job.network.is_none() {
            eval = with_rows(position, eval);
        }

        if self.is_ending(position) {
            eval = self.endings.adjust(position, eval);
        }

        if self.job.noise > 0 {
            let error =
                Rng::derive(&[self.job.seed, key]).below(2 * self.job.noise as usize + 1) as i32 - self.job.noise;
            eval = (eval + error).clamp(-MAX_EVAL, MAX_EVAL);
        }

        eval
    }

    #[inline]
    pub(super) fn probe(&mut self, position: &Board<G>, ply: usize) -> Option<Entry> {
        let entry = self.on.has(Technique::Table).then(|| self.shared.table.probe(position.key(), position))??;
        self.counts.table_hits += 1;
        Some(Entry { score: score::rebase(entry.score, -(ply as i32)), ..entry })
    }

    /// Stores the result of a search whose window was `alpha..beta`.
    #[inline]
    pub(super) fn store(
        &self,
        position: &Board<G>,
        ply: usize,
        depth: i32,
        best: Move,
        score: i32,
        [alpha, beta]: [i32; 2],
    ) {
        if self.on.has(Technique::Table) && !self.stopped {
            let bound = if score >= beta {
                Bound::Lower
            } else if score > alpha {
                Bound::Exact
            } else {
                Bound::Upper
            };
            self.shared.table.store(
                position.key(),
                position,
                Entry { best, score: score::rebase(score, ply as i32), depth, bound },
            );
        }
    }

    /// Makes the line at `ply` a move followed by the line below it.
    #[inline]
    pub(super) fn extend_pv(&mut self, m: Move, ply: usize) {
        if let [here, below, ..] = &mut self.memory.frames[ply..] {
            here.pv.clear();
            here.pv.push(m);
            here.pv.extend(below.pv.iter().copied());
        }
    }
}
