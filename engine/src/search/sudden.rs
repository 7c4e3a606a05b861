//! Moves that win at once, which a node can see without searching them.

use assay_rules::board::{Board, Geometry};
use assay_rules::{Move, MoveList, Outcome, Stage};

/// Whether a move is legal, and wins by a rule of the variant.
fn wins<G: Geometry>(position: &Board<G>, m: Move) -> bool {
    let mut child = *position;
    child.make(m) && child.variant_ending().is_some_and(|ending| ending.0 == Outcome::Win(position.turn()))
}

/// Whether the side to move can win at once by a direct check.
pub(super) fn has_last_check<G: Geometry>(position: &Board<G>) -> bool {
    let us = position.turn();
    if position.variant().checks_to_win() != Some(position.checks_given(us) + 1) {
        return false;
    }

    let Some(king) = position.king(!us) else { return false };
    let mut checking = G::PerKind::default();
    position.attacking_squares_by_kind(us, king, &mut checking);
    let mut moves = MoveList::new();
    position.candidates(Stage::All, &mut moves);

    moves.iter().any(|&m| checking.as_ref()[position.mover(m).index()].contains(m.target()) && wins(position, m))
}

/// Whether the side to move can win at once by taking a vital piece, in a game that is not over.
#[inline(never)]
pub(super) fn has_last_capture<G: Geometry>(position: &Board<G>) -> bool {
    let us = position.turn();
    let vital = position.vital_pieces(!us);
    let is_attacked = |square| position.attackers_by(square, us, position.occupied()).any();
    if !vital.into_iter().any(is_attacked) || position.variant_ending().is_some() {
        return false;
    }

    let mut moves = MoveList::new();
    position.candidates(Stage::Noisy, &mut moves);
    moves.iter().any(|&m| vital.contains(m.target()) && wins(position, m))
}
