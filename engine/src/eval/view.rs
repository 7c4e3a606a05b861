//! A position as the features see it, with the attack maps that they share.

use assay_rules::Color;
use assay_rules::board::{Bitboard, Board, Fairy, Geometry, Kind, knight_attacks};

use super::features::ONE;

/// What one side's pieces reach.
#[derive(Clone, Copy, Default)]
struct AttackMap<G: Geometry> {
    by_pawns: Bitboard<G>,
    /// By all pieces but the king.
    by_pieces: Bitboard<G>,
    by_king: Bitboard<G>,
    moves: i32,
}

/// A position and, if an active feature asked for them, its attack maps.
pub(super) struct View<'a, G: Geometry> {
    pub(super) position: &'a Board<G>,
    /// Both sides' pawns, and the pieces that are like them.
    pawns: Bitboard<G>,
    maps: [AttackMap<G>; 2],
}

impl<'a, G: Geometry> View<'a, G> {
    #[inline(always)]
    pub(super) fn new(position: &'a Board<G>, with_attacks: bool) -> View<'a, G> {
        let mut view = View { position, pawns: position.by_likeness(Kind::PAWN), maps: Default::default() };
        if with_attacks {
            view.map_attacks(Color::White);
            view.map_attacks(Color::Black);
        }
        view
    }

    #[inline(always)]
    fn map_attacks(&mut self, us: Color) {
        let position = self.position;
        let them = position.side(!us);
        let [west, east] = position.pawn_attacks(us);
        let pushes = position.pieces(us, Kind::PAWN).forward(us) & !position.occupied();
        let moves = count(pushes) + count(west & them) + count(east & them);

        let mut map = AttackMap { by_pawns: west | east, by_pieces: west | east, by_king: Bitboard::EMPTY, moves };
        match position.fairy() {
            Some(board) => self.map_fairy_pieces(board, pushes.cast(), us, &mut map),
            None => self.map_orthodox_pieces(pushes, us, &mut map),
        }
        self.maps[us as usize] = map;
    }

    #[inline(always)]
    fn map_orthodox_pieces(&self, pushes: Bitboard<G>, us: Color, map: &mut AttackMap<G>) {
        let position = self.position;
        let occupied = position.occupied();
        let open = !position.side(us);
        let queens = position.pieces(us, Kind::QUEEN);
        map.moves += count((pushes & self.own_rank(us, 2)).forward(us) & !occupied);

        for knight in position.pieces(us, Kind::KNIGHT) {
            let reach = knight_attacks(knight);
            map.by_pieces |= reach;
            map.moves += count(reach & open);
        }

        for slider in position.pieces(us, Kind::BISHOP) | queens {
            let reach = G::bishop_attacks(slider, occupied);
            map.by_pieces |= reach;
            map.moves += count(reach & open);
        }

        for slider in position.pieces(us, Kind::ROOK) | queens {
            let reach = G::rook_attacks(slider, occupied);
            map.by_pieces |= reach;
            map.moves += count(reach & open);
        }

        for king in position.pieces(us, Kind::KING) {
            map.by_king |= G::king_attacks(king);
            map.moves += count(G::king_attacks(king) & open);
        }
    }

    #[inline(always)]
    fn map_fairy_pieces<F: Fairy>(&self, board: &Board<F>, pushes: Bitboard<F>, us: Color, map: &mut AttackMap<G>) {
        let occupied = board.occupied();
        let leaps = (pushes & board.variant().double_step_zone(us).forward(us)).forward(us);
        map.moves += count(leaps & !occupied);

        for square in board.side(us) & !board.by_kind(Kind::PAWN) {
            let Some(kind) = board.kind_at(square) else { continue };
            let strikes = board.strikes(us, kind, square, occupied);
            map.moves += count((strikes & board.side(!us)) | board.steps(us, kind, square, strikes));
            if kind == Kind::KING {
                map.by_king |= strikes.cast();
                continue;
            }

            map.by_pieces |= strikes.cast();
            if self.pawns.contains(square.cast()) {
                map.by_pawns |= strikes.cast();
            }
        }
    }

    /// A side's pieces that move most like an orthodox one.
    #[inline(always)]
    pub(super) fn pieces(&self, color: Color, like: Kind) -> Bitboard<G> {
        let pieces = match like {
            Kind::PAWN => self.pawns,
            Kind::KING => self.position.by_kind(like),
            _ => self.position.by_likeness(like),
        };
        pieces & self.position.side(color)
    }

    /// A rank, counted from a side's own end.
    #[inline(always)]
    pub(super) fn own_rank(&self, color: Color, rank: u8) -> Bitboard<G> {
        Bitboard::rank(self.position.shape().relative_rank(color, rank))
    }

    /// The middle squares: four where the numbers of files and ranks are even.
    #[inline(always)]
    pub(super) fn centre(&self) -> Bitboard<G> {
        let shape = self.position.shape();
        let files = Bitboard::file((shape.files - 1) / 2) | Bitboard::file(shape.files / 2);
        files & (Bitboard::rank((shape.ranks - 1) / 2) | Bitboard::rank(shape.ranks / 2))
    }

    /// The squares that a side attacks.
    #[inline(always)]
    pub(super) fn attacked(&self, by: Color) -> Bitboard<G> {
        self.maps[by as usize].by_pieces | self.maps[by as usize].by_king
    }

    /// The squares that a side attacks with pieces other than its king.
    #[inline(always)]
    pub(super) fn attacked_without_king(&self, by: Color) -> Bitboard<G> {
        self.maps[by as usize].by_pieces
    }

    #[inline(always)]
    pub(super) fn attacked_by_king(&self, by: Color) -> Bitboard<G> {
        self.maps[by as usize].by_king
    }

    #[inline(always)]
    pub(super) fn attacked_by_pawns(&self, by: Color) -> Bitboard<G> {
        self.maps[by as usize].by_pawns
    }

    /// A side's pseudo-legal moves.
    #[inline(always)]
    pub(super) fn moves(&self, color: Color) -> i32 {
        self.maps[color as usize].moves
    }

    /// The value of the pieces on some squares, with a pawn as [`ONE`].
    #[inline(always)]
    pub(super) fn value(&self, squares: Bitboard<G>) -> i32 {
        let position = self.position;
        let mut sum = 0;
        if G::IS_FAIRY {
            for square in squares {
                sum += position.kind_at(square).map_or(0, |kind| self.value_of(kind));
            }
        } else {
            for kind in Kind::ORTHODOX {
                sum += self.value_of(kind) * count(squares & position.by_kind(kind));
            }
        }
        sum
    }

    #[inline(always)]
    pub(super) fn value_of(&self, kind: Kind) -> i32 {
        self.position.piece(kind).value * ONE / 100
    }

    /// The value of a side's pocket, with a pawn as [`ONE`].
    #[inline(always)]
    pub(super) fn pocket_value(&self, color: Color) -> i32 {
        let position = self.position;
        let mut sum = 0;
        if position.has_pockets() {
            for kind in position.kinds().iter() {
                sum += self.value_of(kind) * i32::from(position.pocket(color, kind));
            }
        }
        sum
    }

    /// A side's pawns that no enemy pawn stands ahead of, on their file or beside it.
    #[inline(always)]
    pub(super) fn passed_pawns(&self, us: Color) -> Bitboard<G> {
        let guarded = self.pieces(!us, Kind::PAWN).forward(!us).fill(!us);
        self.pieces(us, Kind::PAWN) & !(guarded | beside(guarded))
    }
}

#[inline(always)]
pub(super) fn count<G: Geometry>(squares: Bitboard<G>) -> i32 {
    squares.count() as i32
}

/// The squares to the left and right.
#[inline(always)]
pub(crate) fn beside<G: Geometry>(squares: Bitboard<G>) -> Bitboard<G> {
    squares.west() | squares.east()
}

/// The squares above and below.
#[inline(always)]
pub(crate) fn above_and_below<G: Geometry>(squares: Bitboard<G>) -> Bitboard<G> {
    squares.forward(Color::White) | squares.forward(Color::Black)
}

/// The whole files that the squares lie on.
#[inline(always)]
pub(super) fn files<G: Geometry>(squares: Bitboard<G>) -> Bitboard<G> {
    G::files_of(squares)
}
