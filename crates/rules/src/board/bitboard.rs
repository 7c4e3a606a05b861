//! A square, and a set of squares, in any geometry.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

use num_traits::{One, PrimInt, WrappingSub};

use super::{Classic, Geometry, Large};
use crate::Color;

/// A square. Files and ranks count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Square<G>(u8, PhantomData<G>);

impl<G: Geometry> Square<G> {
    const IS_RENUMBERED: bool = G::IS_FAIRY && G::WIDTH != Large::WIDTH;

    #[inline(always)]
    pub fn new(index: u32) -> Square<G> {
        Square(index as u8, PhantomData)
    }

    #[inline(always)]
    pub fn at(file: u8, rank: u8) -> Square<G> {
        Square(rank * G::WIDTH + file, PhantomData)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0) % G::SQUARES
    }

    /// Its number in moves and in networks. Under fairy rules that is the same in either geometry: twelve to a rank.
    #[inline(always)]
    pub fn number(self) -> u32 {
        let index = self.index() as u32;
        if Self::IS_RENUMBERED { index + u32::from(Large::WIDTH - G::WIDTH) * (index / 8) } else { index }
    }

    /// The square with a [`Square::number`] below 128.
    #[inline(always)]
    pub(crate) fn numbered(number: u32) -> Square<G> {
        static SMALL_INDICES: [u8; 128] = {
            let mut indices = [0; 128];
            let mut number = 0;
            while number < 128 {
                indices[number as usize] = number / Large::WIDTH * 8 + number % Large::WIDTH;
                number += 1;
            }
            indices
        };

        Square::new(if Self::IS_RENUMBERED { SMALL_INDICES[number as usize % 128].into() } else { number })
    }

    #[inline(always)]
    pub fn file(self) -> u8 {
        self.0 % G::WIDTH
    }

    #[inline(always)]
    pub fn rank(self) -> u8 {
        self.0 / G::WIDTH
    }

    #[inline(always)]
    pub(crate) fn offset(self, step: i32) -> Square<G> {
        Square::new((i32::from(self.0) + step) as u32)
    }

    pub(crate) fn file_letter(self) -> char {
        char::from(b'a' + self.file())
    }

    /// The same index in a geometry that is known to be this one.
    #[inline(always)]
    pub fn cast<H: Geometry>(self) -> Square<H> {
        Square(self.0, PhantomData)
    }
}

impl<G: Geometry> fmt::Display for Square<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.file_letter(), self.rank() + 1)
    }
}

/// A set of squares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bitboard<G: Geometry>(pub G::Bits);

impl<G: Geometry> Bitboard<G> {
    pub const EMPTY: Bitboard<G> = Bitboard(G::NO_BITS);
    /// It may hold more than the squares of the board.
    pub const FULL: Bitboard<G> = Bitboard(G::ALL_BITS);

    #[inline(always)]
    pub fn file(file: u8) -> Bitboard<G> {
        G::whole_file(file)
    }

    #[inline(always)]
    pub fn rank(rank: u8) -> Bitboard<G> {
        G::whole_rank(rank)
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0 != G::NO_BITS
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        !self.any()
    }

    #[inline(always)]
    pub fn contains(self, square: Square<G>) -> bool {
        self.intersects(square.into())
    }

    #[inline(always)]
    pub fn intersects(self, other: Bitboard<G>) -> bool {
        (self & other).any()
    }

    #[inline(always)]
    pub fn is_disjoint(self, other: Bitboard<G>) -> bool {
        !self.intersects(other)
    }

    #[inline(always)]
    #[must_use]
    pub fn with(self, square: Square<G>) -> Bitboard<G> {
        self | square.into()
    }

    #[inline(always)]
    #[must_use]
    pub fn without(self, square: Square<G>) -> Bitboard<G> {
        self & !Bitboard::from(square)
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline(always)]
    pub fn for_each(self, mut take: impl FnMut(Square<G>)) {
        for square in self {
            take(square);
        }
    }

    #[inline(always)]
    pub fn first(self) -> Option<Square<G>> {
        self.any().then(|| Square::new(self.0.trailing_zeros()))
    }

    #[inline(always)]
    pub fn highest(self) -> Option<Square<G>> {
        self.any().then(|| Square::new(G::SQUARES as u32 - 1 - self.0.leading_zeros()))
    }

    #[inline(always)]
    fn without_first(self) -> Bitboard<G> {
        Bitboard(self.0 & self.0.wrapping_sub(&G::Bits::one()))
    }

    #[inline(always)]
    pub fn more_than_one(self) -> bool {
        self.without_first().any()
    }

    #[inline(always)]
    pub fn single_square(self) -> Option<Square<G>> {
        if self.more_than_one() { None } else { self.first() }
    }

    /// Adds `step` to the index of each square.
    #[inline(always)]
    #[must_use]
    pub fn shift(self, step: i32) -> Bitboard<G> {
        Bitboard(if step >= 0 { self.0 << step as usize } else { self.0 >> -step as usize })
    }

