//! The size of a board, and regions of it.

use crate::Color;
use crate::board::{Bitboard, Classic, Fairy, Geometry, Large, Small, Square};

/// Squares of a variant's board, in the geometry that the variant is played in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Region(pub(crate) u128);

impl Region {
    pub(crate) const EMPTY: Region = Region(0);

    pub(crate) const fn classic(squares: shakmaty::Bitboard) -> Region {
        Region(squares.0 as u128)
    }

    pub(crate) fn of<G: Geometry>(squares: Bitboard<G>) -> Region {
        Region(squares.bits())
    }

    #[inline(always)]
    pub(crate) fn on<G: Geometry>(self) -> Bitboard<G> {
        Bitboard(G::narrow(self.0))
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn without(self, other: Region) -> Region {
        Region(self.0 & !other.0)
    }
}

/// The files and ranks of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub files: u8,
    pub ranks: u8,
    /// The step from a square to the one above it, in the variant's geometry.
    width: u8,
}

impl Shape {
    pub(crate) const CLASSIC: Shape = Shape { files: 8, ranks: 8, width: Classic::WIDTH };

    pub(crate) fn fairy(files: u8, ranks: u8) -> Shape {
        Shape { files, ranks, width: if files.max(ranks) <= Small::WIDTH { Small::WIDTH } else { Large::WIDTH } }
    }

    /// Whether it needs more than 64 bits.
    pub fn is_large(self) -> bool {
        self.width == Large::WIDTH
    }

    /// The file and rank of each square, from a1 along the ranks.
    pub fn coordinates(self) -> impl Iterator<Item = (u8, u8)> {
        (0..self.ranks).flat_map(move |rank| (0..self.files).map(move |file| (file, rank)))
    }

    /// The squares whose file and rank pass a test.
    pub(crate) fn region(self, is_in: impl Fn(u8, u8) -> bool) -> Region {
        let squares = self.coordinates().filter(|&(file, rank)| is_in(file, rank));
        Region(squares.fold(0, |bits, (file, rank)| bits | 1 << (rank * self.width + file)))
    }

    /// The same as bits of the variant's geometry.
    pub fn bits(self, is_in: impl Fn(u8, u8) -> bool) -> u128 {
        self.region(is_in).0
    }

    /// The file and rank of each square among such bits.
    pub fn squares_of(self, bits: u128) -> impl Iterator<Item = (u8, u8)> {
        self.coordinates().filter(move |&(file, rank)| self.holds(Region(bits), file, rank))
    }

    pub(crate) fn whole(self) -> Region {
        self.region(|_, _| true)
    }

    pub(crate) fn holds(self, region: Region, file: u8, rank: u8) -> bool {
        region.0 >> (rank * self.width + file) & 1 != 0
    }

    /// A rank counted from a side's own end.
    #[inline(always)]
    pub fn relative_rank(self, color: Color, rank: u8) -> u8 {
        color.fold_wb(rank, (self.ranks - 1).saturating_sub(rank))
    }

    /// The square some files across and some ranks up, if the board has it.
    #[inline]
    pub(crate) fn step<F: Fairy>(self, from: Square<F>, across: i8, up: i8) -> Option<Square<F>> {
        let file = from.file().checked_add_signed(across)?;
        let rank = from.rank().checked_add_signed(up)?;
        (file < self.files && rank < self.ranks).then(|| Square::at(file, rank))
    }
}
