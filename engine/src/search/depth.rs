//! Extensions and late move reductions (LMR): how much deeper or shallower than its siblings a move is searched.

use assay_rules::Move;
use assay_rules::board::{Board, Geometry};

use super::node::{Node, is_quiet};
use super::score::is_decisive;
use super::searcher::Searcher;
use super::table::{Bound, Entry};
use super::techniques::Technique;

/// What a search of the other moves says of the table's move.
pub(super) enum Singularity {
    Ordinary,
    /// It is much better than the rest, and gets a ply more.
    Singular,
    /// Another move beats beta as well, so one of the two will do, and the node has this score.
    Cut(i32),
}

impl<G: Geometry> Searcher<'_, G> {
    /// Searches the node without the table's move, against a bar a little below that move's score.
    pub(super) fn singularity(&mut self, node: &Node<G>, entry: Entry, beta: i32) -> Singularity {
        let &Node { position, ply, depth, .. } = node;
        let is_trusted = entry.bound != Bound::Upper && entry.depth >= depth - 3 && !is_decisive(entry.score);
        if !self.on.has(Technique::SingularExtension) || depth < self.constants.singular_depth || !is_trusted {
            return Singularity::Ordinary;
        }

        // Where checks are counted, scores jump so much that most moves would seem singular.
        let widening = if position.variant().checks_to_win().is_some() { 8 } else { 1 };
        let bar = entry.score - self.constants.singular_margin_per_ply * widening * depth;
        self.memory.frames[ply].excluded = entry.best;
        let rivals = self.interior(position, (depth - 1) / 2, bar - 1, bar, ply, node.is_cut);
        self.memory.frames[ply].excluded = Move::NONE;

        if rivals < bar {
            Singularity::Singular
        } else if bar >= beta && !node.is_pv && !is_decisive(bar) {
            Singularity::Cut(bar)
        } else {
            Singularity::Ordinary
        }
    }

    /// How many plies less a late move is searched at first.
    #[inline]
    pub(super) fn reduction(&self, node: &Node<G>, m: Move, child: &Board<G>, count: i32) -> i32 {
        if !self.on.has(Technique::LateMoveReductions) || node.depth < 3 || count <= 1 + i32::from(node.is_pv) {
            return 0;
        }

        let in_chess = self.constants.reductions[node.depth.min(63) as usize][count.min(63) as usize];
        let base = (i32::from(in_chess) + self.parameters.reduction) / 100;
        if !is_quiet(node.position, m) {
            return base / 2 - i32::from(node.is_pv);
        }

        let is_forcing = child.in_check() || child.must_capture() || self.memory.frames[node.ply].killers.contains(&m);
        let history = self.memory.history.after(node.position, self.memory.earlier_arrivals::<G>(node.ply))(m);
        base + i32::from(node.is_cut) + i32::from(!node.improving && node.eval.is_some())
            - i32::from(node.is_pv)
            - i32::from(is_forcing)
            - history / self.constants.history_per_reduced_ply
    }
}
