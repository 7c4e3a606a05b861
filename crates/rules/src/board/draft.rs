//! The placement phase of Setup Chess.

use shakmaty::{Color, Rank, Role};

use super::{Bitboard, Board, Classic, FenProblem, Geometry, Kind};
use crate::{Move, MoveList, zobrist};

/// What a piece costs in a draft.
pub fn price(role: Role) -> u8 {
    [1, 3, 3, 5, 9, 0][role as usize - 1]
}

/// The squares on which a side may put a kind of piece.
pub fn zone(color: Color, role: Role) -> shakmaty::Bitboard {
    let ranks = shakmaty::Bitboard::from(color.relative_rank(Rank::Second)).with(color.relative_rank(Rank::Third));
    if role == Role::Pawn { ranks } else { ranks.with(color.backrank()) }
}

fn zone_in<G: Geometry>(color: Color, role: Role) -> Bitboard<G> {
    Bitboard::<Classic>::from(zone(color, role)).cast()
}

impl<G: Geometry> Board<G> {
    /// Whether the sides are still placing their pieces.
    #[inline(always)]
    pub fn is_drafting(&self) -> bool {
        !G::IS_FAIRY && self.points.is_some()
    }

    /// What a side may still spend in the draft.
    pub fn points_left(&self, color: Color) -> u8 {
        self.points.map_or(0, |points| points[color as usize])
    }

    /// Where a side could place a kind of piece if it were its turn.
    pub fn placements(&self, color: Color, role: Role) -> Bitboard<G> {
        let empty = zone_in(color, role) & !self.occupied();
        match role {
            _ if !self.is_drafting() || price(role) > self.points_left(color) => Bitboard::EMPTY,
            Role::King if self.pieces(color, Kind::KING).any() => Bitboard::EMPTY,
            Role::King => {
                empty.into_iter().filter(|&to| self.checkers_of(to, !color, self.occupied()).is_empty()).collect()
            }
            _ if color == self.turn => empty & self.evasion_squares(),
            _ => empty,
        }
    }

    fn can_place(&self, color: Color) -> bool {
        // The dearer pieces go on the knight's squares.
        [Role::Knight, Role::Pawn, Role::King].into_iter().any(|role| self.placements(color, role).any())
    }

    /// Adds the legal placements on some squares, or the pass of a side that has none at all.
    #[cold]
    pub(crate) fn draft_moves(&self, to: Bitboard<G>, moves: &mut MoveList) {
        for role in Role::ALL {
            moves.extend(
                (self.placements(self.turn, role) & to)
                    .into_iter()
                    .map(|square| Move::drop(self.piece(Kind::of(role)), square)),
            );
        }
        if moves.is_empty() && self.must_pass() {
            moves.push(Move::PASS);
        }
    }

    pub(crate) fn must_pass(&self) -> bool {
        self.is_drafting() && !self.in_check() && !self.can_place(self.turn)
    }

    /// The side that has no king and no way left to place one.
    #[cold]
    pub(crate) fn locked_out(&self) -> Option<Color> {
        [self.turn, !self.turn]
            .into_iter()
            .find(|&color| self.pieces(color, Kind::KING).is_empty() && !self.can_place(color))
    }

    /// Makes a move of the draft, and says whether it was legal.
    #[cold]
    pub(crate) fn place(&mut self, m: Move) -> bool {
        let us = self.turn;
        match (m.placement(), self.points) {
            (Some((role, _)), Some(mut points)) if self.placements(us, role).contains(m.target()) => {
                self.put(us, Kind::of(role), m.target());
                points[us as usize] -= price(role);
                self.set_points(Some(points));
            }
            _ if m == Move::PASS && self.must_pass() => {}
            _ => return false,
        }

        self.pass_turn();
        self.note_checkers();
        self.end_draft_if_done();
        true
    }

    pub(crate) fn set_points(&mut self, points: Option<[u8; 2]>) {
        let key = |points: Option<[u8; 2]>| {
            points.map_or(0, |[black, white]| zobrist::check(Color::Black, black) ^ zobrist::check(Color::White, white))
        };
        self.hash ^= key(std::mem::replace(&mut self.points, points)) ^ key(points);
    }

    /// Starts the chess phase, at its own move 1, once both kings stand and neither side can place.
    pub(crate) fn end_draft_if_done(&mut self) {
        if Color::ALL.into_iter().all(|color| self.pieces(color, Kind::KING).any() && !self.can_place(color)) {
            self.set_points(None);
            self.halfmoves = 0;
            self.fullmoves = 1;
        }
    }

    /// What a side's pieces on the board have cost.
    pub(crate) fn points_spent(&self, color: Color) -> usize {
        Role::ALL.into_iter().map(|role| usize::from(price(role)) * self.pieces(color, Kind::of(role)).count()).sum()
    }

    /// Begins a draft in the middle, with `left` to spend or else whatever the pieces on the board leave.
    pub(crate) fn resume_draft(&mut self, left: Option<[u8; 2]>) -> Result<(), FenProblem> {
        let budget = usize::from(self.variant.draft_points);
        let mut points = [0; 2];
        for color in Color::ALL {
            let strays = Role::ALL
                .into_iter()
                .find_map(|role| (self.pieces(color, Kind::of(role)) & !zone_in(color, role)).first());
            let spent = self.points_spent(color);
            points[color as usize] = left.map_or(budget.saturating_sub(spent) as u8, |left| left[color as usize]);
            if let Some(square) = strays {
                return Err(FenProblem::OutsideZone(square.to_string(), color));
            } else if self.pieces(color, Kind::KING).more_than_one() {
                return Err(FenProblem::SeveralKings(color));
            } else if spent + usize::from(points[color as usize]) > budget {
                return Err(FenProblem::OverBudget(color, budget));
            }
        }

        self.set_points(Some(points));
        Ok(())
    }
}
