//! Reading a move under fairy rules. Any letter may be a piece's, so a text is held against the moves that it might mean.

use assay_common::text;

use super::fen::leading_square;
use crate::board::{Bitboard, Board, Fairy, Kind};
use crate::{Move, MoveError, MoveList, Stage};

/// The longest text that is looked at.
const MAX_BYTES: usize = 24;

/// A move's text without the marks that decide nothing.
fn essentials(text: &str) -> String {
    let text =
        text.trim_end_matches(['+', '#', '!', '?']).trim_end_matches("e.p.").replace('0', "O").replace("1O", "10");
    text.replace(['x', ':', '-', '=', ' '], "")
}

impl<F: Fairy> Board<F> {
    pub(crate) fn parse_move(&self, bytes: &[u8]) -> Result<Move, MoveError> {
        let text = text::decode(bytes);
        let text = text.trim();
        if text.len() > MAX_BYTES {
            return Err(MoveError::of(self, bytes, false, &[]));
        }

        let mentioned: Bitboard<F> =
            text.char_indices().filter_map(|(at, _)| Some(leading_square(self.shape(), &text[at..])?.0)).collect();
        let mut moves = MoveList::new();
        if self.variant_ending().is_none() {
            self.board_moves(Stage::All, Bitboard::FULL, mentioned, &mut moves);
            self.drops(mentioned, &mut moves);
            self.castles(&mut moves);
            moves.retain(|m| self.is_safe(*m));
        }

        // From the strictest reading to the most lenient. Shogi's GUIs write a declined promotion with `=`.
        let plain = essentials(text);
        let is_coordinates = |m: Move, chess960: bool| {
            let uci = m.uci(chess960);
            let text = text.trim_end_matches('=');
            uci.eq_ignore_ascii_case(text) && (m.is_drop() || text.starts_with(char::is_lowercase))
        };
        let readings: [&dyn Fn(Move) -> bool; 4] = [
            &|m| is_coordinates(m, self.variant.shuffled),
            &|m| is_coordinates(m, !self.variant.shuffled),
            &|m| self.unmarked_san(m).as_str() == text.trim_end_matches(['+', '#', '!', '?']),
            &|m| self.may_be_written(m, &plain),
        ];

        let mut fitting = MoveList::new();
        for fits in readings {
            fitting.extend(moves.iter().copied().filter(|&m| fits(m)));
            if !fitting.is_empty() {
                break;
            }
        }

        match fitting[..] {
            [only] => Ok(only),
            _ => Err(MoveError::of(self, bytes, mentioned.any() || plain.starts_with("OO"), &fitting)),
        }
    }

    /// Whether a text without its marks names a move, with any part of its origin and either of the mover's letters.
    fn may_be_written(&self, m: Move, plain: &str) -> bool {
        let san = essentials(&self.unmarked_san(m));
        if m.is_castle() || m.is_drop() {
            let is_bare_pawn_drop = m.is_drop() && self.mover(m) == Kind::PAWN && plain == &san[1..];
            return plain.eq_ignore_ascii_case(&san) || is_bare_pawn_drop;
        }

        let from = m.origin::<F>().to_string();
        let to = m.target::<F>().to_string();
        let Some((head, tail)) = plain.rsplit_once(&to) else { return false };
        if !san.rsplit_once(&to).is_some_and(|parts| parts.1.eq_ignore_ascii_case(tail)) {
            return false;
        }

        let piece = self.piece(self.mover(m));
        let letters = [piece.letter, piece.synonym].map(|letter| letter.to_ascii_uppercase());
        let is_pawn = piece.like == crate::Role::Pawn;
        match head.strip_prefix(letters) {
            Some(hint) => ["", &from[..1], &from[1..], &from].contains(&hint),
            None => head == from || (is_pawn && (head == &from[..1] || (head.is_empty() && self.victim(m).is_none()))),
        }
    }
}
