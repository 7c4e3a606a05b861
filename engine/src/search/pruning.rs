//! What is left unsearched: whole nodes before their moves, and single moves.

use assay_rules::Move;
use assay_rules::board::{Geometry, Kind};

use super::node::{Node, is_quiet};
use super::picker::{Picker, Quiets, is_urgent};
use super::score::is_decisive;
use super::searcher::Searcher;
use super::see;
use super::table::Entry;
use super::techniques::Technique;

/// How much shallower the search is by which ProbCut trusts a capture.
const PROBCUT_PLIES: i32 = 4;

impl<G: Geometry> Searcher<'_, G> {
    /// The score of a node that needs no full search. `estimate` is its evaluation, sharpened by the table.
    #[inline]
    pub(super) fn prune_node(
        &mut self,
        node: &Node<G>,
        entry: Option<Entry>,
        estimate: i32,
        [alpha, beta]: [i32; 2],
    ) -> Option<i32> {
        self.reverse_futility(node, estimate, beta)
            .or_else(|| self.razor(node, estimate, alpha))
            .or_else(|| self.null_move(node, estimate, beta))
            .or_else(|| self.probcut(node, entry, estimate, beta))
    }

    /// Cuts a shallow node that stands so far above beta that it should stay there.
    fn reverse_futility(&self, node: &Node<G>, estimate: i32, beta: i32) -> Option<i32> {
        let margin = self
            .parameters
            .margin(self.constants.reverse_futility_per_ply * (node.depth - i32::from(node.improving)).max(1));
        let cuts = self.on.has(Technique::ReverseFutility)
            && node.depth <= self.constants.reverse_futility_depth
            && estimate - margin >= beta;
        cuts.then(|| estimate.midpoint(beta))
    }

    /// Cuts a node that beats beta even after a pass.
    fn null_move(&mut self, node: &Node<G>, estimate: i32, beta: i32) -> Option<i32> {
        let &Node { position, ply, depth, .. } = node;
        // With only pawns to move, the turn is often a burden.
        let has_pieces =
            (position.side(position.turn()) & !position.by_likeness(Kind::PAWN) & !position.by_kind(Kind::KING)).any();
        let follows_pass = self.memory.frames[ply - 1].arrival.is_none();
        if !self.on.has(Technique::NullMove)
            || depth < self.constants.null_move_depth
            || estimate < beta
            || !has_pieces
            || follows_pass
        {
            return None;
        }

        let child = position.after(Move::PASS);
        let depth = depth
            - self.constants.null_move_reduction
            - depth / 3
            - ((estimate - beta) / self.constants.null_move_eval_per_ply).min(3);
        let depth = if self.parameters.has_quiet_threats { depth.max(1) } else { depth };
        let score = self.descend(position, Move::PASS, &child, ply, |search| {
            search.search(&child, depth, -beta, 1 - beta, ply + 1, !node.is_cut)
        });

        self.counts.null_cutoffs += u64::from(score >= beta);
        (score >= beta).then_some(if is_decisive(score) { beta } else { score })
    }

    /// Gives up a shallow node that stands far below alpha, unless a capture saves it.
    fn razor(&mut self, node: &Node<G>, estimate: i32, alpha: i32) -> Option<i32> {
        let margin = self.parameters.margin(self.constants.razor_per_ply * node.depth);
        if !self.on.has(Technique::Razoring) || node.depth > self.constants.razor_depth || estimate + margin > alpha {
            return None;
        }

        let score = self.quiescence(node.position, alpha, alpha + 1, node.ply, 0);
        (score <= alpha && !is_decisive(alpha)).then_some(score)
    }

    /// Cuts a node in which a capture beats beta by a margin in a shallower search.
    fn probcut(&mut self, node: &Node<G>, entry: Option<Entry>, estimate: i32, beta: i32) -> Option<i32> {
        let &Node { position, ply, depth, .. } = node;
        let margin = self.parameters.margin(self.constants.probcut_margin);
        let bar = beta + margin;
        let is_known_to_fail = entry.is_some_and(|entry| entry.depth > depth - PROBCUT_PLIES && entry.score < bar);
        if !self.on.has(Technique::ProbCut) || depth <= PROBCUT_PLIES || is_known_to_fail || is_decisive(bar) {
            return None;
        }

        let mut picker = Picker::new(Move::NONE, Quiets::None);
        while let Some(m) = picker.next(position, self.on, self.memory, ply) {
            let mut child = *position;
            if !see::gains_at_least(position, m, (bar - estimate).max(0)) || !child.make(m) {
                continue;
            }

            let score = self.descend(position, m, &child, ply, |search| {
                match search.quiescence(&child, -bar, 1 - bar, ply + 1, 0) {
                    reply if -reply < bar => reply,
                    _ => search.search(&child, depth - PROBCUT_PLIES, -bar, 1 - bar, ply + 1, !node.is_cut),
                }
            });
            if score >= bar {
                self.store(position, ply, depth - PROBCUT_PLIES + 1, m, score, [bar - 1, bar]);
                return Some(if is_decisive(score) { score } else { score - margin });
            }
        }

        None
    }

    /// Whether a move is too late, too futile or too costly to be worth searching.
    #[inline]
    pub(super) fn is_prunable(&self, node: &Node<G>, m: Move, count: i32, alpha: i32, picker: &mut Picker) -> bool {
        let &Node { position, depth, .. } = node;
        let is_quiet = is_quiet(position, m);
        if is_quiet && node.eval.is_some_and(|eval| self.is_late(node, count) || self.is_futile(eval, depth, alpha)) {
            picker.skip_quiets(position);
            if !is_urgent(position, m) {
                return true;
            }
        }

        let bearable_loss =
            depth * if is_quiet { self.constants.quiet_loss_per_ply } else { self.constants.capture_loss_per_ply };
        self.on.has(Technique::ExchangePruning)
            && depth <= self.constants.exchange_depth
            && (is_quiet || picker.is_at_losing_captures())
            && !see::gains_at_least(position, m, -bearable_loss)
            && !(position.variant().checks_to_win().is_some() && is_urgent(position, m))
    }

    #[inline]
    fn is_late(&self, node: &Node<G>, count: i32) -> bool {
        let allowed = self.parameters.late_moves(self.constants.late_move_base + node.depth * node.depth);
        self.on.has(Technique::LateMovePruning) && count >= allowed >> u32::from(!node.improving)
    }

    /// Whether a quiet move that is searched to this depth is out of reach of alpha.
    #[inline]
    fn is_futile(&self, eval: i32, depth: i32, alpha: i32) -> bool {
        let reach = self.parameters.margin(self.constants.futility_base + self.constants.futility_per_ply * depth);
        self.on.has(Technique::Futility) && depth <= self.constants.futility_depth && eval + reach <= alpha
    }
}
