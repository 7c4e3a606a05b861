//! Castling, for any squares of the king and the rooks.

use super::{Bitboard, Board, Geometry, Kind, Square};
use crate::{Color, Move, MoveList, zobrist};

impl<G: Geometry> Board<G> {
    #[inline(always)]
    pub(crate) fn castling_rank(&self, color: Color) -> u8 {
        self.shape().relative_rank(
            color,
            self.fairy().map_or(0, |board| board.rules().castling.rank.min(board.shape().ranks - 1)),
        )
    }

    /// The king that a side would castle with. On the classic board that is its one king on the first rank, or of
    /// several the one on the e-file.
    pub(crate) fn castling_king(&self, color: Color) -> Option<Square<G>> {
        if let Some(board) = self.fairy() {
            return board.extra.castlers[color as usize].map(Square::cast);
        }

        let kings = self.pieces(color, Kind::KING) & Bitboard::rank(self.castling_rank(color));
        kings.single_square().or((kings & Bitboard::file(4)).first())
    }

    /// Where the king and the rook land.
    #[inline]
    pub(crate) fn castled_squares(&self, king: Square<G>, rook: Square<G>) -> [Square<G>; 2] {
        let is_kingside = king.index() < rook.index();
        let files = self.fairy().map_or([2, 6], |board| board.rules().castling.king_targets);
        let king_to = Square::at(files[usize::from(is_kingside)], king.rank());
        [king_to, king_to.offset(if is_kingside { -1 } else { 1 })]
    }

    #[inline]
    pub(crate) fn castles(&self, moves: &mut MoveList) {
        let us = self.turn;
        let rooks = self.castling & Bitboard::rank(self.castling_rank(us));
        if rooks.is_empty() || self.must_capture || (!G::IS_FAIRY && self.in_check()) {
            return;
        }

        let Some(king) = self.castling_king(us) else { return };
        let others = self.occupied().without(king);
        for rook in rooks {
            let [king_to, rook_to] = self.castled_squares(king, rook);
            let crossed = G::between(king, king_to);
            let path = crossed.with(king_to) | G::between(rook, rook_to).with(rook_to);
            if path.intersects(others.without(rook)) {
                continue;
            }

            let is_safe = |square| !self.variant.royal[us as usize] || self.checkers_of(square, !us, others).is_empty();
            if let Some(board) = self.fairy() {
                board.add_castle(king.cast(), rook.cast(), moves);
            } else if crossed.into_iter().all(is_safe) {
                moves.push(Move::castle(king, rook, king_to));
            }
        }
    }

    pub(super) fn castle(&mut self, king: Square<G>, rook: Square<G>) {
        let us = self.turn;
        let [king_to, rook_to] = self.castled_squares(king, rook);
        let king_kind = self.kind_at(king).unwrap_or(Kind::KING);
        let rook_kind = self.kind_at(rook).unwrap_or(Kind::ROOK);
        self.lift(us, king_kind, king);
        self.lift(us, rook_kind, rook);
        self.put(us, king_kind, king_to);
        self.put(us, rook_kind, rook_to);
        self.lose_castling(Bitboard::rank(king.rank()));
    }

    /// Drops the rights that need a piece which is about to leave its square.
    #[inline(always)]
    pub(super) fn lose_castling_with(&mut self, color: Color, kind: Kind, square: Square<G>) {
        if self.castling.any() {
            let is_castler = (G::IS_FAIRY || kind == Kind::KING) && self.castling_king(color) == Some(square);
            self.lose_castling(if is_castler { Bitboard::rank(square.rank()) } else { square.into() });
        }
    }

    #[inline(always)]
    pub(crate) fn lose_castling(&mut self, squares: Bitboard<G>) {
        for rook in self.castling & squares {
            self.hash ^= zobrist::CASTLING[rook.index()];
        }
        self.castling &= !squares;
    }

    pub(crate) fn gain_castling(&mut self, rooks: Bitboard<G>) {
        for rook in rooks & !self.castling {
            self.hash ^= zobrist::CASTLING[rook.index()];
        }
        self.castling |= rooks;
    }
}
