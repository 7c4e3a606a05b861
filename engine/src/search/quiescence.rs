//! Quiescence search (qsearch), which plays out captures until the position can be judged as it stands.

use assay_rules::Move;
use assay_rules::board::{Board, Geometry, Kind};

use super::node::is_quiet;
use super::picker::{Picker, Quiets, is_urgent};
use super::score::{INFINITE, MATE, is_decisive};
use super::searcher::Searcher;
use super::see;
use super::sudden::{has_last_capture, has_last_check};
use super::techniques::{Technique, forces_gifts};

/// How many captures are tried besides those that take back, by plies past the horizon. Among many even trades, the
/// orders in which they can be made would otherwise take all the time.
const CAPTURES_TRIED: [u32; 6] = [2, 2, 2, 2, 1, 1];
/// The most nodes for playing out one position. On a board full of forced or even captures, it would never settle.
const MOST_NODES: u64 = 2000;

impl<G: Geometry> Searcher<'_, G> {
    /// The score of a position that lies `beyond` plies past the horizon.
    #[inline]
    pub(super) fn quiescence(&mut self, position: &Board<G>, alpha: i32, beta: i32, ply: usize, beyond: u32) -> i32 {
        if beyond == 0 {
            self.quiescence_end = self.counts.nodes + MOST_NODES;
        }

        let plays_on = self.on.has(Technique::Quiescence) && self.counts.nodes < self.quiescence_end;
        if let Some(score) = self.enter(position, ply) {
            score
        } else if (self.on.has(Technique::CountedChecks) && has_last_check(position))
            || (self.on.has(Technique::VitalPieces) && has_last_capture(position))
        {
            MATE - ply as i32 - 1
        } else if plays_on && is_worth_playing_out(position) {
            self.quiesce(position, alpha, beta, ply, beyond)
        } else if position.can_move() {
            self.stand_pat(position, alpha, beta, ply)
        } else {
            Self::score_without_moves(position, ply)
        }
    }

    #[inline]
    fn stand_pat(&mut self, position: &Board<G>, alpha: i32, beta: i32, ply: usize) -> i32 {
        let is_lazy = self.on.has(Technique::LazyEval) && self.job.network.is_none();
        let is_lazy = is_lazy && !self.is_ending(position);
        match is_lazy.then(|| self.job.evaluator.rough(position, self.memory.frames[ply].tally)).flatten() {
            Some(rough) if rough - self.constants.lazy_margin >= beta => rough - self.constants.lazy_margin,
            Some(rough) if rough + self.constants.lazy_margin <= alpha => rough + self.constants.lazy_margin,
            _ => self.evaluate(position, ply),
        }
    }

    fn quiesce(&mut self, position: &Board<G>, mut alpha: i32, beta: i32, ply: usize, beyond: u32) -> i32 {
        let window = [alpha, beta];
        // Standing pat assumes that a harmless quiet move exists. It is worked out while the table's entry is fetched.
        let is_forced = position.in_check() || position.must_capture();
        let standing = if is_forced { -INFINITE } else { self.stand_pat(position, alpha, beta, ply) };
        let entry = self.probe(position, ply);
        if let Some(entry) = entry.filter(|entry| beta - alpha == 1 && entry.settles(alpha, beta)) {
            return entry.score;
        }

        let mut best = standing;
        let mut best_move = Move::NONE;
        if !is_forced {
            if !position.variant().is_race() && !position.can_move() {
                return Self::score_without_moves(position, ply);
            }

            if best >= beta {
                return best;
            }

            alpha = alpha.max(best);
        }
        // Other runners than a king could go in and out of a goal that needs several, so only its step is played out.
        let goal = position.variant().goal_of(position.turn(), Kind::KING);
        let is_near = |king| {
            !goal.contains(king)
                && position.strikes(position.turn(), Kind::KING, king, position.occupied()).intersects(goal)
        };
        let can_arrive = goal.any() && position.king(position.turn()).is_some_and(is_near);
        let tries_checks = self.on.has(Technique::CountedChecks) && (beyond as i32) < self.constants.check_plies;
        let quiets = if position.in_check() {
            Quiets::All
        } else if can_arrive || tries_checks {
            Quiets::Urgent
        } else {
            Quiets::None
        };

        let stored = entry.map(|entry| entry.best).filter(|&m| is_forced || position.victim(m).is_some());
        let mut picker = Picker::new(stored.unwrap_or_default(), quiets);
        let is_sparing = !is_forced && self.on.has(Technique::LateMovePruning);
        let mut allowed = if is_sparing { CAPTURES_TRIED.get(beyond as usize).copied().unwrap_or(0) } else { u32::MAX };

        while let Some(m) = picker.next(position, self.on, self.memory, ply) {
            let is_quiet = is_quiet(position, m);
            let arrives = can_arrive && position.mover(m) == Kind::KING && goal.contains(m.target());
            // Every answer to a check is tried until one holds. Once one does, quiet moves could go on for ever.
            let is_lost_so_far = best < 0 && is_decisive(best);
            let checks = || is_urgent(position, m) && see::gains_at_least(position, m, -self.constants.check_price);
            let is_due = is_lost_so_far || arrives || position.must_capture() || (tries_checks && checks());
            if !is_due {
                let is_hopeless =
                    || !is_forced && self.on.has(Technique::Futility) && self.is_hopeless(position, m, standing, alpha);
                let is_late = || {
                    allowed == 0 && !m.is_promotion() && !self.memory.takes_back::<G>(m, ply) && !is_urgent(position, m)
                };
                let is_idle = is_quiet || picker.is_at_losing_captures();
                if is_idle && quiets != Quiets::Urgent {
                    break;
                } else if is_idle || see::is_underpromotion(position, m) || is_hopeless() || is_late() {
                    continue;
                }
            }

            let mut child = *position;
            if !child.make(m) {
                continue;
            }

            allowed = allowed.saturating_sub(1);
            let score = self.descend(position, m, &child, ply, |search| {
                search.quiescence(&child, -beta, -alpha, ply + 1, beyond + 1)
            });
            best = best.max(score);
            if score > alpha {
                alpha = score;
                best_move = m;
                if window[1] - window[0] > 1 && is_decisive(score) {
                    self.extend_pv(m, ply);
                }
                if score >= beta {
                    break;
                }
            }
        }

        if best == -INFINITE {
            return Self::score_without_moves(position, ply);
        }

        self.store(position, ply, 0, best_move, best, window);
        best
    }

    /// Whether a capture cannot lift the score to `alpha` even if it is not answered.
    fn is_hopeless(&self, position: &Board<G>, m: Move, standing: i32, alpha: i32) -> bool {
        let variant = position.variant();
        // A piece that goes to the pocket counts twice.
        let gain = see::gain(position, m) * if variant.captures_go_to_hand() { 2 } else { 1 };
        !variant.has_vital_pieces()
            && standing + gain * 3 / 2 + self.constants.delta_margin <= alpha
            && !is_urgent(position, m)
    }
}

/// Where pieces are a burden, a choice of forced captures branches faster than it settles, so it is left alone.
#[inline]
fn is_worth_playing_out<G: Geometry>(position: &Board<G>) -> bool {
    !forces_gifts(position.variant()) || position.in_check() || position.has_one_forced_capture()
}
