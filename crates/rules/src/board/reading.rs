//! Reading a move on the classic board: SAN, coordinates, and what people type in their place.

use arrayvec::ArrayVec;
use assay_common::text;
use shakmaty::{Bitboard, CastlingSide, File, Rank, Role, Square};

use super::{Board, Classic, Geometry, Kind};
use crate::{Move, MoveList, Stage};

/// Text that names no single legal move.
#[derive(Debug, thiserror::Error)]
pub enum MoveError {
    #[error("'{0}' is not a move")]
    Unreadable(String),
    #[error("illegal move '{0}'")]
    Illegal(String),
    #[error("'{0}' is ambiguous: {candidates}", candidates = .1.join(" or "))]
    Ambiguous(String, Vec<String>),
}

impl MoveError {
    /// The same error, about the text that was rewritten to be read.
    pub(crate) fn about(mut self, original: &str) -> MoveError {
        let (MoveError::Unreadable(shown) | MoveError::Illegal(shown) | MoveError::Ambiguous(shown, _)) = &mut self;
        *shown = text::excerpt(original);
        self
    }

    /// The error for a text that fits no legal move, or several.
    pub(crate) fn of<G: Geometry>(board: &Board<G>, text: &[u8], is_readable: bool, fitting: &[Move]) -> MoveError {
        let shown = text::excerpt(&text::decode(text));
        match fitting {
            [] if is_readable => MoveError::Illegal(shown),
            [] => MoveError::Unreadable(shown),
            _ => MoveError::Ambiguous(shown, fitting.iter().map(|&m| board.san(m).to_string()).collect()),
        }
    }
}

/// What a move's text says about the move.
#[derive(Clone, Copy)]
enum Pattern {
    Castle(CastlingSide),
    Drop(Role, Square),
    Step { role: Option<Role>, from: Bitboard, to: Square, promotion: Option<Role> },
}

/// A piece's letter in English, or in German, whose letters clash with nothing.
fn role_of(letter: u8) -> Option<Role> {
    match letter {
        b'S' => Some(Role::Knight),
        b'L' => Some(Role::Bishop),
        b'T' => Some(Role::Rook),
        b'D' => Some(Role::Queen),
        _ => Role::from_char(letter.into()),
    }
}

fn square_of(file: u8, rank: u8) -> Option<Square> {
    Square::from_ascii(&[file.to_ascii_lowercase(), rank]).ok()
}

/// The letters and digits of a move: figurines become letters, and marks that decide nothing are dropped.
fn essentials(text: &[u8]) -> Option<ArrayVec<u8, 8>> {
    let mut kept = ArrayVec::new();
    let mut rest = text.strip_suffix(b"e.p.").or(text.strip_suffix(b"ep")).unwrap_or(text);
    loop {
        rest = match rest {
            [] => return Some(kept),
            [b'x' | b'X' | b':' | b'-' | b'=' | b'+' | b'#' | b'!' | b'?' | b'/' | b' ', tail @ ..] => tail,
            [0xe2, 0x80, 0x90..=0x94, tail @ ..] | [0xc3, 0x97, tail @ ..] => tail,
            [0xe2, 0x99, figurine @ 0x94..=0x9f, tail @ ..] => {
                kept.try_push(b"KQRBNP"[usize::from(figurine - 0x94) % 6]).ok()?;
                tail
            }
            [byte, tail @ ..] => {
                kept.try_push(*byte).ok()?;
                tail
            }
        };
    }
}

fn pattern(text: &[u8]) -> Option<Pattern> {
    let is_o = |byte: &u8| matches!(byte, b'O' | b'o' | b'0');
    let (body, promotion) = match *text {
        [_, _] | [_, _, _] if text.iter().all(is_o) => {
            return Some(Pattern::Castle(CastlingSide::from_king_side(text.len() == 2)));
        }
        [b'@', file, rank] => return Some(Pattern::Drop(Role::Pawn, square_of(file, rank)?)),
        [b'@', role, file, rank] | [role, b'@', file, rank] => {
            return Some(Pattern::Drop(role_of(role)?, square_of(file, rank)?));
        }
        [ref body @ .., last] if !last.is_ascii_digit() => (body, Some(role_of(last)?)),
        _ => (text, None),
    };

    let [ref origin @ .., file, rank] = *body else { return None };
    let (role, origin) = match origin {
        [letter, rest @ ..] if *letter != b'b' && role_of(*letter).is_some() => (role_of(*letter), rest),
        [_, _] => (None, origin),
        _ => (Some(Role::Pawn), origin),
    };

    let to = square_of(file, rank)?;
    let from = match *origin {
        [] if role == Some(Role::Pawn) => to.file().into(),
        [] => Bitboard::FULL,
        [hint] => {
            File::from_char(hint.into()).map(Bitboard::from).or(Rank::from_char(hint.into()).map(Bitboard::from))?
        }
        [file, rank] => square_of(file, rank)?.into(),
        _ => return None,
    };

    Some(Pattern::Step { role, from, to, promotion })
}

impl Board<Classic> {
    pub(crate) fn parse_move(&self, text: &[u8]) -> Result<Move, MoveError> {
        if self.is_drafting()
            && ["0000", "--", "@@@@", "p", "pass"].iter().any(|pass| text.eq_ignore_ascii_case(pass.as_bytes()))
        {
            let may_pass = self.must_pass() && self.variant_ending().is_none();
            return if may_pass { Ok(Move::PASS) } else { Err(MoveError::of(self, text, true, &[])) };
        }

        let mut letters = essentials(text).ok_or_else(|| MoveError::of(self, text, false, &[]))?;
        let mut moves = MoveList::new();
        let first_reading = pattern(&letters);
        self.matching(first_reading, &mut moves);
        if moves.is_empty() && letters.first() == Some(&b'b') && letters.len() == 3 {
            // No pawn fits, so a small b is a bishop.
            letters[0] = b'B';
            self.matching(pattern(&letters), &mut moves);
        }

        match moves[..] {
            [only] => Ok(only),
            _ => Err(MoveError::of(self, text, first_reading.is_some(), &moves)),
        }
    }

    fn matching(&self, pattern: Option<Pattern>, moves: &mut MoveList) {
        match pattern.filter(|_| self.variant_ending().is_none()) {
            None => return,
            Some(Pattern::Castle(side)) => {
                self.castles(moves);
                moves.retain(|m| m.is_kingside() == side.is_king_side());
            }

            // In a draft `Qd1` can only be a placement.
            Some(Pattern::Step { role: Some(role), to, promotion: None, .. }) if self.is_drafting() => {
                return self.matching(Some(Pattern::Drop(role, to)), moves);
            }
            Some(Pattern::Drop(role, to)) => {
                self.drops(Bitboard::from(to).into(), moves);
                moves.retain(|m| m.placement() == Some((role, to)));
            }
            Some(Pattern::Step { role, from, to, promotion }) => {
                let movers = role.map_or(from, |role| from & Bitboard::from(self.by_kind(Kind::of(role))));
                self.board_moves(Stage::All, movers.into(), Bitboard::from(to).into(), moves);
                if promotion.is_some() {
                    moves.retain(|m| m.classic_promotion() == promotion);
                } else if moves.is_empty() && role.is_none() {
                    self.castles(moves);
                    moves.retain(|m| {
                        let king = shakmaty::Square::from(m.origin::<Classic>());
                        let strides = m.kings_target() == to.into() && king.distance(to) > 1;
                        from.contains(king) && (m.target::<Classic>() == to.into() || strides)
                    });
                }
            }
        }

        moves.retain(|m| self.is_safe(*m));
    }
}
