//! A position in one geometry. The move generator, the search and the evaluation are written once, for any
//! [`Geometry`], and compiled for [`Classic`], [`Small`] and [`Large`]. [`Position`](crate::Position) holds any.

mod bitboard;
mod castling;
mod diagram;
mod draft;
mod ending;
mod fen;
mod fen_error;
mod geometry;
mod make;
mod movegen;
mod reading;
mod san;
mod threats;

use std::any::Any;

pub use bitboard::{Bitboard, Square};
pub use draft::{price, zone};
pub(crate) use fen::{counts, pair};
pub use fen_error::FenError;
pub(crate) use fen_error::FenProblem;
pub use geometry::{Classic, Fairy, Geometry, Large, Small, knight_attacks};
pub(crate) use geometry::{neighbourhood, within_64};
pub use movegen::Stage;
pub use reading::MoveError;

use crate::pieces::ORTHODOX_PIECES;
pub use crate::pieces::{Kind, Kinds, MAX_KINDS, PieceType};
pub use crate::position::AnyBoard;
pub use crate::variant::Shape;
use crate::{Color, Move, Variant, zobrist};

/// A position. It is copied to make a move.
#[derive(Clone, Copy)]
pub struct Board<G: Geometry> {
    pub(crate) variant: &'static Variant,
    by_kind: G::PerKind<Bitboard<G>>,
    by_color: [Bitboard<G>; 2],
    kinds: G::Mailbox,
    /// The squares of the rooks that may still castle.
    pub(crate) castling: Bitboard<G>,
    /// Pieces that return to the pocket as what they were.
    pub(crate) promoted: Bitboard<G>,
    pub(crate) checkers: Bitboard<G>,
    /// The squares that a double step has passed. An orthodox pawn's count only if another could capture there.
    pub(crate) en_passant: Bitboard<G>,
    /// The hash of everything but en passant.
    pub(crate) hash: u64,
    pockets: [G::PerKind<u8>; 2],
    pub(crate) checks_given: [u8; 2],
    /// What each side may still spend, while there is a draft.
    pub(crate) points: Option<[u8; 2]>,
    pub(crate) turn: Color,
    pub(crate) must_capture: bool,
    pub(crate) halfmoves: u16,
    pub(crate) fullmoves: u32,
    pub(crate) extra: G::Extra,
}

impl<G: Geometry> Board<G> {
    pub(crate) fn empty(variant: &'static Variant, extra: G::Extra) -> Board<G> {
        Board {
            variant,
            by_kind: Default::default(),
            by_color: [Bitboard::EMPTY; 2],
            kinds: G::EMPTY_MAILBOX,
            castling: Bitboard::EMPTY,
            promoted: Bitboard::EMPTY,
            checkers: Bitboard::EMPTY,
            en_passant: Bitboard::EMPTY,
            hash: 0,
            pockets: Default::default(),
            checks_given: [0; 2],
            points: None,
            turn: Color::White,
            must_capture: false,
            halfmoves: 0,
            fullmoves: 1,
            extra,
        }
    }

    /// This board, if `H` is its geometry. That is known when this is compiled, so asking costs nothing.
    #[inline(always)]
    pub(crate) fn as_geometry<H: Geometry>(&self) -> Option<&Board<H>> {
        (self as &dyn Any).downcast_ref()
    }

    /// This board, if it has fairy rules. Rules that ask this cost the classic board nothing.
    #[inline(always)]
    pub fn fairy(&self) -> Option<&Board<G::Fairy>> {
        self.as_geometry()
    }

    #[inline(always)]
    pub(crate) fn fairy_mut(&mut self) -> Option<&mut Board<G::Fairy>> {
        (self as &mut dyn Any).downcast_mut()
    }