    /// The squares one rank nearer to a side's goal.
    #[inline(always)]
    #[must_use]
    pub fn forward(self, color: Color) -> Bitboard<G> {
        color.fold_wb(self.shift(G::WIDTH.into()), self.shift(-i32::from(G::WIDTH)))
    }

    /// The squares one file towards the a-file.
    #[inline(always)]
    #[must_use]
    pub fn west(self) -> Bitboard<G> {
        (self & !Bitboard::file(0)).shift(-1)
    }

    /// The squares one file away from the a-file.
    #[inline(always)]
    #[must_use]
    pub fn east(self) -> Bitboard<G> {
        (self & !Bitboard::file(G::WIDTH - 1)).shift(1)
    }

    /// The squares and all that lie ahead of them.
    #[inline(always)]
    #[must_use]
    pub fn fill(self, color: Color) -> Bitboard<G> {
        let step = color.fold_wb(1, -1) * i32::from(G::WIDTH);
        let two = self | self.shift(step);
        let four = two | two.shift(2 * step);
        let eight = four | four.shift(4 * step);
        if G::SQUARES > 64 { eight | eight.shift(8 * step) } else { eight }
    }

    #[inline(always)]
    pub fn bits(self) -> u128 {
        self.0.into()
    }

    /// The same bits in a geometry that is known to be this one.
    #[inline(always)]
    pub fn cast<H: Geometry>(self) -> Bitboard<H> {
        Bitboard(H::narrow(self.bits()))
    }
}

impl<G: Geometry> From<Square<G>> for Bitboard<G> {
    #[inline(always)]
    fn from(square: Square<G>) -> Bitboard<G> {
        G::single(square)
    }
}

/// The squares of a set, from the lowest.
pub struct Squares<G: Geometry> {
    /// The 64 squares from `base` on.
    word: u64,
    base: u32,
    /// Those beyond them.
    upper: u64,
    geometry: PhantomData<G>,
}

impl<G: Geometry> Iterator for Squares<G> {
    type Item = Square<G>;

    #[inline(always)]
    fn next(&mut self) -> Option<Square<G>> {
        if self.word == 0 {
            if G::SQUARES == 64 || self.upper == 0 {
                return None;
            }
            self.word = std::mem::take(&mut self.upper);
            self.base = 64;
        }

        let first = Square::new(self.base | self.word.trailing_zeros());
        self.word &= self.word - 1;
        Some(first)
    }
}

impl<G: Geometry> IntoIterator for Bitboard<G> {
    type Item = Square<G>;
    type IntoIter = Squares<G>;

    #[inline(always)]
    fn into_iter(self) -> Squares<G> {
        let bits = self.bits();
        Squares { word: bits as u64, base: 0, upper: (bits >> 64) as u64, geometry: PhantomData }
    }
}

impl<G: Geometry> FromIterator<Square<G>> for Bitboard<G> {
    fn from_iter<I: IntoIterator<Item = Square<G>>>(squares: I) -> Bitboard<G> {
        squares.into_iter().fold(Bitboard::EMPTY, Bitboard::with)
    }
}

impl<G: Geometry> Not for Bitboard<G> {
    type Output = Bitboard<G>;

    #[inline(always)]
    fn not(self) -> Bitboard<G> {
        Bitboard(!self.0)
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $assigning:ident, $assign:ident) => {
        impl<G: Geometry> $name for Bitboard<G> {
            type Output = Bitboard<G>;

            #[inline(always)]
            fn $method(self, other: Bitboard<G>) -> Bitboard<G> {
                Bitboard(self.0.$method(other.0))
            }
        }

        impl<G: Geometry> $assigning for Bitboard<G> {
            #[inline(always)]
            fn $assign(&mut self, other: Bitboard<G>) {
                self.0 = self.0.$method(other.0);
            }
        }
    };
}

operator!(BitAnd, bitand, BitAndAssign, bitand_assign);
operator!(BitOr, bitor, BitOrAssign, bitor_assign);
operator!(BitXor, bitxor, BitXorAssign, bitxor_assign);

impl From<shakmaty::Square> for Square<Classic> {
    #[inline(always)]
    fn from(square: shakmaty::Square) -> Square<Classic> {
        Square::new(square as u32)
    }
}

impl From<Square<Classic>> for shakmaty::Square {
    #[inline(always)]
    fn from(square: Square<Classic>) -> shakmaty::Square {
        shakmaty::Square::new(square.index() as u32)
    }
}

impl From<shakmaty::Bitboard> for Bitboard<Classic> {
    #[inline(always)]
    fn from(squares: shakmaty::Bitboard) -> Bitboard<Classic> {
        Bitboard(squares.0)
    }
}

impl From<Bitboard<Classic>> for shakmaty::Bitboard {
    #[inline(always)]
    fn from(squares: Bitboard<Classic>) -> shakmaty::Bitboard {
        shakmaty::Bitboard(squares.0)
    }
}
