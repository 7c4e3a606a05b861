//! What a piece is worth, and which orthodox piece it resembles, from its moves alone.

use shakmaty::Role;

use super::{Gait, ORTHODOX_PIECES, Stride, parse_betza};
use crate::variant::Shape;

/// The share of the squares that are empty in a middlegame.
const EMPTINESS: f64 = 0.7;
/// A stride's worth lies more in its captures than in its other moves.
const CAPTURE_SHARE: f64 = 2.0 / 3.0;
/// What going forward adds to a stride's worth, and going back takes from it.
const FORWARD_BONUS: f64 = 0.3;
/// A step to the next square is slow.
const STEP_WORTH: f64 = 0.85;
/// Moves work together: each adds this share to the worth of every other.
const SYNERGY: f64 = 0.018;
/// What a piece keeps that never leaves one colour.
const COLOURBOUND_WORTH: f64 = 0.92;

/// How many squares a stride reaches, on average over the board.
fn mobility(stride: &Stride, shape: Shape) -> f64 {
    let length = stride.across.unsigned_abs().max(stride.up.unsigned_abs());
    let fits = |times: u8| {
        let room = |size: u8, step: i8| (1.0 - f64::from(times) * f64::from(step.abs()) / f64::from(size)).max(0.0);
        room(shape.files, stride.across) * room(shape.ranks, stride.up)
    };

    let is_open = |times: u8| {
        let passed = i32::from(times) - 1;
        match stride.gait {
            Gait::Leap | Gait::Lame if passed > 0 => 0.0,
            Gait::Leap => {
                if length == 1 {
                    STEP_WORTH
                } else {
                    1.0
                }
            }
            Gait::Lame => EMPTINESS.powi(i32::from(length) - 1),
            Gait::Ride => EMPTINESS.powi(passed),
            Gait::Hop => f64::from(passed) * (1.0 - EMPTINESS) * EMPTINESS.powi(passed - 1),
            Gait::Grasshop => f64::from(passed.min(1)) * (1.0 - EMPTINESS) * EMPTINESS.powi(passed - 1),
        }
    };

    (1..=stride.range.min(shape.files.max(shape.ranks))).map(|times| fits(times) * is_open(times)).sum()
}

fn power(strides: &[Stride], shape: Shape) -> f64 {
    let worth = |stride: &Stride| {
        let uses = CAPTURE_SHARE * f64::from(stride.captures) + (1.0 - CAPTURE_SHARE) * f64::from(stride.moves);
        uses * (1.0 + FORWARD_BONUS * f64::from(stride.up.signum())) * mobility(stride, shape)
    };

    let moves: f64 = strides.iter().filter(|stride| !stride.is_initial).map(worth).sum();
    let is_colourbound = strides.iter().all(|stride| (stride.across + stride.up) % 2 == 0);
    moves * (1.0 + SYNERGY * moves) * if is_colourbound { COLOURBOUND_WORTH } else { 1.0 }
}

/// Centipawns, on the scale on which the four orthodox pieces together have their usual value on this board.
pub(crate) fn value_from_moves(strides: &[Stride], shape: Shape) -> i32 {
    const LEAST: i32 = 30;
    const MOST: i32 = 3000;

    let pieces = &ORTHODOX_PIECES[1..5];
    let usual_value: i32 = pieces.iter().map(|piece| piece.value).sum();
    let usual_power: f64 = pieces.iter().map(|piece| power(&parse_betza(piece.betza).unwrap_or_default(), shape)).sum();
    ((f64::from(usual_value) * power(strides, shape) / usual_power).round() as i32).clamp(LEAST, MOST)
}

/// The piece whose habits suit one that slides like this, along diagonals and along files or ranks.
pub(crate) fn likeness(slides: [bool; 2], value: i32) -> Role {
    const HEAVY: i32 = 650;
    match slides {
        _ if value >= HEAVY => Role::Queen,
        [_, true] => Role::Rook,
        [true, false] => Role::Bishop,
        [false, false] => Role::Knight,
    }
}
