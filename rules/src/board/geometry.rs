//! The two layouts that the rules, the search and the evaluation are compiled for.

use std::fmt::Debug;

use num_traits::{PrimInt, WrappingSub};

use super::{Bitboard, Board, Square};
use crate::men::Kind;
use crate::{Color, attacks};

/// How squares are numbered and how many kinds of men there is room for.
pub trait Geometry: Copy + Debug + Default + Eq + Send + Sync + 'static {
    /// A bit for each square.
    type Bits: PrimInt + WrappingSub + Debug + Default + Send + Sync;
    /// An array with a place for each kind of man.
    type PerKind<T: Copy + Default + Send + Sync>: Copy + Default + AsRef<[T]> + AsMut<[T]> + Send + Sync;
    /// A set of squares for each side's each kind, and three more: what a network sees.
    type Planes: Copy + AsRef<[Bitboard<Self>]> + AsMut<[Bitboard<Self>]> + Send + Sync;
    /// The kind of man on each square.
    type Mailbox: Copy + AsRef<[Option<Kind>]> + AsMut<[Option<Kind>]> + Send + Sync;
    /// The state that only fairy rules have.
    type Extra: Copy + Send + Sync;

    const IS_FAIRY: bool;
    /// The step from a square to the one above it.
    const WIDTH: u8;
    /// A power of two above the index of any square.
    const SQUARES: usize;
    const NO_BITS: Self::Bits;
    const ALL_BITS: Self::Bits;
    const A_FILE: Self::Bits;
    const EMPTY_PLANES: Self::Planes;
    const EMPTY_MAILBOX: Self::Mailbox;

    fn narrow(bits: u128) -> Self::Bits;
    fn widen(bits: Self::Bits) -> u128;

    fn single(square: Square<Self>) -> Bitboard<Self>;
    fn whole_file(file: u8) -> Bitboard<Self>;
    fn whole_rank(rank: u8) -> Bitboard<Self>;
    /// The whole files that some squares lie on.
    fn files_of(squares: Bitboard<Self>) -> Bitboard<Self>;

    /// The board itself, if it is a fairy one. Rules that ask this cost the classic board nothing.
    fn as_fairy(board: &Board<Self>) -> Option<&Board<Fairy>>;
    fn as_fairy_mut(board: &mut Board<Self>) -> Option<&mut Board<Fairy>>;
    fn as_classic(board: &Board<Self>) -> Option<&Board<Classic>>;

    fn bishop_attacks(square: Square<Self>, occupied: Bitboard<Self>) -> Bitboard<Self>;
    fn rook_attacks(square: Square<Self>, occupied: Bitboard<Self>) -> Bitboard<Self>;
    fn king_attacks(square: Square<Self>) -> Bitboard<Self>;
    /// What an orthodox pawn attacks.
    fn pawn_attacks(color: Color, square: Square<Self>) -> Bitboard<Self>;
    /// What a bishop, and what a rook, would attack on an empty board.
    fn open_lines(square: Square<Self>) -> [Bitboard<Self>; 2];
    /// The file, rank or diagonal through two squares, if there is one.
    fn line(a: Square<Self>, b: Square<Self>) -> Bitboard<Self>;
    /// The part of that line which lies strictly between them.
    fn between(a: Square<Self>, b: Square<Self>) -> Bitboard<Self>;
    /// The squares within 0 to 7 king steps.
    fn within(square: Square<Self>) -> &'static [Bitboard<Self>; 8];
}

/// The board of 64 squares with the six orthodox men, whose moves are compiled in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Classic;

/// Any board up to 12 files by 10 ranks, with men that move as their tables say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fairy;

impl Geometry for Classic {
    type Bits = u64;
    type PerKind<T: Copy + Default + Send + Sync> = [T; 6];
    type Planes = [Bitboard<Classic>; 15];
    type Mailbox = [Option<Kind>; 64];
    type Extra = ();

