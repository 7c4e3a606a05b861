//! The candidates that fairy rules add to the move generator, and those that they take away.

use super::Gates;
use crate::board::{Bitboard, Board, Fairy, Kind, Square};
use crate::{Move, MoveList, Stage};

/// The two upper bits of a compressed move. Below them are its origin, or the kind that is dropped, and its target.
const PLAIN: u16 = 0;
const DROP: u16 = 1;
const OTHER: u16 = 2;

impl<F: Fairy> Board<F> {
    /// Adds the moves of all pieces but the orthodox pawns from a square of `from` to one of `to`. The king and the others
    /// each have their targets, which include the empty ones at any stage.
    #[inline]
    pub(crate) fn piece_moves(
        &self,
        stage: Stage,
        from: Bitboard<F>,
        to: Bitboard<F>,
        targets: [Bitboard<F>; 2],
        moves: &mut MoveList,
    ) {
        let us = self.turn;
        let occupied = self.occupied();
        let wanted = if stage == Stage::Noisy { self.side(!us) } else { Bitboard::FULL };
        let has_rights = self.en_passant.any() || self.extra.gates.any();

        for square in self.side(us) & from & !self.by_kind(Kind::PAWN) {
            let Some(kind) = self.kind_at(square) else { continue };
            let powers = self.powers(kind);
            let targets = targets[usize::from(kind == Kind::KING)];
            let strikes = self.reach(&powers.strikes[us as usize], square, occupied);
            if has_rights || !powers.is_uniform || powers.special_targets[us as usize].on::<F>().any() {
                self.special_moves(stage, kind, square, strikes, [targets, to], moves);
            } else {
                for to in strikes & targets & wanted {
                    moves.push(Move::normal(square, to));
                }
            }
        }

        if let Some(Gates::Cambodian(met)) = self.rules().gates
            && stage != Stage::Noisy
        {
            self.first_leaps(met, from, targets[0] & !occupied, moves);
        }
        if self.rules().endings.by_passing && stage != Stage::Noisy {
            self.add_pass(from & to, moves);
        }
    }

    /// Adds the moves of a piece that may do more than go where it strikes. Only a capture en passant need not go to one
    /// of `targets`, if it goes to one of `to`.
    fn special_moves(
        &self,
        stage: Stage,
        kind: Kind,
        from: Square<F>,
        strikes: Bitboard<F>,
        [targets, to]: [Bitboard<F>; 2],
        moves: &mut MoveList,
    ) {
        let us = self.turn;
        let rules = self.rules();
        let opens_gate = rules.gates == Some(Gates::Seirawan) && self.extra.gates.contains(from);
        let special = if opens_gate { Bitboard::FULL } else { self.powers(kind).special_targets[us as usize].on() };

        let mut reach = strikes & self.side(!us);
        if stage != Stage::Noisy {
            reach |= self.steps(us, kind, from, strikes);
        } else if rules.pawns.promoting[us as usize].contains(kind) {
            reach |= self.steps(us, kind, from, strikes) & special;
        }

        for to in reach & targets & !special {
            moves.push(Move::normal(from, to));
        }
        for to in reach & targets & special {
            self.add_arrival(stage, kind, from, to, moves);
        }

        if stage != Stage::Quiet && rules.pawns.en_passant[us as usize].contains(kind) {
            let passed = strikes & self.en_passant & to & !self.occupied() & !self.steps(us, kind, from, strikes);
            for to in passed {
                self.add_with_gates(Move::en_passant(from, to), moves);
            }
        }
    }

    /// Whether a side has room for one more piece of a kind.
    fn may_gain(&self, kind: Kind) -> bool {
        self.powers(kind).limit.is_none_or(|limit| self.pieces(self.turn, kind).count() < limit.into())
    }

