//! A move in sixteen bits.

use arrayvec::ArrayVec;
use shakmaty::{Role, Square};

/// Room for the moves of any position. At most 16 men reach one square and a man reaches at most 27, which allows
/// 643 moves; promotions and drops bring that to 973.
pub type MoveList = ArrayVec<Move, 1024>;

/// A move. Castling is stored as the king taking its own rook, which is unambiguous in Chess960.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Move(u16);

const EN_PASSANT: u16 = 1;
const CASTLE: u16 = 2;
const DROP: u16 = 3;
const PASS: u16 = 4;
/// A promotion's kind is this plus its role.
const PROMOTION: u16 = 8;

impl Move {
    /// No move: an empty slot in a table.
    pub const NONE: Move = Move(0);
    /// Giving up the turn: the null move of a search or an annotation.
    pub const PASS: Move = Move(PASS << 12);

    const fn pack(kind: u16, from: u16, to: Square) -> Move {
        Move(kind << 12 | from << 6 | to as u16)
    }

    pub(crate) const fn normal(from: Square, to: Square) -> Move {
        Move::pack(0, from as u16, to)
    }

    pub(crate) const fn en_passant(from: Square, to: Square) -> Move {
        Move::pack(EN_PASSANT, from as u16, to)
    }

    pub(crate) const fn castle(king: Square, rook: Square) -> Move {
        Move::pack(CASTLE, king as u16, rook)
    }

    pub(crate) const fn drop(role: Role, to: Square) -> Move {
        Move::pack(DROP, role as u16, to)
    }

    pub(crate) const fn promote(from: Square, to: Square, role: Role) -> Move {
        Move::pack(PROMOTION + role as u16, from as u16, to)
    }

    /// The move as a table stores it.
    pub const fn bits(self) -> u16 {
        self.0
    }

    /// A stored move. Check it with [`Position::is_candidate`](crate::Position::is_candidate) before playing it.
    pub const fn from_bits(bits: u16) -> Move {
        Move(bits)
    }

    const fn kind(self) -> u16 {
        self.0 >> 12
    }

    /// The square that the man leaves. It means nothing for a drop.
    #[inline]
    pub const fn from(self) -> Square {
        Square::new((self.0 >> 6 & 63) as u32)
    }

    /// The square that the man reaches, or the rook's square in castling.
    #[inline]
    pub const fn to(self) -> Square {
        Square::new((self.0 & 63) as u32)
    }

    /// Whether this is an en passant capture.
    pub const fn is_en_passant(self) -> bool {
        self.kind() == EN_PASSANT
    }

    /// Whether this is castling.
    pub const fn is_castle(self) -> bool {
        self.kind() == CASTLE
    }

    /// The man that is dropped from the pocket.
    #[inline]
    pub fn dropped(self) -> Option<Role> {
        if self.kind() == DROP { Role::try_from(self.0 >> 6 & 63).ok() } else { None }
    }

    /// What the pawn becomes.
    #[inline]
    pub fn promotion(self) -> Option<Role> {
        if self.kind() > PROMOTION { Role::try_from(self.kind() - PROMOTION).ok() } else { None }
    }
}
