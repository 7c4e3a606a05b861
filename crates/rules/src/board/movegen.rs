//! Move generation. A *candidate* obeys every rule but those about checks, which [`Board::make`] settles.
//!
//! Random openings pick a move by its place in the list, and stored runs draw their openings again to resume. So the
//! order of the moves is part of the run format, and may never change. `tests/sequences.rs` pins it.

use super::{Bitboard, Board, Geometry, Kind, Square, knight_attacks};
use crate::{Move, MoveList};

/// Which candidates to generate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Captures and the promotions of pawns.
    Noisy,
    /// All the others.
    Quiet,
    /// Both.
    All,
}

impl<G: Geometry> Board<G> {
    /// Adds the candidate moves of a stage to `moves`. It does not ask whether the game is over.
    #[inline]
    pub fn candidates(&self, stage: Stage, moves: &mut MoveList) {
        self.board_moves(stage, Bitboard::FULL, Bitboard::FULL, moves);
        if stage != Stage::Noisy {
            self.castles(moves);
            self.drops(Bitboard::FULL, moves);
        }
    }

    /// Whether any bits, such as a table's stored move, are a candidate here.
    pub fn is_candidate(&self, m: Move) -> bool {
        let mut moves = MoveList::new();
        if m.is_castle() {
            self.castles(&mut moves);
        } else if m.is_drop() || self.is_drafting() {
            self.drops(m.target().into(), &mut moves);
        } else if self.side(self.turn).contains(m.origin()) {
            self.board_moves(Stage::All, m.origin().into(), m.target().into(), &mut moves);
        }
        moves.contains(&m)
    }

    /// A move in the sixteen bits that a table has for it.
    #[inline(always)]
    pub fn compress(&self, m: Move) -> u16 {
        self.fairy().map_or(m.bits(), |board| board.compress_fairy(m))
    }

