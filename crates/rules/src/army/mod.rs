//! An army of Setup Chess, as White sees it.

use std::fmt;

use assay_common::text;
use shakmaty::{Bitboard, Color, Role, Square};

use crate::board::{AnyBoard, Board, Classic, Kind, price, zone};
use crate::{Position, Variant, zobrist};

pub const SQUARES: usize = 24;

/// One side's pieces on its first three ranks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Army {
    pub pieces: [Option<Role>; SQUARES],
    /// The turn, from 1, in which each square is filled; all zero if the order is left to the drafter.
    pub turns: [u8; SQUARES],
}

/// A text that is no legal army.
#[derive(Debug, thiserror::Error)]
#[error("bad army '{army}': {reason}")]
pub struct ArmyError {
    army: String,
    reason: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("expected three ranks of eight squares, or a list such as Kc1 Qd2 Pb2")]
    Form,
    #[error("'{0}' is not a piece")]
    Letter(char),
    #[error("'{0}' is not a piece on a square")]
    Placement(String),
    #[error("{0} is outside {1}'s zone, its first three ranks")]
    OutsideZone(Square, Color),
    #[error("two pieces stand on {0}")]
    Shared(Square),
    #[error("a pawn is outside its zone, the second and third ranks")]
    StrayPawn,
    #[error("it has no king")]
    NoKing,
    #[error("it has {0} kings")]
    Kings(usize),
    #[error("it is over budget: it costs {} points of {}", .0, Army::POINTS)]
    OverBudget(u32),
}

impl Army {
    /// What an army may cost.
    pub const POINTS: u8 = 39;

    /// Reads ranks 3, 2 and 1, as in `.BB..BP./.BBPBPB./B.BBK.BB`; or pieces in the order of their placing, for either
    /// side, as in `Ka8 Qc8 Pa6`.
    pub fn parse(source: &str) -> Result<Army, ArmyError> {
        let words: Vec<&str> =
            source.split(|c: char| c.is_whitespace() || "/,`".contains(c)).filter(|word| !word.is_empty()).collect();
        let is_list = source.contains(|c: char| c.is_ascii_digit());
        let army = if is_list { Army::from_list(&words) } else { Army::from_ranks(&words) };
        army.and_then(Army::checked).map_err(|reason| ArmyError { army: text::excerpt(source), reason })
    }

    fn from_ranks(ranks: &[&str]) -> Result<Army, Problem> {
        if ranks.len() != 3 || ranks.iter().any(|rank| rank.chars().count() != 8) {
            return Err(Problem::Form);
        }

        let mut army = Army::default();
        for (piece, letter) in army.pieces.iter_mut().zip(ranks.iter().rev().flat_map(|rank| rank.chars())) {
            if letter != '.' {
                *piece = Some(Role::from_char(letter).ok_or(Problem::Letter(letter))?);
            }
        }

        Ok(army)
    }

    fn from_list(words: &[&str]) -> Result<Army, Problem> {
        let mut army = Army::default();
        let mut side = None;
        for (word, turn) in words.iter().zip(1..) {
            let piece = match *word.replace('@', "").to_ascii_lowercase().as_bytes() {
                [letter, file, rank] => Role::from_char(letter.into()).zip(Square::from_ascii(&[file, rank]).ok()),
                [file, rank] => Some(Role::Pawn).zip(Square::from_ascii(&[file, rank]).ok()),
                _ => None,
            };
            let (role, square) = piece.ok_or_else(|| Problem::Placement(text::excerpt(word)))?;
            let color = *side.get_or_insert(Color::from_white(square < Square::A5));
            let index = Army::seen_by(color, square) as usize;
            if index >= SQUARES {
                return Err(Problem::OutsideZone(square, color));
            } else if army.pieces[index].replace(role).is_some() {
                return Err(Problem::Shared(square));
            }
            army.turns[index] = turn;
        }

        Ok(army)
    }

