//! What fairy rules add to the making of a move.

use super::Gates;
use crate::board::{Bitboard, Board, Fairy, Kind, Square};
use crate::{Color, Move, MoveList, zobrist};

/// What has to be remembered of the position before a move.
pub(crate) struct Memo<F: Fairy> {
    pub(super) mover: Kind,
    pub(super) victim: Option<Kind>,
    /// The pseudo-royal pieces of the side that moves, and of the other.
    pub(super) royals: [Bitboard<F>; 2],
    pub(super) walls: Bitboard<F>,
}

impl<F: Fairy> Board<F> {
    #[inline(always)]
    pub(crate) fn memo(&self, m: Move) -> Memo<F> {
        let royals = match !self.rules().royalty.has_pseudo() {
            true => [Bitboard::EMPTY; 2],
            false => [self.turn, !self.turn].map(|color| self.pseudo_royals(color)),
        };
        Memo { mover: self.mover(m), victim: self.victim(m), royals, walls: self.extra.walls }
    }

    /// Whether a candidate obeys the rules that can be asked before it is made.
    pub(crate) fn allows(&self, m: Move) -> bool {
        let rules = self.rules();
        let mover = self.mover(m);
        let flees =
            rules.royalty.makpong && self.in_check() && mover == Kind::KING && self.checkers != m.target().into();
        let breaks_truce = rules.captures.truce.contains(mover) && self.victim(m) == Some(mover);
        let spoils_bishops =
            rules.drops.opposite_bishops && m.is_drop() && !self.leaves_opposite_bishops(mover, m.target());
        m == Move::PASS || !(flees || breaks_truce || spoils_bishops)
    }

    /// Whether a side's bishops can still be shared evenly between the colours after a drop.
    fn leaves_opposite_bishops(&self, dropped: Kind, to: Square<F>) -> bool {
        let us = self.turn;
        let colour = |square: Square<F>| (square.file() + square.rank()) % 2;
        let count_on =
            |squares: Bitboard<F>, wanted: u8| squares.into_iter().filter(|&square| colour(square) == wanted).count();
        let placed = self.pieces(us, Kind::BISHOP);
        let all = placed.count() + usize::from(self.pocket(us, Kind::BISHOP));
        if dropped == Kind::BISHOP {
            return count_on(placed, colour(to)) < all.div_ceil(2);
        }

        let region = self.rules().drops.regions[0][us as usize].on();
        let possible = placed | (region & !self.occupied()).without(to);
        count_on(possible, 0).min(count_on(possible, 1)) >= all / 2
    }

    /// Where the piece stands that the side to move would take en passant: on a marked square, or else behind the target.
    pub(crate) fn en_passant_victim(&self, to: Square<F>) -> Option<Square<F>> {
        let us = self.turn;
        let marked = self.en_passant & self.all_pieces();
        let behind = Bitboard::from(to).fill(!us) & self.side(!us);
        let victim = match marked.any() {
            true => us.fold_wb(marked.first(), marked.highest()),
            false => us.fold_wb(behind.highest(), behind.first()),
        };
        victim.filter(|&square| self.side(!us).contains(square) && self.royal_king(!us) != Some(square))
    }

    /// Forgets the en passant squares that have nothing to capture.
    pub(super) fn tidy_en_passant(&mut self) {
        let idle = (self.en_passant & !self.occupied()).into_iter().filter(|&to| self.en_passant_victim(to).is_none());
        self.en_passant &= !idle.collect::<Bitboard<F>>();
    }

    /// Whether a side has a piece that might capture a pawn which has passed a square.
    pub(super) fn guards(&self, color: Color, passed: Square<F>) -> bool {
        !self.rules().pawns.en_passant[color as usize].is_empty() || self.pawns_attacking(passed, color).any()
    }

    /// Notes whether the move of a piece was progress, and gives the squares on which it can be captured en passant.
    #[inline(always)]
    pub(crate) fn note_progress(&mut self, m: Move, kind: Kind) -> Bitboard<F> {
        let us = self.turn;
        let from = m.origin::<F>();
        let to = m.target::<F>();
        let powers = self.powers(kind);
        let is_final = self.rules().pawns.irreversible[us as usize].contains(kind)
            && (kind == Kind::PAWN || !powers.open_steps(self.shape(), us, to, false).contains(from));
        if is_final || m.is_promotion() || (m.turns_up() && !self.rules().turning.demotes) {
            self.halfmoves = 0;
        }

        let region = self.variant.en_passant[!us as usize].on();
        if m.becomes::<F>().is_some() {
            Bitboard::EMPTY
        } else if kind == Kind::PAWN && from.index().abs_diff(to.index()) >= 2 * usize::from(F::WIDTH) {
            (F::between(from, to) & region).into_iter().filter(|&passed| self.guards(!us, passed)).collect()
        } else if powers.first_steps.is_some() {
            let [usual, first] = [false, true].map(|is_initial| powers.open_steps(self.shape(), us, from, is_initial));
            // The piece's own square is marked too, to say who would be captured.
            let passed = F::between(from, to) & !self.occupied() & region;
            let is_exposed = (first & !usual).contains(to) && (passed.any() || region.contains(to));
            if is_exposed { passed.with(to) } else { Bitboard::EMPTY }
        } else {
            Bitboard::EMPTY
        }
    }

