//! Start positions in the manner of Chess960, on any board.

use assay_common::Rng;

use crate::Color;
use crate::board::{Bitboard, Board, Fairy, Kind, Square};

/// Shuffles that are tried before the usual position stands in.
const TRIES: usize = 10_000;

impl<F: Fairy> Board<F> {
    /// The position with the pieces of both castling ranks in one new order.
    pub(crate) fn shuffled(&self, rng: &mut Rng) -> Board<F> {
        let is_manned = |&file: &u8| {
            Color::ALL.into_iter().all(|color| self.side(color).contains(Square::at(file, self.castling_rank(color))))
        };
        let files: Vec<u8> = (0..self.shape().files).filter(is_manned).collect();
        let mut order = files.clone();
        let attempt = |_| {
            rng.shuffle(&mut order);
            self.rearranged(&files, &order)
        };
        (0..TRIES).find_map(attempt).unwrap_or(*self)
    }

    /// The position with the piece of each of `files` on that of `order`, unless that is no fit start: the king must keep
    /// its rooks on their sides, and pieces of one colour-bound kind must be shared between the colours.
    fn rearranged(&self, files: &[u8], order: &[u8]) -> Option<Board<F>> {
        let mut board = *self;
        board.castling = Bitboard::EMPTY;
        for color in Color::ALL {
            let rank = self.castling_rank(color);
            let moved = |square: Square<F>| {
                files.iter().position(|&file| file == square.file()).map_or(square, |at| Square::at(order[at], rank))
            };
            let pieces: Vec<(Square<F>, Kind)> = files
                .iter()
                .map(|&file| Square::at(file, rank))
                .filter_map(|square| Some((square, self.kind_at(square)?)))
                .collect();
            for &(square, kind) in &pieces {
                board.lift(color, kind, square);
                board.forget_origin(square);
            }

            for &(square, kind) in &pieces {
                board.put(color, kind, moved(square));
                board.set_origin(moved(square), self.origin_at(square));
            }

            let king = self.castling_king(color);
            board.extra.castlers[color as usize] = king.map(moved);
            for rook in self.castling & self.side(color) {
                let is_kingside = |king: Square<F>, rook: Square<F>| king.file() < rook.file();
                if is_kingside(king?, rook) != is_kingside(moved(king?), moved(rook)) {
                    return None;
                }
                board.castling = board.castling.with(moved(rook));
            }

            if !pieces
                .iter()
                .all(|&(_, kind)| board.shares_colours(board.pieces(color, kind) & Bitboard::rank(rank), kind))
            {
                return None;
            }
        }

        // Reading it again checks it, and works out its hash and its checks.
        let fen = board.fen();
        let fields: Vec<&str> = fen.split(' ').filter(|field| crate::board::pair(field).is_none()).collect();
        let board = Board::<F>::read_fen(self.variant, self.rules(), &fields, crate::board::counts(&fen)).ok()?;
        board.ending().is_none().then_some(board)
    }

    fn shares_colours(&self, pieces: Bitboard<F>, kind: Kind) -> bool {
        let is_colourbound = self.powers(kind).strides().iter().all(|stride| (stride.across + stride.up) % 2 == 0);
        let on_even_files = pieces.into_iter().filter(|square| square.file() % 2 == 0).count();
        !is_colourbound || (2 * on_even_files).abs_diff(pieces.count()) <= 1
    }
}