    /// The move that was compressed in this position. Bits from another position give any move, or none.
    #[inline(always)]
    pub fn expand(&self, bits: u16) -> Move {
        self.fairy().map_or(Move::from_bits(bits), |board| board.expand_fairy(bits))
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

    /// Whether the side to move has to capture, and has just one way to.
    #[inline]
    pub fn has_one_forced_capture(&self) -> bool {
        if !self.must_capture {
            return false;
        }

        let mut moves = MoveList::new();
        self.candidates(Stage::All, &mut moves);
        let are_all_safe = !self.variant.has_royal_kings() && self.has_plain_rules();
        let legal = if are_all_safe { moves.len() } else { moves.iter().filter(|&&m| self.is_safe(m)).count() };
        legal == 1
    }

    /// Whether only a line through a side's own king can make a candidate illegal, checks aside.
    #[inline(always)]
    pub(crate) fn has_plain_rules(&self) -> bool {
        self.fairy().is_none_or(|board| board.rules().is_plain)
    }

    /// Whether any candidate is legal. This is far cheaper than listing them.
    #[inline]
    pub fn can_move(&self) -> bool {
        if !self.in_check() && !self.variant.checks_forbidden && !self.is_drafting() && self.has_plain_rules() {
            // A pawn that stands on no line through its king cannot be pinned.
            let [diagonals, straights] = self.royal_king(self.turn).map_or([Bitboard::EMPTY; 2], G::open_lines);
            let free_pawns = self.pieces(self.turn, Kind::PAWN) & !(diagonals | straights);
            let barred = self.occupied() | self.variant.promotion_zone[self.turn as usize].on();
            if (free_pawns.forward(self.turn) & !barred).any() {
                return true;
            }
        }

        self.has_safe_candidate()
    }

    fn has_safe_candidate(&self) -> bool {
        let mut moves = MoveList::new();
        // Out of check another piece's move is the cheapest to try, and in check the king's is the likeliest.
        let kings = self.by_kind(Kind::KING);
        let pieces = self.side(self.turn) & !kings & !self.by_kind(Kind::PAWN);
        let first = if self.in_check() { None } else { pieces.first() };
        self.board_moves(Stage::All, first.map_or(kings, Bitboard::from), Bitboard::FULL, &mut moves);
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
        let them = self.side(!us);
        let [west, east] = self.pawn_attacks(us);
        let strikes =
            |from| self.kind_at(from).is_some_and(|kind| self.strikes(us, kind, from, occupied).intersects(them));
        let attacks_a_piece = self.en_passant.any()
            || (west | east).intersects(them)
            || (self.side(us) & !self.by_kind(Kind::PAWN)).into_iter().any(strikes);
        let all_are_legal =
            !G::IS_FAIRY && !self.variant.has_royal_kings() && !self.variant.promotions[us as usize].is_empty();
        attacks_a_piece && (all_are_legal || self.has_safe_capture())
    }

    fn has_safe_capture(&self) -> bool {
        let mut moves = MoveList::new();
        self.board_moves(Stage::Noisy, Bitboard::FULL, Bitboard::FULL, &mut moves);
        moves.iter().any(|&m| self.victim(m).is_some() && self.is_safe(m))
    }

    /// The squares on which a piece other than the king may answer the check; all squares if there is none.
    #[inline]
    pub(crate) fn evasion_squares(&self) -> Bitboard<G> {
        if !self.in_check() || !self.has_plain_rules() {
            return Bitboard::FULL;
        }
        match (self.checkers.single_square(), self.royal_king(self.turn)) {
            (Some(checker), Some(king)) => G::between(king, checker).with(checker),
            _ => Bitboard::EMPTY,
        }
    }

    /// Adds the moves from a square of `from` to one of `to`, without castling.
    #[inline]
    pub(crate) fn board_moves(&self, stage: Stage, from: Bitboard<G>, to: Bitboard<G>, moves: &mut MoveList) {
        if self.is_drafting() || self.fairy().is_some_and(|board| board.extra.must_drop) {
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

        let pawns = self.pieces(us, Kind::PAWN) & from;
        if pawns.any() {
            self.pawn_moves(stage, pawns, victims, empty & evasions, moves);
            if stage != Stage::Quiet {
                self.en_passant_captures(pawns, to, moves);
            }
        }

        if let Some(board) = self.fairy() {
            let targets = [victims | (empty & evasions), kings_victims | empty].map(Bitboard::cast);
            return board.piece_moves(stage, from.cast(), to.cast(), targets, moves);
        }

        let targets = victims | (steps & evasions);
        let mut add = |from: Square<G>, reach: Bitboard<G>| reach.for_each(|to| moves.push(Move::normal(from, to)));
        let own = |kind| self.pieces(us, kind) & from;
        for piece in own(Kind::KNIGHT) {
            add(piece, knight_attacks(piece) & targets);
        }
        for piece in own(Kind::BISHOP) | own(Kind::QUEEN) {
            add(piece, G::bishop_attacks(piece, occupied) & targets);
        }
        for piece in own(Kind::ROOK) | own(Kind::QUEEN) {
            add(piece, G::rook_attacks(piece, occupied) & targets);
        }
        for piece in own(Kind::KING) {
            add(piece, G::king_attacks(piece) & (kings_victims | steps));
        }
    }

    #[inline(always)]
    fn en_passant_captures(&self, pawns: Bitboard<G>, to: Bitboard<G>, moves: &mut MoveList) {
        for square in self.en_passant & to & !self.occupied() {
            for pawn in self.pawns_attacking(square, self.turn) & pawns {
                moves.push(Move::en_passant(pawn, square));
            }
        }
    }

    #[inline]
    fn pawn_moves(
        &self,
        stage: Stage,
        pawns: Bitboard<G>,
        victims: Bitboard<G>,
        empty: Bitboard<G>,
        moves: &mut MoveList,
    ) {
        let us = self.turn;
        let forward = us.fold_wb(1, -1) * i32::from(G::WIDTH);
        let region = self.fairy().map_or(Bitboard::FULL, |board| board.powers(Kind::PAWN).region[us as usize].on());
        let advance = |pawns: Bitboard<G>| pawns.forward(us) & !self.occupied() & region;

        // On the classic board a pawn that enters the zone must promote, which is noisy.
        let zone = self.variant.promotion_zone[us as usize].on();
        let targets = match stage {
            Stage::Noisy => empty & zone,
            Stage::Quiet if !G::IS_FAIRY => empty & !zone,
            _ => empty,
        };

        if stage != Stage::Quiet {
            let ahead = pawns.forward(us);
            self.pawn_arrivals(stage, ahead.west() & victims & region, forward - 1, moves);
            self.pawn_arrivals(stage, ahead.east() & victims & region, forward + 1, moves);
        }

        let leaps = advance(pawns & self.variant.double_steps[us as usize].on()).forward(us) & region;
        self.pawn_arrivals(stage, advance(pawns) & targets, forward, moves);
        self.pawn_arrivals(stage, leaps & targets, 2 * forward, moves);

        if let Some(board) = self.fairy() {
            let sprinters = pawns & board.rules().pawns.triple_steps[us as usize].on();
            if sprinters.any() {
                self.pawn_arrivals(stage, advance(advance(advance(sprinters))) & targets, 3 * forward, moves);
            }
            board.promotions_in_place(stage, pawns.cast(), moves);
        }
    }

    /// Adds the moves of pawns that go `offset` squares to the targets.
    #[inline(always)]
    fn pawn_arrivals(&self, stage: Stage, targets: Bitboard<G>, offset: i32, moves: &mut MoveList) {
        if G::IS_FAIRY && targets.is_empty() {
            return;
        }

        let us = self.turn as usize;
        let special = match self.fairy() {
            Some(board) => board.powers(Kind::PAWN).special_targets[us].on(),
            None => self.variant.promotion_zone[us].on(),
        };

        for to in targets & !special {
            moves.push(Move::normal(to.offset(-offset), to));
        }

        for to in targets & special {
            let from = to.offset(-offset);
            match self.fairy() {
                Some(board) => board.add_arrival(stage, Kind::PAWN, from.cast(), to.cast(), moves),
                None => moves
                    .extend(self.variant.promotions[us].iter().map(|&kind| Move::promote(from, to, self.piece(kind)))),
            }
        }
    }

    #[inline]
    pub(crate) fn drops(&self, to: Bitboard<G>, moves: &mut MoveList) {
        if self.is_drafting() {
            return self.draft_moves(to, moves);
        }

        let Some(drops) = &self.variant.drops else { return };
        if self.must_capture {
            return;
        }

        let empty = to & !self.occupied() & self.evasion_squares();
        for kind in self.kinds().iter().filter(|&kind| self.pocket(self.turn, kind) > 0) {
            if let Some(board) = self.fairy() {
                board.add_drops(kind, empty.cast(), moves);
                continue;
            }

            let region = if kind == Kind::PAWN { drops.pawn_squares } else { drops.squares };
            for square in empty & region[self.turn as usize].on() {
                moves.push(Move::drop(self.piece(kind), square));
            }
        }
    }
}
