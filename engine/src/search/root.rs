//! The root of the search: deepening, aspiration windows and several principal variations.

use std::cmp::Reverse;

use assay_common::Rng;
use assay_rules::board::Geometry;
use assay_rules::{Ending, Game, Move, Outcome, Wdl};

use super::Job;
use super::mate_line::complete_mate;
use super::memory::Line;
use super::node::{Node, is_quiet};
use super::report::Iteration;
use super::score::{self, INFINITE, MATE, MAX_PLY, Score, is_decisive};
use super::searcher::Searcher;
use super::techniques::Technique;

const ASPIRATION_DEPTH: i32 = 5;

#[derive(Clone)]
pub(super) struct RootMove {
    pub(super) pv: Line,
    score: i32,
    pub(super) is_exact: bool,
    /// The deepest iteration that has given it a score.
    depth: i32,
    nodes: u64,
    /// Its value and rank in the tablebases, if they cover every move.
    tablebase: Option<(Wdl, i32)>,
}

impl RootMove {
    pub(super) fn shown_score(&self) -> Score {
        match (Score::new(self.score), self.tablebase) {
            (Score::Centipawns(_), Some((value, _))) => Score::new(score::of_wdl(value, 0)),
            (score, _) => score,
        }
    }

    pub(super) fn is_scored(&self) -> bool {
        self.depth > 0
    }
}

/// Whether a move completes a repetition that loses by a chase, or lets the other side complete one.
fn loses_by_chasing(game: &Game, m: Move) -> bool {
    let lost = Some((Outcome::Win(!game.position().turn()), Ending::PerpetualChase));
    let repeating = |game: &Game, m: Move| {
        game.earlier_keys().contains(&game.position().after(m).key()).then(|| {
            let mut next = game.clone();
            next.play(m);
            next
        })
    };

    let Some(next) = repeating(game, m) else { return false };
    let mut replies = next.position().legal_moves().into_iter().filter_map(|reply| repeating(&next, reply));
    next.ending() == lost || replies.any(|game| game.ending() == lost)
}

/// The moves to search, shuffled by the seed. The first of equal moves wins, so no order of generation favours any.
pub(super) fn root_moves(job: &Job) -> Vec<RootMove> {
    let position = job.game.position();
    let mut legal = position.legal_moves();
    if !job.limits.moves.is_empty() {
        legal.retain(|m| job.limits.moves.contains(m));
    }

    // The search does not follow a chase, so the move that would lose by one is left out here.
    if position.variant().forbids_chasing() && !legal.iter().all(|&m| loses_by_chasing(job.game, m)) {
        legal.retain(|m| !loses_by_chasing(job.game, *m));
    }

    Rng::derive(&[job.seed, position.key(), job.game.moves().len() as u64]).shuffle(&mut legal);
    let unscored = |&m| RootMove {
        pv: Line::from_iter([m]),
        score: -INFINITE,
        is_exact: false,
        depth: 0,
        nodes: 0,
        tablebase: None,
    };

    let mut moves: Vec<RootMove> = legal.iter().map(unscored).collect();
    if let Some(tables) = job.tablebases.filter(|tables| tables.may_cover(position))
        && let Some(ranks) = legal.iter().map(|&m| tables.rank_move(position, m)).collect::<Option<Vec<_>>>()
    {
        for (root, rank) in moves.iter_mut().zip(ranks) {
            root.tablebase = Some(rank);
        }
        moves.sort_by_key(|root| Reverse(root.tablebase));
    }

    moves
}

