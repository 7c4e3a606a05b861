//! Xiangqi's rule against perpetual chase, in the form of the Asian Xiangqi Federation.
//!
//! A move chases a piece if it newly threatens to win it: the piece has no protector that is free to take back, or is worth
//! more than its attacker. Kings and soldiers may chase, a soldier before the river may be chased, and an offer to trade
//! like for like is no chase.

use crate::board::{Bitboard, Board, Fairy, Kind, Square};
use crate::{Color, Game, Move, Outcome, with_board};

impl<F: Fairy> Board<F> {
    /// The pieces of either side that alone keep a king out of check.
    fn shields(&self, color: Color) -> Bitboard<F> {
        let Some(king) = self.royal_king(color) else { return Bitboard::EMPTY };
        let checkers = self.attackers_of(king, !color, self.occupied());
        // A cannon's screen appears once one of two pieces has left, so an open line with one piece gives no such shield.
        let uncovers = |&piece: &Square<F>| {
            self.attackers_of(king, !color, self.occupied().without(piece)).intersects(!checkers.with(piece))
        };
        self.all_pieces().without(king).into_iter().filter(uncovers).collect()
    }

    /// The pieces of the side to move that may not leave their line, for a check or for the kings' facing each other.
    fn pinned(&self) -> Bitboard<F> {
        let us = self.turn;
        let file = self.royal_king(!us).map_or(Bitboard::EMPTY, |king| Bitboard::file(king.file())) & self.side(us);
        let screen = file & !self.by_kind(Kind::KING);
        let parts_kings = self.rules().royalty.flying_general && screen != file && !screen.more_than_one();
        self.shields(us) | if parts_kings { screen } else { Bitboard::EMPTY }
    }

    /// The pieces of the side to move that count as chased when they are attacked.
    fn quarry(&self) -> Bitboard<F> {
        let us = self.turn;
        let has_crossed = |&soldier: &Square<F>| {
            self.kind_at(soldier).is_some_and(|kind| {
                self.strikes(us, kind, soldier, self.walls()).intersects(Bitboard::rank(soldier.rank()))
            })
        };

        let soldiers = self.named("soldier");
        self.side(us) & !self.by_kind(Kind::KING) & (!soldiers | soldiers.into_iter().filter(has_crossed).collect())
    }

    /// Those of the pieces that an attacker has newly come to attack which it threatens to win.
    fn chased_by(&self, attacker: Square<F>, attacked: Bitboard<F>, pinned: Bitboard<F>) -> Bitboard<F> {
        let us = self.turn;
        let Some(kind) = self.kind_at(attacker) else { return Bitboard::EMPTY };
        let attacked = attacked & self.quarry();
        let dearer = match self.piece(kind).name {
            "horse" | "cannon" => self.by_kind(Kind::ROOK),
            "elephant" | "fers" => self.by_kind(Kind::ROOK) | self.named("cannon") | self.named("horse"),
            _ => Bitboard::EMPTY,
        };

        let is_trade = |victim: Square<F>| {
            let is_lame = self.piece(kind).name == "horse"
                && (F::king_attacks(attacker) & F::open_lines(attacker)[0]).intersects(self.all_pieces());
            let hits_back = if is_lame {
                self.strikes(us, kind, victim, self.occupied()).contains(attacker)
            } else {
                !pinned.contains(victim)
            };
            self.kind_at(victim) == Some(kind) && hits_back
        };

        let others = self.occupied().without(attacker);
        let is_loose = |victim: Square<F>| {
            let protectors = self.attackers_of(victim, us, others) & !pinned;
            let king_would_face = || {
                self.rules().royalty.flying_general
                    && self.royal_king(!us).is_some_and(|king| F::rook_attacks(king, others).contains(victim))
            };
            protectors.is_empty() || (protectors == self.pieces(us, Kind::KING) && king_would_face())
        };

        (attacked & dearer) | attacked.into_iter().filter(|&victim| !is_trade(victim) && is_loose(victim)).collect()
    }

