//! Hands out a position's moves, the most promising first, and generates them only when they are needed.

use arrayvec::ArrayVec;
use assay_rules::board::{Bitboard, Board, Geometry, Kind, Square};
use assay_rules::{Move, MoveList, Stage};
use smallvec::SmallVec;

use super::history::likeness;
use super::memory::Memory;
use super::see;
use super::techniques::{Technique, Techniques, forces_gifts};
use crate::eval::network::Network;
use crate::eval::{above_and_below, beside};

/// Above any other score of a quiet move, and low enough to leave a score ten spare bits.
const KILLER: i32 = 1 << 18;
/// What a unit of the policy's log-odds is worth beside the history scores.
const HISTORY_PER_LOGIT: i32 = 4000;
/// Losing captures beyond this many are tried with the good ones.
const MAX_DEFERRED: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Stored,
    MakeNoisy,
    Noisy,
    MakeQuiet,
    Quiet,
    Deferred,
}

/// Which quiet moves are still wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quiets {
    All,
    /// Only those that [`is_urgent`].
    Urgent,
    None,
}

/// The king that a quiet move might check.
#[inline(always)]
fn checkable_king<G: Geometry>(position: &Board<G>) -> Option<Square<G>> {
    position.king(!position.turn()).filter(|_| position.variant().has_checks())
}

/// The squares on and around the goal of a kind of piece.
#[inline(always)]
fn near_goal<G: Geometry>(position: &Board<G>, kind: Kind) -> Bitboard<G> {
    let goal = position.variant().goal_of(position.turn(), kind);
    let widened = goal | beside(goal);
    widened | above_and_below(widened)
}

/// Whether a quiet move puts its piece where the other side attacks it.
#[inline]
fn is_gift<G: Geometry>(position: &Board<G>, m: Move) -> bool {
    let occupied = if m.is_drop() { position.occupied() } else { position.occupied().without(m.origin()) };
    position.attackers_by(m.target(), !position.turn(), occupied).any()
}

/// Whether a quiet move may decide the game, as by a check or a step to the goal, and so must not be pruned unseen.
#[inline]
pub(super) fn is_urgent<G: Geometry>(position: &Board<G>, m: Move) -> bool {
    let kind = position.mover(m);
    if position.variant().has_goal() && near_goal(position, kind).contains(m.target()) {
        return true;
    }

    if forces_gifts(position.variant()) {
        return is_gift(position, m);
    }

    let Some(king) = checkable_king(position) else { return false };
    position.attacking_squares(position.turn(), kind, king).contains(m.target())
}

pub(super) struct Picker<'a> {
    /// The network whose policy head orders the quiet moves.
    pub(super) policy: Option<&'a Network>,
    step: Step,
    stored: Move,
    quiets: Quiets,
    moves: MoveList,
    /// One for each move; empty when the moves go in the order of generation.
    scores: SmallVec<[i32; 1024]>,
    next: usize,
    deferred: ArrayVec<Move, MAX_DEFERRED>,
}

