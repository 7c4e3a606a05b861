//! Move generation. A *candidate* obeys every rule but those about checks, which [`Position::make`] settles.
//!
//! Random openings pick a move by its place in the list, and stored runs draw their openings again to resume. So the
//! order of the moves is part of the run format, and may never change. `tests/sequences.rs` pins it.

use shakmaty::{Bitboard, CastlingSide, Role, Square};

use crate::{Move, MoveList, Position, attacks};

/// Which candidates to generate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Captures and promotions.
    Noisy,
    /// All the others.
    Quiet,
    /// Both.
    All,
}

impl Position {
    /// Adds the candidate moves of a stage to `moves`. It does not ask whether the game is over.
    #[inline]
    pub fn candidates(&self, stage: Stage, moves: &mut MoveList) {
        self.board_moves(stage, Bitboard::FULL, Bitboard::FULL, moves);
        if stage != Stage::Noisy {
            self.castles(moves);
            self.drops(Bitboard::FULL, moves);
        }
    }

    /// Whether any sixteen bits, such as a table's stored move, are a candidate here.
    pub fn is_candidate(&self, m: Move) -> bool {
        let mut moves = MoveList::new();
        if m.is_castle() {
            self.castles(&mut moves);
        } else if m.dropped().is_some() || self.is_drafting() {
            self.drops(m.to().into(), &mut moves);
        } else if self.side(self.turn).contains(m.from()) {
            self.board_moves(Stage::All, m.from().into(), m.to().into(), &mut moves);
        }
        moves.contains(&m)
    }

    /// The legal moves; none once a variant's own ending is reached.
    pub fn legal_moves(&self) -> MoveList {
        let mut moves = MoveList::new();
        if self.variant_ending().is_none() {
            self.candidates(Stage::All, &mut moves);
            moves.retain(|m| self.is_safe(*m));
        }
        moves
    }

    /// Whether any candidate is legal. This is far cheaper than listing them.
    #[inline]
    pub fn can_move(&self) -> bool {
        if !self.in_check() && !self.variant.checks_forbidden && !self.is_drafting() {
            // A pawn that stands on no line through its king cannot be pinned.
            let [diagonals, straights] = self.royal_king(self.turn).map_or([Bitboard::EMPTY; 2], attacks::open_lines);
            let free_pawns = self.men(self.turn, Role::Pawn) & !(diagonals | straights);
            let barred = self.occupied() | self.variant.promotion_zone[self.turn as usize];
            if (free_pawns.shift(self.turn.fold_wb(8, -8)) & !barred).any() {
                return true;
            }
        }

        self.has_safe_candidate()
    }

    fn has_safe_candidate(&self) -> bool {
        let mut moves = MoveList::new();
        // Out of check another man's move is the cheapest to try, and in check the king's is the likeliest.
        let kings = self.by_role(Role::King);
        let own = self.side(self.turn);
        let pieces = own & !kings & !self.by_role(Role::Pawn);
        let first = pieces.first().filter(|_| !self.in_check()).map_or(kings, Bitboard::from);
        self.board_moves(Stage::All, first, Bitboard::FULL, &mut moves);
        if moves.iter().any(|&m| self.is_safe(m)) {
            return true;
        }

        moves.clear();
        self.candidates(Stage::All, &mut moves);
        moves.iter().any(|&m| self.is_safe(m))
    }

    /// The number of move sequences of a length.
    pub fn perft(&self, depth: u32) -> u64 {
        if depth == 0 {
            return 1;
        }

        if self.variant_ending().is_some() {
            return 0;
        }

        let mut moves = MoveList::new();
        self.candidates(Stage::All, &mut moves);
        let count = |&m: &Move| {
            let mut next = *self;
            if !next.make(m) {
                0
            } else if depth == 1 {
                1
            } else {
                next.perft(depth - 1)
            }
        };

        moves.iter().map(count).sum()
    }

    /// Whether the side to move has a legal capture.
    pub(crate) fn can_capture(&self) -> bool {
        let us = self.turn;
        let occupied = self.occupied();
        let pawns = self.men(us, Role::Pawn);
        let them = self.side(!us);
        let [west, east] = pawn_captures(pawns, us.fold_wb(8, -8));
        let strikes =
            |from| self.piece_at(from).is_some_and(|man| attacks::attacks(from, man, occupied).intersects(them));
        let attacks_a_man = self.en_passant.is_some()
            || (west | east).intersects(them)
            || (self.side(us) & !pawns).into_iter().any(strikes);
        let all_are_legal = !self.variant.has_royal_kings() && !self.variant.promotions[us as usize].is_empty();
        attacks_a_man && (all_are_legal || self.has_safe_capture())
    }

    fn has_safe_capture(&self) -> bool {
        let mut moves = MoveList::new();
        self.board_moves(Stage::Noisy, Bitboard::FULL, Bitboard::FULL, &mut moves);
        moves.iter().any(|&m| self.victim(m).is_some() && self.is_safe(m))
    }

    /// The squares on which a man other than the king answers the check; all squares if there is none.
    #[inline]
    pub(crate) fn evasion_squares(&self) -> Bitboard {
        if !self.in_check() {
            return Bitboard::FULL;
        }
        match (self.checkers.single_square(), self.royal_king(self.turn)) {
            (Some(checker), Some(king)) => attacks::between(king, checker).with(checker),
            _ => Bitboard::EMPTY,
        }
    }