    /// The pieces of the side to move that the last move has chased.
    fn chased(&self, before: &Board<F>, m: Move) -> Bitboard<F> {
        let them = !self.turn;
        let pinned = self.pinned();
        let strikes = |piece: Square<F>, occupied| {
            self.kind_at(piece).map_or(Bitboard::EMPTY, |kind| self.strikes(them, kind, piece, occupied))
        };

        let mut chased = Bitboard::EMPTY;
        for piece in self.side(them) & !self.by_kind(Kind::KING) & !self.named("soldier") {
            let is_line_piece = (self.by_kind(Kind::ROOK) | self.named("cannon")).contains(piece);
            let old = match piece == m.target() {
                true if is_line_piece => F::line(m.origin(), piece),
                true => Bitboard::EMPTY,
                false => strikes(piece, before.occupied()),
            };
            chased |= self.chased_by(piece, strikes(piece, self.occupied()) & !old, pinned);
        }

        let new_shields = self.shields(self.turn) & !before.shields(self.turn);
        chased
            | self.abandoned(new_shields & self.side(self.turn))
            | self.forked_by_discovery(new_shields & self.side(them))
    }

    /// The attacked pieces that some newly pinned ones no longer protect.
    fn abandoned(&self, pinned: Bitboard<F>) -> Bitboard<F> {
        let us = self.turn;
        let protected =
            pinned.into_iter().filter_map(|piece| Some(self.strikes(us, self.kind_at(piece)?, piece, self.occupied())));
        let wards = protected.fold(Bitboard::EMPTY, |all, squares| all | squares) & self.quarry();
        wards
            .into_iter()
            .filter(|&ward| self.attackers_of(ward, !us, self.occupied()).intersects(!self.shields(!us)))
            .collect()
    }

    /// The pieces that some enemies could take with a discovered check, which the king could not answer by taking back.
    fn forked_by_discovery(&self, enemies: Bitboard<F>) -> Bitboard<F> {
        let us = self.turn;
        let Some(king) = self.royal_king(us) else { return Bitboard::EMPTY };
        let guarded = self.strikes(us, Kind::KING, king, self.occupied());

        let mut forked = Bitboard::EMPTY;
        for enemy in enemies {
            let Some(kind) = self.kind_at(enemy) else { continue };
            let others = self.occupied().without(enemy).without(king);
            let is_lost = |&victim: &Square<F>| {
                !guarded.contains(victim) || self.attackers_of(victim, !us, others).without(enemy).any()
            };
            forked |=
                (self.strikes(!us, kind, enemy, self.occupied()) & self.side(us)).into_iter().filter(is_lost).collect();
        }
        forked
    }
}

/// What a repetition that began so many plies ago means, if a side that may not has chased one piece throughout.
pub(crate) fn perpetual_chase(game: &Game, plies: usize) -> Option<Outcome> {
    with_board!(game.position(), |board| chase_on(board.fairy()?, game, plies))
}

fn chase_on<F: Fairy>(last: &Board<F>, game: &Game, plies: usize) -> Option<Outcome> {
    if !last.rules().endings.perpetual_chase_loses {
        return None;
    }

    // Each side's pieces that have been chased at every turn, followed as they flee.
    let mut hunted = [Bitboard::<F>::FULL; 2];
    for (position, m) in game.steps().skip(game.moves().len().saturating_sub(plies + 1)) {
        let before = position.board_in::<F>()?;
        let fleeing = &mut hunted[before.turn as usize];
        if fleeing.contains(m.origin()) {
            *fleeing = fleeing.without(m.origin()).with(m.target());
        }
        hunted[!before.turn as usize] &= before.after(m).chased(before, m);
    }

    last.blame(hunted[!last.turn as usize].any(), hunted[last.turn as usize].any())
}
