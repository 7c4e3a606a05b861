//! What the rows are worth that a side has begun, where pieces in a row win.

use assay_rules::board::{Board, Geometry};

use super::MAX_EVAL;

/// Centipawns for each open row that lacks at most one, two and three pieces.
const WORTH: [usize; 3] = [80, 28, 8];

/// An evaluation for the side to move, with both sides' rows.
#[inline(never)]
pub(crate) fn with_rows<G: Geometry>(position: &Board<G>, eval: i32) -> i32 {
    let Some(board) = position.fairy() else { return eval };
    let worth =
        |color| board.open_rows(color).iter().zip(WORTH).map(|(rows, worth)| rows * worth).sum::<usize>() as i32;
    (eval + worth(board.turn()) - worth(!board.turn())).clamp(-MAX_EVAL, MAX_EVAL)
}
