//! A move: sixteen bits on the classic board, and thirty-two under fairy rules.

use std::fmt::Write;

use arrayvec::ArrayString;
use shakmaty::Role;

use crate::board::{Classic, Fairy, Geometry, Large, Square};
use crate::pieces::{Kind, PieceType};

/// The moves of a position. On the classic board at most 16 pieces reach one square and a piece reaches at most 27, which
/// allows 643 moves; promotions and drops bring that to 973. Only a fairy position can have more, and so need the heap.
pub type MoveList = smallvec::SmallVec<[Move; 1024]>;

/// The text of one move, without allocation.
pub(crate) type MoveText = ArrayString<12>;

/// A move. Castling is stored as the king taking its own rook, which is unambiguous in Chess960.
//
// Bits 12 to 15 are its sort. A classic move has its squares below them. A fairy move has its target in bits 0 to 6,
// a kind of piece in 7 to 11, its origin in 16 to 22, a letter in 23 to 27 and a detail in 28 to 31. It carries the
// letter and the detail so that it can be written without its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Move(u32);

const NORMAL: u32 = 0;
const EN_PASSANT: u32 = 1;
const CASTLE: u32 = 2;
const DROP: u32 = 3;
const PASS: u32 = 4;
/// A piece takes its promoted form, as in shogi.
const TURN_UP: u32 = 5;
const TURN_DOWN: u32 = 6;
/// A classic promotion's sort is this plus its role.
const PROMOTION: u32 = 8;

/// Letters count from 1, so no fairy move has empty upper bits.
const NO_LETTER: u32 = 31;
/// The detail of castling is the file that the king is written as going to, or this if a piece enters on the rook's square.
const GATE_AT_ROOK: u32 = 15;
/// The detail of a drop in the promoted form.
const DROP_PROMOTED: u32 = 1;

impl Move {
    /// No move: an empty slot in a table.
    pub const NONE: Move = Move(0);
    /// Giving up the turn: the null move of a search or an annotation.
    pub const PASS: Move = Move(PASS << 12);

    #[inline(always)]
    fn pack<G: Geometry>(sort: u32, from: Square<G>, to: Square<G>) -> Move {
        let from = from.number();
        let origin = if G::IS_FAIRY { from << 16 | NO_LETTER << 23 } else { from << 6 };
        Move(sort << 12 | origin | to.number())
    }

    /// A fairy move that concerns another kind of piece than the mover, and is written with this letter.
    fn naming(self, kind: Kind, letter: char) -> Move {
        let letter = u32::from(letter) - u32::from('a') + 1;
        Move(self.0 & !(NO_LETTER << 23) | letter << 23 | kind.number() << 7)
    }

    fn with_detail(self, detail: u32) -> Move {
        Move(self.0 & !(15 << 28) | detail << 28)
    }

    #[inline(always)]
    pub(crate) fn normal<G: Geometry>(from: Square<G>, to: Square<G>) -> Move {
        Move::pack(NORMAL, from, to)
    }

    #[inline(always)]
    pub(crate) fn en_passant<G: Geometry>(from: Square<G>, to: Square<G>) -> Move {
        Move::pack(EN_PASSANT, from, to)
    }

    /// Castling that is written as the king going to `written`, unless Chess960's notation is asked for.
    #[inline]
    pub(crate) fn castle<G: Geometry>(king: Square<G>, rook: Square<G>, written: Square<G>) -> Move {
        Move::pack(CASTLE, king, rook).with_detail(if G::IS_FAIRY { written.file().into() } else { 0 })
    }

    #[inline]
    pub(crate) fn drop<G: Geometry>(piece: &PieceType, to: Square<G>) -> Move {
        match G::IS_FAIRY {
            true => Move::pack(DROP, to, to).naming(piece.kind, piece.letter),
            false => Move::pack(DROP, Square::new(piece.kind.number()), to),
        }
    }

    pub(crate) fn drop_promoted<F: Fairy>(piece: &PieceType, to: Square<F>) -> Move {
        Move::drop(piece, to).with_detail(DROP_PROMOTED)
    }