    fn checked(self) -> Result<Army, Problem> {
        let kings = self.pieces(Color::White).filter(|piece| piece.0 == Role::King).count();
        if self.pieces(Color::White).any(|(role, square)| !zone(Color::White, role).contains(square)) {
            Err(Problem::StrayPawn)
        } else if kings != 1 {
            Err(if kings == 0 { Problem::NoKing } else { Problem::Kings(kings) })
        } else if self.cost() > Army::POINTS.into() {
            Err(Problem::OverBudget(self.cost()))
        } else {
            Ok(self)
        }
    }

    /// Turns a square of the army into one of the board, and back.
    fn seen_by(color: Color, square: Square) -> Square {
        color.fold_wb(square, square.flip_vertical())
    }

    /// The pieces that a side has placed so far.
    pub fn placed(position: &Position, color: Color) -> Army {
        let Some(board) = position.orthodox_pieces() else { return Army::default() };
        let role_on = |index: usize| {
            let piece = board.piece_at(Army::seen_by(color, Square::new(index as u32)));
            piece.filter(|piece| piece.color == color).map(|piece| piece.role)
        };
        Army { pieces: std::array::from_fn(role_on), ..Army::default() }
    }

    /// Each role_on, on the square where a side would put it.
    pub fn pieces(&self, color: Color) -> impl Iterator<Item = (Role, Square)> + '_ {
        self.pieces
            .iter()
            .zip(Square::ALL)
            .filter_map(move |(piece, square)| Some(((*piece)?, Army::seen_by(color, square))))
    }

    /// The turn in which a side fills a square, if the army was written with an order.
    pub fn turn_of(&self, color: Color, square: Square) -> Option<u8> {
        self.turns.get(Army::seen_by(color, square) as usize).copied().filter(|&turn| turn > 0)
    }

    /// What its pieces cost.
    pub fn cost(&self) -> u32 {
        self.pieces.iter().flatten().map(|&role| u32::from(price(role))).sum()
    }

    pub fn squares(&self) -> Bitboard {
        self.pieces(Color::White).map(|piece| piece.1).collect()
    }

    /// How many of the pieces in `part` this army does not have on their squares.
    pub fn lacks(&self, part: &Army) -> usize {
        self.pieces.iter().zip(part.pieces).filter(|&(&own, other)| other.is_some() && own != other).count()
    }

    /// The army with its wings swapped.
    pub fn mirrored(&self) -> Army {
        Army {
            pieces: std::array::from_fn(|index| self.pieces[index ^ 7]),
            turns: std::array::from_fn(|index| self.turns[index ^ 7]),
        }
    }

    /// The chess position of White's and Black's armies, with `turn` to move unless the other side is in check.
    /// There is none if both are, or under fairy rules.
    pub fn stamp(variant: &'static Variant, [white, black]: [&Army; 2], turn: Color) -> Option<Position> {
        if variant.is_fairy() {
            return None;
        }

        let mut position = Board::<Classic>::empty(variant, ());
        for (army, color) in [(white, Color::White), (black, Color::Black)] {
            for (role, square) in army.pieces(color) {
                position.put(color, Kind::of(role), square.into());
            }
        }
        position.turn = [turn, !turn].into_iter().find(|&mover| position.king_survives(!mover))?;
        position.hash ^= position.turn.fold_wb(0, zobrist::TURN);
        position.note_checkers();
        Some(Position(AnyBoard::Classic(position)))
    }

    /// Ranks 3, 2 and 1.
    pub fn ranks(&self) -> [String; 3] {
        [2, 1, 0]
            .map(|rank| self.pieces[8 * rank..][..8].iter().map(|piece| piece.map_or('.', Role::upper_char)).collect())
    }
}

/// The form that [`Army::parse`] reads.
impl fmt::Display for Army {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.turns == [0; SQUARES] {
            return f.write_str(&self.ranks().join("/"));
        }
        let mut pieces: Vec<_> = self.pieces(Color::White).collect();
        pieces.sort_by_key(|piece| self.turns[piece.1 as usize]);
        f.write_str(
            &pieces.iter().map(|(role, square)| format!("{}{square}", role.upper_char())).collect::<Vec<_>>().join(" "),
        )
    }
}
