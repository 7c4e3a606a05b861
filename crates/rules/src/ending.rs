//! The results of games, and the rules that end them.

use crate::Color;
use crate::variant::Value;

/// The result of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// This side won.
    Win(Color),
    /// Nobody did.
    Draw,
}

impl Outcome {
    /// The result as PGN writes it.
    pub fn as_str(self) -> &'static str {
        match self {
            Outcome::Win(Color::White) => "1-0",
            Outcome::Win(Color::Black) => "0-1",
            Outcome::Draw => "1/2-1/2",
        }
    }

    /// A side's score in half points: 0, 1 or 2.
    pub fn half_points(self, color: Color) -> u8 {
        match self {
            Outcome::Win(winner) => 2 * u8::from(winner == color),
            Outcome::Draw => 1,
        }
    }

    pub(crate) fn of(value: Value, color: Color) -> Outcome {
        match value {
            Value::Win => Outcome::Win(color),
            Value::Loss => Outcome::Win(!color),
            Value::Draw => Outcome::Draw,
        }
    }
}

/// The rule that ended a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Checkmate,
    Stalemate,
    Explosion,
    Extinction,
    Goal,
    Checks,
    InsufficientMaterial,
    Repetition,
    FiftyMoves,
    /// A repetition, where the rules ask for other than three.
    OtherRepetition,
    /// Moves without progress, where the rules ask for other than fifty.
    OtherMoveCount,
    /// A check in the draft that no placement blocks.
    SetupMate,
    /// No way left to place the king.
    Lockout,
    /// Too many moves without mate, by the counting rules of makruk and its kin.
    Counting,
    /// A repetition in which one side checked with every move.
    PerpetualCheck,
    /// A repetition in which one side attacked an unprotected piece with every move, in xiangqi.
    PerpetualChase,
    /// A mate that the rules do not count, such as one by a pawn drop in shogi.
    ForbiddenMate,
    /// Enough pieces in a row.
    Connection,
    /// A pass while the kings face each other, in janggi.
    Bikjang,
    /// A pass after a pass.
    Passes,
    /// Enough pieces around a king that has entered the other camp, in shogi.
    Impasse,
}

impl Ending {
    /// The ending in a few words.
    pub fn as_str(self) -> &'static str {
        match self {
            Ending::Checkmate => "checkmate",
            Ending::Stalemate => "stalemate",
            Ending::Explosion => "king exploded",
            Ending::Extinction => "extinction",
            Ending::Goal => "goal reached",
            Ending::Checks => "check count",
            Ending::InsufficientMaterial => "insufficient mating material",
            Ending::Repetition => "3-fold repetition",
            Ending::FiftyMoves => "fifty moves rule",
            Ending::OtherRepetition => "repetition",
            Ending::OtherMoveCount => "n-move rule",
            Ending::SetupMate => "setup mate",
            Ending::Lockout => "lockout",
            Ending::Counting => "counting rule",
            Ending::PerpetualCheck => "perpetual check",
            Ending::PerpetualChase => "perpetual chase",
            Ending::ForbiddenMate => "forbidden mate",
            Ending::Connection => "pieces in a row",
            Ending::Bikjang => "bikjang",
            Ending::Passes => "two passes",
            Ending::Impasse => "impasse",
        }
    }

    /// Whether people may play on, because the result has to be claimed.
    pub fn is_claimed(self) -> bool {
        let is_repetition = matches!(
            self,
            Ending::Repetition | Ending::OtherRepetition | Ending::PerpetualCheck | Ending::PerpetualChase
        );
        is_repetition
            || matches!(self, Ending::FiftyMoves | Ending::OtherMoveCount | Ending::Counting | Ending::Impasse)
    }
}