    #[inline]
    pub(crate) fn promote<G: Geometry>(from: Square<G>, to: Square<G>, piece: &PieceType) -> Move {
        match G::IS_FAIRY {
            true => Move::pack(PROMOTION, from, to).naming(piece.kind, piece.letter),
            false => Move::pack(PROMOTION + piece.kind.number(), from, to),
        }
    }

    pub(crate) fn turn_up<F: Fairy>(from: Square<F>, to: Square<F>, piece: &PieceType) -> Move {
        Move::pack(TURN_UP, from, to).naming(piece.kind, piece.letter)
    }

    pub(crate) fn turn_down<F: Fairy>(from: Square<F>, to: Square<F>, piece: &PieceType) -> Move {
        Move::pack(TURN_DOWN, from, to).naming(piece.kind, piece.letter)
    }

    /// The same move, with a piece entering on the square that the mover leaves, or on the castling rook's.
    pub(crate) fn gating(self, piece: &PieceType, at_rook: bool) -> Move {
        let gated = self.naming(piece.kind, piece.letter);
        if at_rook { gated.with_detail(GATE_AT_ROOK) } else { gated }
    }

    /// The move as a table stores it. Only on the board of 64 squares with the orthodox pieces is that all of it.
    pub const fn bits(self) -> u16 {
        self.0 as u16
    }

    /// A stored move. Check it with [`Position::is_candidate`](crate::Position::is_candidate) before playing it.
    pub const fn from_bits(bits: u16) -> Move {
        Move(bits as u32)
    }

    /// All of the move, in any variant.
    pub const fn code(self) -> u32 {
        self.0
    }

    /// A move by its [`Move::code`]. It needs the same check as one from its bits.
    pub const fn from_code(code: u32) -> Move {
        Move(code)
    }

    #[inline(always)]
    pub(crate) const fn is_fairy(self) -> bool {
        self.0 >> 16 != 0
    }

    #[inline(always)]
    const fn sort(self) -> u32 {
        self.0 >> 12 & 15
    }

    const fn detail(self) -> u32 {
        self.0 >> 28
    }

    #[inline(always)]
    fn named_kind(self) -> Option<Kind> {
        Kind::from_number(self.0 >> 7 & 31)
    }

    fn letter(self) -> Option<char> {
        let letter = self.0 >> 23 & 31;
        (1..=26).contains(&letter).then(|| char::from(b'a' - 1 + letter as u8))
    }

    /// The square that the piece leaves. It means nothing for a drop.
    #[inline(always)]
    pub fn origin<G: Geometry>(self) -> Square<G> {
        Square::numbered(if G::IS_FAIRY { self.0 >> 16 & 127 } else { self.0 >> 6 & 63 })
    }

    /// The square that the piece reaches, or the rook's square in castling.
    #[inline(always)]
    pub fn target<G: Geometry>(self) -> Square<G> {
        Square::numbered(if G::IS_FAIRY { self.0 & 127 } else { self.0 & 63 })
    }

    /// Whether this is an en passant capture.
    #[inline(always)]
    pub const fn is_en_passant(self) -> bool {
        self.sort() == EN_PASSANT
    }

    /// Whether this is castling.
    #[inline(always)]
    pub const fn is_castle(self) -> bool {
        self.sort() == CASTLE
    }

    /// Whether a piece comes from the pocket in place of a move.
    #[inline(always)]
    pub const fn is_drop(self) -> bool {
        self.sort() == DROP
    }

    /// Whether a pawn, or a piece that promotes like one, chooses what it becomes.
    #[inline(always)]
    pub const fn is_promotion(self) -> bool {
        self.sort() >= PROMOTION
    }

    /// Whether castling goes towards the last file.
    pub fn is_kingside(self) -> bool {
        match self.is_fairy() {
            true => self.origin::<Large>().index() < self.target::<Large>().index(),
            false => self.origin::<Classic>().index() < self.target::<Classic>().index(),
        }
    }

    pub(crate) const fn turns_up(self) -> bool {
        self.sort() == TURN_UP
    }

    pub(crate) const fn turns_down(self) -> bool {
        self.sort() == TURN_DOWN
    }

    pub(crate) const fn drops_promoted(self) -> bool {
        self.is_drop() && self.detail() == DROP_PROMOTED
    }

    /// Whether the two differ at most in their squares, and in what turning down leaves.
    pub(crate) fn is_like(self, other: Move) -> bool {
        self.sort() == other.sort() && (!self.is_fairy() || self.turns_down() || self.letter() == other.letter())
    }

