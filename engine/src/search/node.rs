//! The alpha-beta search of one node, as named steps. With every technique off it is plain alpha-beta.

use arrayvec::ArrayVec;
use assay_rules::Move;
use assay_rules::board::{Board, Geometry};

use super::depth::Singularity;
use super::picker::{Picker, Quiets};
use super::score::{self, INFINITE, MATE, is_decisive};
use super::searcher::Searcher;
use super::see;
use super::sudden::has_last_capture;
use super::table::Entry;
use super::techniques::Technique;

/// What is known about a node before its moves are searched.
pub(super) struct Node<'p, G: Geometry> {
    pub(super) position: &'p Board<G>,
    pub(super) ply: usize,
    pub(super) depth: i32,
    /// Whether the window is open, so that the node may lie on the principal variation.
    pub(super) is_pv: bool,
    /// Whether a cut-off is expected.
    pub(super) is_cut: bool,
    pub(super) eval: Option<i32>,
    /// Whether the evaluation is better than at the side's last turn.
    pub(super) improving: bool,
}

impl<G: Geometry> Searcher<'_, G> {
    /// The score of a position, exact if it lies within `alpha..beta` and otherwise a bound.
    #[inline]
    pub(super) fn search(
        &mut self,
        position: &Board<G>,
        depth: i32,
        alpha: i32,
        beta: i32,
        ply: usize,
        is_cut: bool,
    ) -> i32 {
        if depth <= 0 {
            self.quiescence(position, alpha, beta, ply, 0)
        } else {
            self.interior(position, depth, alpha, beta, ply, is_cut)
        }
    }

    pub(super) fn interior(
        &mut self,
        position: &Board<G>,
        depth: i32,
        alpha: i32,
        beta: i32,
        ply: usize,
        is_cut: bool,
    ) -> i32 {
        if let Some(score) = self.enter(position, ply) {
            return score;
        }

        // No line from here beats a mate that is already in hand.
        let best_possible = MATE - ply as i32;
        if alpha >= best_possible || beta <= -best_possible {
            return if alpha >= best_possible { alpha } else { beta };
        }

        let is_pv = beta - alpha > 1;
        let is_forced = self.on.has(Technique::ForcedExtension) && position.has_one_forced_capture();
        let depth = depth + i32::from(is_forced);
        let is_whole = self.memory.frames[ply].excluded == Move::NONE;
        let mut node = Node { position, ply, depth, is_pv, is_cut, eval: None, improving: false };
        // The table may make this needless, but its entry is still on its way from memory.
        self.judge(&mut node);
        let entry = if is_whole { self.probe(position, ply) } else { None };

        // Near the fifty-move limit a stored score may belong to a younger copy of the position.
        let is_reusable = (!is_pv || !self.on.has(Technique::Pvs)) && position.halfmoves() < 90;
        if let Some(entry) = entry.filter(|entry| is_reusable && entry.depth >= depth && entry.settles(alpha, beta)) {
            return entry.score;
        }

        if let Some(score) = self.tablebase_score(position, ply) {
            return score;
        }

        if let Some(eval) =
            node.eval.filter(|_| is_whole && (!is_pv || !self.on.has(Technique::Pvs)) && !is_decisive(beta))
        {
            let sharper = entry.filter(|entry| !is_decisive(entry.score) && entry.settles(eval, eval));
            let estimate = sharper.map_or(eval, |entry| entry.score);
            if let Some(score) = self.prune_node(&node, entry, estimate, [alpha, beta]) {
                return score;
            }
        }

        let is_unknown =
            self.on.has(Technique::Table) && is_whole && entry.is_none_or(|entry| entry.best == Move::NONE);
        if self.on.has(Technique::LateMoveReductions)
            && is_unknown
            && depth >= self.constants.unknown_node_depth
            && (is_pv || is_cut)
        {
            node.depth -= 1;
        }

        self.search_moves(&node, entry, alpha, beta)
    }

    fn search_moves(&mut self, node: &Node<G>, entry: Option<Entry>, mut alpha: i32, beta: i32) -> i32 {
        let &Node { position, ply, depth, .. } = node;
        let window = [alpha, beta];
        let excluded = self.memory.frames[ply].excluded;
        let mut best = -INFINITE;
        let mut best_move = Move::NONE;
        let mut count = 0;
        let mut failed = ArrayVec::<Move, 32>::new();
        let mut picker = Picker::new(entry.map_or(Move::NONE, |entry| entry.best), Quiets::All);
        picker.policy = self.job.network.filter(|network| {
            self.on.has(Technique::Policy) && depth >= self.constants.policy_depth && network.has_policy()
        });
        self.memory.frames[ply + 1].killers = [Move::NONE; 2];

        while let Some(m) = picker.next(position, self.on, self.memory, ply) {
            let is_lost_so_far = best < 0 && is_decisive(best);
            if m == excluded || (!is_lost_so_far && self.is_prunable(node, m, count, alpha, &mut picker)) {
                continue;
            }

            let mut child = *position;
            if !child.make(m) {
                continue;
            }

            // Such a move is as good as illegal. If it were counted, the few that save the piece would seem late.
            if count > 0 && self.on.has(Technique::VitalPieces) && has_last_capture(&child) {
                continue;
            }

            count += 1;
            let is_singular =
                match entry.filter(|entry| entry.best == m).map(|entry| self.singularity(node, entry, beta)) {
                    Some(Singularity::Cut(score)) => return score,
                    Some(Singularity::Singular) => true,
                    Some(Singularity::Ordinary) | None => false,
                };

            let score = self.search_child(node, m, &child, count, is_singular, [alpha, beta]);
            if self.stopped {
                return 0;
            }

            best = best.max(score);
            if score > alpha {
                alpha = score;
                best_move = m;
                if node.is_pv {
                    self.extend_pv(m, ply);
                }
                if score >= beta {
                    if is_quiet(position, m) {
                        self.remember_refutation(node, m, &failed);
                    }
                    break;
                }
            }

            let _ = failed.try_push(m);
        }

        if excluded != Move::NONE {
            return if count == 0 { window[0] } else { best };
        } else if count == 0 {
            return Self::score_without_moves(position, ply);
        }

        if self.on.has(Technique::Correction)
            && position.victim(best_move).is_none_or(|_| best_move == Move::NONE)
            && !is_decisive(best)
        {
            // A bound says something only if the evaluation lies beyond it.
            let error = node
                .eval
                .map(|eval| best - eval)
                .filter(|&error| if error > 0 { best > window[0] } else { best < beta });
            if let Some(error) = error {
                self.memory.correct(position, error, depth);
            }
        }

        self.store(position, ply, depth, best_move, best, window);
        best
    }

    /// Searches the `count`th move: reduced and with a null window where that is allowed, and again if it surprises.
    #[inline]
    pub(super) fn search_child(
        &mut self,
        node: &Node<G>,
        m: Move,
        child: &Board<G>,
        count: i32,
        is_singular: bool,
        [alpha, beta]: [i32; 2],
    ) -> i32 {
        let checks =
            self.on.has(Technique::CheckExtension) && child.in_check() && see::gains_at_least(node.position, m, 0);
        let is_extended = (is_singular || checks) && node.ply < 2 * self.root_depth as usize;
        let depth = node.depth - 1 + i32::from(is_extended);
        let ply = node.ply + 1;
        let reduction = if count > 1 { self.reduction(node, m, child, count).min(depth - 1) } else { 0 };
        self.descend(node.position, m, child, node.ply, |search| {
            if reduction > 0 {
                search.counts.reductions += 1;
                let reply = search.search(child, depth - reduction, -alpha - 1, -alpha, ply, true);
                if -reply <= alpha {
                    return reply;
                }
            }

            if count > 1 && node.is_pv && search.on.has(Technique::Pvs) {
                let reply = search.search(child, depth, -alpha - 1, -alpha, ply, true);
                if -reply <= alpha {
                    return reply;
                }
            }

            search.search(child, depth, -beta, -alpha, ply, !node.is_pv && !node.is_cut)
        })
    }

    fn tablebase_score(&mut self, position: &Board<G>, ply: usize) -> Option<i32> {
        let tables = self.job.tablebases.filter(|_| self.probes_tablebases && position.halfmoves() == 0)?;
        let value = tables.value_of_board(position)?;
        self.counts.tablebase_hits += 1;
        Some(score::of_wdl(value, ply))
    }

    /// Evaluates the node, if a technique will use that and the side to move has a quiet choice.
    #[inline]
    pub(super) fn judge(&mut self, node: &mut Node<G>) {
        let is_used = [
            Technique::ReverseFutility,
            Technique::Razoring,
            Technique::NullMove,
            Technique::ProbCut,
            Technique::Futility,
            Technique::LateMovePruning,
            Technique::Correction,
        ];
        if is_used.into_iter().any(|technique| self.on.has(technique))
            && !node.position.in_check()
            && !node.position.must_capture()
        {
            node.eval = Some(self.evaluate(node.position, node.ply));
        }

        self.memory.frames[node.ply].eval = node.eval;
        let before = node.ply.checked_sub(2).and_then(|ply| self.memory.frames[ply].eval);
        node.improving = node.eval > before;
    }

    /// Raises the history of the quiet move that cut a node off, and lowers that of those that were tried in vain.
    fn remember_refutation(&mut self, node: &Node<G>, m: Move, failed: &[Move]) {
        let &Node { position, ply, depth, .. } = node;
        let killers = &mut self.memory.frames[ply].killers;
        if self.on.has(Technique::Killers) && killers[0] != m {
            *killers = [m, killers[0]];
        }

        if self.on.has(Technique::History) {
            let per_ply = self.constants.history_bonus_per_ply;
            let bonus = (per_ply * depth - per_ply / 2).min(self.constants.max_history_bonus);
            let earlier = self.memory.earlier_arrivals::<G>(ply);
            self.memory.history.reward(position, m, earlier, bonus);
            for &other in failed.iter().filter(|&&other| is_quiet(position, other)) {
                self.memory.history.reward(position, other, earlier, -bonus);
            }
        }
    }
}

#[inline(always)]
pub(super) fn is_quiet<G: Geometry>(position: &Board<G>, m: Move) -> bool {
    position.victim(m).is_none() && !m.is_promotion()
}