impl<G: Geometry> Searcher<'_, G> {
    /// Searches ever deeper until a limit is reached, and leaves the best move first.
    pub(super) fn deepen(&mut self, moves: &mut [RootMove], first_depth: i32) {
        let limits = self.job.limits;
        let mate_depth = limits.mate.map(|moves| moves.saturating_mul(2) - 1);
        let last_depth = limits.depth.into_iter().chain(mate_depth).fold(MAX_PLY as u32 - 8, u32::min).max(1) as i32;
        // A limit of time or nodes needs deepening anyway; the technique is to learn from the earlier depths.
        let learns = self.on.has(Technique::IterativeDeepening);
        let first_depth = if !learns && limits.is_depth_alone() { last_depth } else { first_depth.min(last_depth) };
        let unsorted = if learns || first_depth == last_depth { Vec::new() } else { moves.to_vec() };
        if moves[0].tablebase.is_some() {
            self.probes_tablebases = false;
            self.counts.tablebase_hits = moves.len() as u64;
        }

        let lines = if self.main.is_some() { self.job.multi_pv.min(moves.len()) } else { 1 };
        let mut steady_depths = 0;
        let mut last_best = (moves[0].pv[0], 0);
        for depth in first_depth..=last_depth {
            self.root_depth = depth;
            if unsorted.is_empty() {
                self.search_lines(moves, lines, depth);
            } else {
                let mut afresh = unsorted.clone();
                self.search_lines(&mut afresh, lines, depth);
                if !self.stopped || depth == first_depth {
                    moves.clone_from_slice(&afresh);
                }
            }

            if self.main.is_some() {
                moves[..lines].iter_mut().for_each(|root| complete_mate(self.shared.root, &mut root.pv, root.score));
            }
            self.report(moves, lines);
            steady_depths = if moves[0].pv[0] == last_best.0 { steady_depths + 1 } else { 0 };
            if self.stopped || self.is_enough(moves, steady_depths, last_best.1 - moves[0].score) {
                break;
            }

            last_best = (moves[0].pv[0], moves[0].score);
        }
    }

    fn search_lines(&mut self, moves: &mut [RootMove], lines: usize, depth: i32) {
        for line in 0..lines {
            let rivals = moves[line..].iter().take_while(|root| root.tablebase == moves[line].tablebase).count();
            self.aspirate(&mut moves[line..line + rivals], depth);
            if self.stopped {
                return;
            }
            moves[..=line].sort_by_key(|root| Reverse((root.tablebase, root.score)));
        }
    }

    /// Searches in a narrow window around the last score, and widens it until the score falls inside.
    fn aspirate(&mut self, moves: &mut [RootMove], depth: i32) {
        let guess = moves[0].score;
        let is_narrow = self.on.has(Technique::Aspiration) && depth >= ASPIRATION_DEPTH && !is_decisive(guess);
        let mut width = self.constants.aspiration_window + guess.abs() / 16;
        let [mut alpha, mut beta] = if is_narrow { [guess - width, guess + width] } else { [-INFINITE, INFINITE] };

        loop {
            let score = self.search_root(moves, depth, alpha, beta);
            if self.stopped || (alpha < score && score < beta) {
                return;
            }
            width *= 2;
            if score <= alpha { alpha = (score - width).max(-INFINITE) } else { beta = (score + width).min(INFINITE) }
        }
    }

    fn search_root(&mut self, moves: &mut [RootMove], depth: i32, mut alpha: i32, beta: i32) -> i32 {
        let position = self.shared.root;
        let mut node = Node { position, ply: 0, depth, is_pv: true, is_cut: false, eval: None, improving: false };
        self.judge(&mut node);
        let mut best = -INFINITE;
        let mut leader = 0;

        for (index, root) in moves.iter_mut().enumerate() {
            let m = root.pv[0];
            let nodes_before = self.counts.nodes;
            let score = self.search_child(&node, m, &position.after(m), index as i32 + 1, false, [alpha, beta]);
            if self.stopped {
                break;
            }

            root.nodes += self.counts.nodes - nodes_before;
            best = best.max(score);
            root.score = score;
            root.depth = depth;
            root.is_exact = score > alpha;
            if score > alpha {
                self.extend_pv(m, 0);
                root.pv.clone_from(&self.memory.frames[0].pv);
                alpha = score;
                leader = index;
                if score >= beta {
                    break;
                }
            }
        }

        moves[..=leader].rotate_right(1);
        best
    }

    /// Whether another iteration would not be worth its time. `drop` is how much the last one lowered the score.
    fn is_enough(&self, moves: &[RootMove], steady_depths: i32, drop: i32) -> bool {
        let (Some(main), limits, best) = (&self.main, self.job.limits, &moves[0]) else { return false };
        let plies_to_end = MATE - best.score.abs();
        let is_settled = moves.len() == 1 || self.root_depth >= 2 * plies_to_end + 4;
        // A move that took most of the effort, has not changed and has not lost value needs less time.
        let effort = best.nodes as f64 / self.counts.nodes.max(1) as f64;
        let need = (1.55 - effort)
            * (1.3 - 0.06 * f64::from(steady_depths.min(8)))
            * (1.0 + f64::from(drop.clamp(0, 60)) / 120.0);
        let is_noisy = self.shared.root.in_check() || !is_quiet(self.shared.root, best.pv[0]);
        main.timer.has_had_enough(if is_settled { 0.0 } else { need })
            || limits.noisy_nodes.is_some_and(|nodes| is_noisy && self.counts.nodes >= nodes)
            || limits.soft_nodes.is_some_and(|nodes| self.counts.nodes >= nodes || is_settled)
            || limits.mate.is_some_and(|moves| best.score > 0 && plies_to_end as u32 / 2 < moves)
    }

    fn report(&mut self, moves: &[RootMove], lines: usize) {
        let nodes = self.all_nodes();
        let counts = &self.counts;
        let scored = moves.iter().take_while(|root| root.is_scored()).count();
        let Some(main) = self.main.as_mut().filter(|_| scored > 0) else { return };
        main.observer.iteration(&Iteration {
            depth: moves[0].depth as u32,
            selective_depth: counts.selective_depth,
            elapsed: self.shared.started.elapsed(),
            nodes,
            table_hits: counts.table_hits,
            null_cutoffs: counts.null_cutoffs,
            reductions: counts.reductions,
            tablebase_hits: counts.tablebase_hits,
            table_permille: self.shared.table.permille_full(),
            multi_pv: lines,
            moves: &moves[..scored],
        });
    }
}
