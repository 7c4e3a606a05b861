//! UCI, and the two protocols that were made from it. This is what the engine and the harness must agree on.

use super::{MoveFormat, shogi};
use crate::{Color, Move, MoveError, Position, Variant};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Uci,
    /// Shogi's.
    Usi,
    /// Xiangqi's.
    Ucci,
}

impl Dialect {
    /// The first command, from which the words `uciok` and `ucinewgame` follow.
    pub fn greeting(self) -> &'static str {
        match self {
            Dialect::Uci => "uci",
            Dialect::Usi => "usi",
            Dialect::Ucci => "ucci",
        }
    }

    /// What an engine plays unless it is told otherwise.
    pub fn usual_variant(self) -> &'static Variant {
        let name = match self {
            Dialect::Uci => "chess",
            Dialect::Usi => "shogi",
            Dialect::Ucci => "xiangqi",
        };
        Variant::find(name).expect("the library has it")
    }

    /// How it writes a variant's moves.
    pub fn move_format(self, variant: &Variant) -> MoveFormat {
        match self {
            Dialect::Usi if shogi::suits(variant) => MoveFormat::Usi,
            Dialect::Ucci => MoveFormat::Ucci,
            _ => MoveFormat::Coordinates,
        }
    }

    /// What follows `position` for a start that is not the usual one.
    pub fn position(self, start: &Position) -> String {
        match start.sfen().filter(|_| self == Dialect::Usi) {
            Some(sfen) => format!("sfen {sfen}"),
            None => format!("fen {}", start.fen()),
        }
    }

    /// The letter of a side in `wtime` and `binc`. Shogi's first player is Black.
    pub fn side(self, color: Color) -> char {
        (color ^ (self == Dialect::Usi)).char()
    }

    /// What it calls one of UCI's options. Its names have no spaces.
    pub fn option_name(self, name: &str) -> String {
        match (self, name) {
            (Dialect::Uci, _) => name.into(),
            (Dialect::Usi, "Hash" | "Ponder" | "MultiPV") => format!("USI_{name}"),
            (Dialect::Usi, _) => name.replace("UCI_", "USI_").replace(' ', "_"),
            (Dialect::Ucci, "Hash") => "hashsize".into(),
            (Dialect::Ucci, "Clear Hash") => "newgame".into(),
            (Dialect::Ucci, _) => name.replace(' ', "_"),
        }
    }
}

impl MoveFormat {
    /// A move in one of the formats of coordinates, which need no position.
    pub fn coordinates(self, variant: &Variant, m: Move, chess960: bool) -> String {
        match self {
            MoveFormat::Usi if m != Move::PASS && m != Move::NONE => shogi::usi(variant, m),
            MoveFormat::Ucci => variant.move_for_xboard(&m.uci(chess960)).into(),
            _ => m.uci(chess960).to_string(),
        }
    }

    pub fn read(self, position: &Position, text: &str) -> Result<Move, MoveError> {
        position.parse_spelled(text, self.spelling())
    }
}
