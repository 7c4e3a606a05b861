//! Making a move, which is also where its legality is settled.

use shakmaty::{Bitboard, CastlingSide, Color, Piece, Role, Square};

use crate::{Move, Position, attacks, zobrist};

impl Position {
    /// Makes a candidate move and says whether it was legal. After `false` the position must be thrown away.
    #[inline]
    #[must_use]
    pub fn make(&mut self, m: Move) -> bool {
        let is_legal = self.apply(m);
        if is_legal && self.variant.forced_captures {
            self.must_capture = self.can_capture();
        }
        is_legal
    }

    /// All of [`Position::make`] that legality depends on.
    #[inline]
    fn apply(&mut self, m: Move) -> bool {
        if self.is_drafting() {
            return self.place(m);
        }

        let us = self.turn;
        let risks_king = self.risks_king(m);
        self.halfmoves = self.halfmoves.saturating_add(1);
        self.en_passant = None;
        if let Some(role) = m.dropped() {
            self.drop_man(role, m.to());
        } else if m.is_castle() {
            self.castle(m.from(), m.to());
        } else if m != Move::PASS {
            self.move_man(m);
        }

        self.pass_turn();
        if risks_king && !self.king_survives(us) {
            return false;
        }

        self.note_checkers();
        if !self.in_check() {
            return true;
        } else if self.variant.checks_to_win > 0 {
            self.count_check(us);
        }

        self.may_check(m)
    }

    /// Whether the rules let a move give check.
    #[inline]
    fn may_check(&self, m: Move) -> bool {
        !self.variant.checks_forbidden
            && (m.dropped().is_none() || self.variant.drops.is_some_and(|drops| drops.may_check))
    }

    /// Whether a move, which is yet to be made, might leave its own king in check or blow it up.
    #[inline]
    fn risks_king(&self, m: Move) -> bool {
        if self.in_check() {
            return true;
        } else if m.dropped().is_some() || m == Move::PASS {
            return false;
        }

        let may_be_pinned = |king| {
            let [diagonals, straights] = self.sliders_in_line(king, !self.turn);
            (diagonals | straights).intersects(attacks::ray(king, m.from()))
        };

        self.role_at(m.from()) == Some(Role::King)
            || m.is_en_passant()
            || (self.variant.explosions && self.victim(m).is_some())
            || self.royal_king(self.turn).is_some_and(may_be_pinned)
    }

    #[inline]
    pub(crate) fn pass_turn(&mut self) {
        self.fullmoves = self.fullmoves.saturating_add(u32::from(self.turn == Color::Black));
        self.turn = !self.turn;
        self.hash ^= zobrist::TURN;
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
        (!self.is_drafting() && !self.risks_king(m) && self.may_check(m)) || { *self }.apply(m)
    }

    /// Works out whether the side to move is in check.
    #[inline]
    pub(crate) fn note_checkers(&mut self) {
        let king = self.royal_king(self.turn);
        self.checkers = king.map_or(Bitboard::EMPTY, |king| self.checkers_of(king, !self.turn, self.occupied()));
    }

    /// Whether the side that has just moved kept its king safe. Blowing up the other king excuses a check.
    #[inline]
    pub(crate) fn king_survives(&self, us: Color) -> bool {
        match self.royal_king(us) {
            Some(_) if self.variant.explosions && self.has_lost_king(!us) => true,
            Some(king) => self.checkers_of(king, !us, self.occupied()).is_empty(),
            None => !self.variant.royal[us as usize],
        }
    }

    #[inline]
    pub(crate) fn has_lost_king(&self, color: Color) -> bool {
        self.variant.royal[color as usize] && self.men(color, Role::King).is_empty()
    }

    #[inline]
    fn move_man(&mut self, m: Move) {
        let us = self.turn;
        let from = m.from();
        let to = m.to();
        let role = self.mover(m);
        let victim = self.victim(m);
        self.lose_castling_with(role.of(us), from);
        self.lift(role.of(us), from);
        if let Some(victim) = victim {
            self.capture(
                victim.of(!us),
                if m.is_en_passant() { Square::from_coords(to.file(), from.rank()) } else { to },
            );
            self.halfmoves = 0;
        }

        self.put(m.promotion().unwrap_or(role).of(us), to);
        if self.variant.has_drops() && (self.unmark_promoted(from) || m.promotion().is_some()) {
            self.mark_promoted(to);
        }

        if self.variant.explosions && victim.is_some() {
            for square in self.blast(to) {
                self.piece_at(square).into_iter().for_each(|piece| self.capture(piece, square));
            }
        }

        if role == Role::Pawn {
            self.halfmoves = 0;
            if from.abs_diff(to) == 16 && m.promotion().is_none() {
                let skipped = Square::new((from as u32).midpoint(to as u32));
                let is_open =
                    self.variant.en_passant[!us as usize].contains(skipped) && self.pawns_attacking(skipped, !us).any();
                self.en_passant = is_open.then_some(skipped);
            }
        }
    }

    /// Takes a man off the board, and into the other side's pocket if the rules say so.
    #[inline]
    fn capture(&mut self, piece: Piece, square: Square) {
        self.lose_castling_with(piece, square);
        self.lift(piece, square);
        if let Some(drops) = &self.variant.drops {
            let role = if self.unmark_promoted(square) { Role::Pawn } else { piece.role };
            if drops.from_captures && !(role == Role::King && self.variant.royal[piece.color as usize]) {
                self.add_to_pocket(!piece.color, role);
            }
        }
    }

    fn castle(&mut self, king: Square, rook: Square) {
        let us = self.turn;
        let side = CastlingSide::from_king_side(king < rook);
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
        // Where the count decides nothing, it follows the FENs of Lichess.
        if role == Role::Pawn || self.variant.quiet_plies_to_draw > 0 {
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
        if self.variant.drops.is_some_and(|drops| drops.from_captures && !drops.stay_promoted) {
            self.promoted.add(square);
            self.hash ^= zobrist::PROMOTED[square as usize];
        }
    }

    fn unmark_promoted(&mut self, square: Square) -> bool {
        let was_promoted = self.promoted.remove(square);
        if was_promoted {
            self.hash ^= zobrist::PROMOTED[square as usize];
        }
        was_promoted
    }

    /// Drops the rights that need a man which is about to leave its square.
    #[inline]
    fn lose_castling_with(&mut self, piece: Piece, square: Square) {
        if self.castling.any() {
            let is_castler = piece.role == Role::King && self.castling_king(piece.color) == Some(square);
            self.lose_castling(if is_castler { piece.color.backrank().into() } else { square.into() });
        }
    }

    #[inline]
    fn lose_castling(&mut self, squares: Bitboard) {
        for rook in self.castling & squares {
            self.hash ^= zobrist::CASTLING[rook as usize];
        }
        self.castling &= !squares;
    }
}
