//! The small geometry: fairy pieces and rules on the classic board's 64 bits, whose lines it shares.

use super::State;
use crate::board::{Bitboard, Classic, Fairy, Geometry, Large, Small, Square, within_64};
use crate::pieces::{Kind, MAX_KINDS};

impl Fairy for Small {}

impl Geometry for Small {
    type Bits = u64;
    type PerKind<T: Copy + Default + Send + Sync> = [T; MAX_KINDS];
    type Mailbox = [Option<Kind>; 64];
    type Extra = State<Small>;
    type Fairy = Small;
    type Numbered = Large;
    type Planes = <Large as Geometry>::Planes;

    const IS_FAIRY: bool = true;
    const WIDTH: u8 = Classic::WIDTH;
    const SQUARES: usize = Classic::SQUARES;
    const NO_BITS: u64 = Classic::NO_BITS;
    const ALL_BITS: u64 = Classic::ALL_BITS;
    const EMPTY_PLANES: Self::Planes = Large::EMPTY_PLANES;
    const EMPTY_MAILBOX: Self::Mailbox = Classic::EMPTY_MAILBOX;

    #[inline(always)]
    fn narrow(bits: u128) -> u64 {
        bits as u64
    }

    #[inline(always)]
    fn within(square: Square<Small>) -> &'static [Bitboard<Small>; 8] {
        static WITHIN: [[Bitboard<Small>; 8]; 64] = within_64();
        &WITHIN[square.index()]
    }
}
