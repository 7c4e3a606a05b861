//! Making a move, which is also where its legality is settled.

use super::{Bitboard, Board, Geometry, Kind, Square};
use crate::{Color, Move, zobrist};

impl<G: Geometry> Board<G> {
    /// Makes a candidate move and says whether it was legal. After `false` the board must be thrown away.
    #[inline]
    #[must_use]
    pub fn make(&mut self, m: Move) -> bool {
        let is_legal = self.apply(m);
        if is_legal {
            self.note_duties();
        }
        is_legal
    }

    /// Works out whether the side to move has to capture, or to drop.
    #[inline(always)]
    pub(crate) fn note_duties(&mut self) {
        // As in Fairy-Stockfish, a side that must drop has no capture to make.
        self.must_capture = false;
        let must_drop = self.fairy_mut().is_some_and(|board| board.note_must_drop());
        if self.variant.forced_captures && !must_drop {
            self.must_capture = self.can_capture();
        }
    }

    /// All of [`Board::make`] that legality depends on.
    #[inline]
    fn apply(&mut self, m: Move) -> bool {
        if self.is_drafting() {
            return self.place(m);
        }

        let us = self.turn;
        let risks_king = self.risks_king(m) && !self.fairy().is_some_and(|board| board.accepts_bikjang(m));
        let memo = match self.fairy() {
            Some(board) if !board.rules().is_plain && !board.allows(m) => return false,
            Some(board) => Some(board.memo(m)),
            None => None,
        };

        self.halfmoves = self.halfmoves.saturating_add(1);
        let mut passed = Bitboard::EMPTY;
        if let Some(kind) = m.dropped_kind::<G>() {
            self.drop_piece(kind, m);
        } else if m.is_castle() {
            self.castle(m.origin(), m.target());
        } else if m != Move::PASS && !(G::IS_FAIRY && m.is_stay()) {
            passed = self.move_piece(m);
        }

        self.en_passant = passed;
        self.pass_turn();
        if risks_king && !self.king_survives(us) {
            return false;
        }

        if let (Some(board), Some(memo)) = (self.fairy_mut(), memo)
            && !board.conclude(m, &memo)
        {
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
    #[inline(always)]
    fn may_check(&self, m: Move) -> bool {
        !self.variant.checks_forbidden
            && (!m.is_drop() || self.variant.drops.as_ref().is_some_and(|drops| drops.may_check))
            && !self.fairy().is_some_and(|board| m.is_promotion() && board.rules().pawns.promote_in_place)
    }

    /// Whether a move, which is yet to be made, might leave its own king in check or blow it up.
    #[inline(always)]
    fn risks_king(&self, m: Move) -> bool {
        if self.in_check() || !self.has_plain_rules() {
            return true;
        } else if m.is_drop() || m == Move::PASS {
            return false;
        }

        let may_be_pinned = |king| {
            let line = G::line(king, m.origin());
            (!G::IS_FAIRY || line.any()) && {
                let [diagonals, straights] = self.sliders_in_line(king, !self.turn);
                (diagonals | straights).intersects(line)
            }
        };

        self.kind_at(m.origin()) == Some(Kind::KING)
            || m.is_en_passant()
            || (G::IS_FAIRY && m.is_castle())
            || (self.variant.explosions && self.victim(m).is_some())
            || self.royal_king(self.turn).is_some_and(may_be_pinned)
    }

    #[inline(always)]
    pub(crate) fn pass_turn(&mut self) {
        self.fullmoves = self.fullmoves.saturating_add(u32::from(self.turn == Color::Black));
        self.turn = !self.turn;
        self.hash ^= zobrist::TURN;
    }

    /// The position after a legal move.
    #[must_use]
    pub fn after(&self, m: Move) -> Board<G> {
        let mut next = *self;
        let legal = next.make(m);
        debug_assert!(legal, "{} is illegal in\n{}", m.uci(true), self.diagram(Color::White, 0));
        next
    }

    /// Whether a candidate move is legal.
    #[inline]
    pub fn is_safe(&self, m: Move) -> bool {
        (!self.is_drafting() && !self.risks_king(m) && self.may_check(m)) || { *self }.apply(m)
    }

    /// Works out whether the side to move is in check.
    #[inline(always)]
    pub(crate) fn note_checkers(&mut self) {
        let king = self.royal_king(self.turn);
        self.checkers = match king {
            Some(king) => self.checkers_of(king, !self.turn, self.occupied()),
            None => Bitboard::EMPTY,
        };
        if let Some(board) = self.fairy_mut() {
            board.note_fairy_checks();
        }
    }

    /// Whether the side that has just moved kept its king safe. Blowing up the other king excuses a check.
    #[inline]
    pub(crate) fn king_survives(&self, us: Color) -> bool {
        match self.royal_king(us) {
            Some(_) if self.variant.explosions && self.has_lost_king(!us) => true,
            Some(king) => self.checkers_of(king, !us, self.occupied()).is_empty(),
            // Under fairy rules a king may still be in the pocket.
            None => !self.variant.royal[us as usize] || (G::IS_FAIRY && !self.variant.explosions),
        }
    }

    #[inline]
    pub(crate) fn has_lost_king(&self, color: Color) -> bool {
        self.variant.royal[color as usize] && self.pieces(color, Kind::KING).is_empty()
    }

    /// Moves a piece, and gives the squares on which it can be captured en passant.
    #[inline(always)]
    fn move_piece(&mut self, m: Move) -> Bitboard<G> {
        let us = self.turn;
        let from = m.origin::<G>();
        let to = m.target::<G>();
        let kind = self.mover(m);
        let victim = self.victim(m);
        self.lose_castling_with(us, kind, from);
        if let Some(victim) = victim {
            self.capture(!us, victim, self.victims_square(m));
            self.halfmoves = 0;
        }

        self.lift(us, kind, from);
        self.put(us, m.becomes::<G>().unwrap_or(kind), to);
        if self.variant.has_drops() && (self.unmark_promoted(from) || m.is_promotion()) {
            self.mark_promoted(to);
        }

        if let Some(board) = self.fairy_mut() {
            board.carry_origin(m, kind);
        }

        if victim.is_some() {
            self.spread_capture(kind, to);
        }

        if let Some(board) = self.fairy_mut() {
            return board.note_progress(m, kind).cast();
        } else if kind != Kind::PAWN {
            return Bitboard::EMPTY;
        }

        self.halfmoves = 0;
        let is_double_step = from.index().abs_diff(to.index()) == 2 * usize::from(G::WIDTH) && !m.is_promotion();
        let skipped = Square::new(from.index().midpoint(to.index()) as u32);
        let is_open = is_double_step
            && self.variant.en_passant[!us as usize].on().contains(skipped)
            && self.pawns_attacking(skipped, !us).any();
        if is_open { skipped.into() } else { Bitboard::EMPTY }
    }

    /// What else a capture by this kind of piece does: an explosion, and walls where pieces stood.
    #[inline(always)]
    fn spread_capture(&mut self, captor: Kind, to: Square<G>) {
        let walls = self.fairy().map_or(Bitboard::EMPTY, |board| board.petrified_by(captor, to.cast()).cast());
        let blast = if self.variant.explosions { self.blast(to) } else { Bitboard::EMPTY };
        for square in blast | walls {
            if let Some((color, kind)) = self.piece_at(square) {
                self.capture(color, kind, square);
            }
        }

        if let Some(board) = self.fairy_mut() {
            board.build_walls(walls.cast());
        }
    }

    /// Takes a piece off the board, and into the other side's pocket if the rules say so.
    #[inline(always)]
    fn capture(&mut self, color: Color, kind: Kind, square: Square<G>) {
        self.lose_castling_with(color, kind, square);
        self.lift(color, kind, square);
        let origin = self.fairy_mut().and_then(|board| board.forget_origin(square.cast()));
        let Some(drops) = &self.variant.drops else { return };

        let pawn = self.fairy().map_or(Some(Kind::PAWN), |board| board.rules().pawns.main[color as usize]);
        let unpromoted = if self.unmark_promoted(square) { pawn } else { origin };
        let kind = if drops.stay_promoted { kind } else { unpromoted.unwrap_or(kind) };
        if drops.from_captures && !(kind == Kind::KING && self.variant.royal[color as usize]) {
            self.add_to_pocket(!color, kind);
        }
    }

    fn drop_piece(&mut self, held: Kind, m: Move) {
        self.take_from_pocket(self.turn, held);
        self.put(self.turn, self.mover(m), m.target());
        // Where the count decides nothing, the classic board follows the FENs of Lichess.
        if G::IS_FAIRY || held == Kind::PAWN || self.variant.quiet_plies_to_draw > 0 {
            self.halfmoves = 0;
        }
    }

    pub(crate) fn count_check(&mut self, by: Color) {
        self.hash ^= zobrist::check(by, self.checks_given(by));
        self.checks_given[by as usize] = self.checks_given(by).saturating_add(1);
    }

    pub(crate) fn mark_promoted(&mut self, square: Square<G>) {
        if self.variant.drops.as_ref().is_some_and(|drops| drops.from_captures && !drops.stay_promoted) {
            self.promoted = self.promoted.with(square);
            self.hash ^= zobrist::PROMOTED[square.index()];
        }
    }

    fn unmark_promoted(&mut self, square: Square<G>) -> bool {
        let was_promoted = self.promoted.contains(square);
        if was_promoted {
            self.promoted = self.promoted.without(square);
            self.hash ^= zobrist::PROMOTED[square.index()];
        }
        was_promoted
    }
}
