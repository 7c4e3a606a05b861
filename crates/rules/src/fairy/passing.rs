//! Passing where the rules allow it, and janggi's bikjang: kings that face each other.
//!
//! As in Fairy-Stockfish, a pass is a move of the king to its own square. It is not the null move of a search.

use crate::board::{Bitboard, Board, Fairy, Square};
use crate::{Ending, Move, MoveList};

#[derive(Clone, Copy, Default)]
pub(super) struct Passing {
    has_passed: bool,
    is_bikjang: bool,
    /// Whether the last move ended the game, by passing after a pass or in bikjang.
    is_over: bool,
}

impl<F: Fairy> Board<F> {
    /// The piece that stays where it is to pass: the king, or else the first.
    fn passer(&self) -> Option<Square<F>> {
        self.royal_king(self.turn).or(self.side(self.turn).first())
    }

    /// The pass of the side to move, if the rules have one.
    pub(crate) fn pass(&self) -> Option<Move> {
        let square = self.passer().filter(|_| self.rules().passes[self.turn as usize] && !self.must_capture)?;
        Some(Move::normal(square, square))
    }

    /// Adds the pass, if its square is one of some.
    pub(super) fn add_pass(&self, squares: Bitboard<F>, moves: &mut MoveList) {
        moves.extend(self.pass().filter(|m| squares.contains(m.origin())));
    }

    fn kings_face(&self) -> bool {
        let kings = self.royal_king(self.turn).zip(self.royal_king(!self.turn));
        self.rules().royalty.bikjang
            && kings.is_some_and(|(own, other)| F::rook_attacks(own, self.occupied()).contains(other))
    }

    pub(super) fn note_bikjang(&mut self) {
        self.extra.passing.is_bikjang = self.kings_face();
    }

    /// Whether a move that is yet to be made is allowed even in check.
    #[inline(always)]
    pub(crate) fn accepts_bikjang(&self, m: Move) -> bool {
        self.extra.passing.is_bikjang && m.is_stay()
    }

    /// Notes a move that has just been made, and says whether it dealt with any bikjang.
    pub(super) fn note_passing(&mut self, m: Move) -> bool {
        let before = self.extra.passing;
        let has_passed = m.is_stay();
        let is_bikjang = m != Move::PASS && self.kings_face();
        self.extra.passing =
            Passing { has_passed, is_bikjang, is_over: has_passed && (before.has_passed || before.is_bikjang) };
        has_passed || !(before.is_bikjang && is_bikjang)
    }

    #[inline(always)]
    pub(crate) fn ending_by_passing(&self) -> Option<Ending> {
        let Passing { is_over, is_bikjang, .. } = self.extra.passing;
        is_over.then_some(if is_bikjang { Ending::Bikjang } else { Ending::Passes })
    }
}
