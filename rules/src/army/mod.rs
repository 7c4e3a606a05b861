//! An army of Setup Chess, as White sees it.

mod breeding;

use std::fmt;

use assay_text as text;
use shakmaty::{Bitboard, Color, Role, Square};

use crate::board::{AnyBoard, Board, Classic, Kind, price, zone};
use crate::{Position, Variant, zobrist};

const SQUARES: usize = 24;

/// One side's men on its first three ranks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Army {
    men: [Option<Role>; SQUARES],
    /// The turn, from 1, in which each square is filled; all zero if the order is left to the drafter.
    turns: [u8; SQUARES],
}

impl Army {
    /// What an army may cost.
    pub const POINTS: u8 = 39;

    /// Reads ranks 3, 2 and 1, as in `.BB..BP./.BBPBPB./B.BBK.BB`; or men in the order of their placing, for either
    /// side, as in `Ka8 Qc8 Pa6`.
    pub fn parse(source: &str) -> Result<Army, String> {
        let words: Vec<&str> =
            source.split(|c: char| c.is_whitespace() || "/,`".contains(c)).filter(|word| !word.is_empty()).collect();
        let is_list = source.contains(|c: char| c.is_ascii_digit());
        let army = if is_list { Army::from_list(&words) } else { Army::from_ranks(&words) };
        army.and_then(Army::checked).map_err(|reason| format!("bad army '{}': {reason}", text::excerpt(source)))
    }

    fn from_ranks(ranks: &[&str]) -> Result<Army, String> {
        if ranks.len() != 3 || ranks.iter().any(|rank| rank.chars().count() != 8) {
            return Err("expected three ranks of eight squares, or a list such as Kc1 Qd2 Pb2".into());
        }

        let mut army = Army::default();
        for (man, letter) in army.men.iter_mut().zip(ranks.iter().rev().flat_map(|rank| rank.chars())) {
            if letter != '.' {
                *man = Some(Role::from_char(letter).ok_or_else(|| format!("'{letter}' is not a man"))?);
            }
        }

        Ok(army)
    }

    fn from_list(words: &[&str]) -> Result<Army, String> {
        let mut army = Army::default();
        let mut side = None;
        for (word, turn) in words.iter().zip(1..) {
            let man = match *word.replace('@', "").to_ascii_lowercase().as_bytes() {
                [letter, file, rank] => Role::from_char(letter.into()).zip(Square::from_ascii(&[file, rank]).ok()),
                [file, rank] => Some(Role::Pawn).zip(Square::from_ascii(&[file, rank]).ok()),
                _ => None,
            };
            let (role, square) = man.ok_or_else(|| format!("'{}' is not a man on a square", text::excerpt(word)))?;
            let color = *side.get_or_insert(Color::from_white(square < Square::A5));
            let index = Army::seen_by(color, square) as usize;
            if index >= SQUARES {
                return Err(format!("{square} is outside {color}'s zone, its first three ranks"));
            } else if army.men[index].replace(role).is_some() {
                return Err(format!("two men stand on {square}"));
            }
            army.turns[index] = turn;
        }

        Ok(army)
    }

    fn checked(self) -> Result<Army, String> {
        let kings = self.men(Color::White).filter(|man| man.0 == Role::King).count();
        if self.men(Color::White).any(|(role, square)| !zone(Color::White, role).contains(square)) {
            Err("a pawn is outside its zone, the second and third ranks".into())
        } else if kings != 1 {
            Err(if kings == 0 { "it has no king".into() } else { format!("it has {kings} kings") })
        } else if self.cost() > Army::POINTS.into() {
            Err(format!("it is over budget: it costs {} points of {}", self.cost(), Army::POINTS))
        } else {
            Ok(self)
        }
    }

    /// Turns a square of the army into one of the board, and back.
    fn seen_by(color: Color, square: Square) -> Square {
        color.fold_wb(square, square.flip_vertical())
    }

    /// The men that a side has placed so far.
    pub fn placed(position: &Position, color: Color) -> Army {
        let man = |index: usize| {
            let piece = position.piece_at(Army::seen_by(color, Square::new(index as u32)));
            piece.filter(|piece| piece.color == color).map(|piece| piece.role)
        };
        Army { men: std::array::from_fn(man), ..Army::default() }
    }

    /// Each man, on the square where a side would put it.
    pub fn men(&self, color: Color) -> impl Iterator<Item = (Role, Square)> + '_ {
        self.men.iter().zip(Square::ALL).filter_map(move |(man, square)| Some(((*man)?, Army::seen_by(color, square))))
    }

    /// The turn in which a side fills a square, if the army was written with an order.
    pub fn turn_of(&self, color: Color, square: Square) -> Option<u8> {
        self.turns.get(Army::seen_by(color, square) as usize).copied().filter(|&turn| turn > 0)
    }

    /// What its men cost.
    pub fn cost(&self) -> u32 {
        self.men.iter().flatten().map(|&role| u32::from(price(role))).sum()
    }

    fn squares(&self) -> Bitboard {
        self.men(Color::White).map(|man| man.1).collect()
    }

    /// How many of the men in `part` this army does not have on their squares.
    pub fn lacks(&self, part: &Army) -> usize {
        self.men.iter().zip(part.men).filter(|&(&own, other)| other.is_some() && own != other).count()
    }

    /// The army with its wings swapped.
    pub fn mirrored(&self) -> Army {
        Army {
            men: std::array::from_fn(|index| self.men[index ^ 7]),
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
            army.men(color).for_each(|(role, square)| position.put(color, Kind::of(role), square.into()));
        }
        position.turn = [turn, !turn].into_iter().find(|&mover| position.king_survives(!mover))?;
        position.hash ^= position.turn.fold_wb(0, zobrist::TURN);
        position.note_checkers();
        Some(Position(AnyBoard::Classic(position)))
    }

    /// Ranks 3, 2 and 1.
    pub fn ranks(&self) -> [String; 3] {
        [2, 1, 0].map(|rank| self.men[8 * rank..][..8].iter().map(|man| man.map_or('.', Role::upper_char)).collect())
    }
}

/// The form that [`Army::parse`] reads.
impl fmt::Display for Army {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.turns == [0; SQUARES] {
            return f.write_str(&self.ranks().join("/"));
        }
        let mut men: Vec<_> = self.men(Color::White).collect();
        men.sort_by_key(|man| self.turns[man.1 as usize]);
        f.write_str(
            &men.iter().map(|(role, square)| format!("{}{square}", role.upper_char())).collect::<Vec<_>>().join(" "),
        )
    }
}
