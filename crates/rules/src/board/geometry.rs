//! The three layouts that the rules, the search and the evaluation are compiled for.

use std::fmt::Debug;

use num_traits::{PrimInt, WrappingSub};

use super::{Bitboard, Square};
use crate::fairy::State;
use crate::pieces::Kind;
use crate::{Color, attacks};

const A_FILE: u64 = 0x0101_0101_0101_0101;

/// How squares are numbered and how many kinds of pieces there is room for. The lines that it provides are those of 64 squares.
pub trait Geometry: Copy + Debug + Default + Eq + Send + Sync + 'static {
    /// A bit for each square.
    type Bits: PrimInt + WrappingSub + Into<u128> + From<u64> + Debug + Default + Send + Sync;
    /// An array with a place for each kind of piece.
    type PerKind<T: Copy + Default + Send + Sync>: Copy + Default + AsRef<[T]> + AsMut<[T]> + Send + Sync;
    /// The kind of piece on each square.
    type Mailbox: Copy + AsRef<[Option<Kind>]> + AsMut<[Option<Kind>]> + Send + Sync;
    /// The state that only fairy rules have.
    type Extra: Copy + Send + Sync;
    /// The fairy geometry with the same squares.
    type Fairy: Fairy;
    /// The geometry whose indices are the [numbers](Square::number) of these squares.
    type Numbered: Geometry;
    /// Some bits for each side's each kind, and three more sets of them: what a network sees.
    type Planes: Copy + AsRef<[Bitboard<Self::Numbered>]> + AsMut<[Bitboard<Self::Numbered>]> + Send + Sync;

    const IS_FAIRY: bool;
    /// The step from a square to the one above it.
    const WIDTH: u8;
    /// A power of two above the index of any square.
    const SQUARES: usize;
    const NO_BITS: Self::Bits;
    const ALL_BITS: Self::Bits;
    const EMPTY_PLANES: Self::Planes;
    const EMPTY_MAILBOX: Self::Mailbox;

    fn narrow(bits: u128) -> Self::Bits;

    /// The squares within 0 to 7 king steps.
    fn within(square: Square<Self>) -> &'static [Bitboard<Self>; 8];

    #[inline(always)]
    fn single(square: Square<Self>) -> Bitboard<Self> {
        of_64(1 << square.index())
    }

    #[inline(always)]
    fn whole_file(file: u8) -> Bitboard<Self> {
        of_64(A_FILE << file)
    }

    #[inline(always)]
    fn whole_rank(rank: u8) -> Bitboard<Self> {
        of_64(0xff << (8 * rank))
    }

    /// The whole files that some squares lie on.
    #[inline(always)]
    fn files_of(squares: Bitboard<Self>) -> Bitboard<Self> {
        of_64((squares.fill(Color::Black).cast::<Classic>().0 & 0xff) * A_FILE)
    }

    #[inline(always)]
    fn bishop_attacks(square: Square<Self>, occupied: Bitboard<Self>) -> Bitboard<Self> {
        of_64(attacks::bishop_attacks(classic(square), occupied.cast::<Classic>().into()).0)
    }

    #[inline(always)]
    fn rook_attacks(square: Square<Self>, occupied: Bitboard<Self>) -> Bitboard<Self> {
        of_64(attacks::rook_attacks(classic(square), occupied.cast::<Classic>().into()).0)
    }

    #[inline(always)]
    fn king_attacks(square: Square<Self>) -> Bitboard<Self> {
        of_64(attacks::king_attacks(classic(square)).0)
    }

    /// What an orthodox pawn attacks.
    #[inline(always)]
    fn pawn_attacks(color: Color, square: Square<Self>) -> Bitboard<Self> {
        of_64(attacks::pawn_attacks(color, classic(square)).0)
    }

    /// What a bishop, and what a rook, would attack on an empty board.
    #[inline(always)]
    fn open_lines(square: Square<Self>) -> [Bitboard<Self>; 2] {
        let [diagonals, straights] = attacks::open_lines(classic(square));
        [of_64(diagonals.0), of_64(straights.0)]
    }

    /// The file, rank or diagonal through two squares, if there is one.
    #[inline(always)]
    fn line(a: Square<Self>, b: Square<Self>) -> Bitboard<Self> {
        of_64(attacks::ray(classic(a), classic(b)).0)
    }

    /// The part of that line which lies strictly between them.
    #[inline(always)]
    fn between(a: Square<Self>, b: Square<Self>) -> Bitboard<Self> {
        of_64(attacks::between(classic(a), classic(b)).0)
    }
}

/// A geometry whose pieces move as their tables say. The squares beyond the edge of a variant's board are walls.
pub trait Fairy: Geometry<Extra = State<Self>, Fairy = Self> {}

/// The board of 64 squares with the six orthodox pieces, whose moves are compiled in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Classic;

/// A fairy board up to 8 files by 8 ranks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Small;

/// A fairy board up to 12 files by 10 ranks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Large;

impl Geometry for Classic {
    type Bits = u64;
    type PerKind<T: Copy + Default + Send + Sync> = [T; 6];
    type Mailbox = [Option<Kind>; 64];
    type Extra = ();
    type Fairy = Small;
    type Numbered = Classic;
    type Planes = [Bitboard<Classic>; 15];

    const IS_FAIRY: bool = false;
    const WIDTH: u8 = 8;
    const SQUARES: usize = 64;
    const NO_BITS: u64 = 0;
    const ALL_BITS: u64 = u64::MAX;
    const EMPTY_PLANES: Self::Planes = [Bitboard::EMPTY; 15];
    const EMPTY_MAILBOX: Self::Mailbox = [None; 64];

    #[inline(always)]
    fn narrow(bits: u128) -> u64 {
        bits as u64
    }

    #[inline(always)]
    fn within(square: Square<Classic>) -> &'static [Bitboard<Classic>; 8] {
        static WITHIN: [[Bitboard<Classic>; 8]; 64] = within_64();
        &WITHIN[square.index()]
    }
}

#[inline(always)]
fn classic<G: Geometry>(square: Square<G>) -> shakmaty::Square {
    square.cast::<Classic>().into()
}

#[inline(always)]
fn of_64<G: Geometry>(bits: u64) -> Bitboard<G> {
    Bitboard(bits.into())
}

/// The table of [`Geometry::within`] for 64 squares.
pub(crate) const fn within_64<G: Geometry<Bits = u64>>() -> [[Bitboard<G>; 8]; 64] {
    let mut table = [[Bitboard::EMPTY; 8]; 64];
    let mut index = 0;
    while index < 64 * 8 {
        table[index / 8][index % 8] = Bitboard(neighbourhood(index / 8, index % 8, 8, 8) as u64);
        index += 1;
    }
    table
}

/// The squares within some king steps of a square, on a board of this size.
pub(crate) const fn neighbourhood(square: usize, steps: usize, files: usize, ranks: usize) -> u128 {
    let first_file = (square % files).saturating_sub(steps);
    let last_file = if square % files + steps < files { square % files + steps } else { files - 1 };
    let row = (2 << last_file) - (1 << first_file);

    let mut squares = 0;
    let mut rank = (square / files).saturating_sub(steps);
    while rank < ranks && rank <= square / files + steps {
        squares |= row << (rank * files);
        rank += 1;
    }
    squares
}

/// The knight's leaps, where the orthodox pieces are compiled in.
#[inline(always)]
pub fn knight_attacks<G: Geometry>(square: Square<G>) -> Bitboard<G> {
    debug_assert!(!G::IS_FAIRY);
    of_64(attacks::knight_attacks(classic(square)).0)
}
