//! What the way that pieces move says of endings: which can force mate, and where a bare king must be driven for it.

use super::MAX_EVAL;
use assay_rules::board::{Bitboard, Board, Geometry, Kind, Kinds, Square};
use assay_rules::{Color, Role};

use super::view::{above_and_below, beside};

/// The most that progress adds in a hard mate.
const PROGRESS: i32 = 1500;
/// Weaker pieces that might mate in principle, such as two ferzes, are left to the evaluation.
const LEAST_VALUE: i32 = 450;
/// A lead that cannot win keeps this part of its size, so that the side still plays for a mistake.
const DRAWN_DIVISOR: i32 = 16;
/// A side with more pieces than this, its king included, is taken to be able to win.
const FEW_PIECES: usize = 5;

/// The kinds of a variant's pieces, by what they can do to a bare king.
#[derive(Clone, Copy, Default)]
pub(crate) struct Endings {
    /// They attack two squares side by side, and so can check a king in the corner and guard its flight at once.
    majors: Kinds,
    /// They never leave their colour; they change it with every move.
    bound: Kinds,
    alternating: Kinds,
    promoting: Kinds,
}

fn is_light<G: Geometry>(square: Square<G>) -> bool {
    (square.file() + square.rank()) % 2 == 1
}

impl Endings {
    pub(crate) fn of<G: Geometry>(board: &Board<G>) -> Endings {
        let variant = board.variant();
        let middle = Square::at(board.shape().files / 2, board.shape().ranks / 2);
        let others = board.kinds().without(Kind::KING);
        let such = |holds: &dyn Fn(Kind, Bitboard<G>) -> bool| {
            let reach = |kind| board.strikes(Color::White, kind, middle, board.walls()) & !board.walls();
            others.iter().filter(|&kind| holds(kind, reach(kind))).collect()
        };

        // A piece that moves otherwise than it captures, or only by hopping, is not judged.
        let is_unknown =
            |kind: Kind, reach: Bitboard<G>| reach.is_empty() || board.piece(kind).betza.contains(['m', 'c', 'p', 'g']);
        Endings {
            majors: such(&|_, reach| reach.intersects(beside(reach) | above_and_below(reach))),
            bound: such(&|_, reach| reach.into_iter().all(|square| is_light(square) == is_light(middle))),
            alternating: such(&|_, reach| reach.into_iter().all(|square| is_light(square) != is_light(middle))),
            promoting: such(&|kind, reach| {
                board.piece(kind).like == Role::Pawn || variant.promoted_form(kind).is_some() || is_unknown(kind, reach)
            }),
        }
    }

    /// Whether some pieces, none of which promotes, may force mate with their king's help.
    fn may_mate<G: Geometry>(&self, board: &Board<G>, pieces: Bitboard<G>) -> bool {
        let has_one_colour = pieces.into_iter().all(is_light) || !pieces.into_iter().any(is_light);
        let are_all = |kinds: Kinds| pieces.is_disjoint(!board.by_kinds(kinds));
        match pieces.count() {
            _ if pieces.intersects(board.by_kinds(self.majors)) => true,
            0 | 1 => false,
            _ if are_all(self.bound) && has_one_colour => false,
            2 => !are_all(self.alternating),
            _ => true,
        }
    }

    /// Whether few enough pieces are left, and none in hand, for [`Endings::adjust`] to change anything.
    #[inline(always)]
    pub(crate) fn may_apply<G: Geometry>(board: &Board<G>) -> bool {
        board.side(Color::White).count().min(board.side(Color::Black).count()) <= FEW_PIECES
            && !board.has_pieces_in_hand()
    }

    /// An evaluation for the side to move, put right.
    pub(crate) fn adjust<G: Geometry>(&self, board: &Board<G>, eval: i32) -> i32 {
        let army = |color: Color| board.side(color) & !board.by_kind(Kind::KING);
        let officers = |color: Color| army(color) & !board.by_kinds(self.promoting);
        let sign = |color: Color| if color == board.turn() { 1 } else { -1 };

        for color in Color::ALL {
            let value = |square| board.kind_at(square).map_or(0, |kind| board.piece(kind).value);
            let officers = officers(color);
            if army(!color).any() || !self.may_mate(board, officers) {
                continue;
            }

            // With a rook's moves, or a pawn to promote, the evaluation knows the way, and a shallow search needs it.
            let worth: i32 = officers.into_iter().map(value).sum();
            if officers.intersects(board.sliders(color)[1]) || officers != army(color) || officers.count() > 2 {
                return (eval + sign(color) * (PROGRESS + self.progress(board, color, officers) / 8))
                    .clamp(-MAX_EVAL, MAX_EVAL);
            } else if worth >= LEAST_VALUE {
                return sign(color) * (worth + self.progress(board, color, officers).max(0));
            }
        }

        let leader = if eval > 0 { board.turn() } else { !board.turn() };
        let is_toothless = officers(leader) == army(leader) && !self.may_mate(board, army(leader));
        if is_toothless { eval / DRAWN_DIVISOR } else { eval }
    }

    /// How near the bare king is to where it can be mated, and to the other king.
    fn progress<G: Geometry>(&self, board: &Board<G>, winner: Color, officers: Bitboard<G>) -> i32 {
        let (Some(ours), Some(bare)) = (board.king(winner), board.king(!winner)) else { return 0 };
        let gaps =
            |a: Square<G>, b: Square<G>| [a.file().abs_diff(b.file()), a.rank().abs_diff(b.rank())].map(i32::from);
        let walk = |a, b| gaps(a, b).iter().sum::<i32>();
        let [last_file, last_rank] = [board.shape().files - 1, board.shape().ranks - 1];
        let corners =
            [(0, 0), (last_file, 0), (0, last_rank), (last_file, last_rank)].map(|(file, rank)| Square::at(file, rank));

        // Without a major piece, mate needs a corner that the piece which keeps to its colour can attack.
        let bound = (officers & board.by_kinds(self.bound)).single_square();
        let bound = bound.filter(|_| officers.is_disjoint(board.by_kinds(self.majors)));
        let fits = |corner: &Square<G>| bound.is_none_or(|piece| is_light(piece) == is_light(*corner));
        let to_corner = corners.into_iter().filter(fits).map(|corner| walk(bare, corner)).min().unwrap_or(0);
        let to_edge = bare.file().min(last_file - bare.file()).min(bare.rank()).min(last_rank - bare.rank());

        // A leaper has to come close.
        let leapers = officers & !board.sliders(winner)[1] & !board.by_kinds(self.bound);
        let stragglers: i32 = leapers.into_iter().map(|piece| walk(piece, bare)).sum();
        PROGRESS - 120 * to_corner - 20 * i32::from(to_edge) - 30 * walk(ours, bare) - 6 * stragglers.min(20)
    }
}
