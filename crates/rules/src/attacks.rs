//! The squares that pieces attack.
//!
//! Sliders use hyperbola quintessence and 2.5 KB of tables. shakmaty's magic tables are 700 KB, which the two engines
//! and the harness that share a core keep pushing out of its cache.

pub use shakmaty::attacks::{between, king_attacks, knight_attacks};
pub(crate) use shakmaty::attacks::{pawn_attacks, ray};
use shakmaty::{Bitboard, Piece, Role, Square};

/// The diagonal, the other diagonal, the file and the rank through each square, without that square.
static LINES: [[u64; 4]; 64] = {
    let mut lines = [[0; 4]; 64];
    let mut pair = 0;
    while pair < 64 * 64 {
        let from = pair / 64;
        let to = pair % 64;
        let across = to % 8 - from % 8;
        let up = to / 8 - from / 8;
        let is_on = [across == up, across == -up, across == 0, up == 0];
        let mut line = 0;
        while line < 4 {
            lines[from as usize][line] |= ((is_on[line] && from != to) as u64) << to;
            line += 1;
        }
        pair += 1;
    }
    lines
};

/// A rook's reach along a rank, by the pieces on the six inner squares and by its file.
static RANK_REACH: [[u8; 8]; 64] = {
    let mut reach = [[0; 8]; 64];
    let mut index = 0;
    while index < 64 * 8 {
        let inner = index / 8;
        let rook = 1u8 << (index % 8);
        let others = (inner as u8) << 1 & !rook;
        let backwards = others.reverse_bits().wrapping_sub(rook.reverse_bits()).reverse_bits();
        reach[inner][index % 8] = (others.wrapping_sub(rook) ^ backwards) & !rook;
        index += 1;
    }
    reach
};

/// The reach along a line with one square on each rank. Subtracting the piece borrows from the first blocker above it,
/// and on the board turned over from the first below.
#[inline(always)]
fn slide(square: Square, occupied: Bitboard, line: u64) -> u64 {
    let piece = 1u64 << square as u32;
    let blockers = occupied.0 & line;
    (blockers.wrapping_sub(piece) ^ blockers.swap_bytes().wrapping_sub(piece.swap_bytes()).swap_bytes()) & line
}

/// What a bishop attacks.
#[inline(always)]
pub fn bishop_attacks(square: Square, occupied: Bitboard) -> Bitboard {
    let [diagonal, other, ..] = LINES[square as usize];
    Bitboard(slide(square, occupied, diagonal) | slide(square, occupied, other))
}

/// What a rook attacks.
#[inline(always)]
pub fn rook_attacks(square: Square, occupied: Bitboard) -> Bitboard {
    let shift = square as usize & 56;
    let along_rank = RANK_REACH[(occupied.0 >> shift >> 1) as usize & 63][square as usize & 7];
    Bitboard(slide(square, occupied, LINES[square as usize][2]) | u64::from(along_rank) << shift)
}

/// What a bishop, and what a rook, would attack on an empty board.
#[inline(always)]
pub(crate) fn open_lines(square: Square) -> [Bitboard; 2] {
    let [diagonal, other, file, rank] = LINES[square as usize];
    [Bitboard(diagonal | other), Bitboard(file | rank)]
}

/// What any piece attacks.
#[inline]
pub fn attacks(square: Square, piece: Piece, occupied: Bitboard) -> Bitboard {
    match piece.role {
        Role::Pawn => pawn_attacks(piece.color, square),
        Role::Knight => knight_attacks(square),
        Role::Bishop => bishop_attacks(square, occupied),
        Role::Rook => rook_attacks(square, occupied),
        Role::Queen => bishop_attacks(square, occupied) | rook_attacks(square, occupied),
        Role::King => king_attacks(square),
    }
}

#[test]
fn sliders_agree_with_shakmaty_for_every_set_of_blockers() {
    for (square, side) in Square::ALL.into_iter().flat_map(|square| [(square, 0), (square, 1)]) {
        let piece = [Role::Bishop, Role::Rook][side].of(shakmaty::Color::White);
        let lines = open_lines(square)[side];
        assert_eq!(lines, shakmaty::attacks::attacks(square, piece, Bitboard::EMPTY));
        for occupied in lines.carry_rippler().flat_map(|blockers| [blockers, blockers | !lines]) {
            assert_eq!(attacks(square, piece, occupied), shakmaty::attacks::attacks(square, piece, occupied));
        }
    }
}
