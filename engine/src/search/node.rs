//! The alpha-beta search of one node, as named steps. With every technique off it is plain alpha-beta.

use arrayvec::ArrayVec;
use assay_rules::Move;
use assay_rules::board::{Board, Geometry, Kind};

use super::exchange;
use super::picker::{Picker, Quiets, is_urgent};
use super::score::{self, INFINITE, MATE, is_decisive};
use super::searcher::Searcher;
use super::table::{Bound, Entry};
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
            self.horizon(position, alpha, beta, ply, 0)
        } else {
            self.interior(position, depth, alpha, beta, ply, is_cut)
        }
    }

    fn interior(&mut self, position: &Board<G>, depth: i32, alpha: i32, beta: i32, ply: usize, is_cut: bool) -> i32 {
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
            if let Some(score) =
                self.reverse_futility(&node, estimate, beta).or_else(|| self.null_move(&node, estimate, beta))
            {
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
        let mut failed_quiets = ArrayVec::<Move, 32>::new();
        let mut picker = Picker::new(entry.map_or(Move::NONE, |entry| entry.best), Quiets::All);
        picker.policy = self.job.network.filter(|network| {
            self.on.has(Technique::Policy) && depth >= self.constants.policy_depth && network.has_policy()
        });
        self.memory.frames[ply + 1].killers = [Move::NONE; 2];

        while let Some(m) = picker.next(position, self.on, self.memory, ply) {
            let is_quiet = position.victim(m).is_none() && !m.is_promotion();
            let is_lost_so_far = best < 0 && is_decisive(best);
            if m == excluded || (!is_lost_so_far && self.is_prunable(node, m, is_quiet, count, alpha, &mut picker)) {
                continue;
            }

            let mut child = *position;
            if !child.make(m) {
                continue;
            }

            count += 1;
            let singular = match entry.filter(|entry| entry.best == m).and_then(|entry| self.rivals_score(node, entry))
            {
                // Another move beats beta as well, so one of the two will do.
                Some((rivals, _)) if rivals >= beta && !node.is_pv && !is_decisive(rivals) => return rivals,
                Some((rivals, bar)) => rivals < bar,
                None => false,
            };

            let score = self.search_child(node, m, &child, count, singular, [alpha, beta]);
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
                    if is_quiet {
                        self.remember_refutation(node, m, &failed_quiets);
                    }
                    break;
                }
            }

            if is_quiet {
                let _ = failed_quiets.try_push(m);
            }
        }

        if excluded != Move::NONE {
            return best.max(window[0]);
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
            error.into_iter().for_each(|error| self.memory.correct(position, error, depth));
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
        singular: bool,
        [alpha, beta]: [i32; 2],
    ) -> i32 {
        let checks =
            self.on.has(Technique::CheckExtension) && child.in_check() && exchange::gains_at_least(node.position, m, 0);
        let extends = (singular || checks) && node.ply < 2 * self.root_depth as usize;
        let depth = node.depth - 1 + i32::from(extends);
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
            Technique::NullMove,
            Technique::Futility,
            Technique::LateMovePruning,
            Technique::Correction,
        ];
        if is_used.into_iter().any(|technique| self.on.has(technique)) && !node.position.in_check() {
            node.eval = Some(self.evaluate(node.position, node.ply));
        }

        self.memory.frames[node.ply].eval = node.eval;
        let before = node.ply.checked_sub(2).and_then(|ply| self.memory.frames[ply].eval);
        node.improving = node.eval > before;
    }

    /// Cuts a shallow node that stands so far above beta that it should stay there.
    fn reverse_futility(&self, node: &Node<G>, estimate: i32, beta: i32) -> Option<i32> {
        let margin = self.constants.reverse_futility_per_ply
            * (node.depth - i32::from(node.improving)).max(1)
            * volatility(node.position);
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
        // A threat under a variant's own rules may be a quiet move, which the horizon would not see.
        let depth = if volatility(position) > 1 { depth.max(1) } else { depth };
        let score = self.descend(position, Move::PASS, &child, ply, |search| {
            search.search(&child, depth, -beta, 1 - beta, ply + 1, !node.is_cut)
        });

        self.counts.null_cutoffs += u64::from(score >= beta);
        (score >= beta).then_some(if is_decisive(score) { beta } else { score })
    }

    /// Whether a move is too late, too futile or too costly to be worth searching.
    #[inline]
    fn is_prunable(
        &self,
        node: &Node<G>,
        m: Move,
        is_quiet: bool,
        count: i32,
        alpha: i32,
        picker: &mut Picker,
    ) -> bool {
        let &Node { position, depth, .. } = node;
        if let Some(eval) = node.eval.filter(|_| is_quiet) {
            let is_late = self.on.has(Technique::LateMovePruning)
                && count
                    >= (volatility(position) * (self.constants.late_move_base + depth * depth))
                        >> u32::from(!node.improving);
            let is_futile = self.on.has(Technique::Futility)
                && depth <= self.constants.futility_depth
                && eval
                    + (self.constants.futility_base + self.constants.futility_per_ply * depth) * volatility(position)
                    <= alpha;
            if is_late || is_futile {
                picker.skip_quiets(position);
                if !is_urgent(position, m) {
                    return true;
                }
            }
        }

        let bearable_loss =
            depth * if is_quiet { self.constants.quiet_loss_per_ply } else { self.constants.capture_loss_per_ply };
        self.on.has(Technique::ExchangePruning)
            && depth <= self.constants.exchange_depth
            && (is_quiet || picker.is_at_losing_captures())
            && !exchange::gains_at_least(position, m, -bearable_loss)
            && !(position.variant().checks_to_win().is_some() && is_urgent(position, m))
    }

    /// Searches the node without the table's move, against a bar a little below that move's score. Gives what the
    /// other moves reach, and the bar.
    fn rivals_score(&mut self, node: &Node<G>, entry: Entry) -> Option<(i32, i32)> {
        let is_trusted = entry.bound != Bound::Upper && entry.depth >= node.depth - 3 && !is_decisive(entry.score);
        if !self.on.has(Technique::SingularExtension) || node.depth < self.constants.singular_depth || !is_trusted {
            return None;
        }

        // Where checks are counted, scores jump so much that most moves would seem singular.
        let widening = if node.position.variant().checks_to_win().is_some() { 8 } else { 1 };
        let bar = entry.score - self.constants.singular_margin_per_ply * widening * node.depth;
        self.memory.frames[node.ply].excluded = entry.best;
        let rivals = self.interior(node.position, (node.depth - 1) / 2, bar - 1, bar, node.ply, node.is_cut);
        self.memory.frames[node.ply].excluded = Move::NONE;
        Some((if rivals >= bar { bar } else { rivals }, bar))
    }

    /// How many plies less a late move is searched at first.
    #[inline]
    fn reduction(&self, node: &Node<G>, m: Move, child: &Board<G>, count: i32) -> i32 {
        if !self.on.has(Technique::LateMoveReductions) || node.depth < 3 || count <= 1 + i32::from(node.is_pv) {
            return 0;
        }

        let base = i32::from(self.constants.reductions[node.depth.min(63) as usize][count.min(63) as usize]);
        if node.position.victim(m).is_some() || m.is_promotion() {
            return base / 2 - i32::from(node.is_pv);
        }

        let history = self.memory.history.after(node.position, self.memory.earlier_arrivals::<G>(node.ply))(m);
        let is_forcing = child.in_check() || child.must_capture() || self.memory.frames[node.ply].killers.contains(&m);
        base + i32::from(node.is_cut) + i32::from(!node.improving && node.eval.is_some())
            - i32::from(node.is_pv)
            - i32::from(is_forcing)
            - history / self.constants.history_per_reduced_ply
    }

    fn remember_refutation(&mut self, node: &Node<G>, m: Move, failed: &[Move]) {
        let killers = &mut self.memory.frames[node.ply].killers;
        if self.on.has(Technique::Killers) && killers[0] != m {
            *killers = [m, killers[0]];
        }

        if self.on.has(Technique::History) {
            let bonus = (self.constants.history_bonus_per_ply * node.depth - self.constants.history_bonus_per_ply / 2)
                .min(self.constants.max_history_bonus);
            let earlier = self.memory.earlier_arrivals::<G>(node.ply);
            self.memory.history.reward(node.position, m, earlier, bonus);
            failed.iter().for_each(|&other| self.memory.history.reward(node.position, other, earlier, -bonus));
        }
    }
}

/// How many times wider the margins must be than in standard chess, where one quiet move changes least.
#[inline]
fn volatility<G: Geometry>(position: &Board<G>) -> i32 {
    let variant = position.variant();
    1 + i32::from(
        variant.has_explosions() || variant.has_drops() || variant.checks_to_win().is_some() || variant.is_race(),
    )
}