impl<'a> Picker<'a> {
    /// `stored` is tried first, if it is a candidate.
    #[inline]
    pub(super) fn new(stored: Move, quiets: Quiets) -> Picker<'a> {
        Picker {
            policy: None,
            step: Step::Stored,
            stored,
            quiets,
            moves: MoveList::new(),
            scores: SmallVec::new(),
            next: 0,
            deferred: ArrayVec::new(),
        }
    }

    /// Gives up the quiet moves that are not urgent.
    pub(super) fn skip_quiets<G: Geometry>(&mut self, position: &Board<G>) {
        if self.quiets != Quiets::All {
            return;
        }
        let variant = position.variant();
        let has_urgent_moves = variant.has_goal() || variant.has_checks() || forces_gifts(variant);
        self.quiets = if has_urgent_moves { Quiets::Urgent } else { Quiets::None };
        if self.step == Step::Quiet {
            self.drop_unwanted(position);
        }
    }

    /// Whether the moves now coming are captures that lose material.
    pub(super) fn is_at_losing_captures(&self) -> bool {
        self.step == Step::Deferred
    }

    #[inline(always)]
    pub(super) fn next<G: Geometry>(
        &mut self,
        position: &Board<G>,
        on: Techniques,
        memory: &mut Memory,
        ply: usize,
    ) -> Option<Move> {
        // Most calls want one more quiet move.
        if self.step == Step::Quiet
            && let Some(m) = self.best_remaining()
        {
            return Some(m);
        }
        self.advance(position, on, memory, ply)
    }

    fn advance<G: Geometry>(
        &mut self,
        position: &Board<G>,
        on: Techniques,
        memory: &mut Memory,
        ply: usize,
    ) -> Option<Move> {
        loop {
            match self.step {
                Step::Stored => {
                    self.step = Step::MakeNoisy;
                    if self.stored != Move::NONE && position.is_candidate(self.stored) {
                        return Some(self.stored);
                    }
                }
                Step::MakeNoisy => {
                    self.make_noisy(position, on);
                    self.step = Step::Noisy;
                }
                Step::Noisy => match self.best_remaining() {
                    Some(m) => {
                        let loses = on.has(Technique::ExchangePruning) && !see::gains_at_least(position, m, 0);
                        if !loses || self.deferred.try_push(m).is_err() {
                            return Some(m);
                        }
                    }
                    None => self.step = Step::MakeQuiet,
                },
                Step::MakeQuiet if self.quiets == Quiets::None => (self.step, self.next) = (Step::Deferred, 0),
                Step::MakeQuiet => {
                    self.make_quiets(position, on, memory, ply);
                    self.step = Step::Quiet;
                }
                Step::Quiet => match self.best_remaining() {
                    Some(m) => return Some(m),
                    None => (self.step, self.next) = (Step::Deferred, 0),
                },
                Step::Deferred => {
                    self.next += 1;
                    return self.deferred.get(self.next - 1).copied();
                }
            }
        }
    }

    // Within the loop above, the compiler would prepare for these two on every call.
    #[inline(never)]
    fn make_noisy<G: Geometry>(&mut self, position: &Board<G>, on: Techniques) {
        position.candidates(Stage::Noisy, &mut self.moves);
        if on.has(Technique::MvvLva) && self.moves.len() > 1 {
            for &m in &self.moves {
                self.scores.push(16 * see::gain(position, m) - likeness(position, position.mover(m)) as i32);
            }
        }
    }

    #[inline(never)]
    fn make_quiets<G: Geometry>(&mut self, position: &Board<G>, on: Techniques, memory: &mut Memory, ply: usize) {
        self.moves.clear();
        self.scores.clear();
        self.next = 0;

        position.candidates(Stage::Quiet, &mut self.moves);
        if self.quiets == Quiets::Urgent {
            self.drop_unwanted(position);
        }

        if on.has(Technique::History) || on.has(Technique::Killers) || self.policy.is_some() {
            let killers = memory.frames[ply].killers;
            let earlier = memory.earlier_arrivals::<G>(ply);
            let history = memory.history.after(position, earlier);
            for &m in &self.moves {
                let killer = 2 * i32::from(m == killers[0]) + i32::from(m == killers[1]);
                self.scores.push(KILLER * killer + history(m));
            }
        }

        if let Some(network) = self.policy {
            let inputs = memory.policy_inputs(network, position, ply);
            for (score, &m) in self.scores.iter_mut().zip(&self.moves) {
                let liking = network.policy_score(&inputs, position, m) / (Network::POLICY_ONE / HISTORY_PER_LOGIT);
                *score += liking.clamp(-KILLER / 2, KILLER / 2);
            }
        }
    }

    fn drop_unwanted<G: Geometry>(&mut self, position: &Board<G>) {
        let mut kept = self.next;
        if self.quiets == Quiets::Urgent {
            let mut urgent = G::PerKind::<Bitboard<G>>::default();
            if let Some(king) = checkable_king(position) {
                position.attacking_squares_by_kind(position.turn(), king, &mut urgent);
            }

            if position.variant().has_goal() {
                for kind in position.kinds().iter() {
                    urgent.as_mut()[kind.index()] |= near_goal(position, kind);
                }
            }

            let counts_gifts = forces_gifts(position.variant());
            for index in self.next..self.moves.len() {
                let m = self.moves[index];
                if urgent.as_ref()[position.mover(m).index()].contains(m.target())
                    || (counts_gifts && is_gift(position, m))
                {
                    self.swap(kept, index);
                    kept += 1;
                }
            }
        }

        self.moves.truncate(kept);
        self.scores.truncate(kept);
    }

    #[inline]
    fn swap(&mut self, a: usize, b: usize) {
        self.moves.swap(a, b);
        if !self.scores.is_empty() {
            self.scores.swap(a, b);
        }
    }

    #[inline(always)]
    fn best_remaining(&mut self) -> Option<Move> {
        while self.next < self.moves.len() {
            if self.next + 1 < self.scores.len() {
                // Score and place in one number, so that the maximum needs no branch. It is among the next 1,024.
                let ranked =
                    self.scores[self.next..].iter().zip(0..0x400).map(|(&score, place)| score << 10 | (0x3ff - place));
                self.swap(self.next, self.next + 0x3ff - (ranked.fold(i32::MIN, i32::max) & 0x3ff) as usize);
            }
            self.next += 1;
            if self.moves[self.next - 1] != self.stored {
                return Some(self.moves[self.next - 1]);
            }
        }

        None
    }
}
