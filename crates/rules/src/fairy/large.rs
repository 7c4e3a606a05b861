//! The large geometry: twelve files to a rank in 128 bits, and the lines through its squares.

use super::{State, slides};
use crate::Color;
use crate::board::{Bitboard, Fairy, Geometry, Large, Square, neighbourhood};
use crate::pieces::{Kind, MAX_KINDS};

pub(crate) const MAX_FILES: u8 = 12;
pub(crate) const MAX_RANKS: u8 = 10;
const ALL_SQUARES: usize = MAX_FILES as usize * MAX_RANKS as usize;

/// The lines through a square, by their places in [`LINES`].
const DIAGONALS: [usize; 2] = [0, 1];
const FILE: usize = 2;
const RANK: usize = 3;
const NO_LINE: usize = 4;

/// Which line joins two squares.
static JOINS: [[u8; 128]; 128] = {
    let mut joins = [[NO_LINE as u8; 128]; 128];
    let mut pair = 0;
    while pair < ALL_SQUARES * ALL_SQUARES {
        let from = pair / ALL_SQUARES;
        let to = pair % ALL_SQUARES;
        let across = (to % MAX_FILES as usize) as i32 - (from % MAX_FILES as usize) as i32;
        let up = (to / MAX_FILES as usize) as i32 - (from / MAX_FILES as usize) as i32;
        joins[from][to] = match (across, up) {
            (0, 0) => NO_LINE,
            (0, _) => FILE,
            (_, 0) => RANK,
            _ if across == up => DIAGONALS[0],
            _ if across == -up => DIAGONALS[1],
            _ => NO_LINE,
        } as u8;
        pair += 1;
    }
    joins
};

/// The other squares of each line through a square.
static LINES: [[u128; 5]; 128] = {
    let mut lines = [[0; 5]; 128];
    let mut pair = 0;
    while pair < ALL_SQUARES * ALL_SQUARES {
        let line = JOINS[pair / ALL_SQUARES][pair % ALL_SQUARES] as usize;
        lines[pair / ALL_SQUARES][line] |= ((line != NO_LINE) as u128) << (pair % ALL_SQUARES);
        pair += 1;
    }
    lines
};

/// Shifting 128 bits by a variable takes many instructions, and a look-up two.
static SINGLES: [u128; 128] = {
    let mut singles = [0; 128];
    let mut square = 0;
    while square < 128 {
        singles[square] = 1 << square;
        square += 1;
    }
    singles
};

static WITHIN: [[Bitboard<Large>; 8]; 128] = {
    let mut table = [[Bitboard::EMPTY; 8]; 128];
    let mut index = 0;
    while index < ALL_SQUARES * 8 {
        table[index / 8][index % 8] =
            Bitboard(neighbourhood(index / 8, index % 8, MAX_FILES as usize, MAX_RANKS as usize));
        index += 1;
    }
    table
};

impl Fairy for Large {}

impl Geometry for Large {
    type Bits = u128;
    type PerKind<T: Copy + Default + Send + Sync> = [T; MAX_KINDS];
    type Mailbox = [Option<Kind>; 128];
    type Extra = State<Large>;
    type Fairy = Large;
    type Numbered = Large;
    type Planes = [Bitboard<Large>; 2 * MAX_KINDS + 3];

    const IS_FAIRY: bool = true;
    const WIDTH: u8 = MAX_FILES;
    const SQUARES: usize = 128;
    const NO_BITS: u128 = 0;
    const ALL_BITS: u128 = u128::MAX;
    const EMPTY_PLANES: Self::Planes = [Bitboard::EMPTY; 2 * MAX_KINDS + 3];
    const EMPTY_MAILBOX: Self::Mailbox = [None; 128];

    #[inline(always)]
    fn narrow(bits: u128) -> u128 {
        bits
    }

    #[inline(always)]
    fn single(square: Square<Large>) -> Bitboard<Large> {
        Bitboard(SINGLES[square.index()])
    }

    #[inline(always)]
    fn whole_file(file: u8) -> Bitboard<Large> {
        Bitboard(slides::on_every_rank(1 << file))
    }

