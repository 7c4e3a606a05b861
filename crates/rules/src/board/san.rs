//! Writing a move in standard algebraic notation.

use super::{Bitboard, Board, Geometry, Kind};
use crate::moves::{MoveText, push_rank, push_square};
use crate::{Move, MoveList, Stage};

impl<G: Geometry> Board<G> {
    /// A legal move with its check or mate mark.
    pub(crate) fn san(&self, m: Move) -> MoveText {
        let mut text = self.unmarked_san(m);
        if m == Move::PASS {
            return text;
        }

        // Under fairy rules, as in Fairy-Stockfish, only a check of a true king is marked.
        let next = self.after(m);
        let is_kings = |king| next.checkers_of(king, self.turn, next.occupied()).any();
        if next.in_check() && (!G::IS_FAIRY || next.royal_king(next.turn).is_some_and(is_kings)) {
            text.push(if next.variant_ending().is_none() && next.can_move() { '+' } else { '#' });
        }

        text
    }

    pub(crate) fn unmarked_san(&self, m: Move) -> MoveText {
        let mut text = MoveText::new();
        if m == Move::PASS {
            text.push_str(if self.is_drafting() { "0000" } else { "--" });
            return text;
        } else if m.is_drop() {
            return self.drop_in_san(m);
        }

        if m.is_castle() {
            text.push_str(if m.is_kingside() { "O-O" } else { "O-O-O" });
        } else {
            self.write_mover(m, &mut text);
            if self.victim(m).is_some() {
                text.push('x');
            }
            push_square::<G>(&mut text, m.target());
        }

        if let Some(kind) = m.becomes::<G>() {
            text.push('=');
            text.push(self.piece(kind).letter.to_ascii_uppercase());
        }

        if let Some((kind, gate)) = m.gate::<G::Fairy>() {
            text.push('/');
            text.push(self.piece(kind).letter.to_ascii_uppercase());
            if m.is_castle() {
                push_square(&mut text, gate);
            }
        }

        text
    }

    /// A drop is written with the piece that lands, unless two pieces of the pocket can land as that one.
    fn drop_in_san(&self, m: Move) -> MoveText {
        if m.drops_promoted() {
            let mut drops = MoveList::new();
            self.drops(m.target().into(), &mut drops);
            if drops.iter().any(|&other| other != m && self.mover(other) == self.mover(m)) {
                return m.uci(false);
            }
        }

        let mut text = MoveText::new();
        text.push(self.piece(self.mover(m)).synonym.to_ascii_uppercase());
        text.push('@');
        push_square::<G>(&mut text, m.target());
        text
    }

    /// Writes the mover's letter, and as much of its square as tells it from the others.
    fn write_mover(&self, m: Move, text: &mut MoveText) {
        let from = m.origin::<G>();
        let kind = self.mover(m);
        if kind == Kind::PAWN {
            if self.victim(m).is_some() {
                text.push(from.file_letter());
            } else if m.is_promotion()
                && self.fairy().is_some_and(|board| board.rules().pawns.promote_in_place)
                && from != m.target()
            {
                push_square(text, from);
            }
            return;
        }

        let mut moves = MoveList::new();
        self.board_moves(Stage::All, self.by_kind(kind).without(from), m.target().into(), &mut moves);
        let rivals = moves.iter().filter(|&&rival| rival.is_like(m) && self.is_safe(rival));
        let rivals: Bitboard<G> = rivals.map(|rival| rival.origin()).collect();

        text.push(self.piece(kind).synonym.to_ascii_uppercase());
        let shares_file = rivals.intersects(Bitboard::file(from.file()));
        if rivals.any() && (!shares_file || rivals.intersects(Bitboard::rank(from.rank()))) {
            text.push(from.file_letter());
        }

        if shares_file {
            push_rank(text, from);
        }
    }
}
