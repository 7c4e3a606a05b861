//! Moves as text: SAN and coordinates out, and those and what people type in.

use arrayvec::{ArrayString, ArrayVec};
use assay_text as text;
use shakmaty::{Bitboard, CastlingSide, File, Rank, Role, Square};

use crate::{Move, MoveList, Position, Stage};

/// Text that names no single legal move.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MoveError {
    #[error("'{0}' is not a move")]
    Unreadable(String),
    #[error("illegal move '{0}'")]
    Illegal(String),
    #[error("'{0}' is ambiguous: {candidates}", candidates = .1.join(" or "))]
    Ambiguous(String, Vec<String>),
}

/// The text of one move, without allocation.
type MoveText = ArrayString<12>;

fn push_square(text: &mut MoveText, square: Square) {
    text.push(square.file().char());
    text.push(square.rank().char());
}

impl Move {
    /// The move in UCI's coordinates. With `chess960`, castling is written as the king taking its rook.
    pub fn uci(self, chess960: bool) -> MoveText {
        let mut text = MoveText::new();
        if self == Move::PASS || self == Move::NONE {
            text.push_str("0000");
        } else if let Some(role) = self.dropped() {
            text.push(role.upper_char());
            text.push('@');
            push_square(&mut text, self.to());
        } else {
            push_square(&mut text, self.from());
            push_square(&mut text, if self.is_castle() && !chess960 { self.kings_target() } else { self.to() });
            if let Some(role) = self.promotion() {
                text.push(role.char());
            }
        }

        text
    }

    fn castling_side(self) -> CastlingSide {
        CastlingSide::from_king_side(self.from() < self.to())
    }

    fn kings_target(self) -> Square {
        Square::from_coords(self.castling_side().king_to_file(), self.from().rank())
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

impl Position {
    /// Reads a legal move in SAN, long algebraic or coordinates. Figurines, German letters, `0-0`, `@Qd1`, small
    /// piece letters and missing or extra marks are all accepted.
    pub fn parse_move(&self, text: impl AsRef<[u8]>) -> Result<Move, MoveError> {
        let text = text.as_ref();
        let shown = || text::excerpt(&text::decode(text));
        if self.is_drafting()
            && ["0000", "--", "@@@@", "p", "pass"].iter().any(|pass| text.eq_ignore_ascii_case(pass.as_bytes()))
        {
            let may_pass = self.must_pass() && self.variant_ending().is_none();
            return if may_pass { Ok(Move::PASS) } else { Err(MoveError::Illegal(shown())) };
        }

        let mut letters = essentials(text).ok_or_else(|| MoveError::Unreadable(shown()))?;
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
            [] if first_reading.is_none() => Err(MoveError::Unreadable(shown())),
            [] => Err(MoveError::Illegal(shown())),
            _ => Err(MoveError::Ambiguous(shown(), moves.iter().map(|&m| self.san(m).to_string()).collect())),
        }
    }

    fn matching(&self, pattern: Option<Pattern>, moves: &mut MoveList) {
        match pattern.filter(|_| self.variant_ending().is_none()) {
            None => return,
            Some(Pattern::Castle(side)) => {
                self.castles(moves);
                moves.retain(|m| m.castling_side() == side);
            }

            // In a draft `Qd1` can only be a placement.
            Some(Pattern::Step { role: Some(role), to, promotion: None, .. }) if self.is_drafting() => {
                return self.matching(Some(Pattern::Drop(role, to)), moves);
            }
            Some(Pattern::Drop(role, to)) => {
                self.drops(to.into(), moves);
                moves.retain(|m| m.dropped() == Some(role));
            }
            Some(Pattern::Step { role, from, to, promotion }) => {
                self.board_moves(Stage::All, role.map_or(from, |role| from & self.by_role(role)), to.into(), moves);
                if promotion.is_some() {
                    moves.retain(|m| m.promotion() == promotion);
                } else if moves.is_empty() && role.is_none() {
                    self.castles(moves);
                    let strides = |m: &Move| m.kings_target() == to && m.from().distance(to) > 1;
                    moves.retain(|m| from.contains(m.from()) && (m.to() == to || strides(m)));
                }
            }
        }

        moves.retain(|m| self.is_safe(*m));
    }

    /// A legal move in standard algebraic notation, with its check or mate mark.
    pub fn san(&self, m: Move) -> MoveText {
        let mut text = MoveText::new();
        let role = self.mover(m);
        let from = m.from();
        let to = m.to();
        if m == Move::PASS {
            text.push_str(if self.is_drafting() { "0000" } else { "--" });
            return text;
        } else if m.is_castle() {
            text.push_str(if from < to { "O-O" } else { "O-O-O" });
        } else if m.dropped().is_some() {
            text = m.uci(false);
        } else {
            let captures = self.victim(m).is_some();
            if role != Role::Pawn {
                text.push(role.upper_char());
                self.disambiguate(m, &mut text);
            } else if captures {
                text.push(from.file().char());
            }

            if captures {
                text.push('x');
            }

            push_square(&mut text, to);
            if let Some(role) = m.promotion() {
                text.push('=');
                text.push(role.upper_char());
            }
        }

        let next = self.after(m);
        if next.in_check() {
            text.push(if next.variant_ending().is_none() && next.can_move() { '+' } else { '#' });
        }

        text
    }

    fn disambiguate(&self, m: Move, text: &mut MoveText) {
        let from = m.from();
        let mut moves = MoveList::new();
        self.board_moves(Stage::All, self.by_role(self.mover(m)).without(from), m.to().into(), &mut moves);
        let rivals: Bitboard = moves.iter().filter(|&&rival| self.is_safe(rival)).map(|rival| rival.from()).collect();
        let shares_file = rivals.intersects(from.file());
        if rivals.any() && (!shares_file || rivals.intersects(from.rank())) {
            text.push(from.file().char());
        }

        if shares_file {
            text.push(from.rank().char());
        }
    }
}