    #[inline(always)]
    fn whole_rank(rank: u8) -> Bitboard<Large> {
        let first = Square::<Large>::at(0, rank).index();
        Bitboard(LINES[first][RANK] | SINGLES[first])
    }

    #[inline(always)]
    fn files_of(squares: Bitboard<Large>) -> Bitboard<Large> {
        let [lower, upper] = slides::halves(squares.0);
        let five_ranks = lower | upper;
        let three_ranks = five_ranks | five_ranks >> 24;
        Bitboard(slides::on_every_rank((three_ranks | three_ranks >> 12 | three_ranks >> 24) & 0xfff))
    }

    #[inline(always)]
    fn bishop_attacks(square: Square<Large>, occupied: Bitboard<Large>) -> Bitboard<Large> {
        let lines = &LINES[square.index()];
        let along = |line: usize| slides::across_files(square.file(), lines[line], occupied.0);
        Bitboard(along(DIAGONALS[0]) | along(DIAGONALS[1]))
    }

    #[inline(always)]
    fn rook_attacks(square: Square<Large>, occupied: Bitboard<Large>) -> Bitboard<Large> {
        let lines = &LINES[square.index()];
        let sideways = slides::across_files(square.file(), lines[RANK], occupied.0);
        Bitboard(sideways | slides::along_file(square.file(), square.rank(), lines[FILE], occupied.0))
    }

    #[inline(always)]
    fn king_attacks(square: Square<Large>) -> Bitboard<Large> {
        let near = &WITHIN[square.index()];
        near[1] ^ near[0]
    }

    #[inline(always)]
    fn pawn_attacks(color: Color, square: Square<Large>) -> Bitboard<Large> {
        let ahead = Bitboard::from(square).forward(color);
        ahead.west() | ahead.east()
    }

    #[inline(always)]
    fn open_lines(square: Square<Large>) -> [Bitboard<Large>; 2] {
        let lines = &LINES[square.index()];
        [Bitboard(lines[DIAGONALS[0]] | lines[DIAGONALS[1]]), Bitboard(lines[FILE] | lines[RANK])]
    }

    #[inline(always)]
    fn line(a: Square<Large>, b: Square<Large>) -> Bitboard<Large> {
        let line = usize::from(JOINS[a.index()][b.index()]).min(NO_LINE);
        Bitboard(LINES[a.index()][line] | LINES[b.index()][line])
    }

    #[inline(always)]
    fn between(a: Square<Large>, b: Square<Large>) -> Bitboard<Large> {
        let line = usize::from(JOINS[a.index()][b.index()]).min(NO_LINE);
        let span = (SINGLES[a.index()] - 1) ^ (SINGLES[b.index()] - 1);
        Bitboard(LINES[a.index()][line] & LINES[b.index()][line] & span)
    }

    #[inline(always)]
    fn within(square: Square<Large>) -> &'static [Bitboard<Large>; 8] {
        &WITHIN[square.index()]
    }
}

#[test]
fn slides_end_at_the_first_piece_in_each_direction() {
    const A_FILE: u128 = ((1 << ALL_SQUARES) - 1) / ((1 << MAX_FILES) - 1);

    let mut rng = assay_common::Rng::new(1);
    let mut random = || u128::from(rng.next_u64()) << 64 | u128::from(rng.next_u64());
    for round in 0..40 * ALL_SQUARES {
        let from = Square::<Large>::new((round % ALL_SQUARES) as u32);
        let occupied = Bitboard(random() & random() & if round % 7 < 3 { random() } else { u128::MAX });
        let is_seen = |&to: &Square<Large>| Large::between(from, to).is_disjoint(occupied);
        let expected = Large::open_lines(from).map(|lines| lines.into_iter().filter(is_seen).collect());
        assert_eq!([Large::bishop_attacks(from, occupied), Large::rook_attacks(from, occupied)], expected, "{from}");

        let pieces = Bitboard::<Large>(occupied.0 & random() & random() & ((1 << ALL_SQUARES) - 1));
        let files = pieces.into_iter().fold(0, |files, square| files | A_FILE << square.file());
        assert_eq!(Large::files_of(pieces).0 << 8, files << 8);
    }
}
