//! Shogi's impasse, by the rule of 27 points. A side whose king has entered the promotion zone, and is not in check, may declare
//! a win if ten other pieces are there too, and those and its hand have more than half of all points. The second player needs just half.

use crate::board::{Board, Fairy, Kind};
use crate::{Color, Position, Tradition, Variant, with_board};

const PIECES: usize = 10;
const HALF_OF_THE_POINTS: usize = 27;
/// What a rook or a bishop counts, promoted or not. Any other piece counts 1.
const MAJOR_POINTS: usize = 5;

impl Variant {
    /// Whether it is shogi on the full board, with no other way to win than mate.
    pub fn has_impasse(&self) -> bool {
        (self.shape.files, self.shape.ranks) == (9, 9)
            && self.captures_go_to_hand()
            && self.goal.is_none()
            && self.checks_to_win == 0
            && self.tradition() == Tradition::Shogi
    }
}

impl<F: Fairy> Board<F> {
    fn has_entered(&self, color: Color) -> bool {
        self.royal_king(color).is_some_and(|king| self.variant.promotion_zone[color as usize].on().contains(king))
    }

    fn may_declare(&self) -> bool {
        let us = self.turn;
        if !self.has_entered(us) || self.in_check() || !self.variant.has_impasse() {
            return false;
        }

        let points = |kind: Kind| if [Kind::ROOK, Kind::BISHOP].contains(&kind) { MAJOR_POINTS } else { 1 };
        let entered = self.side(us) & self.variant.promotion_zone[us as usize].on() & !self.by_kind(Kind::KING);
        let on_board =
            entered.into_iter().filter_map(|square| self.origin_at(square).or(self.kind_at(square))).map(points);
        let in_hand = self.kinds().iter().map(|kind| points(kind) * usize::from(self.pocket(us, kind)));
        entered.count() >= PIECES
            && on_board.chain(in_hand).sum::<usize>() >= HALF_OF_THE_POINTS + usize::from(us.is_white())
    }
}

impl Position {
    /// Whether the side to move wins if it declares an impasse.
    pub fn may_declare_win(&self) -> bool {
        with_board!(self, |board| board.fairy().is_some_and(Board::may_declare))
    }

    /// Whether it wins without a word, as it does once the other king has entered too.
    pub(crate) fn is_won_by_impasse(&self) -> bool {
        with_board!(self, |board| board
            .fairy()
            .is_some_and(|board| board.has_entered(!board.turn) && board.may_declare()))
    }
}
