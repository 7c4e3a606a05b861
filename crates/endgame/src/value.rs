//! What a position is worth.

use assay_rules::{Color, Outcome};

/// The result for the side to move, with the plies to the end of the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Lost(u16),
    /// While a table is being solved, this is also what is not known yet.
    Drawn,
    Won(u16),
}

/// The code of an arrangement that is no legal position.
pub(crate) const ILLEGAL: u16 = 1;

impl Value {
    #[inline]
    pub(crate) fn of(outcome: Outcome, turn: Color) -> Value {
        match outcome {
            Outcome::Draw => Value::Drawn,
            Outcome::Win(winner) if winner == turn => Value::Won(0),
            Outcome::Win(_) => Value::Lost(0),
        }
    }

    #[inline]
    pub(crate) fn plies(self) -> Option<u16> {
        match self {
            Value::Lost(plies) | Value::Won(plies) => Some(plies),
            Value::Drawn => None,
        }
    }

    /// What a move to such a position is worth.
    #[inline]
    pub(crate) fn before(self) -> Value {
        match self {
            Value::Lost(plies) => Value::Won(plies + 1),
            Value::Drawn => Value::Drawn,
            Value::Won(plies) => Value::Lost(plies + 1),
        }
    }

    /// It is highest for the quickest win, and lowest for the quickest loss.
    #[inline]
    pub(crate) fn merit(self) -> i32 {
        match self {
            Value::Lost(plies) => i32::from(plies) - 100_000,
            Value::Drawn => 0,
            Value::Won(plies) => 100_000 - i32::from(plies),
        }
    }

    #[inline]
    pub(crate) fn code(self) -> u16 {
        match self {
            Value::Drawn => 0,
            Value::Lost(plies) => 2 + 2 * plies,
            Value::Won(plies) => 3 + 2 * plies,
        }
    }

    #[inline]
    pub(crate) fn from_code(code: u16) -> Value {
        match code {
            0 | ILLEGAL => Value::Drawn,
            _ if code.is_multiple_of(2) => Value::Lost(code / 2 - 1),
            _ => Value::Won(code / 2 - 1),
        }
    }
}
