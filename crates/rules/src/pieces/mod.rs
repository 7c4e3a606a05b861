//! The kinds of pieces: what they are called, how they move and what they are worth.

mod betza;
mod named;
mod nouns;
mod value;

use std::num::NonZeroU8;

pub(crate) use betza::{BetzaError, parse_betza};
pub use betza::{Gait, Stride};
pub(crate) use named::{CUSTOM_PIECES, NAMED};
use shakmaty::Role;
pub(crate) use value::{likeness, value_from_moves};

/// The six orthodox kinds have their places whether or not a variant uses them, which leaves twenty for others.
pub const MAX_KINDS: usize = 26;

/// A kind of piece, by its place among a variant's pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind(NonZeroU8);

impl Kind {
    pub const PAWN: Kind = Kind::at(0);
    pub const KNIGHT: Kind = Kind::at(1);
    pub const BISHOP: Kind = Kind::at(2);
    pub const ROOK: Kind = Kind::at(3);
    pub const QUEEN: Kind = Kind::at(4);
    /// The king; or, where there is none, the piece that stands in for it.
    pub const KING: Kind = Kind::at(5);
    pub const ORTHODOX: [Kind; 6] = [Kind::PAWN, Kind::KNIGHT, Kind::BISHOP, Kind::ROOK, Kind::QUEEN, Kind::KING];

    #[inline(always)]
    pub const fn at(index: usize) -> Kind {
        Kind(NonZeroU8::MIN.saturating_add(index as u8))
    }

    #[inline(always)]
    pub const fn of(role: Role) -> Kind {
        Kind::at(role as usize - 1)
    }

    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    /// Its place counted from 1, which for an orthodox piece is its role's number.
    #[inline(always)]
    pub(crate) const fn number(self) -> u32 {
        self.0.get() as u32
    }

    #[inline(always)]
    pub(crate) fn from_number(number: u32) -> Option<Kind> {
        NonZeroU8::new(number as u8).map(Kind)
    }

    #[inline]
    pub(crate) fn role(self) -> Option<Role> {
        Role::ALL.get(self.index()).copied()
    }
}

/// A set of kinds. Iterating takes them in their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u32);

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    pub(crate) const ORTHODOX: Kinds = Kinds(0b11_1111);

    pub(crate) const fn only(kind: Kind) -> Kinds {
        Kinds(1 << kind.index())
    }

    #[inline(always)]
    pub fn contains(self, kind: Kind) -> bool {
        self.0 >> (kind.index() % 32) & 1 != 0
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    #[must_use]
    pub fn without(self, kind: Kind) -> Kinds {
        Kinds(self.0 & !Kinds::only(kind).0)
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Kind> + Clone {
        let mut bits = self.0;
        std::iter::from_fn(move || {
            let kind = (bits != 0).then(|| Kind::at(bits.trailing_zeros() as usize));
            bits &= bits.wrapping_sub(1);
            kind
        })
    }
}

impl FromIterator<Kind> for Kinds {
    fn from_iter<I: IntoIterator<Item = Kind>>(kinds: I) -> Kinds {
        Kinds(kinds.into_iter().fold(0, |bits, kind| bits | Kinds::only(kind).0))
    }
}

/// One kind of piece in one variant.
#[derive(Clone, Copy, Debug)]
pub struct PieceType {
    pub kind: Kind,
    /// Its key in a rule file, such as `archbishop` or `customPiece1`.
    pub name: &'static str,
    /// What a sentence or a table calls it.
    pub noun: &'static str,
    /// Black's letter in a FEN.
    pub letter: char,
    /// The letter that SAN uses, which a FEN may use too. It is the same but in xiangqi.
    pub synonym: char,
    pub betza: &'static str,
    /// The orthodox piece that it moves most like.
    pub like: Role,
    /// Centipawns in an exchange; 0 for the piece that a side cannot do without.
    pub value: i32,
    /// Centipawns in the middlegame and the endgame, where the rule file gives them.
    pub stated_values: [Option<i32>; 2],
    /// Whether it slides along diagonals, and along files or ranks, when it captures.
    pub slides: [bool; 2],
}

const fn orthodox(role: Role, name: &'static str, betza: &'static str, value: i32) -> PieceType {
    let slides = [matches!(role, Role::Bishop | Role::Queen), matches!(role, Role::Rook | Role::Queen)];
    let letter = role.char();
    PieceType {
        kind: Kind::of(role),
        name,
        noun: name,
        letter,
        synonym: letter,
        betza,
        like: role,
        value,
        stated_values: [None; 2],
        slides,
    }
}

pub(crate) const ORTHODOX_PIECES: [PieceType; 6] = [
    orthodox(Role::Pawn, "pawn", "fmWfceF", 100),
    orthodox(Role::Knight, "knight", "N", 300),
    orthodox(Role::Bishop, "bishop", "B", 300),
    orthodox(Role::Rook, "rook", "R", 500),
    orthodox(Role::Queen, "queen", "Q", 900),
    orthodox(Role::King, "king", "K", 0),
];

impl PieceType {
    /// Its letter in a FEN.
    pub fn letter_of(&self, color: crate::Color) -> char {
        color.fold_wb(self.letter.to_ascii_uppercase(), self.letter)
    }
}
