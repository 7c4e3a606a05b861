//! Making a move, which is also where its legality is settled.

use shakmaty::{Bitboard, CastlingSide, Color, Rank, Role, Square, attacks};

use crate::{Move, Position, zobrist};

impl Position {
    /// Makes a candidate move and says whether it was legal. After `false` the position must be thrown away.
    #[inline]
    #[must_use]
    pub fn make(&mut self, m: Move) -> bool {
        let (us, was_in_check) = (self.turn, self.in_check());
        self.halfmoves = self.halfmoves.saturating_add(1);
        self.en_passant = None;
        let may_expose_king = if let Some(role) = m.dropped() {
            self.drop_man(role, m.to());
            false
        } else if m.is_castle() {
            self.castle(m.from(), m.to());
            true
        } else {
            m != Move::PASS && self.move_man(m)
        };
        self.turn = !us;
        self.hash ^= zobrist::TURN;
        self.fullmoves = self.fullmoves.saturating_add(u32::from(us == Color::Black));
        if (was_in_check || may_expose_king) && !self.king_survives(us) {
            return false;
        }
        self.note_threats();
        if self.in_check() && self.variant.checks_to_win > 0 {
            self.count_check(us);
        }
        !(self.in_check() && self.variant.checks_forbidden)
    }

    /// The position after a legal move.
    #[must_use]
    pub fn after(&self, m: Move) -> Position {
        let mut next = *self;
        let legal = next.make(m);
        debug_assert!(legal, "{} is illegal in {self:?}", m.uci(true));
        next
    }

    /// Whether a candidate move is legal.
    #[inline]
    pub fn is_safe(&self, m: Move) -> bool {
        let mut next = *self;
        next.make(m)
    }

    /// Works out whether the side to move is in check or must capture.
    #[inline]
    pub(crate) fn note_threats(&mut self) {
        let king = self.royal_king(self.turn);
        self.checkers = king.map_or(Bitboard::EMPTY, |king| self.checkers_of(king, !self.turn, self.occupied()));
        self.must_capture = self.variant.forced_captures && self.can_capture();
    }

    /// Whether the side that has just moved kept its king safe. Blowing up the other king excuses a check.
    #[inline]
    pub(crate) fn king_survives(&self, us: Color) -> bool {
        match self.royal_king(us) {
            Some(_) if self.variant.explosions && self.men(!us, Role::King).is_empty() => true,
            Some(king) => self.checkers_of(king, !us, self.occupied()).is_empty(),
            None => !self.variant.royal[us as usize],
        }
    }

    /// Moves a man, and says whether that can have put its own king in danger.
    #[inline]
    fn move_man(&mut self, m: Move) -> bool {
        let (us, from, to) = (self.turn, m.from(), m.to());
        let (role, victim) = (self.mover(m), self.victim(m));
        self.lift(role.of(us), from);
        if let Some(victim) = victim {
            let square = if m.is_en_passant() { Square::from_coords(to.file(), from.rank()) } else { to };
            self.lift(victim.of(!us), square);
            self.halfmoves = 0;
            if self.variant.drops {
                let victim = if self.unmark_promoted(square) { Role::Pawn } else { victim };
                self.add_to_pocket(us, victim);
            }
        }
        let explodes = self.variant.explosions && victim.is_some();
        if explodes {
            self.explode(to);
        } else {
            self.put(m.promotion().unwrap_or(role).of(us), to);
        }
        if self.variant.drops && (self.unmark_promoted(from) || m.promotion().is_some()) {
            self.mark_promoted(to);
        }
        if role == Role::Pawn {
            self.halfmoves = 0;
            if from.abs_diff(to) == 16 && from.rank() == us.relative_rank(Rank::Second) {
                let skipped = Square::from_coords(from.file(), us.relative_rank(Rank::Third));
                self.en_passant = self.pawns_attacking(skipped, !us).any().then_some(skipped);
            }
        }
        let rights = if role == Role::King { us.backrank().into() } else { Bitboard::from(from) };
        self.lose_castling(rights.with(to));
        let leaves_kings_line = |king| attacks::ray(king, from).any();
        explodes || role == Role::King || m.is_en_passant() || self.royal_king(us).is_some_and(leaves_kings_line)
    }

    fn explode(&mut self, centre: Square) {
        for square in self.blast(centre) {
            let Some(piece) = self.piece_at(square) else { continue };
            self.lift(piece, square);
            self.lose_castling(if piece.role == Role::King { piece.color.backrank().into() } else { square.into() });
        }
    }

    fn castle(&mut self, king: Square, rook: Square) {
        let (us, side) = (self.turn, CastlingSide::from_king_side(king < rook));
        self.lift(us.king(), king);
        self.lift(us.rook(), rook);
        self.put(us.king(), side.king_to(us));
        self.put(us.rook(), side.rook_to(us));
        self.lose_castling(us.backrank().into());
    }

    fn drop_man(&mut self, role: Role, to: Square) {
        let count = &mut self.pockets[self.turn as usize][role as usize - 1];
        *count -= 1;
        self.hash ^= zobrist::pocket(self.turn, role, *count);
        self.put(role.of(self.turn), to);
        if role == Role::Pawn {
            self.halfmoves = 0;
        }
    }

    pub(crate) fn add_to_pocket(&mut self, color: Color, role: Role) {
        self.hash ^= zobrist::pocket(color, role, self.pocket(color, role));
        self.pockets[color as usize][role as usize - 1] += 1;
    }

    pub(crate) fn count_check(&mut self, by: Color) {
        self.hash ^= zobrist::check(by, self.checks_given(by));
        self.checks_given[by as usize] = self.checks_given(by).saturating_add(1);
    }

    pub(crate) fn mark_promoted(&mut self, square: Square) {
        self.promoted.add(square);
        self.hash ^= zobrist::PROMOTED[square as usize];
    }

    fn unmark_promoted(&mut self, square: Square) -> bool {
        let was_promoted = self.promoted.remove(square);
        if was_promoted {
            self.hash ^= zobrist::PROMOTED[square as usize];
        }
        was_promoted
    }

    #[inline]
    fn lose_castling(&mut self, squares: Bitboard) {
        for rook in self.castling & squares {
            self.hash ^= zobrist::CASTLING[rook as usize];
        }
        self.castling &= !squares;
    }
}
