//! What pieces attack, and what attacks a square.

use super::{Bitboard, Board, Geometry, Kind, Square, knight_attacks};
use crate::Color;

impl<G: Geometry> Board<G> {
    /// The squares on which a piece could capture from `from`, if only `occupied` blocks it.
    #[inline(always)]
    pub fn strikes(&self, color: Color, kind: Kind, from: Square<G>, occupied: Bitboard<G>) -> Bitboard<G> {
        if let Some(board) = self.fairy() {
            return board.reach(&board.powers(kind).strikes[color as usize], from.cast(), occupied.cast()).cast();
        }

        match kind {
            Kind::PAWN => G::pawn_attacks(color, from),
            Kind::KNIGHT => knight_attacks(from),
            Kind::BISHOP => G::bishop_attacks(from, occupied),
            Kind::ROOK => G::rook_attacks(from, occupied),
            Kind::QUEEN => G::bishop_attacks(from, occupied) | G::rook_attacks(from, occupied),
            _ => G::king_attacks(from),
        }
    }

    /// The squares from which a piece would attack `target`. For a hopper or a lame leaper it ignores what is in the way.
    #[inline(always)]
    pub fn attacking_squares(&self, color: Color, kind: Kind, target: Square<G>) -> Bitboard<G> {
        match self.fairy() {
            Some(board) => board.sources(color, kind, target.cast()).cast(),
            None => self.strikes(!color, kind, target, self.occupied()),
        }
    }

    /// The same without the squares from which a hopper lacks its screen, or a lame leaper is blocked.
    #[inline(always)]
    pub fn unblocked_attacking_squares(&self, color: Color, kind: Kind, target: Square<G>) -> Bitboard<G> {
        let sources = self.attacking_squares(color, kind, target);
        if self.fairy().is_none_or(|board| board.powers(kind).has_plain_captures()) {
            return sources;
        }
        sources.into_iter().filter(|&from| self.strikes(color, kind, from, self.occupied()).contains(target)).collect()
    }

    /// [`Board::attacking_squares`] for every kind at once.
    #[inline(always)]
    pub fn attacking_squares_by_kind(&self, color: Color, target: Square<G>, squares: &mut G::PerKind<Bitboard<G>>) {
        let squares = squares.as_mut();
        if let Some(board) = self.fairy() {
            return board.each_source(color, target.cast(), |kind, sources| squares[kind.index()] |= sources.cast());
        }

        for kind in Kind::ORTHODOX {
            squares[kind.index()] = self.attacking_squares(color, kind, target);
        }
    }

    #[inline(always)]
    pub(crate) fn pawns_attacking(&self, square: Square<G>, by: Color) -> Bitboard<G> {
        G::pawn_attacks(!by, square) & self.pieces(by, Kind::PAWN)
    }

    /// The squares that a side's orthodox pawns attack towards the a-file, and away from it.
    #[inline(always)]
    pub fn pawn_attacks(&self, color: Color) -> [Bitboard<G>; 2] {
        let ahead = self.pieces(color, Kind::PAWN).forward(color);
        [ahead.west(), ahead.east()]
    }

    /// Both sides' pieces that attack a square, if only `occupied` blocks them.
    #[inline]
    pub fn attackers(&self, square: Square<G>, occupied: Bitboard<G>) -> Bitboard<G> {
        if let Some(board) = self.fairy() {
            let of = |color| board.attackers_of(square.cast(), color, occupied.cast());
            return (of(Color::White) | of(Color::Black)).cast();
        }

        let queens = self.by_kind(Kind::QUEEN);
        self.pawns_attacking(square, Color::White)
            | self.pawns_attacking(square, Color::Black)
            | (knight_attacks(square) & self.by_kind(Kind::KNIGHT))
            | (G::king_attacks(square) & self.by_kind(Kind::KING))
            | (G::bishop_attacks(square, occupied) & (self.by_kind(Kind::BISHOP) | queens))
            | (G::rook_attacks(square, occupied) & (self.by_kind(Kind::ROOK) | queens))
    }

    /// Those of one side.
    #[inline(always)]
    pub fn attackers_by(&self, square: Square<G>, by: Color, occupied: Bitboard<G>) -> Bitboard<G> {
        match self.fairy() {
            Some(board) => board.attackers_of(square.cast(), by, occupied.cast()).cast(),
            None => self.attackers(square, occupied) & self.side(by),
        }
    }

    /// The pieces of `by` that would check a king on `square`.
    #[inline(always)]
    pub(crate) fn checkers_of(&self, square: Square<G>, by: Color, occupied: Bitboard<G>) -> Bitboard<G> {
        // Taking a king that touches one's own would blow up both, so touching kings are never in check.
        if self.variant.explosions
            && self.variant.royal[by as usize]
            && G::king_attacks(square).intersects(self.pieces(by, Kind::KING))
        {
            return Bitboard::EMPTY;
        }

        if let Some(board) = self.fairy() {
            return board.attackers_of(square.cast(), by, occupied.cast()).cast();
        }

        let enemies = self.side(by);
        let [diagonals, straights] = self.sliders_in_line(square, by);
        let mut checkers = self.pawns_attacking(square, by)
            | (knight_attacks(square) & self.by_kind(Kind::KNIGHT) & enemies)
            | (G::king_attacks(square) & self.by_kind(Kind::KING) & enemies);
        if diagonals.any() {
            checkers |= G::bishop_attacks(square, occupied) & diagonals;
        }

        if straights.any() {
            checkers |= G::rook_attacks(square, occupied) & straights;
        }

        checkers
    }

    /// A side's pieces that slide along diagonals, and along files or ranks.
    #[inline(always)]
    pub fn sliders(&self, color: Color) -> [Bitboard<G>; 2] {
        let [diagonal, straight] = match self.fairy() {
            Some(board) => [self.by_kinds(board.rules().sliders[0]), self.by_kinds(board.rules().sliders[1])],
            None => {
                let queens = self.by_kind(Kind::QUEEN);
                [self.by_kind(Kind::BISHOP) | queens, self.by_kind(Kind::ROOK) | queens]
            }
        };
        [diagonal & self.side(color), straight & self.side(color)]
    }

    /// The sliders of `by` that stand on a diagonal through a square, and on its file or rank.
    #[inline(always)]
    pub(crate) fn sliders_in_line(&self, square: Square<G>, by: Color) -> [Bitboard<G>; 2] {
        let [diagonals, straights] = G::open_lines(square);
        let [diagonal, straight] = self.sliders(by);
        [diagonals & diagonal, straights & straight]
    }

    /// The pieces that an exploding capture on `square` removes beside the capturer: the victim and the pieces around.
    #[inline]
    pub fn blast(&self, square: Square<G>) -> Bitboard<G> {
        let immune = self.fairy().map_or(Bitboard::EMPTY, |board| self.by_kinds(board.rules().captures.blast_proof));
        (G::king_attacks(square) & !self.by_kind(Kind::PAWN)).with(square) & self.all_pieces() & !immune
    }
}
