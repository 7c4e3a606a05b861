//! The random keys that hash a position.

use assay_common::Rng;

use crate::Color;
use crate::board::{Geometry, Square};
use crate::pieces::Kind;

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

static PIECES: [u64; 64 * 128] = keys(1 << 32);
static POCKETS: [u64; 64 * 128] = keys(2 << 32);
static CHECKS: [u64; 2 * 256] = keys(3 << 32);
pub(crate) static CASTLING: [u64; 128] = keys(4 << 32);
pub(crate) static EN_PASSANT: [u64; 128] = keys(5 << 32);
pub(crate) static PROMOTED: [u64; 128] = keys(6 << 32);
pub(crate) const TURN: u64 = keys::<1>(7 << 32)[0];
pub(crate) static WALL: [u64; 128] = keys(8 << 32);

/// Where the keys of one side's kind of piece begin. Seeded choices depend on the classic board's.
#[inline(always)]
fn row<G: Geometry>(color: Color, kind: Kind) -> usize {
    let rows_a_side = if G::IS_FAIRY { 32 } else { 8 };
    (color as usize * rows_a_side + kind.number() as usize % rows_a_side) * G::SQUARES
}

#[inline(always)]
pub(crate) fn piece<G: Geometry>(color: Color, kind: Kind, square: Square<G>) -> u64 {
    PIECES[row::<G>(color, kind) + square.index()]
}

/// The key that is toggled when a pocket goes between `count` and `count + 1` pieces of a kind.
#[inline]
pub(crate) fn pocket<G: Geometry>(color: Color, kind: Kind, count: u8) -> u64 {
    POCKETS[row::<G>(color, kind) + usize::from(count) % G::SQUARES]
}

/// The key that is toggled when a side goes between `given` and `given + 1` checks.
#[inline]
pub(crate) fn check(color: Color, given: u8) -> u64 {
    CHECKS[color as usize * 256 + usize::from(given)]
}