    /// Moves along the record of what a promoted piece was.
    #[inline(always)]
    pub(crate) fn carry_origin(&mut self, m: Move, mover: Kind) {
        let origin = self.forget_origin(m.origin());
        let kept = if m.becomes::<F>().is_some() { m.turns_up().then_some(mover) } else { origin };
        self.set_origin(m.target(), kept);
    }

    #[inline(always)]
    pub(super) fn set_origin(&mut self, square: Square<F>, origin: Option<Kind>) {
        if let Some(kind) = origin {
            self.extra.origins.as_mut()[square.index()] = origin;
            self.hash ^= zobrist::PROMOTED[square.index()].rotate_left(kind.number());
        }
    }

    #[inline(always)]
    pub(crate) fn forget_origin(&mut self, square: Square<F>) -> Option<Kind> {
        let kind = self.extra.origins.as_mut()[square.index()].take()?;
        self.hash ^= zobrist::PROMOTED[square.index()].rotate_left(kind.number());
        Some(kind)
    }

    /// The pieces that turn into walls after a capture by this kind.
    #[inline(always)]
    pub(crate) fn petrified_by(&self, captor: Kind, to: Square<F>) -> Bitboard<F> {
        let rules = &self.rules().captures;
        let around =
            if rules.blast_petrifies && self.variant.explosions { self.blast(to).without(to) } else { Bitboard::EMPTY };
        if rules.petrified.contains(captor) { around.with(to) } else { around }
    }

    #[inline(always)]
    pub(crate) fn build_walls(&mut self, squares: Bitboard<F>) {
        self.extra.walls |= squares;
        for square in squares {
            self.hash ^= zobrist::WALL[square.index()];
        }
    }

    /// Finishes a move once the turn has passed, and says whether it left the mover's royal pieces safe.
    #[inline(always)]
    pub(crate) fn conclude(&mut self, m: Move, memo: &Memo<F>) -> bool {
        let rules = self.rules();
        self.extra.follows_drop = m.is_drop();
        if rules.endings.by_passing && !self.note_passing(m) {
            return false;
        } else if m == Move::PASS {
            return true;
        } else if !rules.is_plain && !self.royals_survive(m, memo) {
            return false;
        }

        if self.en_passant.any() {
            self.tidy_en_passant();
        }

        if self.extra.gates.any() && !m.is_stay() {
            self.use_gates(m, memo.mover);
        }

        if m.is_drop() {
            self.note_drop(m);
        } else if m.is_castle() && rules.castling.is_opposite {
            self.close_wing(m);
        }

        if let Some(counting) = rules.endings.counting {
            self.count_on(counting, m, memo.victim);
        }
        true
    }

    fn use_gates(&mut self, m: Move, mover: Kind) {
        let us = !self.turn;
        self.extra.gates = (self.extra.gates & self.all_pieces()).without(m.origin()).without(m.target());
        if let Some((kind, gate)) = m.gate() {
            self.take_from_pocket(us, kind);
            self.put(us, kind, gate);
        }

        let closed = match self.rules().gates {
            Some(Gates::Seirawan) if !self.may_gate(us) => self.side(us),
            // A Cambodian king loses its leap once a rook has aimed at it.
            Some(Gates::Cambodian(_)) if mover == Kind::ROOK => {
                F::open_lines(m.target())[1] & self.pieces(!us, Kind::KING)
            }
            _ => Bitboard::EMPTY,
        };
        self.extra.gates &= !closed;
    }

    /// Whether a side has pieces to let in at its gates, or can come by some.
    pub(super) fn may_gate(&self, color: Color) -> bool {
        self.pocket_size(color) > 0 || self.variant.captures_go_to_hand()
    }

    fn note_drop(&mut self, m: Move) {
        let us = !self.turn;
        if m.drops_promoted() {
            self.set_origin(m.target(), m.dropped_kind::<F>());
        }

        let castling = &self.rules().castling;
        let rank = self.castling_rank(us);
        let king = Square::at(castling.king_file, rank);
        if castling.after_drops && castling.king.is_some_and(|kind| self.pieces(us, kind).contains(king)) {
            let corners = Bitboard::from(Square::at(0, rank)).with(Square::at(self.shape().files - 1, rank));
            let rooks = corners & self.by_kinds(castling.rooks[us as usize]) & self.side(us);
            self.allow_castling(us, king, if m.target() == king { rooks } else { rooks & m.target().into() });
        }
    }

    /// Takes from the side to move its right to castle on the wing that the other has just chosen.
    fn close_wing(&mut self, m: Move) {
        let Some(king) = self.castling_king(self.turn) else { return };
        let rooks = (self.castling & self.side(self.turn)).into_iter();
        self.lose_castling(rooks.filter(|rook| (king.index() < rook.index()) == m.is_kingside()).collect());
    }

    #[inline(always)]
    pub(crate) fn note_must_drop(&mut self) -> bool {
        self.extra.must_drop = self.holds_forced_drop() && self.can_drop();
        self.extra.must_drop
    }

    fn can_drop(&self) -> bool {
        let mut drops = MoveList::new();
        self.drops(Bitboard::FULL, &mut drops);
        drops.iter().any(|&m| self.is_safe(m))
    }
}