    const IS_FAIRY: bool = false;
    const WIDTH: u8 = 8;
    const SQUARES: usize = 64;
    const NO_BITS: u64 = 0;
    const ALL_BITS: u64 = u64::MAX;
    const A_FILE: u64 = 0x0101_0101_0101_0101;
    const EMPTY_PLANES: Self::Planes = [Bitboard::EMPTY; 15];
    const EMPTY_MAILBOX: Self::Mailbox = [None; 64];

    #[inline(always)]
    fn narrow(bits: u128) -> u64 {
        bits as u64
    }

    #[inline(always)]
    fn widen(bits: u64) -> u128 {
        bits.into()
    }

    #[inline(always)]
    fn single(square: Square<Classic>) -> Bitboard<Classic> {
        Bitboard(1 << square.index())
    }

    #[inline(always)]
    fn whole_file(file: u8) -> Bitboard<Classic> {
        Bitboard(Classic::A_FILE << file)
    }

    #[inline(always)]
    fn whole_rank(rank: u8) -> Bitboard<Classic> {
        Bitboard(0xff << (8 * rank))
    }

    #[inline(always)]
    fn files_of(squares: Bitboard<Classic>) -> Bitboard<Classic> {
        Bitboard((squares.fill(Color::Black).0 & 0xff) * Classic::A_FILE)
    }

    #[inline(always)]
    fn as_fairy(_: &Board<Classic>) -> Option<&Board<Fairy>> {
        None
    }

    #[inline(always)]
    fn as_fairy_mut(_: &mut Board<Classic>) -> Option<&mut Board<Fairy>> {
        None
    }

    #[inline(always)]
    fn as_classic(board: &Board<Classic>) -> Option<&Board<Classic>> {
        Some(board)
    }

    #[inline(always)]
    fn bishop_attacks(square: Square<Classic>, occupied: Bitboard<Classic>) -> Bitboard<Classic> {
        attacks::bishop_attacks(square.into(), occupied.into()).into()
    }

    #[inline(always)]
    fn rook_attacks(square: Square<Classic>, occupied: Bitboard<Classic>) -> Bitboard<Classic> {
        attacks::rook_attacks(square.into(), occupied.into()).into()
    }

    #[inline(always)]
    fn king_attacks(square: Square<Classic>) -> Bitboard<Classic> {
        attacks::king_attacks(square.into()).into()
    }

    #[inline(always)]
    fn pawn_attacks(color: Color, square: Square<Classic>) -> Bitboard<Classic> {
        attacks::pawn_attacks(color, square.into()).into()
    }

    #[inline(always)]
    fn open_lines(square: Square<Classic>) -> [Bitboard<Classic>; 2] {
        let [diagonals, straights] = attacks::open_lines(square.into());
        [diagonals.into(), straights.into()]
    }

    #[inline(always)]
    fn line(a: Square<Classic>, b: Square<Classic>) -> Bitboard<Classic> {
        attacks::ray(a.into(), b.into()).into()
    }

    #[inline(always)]
    fn between(a: Square<Classic>, b: Square<Classic>) -> Bitboard<Classic> {
        attacks::between(a.into(), b.into()).into()
    }

    #[inline(always)]
    fn within(square: Square<Classic>) -> &'static [Bitboard<Classic>; 8] {
        static WITHIN: [[Bitboard<Classic>; 8]; 64] = {
            let mut table = [[Bitboard::EMPTY; 8]; 64];
            let mut index = 0;
            while index < 64 * 8 {
                table[index / 8][index % 8] = Bitboard(neighbourhood(index / 8, index % 8, 8, 8) as u64);
                index += 1;
            }
            table
        };

        &WITHIN[square.index()]
    }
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

/// The knight's leaps, where the orthodox men are compiled in.
#[inline(always)]
pub fn knight_attacks<G: Geometry>(square: Square<G>) -> Bitboard<G> {
    debug_assert!(!G::IS_FAIRY);
    Bitboard::<Classic>::from(attacks::knight_attacks(square.cast::<Classic>().into())).cast()
}