    /// Adds each way in which a piece can make one move: as it is, promoted, or turned over.
    pub(crate) fn add_arrival(&self, stage: Stage, kind: Kind, from: Square<F>, to: Square<F>, moves: &mut MoveList) {
        let us = self.turn as usize;
        let rules = self.rules();
        let zone = self.variant.promotion_zone[us].on();
        let is_pawn = kind == Kind::PAWN;
        let promotes = zone.contains(to)
            && if is_pawn { !rules.pawns.promote_in_place } else { rules.pawns.promoting[us].contains(kind) };
        if promotes && stage != Stage::Quiet {
            for &choice in self.variant.promotions[us].iter().filter(|&&choice| self.may_gain(choice)) {
                moves.push(Move::promote(from, to, self.piece(choice)));
            }
        }

        let captures = self.kind_at(to).is_some();
        if stage == Stage::Noisy && !captures {
            return;
        }

        let is_in_zone = if is_pawn { promotes } else { zone.contains(from) || zone.contains(to) };
        let may_turn = is_in_zone && (captures || !rules.turning.needs_capture);
        let up = self.powers(kind).promotes_to.filter(|&form| may_turn && (is_pawn || self.may_gain(form)));
        let down = self.origin_at(from).filter(|_| may_turn && rules.turning.demotes && !is_pawn);
        if let Some(form) = up {
            moves.push(Move::turn_up(from, to, self.piece(form)));
        }

        if let Some(form) = down {
            moves.push(Move::turn_down(from, to, self.piece(form)));
        }

        let must_turn = rules.turning.is_mandatory && !is_pawn && up.or(down).is_some();
        let must_change = must_turn || (promotes && rules.pawns.must_promote);
        if !must_change && !self.powers(kind).stranded[us].on().contains(to) {
            self.add_with_gates(Move::normal(from, to), moves);
        }
    }

    /// Adds a move by itself, and with each piece that may enter behind it.
    fn add_with_gates(&self, m: Move, moves: &mut MoveList) {
        moves.push(m);
        if self.rules().gates != Some(Gates::Seirawan) {
            return;
        }

        let mut gates = Bitboard::from(m.origin());
        if m.is_castle() {
            let [king_to, rook_to] = self.castled_squares(m.origin(), m.target());
            gates = gates.with(m.target()).without(king_to).without(rook_to);
        }

        for kind in self.kinds().iter().filter(|&kind| self.pocket(self.turn, kind) > 0) {
            for gate in gates & self.extra.gates & self.drop_region(kind) {
                moves.push(m.gating(self.piece(kind), gate != m.origin()));
            }
        }
    }

    /// The leaps of a Cambodian king and met that have not moved.
    fn first_leaps(&self, met: Option<Kind>, from: Bitboard<F>, empty: Bitboard<F>, moves: &mut MoveList) {
        let forward = self.turn.fold_wb(1, -1);
        for square in self.extra.gates & self.side(self.turn) & from {
            let leaps: &[(i8, i8)] = match self.kind_at(square) {
                Some(Kind::KING) if !self.in_check() => &[(-2, 1), (2, 1)],
                kind if kind == met => &[(0, 2)],
                _ => &[],
            };

            let targets: Bitboard<F> =
                leaps.iter().filter_map(|&(across, up)| self.shape().step(square, across, up * forward)).collect();
            for to in targets & empty {
                moves.push(Move::normal(square, to));
            }
        }
    }

    /// Sittuyin's promotions: on the pawn's square or a step of the new piece away, and attacking nothing from there.
    #[inline]
    pub(crate) fn promotions_in_place(&self, stage: Stage, pawns: Bitboard<F>, moves: &mut MoveList) {
        let us = self.turn;
        if !self.rules().pawns.promote_in_place || stage == Stage::Quiet || self.must_capture {
            return;
        }

        let is_last = !self.pieces(us, Kind::PAWN).more_than_one();
        let ripe = if is_last { pawns } else { pawns & self.variant.promotion_zone[us as usize].on() };
        for from in ripe {
            let others = self.occupied().without(from);
            for &kind in self.variant.promotions[us as usize].iter().filter(|&&kind| self.may_gain(kind)) {
                for to in self.strikes(us, kind, from, others).with(from) & !others {
                    if self.strikes(us, kind, to, others).is_disjoint(self.side(!us)) {
                        moves.push(Move::promote(from, to, self.piece(kind)));
                    }
                }
            }
        }
    }

