//! The random keys that hash a position.

use shakmaty::{Color, Piece, Role, Square};

use crate::Rng;

const fn keys<const N: usize>(seed: u64) -> [u64; N] {
    let mut rng = Rng::new(seed);
    let mut keys = [0; N];
    let mut i = 0;
    while i < N {
        keys[i] = rng.next_u64();
        i += 1;
    }
    keys
}

static PIECES: [u64; 16 * 64] = keys(1 << 32);
static POCKETS: [u64; 16 * 64] = keys(2 << 32);
static CHECKS: [u64; 2 * 256] = keys(3 << 32);
pub(crate) static CASTLING: [u64; 64] = keys(4 << 32);
pub(crate) static EN_PASSANT: [u64; 64] = keys(5 << 32);
pub(crate) static PROMOTED: [u64; 64] = keys(6 << 32);
pub(crate) const TURN: u64 = keys::<1>(7 << 32)[0];

#[inline]
pub(crate) fn piece(piece: Piece, square: Square) -> u64 {
    PIECES[(piece.color as usize * 8 + piece.role as usize) * 64 + square as usize]
}

/// The key that is toggled when a pocket goes between `count` and `count + 1` men of a kind.
#[inline]
pub(crate) fn pocket(color: Color, role: Role, count: u8) -> u64 {
    POCKETS[(color as usize * 8 + role as usize) * 64 + usize::from(count & 63)]
}

/// The key that is toggled when a side goes between `given` and `given + 1` checks.
#[inline]
pub(crate) fn check(color: Color, given: u8) -> u64 {
    CHECKS[color as usize * 256 + usize::from(given)]
}