    /// Adds the moves from a square of `from` to one of `to`, without castling.
    #[inline]
    pub(crate) fn board_moves(&self, stage: Stage, from: Bitboard, to: Bitboard, moves: &mut MoveList) {
        if self.is_drafting() {
            return;
        }

        let us = self.turn;
        let occupied = self.occupied();
        let empty = if self.must_capture { Bitboard::EMPTY } else { !occupied & to };
        let enemies = if stage == Stage::Quiet { Bitboard::EMPTY } else { self.side(!us) & to };
        let steps = if stage == Stage::Noisy { Bitboard::EMPTY } else { empty };
        let evasions = self.evasion_squares();

        // An explosion can lift a check from afar, and would take a capturing king with it.
        let (victims, kings_victims) = match self.variant.explosions {
            true => (enemies, if self.variant.royal[us as usize] { Bitboard::EMPTY } else { enemies }),
            false => (enemies & evasions, enemies),
        };

        let pawns = self.men(us, Role::Pawn) & from;
        if pawns.any() {
            self.pawn_moves(stage, pawns, victims, empty & evasions, moves);
            if let Some(square) = self.en_passant.filter(|&square| stage != Stage::Quiet && to.contains(square)) {
                (self.pawns_attacking(square, us) & from).for_each(|pawn| moves.push(Move::en_passant(pawn, square)));
            }
        }

        let targets = victims | (steps & evasions);
        let mut add = |from: Square, reach: Bitboard| reach.for_each(|to| moves.push(Move::normal(from, to)));
        let own = |role| self.men(us, role) & from;
        own(Role::Knight).for_each(|man| add(man, attacks::knight_attacks(man) & targets));
        (own(Role::Bishop) | own(Role::Queen))
            .for_each(|man| add(man, attacks::bishop_attacks(man, occupied) & targets));
        (own(Role::Rook) | own(Role::Queen)).for_each(|man| add(man, attacks::rook_attacks(man, occupied) & targets));
        own(Role::King).for_each(|man| add(man, attacks::king_attacks(man) & (kings_victims | steps)));
    }

    #[inline]
    fn pawn_moves(&self, stage: Stage, pawns: Bitboard, victims: Bitboard, empty: Bitboard, moves: &mut MoveList) {
        let us = self.turn;
        let forward = self.turn.fold_wb(8, -8);
        let zone = self.variant.promotion_zone[us as usize];
        let pushes = pawns.shift(forward) & !self.occupied();
        let leaps = ((pawns & self.variant.double_steps[us as usize]).shift(forward) & !self.occupied()).shift(forward);
        let mut targets = empty;
        if stage == Stage::Quiet {
            targets &= !zone;
        } else {
            let [west, east] = pawn_captures(pawns, forward);
            self.pawn_arrivals(west & victims, forward - 1, moves);
            self.pawn_arrivals(east & victims, forward + 1, moves);
            targets &= if stage == Stage::Noisy { zone } else { Bitboard::FULL };
        }

        self.pawn_arrivals(pushes & targets, forward, moves);
        self.pawn_arrivals(leaps & targets, 2 * forward, moves);
    }

    /// Adds the moves of pawns that go `offset` squares to the targets.
    #[inline(always)]
    fn pawn_arrivals(&self, targets: Bitboard, offset: i32, moves: &mut MoveList) {
        let us = self.turn as usize;
        let origin = |to: Square| Square::new((to as i32 - offset) as u32 & 63);
        for to in targets & !self.variant.promotion_zone[us] {
            moves.push(Move::normal(origin(to), to));
        }
        for to in targets & self.variant.promotion_zone[us] {
            moves.extend(self.variant.promotions[us].iter().map(|&role| Move::promote(origin(to), to, role)));
        }
    }

    #[inline]
    pub(crate) fn castles(&self, moves: &mut MoveList) {
        let us = self.turn;
        let rooks = self.castling & us.backrank();
        if rooks.is_empty() || self.in_check() || self.must_capture {
            return;
        }

        let Some(king) = self.castling_king(us) else { return };
        let others = self.occupied().without(king);
        for rook in rooks {
            let side = CastlingSide::from_king_side(king < rook);
            let king_to = side.king_to(us);
            let rook_to = side.rook_to(us);
            let crossed = attacks::between(king, king_to);
            let path = crossed.with(king_to) | attacks::between(rook, rook_to).with(rook_to);
            let is_safe = |square| !self.variant.royal[us as usize] || self.checkers_of(square, !us, others).is_empty();
            if path.is_disjoint(others.without(rook)) && crossed.into_iter().all(is_safe) {
                moves.push(Move::castle(king, rook));
            }
        }
    }

    #[inline]
    pub(crate) fn drops(&self, to: Bitboard, moves: &mut MoveList) {
        if self.is_drafting() {
            return self.draft_moves(to, moves);
        }

        let Some(drops) = self.variant.drops.as_ref().filter(|_| !self.must_capture) else { return };
        let empty = to & !self.occupied() & self.evasion_squares();
        for role in Role::ALL.into_iter().filter(|&role| self.pocket(self.turn, role) > 0) {
            let squares =
                empty & if role == Role::Pawn { drops.pawn_squares } else { drops.squares }[self.turn as usize];
            squares.for_each(|square| moves.push(Move::drop(role, square)));
        }
    }

    /// The squares that a side's pawns attack towards the a-file, and towards the h-file.
    #[inline]
    pub fn pawn_attacks(&self, color: shakmaty::Color) -> [Bitboard; 2] {
        pawn_captures(self.men(color, Role::Pawn), color.fold_wb(8, -8))
    }
}

#[inline]
fn pawn_captures(pawns: Bitboard, forward: i32) -> [Bitboard; 2] {
    [pawns.without(shakmaty::File::A).shift(forward - 1), pawns.without(shakmaty::File::H).shift(forward + 1)]
}
