//! The tuned values of the pieces, which a search carries from move to move.

use assay_rules::board::{Bitboard, Board, Classic, Geometry, Kind, Large, Small, Square};
use assay_rules::{Color, Move, Variant};

use super::tables::{self, FULL_PHASE, Mirror};
use super::{FeatureSet, Weights};

/// A sum over some pieces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    /// White's less Black's, in the middlegame and the endgame.
    values: [i32; 2],
    phase: i32,
}

impl Tally {
    #[inline(always)]
    fn add(&mut self, other: Tally, times: i32) {
        self.values = [self.values[0] + times * other.values[0], self.values[1] + times * other.values[1]];
        self.phase += times * other.phase;
    }
}

/// What each piece adds to a tally: `material` and `piece_position` together.
pub(super) struct Values {
    /// The squares of each [`row`], one row after another.
    board: Vec<Tally>,
    pocket: Vec<Tally>,
}

#[inline(always)]
fn row(color: Color, kind: Kind) -> usize {
    2 * kind.index() + color as usize
}

impl Values {
    pub(super) fn new(variant: &Variant, weights: &Weights, features: FeatureSet) -> Values {
        match variant.is_fairy() {
            true if variant.shape().is_large() => Values::laid_out::<Large>(variant, weights, features),
            true => Values::laid_out::<Small>(variant, weights, features),
            false => Values::laid_out::<Classic>(variant, weights, features),
        }
    }

    fn laid_out<G: Geometry>(variant: &Variant, weights: &Weights, features: FeatureSet) -> Values {
        let rows = 2 * variant.kind_places();
        let mut board = vec![Tally::default(); rows * G::SQUARES];
        let mut pocket = vec![Tally::default(); rows];

        for (piece, color) in variant.pieces().flat_map(|piece| Color::ALL.map(|color| (piece, color))) {
            let tally = |values: [i32; 2]| Tally {
                values: values.map(|value| color.fold_wb(value, -value)),
                phase: tables::phase_weight(piece),
            };

            pocket[row(color, piece.kind)] = tally(weights.value_in_pocket(features, piece.kind));
            for (file, rank) in variant.shape().coordinates() {
                let square = Mirror::of::<G>(variant, color).show(Square::<G>::at(file, rank));
                board[row(color, piece.kind) * G::SQUARES + square.index()] =
                    tally(weights.value_on_board(features, piece.kind, file, rank));
            }
        }
        Values { board, pocket }
    }

    /// Adds the piece on a square to a tally, if there is one.
    #[inline(always)]
    fn count<G: Geometry>(&self, tally: &mut Tally, position: &Board<G>, square: Square<G>, times: i32) {
        if let Some((color, kind)) = position.piece_at(square) {
            tally.add(self.board[row(color, kind) * G::SQUARES + square.index()], times);
        }
    }

    /// The tally of the pieces on the board.
    pub(super) fn tally<G: Geometry>(&self, position: &Board<G>) -> Tally {
        let mut tally = Tally::default();
        for square in position.all_pieces() {
            self.count(&mut tally, position, square, 1);
        }
        tally
    }

    /// A child's tally, from its parent's.
    #[inline]
    pub(super) fn follow<G: Geometry>(&self, mut tally: Tally, parent: &Board<G>, m: Move, child: &Board<G>) -> Tally {
        // Only on the move's own squares can a piece give way to another of its side.
        let changed = |color: Color| parent.side(color) ^ child.side(color);
        let own_squares = Bitboard::from(m.origin()).with(m.target());
        for square in changed(Color::White) | changed(Color::Black) | own_squares {
            self.count(&mut tally, parent, square, -1);
            self.count(&mut tally, child, square, 1);
        }

        debug_assert_eq!(tally, self.tally(child));
        tally
    }

    /// What the pieces are worth to the side to move, with those in the pockets; and the phase.
    #[inline(always)]
    pub(super) fn score<G: Geometry>(&self, position: &Board<G>, mut tally: Tally) -> (i32, i32) {
        if position.has_pockets() {
            for kind in position.kinds().iter() {
                for color in Color::ALL {
                    tally.add(self.pocket[row(color, kind)], position.pocket(color, kind).into());
                }
            }
        }

        let phase = tally.phase.min(FULL_PHASE);
        debug_assert_eq!(phase, tables::phase(position));
        (position.turn().fold_wb(1, -1) * tables::taper(tally.values, phase), phase)
    }
}
