//! The fairy geometry: twelve files to a rank in 128 bits, and the lines through its squares.

use super::State;
use crate::Color;
use crate::board::{Bitboard, Board, Classic, Fairy, Geometry, Square, neighbourhood};
use crate::men::{Kind, MAX_KINDS};

pub(crate) const MAX_FILES: u8 = 12;
pub(crate) const MAX_RANKS: u8 = 10;
const ALL_SQUARES: usize = MAX_FILES as usize * MAX_RANKS as usize;

/// The two diagonals, the file and the rank through each square: the part below the square, and the part above.
static LINES: [[[u128; 2]; 4]; 128] = {
    let mut lines = [[[0; 2]; 4]; 128];
    let mut pair = 0;
    while pair < ALL_SQUARES * ALL_SQUARES {
        let from = pair / ALL_SQUARES;
        let to = pair % ALL_SQUARES;
        let across = (to % MAX_FILES as usize) as i32 - (from % MAX_FILES as usize) as i32;
        let up = (to / MAX_FILES as usize) as i32 - (from / MAX_FILES as usize) as i32;
        let is_on = [across == up, across == -up, across == 0, up == 0];
        let mut line = 0;
        while line < 4 {
            lines[from][line][(to > from) as usize] |= ((is_on[line] && from != to) as u128) << to;
            line += 1;
        }
        pair += 1;
    }
    lines
};

static WITHIN: [[Bitboard<Fairy>; 8]; 128] = {
    let mut table = [[Bitboard::EMPTY; 8]; 128];
    let mut index = 0;
    while index < ALL_SQUARES * 8 {
        table[index / 8][index % 8] =
            Bitboard(neighbourhood(index / 8, index % 8, MAX_FILES as usize, MAX_RANKS as usize));
        index += 1;
    }
    table
};

/// The reach along a line, by obstruction difference: taking the nearest blocker below from the blockers above flips
/// every bit up to the nearest of those.
#[inline(always)]
fn slide([below, above]: [u128; 2], occupied: Bitboard<Fairy>) -> u128 {
    let nearest_below = 1 << (below & occupied.0 | 1).ilog2();
    let blockers_above = above & occupied.0;
    (below | above) & (blockers_above ^ blockers_above.wrapping_sub(nearest_below))
}

impl Geometry for Fairy {
    type Bits = u128;
    type PerKind<T: Copy + Default + Send + Sync> = [T; MAX_KINDS];
    type Planes = [Bitboard<Fairy>; 2 * MAX_KINDS + 3];
    type Mailbox = [Option<Kind>; 128];
    type Extra = State;

    const IS_FAIRY: bool = true;
    const WIDTH: u8 = MAX_FILES;
    const SQUARES: usize = 128;
    const NO_BITS: u128 = 0;
    const ALL_BITS: u128 = u128::MAX;
    const A_FILE: u128 = ((1 << ALL_SQUARES) - 1) / ((1 << MAX_FILES) - 1);
    const EMPTY_PLANES: Self::Planes = [Bitboard::EMPTY; 2 * MAX_KINDS + 3];
    const EMPTY_MAILBOX: Self::Mailbox = [None; 128];

    #[inline(always)]
    fn narrow(bits: u128) -> u128 {
        bits
    }

    #[inline(always)]
    fn widen(bits: u128) -> u128 {
        bits
    }

    #[inline(always)]
    fn as_fairy(board: &Board<Fairy>) -> Option<&Board<Fairy>> {
        Some(board)
    }

    #[inline(always)]
    fn as_fairy_mut(board: &mut Board<Fairy>) -> Option<&mut Board<Fairy>> {
        Some(board)
    }

    #[inline(always)]
    fn as_classic(_: &Board<Fairy>) -> Option<&Board<Classic>> {
        None
    }

    #[inline(always)]
    fn bishop_attacks(square: Square<Fairy>, occupied: Bitboard<Fairy>) -> Bitboard<Fairy> {
        let lines = &LINES[square.index()];
        Bitboard(slide(lines[0], occupied) | slide(lines[1], occupied))
    }

    #[inline(always)]
    fn rook_attacks(square: Square<Fairy>, occupied: Bitboard<Fairy>) -> Bitboard<Fairy> {
        let lines = &LINES[square.index()];
        Bitboard(slide(lines[2], occupied) | slide(lines[3], occupied))
    }

    #[inline(always)]
    fn king_attacks(square: Square<Fairy>) -> Bitboard<Fairy> {
        let near = &WITHIN[square.index()];
        near[1] ^ near[0]
    }

    #[inline(always)]
    fn pawn_attacks(color: Color, square: Square<Fairy>) -> Bitboard<Fairy> {
        let ahead = Bitboard::from(square).forward(color);
        ahead.west() | ahead.east()
    }

    #[inline(always)]
    fn open_lines(square: Square<Fairy>) -> [Bitboard<Fairy>; 2] {
        let [diagonal, other, file, rank] = &LINES[square.index()];
        let both = |a: &[u128; 2], b: &[u128; 2]| Bitboard(a[0] | a[1] | b[0] | b[1]);
        [both(diagonal, other), both(file, rank)]
    }

    #[inline]
    fn line(a: Square<Fairy>, b: Square<Fairy>) -> Bitboard<Fairy> {
        let mut lines = LINES[a.index()].iter().map(|[below, above]| Bitboard(below | above));
        lines.find(|line| line.contains(b)).map_or(Bitboard::EMPTY, |line| line.with(a))
    }

    #[inline]
    fn between(a: Square<Fairy>, b: Square<Fairy>) -> Bitboard<Fairy> {
        let span = Bitboard((u128::MAX << a.index()) ^ (u128::MAX << b.index()));
        (Fairy::line(a, b) & span).without(a).without(b)
    }

    #[inline(always)]
    fn within(square: Square<Fairy>) -> &'static [Bitboard<Fairy>; 8] {
        &WITHIN[square.index()]
    }
}
