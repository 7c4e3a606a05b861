//! What a plan learns of a game.

use std::sync::Arc;

use assay_common::files;
use assay_pgn::{RawGame, tags};
use assay_rules::{Color, Outcome};

use super::Course;

#[derive(Clone, Debug, PartialEq)]
pub struct GameResult {
    pub outcome: Outcome,
    /// The kind of ending, as the `AssayEnding` tag has it.
    pub ending: Arc<str>,
    /// The side at fault, if one is.
    pub culprit: Option<Color>,
    /// Equal for games with the same players, start and moves. It has [`GameResult::KEY_BITS`] bits.
    pub moves_key: u64,
    /// Only a game whose opening was explored has one.
    pub course: Option<Arc<Course>>,
}

impl GameResult {
    pub const KEY_BITS: u32 = 48;

    /// Reads it from a game's text. Games that have just been played go this way too, so that a resumed run cannot
    /// count otherwise.
    pub fn of(raw: &RawGame, outcome: Outcome) -> GameResult {
        let ending = raw.tag(tags::ENDING).unwrap_or_default();
        let fen = raw.tag("FEN").unwrap_or_default();

        let culprit = match outcome {
            _ if !tags::is_fault(&ending) => None,
            Outcome::Win(winner) => Some(!winner),
            // A fault that ends in a draw is a flag that fell on the side to move.
            Outcome::Draw => Some(Color::from_white(fen.contains(" b ") != raw.plies().is_multiple_of(2))),
        };

        let mut key = files::Fingerprint::default();
        for text in [raw.tag("White").unwrap_or_default(), raw.tag("Black").unwrap_or_default(), fen] {
            key.add(text.as_bytes()).add(b"\n");
        }
        let moves_key = key.add(&raw.moves_hash().to_le_bytes()).add(b"\n\n\n").value() >> (64 - GameResult::KEY_BITS);
        GameResult { outcome, ending: ending.into(), culprit, moves_key, course: Course::of(raw).map(Arc::new) }
    }

    /// Whether the side at fault did worse than run out of time.
    pub fn is_crash(&self) -> bool {
        self.culprit.is_some() && *self.ending != *tags::TIME_FORFEIT
    }
}
