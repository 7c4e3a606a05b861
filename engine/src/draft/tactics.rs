//! Winning and not losing in the draft itself: setup mates and lockouts.
//!
//! A king on the first two ranks can be checked along at most three lines, and a pawn shuts a line for good. So a side
//! that keeps a point for each line that is still open can never be mated.

use assay_rules::{Bitboard, Color, Move, Outcome, Position, Rank, Role, Square, attacks};

/// Each check shuts one of three lines, and the king may have to be placed first.
const MAX_CHECKS: u32 = 4;

fn king_of(position: &Position, color: Color) -> Option<Square> {
    position.classic()?.king(color).map(Into::into)
}

/// The lines on which the other side could yet check a king on this square.
pub(super) fn open_lines(position: &Position, color: Color, king: Square) -> impl Iterator<Item = Bitboard> {
    let occupied = position.classic().map_or(Bitboard::EMPTY, |board| board.occupied().into());
    let checks = [Role::Bishop, Role::Rook].into_iter().fold(Bitboard::EMPTY, |all, role| {
        all | (attacks::attacks(king, role.of(color), occupied) & position.placements(!color, role))
    });
    let steps = attacks::king_attacks(king).into_iter();
    steps
        .filter_map(move |step| checks.into_iter().find(|&check| attacks::between(king, check).contains(step)))
        .map(move |check| attacks::between(king, check))
}

fn is_secure(position: &Position, color: Color, king: Square) -> bool {
    let blocks = if king.rank() == color.relative_rank(Rank::Third) { 0 } else { position.points_left(color) };
    open_lines(position, color, king).count() <= blocks.into()
}

/// Whether a side has yet to place its king, and has no square for it that is out of all reach.
pub(super) fn is_homeless(position: &Position, color: Color) -> bool {
    let mut squares = position.placements(color, Role::King).into_iter();
    king_of(position, color).is_none() && squares.all(|king| open_lines(position, color, king).next().is_some())
}

/// Whether the side that has just moved can be sure of reaching the chess phase.
pub(super) fn is_safe(position: &Position) -> bool {
    let us = !position.turn();
    let is_lost = |position: &Position| position.variant_ending().is_some_and(|ending| ending.0 != Outcome::Win(us));
    let has_a_home = |next: Position| {
        !is_lost(&next) && next.placements(us, Role::King).into_iter().any(|king| is_secure(&next, us, king))
    };
    match king_of(position, us) {
        Some(king) => is_secure(position, us, king),
        None => !is_lost(position) && position.legal_moves().iter().all(|&m| has_a_home(position.after(m))),
    }
}

/// A placement that wins in the draft by force.
pub(super) fn winning_move(position: &Position) -> Option<Move> {
    (0..MAX_CHECKS).find_map(|checks| wins_within(position, checks))
}

fn wins_within(position: &Position, checks: u32) -> Option<Move> {
    let us = position.turn();
    let them = !position.turn();
    // A side with something else to place cannot be made to put its king in danger.
    let must_place_king = match king_of(position, them) {
        Some(king) if is_secure(position, them, king) => return None,
        Some(_) => false,
        None if position.placements(them, Role::Pawn).count() > 1 => return None,
        None => true,
    };

    let loses_to_all = |next: &Position| {
        let replies = next.legal_moves();
        replies
            .iter()
            .map(|&reply| next.after(reply))
            .all(|last| last.is_drafting() && wins_within(&last, checks - 1).is_some())
    };

    position.legal_moves().into_iter().find(|&m| {
        let next = position.after(m);
        (must_place_king || next.in_check())
            && match next.ending() {
                Some((outcome, _)) => outcome == Outcome::Win(us),
                None => checks > 0 && next.is_drafting() && loses_to_all(&next),
            }
    })
}