    /// The kind of piece that leaves the pocket in a drop.
    #[inline(always)]
    pub fn dropped_kind<G: Geometry>(self) -> Option<Kind> {
        match self.is_drop() {
            true if G::IS_FAIRY => self.named_kind(),
            true => Kind::from_number(self.0 >> 6 & 63),
            false => None,
        }
    }

    /// The other kind of piece that the mover becomes.
    #[inline(always)]
    pub fn becomes<G: Geometry>(self) -> Option<Kind> {
        match self.sort() {
            TURN_UP.. if G::IS_FAIRY => self.named_kind(),
            PROMOTION.. => Kind::from_number(self.sort() - PROMOTION),
            _ => None,
        }
    }

    /// The piece that enters from the pocket behind the mover, and its square.
    #[inline]
    pub(crate) fn gate<F: Fairy>(self) -> Option<(Kind, Square<F>)> {
        let kind = self.named_kind().filter(|_| self.is_fairy() && self.sort() <= CASTLE)?;
        Some((kind, if self.detail() == GATE_AT_ROOK { self.target() } else { self.origin() }))
    }

    /// What a drop on the classic board places, and where.
    pub fn placement(self) -> Option<(Role, shakmaty::Square)> {
        if self.is_fairy() {
            return None;
        }
        Some((self.dropped_kind::<Classic>()?.role()?, self.target::<Classic>().into()))
    }

    /// What a pawn becomes in a move that is known to be of the classic board.
    pub(crate) fn classic_promotion(self) -> Option<Role> {
        self.becomes::<Classic>()?.role()
    }

    /// Whether it is the pass that some fairy rules allow.
    #[inline(always)]
    pub fn is_stay(self) -> bool {
        self == Move::normal::<Large>(self.target(), self.target())
    }

    /// The move in UCI's coordinates. With `chess960`, castling is written as the king taking its rook.
    pub fn uci(self, chess960: bool) -> MoveText {
        let mut text = MoveText::new();
        if self == Move::PASS || self == Move::NONE {
            text.push_str("0000");
        } else if self.is_fairy() {
            self.write_fairy(chess960, &mut text);
        } else if let Some((role, _)) = self.placement() {
            text.push(role.upper_char());
            text.push('@');
            push_square::<Classic>(&mut text, self.target());
        } else {
            push_square::<Classic>(&mut text, self.origin());
            push_square(&mut text, if self.is_castle() && !chess960 { self.kings_target() } else { self.target() });
            if let Some(role) = self.classic_promotion() {
                text.push(role.char());
            }
        }

        text
    }

    fn write_fairy(self, chess960: bool, text: &mut MoveText) {
        let from = self.origin::<Large>();
        let to = self.target::<Large>();
        let letter = self.letter();
        if self.is_drop() {
            let mark = if self.drops_promoted() { "+" } else { "" };
            let _ = write!(text, "{mark}{}@{to}", letter.unwrap_or('?').to_ascii_uppercase());
            return;
        }

        let squares = match self.sort() {
            CASTLE if self.detail() == GATE_AT_ROOK => [to, from],
            CASTLE if !chess960 => [from, Square::at(self.detail() as u8, from.rank())],
            _ => [from, to],
        };
        for square in squares {
            push_square(text, square);
        }

        let suffix = match self.sort() {
            TURN_UP => Some('+'),
            TURN_DOWN => Some('-'),
            _ => letter,
        };
        if let Some(suffix) = suffix {
            text.push(suffix);
        }
    }

    /// Where the king lands when it castles on the classic board.
    pub(crate) fn kings_target(self) -> Square<Classic> {
        Square::at(if self.is_kingside() { 6 } else { 2 }, self.origin::<Classic>().rank())
    }
}

pub(crate) fn push_square<G: Geometry>(text: &mut MoveText, square: Square<G>) {
    text.push(square.file_letter());
    push_rank(text, square);
}

pub(crate) fn push_rank<G: Geometry>(text: &mut MoveText, square: Square<G>) {
    match square.rank() + 1 {
        number @ ..10 => text.push(char::from(b'0' + number)),
        _ => text.push_str("10"),
    }
}