    #[inline(always)]
    pub fn variant(&self) -> &'static Variant {
        self.variant
    }

    #[inline(always)]
    pub fn shape(&self) -> Shape {
        if G::IS_FAIRY { self.variant.shape } else { Shape::CLASSIC }
    }

    /// The kinds of pieces that the variant has.
    #[inline(always)]
    pub fn kinds(&self) -> Kinds {
        if G::IS_FAIRY { self.variant.kinds } else { Kinds::ORTHODOX }
    }

    #[inline(always)]
    pub fn piece(&self, kind: Kind) -> &'static PieceType {
        if G::IS_FAIRY { &self.variant.pieces[kind.index()] } else { &ORTHODOX_PIECES[kind.index()] }
    }

    #[inline(always)]
    pub fn turn(&self) -> Color {
        self.turn
    }

    #[inline(always)]
    pub fn all_pieces(&self) -> Bitboard<G> {
        self.by_color[0] | self.by_color[1]
    }

    /// The squares that are not free: those with pieces, walls, and all beyond the edge of the board.
    #[inline(always)]
    pub fn occupied(&self) -> Bitboard<G> {
        self.all_pieces() | self.walls()
    }

    /// The squares that nothing can enter, those beyond the edge of the board included.
    #[inline(always)]
    pub fn walls(&self) -> Bitboard<G> {
        self.fairy().map_or(Bitboard::EMPTY, |board| board.extra.walls.cast())
    }

    #[inline(always)]
    pub fn side(&self, color: Color) -> Bitboard<G> {
        self.by_color[color as usize]
    }

    /// Whether pieces wait off the board.
    #[inline(always)]
    pub fn has_pockets(&self) -> bool {
        if G::IS_FAIRY { self.variant.has_pockets() } else { self.variant.has_drops() }
    }

    /// Whether either side has a piece in hand.
    #[inline]
    pub fn has_pieces_in_hand(&self) -> bool {
        self.has_pockets() && Color::ALL.into_iter().any(|color| self.pocket_size(color) > 0)
    }

    /// Both sides' pieces of one kind.
    #[inline(always)]
    pub fn by_kind(&self, kind: Kind) -> Bitboard<G> {
        self.by_kind.as_ref()[kind.index()]
    }

    /// Both sides' pieces of some kinds.
    #[inline(always)]
    pub fn by_kinds(&self, kinds: Kinds) -> Bitboard<G> {
        let mut pieces = Bitboard::EMPTY;
        for kind in kinds.iter() {
            pieces |= self.by_kind(kind);
        }
        pieces
    }

    /// Both sides' pieces that move most like an orthodox one.
    #[inline(always)]
    pub fn by_likeness(&self, like: Kind) -> Bitboard<G> {
        match self.fairy() {
            Some(board) => self.by_kinds(board.rules().alike[like.index()]),
            None => self.by_kind(like),
        }
    }

    #[inline(always)]
    pub fn pieces(&self, color: Color, kind: Kind) -> Bitboard<G> {
        self.side(color) & self.by_kind(kind)
    }

    #[inline(always)]
    pub fn kind_at(&self, square: Square<G>) -> Option<Kind> {
        self.kinds.as_ref()[square.index()]
    }

    #[inline(always)]
    pub fn piece_at(&self, square: Square<G>) -> Option<(Color, Kind)> {
        Some((Color::from_white(self.side(Color::White).contains(square)), self.kind_at(square)?))
    }

    /// A side's king, if it has exactly one.
    #[inline(always)]
    pub fn king(&self, color: Color) -> Option<Square<G>> {
        self.pieces(color, Kind::KING).single_square()
    }

    /// A side's king, if it must be kept out of check.
    #[inline(always)]
    pub(crate) fn royal_king(&self, color: Color) -> Option<Square<G>> {
        if self.variant.royal[color as usize] { self.pieces(color, Kind::KING).first() } else { None }
    }

    #[inline(always)]
    pub fn pocket(&self, color: Color, kind: Kind) -> u8 {
        self.pockets[color as usize].as_ref()[kind.index()]
    }

    /// How many pieces a side has in its pocket.
    pub(crate) fn pocket_size(&self, color: Color) -> usize {
        self.pockets[color as usize].as_ref().iter().map(|&count| usize::from(count)).sum()
    }

    #[inline(always)]
    pub fn checks_given(&self, color: Color) -> u8 {
        self.checks_given[color as usize]
    }

    /// The squares of the rooks that may still castle.
    #[inline(always)]
    pub fn castling_rooks(&self) -> Bitboard<G> {
        self.castling
    }

    /// Plies since the last capture or pawn move.
    #[inline(always)]
    pub fn halfmoves(&self) -> u16 {
        self.halfmoves
    }

    #[inline(always)]
    pub fn in_check(&self) -> bool {
        self.checkers.any()
    }

    /// Whether the side to move has a capture that the rules force it to make.
    #[inline(always)]
    pub fn must_capture(&self) -> bool {
        self.must_capture
    }

    /// A hash that is equal for positions that count as repetitions.
    #[inline(always)]
    pub fn key(&self) -> u64 {
        self.open_en_passant().first().map_or(self.hash, |square| self.hash ^ zobrist::EN_PASSANT[square.index()])
    }

    /// The en passant squares that make this another position. On the classic board the capture must be legal.
    #[inline(always)]
    pub fn open_en_passant(&self) -> Bitboard<G> {
        match self.en_passant.first() {
            Some(to) if !G::IS_FAIRY && !self.can_capture_en_passant(to) => Bitboard::EMPTY,
            _ => self.en_passant,
        }
    }

    #[cold]
    fn can_capture_en_passant(&self, to: Square<G>) -> bool {
        self.pawns_attacking(to, self.turn).into_iter().any(|from| self.is_safe(Move::en_passant(from, to)))
    }

    /// The kind of piece that makes a move.
    #[inline(always)]
    pub fn mover(&self, m: Move) -> Kind {
        if !m.is_drop() {
            return self.kind_at(m.origin()).unwrap_or(Kind::PAWN);
        }

        let dropped = m.dropped_kind::<G>().unwrap_or(Kind::PAWN);
        match self.fairy() {
            Some(board) if m.drops_promoted() => board.powers(dropped).promotes_to.unwrap_or(dropped),
            _ => dropped,
        }
    }

    /// The kind of piece that a move captures.
    #[inline(always)]
    pub fn victim(&self, m: Move) -> Option<Kind> {
        if m.is_en_passant() {
            if G::IS_FAIRY { self.kind_at(self.victims_square(m)) } else { Some(Kind::PAWN) }
        } else if m.is_castle() || m == Move::PASS || (G::IS_FAIRY && m.origin::<G>() == m.target()) {
            None
        } else {
            self.kind_at(m.target())
        }
    }

    /// Where the piece stands that a capture takes.
    #[inline(always)]
    pub(crate) fn victims_square(&self, m: Move) -> Square<G> {
        let to = m.target::<G>();
        match self.fairy() {
            _ if !m.is_en_passant() => to,
            Some(board) => board.en_passant_victim(to.cast()).map_or(to, Square::cast),
            None => Square::at(to.file(), m.origin::<G>().rank()),
        }
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, color: Color, kind: Kind, square: Square<G>) {
        self.toggle(color, kind, square);
        self.kinds.as_mut()[square.index()] = Some(kind);
    }

    #[inline(always)]
    pub(crate) fn lift(&mut self, color: Color, kind: Kind, square: Square<G>) {
        self.toggle(color, kind, square);
        self.kinds.as_mut()[square.index()] = None;
    }

    #[inline(always)]
    fn toggle(&mut self, color: Color, kind: Kind, square: Square<G>) {
        self.by_kind.as_mut()[kind.index()] ^= square.into();
        self.by_color[color as usize] ^= square.into();
        self.hash ^= zobrist::piece(color, kind, square);
    }

    pub(crate) fn add_to_pocket(&mut self, color: Color, kind: Kind) {
        self.hash ^= zobrist::pocket::<G>(color, kind, self.pocket(color, kind));
        self.pockets[color as usize].as_mut()[kind.index()] += 1;
    }

    pub(crate) fn take_from_pocket(&mut self, color: Color, kind: Kind) {
        self.pockets[color as usize].as_mut()[kind.index()] -= 1;
        self.hash ^= zobrist::pocket::<G>(color, kind, self.pocket(color, kind));
    }
}