    /// Adds castling over a free path, unless a royal king would leave or cross an attacked square.
    pub(crate) fn add_castle(&self, king: Square<F>, rook: Square<F>, moves: &mut MoveList) {
        let us = self.turn;
        let [king_to, _] = self.castled_squares(king, rook);
        let others = self.occupied().without(king);
        let crossed = F::between(king, king_to).with(king);
        if self.extra.must_drop || crossed.into_iter().any(|square| self.bars_castling(king, square, others)) {
            return;
        }

        // Where the king could also walk there, castling is written as the king taking its rook.
        let kind = self.kind_at(king).unwrap_or(Kind::KING);
        let could_walk = self.steps(us, kind, king, self.strikes(us, kind, king, self.occupied())).contains(king_to);
        self.add_with_gates(Move::castle(king, rook, if could_walk { rook } else { king_to }), moves);
    }

    /// Where a kind of piece may come from the pocket, whatever stands there.
    fn drop_region(&self, kind: Kind) -> Bitboard<F> {
        let us = self.turn;
        let limits = &self.rules().drops;
        let mut region = self.powers(kind).region[us as usize].on()
            & limits.regions[usize::from(kind == Kind::PAWN)][us as usize].on();
        if let Some((_, most)) = limits.per_file.filter(|limit| limit.0 == kind) {
            let files = (0..self.shape().files).map(Bitboard::file);
            for file in files.filter(|&file| (file & self.pieces(us, kind)).count() >= most.into()) {
                region &= !file;
            }
        }

        if limits.rooks_on_first_rank && kind == Kind::ROOK {
            region &= Bitboard::rank(self.shape().relative_rank(us, 0));
        }

        if limits.stacked {
            region &= self.occupied().forward(crate::Color::White) | Bitboard::rank(0);
        }
        region
    }

    /// Adds the drops of a kind of piece on those of some free squares that its own rules allow.
    pub(crate) fn add_drops(&self, kind: Kind, squares: Bitboard<F>, moves: &mut MoveList) {
        let limits = &self.rules().drops;
        if self.holds_forced_drop() && !limits.forced.contains(kind) {
            return;
        }

        let squares = squares & self.drop_region(kind);
        let habitable = |kind: Kind| squares & !self.powers(kind).stranded[self.turn as usize].on();
        for to in habitable(kind) {
            moves.push(Move::drop(self.piece(kind), to));
        }
        if limits.promoted
            && let Some(form) = self.powers(kind).promotes_to
        {
            for to in habitable(form) {
                moves.push(Move::drop_promoted(self.piece(kind), to));
            }
        }
    }

    #[inline]
    pub(super) fn holds_forced_drop(&self) -> bool {
        self.rules().drops.forced.iter().any(|kind| self.pocket(self.turn, kind) > 0)
    }

    #[inline]
    pub(crate) fn compress_fairy(&self, m: Move) -> u16 {
        let from = m.origin::<F>();
        let to = m.target::<F>();
        let (class, middle) = match m.dropped_kind::<F>() {
            Some(kind) => (DROP, 2 * kind.index() + usize::from(m.drops_promoted())),
            None if m == Move::NONE || m == Move::normal(from, to) => (PLAIN, from.index()),
            // Of the several promotions or gates of one move, this tells only some apart. The first stands for the rest.
            None => (OTHER + (m.bits() >> 7 & 1), from.index()),
        };
        class << 14 | (middle as u16) << 7 | to.index() as u16
    }

    #[inline]
    pub(crate) fn expand_fairy(&self, bits: u16) -> Move {
        let from = Square::new(u32::from(bits >> 7 & 127));
        let to = Square::new(u32::from(bits & 127));
        match bits >> 14 {
            _ if bits == 0 => Move::NONE,
            PLAIN => Move::normal(from, to),
            _ => self.find_compressed(bits, from, to),
        }
    }

    fn find_compressed(&self, bits: u16, from: Square<F>, to: Square<F>) -> Move {
        let mut moves = MoveList::new();
        if bits >> 14 == DROP {
            self.drops(to.into(), &mut moves);
        } else {
            self.board_moves(Stage::All, from.into(), to.into(), &mut moves);
            self.castles(&mut moves);
        }
        moves.iter().copied().find(|&m| self.compress_fairy(m) == bits).unwrap_or(Move::NONE)
    }
}
